cimport cython

from polyzoo.lattices.kernels.patch cimport Node
from polyzoo.native.machine cimport Lanes
from polyzoo.polyforms.engines.search.kernels.batch cimport QuadResult
from polyzoo.polyforms.engines.search.kernels.search_state cimport SearchState
from polyzoo.polyforms.engines.search.kernels.sinks cimport PathSuffix
from polyzoo.polyforms.engines.search.kernels.ties cimport CandidateList


@cython.final
cdef class RedelmeierSearch(SearchState):
    cdef bint _is_feasible(self, int size, int position) noexcept nogil
    cdef int _emit_path(self, int* path, int size) except -1 nogil
    cdef int _push_cell(self, int size, int position) except -1 nogil
    cdef void _pop_cell(self, int size) noexcept nogil
    cdef int _extend_shape(self, int size, int start) except -1 nogil
    cdef bint _is_in_part(self) noexcept nogil
    cdef int _extend_by_suffixes(self, int size, int start) except -1 nogil
    cdef int _flush_batch(self, int size) except -1 nogil
    cdef inline int _emit_suffixes(self, int size) except -1 nogil
    cdef inline int _resolve_ties(self, int size, QuadResult* quad) except -1 nogil
    cdef int _emit_shapes(self, int size) except -1 nogil
    cdef inline int _fill_suffix(
        self, int size, PathSuffix suffix, Node** last, int shared_count
    ) except -1 nogil
    cdef inline void _clear_suffix(self, int size, int shared_count) noexcept nogil
    cdef void _stop_after_suffix(self, int size) noexcept nogil
    cdef inline bint _is_ordered(
        self, Lanes max_heights, Lanes height_sums, int size
    ) noexcept nogil
    cdef inline Lanes _pack_profiles(
        self, Lanes max_heights, Lanes height_sums, int size
    ) noexcept nogil
    cdef inline bint _can_become_ordered(self, Lanes max_heights, int size) noexcept nogil
    cdef inline int _emit_shape(self) except -1 nogil
    cdef inline CandidateList* _get_candidates(self, Lanes profiles) noexcept nogil
    cdef inline int _is_canonical(self) except -1 nogil
    cdef int _build_candidate_list(self, CandidateList* candidate_list) except -1 nogil
    cdef inline int _fill_cell(self, int size, int position, Node* cell) except -1 nogil
    cdef inline int _extend_untried(self, int size, Node* cell) noexcept nogil
    cdef inline void _touch_neighbors(self, int size, int change) noexcept nogil
