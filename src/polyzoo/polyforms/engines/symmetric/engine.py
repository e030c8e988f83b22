"""The engine for requests that select only symmetric shapes. It never visits any other shape."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, override

from polyzoo.counting.engines import RunConfig
from polyzoo.execution import Part, Task
from polyzoo.execution.memory import SHARDING_UNIT_BYTES
from polyzoo.polyforms.engines.base import (
    TOO_MANY_SYMMETRIES,
    VISIT_SECONDS,
    EnumeratingEngine,
    estimate_setup_seconds,
    estimate_shape_count,
    get_burnside_unsupported_reason,
)
from polyzoo.polyforms.engines.search.kernels.sinks import HistogramSink
from polyzoo.polyforms.engines.search.options import SearchOptions
from polyzoo.polyforms.engines.search.tasks import SinkFactory
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.polyforms.shape_filter import ShapeFilter

if TYPE_CHECKING:
    from polyzoo.counting.terms import Term

# Below this many visits, computing and preparing all subgroups costs more than it saves.
MIN_VISITS_FOR_SUBGROUPS = 1e5
# The cost per estimated shape, relative to the search, which overestimates far more.
VISIT_COST_FACTOR, BURNSIDE_COST_FACTOR = 100, 10


class SymmetricEngine(EnumeratingEngine):
    name = "symmetric"
    unit_bytes = SHARDING_UNIT_BYTES  # some of its terms use the transfer matrix

    @override
    def get_unsupported_reason(self, request: PolyformCountRequest) -> str | None:
        if not request.lattice.has_subgroups:
            return TOO_MANY_SYMMETRIES
        if not request.shape_filter.is_symmetric_only:
            return "it counts only symmetric shapes: --where order=2.."
        return None

    @override
    def estimate_seconds(self, request: PolyformCountRequest) -> float:
        if not request.shape_filter.is_symmetric_only:
            return math.inf
        cost_factor = VISIT_COST_FACTOR if _must_visit_shapes(request) else BURNSIDE_COST_FACTOR
        return estimate_setup_seconds(request) + cost_factor * VISIT_SECONDS * self.estimate_visits(
            request.shape_filter
        )

    @override
    def build_subrequest_terms(
        self, request: PolyformCountRequest, config: RunConfig
    ) -> Iterator[Term]:
        if _must_visit_shapes(request):
            from polyzoo.polyforms.engines.search.histograms import (
                build_histogram_options,
                build_histogram_term,
            )
            from polyzoo.polyforms.engines.symmetric.tasks import build_symmetric_tasks

            options = build_histogram_options(request, config.part)
            for task in build_symmetric_tasks(
                options, HistogramSink, config.is_verification, config.plan_version
            ):
                yield build_histogram_term(task, options, request)
        else:
            from polyzoo.polyforms.engines.transfer_matrix.plane_terms import build_symmetric_terms

            yield from build_symmetric_terms(request, config)

    @override
    def get_plan_version(self, request: PolyformCountRequest) -> int:
        from polyzoo.polyforms.engines.symmetric.subgroups import (
            find_minimal_subgroups,
            find_prime_subgroups,
        )

        if not _must_visit_shapes(request):
            from polyzoo.polyforms.engines.transfer_matrix.plane_terms import should_sweep_sectors

            return 2 if should_sweep_sectors(request) else 1
        return (
            1
            if find_minimal_subgroups(request.shape_filter) == find_prime_subgroups(request.lattice)
            else 2
        )

    @override
    def can_list(self, shape_filter: ShapeFilter) -> bool:
        return shape_filter.lattice.has_subgroups and shape_filter.is_symmetric_only

    @override
    def estimate_visits(self, shape_filter: ShapeFilter) -> float:
        """A shape with m symmetries is determined by 1 / m of its cells."""
        order = 2
        if self.can_list(shape_filter) and not _is_small(shape_filter):
            from polyzoo.polyforms.engines.symmetric.subgroups import find_minimal_subgroups

            order = min(map(len, find_minimal_subgroups(shape_filter)), default=order)
        return float(estimate_shape_count(shape_filter) ** (1 / order))

    @override
    def build_listing_tasks(
        self, shape_filter: ShapeFilter, sink_factory: SinkFactory, part: Part
    ) -> Sequence[Task]:
        from polyzoo.polyforms.engines.symmetric.tasks import build_symmetric_tasks

        version = 1 if _is_small(shape_filter) else None
        return build_symmetric_tasks(
            SearchOptions(shape_filter, part=part), sink_factory, version=version
        )


def _is_small(shape_filter: ShapeFilter) -> bool:
    """Return whether it is fast to enumerate the shapes of every subgroup of prime order."""
    return estimate_shape_count(shape_filter) < MIN_VISITS_FOR_SUBGROUPS**2


def _must_visit_shapes(request: PolyformCountRequest) -> bool:
    """Return whether shapes must be visited. Otherwise Burnside's lemma yields the counts."""
    return request.has_box or bool(get_burnside_unsupported_reason(request))
