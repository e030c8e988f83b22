from libc.stdint cimport int32_t, uintptr_t

# masks.h documents the bit layout of a mask and these functions.
cdef extern from "masks.h" nogil:
    const int MASK_SITES
    const int MASK_BLOCK
    const int32_t EMPTY_MASK

    int32_t get_site_bit(int site)
    int32_t add_site(int32_t mask, int32_t bit)
    int find_first_at_least(
        const int32_t* masks, const int32_t* bits, int32_t target, int start, int count
    )


# The result of comparing one set of sites with another.
cdef enum:
    LATER = -1
    SAME = 0
    EARLIER = 1

cdef enum:
    SCAN_CHUNK = 128   # the masks that find_max_mask reads between two checks of its bound
    VECTOR_MASKS = 8   # the masks in one SIMD vector
    MASK_PADDING = 40  # entries to align an array, and to read a block from its last entry


cdef inline int round_up_to_blocks(int count) noexcept nogil:
    """Return `count` rounded up to a multiple of MASK_BLOCK."""
    return (count + MASK_BLOCK - 1) // MASK_BLOCK * MASK_BLOCK


cdef inline int32_t* align_masks(int32_t* masks) noexcept nogil:
    """Round `masks` up to a vector boundary, so that no load spans two cache lines."""
    while <uintptr_t>masks % (VECTOR_MASKS * sizeof(int32_t)):
        masks += 1
    return masks


cdef inline int32_t find_max_mask(
    const int32_t* masks, const int32_t* bits, int count, int32_t bound, int32_t* results
) noexcept nogil:
    """Return the maximum of add_site(masks[i], bits[i]), or exit early with a value > `bound`.

    Unless it exits early or `results` is NULL, it stores all the extended masks in `results`.
    """
    cdef int32_t max_mask = EMPTY_MASK
    cdef Py_ssize_t start = 0
    while start + SCAN_CHUNK <= count:  # the compiler unrolls a loop of fixed length
        max_mask = max(max_mask, _find_max_in_range(masks, bits, start, start + SCAN_CHUNK, results))
        if max_mask > bound:
            return max_mask
        start += SCAN_CHUNK
    return max(max_mask, _find_max_in_range(masks, bits, start, count, results))


cdef inline int32_t _find_max_in_range(
    const int32_t* masks, const int32_t* bits, Py_ssize_t start, Py_ssize_t end, int32_t* results
) noexcept nogil:
    """As `find_max_mask` on [start, end), without an early exit, so that it is vectorized."""
    cdef int32_t max_mask = EMPTY_MASK, extended
    cdef Py_ssize_t i
    for i in range(end - start):
        extended = add_site(masks[start + i], bits[start + i])
        if results:
            results[start + i] = extended
        max_mask = max(max_mask, extended)
    return max_mask
