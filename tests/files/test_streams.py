"""Output is never lost, and text is decoded in one way."""

import gzip
import io
from contextlib import redirect_stdout

import pytest

import polyzoo as pz
from polyzoo import files

PIECES = [pz.Shape.named("soma:L"), pz.Shape.named("soma:A")]


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_descriptor_is_written_at_its_current_offset(tmp_path, is_linked):
    log = tmp_path / "log"
    log.write_text("before\n")
    with log.open("a") as log_stream:
        name = f"/dev/fd/{log_stream.fileno()}"
        (tmp_path / "link").symlink_to(name)
        with files.open_output(tmp_path / "link" if is_linked else name) as stream:
            stream.write(b"output\n")
        log_stream.write("after\n")
    assert log.read_text() == "before\noutput\nafter\n"


@pytest.mark.parametrize("extension", ["keys", "txt", "json", "pcube", "xmpuzzle", "csv"])
def test_a_gzipped_file_has_the_same_contents(tmp_path, extension):
    plain_path, gzip_path = tmp_path / f"x.{extension}", tmp_path / f"x.{extension}.GZ"
    pz.write_shapes(PIECES, plain_path)
    pz.write_shapes(PIECES, gzip_path)
    header_bytes = 16 if extension == "pcube" else 0
    decompressed = gzip.decompress(gzip_path.read_bytes())
    assert decompressed[header_bytes:] == plain_path.read_bytes()[header_bytes:]
    assert list(pz.read_shapes(gzip_path)) == PIECES
    assert list(pz.read_shapes(gzip_path.rename(tmp_path / "renamed"))) == PIECES


def test_a_truncated_gzip_file_is_rejected(tmp_path):
    (tmp_path / "x.gz").write_bytes(gzip.compress(b"square_7\n")[:-3])
    with pytest.raises(pz.InputError, match=r"x\.gz: its gzip data is corrupt or truncated"):
        list(pz.read_shapes(tmp_path / "x.gz"))


def test_a_failed_gzipped_write_keeps_the_old_file(tmp_path):
    (tmp_path / "x.gz").write_text("old")
    with pytest.raises(pz.InputError):
        pz.write_shapes([*PIECES, None], tmp_path / "x.gz")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["x.zip", "x.keys.xz", "x.xlsx.gz"])
def test_an_unsupported_extension_is_rejected(tmp_path, name):
    with pytest.raises(pz.InputError, match="polyzoo writes no"):
        pz.write_shapes(PIECES, tmp_path / name)


def test_a_notebook_accepts_text_but_not_binary_formats():
    with redirect_stdout(io.StringIO()) as stdout:
        pz.write_shapes(PIECES, "-")
        for format in ("pcube", "xmpuzzle"):
            with pytest.raises(pz.InputError, match="accepts only text"):
                pz.write_shapes(PIECES, "-", format)
    assert stdout.getvalue().split() == [piece.key for piece in PIECES]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_wide_encodings_are_rejected(encoding):
    with pytest.raises(pz.InputError, match="not UTF-8"):
        list(files.iter_numbered_lines(io.BytesIO("square_7\n".encode(encoding))))
