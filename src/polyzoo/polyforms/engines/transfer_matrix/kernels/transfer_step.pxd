cimport cython
from libc.stdint cimport int64_t, uint32_t

from polyzoo.native.machine cimport word_t
from polyzoo.polyforms.engines.transfer_matrix.kernels.auxiliary cimport MAX_AUXILIARIES, Transition
from polyzoo.polyforms.engines.transfer_matrix.kernels.batch cimport SuccessorBatch
from polyzoo.polyforms.engines.transfer_matrix.kernels.boundary cimport Boundary
from polyzoo.polyforms.engines.transfer_matrix.kernels.normal_form cimport CoverFinder, SlotCover
from polyzoo.polyforms.engines.transfer_matrix.kernels.partition cimport (
    PARTITION_CACHE_SIZE, Partition,
)
from polyzoo.polyforms.engines.transfer_matrix.kernels.pruning_bound cimport BATCH_SIZE, BoundInput
from polyzoo.polyforms.engines.transfer_matrix.kernels.state cimport State
from polyzoo.polyforms.engines.transfer_matrix.kernels.store cimport StateStore


@cython.final
cdef class TransferMatrixKernel:
    cdef Boundary boundary
    cdef CoverFinder cover_finder
    cdef public bint uses_normal_form
    cdef readonly StateStore store
    cdef int max_size
    cdef bint uses_pruning
    cdef bint merges_mirror_images  # whether the current step merges mirror images
    cdef readonly int step
    cdef readonly int64_t work  # the number of states, summed over the steps so far
    cdef int64_t spent_budget   # `work`, plus a charge for long polynomials
    cdef int64_t batch_count
    cdef readonly object totals
    cdef list completions  # None unless `run_sampling_step` has been called

    cdef list auxiliaries
    cdef void* auxiliary_pointers[MAX_AUXILIARIES]  # the same, for use without the GIL
    cdef int auxiliary_count, auxiliary_words

    cdef SuccessorBatch batch      # the successors that continue
    cdef SuccessorBatch completed  # the successors that are complete shapes
    cdef BoundInput bound_input
    cdef Transition transitions[BATCH_SIZE]
    cdef Partition partitions[PARTITION_CACHE_SIZE]

    cdef int _apply_step(self) except -1 nogil
    cdef int _make_successors(self, size_t first, size_t end) except -1 nogil
    cdef inline word_t _merge_adjacent_labels(self, State state) noexcept nogil
    cdef inline word_t _remove_leaving(self, State* state) noexcept nogil
    cdef inline word_t _insert_entering(self, State* state, bint fills) noexcept nogil
    cdef inline void _add_if_complete(self, State state, uint32_t source) noexcept nogil
    cdef void _canonicalize_successors(self) noexcept nogil
    cdef void _filter_by_bottom_flag(self) noexcept nogil
    cdef void _normalize_covered_slot(self, SlotCover cover) noexcept nogil
    cdef void _merge_mirror_images(self) noexcept nogil
    cdef inline void _renumber_labels(self, int quarters) noexcept nogil
    cdef inline Partition* _get_partition(self, word_t labels) noexcept nogil
    cdef void _prune_successors(self) noexcept nogil
    cdef void _update_auxiliary(self, SuccessorBatch* batch, bint is_complete) noexcept nogil
    cdef void _insert_successors(self) noexcept nogil
    cdef inline void _insert_with_words(self, int word_count) noexcept nogil
    cdef inline void _hash_successors(self, int word_count) noexcept nogil
    cdef inline void _merge_into_store(self, int word_count) noexcept nogil
    cdef int _record_completed(self) except -1 with gil
