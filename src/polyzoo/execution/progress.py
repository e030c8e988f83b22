"""A background thread that displays a job's progress, and warns if the job is impractically long.

Nothing is imported, estimated or displayed until the job has run for `START_DELAY`.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from polyzoo.execution.cancellation import UnitCancelledError, set_cancel_event
from polyzoo.execution.estimation import DAY, HOUR, YEAR, ProgressCounter, WorkEstimator
from polyzoo.execution.progress_bar import ProgressBar, select_bar_class

# In seconds.
START_DELAY = 1.0
HEADLESS_START_DELAY = 3.0  # without a terminal or a notebook, only the warning is printed
REFRESH_INTERVAL = 0.25
WARNING_THRESHOLD = 30 * DAY
# The estimator may use an initial number of seconds, plus a fraction of the elapsed time.
INITIAL_ESTIMATION_SECONDS = 0.2
ESTIMATION_TIME_FRACTION = 0.02


class TimeEstimate(NamedTuple):
    completed_fraction: float
    remaining_seconds: float


class ProgressMonitor:
    """A context manager that monitors the job in its block."""

    def __init__(
        self,
        title: str,
        create_estimator: Callable[[], WorkEstimator],
        worker_count: int,
        counter: ProgressCounter,
    ) -> None:
        self._counter, self._title, self._worker_count = counter, title, worker_count
        self._start_time, self._stop_event = time.monotonic(), threading.Event()
        self._display_lock = threading.Lock()
        self._bar: ProgressBar | None = None
        self._thread = threading.Thread(target=self._run_loop, args=[create_estimator], daemon=True)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._stop_event.set()
        with self._display_lock:
            if self._bar:
                self._bar.close()
        self._thread.join(REFRESH_INTERVAL)

    def estimate_remaining_time(self, estimator: WorkEstimator) -> TimeEstimate | None:
        """Return None if `estimator` has no estimate, or if the job has already exceeded it."""
        spent = remaining = 0.0  # CPU seconds
        for stage, (work, seconds_per_step) in estimator.estimate_costs(self._counter).items():
            completed_work = self._counter.work_by_stage[stage]
            spent += seconds_per_step * completed_work
            remaining += seconds_per_step * max(work - completed_work, 0)
        if remaining > spent / 1000:
            return TimeEstimate(
                spent / (spent + remaining), remaining / self._estimate_busy_cores()
            )
        return None

    def _estimate_busy_cores(self) -> float:
        """Return the mean number of busy workers, measured from completed units only."""
        if not self._counter.has_timings:
            return self._worker_count
        busy_cores = self._counter.busy_seconds / (time.monotonic() - self._start_time)
        # A listing blocks on its consumer, but a count always has a running unit.
        return busy_cores if self._counter.has_consumer else max(1, busy_cores)

    def _run_loop(self, create_estimator: Callable[[], WorkEstimator]) -> None:
        set_cancel_event(self._stop_event)
        bar_class = select_bar_class()
        if self._stop_event.wait(START_DELAY if bar_class else HEADLESS_START_DELAY):
            return
        with suppress(UnitCancelledError):
            estimator, has_warned = create_estimator(), False
            while True:
                elapsed = time.monotonic() - self._start_time
                estimator.refine(INITIAL_ESTIMATION_SECONDS + ESTIMATION_TIME_FRACTION * elapsed)
                estimate = self.estimate_remaining_time(estimator)
                if estimate and estimate.remaining_seconds > WARNING_THRESHOLD and not has_warned:
                    hint = estimator.format_hint(self._counter, self._estimate_busy_cores())
                    self._print_warning(estimate.remaining_seconds, hint)
                    has_warned = True
                if bar_class:
                    self._update_bar(self._bar or bar_class(self._title), estimate)
                elif has_warned or self._counter.has_timings:
                    return
                if self._stop_event.wait(REFRESH_INTERVAL):
                    return

    def _print_warning(self, seconds: float, hint: str) -> None:
        line = f"polyzoo: warning: this will take {format_duration(seconds)}{hint}"
        with self._lock_display():
            if self._bar:
                self._bar.print_above(line)
            elif sys.stderr:  # if it is None, `print` writes to standard output
                print(line, file=sys.stderr, flush=True)

    def _update_bar(self, bar: ProgressBar, estimate: TimeEstimate | None) -> None:
        with self._lock_display():
            self._bar = bar
            if estimate:
                status = f"{format_duration(estimate.remaining_seconds)} left"
                bar.show(estimate.completed_fraction, status)
            else:
                bar.show(None, "")

    @contextmanager
    def _lock_display(self) -> Iterator[None]:
        """Hold the display lock, or raise `UnitCancelledError` if the job has ended."""
        with self._display_lock:
            if self._stop_event.is_set():
                raise UnitCancelledError
            yield


def format_duration(seconds: float) -> str:
    """Format a duration with at most two significant digits.

    >>> format_duration(200), format_duration(4e10)
    ('about 3 minutes', 'about 1,300 years')
    """
    if seconds > 1e9 * YEAR:
        return "over a billion years"
    units = {"years": YEAR, "days": DAY, "hours": HOUR, "minutes": 60}
    name = next((name for name, length in units.items() if seconds >= 2 * length), "seconds")
    return f"about {max(2, float(f'{seconds / units.get(name, 1):.2g}')):,.0f} {name}"
