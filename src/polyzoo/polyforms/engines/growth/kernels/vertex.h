/* The 64-bit constants of vertex.pxd, which a Cython enum could not hold. */
#pragma once

#define IN_FIELD(value, index) (((unsigned long long)(value) & 0xffff) << (16 * (index)))
#define FIELDS(top, high, middle, low) \
    (IN_FIELD(top, 3) | IN_FIELD(high, 2) | IN_FIELD(middle, 1) | IN_FIELD(low, 0))
#define ALL_ONES (-1)

/* The initial value of a vertex's `counts`, and its increments. */
#define INITIAL_COUNTS FIELDS(ALL_ONES, 0, 0, 0)
#define ONE_UNTRIED FIELDS(0, 0, 0, 1)
#define ONE_UNSEEN FIELDS(0, 1, 1, 0)
#define UNSEEN_TO_UNTRIED (ONE_UNTRIED - ONE_UNSEEN)

/* Masks for `counts`. Its top field is all ones, so the result there is the mask's own value. */
#define UNSEEN_MASK FIELDS(-6, 0, ALL_ONES, ALL_ONES)
#define UNTRIED_MASK FIELDS(1, ALL_ONES, 0, 0)
