cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t

from polyzoo.colorings.engines.orderly.kernels.constraints cimport ColoringConstraintChecker
from polyzoo.colorings.engines.orderly.kernels.level cimport Level
from polyzoo.groups.kernels.permutation_group cimport PermutationGroup
from polyzoo.native.kernels.arena cimport Arena


cdef enum:
    # Work is measured in vectorized mask comparisons.
    STEP_WORK = 32   # the approximate cost of a scalar step
    GATHER_WORK = 8  # the cost of one non-contiguous load of an image bit

    RECURSION_LIMIT = 32  # the maximum depth of _write_combinations

    NOT_CANONICAL = -1
    NO_SPLIT = -1              # a split depth that the search never reaches
    HASH_MULTIPLIER = 1000003  # determines which part lists a coloring, so it must not change


@cython.final
cdef class OrderlyGenerator(Arena):
    cdef PermutationGroup group
    cdef ColoringConstraintChecker checker  # None if the content is the only constraint
    cdef int site_count, color_count, color_bytes
    cdef int32_t* image_bits     # from group.get_image_bits()
    cdef int32_t* gathered_bits  # the image bits of one site under the symmetries of one level
    cdef int8_t* marks           # scratch space for group.compare_images()
    cdef int* free_sites         # scratch space for _write_combinations

    # The current content.
    cdef int* content_word
    cdef uint64_t* sort_keys     # of its colors, rarest first
    cdef uint32_t* fill_colors   # the color of each site while it is unassigned
    cdef bint checks_last_level  # whether `checker` can reject a site at the last level

    # The partial coloring.
    cdef Level* levels
    cdef int* site_at_depth       # the site of each level; at `depth`, the current candidate
    cdef uint8_t* is_unavailable  # per site: assigned already, or excluded by `checker`
    cdef uint8_t* row             # the color of each site
    cdef int depth, level_count   # the coloring is complete when these are equal
    cdef readonly int64_t work    # done by the last call of `generate`

    # The output buffers.
    cdef uint8_t* next_row
    cdef int64_t* next_multiplicity
    cdef int remaining_capacity  # in rows

    # Subtrees are distributed among the parts at `split_depth`. That is `requested_split_depth`,
    # or less if the current content has too few levels.
    cdef int part_index, part_count
    cdef int split_depth, requested_split_depth

    # The end of the path range, and the progress within it.
    cdef int end_index, end_value
    cdef readonly int changed_index, changed_from
    cdef readonly bint is_finished

    cdef int32_t* _allocate_masks(self, size_t count) except NULL
    cdef bint _descend_to(self, const int* sites, int count) noexcept nogil
    cdef void _search(self, int64_t budget) noexcept nogil
    cdef bint _is_in_part(self) noexcept nogil
    cdef inline int _check_complete_coloring(self, int order) noexcept nogil
    cdef inline uint8_t* _write_row(self, int stabilizer_order) noexcept nogil
    cdef inline bint _is_unrestricted(self) noexcept nogil
    cdef inline bint _can_write_all_combinations(self) noexcept nogil
    cdef void _write_all_combinations(self) noexcept nogil
    cdef void _write_combinations(self, int start, int end, int size, uint32_t color) noexcept nogil
    cdef bint _write_last_level(self, int64_t budget) noexcept nogil
    cdef void _start_content(self) noexcept nogil
    cdef void _plan_levels(self) noexcept nogil
    cdef bint _advance_content(self) noexcept nogil
    cdef inline bint _try_sites(self, int64_t budget) noexcept nogil
    cdef inline bint _find_free_site(self) noexcept nogil
    cdef inline void _skip_site(self) noexcept nogil
    cdef inline bint _try_site(self, bint resolves_ties) noexcept nogil
    cdef inline bint _assign_site(self, int stabilizer_count) noexcept nogil
    cdef bint _is_site_allowed(self, Level* level, int site) noexcept nogil
    cdef inline int _test_canonical(
        self, Level* level, int site, int32_t* new_masks, bint resolves_ties
    ) noexcept nogil
    cdef int _resolve_ties(self, Level* level, int32_t* bits, int32_t mask) noexcept nogil
    cdef inline int32_t _get_site_bit(self, int site) noexcept nogil
    cdef inline int32_t* _gather_image_bits(self, Level* level, int site) noexcept nogil
    cdef inline bint _backtrack(self) noexcept nogil
    cdef inline int _get_path_index(self) noexcept nogil
    cdef inline void _record_change(self, int index, int old_value) noexcept nogil
    cdef inline void _set_color(self, uint8_t* row, int site, uint32_t color) noexcept nogil
