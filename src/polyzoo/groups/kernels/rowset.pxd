cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void* address)

cdef enum:
    PREFETCH_DISTANCE = 16  # the rows between prefetching a slot and using it
    TABLE_BATCH_ROWS = 8    # the rows that are converted to table indices together


cdef struct Slot:
    uint64_t digest
    int64_t ordinal  # the row's index plus 1, or 0 in an empty slot


@cython.final
cdef class RowSet:
    cdef readonly int64_t size
    cdef size_t width
    cdef uint8_t* rows
    cdef Slot* slots
    cdef size_t slot_count

    cdef int64_t add(self, const uint8_t* row) except -1 nogil
    cdef inline int64_t _add_hashed(self, const uint8_t* row, uint64_t digest) except -1 nogil
    cdef inline Slot* _find_slot(self, const uint8_t* row, uint64_t digest) noexcept nogil
    cdef int _grow(self) except -1 nogil


cdef uint64_t _mix_bits(uint64_t word) noexcept nogil
cdef uint64_t _load_word(const uint8_t* start, size_t width) noexcept nogil
