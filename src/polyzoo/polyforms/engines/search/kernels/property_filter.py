# cython: infer_types=True
"""Applies `where` inside the search, and computes the codes of the properties in `by`.

`test_shape` evaluates a complete shape, and alone determines the result. `try_add_cell` only saves
time: it prunes a branch in which no shape can pass, for one of three reasons.

1. One cell changes a counter by a bounded step, and too few cells remain to bring it into range.
2. A lower bound on a perimeter exceeds its maximum (perimeter_bounds.py).
3. More cells of the box were skipped than the shape can leave empty.
"""

import math
from typing import TYPE_CHECKING

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.limits import INT_MAX
from cython.cimports.libc.stdint import int64_t
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.native.machine import Lanes
from cython.cimports.polyzoo.polyforms.engines.search.kernels.level import Level
from cython.cimports.polyzoo.polyforms.engines.search.kernels.perimeter_bounds import (
    PerimeterBounds,
)
from cython.cimports.polyzoo.polyforms.engines.search.kernels.property_filter import (
    FROM_BOX,
    FROM_PYTHON,
    FROM_STABILIZER,
    CounterFilter,
)
from cython.cimports.polyzoo.polyforms.engines.search.kernels.sinks import ShapeInfo
from cython.cimports.polyzoo.polyforms.engines.search.kernels.stabilizers import (
    StabilizerCache,
    StabilizerEntry,
)
from cython.cimports.polyzoo.shapes.kernels.animal import Animal
from cython.cimports.polyzoo.shapes.kernels.counters import (
    COUNTER_COUNT,
    HOLES,
    PERIMETER,
    SITE_PERIMETER,
    add_cell,
)
from cython.cimports.polyzoo.shapes.kernels.holes import HoleCounter

from polyzoo.shapes.kernels.counters import COUNTERS
from polyzoo.shapes.properties import PROPERTY_REGISTRY, Property, _values

if TYPE_CHECKING:
    from polyzoo.polyforms.engines.search.options import SearchOptions

BOX_BASE = cython.declare(cython.int, _values.BOX_BASE)


def _get_code_source(record: Property) -> int:
    if record.compute_from_stabilizer:
        return FROM_STABILIZER
    if not record.search:
        return FROM_PYTHON
    return FROM_BOX if record.search.counter == "box" else COUNTERS.index(record.search.counter)


class PropertyFilter(Arena):
    """Tracks an animal. Call `try_add_cell` on each new cell before it touches its neighbors."""

    def __init__(self, options: "SearchOptions", animal: Animal) -> None:
        shape_filter = options.shape_filter
        self.options, self.animal = options, animal
        self.min_size, self.max_size = shape_filter.min_size, shape_filter.max_size
        self.holes = HoleCounter(animal, shape_filter.max_size)
        self.bounds = PerimeterBounds(shape_filter.lattice, animal)
        self.stabilizers = StabilizerCache(options, animal)
        self.counters = self.allocate_int_array([0] * (shape_filter.max_size + 1) * COUNTER_COUNT)

        sources = {_get_code_source(record) for record in options.properties}
        self.needs_counters = not sources.isdisjoint(range(HOLES))
        self.needs_holes = HOLES in sources
        self.needs_box = FROM_BOX in sources
        self.needs_stabilizer = FROM_STABILIZER in sources
        self.needs_python = FROM_PYTHON in sources
        self.sources = self.allocate_int_array(
            [_get_code_source(PROPERTY_REGISTRY[name]) for name in options.by]
        )
        self.code_count = len(options.by)

        self.filters = cast(
            pointer[CounterFilter],
            self.allocate(len(shape_filter.properties), sizeof(CounterFilter)),
        )
        self.max_perimeter = self.max_site_perimeter = INT_MAX
        self.allows_any_box = True
        for name in sorted(shape_filter.properties):
            if _get_code_source(PROPERTY_REGISTRY[name]) >= 0:
                self._add_filter(PROPERTY_REGISTRY[name])
            elif _get_code_source(PROPERTY_REGISTRY[name]) == FROM_BOX:
                self._init_boxes(PROPERTY_REGISTRY[name])

        self.max_empty_cells = shape_filter.max_size
        if shape_filter.bounding_box:
            self.max_empty_cells = math.prod(shape_filter.bounding_box) - shape_filter.min_size
        self.prunes = self.needs_counters or self.max_empty_cells < shape_filter.max_size

    def _add_filter(self, record: Property) -> cython.int:
        shape_filter = self.options.shape_filter
        degree = self.animal.native.degree
        max_value = shape_filter.max_size * degree  # no counter exceeds this
        allowed = [shape_filter.allows(record.name, value) for value in range(max_value + 1)]
        values = [value for value, is_allowed in enumerate(allowed) if is_allowed]
        counter_filter = self.filters + self.filter_count
        self.filter_count += 1
        counter_filter.counter = _get_code_source(record)
        counter_filter.allowed = self.allocate_int_array(allowed)
        counter_filter.low = min(values, default=max_value + 1)
        counter_filter.high = max(values, default=-1)
        if record.search and record.search.step:
            counter_filter.prunes = True
            counter_filter.min_step, counter_filter.max_step = record.search.step(degree)
        if counter_filter.counter == PERIMETER and counter_filter.high < max_value:
            self.has_perimeter_bound, self.max_perimeter = True, counter_filter.high
        if counter_filter.counter == SITE_PERIMETER and counter_filter.high < max_value:
            self.has_perimeter_bound, self.max_site_perimeter = True, counter_filter.high
        return 0

    def _init_boxes(self, record: Property) -> cython.int:
        shape_filter = self.options.shape_filter
        requested_boxes = [
            box
            for condition in shape_filter.where
            if condition.name == record.name
            for box in condition.choices
        ]
        boxes = [
            box
            for box in requested_boxes
            if shape_filter.allows(record.name, box) and max(box) <= self.max_size
        ]
        self.allows_any_box, self.box_count = False, len(boxes)
        self.boxes = cast(pointer[int64_t], self.allocate(len(boxes), sizeof(int64_t)))
        for i, box in enumerate(boxes):
            self.boxes[i] = record.values.encode_value(box, shape_filter.lattice)
        return 0

    def try_add_cell(self, parent: pointer[Level]) -> cython.int:
        """Update the counters for the newest cell. Return False if the branch can be pruned.

        `parent` is the level before that cell was added.
        """
        size = self.animal.size
        if self.needs_counters:
            counters = self.counters + size * COUNTER_COUNT
            add_cell(counters - COUNTER_COUNT, counters, self.animal.cells[size - 1])
            if not self._can_reach_ranges(counters):
                return False
            if (
                self.has_perimeter_bound
                and size > 1
                and not self._can_meet_perimeter_bounds(parent)
            ):
                return False
        return (
            self.max_empty_cells >= self.max_size
            or self._count_empty_cells() <= self.max_empty_cells
        )

    def _can_reach_ranges(self, counters: cython.p_int) -> cython.bint:
        min_remaining = max(0, self.min_size - self.animal.size)
        max_remaining = self.max_size - self.animal.size
        for i in range(self.filter_count):
            counter_filter = self.filters + i
            lowest = counters[counter_filter.counter] + min(
                min_remaining * counter_filter.min_step, max_remaining * counter_filter.min_step
            )
            highest = counters[counter_filter.counter] + max_remaining * max(
                0, counter_filter.max_step
            )
            if counter_filter.prunes and (
                lowest > counter_filter.high or highest < counter_filter.low
            ):
                return False
        return True

    def _can_meet_perimeter_bounds(self, parent: pointer[Level]) -> cython.int:
        parent_counters = self.counters + (self.animal.size - 1) * COUNTER_COUNT
        limit = self.max_perimeter
        if self.bounds.bound_perimeter(parent, parent_counters[PERIMETER], limit) > limit:
            return False
        limit = self.max_site_perimeter
        return (
            self.bounds.bound_site_perimeter(parent, parent_counters[SITE_PERIMETER], limit)
            <= limit
        )

    def test_shape(self, max_heights: pointer[Lanes], shape_info: pointer[ShapeInfo]) -> cython.int:
        """Return whether the current shape passes. If so, `shape_info` has its codes."""
        counters = self.counters + self.animal.size * COUNTER_COUNT
        if self.needs_holes:
            counters[HOLES] = self.holes.count(max_heights)
        for i in range(self.filter_count):
            if not self.filters[i].allowed[counters[self.filters[i].counter]]:
                return False
        box: int64_t = self._encode_box() if self.needs_box else 0
        if not self.allows_any_box and not self._is_box_allowed(box):
            return False
        stabilizer_entry: pointer[StabilizerEntry] = cython.NULL
        if self.needs_stabilizer:
            stabilizer_entry = self.stabilizers.get_entry(shape_info)
            if not stabilizer_entry.is_accepted:
                return False
        self._store_codes(shape_info, counters, box, stabilizer_entry)
        return self._evaluate_in_python(shape_info) if self.needs_python else 1

    def _store_codes(
        self,
        shape_info: pointer[ShapeInfo],
        counters: cython.p_int,
        box: int64_t,
        stabilizer_entry: pointer[StabilizerEntry],
    ) -> cython.void:
        for index in range(self.code_count):
            source = self.sources[index]
            if source >= 0:
                shape_info.codes[index] = counters[source]
            elif source == FROM_BOX:
                shape_info.codes[index] = box
            elif source == FROM_STABILIZER:
                shape_info.codes[index] = stabilizer_entry.codes[index]

    def _evaluate_in_python(self, shape_info: pointer[ShapeInfo]) -> cython.int:
        lattice = self.options.shape_filter.lattice
        cells = []
        for i in range(self.animal.size):
            point = self.animal.cells[i].point
            offset = [point.offset[axis] for axis in range(self.animal.native.dimension)]
            cells.append(lattice.make_cell(tuple(offset), point.site))
        codes = self.options.evaluate_cells(cells)
        if codes is None:
            return False
        for index, code in codes.items():
            shape_info.codes[index] = code
        return True

    def _compute_offset_range(self, low: cython.p_int, high: cython.p_int) -> cython.void:
        """Write the minimum and maximum offset along each axis. The root has offset 0."""
        for axis in range(self.animal.native.dimension):
            low[axis] = high[axis] = 0
            for i in range(self.animal.size):
                low[axis] = min(low[axis], self.animal.cells[i].point.offset[axis])
                high[axis] = max(high[axis], self.animal.cells[i].point.offset[axis])

    def _count_empty_cells(self) -> int64_t:
        """Count the cells in the shape's bounding box that precede the root or were skipped."""
        low, high = cython.declare(cython.int[6]), cython.declare(cython.int[6])
        self._compute_offset_range(low, high)
        # The number of cells before the root is its row-major index in the bounding box.
        empty_count: int64_t = 0
        for axis in range(self.animal.native.dimension):
            empty_count = empty_count * (high[axis] - low[axis] + 1) - low[axis]
        for position in range(self.animal.path[self.animal.size - 1]):
            cell = self.animal.untried[position]
            is_empty_and_inside: cython.bint = not cell.filled
            for axis in range(self.animal.native.dimension):
                is_empty_and_inside &= low[axis] <= cell.point.offset[axis] <= high[axis]
            empty_count += is_empty_and_inside
        return empty_count

    def _encode_box(self) -> int64_t:
        """Return the code of the extents, which are already sorted in a canonical orientation."""
        low, high = cython.declare(cython.int[6]), cython.declare(cython.int[6])
        self._compute_offset_range(low, high)
        code: int64_t = 0
        for axis in range(self.animal.native.dimension - 1, -1, -1):
            code = code * BOX_BASE + (high[axis] - low[axis] + 1)
        return code

    def _is_box_allowed(self, box: int64_t) -> cython.bint:
        for i in range(self.box_count):
            if self.boxes[i] == box:
                return True
        return False
