"""Builds the group of a point set, such as the atoms of a rigid molecule."""

import math
from collections.abc import Sequence
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from polyzoo.errors import InputError, LimitError, format_value, validate_unmasked, warn
from polyzoo.groups.kernels.permutation_group import PermutationGroup
from polyzoo.sites.crystals.cells import Floats
from polyzoo.sites.elements import select_points
from polyzoo.sites.layout import Layout
from polyzoo.sites.point_symmetry import PointSet, PointSymmetry

MAX_POINTS = 10_000
MAX_COORDINATE = 1e12
# The budget for rejected candidate isometries, in distance evaluations.
MAX_FAILED_WORK = 1 << 30

# A symmetry is a near miss if it holds within this multiple of the tolerance and this fraction of
# the minimum distance between points. Real distortions are larger.
NEAR_MISS_FACTOR, NEAR_MISS_FRACTION = 10, 0.075
NEAR_MISS_WORK = 1 << 24


def validate_point_count(point_count: int) -> None:
    if point_count > MAX_POINTS:
        raise LimitError(f"there may be at most {MAX_POINTS:,} points, got {point_count:,}")


def compute_point_group(
    points: ArrayLike,
    elements: Sequence[object] | None,
    element: object,
    mirrors: bool,
    tolerance: float,
    types: Sequence[str] = (),
) -> tuple[Layout, PermutationGroup]:
    """Return the layout and the group of the points that `element` selects, or of all points.

    Only points with equal `types`, or else with equal `elements`, can be exchanged.
    """
    positions = _parse_points(points)
    validate_unmasked(elements, "the elements")
    names = () if elements is None else tuple(map(str, elements))
    if elements is not None and len(names) != len(positions):
        raise InputError(
            f"elements must have one item for each of {len(positions)} points, got {len(names)}"
        )
    if not isinstance(tolerance, Real) or not 0 < tolerance < MAX_COORDINATE:
        raise InputError(f"tolerance must be a number above 0, got {format_value(tolerance)}")
    site_points = range(len(positions)) if element is None else select_points(element, names)
    point_set = PointSet(positions, types or names, tolerance)
    group = _restrict_to_sites(
        point_set.find_generators(mirrors, tolerance, MAX_FAILED_WORK), site_points
    )
    _warn_of_near_misses(point_set, site_points, mirrors, tolerance, group.order)
    coordinates = tuple((x, y, z) for x, y, z in positions.tolist())
    return Layout(
        "points", coordinates, tuple((point,) for point in site_points), elements=names
    ), group


def _parse_points(points: ArrayLike) -> Floats:
    validate_unmasked(points, "the points")
    try:
        array = np.asarray(points, dtype=np.float64)
    except TypeError, ValueError, OverflowError:
        array = np.empty(0)
    if array.ndim != 2 or array.shape[1] not in (2, 3) or not len(array):
        raise InputError(
            "expected one or more points, all of 2 or all of 3 coordinates,"
            f" got {format_value(points)}"
        )
    validate_point_count(len(array))
    invalid_indices = np.flatnonzero(~(np.abs(array) < MAX_COORDINATE).all(axis=1))  # includes NaN
    if len(invalid_indices):
        raise InputError(
            f"point {invalid_indices[0] + 1} is not within {MAX_COORDINATE:g} of the origin"
        )
    return np.pad(array, [(0, 0), (0, 3 - array.shape[1])])


def _restrict_to_sites(
    generators: list[PointSymmetry], site_points: Sequence[int]
) -> PermutationGroup:
    """Return the action of `generators` on `site_points`."""
    site_by_point = {point: site for site, point in enumerate(site_points)}
    permutations = [
        [site_by_point[generator.images[point]] for point in site_points]
        for generator in generators
    ]
    return PermutationGroup(len(site_points), permutations)


def _warn_of_near_misses(
    point_set: PointSet, site_points: Sequence[int], mirrors: bool, tolerance: float, order: int
) -> None:
    """Warn if a larger tolerance yields a group of more than `order` permutations."""
    loose_tolerance = min(NEAR_MISS_FACTOR * tolerance, NEAR_MISS_FRACTION * point_set.min_distance)
    while loose_tolerance > tolerance:
        try:
            generators = point_set.find_generators(mirrors, loose_tolerance, NEAR_MISS_WORK)
            larger_order = _restrict_to_sites(generators, site_points).order
        except LimitError:  # too expensive for a large, dense set
            loose_tolerance /= 3
            continue
        if larger_order > order:
            suggested = _round_up(max(tolerance, *(generator.residual for generator in generators)))
            warn(
                f"the points are nearly more symmetric: a tolerance of {suggested:g} gives order"
                f" {larger_order:,}, where {tolerance:g} gives {order:,}; if that is meant,"
                f" give --tolerance {suggested:g} (in Python, tolerance={suggested:g})"
            )
        return


def _round_up(distance: float) -> float:
    """Round `distance` up to two significant digits, with a margin for rounding errors."""
    last_digit = 10.0 ** (math.floor(math.log10(distance)) - 1)
    return math.ceil(distance / last_digit + 0.01) * last_digit
