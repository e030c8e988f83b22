"""Draws polycubes in a shaded isometric projection.

Seen along its diagonal, a cube covers six triangles of one triangular grid. Keeping the nearest
cube for each triangle removes what is hidden exactly, so nothing is drawn over anything else.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from polyzoo.drawing import svg
from polyzoo.drawing.colors import tint_fill
from polyzoo.drawing.style import CELL_SIZE, Style
from polyzoo.drawing.svg import Figure, Line, Segment
from polyzoo.lattices import Cell, Lattice

type Node = tuple[int, int]  # the corner (x, y, z) projects to (x - z, y - z)
type Face = tuple[Cell, int]  # a cube, and the axis normal to the face

# x runs to the lower left, y to the lower right, and z up.
X, Y = complex(-math.sqrt(3), -1) / 2, complex(math.sqrt(3), -1) / 2
SHADES = (0, -0.22, 0.45)

# The corners of a cube's projected hexagon, and the face axis between each corner and the next.
HEXAGON_CORNERS = ((1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1), (0, -1))
AXES = (0, 1, 1, 2, 2, 0)
WEDGES = [(HEXAGON_CORNERS[i], HEXAGON_CORNERS[(i + 1) % 6], AXES[i]) for i in range(6)]


def draw_figure(lattice: Lattice, cells: Sequence[Cell], style: Style) -> Figure:
    cubes = _select_rotation(cells) if style.may_rotate else list(cells)
    unit = style.edge or max(0.9 * CELL_SIZE, style.label_width + 4)
    floors: list[Line] = []
    if style.label_width or _score_visibility(cubes)[0] == 0:
        cubes, floors = _separate_layers(cubes, unit)
    fills = [tint_fill(style.compute_site_fills(lattice)[0], shade) for shade in SHADES]
    triangles: dict[int, list[Line]] = defaultdict(list)
    faces_at: dict[tuple[Node, Node], Face] = {}
    for nodes, face in _generate_visible_triangles(cubes):
        triangles[face[1]].append([_project_point(*node, 0, unit) for node in nodes])
        faces_at.update({(nodes[i - 1], nodes[i]): face for i in range(3)})
    seams, edges = _classify_segments(faces_at, unit)
    elements = [svg.draw_lines(floors, svg.THIN_STROKE, "#80858c", dashed=True)]
    elements += [svg.draw_polygons(polygons, fills[axis]) for axis, polygons in triangles.items()]
    elements += [svg.draw_lines(seams, svg.THIN_STROKE, tint_fill(style.fill, -0.45))]
    elements += [svg.draw_lines(svg.join_segments(edges), 0.85 * svg.THICK_STROKE)]
    for cell, (x, y, z) in zip(cells, cubes, strict=True):
        elements.append(style.draw_label(cell, _project_point(x - 0.5, y - 0.5, z, unit), fills[2]))
    return Figure.from_points([point for line in [*edges, *floors] for point in line], elements)


def _project_point(x: float, y: float, z: float, unit: float) -> complex:
    return unit * ((x - z) * X + (y - z) * Y)


def _find_nearest_cubes(cubes: Sequence[Cell]) -> dict[Node, tuple[Cell, int]]:
    """Map each triangle, keyed by the sum of its nodes, to the front cube and its wedge index."""
    sums = [(a[0] + b[0], a[1] + b[1]) for a, b, _ in WEDGES]
    return {
        (3 * (cube[0] - cube[2]) + u, 3 * (cube[1] - cube[2]) + v): (cube, wedge)
        for cube in sorted(cubes, key=sum)
        for wedge, (u, v) in enumerate(sums)
    }


def _generate_visible_triangles(cubes: Sequence[Cell]) -> Iterator[tuple[list[Node], Face]]:
    for (x, y, z), wedge in _find_nearest_cubes(cubes).values():
        a, b, axis = WEDGES[wedge]
        yield [(x - z + u, y - z + v) for u, v in ((0, 0), a, b)], ((x, y, z), axis)


def _classify_segments(
    faces_at: dict[tuple[Node, Node], Face], unit: float
) -> tuple[list[Segment], list[Segment]]:
    """Return the seams between coplanar faces, and the true edges."""
    seams: list[Segment] = []
    edges: list[Segment] = []
    for (a, b), face in faces_at.items():
        other = faces_at.get((b, a))
        if other is None or (a < b and other != face):
            cube, axis = face
            is_coplanar = other is not None and other[1] == axis and other[0][axis] == cube[axis]
            (seams if is_coplanar else edges).append(
                (_project_point(*a, 0, unit), _project_point(*b, 0, unit))
            )
    return seams, edges


def _score_visibility(cubes: Sequence[Cell]) -> tuple[int, int]:
    """Score a view: (minimum visible triangles of a cube, up to 2; minus the half-hidden faces)."""
    visible = _find_nearest_cubes(cubes).values()
    triangle_counts = Counter(cube for cube, _ in visible)
    face_triangle_counts = Counter((cube, AXES[wedge]) for cube, wedge in visible)
    return min(2, *(triangle_counts[cube] for cube in cubes)), -list(
        face_triangle_counts.values()
    ).count(1)


def _select_rotation(cells: Sequence[Cell]) -> list[Cell]:
    """Return the rotation with the best visibility, and among those the lowest center of mass."""
    views: list[list[Cell]] = [
        [(a * x, b * y, c * z) if a * b * c > 0 else (b * y, a * x, c * z) for x, y, z in cells]
        for a, b, c in product((1, -1), repeat=3)
    ]
    scores = list(map(_score_visibility, views))
    # A rotation about the line of sight does not change visibility.
    rotations: Iterator[list[Cell]] = (
        [(cube[up - 2], cube[up - 1], cube[up]) for cube in view]
        for view, score in zip(views, scores, strict=True)
        if score == max(scores)
        for up in (2, 0, 1)
    )
    return min(rotations, key=_compute_total_height)


def _compute_total_height(cubes: Sequence[Cell]) -> int:
    heights = [z for _, _, z in cubes]
    return sum(heights) - len(heights) * min(heights)


def _separate_layers(cubes: Sequence[Cell], unit: float) -> tuple[list[Cell], list[Line]]:
    """Raise the layers until none hides another. Return the cubes and each layer's floor."""
    xs, ys, zs = zip(*cubes, strict=True)
    left, right, back, front = min(xs) - 1, max(xs), min(ys) - 1, max(ys)
    layer_pitch = 2 + min(right - left, front - back)
    corners = [(left, back), (right, back), (right, front), (left, front), (left, back)]
    levels = sorted(set(zs)) if len(set(zs)) > 1 else []
    floors: list[Line] = [
        [_project_point(x, y, z * layer_pitch - 1, unit) for x, y in corners] for z in levels
    ]
    return [(x, y, z * layer_pitch) for x, y, z in cubes], floors
