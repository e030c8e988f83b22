cimport cython
from libc.stdint cimport int64_t

from polyzoo.native.kernels.arena cimport Arena
from polyzoo.native.machine cimport int128_t

cdef struct Point:
    int offset[6]
    int site


@cython.final
cdef class NativeLattice(Arena):
    cdef readonly int dimension, sites, degree, order, directions, reach, max_cells
    cdef readonly list lane_directions
    cdef readonly bint planar
    cdef int rank_bits
    cdef int* degrees              # [site]
    cdef Point* steps              # [site][neighbor]: the neighbor of the site at offset 0
    cdef int128_t* rank_deltas     # [site][neighbor]: the neighbor's rank minus the cell's
    cdef int128_t* rank_weights    # [symmetry][axis]: the image's rank per unit of offset
    cdef int128_t* rank_shifts     # [symmetry][site]: the image's rank at offset 0
    cdef int* images               # [symmetry][site]: the site's image
    cdef int* neighbor_preimages   # [symmetry][site][neighbor of the image]: its preimage
    cdef int* mirrors              # [symmetry]
    cdef int* slopes               # [direction][axis]
    cdef int* bases                # [site][direction]
    cdef int* sources              # [symmetry][direction]
    cdef int* lanes                # [lane]: its direction
    cdef int* ring_starts          # [site]: where its ring starts in the next two
    cdef Point* rings
    cdef int* ring_bonds           # whether that cell of the ring is a neighbor

    cdef Point make_point(self, offset, int site) except *
    cdef int128_t compute_rank(self, Point* point) noexcept nogil
    cdef int128_t compute_image_rank(self, int symmetry, Point* point) noexcept nogil
    cdef int64_t compute_height(self, int direction, Point* point) noexcept nogil
    cdef int _copy_bonds(self, bonds) except -1
    cdef int _copy_rings(self, rings) except -1
    cdef int _copy_symmetries(self, symmetries) except -1
    cdef void _match_neighbors(self, int symmetry, int site) noexcept nogil
