from libc.stdint cimport int64_t

from polyzoo.lattices.kernels.native_lattice cimport NativeLattice, Point
from polyzoo.native.kernels.arena cimport Arena
from polyzoo.native.machine cimport Lanes, int128_t

cdef enum:
    EXCLUDED = 256  # added to `filled_neighbors` of the root and all cells before it
    PADDING = 3   # after a list of neighbors


cdef struct Node:
    Lanes heights
    Node** neighbors  # null until the node is expanded
    int degree
    int filled_neighbors
    int filled     # 0, or the cell's index in the shape, from 1
    int64_t visit  # the latest traversal that reached the node
    Point point
    int128_t rank
    Node** ring  # null until the search for holes needs it
    Node* next   # in a traversal's queue


cdef class Patch(Arena):
    cdef NativeLattice native
    cdef Node* root
    cdef int64_t visits
    cdef Node** slots
    cdef size_t slot_count, node_count
    cdef char* free_block
    cdef size_t free_bytes

    cdef Node* find(self, Point* point) except NULL nogil
    cdef Node** find_relative_nodes(self, Node* node, Point* steps, int count) except NULL nogil
    cdef int expand(self, Node* node) except -1 nogil
    cdef Node** _find_slot(self, int128_t rank) noexcept nogil
    cdef int _grow_table(self) except -1 nogil
    cdef void* _allocate_from_block(self, size_t size) except NULL nogil
