cimport cython
from libc.stdint cimport uint32_t, uint64_t

from polyzoo.native.kernels.arena cimport Arena
from polyzoo.polyforms.engines.transfer_matrix.kernels.store cimport Move, Polynomial

cdef enum:
    NO_WALKER = -1
    LIMB_BYTES = 8

# A cursor on the `rank`-th path that fills `size` cells and leads to `state`.
cdef struct PathCursor:
    uint32_t state
    int size
    int next_walker  # the next walker at the same state, or NO_WALKER
    uint64_t* rank
    int* filled      # the steps at which the shape has a cell; valid from index `size` on


@cython.final
cdef class PathCursors(Arena):
    cdef PathCursor* walkers
    cdef int count, limbs

    cdef void _follow_move(self, PathCursor* walker, int step, uint32_t source) noexcept nogil
    cdef int _step_back(
        self,
        int step,
        Move* moves,
        size_t move_count,
        Polynomial* polynomials,
        uint64_t* coefficients,
        int limbs,
        int* first_by_state,
    ) noexcept nogil


cdef bint _is_less(uint64_t* a, uint64_t* b, int limbs) noexcept nogil
cdef void _subtract_limbs(uint64_t* total, uint64_t* subtrahend, int limbs) noexcept nogil
