"""`ShapeStream` agrees with a loop over single shapes."""

import pytest

import polyzoo as pz

SHAPES = [
    *pz.Polyforms("square", 5, "fixed"),
    pz.Shape.parse("##").with_name("short"),
    *pz.Polyforms("hex", 3, "fixed"),
]


def test_peek_consumes_nothing_at_any_index():
    stream = pz.ShapeStream(SHAPES)
    for expected in SHAPES:
        assert stream.peek() == stream.peek() == next(stream) == expected
    assert stream.peek() is None


def test_filter_and_canonical():
    actual = pz.ShapeStream(SHAPES).filter(iter([("chiral", False)])).canonical("one-sided")
    assert list(actual) == [shape.canonical("one-sided") for shape in SHAPES if not shape.chiral]


def test_count_distinct():
    counts = pz.ShapeStream(SHAPES).canonical().count_distinct()
    assert {lattice.name: count for lattice, count in counts.items()} == {"square": 13, "hex": 3}


def test_tabulate_omits_undefined_properties():
    batches = list(pz.ShapeStream(SHAPES).tabulate(["key", "given-name", "box"]))
    assert [key for _, columns in batches for key in columns["key"]] == [s.key for s in SHAPES]
    assert {name for _, columns in batches for name in columns["given-name"]} == {None, "short"}
    assert all(("box" in columns) == (lattice.name == "square") for lattice, columns in batches)


def test_invalid_arguments_fail_on_an_empty_stream():
    with pytest.raises(pz.InputError, match="unknown column 'hole'"):
        pz.ShapeStream().tabulate(["hole"])
    with pytest.raises(pz.InputError, match="holes"):
        pz.ShapeStream().filter({"holes": "many"})


def test_read_repeats_copies_only_on_request(tmp_path):
    path = tmp_path / "pieces.keys"
    path.write_text("square_7\t3\n")
    assert [len(list(pz.ShapeStream.read(path, copies=flag))) for flag in (False, True)] == [1, 3]


def test_write_shapes_validates_before_it_requests_a_shape():
    shapes = iter(SHAPES)
    with pytest.raises(pz.InputError, match="only free shapes, got kind 'fixed'"):
        pz.write_shapes(shapes, "-", "bec", lattice="hex", kind="fixed")
    assert list(shapes) == SHAPES
