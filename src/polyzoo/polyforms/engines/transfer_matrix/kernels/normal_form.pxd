cimport cython
from libc.stdint cimport uint64_t

from polyzoo.polyforms.engines.transfer_matrix.kernels.boundary cimport MAX_SLOTS, Boundary

cdef enum:
    MAX_COVERS = 128        # per step; omitting some only merges fewer states
    MAX_COVERED_PORTS = 63  # the ports of a covered slot are the bits of one word


# Every port of `slot` is a port of `first` or of `second`, which may be the same.
cdef struct SlotCover:
    int slot, first, second
    bint fills  # whether the normal form has the slot filled, or else empty


@cython.final
cdef class CoverFinder:
    cdef SlotCover covers[MAX_COVERS]
    cdef int count

    cdef Boundary boundary
    cdef bint changed[MAX_SLOTS + 2]  # for each slot: whether the step added it or was its port
    cdef uint64_t open_ports[MAX_SLOTS + 2]  # for each slot: a bit for each undecided port
    # The slots that share a port with the current one, and a mask of the shared ports.
    cdef int sharing[MAX_SLOTS + 2]
    cdef uint64_t shared[MAX_SLOTS + 2]

    cdef void find_covers(self, int step) noexcept nogil
    cdef void _update_open_ports(self, int step) noexcept nogil
    cdef void _find_slot_covers(self, int slot) noexcept nogil
    cdef uint64_t _find_shared_ports(self, int slot, int other) noexcept nogil
    cdef void _add_cover(self, SlotCover cover) noexcept nogil
