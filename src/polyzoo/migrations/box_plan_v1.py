"""Plan version 1 of a count in a box, with which checkpoints of the first release resume."""

from collections.abc import Iterator
from dataclasses import replace

from polyzoo.counting.engines import RunConfig
from polyzoo.counting.terms import Coefficients, Key, Term, add_coefficients, scale_coefficients
from polyzoo.lattices.subgroup_names import get_subgroup_names
from polyzoo.polyforms.engines import burnside
from polyzoo.polyforms.engines.search.kernels.sinks import HistogramSink
from polyzoo.polyforms.engines.search.options import SearchOptions
from polyzoo.polyforms.engines.symmetric.tasks import build_symmetric_tasks
from polyzoo.polyforms.engines.transfer_matrix.directions import Multiplicities
from polyzoo.polyforms.engines.transfer_matrix.domains.axes import make_grid_axes
from polyzoo.polyforms.engines.transfer_matrix.domains.strips import Strip
from polyzoo.polyforms.engines.transfer_matrix.plane_terms import build_strip_terms
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.polyforms.shape_filter import ShapeFilter
from polyzoo.shapes.properties import Condition


def build_v1_box_terms(request: PolyformCountRequest, config: RunConfig) -> Iterator[Term]:
    if coefficients := burnside.compute_weight(request, burnside.TRIVIAL_SUBGROUP):
        strips = (
            _build_verification_strips(request.shape_filter)
            if config.is_verification
            else _build_strips(request.shape_filter)
        )
        yield from build_strip_terms(request, config, strips, coefficients)
    yield from _build_symmetric_terms(request, config)


def _build_strips(shape_filter: ShapeFilter) -> dict[Strip, Multiplicities]:
    """Taller shapes fit upright. Rotated, they count if not fixed or if they fit the width."""
    short, long = sorted(min(side, shape_filter.max_size) for side in shape_filter.box or ())
    axes = make_grid_axes()
    can_rotate = shape_filter.kind != "fixed" or short == long
    multiplicities = (1, 2) if can_rotate else (1, 1)
    strips = {Strip(axes, 0, width, width, long - 1): multiplicities for width in range(short)}
    if not can_rotate:
        strips |= {Strip(axes, 0, width, width, short - 1): (0, 1) for width in range(short - 1)}
    return dict(reversed(strips.items()))


def _build_verification_strips(shape_filter: ShapeFilter) -> dict[Strip, Multiplicities]:
    """Use no minimum height. A box that can rotate is 2 (short x long) - (short x short)."""
    short, long = sorted(min(side, shape_filter.max_size) for side in shape_filter.box or ())
    multiplicities = (
        {long: 2, short: -1} if shape_filter.kind != "fixed" and short < long else {long: 1}
    )
    return {
        Strip(make_grid_axes(), 0, width, 0, side - 1): (multiplicity, multiplicity)
        for width in reversed(range(short))
        for side, multiplicity in multiplicities.items()
    }


def _build_symmetric_terms(request: PolyformCountRequest, config: RunConfig) -> Iterator[Term]:
    """Enumerate the symmetric shapes, adding their weight minus that of an asymmetric one."""
    lattice = request.lattice
    trivial_correction = scale_coefficients(
        burnside.compute_weight(request, burnside.TRIVIAL_SUBGROUP), -1
    )
    groups = {name: sorted(group) for group, name in get_subgroup_names(lattice).items()}
    corrections = [
        add_coefficients(burnside.compute_weight(request, group), trivial_correction)
        for group in groups.values()
    ]
    if any(corrections):
        kind = "fixed" if request.shape_filter.kind == "fixed" else "free"
        symmetric = Condition("order", ((2, len(lattice.symmetries)),))
        shape_filter = replace(request.shape_filter, kind=kind, where=(symmetric,))
        orientations = len(lattice.get_symmetry_indices(kind))

        def compute_coefficients(key: Key) -> Coefficients:
            _size, order, _mirrored, symmetry = key
            return scale_coefficients(corrections[symmetry], orientations // order)

        for task in build_symmetric_tasks(
            SearchOptions(shape_filter, ("symmetry",), config.part),
            HistogramSink,
            config.is_verification,
        ):
            yield Term(task, compute_coefficients)
