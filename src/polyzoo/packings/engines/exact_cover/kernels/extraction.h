/* Parallel bit extraction (x86's PEXT): packs the bits of `word` that `mask` selects. */
#pragma once
#include <stdint.h>

/* One iteration for each set bit of `word & mask`. The rows of the search's matrix are sparse. */
static inline uint64_t extract_sparse_bits(uint64_t word, uint64_t mask) {
    uint64_t extracted = 0;
    for (uint64_t bits = word & mask; bits; bits &= bits - 1) {
        uint64_t below_lowest = (bits - 1) & ~bits;
        extracted |= (uint64_t)1 << __builtin_popcountll(mask & below_lowest);
    }
    return extracted;
}

#ifdef __BMI2__
#include <immintrin.h>

/* AMD processors before Zen 3 run PEXT in microcode, with one step for each bit of the mask. */
static int is_pext_slow;
__attribute__((constructor)) static void detect_slow_pext(void) {
    __builtin_cpu_init();
    is_pext_slow = __builtin_cpu_is("amdfam15h") || __builtin_cpu_is("amdfam17h");
}

static inline uint64_t extract_bits(uint64_t word, uint64_t mask) {
    return is_pext_slow ? extract_sparse_bits(word, mask) : _pext_u64(word, mask);
}
#else
#define extract_bits extract_sparse_bits
#endif
