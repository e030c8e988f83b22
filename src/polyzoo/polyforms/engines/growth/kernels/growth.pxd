cimport cython
from libc.stdint cimport int64_t, uint64_t

from polyzoo.native.kernels.arena cimport Arena
from polyzoo.native.machine cimport uint128_t
from polyzoo.polyforms.engines.growth.kernels.ring_closure cimport RingClosure
from polyzoo.polyforms.engines.growth.kernels.fourth_level cimport FourthLevelTables
from polyzoo.polyforms.engines.growth.kernels.path_writer cimport PathWriter
from polyzoo.polyforms.engines.growth.kernels.vertex cimport ExtensionSums, Vertex

cdef enum:
    CLOSURE_COST = 20   # the budget for one ring closure search; extending a shape costs 1
    UNSPLIT_LEVELS = 3  # the last enumerated levels are too small for separate units


@cython.final
cdef class RedelmeierCounter(Arena):
    cdef Vertex* vertices
    cdef Vertex** untried  # before `start`: the vertices that this run decided
    cdef int vertex_count, max_size, unit
    cdef int max_extended_size  # extensions of larger shapes are counted by formula
    cdef int max_suspended_size  # larger shapes finish even if the budget runs out
    cdef int part_index, part_count
    cdef int split_size  # the size at which branches go to parts
    cdef uint64_t digest  # of the vertices filled at the start of the run
    cdef uint128_t* counts  # [size]
    cdef int count_slots  # the formulas also write to sizes above max_size
    cdef FourthLevelTables* fourth_level_tables  # null if that formula does not apply
    cdef RingClosure ring_closure
    cdef PathWriter path_writer
    cdef bint is_listing
    cdef int64_t budget
    cdef list stop_points

    cdef int _link_vertices(self, graph) except -1
    cdef Vertex** _write_list(self, Vertex** buffer, indices, int* count) except NULL
    cdef int _init_shape(self, filled, empty, ExtensionSums* sums) except -1
    cdef int _extend_shape(self, int size, int start, int end, ExtensionSums sums) except -1 nogil
    cdef int _close_ring(self, int size, int start, int end, ExtensionSums sums) except -1 nogil
    cdef inline int _try_vertex(
        self, int size, int start, int end, ExtensionSums* sums, bint is_connected
    ) except -1 nogil
    cdef inline int _visit_shape(
        self, int size, int start, int end, ExtensionSums* sums, bint is_connected, bint is_new
    ) except -1 nogil
    cdef inline void _count_last_levels(self, int size, ExtensionSums* sums) noexcept nogil
    cdef inline int _count_fourth_level(
        self, int size, int start, int end, ExtensionSums* sums
    ) except -1 nogil
    cdef int _list_second_neighbors(self, Vertex* vertex) except -1 nogil
    cdef bint _is_in_part(self, int start) noexcept nogil
    cdef int _record_stop_point(self, int start) except -1 with gil


cdef void _mark_untried(Vertex* vertex, ExtensionSums* sums) noexcept nogil
cdef void _mark_decided(Vertex* vertex, ExtensionSums* sums) noexcept nogil
cdef void _unmark_untried(Vertex* vertex) noexcept nogil
cdef void _unmark_decided(Vertex* vertex) noexcept nogil
cdef uint64_t _update_unit_neighbors(Vertex* vertex, uint64_t change) noexcept nogil
cdef int64_t _sum_triangle_states(Vertex* vertex) noexcept nogil
cdef int64_t _sum_mixed_states(Vertex* vertex) noexcept nogil
