"""Code shared by the boundary-code formats `bec` and `turns`. kernels/wedges.py defines wedges."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from polyzoo.errors import InputError
from polyzoo.formats.shapes.kernels.wedges import BoundaryCodec
from polyzoo.formats.shapes.lines import Lines, parse_records
from polyzoo.lattices import Lattice
from polyzoo.lattices.rings import sort_bonds_by_angle
from polyzoo.linalg import scale_vector
from polyzoo.shapes import Shape
from polyzoo.shapes.batches import ShapeBatch


class HoleError(InputError):
    """A shape has more than one boundary."""


def parse_code_lines(lines: Lines, parse: Callable[[str], Shape]) -> Iterator[Shape | ShapeBatch]:
    """Parse one code per line. The fast path takes lines that contain only a valid code."""

    def parse_block(block: list[str], start_index: int) -> list[str]:
        digits = []
        with suppress(InputError):
            for index in range(start_index, len(block)):
                digits.append(parse(block[index])._digits)
        return digits

    return parse_records(lines, parse, lambda _: parse_block, lines)


def encode_boundaries(batch: ShapeBatch, letters: bytes, format_name: str) -> list[str]:
    """Return each shape's wedges as `letters`, minimized over all starts and both directions."""
    words: list[str] = _get_codec(batch.lattice).encode_boundaries(batch.digits, letters)
    if "" in words:
        raise HoleError(
            f"{batch.keys[words.index('')]} has no {format_name} code, since it has a hole that"
            " does not touch the outside; --where holes=0 excludes such shapes"
        )
    return words


def decode_boundary(lattice: Lattice, wedges: bytes) -> Shape:
    """Return the shape inside a boundary walk whose turns sum to 360° clockwise."""
    return Shape(lattice, _get_codec(lattice).decode_boundary(wedges))


@cache
def _get_codec(lattice: Lattice) -> BoundaryCodec:
    clockwise = [sort_bonds_by_angle(lattice.pattern, site)[::-1] for site in range(lattice.sites)]
    neighbors, opposite_sides = [], []
    for site, bonds in enumerate(clockwise):
        for offset, neighbor_site in bonds:
            neighbors.append(lattice.pattern.bonds[site].index((offset, neighbor_site)))
            opposite_sides.append(clockwise[neighbor_site].index((scale_vector(offset, -1), site)))
    return BoundaryCodec(lattice.native, neighbors, opposite_sides)
