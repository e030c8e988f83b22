cimport cython
from libc.stdint cimport int64_t

from polyzoo.lattices.kernels.patch cimport Node, Patch
from polyzoo.native.machine cimport int128_t

cdef enum:
    IDENTITY = 0  # its index among the symmetries


@cython.final
cdef class Animal(Patch):
    cdef int size
    # The length of the prefix of `cells` that is unchanged since HoleCounter, and since the sink,
    # last processed the shape. Both cache their state per size, and recompute only the rest.
    cdef int holes_valid_size, sink_valid_size
    cdef Node** cells          # in the order of the key's traversal
    cdef int* path             # the cells' positions in that traversal
    cdef Node** untried        # [position]: the cells that the traversal has reached
    cdef int* image_path       # the path of the image that was last traced
    cdef Node** image_untried  # [position]: the preimages of the cells of that traversal
    cdef int128_t* ranks       # [position]: the rank of the image, minus that of its root
    cdef int64_t* extents      # [direction]
    cdef int64_t* depths       # [direction]

    cdef void compute_profile(self, int direction) noexcept nogil
    cdef int compare_profiles(self, int symmetry, int other) noexcept nogil
    cdef int trace_path(self, int symmetry, int* reference_path) noexcept nogil
    cdef Node* _find_image_root(self, int symmetry) noexcept nogil
