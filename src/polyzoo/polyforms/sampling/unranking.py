"""Unranking: finds the shapes that have given ranks in a transfer-matrix domain.

A forward pass records every step, and kernels/walkers.py backtracks through the records. All
records together can exceed the memory, so the steps are split into segments. Only the states at the
start of each segment are stored, and a segment is recomputed when backtracking reaches it. The cost
is at most two forward passes.

Unlike a count, these passes do not merge a state with its mirror image. That takes up to twice as
long, but makes every path through the states a shape in its actual orientation.
"""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from polyzoo.counting.terms import Key
from polyzoo.errors import LimitError, MemoryLimitError
from polyzoo.execution.cancellation import raise_if_cancelled
from polyzoo.execution.memory import format_bytes
from polyzoo.polyforms.engines.transfer_matrix.auxiliary.accumulators import FIELD_BIAS
from polyzoo.polyforms.engines.transfer_matrix.auxiliary.slots import TOO_WIDE_MESSAGE
from polyzoo.polyforms.engines.transfer_matrix.tasks import PolyformTransferMatrixTask
from polyzoo.polyforms.sampling.kernels.walkers import PathCursors, StepRecord, record_step

# A segment ends once it has this many steps and this many bytes of records. The byte threshold is
# raised to the size of the snapshots so far, which balances the two uses of memory.
MIN_SEGMENT_STEPS, MIN_SEGMENT_BYTES = 4, 1 << 26


@dataclass(frozen=True)
class UnrankingTask:
    """Unranks `ranks`: pairs of a key of the sums of `task`, and an integer below that sum.

    The result holds the filled steps of each shape, as an array of C integers.
    """

    task: PolyformTransferMatrixTask
    ranks: tuple[tuple[Key, int], ...]

    @property
    def name(self) -> str:
        return f"unranking {self.task.name}"

    def run_unit(self, state: None) -> tuple[list[bytes], list[None], int]:
        layout = self.task.domain.build_plan(self.task.lattice, self.task.max_size)
        # If the domain has other borders, the kernel's keys end with the number of those touched.
        border_suffix = (FIELD_BIAS + len(layout.other_borders),) if layout.other_borders else ()
        ranks = [(key + border_suffix, rank) for key, rank in self.ranks]
        for is_wide in (False, True):
            try:
                unranker = _Unranker(self.task, is_wide, len(layout.steps), ranks)
                return unranker.unrank_all(), [], len(ranks)
            except OverflowError:
                continue
        raise LimitError(TOO_WIDE_MESSAGE)

    def is_valid_state(self, state: Any) -> bool:
        return False  # a sample has no checkpoint


@dataclass
class _Completions:
    """The pairs (step, source) at which the shapes of one key are completed, in rank order."""

    transitions: list[tuple[int, int]] = field(default_factory=list)
    first_ranks: list[int] = field(default_factory=lambda: [0])


class _Segment(NamedTuple):
    steps: range
    snapshot: tuple[Any, ...]  # of the state store before `steps`


class _Unranker:
    def __init__(
        self,
        task: PolyformTransferMatrixTask,
        is_wide: bool,
        step_count: int,
        ranks: list[tuple[Key, int]],
    ) -> None:
        self.task, self.is_wide, self.step_count, self.ranks = task, is_wide, step_count, ranks
        self.completions = {key: _Completions() for key, _ in ranks}
        self.segments: list[_Segment] = []
        self.records: list[StepRecord] = []  # of the most recently computed segment
        self.snapshot_bytes = 0

    def unrank_all(self) -> list[bytes]:
        self._run_forward_pass()
        starts_by_step = defaultdict(list)
        for index, (key, rank) in enumerate(self.ranks):
            completions = self.completions[key]
            completion_index = bisect_right(completions.first_ranks, rank) - 1
            step, source = completions.transitions[completion_index]
            starts_by_step[step].append(
                (index, source, key[0], rank - completions.first_ranks[completion_index])
            )

        walkers = PathCursors(len(self.ranks), self.task.max_size, self.records[-1].limbs)
        walker_indices = {}
        last_step = max(starts_by_step)
        while self.segments:
            segment = self.segments.pop()
            if segment.steps.start > last_step:
                self.records = []
                continue
            if not self.records:
                self._recompute_segment(segment)
            for step in reversed(segment.steps):
                walkers.step_back(step, self.records.pop())
                for index, source, size, rank in starts_by_step[step]:
                    walker_indices[index] = walkers.add_walker(step, source, size, rank)
                raise_if_cancelled()
        return [
            walkers.get_filled_steps(walker_indices[i], key[0])
            for i, (key, _) in enumerate(self.ranks)
        ]

    def _run_forward_pass(self) -> None:
        step = 0
        snapshot: tuple[Any, ...] = ()
        while True:
            start, self.records, record_bytes = step, [], 0
            kernel = self._create_kernel(start, snapshot)
            min_bytes = max(MIN_SEGMENT_BYTES, self.snapshot_bytes)
            while step - start < MIN_SEGMENT_STEPS or record_bytes < min_bytes:
                self._record_completions(step, kernel.run_sampling_step())
                self.records.append(record_step(kernel.store))
                record_bytes += _count_bytes(self.records[-1])
                self._check_memory(record_bytes)
                step += 1
                if step == self.step_count or not self.records[-1].target_count:
                    self.segments.append(_Segment(range(start, step), snapshot))
                    return
            self.segments.append(_Segment(range(start, step), snapshot))
            snapshot = kernel.store.serialize()
            self.snapshot_bytes += _count_bytes(snapshot)

    def _recompute_segment(self, segment: _Segment) -> None:
        kernel = self._create_kernel(segment.steps.start, segment.snapshot)
        for _ in segment.steps:
            kernel.run_sampling_step()
            self.records.append(record_step(kernel.store))
            raise_if_cancelled()

    def _create_kernel(self, step: int, snapshot: tuple[Any, ...]) -> Any:
        kernel = self.task.create_sampling_kernel(self.is_wide, step)
        if snapshot:
            kernel.store.load(*snapshot)
        return kernel

    def _record_completions(self, step: int, completed: list[tuple[Key, int, int]]) -> None:
        for key, source, shape_count in completed:
            if completions := self.completions.get(key):
                completions.transitions.append((step, source))
                completions.first_ranks.append(completions.first_ranks[-1] + shape_count)
        raise_if_cancelled()

    def _check_memory(self, record_bytes: int) -> None:
        """Raise `MemoryLimitError` if the records exceed the memory limit of the state store."""
        if self.snapshot_bytes + record_bytes > self.task.memory:
            limit = format_bytes(self.task.memory)
            raise MemoryLimitError(f"the transfer-matrix records for sampling need over {limit}")


def _count_bytes(fields: tuple[Any, ...]) -> int:
    return sum(len(value) for value in fields if isinstance(value, bytes))
