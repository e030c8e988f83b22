"""Draws the net of a solid: its faces unfolded into the plane, seen from outside."""

import math

from polyzoo.drawing import plane, svg
from polyzoo.drawing.diagram import Diagram, build_polygon_diagram
from polyzoo.drawing.svg import Figure, Line
from polyzoo.linalg import (
    compute_centroid,
    cross_product,
    dot_product_3d,
    normalize_vector,
    subtract_vectors,
)
from polyzoo.sites.layout import Layout, Point

type FlatFace = dict[int, complex]  # the position of each vertex of a face, counterclockwise
type Edge = tuple[int, int]


def build_net_diagram(layout: Layout, width: float, edge: float | None) -> Diagram:
    faces = unfold_faces(layout)
    polygons = [list(face.values()) for face in faces]
    default_factor = (width + 4) / (
        2
        * min(
            plane.compute_signed_distance(polygon, plane.compute_mean(polygon))
            for polygon in polygons
        )
    )
    shortest = min(abs(b - a) for polygon in polygons for a, b in plane.list_sides(polygon))
    factor = edge / shortest if edge else default_factor
    polygons = [[factor * corner for corner in polygon] for polygon in polygons]
    segments = {
        (a, b): (factor * face[a], factor * face[b]) for face in faces for a, b in _list_edges(face)
    }
    cuts = [
        ends for (a, b), ends in segments.items() if not _is_same_line(ends, segments[b, a][::-1])
    ]
    outline = svg.draw_lines(svg.join_segments(cuts), svg.THICK_STROKE)
    return build_polygon_diagram(
        polygons, list(map(plane.compute_mean, polygons)), outline, factor / default_factor
    )


def unfold_faces(layout: Layout) -> list[FlatFace]:
    """Return the most compact net. A cube, or a solid with two poles, is unfolded upright."""
    first = [layout.points[vertex] for vertex in layout.sites[0]]
    axes: list[Point] = [(0, 0, 1), compute_centroid(first), first[0]]
    lengths = {
        round(math.dist(*(layout.points[v] for v in edge)), 6)
        for edge in _map_edges_to_faces(layout)
    }
    if len(lengths) > 1 or len(layout.sites) == 6:
        del axes[1:]
    return min((_unfold_around_axis(layout, axis) for axis in axes), key=_compute_net_cost)


def _map_edges_to_faces(layout: Layout) -> dict[Edge, int]:
    return {edge: i for i, face in enumerate(layout.sites) for edge in _list_edges(face)}


def _unfold_around_axis(layout: Layout, axis: Point) -> list[FlatFace]:
    """Unfold the belt of faces around `axis`, and attach the other faces breadth first."""
    faces = [_flatten_face(layout, site, axis) for site in layout.sites]
    face_by_edge = _map_edges_to_faces(layout)
    heights = [dot_product_3d(point, axis) for point in layout.points]
    equator_edges = {(a, b) for a, b in face_by_edge if heights[a] * heights[b] < -1e-12}
    order = [min((face_by_edge[edge] for edge in equator_edges), default=0)]
    placed = set(order)
    for shared_edges in (equator_edges, face_by_edge):
        for i in order:
            for j, a, b in sorted((face_by_edge[b, a], a, b) for a, b in _list_edges(faces[i])):
                if j not in placed and (a, b) in shared_edges:
                    faces[j] = _attach_face(faces[j], faces[i], a, b)
                    placed.add(j)
                    order.append(j)
    return faces


def _attach_face(face: FlatFace, base: FlatFace, a: int, b: int) -> FlatFace:
    rotation = (base[b] - base[a]) / (face[b] - face[a])
    return {vertex: base[a] + rotation * (point - face[a]) for vertex, point in face.items()}


def _is_same_line(first: Line, second: Line) -> bool:
    return all(abs(a - b) < 0.01 for a, b in zip(first, second, strict=True))


def _flatten_face(layout: Layout, face: tuple[int, ...], axis: Point) -> FlatFace:
    """Return `face` in its own plane, with `axis` pointing up, or else an edge at the bottom."""
    points = layout.points
    first, second, third = (points[face[i * len(face) // 3]] for i in range(3))
    normal = normalize_vector(
        cross_product(subtract_vectors(second, first), subtract_vectors(third, first))
    )
    horizontal = cross_product(axis, normal)
    right = normalize_vector(
        horizontal if math.hypot(*horizontal) > 1e-6 else subtract_vectors(points[face[1]], first)
    )
    up = cross_product(normal, right)
    return {
        v: complex(dot_product_3d(points[v], right), dot_product_3d(points[v], up)) for v in face
    }


def _list_edges(face: FlatFace | tuple[int, ...]) -> list[Edge]:
    vertices = list(face)
    return list(zip(vertices, vertices[1:] + vertices[:1], strict=True))


def _compute_net_cost(faces: list[FlatFace]) -> float:
    """Return the logarithm of a net's bounding area, with height weighted more than width."""
    box = Figure.from_points([corner for face in faces for corner in face.values()], [])
    return round(math.log(box.width * box.height**1.5), 4)
