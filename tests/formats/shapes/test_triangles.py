"""Text pictures of polyiamonds."""

import pytest
from formats.shapes.helpers import random_shapes, read_from_memory, write_to_bytes
from hypothesis import given

from polyzoo import InputError, Polyforms, Shape


@given(random_shapes("triangle"))
def test_characters_match_triangle_geometry(shape):
    rows = shape.format("text").splitlines()[1:]
    actual = sorted(
        (x, y, character)
        for y, row in enumerate(rows[::-1])
        for x, character in enumerate(row)
        if character != "."
    )
    expected = []
    for cell in shape:
        xs, ys = map(sorted, zip(*shape.lattice.corners(cell), strict=True))
        character = "^" if ys[1] - ys[0] < 0.1 else "v"
        expected.append((round(2 * xs[1]), round(ys[0] / 0.866), character))
    left = min(expected)[0]
    assert actual == sorted((x - left, y, character) for x, y, character in expected)


def test_small_polyiamonds_round_trip():
    pieces = [shape for size in range(1, 7) for shape in Polyforms("triangle", size, "fixed")]
    assert read_from_memory(write_to_bytes(pieces, "text")) == pieces
    for shape in pieces[2:]:  # a lone v needs its lattice
        assert Shape.parse(shape.format("text").removeprefix("lattice: triangle\n")) == shape


@pytest.mark.parametrize("text", [".^.../^v^v^", "   ^\n  ^V^V^", "\t ▲\n\t▲▼▲▼▲", "_△/△▽△▽△"])
def test_picture_variants(text):
    assert Shape.parse(text).name == "sphinx"


def test_triangles_are_detected_without_lattice_line():
    assert [shape.lattice.name for shape in read_from_memory("##\n\n^v\n\n##")] == [
        "square",
        "triangle",
        "square",
    ]


def test_default_output_is_key():
    sphinx = Shape.named("sphinx")
    assert (
        str(sphinx) == write_to_bytes([sphinx], None, "pieces.txt").decode().strip() == sphinx.key
    )


@pytest.mark.parametrize(
    ("text", "lattice", "message"),
    [
        ("^^", None, "must alternate"),
        ("^v/^v", None, "must alternate"),
        ("v/^", "triangle", "not connected"),
        ("###", "triangle", r"'#' is neither a triangle \(\^ or v\)"),
        ("^v^\n.#.", None, "line 2: '#' is neither a triangle"),
        ("^v^", "hex", "the lattice given is hex"),
    ],
)
def test_invalid_pictures(text, lattice, message):
    with pytest.raises(InputError, match=message):
        read_from_memory(text, lattice=lattice)
