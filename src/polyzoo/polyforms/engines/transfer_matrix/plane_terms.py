"""The terms of a count in the unbounded plane: strips for all shapes, plus symmetric domains.

The transfer matrix handles groups of one mirror or of rotations. A group with both determines a
shape from at most a quarter of it, so its shapes are few enough for Redelmeier counting, or for
enumeration if a property must be measured.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from polyzoo.counting.engines import RunConfig
from polyzoo.counting.terms import Coefficients, Key, Term, scale_coefficients
from polyzoo.errors import LimitError
from polyzoo.polyforms.engines import burnside
from polyzoo.polyforms.engines.base import estimate_shape_count
from polyzoo.polyforms.engines.burnside import Placement
from polyzoo.polyforms.engines.transfer_matrix.auxiliary.slots import TOO_WIDE_MESSAGE
from polyzoo.polyforms.engines.transfer_matrix.directions import (
    Multiplicities,
    build_strips,
    select_axes,
)
from polyzoo.polyforms.engines.transfer_matrix.domains import TransferDomain
from polyzoo.polyforms.engines.transfer_matrix.domains.strips import Strip
from polyzoo.polyforms.engines.transfer_matrix.measures import (
    TermBuilder,
    get_measured_properties,
    substitute_values,
)
from polyzoo.polyforms.engines.transfer_matrix.tasks import PolyformTransferMatrixTask
from polyzoo.polyforms.request import PolyformCountRequest

# The estimated numbers of shapes with a symmetry above which the transfer matrix is faster than
# another method. They determine a count's tasks, so changing one requires a new plan version.
MIN_SHAPES_VS_GROWTH, MIN_SHAPES_VS_ENUMERATION = 1e9, 1e5
MIN_SHAPES_VS_RING_CLOSURE = 1e8  # growth is slower if it must close a ring around the center
MIN_SHAPES_FOR_ACCUMULATOR_TRIALS = 1e13


def build_plane_terms(request: PolyformCountRequest, config: RunConfig) -> Iterator[Term]:
    lattice, max_size = request.lattice, request.shape_filter.max_feasible_size
    if coefficients := burnside.compute_weight(request, burnside.TRIVIAL_SUBGROUP):
        # The best directions depend on the accumulators, but trials with them take longer.
        is_large = estimate_shape_count(request.shape_filter) > MIN_SHAPES_FOR_ACCUMULATOR_TRIALS
        accumulators = (
            TermBuilder(request, config).build_accumulators(tracks_size=True) if is_large else ()
        )
        if not (axes := select_axes(lattice, max_size, config.is_verification, accumulators)):
            raise LimitError(TOO_WIDE_MESSAGE)
        yield from build_strip_terms(
            request, config, build_strips(lattice, axes, max_size), coefficients
        )
    yield from build_symmetric_terms(
        request, config, should_sweep_order_2(request) and config.plan_version != 1
    )


def build_strip_terms(
    request: PolyformCountRequest,
    config: RunConfig,
    strips: dict[Strip, Multiplicities],
    coefficients: Coefficients,
) -> Iterator[Term]:
    builder = TermBuilder(request, config)
    for strip, multiplicities in config.part.select_round_robin(strips.items()):
        by_bucket = {
            bucket: scale_coefficients(coefficients, multiplicity)
            for bucket, multiplicity in enumerate(multiplicities)
        }
        yield from builder.build_terms(strip, by_bucket)


def build_symmetric_terms(
    request: PolyformCountRequest, config: RunConfig, includes_order_2: bool = False
) -> Iterator[Term]:
    """Yield the terms of all nontrivial groups. A separating mirror always gets a domain."""
    builder = TermBuilder(request, config)
    for placement in burnside.iter_placements(request, config.is_verification):
        domains = _build_order_2_domains(
            request, placement, config.is_verification, includes_order_2
        )
        if config.plan_version != 1:
            domains = domains or _build_sectors(request, placement, config.is_verification)
        if domains:
            for domain in config.part.select_round_robin(domains):
                yield from builder.build_terms(domain, {0: placement.coefficients})
        elif get_measured_properties(request):
            yield _build_enumeration_term(request, placement, config)
        else:
            from polyzoo.polyforms.engines.growth.terms import build_placement_term

            yield build_placement_term(request.shape_filter, placement, config)


def should_sweep_order_2(request: PolyformCountRequest) -> bool:
    """Return whether the transfer matrix is faster for half turns and nonseparating mirrors."""
    threshold = (
        MIN_SHAPES_VS_ENUMERATION if get_measured_properties(request) else MIN_SHAPES_VS_GROWTH
    )
    return (
        request.needs_symmetry and math.sqrt(estimate_shape_count(request.shape_filter)) > threshold
    )


def should_sweep_sectors(request: PolyformCountRequest) -> bool:
    """Return whether the transfer matrix is faster for any rotation of order 3 or more."""
    if not request.needs_symmetry or not _should_sweep_sector(request, 3):
        return False
    return any(
        _build_sectors(request, placement, False)
        for placement in burnside.iter_placements(request, False)
    )


def _should_sweep_sector(request: PolyformCountRequest, order: int) -> bool:
    threshold = (
        MIN_SHAPES_VS_ENUMERATION
        if get_measured_properties(request)
        else MIN_SHAPES_VS_RING_CLOSURE
    )
    return bool(estimate_shape_count(request.shape_filter) ** (1 / order) > threshold)


def _build_sectors(
    request: PolyformCountRequest, placement: Placement, is_verification: bool
) -> Sequence[TransferDomain]:
    """Return a sector if the group is cyclic of order 3 or more and that is faster, else none."""
    lattice, isometries = request.lattice, placement.isometries
    if lattice.dimension != 2 or len(isometries) < 3:
        return []
    has_mirror = any(isometry.mirrors for isometry in isometries)
    if has_mirror or not _should_sweep_sector(request, len(isometries)):
        return []
    from polyzoo.polyforms.engines.transfer_matrix.domains.sectors import Sector, sort_rotations

    return [Sector(placement.name, sort_rotations(isometries), is_verification)]


def _build_order_2_domains(
    request: PolyformCountRequest,
    placement: Placement,
    is_verification: bool,
    includes_order_2: bool,
) -> Sequence[TransferDomain]:
    """Return domains that contain each shape of `placement` once, or none to use another method."""
    lattice, max_size = request.lattice, request.shape_filter.max_feasible_size
    if lattice.dimension != 2 or len(placement.isometries) != 2:
        return []
    isometry = placement.isometries[1]
    if isometry.mirrors:
        from polyzoo.polyforms.engines.transfer_matrix.domains.halves import build_half_planes

        half_planes = build_half_planes(
            f"half {placement.name}", lattice, isometry, is_verification
        )
        is_faster = includes_order_2 or all(half.is_separating(lattice) for half in half_planes)
        feasible = (
            PolyformTransferMatrixTask(lattice, max_size, half, 0).can_fit() for half in half_planes
        )
        return half_planes if is_faster and all(feasible) else []
    if includes_order_2 and (axes := select_axes(lattice, max_size, is_verification)):
        from polyzoo.polyforms.engines.transfer_matrix.domains.half_turns import (
            build_half_turn_strips,
        )

        return build_half_turn_strips(placement.name, lattice, isometry, axes, max_size)
    return []


def _build_enumeration_term(
    request: PolyformCountRequest, placement: Placement, config: RunConfig
) -> Term:
    """Return a term that enumerates the fixed shapes that are invariant under `placement`."""
    from polyzoo.polyforms.engines.search.kernels.sinks import HistogramSink
    from polyzoo.polyforms.engines.search.options import SearchOptions
    from polyzoo.polyforms.engines.symmetric.tasks import SymmetricTask

    names = get_measured_properties(request)
    where = tuple(condition for condition in request.shape_filter.where if condition.name in names)
    shape_filter = replace(request.shape_filter, kind="fixed", where=where)
    options = SearchOptions(
        shape_filter, tuple(name for name in request.by if name in names), config.part
    )
    task = SymmetricTask(
        f"visited {placement.name}",
        options,
        HistogramSink,
        placement.isometries,
        config.is_verification,
    )

    def compute_coefficients(key: Key) -> Coefficients:
        _size, _order, _mirrored, *codes = key
        values = dict(zip(options.by, options.decode_values(codes), strict=True))
        return substitute_values(request, placement.coefficients, values)

    return Term(task, compute_coefficients)
