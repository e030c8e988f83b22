"""Maps between cells and positions in a text picture, for each lattice that has a layout.

x increases to the right and y upward. Hexagons are two columns apart, and each row is shifted one
column to the right of the row below. Layers of cubes are side by side, starting at z = 0.
"""

import re
from collections.abc import Iterable, Iterator

from polyzoo.errors import InputError, LimitError
from polyzoo.lattices import Cell, Lattice
from polyzoo.shapes import Shape

FILLED = "#Xx*Oo1\N{FULL BLOCK}\N{BLACK SQUARE}"
EMPTY = "._-0\N{MIDDLE DOT}\N{WHITE SQUARE}"
LAYER_SEPARATOR = "|"

MAX_CHARACTERS = 1 << 24
MAX_ROWS = 1 << 20

FILLED_PATTERN = re.compile(f"[{FILLED}]")


def render_rows(shape: Shape) -> list[str]:
    name, cells = shape.lattice.name, shape.cells
    positions = [(cell[0], cell[1]) for cell in cells]
    width, height = (max(axis) + 1 for axis in zip(*positions, strict=True))
    if name == "hex":
        left = min(2 * x + y for x, y in positions)
        positions = [(2 * x + y - left, y) for x, y in positions]
        patterns = [" .", ". "] if left % 2 else [". ", " ."]
        length = max(positions)[0] + 1
    elif name == "cube":
        positions = [(x + z * (width + 1), y) for x, y, z in cells]
        patterns = ["." * width + LAYER_SEPARATOR]
        length = (max(cell[2] for cell in cells) + 1) * (width + 1) - 1
    else:
        patterns, length = ["."], width
    validate_picture_size(length * height, height)
    blanks = [
        (pattern * (length // len(pattern) + 1))[:length].rstrip().encode() for pattern in patterns
    ]
    rows = [bytearray(blanks[y % len(blanks)]) for y in range(height)]
    for column, y in positions:
        rows[y][column] = ord("#")
    return [row.decode() for row in reversed(rows)]


def parse_cells(rows: list[str], lattice: Lattice) -> Iterable[Cell]:
    """Return the cells of a picture, whose `rows` contain only spaces and the characters above."""
    if lattice.name == "cube":
        return _parse_cubes([row.split(LAYER_SEPARATOR) for row in rows])
    if lattice.name == "hex":
        return _parse_hexagons(rows)
    step = 2 if _is_spaced(rows) else 1
    return ((column // step, y) for column, y in _iter_filled_positions(rows))


def validate_picture_size(character_count: int, row_count: int) -> None:
    if character_count > MAX_CHARACTERS or row_count > MAX_ROWS:
        raise LimitError(
            f"a picture may have at most {MAX_CHARACTERS:,} characters and {MAX_ROWS:,} rows,"
            f" got {character_count:,} and {row_count:,}"
        )


def _iter_filled_positions(rows: list[str]) -> Iterator[tuple[int, int]]:
    for y, row in enumerate(reversed(rows)):
        for match in FILLED_PATTERN.finditer(row):
            yield match.start(), y


def _is_spaced(rows: list[str]) -> bool:
    """Return whether spaces are column separators, as in `1 0 1`. In `# #` it may be a gap."""
    if not any(all(not row[start::2].strip() for row in rows) for start in (0, 1)):
        return False
    return any(character in row for row in rows for character in f"{EMPTY}1")


def _parse_hexagons(rows: list[str]) -> Iterator[Cell]:
    parity = None
    for column, y in _iter_filled_positions(rows):
        x, odd = divmod(column - y, 2)
        if parity not in (None, odd):
            raise InputError(
                "hexagons must be two columns apart, and each row shifted by one, as in '# #/ #'"
            )
        parity = odd
        yield x, y


def _parse_cubes(rows: list[list[str]]) -> Iterator[Cell]:
    segments = [segment for row in rows for segment in row if segment.strip()]
    # Leading spaces in one layer would shift it relative to the others.
    is_padded = any(len(row) > 1 for row in rows) and any(segment[0] == " " for segment in segments)
    if is_padded and len({len(segment.strip()) for segment in segments}) > 1:
        raise InputError(
            "a space before a layer could be a gap or a margin; fill each layer's rows with dots"
        )
    for y, row in enumerate(reversed(rows)):
        for z, segment in enumerate(row):
            for match in FILLED_PATTERN.finditer(segment.strip() if is_padded else segment):
                yield match.start(), y, z
