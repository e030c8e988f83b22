"""Exact sampling by index into a listing.

A first pass records how many shapes each work unit produces, and stores no shapes. Units are
deterministic, so those that contain the sampled indices are then run again. The cost is at most two
listings.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from polyzoo.counting.sampling import SampleRequest
from polyzoo.execution import Runner, Task, WorkUnit, create_initial_units
from polyzoo.execution.estimation import ProgressCounter, WorkEstimator
from polyzoo.execution.parts import SINGLE_PART
from polyzoo.polyforms.engines.catalog import select_enumerating_engine
from polyzoo.polyforms.engines.search.kernels.sinks import KeyLineSink
from polyzoo.polyforms.shape_filter import ShapeFilter
from polyzoo.shapes import Shape

# A listing is abandoned when its work exceeds the budget by this factor.
WORK_OVERRUN_FACTOR = 2


@dataclass(frozen=True)
class _ListingWrapperTask:
    """Base class of tasks that run the units of `listing_task` and reduce their output."""

    listing_task: Task

    @property
    def name(self) -> str:
        return self.listing_task.name

    def is_valid_state(self, state: Any) -> bool:
        return False  # a sample has no checkpoint


@dataclass(frozen=True)
class _LineCountTask(_ListingWrapperTask):
    """Each result is a unit of the listing, its line count, and its work."""

    def run_unit(self, state: Any) -> tuple[tuple[WorkUnit, int, int], Sequence[Any], int]:
        lines, remaining_states, work = self.listing_task.run_unit(state)
        result = WorkUnit(self.listing_task, state), lines.count(b"\n"), work
        return result, remaining_states, work


@dataclass(frozen=True)
class _LineSelectionTask(_ListingWrapperTask):
    """Runs one unit without its successors, and returns the lines at `line_indices`."""

    line_indices: tuple[int, ...]

    def run_unit(self, state: Any) -> tuple[list[bytes], Sequence[Any], int]:
        block, _, work = self.listing_task.run_unit(state)
        lines = block.split()
        return [lines[index] for index in self.line_indices], [], work


class ListingSampler:
    """Indexes the shapes of a filter from 0, in the order of `polyzoo list`."""

    def __init__(self, shape_filter: ShapeFilter, runner: Runner) -> None:
        self.shape_filter, self.runner = shape_filter, runner
        self.engine = select_enumerating_engine(shape_filter)
        self.units: list[WorkUnit] = []
        self.start_indices = [0]  # of each unit's first shape, followed by the total count
        self.min_work = self._estimate_work()

    def count_within_budget(self, max_work: float) -> bool:
        """Run the counting pass, and return False if it would far exceed `max_work`."""
        if self.min_work > max_work:
            return False
        shape_filter = self.shape_filter
        tasks = [
            _LineCountTask(task)
            for size in range(shape_filter.min_size, shape_filter.max_feasible_size + 1)
            for task in self.engine.build_listing_tasks(
                shape_filter.select_size(size), KeyLineSink, SINGLE_PART
            )
        ]
        self.units, self.start_indices = [], [0]
        total_work = 0
        with self.runner.monitor_progress("listing", self._create_estimator):
            for unit, shape_count, work in self.runner.run_ordered(create_initial_units(tasks)):
                total_work += work
                if total_work > WORK_OVERRUN_FACTOR * max_work:
                    self.min_work = total_work
                    return False
                if shape_count:
                    self.units.append(unit)
                    self.start_indices.append(self.start_indices[-1] + shape_count)
        return True

    def draw_sample(self, request: SampleRequest) -> list[Shape]:
        total, random = self.start_indices[-1], request.create_rng("listing")
        if request.repeats and total:
            return self.get_shapes_at([random.randrange(total) for _ in range(request.sample_size)])
        return self.get_shapes_at(random.sample(range(total), min(total, request.sample_size)))

    def get_shapes_at(self, indices: Sequence[int]) -> list[Shape]:
        by_unit: dict[int, list[int]] = defaultdict(list)
        for index in sorted(set(indices)):
            by_unit[bisect_right(self.start_indices, index) - 1].append(index)
        selection_units = []
        for unit_index, indices_in_unit in by_unit.items():
            unit, start = self.units[unit_index], self.start_indices[unit_index]
            task = _LineSelectionTask(unit.task, tuple(index - start for index in indices_in_unit))
            selection_units.append(WorkUnit(task, unit.state))
        lattice = self.shape_filter.lattice
        prefix_length = len(f"{lattice.name}_")
        shapes_by_index = {}
        with self.runner.monitor_progress("sampling", WorkEstimator):
            results = self.runner.run_ordered(selection_units)
            for indices_in_unit, keys in zip(by_unit.values(), results, strict=True):
                for index, key in zip(indices_in_unit, keys, strict=True):
                    shapes_by_index[index] = Shape(lattice, key.decode()[prefix_length:])
        return [shapes_by_index[index] for index in indices]

    def _create_estimator(self) -> WorkEstimator:
        return self.engine.create_listing_estimator(self.shape_filter, KeyLineSink, SINGLE_PART)

    def _estimate_work(self) -> float:
        if self.shape_filter.max_feasible_size < self.shape_filter.min_size:
            return 0
        estimator = self._create_estimator()
        estimator.refine(0)  # a zero time budget makes the estimate machine-independent
        if costs := estimator.estimate_costs(ProgressCounter()):
            return sum(work for work, _ in costs.values())
        return self.engine.estimate_visits(self.shape_filter)
