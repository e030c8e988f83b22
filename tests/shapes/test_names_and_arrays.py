import numpy as np
import pytest
from formats.shapes.helpers import build_staircase, random_shapes
from hypothesis import given

from polyzoo import InputError, LimitError, Polyforms, Shape


@pytest.mark.parametrize(
    ("lattice", "size", "kind"),
    [
        ("square", 5, "free"),
        ("square", 4, "one-sided"),
        ("triangle", 6, "free"),
        ("hex", 4, "free"),
    ],
)
def test_standard_names_round_trip(lattice, size, kind):
    for shape in Polyforms(lattice, size, kind):
        assert Shape.named(shape.name).canonical(kind) == shape
        assert {image.name for image in shape.orientations(kind)} == {shape.name}


def test_soma_pieces_are_the_small_non_box_polycubes():
    pieces = [shape for n in range(1, 5) for shape in Polyforms("cube", n, "one-sided")]
    assert all((shape.name is None) == shape.to_array().all() for shape in pieces)
    assert {shape.name for shape in pieces} == {None, *(f"soma:{letter}" for letter in "VLTZABP")}


@pytest.mark.parametrize(
    ("name", "text", "standard_name"),
    [
        (" f5 ", ".##/##./.#.", "F5"),
        ("conway:S", "##../.###", "N5"),
        ("tetris:S", ".##/##.", "S4"),
        ("I4", "####", "I4"),
        ("Polyhexes:I4", "522522", "hex:bar"),
        ("triangle:pistol", "bdebecde", "triangle:pistol"),
        ("sphinx", "bdeccece", "sphinx"),
        ("bee", "4343", "bee"),
        ("phenanthrene", "5351", "phenanthrene"),
    ],
)
def test_names(name, text, standard_name):
    shape = Shape.named(name)
    assert shape == Shape.parse(name)
    assert (shape.canonical(), shape.name) == (Shape.parse(text).canonical(), standard_name)


def test_lattice_disambiguates_name_and_picture_takes_precedence():
    assert Shape.named("I4", "hex") == Shape.named("hex:I4")
    assert Shape.named("L", "cube") == Shape.named("soma:L")
    assert len(Shape.parse("X")) == 1


@pytest.mark.parametrize(
    ("name", "lattice", "message"),
    [
        ("pistol", None, "could mean triangle:pistol or hex:pistol"),
        ("L", None, "could mean L5 or L4 or soma:L"),
        ("spinx", None, "did you mean 'sphinx'"),
        ("hex:F5", None, "unknown name"),
        ("F5", "hex", "no shape of hex"),
    ],
)
def test_invalid_names(name, lattice, message):
    with pytest.raises(InputError, match=message):
        Shape.parse(name, lattice=lattice)


@given(random_shapes("square", "hex", "kite", "cube", "diamond", "hypercube"))
def test_array_round_trip(shape):
    array = shape.to_array()
    assert array.dtype == bool
    assert np.argwhere(array).tolist() == list(map(list, shape.cells))
    assert Shape.from_array(array, shape.lattice) == shape
    assert Shape.from_cells(shape.lattice, np.array(shape.cells, np.uint8)) == shape


def test_nested_list_as_array_and_as_cells():
    nested = [[1, 0], [1, 1]]
    assert (len(Shape.from_array(nested)), len(Shape.from_cells("square", nested))) == (3, 2)


def test_from_array_infers_lattice_and_ignores_padding():
    assert Shape.from_array(np.pad(np.ones((1, 1, 2)), 2)) == Shape.parse("#|#", lattice="cube")


@pytest.mark.parametrize(
    ("array", "message"),
    [
        ([[0, 0], [0, 1], [0, 2]], "from_cells takes coordinates"),
        ([["#", "#"]], "only 0 and 1"),
        ([[1, float("nan")]], "only 0 and 1"),
        ([[1, 1], [1]], "differ in length"),
        ([1, 1], "2 axes on square, got 1"),
        ([[0]], "at least one cell"),
        (np.eye(2), "not connected"),
        (np.ones((1001, 1000), bool), "at most 1,000,000 cells"),
    ],
)
def test_invalid_arrays(array, message):
    with pytest.raises(InputError, match=message):
        Shape.from_array(array)


def test_from_cells_rejects_booleans():
    with pytest.raises(InputError, match="from_array"):
        Shape.from_cells("square", np.array([[True, False], [True, True]]))


def test_to_array_volume_limit():
    with pytest.raises(LimitError, match="the box around a shape"):
        build_staircase("cube", 800).to_array()


def test_masked_entries_are_rejected():
    picture = np.ma.array([[1, 1], [1, 1]], mask=[[0, 0], [0, 1]])
    cells = np.ma.array([[0, 0], [0, 1], [0, 2]], mask=[[0, 0], [0, 0], [1, 1]])
    for masked in (picture, list(picture)):
        with pytest.raises(InputError, match="no masked entries"):
            Shape.from_array(masked)
    for masked in (cells, list(cells)):
        with pytest.raises(InputError, match="no masked entries"):
            Shape.from_cells("square", masked)
    assert len(Shape.from_array(picture.filled(0))) == 3
    assert len(Shape.from_cells("square", cells[:2])) == 2
