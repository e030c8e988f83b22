"""Keys, JSON, boundary codes, heesch and edge lists."""

import math

import networkx as nx
import pytest
from formats.shapes.helpers import random_shapes, read_from_memory, write_to_bytes
from hypothesis import given

from polyzoo import InputError, LimitError, Polyforms, Shape


@pytest.mark.parametrize(
    ("text", "lattice", "size"),
    [
        ("square_7\t12", "square", 3),
        ("SQUARE_7", "square", 3),
        ('{"lattice": "polyhex", "cells": [[5, 5]], "note": 1}', "hex", 1),
        ("I? 0 0 1 1", "triangle", 2),
        ("11", "square", 2),
        ("55", "hex", 2),
        ("333333", "hex", 7),
        ("dede", "triangle", 2),
        ("Our best benzenoids\n\n5252", "hex", 3),
        ("Saved on Monday\nhex_3", "hex", 2),
    ],
)
@pytest.mark.filterwarnings("ignore:.*skipped as a title")
def test_format_is_detected_from_first_record(text, lattice, size):
    assert [(shape.lattice.name, len(shape)) for shape in read_from_memory(text)] == [
        (lattice, size)
    ]


@pytest.mark.parametrize("word", ["cbeddcde", "adcabcbb", "cddebced", "BCEDCDDE"])
def test_turns_accepts_any_start_and_direction(word):
    assert Shape.parse(word).format("turns") == "bcedcdde"


@pytest.mark.parametrize(
    ("code", "expected"), [("2525", "5252"), ("1535", "5351"), ("3434", "4343")]
)
def test_bec_is_the_greatest_code(code, expected):
    assert Shape.parse(code).format("bec") == expected


def test_boundary_codes_allow_only_pinched_holes():
    assert Shape.parse("aaedddcddde").holes == 1
    (ring,) = Polyforms("hex", 6, where={"holes": 1})
    with pytest.raises(InputError, match="--where holes=0"):
        ring.format("bec")


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("key", "square_7\n##", "line 2: '##' is not a key"),
        ("key", "square_70", "not those of any shape"),
        ("key", "sqare_7", "did you mean 'square'"),
        ("key", "brick-0123abcd_7", "give its file with --lattice"),
        ("key", "Only a title", "is not a key"),
        ("json", '{"lattice": "square", "cells": [[0, 0]', "one whole JSON object"),
        ("json", "[[1, 0], [1, 1]]", "a matrix or coordinates"),
        ("json", '{"cells": [[0, 0]]}', "--lattice"),
        ("json", '{"lattice": "mine.toml", "cells": [[0, 0]]}', "not in the catalog"),
        ("json", '{"lattice": "square", "cells": [[0, 0], [0, 0]]}', "given twice"),
        ("json", '{"lattice": "square", "cells": [[0, 0], [2, 0]]}', "not connected"),
        ("json", '{"lattice": "square", "cells": [[0, 0.5]]}', "2 integers"),
        ("json", '{"lattice": "square", "cells": [[true, false]]}', "from_array"),
        ("json", '{"lattice": "square", "cells": 3}', "list of coordinates"),
        pytest.param("json", '{"cells": ' * 100_000, "one whole JSON object", id="deep"),
        ("turns", "eee\nee", "line 2: .* does not close"),
        ("turns", "ddee", "does not close: it ends away from its start"),
        ("turns", "eeeeee", "crosses itself"),
        ("turns", "eeeeeeaaa", "crosses itself at letter 4"),
        ("turns", "eef", "letter 3 is 'f'"),
        ("bec", "54", "does not close: it turns by 300"),
        ("bec", "525", "does not close: it ends away from its start"),
        ("bec", "5522", "crosses itself at digit"),
        ("bec", "56", "digit 2 is '6'"),
        ("heesch", "O? 0 0 1", "not in pairs"),
        ("heesch", "O?", "at least one cell"),
        ("heesch", "O? 0 0 1 x", "is not a shape"),
        ("heesch", "A? 0 0", "the abolo grid"),
        ("heesch", "I? 0 0 1 0", r"no cell at \(1, 0\)"),
        ("heesch", "K? 0 0", r"no cell at \(0, 0\)"),
        ("heesch", "O 0 0 1 0", "needs a status below it, but the input ends"),
        ("heesch", "O 0 0\nO 0 0 1 0", "needs a status below it, but line 2"),
        ("heesch", "O 0 0\n~ 1 1 1\n2\n0 <1,0,0,0,1,0>", "each tile of its patch"),
    ],
)
def test_invalid_records(format, text, message):
    with pytest.raises(InputError, match=message):
        read_from_memory(text, format)


@pytest.mark.parametrize("text", ["hex_3", "55", "H? 0 0", '{"lattice": "hex", "cells": [[0, 0]]}'])
def test_record_must_match_lattice_argument(text):
    with pytest.raises(InputError, match=r"hex.*square"):
        read_from_memory(text, lattice="square")


def test_line_limits():
    for text in ("c" * 1_000_003, "2" * 2_000_002, '{"cells": [[' + "9" * 101 + ", 0]]}"):
        with pytest.raises(LimitError):
            read_from_memory(text)
    with pytest.raises(LimitError, match="999 characters"):
        Shape.parse("#" * 200).format("heesch")


def test_a_heesch_status_is_not_a_shape():
    text = "O 0 0 1 0\nO 0\nI 0 0\nI 1 0\nH 0 0 1 0 2 0\n~ 1 1 1\n1\n0 <1,0,0,0,1,-3>\nK? 1 0"
    actual = [(shape.lattice.name, len(shape)) for shape in read_from_memory(text)]
    assert actual == [("square", 2), ("triangle", 1), ("hex", 3), ("kite", 1)]


@given(random_shapes("hex", "triangle", "kite"))
def test_heesch_preserves_geometry_and_handedness(shape):
    """heesch-sat's axes are 60° apart. Its points must be the cell centers, rotated and scaled."""
    numbers = list(map(int, shape.format("heesch").split()[1:]))
    pairs = zip(numbers[::2], numbers[1::2], strict=True)
    heesch_points = [complex(x + y / 2, y * math.sqrt(3) / 2) for x, y in pairs]
    centers = [complex(*shape.lattice.center(cell)) for cell in shape.cells]
    # heesch-sat's point for a kite is near its center, but not exactly on it.
    ratio = {"hex": 3**-0.5, "triangle": 3, "kite": complex(3, -(3**0.5)) / (1 + 3**0.5)}
    for a, b in zip(heesch_points, centers, strict=True):
        assert abs(a - heesch_points[0] - (b - centers[0]) * ratio[shape.lattice.name]) < 0.4


@given(random_shapes("square", "king", "kite", "fcc"))
def test_networkx_reads_the_graph_of_a_shape(shape):
    graph = nx.parse_adjlist(shape.format("edges").splitlines())
    assert set(graph) == {"1:" + ",".join(map(str, cell)) for cell in shape.cells}
    assert graph.number_of_edges() == shape.bonds
    assert max(degree for _, degree in graph.degree) == shape.max_degree


def test_a_file_of_edges_has_a_component_for_each_shape():
    graph = nx.parse_edgelist(write_to_bytes(Polyforms("square", 4), "edges").decode().splitlines())
    components = [graph.subgraph(nodes) for nodes in nx.connected_components(graph)]
    assert sorted((len(component), component.size()) for component in components) == [
        (4, 3)
    ] * 4 + [(4, 4)]
