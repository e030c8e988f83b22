cimport cython

from polyzoo.lattices.kernels.patch cimport Node
from polyzoo.native.kernels.arena cimport Arena
from polyzoo.shapes.kernels.animal cimport Animal

cdef enum:
    OUTSIDE_BOX = -1


@cython.final
cdef class PathWriter(Arena):
    cdef Animal animal
    cdef Node** cells      # those of the graph
    cdef int* first_cells  # [vertex]
    cdef int* box          # null if there is none
    cdef int min_size
    cdef int* buffer
    cdef int used_count

    cdef void set_orbit(self, int size, int vertex, int weight) noexcept nogil
    cdef int write_path(self, int size) noexcept nogil
    cdef bint _is_inside_box(self, int size) noexcept nogil
