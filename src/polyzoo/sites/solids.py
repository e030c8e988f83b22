"""Builds the named solids: the uniform ones by Wythoff's construction, and the axial series.

Site numbers derive from the order and the rounding of these coordinates, and are stored data. In
particular, `dot_product_3d` must not be replaced by `dot_product`.
"""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

from polyzoo.groups.orbits import compute_orbit
from polyzoo.linalg import (
    cross_product,
    dot_product_3d,
    normalize_vector,
    scale_vector,
    sum_vectors,
)
from polyzoo.sites.layout import Point

type Face = tuple[int, ...]
type Mirrors = tuple[Point, Point, Point]
# An isometry, as the unit normals of successive reflections in planes through the origin.
type ReflectionProduct = tuple[Point, ...]


class Solid(NamedTuple):
    """A convex solid around the origin. Faces run counterclockwise as seen from outside."""

    vertices: list[Point]
    faces: list[Face]
    rotations: list[ReflectionProduct]  # generators of the rotation group
    mirrors: list[ReflectionProduct]  # further generators of the full group


GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
TETRAHEDRAL = (
    normalize_vector((1, -1, 0)),
    normalize_vector((0, 1, -1)),
    normalize_vector((-1, -1, 0)),
)
OCTAHEDRAL = (
    normalize_vector((0, 0, 1)),
    normalize_vector((0, 1, -1)),
    normalize_vector((1, -1, 0)),
)
ICOSAHEDRAL = (
    normalize_vector((1, 0, 0)),
    normalize_vector((-GOLDEN_RATIO, -1, 1 / GOLDEN_RATIO)),
    normalize_vector((0, 1, 0)),
)

# Wythoff's construction: three mirrors, and one vertex's distance to each. None denotes a snub.
UNIFORM: dict[str, tuple[Mirrors, Point | None]] = {
    "tetrahedron": (TETRAHEDRAL, (1, 0, 0)),
    "cube": (OCTAHEDRAL, (1, 0, 0)),
    "octahedron": (OCTAHEDRAL, (0, 0, 1)),
    "dodecahedron": (ICOSAHEDRAL, (1, 0, 0)),
    "icosahedron": (ICOSAHEDRAL, (0, 0, 1)),
    "truncated-tetrahedron": (TETRAHEDRAL, (1, 1, 0)),
    "cuboctahedron": (OCTAHEDRAL, (0, 1, 0)),
    "truncated-cube": (OCTAHEDRAL, (1, 1, 0)),
    "truncated-octahedron": (OCTAHEDRAL, (0, 1, 1)),
    "rhombicuboctahedron": (OCTAHEDRAL, (1, 0, 1)),
    "truncated-cuboctahedron": (OCTAHEDRAL, (1, 1, 1)),
    "snub-cube": (OCTAHEDRAL, None),
    "icosidodecahedron": (ICOSAHEDRAL, (0, 1, 0)),
    "truncated-dodecahedron": (ICOSAHEDRAL, (1, 1, 0)),
    "truncated-icosahedron": (ICOSAHEDRAL, (0, 1, 1)),
    "rhombicosidodecahedron": (ICOSAHEDRAL, (1, 0, 1)),
    "truncated-icosidodecahedron": (ICOSAHEDRAL, (1, 1, 1)),
    "snub-dodecahedron": (ICOSAHEDRAL, None),
}


def get_cylinder_point(turns: float, height: float = 0) -> Point:
    """Return a point at distance 1 from the z axis, `turns` counterclockwise from the front."""
    return math.sin(math.tau * turns), -math.cos(math.tau * turns), height


def apply_reflections(point: Point, normals: ReflectionProduct) -> Point:
    for normal in normals:
        point = sum_vectors([point, scale_vector(normal, -2 * dot_product_3d(point, normal))])
    return point


def round_point(point: Point) -> Point:
    """Return a key that is equal for points that differ only by rounding errors."""
    return round(point[0], 6), round(point[1], 6), round(point[2], 6)


def build_uniform_solid(name: str) -> Solid:
    """Return a Platonic or Archimedean solid, with its vertices on the unit sphere."""
    (a, b, c), distances = UNIFORM[name]
    rotations: list[ReflectionProduct] = [(a, b), (b, c)]
    mirrors: list[ReflectionProduct] = [(a,)] if distances else []
    corners = cross_product(b, c), cross_product(c, a), cross_product(a, b)
    seed = normalize_vector(
        sum_vectors(
            map(scale_vector, corners, distances or _compute_snub_distances(-dot_product_3d(a, b)))
        )
    )
    vertices = _compute_vertex_orbit(seed, rotations + mirrors)
    return Solid(vertices, _trace_faces(vertices), rotations, mirrors)


def build_prism(n: int) -> Solid:
    """Return an n-gonal prism. Its sides are never square, so `prism4` is not a cube."""
    half_height = 1.5 * math.sin(math.pi / n)
    vertices = [get_cylinder_point(i / n, z) for z in (half_height, -half_height) for i in range(n)]
    sides: list[Face] = [(i, n + i, n + (i + 1) % n, (i + 1) % n) for i in range(n)]
    return _add_caps(vertices, sides)


def build_antiprism(n: int) -> Solid:
    """Return an antiprism. Its sides are never equilateral, so `antiprism3` is not regular."""
    half_height = 1.25 * math.sin(math.pi / n)
    vertices = [get_cylinder_point(i / n, half_height) for i in range(n)]
    vertices += [get_cylinder_point((i + 0.5) / n, -half_height) for i in range(n)]
    sides: list[Face] = [(i, n + i, (i + 1) % n) for i in range(n)]
    sides += [(n + i, n + (i + 1) % n, (i + 1) % n) for i in range(n)]
    return _add_caps(vertices, sides)


def build_dual(solid: Solid) -> Solid:
    """Return the dual solid, with a vertex for each face and a face for each vertex."""
    vertices = []
    for face in solid.faces:
        a, b, c = (solid.vertices[face[i * len(face) // 3]] for i in range(3))
        normal = sum_vectors([cross_product(a, b), cross_product(b, c), cross_product(c, a)])
        vertices.append(scale_vector(normal, 1 / dot_product_3d(normal, a)))
    incident_faces: list[list[int]] = [[] for _ in solid.vertices]
    for face_index, face in enumerate(solid.faces):
        for corner in face:
            incident_faces[corner].append(face_index)
    faces = [
        _sort_counterclockwise(vertices, corners, axis)
        for corners, axis in zip(incident_faces, solid.vertices, strict=True)
    ]
    return Solid(vertices, faces, solid.rotations, solid.mirrors)


SERIES: dict[str, Callable[[int], Solid]] = {
    "prism": build_prism,
    "antiprism": build_antiprism,
    "bipyramid": lambda n: build_dual(build_prism(n)),
    "trapezohedron": lambda n: build_dual(build_antiprism(n)),
}


def _add_caps(vertices: list[Point], sides: list[Face]) -> Solid:
    """Close a band between two rings of n vertices, the upper one first, with two n-gons."""
    n = len(vertices) // 2
    caps = [tuple(range(n)), tuple(range(2 * n - 1, n - 1, -1))]
    mirror, next_mirror = get_cylinder_point(0.25), get_cylinder_point(0.25 + 0.5 / n)
    # A half turn about a horizontal axis swaps the first vertices of the two rings.
    axis = normalize_vector(sum_vectors([vertices[0], vertices[n]]))
    up: Point = (0, 0, 1)
    rotations: list[ReflectionProduct] = [(mirror, next_mirror), (up, cross_product(up, axis))]
    return Solid(vertices, caps + sides, rotations, [(mirror,)])


def _compute_snub_distances(cosine: float) -> Point:
    """Return the mirror distances at which the three rotations displace a point equally."""
    first = third = 1.0
    for _ in range(60):
        third = math.sqrt(1 + 2 * first * cosine)
        first = math.sqrt(1 + third)
    return first, 1, third


def _compute_vertex_orbit(seed: Point, isometries: Sequence[ReflectionProduct]) -> list[Point]:
    return compute_orbit(
        seed,
        lambda point: [apply_reflections(point, isometry) for isometry in isometries],
        round_point,
    )


def _trace_faces(vertices: list[Point]) -> list[Face]:
    """Return the faces of a solid whose edges join nearest vertices, by always turning left."""
    edge_length = min(math.dist(vertices[0], other) for other in vertices[1:])
    neighbors: list[list[int]] = [[] for _ in vertices]
    for i, j in combinations(range(len(vertices)), 2):
        if math.dist(vertices[i], vertices[j]) < 1.001 * edge_length:
            neighbors[i].append(j)
            neighbors[j].append(i)
    next_vertex = {}
    for i, vertex in enumerate(vertices):
        ring = _sort_counterclockwise(vertices, neighbors[i], vertex)
        next_vertex.update({(ring[k], i): ring[k - 1] for k in range(len(ring))})
    faces = []
    while next_vertex:
        face = list(next(iter(next_vertex)))
        while (face[-2], face[-1]) in next_vertex:
            face.append(next_vertex.pop((face[-2], face[-1])))
        faces.append(tuple(face[:-2]))
    return faces


def _sort_counterclockwise(points: Sequence[Point], indices: Sequence[int], axis: Point) -> Face:
    """Sort `indices` into `points` counterclockwise around `axis`, which faces the viewer."""
    across = normalize_vector(cross_product(axis, points[indices[0]]))
    along = normalize_vector(cross_product(across, axis))
    return tuple(
        sorted(
            indices,
            key=lambda i: math.atan2(
                dot_product_3d(points[i], across), dot_product_3d(points[i], along)
            ),
        )
    )
