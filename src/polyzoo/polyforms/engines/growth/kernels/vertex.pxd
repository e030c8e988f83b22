from libc.stdint cimport int64_t, uint64_t

# Four small counts share a 64-bit word, so that one addition updates them all:
#
#     bits    63 .. 48    47 .. 32    31 .. 16    15 .. 0
#     field      top        high       middle       low
cdef enum:
    FIELD_BITS = 16
    FIELD_MASK = 0xFFFF


# The state of a vertex. The values make a sum count each case in a separate field:
#
#                               middle                 low
#     a sum of states           untried                unseen
#     a sum of their products   untried with unseen    unseen with unseen
cdef enum:
    DECIDED = 0        # filled, or permanently empty
    UNSEEN = 1         # not adjacent to the shape
    UNTRIED = 1 << 16  # adjacent to the shape, and not yet decided


cdef enum:
    FORMULA_LEVELS = 3
    UNIT_CAP = 4  # a vertex of this many units or more is in no formula


cdef struct Vertex


# A vertex that is two bonds away from another.
cdef struct SecondNeighbor:
    Vertex* vertex
    uint64_t between  # the common neighbors, as a mask; the first is the highest bit


# The *unit neighbors* of a vertex v of one unit are its neighbors of one unit, of which a(v) are
# untried and f(v) unseen.
#
#                                           top      high    middle    low
#     counts                              all ones   f(v)     f(v)     a(v)
#     counts & count_mask, if unseen         -6       0       f(v)     a(v)
#     counts & count_mask, if untried         1      f(v)      0        0
#     counts & count_mask, if decided         0       0        0        0
#
# f(v) is stored twice, so that one branchless sum over the unit neighbors yields separate totals of
# f for the unseen and the untried ones. The top field is for fourth_level.pxd.
cdef struct Vertex:
    uint64_t counts
    uint64_t count_mask
    int64_t state
    int weight                        # in cells
    int units                         # the weight in units, at most UNIT_CAP
    bint filled
    int degree, unit_neighbor_count, mixed_count, triangle_count
    Vertex** neighbors
    Vertex** unit_neighbors
    Vertex** mixed_neighbors          # those whose units sum to 3 with this vertex's
    Vertex** triangles                # consecutive pairs of adjacent unit neighbors
    SecondNeighbor* second_neighbors  # built on first use; padded to an even count
    SecondNeighbor* second_neighbors_end


cdef extern from "vertex.h":
    const uint64_t INITIAL_COUNTS, ONE_UNTRIED, ONE_UNSEEN, UNSEEN_TO_UNTRIED  # for `counts`
    const uint64_t UNSEEN_MASK, UNTRIED_MASK                                   # for `count_mask`


cdef inline int64_t get_low_field(uint64_t word) noexcept nogil:
    return word & FIELD_MASK


cdef inline int64_t get_middle_field(uint64_t word) noexcept nogil:
    return (word >> FIELD_BITS) & FIELD_MASK


cdef inline int64_t get_high_field(uint64_t word) noexcept nogil:
    return (word >> (2 * FIELD_BITS)) & FIELD_MASK


# The statistics of the untried set that the formulas use.
cdef struct ExtensionSums:
    int64_t untried[5]  # [units]: the number of untried vertices of that weight
    int64_t bonds       # B in the formulas
    int64_t local       # L in the formulas
