from libc.stdint cimport uint64_t

from polyzoo.native.machine cimport uint128_t
from polyzoo.polyforms.engines.transfer_matrix.kernels.auxiliary cimport AuxiliaryState, Transition
from polyzoo.polyforms.engines.transfer_matrix.kernels.boundary cimport Boundary

cdef enum:
    MAX_FIELDS = 4
    FIELD_BITS = 16
    FIELD_BIAS = 1 << (FIELD_BITS - 1)


# An object is already covered if any of these slots is filled or any of these flags is set.
cdef struct Probe:
    uint128_t slots, flags
    uint64_t gain


cdef struct AccumulatorStep:
    uint128_t retained_flags, flags_if_filled
    uint64_t gain                # for filling the cell, whatever else is filled
    int first_probe, first_copy  # each list ends where that of the next step starts
    int limits[MAX_FIELDS]


cdef class AccumulatorState(AuxiliaryState):
    cdef AccumulatorStep* steps
    cdef Probe* probes  # the objects that the step's cell may be the first to cover
    cdef Probe* copies  # the objects that get a flag now, which is set if a slot covers them
    cdef int field_count, limited_count
    cdef int per_component[MAX_FIELDS]

    cdef void update_states(
        self, Boundary boundary, int step, Transition* transitions, int count
    ) noexcept nogil
    cdef Probe* _copy_probes(self, planned) except NULL
    cdef inline bint _is_within_limits(
        self, AccumulatorStep* step, uint64_t sums, int components
    ) noexcept nogil


cdef inline int get_field(uint64_t sums, int field) noexcept nogil:
    """Return one signed sum. The biases undo the borrows that negative fields have caused."""
    cdef uint64_t biases = 0x8000800080008000
    return <int>(((sums + biases) >> (FIELD_BITS * field)) & 0xFFFF) - FIELD_BIAS
