"""Named regions: `6x10`, `parallelogram:4x7`, `hexagon:3` and `triangle:7`."""

import math
import re
from collections.abc import Iterator
from itertools import product

from polyzoo.errors import InputError, format_value, make_unknown_name_error
from polyzoo.lattices import Cell, Lattice
from polyzoo.regions.cells import translate_to_origin, validate_cell_count
from polyzoo.regions.region import Region

REGION_EXAMPLES = "a region is like 6x10, 3x4x5, hexagon:3, triangle:7 or '###/#?#', or a file"
POLYGON_NAMES = ("hexagon", "triangle", "parallelogram")
BOX_LATTICE_BY_DIMENSION = {2: "square", 3: "cube", 4: "hypercube"}

_TIMES_PATTERN = "[x\N{MULTIPLICATION SIGN}]"
_BOX_PATTERN = re.compile(f"[0-9]+( *{_TIMES_PATTERN} *[0-9]+)+")
_POLYGON_PATTERN = re.compile("([a-z]+) *: *(-?[0-9][^/]*)")


def is_region_name(text: str) -> bool:
    normalized = text.strip().lower()
    return (
        bool(_BOX_PATTERN.fullmatch(normalized) or _POLYGON_PATTERN.fullmatch(normalized))
        or normalized in POLYGON_NAMES
    )


def build_named_region(text: str, lattice: Lattice | None) -> Region:
    """Return the region named `text`, on the pieces' `lattice`.

    A box is on the default lattice of its dimension, unless `lattice` has boxes of that dimension.
    """
    normalized = text.strip().lower()
    if _BOX_PATTERN.fullmatch(normalized):
        return _build_box(_parse_sides(normalized), lattice)
    name, _, size = (field.strip() for field in normalized.partition(":"))
    if name not in POLYGON_NAMES:
        raise make_unknown_name_error("region", name, POLYGON_NAMES)
    if name == "parallelogram":
        return _build_parallelogram(_parse_sides(size), lattice or Lattice.load("square"))
    lattice = lattice or Lattice.load("hex")
    if lattice.name not in ("hex", "triangle"):
        raise InputError(f"the lattice of a {name} must be hex or triangle, got {lattice}")
    side, *extra_sides = _parse_sides(size)
    if extra_sides:
        raise InputError(f"a {name} must have one size, as in {name}:3, got {format_value(size)}")
    cells = (
        _generate_hexagon(side, lattice) if name == "hexagon" else _generate_triangle(side, lattice)
    )
    return Region(lattice, translate_to_origin(lattice, list(cells)))


def _parse_sides(text: str) -> list[int]:
    words = [field.strip() for field in re.split(_TIMES_PATTERN, text)]
    if not all(re.fullmatch("0*[1-9][0-9]{0,17}", word) for word in words):
        raise InputError(
            "a region's sides must be integers >= 1, as in 6x10 or hexagon:3,"
            f" got {format_value(text)}"
        )
    return list(map(int, words))


def _build_box(sides: list[int], lattice: Lattice | None) -> Region:
    if len(sides) not in BOX_LATTICE_BY_DIMENSION:
        raise InputError(f"a box must have 2, 3 or 4 sides, got {len(sides)}")
    if lattice is None or not lattice.has_boxes or lattice.dimension != len(sides):
        lattice = Lattice.load(BOX_LATTICE_BY_DIMENSION[len(sides)])
    return _build_parallelogram(sides, lattice)


def _build_parallelogram(sides: list[int], lattice: Lattice) -> Region:
    """Return the region with `sides[i]` unit cells along basis vector `i`."""
    if len(sides) != lattice.dimension:
        raise InputError(
            f"a parallelogram of {lattice} must have {lattice.dimension} sides, got {len(sides)}"
        )
    validate_cell_count(math.prod(sides) * lattice.sites)
    offsets = product(*map(range, sides))
    return Region(
        lattice,
        [lattice.make_cell(offset, site) for offset in offsets for site in range(lattice.sites)],
    )


def _generate_triangle(side: int, lattice: Lattice) -> Iterator[Cell]:
    """Yield the cells. On `triangle`, site 0 points up, and a row has one fewer of site 1."""
    validate_cell_count(side * side if lattice.name == "triangle" else side * (side + 1) // 2)
    for x, y, site in product(range(side), range(side), range(lattice.sites)):
        if x + y + site < side:
            yield lattice.make_cell((x, y), site)


def _generate_hexagon(side: int, lattice: Lattice) -> Iterator[Cell]:
    """Yield the cells of a rhombus without its two acute corners."""
    if lattice.name == "hex":
        validate_cell_count(3 * side * (side - 1) + 1)
        span = range(1 - side, side)
        yield from ((x, y) for x, y in product(span, span) if x + y in span)
    else:
        validate_cell_count(6 * side * side)
        span = range(-side, side)
        yield from (cell for cell in product(span, span, range(2)) if sum(cell) in span)
