"""`ShapeFilter`, the validated arguments that select the shapes of a family."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from polyzoo.errors import InputError, LimitError, format_value, validate_int
from polyzoo.lattices import Lattice, LatticeLike
from polyzoo.polyforms.isoperimetry import compute_max_cells
from polyzoo.shapes.properties import (
    SYMMETRY_PROPERTY_NAMES,
    Box,
    Condition,
    Where,
    compute_symmetry_property,
    parse_box_sides,
    parse_where_conditions,
)

MAX_SIZE = 1000
MAX_IMPLIED_SIZE = 30_000  # for the transfer matrix in a box, which stores sizes in 16 bits
UNBOUNDED_SIZE = 1 << 62


@dataclass(frozen=True)
class ShapeFilter:
    """Selects the shapes of `min_size` to `max_size` cells that fit `box` and satisfy `where`."""

    lattice: Lattice
    min_size: int
    max_size: int
    kind: str
    box: Box | None = None
    where: tuple[Condition, ...] = ()

    @staticmethod
    def from_arguments(
        lattice: LatticeLike,
        size: int | range | None,
        kind: str,
        box: object = None,
        where: Where | None = None,
    ) -> ShapeFilter:
        """Validate a user's arguments, and return the filter for one size or a range of sizes.

        If `size` is `None`, the filter covers all sizes that its box or perimeter allows.
        """
        lattice = Lattice.load(lattice)
        lattice.get_symmetry_indices(kind)
        min_size, max_size = (1, UNBOUNDED_SIZE) if size is None else _validate_size_range(size)
        if size is not None and max_size > (limit := get_size_limit(lattice)):
            # Python refuses to format an integer of thousands of digits.
            received = max_size if max_size <= UNBOUNDED_SIZE else "over 2^62"
            raise LimitError(f"size must be at most {limit:,} on {lattice}, got {received}")
        sides = None if box is None else parse_box_sides(box, lattice, kind)
        shape_filter = ShapeFilter(
            lattice, min_size, max_size, kind, sides, parse_where_conditions(where, lattice, kind)
        )
        if size is None:
            return shape_filter.limit_size(_compute_implied_size(shape_filter))
        return shape_filter

    @property
    def sizes(self) -> range:
        return range(self.min_size, self.max_size + 1)

    @property
    def properties(self) -> set[str]:
        """The names of the properties that have a condition."""
        return {condition.name for condition in self.where}

    @property
    def bounding_box(self) -> Box | None:
        """A box that every shape fits, in its canonical orientation."""
        boxes = [self.box] if self.box else []
        for condition in self.where:
            if condition.name == "box":
                boxes.append(tuple(map(max, zip(*condition.choices, strict=True))))
        return tuple(min(self.max_size, *sides) for sides in zip(*boxes, strict=True)) or None

    @cached_property
    def max_feasible_size(self) -> int:
        """The largest size that the bounding box and the perimeter allow."""
        sizes = [self.max_size]
        if self.bounding_box:
            sizes.append(math.prod(self.bounding_box))
        if (perimeter := self.get_upper_bound("perimeter")) is not None:
            cells = compute_max_cells(self.lattice, perimeter)
            sizes.append(self.max_size if cells is None else cells)
        return min(sizes)

    def get_upper_bound(self, name: str) -> int | None:
        """Return the upper bound that the conditions put on the property `name`, or `None`."""
        spans = [
            condition.spans
            for condition in self.where
            if condition.name == name and condition.spans
        ]
        upper_bound = min((max(high for _, high in union) for union in spans), default=math.inf)
        return None if upper_bound == math.inf else int(upper_bound)

    @property
    def is_symmetric_only(self) -> bool:
        """Whether the conditions exclude the shapes with a trivial stabilizer."""
        return not self.allows_stabilizer([0])

    def allows(self, name: str, value: object) -> bool:
        """Return whether the conditions allow `value` for the property `name`."""
        return all(condition.allows(value) for condition in self.where if condition.name == name)

    def allows_stabilizer(self, stabilizer: Sequence[int]) -> bool:
        """Return whether the conditions allow `stabilizer`, a sequence of symmetry indices."""
        names = self.properties.intersection(SYMMETRY_PROPERTY_NAMES)
        return all(
            self.allows(name, compute_symmetry_property(self.lattice, name, stabilizer))
            for name in names
        )

    def limit_size(self, size: int) -> ShapeFilter:
        """Return this filter with the maximum size set to `size`."""
        return replace(self, min_size=min(self.min_size, size), max_size=size)

    def select_size(self, size: int) -> ShapeFilter:
        return replace(self, min_size=size, max_size=size)


def _validate_size_range(size: int | range) -> tuple[int, int]:
    if not isinstance(size, range):
        return validate_int(size, "size"), validate_int(size, "size")
    if not size or size.step != 1:
        raise InputError(
            "size must be a non-empty range in steps of 1, such as range(3, 7), got "
            f"{format_value(size)}"
        )
    return validate_int(size[0], "size"), size[-1]


def _compute_implied_size(shape_filter: ShapeFilter) -> int:
    if shape_filter.max_feasible_size == UNBOUNDED_SIZE:
        raise InputError(
            "give the size N; it can be omitted only with a box, or with a bound on the "
            "perimeter on square, king, triangle, hex or cube"
        )
    if shape_filter.max_feasible_size > MAX_IMPLIED_SIZE:
        raise LimitError(
            f"the box or perimeter allows shapes of over {MAX_IMPLIED_SIZE:,} cells; give "
            "the size N"
        )
    return max(1, shape_filter.max_feasible_size)


def get_size_limit(lattice: Lattice) -> int:
    """Return the maximum size on `lattice`, given that the enumeration sums heights in 32 bits."""
    return min(MAX_SIZE, int(((1 << 30) / lattice.heights.max_step) ** 0.5) - 2)
