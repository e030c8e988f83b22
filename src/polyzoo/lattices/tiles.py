"""Polygonal cells: which pairs share an edge segment, and whether any overlap."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from polyzoo.errors import InputError
from polyzoo.lattices.pattern import AMBIGUITY_FACTOR, Link, PatternSite, iter_close_pairs
from polyzoo.lattices.translations import Translations
from polyzoo.linalg import Vector, add_vectors, subtract_vectors

Polygon = Sequence[Vector]
type Edge = tuple[Vector, Vector]


def list_edges(polygon: Polygon) -> list[Edge]:
    return list(zip(polygon, [*polygon[1:], *polygon[:1]], strict=True))


def build_tile(points: Polygon, site_type: str, tolerance: float) -> PatternSite:
    """Return the simplified polygon, counterclockwise, with its centroid as center."""
    corners = _simplify_polygon(points, tolerance)
    # Measured from a corner, so that a distant origin costs no precision.
    local = [subtract_vectors(corner, corners[0]) for corner in corners]
    fan = [(a[0] * b[1] - a[1] * b[0], add_vectors(a, b)) for a, b in list_edges(local)]
    area = sum(weight for weight, _ in fan) / 2
    area_tolerance = tolerance * _compute_perimeter(corners)
    if (
        abs(area) <= area_tolerance
        or _compute_shared_area(local, local) > abs(area) + area_tolerance
    ):
        raise InputError("the polygon has no area, or its outline crosses itself")
    centroid = [sum(weight * tip[i] for weight, tip in fan) / (6 * area) for i in (0, 1)]
    return PatternSite(
        add_vectors(corners[0], centroid), site_type, tuple(corners if area > 0 else corners[::-1])
    )


def iter_tile_links(
    translations: Translations, tiles: list[PatternSite], tolerance: float
) -> Iterator[Link]:
    """Yield the pairs of tiles that share an edge segment."""
    radii = [max(math.dist(tile.center, corner) for corner in tile.corners) for tile in tiles]
    for i, j, offset in iter_close_pairs(translations, tiles, radii):
        shift = translations.to_vector(offset)
        corners = tiles[i].corners
        other_corners = [add_vectors(corner, shift) for corner in tiles[j].corners]
        if _compute_shared_area(corners, other_corners) > tolerance * _compute_perimeter(corners):
            raise InputError(f"tile {i} overlaps tile {j} of the unit cell at {list(offset)}")
        pairs = product(list_edges(corners), list_edges(other_corners))
        relaxed = AMBIGUITY_FACTOR * tolerance
        near = [pair for pair in pairs if compute_shared_length(*pair, relaxed)]
        if any(compute_shared_length(*pair, tolerance) > 4 * tolerance for pair in near):
            yield i, j, offset
        elif any(compute_shared_length(*pair, relaxed) > 4 * relaxed for pair in near):
            raise InputError(
                f"tile {i} nearly shares an edge with tile {j} of the unit cell at {list(offset)};"
                " give their corners more digits, or make the gap wider"
            )


def compute_shared_length(edge: Edge, other: Edge, tolerance: float) -> float:
    """Return the overlap of two collinear edges of opposite direction, as neighbors have."""
    (x, y), (end_x, end_y) = edge
    length = math.dist(*edge)
    along_x, along_y = (end_x - x) / length, (end_y - y) / length
    projections = []
    for point_x, point_y in other:
        if abs((point_y - y) * along_x - (point_x - x) * along_y) > tolerance:
            return 0.0
        projections.append((point_x - x) * along_x + (point_y - y) * along_y)
    return max(0.0, min(length, projections[0]) - max(0.0, projections[1]))


def _simplify_polygon(points: Polygon, tolerance: float) -> Polygon:
    """Remove repeated and collinear points. This recurses, since a spike leaves a duplicate."""
    distinct = [a for a, b in list_edges(points) if math.dist(a, b) > tolerance]
    corners = [
        a
        for i, (a, b) in enumerate(list_edges(distinct))
        if _is_corner(distinct[i - 1], a, b, tolerance)
    ]
    return corners if len(corners) == len(points) else _simplify_polygon(corners, tolerance)


def _is_corner(a: Vector, b: Vector, c: Vector, tolerance: float) -> bool:
    (x, y), (u, v) = subtract_vectors(b, a), subtract_vectors(c, a)
    return abs(x * v - y * u) > tolerance * math.hypot(u, v)


def _compute_perimeter(polygon: Polygon) -> float:
    return sum(math.dist(*edge) for edge in list_edges(polygon))


def _compute_shared_area(first: Polygon, second: Polygon) -> float:
    """A polygon is a signed sum of the trapezoids under its edges, so intersect those pairwise."""
    others = _list_spans(second)
    return sum(
        _compute_area_under_both(a, b, max(a_left, b_left), min(a_right, b_right))
        for a, a_left, a_right in _list_spans(first)
        for b, b_left, b_right in others
        if a_left < b_right and b_left < a_right
    )


def _list_spans(polygon: Polygon) -> list[tuple[Edge, float, float]]:
    """Return each nonvertical edge with its minimum and maximum x."""
    return [
        ((a, b), min(a[0], b[0]), max(a[0], b[0])) for a, b in list_edges(polygon) if a[0] != b[0]
    ]


def _compute_area_under_both(a: Edge, b: Edge, left: float, right: float) -> float:
    """Return the signed area under both edges, for x from `left` to `right`."""
    a_left, a_right = _interpolate_y(a, left), _interpolate_y(a, right)
    b_left, b_right = _interpolate_y(b, left), _interpolate_y(b, right)
    left_difference, right_difference = a_left - b_left, a_right - b_right
    # The lower of two lines is their mean minus half their distance.
    spread = abs(left_difference) + abs(right_difference)
    distance = (
        spread / 2
        if left_difference * right_difference >= 0
        else (left_difference * left_difference + right_difference * right_difference)
        / (2 * spread)
    )
    area = (right - left) * ((a_left + a_right + b_left + b_right) / 4 - distance / 2)
    return area if (a[0][0] < a[1][0]) == (b[0][0] < b[1][0]) else -area


def _interpolate_y(edge: Edge, x: float) -> float:
    (x0, y0), (x1, y1) = edge
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)
