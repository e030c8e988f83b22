cimport cython

from polyzoo.lattices.kernels.patch cimport Node
from polyzoo.native.machine cimport Lanes
from polyzoo.polyforms.engines.search.kernels.level cimport Level
from polyzoo.shapes.kernels.animal cimport Animal


@cython.final
cdef class PerimeterBounds:
    cdef Animal animal
    cdef bint has_rays  # whether every bond continues in a straight line
    cdef int max_step   # the maximum height difference between neighbors

    cdef int bound_perimeter(self, Level* parent, int parent_value, int threshold) except -1 nogil
    cdef int bound_site_perimeter(
        self, Level* parent, int parent_value, int threshold
    ) except -1 nogil
    cdef inline bint _is_in_parent(self, Node* cell) noexcept nogil
    cdef int _is_ray_clear(
        self, Node* start, int k, Lanes* max_heights, bint avoids_neighbors
    ) except -1 nogil
