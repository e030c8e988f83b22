/* Compares each lane with its reference lane, for four cells at once. See quads.pxd. */
#pragma once
#include "machine.h"

/* Unsigned, since a sum of heights may wrap around. The depth computed from it fits. */
typedef uint16_t Heights __attribute__((vector_size(2 * LANE_COUNT), aligned(2), may_alias));
typedef struct {
    int8_t reference_bytes[2][2 * LANE_COUNT], lacks_reference[4][LANE_COUNT];
    int16_t sizes[2][LANE_COUNT];
} QuadConstants;
typedef struct { uint32_t ordered_mask, untied_mask; } QuadComparison;

#define HEIGHT_LIMIT (INT16_MAX + 1)
#define NO_HEIGHTS ((Heights){0})
#define get_height_array(pointer) ((int16_t *)(pointer))

#ifdef __AVX2__
#define ZERO_VECTOR _mm256_setzero_si256()
#define VECTOR_AT(pointer) (*(const __m256i_u *)(pointer))
#define FOR_BOTH_CELLS(heights) _mm256_broadcastsi128_si256((__m128i)(heights))

/* For a blend of 16-bit numbers: the odd ones, which are the high halves of 32-bit lanes. */
#define HIGH_HALVES 0xaa
/* For a byte shuffle: swaps lanes 0 and 1, lanes 2 and 3, and so on. */
#define OPPOSITE_LANES _mm_setr_epi8(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13)
/* Packing works on each half of a vector alone, which leaves the cells in the order 0, 2, 1, 3. */
#define SWAP_MIDDLE_CELLS _MM_SHUFFLE(3, 1, 2, 0)

/* Each lane minus its reference lane. */
#define DIFFERENCES(values, reference_lanes) \
    _mm256_sub_epi16(values, _mm256_shuffle_epi8(values, reference_lanes))
/* From one byte per lane and cell: a mask of the cells whose eight bytes are all 0. */
#define ALL_ZERO_CELLS(bytes) _mm256_movemask_pd((__m256d)_mm256_cmpeq_epi64(bytes, ZERO_VECTOR))

#define heights_max(a, b) ((Heights)_mm_max_epi16((__m128i)(a), (__m128i)(b)))

static inline Heights narrow_heights(Lanes a) {
    a = _mm256_blend_epi16(a, ZERO_VECTOR, HIGH_HALVES); /* or else packing would saturate */
    return (Heights)_mm_packus_epi32(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1));
}

/* Always inlined, so that the work on depths drops out where `with_depths` is 0. */
static inline __attribute__((always_inline)) QuadComparison compare_quad(
    const QuadConstants *constants, Heights max_heights, Heights height_sums, Heights origin,
    const Heights *cells, uint32_t candidate_mask, int slack, int with_depths
) {
    const __m256i opposites = FOR_BOTH_CELLS(OPPOSITE_LANES);
    const __m256i reference_lanes = VECTOR_AT(constants->reference_bytes);
    __m256i extent_differences[2], depth_differences[2];
    for (int pair = 0; pair < 2; pair++) {
        __m256i heights = _mm256_add_epi16(VECTOR_AT(cells + 2 * pair), FOR_BOTH_CELLS(origin));
        __m256i new_max_heights = _mm256_max_epi16(FOR_BOTH_CELLS(max_heights), heights);
        __m256i extents =
            _mm256_add_epi16(new_max_heights, _mm256_shuffle_epi8(new_max_heights, opposites));
        __m256i depths = _mm256_mullo_epi16(new_max_heights, VECTOR_AT(constants->sizes));
        depths = _mm256_sub_epi16(depths, _mm256_add_epi16(FOR_BOTH_CELLS(height_sums), heights));
        extent_differences[pair] =
            _mm256_sub_epi16(DIFFERENCES(extents, reference_lanes), _mm256_set1_epi16(slack));
        depth_differences[pair] = with_depths ? DIFFERENCES(depths, reference_lanes) : ZERO_VECTOR;
    }
    /* Only signs matter from here on. Packing into bytes saturates, which preserves them. */
    __m256i differences = _mm256_packs_epi16(extent_differences[0], extent_differences[1]);
    __m256i tie_breaks = _mm256_packs_epi16(depth_differences[0], depth_differences[1]);
    differences |= tie_breaks & _mm256_cmpeq_epi8(differences, ZERO_VECTOR); /* at equal extents */
    differences = _mm256_permute4x64_epi64(differences, SWAP_MIDDLE_CELLS);
    /* A lane without a reference is compared with itself, which must not count as a tie. */
    __m256i lacks_reference = VECTOR_AT(constants->lacks_reference);
    return (QuadComparison){
        (unsigned)ALL_ZERO_CELLS(_mm256_cmpgt_epi8(differences, ZERO_VECTOR)) & candidate_mask,
        (unsigned)ALL_ZERO_CELLS(_mm256_cmpeq_epi8(differences | lacks_reference, ZERO_VECTOR))};
}
#else
typedef int16_t SignedHeights __attribute__((vector_size(2 * LANE_COUNT)));

static inline Heights heights_max(Heights a, Heights b) {
    Heights greater = (Heights)((SignedHeights)a > (SignedHeights)b); /* all ones where true */
    return (a & greater) | (b & ~greater);
}

static inline Heights narrow_heights(Lanes a) {
    Heights result;
    for (int i = 0; i < LANE_COUNT; i++) result[i] = a.at[i];
    return result;
}

static inline QuadComparison compare_quad(
    const QuadConstants *constants, Heights max_heights, Heights height_sums, Heights origin,
    const Heights *cells, uint32_t candidate_mask, int slack, int with_depths
) {
    QuadComparison comparison = {0, 0};
    for (; candidate_mask; candidate_mask &= candidate_mask - 1) {
        int cell = lowest_bit(candidate_mask), differences = 0, ties = 0;
        Heights heights = cells[cell] + origin, new_max_heights = heights_max(max_heights, heights);
        Heights depths = new_max_heights * (uint16_t)constants->sizes[0][0] - height_sums - heights;
        /* No depth reaches HEIGHT_LIMIT, so one number orders by extent and then by depth. */
        int32_t profiles[LANE_COUNT];
        for (int i = 0; i < LANE_COUNT; i++) {
            int opposite = i ^ 1;
            int16_t extent = new_max_heights[i] + new_max_heights[opposite];
            profiles[i] = extent * HEIGHT_LIMIT + with_depths * depths[i];
        }
        for (int i = 0; i < LANE_COUNT; i++) {
            int reference_lane = constants->reference_bytes[0][2 * i] >> 1; /* 2 bytes per lane */
            int32_t difference = profiles[i] - profiles[reference_lane];
            differences |= difference > slack * HEIGHT_LIMIT;
            ties |= (difference | constants->lacks_reference[0][i]) == 0;
        }
        comparison.ordered_mask |= !differences << cell;
        comparison.untied_mask |= !ties << cell;
    }
    return comparison;
}
#endif

#define compare_quad_profiles(constants, max_heights, height_sums, origin, cells, candidate_mask) \
    compare_quad(constants, max_heights, height_sums, origin, cells, candidate_mask, \
                 /* slack */ 0, /* with_depths */ 1)
/* Without depths, the argument `height_sums` is unused. */
#define compare_quad_extents(constants, max_heights, cells, candidate_mask, slack) \
    compare_quad(constants, max_heights, /* height_sums */ max_heights, NO_HEIGHTS, cells, \
                 candidate_mask, slack, /* with_depths */ 0).ordered_mask
