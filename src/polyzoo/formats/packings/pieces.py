"""Reads pieces in any format of shapes, with the copies and colors that the input states."""

import json
import os
from collections.abc import Generator, Iterator
from itertools import repeat

from polyzoo.errors import InputError, LimitError, add_error_context, format_value
from polyzoo.files import FilePath, iter_in_isolated_context, iter_numbered_lines, open_input
from polyzoo.formats.packings import piece_tables
from polyzoo.formats.packings.reading import detect_json
from polyzoo.formats.shapes import FORMATS
from polyzoo.formats.shapes import json as shape_json
from polyzoo.formats.shapes.catalog import ShapeFormat
from polyzoo.formats.shapes.lines import Lines
from polyzoo.formats.shapes.reading import (
    detect_binary_format,
    is_file_argument,
    read_lines,
    read_text,
    select_format,
)
from polyzoo.lattices import Lattice
from polyzoo.regions import Copies, Piece
from polyzoo.regions.piece import get_cell_colors, make_piece
from polyzoo.shapes import Shape
from polyzoo.shapes.batches import BatchedIterator

MAX_FABRICATED_COPIES = 10_000

type PieceEntry = tuple[Piece, Copies | None]  # None if the input does not state the copies


def read_pieces(source: FilePath, lattice: Lattice | None) -> Iterator[PieceEntry]:
    """Yield the pieces of a file, or of a string such as a picture, a name or a key."""
    if isinstance(source, os.PathLike) or is_file_argument(source):
        yield from iter_in_isolated_context(
            _read_file(source, None, lattice, for_fabrication=False)
        )
        return
    lines = list(enumerate(source.splitlines(), 1))
    has_columns = any(separator in source for separator in "\t,;")
    if has_columns and (entries := _read_records(lines, None, lattice, for_fabrication=False)[0]):
        with add_error_context(format_value(source)):
            yield from entries
        return
    shapes = read_text(source, None, lattice)
    with add_error_context(format_value(source)):
        yield from ((make_piece(shape), None) for shape in shapes)


def read_shapes_for_fabrication(
    path: FilePath, format: str | None, lattice: Lattice | None
) -> Iterator[Shape]:
    """Yield each shape of a file once for each copy to cut or print: for a range, its maximum."""
    for piece, copies in iter_in_isolated_context(
        _read_file(path, format, lattice, for_fabrication=True)
    ):
        count = 1 if copies is None else copies.maximum
        label = piece.shape.name or piece.shape.key
        if count is None:
            raise InputError(
                f"the copies of {format_value(label)} have no maximum; give an integer"
            )
        if count > MAX_FABRICATED_COPIES:
            raise LimitError(
                f"at most {MAX_FABRICATED_COPIES:,} copies of {format_value(label)} can be made,"
                f" got {count:,}"
            )
        yield from repeat(piece.shape, count)


def _read_file(
    path: FilePath, format_name: str | None, lattice: Lattice | None, for_fabrication: bool
) -> Generator[PieceEntry]:
    format = select_format(path, format_name)
    with open_input(path) as stream:
        format = format or detect_binary_format(stream)
        if format is FORMATS["xmpuzzle"]:
            from polyzoo.formats.packings import burrtools

            read = burrtools.read_all_shapes if for_fabrication else burrtools.read_problem_pieces
            yield from read(stream, lattice)
        elif format and format.is_binary:
            format.validate_lattice(lattice)
            yield from (
                (make_piece(shape), None) for shape in format.module.parse_shapes(stream, lattice)
            )
        else:
            entries, lines = _read_records(
                iter_numbered_lines(stream), format, lattice, for_fabrication
            )
            yield from entries or (
                (make_piece(shape), None)
                for shape in BatchedIterator(read_lines(lines, format, lattice))
            )


def _read_records(
    lines: Lines, format: ShapeFormat | None, lattice: Lattice | None, for_fabrication: bool
) -> tuple[Iterator[PieceEntry] | None, Lines]:
    """Return the entries of JSON or of a table; for any other format, None and all the lines."""
    if format in (None, FORMATS["json"]):
        is_json, lines = detect_json(lines)
        if is_json:
            return _read_json(lines, lattice), []
    if format in (None, FORMATS["key"]):
        is_table, lines = piece_tables.detect_table(lines)
        if is_table:
            rows = piece_tables.read_table(lines, lattice, allow_comments=for_fabrication)
            return ((make_piece(shape), copies) for shape, copies in rows), []
    return None, lines


def _read_json(lines: Lines, lattice: Lattice | None) -> Iterator[PieceEntry]:
    for line_number, value in shape_json.JsonScanner(lines).iter_values():
        shape = next(shape_json.parse_shapes([(line_number, json.dumps(value))], lattice))
        assert isinstance(shape, Shape)
        fields = {name.lower(): field for name, field in value.items()}
        with add_error_context(f"line {line_number}"):
            piece = make_piece(shape)
            if fields.get("colors"):
                colored = Piece(shape.lattice, fields.get("cells", shape.cells), fields["colors"])
                piece = make_piece(shape, get_cell_colors(colored))
            string_fields = [
                (name, "" if field is None else str(field)) for name, field in fields.items()
            ]
            copies = piece_tables.select_copies(string_fields)
        yield piece, copies
