"""Estimates the work of a count in boxes. Nothing here affects a result.

The work is exponential in the cells of a cross-section. The request is therefore run in small boxes
of increasing width, and the growth rate is extrapolated to the requested box.
"""

import math
import time
from contextlib import suppress
from dataclasses import replace
from typing import override

from polyzoo.counting.engines import RunConfig
from polyzoo.errors import PolyzooError
from polyzoo.execution import create_initial_units
from polyzoo.execution.cancellation import raise_if_cancelled
from polyzoo.execution.estimation import (
    MAX_ESTIMATED_WORK,
    PRACTICAL_SECONDS,
    ProgressCounter,
    StageCosts,
    WorkEstimator,
)
from polyzoo.execution.parts import SINGLE_PART
from polyzoo.execution.work_queue import WorkQueue
from polyzoo.polyforms.engines.transfer_matrix.box_terms import build_box_terms, compute_max_box
from polyzoo.polyforms.request import PolyformCountRequest

STAGE = "box"
# Until a trial has had this much work, the next may take up to this many seconds.
MIN_TRIAL_WORK, TRIAL_TIME_BUDGET = 100_000, 3
WORK_EXPONENT = 2  # besides the exponential, the work grows as about this power of the section


class BoxWorkEstimator(WorkEstimator):
    def __init__(self, request: PolyformCountRequest, config: RunConfig) -> None:
        self._request, self._config = request, config
        self._box = compute_max_box(request)
        self._sections = _build_section_sequence(self._box[:-1])
        self._trial_work: list[float] = []  # for each of the sections, scaled to the real length
        self._last_work, self._last_seconds, self._spent_seconds = 0, 0.0, 0.0

    @override
    def refine(self, seconds: float) -> None:
        while len(self._trial_work) < len(self._sections) - 1:
            allowed_seconds = (
                seconds - self._spent_seconds
                if self._last_work > MIN_TRIAL_WORK
                else TRIAL_TIME_BUDGET
            )
            if 5 * self._last_seconds > allowed_seconds:
                return
            start, self._last_seconds = time.thread_time(), math.inf
            with suppress(PolyzooError):
                self._run_trial(self._sections[len(self._trial_work)])
                self._last_seconds = time.thread_time() - start
                self._spent_seconds += self._last_seconds

    @override
    def estimate_costs(self, counter: ProgressCounter) -> StageCosts:
        if len(self._trial_work) < 3:
            return {}
        work = self._extrapolate_work(self._sections[-1]) / self._config.part.count
        return {STAGE: (work, counter.get_seconds_per_step(STAGE))}

    @override
    def format_hint(self, counter: ProgressCounter, cores: float) -> str:
        max_work = (
            PRACTICAL_SECONDS
            * cores
            * self._config.part.count
            / counter.get_seconds_per_step(STAGE)
        )
        sections = [
            section for section in self._sections if self._extrapolate_work(section) <= max_work
        ]
        widest = "x".join(map(str, sections[-1] if sections else self._sections[0]))
        return f"; ignoring memory, the widest box that takes under a day is about {widest} across"

    def _run_trial(self, section: tuple[int, ...]) -> None:
        """Count in a box with this `section`. The size is scaled too, to keep pruning similar."""
        shape_filter, longest = self._request.shape_filter, self._box[-1]
        length = min(longest, 2 * section[-1])
        box = (*section, length)
        size = math.prod(box)
        if shape_filter.max_feasible_size < math.prod(self._box):
            size = min(
                size, max(sum(box), shape_filter.max_feasible_size * section[-1] // self._box[-2])
            )
        where = tuple(condition for condition in shape_filter.where if condition.name != "box")
        shape_filters = tuple(
            replace(original, min_size=1, max_size=size, box=box, where=where)
            for original in self._request.shape_filters
        )
        terms = build_box_terms(
            replace(self._request, shape_filters=shape_filters),
            replace(self._config, part=SINGLE_PART),
        )
        work = 0
        for _, result in WorkQueue(create_initial_units(term.task for term in terms)).run_inline():
            raise_if_cancelled()
            work += result.work
        self._last_work = work
        self._trial_work.append(max(1, work) * longest / length)

    def _extrapolate_work(self, section: tuple[int, ...]) -> float:
        # Two trials back, since odd and even widths differ in their symmetries.
        last = len(self._trial_work) - 1
        previous_cells, last_cells = (math.prod(self._sections[i]) for i in (last - 2, last))
        log_growth = math.log(
            self._trial_work[last] / self._trial_work[last - 2]
        ) - WORK_EXPONENT * math.log(last_cells / previous_cells)
        cells = math.prod(section)
        exponent = log_growth / (last_cells - previous_cells) * (
            cells - last_cells
        ) + WORK_EXPONENT * math.log(cells / last_cells)
        return self._trial_work[last] * math.exp(min(exponent, math.log(MAX_ESTIMATED_WORK)))


def _build_section_sequence(section: tuple[int, ...]) -> list[tuple[int, ...]]:
    """Return the cross-sections from one cell to `section`, always extending the shortest side."""
    sections = [(1,) * len(section)]
    while sections[-1] != section:
        sides = list(sections[-1])
        growing = [axis for axis in reversed(range(len(sides))) if sides[axis] < section[axis]]
        sides[min(growing, key=sides.__getitem__)] += 1
        sections.append(tuple(sides))
    return sections
