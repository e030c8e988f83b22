"""The boundary-edges code of a polyhex: the number of edges between corners of degree 3."""

import re
from collections.abc import Iterator

from polyzoo.errors import InputError, format_value
from polyzoo.formats.shapes.boundary_codes import (
    decode_boundary,
    encode_boundaries,
    parse_code_lines,
)
from polyzoo.formats.shapes.kernels.wedges import CrossingError
from polyzoo.formats.shapes.lines import Lines
from polyzoo.lattices import Lattice
from polyzoo.shapes import Shape
from polyzoo.shapes.batches import ShapeBatch
from polyzoo.shapes.kernels.digits import validate_size

BENZENE = "6"  # a single hexagon has no such corner

# A convex corner has a wedge of one hexagon, and a corner of degree 3 has one of two.
CONVEX, CONCAVE = "\x01", "\x02"
# The wedges that each digit encodes, longest run first.
WEDGES_BY_DIGIT = {str(edges): CONVEX * (edges - 1) + CONCAVE for edges in range(5, 0, -1)}

_INVALID_CHARACTER = re.compile("[^1-5]")
_WEDGE_TRANSLATION = str.maketrans(WEDGES_BY_DIGIT)


def parse_shapes(lines: Lines, lattice: Lattice | None) -> Iterator[Shape | ShapeBatch]:
    return parse_code_lines(lines, _parse_code)


def format_shape(shape: Shape) -> str:
    return format_batch(ShapeBatch.from_shape(shape)).decode().rstrip()


def format_batch(batch: ShapeBatch) -> bytes:
    """Return the greatest code of each shape, which corresponds to its least word of wedges."""
    letters = f" {CONVEX}{CONCAVE}".encode()  # there is no wedge 0
    lines = "\n".join([*encode_boundaries(batch, letters, "bec"), ""])
    for digit, run in WEDGES_BY_DIGIT.items():
        lines = lines.replace(run, digit)
    return lines.replace(CONVEX * 6, BENZENE).encode()


def _parse_code(code: str) -> Shape:
    if code == BENZENE:
        return Shape.from_cells("hex", [(0, 0)])
    try:  # `add_error_context` would double the run time
        return _decode_code(code)
    except InputError as error:
        raise type(error)(f"bec {format_value(code)}: {error}") from None


def _decode_code(code: str) -> Shape:
    if invalid := _INVALID_CHARACTER.search(code):
        raise InputError(f"digit {invalid.start() + 1} is {invalid[0]!r}, not one of 1 to 5")
    lattice = Lattice.load("hex")
    validate_size(lattice.native, len(code) // 2)  # n hexagons have at most 2n - 2 such corners
    wedges = code.translate(_WEDGE_TRANSLATION)
    if (total_turn := len(wedges) - 2 * len(code)) != 6:
        raise InputError(f"the boundary does not close: it turns by {total_turn * 60}°, not 360°")
    try:
        return decode_boundary(lattice, wedges.encode())
    except CrossingError as error:
        digit = wedges[: error.corner].count(CONCAVE) + 1
        raise InputError(f"the boundary crosses itself at digit {digit}") from None
