"""Parses and formats user-defined shape names in text, and decides which titles are names."""

import re

from polyzoo.errors import format_value, warn
from polyzoo.files import NOT_UTF8_MESSAGE, REPLACEMENT_CHARACTER
from polyzoo.formats import tables
from polyzoo.formats.shapes.lines import BLANK_CHARACTERS
from polyzoo.shapes import Shape
from polyzoo.shapes.shape import get_user_name

FIELD = "name"  # in a header, in JSON, and before a colon
_NAME_LINE = re.compile(rf"(?i)\s*{FIELD} *: *(\S.*)")
_NAME_COMMENT = re.compile(rf"(?i)[ \t]# *{FIELD} *:([^\t]*)")
_SEPARATOR_LINE = re.compile(r'(?i)"?sep=')  # tells Excel the separator of a CSV file
_MATRIX_ROW = re.compile(r'[-+0-9.eE\s,;"]+')


def apply_name(shape: Shape, name: str | None) -> Shape:
    """Return `shape` with `name`, if that is not empty. Warn if it has undecodable bytes."""
    if not name:
        return shape
    if REPLACEMENT_CHARACTER in name:
        warn(f"the name {format_value(name)} has an undecodable character: {NOT_UTF8_MESSAGE}")
    return shape.with_name(name)


def apply_nonstandard_name(shape: Shape, name: str | None) -> Shape:
    """Like `apply_name`, but ignore the standard name, which `info` prints by default."""
    return shape if not name or name == shape.name else apply_name(shape, name)


def format_name_line(shape: Shape) -> str | None:
    """Return the `name:` line for a picture, or `None` if `shape` has no user-defined name."""
    name = get_user_name(shape)
    return None if name is None else f"{FIELD}: {name}"


def format_name_comment(name: str | None) -> str:
    """Return the comment that follows a key. Parsers that do not support names ignore it."""
    return f"\t# {FIELD}: {name}" if name else ""


def parse_name_comment(record: str) -> str | None:
    match = _NAME_COMMENT.search(record)
    return match[1] if match else None


def parse_name_line(line: str) -> str | None:
    match = _NAME_LINE.match(line)
    return match[1] if match else None


def parse_title(title: str, first_row: str) -> str | None:
    """Return the name in a picture's title, or `None` for a comment or a matrix header."""
    if name := parse_name_line(title):
        return name
    if tables.is_comment(title) or _SEPARATOR_LINE.match(title):
        return None
    if _is_matrix_header(title, first_row):
        return None
    text = title.strip(BLANK_CHARACTERS)
    if text.startswith('"') and len(fields := tables.split_cells(text, ",")) == 1:
        text = fields[0]
    return text.removesuffix(":").strip() or None


def _is_matrix_header(title: str, first_row: str) -> bool:
    if not _MATRIX_ROW.fullmatch(first_row):
        return False
    return any(
        1
        < len(tables.split_cells(first_row, separator))
        <= len(tables.split_cells(title, separator))
        for separator in tables.SEPARATORS
    )
