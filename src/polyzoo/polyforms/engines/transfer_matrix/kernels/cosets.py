# cython: infer_types=True
"""Auxiliary state for symmetric shapes: whether the shape is connected, not only its orbits.

Method. A shape that is invariant under a group H is decided one orbit per step, so the labels say
only which *orbits* are connected. One label may stand for several components, which are images of
each other. Choose one of them, C, and let K be its stabilizer. A slot's cell lies in g C for some
g, and the state stores the coset g K. Once some K equals H, that component is connected to all its
images, and so is everything that joins it later. The cosets are then discarded.

For a half turn this is Rote's method: a coset is one bit, which says whether a cell is on the same
side as the first cell of its component.

    words    | ... | code of slot 2 | code of slot 1 | code of slot 0 |    `code_bits` each
    or, once the shape is connected to its images, CONNECTED in the first word

To make the encoding canonical, C is the component that contains its label's first slot.
"""

from typing import Any

import cython
from cython import address, pointer, sizeof
from cython.cimports.libc.stdint import UINT64_MAX, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.polyzoo.native.machine import uint128_t
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.auxiliary import (
    AuxiliaryState,
    Transition,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.boundary import END, Boundary
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.cosets import (
    EMPTY,
    JOINED_LABEL,
    LABELS,
    UnpackedCosets,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.state import (
    LABEL_BITS,
    LABEL_MASK,
)

CONNECTED = cython.declare(uint64_t, UINT64_MAX)  # codes never use the top bit of a word


class CosetState(AuxiliaryState):
    """Executes a `CosetPlan`."""

    def __init__(self, plan: Any) -> None:
        group = plan.group
        self.word_count, self.last_joining_step = plan.word_count, plan.last_joining_step
        self.order, self.whole_group = len(group.products), len(group.subgroups) - 1
        self.code_bits, self.codes_in_word = group.code_bits, group.codes_in_word
        self.products = self.allocate_int_array([entry for row in group.products for entry in row])
        self.inverses = self.allocate_int_array(group.inverses)
        self.extended = self.allocate_int_array([entry for row in group.extended for entry in row])
        self.unions = self.allocate_int_array([entry for row in group.unions for entry in row])
        self.conjugates = self.allocate_int_array(
            [entry for row in group.conjugates for entry in row]
        )
        self.codes = self.allocate_int_array([entry for row in group.codes for entry in row])
        # Padded, so that no code in a corrupt checkpoint can point past the end.
        cosets = group.cosets + [(0, 0)] * (2**group.code_bits - len(group.cosets))
        self.code_subgroups = self.allocate_int_array([subgroup for subgroup, _ in cosets])
        self.code_elements = self.allocate_int_array([element for _, element in cosets])
        self.self_subgroups = self.allocate_int_array(plan.self_subgroups)

    def update_states(
        self,
        boundary: Boundary,
        step: cython.int,
        transitions: pointer[Transition],
        count: cython.int,
    ) -> cython.void:
        state = cython.declare(UnpackedCosets)
        for i in range(count):
            transition = transitions + i
            after = transition.after + self.first_word
            memset(after, 0, self.word_count * sizeof(uint64_t))
            if transition.before[self.first_word] == CONNECTED:
                after[0] = CONNECTED
                continue
            self._unpack_cosets(boundary, transition, address(state))
            if transition.fills:
                self._join_cosets(boundary, step, address(state))
                if state.stabilizers[JOINED_LABEL] == self.whole_group:
                    after[0] = CONNECTED
                    continue
            has_coset = self._pack_cosets(boundary, address(state), transition.fills, after)
            # If all slots are in one image and no later bond leads to another, the images can never
            # connect.
            if transition.is_complete or (not has_coset and step >= self.last_joining_step):
                transition.is_allowed = False

    def is_connected(self, auxiliary: pointer[cython.const[uint64_t]]) -> cython.bint:
        """Return whether the shape is connected to its images, given all auxiliary words."""
        return auxiliary[self.first_word] == CONNECTED

    def get_coset_code(
        self, auxiliary: pointer[cython.const[uint64_t]], slot: cython.int
    ) -> cython.int:
        """Return the code of the coset of `slot`. For a trivial stabilizer, it is the element."""
        word: uint64_t = auxiliary[self.first_word + slot // self.codes_in_word]
        return (word >> (slot % self.codes_in_word * self.code_bits)) & ((1 << self.code_bits) - 1)

    def _unpack_cosets(
        self, boundary: Boundary, transition: pointer[Transition], state: pointer[UnpackedCosets]
    ) -> cython.void:
        words = transition.before + self.first_word
        slots: uint128_t = transition.filled_slots
        labels: uint128_t = transition.labels
        code_mask: uint64_t = (1 << self.code_bits) - 1
        codes: uint64_t = 0
        remaining_codes: cython.int = 0
        for slot in range(boundary.slot_count_before):
            if not remaining_codes:
                codes, remaining_codes = words[0], self.codes_in_word
                words += 1
            state.labels[slot] = EMPTY
            if slots & 1:
                label: cython.int = labels & LABEL_MASK
                state.labels[slot] = label
                state.elements[slot] = self.code_elements[codes & code_mask]
                state.stabilizers[label] = self.code_subgroups[codes & code_mask]
                labels >>= LABEL_BITS
            slots >>= 1
            codes >>= self.code_bits
            remaining_codes -= 1

    def _join_cosets(
        self, boundary: Boundary, step: cython.int, state: pointer[UnpackedCosets]
    ) -> cython.void:
        """Fill the step's cell. Its component becomes the C of all adjacent labels."""
        order, subgroups = self.order, self.whole_group + 1
        stabilizer: cython.int = self.self_subgroups[step]
        rebasing = cython.declare(cython.int[LABELS])  # from the new C to each label's old one
        touched: cython.int = 0  # a bit for each label
        k: cython.int = 0
        while (slot := boundary.touching[k]) != END:
            k += 1
            label = state.labels[slot]
            if label == EMPTY:
                continue
            g = state.elements[slot]
            if touched & (1 << label):
                # The cell touches a second image of the component, which joins the two.
                between = self.products[g * order + rebasing[label]]
                stabilizer = self.extended[stabilizer * order + between]
            else:
                # The new C contains g times the old, so its stabilizer contains the conjugate.
                touched |= 1 << label
                rebasing[label] = self.inverses[g]
                conjugate = self.conjugates[state.stabilizers[label] * order + g]
                stabilizer = self.unions[stabilizer * subgroups + conjugate]
        state.stabilizers[JOINED_LABEL] = stabilizer
        for slot in range(boundary.slot_count_before):
            label = state.labels[slot]
            if label != EMPTY and touched & (1 << label):
                state.elements[slot] = self.products[state.elements[slot] * order + rebasing[label]]
                state.labels[slot] = JOINED_LABEL

    def _pack_cosets(
        self,
        boundary: Boundary,
        state: pointer[UnpackedCosets],
        fills: cython.bint,
        words: pointer[uint64_t],
    ) -> cython.bint:
        """Write the codes of the slots after the step, and return whether any is nonzero."""
        order = self.order
        rebasing = cython.declare(cython.int[LABELS])  # from its first slot's component to the C
        seen: cython.int = 0  # a bit for each label
        has_coset: uint64_t = 0
        position: cython.int = 0
        for slot in range(boundary.slot_count):
            origin = boundary.origins[slot]
            label: cython.int = EMPTY
            g: cython.int = 0
            if origin != END:
                label = state.labels[origin]
                g = state.elements[origin] if label != EMPTY else 0
            elif fills:
                label, g = JOINED_LABEL, boundary.cells[boundary.slots[slot]].element
            if label != EMPTY:
                if not seen & (1 << label):
                    seen |= 1 << label
                    rebasing[label] = self.inverses[g]
                    state.stabilizers[label] = self.conjugates[state.stabilizers[label] * order + g]
                g = self.products[g * order + rebasing[label]]
                code: uint64_t = self.codes[state.stabilizers[label] * order + g]
                words[0] |= code << (position * self.code_bits)
                has_coset |= code
            position += 1
            if position == self.codes_in_word:
                words, position = words + 1, 0
        return has_coset != 0
