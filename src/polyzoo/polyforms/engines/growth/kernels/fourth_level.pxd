# Counts a shape's extensions by four vertices, in an unweighted triangle-free graph.
#
# The notation is that of growth.py, with a and f for a(v) and f(v). With x and y untried,
# and v, w and z unseen, an extension is one of these:
#
#     x x x x       C(u, 4)
#     x x x, v      the sum over v of the triples that have a neighbor of v
#     x x, v, w     the sum over v and w of the pairs that have a neighbor of both, or of either if
#                   v and w are adjacent
#     x, v, w, z    the trees on four vertices that have x, less 3 for each square x-v-z-w
#
# Inclusion and exclusion turns their total into C(u, 4) + C(u - 1, 2) B + C(B, 2) + u L + M, where
# M is the sum of
#
#     C(a, 2) + C(a, 3) - 2 a f - f C(a, 2) + a C(f, 2)    for each v
#     C(f(x), 3)                                           for each x
#     (f(x) - 1) (f(v) - a(v))                             for each bond x-v
#     f(z) - a(z)                                          for each path x-v-z
#     -3                                                   for each square x-v-z-w
#     1                                                    for each square x-v-y-w
#
# A change of state alters terms of M up to three bonds away, so M is not maintained incrementally.
# It is summed over the untried vertices, each with its neighbors and its *second neighbors* (two
# bonds away). That only reads memory, and is several times faster than enumerating one more level.
# A vertex's contribution to M can be a fraction, so 6 M is summed.
from libc.stdint cimport int16_t, int64_t, uint64_t

from polyzoo.polyforms.engines.growth.kernels.vertex cimport (
    FIELD_BITS,
    UNSEEN,
    SecondNeighbor,
    ExtensionSums,
    Vertex,
    get_high_field,
    get_low_field,
    get_middle_field,
)

cdef enum:
    # The limit of the tables below, and for each sum to fit its field.
    MAX_FOURTH_LEVEL_DEGREE = 12
    COUNT_BITS = 4  # for a number of neighbors


cdef struct FourthLevelTables:
    # [f, a]: six times the first row of M, divided by a. Each of the a untried neighbors of v adds
    # that once. The masked counts of an untried or decided vertex are 0, so it adds nothing.
    int contributions[1 << (2 * COUNT_BITS)]
    # [a bit for each of the k unseen vertices between x and a second neighbor]: the factor for
    # that neighbor. It is multiplied by the neighbor's `counts & count_mask` (vertex.pxd):
    #
    #     field      top        high    middle    low
    #     masked   -6, 1 or 0     .      f(z)     a(z)
    #     factor     -2k         2k       0      C(k, 2)
    #
    # The top field of the product is then twice the last three rows of M. For an unseen z it is
    # 2k (f(z) - a(z)) - 6 C(k, 2), since k paths make C(k, 2) squares. For an untried y it is only
    # C(k, 2), since those squares are met from y too. The other fields of the product are not used.
    uint64_t factors[1 << MAX_FOURTH_LEVEL_DEGREE]


cdef inline void init_fourth_level_tables(FourthLevelTables* tables) noexcept nogil:
    cdef int a, f, between, remaining_bits
    cdef uint64_t k
    for f in range(MAX_FOURTH_LEVEL_DEGREE + 1):
        for a in range(1, MAX_FOURTH_LEVEL_DEGREE + 1):
            tables.contributions[(f << COUNT_BITS) | a] = a * a - 1 + 3 * f * (f - a - 4)
    for between in range(1 << MAX_FOURTH_LEVEL_DEGREE):
        k, remaining_bits = 0, between
        while remaining_bits:
            k, remaining_bits = k + 1, remaining_bits & (remaining_bits - 1)
        tables.factors[between] = (k * (k - 1) // 2) + ((2 * k) << (2 * FIELD_BITS))
        tables.factors[between] -= (2 * k) << (3 * FIELD_BITS)


cdef inline int64_t compute_sixfold_contribution(
    FourthLevelTables* tables, Vertex* x
) noexcept nogil:
    """Return six times the contribution of the untried vertex `x` to M."""
    cdef int64_t k, contributions = 0
    cdef uint64_t masked, neighbor_sums = 0, second_neighbor_sums = 0
    cdef uint64_t unseen = 0  # a mask of the unseen neighbors; the first is the highest bit
    cdef SecondNeighbor* entry = x.second_neighbors
    for k in range(x.degree):
        masked = x.neighbors[k].counts & x.neighbors[k].count_mask
        neighbor_sums += masked
        # Shifting the middle field next to the low one forms the byte [f, a].
        contributions += tables.contributions[
            <unsigned char>((masked >> (FIELD_BITS - COUNT_BITS)) | masked)
        ]
        unseen = 2 * unseen + (x.neighbors[k].state & UNSEEN)
    while entry < x.second_neighbors_end:  # two at a time, for fewer branches
        for k in range(2):
            masked = entry[k].vertex.counts & entry[k].vertex.count_mask
            second_neighbor_sums += masked * tables.factors[entry[k].between & unseen]
        entry += 2
    cdef int64_t f = get_high_field(x.counts)
    contributions += f * (f - 1) * (f - 2)  # the second row of M, and then the third
    contributions += 6 * (f - 1) * (get_middle_field(neighbor_sums) - get_low_field(neighbor_sums))
    # The top field is signed.
    return contributions + 3 * <int16_t>(second_neighbor_sums >> (3 * FIELD_BITS))


cdef inline int64_t count_fourth_level(ExtensionSums* sums, int64_t sixfold_m) noexcept nogil:
    """Return the number of extensions by four vertices, given 6 M."""
    cdef int64_t u = sums.untried[1], bonds = sums.bonds
    cdef int64_t other_pairs = (u - 1) * (u - 2) // 2  # C(u - 1, 2)
    cdef int64_t quadruples = other_pairs * u * (u - 3) // 12  # C(u, 4)
    return (
        quadruples + other_pairs * bonds + bonds * (bonds - 1) // 2 + u * sums.local
        + sixfold_m // 6
    )
