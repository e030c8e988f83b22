# A batch of successor states, which pass through the stages of a step together.

from libc.stdint cimport uint32_t, uint64_t

from polyzoo.polyforms.engines.transfer_matrix.kernels.auxiliary cimport MAX_AUXILIARY_WORDS
from polyzoo.polyforms.engines.transfer_matrix.kernels.pruning_bound cimport BATCH_SIZE
from polyzoo.polyforms.engines.transfer_matrix.kernels.short_vector cimport short_t
from polyzoo.polyforms.engines.transfer_matrix.kernels.state cimport State


# A structure of arrays, with one entry per successor.
cdef struct SuccessorBatch:
    int count
    State states[BATCH_SIZE]
    uint32_t sources[BATCH_SIZE]    # the predecessor and the decision: see `Move` in store.pxd
    short_t min_sizes[BATCH_SIZE]   # the minimum size of its partial shapes; valid until pruning
    short_t keep_masks[BATCH_SIZE]  # during pruning: -1 to keep it, 0 to discard it
    short_t components[BATCH_SIZE]
    short_t min_added_size[BATCH_SIZE]  # a lower bound on the size that undecided cells must add
    uint32_t hashes[BATCH_SIZE]
    int selected[BATCH_SIZE]  # scratch indices for one stage
    uint64_t auxiliary[BATCH_SIZE * MAX_AUXILIARY_WORDS]


cdef inline bint has_equal_words(const uint64_t* a, const uint64_t* b, int count) noexcept nogil:
    cdef uint64_t differences = 0
    cdef int i
    for i in range(count):
        differences |= a[i] ^ b[i]
    return differences == 0


cdef inline void copy_words(uint64_t* target, const uint64_t* source, int count) noexcept nogil:
    cdef int i
    for i in range(count):
        target[i] = source[i]
