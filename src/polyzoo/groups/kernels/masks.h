/* Sets of sites as 32-bit masks, and a scan that compares many masks at a time.
 *
 * Of two sets of equal size, the *earlier* one contains the lowest site in which they differ. The
 * bit layout makes the mask of an earlier set a greater integer:
 *
 *      bit    31     30     29          0
 *          +------+------+------+---+-------+
 *          |site 0|site 1|site 2|...|site 31|      Sites from 32 on have no bit.
 *          +------+------+------+---+-------+
 *           inverted
 *
 * AVX2 compares only signed integers. With the top bit inverted, signed comparison yields the
 * required order. The empty set is therefore INT32_MIN, and a site is added by XOR, not by OR.
 *
 * Different masks determine which set is earlier. Equal masks imply equal sets only if there are
 * at most 32 sites; otherwise the caller has to compare the sets themselves. */
#pragma once
#include <stdint.h>

#define MASK_SITES 32
#define EMPTY_MASK INT32_MIN
/* An array of masks is read in blocks, so it needs this many entries of padding at its end. */
#define MASK_BLOCK 32

/* Return the mask bit of `site`, or 0 if it has none. */
static inline int32_t get_site_bit(int site) {
    return site < MASK_SITES ? (int32_t)(UINT32_C(1) << (MASK_SITES - 1 - site)) : 0;
}

/* Return `mask` with the site of `bit` added. The site must not be in the set already. */
static inline int32_t add_site(int32_t mask, int32_t bit) { return mask ^ bit; }

/* Both functions below examine add_site(masks[i], bits[i]) for i in [0, MASK_BLOCK).
 * is_block_less returns whether all of these are less than `target`.
 * find_first_in_block returns the first i for which it is not less. Such an i must exist. */
#ifdef __AVX2__
#include <immintrin.h>
#define MASK_LANES 8

/* Return all ones in each lane that is less than `target`, and zeros in the other lanes. */
static inline __m256i compare_lanes(const int32_t *masks, const int32_t *bits, int32_t target) {
    __m256i extended = *(const __m256i_u *)masks ^ *(const __m256i_u *)bits;
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(target), extended);
}

static inline int is_block_less(const int32_t *masks, const int32_t *bits, int32_t target) {
    __m256i all = compare_lanes(masks, bits, target);
    for (int i = MASK_LANES; i < MASK_BLOCK; i += MASK_LANES)
        all &= compare_lanes(masks + i, bits + i, target);
    return _mm256_movemask_epi8(all) == -1; /* every byte has its top bit set */
}

static inline int find_first_in_block(const int32_t *masks, const int32_t *bits, int32_t target) {
    uint32_t less = 0; /* bit i is set if entry i is less */
    for (int i = 0; i < MASK_BLOCK; i += MASK_LANES)
        less |= (uint32_t)_mm256_movemask_ps((__m256)compare_lanes(masks + i, bits + i, target)) << i;
    return __builtin_ctz(~less);
}
#else
static inline int is_block_less(const int32_t *masks, const int32_t *bits, int32_t target) {
    /* All ones for true, with no early exit: this is the form that compilers vectorize. */
    int all = -1;
    for (int i = 0; i < MASK_BLOCK; i++) all &= -(add_site(masks[i], bits[i]) < target);
    return all;
}

static inline int find_first_in_block(const int32_t *masks, const int32_t *bits, int32_t target) {
    int i = 0;
    while (add_site(masks[i], bits[i]) < target) i++;
    return i;
}
#endif

/* Return the first i >= `start` with add_site(masks[i], bits[i]) >= target.
 * If there is none below `count`, the result is >= `count`. */
static inline int find_first_at_least(
    const int32_t *masks, const int32_t *bits, int32_t target, int start, int count
) {
    for (int i = start; i < count; i += MASK_BLOCK)
        if (!is_block_less(masks + i, bits + i, target))
            return i + find_first_in_block(masks + i, bits + i, target);
    return count;
}
