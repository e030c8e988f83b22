"""Every format round-trips, and corrupted input results only in shapes or an `InputError`."""

import gzip
from typing import get_protocol_members

import pytest
from formats.reader_helpers import capture_warnings
from formats.shapes.helpers import random_shapes, read_from_memory, write_to_bytes
from hypothesis import given, settings
from hypothesis import strategies as st

from polyzoo import InputError, Polyforms, Shape, read_shapes, write_shapes
from polyzoo.formats.shapes import FORMATS
from polyzoo.formats.shapes.interface import FormatModule

SAMPLE_LATTICES = ("square", "kite", "snub-square", "diamond", "hypercube")
READABLE = [name for name, format in FORMATS.items() if format.is_readable]


@pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
def test_module_implements_declared_interface(format):
    is_required = {
        "parse_shapes": format.is_readable,
        "format_shape": not format.is_binary,
        "format_batch": format.output_mode == "lines",
        "write_stream": format.output_mode == "stream",
        "write_files": format.output_mode == "files",
        "write_arrays": format.has_array_writer,
    }
    assert {name: name in vars(format.module) for name in is_required} == is_required
    assert set(is_required) == get_protocol_members(FormatModule)


def make_shape_list_strategy(name):
    """Boundary codes cannot express a hole, and BurrTools files do not store the lattice."""
    format = FORMATS[name]
    strategy = random_shapes(
        *(["cube"] if name == "xmpuzzle" else format.lattices or SAMPLE_LATTICES)
    )
    return st.lists(
        strategy.filter(lambda shape: not (format.is_free_only and shape.holes)), max_size=4
    )


@pytest.mark.filterwarnings("error::polyzoo.PolyzooWarning")
@pytest.mark.parametrize("name", READABLE)
@settings(max_examples=40)
@given(data=st.data())
def test_round_trip_with_explicit_or_detected_format(name, data):
    originals = data.draw(make_shape_list_strategy(name))
    contents = write_to_bytes(originals, name)
    kind = "free" if FORMATS[name].is_free_only else "fixed"
    for actual in (read_from_memory(contents, name), read_from_memory(contents)):
        assert [s.canonical(kind) for s in actual] == [s.canonical(kind) for s in originals]


@given(random_shapes("square", "king", "hex", "cube", "kite"))
def test_str_round_trip(shape):
    assert Shape.parse(str(shape)) == shape
    assert Shape.parse(str(shape).replace("\n", "/")) == shape


def assert_valid_or_input_error(contents, name):
    try:
        with capture_warnings():
            actual = read_from_memory(contents, name)
    except InputError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert all(Shape.from_cells(shape.lattice, shape.cells) == shape for shape in actual)


@pytest.mark.parametrize("name", READABLE)
@settings(max_examples=80)
@given(data=st.data())
def test_corrupted_files(name, data):
    contents = write_to_bytes(data.draw(make_shape_list_strategy(name)), name)
    if name == "xmpuzzle" and data.draw(st.booleans()):
        contents = gzip.decompress(contents)
    for _ in range(data.draw(st.integers(1, 3))):
        start, source_offset = (data.draw(st.integers(0, len(contents))) for _ in range(2))
        patch = data.draw(
            st.binary(max_size=2) | st.just(contents[source_offset : source_offset + 4])
        )
        contents = contents[:start] + patch + contents[start + data.draw(st.integers(0, 3)) :]
    assert_valid_or_input_error(contents, name)
    assert_valid_or_input_error(contents, None)


WORDS = [*"#X1.0 |/\n\t,:?~-_O5e", "lattice: ", "hex", "cube", "square_", "K? ", "title", "\n\n"]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(WORDS) | st.characters(codec="utf-8"), max_size=14).map("".join),
    st.sampled_from([None, None, None, *READABLE]),
)
def test_arbitrary_text(text, name):
    assert_valid_or_input_error(text, name)


@pytest.mark.parametrize("extension", ["keys", "txt", "jsonl", "pcube", "xmpuzzle", "PCUBE"])
def test_extension_selects_format(extension, tmp_path):
    family, path = Polyforms("cube", 4), tmp_path / f"pieces.{extension}"
    write_shapes(family, path)
    name = {"keys": "key", "txt": "text", "jsonl": "json"}.get(extension, extension)
    assert list(read_shapes(path, name)) == list(read_shapes(path)) == list(family)


def test_failed_write_preserves_existing_file(tmp_path):
    path = tmp_path / "pieces.pcube"
    path.write_text("old")
    with pytest.raises(InputError, match="pcube is for cube, not for square"):
        write_shapes([Shape.named("soma:L"), Shape.named("F5")], path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda path: write_shapes(["##"], path), "must contain Shape objects"),
        (
            lambda path: write_shapes(Shape.parse("##"), path),
            "shapes must be an iterable of shapes",
        ),
        (lambda path: write_shapes(path, []), "the path of a file"),
        (lambda path: write_shapes([], path, "jsno"), "did you mean 'json'"),
        (lambda path: read_shapes(path, "stl"), "written, but not read"),
        (lambda path: list(read_shapes(path)), "cannot read it"),
        (lambda path: Shape.named("soma:L").format("pcube"), "pcube is binary"),
        (lambda path: Shape.parse("##\n\n#"), "several"),
        (lambda path: Shape.parse([[1, 0], [1, 1]]), "from_array a matrix"),
    ],
)
def test_invalid_arguments(call, message, tmp_path):
    with pytest.raises(InputError, match=message):
        call(tmp_path / "pieces")
