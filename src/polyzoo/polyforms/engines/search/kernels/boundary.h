/* The vector operations for boundary_codes.py. boundary.pxd documents them. */
#pragma once
#include "machine.h"

#define EDGES_PER_MATCH 32

#ifdef __AVX2__
/* Packing works on each half of a vector alone, which leaves its quarters as 0, 2, 1, 3. */
#define SWAP_MIDDLE_QUARTERS _MM_SHUFFLE(3, 1, 2, 0)

#define lanes_right_variable(a, counts) _mm256_srlv_epi32(a, counts)
#define lanes_clear_bits(a, bits) _mm256_andnot_si256(bits, a)

static inline uint32_t match_edges(const int16_t *outer_cells, int cell_id) {
    const __m256i_u *halves = (const __m256i_u *)outer_cells;
    __m256i low_bit = _mm256_cmpeq_epi16(halves[0], _mm256_set1_epi16(cell_id));
    __m256i high = _mm256_cmpeq_epi16(halves[1], _mm256_set1_epi16(cell_id));
    __m256i bytes = _mm256_packs_epi16(low_bit, high);
    return _mm256_movemask_epi8(_mm256_permute4x64_epi64(bytes, SWAP_MIDDLE_QUARTERS));
}
#else
#define BITS_IN_LANE 32

static inline Lanes lanes_right_variable(Lanes a, Lanes counts) {
    EACH_LANE((uint32_t)counts.at[i] < BITS_IN_LANE ? (uint32_t)a.at[i] >> counts.at[i] : 0);
}

static inline Lanes lanes_clear_bits(Lanes a, Lanes bits) { EACH_LANE(a.at[i] & ~bits.at[i]); }

static inline uint32_t match_edges(const int16_t *outer_cells, int cell_id) {
    uint32_t matches = 0;
    for (int i = 0; i < EDGES_PER_MATCH; i++) matches |= (uint32_t)(outer_cells[i] == cell_id) << i;
    return matches;
}
#endif
