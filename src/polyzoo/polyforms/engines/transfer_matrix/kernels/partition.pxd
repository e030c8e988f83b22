# The labels of a state, as a partition of its filled slots into connected components.
#
# A *gap* lies between each filled slot and the previous one. The *gap graph* has the components as
# vertices, and an edge for each gap between different components. It is connected.
#
#   labels        1   1   2   3   1   4
#   separating      0   1   1   1   1       the gap has another component on each side
#   enclosed        0   1   1   1   0       it separates, and one component has slots on both sides
#
# This gap graph has one cycle, 1-2-3-1. The gaps on cycles are exactly the enclosed ones.

from polyzoo.native.machine cimport word_t
from polyzoo.polyforms.engines.transfer_matrix.kernels.short_vector cimport short_t
from polyzoo.polyforms.engines.transfer_matrix.kernels.state cimport (
    LABEL_BITS, LABEL_MASK, make_low_mask,
)

cdef enum:
    PARTITION_CACHE_SIZE = 1 << 14


cdef struct Partition:
    word_t raw_labels   # the labels before renumbering: the key of the cache
    word_t labels       # numbered from 1 in the order of their first slots
    short_t separating  # bit i is for the gap before the i-th filled slot
    short_t enclosed    # likewise
    short_t cycles      # the independent cycles of the gap graph
    short_t components


cdef inline Partition compute_partition(word_t labels) noexcept nogil:
    """Return the canonical labels and the gap graph for the packed `labels`."""
    cdef Partition partition = Partition(labels, 0, 0, 0, 0, 0)
    cdef int new_labels[LABEL_MASK + 1]
    cdef int last_seen[LABEL_MASK + 1]  # for each label, the last filled slot that had it
    cdef int seen = 0                   # a bit for each label
    cdef int i = 0, label
    while labels:
        label = labels & LABEL_MASK
        if not (seen >> label) & 1:
            seen |= 1 << label
            partition.components += 1
            new_labels[label] = partition.components
            if i > 0:
                partition.separating |= <word_t>1 << i
        elif last_seen[label] < i - 1:  # the component recurs after others, closing a cycle
            partition.separating |= <word_t>1 << i
            partition.enclosed |= make_low_mask(i + 1) & ~make_low_mask(last_seen[label] + 1)
            partition.cycles += 1
        last_seen[label] = i
        partition.labels |= <word_t>new_labels[label] << (LABEL_BITS * i)
        labels >>= LABEL_BITS
        i += 1
    return partition
