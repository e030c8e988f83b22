"""The kernels' fast path for lines, compared with the Python parsers and formatters."""

import io
import os
import random
import warnings
from functools import cache

import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polyzoo as pz
from polyzoo.files import iter_numbered_lines, open_input
from polyzoo.formats.shapes import buffered_lines
from polyzoo.formats.shapes.reading import read_lines
from polyzoo.shapes.batches import iter_batches

CUSTOM_LATTICE = "basis = [[1, 0], [0, 2]]\nsites = [[0, 0], [0.5, 0.7]]\nreach = 1.45\n"

# The header line and the formatter of each line style.
LINE_STYLES = {
    "key": ("", lambda shape: shape.key),
    "counted": ("", lambda shape: f"{shape.key}\t3"),
    "headed": ("key", lambda shape: shape.key),
    "csv": ("key,name,size", lambda shape: f"{shape.key},,{len(shape)}"),
    "unnamed": ("key;size", lambda shape: f"{shape.key};{len(shape)}"),
    "json": ("", lambda shape: shape.format("json")),
    "compact": ("", lambda shape: shape.format("json").replace(" ", "")),
    "heesch": ("", lambda shape: shape.format("heesch")),
    "turns": ("", lambda shape: shape.format("turns")),
    "bec": ("", lambda shape: shape.format("bec")),
}
CASES = [
    *((style, "square") for style in ("counted", "headed", "csv", "unnamed", "compact")),
    *((style, lattice) for style in ("key", "json") for lattice in ("kite", "fcc", "custom")),
    *(("heesch", lattice) for lattice in ("square", "triangle", "kite")),
    *(("turns", "triangle"), ("bec", "hex")),
]


@cache
def generate_shapes(lattice, sizes=(1, 2, 3, 4, 5)):
    grid, rng = oracle.get_naive_grid(lattice), random.Random(1)
    return [pz.Shape.from_cells(lattice, grid.sample_shape(rng, size)) for size in sizes * 4]


def load_lattice(name, directory):
    if name != "custom":
        return pz.Lattice.load(name)
    (directory / "custom.toml").write_text(CUSTOM_LATTICE)
    return pz.Lattice.load(directory / "custom.toml")


def read_line_by_line(path, lattice):
    """Read without the fast path."""
    with open_input(path) as stream:
        for batch in read_lines(iter_numbered_lines(stream), None, lattice):
            yield from batch


def record_events(items):
    """Return the items, warnings and errors that an iterator produces, in order."""
    events = []
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.showwarning = lambda message, *_: events.append(str(message))
        try:
            for item in items:
                events.append(repr(item))
        except pz.InputError as error:
            events.append((type(error), str(error)))
    return events


def mutate_line(line, rng):
    index = rng.randrange(len(line))
    character = rng.choice('0123456789aev -,;[]#"\t\r\0é')
    return rng.choice(
        [
            *[line[:index] + character + line[index + 1 :], line[:index] + character + line[index:]]
            * 3,
            *(
                line[:index] + line[index + 1 :],
                line[:index],
                line + character,
                line.upper(),
                f" {line}",
            ),
            *(f"{line}\t# name: Hook", line.replace(",,", ",Hook,"), f'{line},"a\nb"', "# a note"),
            *(f"[\n{line}\n{line}]", f"{line} {line[:index]}", "hex_3", "0 0 1 0", "O 0 0\nO 0"),
        ]
    )


@pytest.mark.parametrize(("style", "name"), CASES)
def test_fast_path_with_mutated_line(style, name, tmp_path, monkeypatch):
    lattice, path, rng = load_lattice(name, tmp_path), tmp_path / "shapes", random.Random(style)
    header, format_line = LINE_STYLES[style]
    shapes, lattice_option = generate_shapes(lattice), lattice if name == "custom" else None
    lines = [header, *map(format_line, shapes)]
    path.write_text("\n".join(lines))
    batches = list(iter_batches(pz.read_shapes(path, lattice=lattice_option)))
    assert max(map(len, batches)) >= len(shapes) / 2  # format detection consumes the first few
    assert [shape.canonical() for batch in batches for shape in batch] == [
        shape.canonical() for shape in shapes
    ]
    error_count = 0
    for _ in range(150):
        monkeypatch.setattr(buffered_lines, "BLOCK_BYTES", rng.choice([7, 200, 8192]))
        index = rng.randrange(1, len(lines))
        changed = [*lines[:index], mutate_line(lines[index], rng), *lines[index + 1 :]]
        path.write_bytes(rng.choice(["\n", "\r\n"]).join(changed).encode())
        expected = record_events(read_line_by_line(path, lattice_option))
        assert record_events(pz.read_shapes(path, lattice=lattice_option)) == expected, changed[
            index
        ]
        error_count += isinstance(expected[-1], tuple)
    assert 0 < error_count < 150


@pytest.mark.parametrize(
    "cells",
    [
        "[5, -7], [4, -7]",
        "[0, 0], [0, 0]",
        "[0, 0], [1, 1]",
        "[0, 0], [0, 01]",
        "[99999999, 0], [-99999999, 0]",
        "[4294967296, 0], [1, 0]",
        f"[{10**30}, 0], [{10**30}, 1]",
        ", ".join(f"[{x}, 0]" for x in range(1025)),
    ],
    ids=lambda cells: cells[:30],
)
def test_fast_path_with_unusual_coordinates(cells, tmp_path):
    path = tmp_path / "shapes"
    lines = ["[0, 0]", cells, "[0, 0], [0, 1]"]
    path.write_text("".join(f'{{"lattice": "square", "cells": [{line}]}}\n' for line in lines))
    assert record_events(pz.read_shapes(path)) == record_events(read_line_by_line(path, None))


@given(
    st.lists(
        st.sampled_from([b"a", b"\n", b"\r", b"\xef\xbb\xbf", b"\xc3", b"\xa9", b"\f", b"\0"])
    ),
    st.integers(1, 5),
    st.integers(3, 12),
)
def test_buffered_lines_match_numbered_lines(parts, block_bytes, max_length):
    data = b"".join(parts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(buffered_lines, "BLOCK_BYTES", min(block_bytes, max_length - 2))
        patch.setattr(buffered_lines, "MAX_LINE_LENGTH", max_length)
        patch.setattr("polyzoo.files.MAX_LINE_LENGTH", max_length)
        assert record_events(buffered_lines.BufferedLines(io.BytesIO(data))) == record_events(
            iter_numbered_lines(io.BytesIO(data))
        )


def test_pipe_is_read_without_waiting_for_full_block():
    read_fd, write_fd = os.pipe()
    os.write(write_fd, b"square_7\nsquare_3\nsquare_1\nsqua")
    batches = iter_batches(pz.read_shapes(f"/dev/fd/{read_fd}"))
    assert [*next(batches).digits, *next(batches).digits] == ["7", "3", "1"]
    os.write(write_fd, b"re_5\n")
    assert next(batches).digits == ["5"]
    os.close(write_fd)
    assert list(batches) == []
    os.close(read_fd)


@pytest.mark.parametrize(
    ("format", "name"), [case for case in CASES if case[0] in ("key", "json", "heesch")]
)
def test_batch_output_matches_format(format, name, tmp_path):
    lattice, path = load_lattice(name, tmp_path), tmp_path / "shapes"
    shapes = generate_shapes(lattice, (1, 7, 70))
    pz.write_shapes(shapes, path, format)
    assert path.read_text().splitlines() == [shape.format(format) for shape in shapes]


@pytest.mark.parametrize(
    ("format", "invalid", "message"),
    [
        ("bec", pz.Shape.parse(" # #/# . #/ # #", lattice="hex"), "hex_\\w+ has no bec code"),
        ("heesch", pz.Shape.from_cells("hex", [(x, 0) for x in range(200)]), "needs 1,092"),
        ("bec", pz.Shape.parse("##"), "not for square"),
        ("json", "hex_3", "must contain Shape objects"),
    ],
)
def test_shapes_before_invalid_one_are_written(format, invalid, message, capsys):
    valid = list(pz.Polyforms("hex", 4))
    with pytest.raises(pz.InputError, match=message):
        pz.write_shapes([*valid, invalid, *valid], "-", format)
    assert capsys.readouterr().out.splitlines() == [shape.format(format) for shape in valid]


@pytest.mark.parametrize(("format", "lattice"), [("bec", "hex"), ("turns", "triangle")])
def test_boundary_code_with_more_cells_than_edges(format, lattice):
    sites = [(0,), (1,)] if lattice == "triangle" else [()]
    cells = [(x, y, *site) for x in range(40) for y in range(40) for site in sites]
    rhombus = pz.Shape.from_cells(lattice, cells)
    assert pz.Shape.parse(rhombus.format(format)).canonical() == rhombus.canonical()
