from libc.stdint cimport int64_t

from polyzoo.native.kernels.arena cimport Arena
from polyzoo.native.machine cimport Lanes
from polyzoo.polyforms.engines.search.kernels.batch cimport QuadBatch
from polyzoo.polyforms.engines.search.kernels.level cimport Level
from polyzoo.polyforms.engines.search.kernels.property_filter cimport PropertyFilter
from polyzoo.polyforms.engines.search.kernels.sinks cimport PathSuffix, Sink, ShapeInfo
from polyzoo.polyforms.engines.search.kernels.ties cimport (
    CandidateList,
    CandidateSymmetry,
    TieBreakState,
)
from polyzoo.shapes.kernels.animal cimport Animal


cdef class SearchState(Arena):
    cdef Animal animal
    cdef Sink sink
    cdef PropertyFilter property_filter
    cdef bint has_properties                    # whether the filter must test each shape
    cdef bint uses_batches                      # whether the last three cells are batched
    cdef int min_size, max_size
    cdef int part_index, part_count
    cdef int split_size                         # the size at which branches go to parts
    cdef int64_t budget
    cdef Level* levels                          # [size]
    cdef Lanes extent_limits                    # from the box
    cdef Lanes profile_limits                   # the maximum packed profiles within those
    cdef Lanes reference_lanes                  # [lane]: its reference lane
    cdef int extent_shift, depth_shift
    cdef CandidateSymmetry* candidates          # all symmetries but the identity
    cdef int candidate_count
    cdef CandidateList candidates_by_ties[256]  # [mask of the lanes that tie]
    cdef bint lanes_suffice                     # whether lanes hold all profiles exactly
    cdef TieBreakState tie_state
    cdef ShapeInfo shape_info                   # of the shape being emitted
    cdef QuadBatch batch
    cdef bint emits_suffixes                    # whether the sink receives suffixes
    cdef PathSuffix* suffixes                   # the buffer for those of one batch

    cdef int _init_profiles(self, options) except -1
    cdef int _init_references(self, references) except -1
    cdef int _init_batch(self, options) except -1
    cdef void _init_quad_constants(self) noexcept
    cdef void* _allocate_pointers(self, size_t count) except NULL nogil
