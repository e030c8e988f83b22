"""Reads colorings from JSON objects such as `colorings list` writes, on lines or in an array."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from polyzoo.errors import InputError, format_value
from polyzoo.formats import tables
from polyzoo.formats.colorings.supercells import validate_supercell
from polyzoo.formats.colorings.writing import COLORING, ENERGY, MULTIPLICITY, SUPERCELL
from polyzoo.formats.tables import Line, Row

EXAMPLE = f'{{"{COLORING}": [1, 2, "red"]}}'

# A bracket alone could be a color.
_START = re.compile(r'\s*(\[\s*)?\{\s*"')


def is_json(first_lines: Iterable[Line]) -> bool:
    return _START.match("".join(text for _, text in first_lines)) is not None


def parse_rows(lines: Iterable[Line], captioned: bool, supercell: str | None) -> Iterator[Row]:
    """Yield the cells of each object. The caption is what a table's last column would be."""
    from polyzoo.formats.shapes.json import JsonScanner, lowercase_fields

    for number, fields in JsonScanner(lines).iter_values():
        try:  # `add_error_context` is too slow to enter for each row
            fields = lowercase_fields(fields)
            cells = _parse_cells(fields)
            if SUPERCELL in fields:
                validate_supercell(str(fields[SUPERCELL]), supercell)
            if captioned:
                cells.append(_get_caption(fields))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
        yield number, cells


def _parse_cells(fields: Any) -> list[str]:
    if not isinstance(fields, dict) or not isinstance(fields.get(COLORING), list):
        raise InputError(f"each coloring must be one object such as {EXAMPLE}")
    for color in fields[COLORING]:
        if isinstance(color, bool) or not isinstance(color, int | str):
            raise InputError(f"a color must be an integer or a string, got {format_value(color)}")
    return [tables.escape_formula(str(color).strip()) for color in fields[COLORING]]


def _get_caption(fields: dict[str, Any]) -> str:
    for name in (ENERGY, MULTIPLICITY):
        if name in fields:
            return str(fields[name])
    raise InputError(f'--captioned needs an "{ENERGY}" or a "{MULTIPLICITY}" in each object')
