"""The engine `growth`. It counts on any lattice, but cannot evaluate properties of a shape."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, override

from polyzoo.counting.engines import RunConfig
from polyzoo.polyforms.engines.base import (
    VISIT_SECONDS,
    PolyformEngine,
    estimate_setup_seconds,
    estimate_shape_count,
    get_burnside_unsupported_reason,
)
from polyzoo.polyforms.request import PolyformCountRequest

if TYPE_CHECKING:
    from polyzoo.counting.terms import Term

SPEEDUP_OVER_SEARCH = 100  # from counting the last three levels by formula


class GrowthEngine(PolyformEngine):
    name = "growth"

    @override
    def get_unsupported_reason(self, request: PolyformCountRequest) -> str | None:
        box_reason = "its formulas do not hold in a box" if request.shape_filter.box else None
        return get_burnside_unsupported_reason(request) or box_reason

    @override
    def estimate_seconds(self, request: PolyformCountRequest) -> float:
        counting_seconds = (
            VISIT_SECONDS * estimate_shape_count(request.shape_filter) / SPEEDUP_OVER_SEARCH
        )
        return estimate_setup_seconds(request) + counting_seconds

    @override
    def build_subrequest_terms(
        self, request: PolyformCountRequest, config: RunConfig
    ) -> Iterator[Term]:
        from polyzoo.polyforms.engines import burnside
        from polyzoo.polyforms.engines.growth.terms import build_fixed_term, build_placement_term

        if coefficients := burnside.compute_weight(request, burnside.TRIVIAL_SUBGROUP):
            yield build_fixed_term(request.shape_filter, coefficients, config)
        for placement in burnside.iter_placements(request, config.is_verification):
            yield build_placement_term(request.shape_filter, placement, config)
