"""An output replaces one of its inputs only if nothing is lost."""

import gzip
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import polyzoo as pz
from polyzoo.cli import main

TESTS = Path(__file__).parent.parent
PUZZLE = (TESTS / "files" / "colors.xmpuzzle").read_bytes()
POSCAR = (TESTS / "crystals" / "fcc.vasp").read_bytes()
LATTICE = b"basis = [[1, 0], [0, 1]]\nsites = [[0, 0]]\nreach = 1\n"
TABLE = b"key,owner\nsquare_7,Ann\nsquare_b,Bob\n"
OVERWRITE_MESSAGE = "is also an input"


@pytest.fixture(autouse=True)
def working_directory(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command_runner(monkeypatch):
    """Return a function that runs a command in this process, and returns its status and error."""

    def run_command(command):
        monkeypatch.setattr(sys, "argv", ["polyzoo", *command.split()])
        return main.run_command_line()

    return run_command


def create_puzzle(name):
    pz.Packings("3x2", {"##/#.": 2}).write(name)
    return Path(name).read_bytes()


@pytest.mark.filterwarnings("ignore::polyzoo.PolyzooWarning")
@pytest.mark.parametrize(
    ("name", "contents", "command"),
    [
        ("x.xmpuzzle", PUZZLE, "convert {} -o {}"),
        ("x.xmpuzzle", PUZZLE, "grow {} -o {}"),
        ("x.csv", TABLE, "convert {} -o {}"),
        ("x.csv", TABLE, "convert ## {} -o {}"),
        ("x.csv.gz", gzip.compress(TABLE), "convert {} -o {}"),
        ("x.keys", b"# from the attic\nsquare_7\n", "convert {} -o {}"),
        ("x.keys", b"square_7\t12\n", "convert {} -o {}"),
        ("x.keys", b"square_7\n", "convert {} -f edges -o {}"),
        ("x.keys", b"hex_7\n", "convert {} -f bec -o {}"),
        ("x.keys", b"square_7\n", "draw {} -f svg -o {}"),
        ("x.txt", b"name: bar\n###\n", "convert {} -f heesch -o {}"),
        ("x.json", b'{"lattice": "square", "cells": [[0, 0]], "mass": 3}', "convert {} -o {}"),
        ("x.txt", b"####\n####\n", "packings list {} ## --copies any -o {}"),
        ("x.txt", b"##\n", "packings sample 2x2 {} --copies any -n 1 -o {}"),
        ("x.txt", b"(1,2,3)\n", "colorings list {} --colors 2 -o {}"),
        ("x.txt", b"(1,2,3)\n", "colorings sample {} --colors 2 -n 1 -o {}"),
        ("x", b"1 1 2 2 1 1\n", "colorings draw d6 {} -o {}"),
        ("POSCAR", POSCAR, "colorings list {} --content Au:1 -o {}"),
        ("POSCAR", POSCAR, "colorings list {} --colors Au,Ag --index 2 -f xyz -o {}"),
        ("x.toml", LATTICE, "list {} 3 -f key -o {}"),
        ("x.toml", LATTICE, "sample {} 3 -n 1 -f key -o {}"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_command_does_not_replace_its_input(name, contents, command, command_runner):
    Path(name).write_bytes(contents)
    status, message = command_runner(command.format(name, name))
    assert (status, OVERWRITE_MESSAGE in message) == (2, True), message
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {name: contents}


@pytest.mark.parametrize("create_link", [os.link, os.symlink])
@pytest.mark.parametrize("names", ["a.xmpuzzle -o b.xmpuzzle", "b.xmpuzzle -o a.xmpuzzle"])
def test_links_are_the_same_file(create_link, names, command_runner):
    contents = create_puzzle("a.xmpuzzle")
    create_link("a.xmpuzzle", "b.xmpuzzle")
    assert OVERWRITE_MESSAGE in command_runner(f"packings list {names}")[1]
    assert Path("a.xmpuzzle").read_bytes() == Path("b.xmpuzzle").read_bytes() == contents


def test_redirected_standard_input_is_an_input():
    Path("x.csv").write_bytes(TABLE)
    with Path("x.csv").open() as stream:
        command = [sys.executable, "-m", "polyzoo", "convert", "-o", "x.csv"]
        result = subprocess.run(command, stdin=stream, capture_output=True, text=True)
    assert result.returncode == 2 and OVERWRITE_MESSAGE in result.stderr
    assert Path("x.csv").read_bytes() == TABLE


def test_a_checkpoint_does_not_replace_an_input(command_runner):
    Path("x.toml").write_bytes(LATTICE)
    assert command_runner("count x.toml 3 --checkpoint x.toml")[0] == 2
    assert Path("x.toml").read_bytes() == LATTICE


@pytest.mark.parametrize(
    ("lattice", "name", "format"),
    [
        ("square", "x.keys", "key"),
        ("kite", "x.csv.gz", "key"),
        ("square", "x.txt", "text"),
        ("hex", "x.txt", "text"),
        ("triangle", "x.txt", "text"),
        ("cube", "x.txt", "text"),
        ("hex", "x.json", "json"),
        ("hex", "x", "heesch"),
        ("hex", "x", "bec"),
        ("triangle", "x", "turns"),
        ("cube", "x.pcube", "pcube"),
        ("cube", "x.xmpuzzle", "xmpuzzle"),
        ("square", "x.xmpuzzle", "xmpuzzle"),
    ],
)
def test_a_file_of_shapes_alone_is_rewritten_in_place(lattice, name, format, command_runner):
    pz.Polyforms(lattice, 5).write(name, format)
    expected = list(pz.read_shapes(name, lattice=lattice))
    assert command_runner(f"convert {name} --lattice {lattice} -f {format} -o {name}") == (0, "")
    assert list(pz.read_shapes(name, lattice=lattice)) == expected


def test_pictures_with_names_are_filtered_and_converted_in_place(command_runner):
    Path("x.txt").write_bytes(b"name: my bar\r\nXXX\r\n\r\nXX\r\n")
    assert command_runner("convert x.txt --where bonds=2 -f json -o x.txt") == (0, "")
    assert [(shape.name, len(shape)) for shape in pz.read_shapes("x.txt")] == [("my bar", 3)]


@pytest.mark.parametrize("collect", [iter, list])
def test_write_shapes_does_not_replace_a_richer_input(collect):
    contents = create_puzzle("x.xmpuzzle")
    with pytest.raises(pz.InputError, match=OVERWRITE_MESSAGE):
        pz.write_shapes(collect(pz.read_shapes("x.xmpuzzle")), "x.xmpuzzle")
    assert Path("x.xmpuzzle").read_bytes() == contents


@pytest.mark.parametrize(
    ("name", "contents", "build_family"),
    [
        ("x.toml", LATTICE, lambda path: pz.Polyforms(path, 3)),
        ("x.txt", b"(1,2,3)\n", lambda path: pz.Colorings(path, colors=2)),
        ("x.txt", b"##\n", lambda path: pz.Packings("2x2", path, copies=2)),
        ("x.txt", b"##\n", lambda path: pz.Packings("2x2", pz.read_shapes(path), copies=2)),
    ],
    ids=["lattice", "generators", "pieces", "iterator"],
)
def test_a_family_does_not_replace_its_input(name, contents, build_family):
    Path(name).write_bytes(contents)
    family = build_family(name)
    with pytest.raises(pz.InputError, match=OVERWRITE_MESSAGE):
        family.write(name, "json")
    assert Path(name).read_bytes() == contents


@pytest.mark.parametrize(
    ("contents", "write"),
    [
        (LATTICE, lambda path: pz.Polyforms(pz.Lattice.load(path), 3).write(path, "key")),
        (POSCAR, lambda path: pz.Colorings(pz.Group.load(path), content={"Au": 1}).write(path)),
        (POSCAR, lambda path: pz.DerivativeStructures(path, 2, colors=2).write(path, "text")),
        (POSCAR, lambda path: pz.draw(pz.Colorings(path, colors=2)).save(path)),
    ],
    ids=["lattice", "group", "derivatives", "picture"],
)
def test_inputs_are_protected_through_intermediate_objects(contents, write):
    path = Path("POSCAR")
    path.write_bytes(contents)
    with pytest.raises(pz.InputError, match=OVERWRITE_MESSAGE):
        write(path)
    assert path.read_bytes() == contents


def test_a_file_that_was_read_for_another_purpose_is_replaced():
    pz.Packings("2x2", "##", copies=2).write("first.txt")
    shutil.copyfile("first.txt", "x.txt")
    assert len(list(pz.read_packings("x.txt"))) == 1
    pz.Packings("4x4", "##", copies=8).write("x.txt")
    assert len(list(pz.read_packings("x.txt"))) == 9
