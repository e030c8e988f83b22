from polyzoo.native.machine cimport Lanes

cdef enum:
    NOT_STOPPED = -1
    PROFILE_BITS = 30
    DIGEST_BASE = 1000003  # checkpoints of parts depend on this value


# The search state for a prefix of the shape's cells.
cdef struct Level:
    Lanes max_heights, height_sums  # of the cells, per direction
    Lanes slack                     # the maximum that the remaining cells add to an extent
    int end                         # of the untried set
    int stop_position               # where the budget ran out, or NOT_STOPPED
