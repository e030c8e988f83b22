"""Parsing of `where`, `by` and `box`, and the names of symmetry groups."""

import itertools
from collections import Counter

import naive
import numpy as np
import pytest
from random_lattices import save_lattice

import polyzoo as pz

HEXOMINOES = list(pz.Polyforms("square", 6))


@pytest.mark.parametrize(
    ("where", "predicate"),
    [
        ({"bonds": 6}, lambda s: s.bonds == 6),
        ({"bonds": np.int8(6)}, lambda s: s.bonds == 6),
        ({" Max_Degree ": " 3 "}, lambda s: s.max_degree == 3),
        ({"site-perimeter": "10..11"}, lambda s: 10 <= s.site_perimeter <= 11),
        ({"site-perimeter": range(10, 12)}, lambda s: 10 <= s.site_perimeter <= 11),
        ({"site-perimeter": range(10, 15, 2)}, lambda s: s.site_perimeter % 2 == 0),
        ({"site-perimeter": "..10, 13.."}, lambda s: s.site_perimeter not in (11, 12)),
        ({"site-perimeter": {9, "13.."}}, lambda s: s.site_perimeter in (9, 13, 14)),
        ([("bonds", "6.."), ("bonds", "..6")], lambda s: s.bonds == 6),
        ({"chiral": "No"}, lambda s: not s.chiral),
        ({"chiral": True}, lambda s: s.chiral),
        ({"symmetry": "C2,d1-axis"}, lambda s: s.symmetry in ("c2", "d1-axis")),
        ({"order": "3.."}, lambda s: s.order > 2),
        ({"box": (4, 2)}, lambda s: s.box == (2, 4)),
        ({"box": "4X2,3\N{MULTIPLICATION SIGN}3"}, lambda s: s.box in [(2, 4), (3, 3)]),
        ({"box": [(1, 6), "2 x 5"]}, lambda s: s.box in [(1, 6), (2, 5)]),
    ],
)
def test_where_value_forms(where, predicate):
    expected = list(filter(predicate, HEXOMINOES))
    family = pz.Polyforms("square", 6, where=where)
    assert 0 < len(expected) < len(HEXOMINOES)
    assert Counter(family) == Counter(expected)
    assert expected == [shape for shape in HEXOMINOES if shape in family]


@pytest.mark.parametrize(
    "where",
    [{"bonds": 10**17}, [("holes", 0), ("holes", 1)], {"box": "9x9"}, {"symmetry": "d4"}],
)
def test_valid_condition_with_no_matches(where):
    family = pz.Polyforms("square", 6, where=where)
    assert (family.count(), list(family), list(family.batches())) == (0, [], [])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("square", {"where": {"hole": 0}}, "did you mean 'holes'.*choose from holes, bonds"),
        ("square", {"by": "color"}, "unknown property 'color'; choose from holes"),
        ("square", {"where": "holes=0"}, "where must be like"),
        ("square", {"where": {"holes": "none"}}, "holes: the value must be an integer or a"),
        ("square", {"where": {"holes": ""}}, "holes: the value must be an integer or a"),
        ("square", {"where": {"holes": -1}}, "holes: a value must be an integer >= 0"),
        ("square", {"where": {"holes": 0.5}}, "must be an integer"),
        ("square", {"where": {"holes": True}}, "must be an integer"),
        ("square", {"where": {"holes": "2..1"}}, "a non-empty range, got '2..1'"),
        ("square", {"where": {"holes": []}}, "holes must have at least one value"),
        ("square", {"where": {"order": 3}}, "no shape on square has order 3; choose from 1, 2, 4"),
        ("square", {"where": {"chiral": "maybe"}}, "choose from yes, no"),
        ("square", {"where": {"symmetry": "c3"}}, "choose from c1, c2, d1-axis"),
        ("snub-square", {"where": {"symmetry": "d4"}}, "unknown value of symmetry 'd4'"),
        ("square", {"box": "3"}, "a box on square must be like 3x4"),
        ("cube", {"box": (3, 3)}, "a box on cube must be like 3x4x5"),
        ("square", {"box": (0, 3)}, "each side of a box must be an integer >= 1"),
        ("square", {"box": "axb"}, "each side of a box"),
        ("hex", {"box": (3, 3)}, "boxes exist only on square, king, cube and hypercube"),
        ("stick", {"by": "box"}, "boxes exist only on"),
        ("bcc", {"where": {"box": "2x2x2"}}, "boxes exist only on"),
        ("square", {"kind": "chiral"}, "unknown kind 'chiral'; choose from free, one-sided, fixed"),
    ],
)
def test_invalid_options(name, options, message):
    with pytest.raises(pz.InputError, match=message):
        pz.counts(name, 4, **options)


@pytest.mark.parametrize("size", [0, -1, 2.0, "three", True, None, 1001, 10**30])
def test_invalid_sizes(size):
    with pytest.raises(pz.InputError, match="size"):
        pz.Polyforms("square", size)


@pytest.mark.parametrize(
    ("picture", "name"),
    [
        (".##/##./.#.", "c1"),
        ("##./.##", "c2"),
        (".#../.###/###./..#.", "c4"),
        ("###/.#.", "d1-axis"),
        ("#./##", "d1-diagonal"),
        ("##", "d2-axis"),
        ("##./###/.##", "d2-diagonal"),
        ("#", "d4"),
    ],
)
def test_polyomino_symmetry_names(picture, name):
    assert {shape.symmetry for shape in pz.Shape.parse(picture).orientations()} == {name}


def test_mirror_lines_along_x_and_y():
    triangle = pz.Shape.from_cells("triangle", [(0, 0, 0)])
    row_and_one = pz.Shape.from_cells("hex", [(0, 0), (1, 0), (2, 0), (3, 0), (1, 1)])
    fork = pz.Shape.from_cells("hex", [(0, 0), (1, 0), (2, 0), (2, 1), (3, -1)])
    assert [shape.symmetry for shape in (triangle, row_and_one, fork)] == ["d3-y", "d1-y", "d1-x"]


# Generators, each as the image of (x, y, z). A capital letter is a negated coordinate.
CUBE_GROUPS = {
    "c1": "xyz",
    "ci": "XYZ",
    "cs-axis": "xyZ",
    "cs-diagonal": "yxz",
    "c2-axis": "XYz",
    "c2-diagonal": "yxZ",
    "c3": "yzx",
    "c4": "Yxz",
    "s4": "YxZ",
    "s6": "YZX",
    "c2h-axis": "XYz XYZ",
    "c2h-diagonal": "yxZ XYZ",
    "c4h": "Yxz XYZ",
    "c4v": "Yxz Xyz",
    "c2v-axis": "Xyz xYz",
    "c2v-mixed": "yxz xyZ",
    "c2v-diagonal": "yxz YXz",
    "c3v": "yzx yxz",
    "d2-axis": "XYz xYZ",
    "d2-diagonal": "XYz yxZ",
    "d3": "yzx YXZ",
    "d4": "Yxz xYZ",
    "d2h-axis": "Xyz xYz xyZ",
    "d2h-diagonal": "yxz YXz xyZ",
    "d3d": "YZX yxz",
    "d2d-axis": "YxZ Xyz",
    "d2d-diagonal": "YxZ yxz",
    "d4h": "Yxz Xyz xyZ",
    "t": "yzx XYz",
    "th": "yzx Xyz",
    "td": "yzx YxZ",
    "o": "yzx Yxz",
    "oh": "YZX Yxz",
}


@pytest.mark.parametrize("name", CUBE_GROUPS)
def test_all_33_polycube_symmetry_names(name):
    """A solid cube, with the orbit of a cell that has a trivial stabilizer attached to it."""
    generators = [
        tuple(
            tuple((letter == axis) - (letter == axis.upper()) for axis in "xyz") for letter in word
        )
        for word in CUBE_GROUPS[name].split()
    ]
    orbit = {tuple(np.dot(matrix, (1, 2, 3))) for matrix in naive.generate_group(generators)}
    block = itertools.product(range(-2, 3), repeat=3)
    assert pz.Shape.from_cells("cube", [*block, *orbit]).symmetry == name


def test_names_follow_the_axes_of_each_file(tmp_path):
    """The two lattices have the same tables and the same name, so they compare equal."""
    names = []
    for basis in ([[1, 0], [0, 1]], [[1, 1], [-1, 1]]):
        bonds = [[0, 0, [1, 0]], [0, 0, [0, 1]]]
        path = save_lattice({"basis": basis, "sites": [[0, 0]], "bonds": bonds}, tmp_path)
        names.append(pz.Shape.from_cells(path, [(0, 0), (1, 0)]).symmetry)
    assert names == ["d2-axis", "d2-diagonal"]


def test_five_dimensions_have_orders_but_no_names(tmp_path):
    grid = {"basis": np.identity(5).tolist(), "sites": [[0] * 5], "reach": 1}
    path = save_lattice(grid, tmp_path)
    # A domino is fixed by the reflection of its own axis, and by all isometries of the other four.
    assert pz.counts(path, 2, by="order") == {1: {3840: 1}, 2: {2 * 384: 1}}
    assert pz.counts(path, 2, where={"order": 3840}) == {1: 1, 2: 0}
    with pytest.raises(pz.LimitError, match="order 384 at most"):
        pz.counts(path, 2, by="symmetry")
