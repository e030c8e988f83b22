"""Pictures as delimited matrices of 0s and 1s, as a spreadsheet or NumPy saves them."""

import re

from polyzoo.errors import InputError, format_value
from polyzoo.formats import tables
from polyzoo.formats.shapes.layouts import EMPTY, FILLED
from polyzoo.formats.tables import Line

GAP = "0"
_CHARACTER_BY_FIELD = {character: character for character in FILLED + EMPTY} | {
    "": GAP,
    "true": "1",
    "false": GAP,
}
_DECIMALS = re.compile(r"[01]\.0+([eE]\+00)?(\s+[01]\.0+([eE]\+00)?)*+")


def detect_separator(line: str) -> str | None:
    """Return the field separator of `line` if it looks like a matrix row, or `None`."""
    text = line.strip()
    for separator in "\t;,":
        if separator in text:
            return separator
    if _DECIMALS.fullmatch(text) and re.search(r"[eE\s]", text):  # 1.0 alone is a picture too
        return tables.SPACES
    return "," if text.startswith('"') else None


def is_row(line: str) -> bool:
    separator = detect_separator(line)
    if separator is None:
        return False
    fields = tables.split_cells(line, separator)
    return bool(fields) and None not in map(_parse_field, fields)


def convert_to_picture(lines: list[Line]) -> list[Line] | None:
    """Return the rows with one character per field, or `None` if `lines` is not a matrix."""
    matrix_separator = next((detect_separator(line) for _, line in lines if is_row(line)), None)
    if matrix_separator is None:
        return None
    return [(number, _convert_row(number, line, matrix_separator)) for number, line in lines]


def _convert_row(number: int, line: str, matrix_separator: str) -> str:
    """Convert one row. A tab before its only field counts if `matrix_separator` is a tab."""
    separator = detect_separator(line) or (
        "\t" if matrix_separator == "\t" and "\t" in line else None
    )
    if separator is None:
        return line
    characters = []
    for field in tables.split_cells(line, separator) or [line]:
        character = _parse_field(field)
        if character is None:
            raise InputError(
                f"line {number}: {format_value(field)} is neither a cell (1) nor a gap (0 or blank)"
            )
        characters.append(character)
    return "".join(characters)


def _parse_field(field: str) -> str | None:
    return (
        _CHARACTER_BY_FIELD.get(field)
        or _CHARACTER_BY_FIELD.get(field.lower())
        or _CHARACTER_BY_FIELD.get(str(tables.parse_integer_cell(field)))
    )
