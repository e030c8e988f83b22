"""The engine `search`: exact cover by backtracking (Knuth, "Dancing Links", 2000).

The search finds one packing of each orbit with its stabilizer, so one run counts all kinds. Its
time is at least proportional to the number of orbits. kernels/search.py has the algorithm.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import override

from polyzoo.counting.engines import Engine, RunConfig
from polyzoo.counting.terms import Coefficients, Key, Term
from polyzoo.execution.cancellation import raise_if_cancelled
from polyzoo.execution.estimation import ProgressCounter, StageCosts, WorkEstimator
from polyzoo.execution.parts import Part
from polyzoo.packings.engines.exact_cover.tasks import ExactCoverTask
from polyzoo.packings.engines.exact_cover.trees import (
    QUICK_ESTIMATE_WORK,
    SearchTree,
    get_default_tree,
    get_quick_estimate,
    select_smallest_tree,
)
from polyzoo.packings.request import OrbitProblem, PackingCountRequest

SECONDS_PER_WORK = 5e-10
# An estimate from random paths is occasionally far too low. The minimum ensures that a fast
# transfer matrix is always preferred, and an estimate above the threshold is refined.
MIN_ESTIMATED_SECONDS = 0.05
REFINEMENT_THRESHOLD_SECONDS = 1
REFINED_ESTIMATE_WORK = 50 * QUICK_ESTIMATE_WORK


class ExactCoverEngine(Engine[PackingCountRequest]):
    """A verification run reverses the cell order, which changes the branches and the ties."""

    name = "search"

    @override
    def estimate_seconds(self, request: PackingCountRequest) -> float:
        return MIN_ESTIMATED_SECONDS + sum(
            _estimate_tree_seconds(get_default_tree(problem)) for problem in request.problems
        )

    @override
    def build_terms(self, request: PackingCountRequest, config: RunConfig) -> Iterator[Term]:
        for tree in _select_trees(request, config):
            task = ExactCoverTask.from_tree(tree, config.part, is_listing=False)
            yield Term(task, partial(_compute_coefficients, tree.problem, request.kinds))

    @override
    def create_estimator(self, request: PackingCountRequest, config: RunConfig) -> WorkEstimator:
        return ExactCoverEstimator(_select_trees(request, config), config.part)


@lru_cache(maxsize=4)
def _estimate_tree_seconds(tree: SearchTree) -> float:
    seconds = SECONDS_PER_WORK * get_quick_estimate(tree)[1]
    return (
        SECONDS_PER_WORK * tree.estimate_size(0, REFINED_ESTIMATE_WORK)[1]
        if seconds > REFINEMENT_THRESHOLD_SECONDS
        else seconds
    )


def _select_trees(request: PackingCountRequest, config: RunConfig) -> list[SearchTree]:
    return [
        select_smallest_tree(replace(problem, backward=config.is_verification))
        for problem in request.problems
    ]


def _compute_coefficients(problem: OrbitProblem, kinds: tuple[str, ...], key: Key) -> Coefficients:
    """Return one orbit's contribution.

    Without a mirror in its stabilizer, it is two rotation orbits.
    """
    _, stabilizer_order, has_mirror = key
    rotation_orbit_count = 2 if problem.mirrors and not has_mirror else 1
    packing_count = len(problem.group) // stabilizer_order
    return problem.compute_coefficients(
        kinds, Fraction(1), Fraction(rotation_orbit_count), packing_count
    )


class ExactCoverEstimator(WorkEstimator):
    """Estimates the work as the running mean of Knuth's estimates from random paths."""

    MAX_ROUNDS = 200

    def __init__(self, trees: list[SearchTree], part: Part) -> None:
        self.trees, self.part = trees, part
        self.round_count, self.estimated_work_sum, self.elapsed_seconds = 0, 0.0, 0.0

    @override
    def refine(self, seconds: float) -> None:
        # `estimate_size` holds the GIL, so it gets a quarter of the time.
        while self.elapsed_seconds < seconds / 4 and self.round_count < self.MAX_ROUNDS:
            raise_if_cancelled()
            start = time.monotonic()
            self.round_count += 1
            for tree in self.trees:
                self.estimated_work_sum += tree.estimate_size(
                    self.round_count, QUICK_ESTIMATE_WORK
                )[1]
            self.elapsed_seconds += time.monotonic() - start

    @override
    def estimate_costs(self, counter: ProgressCounter) -> StageCosts:
        if not self.round_count:
            return {}
        return {
            "search": (
                self.estimated_work_sum / self.round_count / self.part.count,
                counter.get_seconds_per_step("search"),
            )
        }
