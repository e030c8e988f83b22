cimport cython
from libc.stdint cimport int64_t

from polyzoo.native.kernels.arena cimport Arena
from polyzoo.polyforms.engines.search.kernels.sinks cimport ShapeInfo
from polyzoo.shapes.kernels.animal cimport Animal

# The cached result of `SearchOptions.evaluate_stabilizer`, as a node of a linked list.
cdef struct StabilizerEntry:
    StabilizerEntry* next
    int order
    int* members    # the indices of its symmetries, ascending
    bint is_accepted
    int64_t* codes  # [index in `by`]; 0 if the stabilizer does not determine it


@cython.final
cdef class StabilizerCache(Arena):
    cdef object options
    cdef Animal animal
    cdef bint is_free_search  # whether the search compares all symmetries
    cdef int* members         # of the current shape's stabilizer
    cdef StabilizerEntry* first_entry

    cdef StabilizerEntry* get_entry(self, ShapeInfo* shape_info) except NULL nogil
    cdef int _compute_stabilizer(self) noexcept nogil
    cdef StabilizerEntry* _create_entry(self, int order) except NULL with gil
