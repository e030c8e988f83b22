cimport cython

from polyzoo.lattices.kernels.native_lattice cimport NativeLattice, Point
from polyzoo.lattices.kernels.patch cimport Node
from polyzoo.native.kernels.arena cimport Arena
from polyzoo.shapes.kernels.animal cimport Animal

cdef enum:
    DIGIT_BITS = 5  # positions per digit of a key


@cython.final
cdef class Workspace(Arena):
    cdef NativeLattice native
    cdef Animal animal       # the shape; reset_patch replaces it
    cdef int capacity        # the maximum size of a shape on this patch
    cdef Node** roots        # [site]: its cell at offset 0, or null until it is needed
    cdef char* digit_buffer  # for the digits of one shape
    # Scratch arrays for orientations.py, which are here so that no call allocates them.
    cdef int* symmetries       # those that define equivalence
    cdef int* best_symmetries  # those of them that map the shape to its canonical form
    cdef int symmetry_count, best_count
    # The last decoded traversal, whose untried set the animal still holds.
    cdef int last_size
    cdef int* last_path      # [cell]: its position
    cdef int* last_ends      # [cell]: the number of positions reached after it

    cdef int reset_patch(self, int capacity) except -1
    cdef int clear_shape(self, int size) except -1
    cdef Node* get_root(self, int site) except NULL
    cdef int fill_cell(self, Node* cell) except -1
    cdef int load_digits(self, str digits) except -1
    cdef bint try_load_digits(self, const char* digits, Py_ssize_t length) except -1
    cdef str encode_points(self, Point* points, Py_ssize_t size)
    cdef str encode_image(self, int symmetry)
    cdef void sort_cells(self) noexcept
    cdef void find_min_offsets(self, int* corner) noexcept
    cdef int _reuse_prefix(self, int size) except -1


cdef Workspace acquire_workspace(NativeLattice native)
cdef void release_workspace(Workspace workspace) noexcept
cdef void sort_nodes(Node** cells, int node_count) noexcept
