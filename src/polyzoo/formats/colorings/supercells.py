"""Parses the supercell with which `colorings list --index` starts each row."""

import re
from collections.abc import Iterable, Iterator

from polyzoo.errors import InputError, add_error_context, escape_control_characters
from polyzoo.formats.tables import Line

_VECTOR = "-?[0-9]+,-?[0-9]+,-?[0-9]+"
_SUPERCELL_PREFIX = re.compile(
    rf'\s*"?([0-9]+x[0-9]+x[0-9]+|{_VECTOR}/{_VECTOR}/{_VECTOR})"?[ \t,;]'
)


def strip_supercells(lines: Iterable[Line], supercell: str) -> Iterator[Line]:
    """Yield `lines` without a leading supercell, which must equal `supercell` if present."""
    for number, text in lines:
        if match := _SUPERCELL_PREFIX.match(text):
            with add_error_context(f"line {number}"):
                validate_supercell(match[1], supercell)
            text = text[match.end() :]
        yield number, text


def validate_supercell(actual: str, expected: str | None) -> None:
    if actual != expected:
        actual = escape_control_characters(actual[:100])
        raise InputError(
            f"this coloring is of the supercell {actual}, as --index lists them, and only one"
            f" supercell is read at a time; give the crystal with --supercell {actual},"
            " and only the rows of that supercell"
        )
