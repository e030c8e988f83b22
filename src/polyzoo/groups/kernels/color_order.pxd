from libc.stdint cimport uint32_t, uint64_t

# Colors are processed rarest first, with ties broken by the lower color. A color's *sort key*
# packs both fields, so that this order is the order of the keys as integers:
#
#      63               32 31                0
#     +-------------------+-------------------+
#     |  number of sites  |       color       |
#     +-------------------+-------------------+

cdef enum:
    COLOR_BITS = 32


cdef inline uint64_t make_sort_key(uint32_t color, uint64_t site_count) noexcept nogil:
    return (site_count << COLOR_BITS) | color


cdef inline uint32_t get_key_color(uint64_t key) noexcept nogil:
    return <uint32_t>key


cdef inline int get_key_site_count(uint64_t key) noexcept nogil:
    return key >> COLOR_BITS


cdef inline void sort_rarest_first(uint64_t* keys, int count) noexcept nogil:
    """Shellsort with gaps ..., 13, 4, 1. For so few keys, the overhead of qsort would dominate."""
    cdef int gap = 1, i, index
    cdef uint64_t key
    while 9 * gap < count:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, count):
            key, index = keys[i], i
            while index >= gap and keys[index - gap] > key:
                keys[index] = keys[index - gap]
                index -= gap
            keys[index] = key
        gap //= 3
