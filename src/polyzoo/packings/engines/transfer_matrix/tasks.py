"""The transfer matrix as a resumable task. A unit runs some steps, and returns all states."""

from dataclasses import dataclass, field
from typing import Any

from polyzoo.counting.tables import NO_SIZE
from polyzoo.errors import MemoryLimitError
from polyzoo.execution.cancellation import raise_if_cancelled
from polyzoo.packings.engines.transfer_matrix.kernels.step import PackingTransferStep
from polyzoo.packings.engines.transfer_matrix.plan import (
    PackingTransferPlan,
    get_plan,
    pack_integer,
)
from polyzoo.packings.request import OrbitProblem

# Work is measured in boundary states processed.
UNIT_WORK_BUDGET = 1_000_000
STATE_BATCH_SIZE = 10_000  # between checks of the memory limit and of cancellation

type State = tuple[int, int, bytes, bytes]  # next step, limbs per count, states, counts


@dataclass(frozen=True)
class PackingTransferMatrixTask:
    """Counts the packings that one symmetry fixes."""

    problem: OrbitProblem
    symmetry_index: int  # in `problem.group`
    memory: int = field(compare=False)

    @property
    def name(self) -> str:
        return f"sweep {self.problem.name} symmetry {self.symmetry_index}"

    def run_unit(self, state: State | None) -> tuple[dict[tuple[int], int], list[State], int]:
        plan = get_plan(self.problem, self.symmetry_index)
        step, limbs, states, counts = state or (0, 1, plan.initial_state, pack_integer(1, 1))
        work = 0
        while step < len(plan.steps) and states:
            if work >= UNIT_WORK_BUDGET:
                return {}, [(step, limbs, states, counts)], work
            work += len(counts) // (8 * limbs)
            limbs, states, counts = self._run_step(plan, (step, limbs, states, counts))
            step += 1
        return {(NO_SIZE,): plan.sum_final_counts(states, counts, limbs)}, [], work

    def is_valid_state(self, state: Any) -> bool:
        step, limbs, states, counts = state
        if [type(value) for value in state] != [int, int, bytes, bytes]:
            return False
        plan = get_plan(self.problem, self.symmetry_index)
        state_count, remainder = divmod(len(states), 8 * plan.words)
        has_valid_lengths = (
            state_count > 0 and remainder == 0 and len(counts) == 8 * limbs * state_count
        )
        return bool(has_valid_lengths and 0 <= step < len(plan.steps))

    def _run_step(self, plan: PackingTransferPlan, state: State) -> tuple[int, bytes, bytes]:
        step, limbs, states, counts = state
        kernel = PackingTransferStep(*plan.steps[step], plan.guards, counts, limbs)
        state_count = len(counts) // (8 * limbs)
        for start in range(0, state_count, STATE_BATCH_SIZE):
            raise_if_cancelled()
            kernel.add_successors(states, counts, start, min(state_count, start + STATE_BATCH_SIZE))
            if kernel.estimated_bytes + 2 * (len(states) + len(counts)) > self.memory:
                raise MemoryLimitError
        return kernel.limbs, *kernel.get_result()
