# Bit sets as arrays of 64-bit words. Member `i` is bit `i % BITS` of word `i // BITS`.

from libc.stdint cimport uint64_t

from polyzoo.native.machine cimport popcount

cdef extern from "extraction.h" nogil:
    uint64_t extract_bits(uint64_t word, uint64_t mask)

cdef enum:
    BITS = 64


cdef inline int count_words(int bits) noexcept nogil:
    return max(1, (bits + BITS - 1) // BITS)


cdef inline bint has_bit(const uint64_t* bits, unsigned member) noexcept nogil:
    return (bits[member // BITS] >> (member % BITS)) & 1


cdef inline void set_bit(uint64_t* bits, unsigned member) noexcept nogil:
    bits[member // BITS] |= (<uint64_t> 1) << (member % BITS)


cdef inline void clear_bit(uint64_t* bits, unsigned member) noexcept nogil:
    bits[member // BITS] &= ~((<uint64_t> 1) << (member % BITS))


cdef inline uint64_t clear_lowest_bit(uint64_t word) noexcept nogil:
    return word & (word - 1)


# Return the size of the intersection of `a` and `b` in the words from `first` to `end`.
cdef inline int count_common(uint64_t* a, uint64_t* b, int first, int end) noexcept nogil:
    cdef int word, count = 0
    for word in range(first, end):
        count += popcount(a[word] & b[word])
    return count
