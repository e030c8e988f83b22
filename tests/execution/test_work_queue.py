"""The work queue's barriers, throttling and memory limit."""

from dataclasses import dataclass
from typing import override

import pytest

import polyzoo as pz
from polyzoo.counting.count_state import CountState
from polyzoo.execution import Runner, WorkUnit, create_initial_units
from polyzoo.execution.units import ShardedTask
from polyzoo.execution.work_queue import WorkQueue


@dataclass(frozen=True)
class PhasedTask(ShardedTask):
    """Runs one unit, and then three phases of four shards. Each unit counts 1 for its phase."""

    name: str = "phased"
    shard_bytes: int = 100

    @override
    def run_unit(self, state):
        _, phase, _ = state or ("ready", 0, b"")
        chunks = [bytes(self.shard_bytes // 4)] * 4
        return {(phase,): 1}, [("blocked", phase, *chunks)] if phase < 3 else [], 1

    @override
    def is_at_barrier(self, state):
        return state is not None and state[0] == "blocked"

    @override
    def build_shard_state(self, barrier_key, chunks, shard_sizes):
        _, phase = barrier_key
        assert len(chunks) == (4 if phase else 1) and len(shard_sizes) == 4
        return "ready", phase + 1, bytes(self.shard_bytes)

    @override
    def are_states_consistent(self, states):
        return True

    @override
    def configure_for_parts(self, part_count):
        return self


@pytest.mark.parametrize("jobs", [1, 4])
def test_a_task_is_repartitioned_once_all_its_units_are_blocked(jobs):
    state = CountState([PhasedTask("a"), PhasedTask("b")])
    for unit, work_result in Runner(jobs).run_unordered(list(state.pending), skip_inline=True):
        state.record_result(unit, work_result)
    assert not state.pending
    assert state.sums["a"] == state.sums["b"] == {(0,): 1, (1,): 4, (2,): 4, (3,): 4}


def test_a_count_resumes_with_only_blocked_units():
    units = [WorkUnit(PhasedTask("a"), ("blocked", 2, b"a", b"b", b"c", b"d")) for _ in range(4)]
    assert sum(work_result.work for _, work_result in Runner(1).run_unordered(units)) == 4


@pytest.mark.parametrize(("memory_limit", "expected"), [(10_000, "aaaab"), (500, "aaaa")])
def test_only_the_largest_task_runs_above_the_throttle_threshold(memory_limit, expected):
    units = create_initial_units([PhasedTask("a"), PhasedTask("b")])
    queue = WorkQueue(units, memory_limit=memory_limit)
    first_unit = queue.pop()
    assert len(list(queue.complete(first_unit, first_unit.run()))) == 2  # with the repartition
    assert "".join(unit.task.name for unit in iter(queue.pop, None)) == expected


def test_states_above_the_memory_limit_raise():
    units = create_initial_units([PhasedTask("a")])
    assert len(list(WorkQueue(units, memory_limit=400).run_inline())) == 16
    with pytest.raises(pz.MemoryLimitError):
        list(WorkQueue(units, memory_limit=399).run_inline())
