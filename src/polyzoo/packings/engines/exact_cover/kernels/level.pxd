# The nodes of the search tree, and iteration over their branches.

from libc.stdint cimport uint64_t

from polyzoo.native.machine cimport lowest_bit
from polyzoo.packings.engines.exact_cover.kernels.bitsets cimport BITS, clear_lowest_bit, set_bit

cdef enum:
    MAX_NARROW_WORDS = 8  # rows of at most this many words are always scanned in full
    ITEM_BITS = 16  # bits of an item index

cdef enum NodeStatus:
    INFEASIBLE
    FEASIBLE
    COMPLETE


# A bit matrix over a reindexed subset of the placements. Each item has a row: the set of placements
# that cover it.
cdef struct Matrix:
    int words  # per row
    int mean_span
    uint64_t* rows
    int* placements  # the global placement index of each column
    int* first_words  # each row's range of nonzero words; unset if rows are narrow
    int* end_words


# A symmetry whose image of the packing equals the packing on all items compared so far.
cdef struct Tie:
    int symmetry
    int compared_count


# A node of the search tree. Its depth is the number of pieces placed.
cdef struct Level:
    Matrix* matrix
    uint64_t* live  # the placements of the matrix that are still feasible
    uint64_t* open  # the items that must still be covered exactly once
    int open_cell_count
    int required_area  # total size of the required copies that are not yet placed
    int item  # the item that the node branches on
    int branch_count
    int word  # remaining branches: `untried` in this word of the item's row, and later words
    uint64_t untried
    int placement  # the placement of the current branch
    Tie* ties
    int tie_count


cdef inline void reset_branches(Level* level) noexcept nogil:
    level.word = 0
    level.untried = level.live[0] & level.matrix.rows[level.item * level.matrix.words]


# Consume the next branch. Return its column in the matrix, or -1 if none remains.
cdef inline int pop_branch(Level* level) noexcept nogil:
    cdef int column, words = level.matrix.words
    while level.untried == 0:
        if level.word + 1 == words:
            return -1
        level.word += 1
        level.untried = level.live[level.word] & level.matrix.rows[level.item * words + level.word]
    column = level.word * BITS + lowest_bit(level.untried)
    level.untried = clear_lowest_bit(level.untried)
    return column


# Undo `pop_branch`.
cdef inline void restore_branch(Level* level, int column) noexcept nogil:
    set_bit(&level.untried, column % BITS)
