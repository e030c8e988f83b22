import pytest
from formats.shapes.helpers import build_staircase, read_from_memory

from polyzoo import InputError, LimitError, PolyzooWarning, Shape

F = Shape.from_cells("square", [(1, 0), (0, 1), (1, 1), (1, 2), (2, 2)])


@pytest.mark.parametrize("filled", "#Xx*O1\N{FULL BLOCK}")
@pytest.mark.parametrize("empty", ". _-0")
def test_cell_and_gap_characters(filled, empty):
    assert read_from_memory(".##\n##.\n.#.\n".replace("#", filled).replace(".", empty)) == [F]


@pytest.mark.parametrize(
    "text",
    [
        "     ##\n    ##\n     #",
        "\t ##\n\t##\n\t #",
        ".##  \n##\t\n.#......\n",
        "\ufeff.##\r\n##.\r\n.#.\r\n",
        "\n \n\n.##\n##.\n.#.\n\n\n",
        "\xa0##\n##\n\xa0#",
        ".....\n..##.\n.##..\n..#..\n.....",
        ".##/##./.#.",
        "0 1 1\n1 1 0\n0 1 0",
        "  . # #\n  # # .\n  . # .",
        "0,1,1\n1,1,0\n0,1,0",
        "0\t1\t1\n1\t1\t0\n0\t1\t0",
        "F\n.##\n##.\n.#.",
        "X:\n.XX\nXX.\n.X.",
        "Piece #1\n.##\n##.\n.#.",
        "My pieces\n=========\n\nSaved 01/02/2024\n.##\n##.\n.#.",
        "The F\nLattice: Polyominoes\n\n.##\n##.\n.#.",
    ],
)
@pytest.mark.filterwarnings("ignore:.*skipped as a title")
def test_picture_variants(text):
    assert read_from_memory(text) == [Shape.parse(text)] == [F]


@pytest.mark.parametrize(
    ("lattice", "cells", "picture"),
    [
        ("hex", [(0, 0), (1, 0), (0, 1)], " #\n# #"),
        ("hex", [(0, 1), (1, 0), (2, 0), (2, 1)], "# . #\n # #"),
        ("cube", [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 0, 1)], "#.|..\n##|.#"),
        ("king", [(0, 0), (1, 1)], ".#\n#."),
    ],
)
def test_layouts(lattice, cells, picture):
    shape = Shape.from_cells(lattice, cells)
    assert str(shape) == f"lattice: {lattice}\n{picture}"
    assert Shape.parse(picture, lattice=lattice) == shape


@pytest.mark.parametrize("picture", ["#|\n##|.#", "  #. | ..\n  ## | .#", "#\n##|.#|.."])
def test_ragged_and_padded_layers(picture):
    assert Shape.parse(picture, lattice="cube") == Shape.named("soma:A")


@pytest.mark.filterwarnings("ignore:.*skipped as a title")
def test_lattice_line_applies_until_the_next():
    actual = read_from_memory("#\n\nlattice: hex\n# #\n\nsecond\n#\nlattice: cube\n#|#\n")
    expected = [("square", 1), ("hex", 2), ("hex", 1), ("cube", 2)]
    assert [(shape.lattice.name, len(shape)) for shape in actual] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("##\n\n#.#", "line 3: the shape is not connected"),
        ("# #", "not connected"),
        ("...", "at least one cell"),
        ("##\n#a", "line 2: 'a' is neither a cell"),
        ("#a#\n###", "line 1: 'a' is neither a cell"),
        ("# a\n##", "line 1: 'a' is neither"),
        ("##\n\t#", "line 2: a tab"),
        ("O\n##\n##", "could be a title or a row"),
        ("1\n##\n#.", "could be a title or a row"),
        ("XCX\nXXX", "could be a title or a mistyped row"),
        ("LL\nLT", "line 1: 'LL' is not a shape"),
        ("##\n\nThe end", "line 3: 'The end' is not a shape"),
        ("##\n\nsquare_7\n\n##", "line 3: 's' is neither"),
        ("2\n##", "if this line is a picture's title, give --from text"),
        ("#|#", "give --lattice cube"),
        ("lattice: cube\n #|##", "a gap or a margin"),
        ("lattice: hex\n##", "two columns apart"),
        ("lattice: kite\n#", "line 1: the format text is for square, king, hex, triangle, cube"),
        ("lattice: hexx\n#", "did you mean 'hex'"),
        ("##".encode("utf-16"), "not UTF-8"),
    ],
)
def test_invalid_or_ambiguous_pictures(text, message):
    with pytest.raises(InputError, match=message):
        read_from_memory(text)


def test_lattice_line_must_match_lattice_argument():
    with pytest.raises(InputError, match="the lattice given is cube"):
        read_from_memory("lattice: hex\n#", lattice="cube")


def test_limits():
    thin = build_staircase("square", 9000)
    with pytest.raises(LimitError, match="a picture may have"):
        thin.format("text")
    assert str(thin) == thin.key
    with pytest.raises(LimitError, match="a picture may have"):
        read_from_memory("./" * 2**20 + "#")


@pytest.mark.parametrize("first", ["2,1,0", "NaN;1;0", "1\tn/a\t0"])
def test_invalid_first_matrix_row_is_not_skipped_as_title(first):
    with pytest.raises(InputError, match="a title or a mistyped row"):
        read_from_memory(f"{first}\n0,1,1\n0,1,0")


def test_a_matrix_may_have_a_header():
    with pytest.warns(PolyzooWarning, match="line 1 was skipped as a title: 'V1,V2,V3'"):
        assert read_from_memory("V1,V2,V3\n0,1,1\n1,1,0\n0,1,0") == [F]
