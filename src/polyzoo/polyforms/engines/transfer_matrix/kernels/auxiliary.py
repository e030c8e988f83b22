# cython: infer_types=True
"""Auxiliary state: the words that a boundary state has besides its occupancy and labels.

A plain count needs none. Each kind has a few 64-bit words in every state, initially 0, and two
states merge only if these words are equal too. accumulators.py, degrees.py and cosets.py are the
three kinds, and ring_bound.py is a pruning bound that reads the cosets. Each executes a plan built
by the module of the same name in ../auxiliary.
"""

from typing import Any

import cython
from cython import cast, pointer
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.native.machine import uint128_t
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.auxiliary import Transition
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.boundary import Boundary


class AuxiliaryState(Arena):
    """Owns `word_count` auxiliary words of each state, from index `first_word`."""

    def update_states(
        self,
        boundary: Boundary,
        step: cython.int,
        transitions: pointer[Transition],
        count: cython.int,
    ) -> cython.void:
        """Write the words after `step` for each transition, or clear its `is_allowed`."""

    def get_key_fields(self, words: list[int]) -> tuple[int, ...]:
        """Return the fields that the auxiliary `words` of a complete shape add to its key."""
        return ()


def to_uint128(number: Any) -> uint128_t:
    low: uint64_t = number % 2**64
    high: uint64_t = number >> 64
    return (cast(uint128_t, high) << 64) | low
