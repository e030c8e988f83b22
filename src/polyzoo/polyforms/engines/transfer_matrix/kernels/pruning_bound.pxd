# The pruning bound: a lower bound on the number of cells that complete a boundary state.
#
# Method. A state is discarded if its size plus the bound exceeds `max_size`, so the counts are
# exact as long as the bound never overestimates. This generalizes Jensen's bound (J. Stat. Phys.
# 102, 2001) to any graph in which each cell has a `distance_from_left` and a `distance_to_top` that
# change by at most 1 along a bond. The cells with one `distance_from_left` form a *column*. A
# *bridge* is a path of new cells across a gap (partition.pxd) between two components.
#
# 1. A bridge has a cell in each column of its gap, and no two gaps share a column. The same holds
#    for the path to a border that has not been touched.
# 2. The bridges must connect the gap graph, so at most one gap per cycle stays open.
# 3. Reaching the top costs the minimum `distance_to_top` of a port, minus the height that a bridge
#    can gain.
#
# docs/internals/transfer-matrix.md has the proof.
#
# Cost. Linear in the slots, and most of the run time. It is therefore vectorized: a ShortVector has
# one lane per state, and a condition is a mask of all ones or all zeros.

from libc.stdint cimport uint32_t

from polyzoo.native.machine cimport WORD_BITS, word_t
from polyzoo.polyforms.engines.transfer_matrix.kernels.boundary cimport (
    INFINITE_DISTANCE, MAX_SLOTS, TOUCHES_LEFT, TOUCHES_RIGHT, TOUCHES_TOP, Boundary, PortExtent,
)
from polyzoo.polyforms.engines.transfer_matrix.kernels.partition cimport Partition
from polyzoo.polyforms.engines.transfer_matrix.kernels.short_vector cimport (
    ShortVector, broadcast_short, load_shorts, max_shorts, min_shorts, select_shorts, short_t,
    test_short_bits,
)
from polyzoo.polyforms.engines.transfer_matrix.kernels.state cimport FLAG_BITS

cdef enum:
    BATCH_SIZE = 256  # the number of successors in a batch
    QUARTERS = 4      # a lane holds a quarter of a word


# The PortExtent of a slot, broadcast to every lane once per step.
cdef struct PortLanes:
    ShortVector past_low  # `low` + 1
    ShortVector high, distance_to_top, top_distance_before, top_distance_after


# The inputs for each slot and each state of a batch, arranged for vector loads.
cdef struct BoundInput:
    PortLanes ports[MAX_SLOTS]
    short_t occupancy[QUARTERS][BATCH_SIZE]
    short_t separating[BATCH_SIZE]
    short_t enclosed[BATCH_SIZE]
    short_t cycles[BATCH_SIZE]


# The result of one pass over the slots.
cdef struct GapSummary:
    ShortVector bridges  # the columns of the gaps that must be bridged
    # A gap has the columns of the ports at both of its ends, unless an earlier gap has them.
    ShortVector next_start         # the first column that the next gap may have
    ShortVector distance_to_top    # the minimum over all ports
    ShortVector excess  # the minimum over gaps of the top distances at both ends minus the columns
    ShortVector last_top_distance  # `top_distance_after` of the last filled slot
    ShortVector left               # the columns up to the left border; 0 once it is touched
    # `top_distance_before` of the first filled slot; infinite once the left border is touched.
    ShortVector left_top_distance


cdef inline void set_port_lanes(BoundInput* inputs, Boundary boundary) noexcept nogil:
    cdef int slot
    cdef PortExtent ports
    for slot in range(boundary.slot_count):
        ports = boundary.extents[slot]
        inputs.ports[slot].past_low = broadcast_short(ports.low + 1)
        inputs.ports[slot].high = broadcast_short(ports.high)
        inputs.ports[slot].distance_to_top = broadcast_short(ports.distance_to_top)
        inputs.ports[slot].top_distance_before = broadcast_short(ports.top_distance_before)
        inputs.ports[slot].top_distance_after = broadcast_short(ports.top_distance_after)


cdef inline void set_state_lanes(
    BoundInput* inputs, int i, word_t occupancy, Partition* partition, int quarters
) noexcept nogil:
    """Store the inputs for state `i`. `quarters` is the number of occupancy quarters in use."""
    cdef int quarter
    for quarter in range(quarters):
        inputs.occupancy[quarter][i] = occupancy >> (quarter * (WORD_BITS // QUARTERS))
    inputs.separating[i] = partition.separating
    inputs.enclosed[i] = partition.enclosed
    inputs.cycles[i] = partition.cycles


cdef inline ShortVector test_occupancy_bit(
    BoundInput* inputs, int first, unsigned bit
) noexcept nogil:
    cdef unsigned lane_bits = WORD_BITS // QUARTERS
    cdef ShortVector quarter = load_shorts(inputs.occupancy[bit // lane_bits] + first)[0]
    return test_short_bits(quarter, <uint32_t>1 << (bit % lane_bits))


cdef inline GapSummary measure_gaps(
    Boundary boundary, BoundInput* inputs, int first
) noexcept nogil:
    """Scan the slots from left to right, for the vector of states that starts at `first`."""
    cdef ShortVector zero = broadcast_short(0), infinite = broadcast_short(INFINITE_DISTANCE)
    cdef ShortVector separating = load_shorts(inputs.separating + first)[0]
    cdef ShortVector enclosed = load_shorts(inputs.enclosed + first)[0]
    cdef GapSummary gaps
    gaps.bridges, gaps.next_start, gaps.left = zero, zero, zero
    gaps.distance_to_top, gaps.excess = infinite, infinite
    gaps.last_top_distance, gaps.left_top_distance = infinite, infinite
    cdef ShortVector widest = zero, second_widest = zero  # of the enclosed gaps
    # The states that have not touched the left border and have had no filled slot so far.
    cdef ShortVector needs_left = ~test_short_bits(
        load_shorts(inputs.occupancy[0] + first)[0], TOUCHES_LEFT
    )
    cdef ShortVector filled, after_gap, columns, excess, faces_border
    cdef PortLanes* ports
    cdef int slot
    for slot in range(boundary.slot_count):
        ports = inputs.ports + slot
        filled = test_occupancy_bit(inputs, first, FLAG_BITS + slot)
        after_gap = filled & test_short_bits(separating, 1)

        faces_border = filled & needs_left
        needs_left &= ~filled
        gaps.left |= ports.past_low & faces_border
        gaps.next_start |= ports.past_low & faces_border  # it was 0 until now
        gaps.left_top_distance = select_shorts(
            faces_border, ports.top_distance_before, gaps.left_top_distance
        )

        # The gap runs from `next_start` to the slot's leftmost port.
        columns = max_shorts(zero, ports.past_low - gaps.next_start) & after_gap
        gaps.bridges += columns
        gaps.next_start = max_shorts(gaps.next_start + columns, ports.high & filled)

        excess = gaps.last_top_distance + ports.top_distance_before - columns
        gaps.excess = min_shorts(gaps.excess, select_shorts(after_gap, excess, infinite))
        gaps.last_top_distance = select_shorts(
            filled, ports.top_distance_after, gaps.last_top_distance
        )
        gaps.distance_to_top = min_shorts(
            gaps.distance_to_top, select_shorts(filled, ports.distance_to_top, infinite)
        )

        columns &= test_short_bits(enclosed, 1)
        second_widest = max_shorts(second_widest, min_shorts(widest, columns))
        widest = max_shorts(widest, columns)

        # These masks have one bit per filled slot, so only a filled slot shifts them.
        separating = select_shorts(filled, separating >> 1, separating)
        enclosed = select_shorts(filled, enclosed >> 1, enclosed)

    # One enclosed gap per cycle may stay open. In the best case these are the widest.
    cdef ShortVector further_cycles = max_shorts(zero, load_shorts(inputs.cycles + first)[0] - 1)
    gaps.bridges -= widest + second_widest * further_cycles
    return gaps


cdef inline ShortVector compute_min_cells_to_complete(
    Boundary boundary, BoundInput* inputs, int first, bint has_columns
) noexcept nogil:
    """Return the bound for the vector of states that starts at index `first`.

    A state that touches the top needs `bridges + borders` cells. Any other state needs

        max(distance_to_top + 1, bridges + max(rise, borders + rise_with_borders)),

    where `rise` is what reaching the top adds to the bridges, and `rise_with_borders` what it adds
    to the bridges and the paths to the borders, which can also gain height. For example, on the
    square grid, with the top two rows above the ports and both borders touched:

        + . . .
        + . . .        rise = 2
        + + + +        bridges = 4
        # o o #        the boundary, with two components
    """
    cdef ShortVector zero = broadcast_short(0)
    cdef GapSummary gaps = measure_gaps(boundary, inputs, first)
    cdef ShortVector touch_flags = load_shorts(inputs.occupancy[0] + first)[0]
    cdef ShortVector at_top = test_short_bits(touch_flags, TOUCHES_TOP)
    cdef ShortVector at_right = test_short_bits(touch_flags, TOUCHES_RIGHT)
    cdef ShortVector path_to_top = gaps.distance_to_top + 1  # the port, and one cell per bond
    if not has_columns:
        return path_to_top & ~at_top

    cdef ShortVector left = gaps.left
    cdef ShortVector right = max_shorts(
        zero, broadcast_short(boundary.right_border_column + 1) - gaps.next_start
    )
    right &= ~at_right
    cdef ShortVector borders = (
        min_shorts(left, right) if boundary.has_equivalent_borders else left + right
    )

    # If no bond changes both distances, the distance to the top is charged in full.
    cdef ShortVector rise = gaps.distance_to_top, rise_with_borders = gaps.distance_to_top
    cdef ShortVector border_excess
    if not boundary.is_separable:
        # Otherwise a bridge can bend upward. A tree that connects two ports, g bonds apart and at
        # distances a and b from the top, to the top has at least (a + b - g) / 2 more bonds than a
        # straight bridge. The gap has g + 1 columns, so that is (excess + 1) / 2, or rounded up,
        # (excess + 2) >> 1. The path to a border is a bridge whose far end may have any distance
        # to the top, which therefore counts as 0.
        border_excess = select_shorts(
            at_right, broadcast_short(INFINITE_DISTANCE), gaps.last_top_distance - right
        )
        border_excess = min_shorts(border_excess, gaps.left_top_distance - left)
        rise = min_shorts(gaps.distance_to_top, (gaps.excess + 2) >> 1)
        rise_with_borders = max_shorts(zero, min_shorts(rise, (border_excess + 2) >> 1))

    cdef ShortVector if_below_top = gaps.bridges + max_shorts(rise, borders + rise_with_borders)
    cdef ShortVector if_at_top = max_shorts(zero, gaps.bridges) + borders
    return select_shorts(at_top, if_at_top, max_shorts(path_to_top, if_below_top))
