"""Parses `--fields`, the columns that hold the colors: `2..7`, `B..G` or `B,D,C,5..7`."""

import re

from polyzoo.errors import InputError, format_value
from polyzoo.parsing import parse_bound, parse_finite_range

_LETTERS = "abcdefghijklmnopqrstuvwxyz"


def parse_fields(fields: str, width: int) -> list[int]:
    """Return the zero-based indices of the `width` columns that `fields` names."""
    if not isinstance(fields, str):
        raise InputError(
            f"fields must be a string such as '2..7' or 'B..G', got {format_value(fields)}"
        )
    spans = [
        parse_finite_range(field, "--fields", bound_parser=_parse_column, example="2..7 or B..G")
        for field in fields.split(",")
    ]
    column_count = sum(map(len, spans))
    if column_count != width:
        raise InputError(f"--fields names {column_count:,} columns, but {width:,} are needed")
    columns = [column - 1 for span in spans for column in span]
    if len(set(columns)) < width:
        raise InputError(f"--fields names a column twice: {format_value(fields)}")
    return columns


def _parse_column(column: str) -> int | None:
    """Return a column's number from 1. A spreadsheet counts A to Z, then AA, AB and so on."""
    if not re.fullmatch("[a-z]{1,3}", column):
        return parse_bound(column) or None
    number = 0
    for letter in column:
        number = number * len(_LETTERS) + _LETTERS.index(letter) + 1
    return number
