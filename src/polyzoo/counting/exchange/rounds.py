r"""Distributes the sharded tasks of a count among its parts, as a bulk synchronous computation.

The parts run concurrently, in *rounds*. In a round, each part runs its shards to their next
barrier, and writes the blocked states to a shared directory. Once all parts have done so, each
knows the size of every new shard. All apply the same deterministic rule to assign shards to parts,
so no coordinator is needed, and each part reads only the states of its own shards.

    part 1:  run -- write \              / read -- run -- write \
                           (wait, assign)                        (wait, assign) ...
    part 2:  run -- write /              \ read -- run -- write /

All tasks advance in the same rounds, which gives more shards to balance. A part's files also
contain its sums, so an interrupted part resumes from its last round.

Cost. Every state is written once and read once per round, and each part reads every report.

Paper. L. G. Valiant, A bridging model for parallel computation, Communications of the ACM, 1990.
"""

import heapq
import os
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from polyzoo.counting.checkpoint import schema
from polyzoo.counting.count_state import CountState
from polyzoo.counting.engines import CountRequest, Engine, RunConfig
from polyzoo.counting.exchange.directory import ExchangeDirectory, RoundFiles, RoundReport, ShardId
from polyzoo.counting.terms import Term, merge_terms
from polyzoo.errors import InputError, LimitError, format_value
from polyzoo.execution.estimation import ProgressCounter
from polyzoo.execution.parts import SINGLE_PART, Part
from polyzoo.execution.units import CompletedUnit, ShardedTask, WorkResult, WorkUnit
from polyzoo.execution.work_queue import group_by_shard
from polyzoo.files import FilePath

MAX_EXCHANGING_PARTS = 1024  # in every round, each part reads the reports of all parts

# Runs units and their descendants, until all remaining units are at a barrier.
type RunUntilBarrier = Callable[[Iterable[WorkUnit]], Generator[CompletedUnit]]


def validate_exchange_options(path: FilePath, part: Part) -> None:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise InputError(f"exchange must be the path of a directory, got {format_value(path)}")
    if part.is_unpartitioned:
        raise InputError("--exchange needs --part I/M with M >= 2")
    if part.count > MAX_EXCHANGING_PARTS:
        raise LimitError(
            f"an exchange can have at most {MAX_EXCHANGING_PARTS:,} parts, got {part.count:,}"
        )


class Exchange:
    """One part's connection to an exchange. The constructor may block: see `ExchangeDirectory`."""

    def __init__(
        self, path: FilePath, request: CountRequest, part: Part, expected_name: str | None
    ) -> None:
        self._request = request
        self._directory = ExchangeDirectory(
            path, schema.serialize_job(request), part, expected_name
        )
        self.name = self._directory.name

    def close(self) -> None:
        self._directory.close()

    def build_terms(self, engine: Engine[Any], config: RunConfig) -> list[Term]:
        """Return all terms that have a sharded task, and the other terms of `config.part`."""
        unpartitioned_config = replace(config, part=SINGLE_PART)
        all_terms = merge_terms(engine.build_terms(self._request, unpartitioned_config))
        local_terms = merge_terms(engine.build_terms(self._request, config))
        return [
            *(term for term in all_terms if isinstance(term.task, ShardedTask)),
            *(term for term in local_terms if not isinstance(term.task, ShardedTask)),
        ]

    def run_sharded_tasks(
        self,
        engine: Engine[Any],
        config: RunConfig,
        state: CountState,
        run_units: RunUntilBarrier,
        counter: ProgressCounter,
    ) -> None:
        """Run all rounds, and record this part's sums of each task in `state` as one result."""
        tasks_by_unit = {
            unit: unit.task for unit in state.pending if isinstance(unit.task, ShardedTask)
        }
        if not tasks_by_unit:
            return
        # Parts with different plans must never read each other's states.
        version = config.plan_version or engine.get_plan_version(self._request)
        run_name = f"route-{2 if config.is_verification else 1}-{engine.name}-{version}"
        tasks = [task.configure_for_parts(config.part.count) for task in tasks_by_unit.values()]
        files = RoundFiles(self._directory, run_name)
        final_state = _RoundLoop(tasks, config.part, files, run_units).run_all_rounds(counter)
        for unit, task in tasks_by_unit.items():
            sums, work = final_state.sums[task.name], final_state.work[task.name]
            state.record_result(unit, WorkResult(sums, work=work))


class _RoundLoop:
    """Executes the rounds of one run, for one part."""

    def __init__(
        self, tasks: list[ShardedTask], part: Part, files: RoundFiles, run_units: RunUntilBarrier
    ) -> None:
        self._tasks = {task.name: task for task in tasks}
        self._part, self._files, self._run_units = part, files, run_units
        self._state = CountState(tasks)

    def run_all_rounds(self, counter: ProgressCounter) -> CountState:
        state = self._state
        if (round_index := self._files.find_last_round()) is None:
            # Each task starts in one part, and stays there unless it grows enough to be sharded.
            round_index = 0
            state.pending = dict.fromkeys(self._part.select_round_robin(state.pending))
            self._run_round(round_index)
        else:
            with self._files.report_corruption():
                state.restore(self._files.read_local_sums(round_index))
                if state.pending:  # the file lacks some of the tasks
                    raise ValueError
            counter.add_resumed_work(state.work)
        while True:
            with self._files.report_corruption():
                reports = self._files.read_reports(round_index)
                self._files.delete_round(round_index - 1)
                if not any(report.tasks for report in reports):
                    return state
                state.pending = dict.fromkeys(self._load_local_units(round_index, reports))
            round_index += 1
            self._run_round(round_index)

    def _run_round(self, round_index: int) -> None:
        """Run the pending units to their barriers, and write the blocked states."""
        state = self._state
        with closing(self._run_units(iter(state.pending))) as completed_units:
            for unit, work_result in completed_units:
                state.record_result(unit, work_result)
        blocked_states: dict[str, list[Any]] = defaultdict(list)
        for unit in state.pending:
            blocked_states[unit.task.name].append(unit.state)
        state.pending = {}
        tasks = {name: group_by_shard(states) for name, states in blocked_states.items()}
        self._files.write_round(round_index, state.work.total(), state.to_dict(), tasks)

    def _load_local_units(self, round_index: int, reports: list[RoundReport]) -> Iterator[WorkUnit]:
        """Yield a unit for each shard that is assigned to this part. Invalid data raises."""
        barrier_keys, shard_sizes = _combine_reports(reports)
        assignment = assign_shards(shard_sizes, [report.work for report in reports])
        shards = self._files.read_shards(round_index, reports, assignment[self._part.index])
        for (name, _), chunks in shards.items():
            task = self._tasks[name]
            shard_state = task.build_shard_state(barrier_keys[name], chunks, shard_sizes[name])
            if not task.is_valid_state(shard_state):
                raise ValueError
            yield WorkUnit(task, shard_state)


def _combine_reports(reports: list[RoundReport]) -> tuple[dict[str, Any], dict[str, list[int]]]:
    """Return the barrier key and the shard sizes in bytes of each unfinished task."""
    barrier_keys: dict[str, Any] = {}
    lengths: dict[str, list[list[int]]] = defaultdict(list)
    for report in reports:
        for name, offsets in report.tasks.items():
            if barrier_keys.setdefault(name, offsets.barrier_key) != offsets.barrier_key:
                raise ValueError
            lengths[name].append(offsets.lengths)
    shard_sizes = {name: [*map(sum, zip(*rows, strict=True))] for name, rows in lengths.items()}
    return barrier_keys, shard_sizes


def assign_shards(shard_sizes: dict[str, list[int]], part_work: list[int]) -> list[list[ShardId]]:
    """Return the shards of each part, by Graham's longest-processing-time-first rule.

    In order of decreasing size, each shard goes to the part with the fewest bytes in this round.
    Ties go to the part with the least cumulative `part_work`, which balances the totals. All parts
    must use the same rule, so changing it requires a new `directory.FORMAT_VERSION`.
    """
    largest_first = sorted(
        (-size, name, shard_index)
        for name, sizes in shard_sizes.items()
        for shard_index, size in enumerate(sizes)
        if size
    )
    assignment: list[list[ShardId]] = [[] for _ in part_work]
    # A sorted list is a valid heap.
    heap = sorted((0, work, part_index) for part_index, work in enumerate(part_work))
    for _, name, shard_index in largest_first:
        load, work, part_index = heap[0]
        assignment[part_index].append((name, shard_index))
        heapq.heapreplace(heap, (load + shard_sizes[name][shard_index], work, part_index))
    return assignment
