# cython: infer_types=True
"""The boundary states before and after one step, each with its generating polynomial.

The coefficient of x^n in a state's polynomial is the number of partial shapes of size n that have
that state. A step first records a `Move` for each successor, which determines the range of sizes of
each new state. Only then are the coefficients added, so that they can be stored contiguously.

Every coefficient has as many 64-bit limbs as the largest needs. When one approaches overflow, all
grow by a limb and the step's additions are repeated, so counts of any size are exact.
"""

from typing import Any

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.libc.stdint import INT32_MAX, int64_t, uint32_t, uint64_t
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.polyzoo.native.machine import highest_bit
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.store import (
    BLOCK_SIZE,
    Buffer,
    Generation,
    Move,
    Polynomial,
    get_source_state,
    is_source_filled,
)

from polyzoo.errors import MemoryLimitError

LIMB_BYTES = cython.declare(cython.size_t, 8)


class StateStore:
    """Starts with the empty shape. Raises MemoryLimitError beyond `memory_limit` bytes."""

    def __init__(self, state_bytes: int, auxiliary_bytes: int, memory_limit: cython.size_t) -> None:
        self.state_bytes = state_bytes
        self.auxiliary_bytes = auxiliary_bytes
        self.memory_limit = memory_limit
        one = (1).to_bytes(LIMB_BYTES, "little")
        self.load(bytes(state_bytes), bytes(sizeof(Polynomial)), one, 1, bytes(auxiliary_bytes))

    def load(
        self,
        states: bytes,
        polynomials: bytes,
        coefficients: bytes,
        limbs: int,
        auxiliary: bytes = b"",
    ) -> None:
        """Load the result of `serialize`. Both it and its copy count toward `memory_limit`."""
        self.limbs = limbs
        self.old.count = len(states) // self.state_bytes
        self.old.coefficient_count = len(coefficients) // (LIMB_BYTES * limbs)
        self.allocated_bytes += len(states) + len(polynomials) + len(coefficients) + len(auxiliary)
        self._copy_to_buffer(address(self.old.states), states)
        self._copy_to_buffer(address(self.old.polynomials), polynomials)
        self._copy_to_buffer(address(self.old.coefficients), coefficients)
        self._copy_to_buffer(address(self.old.auxiliary), auxiliary)

    def serialize(self) -> tuple[Any, ...]:
        """Return the states as bytes. This frees the new generation, so no step may follow."""
        _free_generation(address(self.new))
        old = address(self.old)
        fields = (
            old.states.start[: old.count * self.state_bytes],
            old.polynomials.start[: old.count * sizeof(Polynomial)],
            old.coefficients.start[: old.coefficient_count * self.limbs * LIMB_BYTES],
            self.limbs,
        )
        if self.auxiliary_bytes:
            return *fields, old.auxiliary.start[: old.count * self.auxiliary_bytes]
        return fields

    def clear(
        self, states: cython.size_t, coefficients: cython.size_t, limbs: cython.int
    ) -> cython.int:
        """Remove all states, and reserve capacity for `states` states and `coefficients` terms."""
        old = address(self.old)
        old.count, old.coefficient_count, self.limbs = 0, 0, limbs
        self._reserve_bytes(address(old.states), self.state_bytes * states)
        self._reserve_bytes(address(old.auxiliary), self.auxiliary_bytes * states)
        self._reserve_bytes(address(old.polynomials), sizeof(Polynomial) * states)
        # One block of padding, as in `_allocate_coefficients`.
        self._reserve_bytes(
            address(old.coefficients), LIMB_BYTES * (limbs * coefficients + BLOCK_SIZE)
        )
        return 0

    def count_bytes(self) -> int:
        """Return the approximate size of the serialized states."""
        return self.count_old_bytes()

    def count_old_bytes(self) -> cython.size_t:
        bytes_per_state: cython.size_t = (
            self.state_bytes + self.auxiliary_bytes + sizeof(Polynomial)
        )
        return (
            self.old.count * bytes_per_state + self.old.coefficient_count * self.limbs * LIMB_BYTES
        )

    def get_coefficients(self, state: cython.size_t) -> list[tuple[int, int]]:
        """Return the polynomial of the old state at index `state`, as (size, coefficient) pairs."""
        polynomial = cast(pointer[Polynomial], self.old.polynomials.start)[state]
        length = LIMB_BYTES * self.limbs
        first = self.old.coefficients.start + polynomial.start * length
        return [
            (polynomial.low + k, int.from_bytes(first[k * length : (k + 1) * length], "little"))
            for k in range(polynomial.high - polynomial.low + 1)
        ]

    def prepare(self) -> cython.int:
        """Reserve capacity for two successors of each state, plus one, and clear the hash table."""
        max_states: cython.size_t = 2 * self.old.count + 1
        # A power of 2, and large enough to stay at most two thirds full.
        table_size: cython.size_t = cast(cython.size_t, 2) << highest_bit(
            max_states + max_states // 2
        )
        self.index_mask = table_size - 1
        self._reserve_bytes(address(self.index), sizeof(uint32_t) * table_size)
        self._reserve_bytes(address(self.moves), sizeof(Move) * max_states)
        self._reserve_bytes(address(self.new.states), self.state_bytes * max_states)
        self._reserve_bytes(address(self.new.auxiliary), self.auxiliary_bytes * max_states)
        self._reserve_bytes(address(self.new.polynomials), sizeof(Polynomial) * max_states)
        memset(self.index.start, 0, sizeof(uint32_t) * table_size)
        self.new.count = self.move_count = 0
        return 0

    def commit(self, weight: cython.int) -> cython.int:
        """Add the polynomials along the moves, and swap the old and new generations.

        A move that fills the step's cell multiplies its polynomial by x to the power `weight`.
        """
        self._allocate_coefficients()
        while not self._add_coefficients(weight):
            self._add_limb()
            self._allocate_coefficients()
        self.old, self.new = self.new, self.old
        return 0

    def _allocate_coefficients(self) -> cython.int:
        """Assign each new polynomial its range of coefficients, set to zero."""
        polynomials = cast(pointer[Polynomial], self.new.polynomials.start)
        count: cython.size_t = 0
        for i in range(self.new.count):
            polynomials[i].start = count
            count += polynomials[i].high - polynomials[i].low + 1
        if count > INT32_MAX:
            with cython.gil:
                raise MemoryLimitError(
                    f"the transfer matrix has {count:,} coefficients; the limit is {INT32_MAX:,}"
                )
        self.new.coefficient_count = count
        # One block of padding, since `_add_coefficients` accesses whole blocks.
        length: cython.size_t = LIMB_BYTES * (self.limbs * count + BLOCK_SIZE)
        self._reserve_bytes(address(self.new.coefficients), length)
        memset(self.new.coefficients.start, 0, length)
        return 0

    def _add_coefficients(self, weight: cython.int) -> cython.bint:
        """Return False if a coefficient has reached its top bit; below that, no sum overflows."""
        moves, limbs = cast(pointer[Move], self.moves.start), self.limbs
        old_polynomials = cast(pointer[Polynomial], self.old.polynomials.start)
        new_polynomials = cast(pointer[Polynomial], self.new.polynomials.start)
        old_coefficients = cast(pointer[uint64_t], self.old.coefficients.start)
        new_coefficients = cast(pointer[uint64_t], self.new.coefficients.start)
        top_limbs: uint64_t = 0  # ORed together
        for i in range(self.move_count):
            old, new = (
                old_polynomials[get_source_state(moves[i].source)],
                new_polynomials[moves[i].target],
            )
            low: int64_t = old.low + is_source_filled(moves[i].source) * weight
            # The pruning bound may have truncated the largest sizes.
            count: int64_t = min(old.high - old.low, new.high - low) + 1
            addends = old_coefficients + cast(int64_t, old.start) * limbs
            totals = new_coefficients + (new.start + low - new.low) * limbs
            if limbs > 1:
                for k in range(count):
                    top_limbs |= _add_multi_limb(totals + k * limbs, addends + k * limbs, limbs)
                continue
            # Most polynomials have few coefficients, and a short loop is mispredicted. They are
            # therefore added in blocks, with a mask that zeroes the surplus.
            while count > 0:
                for k in range(BLOCK_SIZE):
                    mask: uint64_t = -cast(uint64_t, k < count)
                    totals[k] += addends[k] & mask
                    top_limbs |= totals[k]
                totals = totals + BLOCK_SIZE
                addends = addends + BLOCK_SIZE
                count = count - BLOCK_SIZE
        return (top_limbs >> 63) == 0

    def _add_limb(self) -> cython.int:
        """Widen the old coefficients in place, from the last, so that none is overwritten."""
        limbs, count = self.limbs, self.old.coefficient_count
        self._reserve_bytes(address(self.old.coefficients), LIMB_BYTES * (limbs + 1) * count)
        words = cast(pointer[uint64_t], self.old.coefficients.start)
        i: int64_t
        for i in range(cast(int64_t, count) - 1, -1, -1):
            words[i * (limbs + 1) + limbs] = 0
            for limb in range(limbs - 1, -1, -1):
                words[i * (limbs + 1) + limb] = words[i * limbs + limb]
        self.limbs += 1
        return 0

    def _reserve_bytes(self, buffer: pointer[Buffer], size: cython.size_t) -> cython.int:
        if size > buffer.capacity:
            size += size // 16  # slack, to avoid reallocating at every step
            self.allocated_bytes += size - buffer.capacity
            if self.allocated_bytes > self.memory_limit:
                with cython.gil:
                    raise MemoryLimitError(
                        f"the transfer matrix needs more than {self.memory_limit:,} bytes"
                    )
            start = realloc(buffer.start, size)
            if not start:
                with cython.gil:
                    raise MemoryError
            buffer.start, buffer.capacity = cast(cython.p_char, start), size
        return 0

    def _copy_to_buffer(self, buffer: pointer[Buffer], content: bytes) -> cython.int:
        # As in `_allocate_coefficients`.
        self._reserve_bytes(buffer, len(content) + BLOCK_SIZE * LIMB_BYTES)
        memcpy(buffer.start, cast(cython.p_char, content), len(content))
        return 0

    def __dealloc__(self) -> None:
        _free_generation(address(self.old))
        _free_generation(address(self.new))
        free(self.index.start)
        free(self.moves.start)


def _free_generation(generation: pointer[Generation]) -> cython.void:
    free(generation.states.start)
    free(generation.auxiliary.start)
    free(generation.polynomials.start)
    free(generation.coefficients.start)
    memset(generation, 0, sizeof(Generation))


def _add_multi_limb(
    total: pointer[uint64_t], addend: pointer[uint64_t], limbs: cython.int
) -> uint64_t:
    """Add `addend` to `total`, lowest limb first, and return the top limb of the sum."""
    carry: uint64_t = 0
    for i in range(limbs):
        limb: uint64_t = addend[i] + carry
        total[i] += limb
        carry = (limb < carry) | (total[i] < limb)
    return total[limbs - 1]
