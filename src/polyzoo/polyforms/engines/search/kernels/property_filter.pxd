cimport cython
from libc.stdint cimport int64_t

from polyzoo.native.kernels.arena cimport Arena
from polyzoo.native.machine cimport Lanes
from polyzoo.polyforms.engines.search.kernels.level cimport Level
from polyzoo.polyforms.engines.search.kernels.perimeter_bounds cimport PerimeterBounds
from polyzoo.polyforms.engines.search.kernels.sinks cimport ShapeInfo
from polyzoo.polyforms.engines.search.kernels.stabilizers cimport StabilizerCache, StabilizerEntry
from polyzoo.shapes.kernels.animal cimport Animal
from polyzoo.shapes.kernels.holes cimport HoleCounter

# The source of a property's code. A value >= 0 is the index of a counter.
cdef enum:
    FROM_BOX = -1
    FROM_STABILIZER = -2
    FROM_PYTHON = -3


# The conditions on one counter.
cdef struct CounterFilter:
    int counter
    int* allowed            # [value]
    int low, high           # the minimum and maximum allowed values
    bint prunes             # whether the step bounds are known
    int min_step, max_step  # bounds on the change by one cell


@cython.final
cdef class PropertyFilter(Arena):
    cdef object options
    cdef Animal animal
    cdef HoleCounter holes
    cdef PerimeterBounds bounds
    cdef StabilizerCache stabilizers
    cdef int min_size, max_size
    cdef bint prunes               # whether `try_add_cell` must be called
    cdef bint needs_counters, needs_holes, needs_box, needs_stabilizer, needs_python
    cdef int* counters             # [size][counter]: for each prefix of the shape
    cdef CounterFilter* filters
    cdef int filter_count
    cdef bint has_perimeter_bound  # whether either perimeter has an upper bound
    cdef int max_perimeter, max_site_perimeter
    cdef int* sources              # [index in `by`]
    cdef int code_count
    cdef int64_t* boxes            # the codes of the allowed boxes
    cdef int box_count
    cdef bint allows_any_box
    cdef int64_t max_empty_cells   # the box's volume minus the minimum size

    cdef int try_add_cell(self, Level* parent) except -1 nogil
    cdef int test_shape(self, Lanes* max_heights, ShapeInfo* shape_info) except -1 nogil
    cdef int _add_filter(self, record) except -1
    cdef int _init_boxes(self, record) except -1
    cdef inline bint _can_reach_ranges(self, int* counters) noexcept nogil
    cdef int _can_meet_perimeter_bounds(self, Level* parent) except -1 nogil
    cdef inline void _store_codes(
        self, ShapeInfo* shape_info, int* counters, int64_t box, StabilizerEntry* stabilizer_entry
    ) noexcept nogil
    cdef int _evaluate_in_python(self, ShapeInfo* shape_info) except -1 with gil
    cdef void _compute_offset_range(self, int* low, int* high) noexcept nogil
    cdef int64_t _count_empty_cells(self) noexcept nogil
    cdef int64_t _encode_box(self) noexcept nogil
    cdef bint _is_box_allowed(self, int64_t box) noexcept nogil
