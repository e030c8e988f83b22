import functools
import runpy
import struct
import subprocess
import sys
from pathlib import Path

import pytest
import resvg_py
from drawing import svg_reading as read

import polyzoo as pz

IMAGES = Path(__file__).parents[2] / "docs" / "images"
DOMINO = pz.Shape.parse("##")


def test_the_pictures_of_the_docs_are_current():
    expected = runpy.run_path(str(IMAGES / "make.py"))["render_pictures"]()
    stored_paths = {path.relative_to(IMAGES).as_posix(): path for path in IMAGES.rglob("*.svg")}
    assert set(stored_paths) == set(expected)
    stale = [
        name for name, path in stored_paths.items() if path.read_text("utf-8") != expected[name]
    ]
    assert not stale, "run: python docs/images/make.py"


def test_draw_reads_a_pipe_and_matches_the_library(cli):
    keys = cli("list", "triangle", 5).stdout
    svg = cli("draw", "--captions", "key", "--captions", "order", "--columns", 2, stdin=keys).stdout
    assert svg == pz.draw(pz.Polyforms("triangle", 5), captions="key,order", columns=2).svg


def test_png_has_twice_the_size(cli, tmp_path):
    cli("draw", "##", "-o", "piece.PNG")
    data, picture = (tmp_path / "piece.PNG").read_bytes(), pz.draw(DOMINO)
    assert data[:4] == b"\x89PNG"
    assert struct.unpack(">II", data[16:24]) == (2 * picture.width, 2 * picture.height)
    assert data == picture.png() != pz.draw(DOMINO, color="red").png()


def test_save_writes_svg(tmp_path):
    pz.draw(DOMINO).save(tmp_path / "piece.svg")
    assert len(read.find_polygons((tmp_path / "piece.svg").read_text())) == 2


def test_png_errors_include_a_hint(monkeypatch):
    with pytest.raises(pz.LimitError, match="lower the scale"):
        pz.draw(pz.Polyforms("square", 5), scale=100).png()
    fontless = functools.partial(resvg_py.svg_to_bytes, skip_system_fonts=True)
    monkeypatch.setattr(resvg_py, "svg_to_bytes", fontless)
    with pytest.raises(pz.PolyzooError, match="no font"):
        pz.draw(DOMINO, captions="key").png()
    monkeypatch.setitem(sys.modules, "resvg_py", None)
    with pytest.raises(pz.PolyzooError, match=r"pip install 'polyzoo\[png\]'"):
        pz.draw(DOMINO).png()


def test_rejected_sheet_leaves_the_output_file_unchanged(cli_error, tmp_path):
    (tmp_path / "old.svg").write_text("original")
    assert "head -n 5000" in cli_error("draw", "-o", "old.svg", stdin=f"{DOMINO.key}\n" * 5001)
    assert "no shapes" in cli_error("draw", "-o", "old.svg")
    assert ".svg, .png or .pdf" in cli_error("draw", "##", "-o", "new.jpg")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["original"]


def test_colorings_draw_shows_site_numbers_when_given_none(cli):
    process = cli("colorings", "draw", "d8")
    assert read.extract_texts(process.stdout) == list("12345678")
    assert "site numbers" in process.stderr


def test_colorings_draw_reads_what_list_and_classify_print(cli):
    listing = cli("colorings", "list", "necklace:4", "--content", "2,2", "--multiplicity").stdout
    svg = cli("colorings", "draw", "necklace:4", "--captioned", stdin=listing).stdout
    assert read.extract_texts(svg) == ["4", "2", "1", "2"]
    classes = cli("colorings", "classify", "polygon:3", stdin="a,b,b\nb,a,b\n").stdout
    svg = cli("colorings", "draw", "polygon:3", "--captioned", stdin=classes).stdout
    assert read.extract_texts(svg) == ["2", "a", "b"]


def test_colorings_draw_reads_a_spreadsheet(cli, tmp_path):
    (tmp_path / "tiles.csv").write_bytes(b"\xef\xbb\xbfN;E;S\r\nred;red;sea\r\n\r\nsea;red;sea\r\n")
    rows = [["red", "red", "sea"], ["sea", "red", "sea"]]
    svg = cli("colorings", "draw", "polygon:3", "tiles.csv").stdout
    assert svg == pz.draw(rows, group="polygon:3").svg


def test_colorings_draw_rejects_invalid_input(cli_error):
    command = "colorings", "draw", "necklace:2"
    assert "line 2" in cli_error(*command, stdin="1 2\n1 2 3\n")
    assert "head -n 5000" in cli_error(*command, stdin="1 2\n" * 5001)
    assert "head -n 5000" in cli_error(*command, stdin="1 2\n" * 6000 + "never read\n1 2 3\n")


def test_notebook_shows_small_objects_completely():
    family, dice = pz.Polyforms("square", 7), pz.Colorings("d6", colors=3)
    for subject in (DOMINO, family, dice, dice.group):
        assert subject._repr_svg_() == pz.draw(subject)._repr_svg_()


def test_notebooks_show_the_start_of_a_huge_family():
    assert read.extract_texts(pz.Polyforms("square", 40)._repr_svg_()) == ["the first 50"]
    assert (
        read.extract_texts(pz.Colorings("board:10x10", colors=2)._repr_svg_())[-1] == "the first 20"
    )
    assert read.extract_texts(pz.Colorings("d6", colors=6)._repr_svg_())[-1] == "the first 120"


def test_notebooks_fall_back_on_text():
    subjects = [
        pz.Polyforms("square", 60, where={"holes": 25}),
        pz.Polyforms("square", 1000),
        pz.Polyforms("square", 3, where={"holes": 1}),
        pz.Shape.parse("#" * 3000),
        pz.Group.load("board:100x100"),
        pz.Colorings("board:100x100", colors=2),
    ]
    assert [subject._repr_svg_() for subject in subjects] == [None] * 6


MEMORY_LIMIT_SCRIPT = """
import resource, sys
import polyzoo as pz
resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))
domino = pz.Shape.parse("##")
small = pz.draw(domino)
small.save("small.png")
try:
    pz.draw(domino, scale=5000 / max(small.width, small.height)).save("large.png")
except pz.PolyzooError as error:
    print(error)
"""


@pytest.mark.memory
@pytest.mark.skipif(sys.platform != "linux", reason="macOS does not enforce RLIMIT_AS")
def test_png_under_a_limit_on_memory(tmp_path):
    command = [sys.executable, "-c", MEMORY_LIMIT_SCRIPT]
    process = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (process.returncode, process.stderr) == (0, "")
    assert "limit of 300 MiB of memory" in process.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["small.png"]
    assert (tmp_path / "small.png").read_bytes() == pz.draw(DOMINO).png()
