from polyzoo.native.machine cimport uint128_t
from polyzoo.polyforms.engines.transfer_matrix.kernels.auxiliary cimport AuxiliaryState, Transition
from polyzoo.polyforms.engines.transfer_matrix.kernels.boundary cimport Boundary


# A decided neighbor of a step's cell.
cdef struct DecidedNeighbor:
    uint128_t slots      # a mask of its slot
    int bonds_to         # how many neighbors of the step's cell are in its orbit
    int bonds_from       # how many of its own neighbors are in the step's orbit
    int remaining_ports  # how many of its own neighbors come after the step
    int offset           # the bit at which its counter starts


cdef struct DegreeStep:
    int first_neighbor  # they end where those of the next step start
    int self_bonds      # from the step's cell to its own images
    int ports           # the number of its undecided neighbors
    int offset          # of its counter


cdef class DegreeLimitState(AuxiliaryState):
    cdef DegreeStep* steps
    cdef DecidedNeighbor* neighbors
    cdef int limit, counter_mask

    cdef void update_states(
        self, Boundary boundary, int step, Transition* transitions, int count
    ) noexcept nogil
