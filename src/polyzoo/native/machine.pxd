from libc.stdint cimport int32_t, uint64_t

cdef extern from "machine.h" nogil:
    # Cython needs to know only that these are integers; C has their real width.
    ctypedef long long int128_t
    ctypedef unsigned long long uint128_t

    void prefetch(void* pointer)
    int popcount(uint64_t word)
    int lowest_bit(uint64_t word)
    int highest_bit(uint64_t word)
    uint64_t reverse_bits(uint64_t word)
    int hash_to_part(uint64_t key, int part_count)
    bint cpu_has_avx2()

    ctypedef unsigned long long word_t
    const int WORD_BITS
    int word_popcount(word_t word)
    int word_lowest_bit(word_t word)
    word_t word_reverse_bits(word_t word)

    enum: LANE_COUNT
    ctypedef int32_t lane_t
    ctypedef struct Lanes:
        pass

    lane_t* lanes_to_ints(const Lanes* pointer)
    Lanes* lanes_from_ints(const int* pointer)
    Lanes lanes_broadcast(int value)
    Lanes lanes_add(Lanes a, Lanes b)
    Lanes lanes_subtract(Lanes a, Lanes b)
    Lanes lanes_max(Lanes a, Lanes b)
    Lanes lanes_min(Lanes a, Lanes b)
    Lanes lanes_shift_left(Lanes a, int bits)
    Lanes lanes_shift_right(Lanes a, int bits)
    Lanes lanes_multiply(Lanes a, int factor)
    Lanes lanes_swap_pairs(Lanes a)  # swaps lanes 2i and 2i + 1
    Lanes lanes_permute(Lanes a, Lanes indices)
    int lanes_compare_greater(Lanes a, Lanes b)
    int lanes_compare_equal(Lanes a, Lanes b)
