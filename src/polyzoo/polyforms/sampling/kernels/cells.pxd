cimport cython
from libc.stdint cimport int64_t, uint64_t

from polyzoo.native.kernels.arena cimport Arena

cdef enum:
    MAX_AXES = 6  # the maximum dimension of a lattice
    NO_CELL = -1  # a null cell index

cdef struct Position:
    int64_t offset[MAX_AXES]
    int site
    uint64_t hash  # linear in the offset, so that a neighbor's hash takes one addition


@cython.final
cdef class CellTable(Arena):
    cdef int size, dimension, sites, degree, order
    cdef uint64_t multipliers[MAX_AXES + 1]  # of the hash: for each axis, and for the site
    cdef int* degrees          # [site]
    cdef Position* steps       # [site][bond]: the change in offset and hash, and the target site
    cdef int* reverse_bonds    # [site][bond]: the neighbor's bond that leads back
    cdef int* matrices         # [symmetry][row][column]
    cdef int* shifts           # [symmetry][site][axis]
    cdef int* images           # [symmetry][site]
    cdef int* kind_symmetries  # the indices of the symmetries that the kind identifies
    cdef int kind_symmetry_count

    cdef Position* positions   # [cell]
    cdef int* links            # [cell][bond]: the adjacent cell, or NO_CELL
    cdef int* buckets          # the first cell of each bucket, or NO_CELL
    cdef int* next_in_bucket   # [cell]: the next cell of its bucket, or NO_CELL
    cdef int bucket_shift
    cdef int* site_counts      # [site]: scratch space for `count_symmetries`

    cdef void update_hash(self, Position* position) noexcept nogil
    cdef void follow_bond(self, Position* start, int bond, Position* end) noexcept nogil
    cdef void transform_position(
        self, int symmetry, Position* position, int64_t* shift, Position* image
    ) noexcept nogil
    cdef int find_cell(self, Position* position) noexcept nogil
    cdef int find_neighbor(self, Position* position, int bond) noexcept nogil
    cdef void insert_cell(self, int cell, Position* position) noexcept nogil
    cdef void remove_cell(self, int cell) noexcept nogil
    cdef void move_all_cells(self, Position* positions) noexcept nogil
    cdef int count_symmetries(self) noexcept nogil
    cdef bint _is_fixed_by(self, int symmetry, int64_t* sums) noexcept nogil
