"""Tasks, and the work units in which they run.

The size of a search tree is unknown in advance, so work is split dynamically. A unit runs until it
has spent a fixed budget of steps or of output, and returns the unexplored remainder as new units.
That bounds the time and the result size of every unit, however unbalanced the tree.

Paper. The budgeted tree search of Avis and Jordan's mts.
"""

import time
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol


class Task(Protocol):
    """A picklable subproblem. Its units differ only in their state, which is plain data."""

    @property
    def name(self) -> str:
        """A description of what the task computes, unique in its job. Checkpoints store it.

        The first word is the task's *stage*. Tasks of one stage measure work in the same way.
        To change a name that a release has stored, see `migrations.task_names.RenamedTask`.
        """

    def run_unit(self, state: Any) -> tuple[Any, Sequence[Any], int]:
        """Run one unit, and return its result, the remaining states and the amount of work.

        A `state` of None starts the task. The call is deterministic, takes well under a second,
        and mostly runs without the GIL. Work is a number of task-specific steps, which is the same
        on every machine. In a count, the result maps tuples of integers to counts.
        """

    def is_valid_state(self, state: Any) -> bool:
        """Return whether a state from a file is safe to pass to the kernel. May raise instead."""


class ShardedTask(Task):
    """Base class of tasks whose units periodically exchange data at a barrier: see work_queue.py.

    A state at a barrier is a sequence `(*barrier_key, *chunks)`. The fields of the barrier key
    identify the barrier, and none of them is `bytes`. Buffer `i` is `bytes`: the serialized data
    that this unit sends to shard `i` of the next phase.

    An engine assigns such a task to one part in full. Several parts can share it only through an
    exchange: see counting/exchange/rounds.py.
    """

    @abstractmethod
    def is_at_barrier(self, state: Any) -> bool:
        """Return whether `state` must wait until all states of the task are at the barrier."""

    @abstractmethod
    def are_states_consistent(self, states: Sequence[Any]) -> bool:
        """Return whether `states` from a file, each valid alone, are valid together."""

    @abstractmethod
    def build_shard_state(
        self, barrier_key: Sequence[Any], chunks: list[bytes], shard_sizes: list[int]
    ) -> Any:
        """Return the initial state of one shard. This must be fast, since it blocks scheduling.

        Args:
            barrier_key: The barrier that all states have reached.
            chunks: The non-empty chunks that were sent to this shard.
            shard_sizes: The size in bytes of every shard of the task.
        """

    @abstractmethod
    def configure_for_parts(self, part_count: int) -> ShardedTask:
        """Return a copy of the task that creates enough shards for `part_count` parts."""


@dataclass(frozen=True, eq=False)
class WorkUnit:
    """One pending call of `task.run_unit(state)`. Units are compared by identity."""

    task: Task
    state: Any = None

    @property
    def is_blocked(self) -> bool:
        """Whether the unit is at a barrier, and so must not run."""
        return isinstance(self.task, ShardedTask) and self.task.is_at_barrier(self.state)

    @property
    def state_bytes(self) -> int:
        """The total length of the `bytes` fields of `state`."""
        return sum(len(value) for value in self.state or () if isinstance(value, bytes))

    def run(self) -> WorkResult:
        start_time = time.perf_counter()
        result, states, work = self.task.run_unit(self.state)
        remaining_units = [WorkUnit(self.task, state) for state in states]
        return WorkResult(result, remaining_units, work, time.perf_counter() - start_time)


@dataclass(frozen=True)
class WorkResult:
    """The return value of `WorkUnit.run`.

    Attributes:
        result: The unit's output: in a count its partial sums, in a listing a batch of members.
        remaining_units: The units that complete its work, in the order of their results.
        work: The number of steps done.
        seconds: The elapsed time.
        merged_units: Other units that `remaining_units` also replace, after a barrier.
    """

    result: Any
    remaining_units: Sequence[WorkUnit] = ()
    work: int = 0
    seconds: float = field(default=0, compare=False)
    merged_units: Sequence[WorkUnit] = ()


type CompletedUnit = tuple[WorkUnit, WorkResult]


def create_initial_units(tasks: Iterable[Task]) -> list[WorkUnit]:
    """Return the unit that starts each task."""
    return [WorkUnit(task) for task in tasks]


def run_time_slice(units: Iterable[WorkUnit], seconds: float) -> list[WorkResult]:
    """Run `units` of a count in order, each with its descendants, for about `seconds`.

    A single unit is too short to amortize a remote call. The list has one result for each unit
    that was started, which includes the results of the descendants that ran.
    """
    deadline = time.monotonic() + seconds
    work_results = []
    for unit in units:
        work_results.append(_run_with_descendants(unit, deadline))
        if time.monotonic() >= deadline:
            break
    return work_results


def _run_with_descendants(unit: WorkUnit, deadline: float) -> WorkResult:
    stack = [unit]
    blocked_units: list[WorkUnit] = []
    sums: Counter[Any] = Counter()
    start_time, work = time.perf_counter(), 0
    while stack:
        work_result = stack.pop().run()
        for child in reversed(work_result.remaining_units):
            (blocked_units if child.is_blocked else stack).append(child)
        sums.update(work_result.result)
        work += work_result.work
        if time.monotonic() >= deadline:
            break
    return WorkResult(sums, [*stack[::-1], *blocked_units], work, time.perf_counter() - start_time)
