from libc.stdint cimport uint64_t

from polyzoo.polyforms.engines.transfer_matrix.kernels.boundary cimport MAX_SLOTS, Boundary
from polyzoo.polyforms.engines.transfer_matrix.kernels.cargo cimport Cargo, Transition

cdef enum:
    LABELS = 16
    JOINED_LABEL = 0  # no component has this label, so it can stand for that of the step's cell
    EMPTY = -1


# The cosets of one state, unpacked.
cdef struct Unpacked:
    int labels[MAX_SLOTS]    # [slot], or EMPTY
    int elements[MAX_SLOTS]  # [slot]
    int stabilizers[LABELS]  # [label]


cdef class Cosets(Cargo):
    cdef int order, whole_group, last_joining_step
    cdef int code_bits, codes_in_word
    cdef int* products        # [g][h]: g after h
    cdef int* inverses        # [g]
    cdef int* extended        # [subgroup][g]: the subgroup that both generate
    cdef int* unions          # [subgroup][subgroup]: likewise
    cdef int* conjugates      # [subgroup K][g]: g K g^-1
    cdef int* codes           # [subgroup K][g]: the code of the coset g K
    cdef int* code_elements   # [code]: an element of the coset
    cdef int* code_subgroups  # [code]
    cdef int* own_subgroups   # [step]: what its cell is joined to by itself

    cdef void carry(
        self, Boundary boundary, int step, Transition* transitions, int count
    ) noexcept nogil
    cdef bint is_connected(self, const uint64_t* cargo) noexcept nogil
    cdef int code_of(self, const uint64_t* cargo, int slot) noexcept nogil
    cdef inline void _unpack(self, Boundary boundary, Transition* transition, Unpacked* state) noexcept nogil
    cdef inline void _join(self, Boundary boundary, int step, Unpacked* state) noexcept nogil
    cdef inline bint _pack(self, Boundary boundary, Unpacked* state, bint fills, uint64_t* words) noexcept nogil
