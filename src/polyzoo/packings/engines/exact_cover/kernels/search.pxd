cimport cython
from libc.stdint cimport int64_t, uint64_t

from polyzoo.native.kernels.arena cimport Arena
from polyzoo.packings.engines.exact_cover.kernels.level cimport Level, Matrix, NodeStatus


@cython.final
cdef class ExactCoverSearch(Arena):
    cdef int cell_count, piece_count, item_words, symmetry_count, rotation_count, compared_count
    cdef int* starts
    cdef int* covered
    cdef int* colors
    cdef int secondary_count
    cdef int* secondary_starts
    cdef int* secondary
    cdef int* piece_by_placement
    cdef int* min_copies
    cdef int* max_copies
    cdef int* used_copies
    cdef int* images
    cdef int* preimages
    cdef int* compared_items
    cdef int* placement_by_item
    cdef int* retained_items
    cdef Level* levels
    cdef NodeStatus root_status
    cdef int64_t work
    cdef int part_index, part_count, part_depth
    cdef int64_t* histogram
    cdef int* output
    cdef int output_length
    cdef bint is_listing

    cdef Matrix* _allocate_matrices(self, int placement_count) except NULL
    cdef void _fill_matrix(self, Matrix* matrix, int placement_count) noexcept
    cdef int _sample_branch(self, Level* level, uint64_t seed) noexcept nogil
    cdef void _reset_to_root(self) noexcept nogil
    cdef int _replay_path(self, path) except -2
    cdef int _search_subtree(self, int base_depth, int depth, int64_t budget) noexcept nogil
    cdef inline NodeStatus _apply_placement(self, Level* level) noexcept nogil
    cdef inline int _propagate_unrolled(self, Level* level) noexcept nogil
    cdef inline int _propagate_placement(self, Level* level, int words) noexcept nogil
    cdef void _use_secondary_items(self, Level* level, int placement, int words) noexcept nogil
    cdef NodeStatus _prepare_branches(self, Level* level, int item_choice) noexcept nogil
    cdef void _compact_matrix(self, Level* level, int words) noexcept nogil
    cdef void _find_spans(self, Matrix* matrix, int* items, int count) noexcept nogil
    cdef bint _is_minimal(self, Level* level) noexcept nogil
    cdef int _compare_with_image(
        self, int symmetry, int placement, int other_placement
    ) noexcept nogil
    cdef bint _is_in_part(self, int depth) noexcept nogil
    cdef void _record_solution(self, int depth) noexcept nogil
