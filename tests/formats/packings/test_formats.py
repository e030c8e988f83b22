"""Input formats of regions and pieces, and round trips of packings through files."""

import gzip
import json
from itertools import islice

import pytest
import random_lattices

import polyzoo as pz


def parse_region(source, pieces="#", **options):
    actual = pz.Packings(source, pieces, **options).region
    return actual.lattice.name, set(actual.cells), set(actual.optional)


def write_file(directory, text, name="file.txt"):
    path = directory / name
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    ("source", "pieces", "lattice", "cells", "symmetries"),
    [
        ("6x10", "#", "square", 60, 4),
        (" 2 X 3\N{MULTIPLICATION SIGN}4", "#", "cube", 24, 8),
        ("3x3", "king_1", "king", 9, 8),
        ("hexagon:3", "monohexes", "hex", 19, 12),
        ("Hexagon:2", "moniamonds", "triangle", 24, 12),
        ("triangle:7", "monohexes", "hex", 28, 6),
        ("triangle:4", "moniamonds", "triangle", 16, 6),
        ("parallelogram:4x7", "monohexes", "hex", 28, 2),
        ("sphinx", "moniamonds", "triangle", 6, 1),
        ("square_t4", "#", "square", 5, 1),
    ],
)
def test_named_regions(source, pieces, lattice, cells, symmetries):
    actual = pz.Packings(source, pieces).region
    shape = pz.Shape.from_cells(actual.lattice, actual.cells)
    assert (actual.lattice.name, len(actual), shape.order) == (lattice, cells, symmetries)


@pytest.mark.parametrize(
    "text",
    [
        "#?.#\n##..",
        "\ufeffX?.X\r\nXX\r\n\r\n",
        "  #? #\n  ##",
        "1,?,0,1\n1,1,0,0",
        "1;?;;1\n1;1;;",
        "1 ? 0 1\n1 1 0 0",
        "lattice: square\n#?.#/##",
        '{"lattice": "square",\n "cells": [[0,0],[1,0],[0,1],[3,1]], "optional": [[1,1]]}',
    ],
)
def test_one_region_in_many_notations(text, tmp_path):
    expected = ("square", {(0, 0), (1, 0), (0, 1), (3, 1)}, {(1, 1)})
    assert parse_region(write_file(tmp_path, text)) == expected


def test_pictures_on_other_lattices():
    assert parse_region("#?|.#") == ("cube", {(0, 0, 0), (1, 0, 1)}, {(1, 0, 0)})
    assert parse_region("# ?/ #", "benzene", lattice="hex") == ("hex", {(0, 1), (1, 0)}, {(1, 1)})
    upright = {(0, 0, 0), (0, 1, 0), (1, 0, 0)}
    assert parse_region(".^./^?^", "moniamonds") == ("triangle", upright, {(0, 0, 1)})
    assert (
        parse_region("??", gaps=False)
        == parse_region("##", gaps=True)
        == ("square", set(), {(0, 0), (1, 0)})
    )


def test_ignored_input_is_reported(tmp_path):
    with pytest.warns(pz.PolyzooWarning, match="My tray"):
        assert len(parse_region(write_file(tmp_path, "My tray\n##"))[1]) == 2
    with pytest.warns(pz.PolyzooWarning, match="My tray"):
        assert len(parse_region('// My tray\n{"lattice": "square", "cells": [[0, 0]]}')[1]) == 1
    with pytest.warns(pz.PolyzooWarning, match="'name', 'size'"):
        parse_region('{"lattice": "square", "cells": [[0, 0]], "name": "tray", "size": 1}')


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "there is no region"),
        ("tray", "expected a region, got 'tray'"),
        ("##\n\n##", "a row of dots"),
        ("#@#", "neither a cell"),
        ("^^", "must alternate"),
        ("missing.txt", "cannot read it"),
        ("parallelogram", "as in 6x10 or hexagon:3"),
        ("hexgon:3", "did you mean 'hexagon'"),
        ("hexagon:3", "hex or triangle, got square"),
        ("2x2x2x2x2", "2, 3 or 4 sides"),
        ('{"lattice": "square", "cells": []}', "at least one cell"),
        ('{"lattice": "square", "cells": [[0, 0]], "optional": [[0, 0]]}', "given twice"),
        ('{"lattice": "square", "cells": [[0, 0.5]]}', "2 integers"),
        ('{"lattice": "square", "cells": 5}', "a list of coordinates"),
        ('{"cells": [[0, 0]]}', "--lattice"),
        ('{"lattice": "square", "cells": [[0, 0]], "optinal": [[1, 0]]}', "field 'optinal'"),
        ('{"lattice": "square", "cells": [[0, 0]], "maxHoles": 0}', "unknown field"),
    ],
)
def test_invalid_regions_are_rejected(source, message):
    with pytest.raises(pz.InputError, match=message):
        parse_region(source)


@pytest.mark.parametrize(
    "text",
    [
        "square_5\t3\nsquare_7\t0..2\nO4\tany\nsquare_1\n",
        "square_5\t2\t# name: short\nsquare_7\t..2\nO4\tANY\nsquare_1\nsquare_5\t1\n",
        "# my pieces\nsquare_5,3\nsquare_7,0..2\nsquare_r,any\nsquare_1,\n",
        "copies;key\r\n3.0;square_5\r\n0..2;square_7\r\nany;O4\r\n;square_1\r\n",
    ],
)
def test_copies_in_a_file(text, tmp_path):
    family = pz.Packings("4x4", write_file(tmp_path, text), copies=7)
    assert list(map(len, family.pieces)) == [2, 3, 4, 1]
    assert family.copies == ((3, 3), (0, 2), (0, None), (7, 7))


def test_field_after_a_tab_must_be_copies(tmp_path):
    with pytest.raises(pz.InputError, match="line 2: copies must be an integer"):
        pz.Packings("4x4", write_file(tmp_path, "square_5\t1\nsquare_7\tthree\n"))


PUZZLE = """<?xml version="1.0"?><puzzle version="2"><gridType type="0"/><colors/><shapes>
<voxel x="2" y="1" z="1" name="short" type="0">##</voxel>
<voxel x="6" y="1" z="1" type="0">###_#+</voxel>
<voxel x="1" y="1" z="1" type="0">#</voxel></shapes><problems>
<problem name="first"><shapes><shape id="0" count="2"/><shape id="2"/></shapes>
<result id="1"/><bitmap/></problem>
<problem name="second" maxHoles="1"><shapes><shape id="0" min="0" max="2"/></shapes>
<result id="0"/></problem>
<problem name="unfinished"><shapes/><result id="4294967295"/></problem>
</problems></puzzle>"""


def test_burrtools_problems(tmp_path):
    path = tmp_path / "p.xmpuzzle"
    path.write_bytes(gzip.compress(PUZZLE.encode()))
    first = pz.Packings(path, problem=1)
    assert ([x for x, _, _ in first.region.cells], first.region.optional) == (
        [0, 1, 2, 4],
        ((5, 0, 0),),
    )
    assert (first.pieces[0].name, first.copies, first.count()) == ("short", ((2, 2), (1, 1)), 2)
    second = pz.Packings(path, problem=2)
    assert (second.copies, second.count()) == (((0, 2),), 1)
    assert pz.Packings(path, "#", problem=1, copies="any").count() == 2
    for options, message in [
        ({}, "1 is 'first', 2 is 'second'"),
        ({"problem": 4}, "from 1 to 3"),
        ({"problem": 3}, "problem 3: its result is none"),
        ({"problem": 1, "copies": 2}, "its own copies"),
    ]:
        with pytest.raises(pz.InputError, match=message):
            pz.Packings(path, **options)


@pytest.mark.parametrize("name", ["packings.txt", "packings.jsonl", "packings.json.gz"])
@pytest.mark.parametrize(
    ("source", "lattice", "sizes"),
    [
        ("#?#/###/.#?", "square", range(1, 4)),
        ("14x12", "square", 2),  # more pieces than letters
        ("3x3", "king", range(1, 4)),
        ("##.|?#./##.|..#", "cube", range(1, 3)),
        ("hexagon:3", "hex", range(1, 4)),
        ("hexagon:4", "triangle", 2),
        (".v^/?^?", "triangle", range(1, 3)),
        ("parallelogram:2x2", "kite", 3),
        ("parallelogram:2x2x2", "fcc", 2),
    ],
)
def test_packings_round_trip(source, lattice, sizes, name, tmp_path):
    pieces = pz.Polyforms(lattice, sizes)
    family = pz.Packings(source, pieces, "fixed", copies="any", lattice=lattice)
    expected = list(islice(family, 30))
    family.write(tmp_path / name, limit=30)
    assert len(expected) > 1
    assert list(pz.read_packings(tmp_path / name)) == expected


@pytest.mark.parametrize("format", ["text", "json"])
def test_custom_lattice_and_empty_packing_round_trip(format, tmp_path):
    lattice_path = random_lattices.save_lattice(random_lattices.generate_wall(0), tmp_path)
    keys, path = tmp_path / "pieces.keys", tmp_path / "packings"
    pz.Polyforms(lattice_path, 2).write(keys)
    family = pz.Packings("parallelogram:2x1", keys, copies="0..1", gaps=True, lattice=lattice_path)
    family.write(path, format)
    assert list(pz.read_packings(path, lattice_path)) == list(family)
    assert any(not packing.pieces for packing in family)
    with pytest.raises(pz.InputError, match="--lattice"):
        next(pz.read_packings(path))


def test_pieces_have_the_letters_of_their_names():
    packing = next(iter(pz.Packings("20x3", "pentominoes")))
    assert sorted(str(packing).replace("\n", "")) == sorted("FILNPTUVWXYZ" * 5)
    for letter, cells in (
        (s.name[0], c) for s, c in zip(packing.shapes(), packing.pieces, strict=True)
    ):
        assert {str(packing).split()[2 - y][x] for x, y in cells} == {letter}
    assert len(json.loads(packing.format("json"))["pieces"]) == 12


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("AA\nB#", "line 2: '#' is not a piece's letter"),
        ("piece: 0,0 1,0\npiece: 1,0", "given twice"),
        ("piece: 0,0\n0,1", "line 2: expected a line"),
        ("lattice: triangle\nAA", "must alternate"),
        ('{"lattice": "square", "pieces": [[[0, 0], [2, 0]]]}', "piece 1"),
        ('{"lattice": "square", "cells": [[0, 0]]}', "each packing must be"),
    ],
)
def test_invalid_packings_are_rejected(text, message, tmp_path):
    with pytest.raises(pz.InputError, match=message):
        list(pz.read_packings(write_file(tmp_path, text)))
