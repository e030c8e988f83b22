cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from polyzoo.colorings.engines.orderly.kernels.level cimport Level
from polyzoo.colorings.kernels.image_comparator cimport ImageComparator
from polyzoo.groups.kernels.permutation_group cimport PermutationGroup
from polyzoo.native.kernels.arena cimport Arena


cdef enum:
    # The results of check_site.
    ACCEPT_SITE = 0
    REJECT_SITE = 1
    PRUNE_LEVEL = 2  # reject this site and every higher site at this level

    # Pseudo-ranks for the image of a site, if the image is unassigned.
    SKIPPED = -1       # the current color has skipped it
    UNDETERMINED = -2  # the current color can still be assigned to it

    SCALAR_WORK = 8  # the cost of examining one site or symmetry, in the units of orderly.pxd


# The search parameters of the color with one rank.
cdef struct RankPlan:
    uint32_t color
    int assigned_count   # the sites that the search assigns to it, which excludes those it fills
    int available_count  # the sites available to it
    int set_count        # the site sets in which it is assigned sites
    int first_depth      # the level of its first site
    int previous_peer    # the peer whose first site must precede its own, or NO_RANK
    int required_count   # the free sites that it and its later peers need, from its first site on


@cython.final
cdef class ColoringConstraintChecker(Arena):
    cdef PermutationGroup group
    cdef ImageComparator comparator
    cdef int site_count, set_count
    cdef int* set_indices  # of each site
    cdef list set_sizes

    # Adjacency lists in CSR form: neighbors[neighbor_starts[site] : neighbor_starts[site + 1]].
    cdef bint has_adjacency
    cdef tuple constraints  # of type AdjacencyConstraint
    cdef int* neighbor_starts
    cdef int* neighbors
    # One table per constraint: at `rank * rank_count + other`, whether the pair is forbidden.
    cdef uint8_t* conflicts
    cdef size_t conflict_table_size
    cdef int* conflict_offsets  # for each entry of `neighbors`, the offset of its table

    # Stabilizer orders.
    cdef uint8_t* is_order_allowed
    cdef int min_candidates     # 0 if asymmetric colorings are allowed
    cdef uint16_t* images       # one row per permutation that can be a candidate
    cdef int* candidates        # their indices, with those that may still fix the coloring first
    cdef int* candidate_counts  # the number of those on entry to each level

    # The current content.
    cdef RankPlan* rank_plans
    cdef int rank_count, level_count
    cdef bint has_peers
    cdef bint checks_last_level    # whether a free site can be rejected at the last level
    cdef int* quotas               # at `rank * set_count + set_index`, the sites to assign
    cdef int* remaining_quotas     # the same, minus those assigned so far
    cdef int* fill_ranks           # per set, the rank of the sites that stay unassigned
    cdef int* last_assigned_ranks  # per set, the last rank with a quota in it, or NO_RANK
    cdef int* free_counts          # scratch space with one entry per set
    cdef int* rank_at_depth

    # The partial coloring.
    cdef int* row            # the rank at each site; the fill rank while it is unassigned
    cdef int* site_at_depth
    cdef int* checked_up_to  # per level, the site below which skipped sites have been checked

    # Owned by the generator.
    cdef Level* levels
    cdef uint8_t* is_unavailable
    cdef int64_t* work

    cdef int initialize_levels(
        self, Level* levels, uint32_t* fill_colors, uint8_t* is_unavailable, int64_t* work
    ) noexcept nogil
    cdef int check_site(self, int depth, int site) noexcept nogil
    cdef bint assign_site(self, int depth, int site) noexcept nogil
    cdef void release_site(self, int depth) noexcept nogil
    cdef int check_complete_coloring(self, int order) noexcept nogil
    cdef inline bint _is_assigned(self, int site) noexcept nogil
    cdef void _mark_available_sites(self, int rank) noexcept nogil
    cdef bint _can_meet_quotas(self, int rank, int site) noexcept nogil
    cdef int _check_neighbors(self, int depth, int site) noexcept nogil
    cdef inline bint _is_final(self, int site, int rank, int position) noexcept nogil
    cdef inline bint _has_conflict(self, int site, int site_rank, int rank, int position) noexcept nogil
    cdef bint _has_any_conflict(self, int rank) noexcept nogil
    cdef bint _can_extend(self, int depth) noexcept nogil
    cdef int _filter_candidates(self, int depth) noexcept nogil
    cdef inline bint _may_fix(self, const uint16_t* images, int depth) noexcept nogil
    cdef inline bint _may_cover_with_cycles(
        self, const uint16_t* images, int position, int required_count
    ) noexcept nogil
    cdef inline bint _may_fix_up_to_peers(self, const uint16_t* images, int depth) noexcept nogil
