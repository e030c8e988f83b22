"""Measures the work that a job has done, and estimates its total. No result depends on this.

Work is counted in steps. Each stage of a job has its own kind of step, and its own time per step.
"""

from collections import Counter
from typing import override

from polyzoo.execution.units import WorkResult, WorkUnit

HOUR, DAY, YEAR = 3600, 86_400, 31_557_600
PRACTICAL_SECONDS = DAY  # the running time of the smaller job that a hint suggests

# A unit that is below both thresholds is dominated by setup, so its time is not sampled.
MIN_TIMED_WORK = 20_000
MIN_TIMED_SECONDS = 0.25
DEFAULT_SECONDS_PER_STEP = 5e-8  # until a unit has been timed
MAX_ESTIMATED_WORK = 1e30  # estimates may saturate here

type StageCosts = dict[str, tuple[float, float]]  # stage -> (steps, seconds per step)


def get_stage(task_name: str) -> str:
    """Return the first word of `task_name`. Tasks of one stage measure work in the same way."""
    return task_name.partition(" ")[0]


class ProgressCounter:
    """Accumulates the completed work and its time, for each stage of a job."""

    def __init__(self) -> None:
        self.work_by_stage: Counter[str] = Counter()  # completed steps
        self.busy_seconds = 0.0  # summed over the workers
        self.has_consumer = False  # whether the job blocks until its results are read
        self._timings: dict[str, tuple[float, int]] = {}  # stage -> (seconds, steps)

    def add_result(self, unit: WorkUnit, work_result: WorkResult) -> None:
        stage = get_stage(unit.task.name)
        self.work_by_stage[stage] += work_result.work
        self.busy_seconds += work_result.seconds
        is_long = work_result.work >= MIN_TIMED_WORK or work_result.seconds >= MIN_TIMED_SECONDS
        if is_long and work_result.work:
            seconds, work = self._timings.get(stage, (0.0, 0))
            self._timings[stage] = seconds + work_result.seconds, work + work_result.work

    def add_resumed_work(self, work_by_task: Counter[str]) -> None:
        """Add the work of earlier processes, which is keyed by task name."""
        for task_name, work in work_by_task.items():
            self.work_by_stage[get_stage(task_name)] += work

    @property
    def has_timings(self) -> bool:
        """Whether a unit that was long enough to be timed has completed."""
        return bool(self._timings)

    def get_seconds_per_step(self, stage: str) -> float:
        seconds, work = self._timings.get(stage, (0.0, 0))
        return seconds / work if work else DEFAULT_SECONDS_PER_STEP


class WorkEstimator:
    """Estimates the total work of a job. This base class has no estimate: the bar is unbounded."""

    def refine(self, seconds: float) -> None:
        """Improve the estimate, using about `seconds` in total over all calls."""

    def estimate_costs(self, counter: ProgressCounter) -> StageCosts:
        """Return the costs of the entire job, or an empty dictionary if they are unknown."""
        return {}

    def format_hint(self, counter: ProgressCounter, core_count: float) -> str:
        """Return a suffix for the warning, which suggests a job that takes `PRACTICAL_SECONDS`."""
        return ""


class RowCountEstimator(WorkEstimator):
    """For a job with one stage and a known number of colorings, each of which is one step."""

    def __init__(self, row_count: int) -> None:
        self._row_count = float(min(row_count, MAX_ESTIMATED_WORK))

    @override
    def estimate_costs(self, counter: ProgressCounter) -> StageCosts:
        return {
            stage: (self._row_count, counter.get_seconds_per_step(stage))
            for stage in list(counter.work_by_stage)  # a copy, since another thread adds to it
        }

    @override
    def format_hint(self, counter: ProgressCounter, core_count: float) -> str:
        seconds_per_row = max(seconds for _, seconds in self.estimate_costs(counter).values())
        rows_per_day = float(f"{PRACTICAL_SECONDS * core_count / seconds_per_row:.1g}")
        return f"; a day is enough for about {rows_per_day:,.0f} colorings"
