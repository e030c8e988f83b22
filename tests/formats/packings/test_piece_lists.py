"""Lists of pieces: every stated number of copies is used, or the list is rejected."""

import pytest

import polyzoo as pz


@pytest.fixture
def read_family(tmp_path):
    def read(text):
        path = tmp_path / "pieces.csv"
        path.write_text(text)
        return pz.Packings("4x4", path, copies=7)

    return read


@pytest.mark.parametrize(
    "text",
    [
        'key,copies,notes\nsquare_3,2,"red\noak"\nL4,3,\n',
        'square_3,2,"red\noak"\nL4,3\n',
        "key,qty\nsquare_3,2\nL4,3\n",
        "Short,square_3,2\nLong,L4,3\n",
        "shape,size,copies\nsquare_3,2,2\nL4,4,3\n",
        "Quantity;Name\n2;square_3\n3;L4\n",
        "name\tcode\tcount\nT4\tsquare_3\t2\nL4\t\t3\n",
        "part,price,copies\nsquare_3,10,2\nL4,20,3\n",
        "key copies\nsquare_3 2\nL4   3\n",
        "square_3 2\nL4 3\n",
        "square_3\t\t2\t# name: short\nL4,3 # a comment\n",
        "key,copies\nsquare_3,2\nkey,copies\nL4,3\n",
        '{"key": "square_3", "copies": 2}\n{"key": "L4", "Qty": "3"}\n',
        '[{"lattice": "square", "cells": [[0, 0], [0, 1]], "count": 2},\n'
        '{"key": "L4", "copies": 3}]',
    ],
)
def test_copies_are_read(text, read_family):
    family = read_family(text)
    assert (list(map(len, family.pieces)), family.copies) == ([2, 4], ((2, 2), (3, 3)))


@pytest.mark.parametrize("text", ["name,copies\nL4,2\n", "L4,2\n", "L4;2\n", "piece qty\nL4 2\n"])
def test_a_list_of_names(text, read_family):
    assert read_family(text).copies == pz.Packings("4x4", "L4\t2").copies == ((2, 2),)


@pytest.mark.parametrize(
    "text",
    [
        "L4\n",
        "key\nL4\n",
        "id,key,size,holes\n1,L4,4,0\n",
        "L4\n#.\n#.\n##\n",
        "key  name  size\nL4   L4    4\n",
    ],
)
def test_other_numbers_are_not_copies(text, read_family):
    assert read_family(text).copies == ((7, 7),)


@pytest.mark.parametrize("title", ["My pieces,", "Tetrominoes", "Set 2"])
@pytest.mark.parametrize("header", ["name,copies\n", ""])
def test_titles_are_reported(title, header, read_family):
    with pytest.warns(pz.PolyzooWarning, match=title):
        assert read_family(f"{title}\n{header}L4,2\n").copies == ((2, 2),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("key,pcs\nsquare_3,2\n", "line 2: the column 'pcs' could be the copies"),
        ("Teil;Breite\nsquare_3;2\n", "the column 'breite' could be the copies"),
        ('{"key": "square_3", "n": 2}', "the column 'n' could be the copies"),
        ("key,count,qty\nsquare_3,2,3\n", "could both be the copies"),
        ("2,square_3\n", "cannot tell which column"),
        ("1,square_3,2\n", "cannot tell which column"),
        ("square_3,,2\n", "cannot tell which column"),
        ("key,name\nsquare_3,short,2\n", "the header has 2 columns"),
        ("key,flip\nsquare_3,no\n", "'flip' is not supported"),
        ("L44,2\nsquare_3,1\n", "line 1: 'L44,2' is not a key"),
        ("L44\nsquare_3,1\n", "line 1: 'L44' is not a key"),
        ("square_3\t1\n##\t2\n", "line 2: '##' is not a key"),
        ("square_3\t#N/A\n", "copies must be an integer"),
        ("square_3,square_7\n", "both look like keys"),
    ],
)
def test_ambiguous_lists_are_rejected(text, message, read_family):
    with pytest.raises(pz.InputError, match=message):
        read_family(text)


def test_one_stl_file_cannot_hold_several_copies(cli_error):
    assert "holds one piece, not 2" in cli_error("convert", "-o", "L.stl", stdin="L4\t2\n")


def test_colors_in_json(read_family):
    piece = '{"lattice": "square", "cells": [[0, 0], [1, 0]], "colors": {"red": [[%d, 0]]}}\n'
    assert read_family(piece % 0 + piece % 1 + '{"key": "square_3"}').copies == ((14, 14), (7, 7))


def test_every_copy_is_cut_and_printed(cli, tmp_path):
    pieces = "L4\t1\nT4\tmy best\nS4\t3\nO4\t0..2\nI4\t0\n"
    cut = cli("draw", "--cut", stdin=pieces)
    assert (cut.stdout.count("<path"), cut.stderr) == (7, "")
    cli("convert", "--format=stl", "--cell=10mm", "-o", "pieces", stdin=pieces)
    names = sorted(path.stem for path in (tmp_path / "pieces").iterdir())
    assert names == ["1-L4", "2-T4", "3-S4", "4-S4", "5-S4", "6-O4", "7-O4"]


@pytest.mark.parametrize(
    ("copies", "message"),
    [("any", "no maximum"), ("2.5", "copies must be an integer"), ("99999", "10,000")],
)
def test_copies_that_cannot_be_fabricated_are_rejected(copies, message, cli_error):
    assert message in cli_error("draw", "--cut", stdin=f"L4\t{copies}\n")


def test_multiplier_beside_a_piece_is_not_a_title(tmp_path):
    path = tmp_path / "pieces.txt"
    path.write_text("L4 x2\nI4\n")
    assert sorted(pz.Packings("3x4", path).copies) == [(1, 1), (2, 2)]
    path.write_text("2x L4\nI4\n")
    with pytest.raises(pz.InputError, match="line 1: cannot tell which column has the copies"):
        pz.Packings("3x4", path)
