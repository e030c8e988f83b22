"""Terminal output, file formats and standard streams of the commands for shapes."""

import gzip
import json
import os
import pty
import subprocess
import sys
from contextlib import contextmanager, suppress
from itertools import islice

import pytest
from formats.shapes.helpers import write_to_bytes

from polyzoo import Polyforms, Shape, read_shapes

POLYZOO = [sys.executable, "-m", "polyzoo"]


@contextmanager
def run_on_terminal(*arguments, columns=80):
    controller_fd, terminal_fd = pty.openpty()
    environment = os.environ | {"COLUMNS": str(columns)}
    with subprocess.Popen([*POLYZOO, *arguments], stdout=terminal_fd, env=environment) as process:
        os.close(terminal_fd)
        with os.fdopen(controller_fd) as terminal:
            try:
                yield read_lines(terminal)
            finally:
                process.kill()


def read_lines(terminal):
    with suppress(OSError):  # Linux raises EIO when the terminal side is closed
        for line in terminal:
            yield line.rstrip("\n")


def capture_terminal_lines(*arguments, columns=80):
    with run_on_terminal(*arguments, columns=columns) as lines:
        return list(lines)


def test_gallery_wraps_to_the_terminal_width():
    pieces = ["###", "#./##", "#" * 21]
    a, b, c = (Shape.parse(piece).key for piece in pieces)
    assert capture_terminal_lines("convert", *pieces, columns=20) == [
        f"{'':{len(a)}}   #.",
        f"{'###':{len(a)}}   ##",
        f"{a}   {b}",
        "",
        c,
    ]


@pytest.mark.parametrize(
    ("arguments", "caption"),
    [
        (["list", "square", "4"], "O4"),
        (["grow", "###"], "T4"),
        (["classify", "S4", "Z4", "O4"], "count: 2"),
        (["info", "F5", "bee"], "name: bee"),
    ],
)
def test_each_command_shows_pictures(arguments, caption):
    lines = capture_terminal_lines(*arguments)
    assert any(caption in line for line in lines)
    assert any("#" in line[:5] and "#" in line[8:] for line in lines)


def test_pictures_stream():
    with run_on_terminal("list", "square", "30") as lines:
        assert any("square_" in line for line in islice(lines, 40))


def test_terminal_falls_back_to_keys_and_gets_no_binary_output():
    assert capture_terminal_lines("list", "kite", "2") == [
        shape.key for shape in Polyforms("kite", 2)
    ]
    assert capture_terminal_lines("list", "cube", "2", "-f", "pcube") == []


@pytest.mark.parametrize(
    ("lattice", "format"),
    [("cube", "pcube"), ("kite", "json"), ("kite", "heesch"), ("hex", "heesch"), ("hex", "bec")],
)
def test_list_fast_paths_match_write_shapes(lattice, format, cli, tmp_path):
    cli("list", lattice, "1..5", "-f", format, "-o", "out")
    pieces = [shape for size in range(1, 6) for shape in Polyforms(lattice, size)]
    assert (tmp_path / "out").read_bytes() == write_to_bytes(pieces, format)


def test_pcube_to_a_pipe_and_in_append_mode(tmp_path):
    command, path = [*POLYZOO, "list", "cube", "4", "-f", "pcube"], tmp_path / "out"
    piped = subprocess.check_output(command)
    with path.open("ab") as stream:
        subprocess.check_call(command, stdout=stream)
    assert path.read_bytes() == piped
    assert list(read_shapes(path)) == list(Polyforms("cube", 4))
    assert subprocess.check_output([*POLYZOO, "classify", "--count"], input=piped) == b"7\n"


def test_convert_filters_and_keeps_orientations(cli):
    result = cli("convert", "J4", "T4", "-", "-w", "chiral=yes", "-f", "text", stdin=" ##\n##")
    assert result.stdout == "#..\n###\n\n.##\n##.\n"


def test_txt_falls_back_to_keys(cli, tmp_path):
    cli("convert", "sphinx", "-o", "out.txt")
    assert (tmp_path / "out.txt").read_text() == Shape.named("sphinx").key + "\n"


def test_names_in_info(cli, tmp_path):
    (tmp_path / "sphinx").mkdir()
    records = json.loads(cli("info", "sphinx", "##", "-f", "json").stdout)
    assert [(record["name"], record["size"]) for record in records] == [("sphinx", 6), (None, 2)]
    assert cli("info", "F5").stdout.splitlines()[1].split()[1:3] == ["F5", "5"]
    assert json.loads(cli("info", "-f", "json").stdout) == []


@pytest.mark.parametrize(
    ("arguments", "has_note"),
    [
        (["list", "cube", "4"], True),
        (["grow", "soma:V"], True),
        (["classify", "soma:A", "soma:B", "--count"], True),
        (["list", "cube", "4", "--kind", "one-sided"], False),
        (["list", "square", "4"], False),
    ],
)
def test_note_on_merged_mirror_images_of_solids(arguments, has_note, cli):
    assert ("mirror images were merged" in cli(*arguments).stderr) == has_note


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["convert", "--where", "hols=0"], "did you mean 'holes'"),
        (["convert", "--where", "holes=few"], "must be an integer"),
        (["convert", "--lattice", "hex", "--where", "box=2x2"], "boxes exist only"),
        (["convert", "missing.pcube"], "missing.pcube: cannot read it"),
        (["convert", "some/pieces"], "some/pieces: cannot read it"),
        (["list", "cube", "3", "-f", "stl"], "give -o DIRECTORY"),
        (["list", "hex", "3", "-f", "pcube"], "pcube is for cube, not for hex"),
        (["grow", "eee", "-f", "turns", "-k", "fixed"], "represents only free shapes"),
    ],
)
def test_invalid_input(arguments, message, cli_error):
    assert message in cli_error(*arguments)


@pytest.mark.parametrize("name", ["all.keys.gz", "all.pcube.gz", "all.jsonl.gz", "all.csv"])
def test_listing_round_trips_for_each_extension(cli, tmp_path, name):
    cli("list", "cube", "4", "-o", name)
    assert list(read_shapes(tmp_path / name)) == list(Polyforms("cube", 4))
    if name == "all.pcube.gz":
        assert gzip.decompress((tmp_path / name).read_bytes()).startswith(b"\xcb\xec\xcb\xec")


@pytest.mark.filterwarnings("error::polyzoo.PolyzooWarning")
@pytest.mark.parametrize("command", ["info", "info -f csv", "info -f json", "classify -k fixed"])
@pytest.mark.parametrize("names", [["F5", "sphinx", "soma:L", "##"], []])
def test_reports_read_back_without_a_warning(cli, tmp_path, command, names):
    path = tmp_path / "report"
    path.write_text(2 * cli(*command.split(), *names).stdout)  # as after >>
    assert list(read_shapes(path)) == 2 * list(map(Shape.parse, names))


def test_dev_stdout_preserves_append_mode(tmp_path):
    script = 'echo before > log; "$@" convert F5 -o /dev/stdout >> log'
    subprocess.run(["sh", "-c", script, "sh", *POLYZOO], cwd=tmp_path, check=True)
    assert (tmp_path / "log").read_text() == f"before\n{Shape.named('F5').key}\n"


@pytest.mark.parametrize("command", ["draw F5", "convert F5 -f key", "convert F5"])
def test_directory_path_is_rejected_as_an_output_file(cli_error, tmp_path, command):
    assert "expected the name of a file" in cli_error(*command.split(), "-o", "new/")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("command", ["list square 3 -o all.keys >&-", "info <&-"])
def test_closed_standard_streams_are_empty(tmp_path, command):
    subprocess.run(["sh", "-c", f'"$@" {command}', "sh", *POLYZOO], cwd=tmp_path, check=True)


def test_write_shapes_flushes_earlier_output():
    script = "import polyzoo as pz; print('title'); pz.write_shapes([pz.Shape.parse('###')], '-')"
    environment = os.environ | {"PYTHONUNBUFFERED": ""}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert output.startswith(b"title")
