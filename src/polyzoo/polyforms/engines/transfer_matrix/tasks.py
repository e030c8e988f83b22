"""The count of one domain, as a task. shards.py describes its state between work units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple, override

from polyzoo.counting.count_state import Sums
from polyzoo.errors import LimitError
from polyzoo.execution.kernel_pool import acquire_kernel
from polyzoo.execution.units import ShardedTask
from polyzoo.lattices import Lattice
from polyzoo.migrations import transfer_matrix_states
from polyzoo.migrations.task_names import RenamedTask
from polyzoo.native import import_fastest_build
from polyzoo.polyforms.engines.transfer_matrix import shards
from polyzoo.polyforms.engines.transfer_matrix.auxiliary.accumulators import (
    FIELD_BIAS,
    Accumulator,
    AccumulatorPlan,
)
from polyzoo.polyforms.engines.transfer_matrix.auxiliary.slots import TOO_WIDE_MESSAGE, SlotHistory
from polyzoo.polyforms.engines.transfer_matrix.domains import TransferDomain
from polyzoo.polyforms.engines.transfer_matrix.domains.strips import Strip
from polyzoo.polyforms.engines.transfer_matrix.kernels import serialization
from polyzoo.polyforms.engines.transfer_matrix.kernels.boundary import Boundary
from polyzoo.polyforms.engines.transfer_matrix.shards import (
    SHARD,
    SORTED,
    ShardPosition,
    StepRangePlanner,
)
from polyzoo.polyforms.engines.transfer_matrix.transfer_plan import TransferPlan

type UnitState = Sequence[Any]

WORD_BYTES = 8
UNIT_WORK_BUDGET = 1 << 23  # per work unit: states, summed over steps
RESPLIT_FACTOR = 4  # a shard is split again at this many times SHARD_BYTES
NO_LIMIT = 1 << 60


class KernelInputs(NamedTuple):
    """Everything that the kernel needs, apart from its states."""

    plan: TransferPlan
    auxiliaries: list[Any]
    mirror_steps: list[int]  # after these steps, a state may merge with its mirror image
    step_ranges: StepRangePlanner


@dataclass(frozen=True)
class PolyformTransferMatrixTask(ShardedTask, RenamedTask):
    """Counts the shapes of a domain. Its sums are keyed by size, bucket and accumulator values."""

    lattice: Lattice
    max_size: int
    domain: TransferDomain
    memory: int
    accumulators: tuple[Accumulator, ...] = ()
    degree_limit: int | None = None
    can_split: bool = True  # into shards
    uses_normal_form: bool = True  # see kernels/normal_form.py
    parts: int = 1  # the number of parts that share its shards

    @property
    @override
    def name(self) -> str:
        words = [self.domain.name]
        words += [
            f"{accumulator.name}:{accumulator.drift}:{accumulator.maximum}"
            for accumulator in self.accumulators
        ]
        if self.degree_limit is not None:
            words.append(f"degree:{self.degree_limit}")
        return " ".join(words)

    @property
    @override
    def former_name(self) -> str:
        """The name in checkpoints of the first release, which omitted a strip's cell order."""
        if isinstance(self.domain, Strip) and self.name == self.domain.name:
            return self.domain.former_name
        return self.name

    @override
    def run_unit(self, state: UnitState | None) -> tuple[Sums, list[UnitState | None], int]:
        if state is not None and transfer_matrix_states.is_legacy_state(state):
            return Sums(), [transfer_matrix_states.convert_legacy_state(state, self.memory)], 0
        position, chunks = shards.unpack_state(state or ShardPosition(SHARD, 0))
        task = self._match_cell_order(position)
        if (inputs := _get_inputs(task)) is None:
            return Sums(), [], 0
        with acquire_kernel(_build_boundary, task) as boundary:
            is_wide = (
                position.wide or boundary.max_slot_count > _load_kernel_module(False).SLOT_CAPACITY
            )
            is_wide = is_wide or any(map(serialization.is_wide, chunks))
            try:
                kernel = task._create_kernel(boundary, is_wide, position.step)
                if chunks:
                    serialization.load_states(kernel.store, chunks)
                stop = boundary.step_count if position.stop is None else position.stop
                kernel.run(stop, UNIT_WORK_BUDGET, self._get_max_bytes(position))
            except OverflowError:  # repeat the unit with wide words
                if is_wide:
                    raise LimitError(TOO_WIDE_MESSAGE) from None
                return Sums(), [position._replace(wide=True).pack_state(chunks)], 0
        continues = kernel.store.count_bytes() and kernel.step < len(inputs.plan.steps)
        remaining = task._serialize_remaining(kernel, position) if continues else []
        return _filter_by_other_borders(kernel.totals, inputs.plan), [*remaining], kernel.work

    @override
    def is_at_barrier(self, state: UnitState | None) -> bool:
        return state is not None and state[0] == SORTED

    @override
    def build_shard_state(
        self, barrier_key: Sequence[Any], buffers: list[bytes], shard_sizes: list[int]
    ) -> UnitState:
        barrier = ShardPosition(*barrier_key)
        step_ranges = _get_step_ranges(self._match_cell_order(barrier))
        position = shards.compute_next_position(barrier, shard_sizes, step_ranges, self.parts)
        return position.pack_state(buffers)

    @override
    def configure_for_parts(self, part_count: int) -> PolyformTransferMatrixTask:
        return replace(self, parts=part_count)

    @override
    def are_states_consistent(self, states: Sequence[UnitState | None]) -> bool:
        if any(state is None or transfer_matrix_states.is_legacy_state(state) for state in states):
            return len(states) == 1
        return shards.has_common_barrier([state for state in states if state])

    @override
    def is_valid_state(self, state: Any) -> bool:
        if transfer_matrix_states.is_legacy_state(state):
            inputs = _get_inputs(
                self._match_cell_order(ShardPosition(SHARD, 0, lowest_level_first=True))
            )
            if inputs is None or inputs.auxiliaries:
                return False
            return transfer_matrix_states.is_valid_legacy_state(
                state, self.max_size, len(inputs.plan.steps)
            )
        position, chunks = shards.unpack_state(state)
        inputs = _get_inputs(self._match_cell_order(position))
        if inputs is None or not position.is_valid(len(inputs.plan.steps), chunks):
            return False
        auxiliary_bytes = WORD_BYTES * sum(auxiliary.word_count for auxiliary in inputs.auxiliaries)
        return all(
            serialization.is_valid_chunk(chunk, auxiliary_bytes, self.max_size)
            for chunk in chunks
            if chunk
        )

    def create_sampling_kernel(self, is_wide: bool, step: int) -> Any:
        """Return a kernel for sampling, in which no state is merged with its mirror image."""
        inputs = _get_inputs(self)
        assert inputs is not None
        return self._create_kernel(Boundary(inputs.plan), is_wide, step)

    def can_fit(self) -> bool:
        """Return whether a wide state can hold all slots."""
        plan = _build_plan(self.domain, self.lattice, self.max_size)
        if plan.last_start_step < 0:
            return True
        return bool(Boundary(plan).max_slot_count <= _load_kernel_module(True).SLOT_CAPACITY)

    def build_plan(self) -> TransferPlan:
        return self.domain.build_plan(self.lattice, self.max_size)

    def _match_cell_order(self, position: ShardPosition) -> PolyformTransferMatrixTask:
        if position.lowest_level_first and isinstance(self.domain, Strip):
            return replace(self, domain=replace(self.domain, lowest_level_first=True))
        return self

    def _create_kernel(self, boundary: Boundary, is_wide: bool, step: int) -> Any:
        inputs = _get_inputs(self)
        assert inputs is not None
        if boundary.max_slot_count > _load_kernel_module(is_wide).SLOT_CAPACITY:
            raise OverflowError
        kernel = _load_kernel_module(is_wide).TransferMatrixKernel(
            boundary, inputs.auxiliaries, self.max_size, step, self.memory
        )
        kernel.uses_normal_form = self.uses_normal_form and not inputs.auxiliaries
        return kernel

    def _get_max_bytes(self, position: ShardPosition) -> int:
        if not self.can_split:
            return NO_LIMIT
        if position.stop is None:
            return shards.get_max_unsplit_bytes(self.parts)
        return RESPLIT_FACTOR * shards.SHARD_BYTES

    def _serialize_remaining(self, kernel: Any, start: ShardPosition) -> list[UnitState]:
        """Return the states that a unit leaves: partitioned at a barrier, or still as shards."""
        position = start._replace(step=kernel.step, wide=False)
        used_bytes = kernel.store.count_bytes()
        if position.step == position.stop:
            return [self._partition_states(kernel, position, position.next_shard_count)]
        if used_bytes <= self._get_max_bytes(start):  # only its budget is spent
            return [position.pack_state(serialization.serialize_states(kernel.store, 1, 0))]
        if position.stop is None:
            shard_count = shards.choose_shard_count(used_bytes, self.parts)
            return [self._partition_states(kernel, position, shard_count)]
        # An oversized shard cannot wait for the others here, so it continues as several.
        split = self._partition_states(kernel, position, shards.choose_shard_count(used_bytes))
        _, chunks = shards.unpack_state(split)
        return [position.pack_state([chunk]) for chunk in chunks if chunk]

    def _partition_states(self, kernel: Any, position: ShardPosition, count: int) -> UnitState:
        """Return the kernel's states at a barrier, with one chunk for each of `count` shards."""
        slot_mask = _get_step_ranges(self).get_range(position.step, count).slot_mask
        chunks = serialization.serialize_states(kernel.store, count, slot_mask)
        return position._replace(kind=SORTED).pack_state(chunks)


def _load_kernel_module(is_wide: bool) -> Any:
    suffix = "_wide" if is_wide else ""
    return import_fastest_build(
        f"polyzoo.polyforms.engines.transfer_matrix.kernels.transfer_step{suffix}"
    )


@lru_cache(maxsize=8)
def _build_plan(domain: TransferDomain, lattice: Lattice, max_size: int) -> TransferPlan:
    return domain.build_plan(lattice, max_size)


def _get_inputs(task: PolyformTransferMatrixTask) -> KernelInputs | None:
    """Return None if the domain has no cell at which a shape could start."""
    return _build_inputs_small_cache(task) if task.parts == 1 else _build_inputs_large_cache(task)


def _build_inputs(task: PolyformTransferMatrixTask) -> KernelInputs | None:
    plan = _build_plan(task.domain, task.lattice, task.max_size)
    if plan.last_start_step < 0:
        return None
    mirror_steps = plan.layer_ends if plan.mirrors else []
    has_accumulators = task.accumulators or plan.other_borders
    if not (has_accumulators or plan.needs_cosets or task.degree_limit is not None):
        return KernelInputs(plan, [], mirror_steps, StepRangePlanner(plan, mirror_steps))

    boundary, auxiliaries = Boundary(plan), []
    if boundary.max_slot_count > _load_kernel_module(True).SLOT_CAPACITY:
        raise LimitError(TOO_WIDE_MESSAGE)
    history = boundary.compute_slot_history()
    slots = SlotHistory(plan, history)
    if has_accumulators:
        from polyzoo.polyforms.engines.transfer_matrix.kernels.accumulators import AccumulatorState

        accumulator_plan = AccumulatorPlan(plan, slots, task.accumulators)
        auxiliaries.append(AccumulatorState(accumulator_plan))
        # Folding reflects only the slots, so it is limited to steps without cover flags.
        mirror_steps = [step for step in mirror_steps if step not in accumulator_plan.flagged_steps]
    if task.degree_limit is not None:
        from polyzoo.polyforms.engines.transfer_matrix.auxiliary.degrees import DegreePlan
        from polyzoo.polyforms.engines.transfer_matrix.kernels.degrees import DegreeLimitState

        auxiliaries.append(DegreeLimitState(DegreePlan(plan, slots, task.degree_limit)))
        mirror_steps = []
    if plan.needs_cosets:
        from polyzoo.polyforms.engines.transfer_matrix.auxiliary.cosets import CosetPlan
        from polyzoo.polyforms.engines.transfer_matrix.kernels.cosets import CosetState

        auxiliaries.append(CosetState(CosetPlan(plan, boundary.max_slot_count)))
    if plan.cone:
        from polyzoo.polyforms.engines.transfer_matrix.auxiliary.ring_bound import (
            build_ring_columns,
        )
        from polyzoo.polyforms.engines.transfer_matrix.kernels.ring_bound import RingBound

        rings = build_ring_columns(plan, plan.cone, history)
        auxiliaries.append(RingBound(rings, plan.min_weights_ahead, auxiliaries[-1]))
    return KernelInputs(plan, auxiliaries, mirror_steps, StepRangePlanner(plan, mirror_steps))


# Few tasks of a count are active at a time, but in an exchange between parts all of them are.
_build_inputs_small_cache = lru_cache(maxsize=8)(_build_inputs)
_build_inputs_large_cache = lru_cache(maxsize=128)(_build_inputs)


def _build_boundary(task: PolyformTransferMatrixTask) -> Boundary:
    inputs = _get_inputs(task)
    assert inputs is not None
    return Boundary(inputs.plan, inputs.mirror_steps)


def _get_step_ranges(task: PolyformTransferMatrixTask) -> StepRangePlanner:
    inputs = _get_inputs(task)
    assert inputs is not None
    return inputs.step_ranges


def _filter_by_other_borders(totals: Sums, plan: TransferPlan) -> Sums:
    """Keep the shapes that touch all `other_borders`, which the last key field counts."""
    if not plan.other_borders:
        return totals
    required = FIELD_BIAS + len(plan.other_borders)
    return Sums({key[:-1]: count for key, count in totals.items() if key[-1] == required})
