"""The engine `search`. It visits every shape, so it can list, filter and group by any property."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, override

from polyzoo.counting.engines import RunConfig
from polyzoo.execution import Part, Task
from polyzoo.execution.estimation import WorkEstimator
from polyzoo.polyforms.engines.base import VISIT_SECONDS, EnumeratingEngine, estimate_shape_count
from polyzoo.polyforms.engines.estimation import TaskBuilder
from polyzoo.polyforms.engines.search.kernels.sinks import HistogramSink
from polyzoo.polyforms.engines.search.options import SearchOptions
from polyzoo.polyforms.engines.search.tasks import PolyformSearchTask, SinkFactory
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.polyforms.shape_filter import ShapeFilter

if TYPE_CHECKING:
    from polyzoo.counting.terms import Term


class PolyformSearchEngine(EnumeratingEngine):
    name = "search"
    is_fallback = True

    @override
    def estimate_seconds(self, request: PolyformCountRequest) -> float:
        return VISIT_SECONDS * self.estimate_visits(request.shape_filter)

    @override
    def build_subrequest_terms(
        self, request: PolyformCountRequest, config: RunConfig
    ) -> Iterator[Term]:
        from polyzoo.polyforms.engines.search.histograms import (
            build_histogram_options,
            build_histogram_term,
        )

        options = replace(
            build_histogram_options(request, config.part), is_reversed=config.is_verification
        )
        shape_filter = options.shape_filter
        subfilters = [shape_filter]
        if shape_filter.min_size < shape_filter.max_size and not shape_filter.bounding_box:
            # The last size is nearly all of the work, and only a search for one size is batched.
            subfilters = [
                shape_filter.limit_size(shape_filter.max_size - 1),
                shape_filter.select_size(shape_filter.max_size),
            ]
        for subfilter in subfilters:
            task = PolyformSearchTask(replace(options, shape_filter=subfilter), HistogramSink)
            yield build_histogram_term(task, options, request)

    @override
    def estimate_visits(self, shape_filter: ShapeFilter) -> float:
        return estimate_shape_count(shape_filter)

    @override
    def build_listing_tasks(
        self, shape_filter: ShapeFilter, sink_factory: SinkFactory, part: Part
    ) -> list[Task]:
        return [PolyformSearchTask(SearchOptions(shape_filter, part=part), sink_factory)]

    @override
    def create_size_estimator(
        self, shape_filter: ShapeFilter, part: Part, build_tasks: TaskBuilder
    ) -> WorkEstimator:
        from polyzoo.polyforms.engines.search.estimation import TreeSamplingEstimator

        return TreeSamplingEstimator(shape_filter, part, build_tasks)
