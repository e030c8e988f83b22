"""User-defined names of shapes: parsing, preservation, and escaping on output."""

import csv
import gzip
import io
import json
import pickle
from xml.etree import ElementTree

import pytest
from drawing import svg_reading
from formats.reader_helpers import capture_warnings
from formats.shapes.helpers import random_shapes, read_from_memory, write_to_bytes
from hypothesis import given
from hypothesis import strategies as st

import polyzoo as pz
from polyzoo import Shape

SPECIAL_NAMES = [
    *("Big L", "7", "X", "#", "##/#.", "lattice: hex", "name: x", "key", "a,square_1", "{", "^v^"),
    *('=HYPERLINK("x")', "<b>&amp;\"'", "../../etc", "CON", '"open', "Ωμέγα 片", "x # y", "F5"),
]
DOMINO = Shape.parse("##")


def get_names(pieces):
    return [shape.name for shape in pieces]


def test_name_is_normalized_and_ignored_by_equality():
    named = DOMINO.with_name(" two\n\tcells\x1b ")
    assert named.name == r"two cells\x1b"
    assert (named, hash(named), named.key) == (DOMINO, hash(DOMINO), DOMINO.key)
    assert pickle.loads(pickle.dumps(named)).name == named.canonical().name == named.name
    assert pickle.dumps(named.with_name(None)) == pickle.dumps(DOMINO)
    assert get_names([named.mirror(), DOMINO.with_name(" "), *named.grow()]) == [None] * 4
    assert pz.classify([named, DOMINO]).representatives[0].name == named.name
    with pytest.raises(pz.InputError, match="name must be a string or None, got 7"):
        DOMINO.with_name(7)


@pytest.mark.parametrize("format", ["key", "text", "json", "xmpuzzle"])
def test_special_names_round_trip(format):
    lattice = "square" if format == "xmpuzzle" else None
    for name in SPECIAL_NAMES:
        for pieces in ([DOMINO.with_name(name), DOMINO], [Shape.parse("#./##").with_name(name)]):
            with capture_warnings() as messages:
                actual = read_from_memory(write_to_bytes(pieces, format), lattice=lattice)
            assert (actual, get_names(actual), messages) == (pieces, get_names(pieces), [])


@given(
    st.lists(
        st.tuples(random_shapes("square", "hex", "triangle", "cube", max_size=4), st.text()),
        max_size=5,
    ),
    st.sampled_from(["text", "json"]),
)
@pytest.mark.filterwarnings("ignore:.*has an undecodable character")
def test_arbitrary_names_round_trip(pairs, format):
    pieces = [shape.with_name(name) for shape, name in pairs]
    actual = read_from_memory(write_to_bytes(pieces, format))
    assert (actual, get_names(actual)) == (pieces, get_names(pieces))


@pytest.mark.parametrize(
    ("text", "names", "skipped_count"),
    [
        ("Big L\n#.\n##\n\nrod:\n###\n\n##", ["Big L", "rod", None], 0),
        ("A\n##\n#.\n\nB\n###", ["A", "B"], 0),
        ("My set\n\nhook\n----\n#.\n##", ["hook"], 1),
        ("My set\n#.\n##\n\n##", [None, None], 1),
        ("Name: hook\n#.\n##\n\n##", ["hook", None], 0),
        ("hook:\n\n##", ["hook"], 0),
        ("# a remark\n##", [None], 1),
        ('"hook, left",,\n1,0,\n1,1,\n,,\nrod,,\n1,1,1', ["hook, left", "rod"], 0),
        ("V1,V2\n1,0\n1,1", [None], 1),
        ("sphinx\n^v^", ["sphinx"], 0),
        ("Name;Key\n'=rod;square_5\n;square_5", ["=rod", None], 0),
        ("key name\nsquare_5 short rod", ["short rod"], 0),
        ("key name size\nsquare_5 short rod 2", ["short rod"], 0),
        ("square_5\t3 # name: rod\nsquare_5 # a remark", ["rod", None], 0),
        ('{"name": 7, "lattice": "square", "cells": [[0, 0]]}', ["7"], 0),
    ],
)
def test_name_detection(text, names, skipped_count):
    with capture_warnings() as messages:
        assert get_names(read_from_memory(text)) == names
    assert len(messages) == skipped_count


def test_info_output_round_trips_names(cli, tmp_path):
    pieces = [*(DOMINO.with_name(name) for name in SPECIAL_NAMES), DOMINO, Shape.named("L5")]
    pz.write_shapes(pieces, tmp_path / "set.txt")
    output = {name: cli("info", "set.txt", "-f", name).stdout for name in ("table", "csv", "json")}
    assert [row["name"] for row in json.loads(output["json"])] == get_names(pieces)
    assert not any(row["name"][:1] == "=" for row in csv.DictReader(io.StringIO(output["csv"])))
    for text in output.values():
        assert write_to_bytes(read_from_memory(text), "key") == write_to_bytes(pieces, "key")


def test_classify_joins_names_of_equivalent_shapes(cli):
    output = cli("classify", stdin="flat\n##\n\nupright\n#\n#\n\n###").stdout
    assert output == "square_3\t2\t# name: flat, upright\nsquare_b\t1\n"
    assert get_names(read_from_memory(output)) == ["flat, upright", None]


def test_names_are_escaped_in_svg():
    pieces = [DOMINO.with_name(name) for name in SPECIAL_NAMES]
    assert svg_reading.extract_texts(pz.draw(pieces, captions="name").svg) == SPECIAL_NAMES
    assert [
        element.text for element in svg_reading.find_elements(pz.draw(pieces).svg, "title")
    ] == SPECIAL_NAMES
    ids = [
        element.get("id")
        for element in svg_reading.find_elements(pz.draw(pieces, cut=True).svg, "g")
    ]
    assert (ids[0], len(set(ids))) == ("piece-01-Big-L", len(pieces))


def test_names_are_sanitized_in_file_names(tmp_path):
    names = ["../../etc", "a/b\\c:d", "a/b\\c:d", "...", "片" * 500, "solid"]
    pz.write_shapes([DOMINO.with_name(name) for name in names], tmp_path / "set", "stl")
    files = sorted(tmp_path.rglob("*.stl"))
    stems = ["1-etc", "2-a-b-c-d", "3-a-b-c-d", "4", "5-" + "片" * 33, "6-solid"]
    assert files == [tmp_path / "set" / f"{stem}.stl" for stem in stems]
    assert files[-1].read_bytes().startswith(b"piece solid\0")
    assert len({path.stat().st_size for path in files}) == 1


def test_standard_names_in_xmpuzzle_do_not_become_user_names():
    data = write_to_bytes([Shape.named("soma:T"), DOMINO.with_name("<rod>"), DOMINO], "xmpuzzle")
    voxels = ElementTree.fromstring(gzip.decompress(data)).iter("voxel")
    assert [element.get("name") for element in voxels] == ["soma:T", "<rod>", None]
    assert write_to_bytes(read_from_memory(data), "key").count(b"name:") == 1


def test_format_without_names_warns_once():
    with capture_warnings() as messages:
        write_to_bytes([DOMINO, DOMINO.with_name("rod"), DOMINO.with_name("bar")], "heesch")
    assert messages == ["the format heesch cannot store names such as 'rod'"]
