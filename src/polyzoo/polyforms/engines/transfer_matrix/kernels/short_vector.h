/* A vector of integers with a quarter of a word's bits each. C's operators work on it. */
#pragma once
#include "machine.h"

#ifdef WIDE_WORDS
typedef int32_t short_t;
#else
typedef int16_t short_t;
#endif
#ifdef __AVX2__
#define SHORT_VECTOR_BYTES 32
#else
#define SHORT_VECTOR_BYTES 16
#endif
#define SHORT_LANES (SHORT_VECTOR_BYTES / (int)sizeof(short_t))

typedef short_t ShortVector __attribute__((vector_size(SHORT_VECTOR_BYTES), aligned(2), may_alias));

#define load_shorts(pointer) ((ShortVector *)(pointer))
#define MAP_SHORTS(value) ShortVector out; for (int i = 0; i < SHORT_LANES; i++) out[i] = value; return out
static inline ShortVector broadcast_short(int value) { return (ShortVector){0} + (short_t)value; }
/* The compiler does not always reduce the portable versions to single instructions. */
#if defined(__AVX2__) && defined(WIDE_WORDS)
#define min_shorts(a, b) ((ShortVector)_mm256_min_epi32((__m256i)(a), (__m256i)(b)))
#define max_shorts(a, b) ((ShortVector)_mm256_max_epi32((__m256i)(a), (__m256i)(b)))
#elif defined(__AVX2__)
#define min_shorts(a, b) ((ShortVector)_mm256_min_epi16((__m256i)(a), (__m256i)(b)))
#define max_shorts(a, b) ((ShortVector)_mm256_max_epi16((__m256i)(a), (__m256i)(b)))
#else
static inline ShortVector min_shorts(ShortVector a, ShortVector b) { MAP_SHORTS(a[i] < b[i] ? a[i] : b[i]); }
static inline ShortVector max_shorts(ShortVector a, ShortVector b) { MAP_SHORTS(a[i] > b[i] ? a[i] : b[i]); }
#endif
/* All ones where the bit is set. */
static inline ShortVector test_short_bits(ShortVector a, int bit) { return (a & broadcast_short(bit)) != 0; }
static inline ShortVector select_shorts(ShortVector mask, ShortVector a, ShortVector b) { return (a & mask) | (b & ~mask); }
