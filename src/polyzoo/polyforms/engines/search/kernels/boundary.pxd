# The boundary of a polyhex as a machine word, and its boundary-edges code.
#
# The code has a digit for each boundary segment along one hexagon: its number of edges. It is the
# maximum over all starting segments and both directions.
#
# The word has a bit for the corner after each edge: 1 if convex, 0 if concave. A digit d
# is then d - 1 ones (a *run*) and a zero, read from the top bit down:
#
#     three hexagons in a row    corners    11110 10 11110 10
#                                code           5  2     5  2
#
# So the code is the maximum *reading*: a rotation of the word, which reads the corners downward, or
# of its reverse, which reads them upward.
#
# Splicing. Consecutive shapes share all but their last cells, so the word is stored for each size
# and a new cell only splices it. The cell covers one edge for each *contact* (filled neighbor), and
# leaves boundary segments between them. One segment stays on the outside; any others now enclose
# holes. The new word is that segment, followed by the new cell's edges. Its top bit is therefore a
# concave corner, and no run wraps around.
#
# The functions are inline, so that each build of boundary_codes.py compiles them for its own word
# size and instruction set. That kernel cannot cimport from its own .pxd, which would load the
# baseline build, so its constants are here too.
from libc.stdint cimport int16_t, uint64_t
from libc.string cimport memcpy

from polyzoo.native.machine cimport (
    LANE_COUNT,
    WORD_BITS,
    Lanes,
    lanes_from_ints,
    lanes_compare_equal,
    lanes_broadcast,
    lowest_bit,
    popcount,
    word_lowest_bit,
    word_popcount,
    word_reverse_bits,
    word_t,
)

cdef enum:
    SIDES = 6
    ROW_STRIDE = 128          # the cell at (x, y) has the id ROW_STRIDE * x + y
    MAX_BOUNDARY_EDGES = 128  # the bits of a wide word
    # splice_outer_cells copies WORD_BITS entries to any index in a boundary. 16 more are padding.
    OUTER_CELL_CAPACITY = 2 * MAX_BOUNDARY_EDGES + 16

cdef enum:
    LEAF = 0b11110          # the corners of the digit 5
    LEAF_BITS = 5
    LEAF_RUN = 4            # its convex corners; no digit has more
    LEAF_GAIN = 4           # a new leaf covers one edge and adds five
    PREFIX_BITS = 31        # the corners of a reading that fit a signed lane
    LEAVES_PER_VECTOR = 4   # each has two lanes
    LEAF_VECTORS = 8        # enough for a leaf on every cell
    RUNS_PER_ITERATION = 4  # in compute_code

# A code is formatted one *chunk* of corners at a time. A digit that ends in a chunk may start in
# the four corners before it, so the lookup key, a *window*, includes those.
cdef enum:
    CHUNK = 8
    CHUNK_MASK = (1 << CHUNK) - 1
    WINDOW = CHUNK + LEAF_RUN
    WINDOW_MASK = (1 << WINDOW) - 1
    LINE_CAPACITY = 80  # in bytes, including the overrun of the last chunk's copy


# The outer boundary of a prefix of the shape. Edge i lies between corners i - 1 and i.
cdef struct Boundary:
    word_t corners
    int length                                # the number of outer edges
    int inner_edges                           # the number of edges around holes
    int16_t outer_cells[OUTER_CELL_CAPACITY]  # [edge]: the id of the empty cell across it
    word_t codes[MAX_BOUNDARY_EDGES]          # [edge]: the maximum reading from a new leaf there


# The readings that start at up to four leaves. Even lanes read downward, odd lanes upward.
cdef struct Readings:
    Lanes prefixes
    Lanes distances  # the corners read before those of edge 0, modulo the length


cdef extern from "boundary.h" nogil:
    enum:
        EDGES_PER_MATCH

    # Shifts each lane by its own count. A count outside 0..31 yields 0.
    Lanes lanes_right_variable(Lanes a, Lanes counts)
    Lanes lanes_clear_bits(Lanes a, Lanes bits)
    # Returns a mask of the first EDGES_PER_MATCH entries of `outer_cells` that equal `cell_id`.
    unsigned match_edges(const int16_t* outer_cells, int cell_id)


cdef inline word_t make_low_mask(int bit_count) noexcept nogil:
    return (<word_t>1 << bit_count) - 1


cdef inline word_t rotate_bits(word_t word, int steps, int length) noexcept nogil:
    """Rotate the `length` low bits of `word` right by `steps`."""
    return ((word >> steps) | (word << (length - steps))) & make_low_mask(length)


cdef inline word_t reverse_bits(word_t word, int length) noexcept nogil:
    return word_reverse_bits(word) >> (WORD_BITS - length)


cdef inline word_t find_runs(word_t corners, int run) noexcept nogil:
    """Return a mask of the lowest bit of each sequence of `run` consecutive ones."""
    cdef int _
    for _ in range(run - 1):
        corners &= corners >> 1
    return corners


cdef inline word_t compute_reading(
    word_t corners, word_t reversed_corners, int length, int low_bit, int run
) noexcept nogil:
    """Return the greater of the two readings that start with the `run` ones from `low_bit` up."""
    return max(
        rotate_bits(corners, low_bit + run, length),
        rotate_bits(reversed_corners, length - low_bit, length),
    )


cdef inline int get_reading_prefix(word_t reading, int length) noexcept nogil:
    """Return the first PREFIX_BITS corners of `open_input`, padded with zeros."""
    return <int>((reading << (WORD_BITS - length)) >> (WORD_BITS - PREFIX_BITS))


cdef inline word_t compute_code(word_t corners, int length) noexcept nogil:
    """Return the maximum reading. It starts with one of the longest runs."""
    cdef word_t longer_runs, first_run, runs = corners  # the lowest bit of each run of `run` ones
    cdef int low_bit, run = 1
    cdef long _
    for _ in range(LEAF_RUN - 1):
        longer_runs = runs & (runs >> 1)
        run += longer_runs != 0
        runs = longer_runs if longer_runs else runs
    cdef word_t reversed_corners = reverse_bits(corners, length)
    cdef word_t best = 0
    while runs:
        # Several runs per iteration keep the branch predictable. When none is left, the first is
        # read again, which does not change the maximum.
        first_run = runs
        for _ in range(RUNS_PER_ITERATION):
            low_bit = word_lowest_bit(runs if runs else first_run)
            best = max(best, compute_reading(corners, reversed_corners, length, low_bit, run))
            runs &= runs - 1  # clears that bit
    return best


cdef inline word_t find_covered_edges(Boundary* shape, int cell_id) noexcept nogil:
    """Return a mask of the edges of `shape` whose outer cell is `cell_id`."""
    cdef word_t edges, covered = 0
    cdef long i
    for i in range(WORD_BITS // EDGES_PER_MATCH):
        edges = match_edges(shape.outer_cells + EDGES_PER_MATCH * i, cell_id)
        covered |= edges << (EDGES_PER_MATCH * i)
    return covered & make_low_mask(shape.length)


cdef inline void splice_boundary(
    Boundary* parent, word_t covered, int contacts, int cell_id, int* neighbor_offsets,
    bint with_outer_cells,
) noexcept nogil:
    """Write to `parent + 1` the boundary after the cell `cell_id` is added.

    Its `outer_cells` are costly, and are computed only if `with_outer_cells`.
    """
    cdef int length = parent.length
    cdef Boundary* child = parent + 1
    # A segment starts at each uncovered edge that follows a covered one.
    cdef word_t starts = ~covered & rotate_bits(covered, length - 1, length)
    # A cell inside a hole covers no edge, and leaves the outer boundary unchanged.
    cdef word_t segment_corners, corners = parent.corners
    cdef int start = 0, segment_length = length, new_edges = 0
    while starts:
        start = word_lowest_bit(starts)
        segment_length = word_lowest_bit(rotate_bits(covered, start, length))
        segment_corners = rotate_bits(corners, start, length) & make_low_mask(segment_length - 1)
        # An outer boundary has 6 more convex corners than concave ones. The two corners where the
        # segment meets the cell are concave and the cell's are convex, which determines how many
        # edges the cell must add. For a segment around a hole, that exceeds the cell's edges.
        new_edges = SIDES + 2 + segment_length - 2 * word_popcount(segment_corners)
        if new_edges < SIDES:
            corners = segment_corners | (make_low_mask(new_edges - 1) << segment_length)
            break
        starts &= starts - 1  # the next segment
    child.corners, child.length = corners, segment_length + new_edges
    # The change in the total perimeter, minus that of the outer boundary, is around holes.
    child.inner_edges = parent.inner_edges + (SIDES - 2 * contacts) - (child.length - length)
    if with_outer_cells:
        splice_outer_cells(parent, start, segment_length, cell_id, neighbor_offsets)


cdef inline void splice_outer_cells(
    Boundary* parent, int start, int segment_length, int cell_id, int* neighbor_offsets
) noexcept nogil:
    """Write the child's `outer_cells`: `segment_length` old ones from `start`, then new ones."""
    cdef int length = parent.length
    cdef Boundary* child = parent + 1
    # The last old edge and the first new edge have the same outer cell, which identifies the
    # neighbor of the new cell at which its edges start.
    cdef int edge = start + segment_length - 1
    edge -= length * (edge >= length)  # modulo the length, with no division or branch
    cdef Lanes step = lanes_broadcast(parent.outer_cells[edge] - cell_id)
    cdef int matches = lanes_compare_equal(lanes_from_ints(neighbor_offsets)[0], step)  # 0 inside a hole
    cdef int* offsets = neighbor_offsets + lowest_bit(matches | (1 << LANE_COUNT))
    # Rotate with two fixed-length copies. Each write overwrites the overrun of the previous one.
    memcpy(child.outer_cells, parent.outer_cells + start, WORD_BITS * sizeof(int16_t))
    memcpy(child.outer_cells + length - start, parent.outer_cells, WORD_BITS * sizeof(int16_t))
    cdef int16_t* new_cells = child.outer_cells + segment_length
    cdef int i
    for i in range(LANE_COUNT):
        new_cells[i] = offsets[i] + cell_id


cdef inline void format_window(int window, char* digits) noexcept nogil:
    """Write the digits that end in the chunk of `window`, which is its low bits."""
    cdef int bit, edges = 1
    for bit in range(WINDOW - 1, -1, -1):
        if window & (1 << bit):
            edges += 1
            continue
        if bit < CHUNK:
            digits[0] = c'0' + edges
            digits += 1
        edges = 1


cdef inline char* write_code(
    char* line, word_t corners, int length, uint64_t* digit_table
) noexcept nogil:
    """Write the code `corners` at `line`, and return the start of the next line."""
    cdef unsigned int window
    cdef long i
    # Left-align the corners and pad them with ones, which end no digit.
    corners = ~(~corners << (WORD_BITS - length))
    for i in range(WORD_BITS // CHUNK):  # a fixed iteration count needs no branch
        window = <unsigned int>(corners >> (WORD_BITS - CHUNK * (i + 1))) & WINDOW_MASK
        memcpy(line, &digit_table[window], CHUNK)
        line += popcount(~window & CHUNK_MASK)  # each zero ends a digit
    line[0] = c'\n'
    return line + 1
