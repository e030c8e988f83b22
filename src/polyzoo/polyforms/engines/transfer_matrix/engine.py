"""The transfer matrix as an `Engine`: which requests it supports, its cost, and its terms."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, override

from polyzoo.counting.engines import RunConfig
from polyzoo.execution.estimation import WorkEstimator
from polyzoo.execution.memory import SHARDING_UNIT_BYTES
from polyzoo.polyforms.engines.base import (
    TOO_MANY_SYMMETRIES,
    PolyformEngine,
    estimate_setup_seconds,
    estimate_shape_count,
)
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.shapes.properties import SYMMETRY_PROPERTY_NAMES

if TYPE_CHECKING:
    from polyzoo.counting.terms import Term

TRIAL_SECONDS = 0.09  # for choosing the directions
# In the plane, the run time is about proportional to this power of the number of shapes.
TIME_EXPONENT, TIME_FACTOR_SECONDS = 0.25, 4e-5
# In a box, each cell of the cross-section multiplies the states by about this.
STATES_PER_SLOT, STATE_SECONDS = 3.0, 2e-8
BOX_SECONDS = 0.01  # the setup time for each cross-section
MAX_ESTIMATED_SECTION = 300  # beyond this, the number of states is too large for a float
COST_PER_PROPERTY = 4  # the time factor for each property that the states store


class PolyformTransferMatrixEngine(PolyformEngine):
    name = "sweep"
    supports_long_strips = True
    unit_bytes = SHARDING_UNIT_BYTES

    @override
    def get_unsupported_reason(self, request: PolyformCountRequest) -> str | None:
        lattice = request.lattice
        if request.needs_symmetry and not lattice.has_subgroups:
            return TOO_MANY_SYMMETRIES
        if lattice.dimension != 2 and not _should_count_by_box(request):
            return "it needs a two-dimensional lattice, or a box on cube"
        from polyzoo.polyforms.engines.transfer_matrix.directions import select_axes
        from polyzoo.polyforms.engines.transfer_matrix.measures import get_unmeasurable_reason

        if reason := get_unmeasurable_reason(request):
            return reason
        needs_strips = (
            not _should_count_by_box(request) and not request.shape_filter.is_symmetric_only
        )
        if needs_strips and not select_axes(lattice, request.shape_filter.max_feasible_size, False):
            return "its strips are too wide"
        return None

    @override
    def estimate_seconds(self, request: PolyformCountRequest) -> float:
        shape_filter = request.shape_filter
        property_count = len(request.properties.difference(SYMMETRY_PROPERTY_NAMES, ["box"]))
        # The states pass through the small sizes even if only nearly full boxes are requested.
        seconds: float = (
            TIME_FACTOR_SECONDS
            * estimate_shape_count(replace(shape_filter, min_size=1)) ** TIME_EXPONENT
        )
        if request.lattice.dimension != 2:
            seconds = math.inf
        setup_seconds = TRIAL_SECONDS
        if _should_count_by_box(request):
            from polyzoo.polyforms.engines.transfer_matrix.box_terms import compute_max_box

            section = math.prod(compute_max_box(request)[:-1])
            # The three sides of a shape's box add up to at most about its size.
            section = min(section, (shape_filter.max_feasible_size // 3) ** 2 + 1)
            states = STATES_PER_SLOT ** min(section, MAX_ESTIMATED_SECTION)
            seconds = min(seconds, STATE_SECONDS * states * shape_filter.max_feasible_size)
            setup_seconds = BOX_SECONDS * min(section, shape_filter.max_feasible_size)
        return (
            estimate_setup_seconds(request)
            + setup_seconds
            + seconds * math.pow(COST_PER_PROPERTY, property_count)
        )

    @override
    def get_plan_version(self, request: PolyformCountRequest) -> int:
        """Version 2 also handles symmetric shapes in boxes and under rotations; 1 grew them."""
        from polyzoo.polyforms.engines.transfer_matrix.plane_terms import (
            should_sweep_order_2,
            should_sweep_sectors,
        )

        if request.has_box or _should_count_by_box(request):
            return 2
        return 2 if should_sweep_order_2(request) or should_sweep_sectors(request) else 1

    @override
    def build_terms(self, request: PolyformCountRequest, config: RunConfig) -> Iterator[Term]:
        if config.plan_version == 1 and request.shape_filter.box:
            return super().build_terms(request, config)
        if request.shape_filter.max_feasible_size < request.shape_filter.min_size:
            return iter(())
        if _should_count_by_box(request):
            from polyzoo.polyforms.engines.transfer_matrix.box_terms import build_box_terms

            return build_box_terms(request, config)
        return self.build_subrequest_terms(
            request.drop_box().limit_size(request.shape_filter.max_feasible_size), config
        )

    @override
    def build_subrequest_terms(
        self, request: PolyformCountRequest, config: RunConfig
    ) -> Iterator[Term]:
        if request.shape_filter.box:
            from polyzoo.migrations.box_plan_v1 import build_v1_box_terms

            return build_v1_box_terms(request, config)
        from polyzoo.polyforms.engines.transfer_matrix.plane_terms import build_plane_terms

        return build_plane_terms(request, config)

    @override
    def create_estimator(self, request: PolyformCountRequest, config: RunConfig) -> WorkEstimator:
        if not _should_count_by_box(request):
            return super().create_estimator(request.drop_box(), config)
        from polyzoo.polyforms.engines.transfer_matrix.estimation import BoxWorkEstimator

        return BoxWorkEstimator(request, config)


def _should_count_by_box(request: PolyformCountRequest) -> bool:
    """Return whether `request` groups or filters shapes by their bounding box."""
    lattice, shape_filter = request.lattice, request.shape_filter
    if not lattice.has_boxes or lattice.dimension > 3:
        return False
    if "box" in request.properties or (shape_filter.box and lattice.dimension == 3):
        return True
    if shape_filter.box and min(shape_filter.box) < shape_filter.max_feasible_size:
        return True
    # A shape's perimeter is at least that of its box, and at most about twice its size.
    perimeter = shape_filter.get_upper_bound("perimeter")
    return perimeter is not None and (
        lattice.dimension == 3 or perimeter < 2 * shape_filter.max_feasible_size
    )
