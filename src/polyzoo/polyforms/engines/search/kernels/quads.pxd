# Compares each lane with its reference lane, for four cells (a *quad*) at once. search.py defines
# heights and lanes, and reference_directions.py the references. The implementation is in quads.h.
#
# Heights have 16 bits here. A vector then holds two cells, and each reference lane is in the same
# 128-bit half, where a shuffle is several times faster than across the whole vector.
#
# All four cells are read, but only those in `candidate_mask` are candidates.
from libc.stdint cimport int8_t, int16_t, uint32_t

from polyzoo.native.machine cimport Lanes

cdef enum:
    PAIR = 2
    QUAD = 4
    QUAD_MASK = 0xF  # all four are candidates


cdef extern from "quads.h" nogil:
    enum:
        HEIGHT_LIMIT  # heights, extents and depths must be below this

    # One height per lane. Declared as an integer, so that Cython passes its operators through to C.
    ctypedef int Heights
    const Heights NO_HEIGHTS

    # Each row is repeated for every cell of a pair or quad, so that each field fills a vector.
    ctypedef struct QuadConstants:
        int8_t reference_bytes[2][16]  # shuffle indices that select each lane's reference lane
        int8_t lacks_reference[4][8]     # [lane]: 1 if it has no reference lane
        int16_t sizes[2][8]        # [lane]: the size of the complete shapes

    # Each mask has one bit per cell of the quad.
    ctypedef struct QuadComparison:
        uint32_t ordered_mask  # it is a candidate, and no lane exceeds its reference lane
        uint32_t untied_mask    # no lane equals its reference lane

    int16_t* get_height_array(Heights* pointer)
    Heights narrow_heights(Lanes heights)  # the low 16 bits of each
    Heights heights_max(Heights a, Heights b)

    # Compares the profiles of the shapes that one of four cells completes. `max_heights` and
    # `height_sums` describe the other cells. The heights in `cells` are relative to `origin`.
    QuadComparison compare_quad_profiles(
        const QuadConstants* constants, Heights max_heights, Heights height_sums, Heights origin,
        const Heights* cells, uint32_t candidate_mask
    )
    # Returns the candidates with which no extent exceeds its reference by more than `slack`.
    uint32_t compare_quad_extents(
        const QuadConstants* constants, Heights max_heights, const Heights* cells,
        uint32_t candidate_mask, int slack
    )
