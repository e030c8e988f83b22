"""The base classes and cost model of the polyform engines."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, override

from polyzoo.counting.engines import Engine, RunConfig
from polyzoo.execution import Part, Task
from polyzoo.execution.estimation import WorkEstimator
from polyzoo.execution.parts import SINGLE_PART
from polyzoo.polyforms.engines.estimation import ExtrapolatingEstimator, TaskBuilder
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.polyforms.shape_filter import ShapeFilter
from polyzoo.shapes.properties import SYMMETRY_PROPERTY_NAMES

if TYPE_CHECKING:
    from polyzoo.counting.terms import Term
    from polyzoo.polyforms.engines.search.tasks import SinkFactory

# Seconds per shape of `estimate_shape_count`. It is small, because that count is an overestimate.
VISIT_SECONDS = 3e-10
OVERESTIMATE_FACTOR = 300  # the typical ratio of that estimate to the true count
# Seconds per lattice symmetry to compute the subgroups and their orbit graphs.
SUBGROUP_SECONDS = 1.2e-4

TOO_MANY_SYMMETRIES = "the lattice has too many symmetries"


class PolyformEngine(Engine[PolyformCountRequest]):
    """An engine for polyforms. It imports its kernels and tasks only when it builds terms."""

    supports_long_strips = False  # whether it can count in a box beyond the size limit

    @abstractmethod
    def build_subrequest_terms(
        self, request: PolyformCountRequest, config: RunConfig
    ) -> Iterable[Term]:
        """Return the terms for a `request` whose kinds all select the same fixed shapes."""

    @override
    def build_terms(self, request: PolyformCountRequest, config: RunConfig) -> Iterator[Term]:
        for subrequest in request.split_by_orientation():
            yield from self.build_subrequest_terms(subrequest, config)

    def create_size_estimator(
        self, shape_filter: ShapeFilter, part: Part, build_tasks: TaskBuilder
    ) -> WorkEstimator:
        """Return an estimator. `build_tasks(size)` returns all parts' tasks for a smaller size."""
        return ExtrapolatingEstimator(shape_filter, part, build_tasks)

    @override
    def create_estimator(self, request: PolyformCountRequest, config: RunConfig) -> WorkEstimator:
        from polyzoo.counting.terms import merge_terms

        def build_tasks(size: int) -> list[Task]:
            terms = self.build_terms(request.limit_size(size), replace(config, part=SINGLE_PART))
            return [term.task for term in merge_terms(terms)]

        return self.create_size_estimator(request.shape_filter, config.part, build_tasks)


class EnumeratingEngine(PolyformEngine):
    """An engine that visits every shape that it counts, and so can list shapes too."""

    def can_list(self, shape_filter: ShapeFilter) -> bool:
        """Return whether this engine can list the shapes of `shape_filter`."""
        return True

    @abstractmethod
    def estimate_visits(self, shape_filter: ShapeFilter) -> float:
        """Return a rough estimate of the number of shapes that a listing visits."""

    @abstractmethod
    def build_listing_tasks(
        self, shape_filter: ShapeFilter, sink_factory: SinkFactory, part: Part
    ) -> Sequence[Task]:
        """Return tasks whose results are the output of the sink. `shape_filter` has one size."""

    def create_listing_estimator(
        self, shape_filter: ShapeFilter, sink_factory: SinkFactory, part: Part
    ) -> WorkEstimator:
        """Return the work estimator for the progress bar of a listing."""

        def build_tasks(max_size: int) -> list[Task]:
            sizes = shape_filter.limit_size(min(max_size, shape_filter.max_feasible_size)).sizes
            return [
                task
                for size in sizes
                for task in self.build_listing_tasks(
                    shape_filter.select_size(size), sink_factory, SINGLE_PART
                )
            ]

        return self.create_size_estimator(shape_filter, part, build_tasks)


def estimate_shape_count(shape_filter: ShapeFilter) -> float:
    """Return an overestimate of the number of fixed shapes.

    Each cell multiplies the count by about the degree. In a nearly full box, the count is bounded
    by the choices of empty cells.
    """
    log_count = math.log(shape_filter.lattice.native.degree) * shape_filter.max_feasible_size
    if shape_filter.bounding_box:
        volume = math.prod(shape_filter.bounding_box)
        if volume == max(shape_filter.bounding_box):  # a single row
            return shape_filter.max_size
        empty_count = min(volume // 2, max(0, volume - shape_filter.min_size))
        log_choices = (
            math.lgamma(volume + 1)
            - math.lgamma(empty_count + 1)
            - math.lgamma(volume - empty_count + 1)
        )
        log_count = min(log_count, log_choices + math.log(OVERESTIMATE_FACTOR))
    return math.exp(min(log_count, 600))


def estimate_setup_seconds(request: PolyformCountRequest) -> float:
    """Return the estimated seconds to prepare Burnside's lemma, before any shape is counted."""
    return SUBGROUP_SECONDS * len(request.lattice.symmetries)


def get_burnside_unsupported_reason(request: PolyformCountRequest) -> str | None:
    """Return why `request` cannot be counted without visiting each shape, or None if it can."""
    if request.needs_symmetry and not request.lattice.has_subgroups:
        return TOO_MANY_SYMMETRIES
    if unsupported := sorted(request.properties.difference(SYMMETRY_PROPERTY_NAMES)):
        return f"it does not visit each shape, and so cannot know {unsupported[0]}"
    return None
