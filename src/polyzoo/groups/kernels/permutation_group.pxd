cimport cython
from libc.stdint cimport int8_t, int32_t, uint16_t

from polyzoo.groups.kernels.rowset cimport RowSet
from polyzoo.native.kernels.arena cimport Arena


cdef enum:
    IDENTITY = 0  # the index of the identity among the symmetries


@cython.final
cdef class PermutationGroup(Arena):
    cdef readonly int sites, order  # the number of sites, and of symmetries
    cdef readonly list generators   # the non-redundant ones, as tuples
    cdef int* generator_indices     # their indices among the symmetries
    cdef RowSet symmetries          # one row of images per symmetry
    cdef uint16_t* scratch          # a buffer for one such row
    cdef int32_t* bits              # the cached result of get_image_bits(), or NULL
    cdef int stride                 # the offset in `bits` between consecutive sites

    cdef int32_t* get_image_bits(self) except NULL
    cdef uint16_t* get_images(self, int symmetry) noexcept nogil
    cdef int compare_images(
        self, int first, int second, const int* sites, int count, int8_t* marks
    ) noexcept nogil
    cdef int _add_generator(self, generator) except -1
    cdef int _complete_coset(self, int subgroup_order) except -1
    cdef int _add_product(self, int first, int second) except -1
    cdef void _count_cycles(self, int symmetry, uint16_t* cycle_counts) noexcept nogil
