# Random numbers for kernels: SplitMix64, whose state is any 64 bits.

from libc.stdint cimport uint64_t

from polyzoo.native.machine cimport uint128_t


cdef inline uint64_t generate_word(uint64_t* state) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t word = state[0]
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9ULL
    word = (word ^ (word >> 27)) * 0x94D049BB133111EBULL
    return word ^ (word >> 31)


cdef inline uint64_t generate_below(uint64_t* state, uint64_t bound) noexcept nogil:
    """Return a uniform integer in [0, bound) by Lemire's method: the high word of a product.

    Words that would make some results more likely than others are rejected.
    """
    cdef uint128_t product = <uint128_t>generate_word(state) * bound
    while <uint64_t>product < bound and <uint64_t>product < (0 - bound) % bound:
        product = <uint128_t>generate_word(state) * bound
    return <uint64_t>(product >> 64)
