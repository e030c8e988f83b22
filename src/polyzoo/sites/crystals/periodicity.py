"""The lattice vectors along which a structure repeats: three in bulk, and two in a slab."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from polyzoo.errors import InputError, format_value
from polyzoo.sites.crystals import cells
from polyzoo.sites.crystals.cells import Floats

type Periodicity = tuple[bool, ...]  # a flag for each lattice vector

AXES = "abc"
BULK: Periodicity = (True, True, True)

# In angstroms. An empty layer this thick is vacuum: twice the spacing of a layered crystal.
MIN_VACUUM = 7.0
# A non-periodic vector that leaves less is replaced by one that leaves this, since only a vacuum
# marks such a vector in a POSCAR or a CIF.
ADDED_VACUUM = 15.0


def parse_pbc(value: Any) -> Periodicity:
    """Parse letters such as `"ab"`, `"none"`, flags such as `"T T F"`, or three booleans."""
    if isinstance(value, bool | np.bool_):
        return (bool(value),) * 3
    if isinstance(value, str):
        letters = re.sub(r"[\s,]", "", value.lower()).replace("true", "t").replace("false", "f")
        if re.fullmatch("[tf]{3}", letters):
            return tuple(letter == "t" for letter in letters)
        if letters == "none":
            return (False,) * 3
        if letters and set(letters) <= set(AXES):
            return tuple(axis in letters for axis in AXES)
    elif isinstance(value, Iterable):
        flags = list(value)
        if len(flags) == 3 and all(np.isscalar(flag) and flag in (0, 1) for flag in flags):
            return tuple(map(bool, flags))
    raise InputError(
        f"pbc must name the periodic lattice vectors, such as ab or abc, got {format_value(value)}"
    )


def format_pbc(periodic: Periodicity) -> str:
    return "".join(axis for axis, flag in zip(AXES, periodic, strict=True) if flag) or "none"


def infer_periodicity(cell: Floats, points: Floats) -> Periodicity:
    """Return which vectors of a three-dimensional cell cross no vacuum."""
    inverse = np.linalg.inv(cell)
    axes = zip((points @ inverse).T, 1 / np.linalg.norm(inverse, axis=0), strict=True)
    periodic = tuple(_find_vacuum(coordinates, height) is None for coordinates, height in axes)
    # A single position in a large cell is a lattice, not a cluster.
    return periodic if any(periodic) or np.ptp(points, axis=0).any() else BULK


def place_in_cell(
    cell: Floats, points: Floats, periodic: Periodicity | None
) -> tuple[Floats, Floats, Periodicity]:
    """Return a three-dimensional cell, the fractional positions in it, and the periodicity.

    If `periodic` is None, the vectors that cross no vacuum are periodic. Along the other vectors
    the positions are contiguous, even if the file wraps them around the boundary of the cell.
    """
    if periodic is None or periodic == BULK or not cells.is_flat(cell):
        cells.validate_cell(cell)
        positions = points @ np.linalg.inv(cell)
        heights = 1 / np.linalg.norm(np.linalg.inv(cell), axis=0)
        vacuums = [_find_vacuum(positions[:, axis], heights[axis]) for axis in range(3)]
        periodic = periodic or infer_periodicity(cell, points)
        for axis, vacuum in enumerate(vacuums):
            if vacuum is not None and not periodic[axis]:
                positions[:, axis] = _unwrap_coordinates(positions[:, axis], vacuum)
        gaps = (1 - np.ptp(positions, axis=0)) * heights
        if (gaps[np.logical_not(periodic)] >= MIN_VACUUM).all():
            return cell, positions, periodic
        points = positions @ cell
    cell = pad_cell(cell, periodic, points, ADDED_VACUUM)
    cells.validate_cell(cell)
    return cell, points @ np.linalg.inv(cell), periodic


def pad_cell(cell: Floats, periodic: Periodicity, points: Floats, vacuum: float) -> Floats:
    """Return the cell with its non-periodic vectors perpendicular to all others.

    Each leaves a gap of `vacuum` between the images of the Cartesian `points`.
    """
    open_axes = np.flatnonzero(np.logical_not(periodic))
    padded: Floats = cell * np.array(periodic)[:, None]
    if len(open_axes):
        normals = np.linalg.svd(padded)[2][-len(open_axes) :]
        padded[open_axes] = normals * (np.ptp(points @ normals.T, axis=0) + vacuum)[:, None]
        padded[open_axes[-1]] *= -1 if np.linalg.det(padded) < 0 else 1
    return padded + 0.0


def isolate_cell(cell: Floats, periodic: Periodicity, points: Floats) -> Floats:
    """Return a padded cell so long that no symmetry mixes periodic and non-periodic vectors."""
    size = np.linalg.norm(cell, axis=1) @ periodic + np.linalg.norm(np.ptp(points, axis=0))
    return pad_cell(cell, periodic, points, 2 * size + ADDED_VACUUM)


def reduce_cell(cell: Floats, periodic: Periodicity) -> Floats:
    """Return the cell with the shortest periodic vectors that span the same lattice."""
    reduced: Floats = (
        cells.compute_reduction_matrix(isolate_cell(cell, periodic, np.zeros((1, 3)))) @ cell
    )
    return reduced


def is_within_periodic_axes(matrix: Iterable[Iterable[int]], periodic: Periodicity) -> bool:
    """Return whether a supercell `matrix` leaves every non-periodic vector unchanged."""
    involves_open_axis = ~np.outer(periodic, periodic)
    return bool((np.abs(np.array(matrix)) == np.eye(3))[involves_open_axis].all())


def _find_vacuum(coordinates: Floats, height: float) -> float | None:
    """Return the fractional center of the empty layer along an axis, if there is exactly one.

    Several empty layers mean a crystal whose guest atoms are missing from the file.
    """
    levels = np.sort(coordinates % 1)
    gaps = np.diff(levels, append=levels[0] + 1)
    (wide,) = np.nonzero(gaps * height >= MIN_VACUUM)
    return float(levels[wide[0]] + gaps[wide[0]] / 2) if len(wide) == 1 else None


def _unwrap_coordinates(coordinates: Floats, vacuum: float) -> Floats:
    """Shift coordinates by integers so that none is separated from the rest by `vacuum`."""
    contiguous = coordinates - np.floor(coordinates - vacuum)
    unwrapped: Floats = contiguous - np.floor(contiguous.mean().round(9))
    return unwrapped
