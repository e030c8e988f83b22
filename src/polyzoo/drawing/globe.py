"""Draws the vertices and edges of a solid or a cage molecule as a planar map.

The points are projected onto a sphere, which is flattened by the azimuthal equidistant projection:
it preserves distances from the point nearest the viewer. As in a Schlegel diagram, the back face
becomes the exterior and no edges cross. Unlike in one, the center is not crowded, but edges are
curved.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from polyzoo.drawing import plane, svg
from polyzoo.drawing.diagram import Diagram, build_bead_diagram
from polyzoo.drawing.svg import Figure, Line
from polyzoo.linalg import (
    compute_centroid,
    cross_product,
    dot_product_3d,
    normalize_vector,
    scale_vector,
)
from polyzoo.sites.layout import Layout, Point

# The maximum distance between a curve and its polyline approximation, in radians.
CURVE_TOLERANCE = 0.002


@dataclass(frozen=True)
class AzimuthalProjection:
    """Maps directions from the origin to the plane. `eye` points toward the viewer."""

    right: Point
    up: Point
    eye: Point

    @staticmethod
    def from_outer_face(outer_face: Sequence[Point], bottom: Point) -> AzimuthalProjection:
        """Return the projection whose exterior is `outer_face`, with `bottom` below the center."""
        eye = scale_vector(
            normalize_vector(compute_centroid([normalize_vector(corner) for corner in outer_face])),
            -1,
        )
        right = normalize_vector(cross_product(eye, bottom))
        return AzimuthalProjection(right, cross_product(eye, right), eye)

    def project_point(self, point: Point) -> complex:
        lateral = complex(dot_product_3d(point, self.right), dot_product_3d(point, self.up))
        return lateral and lateral / abs(lateral) * math.atan2(
            abs(lateral), dot_product_3d(point, self.eye)
        )

    def project_edge(self, a: Point, b: Point) -> Line:
        """Return the image of an edge, bisected until it is within `CURVE_TOLERANCE`."""
        start, end, midpoint = self.project_point(a), self.project_point(b), compute_midpoint(a, b)
        if abs(self.project_point(midpoint) - (start + end) / 2) < CURVE_TOLERANCE:
            return [start, end]
        return [*self.project_edge(a, midpoint), *self.project_edge(midpoint, b)[1:]]


def compute_midpoint(a: Point, b: Point) -> Point:
    return normalize_vector(compute_centroid([normalize_vector(a), normalize_vector(b)]))


def build_vertex_diagram(layout: Layout, width: float) -> Diagram:
    projection, points = _select_projection(layout), layout.points
    pairs = [(face[i - 1], face[i]) for face in layout.faces for i in range(len(face))]
    arcs = [projection.project_edge(points[a], points[b]) for a, b in pairs if a < b]
    positions = [projection.project_point(points[vertex]) for (vertex,) in layout.sites]
    factor = max(1.4 * width / plane.compute_min_distance(positions), 1.3 * width)
    curves = [[factor * point for point in arc] for arc in arcs]
    backdrop = _build_backdrop(curves, [svg.draw_lines(curves, 1.1)], width)
    return build_bead_diagram([factor * position for position in positions], width, backdrop)


def build_edge_diagram(layout: Layout, width: float, *, labeled: bool) -> Diagram:
    projection, points = _select_projection(layout), layout.points
    ends = [(points[a], points[b]) for a, b in layout.sites]
    midpoints = [projection.project_point(compute_midpoint(a, b)) for a, b in ends]
    corners = list(map(projection.project_point, points))
    factor = max((0.6 * width + 7) / plane.compute_min_distance(midpoints + corners), 1.3 * width)
    curves = [[factor * point for point in projection.project_edge(a, b)] for a, b in ends]
    positions = [factor * midpoint for midpoint in midpoints]
    radius = width / 2 if labeled else 0
    site_painters = [
        partial(_draw_edge, *edge, radius) for edge in zip(curves, positions, strict=True)
    ]
    joints = "".join(svg.draw_disk(factor * corner, 4, svg.FOREGROUND) for corner in corners)
    return Diagram(_build_backdrop(curves, [], width), site_painters, positions, joints)


def _draw_edge(curve: Line, midpoint: complex, radius: float, fill: str) -> str:
    return svg.draw_outlined_line(curve, 4.5, fill, 0.8) + (
        svg.draw_disk(midpoint, radius, fill, 0.8) if radius else ""
    )


def _select_projection(layout: Layout) -> AzimuthalProjection:
    """Make the lowest of the largest faces the exterior, with a horizontal edge at the bottom."""
    faces = ([layout.points[i] for i in face] for face in layout.faces)
    outer_face = min(
        faces, key=lambda outer_face: (-len(outer_face), round(compute_centroid(outer_face)[2], 6))
    )
    return AzimuthalProjection.from_outer_face(
        outer_face, compute_midpoint(outer_face[0], outer_face[1])
    )


def _build_backdrop(curves: Sequence[Line], elements: list[str], width: float) -> Figure:
    return Figure.from_points([point for curve in curves for point in curve], elements, width / 2)
