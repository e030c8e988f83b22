/* Intrinsics for the kernels: bit operations, 128-bit integers and SIMD. Needs GCC or Clang. */
#pragma once
#include <stdint.h>

typedef __int128 int128_t;
typedef unsigned __int128 uint128_t;

#define prefetch(pointer) __builtin_prefetch(pointer)
#define popcount(word) __builtin_popcountll(word)
#define lowest_bit(word) __builtin_ctzll(word)
#define highest_bit(word) (63 - __builtin_clzll(word))

static inline uint64_t reverse_bits(uint64_t word) {
    word = __builtin_bswap64(word);
    word = (word >> 4 & 0x0f0f0f0f0f0f0f0f) | (word & 0x0f0f0f0f0f0f0f0f) << 4;
    word = (word >> 2 & 0x3333333333333333) | (word & 0x3333333333333333) << 2;
    return (word >> 1 & 0x5555555555555555) | (word & 0x5555555555555555) << 1;
}

/* A word has 64 bits, or 128 in a kernel's wide build. */
#ifdef WIDE_WORDS
typedef uint128_t word_t;
static inline int word_popcount(word_t word) { return popcount(word) + popcount(word >> 64); }
static inline int word_lowest_bit(word_t word) {
    return (uint64_t)word ? lowest_bit(word) : 64 + lowest_bit(word >> 64);
}
static inline word_t word_reverse_bits(word_t word) {
    return (word_t)reverse_bits(word) << 64 | reverse_bits(word >> 64);
}
#else
typedef uint64_t word_t;
#define word_popcount popcount
#define word_lowest_bit lowest_bit
#define word_reverse_bits reverse_bits
#endif
#define WORD_BITS (8 * (int)sizeof(word_t))

/* Hashes `key` to a part index in [0, part_count). Checkpoints of parts depend on this hash. */
static inline int hash_to_part(uint64_t key, int part_count) {
    key = (key ^ key >> 31) * 0x9e3779b97f4a7c15;
    key = (key ^ key >> 29) * 0x9e3779b97f4a7c15;
    return (key >> 32) * part_count >> 32;
}

static inline int cpu_has_avx2(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
    return 0;
#endif
}

/* Eight 32-bit lanes, with the same layout in both builds. A comparison returns a bit mask. */
#define LANE_COUNT 8
typedef int32_t lane_t __attribute__((may_alias));
#define lanes_to_ints(pointer) ((lane_t *)(pointer))
#define lanes_from_ints(pointer) ((Lanes *)(pointer))

#ifdef __AVX2__
#include <immintrin.h>
typedef __m256i_u Lanes;
#define LANE_MASK(comparison) _mm256_movemask_ps(_mm256_castsi256_ps(comparison))
#define lanes_broadcast(value) _mm256_set1_epi32(value)
#define lanes_add(a, b) _mm256_add_epi32(a, b)
#define lanes_subtract(a, b) _mm256_sub_epi32(a, b)
#define lanes_max(a, b) _mm256_max_epi32(a, b)
#define lanes_min(a, b) _mm256_min_epi32(a, b)
#define lanes_shift_left(a, bits) _mm256_sllv_epi32(a, _mm256_set1_epi32(bits))
#define lanes_shift_right(a, bits) _mm256_srav_epi32(a, _mm256_set1_epi32(bits))
#define lanes_multiply(a, factor) _mm256_mullo_epi32(a, _mm256_set1_epi32(factor))
#define lanes_swap_pairs(a) _mm256_shuffle_epi32(a, 0xb1)
#define lanes_permute(a, indices) _mm256_permutevar8x32_epi32(a, indices)
#define lanes_compare_greater(a, b) LANE_MASK(_mm256_cmpgt_epi32(a, b))
#define lanes_compare_equal(a, b) LANE_MASK(_mm256_cmpeq_epi32(a, b))
#else
typedef struct { int32_t at[8]; } Lanes;
#define EACH_LANE(value) Lanes out; for (int i = 0; i < 8; i++) out.at[i] = value; return out
#define LANE_MASK(condition) int out = 0; for (int i = 0; i < 8; i++) out |= (condition) << i; return out
static inline Lanes lanes_broadcast(int value) { EACH_LANE(value); }
static inline Lanes lanes_add(Lanes a, Lanes b) { EACH_LANE(a.at[i] + b.at[i]); }
static inline Lanes lanes_subtract(Lanes a, Lanes b) { EACH_LANE(a.at[i] - b.at[i]); }
static inline Lanes lanes_max(Lanes a, Lanes b) { EACH_LANE(a.at[i] > b.at[i] ? a.at[i] : b.at[i]); }
static inline Lanes lanes_min(Lanes a, Lanes b) { EACH_LANE(a.at[i] < b.at[i] ? a.at[i] : b.at[i]); }
static inline Lanes lanes_shift_left(Lanes a, int bits) { EACH_LANE((uint32_t)a.at[i] << bits); }
static inline Lanes lanes_shift_right(Lanes a, int bits) { EACH_LANE(a.at[i] >> bits); }
static inline Lanes lanes_multiply(Lanes a, int factor) { EACH_LANE(a.at[i] * factor); }
static inline Lanes lanes_swap_pairs(Lanes a) { EACH_LANE(a.at[i ^ 1]); }
static inline Lanes lanes_permute(Lanes a, Lanes indices) { EACH_LANE(a.at[indices.at[i]]); }
static inline int lanes_compare_greater(Lanes a, Lanes b) { LANE_MASK(a.at[i] > b.at[i]); }
static inline int lanes_compare_equal(Lanes a, Lanes b) { LANE_MASK(a.at[i] == b.at[i]); }
#endif
