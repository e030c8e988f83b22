"""The commands count, list, lattices, classify, grow and info."""

import json
import signal
import subprocess
import sys

import pytest
from oracle import CATALOG
from random_lattices import save_lattice

import polyzoo as pz


def split_rows(result):
    return [line.split() for line in result.stdout.splitlines()]


def test_count_prints_every_size_and_kind(cli):
    expected = ["size,free,one-sided,fixed", "1,1,1,1", "2,1,1,2", "3,2,2,6", "4,5,7,19"]
    assert cli("count", "square", 4, "--format", "csv").stdout.splitlines() == expected
    assert split_rows(cli("count", "Polyominoes", 4)) == [line.split(",") for line in expected]


def test_count_as_json_and_as_a_bfile(cli):
    records = json.loads(cli("count", "hex", 2, "--format", "json").stdout)
    assert records[-1] == {"size": 2, "free": 1, "one-sided": 1, "fixed": 3}
    assert cli("count", "square", 4, "--format", "bfile").stdout == "1 1\n2 1\n3 2\n4 5\n"


def test_count_with_sizes_that_have_no_shape(cli):
    result = cli("count", "square", 5, "--box", "2x2", "--kind", "fixed", "--format", "bfile")
    assert result.stdout == "1 1\n2 2\n3 4\n4 1\n5 0\n"


def test_count_by_a_property(cli):
    lines = cli("count", "square", 4, "--by", "chiral", "--format", "csv").stdout.splitlines()
    assert lines[0] == "size,chiral,free,one-sided,fixed"
    assert lines[-2:] == ["4,no,3,3,7", "4,yes,2,4,12"]


def test_count_by_box_sorts_the_sides_unless_fixed(cli):
    lines = cli("count", "square", 2, "--by", "box", "--format", "csv").stdout.splitlines()
    assert lines[-2:] == ["2,1x2,1,1,1", "2,2x1,0,0,1"]


@pytest.mark.parametrize("command", ["count", "list"])
def test_the_equivalence_is_named_on_stderr(cli, command):
    result = cli(command, "cube", 4, "--kind", "one-sided")
    assert "mirror images are not" in result.stderr
    quiet = cli(command, "cube", 4, "--kind", "one-sided", "-q")
    assert (quiet.stdout, quiet.stderr) == (result.stdout, "")


def test_list_a_range_with_every_option(cli):
    options = ["--box", "2x3x2", "--where", "bonds=4..", "--where", "chiral=no", "--kind", "fixed"]
    where = {"bonds": "4..", "chiral": False}
    families = [pz.Polyforms("cube", n, "fixed", box=(2, 3, 2), where=where) for n in (3, 4, 5)]
    expected = [shape.key for family in families for shape in family]
    assert cli("list", "cube", "3..5", *options).stdout.split() == expected != []


def test_list_replaces_a_file_only_on_success(cli, cli_error, tmp_path):
    assert cli("list", "square", 3, "-o", "out.keys").stdout == ""
    cli_error("list", "hex", 6, "--format", "bec", "-o", "out.keys")
    assert [path.name for path in tmp_path.iterdir()] == ["out.keys"]
    assert (tmp_path / "out.keys").read_text() == "square_7\nsquare_b\n"


def test_an_output_that_cannot_be_written_is_status_1(cli):
    assert "nowhere/out.keys" in cli("list", "hex", 3, "-o", "nowhere/out.keys", status=1).stderr


def test_an_interrupt_is_status_130():
    command = [sys.executable, "-m", "polyzoo", "list", "square", "40"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, message = process.communicate(timeout=60)
    assert (process.returncode, message.strip()) == (130, b"")


@pytest.mark.parametrize("kind", ["free", "one-sided"])
def test_list_grow_and_classify_print_the_same_keys(cli, kind):
    parents, children = (cli("list", "kite", n, "--kind", kind).stdout for n in (4, 5))
    grown = cli("grow", "--kind", kind, stdin=parents).stdout
    assert sorted(grown.split()) == sorted(children.split())
    fixed = "\n".join(shape.key for shape in pz.Polyforms("kite", 5, "fixed"))
    classes = split_rows(cli("classify", "--kind", kind, stdin=fixed))
    assert sorted(key for key, _ in classes) == sorted(children.split())
    assert sum(int(count) for _, count in classes) == len(fixed.split())


def test_classify_counts_and_labels(cli):
    shapes = ["##./.##", "####", ".##/##."]
    assert cli("classify", *shapes, "--count").stdout == "2\n"
    assert cli("classify", *shapes, "--labels").stdout == "1\n2\n1\n"
    assert cli("classify", "--count", stdin="").stdout == "0\n"


def test_info(cli):
    (record,) = json.loads(cli("info", "###/#.#/##.", "--format", "json").stdout)
    expected = {
        "size": 7,
        "holes": 1,
        "bonds": 6,
        "cycles": 0,
        "max-degree": 2,
        "perimeter": 16,
        "site-perimeter": 12,
        "order": 2,
        "symmetry": "d1-diagonal",
        "chiral": False,
        "box": [3, 3],
    }
    assert expected.items() <= record.items()


def test_lattices_shows_the_catalog(cli):
    header, *lines = split_rows(cli("lattices"))
    assert header[:5] == ["name", "dimension", "sites", "degree", "symmetry"]
    rows_by_name = {name: " ".join(fields) for name, *fields in lines}
    assert sorted(rows_by_name) == sorted(CATALOG)
    assert rows_by_name["floret"].startswith("2 6 5 6 chiral A197159 - A197160 V3.3.3.3.6")
    assert "physicist's triangular lattice" in rows_by_name["hex"]


def test_a_lattice_file(cli, cli_error, tmp_path):
    wall = {"basis": [[2, 0], [1, 1]], "tiles": [[[0, 0], [2, 0], [2, 1], [0, 1]]]}
    name = pz.Lattice.load(save_lattice(wall | {"about": "two\nlines"}, tmp_path, "wall")).name
    (row,) = split_rows(cli("lattices", "wall.toml"))[1:]
    assert row[:5] == [name, "2", "1", "6", "4"]
    keys = cli("list", "wall.toml", 2, "--kind", "fixed").stdout
    assert cli("classify", "--count", "--lattice", "wall.toml", stdin=keys).stdout == "2\n"
    assert "--lattice" in cli_error("classify", stdin=keys)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cont square 4", "did you mean 'count'"),
        ("count sqare 4", "did you mean 'square'"),
        ("count square", "give the size N"),
        ("count square four", "an integer or a range such as 3..6, got 'four'"),
        ("count square 0", "size must be an integer >= 1"),
        ("count square 1001", "at most 1,000"),
        ("count square 4 --kind loose", "'free', 'one-sided', 'fixed'"),
        ("count square 4 --where holes", "PROPERTY=VALUE"),
        ("count square 4 --where symmetry=c3", "choose from c1"),
        ("count square 4 --by holes --format bfile", "cannot take --by"),
        ("count square 4 --jobs 0", "jobs must be"),
        ("count hex 4 --box 2x2", "boxes exist only on"),
        ("list square 5..3", "a non-empty range"),
        ("list square 0..3", ">= 1"),
        ("list hex 6 --format bec", "--where holes=0"),
        ("list hex 3 --format bec --kind fixed", "free shapes"),
        ("classify #./.#", "not connected"),
        ("classify ## --count --labels", "mutually exclusive"),
        ("lattices missing.toml", "missing.toml: cannot read it"),
        ("judge tetris", "'islands', 'animals', 'diceoids'"),
    ],
)
def test_invalid_input(cli_error, line, message):
    assert message in cli_error(*line.split())
