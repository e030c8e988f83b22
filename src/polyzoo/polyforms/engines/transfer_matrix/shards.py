"""Splits the boundary states of one domain among work units, for parallelism and memory.

Method. A step changes only the slots near its cell. Over a *step range* of several steps, most
slots therefore keep their occupancy, and two states that differ in one of those cannot merge. The
states are partitioned by such slots into *shards*, and each shard runs through the range as a
separate work unit. It partitions its output by the slots that the next range leaves unchanged, into
one serialized *chunk* per new shard. At a barrier, each new shard takes a chunk from every old one:

    shard 0  -->  chunks 0 1 2        shard 0: all chunks 0
    shard 1  -->  chunks 0 1 2   =>   shard 1: all chunks 1
                                      shard 2: all chunks 2

The chunks are the buffers of `ShardedTask`, and kernels/serialization.pxd has their format.

A step is linear in the polynomials, so the counts are exact for any partition. The choice of slots
only avoids duplicate work.

Cost. Partitioning and loading add a few percent to the time, which better cache use
outweighs. Only running shards need working memory, so the total is little more than the states.

Paper. I. Jensen, Counting polyominoes: a parallel implementation for cluster computing, ICCS 2003.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from polyzoo.polyforms.engines.transfer_matrix.kernels.boundary import Boundary
from polyzoo.polyforms.engines.transfer_matrix.transfer_plan import TransferPlan

SHARD_BYTES = (
    1 << 22
)  # on average; smaller shards have fewer cache misses, but each has a setup cost
FIRST_SPLIT_FACTOR = 2  # a domain's states are first split at this many times SHARD_BYTES
# Each part that shares a domain needs a shard, but a smaller chunk is too costly to send.
MIN_CHUNK_BYTES = 1 << 13
MAX_SHARDS = 512  # the number of chunks is the square of this
MAX_RANGE_STEPS = 12
# To balance the shards, their key has this many more slots than numbering them requires.
EXTRA_KEY_SLOTS = 2

SHARD, SORTED = "shard", "sorted"


class ShardPosition(NamedTuple):
    """The progress of a set of states. A unit's state is these fields, followed by its chunks.

    Checkpoints store the fields in this order.
    """

    kind: str  # a SHARD can run; SORTED states wait at a barrier for the other shards
    step: int  # the next step
    stop: int | None = None  # the end of a shard's step range; None if it has all states
    next_shard_count: int = 1  # the number of chunks that it writes at `stop`
    wide: bool = False  # whether narrow words have overflowed
    lowest_level_first: bool = False  # whether the cells are in the order of the first release

    def pack_state(self, chunks: Sequence[bytes]) -> tuple[Any, ...]:
        return *self, *chunks

    def is_valid(self, step_count: int, chunks: Sequence[bytes]) -> bool:
        """Validate a position from a checkpoint. Only the initial one has no chunks."""
        stop = step_count if self.stop is None else self.stop
        has_integers = all(type(field) is int for field in (self.step, stop, self.next_shard_count))
        if not has_integers or not all(type(chunk) is bytes for chunk in chunks):
            return False
        if not (0 <= self.step <= stop <= step_count and 1 <= self.next_shard_count <= MAX_SHARDS):
            return False
        if self.kind == SORTED:
            return 0 < self.step < step_count and bool(chunks)
        return self.kind == SHARD and all(chunks) and bool(chunks or self.step == 0)


def unpack_state(state: Sequence[Any]) -> tuple[ShardPosition, Sequence[bytes]]:
    fields = len(ShardPosition._fields)
    return ShardPosition(*state[:fields]), state[fields:]


def has_common_barrier(states: Sequence[Sequence[Any]]) -> bool:
    """Return whether all `states` reach one barrier, with equal chunk counts and cell order."""
    barriers: set[tuple[int | None, int, bool]] = set()
    for position, chunks in map(unpack_state, states):
        if position.kind == SORTED:
            barriers.add((position.step, len(chunks), position.lowest_level_first))
        elif position.stop is None:
            return len(states) == 1
        else:
            barriers.add((position.stop, position.next_shard_count, position.lowest_level_first))
    return len(barriers) <= 1


def get_max_unsplit_bytes(part_count: int) -> int:
    """Return the size that triggers the first split. Parts split early, as the others idle."""
    if part_count == 1:
        return FIRST_SPLIT_FACTOR * SHARD_BYTES
    min_shards = 2
    return min_shards**2 * MIN_CHUNK_BYTES


def choose_shard_count(used_bytes: int, part_count: int = 1) -> int:
    """Return the number of shards for states of `used_bytes`, shared by `part_count` parts."""
    count_for_memory = math.ceil(used_bytes / SHARD_BYTES)
    # Each of n shards writes a chunk for each of n new ones, so a chunk has 1 / n^2 of the states.
    count_for_parts = min(part_count, math.isqrt(used_bytes // MIN_CHUNK_BYTES))
    return min(max(1, count_for_memory, count_for_parts), MAX_SHARDS)


class StepRange(NamedTuple):
    stop: int  # the step after its last
    slot_mask: int  # a bit for each slot at its start whose occupancy it leaves unchanged


class StepRangePlanner:
    """Chooses the step ranges of a plan. The choice is deterministic, so all shards agree."""

    def __init__(self, plan: TransferPlan, mirror_steps: Sequence[int]) -> None:
        self._plan, self._folding_steps = plan, mirror_steps
        self._cache: dict[tuple[int, int], StepRange] = {}

    def get_range(self, step: int, shard_count: int) -> StepRange:
        """Return the longest range from `step` whose unchanged slots distinguish all shards."""
        if (step, shard_count) not in self._cache:
            self._cache[step, shard_count] = self._choose_range(step, shard_count)
        return self._cache[step, shard_count]

    def _choose_range(self, step: int, shard_count: int) -> StepRange:
        first_changes = [
            self._find_first_change(cell, step) for cell in self._slot_history[step - 1]
        ]
        # A key of more than two thirds of the slots would make the ranges too short.
        key_slot_count = min(
            shard_count.bit_length() + EXTRA_KEY_SLOTS, 2 * len(first_changes) // 3
        )
        stop = min(step + MAX_RANGE_STEPS, len(self._plan.steps))
        # Folding can move a state to any shard, so a range ends right after it.
        stop = min([stop, *(fold + 1 for fold in self._folding_steps if fold >= step)])
        if key_slot_count:  # stop before the first change to a key slot
            latest_changes = sorted(first_changes)[-key_slot_count:]
            stop = max(step + 1, min(stop, *latest_changes))
        return StepRange(
            stop, sum(1 << slot for slot, change in enumerate(first_changes) if change >= stop)
        )

    def _find_first_change(self, cell: int, step: int) -> int:
        """Return the first step from `step` on that may change the occupancy of `cell`.

        That is a port of the cell, or a neighbor of a port, which may come to cover the cell.
        """
        ports = [port for port in self._plan.boundary_cells[cell].ports if port >= step]
        near = [other for port in ports for other, _ in self._plan.bonds.neighbors[port]]
        return min(candidate for candidate in (*ports, *near) if candidate >= step)

    @cached_property
    def _slot_history(self) -> list[list[int]]:
        return list(Boundary(self._plan).compute_slot_history())


def compute_next_position(
    barrier: ShardPosition, sizes: list[int], step_ranges: StepRangePlanner, part_count: int
) -> ShardPosition:
    """Return the position of the shards that start after `barrier`, given their byte `sizes`."""
    position = ShardPosition(SHARD, barrier.step, lowest_level_first=barrier.lowest_level_first)
    if len(sizes) == 1:
        return position
    stop = step_ranges.get_range(barrier.step, len(sizes)).stop
    return position._replace(stop=stop, next_shard_count=choose_shard_count(sum(sizes), part_count))
