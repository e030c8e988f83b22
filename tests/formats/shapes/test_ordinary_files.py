"""Files of shapes as users and other programs save them."""

import json

import pytest
from formats.reader_helpers import SAMPLES, capture_warnings
from formats.shapes.helpers import read_from_memory

from polyzoo import InputError, Shape, read_shapes

F, S = ".##/##./.#.", ".##/##."
DOMINO = '{"lattice": "square", "cells": [[0, 0], [1, 0]]}'


def assert_shapes_read(read_function, expected, warning=""):
    with capture_warnings() as messages:
        assert list(read_function()) == list(map(Shape.parse, expected))
    assert warning in " ".join(messages) if warning else messages == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("heesch-bare-coordinates.txt", ["#./##"]),
        ("heesch-older-status.txt", ["H? 0 0 1 0", "H? 0 0 1 0 0 1"]),
        ("json-array.json", ["##"]),
        ("json-pretty.json", ["##"]),
        ("keys-comment.keys", [F]),
        ("keys-from-info.csv", [F]),
        ("keys-header.keys", [F]),
        ("matrix-blank-cells.csv", [F]),
        ("matrix-numpy-savetxt.txt", [S]),
        ("matrix-quoted.csv", [S]),
        ("matrix-trailing-comma.csv", [S]),
        ("matrix-two-in-a-sheet.csv", [S, "###/#.."]),
        ("names.txt", ["F5", "L5"]),
        ("picture-in-letters.txt", ["###/#..", S]),
    ],
)
def test_samples(name, expected):
    assert_shapes_read(lambda: read_shapes(SAMPLES / name), expected)
    assert_shapes_read(
        lambda: read_from_memory((SAMPLES / name).read_bytes()), expected
    )  # without an extension


def test_disconnected_xmpuzzle_shape_is_skipped():
    path = SAMPLES / "one-split-shape.xmpuzzle"
    warning = "shape 2 ('target') was skipped: the shape is not connected"
    assert_shapes_read(lambda: read_shapes(path, lattice="square"), ["##", "###"], warning)


def test_x_and_o_are_ambiguous():
    with pytest.raises(InputError, match="line 1: beside X, O could be a cell or a gap"):
        list(read_shapes(SAMPLES / "picture-x-and-o.txt"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AAA\nA..\n\n22\n.2\n\nII", ["###/#..", "##/.#", "##"]),
        ("F5\n.##\n##.\n.#.", [F]),
        ("key\n##", ["##"]),
        ("The L\nLL\nL.", ["##/#."]),
        ("IIIII\n\n##", ["#####", "##"]),
        ("I\nI\nI", ["#/#/#"]),
        ("eee\neee", ["eee", "eee"]),
        ("\t1\t1\n1\t1\t\n\t1\t", [F]),
        (";x;x\nx;x;\n;;\nTRUE;TRUE;FALSE", [S, "##"]),
        ("0.0 1.0 1.0\n1.0 1.0 0.0", [S]),
        ("0 0 1 0 0 1\n1 1 1 1 1 1", ["..#..#/######"]),
        ("0 0 1 0 0 1\n0 0 1 0 2 0", ["#./##", "###"]),
        ("0 0 -1 0\nO 0\n0 0 0 1", ["##", "#/#"]),
        ("O 0 0\n~ 0 1 P\n1\n0 <1,0,0,0,1,0>\n1\n0 <1,0,0,0,1,0>\nO 0 0 1 0\n!", ["#", "##"]),
        ("####\n# my pieces\n#\nsquare_tg # F\n\n# more\nL5", [F, "L5"]),
        ("# nothing yet", []),
        (b"# caf\xe9\nsquare_tg\tcaf\xe9", [F]),
        ('Name;Key\n# 1;"square_tg"\n;\n"two\nlines";L5', [F, "L5"]),
        ("first,square_tg,5\nsquare_tg,,", [F, F]),
        ("bee\nsoma:L\t2\nsquare_tg", ["bee", "soma:L", F]),
        (json.dumps([json.loads(DOMINO)] * 3, indent=2), ["##"] * 3),
        (DOMINO.replace("1", "1.0"), ["##"]),
        ("0E+00,1E+00\n1,1", [".#/##"]),
        (f"# two\n{DOMINO} {DOMINO}\n[]", ["##"] * 2),
    ],
)
def test_read_without_warning(text, expected):
    assert_shapes_read(lambda: read_from_memory(text), expected)


@pytest.mark.parametrize(
    ("text", "expected", "warning"),
    [
        ("Key benzenoids\n55", ["55"], "line 1 was skipped as a title"),
        ("1 2 3 4\n0 1 1 0", ["##"], "line 1 was skipped as a title"),
        ("III\n\n##", ["##"], "line 1 was skipped as a title: 'III'"),
        ("# my pieces\n##", ["##"], "line 1 was skipped as a title"),
        ("My pieces,,\nkey,size\nsquare_tg,5", [F], "line 1 was skipped as a title"),
        ("Pieces\nsquare_tg", [F], "line 1 was skipped as a title"),
        ("name,size,shape\nF,5,square_tg", [F], "line 1 was skipped as a title"),
        ("next\n\n#\n\n" * 9, ["#"] * 9, "9 lines in all, up to line 33"),
        ("Pieces\nF5\nsquare_7", [F, "#./##"], "line 1 was skipped as a title"),
        ("sep=,\n1,1", ["##"], "line 1 was skipped as a title"),
    ],
)
def test_read_with_a_warning(text, expected, warning):
    assert_shapes_read(lambda: read_from_memory(text), expected, warning)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("square_7,square_3", "both look like keys"),
        ("###\n#*#", r"line 1: beside #, \* could be a cell or a gap"),
        ("III\n\nLL\nL.", "line 1: 'III' could be a title or a row"),
        ("LL\nL.\n\nTTT\n.Y.\n\n##", "line 4: 'TTT' could be a title or a row"),
        ("key,key\nsquare_7,square_3", "several columns 'key'"),
        (DOMINO[:-1] + ', "cells": [[0, 0]]}', "line 1: the field 'cells' is given twice"),
        (DOMINO[:-1] + ', "Cells": [[0, 0]]}', "line 1: the field 'cells' is given twice"),
        (DOMINO[:-1] + ', "optional": [[2, 0]]}', 'line 1: a shape has no "optional" cells'),
        ("square_7 square_3", "is not a key"),
        ("square_7\n\n# #", "line 3: '# #' is not a key"),
        ("key,size\n,5", "line 2: '' is not a key"),
        ("F5\nL9", "line 2: 'L9' is not a key, such as square_t4, nor a name"),
        ("0,1\n1,2", "line 2: '2' is neither a cell"),
        (f"[{DOMINO},\n{DOMINO}", "line 1: the array that starts here is never closed"),
        (f"[{DOMINO}\n{DOMINO}]", "line 2: expected a comma"),
        (f'[\n{DOMINO},\n\n{{"lattice": "square",\n"cells": []}}]', "line 4: a shape needs"),
        (b"#\xb7\n##", "not UTF-8"),
    ],
)
def test_invalid_input(text, message):
    with pytest.raises(InputError, match=message):
        read_from_memory(text)


def test_json_fields_are_case_insensitive():
    (shape,) = read_from_memory('{"Lattice": "hex", "CELLS": [[0, 0]], "Name": "Dot", "note": 1}')
    assert (shape.lattice.name, shape.name) == ("hex", "Dot")


def test_heesch_without_letter_uses_lattice_argument():
    assert read_from_memory("0 0 1 -1", lattice="hex") == [Shape.parse("H? 0 0 1 -1")]
