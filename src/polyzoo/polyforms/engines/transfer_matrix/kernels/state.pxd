# A boundary state: all that the decided cells imply for the undecided ones, packed in two words.
#
#              high bits                        low bits
#   occupancy   ... | slot 2 | slot 1 | slot 0 | ABOVE_TOP | TOP | RIGHT | LEFT |   one bit each
#   labels      ... | third filled slot | second filled slot | first filled slot |  four bits each
#
# The low bits of the occupancy are the touch flags (boundary.pxd). A slot's bit says whether its
# cell is filled. Only filled slots have a label, and equal labels mean that the cells are connected
# through decided cells. Components are numbered from 1 in the order of their first slots, so that
# equal states have equal words. For example, with the left border touched:
#
#   slot       0 1 2 3 4      (# is filled, and o is empty)
#   boundary   # o # o #      occupancy = 10101 0001 (binary)
#   decided    # o # o o      labels    = 2 1 1 (hexadecimal digits)
#              # # # o o
#
# A word has 64 bits, or 128 in the wide build. Checkpoints store these words.

from libc.stdint cimport uint32_t, uint64_t

from polyzoo.native.machine cimport WORD_BITS, word_popcount, word_reverse_bits, word_t
from polyzoo.polyforms.engines.transfer_matrix.kernels.boundary cimport (
    ABOVE_TOP, TOUCHES_LEFT, TOUCHES_RIGHT, TOUCHES_TOP,
)

cdef enum:
    FLAG_BITS = 4
    LABEL_BITS = 4
    LABEL_MASK = 15
    LAST_NARROW_LABEL = 60  # the bit at which the last label of a narrow word starts
    NEW_LABEL = 15          # labels the new cell's component until the labels are renumbered
    HASH_ROTATION = 23      # in bits; any value well inside a word works


cdef struct State:
    word_t occupancy
    word_t labels


cdef inline word_t make_low_mask(int count) noexcept nogil:
    """Return a word whose lowest `count` bits are set."""
    return (<word_t>1 << count) - 1


cdef inline word_t get_filled_slots(State state) noexcept nogil:
    """Return a bit mask of the filled slots."""
    return state.occupancy >> FLAG_BITS


cdef inline word_t is_filled(State state, int slot) noexcept nogil:
    """Return 1 or 0, for use as a factor or a shift."""
    return (state.occupancy >> (FLAG_BITS + slot)) & 1


cdef inline int get_label_offset(State state, int slot) noexcept nogil:
    """Return the bit offset that the label of `slot` has, or would have if it were filled."""
    cdef int labels_before = word_popcount(get_filled_slots(state) & make_low_mask(slot))
    # After a full word of labels this wraps to 0, since a longer shift is undefined in C.
    return (LABEL_BITS * labels_before) & (WORD_BITS - 1)


cdef inline word_t get_label_at(word_t labels, int offset) noexcept nogil:
    return (labels >> offset) & LABEL_MASK


cdef inline word_t match_labels(word_t labels, word_t label) noexcept nogil:
    """Return a word with a 1 in the lowest bit of each of `labels` that equals `label`."""
    cdef word_t ones = ~<word_t>0 // LABEL_MASK        # 0x1111...
    cdef word_t differences = labels ^ (ones * label)  # 0 in exactly the matching labels
    differences |= differences >> 2                    # OR each label's four bits into its lowest
    differences |= differences >> 1
    return ~differences & ones


cdef inline word_t is_label_word_full(word_t labels) noexcept nogil:
    """Return nonzero if the highest label field is in use."""
    return labels >> (WORD_BITS - LABEL_BITS)


cdef inline word_t clear_slot(State* state, int slot) noexcept nogil:
    """Empty `slot`. Return `1 << label` if it was the last slot of its component, else 0."""
    cdef word_t filled = is_filled(state[0], slot)
    cdef int offset = get_label_offset(state[0], slot)
    cdef word_t label = get_label_at(state.labels, offset)
    # Keep the labels below the slot's, and shift those above it down by one label. For an empty
    # slot the shift is 0. A branch here would be unpredictable.
    cdef word_t low_mask = make_low_mask(offset)
    state.labels = (state.labels & low_mask) | ((state.labels >> (LABEL_BITS * filled)) & ~low_mask)
    state.occupancy &= ~(<word_t>1 << (FLAG_BITS + slot))
    return (filled & (match_labels(state.labels, label) == 0)) << label


cdef inline void fill_slot(State* state, int slot) noexcept nogil:
    """Give `slot` NEW_LABEL. If it was empty, the labels above it shift up by one."""
    cdef int offset = get_label_offset(state[0], slot)
    cdef word_t low_mask = make_low_mask(offset)
    cdef word_t moved = (state.labels & ~low_mask) << (LABEL_BITS * (1 - is_filled(state[0], slot)))
    state.labels = (state.labels & low_mask) | (<word_t>NEW_LABEL << offset) | moved
    state.occupancy |= <word_t>1 << (FLAG_BITS + slot)


cdef inline word_t get_slot_bit(int slot) noexcept nogil:
    """Return the bit of `slot` in the occupancy."""
    return <word_t>1 << (FLAG_BITS + slot)


cdef inline word_t get_label(State state, int slot) noexcept nogil:
    """Return the label of `slot`, which must be filled."""
    return get_label_at(state.labels, get_label_offset(state, slot))


cdef inline State copy_with_slot_filled(State state, int slot, word_t label) noexcept nogil:
    """`slot` must be empty, and the label word must not be full."""
    cdef int offset = get_label_offset(state, slot)
    cdef word_t low_mask = make_low_mask(offset)
    cdef word_t moved = (state.labels & ~low_mask) << LABEL_BITS
    return State(
        state.occupancy | get_slot_bit(slot), (state.labels & low_mask) | (label << offset) | moved
    )


cdef inline State copy_with_slot_emptied(State state, int slot) noexcept nogil:
    """`slot` must be filled."""
    cdef word_t low_mask = make_low_mask(get_label_offset(state, slot))
    cdef word_t moved = (state.labels >> LABEL_BITS) & ~low_mask
    return State(state.occupancy & ~get_slot_bit(slot), (state.labels & low_mask) | moved)


cdef inline State select_state(bint condition, State first, State second) noexcept nogil:
    """Return `first` if `condition` is true, else `second`, without a branch."""
    cdef word_t mask = -<word_t>condition
    return State(
        (first.occupancy & mask) | (second.occupancy & ~mask),
        (first.labels & mask) | (second.labels & ~mask),
    )


cdef inline word_t remove_slot(State* state, int slot) noexcept nogil:
    """Clear `slot`, shift the later slots down, and return the result of `clear_slot`."""
    cdef word_t closed_components = clear_slot(state, slot)
    cdef word_t low_mask = make_low_mask(FLAG_BITS + slot)
    state.occupancy = (state.occupancy & low_mask) | ((state.occupancy >> 1) & ~low_mask)
    return closed_components


cdef inline void insert_empty_slot(State* state, int slot) noexcept nogil:
    cdef word_t low_mask = make_low_mask(FLAG_BITS + slot)
    state.occupancy = (state.occupancy & low_mask) | ((state.occupancy & ~low_mask) << 1)


cdef inline State reflect_state(State state, int slot_count) noexcept nogil:
    """Return `state` with slots reversed and borders swapped. Its labels are not canonical."""
    cdef word_t slots = word_reverse_bits(get_filled_slots(state)) >> (WORD_BITS - slot_count)
    cdef word_t side_flags = (
        ((state.occupancy & TOUCHES_LEFT) << 1) | ((state.occupancy & TOUCHES_RIGHT) >> 1)
    )
    cdef word_t top_flags = state.occupancy & (TOUCHES_TOP | ABOVE_TOP)
    # Reversing the word also reverses the bits of each label, which only renames the components.
    cdef int label_count = word_popcount(get_filled_slots(state))
    cdef int unused = (WORD_BITS - LABEL_BITS * label_count) & (WORD_BITS - 1)
    return State(
        (slots << FLAG_BITS) | top_flags | side_flags, word_reverse_bits(state.labels) >> unused
    )


cdef inline bint is_state_less(State a, State b) noexcept nogil:
    """Compare in an arbitrary total order, without a branch."""
    return (a.occupancy < b.occupancy) | ((a.occupancy == b.occupancy) & (a.labels < b.labels))


cdef inline bint is_state_different(State a, State b) noexcept nogil:
    return ((a.occupancy ^ b.occupancy) | (a.labels ^ b.labels)) != 0


cdef inline uint32_t hash_word(word_t word) noexcept nogil:
    """Multiplicative hashing, after the upper half has been mixed into the lower."""
    cdef uint64_t mixer = 0x7FEB352D, multiplier = 0x1E3779B97F4A7C15  # arbitrary odd constants
    return ((<uint64_t>word + <uint64_t>(word >> (WORD_BITS // 2)) * mixer) * multiplier) >> 32


cdef inline word_t compute_state_digest(State state) noexcept nogil:
    """Return one word to hash. The labels are rotated away from the low bits, which both use."""
    return state.occupancy + (
        (state.labels << HASH_ROTATION) | (state.labels >> (WORD_BITS - HASH_ROTATION))
    )


cdef inline word_t update_digest(word_t digest, uint64_t word) noexcept nogil:
    """Mix in an auxiliary `word`. `digest` is hashed first, so that equal changes do not cancel."""
    return digest ^ (<word_t>hash_word(digest) << HASH_ROTATION) ^ word
