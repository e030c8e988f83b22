cimport cython
from libc.stdint cimport int64_t, uint64_t

from polyzoo.groups.kernels.rowset cimport RowSet
from polyzoo.native.kernels.arena cimport Arena


@cython.final
cdef class PackingTransferStep(Arena):
    cdef RowSet states
    cdef uint64_t* counts
    cdef int64_t capacity
    cdef readonly int limbs
    cdef int old_limbs, words, move_count, cell_word
    cdef uint64_t cell_bit
    cdef uint64_t* masks
    cdef uint64_t* increments
    cdef uint64_t* guards
    cdef uint64_t* successor

    cdef uint64_t* _copy_words(self, bytes data) except NULL
    cdef inline bint _try_move(self, const uint64_t* state, int move) noexcept nogil
    cdef int _add_successor(self, const uint64_t* count) except -1 nogil
