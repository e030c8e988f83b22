r"""The work queue: holds the pending units of a count, and decides which one runs next.

A scheduler calls `pop` for a unit, runs it on any worker, and passes the result to `complete`,
which pushes the units that remain of it. The count is finished when the queue is empty and no unit
is running. Only the scheduling thread uses the queue, so it has no lock.

Order. The queue is last in, first out. The tree of units is thus traversed depth first, which keeps
the number of pending units, and with it the checkpoint, small.

Barriers. The units of most tasks are independent. Those of a `ShardedTask` run in phases. Each
ends a phase with a state that is *at a barrier*, and has one chunk of output for each shard of the
next phase. The queue sets such a unit aside. Once the task has no other unit queued or running, the
queue *repartitions* it: chunk i of every blocked unit goes to shard i, and each non-empty shard
becomes a new unit. This is the shuffle of MapReduce.

    unit A -> [a0, a1, a2] \                 / shard 0: [a0, b0] -> unit
                            barrier, shuffle - shard 1: [a1, b1] -> unit
    unit B -> [b0, b1, b2] /                 \ shard 2: [a2, b2] -> unit

Memory. The states of sharded tasks can take gigabytes, so the queue tracks their size. Above a
threshold it runs only the task that has the most bytes, so that no other task grows meanwhile.
Above `memory_limit` it raises `MemoryLimitError`.

docs/internals/execution.md describes the surrounding design.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, cast

from polyzoo.errors import MemoryLimitError
from polyzoo.execution.units import CompletedUnit, ShardedTask, WorkResult, WorkUnit

# Once the states of all sharded tasks together exceed this many bytes per worker, or half of
# `memory_limit`, only the largest task runs, so that it finishes and releases its states.
THROTTLE_BYTES_PER_WORKER = 1 << 26


class WorkQueue:
    """A LIFO queue of work units, with barriers and a memory limit for sharded tasks.

    Args:
        units: The initial units. The first is popped first.
        worker_count: The number of units that run concurrently.
        memory_limit: The maximum total size of the states of sharded tasks, in bytes.
        repartition: Whether to release barriers. It is false in an exchange, where other parts
            hold most of a task's states. Blocked units then stay blocked, and no task is
            throttled, since the round ends only when every task is at its barrier.
    """

    def __init__(
        self,
        units: Iterable[WorkUnit],
        worker_count: int = 1,
        memory_limit: float = math.inf,
        repartition: bool = True,
    ) -> None:
        self._ready_units: list[WorkUnit] = []  # a stack
        self._memory_limit, self._repartition = memory_limit, repartition
        throttle_bytes = min(memory_limit / 2, worker_count * THROTTLE_BYTES_PER_WORKER)
        self._throttle_bytes = throttle_bytes if repartition else math.inf
        # These are keyed by task name, and cover only sharded tasks.
        self._blocked_units: dict[str, list[WorkUnit]] = {}  # at the barrier
        self._active_counts: Counter[str] = Counter()  # units that are ready or running
        self._state_bytes: Counter[str] = Counter()  # of blocked, ready and running units
        self._push(units)

    def __len__(self) -> int:
        """Return the number of ready units, which excludes blocked and running ones."""
        return len(self._ready_units)

    def pop(self) -> WorkUnit | None:
        """Remove and return the next unit, or None if none can start before another completes."""
        if self._state_bytes.total() <= self._throttle_bytes:
            return self._ready_units.pop() if self._ready_units else None
        ((largest_task_name, _),) = self._state_bytes.most_common(1)
        for index in reversed(range(len(self._ready_units))):
            if self._ready_units[index].task.name == largest_task_name:
                return self._ready_units.pop(index)
        return None

    def requeue(self, units: list[WorkUnit]) -> None:
        """Put back units that were popped but not started."""
        self._ready_units.extend(reversed(units))

    def complete(self, unit: WorkUnit, work_result: WorkResult) -> Iterator[CompletedUnit]:
        """Replace a popped `unit` with its remaining units. This has no effect until iterated.

        Yields:
            `(unit, work_result)`, and then the output of `release_barriers`.

        Raises:
            MemoryLimitError: The states of the sharded tasks exceed `memory_limit`.
        """
        self._push(work_result.remaining_units)
        if isinstance(unit.task, ShardedTask):
            self._active_counts[unit.task.name] -= 1
            self._state_bytes[unit.task.name] -= unit.state_bytes
        yield unit, work_result
        if (total_bytes := self._state_bytes.total()) > self._memory_limit:
            raise MemoryLimitError(
                f"pending states take {total_bytes:,} bytes; the limit is {self._memory_limit:,}"
            )
        yield from self.release_barriers()

    def release_barriers(self) -> Iterator[CompletedUnit]:
        """Repartition each task whose units are all blocked, and queue its new shards.

        Yields:
            For each such task, a synthetic result without sums that replaces the blocked units
            with the shards. The checkpoint thus records a repartition like any other unit.
        """
        if not self._repartition:
            return
        for name in [name for name in self._blocked_units if not self._active_counts[name]]:
            first_unit, *other_units = self._blocked_units.pop(name)
            shard_units = _repartition_shards([first_unit, *other_units])
            self._state_bytes[name] = 0
            self._push(shard_units)
            yield first_unit, WorkResult({}, shard_units, merged_units=other_units)

    def run_inline(self) -> Iterator[CompletedUnit]:
        """Run units on the calling thread, as their results are requested."""
        yield from self.release_barriers()
        while unit := self.pop():
            yield from self.complete(unit, unit.run())

    def _push(self, units: Iterable[WorkUnit]) -> None:
        for unit in reversed(list(units)):
            if isinstance(unit.task, ShardedTask):
                name = unit.task.name
                self._state_bytes[name] += unit.state_bytes
                if unit.is_blocked:
                    self._blocked_units.setdefault(name, []).append(unit)
                    continue
                self._active_counts[name] += 1
            self._ready_units.append(unit)


class BarrierData(NamedTuple):
    """The output of one task's blocked units, grouped by destination shard."""

    barrier_key: list[Any]
    shards: list[list[bytes]]  # the non-empty chunks of each shard


def group_by_shard(states: Sequence[Sequence[Any]]) -> BarrierData:
    """Transpose `states`, which are all at one barrier, into a list of chunks for each shard."""
    barrier_key = [field for field in states[0] if not isinstance(field, bytes)]
    columns = zip(*(state[len(barrier_key) :] for state in states), strict=True)
    return BarrierData(barrier_key, [[chunk for chunk in column if chunk] for column in columns])


def _repartition_shards(blocked_units: list[WorkUnit]) -> list[WorkUnit]:
    """Return a unit for each non-empty shard, largest first, so that workers finish together."""
    task = cast(ShardedTask, blocked_units[0].task)
    barrier_key, shards = group_by_shard([unit.state for unit in blocked_units])
    sizes = [sum(map(len, chunks)) for chunks in shards]
    return [
        WorkUnit(task, task.build_shard_state(barrier_key, shards[index], sizes))
        for index in sorted(range(len(shards)), key=sizes.__getitem__, reverse=True)
        if sizes[index]
    ]
