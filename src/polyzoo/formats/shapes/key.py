"""Keys or names, one per line or in a table column. docs/reference/keys.md specifies keys."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from polyzoo.errors import InputError, add_error_context, format_value
from polyzoo.formats import tables
from polyzoo.formats.shapes import user_names
from polyzoo.formats.shapes.buffered_lines import BlockParser, read_fast_batches
from polyzoo.formats.shapes.kernels.fast_path import KeyLineParser
from polyzoo.formats.shapes.lines import Lines, parse_records, resolve_lattice
from polyzoo.lattices import Lattice
from polyzoo.shapes import Shape
from polyzoo.shapes.batches import ShapeBatch
from polyzoo.shapes.kernels.digits import validate_digits
from polyzoo.shapes.shape import get_user_name

KEY_PATTERN = re.compile("([a-z][a-z0-9-]*)_([0-9a-v]+)")
KEY_COLUMN = "key"  # the header of the key column, as in the output of `info`


def parse_shapes(lines: Lines, lattice: Lattice | None) -> Iterator[Shape | ShapeBatch]:
    lines = iter(lines)
    for first in lines:
        header = parse_header(first[1])
        if header and header[0] == tables.SPACES and user_names.FIELD in header[1][1:2]:
            return _parse_aligned_table(chain([first], lines), lattice)
        if header:
            return _parse_key_column(lines, *header, lattice)
        return parse_records(
            chain([first], lines),
            lambda record: _parse_with_name(record, lattice),
            _get_block_parser,
            lines,
        )
    return iter([])


def format_shape(shape: Shape) -> str:
    return shape.key + user_names.format_name_comment(get_user_name(shape))


def format_batch(batch: ShapeBatch) -> bytes:
    prefix = f"{batch.lattice.name}_"
    return (prefix + f"\n{prefix}".join(batch.digits) + "\n").encode()


def parse_header(line: str) -> tuple[str, list[str]] | None:
    """Return the separator and the fields of `line` if it is a header with a key column."""
    for separator in tables.SEPARATORS:
        fields = tables.split_cells(line.lower(), separator)
        # With spaces as the separator, accept only the header of `info`, to exclude titles.
        is_known_header = separator != tables.SPACES or fields[:2] in (
            [KEY_COLUMN, "name"],
            [KEY_COLUMN, "size"],
        )
        if KEY_COLUMN in fields and is_known_header and not find_keys(line):
            return separator, fields
    return None


def find_keys(line: str) -> list[str]:
    """Return the fields that match `KEY`, in a row separated by commas, semicolons or tabs."""
    for separator in tables.SEPARATORS:
        if separator != tables.SPACES:
            keys = [
                field
                for field in tables.split_cells(line, separator)
                if KEY_PATTERN.fullmatch(field.lower())
            ]
            if keys:
                return keys
    return []


def find_name(line: str) -> str | None:
    """Return the standard name, such as F5, that `line` consists of, or `None`."""
    from polyzoo.shapes.names import is_standard_name

    name = _strip_comments(line).strip(',;"')
    return name if is_standard_name(name) else None


def _strip_comments(line: str) -> str:
    return line.strip().partition("\t")[0].partition(" #")[0].strip()


@lru_cache(maxsize=64)
def _get_block_parser(
    lattice: Lattice, separator: str = "\t", stop_character: str = "#"
) -> BlockParser:
    """Return the fast parser. It rejects `stop_character`, which may start a name or a quote."""
    return KeyLineParser(lattice.native, f"{lattice.name}_", separator, stop_character).parse_lines


def _parse_key_column(
    lines: Lines, separator: str, header: list[str], lattice: Lattice | None
) -> Iterator[Shape | ShapeBatch]:
    if header.count(KEY_COLUMN) > 1:
        raise InputError(f"the header has several columns {KEY_COLUMN!r}; rename all but one")
    column = header.index(KEY_COLUMN)
    if len(header) == 1:  # the header reveals no separator, so parse each line on its own
        data_lines = (line for line in lines if line[1].strip().lower() != KEY_COLUMN)
        yield from parse_records(
            data_lines, lambda record: _parse_with_name(record, lattice), _get_block_parser, lines
        )
        return

    def is_skippable(line: tables.Line) -> bool:
        return column == 0 or not find_keys(line[1]) or line[1].lstrip().startswith("##")

    # The fast path needs the key in the first column, and any name in the second and blank.
    has_fast_path = column == 0 and user_names.FIELD not in header[2:]
    after_key = separator * 2 if header[1] == user_names.FIELD else separator
    for number, fields in tables.parse_rows(lines, separator, is_skippable):
        field = fields[column] if column < len(fields) else ""
        if field.lower() != KEY_COLUMN:  # concatenated tables repeat their header
            with add_error_context(f"line {number}"):
                shape = parse_key(field, lattice)
            name = dict(zip(header, fields, strict=False)).get(user_names.FIELD, "")
            yield user_names.apply_nonstandard_name(shape, tables.unescape_formula(name))
            if has_fast_path:
                yield from read_fast_batches(
                    lines, shape.lattice, _get_block_parser(shape.lattice, after_key, '"')
                )


def _parse_aligned_table(lines: Lines, lattice: Lattice | None) -> Iterator[Shape]:
    """Parse the table that `info` prints. A name may be blank, and ends at two spaces."""
    name_start = column_count = 0
    for number, line in lines:
        words = line.split()
        if not words or tables.is_comment(line):
            continue
        if words[0].strip('"').lower() == KEY_COLUMN:
            name_start, column_count = line.lower().find(user_names.FIELD), len(words)
            continue
        with add_error_context(f"line {number}"):
            shape = parse_key(words[0].strip('"'), lattice)
        rest = line.lstrip().removeprefix(words[0]).lstrip()
        if column_count == 2:
            name = rest
        elif "  " not in line.strip():  # typed by hand, with single spaces between columns
            name = " ".join(words[1 : len(words) - (column_count - 2)])
        else:
            name = rest.partition("  ")[0] if len(line) - len(rest) == name_start else ""
        yield user_names.apply_nonstandard_name(shape, name)


def _parse_with_name(record: str, lattice: Lattice | None) -> Shape:
    shape = parse_key(record, lattice)
    return (
        user_names.apply_name(shape, user_names.parse_name_comment(record))
        if "#" in record
        else shape
    )


def parse_key(record: str, expected_lattice: Lattice | None) -> Shape:
    """Parse the shape on one line, ignoring anything after a tab."""
    match = KEY_PATTERN.fullmatch(record.partition("\t")[0].lower())
    if not match:
        return _parse_slow_path(record, expected_lattice)
    lattice = resolve_lattice(match[1], expected_lattice)
    try:
        validate_digits(lattice.native, match[2])
    except InputError as error:
        raise type(error)(f"key {format_value(match[0])}: {error}") from None
    return Shape(lattice, match[2])


def _parse_slow_path(record: str, expected_lattice: Lattice | None) -> Shape:
    """Parse a key that has a comment or other fields next to it, or a standard name."""
    keys = find_keys(_strip_comments(record)) or find_keys(record)
    if len(keys) > 1:
        raise InputError(
            f"{format_value(keys[0])} and {format_value(keys[1])} both look like keys;"
            f" put each on its own line, or name the key column {KEY_COLUMN!r}"
        )
    if keys:
        return parse_key(keys[0], expected_lattice)
    name = find_name(record)
    if name:
        return Shape.named(name, expected_lattice)
    raise InputError(
        f"{format_value(record)} is not a key, such as square_t4, nor a name, such as F5"
    )
