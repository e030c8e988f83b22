"""Finds the symmetry operations of a primitive cell, for each number of periodic vectors.

spglib handles bulk crystals, and slabs in a tall cell. Wires and clusters can have rotations of any
order, which no space group has, so they have their own searches.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from polyzoo.errors import InputError, import_optional
from polyzoo.groups.kernels.permutation_group import PermutationGroup
from polyzoo.sites.crystals import cells
from polyzoo.sites.crystals.cells import Floats, Integers
from polyzoo.sites.crystals.periodicity import Periodicity
from polyzoo.sites.mobility import Mobility, validate_isotropic
from polyzoo.sites.point_symmetry import PointSet
from polyzoo.sites.points import MAX_FAILED_WORK

# The entries of two projectors match within this, since a cell is symmetric only approximately.
PROJECTOR_TOLERANCE = 0.02
DENSITY_RADIUS = 3.5  # in angstroms; it includes the first shell of neighbors


class PrimitiveCell(NamedTuple):
    """A cell whose non-periodic vectors are perpendicular to all others, and its positions."""

    cell: Floats
    periodic: Periodicity
    positions: Floats
    types: Integers
    mobilities: list[Mobility | None]


class Operations(NamedTuple):
    """The name of a group, and its operations as `SpaceGroup` describes them."""

    name: str
    rotations: Integers
    images: Integers
    shifts: Integers


def find_operations(primitive: PrimitiveCell, tolerance: float) -> Operations:
    dimension = sum(primitive.periodic)
    if dimension == 0:
        return _find_point_group(primitive, tolerance)
    if dimension == 1:
        return _find_rod_group(primitive, tolerance)
    return _find_space_group(primitive, tolerance)


def compute_dataset(cell: Floats, positions: Floats, types: Integers, tolerance: float) -> Any:
    """Return spglib's symmetry dataset, or None if it finds no space group."""
    spglib = import_optional("spglib", "crystal")
    try:
        # Without `_throw`, each call emits a DeprecationWarning, which no thread can safely hide.
        return spglib.get_symmetry_dataset((cell, positions, types), float(tolerance), _throw=True)
    except spglib.SpglibError:
        return None


def make_tolerance_error(tolerance: float) -> InputError:
    return InputError(
        f"no space group fits at a tolerance of {tolerance:g}; try a smaller --tolerance"
    )


def _find_space_group(primitive: PrimitiveCell, tolerance: float) -> Operations:
    cell, _, positions, types, _ = primitive
    dataset = compute_dataset(cell, positions, types, tolerance)
    if dataset is None:
        raise make_tolerance_error(tolerance)
    name = f"{dataset.international} ({dataset.number})"
    matches = []
    rotations = dataset.rotations.transpose(0, 2, 1).astype(np.int64)  # spglib has column vectors
    for rotation, translation in zip(rotations, dataset.translations, strict=True):
        # spglib reports the operations of an idealized crystal, which can exceed the tolerance.
        match = _match_positions(primitive, positions @ rotation + translation, 4 * tolerance)
        if match is None:
            raise make_tolerance_error(tolerance)
        if _is_mobility_preserved(primitive, np.linalg.solve(cell, rotation @ cell), match[0]):
            matches.append((rotation, *match))
    if len(matches) < len(rotations):
        name = f"a subgroup of {name} with index {len(rotations) // len(matches)}"
    return Operations(name, *map(np.array, zip(*matches, strict=True)))


def _find_rod_group(primitive: PrimitiveCell, tolerance: float) -> Operations:
    axis = primitive.periodic.index(True)
    matches = []
    for matrix, moved_points in _generate_rod_candidates(primitive, tolerance):
        # Two imprecise atoms define a candidate, so it can miss by twice the tolerance.
        moved = moved_points @ np.linalg.inv(primitive.cell)
        match = _match_positions(primitive, moved, 2 * tolerance)
        if match is not None and _is_mobility_preserved(primitive, matrix, match[0]):
            # Offsets lie along the axis, so another entry is free to carry the determinant.
            direction = primitive.cell[axis]
            axis_sign = np.sign(direction @ matrix @ direction)
            diagonal = np.roll([axis_sign, axis_sign * np.sign(np.linalg.det(matrix)), 1], axis)
            matches.append((np.diag(diagonal).astype(np.int64), *match))
    rotations, images, shifts = map(np.array, zip(*matches, strict=True))
    if PermutationGroup(images.shape[1], images.tolist()).order != len(np.unique(images, axis=0)):
        raise make_tolerance_error(tolerance)  # the operations are not closed under products
    return Operations(f"a rod group with {len(matches)} operations", rotations, images, shifts)


def _generate_rod_candidates(
    primitive: PrimitiveCell, tolerance: float
) -> Iterator[tuple[Floats, Floats]]:
    """Yield Cartesian matrices that may be part of a symmetry, each with the moved points.

    A symmetry preserves the axis through the centroid. It is determined by the image of one atom
    off the axis, by whether it reverses the axis, and by whether it reflects the angle around it.
    """
    direction = primitive.cell[primitive.periodic.index(True)]
    direction = direction / np.linalg.norm(direction)
    points = primitive.positions @ primitive.cell
    radial = points - np.outer(points @ direction, direction)
    radial -= radial.mean(axis=0)
    radii = np.linalg.norm(radial, axis=1)
    densities, density_tolerance = _compute_local_densities(primitive, tolerance)

    def find_targets(index: int) -> Integers:
        """Return the atoms that a symmetry could map `index` to."""
        is_target = (primitive.types == primitive.types[index]) & (
            np.abs(densities - densities[index]) <= density_tolerance
        )
        return np.flatnonzero(is_target & (np.abs(radii - radii[index]) <= tolerance))

    if radii.max() <= 4 * tolerance:  # a linear chain, for which any radial direction serves
        radial[:], radii[:] = primitive.cell[primitive.periodic.index(False)], 0
    # An atom near a defect has few targets, and one far from the axis gives precise angles.
    outer_atoms: list[int] = np.flatnonzero(radii >= radii.max() / 2).tolist()
    anchor = min(outer_atoms, key=lambda index: (len(find_targets(index)), -radii[index]))

    def build_frame(index: int) -> Floats:
        outward = radial[index] / np.linalg.norm(radial[index])
        return np.array([direction, outward, np.cross(direction, outward)])

    for target, axis_sign, angle_sign in product(find_targets(anchor).tolist(), (1, -1), (1, -1)):
        matrix = build_frame(anchor).T @ np.diag([axis_sign, 1, angle_sign]) @ build_frame(target)
        yield matrix, (points - points[anchor]) @ matrix + points[target]


def _compute_local_densities(primitive: PrimitiveCell, tolerance: float) -> tuple[Floats, float]:
    """Return a smooth count of each atom's neighbors, and how much it can differ by symmetry."""
    cell, _, positions, _, _ = primitive
    densities, neighbor_counts = np.zeros((2, len(positions)))
    for first, _, distances in cells.find_pairs_within(cell, positions, positions, DENSITY_RADIUS):
        np.add.at(densities, first, 1 - distances / DENSITY_RADIUS)
        np.add.at(neighbor_counts, first, 1)
    return densities, float(neighbor_counts.max()) * 4 * tolerance / DENSITY_RADIUS


def _find_point_group(primitive: PrimitiveCell, tolerance: float) -> Operations:
    validate_isotropic(primitive.mobilities)
    points = primitive.positions @ primitive.cell
    point_set = PointSet(points, list(map(str, primitive.types)), tolerance)

    def list_permutations(mirrors: bool) -> list[tuple[int, ...]]:
        generators = point_set.find_generators(mirrors, tolerance, MAX_FAILED_WORK)
        group = PermutationGroup(len(points), [generator.images for generator in generators])
        return list(map(group.get_permutation, range(group.order)))

    proper, images = set(list_permutations(False)), list_permutations(True)
    rotations = np.array([np.diag([1, 1, 1 if image in proper else -1]) for image in images])
    shifts = np.zeros((len(images), len(points), 3), np.int64)
    name = f"a point group with {len(images)} operations"
    return Operations(name, rotations, np.array(images), shifts)


def _match_positions(
    primitive: PrimitiveCell, moved: Floats, max_distance: float
) -> tuple[Integers, Integers] | None:
    """Return the nearest position of the same type for each moved one, and the lattice shift.

    Returns None unless that is a permutation.
    """
    cell, _, positions, types, _ = primitive
    images, min_distances = np.full(len(moved), -1), np.full(len(moved), np.inf)
    for first, second, distances in cells.find_pairs_within(cell, moved, positions, max_distance):
        is_same_type = types[first] == types[second]
        first, second, distances = (
            first[is_same_type],
            second[is_same_type],
            distances[is_same_type],
        )
        np.minimum.at(min_distances, first, distances)
        is_nearest = distances == min_distances[first]
        images[first[is_nearest]] = second[is_nearest]
    if not np.array_equal(np.sort(images), np.arange(len(images))):
        return None
    return images, np.rint(moved - positions[images]).astype(np.int64)


def _is_mobility_preserved(primitive: PrimitiveCell, matrix: Floats, images: Integers) -> bool:
    """Return whether `matrix` maps the free directions of each atom to those of its image."""
    if not any(primitive.mobilities):
        return True
    projectors = np.array([mobility or np.eye(3) for mobility in primitive.mobilities])
    return np.allclose(matrix.T @ projectors @ matrix, projectors[images], atol=PROJECTOR_TOLERANCE)
