cimport cython
from libc.stdint cimport int64_t

from polyzoo.lattices.kernels.patch cimport Node
from polyzoo.native.kernels.arena cimport Arena
from polyzoo.native.machine cimport Lanes
from polyzoo.shapes.kernels.animal cimport Animal


@cython.final
cdef class HoleCounter(Arena):
    cdef Animal animal
    cdef int* counts           # [size]: the holes of the shape's first `size` cells
    cdef Lanes* max_heights    # of the shape, in each direction
    cdef bint reached_outside  # whether the last _count_adjacent_holes met an unbounded component

    cdef int count(self, Lanes* max_heights) except -1 nogil
    cdef int count_from_scratch(self, Lanes* max_heights) except -1 nogil
    cdef int _count_arcs(self, int size) except -1 nogil
    cdef int _count_adjacent_holes(self, int first_index, int size) except -1 nogil
    cdef int _flood_fill(self, Node* start, int size, int64_t first_visit) except -1 nogil
