cimport cython

from polyzoo.native.kernels.arena cimport Arena

cdef enum:
    MAX_SLOTS = 124
    END = -1                   # terminates a list of slots
    INFINITE_DISTANCE = 10000  # more cells than any shape needs, but sums still fit 16 bits

    # The touch flags of a shape. ../transfer_plan.py has the same values for Python.
    TOUCHES_LEFT = 1   # it has a cell on the left border
    TOUCHES_RIGHT = 2  # on the right border
    TOUCHES_TOP = 4    # at or above the *top*: the minimum height that the domain requires
    ABOVE_TOP = 8      # above the top; not required, but such shapes are counted separately
    REQUIRED_FLAGS = TOUCHES_LEFT | TOUCHES_RIGHT | TOUCHES_TOP
    # It has a cell on the lowest level. Only some strips use this flag, and only up to
    # `last_start_step`. No cell is ABOVE_TOP that early, so the two flags share a bit.
    TOUCHES_BOTTOM = ABOVE_TOP


# The extent of a slot's ports, which is all the geometry that the pruning bound uses.
cdef struct PortExtent:
    int low              # the minimum column of a port of this slot or any later slot
    int high             # the maximum column of a port of this slot
    int distance_to_top  # the minimum over the ports of this slot
    # The minimum distance to the top from which a bridge over the gap before, or after, this slot
    # can start.
    int top_distance_before, top_distance_after


# The constants of one step. ../transfer_plan.py documents them.
cdef struct TransferStep:
    int distance_from_left, distance_to_top, touch_flags, weight, min_weight_ahead, bucket
    bint is_fillable, is_mirror_symmetric
    int first_cell  # its boundary cells end where those of the next step start


# A decided cell that has undecided neighbors.
cdef struct BoundaryCell:
    int element      # the symmetry that maps its orbit's representative to this cell
    int first_port   # its ports end where those of the next cell start
    int last_port    # the step at which it leaves the boundary
    int sort_column  # the minimum column of its ports: the sort key of the slots
    int mirror       # its image under the domain's mirror, or END


@cython.final
cdef class Boundary(Arena):
    cdef readonly int step_count, max_slot_count
    cdef TransferStep* steps
    cdef BoundaryCell* cells
    cdef int* ports              # step indices, concatenated over the cells
    cdef int last_start_step     # a shape must have a cell by this step
    cdef bint has_bottom_flag    # whether that cell must be on the lowest level
    cdef int first_bounded_step  # before this step, the bound ignores the columns
    cdef int right_border_column
    cdef int mirror_discount          # how much lighter than other cells one in column 0 may be
    cdef bint has_equivalent_borders  # whether touching one border implies touching both
    cdef bint is_separable            # whether no bond changes both distances of a TransferStep

    cdef int slot_count
    cdef int slots[2 * MAX_SLOTS]           # the boundary cell in each slot
    cdef PortExtent extents[MAX_SLOTS + 2]  # for each slot

    # The changes made by the latest step. Each list is terminated by END.
    cdef int slot_count_before
    cdef int touching[MAX_SLOTS + 2]  # the old slots adjacent to the step's cell
    cdef int leaving[MAX_SLOTS + 2]   # the old slots whose last port it was, from right to left
    cdef int entering[MAX_SLOTS + 2]  # the insertion index of each new slot, in order
    cdef int reused_slot              # the slot, if one cell left it and one entered it; else END
    cdef int origins[2 * MAX_SLOTS]   # for each slot: its old index, or END if it is new

    cdef int advance(self, int step) noexcept nogil
    cdef void locate_ports(self, int step) noexcept nogil
    cdef bint is_mirror_symmetric(self, int step) noexcept nogil
    cdef int _copy_steps(self, plan) except -1
    cdef int _copy_cells(self, plan) except -1
    cdef void _remove_slot(self, int slot) noexcept nogil
    cdef int _insert_cell(self, int cell) noexcept nogil
    cdef bint _has_port(self, int cell, int step) noexcept nogil
    cdef void _compute_extent(self, int slot, int step) noexcept nogil
