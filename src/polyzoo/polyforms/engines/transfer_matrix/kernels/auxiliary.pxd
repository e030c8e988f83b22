from libc.stdint cimport uint64_t

from polyzoo.native.kernels.arena cimport Arena
from polyzoo.native.machine cimport lowest_bit, uint128_t
from polyzoo.polyforms.engines.transfer_matrix.kernels.boundary cimport Boundary

cdef enum:
    MAX_AUXILIARIES = 4
    MAX_AUXILIARY_WORDS = 12  # per state, over all kinds


# The transition of one state in one step, in the same form for narrow and wide words.
cdef struct Transition:
    uint128_t filled_slots  # before the step: a bit for each slot
    uint128_t labels        # before the step, as in state.pxd
    uint128_t filled_slots_after, labels_after
    const uint64_t* before  # the auxiliary words of all kinds
    uint64_t* after
    bint fills          # whether the step's cell is filled
    int components      # after the step; 0 if the shape is complete or empty
    int size_budget     # `max_size` minus the minimum size of the state
    int min_added_size  # the pruning bound; any kind may raise it
    bint is_complete
    bint is_allowed  # any kind may clear this


cdef class AuxiliaryState(Arena):
    cdef public int first_word
    cdef readonly int word_count

    cdef void update_states(
        self, Boundary boundary, int step, Transition* transitions, int count
    ) noexcept nogil


cdef uint128_t to_uint128(number) except? 0


cdef inline int find_lowest_bit_128(uint128_t bits) noexcept nogil:
    """Return the index of the lowest set bit."""
    return lowest_bit(<uint64_t>bits) if <uint64_t>bits else 64 + lowest_bit(<uint64_t>(bits >> 64))


cdef inline uint128_t read_bits(const uint64_t* words, int count) noexcept nogil:
    """Return `count` words, at most two, as one integer."""
    if count == 2:
        return (<uint128_t>words[1] << 64) | words[0]
    return words[0] if count else 0


cdef inline void write_bits(uint64_t* words, int count, uint128_t bits) noexcept nogil:
    if count:
        words[0] = <uint64_t>bits
    if count == 2:
        words[1] = <uint64_t>(bits >> 64)
