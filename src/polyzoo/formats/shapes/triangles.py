"""Text pictures of polyiamonds, in which ^ points up and v points down.

Cell (x, y, site) is in column 2x + y + site, and y increases upward. So each ^ is directly above
the v that shares its base, as in `.^./^v^`.
"""

import re
from collections.abc import Iterator

from polyzoo.errors import InputError, add_error_context
from polyzoo.formats.shapes.layouts import EMPTY, validate_picture_size
from polyzoo.formats.tables import Line
from polyzoo.lattices import Cell, Lattice
from polyzoo.shapes import Shape

UP = "^\N{BLACK UP-POINTING TRIANGLE}\N{WHITE UP-POINTING TRIANGLE}"
DOWN = "vV\N{BLACK DOWN-POINTING TRIANGLE}\N{WHITE DOWN-POINTING TRIANGLE}"
SITE_CHARACTERS = (UP[0], DOWN[0])  # of the sites 0 and 1

_UP_PATTERN = re.compile(f"[{re.escape(UP)}]")
_CELL_PATTERN = re.compile(f"[{re.escape(UP + DOWN)}]")
_INVALID_CHARACTER = re.compile(f"[^{re.escape(UP + DOWN + EMPTY)} /]")


def is_top_row(line: str) -> bool:
    """Return whether `line` is a top row, which has a ^ unless the shape is a single v."""
    return _UP_PATTERN.search(line) is not None and not _INVALID_CHARACTER.search(line.strip())


def render_rows(shape: Shape) -> list[str]:
    characters = {(2 * x + y + site, y): SITE_CHARACTERS[site] for x, y, site in shape.cells}
    columns, heights = zip(*characters, strict=True)
    left, width, height = min(columns), max(columns) - min(columns) + 1, max(heights) + 1
    validate_picture_size(width * height, height)
    rows = [bytearray(b"." * width) for _ in range(height)]
    for (column, y), character in characters.items():
        rows[y][column - left] = ord(character)
    return [row.decode() for row in reversed(rows)]


def parse_picture(lines: list[Line], lattice: Lattice) -> Shape:
    indent = min(len(row) - len(row.lstrip("\t")) for _, row in lines)
    for number, row in lines:
        if invalid := _INVALID_CHARACTER.search(row, indent):
            raise InputError(
                f"line {number}: {invalid[0]!r} is neither a triangle (^ or v) nor a gap (.),"
                " as in '.^./^v^'"
            )
    with add_error_context(f"line {lines[0][0]}"):
        return Shape.from_cells(lattice, _parse_cells([row for _, row in lines]))


def _parse_cells(rows: list[str]) -> Iterator[Cell]:
    parity = None
    for y, row in enumerate(reversed(rows)):
        for match in _CELL_PATTERN.finditer(row):
            site = 0 if match[0] in UP else 1
            x, odd = divmod(match.start() - y - site, 2)
            if parity not in (None, odd):
                raise InputError(
                    "^ and v must alternate along each row and down each column, as in '.^./^v^'"
                )
            parity = odd
            yield x, y, site
