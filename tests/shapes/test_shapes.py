import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import KINDS
from oracle import CATALOG, get_naive_grid

import polyzoo as pz


@st.composite
def transformed_shapes(draw):
    """A lattice name, cells, a kind, and the image of the cells under an isometry of that kind."""
    name, kind = draw(st.sampled_from(CATALOG)), draw(st.sampled_from(KINDS))
    grid, rng = get_naive_grid(name), random.Random(draw(st.integers(0, 1 << 32)))
    cells = grid.sample_shape(rng, draw(st.integers(1, 60)))
    image = (
        cells if kind == "fixed" else grid.map_shape(rng.choice(grid.list_isometries(kind)), cells)
    )
    shift = [*(draw(st.integers()) for _ in range(grid.dimension)), 0]
    transformed = [tuple(map(int.__add__, cell, shift)) for cell in image]
    return name, cells, kind, rng.sample(transformed, len(transformed))


@given(transformed_shapes())
def test_canonical_form_is_invariant(case):
    name, cells, kind, transformed = case
    shape, other = pz.Shape.from_cells(name, cells), pz.Shape.from_cells(name, transformed)
    canonical = shape.canonical(kind)
    assert other.canonical(kind) == canonical == canonical.canonical(kind)
    assert canonical in shape.orientations(kind)
    assert len(pz.classify([shape, other], kind)) == 1
    attributes = ("holes", "bonds", "max_degree", "site_perimeter", "order", "symmetry", "chiral")
    for attribute in attributes:
        assert getattr(shape, attribute) == getattr(other, attribute)


@given(transformed_shapes())
def test_symmetry_to_maps_cells(case):
    name, cells, kind, transformed = case
    shape, other = pz.Shape.from_cells(name, cells), pz.Shape.from_cells(name, transformed)
    isometry = shape.symmetry_to(other, kind)
    assert tuple(sorted(map(isometry, shape.cells))) == other.cells
    assert kind == "free" or not isometry.mirrors


@given(transformed_shapes())
def test_shape_has_value_semantics(case):
    shape = pz.Shape.from_cells(*case[:2])
    copies = [pickle.loads(pickle.dumps(shape)), pz.Shape.parse(shape.key)]
    copies.append(pz.Shape.from_cells(shape.lattice, np.array(shape.cells, np.int8)))
    assert {shape, *copies} == {shape}
    assert shape.order * len(shape.orientations()) == len(shape.lattice.symmetries)


@pytest.mark.parametrize("name", [name for name in CATALOG if get_naive_grid(name).reflections])
def test_only_a_chiral_shape_differs_from_its_mirror_image(name):
    for shape in pz.Polyforms(name, 4, "one-sided"):
        assert shape.mirror().canonical() == shape.canonical()
        assert (shape.mirror().canonical("one-sided") != shape) == shape.chiral


def test_a_mirror_swaps_left_and_right():
    assert pz.Shape.parse("#./#./##").mirror() == pz.Shape.parse(".#/.#/##")
    with pytest.raises(pz.InputError, match="floret has no mirror"):
        pz.Shape.parse("floret_1").mirror()


def test_symmetry_to_inequivalent_shape_is_none():
    l_tetromino = pz.Shape.parse("#./#./##")
    assert l_tetromino.symmetry_to(l_tetromino.mirror(), "one-sided") is None
    assert l_tetromino.symmetry_to(pz.Shape.parse("####")) is None
    assert pz.Shape.parse("square_1").symmetry_to(pz.Shape.parse("hex_1")) is None


def test_shape_is_immutable():
    for name in ("cells", "key", "lattice", "holes", "color"):
        with pytest.raises(AttributeError):
            setattr(pz.Shape.parse("##"), name, None)


def test_perforated_rectangle_of_100_000_cells():
    cells = [(x, y) for x in range(401) for y in range(333) if x % 2 == 0 or y % 2 == 0]
    shape = pz.Shape.from_cells("square", cells)
    assert len(shape) == len(cells) > 100_000
    assert (shape.holes, shape.cycles, shape.symmetry) == (200 * 166, 200 * 166, "d2-axis")
    assert shape.canonical().cells == tuple(sorted((y, x) for x, y in cells))
    assert pz.Shape.parse(shape.key) == shape


def test_random_walk_of_100_000_cells():
    """The walk is biased, so its bounding box is far too large for a dense array."""
    lattice, rng = pz.Lattice.load("diamond"), random.Random(0)
    cell = (0, 0, 0, 0)
    cells = {cell}
    while len(cells) < 100_000:
        neighbors = lattice.neighbors(cell)
        cells.add(cell := max(rng.choice(neighbors), rng.choice(neighbors)))
    shape = pz.Shape.from_cells(lattice, cells)
    image = pz.Shape.from_cells(lattice, map(lattice.symmetries[3], cells))
    assert shape != image
    assert shape.canonical() == image.canonical()
    assert len(shape.key) < 2 * len(cells)


@pytest.mark.parametrize(
    ("name", "cells", "message"),
    [
        ("square", [], "at least one cell"),
        ("square", 5, "cells must be a list"),
        ("square", [(0, 0), (1, 1)], r"not connected: no path joins cells \(0, 0\) and \(1, 1\)"),
        ("square", [(0, 0), (0, 2**64)], "not connected"),
        ("square", [(0, 0), (0, 0)], r"cell \(0, 0\) is given twice"),
        ("square", [(0, 0, 0)], "a cell of square is 2 integers"),
        ("square", [(0, 0.5)], "a cell of square is 2 integers"),
        ("square", [0, 1], "a cell of square is 2 integers"),
        ("triangle", [(0, 0)], "a cell of triangle is 3 integers"),
        ("triangle", [(0, 0, 2)], "last coordinate must be 0 to 1"),
        ("triangle", [(0, 0, -1)], "last coordinate must be 0 to 1"),
    ],
)
def test_invalid_cells(name, cells, message):
    with pytest.raises(pz.InputError, match=message):
        pz.Shape.from_cells(name, cells)


def test_too_many_cells():
    with pytest.raises(pz.LimitError, match="at most 1,000,000 cells"):
        pz.Shape.parse("square_" + "v" * 200_001)


@pytest.mark.parametrize(
    ("kind", "labels"),
    [("free", [0, 0, 1, 0, 0]), ("one-sided", [0, 1, 2, 0, 0]), ("fixed", [0, 1, 2, 3, 0])],
)
def test_classes_are_ordered_by_first_appearance(kind, labels):
    shapes = [*map(pz.Shape.parse, ["##./.##", ".##/##.", "####", ".#/##/#.", "##./.##"])]
    classes = pz.classify(iter(shapes), kind)
    assert classes.labels == labels
    assert classes.counts == [labels.count(label) for label in range(len(classes))]
    assert [classes.representatives[i] for i in labels] == [s.canonical(kind) for s in shapes]


def test_shapes_of_different_lattices_never_merge():
    assert pz.classify(map(pz.Shape.parse, ["square_1", "king_1", "hex_1"])).counts == [1, 1, 1]


def test_classify_empty_or_invalid_input():
    assert len(pz.classify([])) == 0
    with pytest.raises(pz.InputError, match="must contain Shape objects, got '##'"):
        pz.classify(["##"])
    with pytest.raises(pz.InputError, match="did you mean 'one-sided'"):
        pz.classify([], "onesided")
