# cython: infer_types=True
# polyzoo: also built for AVX2
# polyzoo: also built for wide words
"""Writes the boundary-edges codes of benzenoids (hole-free polyhexes) by canonical augmentation.

boundary.pxd defines the code, readings, runs and contacts.

Method. The search tests nearly six fixed shapes per free one to find the canonical orientation,
on which the code does not depend. So it stops a few cells short, and this kernel adds the rest by
McKay's canonical augmentation. A cell is *removable* if exactly one digit runs along it; removing
it leaves a benzenoid. The *parent* of a benzenoid lacks the removable cell with the maximum
reading. Each benzenoid is extended at every position, and a child is accepted if that benzenoid is
its parent. Every benzenoid is then generated from one parent, and more than once only if that
parent is symmetric.

A digit 5 or 4 is always removable, and some removable cell has a digit of at least 3. Nearly all
shapes have a 5, which is a *leaf*: a cell with one neighbor. So nearly all new cells are leaves,
and the reading that proves a child canonical is its code.

Cost. Per code, about three new leaves are compared with all old leaves, in one vector operation
each. Formatting takes one table lookup per 8 edges.
"""

from typing import TYPE_CHECKING

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.polyzoo.lattices.kernels.patch import Node
from cython.cimports.polyzoo.native.machine import (
    LANE_COUNT,
    WORD_BITS,
    lanes_add,
    lanes_broadcast,
    lanes_compare_greater,
    lanes_max,
    lanes_multiply,
    lanes_shift_right,
    lanes_subtract,
    lanes_to_ints,
    word_lowest_bit,
    word_popcount,
    word_t,
)
from cython.cimports.polyzoo.polyforms.engines.search.kernels.boundary import (
    LEAF,
    LEAF_BITS,
    LEAF_GAIN,
    LEAF_RUN,
    LEAVES_PER_VECTOR,
    LINE_CAPACITY,
    PREFIX_BITS,
    ROW_STRIDE,
    SIDES,
    WINDOW,
    Boundary,
    compute_code,
    compute_reading,
    find_covered_edges,
    find_runs,
    format_window,
    get_reading_prefix,
    lanes_clear_bits,
    lanes_right_variable,
    make_low_mask,
    reverse_bits,
    rotate_bits,
    splice_boundary,
    write_code,
)
from cython.cimports.polyzoo.polyforms.engines.search.kernels.sinks import ByteSink, ShapeInfo
from cython.cimports.polyzoo.shapes.kernels.animal import Animal

if TYPE_CHECKING:
    from polyzoo.polyforms.engines.search.options import SearchOptions

# A boundary has up to 4n + 2 edges, and must fit a word. One hexagon has no concave corner.
SUPPORTED_SIZES = range(2, WORD_BITS // 4)
CYCLIC_NEIGHBORS = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]


class BecLineSink(ByteSink):
    """Writes one code per line, for a search of free shapes on `hex`. Skips shapes with holes.

    If `added_cells` > 0, it writes each shape's descendants with that many more cells instead.
    """

    def __init__(self, options: "SearchOptions", added_cells: int) -> None:
        self.size = options.shape_filter.max_size + added_cells
        max_edges = 4 * self.size + 2
        # Each edge yields at most one child.
        ByteSink.__init__(self, LINE_CAPACITY * max_edges**added_cells)
        # Repeated three times, so that a full vector can be loaded from any start index.
        self.neighbor_offsets = self.allocate_int_array(
            [ROW_STRIDE * x + y for x, y in CYCLIC_NEIGHBORS * 3]
        )
        self.siblings = cast(pointer[word_t], self.allocate(self.size * WORD_BITS, sizeof(word_t)))
        self.boundaries = cast(pointer[Boundary], self.allocate(self.size + 1, sizeof(Boundary)))
        hexagon = self.boundaries + 1
        hexagon.corners, hexagon.length = make_low_mask(SIDES), SIDES
        for edge in range(SIDES):
            hexagon.outer_cells[edge] = self.neighbor_offsets[edge]
        for lane in range(LANE_COUNT):
            lanes_to_ints(address(self.reading_directions))[lane] = 1 if lane % 2 else -1
        for window in range(1 << WINDOW):
            format_window(window, cast(cython.p_char, address(self.digit_table[window])))

    def add_shape(self, animal: Animal, shape_info: pointer[ShapeInfo]) -> cython.int:
        # Splice in the cells that have changed since the last shape.
        for size in range(max(1, animal.sink_valid_size), animal.size):
            cell, parent = animal.cells[size], self.boundaries + size
            cell_id: cython.int = ROW_STRIDE * cell.point.offset[0] + cell.point.offset[1]
            covered: word_t = find_covered_edges(parent, cell_id)
            # A cell inside a hole covers nothing of the outer boundary.
            contacts: cython.int = word_popcount(covered) if covered else _count_contacts(cell)
            splice_boundary(
                parent, covered, contacts, cell_id, self.neighbor_offsets, size + 1 < self.size
            )
        animal.sink_valid_size = animal.size
        shape, initial_bytes = self.boundaries + animal.size, self.used_bytes
        if shape.inner_edges:
            return 0
        if animal.size < self.size:
            self._write_descendants(animal.size, shape_info.stabilizer_order > 1)
        else:
            code = compute_code(shape.corners, shape.length)
            end = write_code(self.buffer + self.used_bytes, code, shape.length, self.digit_table)
            self.used_bytes = end - self.buffer
        return self.used_bytes - initial_bytes

    def _write_descendants(self, size: cython.int, may_be_symmetric: cython.bint) -> cython.void:
        """Write the descendants of the benzenoid at `self.boundaries[size]`.

        Two of its children can be equal only if `may_be_symmetric`.
        """
        shape = self.boundaries + size
        child = shape + 1
        leaves: word_t = find_runs(shape.corners, LEAF_RUN)
        accepted_edges: word_t = 0
        edges = self._find_leaf_edges(shape, leaves, address(accepted_edges))
        is_last: cython.bint = size + 1 == self.size
        if is_last and not may_be_symmetric:  # the common case: no child boundary is needed
            self._write_leaves(shape, accepted_edges)
            edges &= ~accepted_edges
        edges |= _find_nonleaf_edges(shape, leaves, size)
        codes, siblings = shape.codes, self.siblings + size * WORD_BITS
        sibling_count: cython.int = 0
        while edges:
            edge = word_lowest_bit(edges)
            edges &= edges - 1  # clears that bit
            cell_id: cython.int = shape.outer_cells[edge]
            covered: word_t = find_covered_edges(shape, cell_id)
            contacts = word_popcount(covered)
            # _compute_code_if_canonical reads the outer cells of a child whose new digit is 3.
            with_outer_cells: cython.bint = not is_last or contacts == 3
            splice_boundary(
                shape, covered, contacts, cell_id, self.neighbor_offsets, with_outer_cells
            )
            if child.inner_edges:
                continue
            is_accepted: cython.bint = (accepted_edges >> edge) & 1
            code: word_t = (
                codes[edge] if is_accepted else _compute_code_if_canonical(child, contacts)
            )
            if not code or (may_be_symmetric and _contains_code(code, siblings, sibling_count)):
                continue
            siblings[sibling_count] = code
            sibling_count += 1
            if is_last:
                end = write_code(
                    self.buffer + self.used_bytes, code, child.length, self.digit_table
                )
                self.used_bytes = end - self.buffer
            else:
                # A symmetry must fix the unique maximal leaf, and so swap its two readings.
                self._write_descendants(size + 1, not is_accepted or _has_equal_readings(child))

    def _find_leaf_edges(
        self, shape: pointer[Boundary], leaves: word_t, accepted_edges: pointer[word_t]
    ) -> word_t:
        """Return the edges at which a new leaf may have the maximum reading, stored in `codes`.

        The new leaf's reading must exceed the child's readings from the old `leaves`. Those are
        bounded without building the child. A new leaf replaces the corners 11 of its edge with
        011110, which lowers each old reading from the bit at which it reaches those corners:

            in the parent    x x x x 1 1 . . . .
            ceiling          x x x x 1 0 0 0 0 0     the child's reading is below this
            floor            x x x x 0 1 1 1 1 0     and not below this

        Edges whose reading exceeds all ceilings are written to `accepted_edges`; those below a
        floor are omitted. Whether the outer cell of an edge has other contacts is not checked.
        """
        corners, length = shape.corners, shape.length
        reversed_corners: word_t = reverse_bits(corners, length)
        vectors = self._load_leaf_readings(shape, reversed_corners, leaves)
        # A reading from the new leaf is 11110, all old corners but the two of its edge, and a 0.
        old_corners: word_t = make_low_mask(length - 2)
        leaf: word_t = cast(word_t, LEAF) << (length - 1)
        after_first = lanes_broadcast((1 << (PREFIX_BITS - 1)) - 1)  # all but the top bit
        edges: word_t = corners & (corners << 1)  # those between two convex corners
        feasible: word_t = 0
        accepted: word_t = 0
        while edges:
            edge = word_lowest_bit(edges)
            bit: word_t = edges & -edges  # the lowest
            edges ^= bit
            # The word and its reverse, each rotated until the two corners of the edge are on top.
            down: word_t = (corners >> (edge + 1)) | (corners << (length - edge - 1))
            up: word_t = (reversed_corners >> (length - edge + 1)) | (
                reversed_corners << (edge - 1)
            )
            code = shape.codes[edge] = leaf | (max(down & old_corners, up & old_corners) << 1)
            new_reading = lanes_broadcast(get_reading_prefix(code, length + LEAF_GAIN))
            steps = lanes_multiply(self.reading_directions, edge)
            floors = ceilings = lanes_broadcast(0)
            for i in range(vectors):
                distances = lanes_add(self.readings[i].distances, steps)
                # A mask of all corners after the first of the two. A negative distance shifts
                # everything out; the true distance is then that plus the length.
                changed = lanes_max(
                    lanes_right_variable(after_first, distances),
                    lanes_right_variable(
                        after_first, lanes_add(distances, lanes_broadcast(length))
                    ),
                )
                ceiling = lanes_clear_bits(self.readings[i].prefixes, changed)
                # The value of the floor's last 1 bit, which is ceiling - floor.
                gap = lanes_add(lanes_shift_right(changed, LEAF_BITS - 1), lanes_broadcast(1))
                ceilings = lanes_max(ceilings, ceiling)
                floors = lanes_max(floors, lanes_subtract(ceiling, gap))
            feasible |= 0 if lanes_compare_greater(floors, new_reading) else bit
            accepted |= (
                bit if lanes_compare_greater(new_reading, ceilings) == (1 << LANE_COUNT) - 1 else 0
            )
        accepted_edges[0] = accepted
        return feasible

    def _load_leaf_readings(
        self, shape: pointer[Boundary], reversed_corners: word_t, leaves: word_t
    ) -> cython.int:
        """Store both readings of each leaf in `readings`, and return the number of vectors used."""
        corners, length = shape.corners, shape.length
        count: cython.uint = 0
        while leaves:
            low_bit = word_lowest_bit(leaves)  # the first of its four convex corners
            leaves &= leaves - 1
            readings = self.readings + count // LEAVES_PER_VECTOR
            lane: cython.uint = 2 * (count % LEAVES_PER_VECTOR)
            if lane == 0:
                readings.prefixes = lanes_broadcast(0)  # unused lanes never exceed a reading
            prefixes = lanes_to_ints(address(readings.prefixes))
            distances = lanes_to_ints(address(readings.distances))
            prefixes[lane] = get_reading_prefix(
                rotate_bits(corners, low_bit + LEAF_RUN, length), length
            )
            prefixes[lane + 1] = get_reading_prefix(
                rotate_bits(reversed_corners, length - low_bit, length), length
            )
            # Going down from the run's top, edge 0 starts at corner 0. Going up, at corner -1.
            distances[lane], distances[lane + 1] = low_bit + (LEAF_RUN - 1), -low_bit - 1
            count += 1
        return (count + LEAVES_PER_VECTOR - 1) // LEAVES_PER_VECTOR

    def _write_leaves(self, shape: pointer[Boundary], edges: word_t) -> cython.void:
        """Write `shape.codes` for the new leaves at `edges`, except those that close a hole."""
        line = self.buffer + self.used_bytes
        length: cython.long = shape.length + LEAF_GAIN
        while edges:
            edge = word_lowest_bit(edges)
            edges &= edges - 1
            # Branchless: the line is always written, and retained only if its cell has one contact.
            end = write_code(line, shape.codes[edge], length, self.digit_table)
            is_leaf: cython.bint = (
                word_popcount(find_covered_edges(shape, shape.outer_cells[edge])) == 1
            )
            line = end if is_leaf else line
        self.used_bytes = line - self.buffer


def _find_nonleaf_edges(shape: pointer[Boundary], leaves: word_t, size: cython.int) -> word_t:
    """Return an edge of each empty cell with several contacts whose child may be canonical.

    Any leaf has a greater reading than such a cell, so the cell must touch every leaf. It shortens
    the digits on its two sides, and both can be leaves only in a shape of two cells.
    """
    corners = shape.corners
    if not leaves or size == 2:
        return (corners << 1) & ~corners  # from a convex corner to a concave one
    if word_popcount(leaves) == 1:
        return leaves | (leaves << LEAF_RUN)  # the leaf's first edge and its last
    return 0


def _compute_code_if_canonical(child: pointer[Boundary], contacts: cython.int) -> word_t:
    """Return the code of `child`, or 0 unless its newest cell is the maximal removable cell."""
    corners, length = child.corners, child.length
    reversed_corners: word_t = reverse_bits(corners, length)
    run: cython.int = SIDES - 1 - contacts  # the cell's convex corners
    new_reading: word_t = compute_reading(corners, reversed_corners, length, length - 1 - run, run)
    code: word_t = compute_code(corners, length)
    if new_reading == code:
        return code
    if run != 2 or find_runs(corners, 3):  # a digit 4 or 5 is greater, and is removable
        return 0
    # No digit is above 3, so a greater reading may start at a cell that is not removable.
    digit_3_runs: word_t = find_runs(corners, 2)
    while digit_3_runs:
        low_bit = word_lowest_bit(digit_3_runs)
        digit_3_runs &= digit_3_runs - 1
        if compute_reading(corners, reversed_corners, length, low_bit, 2) > new_reading:
            # `behind` is the neighbor opposite to the outer cell of the middle edge. For a cell c
            # with that outer cell c + d, the two adjacent outer cells sum to 2c + d, so this is c -
            # d.
            outer_cells = child.outer_cells + low_bit
            behind: cython.int = 2 * (outer_cells[0] + outer_cells[2]) - 3 * outer_cells[1]
            if not find_covered_edges(child, behind):  # it is filled, so the cell is removable
                return 0
    return code


def _has_equal_readings(shape: pointer[Boundary]) -> cython.bint:
    """Return whether both readings from the newest cell, a leaf, are equal."""
    old_corner_count: cython.int = shape.length - LEAF_BITS - 1  # corners outside the leaf
    old_corners: word_t = shape.corners & make_low_mask(old_corner_count)
    return old_corners == reverse_bits(old_corners, old_corner_count)


def _contains_code(code: word_t, codes: pointer[word_t], count: cython.int) -> cython.bint:
    for i in range(count):
        if codes[i] == code:
            return True
    return False


def _count_contacts(cell: pointer[Node]) -> cython.int:
    """Return the number of neighbors that were filled before `cell`."""
    contacts: cython.int = 0
    for k in range(cell.degree):
        contacts += 0 < cell.neighbors[k].filled < cell.filled
    return contacts
