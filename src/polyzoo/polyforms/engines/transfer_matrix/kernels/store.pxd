cimport cython
from libc.stdint cimport uint32_t, uint64_t

cdef enum:
    BLOCK_SIZE = 4  # the number of coefficients that are added at once


cdef struct Buffer:
    char* start
    size_t capacity


# A state's polynomial: its coefficients for the sizes `low` to `high`, from index `start`.
cdef struct Polynomial:
    uint32_t start
    short low, high


# The states before or after a step. Each array but the last has one entry per state.
cdef struct Generation:
    size_t count, coefficient_count
    Buffer states, auxiliary, polynomials, coefficients


# A nonzero entry of the transfer matrix. `source` is twice the old state's index, plus 1 if the
# step's cell is filled. `target` is the new state's index.
cdef struct Move:
    uint32_t source, target


cdef inline uint32_t make_source(size_t state, bint fills) noexcept nogil:
    return 2 * state + fills


cdef inline uint32_t get_source_state(uint32_t source) noexcept nogil:
    return source >> 1


cdef inline int is_source_filled(uint32_t source) noexcept nogil:
    return source & 1


@cython.final
cdef class StateStore:
    cdef Generation old, new
    cdef Buffer index  # a hash table of the new states' indices plus 1; 0 marks a free entry
    cdef size_t index_mask
    cdef Buffer moves
    cdef size_t move_count
    cdef size_t state_bytes, auxiliary_bytes, memory_limit, allocated_bytes
    cdef int limbs  # the 64-bit words of each coefficient

    cdef int clear(self, size_t states, size_t coefficients, int limbs) except -1 nogil
    cdef size_t count_old_bytes(self) noexcept nogil
    cdef int prepare(self) except -1 nogil
    cdef int commit(self, int weight) except -1 nogil
    cdef list get_coefficients(self, size_t state)
    cdef int _allocate_coefficients(self) except -1 nogil
    cdef bint _add_coefficients(self, int weight) noexcept nogil
    cdef int _add_limb(self) except -1 nogil
    cdef int _reserve_bytes(self, Buffer* buffer, size_t size) except -1 nogil
    cdef int _copy_to_buffer(self, Buffer* buffer, bytes content) except -1


cdef void _free_generation(Generation* generation) noexcept nogil
cdef uint64_t _add_multi_limb(uint64_t* total, uint64_t* addend, int limbs) noexcept nogil
