cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t

from polyzoo.groups.kernels.permutation_group cimport PermutationGroup
from polyzoo.native.kernels.arena cimport Arena


@cython.final
cdef class ImageComparator(Arena):
    cdef PermutationGroup group
    cdef int rank_count

    # Indexed by rank.
    cdef int* first_peer         # the lowest of the rank and its peers
    cdef int* next_peer          # the next higher peer, or NO_RANK
    cdef int64_t* last_match_id  # the last `comparison_id` in which the rank was relabeled
    cdef int* new_rank           # scratch space for _write_image
    cdef int* next_unused_rank   # the same; used only at first peers
    cdef int64_t comparison_id

    # Indexed by site.
    cdef int* input_row
    cdef int* min_image
    cdef uint16_t* inverse       # of one symmetry

    cdef int* leading_sites      # the sites of rank 0 and its peers, grouped by color
    cdef int32_t* image_bits     # from group.get_image_bits()

    cdef bint has_peers(self, int rank) noexcept nogil
    cdef int compute_order_if_minimal(self, const int* row, int rank_count) noexcept nogil
    cdef int _list_leading_sites(
        self, const int* row, int rank_count, int* sites_per_color
    ) noexcept nogil
    cdef void _compute_max_masks(
        self, int first_symmetry, int color_count, int sites_per_color, int32_t* max_masks
    ) noexcept nogil
    cdef uint16_t* _invert_symmetry(self, int symmetry) noexcept nogil
    cdef inline int _compare_image(
        self, const int* row, const uint16_t* sources, const int* other, int rank_count
    ) noexcept nogil
    cdef void _write_image(self, const int* row, int symmetry, int* apply_permutation) noexcept nogil


cdef enum:
    NO_RANK = -1
    SYMMETRY_BLOCK = 32  # at most MASK_BLOCK, the padding at the end of a mask array
