"""The symmetry group of a crystal, computed from all its atoms, colored or not.

Two positions have the same type if the same kinds of atoms fill them with the same occupancies;
labels do not matter. The symmetry is that of the primitive cell, since a supercell can have
rotations that the file's own cell lacks. Every position is then a *basis* position of the primitive
cell plus an integer *offset*, and the operations act on those in integers, so that no tolerance is
needed after this module.
"""

from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any, override

import numpy as np

from polyzoo.errors import InputError, format_value, warn
from polyzoo.sites.atoms import cluster_values
from polyzoo.sites.crystals import operations, periodicity
from polyzoo.sites.crystals.cells import Floats, Integers
from polyzoo.sites.crystals.crystal import Crystal
from polyzoo.sites.crystals.operations import PrimitiveCell, compute_dataset
from polyzoo.sites.crystals.periodicity import BULK, Periodicity
from polyzoo.sites.mobility import count_free_directions

DEFAULT_CRYSTAL_TOLERANCE = 0.01
MAX_TOLERANCE = 1.0  # in angstroms
# A warning is issued if multiplying or dividing the tolerance by these changes the space group.
TOLERANCE_MULTIPLIER, TOLERANCE_DIVISOR = 5, 2
OCCUPANCY_TOLERANCE = 5e-5


@dataclass(frozen=True, eq=False)
class SpaceGroup:
    """The operations modulo lattice translations, in the coordinates of a primitive cell.

    Operation `m` maps basis position `b` with the offset `n` to basis position `images[m, b]` with
    the offset `n @ rotations[m] + shifts[m, b]`.
    """

    name: str
    file_cell: Integers  # the vectors of the file's cell, as sums of the primitive ones
    basis: Integers  # for each position of the file
    offsets: Integers
    rotations: Integers
    images: Integers
    shifts: Integers

    @override
    def __str__(self) -> str:
        return self.name

    def compute_file_rotations(self) -> Floats:
        """Return the rotations in the coordinates of the file's cell."""
        rotations: Floats = self.file_cell @ self.rotations @ np.linalg.inv(self.file_cell)
        return rotations

    def compute_orbit_indices(self) -> Integers:
        """Return an orbit index for each position of the file."""
        indices: Integers = self.images.min(axis=0)[self.basis]
        return indices


def compute_space_group(crystal: Crystal, tolerance: float) -> SpaceGroup:
    if not isinstance(tolerance, Real) or not 0 < tolerance <= MAX_TOLERANCE:
        raise InputError(
            f"tolerance must be above 0 and at most {MAX_TOLERANCE:g} angstrom,"
            f" got {format_value(tolerance)}"
        )
    cell, positions, periodic = crystal.cell, crystal.positions, crystal.periodic
    if all(periodic):
        return _compute_group(crystal, cell, positions, periodic, tolerance)
    points = positions @ cell
    tall_cell = periodicity.isolate_cell(cell, periodic, points)
    group = _compute_group(
        crystal, tall_cell, points @ np.linalg.inv(tall_cell), periodic, tolerance
    )
    # Checkpoints identify a group by its generators, whose order spglib derives from the cell. So
    # where the file's own cell has the same operations, those are used.
    with suppress(InputError):
        stacked = _compute_group(crystal, cell, positions, BULK, tolerance, is_silent=True)
        mixes_axes = np.not_equal.outer(periodic, periodic)
        is_separable = np.allclose(stacked.compute_file_rotations()[:, mixes_axes], 0)
        if any(periodic) and is_separable and stacked.images.shape == group.images.shape:
            return stacked
    return group


def _compute_group(
    crystal: Crystal,
    cell: Floats,
    positions: Floats,
    periodic: Periodicity,
    tolerance: float,
    is_silent: bool = False,
) -> SpaceGroup:
    """Return the group of the crystal's occupants, at these `positions` in this `cell`."""
    # A translation preserves each mobility, whereas a rotation may map one to another.
    mobilities = [atoms[0].mobility for atoms in crystal.occupants]
    types = _compute_type_indices(crystal)
    translation_types = _index_keys(list(zip(types, mobilities, strict=True)))
    dimensions = map(count_free_directions, mobilities)
    rotation_types = _index_keys(list(zip(types, dimensions, strict=True)))

    dataset = compute_dataset(cell, positions, translation_types, tolerance)
    if dataset is None:
        raise operations.make_tolerance_error(tolerance)
    if sum(periodic) >= 2 and not is_silent:
        _warn_if_sensitive(cell, positions, translation_types, tolerance, dataset)
    file_cell = np.rint(cell @ np.linalg.inv(dataset.primitive_lattice)).astype(np.int64)
    if sum(periodic) < 2:  # these need the axes in their order
        file_cell = np.diag(np.where(periodic, round(abs(np.linalg.det(file_cell))), 1))
    cell, positions = np.linalg.solve(file_cell, cell), positions @ file_cell
    _, first_indices, basis = np.unique(
        dataset.mapping_to_primitive, return_index=True, return_inverse=True
    )
    offsets = np.rint(positions - positions[first_indices][basis]).astype(np.int64)
    means = np.zeros((len(first_indices), 3))
    np.add.at(means, basis, (positions - offsets) * len(first_indices) / len(positions))

    primitive = PrimitiveCell(
        cell,
        periodic,
        means,
        rotation_types[first_indices],
        [mobilities[index] for index in first_indices],
    )
    name, rotations, images, shifts = operations.find_operations(primitive, tolerance)
    return SpaceGroup(name, file_cell, basis, offsets, rotations, images, shifts)


def _compute_type_indices(crystal: Crystal) -> list[int]:
    """Return an index for each position, equal for those with the same occupants."""
    occupancies = list(map(crystal.compute_occupancies, range(len(crystal.positions))))
    representatives = cluster_values(
        (x for row in occupancies for x in row.values()), OCCUPANCY_TOLERANCE
    )
    keys = [
        frozenset(
            (atom.type_key, representatives[occupancies[position][species]])
            for species, atom in crystal.get_atoms_by_species(position).items()
        )
        for position in range(len(occupancies))
    ]
    types: list[int] = _index_keys(keys).tolist()
    return types


def _index_keys(keys: list[Any]) -> Integers:
    indices: dict[object, int] = {}
    return np.array([indices.setdefault(key, len(indices)) for key in keys])


def _warn_if_sensitive(
    cell: Floats, positions: Floats, types: Integers, tolerance: float, dataset: Any
) -> None:
    for other_tolerance in (TOLERANCE_MULTIPLIER * tolerance, tolerance / TOLERANCE_DIVISOR):
        other_dataset = compute_dataset(cell, positions, types, other_tolerance)
        if other_dataset is None:
            continue
        if (other_dataset.number, len(other_dataset.rotations)) != (
            dataset.number,
            len(dataset.rotations),
        ):
            warn(
                f"the symmetry changes near the tolerance: {tolerance:g} gives"
                f" {dataset.international} with {len(dataset.rotations):,} operations, and"
                f" {other_tolerance:g} gives {other_dataset.international} with"
                f" {len(other_dataset.rotations):,}; if that is meant,"
                f" give --tolerance {other_tolerance:g} (in Python, tolerance={other_tolerance:g})"
            )
            return
