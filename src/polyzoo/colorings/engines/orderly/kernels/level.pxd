from libc.stdint cimport int32_t, uint32_t


# One level of the orderly generator's search tree: the assignment of one site to one color.
cdef struct Level:
    # Determined by the content.
    uint32_t color
    int sites_before      # the number of sites assigned to this color at shallower levels
    int sites_after       # the number of sites assigned to it at deeper levels
    int available_count   # at a color's first level, the number of sites available to it

    # Set when the search descends to this level.
    int untried_count     # the number of free sites from the current candidate onward
    int32_t mask          # the sites assigned to this color at shallower levels (masks.h)
    int symmetry_count    # the order of the stabilizer of the preceding colors, minus 1
    int* symmetries       # the indices of its elements, without the identity
    int32_t* image_masks  # the image of `mask` under each of `symmetries`
