"""Draws points in space, such as a molecule's atoms, so that no site hides another."""

import math
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from polyzoo.drawing import plane, svg
from polyzoo.drawing.balls import View, build_orthographic_view
from polyzoo.drawing.diagram import Diagram, build_bead_diagram
from polyzoo.drawing.globe import AzimuthalProjection
from polyzoo.drawing.svg import Figure, Line
from polyzoo.sites.layout import Layout, Point

type Array = NDArray[Any]
type Bond = tuple[int, int]

BOND_CANDIDATE_COUNT = 12
MIN_CAGE_ATOMS = 12
BACKDROP_COLOR = "#6b7078"


def build_molecule_diagram(layout: Layout, width: float) -> Diagram:
    points = _align_principal_axes(np.array(layout.points, float))
    bonds = list(_find_bonds(points))
    positions, curves = (_project_cage if _is_cage(points) else _project_orthographically)(
        points, bonds
    )
    factor = 1.7 * width / plane.compute_min_distance(positions)
    positions = [factor * position for position in positions]
    curves = [[factor * point for point in curve] for curve in curves]
    elements = [svg.draw_lines(curves, 1.3, BACKDROP_COLOR)]
    colored = [atom for (atom,) in layout.sites]
    for atom in sorted(set(range(len(positions))).difference(colored)):
        elements.append(svg.draw_disk(positions[atom], 7.5, svg.BACKGROUND))
        elements.append(svg.draw_text(positions[atom], layout.elements[atom], BACKDROP_COLOR))
    extent_points = positions + [point for curve in curves for point in curve]
    backdrop = Figure.from_points(extent_points, elements, width / 2)
    return build_bead_diagram([positions[atom] for atom in colored], width, backdrop)


def _align_principal_axes(points: Array) -> Array:
    """Return `points` centered and rotated to be widest along x and thinnest along z."""
    points = points - points.mean(axis=0)
    axes = np.linalg.eigh(points.T @ points)[1][:, ::-1]
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    return cast(Array, points @ axes)


def _find_bonds(points: Array) -> Iterator[Bond]:
    """Yield the pairs with no third point nearer to both (Toussaint's relative neighborhood graph).

    This finds the bonds of most molecules without their elements or their unit of length.
    """
    for i, point in enumerate(points):
        distances = np.linalg.norm(points - point, axis=1)
        neighbors = np.argsort(distances, kind="stable")[1 : BOND_CANDIDATE_COUNT + 1]
        neighbor_distances = np.linalg.norm(points[neighbors, None] - points[neighbors], axis=2)
        detours = np.maximum(neighbor_distances, distances[neighbors]).min(axis=1, initial=np.inf)
        yield from ((i, int(j)) for j in neighbors[detours > 0.95 * distances[neighbors]] if i < j)


def _is_cage(points: Array) -> bool:
    radii, spread = np.linalg.norm(points, axis=1), points.std(axis=0)
    is_hollow = radii.min() > 0.75 * radii.max() and spread[2] > 0.5 * spread[0]
    return len(points) >= MIN_CAGE_ATOMS and bool(is_hollow)


def _project_cage(points: Array, bonds: list[Bond]) -> tuple[list[complex], list[Line]]:
    """Return the positions and bond curves of a cage, whose widest opening is the exterior."""
    directions = points / np.linalg.norm(points, axis=1, keepdims=True)
    eyes = (sign * np.array(view[2]) for view in _generate_views(6) for sign in (1, -1))
    opening = min(eyes, key=lambda eye: (directions @ eye).max())
    distances = np.linalg.norm(directions - opening, axis=1)
    atoms = [cast(Point, tuple(point)) for point in points.tolist()]
    outer_face = [atoms[i] for i in np.flatnonzero(distances < 1.5 * distances.min())]
    projection = AzimuthalProjection.from_outer_face(outer_face, outer_face[0])
    positions = list(map(projection.project_point, atoms))
    if plane.compute_min_distance(positions) < 0.2 / math.sqrt(len(atoms)):  # two atoms overlap
        return _project_orthographically(points, bonds)
    return positions, [projection.project_edge(atoms[i], atoms[j]) for i, j in bonds]


def _project_orthographically(points: Array, bonds: list[Bond]) -> tuple[list[complex], list[Line]]:
    """Return the positions and bonds in the view that maximizes the minimum distance.

    A flat molecule is viewed from above.
    """
    views = _generate_views(11 if len(points) <= 500 else 43)  # coarser for a large molecule
    images = ((points @ np.array(view[:2]).T @ [1, 1j]).tolist() for view in views)
    positions: list[complex] = (points[:, :2] @ [1, 1j]).tolist()
    clearance = 1.05 * plane.compute_min_distance(positions)
    for image in images:
        if (distance := plane.compute_min_distance(image)) > clearance:
            positions, clearance = image, distance
    return positions, [(positions[i], positions[j]) for i, j in bonds]


def _generate_views(step: int) -> Iterator[View]:
    return (
        build_orthographic_view(azimuth, elevation)
        for elevation in range(3, 90, step)
        for azimuth in range(1, 360, step)
    )
