# cython: infer_types=True
"""Auxiliary state for a degree limit: how many ports of each boundary cell must stay empty.

That number is all that a cell's degree implies for later steps, so a cell that cannot exceed the
limit is encoded like an empty one, and more states merge. Each cell has a counter of a few bits,
from its own step to that of its last port.
"""

from typing import Any

import cython
from cython import cast, pointer, sizeof
from cython.cimports.polyzoo.native.machine import uint128_t
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.auxiliary import (
    AuxiliaryState,
    Transition,
    read_bits,
    to_uint128,
    write_bits,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.boundary import Boundary
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.degrees import (
    DecidedNeighbor,
    DegreeStep,
)


class DegreeLimitState(AuxiliaryState):
    """Executes a `DegreePlan`."""

    def __init__(self, plan: Any) -> None:
        self.word_count = plan.word_count
        self.limit = plan.limit
        self.counter_mask = 2**plan.counter_bits - 1
        neighbors = [neighbor for step in plan.steps for neighbor in step.neighbors]
        self.neighbors = cast(
            pointer[DecidedNeighbor], self.allocate(len(neighbors), sizeof(DecidedNeighbor))
        )
        for i in range(len(neighbors)):
            slots, bonds_to, bonds_from, remaining_ports, offset = neighbors[i]
            self.neighbors[i] = DecidedNeighbor(
                to_uint128(slots), bonds_to, bonds_from, remaining_ports, offset
            )
        self.steps = cast(
            pointer[DegreeStep], self.allocate(len(plan.steps) + 1, sizeof(DegreeStep))
        )
        for index in range(len(plan.steps)):
            step, degree_step = plan.steps[index], self.steps + index
            degree_step.self_bonds = step.self_bonds
            degree_step.ports = step.ports
            degree_step.offset = step.offset
            degree_step[1].first_neighbor = degree_step.first_neighbor + len(step.neighbors)

    def update_states(
        self,
        boundary: Boundary,
        step: cython.int,
        transitions: pointer[Transition],
        count: cython.int,
    ) -> cython.void:
        degree_step = self.steps + step
        for i in range(count):
            transition = transitions + i
            counters: uint128_t = read_bits(transition.before + self.first_word, self.word_count)
            degree: cython.int = degree_step.self_bonds
            for k in range(degree_step.first_neighbor, degree_step[1].first_neighbor):
                neighbor = self.neighbors + k
                must_stay_empty: cython.int = (counters >> neighbor.offset) & self.counter_mask
                if transition.fills:
                    transition.is_allowed &= must_stay_empty <= neighbor.remaining_ports
                    if transition.filled_slots & neighbor.slots:
                        degree += neighbor.bonds_to
                else:
                    stayed_empty: uint128_t = min(must_stay_empty, neighbor.bonds_from)
                    counters -= stayed_empty << neighbor.offset
            if transition.fills:
                transition.is_allowed &= degree <= self.limit
                excess: uint128_t = max(0, degree + degree_step.ports - self.limit)
                counters |= excess << degree_step.offset
            write_bits(transition.after + self.first_word, self.word_count, counters)
