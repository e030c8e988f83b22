# cython: infer_types=True
"""Backtracks through the steps of a transfer matrix, from a shape's rank to its cells.

A state's coefficient is the sum of those of its predecessors, so its paths can be ranked from 0:
first those through the first move, then those through the second, and so on. A rank then determines
the last move of its path, and the rank before that move. This is a bijection between ranks and
shapes. All walkers advance together, so the moves of each step are read once.
"""

from typing import NamedTuple

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.libc.string import memcpy
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.store import (
    Move,
    Polynomial,
    StateStore,
    get_source_state,
    is_source_filled,
)
from cython.cimports.polyzoo.polyforms.sampling.kernels.walkers import (
    LIMB_BYTES,
    NO_WALKER,
    PathCursor,
)


class StepRecord(NamedTuple):
    """The moves of a step, the polynomials before it, and the number of states after it."""

    moves: bytes
    polynomials: bytes
    coefficients: bytes
    limbs: int
    target_count: int


def record_step(store: StateStore) -> StepRecord:
    """Record the step just taken, after which `store.new` holds the previous generation."""
    previous = address(store.new)
    return StepRecord(
        store.moves.start[: store.move_count * sizeof(Move)],
        previous.polynomials.start[: previous.count * sizeof(Polynomial)],
        previous.coefficients.start[: previous.coefficient_count * store.limbs * LIMB_BYTES],
        store.limbs,
        store.old.count,
    )


class PathCursors(Arena):
    """Up to `capacity` walkers, for a transfer matrix in which every step decides one cell."""

    def __init__(self, capacity: cython.size_t, max_size: cython.int, limbs: cython.int) -> None:
        self.limbs = limbs
        self.walkers = cast(pointer[PathCursor], self.allocate(capacity, sizeof(PathCursor)))
        ranks = cast(pointer[uint64_t], self.allocate(capacity * limbs, LIMB_BYTES))
        filled = cast(cython.p_int, self.allocate(capacity * max_size, sizeof(cython.int)))
        for i in range(capacity):
            self.walkers[i].rank, self.walkers[i].filled = ranks + i * limbs, filled + i * max_size

    def add_walker(self, step: cython.int, source: uint32_t, size: cython.int, rank: int) -> int:
        """Add a walker for a shape that is completed at `step`, and return its index."""
        walker = self.walkers + self.count
        packed: bytes = rank.to_bytes(self.limbs * LIMB_BYTES, "little")
        memcpy(walker.rank, cast(cython.p_char, packed), len(packed))
        walker.size = size
        self._follow_move(walker, step, source)
        self.count += 1
        return self.count - 1

    def step_back(self, step: cython.int, record: StepRecord) -> None:
        """Move the walkers from the states after `step` to those before it."""
        moves: cython.p_char = record.moves
        polynomials: cython.p_char = record.polynomials
        coefficients: cython.p_char = record.coefficients
        move_count: cython.size_t = len(record.moves) // sizeof(Move)
        target_count: cython.size_t = record.target_count
        limbs: cython.int = record.limbs
        first_by_state = cast(cython.p_int, malloc((target_count + 1) * sizeof(cython.int)))
        if not first_by_state:
            raise MemoryError
        with cython.nogil:
            for target in range(target_count):
                first_by_state[target] = NO_WALKER
            moved_count = self._step_back(
                step,
                cast(pointer[Move], moves),
                move_count,
                cast(pointer[Polynomial], polynomials),
                cast(pointer[uint64_t], coefficients),
                limbs,
                first_by_state,
            )
        free(first_by_state)
        if moved_count != self.count:
            raise AssertionError("a transfer-matrix coefficient is not the sum over its moves")

    def get_filled_steps(self, walker_index: cython.int, size: cython.int) -> bytes:
        """Return the filled steps of a walker that has reached the start, as C integers."""
        return cast(cython.p_char, self.walkers[walker_index].filled)[: size * sizeof(cython.int)]

    def _step_back(
        self,
        step: cython.int,
        moves: pointer[Move],
        move_count: cython.size_t,
        polynomials: pointer[Polynomial],
        coefficients: pointer[uint64_t],
        limbs: cython.int,
        first_by_state: cython.p_int,
    ) -> cython.int:
        """Return the number of walkers moved. `first_by_state` heads the lists of unmoved ones."""
        for walker_index in range(self.count):
            walker = self.walkers + walker_index
            walker.next_walker = first_by_state[walker.state]
            first_by_state[walker.state] = walker_index
        moved_count: cython.int = 0
        for i in range(move_count):
            source = moves[i].source
            entry = first_by_state + moves[i].target
            while entry[0] != NO_WALKER:
                walker = self.walkers + entry[0]
                polynomial = polynomials + get_source_state(source)
                size: cython.int = walker.size - is_source_filled(source)
                if polynomial.low <= size <= polynomial.high:
                    index: cython.size_t = polynomial.start + size - polynomial.low
                    if _is_less(walker.rank, coefficients + index * limbs, limbs):
                        self._follow_move(walker, step, source)
                        entry[0] = walker.next_walker
                        moved_count += 1
                        continue
                    _subtract_limbs(walker.rank, coefficients + index * limbs, limbs)
                entry = address(walker.next_walker)
        return moved_count

    def _follow_move(
        self, walker: pointer[PathCursor], step: cython.int, source: uint32_t
    ) -> cython.void:
        walker.state = get_source_state(source)
        if is_source_filled(source):
            walker.size -= 1
            walker.filled[walker.size] = step


def _is_less(a: pointer[uint64_t], b: pointer[uint64_t], limbs: cython.int) -> cython.bint:
    for i in range(limbs - 1, -1, -1):
        if a[i] != b[i]:
            return a[i] < b[i]
    return False


def _subtract_limbs(
    total: pointer[uint64_t], subtrahend: pointer[uint64_t], limbs: cython.int
) -> cython.void:
    borrow: uint64_t = 0
    for i in range(limbs):
        limb: uint64_t = total[i]
        total[i] = limb - subtrahend[i] - borrow
        borrow = limb < subtrahend[i] or (limb == subtrahend[i] and borrow)
