"""Helpers for line-oriented formats."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from polyzoo.errors import InputError, format_value
from polyzoo.formats.shapes.buffered_lines import BlockParser, read_fast_batches
from polyzoo.formats.tables import is_comment
from polyzoo.lattices import Lattice
from polyzoo.shapes import Shape
from polyzoo.shapes.batches import ShapeBatch

type Lines = Iterable[tuple[int, str]]

PACKINGS_HINT = "if these are packings, see polyzoo packings draw"  # for rows of capital letters
MAX_TITLES = 3  # consecutive title lines
# The separators that a spreadsheet writes for empty fields.
BLANK_CHARACTERS = " \t,;"


def is_blank(line: str) -> bool:
    return not line.strip().strip(BLANK_CHARACTERS)


def is_comment_record(record: str) -> bool:
    """Return whether `record` is a comment, as opposed to a picture row such as ##."""
    return record == "#" or (is_comment(record) and record.strip("# .") != "")


def parse_records(
    lines: Lines,
    parse: Callable[[str], Shape],
    get_block_parser: Callable[[Lattice], BlockParser],
    source: Lines,
) -> Iterator[Shape | ShapeBatch]:
    """Yield the shape on each line of `lines` that is neither blank nor a comment.

    `lines` must read from `source`. After each shape, the fast path consumes further lines of
    `source` with the parser that `get_block_parser` returns for the shape's lattice.
    """
    for number, line in lines:
        record = line.strip().strip(BLANK_CHARACTERS)
        if record and not (record[0] == "#" and is_comment_record(record)):
            try:  # `add_error_context` would take a third of the time per key
                shape = parse(record)
            except InputError as error:
                raise type(error)(f"line {number}: {error}") from None
            yield shape
            yield from read_fast_batches(source, shape.lattice, get_block_parser(shape.lattice))


def resolve_lattice(name: str, expected_lattice: Lattice | None) -> Lattice:
    """Return the lattice that a record names. Input data never causes a file to be opened."""
    if expected_lattice and expected_lattice.name == name:
        return expected_lattice
    return _load_catalog_lattice(name, expected_lattice)


@lru_cache(maxsize=64)
def _load_catalog_lattice(name: str, expected_lattice: Lattice | None) -> Lattice:
    if name.lower().endswith(".toml") or (not expected_lattice and _has_fingerprint(name)):
        raise InputError(
            f"{format_value(name)} is not in the catalog; give its file with --lattice"
        )
    if expected_lattice and (_has_fingerprint(name) or Lattice.load(name) != expected_lattice):
        raise InputError(
            f"this shape is of {format_value(name)}, but the lattice given is {expected_lattice}"
        )
    return Lattice.load(name)


def _has_fingerprint(name: str) -> bool:
    suffix = name.rpartition("-")[2]
    return len(suffix) == 8 and set(suffix) <= set("0123456789abcdef")
