"""Estimates the work of a search by sampling its tree. Nothing here affects a result."""

import random
from typing import override

from polyzoo.execution import Part
from polyzoo.execution.cancellation import raise_if_cancelled
from polyzoo.execution.estimation import MAX_ESTIMATED_WORK, ProgressCounter, StageCosts
from polyzoo.polyforms.engines.estimation import SizeEstimator, TaskBuilder
from polyzoo.polyforms.engines.search.tasks import PolyformSearchTask, acquire_search
from polyzoo.polyforms.shape_filter import ShapeFilter

POPULATION_SIZE = 120  # branches sampled per level
EXECUTED_LEVELS = 3  # the last levels of each branch are searched exhaustively


class TreeSamplingEstimator(SizeEstimator):
    """Samples the search tree, and so accounts for pruning by a box or a condition."""

    def __init__(self, shape_filter: ShapeFilter, part: Part, build_tasks: TaskBuilder) -> None:
        super().__init__(shape_filter, part, build_tasks)
        self.samples: list[float] = []
        self.rng = random.Random(0)

    @override
    def take_sample(self, seconds: float) -> bool:
        if self.samples and seconds < self.spent_seconds / len(self.samples):
            return False
        self.samples.append(self._sample_work(self.shape_filter.max_size))
        return True

    @override
    def estimate_costs_at(self, size: int, counter: ProgressCounter) -> StageCosts:
        samples = self.samples if size == self.shape_filter.max_size else [self._sample_work(size)]
        return {"search": (sum(samples) / len(samples), counter.get_seconds_per_step("search"))}

    def _sample_work(self, size: int) -> float:
        work = 0.0
        for task in reversed(self.build_tasks(size)):
            assert isinstance(task, PolyformSearchTask)
            work += self._estimate_task_work(task) if work < MAX_ESTIMATED_WORK else 0
        return work

    def _estimate_task_work(self, task: PolyformSearchTask) -> float:
        """Apply Knuth's estimator to a population of paths (Rubinstein's enumeration)."""
        population: list[tuple[int, ...]] = [
            (site,) for site in range(task.options.shape_filter.lattice.sites)
        ]
        work, weight = 0.0, 1.0  # each path represents `weight` branches
        with acquire_search(task.options, task.sink_factory) as search:
            for _ in range(1, task.options.shape_filter.max_size - EXECUTED_LEVELS):
                raise_if_cancelled()
                children = [
                    (*path, position)
                    for path in population
                    for position in search.find_branches(path) or ()
                ]
                work += weight * len(children)
                if not children or work > MAX_ESTIMATED_WORK:
                    return work
                population = self.rng.sample(children, min(POPULATION_SIZE, len(children)))
                weight *= len(children) / len(population)
            population = [path for path in population if search.find_branches(path)]
        starts = [(len(path), *path, path[-1] + 1) for path in population]
        return work + weight * sum(task.run_unit(start)[2] for start in starts)
