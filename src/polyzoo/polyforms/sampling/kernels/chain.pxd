cimport cython
from libc.stdint cimport int64_t, uint64_t

from polyzoo.native.kernels.arena cimport Arena
from polyzoo.polyforms.sampling.kernels.cells cimport CellTable, Position

cdef enum:
    # Graft attempts for each cell of the branch and each site of the lattice.
    GRAFT_ATTEMPTS = 4
    # A graft is large if its branch has at least 1 / LARGE_GRAFT_DIVISOR of the cells.
    LARGE_GRAFT_DIVISOR = 5

# The cells that a search has visited carry its mark, which is larger than all earlier marks.
cdef struct BreadthFirstSearch:
    int* queue
    int head, tail
    int64_t mark


@cython.final
cdef class MarkovChain(Arena):
    cdef CellTable cells
    cdef uint64_t rng_state
    cdef BreadthFirstSearch searches[2]
    cdef int64_t last_mark
    cdef int64_t* marks             # [cell]
    cdef int* branch                # the cells of the branch
    cdef int64_t branch_mark        # the cells of the branch have this mark or a later one
    cdef Position* proposed         # [cell]: its position after the proposed graft
    cdef Position* saved_positions  # [cell]: its position before the round
    cdef readonly int64_t hops, large_grafts

    cdef void _run_rounds(self, int rounds) noexcept nogil
    cdef void _try_hop(self) noexcept nogil
    cdef bint _is_connected_without(self, int cell) noexcept nogil
    cdef void _cut_and_graft(self) noexcept nogil
    cdef bint _try_graft(self, int size) noexcept nogil
    cdef bint _is_clear(self, Position* position, int max_contacts) noexcept nogil
    cdef bint _is_in_trunk(self, int cell) noexcept nogil
    cdef BreadthFirstSearch* _find_smaller_component(self, int first, int second) noexcept nogil
    cdef void _start_search(self, BreadthFirstSearch* search, int cell) noexcept nogil
    cdef int _draw_below(self, int bound) noexcept nogil
