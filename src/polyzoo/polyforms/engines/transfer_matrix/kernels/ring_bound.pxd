from libc.stdint cimport uint64_t

from polyzoo.polyforms.engines.transfer_matrix.kernels.auxiliary cimport AuxiliaryState, Transition
from polyzoo.polyforms.engines.transfer_matrix.kernels.boundary cimport Boundary
from polyzoo.polyforms.engines.transfer_matrix.kernels.cosets cimport CosetState

cdef enum:
    MAX_FILLED_SLOTS = 32  # the capacity of the labels of a wide state


# The filled slots of one state, in order around the cone. Gap i follows the i-th of them.
cdef struct SlotCycle:
    int count
    int labels[MAX_FILLED_SLOTS]
    int codes[MAX_FILLED_SLOTS]  # the code of each one's coset
    int gaps[MAX_FILLED_SLOTS]   # the columns of each gap


cdef class RingBound(AuxiliaryState):
    cdef CosetState cosets
    cdef int* columns  # [step]
    cdef int* weights  # [step]: the minimum weight of an undecided cell
    cdef int* ranks    # [step][slot]: its index in the order around the cone
    cdef int* lows     # [step][rank]
    cdef int* highs    # [step][rank]
    cdef int width     # the row length of those tables

    cdef void update_states(
        self, Boundary boundary, int step, Transition* transitions, int count
    ) noexcept nogil
    cdef inline void _build_cycle(
        self, int step, Transition* transition, SlotCycle* cycle
    ) noexcept nogil
    cdef inline unsigned _find_uncrossed_gaps(self, SlotCycle* cycle) noexcept nogil
    cdef inline int _compute_bridge_cost(
        self, SlotCycle* cycle, unsigned closed, int components
    ) noexcept nogil


cdef uint64_t _make_low_mask(int count) noexcept nogil
cdef int _get_next_slot(SlotCycle* cycle, int gap) noexcept nogil
cdef int _merge_components(SlotCycle* cycle, int gap) noexcept nogil
