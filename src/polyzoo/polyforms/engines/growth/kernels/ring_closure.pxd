cimport cython
from libc.stdint cimport int64_t

from polyzoo.native.kernels.arena cimport Arena
from polyzoo.polyforms.engines.growth.kernels.vertex cimport Vertex

cdef struct ClosureCell:
    Vertex* vertex      # its orbit
    Vertex* first_step  # the first orbit on a shortest path to here; null in the component
    int64_t visit_id    # the last search that visited this cell
    int degree
    int girth           # a lower bound on the distance to another cell of its orbit
    ClosureCell** neighbors


@cython.final
cdef class RingClosure(Arena):
    cdef ClosureCell* cells
    cdef ClosureCell** queue  # of the breadth-first search
    cdef int* first_cells     # [vertex]
    cdef ClosureCell* root
    cdef int min_weight       # of an orbit that can join the shape
    cdef int64_t visit_count

    cdef int link_cells(self, graph, Vertex* vertices) except -1
    cdef void set_root(self, int vertex, int min_weight) noexcept nogil
    cdef int collect_component(self) noexcept nogil
    cdef Vertex* find_next_orbit(self, int remaining_cells) noexcept nogil
