"""Uncolored diagrams of a group's sites, and their builders for rings and boards.

`width` is the space that one site needs, and `edge` is the length of an edge in a figure at real
size. Both are in pixels.
"""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from polyzoo.drawing import plane, svg
from polyzoo.drawing.colors import select_text_color
from polyzoo.drawing.svg import Figure, Line

type SitePainter = Callable[[str], str]  # returns a site's SVG, given its fill

STRIP_ROW_LENGTH = 16


@dataclass(frozen=True)
class Diagram:
    """Sites are drawn over `backdrop` and under `outline`, with labels at `positions`.

    `zoom` scales the finished figure, including its lines and labels.
    """

    backdrop: Figure
    site_painters: Sequence[SitePainter]
    positions: Sequence[complex]
    outline: str = ""
    label_size: float = svg.LABEL_SIZE
    zoom: float = 1

    def draw_figure(self, fills: Sequence[str], labels: Sequence[str]) -> Figure:
        elements = [paint(fill) for paint, fill in zip(self.site_painters, fills, strict=True)]
        elements.append(self.outline)
        for position, fill, label in zip(self.positions, fills, labels, strict=True):
            elements.append(
                svg.draw_text(position, label, select_text_color(fill), self.label_size)
                if label
                else ""
            )
        body = self.backdrop.body + "".join(elements)
        return Figure(body, self.backdrop.low, self.backdrop.high).scale_by(self.zoom)

    def scale_to_spacing(self, distance: float | None) -> Diagram:
        """Return a copy zoomed so that the nearest two sites are `distance` apart."""
        if distance is None or len(self.positions) < 2:
            return self
        return replace(self, zoom=distance / plane.compute_min_distance(self.positions))


def build_polygon_diagram(
    polygons: Sequence[Line], positions: Sequence[complex], outline: str, label_scale: float
) -> Diagram:
    """Return a diagram of `polygons`. `label_scale` is their size relative to the default."""
    corners = [corner for polygon in polygons for corner in polygon]
    site_painters = [
        partial(svg.draw_polygons, [polygon], border=svg.THIN_STROKE) for polygon in polygons
    ]
    return Diagram(
        Figure.from_points(corners, []),
        site_painters,
        positions,
        outline,
        svg.LABEL_SIZE * label_scale,
    )


def build_bead_diagram(positions: Sequence[complex], width: float, backdrop: Figure) -> Diagram:
    site_painters = [
        partial(svg.draw_disk, position, width / 2, border=1.1) for position in positions
    ]
    return Diagram(backdrop, site_painters, positions)


def build_necklace_diagram(site_count: int, width: float) -> Diagram:
    """Return beads counterclockwise from the bottom, in the order of a layout's sites."""
    radius = max(0.7 * width / math.sin(math.pi / max(site_count, 2)), 1.3 * width)
    positions = [-1j * cmath.rect(radius, math.tau * i / site_count) for i in range(site_count)]
    circle = svg.draw_disk(0, radius, "none", 1.1)
    return build_bead_diagram(
        positions, width, Figure.from_points([0], [circle], radius + width / 2)
    )


def build_tile_diagram(
    side_count: int, port_count: int, width: float, edge: float | None
) -> Diagram:
    """Return a tile with one triangle for each port of each side, starting at the bottom."""
    site_count = side_count * port_count
    if side_count < 3:
        return build_necklace_diagram(site_count, width).scale_to_spacing(edge)
    default_side = compute_default_side(side_count, port_count, width)
    corners = compute_tile_corners(side_count, edge or default_side)
    boundary_points = [
        a + (b - a) * i / port_count
        for a, b in plane.list_sides(corners)
        for i in range(port_count)
    ]
    triangles: list[Line] = [(0, a, b) for a, b in plane.list_sides(boundary_points)]
    outline = svg.draw_polygons([corners], "none", svg.THICK_STROKE)
    return build_polygon_diagram(
        triangles,
        list(map(_compute_incenter, triangles)),
        outline,
        (edge or default_side) / default_side,
    )


def compute_default_side(side_count: int, port_count: int, width: float) -> float:
    """Return the side length at which a label fits in each triangle of a tile."""
    inradius = max(
        0.55 * width * (1 + 1 / math.sin(math.pi / side_count / port_count)), 1.5 * width
    )
    return 2 * inradius * math.tan(math.pi / side_count)


def compute_tile_corners(side_count: int, side: float) -> Line:
    """Return a regular polygon around the origin, counterclockwise from its base's left end."""
    half = math.pi / side_count
    radius = side / 2 / math.sin(half)
    return [-1j * cmath.rect(radius, (2 * i - 1) * half) for i in range(side_count)]


def build_board_diagram(
    centers: Sequence[complex], width: float, edge: float | None, *, wraps: bool
) -> Diagram:
    """Return a grid of squares. The border is dashed if it `wraps`, as on a torus."""
    default_side = width + 4
    side = edge or default_side
    positions = [side * center for center in centers]
    box = Figure.from_points(positions, [], side / 2 + (3 if wraps else 0))
    border = plane.build_rectangle(box.low, box.high)
    outline = svg.draw_lines([[*border, border[0]]], 1 if wraps else svg.THICK_STROKE, dashed=wraps)
    return build_polygon_diagram(
        [_build_square(position, side) for position in positions],
        positions,
        outline,
        side / default_side,
    )


def build_strip_diagram(site_count: int, width: float, edge: float | None) -> Diagram:
    """Return a box for each site, in reading order, for a group without a layout."""
    default_side = width + 4
    side = edge or default_side
    positions = [
        side * complex(i % STRIP_ROW_LENGTH, -1.25 * (i // STRIP_ROW_LENGTH))
        for i in range(site_count)
    ]
    return build_polygon_diagram(
        [_build_square(position, side) for position in positions],
        positions,
        "",
        side / default_side,
    )


def _compute_incenter(triangle: Line) -> complex:
    a, b, c = triangle
    weights = abs(b - c), abs(c - a), abs(a - b)
    return (weights[0] * a + weights[1] * b + weights[2] * c) / sum(weights)


def _build_square(center: complex, side: float) -> Line:
    return plane.build_rectangle(center - side * (0.5 + 0.5j), center + side * (0.5 + 0.5j))
