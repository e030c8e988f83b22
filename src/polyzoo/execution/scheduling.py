"""Submits units to an executor: in order for listings, and in any order for counts."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass
from itertools import islice
from queue import SimpleQueue

from polyzoo.execution.units import CompletedUnit, WorkResult, WorkUnit, run_time_slice
from polyzoo.execution.work_queue import WorkQueue

# Bounds the memory of results that are complete but not yet next in order.
UNREAD_RESULTS_PER_WORKER = 12

# A time slice grows with the number of workers, so that about 50 slices end per second.
SLICE_SECONDS_PER_WORKER = 0.02
MIN_SLICE_SECONDS = 0.25
MAX_SLICE_SECONDS = 20.0
# While some workers are idle, slices are shortened by this factor, to distribute work sooner.
IDLE_SLICE_FACTOR = 0.1
MAX_UNITS_PER_SLICE = 64  # initial units; their descendants are not counted


@dataclass(eq=False)
class _QueueEntry:
    unit: WorkUnit
    future: Future[WorkResult] | None = None  # None until the unit is submitted


class OrderedScheduler:
    """Yields results in the order of a sequential run. Units nearest the front start first."""

    def __init__(self, units: Iterable[WorkUnit], executor: Executor, worker_count: int) -> None:
        self._entries = [_QueueEntry(unit) for unit in units]
        self._executor = executor
        self._worker_count = worker_count
        self._running: dict[Future[WorkResult], _QueueEntry] = {}
        self._unread_count = 0  # units that were submitted, and whose results are not yet yielded

    def __iter__(self) -> Iterator[CompletedUnit]:
        try:
            while self._entries:
                self._submit_units()
                first_future = self._entries[0].future
                if first_future is None or first_future in self._running:
                    self._collect_results()
                else:
                    self._unread_count -= 1
                    yield self._entries.pop(0).unit, first_future.result()
        finally:
            for future in self._running:
                future.cancel()

    def _submit_units(self) -> None:
        """Keep one unit queued behind each running one, so that no worker waits for this thread."""
        capacity = min(
            2 * self._worker_count - len(self._running),
            UNREAD_RESULTS_PER_WORKER * self._worker_count - self._unread_count,
        )
        if self._entries[0].future is None:  # the consumer is blocked on this unit
            capacity = max(capacity, 1)
        unsubmitted = (entry for entry in self._entries if entry.future is None)
        for entry in islice(unsubmitted, max(capacity, 0)):
            entry.future = self._executor.submit(entry.unit.run)
            self._running[entry.future] = entry
            self._unread_count += 1

    def _collect_results(self) -> None:
        """Wait until a unit completes, and insert its remaining units directly after it."""
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            index = self._entries.index(self._running.pop(future)) + 1
            self._entries[index:index] = map(_QueueEntry, future.result().remaining_units)


class UnorderedScheduler:
    """Drains a `WorkQueue`, and yields results as they complete.

    If `is_remote`, each call to the executor is a time slice instead of a single unit.
    """

    def __init__(
        self, queue: WorkQueue, executor: Executor, worker_count: int, is_remote: bool
    ) -> None:
        self._queue = queue
        self._executor = executor
        self._worker_count = worker_count
        self._is_remote = is_remote

    def __iter__(self) -> Iterator[CompletedUnit]:
        if self._is_remote:
            max_calls = 2 * self._worker_count  # the next call is in transit during the current one
        elif self._worker_count > 1:
            max_calls = self._worker_count + 1  # the first thread to finish need not wait
        else:
            max_calls = 1
        running: dict[Future[list[WorkResult]], list[WorkUnit]] = {}
        completed_futures: SimpleQueue[Future[list[WorkResult]]] = SimpleQueue()
        try:
            while self._queue or running:
                while len(running) < max_calls and (unit := self._queue.pop()):
                    future, units = self._submit_call(unit, max_calls - len(running))
                    running[future] = units
                    future.add_done_callback(completed_futures.put)
                future = completed_futures.get()
                yield from self._complete_call(running.pop(future), future.result())
        finally:
            for future in running:
                future.cancel()

    def _submit_call(
        self, unit: WorkUnit, capacity: int
    ) -> tuple[Future[list[WorkResult]], list[WorkUnit]]:
        """Submit a call that starts with `unit`, and return its future and all of its units.

        `capacity` is the number of calls that can still be submitted, including this one.
        """
        if not self._is_remote:
            return self._executor.submit(lambda: [unit.run()]), [unit]
        seconds = SLICE_SECONDS_PER_WORKER * self._worker_count
        seconds = min(max(MIN_SLICE_SECONDS, seconds), MAX_SLICE_SECONDS)
        ready_count = len(self._queue) + 1
        if ready_count < capacity:
            seconds *= IDLE_SLICE_FACTOR
        batch_size = min(MAX_UNITS_PER_SLICE, math.ceil(ready_count / (capacity + 1)))
        units = [unit]
        while len(units) < batch_size and (next_unit := self._queue.pop()):
            units.append(next_unit)
        return self._executor.submit(run_time_slice, units, seconds), units

    def _complete_call(
        self, units: list[WorkUnit], work_results: list[WorkResult]
    ) -> Iterator[CompletedUnit]:
        self._queue.requeue(units[len(work_results) :])
        for unit, work_result in zip(units, work_results, strict=False):
            yield from self._queue.complete(unit, work_result)
