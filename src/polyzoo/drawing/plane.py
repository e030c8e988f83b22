"""Plane geometry, with points as complex numbers."""

from collections.abc import Iterable, Sequence

from polyzoo.drawing.svg import Line, Segment

LABEL_GRID_RADIUS = 12


def list_sides(polygon: Line) -> list[Segment]:
    return list(zip(polygon, [*polygon[1:], polygon[0]], strict=True))


def compute_mean(points: Sequence[complex]) -> complex:
    return sum(points) / len(points)


def build_rectangle(low: complex, high: complex) -> Line:
    return [low, complex(high.real, low.imag), high, complex(low.real, high.imag)]


def compute_signed_distance(polygon: Line, point: complex) -> float:
    """Return the distance from `point` to the border of `polygon`: negative if it is outside."""
    nearest, is_inside = float("inf"), False
    for a, b in list_sides(polygon):
        fraction = min(max(((point - a) / (b - a)).real, 0), 1)
        nearest = min(nearest, abs(a + fraction * (b - a) - point))
        if (a.imag > point.imag) != (b.imag > point.imag):
            is_inside ^= (a + (b - a) * (point - a).imag / (b - a).imag).real > point.real
    return nearest if is_inside else -nearest


def find_label_position(polygon: Line, center: complex) -> complex:
    """Return `center`, unless another point is much deeper inside a non-convex `polygon`."""
    size = max(abs(corner - center) for corner in polygon)
    span = range(-LABEL_GRID_RADIUS, LABEL_GRID_RADIUS + 1)
    grid = (center + size * complex(x, y) / LABEL_GRID_RADIUS for x in span for y in span)
    best = max(grid, key=lambda point: round(compute_signed_distance(polygon, point) / size, 6))
    return (
        center
        if compute_signed_distance(polygon, center) > 0.7 * compute_signed_distance(polygon, best)
        else best
    )


def compute_min_distance(points: Iterable[complex]) -> float:
    """Return the closest pair's distance, by a line sweep. Infinite for fewer than 2 points."""
    ordered = sorted(points, key=lambda point: point.real)
    min_distance = float("inf")
    for i, point in enumerate(ordered):
        for j in range(i + 1, len(ordered)):
            if (ordered[j] - point).real >= min_distance:
                break
            min_distance = min(min_distance, abs(ordered[j] - point))
    return min_distance
