# cython: infer_types=True
"""One step of the transfer matrix: maps the boundary states before a cell to those after it.

A state is an array of 64-bit words, whose layout plan.py defines. Its count is a multi-limb
integer, least significant 64-bit limb first. Both are passed as bytes, in native byte order.

Cost. O(states * moves) mask tests, and one hash table lookup for each applicable move.
"""

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.polyzoo.groups.kernels.rowset import RowSet
from cython.cimports.polyzoo.native.kernels.arena import Arena

HASH_BYTES_PER_STATE = 64  # upper bound on the hash table's overhead per state


class PackingTransferStep(Arena):
    """Accumulates the successor states of one step, with their counts.

    `cell` is the bit index of the cell being processed, which every move covers. Each move has one
    state-sized entry in `masks`, the cells that must be empty, and one in `increments`, which is
    added to the state. A sum that has any bit of `guards` set has too many copies of some piece.
    """

    def __init__(
        self, cell: int, masks: bytes, increments: bytes, guards: bytes, counts: bytes, limbs: int
    ) -> None:
        self.words, self.move_count = len(guards) // 8, len(masks) // len(guards)
        self.cell_word, self.cell_bit = cell // 64, 1 << (cell % 64)
        self.masks, self.increments = self._copy_words(masks), self._copy_words(increments)
        self.guards, self.successor = self._copy_words(guards), self._copy_words(guards)
        self.states = RowSet(len(guards))
        # A sum has fewer than 2^32 terms, so 32 free bits in the top limb prevent overflow.
        self.old_limbs = self.limbs = limbs
        old_counts = cast(pointer[uint64_t], cast(cython.p_char, counts))
        top_limb_index: cython.size_t
        for top_limb_index in range(limbs - 1, len(counts) // 8, self.old_limbs):
            if old_counts[top_limb_index] >> 32:
                self.limbs = limbs + 1
                break

    def _copy_words(self, data: bytes) -> pointer[uint64_t]:
        copy = cast(pointer[uint64_t], self.allocate(len(data), 1))
        memcpy(copy, cast(cython.p_char, data), len(data))
        return copy

    def add_successors(self, states: bytes, counts: bytes, start: int64_t, end: int64_t) -> None:
        """Add the successors of the states with indices from `start` to `end`, exclusive."""
        all_states = cast(pointer[uint64_t], cast(cython.p_char, states))
        all_counts = cast(pointer[uint64_t], cast(cython.p_char, counts))
        with cython.nogil:
            for i in range(start, end):
                state, count = all_states + i * self.words, all_counts + i * self.old_limbs
                if state[self.cell_word] & self.cell_bit:
                    memcpy(self.successor, state, self.words * sizeof(uint64_t))
                    self._add_successor(count)
                else:
                    for move in range(self.move_count):
                        if self._try_move(state, move):
                            self._add_successor(count)

    @property
    def estimated_bytes(self) -> int:
        """The approximate size of the new states in bytes, including the copy in `get_result`."""
        return self.states.size * (HASH_BYTES_PER_STATE + 3 * 8 * (self.words + self.limbs))

    def get_result(self) -> tuple[bytes, bytes]:
        size: int64_t = self.states.size
        states = cast(cython.p_char, self.states.rows)[: size * self.words * 8]
        return states, cast(cython.p_char, self.counts)[: size * self.limbs * 8] if size else b""

    def _try_move(self, state: pointer[cython.const[uint64_t]], move: cython.int) -> cython.bint:
        """Return whether `move` applies to `state`. If so, `successor` is the resulting state."""
        for word in range(self.words):
            offset = move * self.words + word
            self.successor[word] = state[word] + self.increments[offset]
            if (state[word] & self.masks[offset]) | (self.successor[word] & self.guards[word]):
                return False
        return True

    def _add_successor(self, count: pointer[cython.const[uint64_t]]) -> cython.int:
        """Free the processed cell's bit in `successor`, and add `count` to that state."""
        self.successor[self.cell_word] &= ~self.cell_bit
        previous_size = self.states.size
        index = self.states.add(cast(cython.p_uchar, self.successor))
        if index == self.capacity:
            capacity = 2 * self.capacity + 16
            counts = realloc(self.counts, capacity * self.limbs * sizeof(uint64_t))
            if not counts:
                with cython.gil:
                    raise MemoryError
            self.counts, self.capacity = cast(pointer[uint64_t], counts), capacity
        total = self.counts + index * self.limbs
        if index == previous_size:
            memset(total, 0, self.limbs * sizeof(uint64_t))
        carry: uint64_t = 0
        for limb in range(self.limbs):
            term: uint64_t = (count[limb] if limb < self.old_limbs else 0) + carry
            total[limb] += term
            carry = (term < carry) | (total[limb] < term)
        return 0

    def __dealloc__(self) -> None:
        free(self.counts)
