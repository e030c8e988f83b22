"""The boundary code of a polyiamond: the turn after each edge, from a (120° left) to e."""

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

LETTER_BY_WEDGE = b" edcba"  # the letter for each wedge; there is no wedge 0

_INVALID_CHARACTER = re.compile("[^a-eA-E]")
_WEDGE_TRANSLATION = bytes.maketrans(LETTER_BY_WEDGE, bytes(range(len(LETTER_BY_WEDGE))))


def parse_shapes(lines: Lines, lattice: Lattice | None) -> Iterator[Shape | ShapeBatch]:
    return parse_code_lines(lines, parse_code)


def format_shape(shape: Shape) -> str:
    return compute_codes(ShapeBatch.from_shape(shape))[0]


def format_batch(batch: ShapeBatch) -> bytes:
    return "\n".join([*compute_codes(batch), ""]).encode()


def compute_codes(batch: ShapeBatch) -> list[str]:
    return encode_boundaries(batch, LETTER_BY_WEDGE, "turns")


def parse_code(code: str) -> Shape:
    """Parse a boundary code, which may start at any edge and run in either direction."""
    try:  # `add_error_context` would double the run time
        return _decode_code(code)
    except InputError as error:
        raise type(error)(f"turns {format_value(code)}: {error}") from None


def _decode_code(code: str) -> Shape:
    if invalid := _INVALID_CHARACTER.search(code):
        raise InputError(f"letter {invalid.start() + 1} is {invalid[0]!r}, not one of a to e")
    lattice = Lattice.load("triangle")
    validate_size(lattice.native, len(code) - 2)  # n triangles have at most n + 2 outer edges
    wedges = code.lower().encode().translate(_WEDGE_TRANSLATION)
    total_turn = 3 * len(wedges) - sum(wedges)
    if total_turn < 0:  # counterclockwise: the mirror image of this walk has the same free shape
        wedges = bytes(6 - wedge for wedge in wedges)
    if total_turn % 6:
        raise InputError(f"the boundary does not close: it turns by {abs(total_turn) * 60}°")
    if abs(total_turn) != 6:
        raise InputError(
            f"the boundary crosses itself or is open: it turns by {abs(total_turn) * 60}°"
        )
    try:
        return decode_boundary(lattice, wedges)
    except CrossingError as error:
        raise InputError(f"the boundary crosses itself at letter {error.corner + 1}") from None
