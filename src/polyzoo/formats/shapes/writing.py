"""Writes shapes in any format."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, BinaryIO

from polyzoo.errors import InputError, format_value, warn
from polyzoo.files import FilePath, open_output
from polyzoo.formats.output_paths import reject_terminal, validate_extension, validate_listing_path
from polyzoo.formats.shapes.catalog import (
    FORMATS,
    ShapeFormat,
    find_format_by_extension,
    get_shape_format,
    require_text_format,
)
from polyzoo.lattices import Lattice, LatticeLike
from polyzoo.shapes import Shape
from polyzoo.shapes.batches import BatchedIterator, ShapeBatch, iter_batches, map_batches

type LengthOptions = dict[str, Any]  # the keywords cell, clearance and thickness


def write_shapes(
    shapes: Iterable[Shape],
    path: FilePath,
    format: str | None = None,
    *,
    lattice: LatticeLike | None = None,
    kind: str = "free",
    cell: str | None = None,
    clearance: str | None = None,
    thickness: str | None = None,
) -> None:
    """Write shapes to a file, which is replaced only on success.

    A file that this process has read is replaced only if `format` can represent all that it holds.

    Args:
        shapes: The shapes, such as a list, a `Polyforms` family or the result of `read_shapes`.
        path: The file, or `"-"` for standard output. For `stl`, a directory, or a file whose name
            ends in `.stl` for a single piece.
        format: The name of a format of docs/reference/formats.md; by default that of the extension,
            or else `key`.
        lattice: The lattice of the shapes. With it, the format is validated before the first shape
            is requested.
        kind: The kind of the shapes. Any but `"free"` rejects the formats that represent only free
            shapes.
        cell: For `stl`, the shortest edge of a cell, as a length such as `"20mm"`.
        clearance: For `stl`, the gap between two neighboring pieces.
        thickness: For `stl`, the thickness of flat pieces.

    Raises:
        InputError: An argument is invalid, or the format cannot represent a shape.
        OSError: The file cannot be written.

    Examples:
        >>> pz.write_shapes([pz.Shape.parse("#./##")], "-", "json")
        {"lattice": "square", "cells": [[0, 0], [0, 1], [1, 0]]}
    """
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise InputError(f"path must be the path of a file, got {format_value(path)}")
    if isinstance(shapes, Shape) or not isinstance(shapes, Iterable):
        raise InputError(f"shapes must be an iterable of shapes, got {format_value(shapes)}")
    batches = iter_batches(shapes)
    head = list(islice(batches, 1)) if lattice is None else []
    if head:
        lattice = head[0].lattice
    loaded_lattice = None if lattice is None else Lattice.load(lattice)
    lengths = {"cell": cell, "clearance": clearance, "thickness": thickness}
    selected_format = select_validated_format(format, path, loaded_lattice, kind, lengths)
    shapes = BatchedIterator(_validate_batches(chain(head, batches), selected_format))
    if selected_format.output_mode == "files":
        selected_format.module.write_files(shapes, path, **lengths)
    else:
        is_lossless = partial(_is_lossless, path, selected_format, loaded_lattice)
        with open_output(path, is_lossless=is_lossless) as stream:
            write_to_stream(shapes, selected_format, stream)


def _is_lossless(path: FilePath, format: ShapeFormat, lattice: Lattice | None) -> bool:
    from polyzoo.formats.shapes.rewriting import is_rewrite_lossless

    return is_rewrite_lossless(path, format, lattice, write_to_stream)


def select_validated_format(
    name: str | None, path: FilePath, lattice: Lattice | None, kind: str, lengths: LengthOptions
) -> ShapeFormat:
    """Return the output format, or raise `InputError` if another argument rules it out."""
    format = select_output_format(name, path, lattice)
    format.validate_lattice(lattice, kind)
    if format.is_binary:
        reject_terminal(path, format.name)
    for name, length in lengths.items():
        if length is not None and format.name != "stl":
            raise InputError(f"--{name} is for solids; give --format stl and -o DIRECTORY")
    return format


def select_output_format(name: str | None, path: FilePath, lattice: Lattice | None) -> ShapeFormat:
    """Return the format called `name`, or else the one that the extension of `path` implies."""
    if name:
        return get_shape_format(name)
    validate_listing_path(path, "polyzoo draw")
    format = find_format_by_extension(path)
    if format is None:
        extensions = [suffix for known in FORMATS.values() for suffix in known.extensions]
        validate_extension(path, (*extensions, ".csv", ".tsv"), "shapes")  # a table of one column
        return FORMATS["key"]
    # Any format can be saved as .txt, which implies pictures only if they are made of #.
    has_blocks = lattice is None or (
        format.supports_lattice(lattice) and lattice.name != "triangle"
    )
    return FORMATS["key"] if format.name == "text" and not has_blocks else format


def write_to_stream(shapes: Iterable[Shape], format: ShapeFormat, stream: BinaryIO) -> None:
    """Write `shapes` to `stream`. `format` must support their lattices."""
    if format.output_mode == "stream":
        format.module.write_stream(shapes, stream)
    else:
        for lines in map_batches(partial(_format_lines, format), iter_batches(shapes)):
            while lines:  # an unbuffered pipe may accept a partial write, as after Ctrl-Z and `fg`
                lines = lines[stream.write(lines) :]


def format_shape(shape: Shape, name: str) -> str:
    """Return `shape` as a string in the text format `name`."""
    format = require_text_format(get_shape_format(name))
    format.validate_lattice(shape.lattice)
    return format.module.format_shape(shape)


def _format_lines(format: ShapeFormat, batch: ShapeBatch) -> bytes:
    if batch.name is None:
        return format.module.format_batch(batch)
    return "".join([f"{format.module.format_shape(shape)}\n" for shape in batch]).encode()


def _validate_batches(batches: Iterable[ShapeBatch], format: ShapeFormat) -> Iterator[ShapeBatch]:
    """Yield `batches`, validating each lattice, and warning once if names are dropped."""
    should_warn = not format.stores_names
    for batch in batches:
        format.validate_lattice(batch.lattice)
        if should_warn and batch.name:
            warn(f"the format {format.name} cannot store names such as {format_value(batch.name)}")
            should_warn = False
        yield batch
