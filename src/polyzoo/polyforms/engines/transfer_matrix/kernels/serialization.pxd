# A *chunk* is a byte string of serialized boundary states with their polynomials. Checkpoints store
# chunks, so this format must not change.
#
# It consists of 64-bit words: a ChunkHeader, and then one record per state.
#
#   | occupancy | labels | auxiliary words ... | sizes | coefficients ... |
#
# The occupancy and the labels have one word each, or two in a wide chunk. `sizes` has the
# polynomial's `low` in its lower half and its `high` in its upper half. Each coefficient has
# `limbs` words.

from libc.stdint cimport uint64_t

from polyzoo.polyforms.engines.transfer_matrix.kernels.store cimport StateStore

cdef enum:
    NARROW = 1  # the words of an occupancy
    WIDE = 2
    HEADER_WORDS = 4
    HALF_WORD_BITS = 32


cdef struct ChunkHeader:
    uint64_t width  # NARROW or WIDE
    uint64_t limbs, states, coefficients


cdef inline uint64_t pack_sizes(uint64_t low, uint64_t high) noexcept nogil:
    return low | (high << HALF_WORD_BITS)


cdef inline uint64_t get_low_size(uint64_t sizes) noexcept nogil:
    return sizes & ((<uint64_t>1 << HALF_WORD_BITS) - 1)


cdef inline uint64_t get_high_size(uint64_t sizes) noexcept nogil:
    return sizes >> HALF_WORD_BITS


cdef inline uint64_t* copy_integer(
    uint64_t* target, int target_words, const uint64_t* source, int source_words
) noexcept nogil:
    """Copy with zero extension or truncation, and return the address after the copy."""
    cdef int i
    target[0] = source[0]
    for i in range(1, target_words):
        target[i] = source[i] if i < source_words else 0
    return target + target_words


cdef ChunkHeader* _get_header(bytes chunk)
cdef object _compute_length(ChunkHeader header, object auxiliary_bytes)
cdef void _assign_chunks(
    StateStore store, uint64_t* mask, ChunkHeader* headers, int count, int* destinations
) noexcept nogil
cdef void _write_records(
    StateStore store, ChunkHeader* headers, uint64_t** ends, int* destinations
) noexcept nogil
cdef void _read_records(StateStore store, uint64_t* chunk) noexcept nogil
