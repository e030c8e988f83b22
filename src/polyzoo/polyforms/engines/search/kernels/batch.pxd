# Batched test of the last three cells of a shape (its path suffix), the search's hot loop.
#
# The cells are called first, second and last, and none of them is filled. For each (first, second),
# the candidates for the last cell are tested four at a time, as a *quad*: first the untried cells,
# then the neighbors of the second cell.
#
#     untried cells     a  b  c  d  e  f      with a as the first and c as the second,
#     neighbors of c    .  x  .  y            the quads are d e f . and . x . y
#
# The result of a quad is a 4-bit mask. No branch depends on it until a *batch* of quads is
# complete, so the processor can pipeline the tests, with few branch mispredictions.
#
# A shape is *ordered* if no lane exceeds its reference lane. A first or second cell is *feasible*
# if the remaining cells can still make the extents ordered; other cells are skipped. If the extents
# are ordered with the first cell, every second cell is feasible. The box is not checked here.
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from polyzoo.lattices.kernels.patch cimport Node
from polyzoo.native.machine cimport lowest_bit, popcount
from polyzoo.polyforms.engines.search.kernels.quads cimport (
    NO_HEIGHTS,
    QUAD,
    QUAD_MASK,
    Heights,
    QuadConstants,
    QuadComparison,
    heights_max,
    compare_quad_extents,
    compare_quad_profiles,
)
from polyzoo.polyforms.engines.search.kernels.sinks cimport PathSuffix, pack_suffix
from polyzoo.shapes.kernels.animal cimport Animal

cdef enum:
    BATCH_CAPACITY = 256  # quads
    CANDIDATE_ROWS = 2    # of the last cell: the untried set, and the second cell's neighbors
    MASK_BITS = 64        # cells per 64-bit mask


cdef struct QuadResult:
    Node** cells             # four consecutive untried cells, or neighbors of the second cell
    PathSuffix suffix        # the suffix of the first candidate
    uint32_t candidate_mask  # one bit per cell: it can be the last cell
    uint32_t ordered_mask    # it is a candidate and yields an ordered shape
    uint32_t untied_mask     # with it, no lane ties with its reference lane


cdef struct QuadBatch:
    QuadConstants constants
    int max_step         # the maximum height difference between neighbors
    Heights* heights     # [position]: the heights of the untried cells
    Heights* steps       # [site][neighbor]: the neighbor's heights minus the cell's
    int64_t stride       # of `steps`
    uint8_t* quad_masks  # [n]: the candidate mask of a quad with n cells left in its row
    QuadResult* quads    # the quads that contain an ordered shape
    QuadResult* quads_end
    int64_t work         # the approximate number of quads tested


cdef inline uint64_t make_position_mask(int64_t start, int64_t end) noexcept nogil:
    """Return a mask of the positions before `end`. Bit i is position `start` + i, for i < 64."""
    return ~<uint64_t>0 >> max(0, start + MASK_BITS - end)


cdef inline uint64_t find_feasible_cells(
    QuadBatch* batch, Heights max_heights, int64_t start, int64_t end, int remaining_cells
) noexcept nogil:
    """Return the positions after which `remaining_cells` cells can make the extents ordered."""
    cdef uint64_t pending = make_position_mask(start, end)  # the positions still to be tested
    cdef Heights* cells = batch.heights + start
    cdef int slack = remaining_cells * batch.max_step
    cdef uint64_t quad_mask, feasible = 0
    cdef int64_t i = 0
    while pending:
        quad_mask = compare_quad_extents(
            &batch.constants, max_heights, cells + i, pending & QUAD_MASK, slack
        )
        feasible |= quad_mask << i
        pending, i = pending >> QUAD, i + QUAD
    return feasible


cdef inline int add_first_cell(
    QuadBatch* batch, Animal animal, Heights max_heights, Heights height_sums, int64_t first,
    int64_t end, bint has_ordered_extents,
) except -1 nogil:
    """Append the quads of all suffixes whose first cell is at position `first`.

    `max_heights`, `height_sums` and `end` (of the untried set) describe `animal` without that cell.
    `has_ordered_extents` is whether the extents are ordered with it.
    """
    cdef Node** untried = animal.untried
    cdef Heights* heights = batch.heights
    cdef Node* cell = untried[first]
    cdef Heights cell_heights = heights[first]
    if not cell.neighbors:
        animal.expand(cell)
    cdef Node** neighbors = cell.neighbors
    cdef Heights* steps = batch.steps + cell.point.site * batch.stride
    cdef Node* neighbor
    cdef int64_t k, degree = cell.degree
    cdef int touch
    # Branchless append: the branch on `touch` would be unpredictable.
    for k in range(degree):
        neighbor = neighbors[k]
        touch = neighbor.filled_neighbors
        neighbor.filled_neighbors = touch + 1
        untried[end], heights[end] = neighbor, cell_heights + steps[k]
        end += touch == 0
    max_heights, height_sums = heights_max(max_heights, cell_heights), height_sums + cell_heights
    cdef int64_t second, mask_start = first + 1
    cdef uint64_t feasible
    cdef QuadResult* quad = batch.quads_end
    while mask_start < end:
        if has_ordered_extents:
            feasible = make_position_mask(mask_start, end)
        else:
            feasible = find_feasible_cells(batch, max_heights, mask_start, end, 1)
        # On average a second cell has half of the untried cells after it.
        batch.work += popcount(feasible) * (CANDIDATE_ROWS + (end - first) // (2 * QUAD))
        while feasible:
            second = mask_start + lowest_bit(feasible)
            feasible &= feasible - 1  # clears that bit
            if not untried[second].neighbors:
                animal.expand(untried[second])
            quad = add_second_cell(
                batch, quad, untried, max_heights, height_sums, first, second, end
            )
        mask_start += MASK_BITS
    batch.quads_end = quad
    for k in range(degree):
        neighbors[k].filled_neighbors -= 1
    return 0


cdef inline QuadResult* add_second_cell(
    QuadBatch* batch, QuadResult* quad, Node** untried, Heights max_heights, Heights height_sums,
    int64_t first, int64_t second, int64_t end,
) noexcept nogil:
    """Write the quads for `first` and `second`, starting at `quad`, and return the end pointer.

    The last cell is never extended, so the second cell's neighbors need not join the untried set.
    """
    cdef Node* cell = untried[second]
    cdef Heights* heights = batch.heights
    cdef Heights cell_heights = heights[second]
    cdef uint8_t* quad_masks = batch.quad_masks
    cdef uint32_t candidate_mask
    cdef PathSuffix suffix = pack_suffix(first, second, 0)
    cdef int64_t position = second + 1
    cdef QuadComparison comparison
    max_heights, height_sums = heights_max(max_heights, cell_heights), height_sums + cell_heights
    # The last position is in the lowest bits of a suffix, so addition advances it.
    while position < end:
        candidate_mask = quad_masks[end - position]
        comparison = compare_quad_profiles(
            &batch.constants, max_heights, height_sums, NO_HEIGHTS, heights + position,
            candidate_mask,
        )
        quad = append_quad(quad, untried + position, suffix + position, candidate_mask, comparison)
        position += QUAD
    # The new neighbors have the positions from `end` on, as if they had joined the set.
    cdef Heights* steps = batch.steps + cell.point.site * batch.stride
    cdef Node** neighbors = cell.neighbors
    cdef Node** neighbors_end = neighbors + cell.degree
    suffix += end
    while neighbors < neighbors_end:
        candidate_mask = find_untouched_cells(neighbors)
        comparison = compare_quad_profiles(
            &batch.constants, max_heights, height_sums, cell_heights, steps, candidate_mask
        )
        quad = append_quad(quad, neighbors, suffix, candidate_mask, comparison)
        suffix += popcount(candidate_mask)
        neighbors, steps = neighbors + QUAD, steps + QUAD
    return quad


cdef inline QuadResult* append_quad(
    QuadResult* quad, Node** cells, PathSuffix suffix, uint32_t candidate_mask,
    QuadComparison comparison,
) noexcept nogil:
    """Write a result at `quad`, and keep it only if it has an ordered shape (branchless)."""
    quad[0] = QuadResult(
        cells, suffix, candidate_mask, comparison.ordered_mask, comparison.untied_mask
    )
    return quad + (comparison.ordered_mask != 0)


cdef inline uint32_t find_untouched_cells(Node** cells) noexcept nogil:
    """Return a mask of the four `cells` that the shape does not touch. Padding cells are barred."""
    cdef uint32_t untouched = 0
    cdef int k
    for k in reversed(range(QUAD)):
        untouched = 2 * untouched + (cells[k].filled_neighbors == 0)
    return untouched


cdef inline PathSuffix get_quad_suffix(QuadResult* quad, int index) noexcept nogil:
    """Return the suffix of the cell at `index`. Each earlier candidate adds 1 to the position."""
    return quad.suffix + popcount(quad.candidate_mask & ((1 << index) - 1))


cdef inline int64_t write_suffixes(QuadResult* quad, PathSuffix* suffixes) noexcept nogil:
    """Write the suffixes of the ordered shapes of `quad`, and return their number."""
    cdef PathSuffix suffix = quad.suffix
    cdef uint64_t ordered_mask = quad.ordered_mask, candidate_mask = quad.candidate_mask
    cdef int64_t index, count = 0
    for index in range(QUAD):
        suffixes[count] = suffix  # branchless append
        count += (ordered_mask >> index) & 1
        suffix += (candidate_mask >> index) & 1
    return count
