"""Estimates the work of a job, for its progress bar. Nothing here affects a result."""

import math
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import override

from polyzoo.errors import PolyzooError
from polyzoo.execution import Part, Task, create_initial_units
from polyzoo.execution.cancellation import raise_if_cancelled
from polyzoo.execution.estimation import (
    MAX_ESTIMATED_WORK,
    PRACTICAL_SECONDS,
    ProgressCounter,
    StageCosts,
    WorkEstimator,
)
from polyzoo.execution.work_queue import WorkQueue
from polyzoo.polyforms.shape_filter import ShapeFilter

type TaskBuilder = Callable[[int], Sequence[Task]]  # the tasks of a job, given its maximum size

SIZE_STRIDE = 2  # between trial sizes; symmetric shapes form an even and an odd series
FIT_STRIDES = 2  # strides over which the growth rate is measured
FIRST_SIZE = 5
# Regardless of the time budget, trials continue until one does MIN_TRIAL_WORK, or until the next
# would exceed TRIAL_TIMEOUT seconds.
MIN_TRIAL_WORK = 200_000
TRIAL_TIMEOUT = 5
# Work is modeled as size**exponent times an exponential. These exponents fit runs on the catalog.
STAGE_EXPONENTS = {"strip": 3, "half": 2, "kept": -3, "growth": -3}


class SizeEstimator(WorkEstimator):
    """An estimator that can also estimate the costs of smaller sizes."""

    def __init__(self, shape_filter: ShapeFilter, part: Part, build_tasks: TaskBuilder) -> None:
        self.shape_filter, self.part, self.build_tasks = shape_filter, part, build_tasks
        self.spent_seconds = 0.0

    @override
    def refine(self, seconds: float) -> None:
        start = time.monotonic() - self.spent_seconds
        while self.take_sample(seconds - self.spent_seconds):
            self.spent_seconds = time.monotonic() - start

    def take_sample(self, seconds: float) -> bool:
        """Take one more sample unless it would exceed `seconds`, and return whether it did."""
        raise NotImplementedError

    def estimate_costs_at(self, size: int, counter: ProgressCounter) -> StageCosts:
        """Return the costs of all parts of the job, if its maximum size were `size`."""
        raise NotImplementedError

    @override
    def estimate_costs(self, counter: ProgressCounter) -> StageCosts:
        total_costs = self.estimate_costs_at(self.shape_filter.max_size, counter).items()
        return {
            stage: (work / self.part.count, seconds_per_step)
            for stage, (work, seconds_per_step) in total_costs
        }

    @override
    def format_hint(self, counter: ProgressCounter, cores: float) -> str:
        def is_too_long(size: int) -> bool:
            seconds = sum(
                work * seconds_per_step
                for work, seconds_per_step in self.estimate_costs_at(size, counter).values()
            )
            return seconds > PRACTICAL_SECONDS * cores * self.part.count

        upper_bound = 2
        while upper_bound < self.shape_filter.max_size and not is_too_long(upper_bound):
            upper_bound *= 2
        size = bisect_left(
            range(1, min(upper_bound, self.shape_filter.max_size)), True, key=is_too_long
        )
        return f"; the largest size that takes under a day is about {size}"


class ExtrapolatingEstimator(SizeEstimator):
    """Runs the job at small sizes, and extrapolates the work of each stage.

    In a box the growth ends at an unknown size, so there it returns no estimate.
    """

    def __init__(self, shape_filter: ShapeFilter, part: Part, build_tasks: TaskBuilder) -> None:
        super().__init__(shape_filter, part, build_tasks)
        self.size = FIRST_SIZE + (shape_filter.max_size - FIRST_SIZE) % SIZE_STRIDE - SIZE_STRIDE
        self.counters: list[ProgressCounter] = []
        self.next_trial_seconds = math.inf if shape_filter.bounding_box else 0.0

    @override
    def take_sample(self, seconds: float) -> bool:
        has_enough_data = (
            len(self.counters) > FIT_STRIDES
            and self.counters[-1].work_by_stage.total() > MIN_TRIAL_WORK
        )
        if self.next_trial_seconds > (seconds if has_enough_data else TRIAL_TIMEOUT):
            return False
        if self.size + 2 * SIZE_STRIDE > self.shape_filter.max_size:
            return False
        self.next_trial_seconds = math.inf
        with suppress(PolyzooError):
            start = time.thread_time()  # CPU time, so that system load does not end trials
            self.counters.append(self._run_trial(self.size + SIZE_STRIDE))
            self.size += SIZE_STRIDE
            costs = self.estimate_costs_at(self.size + SIZE_STRIDE, ProgressCounter()).values()
            work_seconds = sum(work * seconds_per_step for work, seconds_per_step in costs)
            self.next_trial_seconds = time.thread_time() - start + work_seconds
        return True

    @override
    def estimate_costs_at(self, size: int, counter: ProgressCounter) -> StageCosts:
        stages = +self.counters[-1].work_by_stage if len(self.counters) > 1 else ()
        return {
            stage: (self._extrapolate_work(size, stage), counter.get_seconds_per_step(stage))
            for stage in stages
        }

    def _extrapolate_work(self, size: int, stage: str) -> float:
        work_amounts = [
            counter.work_by_stage[stage]
            for counter in self.counters[-1 - FIT_STRIDES :]
            if counter.work_by_stage[stage]
        ]
        power = STAGE_EXPONENTS.get(stage, 0)
        size_difference = SIZE_STRIDE * (len(work_amounts) - 1)
        polynomial_growth = power * math.log(self.size / (self.size - size_difference))
        log_growth = math.log(work_amounts[-1] / work_amounts[0]) - polynomial_growth
        exponent = log_growth / (size_difference or 1) * (size - self.size)
        exponent += power * math.log(size / self.size)
        return work_amounts[-1] * math.exp(min(exponent, math.log(MAX_ESTIMATED_WORK)))

    def _run_trial(self, size: int) -> ProgressCounter:
        counter = ProgressCounter()
        for unit, result in WorkQueue(create_initial_units(self.build_tasks(size))).run_inline():
            raise_if_cancelled()
            counter.add_result(unit, result)
        return counter
