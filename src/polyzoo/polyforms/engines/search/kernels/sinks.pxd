from libc.stdint cimport int64_t, uint16_t, uint64_t

from polyzoo.native.kernels.arena cimport Arena
from polyzoo.shapes.kernels.animal cimport Animal

cdef enum:
    UNIT_WORK_BUDGET = 1 << 20  # 1 per shape extended, quad tested or byte written
    SUFFIX_CELLS = 3
    POSITION_BITS = 16     # per position in a PathSuffix
    # A search with more positions is not batched: its batches and the key sink's `single_bits` take
    # memory quadratic in the number of positions.
    MAX_BATCH_POSITIONS = 1024


# The data of a shape other than its cells.
cdef struct ShapeInfo:
    int stabilizer_order  # within the symmetries of the kind
    bint has_reflection   # whether the stabilizer contains a reflection
    int64_t* codes        # [index in `by`]: the code of the property's value


# The last three positions of a shape's path:
#
#     bits    47 .. 32    31 .. 16    15 .. 0
#              first       second      last
ctypedef uint64_t PathSuffix


cdef inline PathSuffix pack_suffix(
    uint64_t first, uint64_t is_verification, uint64_t last
) noexcept nogil:
    return (first << (2 * POSITION_BITS)) | (is_verification << POSITION_BITS) | last


cdef inline uint16_t get_suffix_position(PathSuffix suffix, int index) noexcept nogil:
    return <uint16_t>(suffix >> (POSITION_BITS * (SUFFIX_CELLS - 1 - index)))


cdef inline int count_shared_positions(PathSuffix suffix, PathSuffix other_suffix) noexcept nogil:
    """Return the number of equal leading positions of two different suffixes."""
    cdef PathSuffix differences = suffix ^ other_suffix
    return ((differences >> (2 * POSITION_BITS)) == 0) + ((differences >> POSITION_BITS) == 0)


cdef class Sink(Arena):
    cdef bint accepts_suffixes
    cdef bint ignores_symmetry
    cdef int64_t max_shape_bytes  # the maximum written per shape, including overrun

    cdef int add_shape(self, Animal animal, ShapeInfo* shape_info) except -1 nogil
    cdef int add_suffixes(
        self, Animal animal, int size, PathSuffix* suffixes, int count
    ) except -1 nogil


cdef class ByteSink(Sink):
    cdef char* buffer
    cdef size_t used_bytes


cdef class KeyLineSink(ByteSink):
    cdef char* prefix       # the lattice's name and an underscore
    cdef int64_t prefix_length
    cdef char* keys         # [size]: the digits of each prefix of the shape, zero-padded
    cdef char* single_bits  # [position]: the digits of a key that has only that bit
    cdef int64_t stride     # of both

    cdef int add_shape(self, Animal animal, ShapeInfo* shape_info) except -1 nogil
    cdef int add_suffixes(
        self, Animal animal, int size, PathSuffix* suffixes, int count
    ) except -1 nogil
    cdef inline void _update_keys(self, Animal animal, int size) noexcept nogil


cdef class CellArraySink(ByteSink):
    cdef int add_shape(self, Animal animal, ShapeInfo* shape_info) except -1 nogil


cdef struct HistogramEntry:
    int64_t count  # 0 in a free slot
    int size
    ShapeInfo shape_info


cdef class HistogramSink(Sink):
    cdef HistogramEntry* entries
    cdef int entry_count
    cdef int code_count  # per shape

    cdef int add_shape(self, Animal animal, ShapeInfo* shape_info) except -1 nogil
    cdef int add_suffixes(
        self, Animal animal, int size, PathSuffix* suffixes, int count
    ) except -1 nogil
    cdef inline int _increment_count(
        self, int size, ShapeInfo* shape_info, int count
    ) noexcept nogil
    cdef inline bint _has_key(
        self, HistogramEntry* entry, int size, ShapeInfo* shape_info
    ) noexcept nogil
