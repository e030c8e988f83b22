"""Draws shapes of any dimension as ball-and-stick models."""

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import combinations

from polyzoo.drawing import svg
from polyzoo.drawing.colors import tint_fill
from polyzoo.drawing.style import Style
from polyzoo.drawing.svg import Figure
from polyzoo.lattices import Cell, Lattice
from polyzoo.linalg import Vector, scale_vector, subtract_vectors, transform_vector

type View = tuple[Vector, Vector, Vector]  # the directions right, up, and toward the viewer

BOND_LENGTH = 44
BALL_RADIUS = 8.5
STICK_WIDTH = 3.2
STICK_FILL = "#d5d8dc"
# Comparing views takes quadratic time, and no view of a larger shape is free of overlap.
MAX_COMPARED_CELLS = 24


def draw_figure(lattice: Lattice, cells: Sequence[Cell], style: Style) -> Figure:
    radius = max(BALL_RADIUS, style.label_width / 2 + 3)
    shortest = min(
        math.hypot(*vector) for bonds in lattice.pattern.bond_vectors for vector in bonds
    )
    length = max(BOND_LENGTH, 6.5 * radius if style.label_width else 0)
    unit = length / shortest * (0.75 if lattice.dimension < 3 else 1)
    centers = [scale_vector(lattice.center(cell), unit) for cell in cells]
    index_by_cell = {cell: i for i, cell in enumerate(cells)}
    bonds = [
        (i, index_by_cell[neighbor])
        for cell, i in index_by_cell.items()
        for neighbor in lattice.neighbors(cell)
        if index_by_cell.get(neighbor, -1) > i
    ]
    view = _select_clearest_view(centers, bonds)
    points = [transform_vector(view, center) for center in centers]
    layers = [_draw_stick(points[i], points[j], radius, style) for i, j in bonds]
    fills = style.compute_site_fills(lattice)
    for cell, (x, y, depth) in zip(cells, points, strict=True):
        position, fill = complex(x, y), fills[lattice.get_site(cell)]
        ball = svg.draw_disk(position, radius, fill, 1.2) + style.draw_label(cell, position, fill)
        if lattice.dimension > 2 and not style.label_width:
            ball += svg.draw_disk(
                position + radius * (-0.3 + 0.33j), 0.28 * radius, tint_fill(fill, 0.65)
            )
        layers.append((depth + 0.01, ball))
    layers.sort(key=lambda layer: round(layer[0], 4))
    positions = [complex(x, y) for x, y, _ in points]
    ball_figure = Figure.from_points(positions, (element for _, element in layers), radius)
    return ball_figure.scale_by(style.edge / (unit * shortest)) if style.edge else ball_figure


def build_orthographic_view(azimuth: float, elevation: float) -> View:
    """Return the view with z up, rotated from the front by `azimuth` and `elevation` degrees."""
    azimuth_rotation, elevation_rotation = (
        cmath.rect(1, math.radians(angle)) for angle in (azimuth, elevation)
    )
    up = (
        -azimuth_rotation.imag * elevation_rotation.imag,
        azimuth_rotation.real * elevation_rotation.imag,
        elevation_rotation.real,
    )
    eye = (
        azimuth_rotation.imag * elevation_rotation.real,
        -azimuth_rotation.real * elevation_rotation.real,
        elevation_rotation.imag,
    )
    return (azimuth_rotation.real, azimuth_rotation.imag, 0), up, eye


def _draw_stick(a: Vector, b: Vector, radius: float, style: Style) -> tuple[float, str]:
    """Return a stick's depth and SVG.

    It runs from the farther ball's surface to behind the other.
    """
    far, near = sorted([a, b], key=lambda point: round(point[2], 4))
    x, y, _ = scale_vector(subtract_vectors(near, far), radius / math.dist(a, b))
    ends = complex(*far[:2]) + complex(x, y), complex(*near[:2])
    depth = -math.inf if style.label_width else (a[2] + b[2]) / 2  # behind all labels
    return depth, svg.draw_outlined_line(ends, STICK_WIDTH, STICK_FILL, 0.9)


def _select_clearest_view(centers: list[Vector], bonds: list[tuple[int, int]]) -> View:
    views = list(_generate_views(len(centers[0])))
    if len(views) == 1 or len(centers) > MAX_COMPARED_CELLS:
        return views[0]

    def compute_overlap_score(view: View) -> float:
        positions = [
            complex(*transform_vector(view[:2], center)) / BOND_LENGTH for center in centers
        ]
        gaps = [a - b for a, b in combinations(positions, 2)]
        gaps += [
            2 * position - positions[i] - positions[j]
            for i, j in bonds
            for k, position in enumerate(positions)
            if k != i and k != j
        ]
        return round(sum(1 / (0.01 + abs(gap) ** 4) for gap in gaps), 6)

    return min(views, key=compute_overlap_score)


def _generate_views(dimension: int) -> Iterator[View]:
    """Yield candidate views. Those of solids are similar, so that orientations can be compared."""
    if dimension < 3:
        yield (1, 0), (0, 1), (0, 0)
    elif dimension == 3:
        yield from (
            build_orthographic_view(azimuth, elevation)
            for azimuth in (20, 10, 30, -20)
            for elevation in (16, 8, 26)
        )
    else:
        # Each axis gets its own direction. Unequal lengths make different sums of axes distinct.
        axes = [cmath.rect(1.3 - 0.07 * i, math.pi * i / dimension) for i in range(dimension)]
        depths = tuple(-0.4 * (i % 2) - 0.01 * i for i in range(dimension))
        yield tuple(axis.real for axis in axes), tuple(axis.imag for axis in axes), depths
