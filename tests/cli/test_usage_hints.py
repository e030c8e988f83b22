"""Common usage errors either work, or produce a hint with the correct command."""

import os
import pty
import subprocess
import sys

import pytest

import polyzoo as pz


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("count square", "give the size N; it can be omitted only with a box"),
        ("list square", "give the size N; it can be omitted only with a box"),
        ("list", "Missing argument 'LATTICE'. For example: polyzoo list square 5"),
        ("count 10 square", "the lattice comes first"),
        ("count square 4 -o a.csv", "See polyzoo count --help"),
        ("colorings count d6 3", "For example: polyzoo colorings count cube:faces --colors 6"),
        ("judge animals input.txt", "polyzoo judge animals < input.txt"),
        ("help count", "polyzoo count --help"),
        ("list hexacubes", "the size: cube 6"),
        ("list Dominoes 2", "the size: square 2"),
        ("list pentahex", "the size: hex 5"),
        ("list heptiamonds", "the size: triangle 7"),
        ("count benzenoids 6", "hex with --where holes=0"),
        ("count kagome 6", "rhombille"),
        ("count triangular 6", "lattice of sites is hex"),
        ("count hex 6 --where holes>=1", "holes=1.. (at least)"),
        ("count hex 6 --where holes=0,chiral=no", "a separate --where for each property"),
        ("count hex 6 --by holes,chiral", "a separate --by for each property"),
        ("draw cube 6 -o a.svg", "polyzoo list cube N | polyzoo draw"),
        ("list cube 4 -o a.svg", "polyzoo draw -o a.svg"),
        ("convert F5 -o a.PDF", "a listing is not a picture"),
        ("list cube 4 -o pieces/", "only STL files"),
        ("list cube 4 -o a.stl", "-o DIRECTORY and --format stl"),
        ("colorings list d6 --colors 2 -o a.png", "polyzoo colorings draw GROUP -o a.png"),
        ("colorings count C60 --colors 2", "truncated-icosahedron:vertices"),
        ("colorings count hexagon --colors 2", "polygon:N"),
        ("colorings count d20 --content 2", "as in 18,2"),
        ("colorings classify tiles.csv", "goes after a GROUP"),
    ],
)
def test_usage_error_prints_a_hint_and_writes_nothing(cli_error, line, hint, tmp_path):
    assert hint in cli_error(*line.split())
    assert not list(tmp_path.iterdir())


def test_format_overrides_the_extension(cli, tmp_path):
    cli("convert", "F5", "--format", "key", "-o", "a.svg")
    assert (tmp_path / "a.svg").read_text() == "square_tg\n"


def test_lattice_file_as_the_wrong_argument(cli_error, tmp_path):
    (tmp_path / "line.toml").write_text("basis = [[1]]\nsites = [[0]]\nreach = 1\n")
    assert "give line.toml" in cli_error("count", "line", 3)
    assert "| polyzoo info --lattice line.toml" in cli_error("info", "line.toml")


@pytest.mark.parametrize(
    ("number", "is_formula"), [("sqrt(3)", True), ("1/2", True), ('"1/2"', True), (".5", False)]
)
def test_a_formula_in_a_lattice_file(number, is_formula, tmp_path):
    path = tmp_path / "line.toml"
    path.write_text(f"# 1/2 a line\nbasis = [[{number}]]\nsites = [[0]]\nreach = 1\n")
    with pytest.raises(pz.InputError) as error:
        pz.Lattice.load(path)
    assert ("not as formulas" in str(error.value)) == is_formula


def test_the_benzenoids_of_four_rings_by_name():
    names = ["tetracene", "chrysene", "triphenylene", "pyrene"]
    codes = [pz.Shape.named(name).format("bec") for name in names]
    assert codes == ["522522", "531531", "515151", "4343"]


def run_interactively(line, stdin=""):
    """Run with a terminal as standard input and output. Return the status and standard error."""
    controller_fd, terminal_fd = pty.openpty()
    os.write(controller_fd, f"{stdin}\x04\x04".encode())
    command = [sys.executable, "-m", "polyzoo", *line.split()]
    try:
        result = subprocess.run(
            command,
            stdin=terminal_fd,
            stdout=terminal_fd,
            stderr=subprocess.PIPE,
            text=True,
            timeout=600,
        )
    finally:
        os.close(controller_fd)
        os.close(terminal_fd)
    return result.returncode, result.stderr


@pytest.mark.parametrize(
    ("line", "stdin"),
    [("info", "square_7\n"), ("judge animals", "3 3 3\n"), ("colorings classify d4", "1 1 1 2\n")],
)
def test_interactive_input_prints_a_note(line, stdin, cli):
    status, stderr = run_interactively(line, stdin)
    assert (status, "Ctrl-D" in stderr) == (0, True)
    assert "Ctrl-D" not in cli(*line.split(), stdin=stdin).stderr


def test_quiet_suppresses_the_interactive_note():
    assert run_interactively("classify -q", "square_7\n") == (0, "")


def test_a_terminal_gets_svg_only_on_request():
    status, stderr = run_interactively("draw F5")
    assert (status, "-o sheet.svg" in stderr) == (2, True)
    assert run_interactively("draw F5 -o -") == (0, "")
