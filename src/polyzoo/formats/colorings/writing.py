"""Formats colorings as rows of text, CSV, TSV or JSON."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from unicodedata import normalize

from polyzoo.errors import make_unknown_name_error
from polyzoo.files import FilePath, get_extension, validate_path
from polyzoo.formats.colorings import FORMATS
from polyzoo.formats.output_paths import validate_extension, validate_listing_path
from polyzoo.formats.structures import file_types
from polyzoo.formats.tables import SPACES, escape_formula, parse_integer_cell
from polyzoo.groups import Color

# The fields of a coloring in JSON. In a row they are columns, in this order.
SUPERCELL, COLORING, MULTIPLICITY, ENERGY = "supercell", "coloring", "multiplicity", "energy"

_NEEDS_QUOTES = re.compile(r'[\s",;]|^#+$')


@dataclass(frozen=True)
class RowFormat:
    """A format with one line per coloring. JSON lines are converted from tab-separated rows."""

    separator: str
    is_json: bool = False

    def format_cell(self, color: Color) -> str:
        if not self.is_json:
            return format_color(color)
        import json

        return json.dumps(color, ensure_ascii=False)

    def finalize_rows(
        self, rows: bytes | bytearray, extras: Sequence[str], supercell: str | None = None
    ) -> bytes | bytearray:
        """Convert `rows` of separated cells to the lines of the file.

        `extras` names the columns after the colors. `supercell` is prepended to each row.
        """
        if self.is_json:
            return _convert_to_json(rows, extras, supercell)
        if supercell is None:
            return rows
        supercell_cell = f'"{supercell}"' if self.separator in supercell else supercell
        prefix = (supercell_cell + self.separator).encode()
        return (prefix + rows.replace(b"\n", b"\n" + prefix)).removesuffix(prefix)

    def format_lines(
        self, rows: Iterable[tuple[Iterable[Color], Iterable[str]]], extras: Sequence[str]
    ) -> Iterator[bytes | bytearray]:
        """Yield a line for each pair of a coloring and its values of the columns `extras`."""
        format_cached = cache(self.format_cell)
        for colors, numbers in rows:
            row = self.separator.join([*map(format_cached, colors), *numbers])
            yield self.finalize_rows(f"{row}\n".encode(), extras)


ROW_FORMATS = {
    "text": RowFormat(SPACES),
    "rows": RowFormat(SPACES),  # an alias of "text"
    "csv": RowFormat(","),
    "tsv": RowFormat("\t"),
    "json": RowFormat("\t", is_json=True),
}
_FORMAT_BY_EXTENSION = {
    ".txt": "text",
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "json",
}
_STRUCTURE_EXTENSIONS = (".xyz", ".extxyz", ".cif", ".vasp")


def resolve_row_format(
    path: FilePath, format: str | None, allows_structures: bool
) -> RowFormat | None:
    """Return the row format that `format` names, or else that of `path`; None for structures."""
    validate_path(path)
    validate_listing_path(path, "polyzoo colorings draw GROUP")
    if format is not None:
        if str(format).lower() not in FORMATS:
            raise make_unknown_name_error("format of colorings", format, FORMATS)
        return ROW_FORMATS.get(format.lower())
    if not allows_structures:
        validate_extension(path, _FORMAT_BY_EXTENSION, "colorings with numbered colors")
    elif file_types.is_structure_path(path):
        return None
    else:
        validate_extension(path, (*_FORMAT_BY_EXTENSION, *_STRUCTURE_EXTENSIONS), "colorings")
    return ROW_FORMATS[_FORMAT_BY_EXTENSION.get(get_extension(path), "text")]


def parse_color(text: str) -> Color:
    """Return the color that a string denotes in a file of colorings.

    Args:
        text: One cell, without quotes.

    Returns:
        An integer, or else the name with normalized white space and Unicode form.

    Examples:
        >>> pz.parse_color("07"), pz.parse_color(" deep  sea")
        (7, 'deep sea')
    """
    integer = parse_integer_cell(text.strip())
    return normalize("NFC", " ".join(text.split())) if integer is None else integer


def format_color(color: Color) -> str:
    """Return a color as one cell of a file of colorings.

    Args:
        color: An integer or a name.

    Returns:
        A string that `read_colorings` reads with any separator, and that is not a formula.

    Examples:
        >>> pz.format_color(7), pz.format_color("deep sea")
        ('7', '"deep sea"')
    """
    text = escape_formula(str(color))
    if _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text


def _convert_to_json(
    rows: bytes | bytearray, extras: Sequence[str], supercell: str | None
) -> bytes:
    """Convert tab-separated `rows`. JSON escapes tabs in names, so each tab is a separator."""
    fields = [f'"{COLORING}": [%b]', *(f'"{name}": %b' for name in extras)]
    if supercell is not None:
        fields.insert(0, f'"{SUPERCELL}": "{supercell}"')
    template = f"{{{', '.join(fields)}}}\n".encode()
    lines = []
    for row in rows.splitlines():
        colors, *numbers = row.rsplit(b"\t", len(extras))
        lines.append(template % (colors.replace(b"\t", b", "), *numbers))
    return b"".join(lines)
