from libc.stdint cimport uint64_t

from polyzoo.lattices.kernels.patch cimport Node
from polyzoo.native.machine cimport Lanes, word_t
from polyzoo.polyforms.engines.search.kernels.boundary cimport (
    LEAF_VECTORS,
    WINDOW,
    Boundary,
    Readings,
)
from polyzoo.polyforms.engines.search.kernels.sinks cimport ShapeInfo, ByteSink
from polyzoo.shapes.kernels.animal cimport Animal


cdef class BecLineSink(ByteSink):
    cdef int size                           # of the shapes that are written
    cdef Boundary* boundaries               # [size]
    cdef word_t* siblings                   # [size][child]: the codes of the accepted children
    cdef int* neighbor_offsets              # the id differences of the neighbors, in cyclic order
    cdef Lanes reading_directions           # [lane]: -1 for downward, 1 for upward
    cdef Readings readings[LEAF_VECTORS]
    cdef uint64_t digit_table[1 << WINDOW]  # [window]: the digits that end in its chunk

    cdef int add_shape(self, Animal animal, ShapeInfo* shape_info) except -1 nogil
    cdef void _write_descendants(self, int size, bint may_be_symmetric) noexcept nogil
    cdef inline int _load_leaf_readings(
        self, Boundary* shape, word_t reversed_corners, word_t leaves
    ) noexcept nogil
    cdef inline word_t _find_leaf_edges(
        self, Boundary* shape, word_t leaves, word_t* accepted_edges
    ) noexcept nogil
    cdef inline void _write_leaves(self, Boundary* shape, word_t edges) noexcept nogil


cdef word_t _find_nonleaf_edges(Boundary* shape, word_t leaves, int size) noexcept nogil
cdef word_t _compute_code_if_canonical(Boundary* child, int contacts) noexcept nogil
cdef bint _has_equal_readings(Boundary* shape) noexcept nogil
cdef bint _contains_code(word_t code, word_t* codes, int count) noexcept nogil
cdef int _count_contacts(Node* cell) noexcept nogil
