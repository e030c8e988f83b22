"""The terms of a count in boxes, on a square or cubic grid.

Every shape has one bounding box, so each box that the request allows is counted separately:

    count = sum over the boxes B with ascending sides,
            and over the subgroups H of the symmetries of B,
            of  (requested orientations of B) * c(H) * (shapes with box B invariant under H),

where c(H) is the coefficient from ../burnside.py. Conjugate subgroups fix equally many shapes, so
one per conjugacy class is counted. Boxes that differ only in length share a task.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from polyzoo.counting.engines import RunConfig
from polyzoo.counting.terms import Coefficients, Term, add_coefficients, scale_coefficients
from polyzoo.errors import LimitError
from polyzoo.lattices import Lattice
from polyzoo.lattices.subgroups import Subgroup, get_point_group
from polyzoo.linalg import IntMatrix, transform_vector
from polyzoo.polyforms.engines import burnside
from polyzoo.polyforms.engines.transfer_matrix.auxiliary.slots import TOO_WIDE_MESSAGE
from polyzoo.polyforms.engines.transfer_matrix.domains.boxes import (
    FROM_MIDDLE,
    FROM_ONE_END,
    FROM_OUTSIDE,
    UNREQUESTED_BUCKET,
    BoxDomain,
)
from polyzoo.polyforms.engines.transfer_matrix.measures import TermBuilder, substitute_values
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.polyforms.shape_filter import ShapeFilter

type Sides = tuple[int, ...]
# Each requested orientation of a box, as its kind and its `box` value in the table.
type Orientations = tuple[tuple[str, Sides | None], ...]

MAX_SECTION_CELLS = 120  # about the number of slots of a wide state


class BoxSeries(NamedTuple):
    """The boxes of one cross-section, with the shapes that are invariant under one subgroup."""

    section: Sides
    matrices: tuple[IntMatrix, ...]
    parity: int | None  # of the length, if the subgroup swaps the ends of the box


def build_box_terms(request: PolyformCountRequest, config: RunConfig) -> Iterator[Term]:
    by_series: dict[BoxSeries, dict[int, Coefficients]] = defaultdict(dict)
    subgroups = _SubgroupTable(request)
    for sides in _iter_boxes(request):
        orientations = _select_orientations(request, sides)
        for matrices, coefficients in subgroups.get_subgroups(_reduce_sides(sides), orientations):
            parity = None if _is_end_preserving(matrices) else sides[-1] % 2
            by_series[BoxSeries(sides[:-1], matrices, parity)][sides[-1]] = coefficients

    domains = [
        entry
        for series, by_length in by_series.items()
        for entry in _iter_domains(request, series, by_length, config.is_verification)
    ]
    domains.sort(key=lambda item: (-math.prod(item[0].section), len(item[0].matrices)))
    builder = TermBuilder(request, config)
    for box, by_bucket in config.part.select_round_robin(domains):
        yield from builder.build_terms(box, by_bucket, box.tracks_size)


def compute_max_box(request: PolyformCountRequest) -> Sides:
    """Return the largest cross-section that must be counted, and the maximum length."""
    *limits, longest = _compute_side_limits(request)
    max_side_sum, section = _compute_max_side_sum(request.shape_filter), list[int]()
    for limit in limits:  # the remaining sides share the remaining sum
        remaining_sides = request.lattice.dimension - len(section)
        section.append(max(1, min(limit, (max_side_sum - sum(section)) // remaining_sides)))
    return *section, min(longest, request.shape_filter.max_feasible_size)


def _compute_side_limits(request: PolyformCountRequest) -> Sides:
    """Return the maximum of each side of a box with ascending sides."""
    unbounded = (request.shape_filter.max_feasible_size,) * request.lattice.dimension
    bounds_by_kind = [
        sorted(shape_filter.bounding_box or unbounded) for shape_filter in request.shape_filters
    ]
    return tuple(map(max, zip(*bounds_by_kind, strict=True)))


def _compute_max_side_sum(shape_filter: ShapeFilter) -> int:
    """Return the maximum sum of the sides of a shape's bounding box."""
    lattice = shape_filter.lattice
    axes_per_bond = max(sum(map(abs, offset)) for offset, _ in lattice.pattern.bonds[0])
    max_side_sum = lattice.dimension + axes_per_bond * (shape_filter.max_feasible_size - 1)
    if (perimeter := shape_filter.get_upper_bound("perimeter")) is not None:
        # Each line of cells along an axis that meets the shape has two ends on the perimeter. In
        # space, a projection with sides a and b has at least a + b - 1 such lines.
        max_side_sum = min(
            max_side_sum, perimeter // 2 if lattice.dimension == 2 else (perimeter + 6) // 4
        )
    return max_side_sum


def _iter_boxes(request: PolyformCountRequest) -> Iterator[Sides]:
    """Yield every possible bounding box of a shape of a requested size, with ascending sides."""
    if math.prod(compute_max_box(request)[:-1]) > MAX_SECTION_CELLS:
        raise LimitError(TOO_WIDE_MESSAGE)
    *section_limits, longest = _compute_side_limits(request)
    max_side_sum = _compute_max_side_sum(request.shape_filter)
    for section in itertools.product(
        *(range(1, min(limit, max_side_sum) + 1) for limit in section_limits)
    ):
        if list(section) == sorted(section):
            for length in range(section[-1], min(longest, max_side_sum - sum(section)) + 1):
                if math.prod(section) * length >= request.shape_filter.min_size:
                    yield *section, length


def _select_orientations(request: PolyformCountRequest, sides: Sides) -> Orientations:
    """Test a free or one-sided shape by its sorted box, and a fixed one by its oriented box."""
    orientations = []
    for shape_filter in request.shape_filters:
        for permuted in sorted(set(itertools.permutations(sides))):
            box = permuted if shape_filter.kind == "fixed" else sides
            fits = not shape_filter.box or all(
                a <= b for a, b in zip(box, shape_filter.box, strict=True)
            )
            if fits and shape_filter.allows("box", box):
                orientations.append((shape_filter.kind, box if "box" in request.by else None))
    return tuple(orientations)


def _reduce_sides(sides: Sides) -> Sides:
    """Return the smallest box with the same symmetries as `sides`."""
    return tuple(sorted(set(sides)).index(side) + 1 for side in sides)


class _SubgroupTable:
    """The subgroups that a request needs for each type of box, with their coefficients."""

    def __init__(self, request: PolyformCountRequest) -> None:
        self._request = request
        self._coefficients = {
            frozenset(burnside.TRIVIAL_SUBGROUP): burnside.compute_weight(
                request, burnside.TRIVIAL_SUBGROUP
            )
        }
        for conjugates, coefficients in burnside.iter_subgroup_coefficients(request):
            self._coefficients |= dict.fromkeys(conjugates, coefficients)
        self.get_subgroups = cache(self._compute_subgroups)

    def _compute_subgroups(
        self, sides: Sides, orientations: Orientations
    ) -> list[tuple[tuple[IntMatrix, ...], Coefficients]]:
        result = []
        for subgroup, class_size in _find_conjugacy_classes(
            self._request.lattice, sides, tuple(self._coefficients)
        ):
            class_coefficients = scale_coefficients(self._coefficients[subgroup], class_size)
            summands = [
                substitute_values(
                    self._request, _select_kind(class_coefficients, kind), {"box": box}
                )
                for kind, box in orientations
            ]
            if coefficients := add_coefficients(*summands):
                result.append((_get_matrices(self._request.lattice, subgroup), coefficients))
        return result


def _select_kind(coefficients: Coefficients, kind: str) -> Coefficients:
    return {column: value for column, value in coefficients.items() if column[0] == kind}


def _get_matrices(lattice: Lattice, subgroup: Subgroup) -> tuple[IntMatrix, ...]:
    return tuple(lattice.symmetries[g].matrix for g in sorted(subgroup))


@cache
def _find_conjugacy_classes(
    lattice: Lattice, sides: Sides, subgroups: tuple[Subgroup, ...]
) -> list[tuple[Subgroup, int]]:
    """Return the fastest subgroup and the size of each conjugacy class that preserves a box."""
    group = get_point_group(lattice)
    stabilizer = {
        g
        for g, isometry in enumerate(lattice.symmetries)
        if tuple(map(abs, transform_vector(isometry.matrix, sides))) == sides
    }

    def compute_sort_key(subgroup: Subgroup) -> tuple[bool, bool, list[int]]:
        """Prefer a subgroup that folds the cross-section, which shortens the boundary."""
        matrices = _get_matrices(lattice, subgroup)
        return not _is_end_preserving(matrices), not _is_axis_preserving(matrices), sorted(subgroup)

    classes, seen = [], set()
    for subgroup in subgroups:
        if subgroup <= stabilizer and subgroup not in seen:
            conjugates = {group.conjugate_subgroup(subgroup, g) for g in stabilizer}
            seen |= conjugates
            classes.append((min(conjugates, key=compute_sort_key), len(conjugates)))
    return classes


def _is_end_preserving(matrices: tuple[IntMatrix, ...]) -> bool:
    return all(matrix[-1][-1] == 1 for matrix in matrices)


def _is_axis_preserving(matrices: tuple[IntMatrix, ...]) -> bool:
    return all(matrix[-1][-1] != 0 for matrix in matrices)


def _iter_domains(
    request: PolyformCountRequest,
    series: BoxSeries,
    by_length: dict[int, Coefficients],
    is_verification: bool,
) -> Iterator[tuple[BoxDomain, dict[int, Coefficients]]]:
    """Yield the domains that cover `series`, each with the coefficients of its buckets."""
    shape_filter, area = request.shape_filter, math.prod(series.section)
    volume = area * max(by_length)
    mode = _select_mode(
        series, len(by_length), is_size_binding=2 * shape_filter.max_feasible_size < volume
    )
    # Sizes need not be tracked if only their total is requested and none exceeds the limit.
    tracks_size = not (
        request.total and shape_filter.min_size == 1 and shape_filter.max_size >= volume
    )
    runs = [[length] for length in by_length] if mode == FROM_OUTSIDE else [list(by_length)]
    for lengths in runs:
        # Lengths with equal coefficients share a bucket, so that the task has few sums.
        bucket_by_key: dict[frozenset[object], int] = {}
        by_bucket, buckets = {}, []
        for length in lengths:
            key = frozenset(by_length[length].items())
            bucket = bucket_by_key.setdefault(key, UNREQUESTED_BUCKET + 1 + len(bucket_by_key))
            by_bucket[bucket] = by_length[length]
            buckets.append((length, bucket))
        yield (
            BoxDomain(
                series.section, series.matrices, mode, tuple(buckets), tracks_size, is_verification
            ),
            by_bucket,
        )


def _select_mode(series: BoxSeries, length_count: int, is_size_binding: bool) -> str:
    if _is_end_preserving(series.matrices):
        return FROM_ONE_END
    if not _is_axis_preserving(series.matrices):
        return FROM_OUTSIDE
    # FROM_MIDDLE has more states, by a factor of about the cells of a cross-section, unless a
    # mirror lies across the box. But it covers all lengths at once, and allows pruning.
    identity = series.matrices[0]
    cross_mirror = (*identity[:-1], tuple(-entry for entry in identity[-1]))
    if (
        cross_mirror in series.matrices
        or is_size_binding
        or length_count > math.prod(series.section)
    ):
        return FROM_MIDDLE
    return FROM_OUTSIDE
