"""The options of a search: which shapes to emit, which properties to record, and in which order."""

from collections.abc import Sequence
from dataclasses import dataclass

from polyzoo.execution import Part
from polyzoo.execution.parts import SINGLE_PART
from polyzoo.lattices import Cell
from polyzoo.linalg import dot_product
from polyzoo.polyforms.shape_filter import ShapeFilter
from polyzoo.shapes import Shape
from polyzoo.shapes.properties import PROPERTY_REGISTRY, Property, Value, compute_symmetry_property

LANE_COUNT = 8  # of a vector of heights
NO_LIMIT = 2**31 - 1

type PropertyCodes = dict[int, int]  # the code of each property's value, by its index in `by`


@dataclass(frozen=True)
class SearchOptions:
    shape_filter: ShapeFilter
    by: tuple[str, ...] = ()  # the properties to group the counts by
    part: Part = SINGLE_PART
    # Whether each cell's neighbors are visited in reverse order. Paths are then not valid keys.
    is_reversed: bool = False
    # Shapes whose stabilizer contains one of these subgroups belong to another task.
    excluded_subgroups: tuple[frozenset[int], ...] = ()

    @property
    def properties(self) -> list[Property]:
        """The properties that must be computed for each shape."""
        return [
            PROPERTY_REGISTRY[name] for name in sorted(self.shape_filter.properties.union(self.by))
        ]

    @property
    def python_properties(self) -> list[Property]:
        """The `properties` that have no kernel implementation, and are computed in Python."""
        return [
            record
            for record in self.properties
            if not record.search and not record.compute_from_stabilizer
        ]

    @property
    def extent_limits(self) -> list[int]:
        """The maximum extent that the box allows in each lane of a height vector."""
        lattice, bounds = self.shape_filter.lattice, self.shape_filter.bounding_box
        if not bounds:
            return [NO_LIMIT] * LANE_COUNT
        slopes = [lattice.heights.slopes[direction] for direction in lattice.native.lane_directions]
        return [abs(dot_product(slope, [side - 1 for side in bounds])) for slope in slopes]

    def evaluate_stabilizer(self, stabilizer: Sequence[int]) -> PropertyCodes | None:
        """Return the codes that `stabilizer` determines, or None if it is rejected."""
        lattice = self.shape_filter.lattice
        if not self.shape_filter.allows_stabilizer(stabilizer):
            return None
        if any(subgroup.issubset(stabilizer) for subgroup in self.excluded_subgroups):
            return None
        names = [name for name in self.by if PROPERTY_REGISTRY[name].compute_from_stabilizer]
        return self._encode_values(
            {name: compute_symmetry_property(lattice, name, stabilizer) for name in names}
        )

    def evaluate_cells(self, cells: Sequence[Cell]) -> PropertyCodes | None:
        """Return the codes of `python_properties` for `cells`, or None if the shape is rejected."""
        shape = Shape.from_cells(self.shape_filter.lattice, cells)
        values = {record.name: record.compute_value(shape) for record in self.python_properties}
        if not all(self.shape_filter.allows(name, value) for name, value in values.items()):
            return None
        return self._encode_values(values)

    def decode_values(self, codes: Sequence[int]) -> tuple[Value, ...]:
        """Return the values of `by` for the trailing `codes` of a `HistogramSink` key."""
        lattice = self.shape_filter.lattice
        return tuple(
            PROPERTY_REGISTRY[name].values.decode_value(codes[index], lattice)
            for index, name in enumerate(self.by)
        )

    def _encode_values(self, values: dict[str, Value]) -> PropertyCodes:
        return {
            index: PROPERTY_REGISTRY[name].values.encode_value(
                values[name], self.shape_filter.lattice
            )
            for index, name in enumerate(self.by)
            if name in values
        }
