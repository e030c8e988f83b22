# cython: infer_types=True
"""Auxiliary state for accumulators: weighted sums over the *objects* that a shape covers.

An object is a set of cells, such as a bond or the cells around a corner, and a shape covers it if
it contains any of them. Filling a cell adds the weights of the objects that it is the first to
cover. While all decided cells of an object are on the boundary, the occupancy shows whether it is
covered. After that it has a *cover flag*, until its last cell is decided.

    word 0        | sum 3 | sum 2 | sum 1 | sum 0 |    16 bits each, signed
    words 1, 2    | ... | flag 1 | flag 0 |            as many words as the flags need

A gain is packed like the sums, so one addition updates all of them.
"""

from typing import Any

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.polyzoo.native.machine import uint128_t
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.accumulators import (
    FIELD_BIAS,
    AccumulatorStep,
    Probe,
    get_field,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.auxiliary import (
    AuxiliaryState,
    Transition,
    read_bits,
    to_uint128,
    write_bits,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.boundary import Boundary


class AccumulatorState(AuxiliaryState):
    """Executes an `AccumulatorPlan`."""

    def __init__(self, plan: Any) -> None:
        self.word_count = 1 + plan.flag_words
        self.field_count, self.limited_count = plan.field_count, len(plan.per_component)
        for field in range(self.limited_count):
            self.per_component[field] = plan.per_component[field]
        self.probes = self._copy_probes([probe for step in plan.steps for probe in step.probes])
        self.copies = self._copy_probes([probe for step in plan.steps for probe in step.copies])
        self.steps = cast(
            pointer[AccumulatorStep], self.allocate(len(plan.steps) + 1, sizeof(AccumulatorStep))
        )
        for index in range(len(plan.steps)):
            planned, current = plan.steps[index], self.steps + index
            current.retained_flags = ~to_uint128(planned.flags_freed)
            current.flags_if_filled = to_uint128(planned.flags_if_filled)
            current.gain = planned.gain % 2**64
            current[1].first_probe = current.first_probe + len(planned.probes)
            current[1].first_copy = current.first_copy + len(planned.copies)
            for field in range(self.limited_count):
                current.limits[field] = plan.limits[field][index]

    def _copy_probes(self, planned: Any) -> pointer[Probe]:
        probes = cast(pointer[Probe], self.allocate(len(planned), sizeof(Probe)))
        for i in range(len(planned)):
            slots, flags, gain = planned[i]
            probes[i] = Probe(to_uint128(slots), to_uint128(flags), gain % 2**64)
        return probes

    def update_states(
        self,
        boundary: Boundary,
        step: cython.int,
        transitions: pointer[Transition],
        count: cython.int,
    ) -> cython.void:
        current, flag_words = self.steps + step, self.word_count - 1
        for i in range(count):
            transition = transitions + i
            before, after = transition.before + self.first_word, transition.after + self.first_word
            slots: uint128_t = transition.filled_slots
            flags: uint128_t = read_bits(before + 1, flag_words)

            # These conditions are unpredictable, so they are factors instead of branches.
            gain: uint64_t = current.gain
            for k in range(current.first_probe, current[1].first_probe):
                probe = self.probes + k
                uncovered: uint64_t = ((slots & probe.slots) | (flags & probe.flags)) == 0
                gain += probe.gain * uncovered
            after[0] = before[0] + gain * transition.fills

            if flag_words:
                flags = (flags & current.retained_flags) | (
                    current.flags_if_filled * transition.fills
                )
                for k in range(current.first_copy, current[1].first_copy):
                    covered: uint64_t = (slots & self.copies[k].slots) != 0
                    flags |= self.copies[k].flags * covered
                write_bits(after + 1, flag_words, flags)

            if transition.components:
                transition.is_allowed &= self._is_within_limits(
                    current, after[0], transition.components
                )

    def _is_within_limits(
        self, step: pointer[AccumulatorStep], sums: uint64_t, components: cython.int
    ) -> cython.bint:
        is_within: cython.bint = True
        for field in range(self.limited_count):
            lower_bound = get_field(sums, field) + self.per_component[field] * components
            is_within &= lower_bound <= step.limits[field]
        return is_within

    def get_key_fields(self, words: list[int]) -> tuple[int, ...]:
        """Return the sums plus FIELD_BIAS, since keys in a checkpoint must not be negative."""
        sums: uint64_t = words[self.first_word]
        return tuple([get_field(sums, field) + FIELD_BIAS for field in range(self.field_count)])
