cimport cython
from libc.stdint cimport int8_t, int32_t, uint32_t, uint64_t

from polyzoo.groups.kernels.permutation_group cimport PermutationGroup
from polyzoo.native.kernels.arena cimport Arena


@cython.final
cdef class RowCanonicalizer(Arena):
    cdef PermutationGroup group
    cdef int32_t* image_bits  # from group.get_image_bits()
    cdef int8_t* marks        # scratch space for group.compare_images()

    # The current coloring.
    cdef int* color_counters  # scratch space indexed by color; all zero between rows
    cdef uint64_t* sort_keys  # of its colors, rarest first
    cdef int* sorted_sites    # grouped by color, in the order of `sort_keys`

    # The symmetries that minimize the image of the colors processed so far. While these are the
    # whole group, only the first entry is initialized.
    cdef int* candidates
    cdef int candidate_count
    cdef int32_t* image_masks  # the image of the current color's sites under each candidate

    cdef int _find_canonicalizing_symmetry(self, const uint32_t* row) noexcept nogil
    cdef int _sort_sites(self, const uint32_t* row) noexcept nogil
    cdef void _compute_image_masks(self, const int* sites, int count) noexcept nogil
    cdef void _filter_by_max_mask(self) noexcept nogil
    cdef void _filter_by_earliest_set(self, const int* sites, int count) noexcept nogil
