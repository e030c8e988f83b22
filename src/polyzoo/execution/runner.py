"""Runs work units: first on the calling thread, then on a thread pool or the user's executor."""

import math
import os
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, override

from polyzoo.errors import validate_int
from polyzoo.execution.cancellation import set_cancel_event
from polyzoo.execution.estimation import ProgressCounter, WorkEstimator
from polyzoo.execution.parts import Part, PartLike
from polyzoo.execution.progress import ProgressMonitor
from polyzoo.execution.units import CompletedUnit, WorkUnit
from polyzoo.execution.work_queue import WorkQueue

if TYPE_CHECKING:
    from concurrent.futures import Executor

# The time on the calling thread before a thread pool starts. Small jobs are faster without one.
INLINE_SECONDS = 0.004
# A count with one worker also moves to a thread, so that the main thread can handle Ctrl-C.
SINGLE_WORKER_INLINE_SECONDS = 0.5


def _count_cores() -> int:
    """Return the number of cores that this process may use, which Slurm may restrict."""
    return os.process_cpu_count() or 1


def _count_workers(executor: Any) -> int:
    """Read the private attributes of Dask and the standard library; `Executor` has no such API."""
    if hasattr(executor, "_client"):
        return max(1, sum(executor._client.nthreads().values()))
    return getattr(executor, "_max_workers", None) or _count_cores()


class Runner:
    """Runs work units according to the options `jobs`, `executor`, `progress` and `part`."""

    def __init__(
        self,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
        part: PartLike | None = None,
    ) -> None:
        if jobs is None:
            jobs = _count_cores() if executor is None else _count_workers(executor)
        self.jobs = validate_int(jobs, "jobs")
        self.executor = executor
        self.progress = progress
        self.part = Part.from_argument(part)
        self._counter = ProgressCounter()

    @property
    def jobs_per_machine(self) -> int:
        """The number of units that share one machine's memory. Workers are assumed identical."""
        return min(self.jobs, _count_cores()) if self.executor else self.jobs

    @contextmanager
    def monitor_progress(
        self, title: str, create_estimator: Callable[[], WorkEstimator]
    ) -> Iterator[ProgressCounter]:
        """Count the work that runs in the block, and display it if `progress` is set."""
        self._counter = ProgressCounter()
        with (
            ProgressMonitor(title, create_estimator, self.jobs, self._counter)
            if self.progress
            else nullcontext()
        ):
            yield self._counter

    def run_ordered(self, units: Iterable[WorkUnit]) -> Iterator[Any]:
        """Yield the `result` of `units` and of all their descendants, in depth-first order."""
        self._counter.has_consumer = True
        stack = list(units)[::-1]
        yield from self._run_stack_inline(stack, INLINE_SECONDS if self.jobs > 1 else math.inf)
        if stack:
            from polyzoo.execution.scheduling import OrderedScheduler

            with self._open_executor(self.jobs) as executor:
                for unit, work_result in OrderedScheduler(stack[::-1], executor, self.jobs):
                    self._counter.add_result(unit, work_result)
                    yield work_result.result

    def run_unordered(
        self,
        units: Iterable[WorkUnit],
        skip_inline: bool = False,
        memory_limit: float = math.inf,
        thread_count: int | None = None,
        repartition: bool = True,
    ) -> Generator[CompletedUnit]:
        """Run the `units` of a count and all their descendants, and yield each as it completes.

        Args:
            units: The initial units.
            skip_inline: Whether the count continues earlier work. No unit then runs on the calling
                thread, since the first may be long and would delay Ctrl-C.
            memory_limit: See `WorkQueue`.
            thread_count: Overrides `jobs` if there is no executor.
            repartition: See `WorkQueue`.
        """
        worker_count = self.jobs if self.executor or thread_count is None else thread_count
        queue = WorkQueue(units, worker_count, memory_limit, repartition)
        for unit, work_result in self._drain_queue(queue, worker_count, skip_inline):
            self._counter.add_result(unit, work_result)
            yield unit, work_result

    def _drain_queue(
        self, queue: WorkQueue, worker_count: int, skip_inline: bool
    ) -> Iterator[CompletedUnit]:
        yield from queue.release_barriers()
        if not skip_inline and self.executor is None:
            seconds = INLINE_SECONDS if worker_count > 1 else SINGLE_WORKER_INLINE_SECONDS
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline and (unit := queue.pop()):
                yield from queue.complete(unit, unit.run())
        if queue:
            from polyzoo.execution.scheduling import UnorderedScheduler

            is_remote = self.executor is not None
            with self._open_executor(worker_count) as executor:
                yield from UnorderedScheduler(queue, executor, worker_count, is_remote)

    def _run_stack_inline(self, stack: list[WorkUnit], seconds: float) -> Iterator[Any]:
        """Run units from `stack` on the calling thread for about `seconds`; yield their results."""
        deadline = time.monotonic() + seconds
        while stack and self.executor is None and time.monotonic() < deadline:
            unit = stack.pop()
            work_result = unit.run()
            stack.extend(reversed(work_result.remaining_units))
            self._counter.add_result(unit, work_result)
            yield work_result.result

    @contextmanager
    def _open_executor(self, thread_count: int) -> Iterator[Executor]:
        """Yield the user's executor, or a thread pool whose units are cancelled on exit."""
        if self.executor is not None:
            yield self.executor
            return
        from concurrent.futures import ThreadPoolExecutor

        cancel_event, has_failed = threading.Event(), False
        pool = ThreadPoolExecutor(thread_count, "polyzoo", set_cancel_event, (cancel_event,))
        try:
            yield pool
        except Exception:
            has_failed = True  # the exception handler may need the memory of the running units
            raise
        finally:
            cancel_event.set()
            pool.shutdown(wait=has_failed, cancel_futures=True)


class PreviewRunner(Runner):
    """Truncates a listing after a few units, since a search can take years between two members."""

    EXTRA_UNIT_COUNT = 4  # in addition to the number of initial units

    def __init__(self) -> None:
        super().__init__(jobs=1)
        self.is_truncated = False

    @override
    def run_ordered(self, units: Iterable[WorkUnit]) -> Iterator[Any]:
        units = list(units)
        if self.is_truncated:
            return
        for completed_count, result in enumerate(super().run_ordered(units), 1):
            yield result
            if completed_count == len(units) + self.EXTRA_UNIT_COUNT:
                self.is_truncated = True
                return
