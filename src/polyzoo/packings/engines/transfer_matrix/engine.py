"""The engine `sweep`: the transfer-matrix method, with Burnside's lemma for the orbits.

Method. Process the cells in order, and cover each empty cell in every possible way. Partial
packings that cover the same unprocessed cells and have used the same copies merge into one boundary
state with a count. By Burnside's lemma, the number of orbits is the mean, over the group, of the
number of packings that a symmetry fixes. Conjugate symmetries fix equally many.

Cost. Proportional to the number of boundary states, not of packings: exponential in the width of
the region and in the number of distinct pieces, and linear in the region's length.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from typing import override

from polyzoo.counting.engines import Engine, RunConfig
from polyzoo.counting.terms import Term, make_constant_coefficients
from polyzoo.groups.permutations import find_conjugacy_classes, select_generators
from polyzoo.packings.cover import ExactCoverProblem
from polyzoo.packings.request import PackingCountRequest

# An approximate cost model. Each boundary cell adds this much to log2 of the number of states.
BITS_PER_CELL = 0.6
SECONDS_PER_MOVE = 1e-8
SECONDS_PER_PLACEMENT = 2e-5
MAX_STATE_BITS = 200  # caps the estimate, far above any feasible number of states


class PackingTransferMatrixEngine(Engine[PackingCountRequest]):
    """A verification run reverses the cell order. Whole tasks are divided among the parts."""

    name = "sweep"

    @override
    def estimate_seconds(self, request: PackingCountRequest) -> float:
        return sum(_estimate_cover_seconds(problem.cover) for problem in request.problems)

    @override
    def build_terms(self, request: PackingCountRequest, config: RunConfig) -> list[Term]:
        return config.part.select_round_robin(self._generate_terms(request, config))

    def _generate_terms(self, request: PackingCountRequest, config: RunConfig) -> Iterator[Term]:
        # Imported here to reduce the start-up time of the exact cover search.
        from polyzoo.packings.engines.transfer_matrix.tasks import PackingTransferMatrixTask

        for forward_problem in request.problems:
            problem = replace(forward_problem, backward=config.is_verification)
            group, rotation_count = problem.group, len(problem.cover.rotations)
            for symmetry_index, class_size in find_conjugacy_classes(
                group, select_generators(group)
            ):
                coefficients = problem.compute_coefficients(
                    request.kinds,
                    orbit_count=Fraction(class_size, len(group)),
                    rotation_orbit_count=Fraction(
                        class_size if symmetry_index < rotation_count else 0, rotation_count
                    ),
                    packing_count=1 if symmetry_index == 0 else 0,
                )
                if coefficients:
                    yield Term(
                        PackingTransferMatrixTask(problem, symmetry_index, config.memory),
                        make_constant_coefficients(coefficients),
                    )


def _estimate_cover_seconds(cover: ExactCoverProblem) -> float:
    """Estimate the time. The covered cells determine one piece's copies, given the others'."""
    copy_choices = sorted(cover.max_copies[piece] + 1 for piece in cover.bounded_pieces)[:-1]
    bits = BITS_PER_CELL * _compute_max_boundary_width(cover) + sum(map(math.log2, copy_choices))
    state_count = 2 ** min(bits, MAX_STATE_BITS)
    return len(cover.placements) * (SECONDS_PER_PLACEMENT + SECONDS_PER_MOVE * state_count)


def _compute_max_boundary_width(cover: ExactCoverProblem) -> int:
    """Return the maximum number of unprocessed cells that earlier placements can cover."""
    first_reached = list(range(len(cover.cells)))
    for cells, _, _ in reversed(cover.placements):  # the smallest first cell is written last
        for cell in cells:
            first_reached[cell] = cells[0]
    changes = [0] * len(cover.cells)
    for cell, first in enumerate(first_reached):
        changes[first] += 1
        changes[cell] -= 1
    return max(accumulate(changes))
