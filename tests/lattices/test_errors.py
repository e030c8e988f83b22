"""Custom lattices: each error in a file has a message that names its cause."""

import math

import pytest
from random_lattices import save_lattice

import polyzoo as pz

UNIT = [[1, 0], [0, 1]]
SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]
CIRCLE = [[math.cos(i * math.tau / 129), math.sin(i * math.tau / 129)] for i in range(129)]


def describe_sites(**changes):
    return {"basis": UNIT, "sites": [[0, 0]], "reach": 1} | changes


def describe_bonds(*entries):
    return {"basis": UNIT, "sites": [[0, 0]], "bonds": entries}


def describe_tiles(*entries, basis=UNIT):
    return {"basis": basis, "tiles": entries}


INVALID = [
    ({}, "basis must be a nonempty list, got None"),
    (describe_sites(reech=1), "unknown key 'reech' (did you mean 'reach'?)"),
    ({"basis": UNIT}, "give either tiles, or sites and a reach, or sites and bonds"),
    (describe_sites(tiles=[SQUARE]), "give either tiles"),
    (describe_sites(bonds=[[0, 0, [1, 0]]]), "give either tiles"),
    (describe_sites(basis=[[1, 2], [2, 4]]), "basis must be linearly independent"),
    (describe_sites(basis=[[1, 0], [0, 0]]), "basis must be linearly independent"),
    (describe_sites(basis=[[1, 0], [0, 1e-300]]), "shorter than 1e-30"),
    (describe_sites(basis=[[1, 0, 0], [0, 1, 0]]), "a basis vector must be a list like [0.5, 0.5]"),
    (describe_sites(sites=[]), "sites must be a nonempty list, got []"),
    (describe_sites(sites=[0, 0]), "a site must be a list like [0.5, 0.5]"),
    (describe_sites(sites=[["1/2", 0]]), "got ['1/2', 0]"),
    (describe_sites(sites=[[True, 0]]), "got [True, 0]"),
    (describe_sites(sites=[[0, 0], [1, 0]]), "cells 0 and 1 have the same center"),
    (describe_sites(types=["a", "b"]), "types must have one entry for each of the 1 sites, got 2"),
    (describe_sites(reach=0), "reach must be a positive number, got 0"),
    (describe_sites(reach="1"), "reach must be a positive number, got '1'"),
    (
        describe_sites(reach=1.41),
        "sites 0 and 0 are 1.41421 apart, within rounding error of reach 1.41",
    ),
    (describe_sites(reach=0.5), "is disconnected: no path joins a cell to its copy at [1.0, 0.0]"),
    (
        describe_sites(sites=[[0, 0], [0.5, 0.5]], reach=0.5),
        "is disconnected: no path joins cells 0 and 1",
    ),
    (describe_sites(basis=[[1, 0], [0.5, 0.87]], reach=1.1), "nearly symmetric, but not quite"),
    (
        describe_sites(basis=[[2, 0], [0, 1]], sites=[[0, 0], [1.002, 0]], reach=1.1),
        "nearly symmetric",
    ),
    (describe_bonds([0, 0, [1, 1]], [0, 0, [1, -1]]), "the lattice is disconnected"),
    (describe_bonds([0, 1, [1, 0]]), "the sites are numbered 0 to 0"),
    (describe_bonds([0, 0, [0, 0]]), "joins a site to itself"),
    (describe_bonds([0, 0]), "must be [site, site, [2 integers]]"),
    (describe_bonds([0, 0, [0.5, 0]]), "must be [site, site, [2 integers]]"),
    (describe_tiles(SQUARE, basis=[[1]]), "need a basis of two vectors"),
    (describe_tiles(*SQUARE), "tiles must be a list of polygons"),
    (describe_tiles([[0, 0], [1, 0], [2, 0]]), "tile 0: the polygon has no area"),
    (
        describe_tiles(SQUARE, [[0, 0], [3, 3], [3, 0], [0, 2]]),
        "tile 1: the polygon has no area, or its outline",
    ),
    (describe_tiles(SQUARE, SQUARE), "tile 0 overlaps tile 1 of the unit cell at [0, 0]"),
    (describe_tiles(SQUARE, [[0.1, 0.1], [0.3, 0.1], [0.3, 0.3]]), "tile 0 overlaps tile 1"),
    (
        describe_tiles(SQUARE, basis=[[0.9, 0], [0, 1]]),
        "overlaps tile 0 of the unit cell at [1, 0]",
    ),
    (
        describe_tiles(SQUARE, basis=[[1.002, 0], [0, 1]]),
        "tile 0 nearly shares an edge with tile 0",
    ),
    (describe_tiles(SQUARE, basis=[[1, 1], [1, -1]]), "the lattice is disconnected"),
]

TOO_LARGE = [
    (describe_sites(basis=[[1] * 7] * 7), "basis has 7 entries; the limit is 6"),
    (describe_sites(sites=[[0, 0]] * 257), "sites has 257 entries; the limit is 256"),
    (describe_sites(sites=[[0, 1e10]]), "is too large; the limit is 1,000,000,000"),
    (describe_sites(reach=5), "more than 64 neighbors"),
    (describe_sites(reach=1e6), "the reach or a tile is too long for the basis"),
    (describe_bonds([0, 0, [1001, 0]]), "more than 1000 basis vectors apart"),
    (describe_sites(basis=[[1, 0], [300, 1]]), "the basis is too skewed"),
    (describe_tiles(CIRCLE), "a tile has 129 entries; the limit is 128"),
    (describe_tiles(*[CIRCLE[1:]] * 17), "more than 2048 corners in all"),
    (describe_sites(about="long " * 220_000), "at most 1,048,576 characters"),
]


@pytest.mark.parametrize(
    ("error", "description", "message"),
    [
        pytest.param(error, description, message, id=message)
        for error, cases in [(pz.InputError, INVALID), (pz.LimitError, TOO_LARGE)]
        for description, message in cases
    ],
)
def test_invalid_description_is_rejected(error, description, message, tmp_path):
    path = save_lattice(description, tmp_path)
    with pytest.raises(error) as caught:
        pz.Lattice.load(path)
    assert str(caught.value).startswith(f"{path}: ")
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"reach = 1\nbasis = [[1, 0] [0, 1]]", r"not valid TOML: .*line 2"),
        (b"basis = " + b"[" * 5000, "not valid TOML"),
        (b"basis = [[nan]]", "a basis vector must be"),
        (b"basis = [[inf]]", "inf is too large"),
        ("basis = [[1]]".encode("utf-16"), "not UTF-8"),
        (b'types = ["\xe4", "\xf6"]', "types: this is not UTF-8"),
        (b'name = "caf\xe9"', "name: this is not UTF-8"),
        (b"reach = 1\nReach = 2", "reach is given twice"),
        (b"```toml\nreach = 1\n```", "remove the lines of ```"),
        ("name = \u201cwall\u201d".encode(), "retype '\u201c'"),
        (b"about" + b".a" * 16 + b" = 1", "line 1: a dotted key may have at most 16 parts"),
        (b"\n[about" + b" . 'a' . \"b\"" * 5000 + b"]", "line 2: a dotted key"),
        (b"reach = " + b"1" * 2000, "line 1: a number is too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_toml_is_rejected(content, message, tmp_path):
    path = tmp_path / "wrong.toml"
    path.write_bytes(content)
    with pytest.raises(pz.InputError, match=message):
        pz.Lattice.load(path)


@pytest.mark.parametrize(
    ("lattice", "message"),
    [
        ("sqare", r"unknown lattice 'sqare' \(did you mean 'square'\?\)"),
        ("", "`polyzoo lattices` lists them all"),
        ("missing.toml", "missing.toml: cannot read it"),
        (4, "lattice must be a name or the path of a file"),
    ],
)
def test_unknown_lattice_is_rejected(lattice, message):
    with pytest.raises(pz.InputError, match=message):
        pz.Lattice.load(lattice)


@pytest.mark.parametrize("method", ["neighbors", "center", "corners"])
@pytest.mark.parametrize("cell", [(0, 0), (0, 0, 2), (0, 0, -1), (0, 0, 0, 0)])
def test_invalid_cell_is_rejected(method, cell):
    with pytest.raises(pz.InputError, match=r"is 3 integers|must be 0 to 1"):
        getattr(pz.Lattice.load("triangle"), method)(cell)


def test_comments_do_not_affect_the_lattice(tmp_path):
    path = save_lattice(describe_sites(), tmp_path)
    name = pz.Lattice.load(path).name
    path.write_bytes(b"# 1 \xc5 apart, " + b"a." * 40 + b"\n" + path.read_bytes())
    assert pz.Lattice.load(path).name == name


def test_lattices_command_escapes_control_characters(cli, tmp_path):
    path = save_lattice(
        describe_sites(name="a\x1b[2J", about="b\x1b]0;c\x07\x9b\u202e d\xe9"), tmp_path
    )
    stdout = cli("lattices", path).stdout
    assert stdout.endswith(r"b\x1b]0;c\x07\x9b\u202e d" + "\xe9\n")
    assert all(line.isprintable() for line in stdout.split("\n"))
