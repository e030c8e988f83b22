"""The Coulomb energy of point charges in a periodic cell, by Ewald summation.

Method. The sum of 1/r over all periodic images converges too slowly. Split at a width 1/a, its
short-range part converges fast in real space, and its smooth part in reciprocal space. The energy
is a quadratic form in the charges q, so one matrix serves every coloring.

Formula. E = q M q / 2, in units of COULOMB_CONSTANT. With r the vector between two positions, V the
volume, n the lattice vectors and k the reciprocal ones,

    M = sum over n of erfc(a |r + n|) / |r + n|                     (leaving out r + n = 0)
      + 4 pi / V  sum over k other than 0 of exp(-k^2 / 4 a^2) cos(k r) / k^2
      - 2 a / sqrt(pi)                                              (only from a position to itself)
      - pi / (a^2 V)

The last term is a uniform background that cancels any net charge. It vanishes in a neutral cell.

A slab is summed in a cell so tall that its images interact only as uniform charged planes. With L
the height of that cell and z the height of r, their contribution 2 pi (z^2 + L^2 / 6) / V is
subtracted, which leaves the sum over the two periodic directions alone.

Cost. Only the rows of one copy of the file's cell are summed. All other rows of M follow from them
by translation.

Paper. P. P. Ewald, Annalen der Physik 369 (1921), 253.
"""

import math
from typing import NamedTuple

import numpy as np

from polyzoo.errors import InputError, LimitError
from polyzoo.sites.crystals import cells, periodicity
from polyzoo.sites.crystals.cells import Floats
from polyzoo.sites.crystals.supercell import Supercell

COULOMB_CONSTANT = 14.3996454784  # e^2 / (4 pi epsilon_0), in electronvolts times angstroms
MAX_CHARGED_POSITIONS = 5_000
# Both sums stop where their terms have fallen to exp(-DECAY^2), about 1e-11.
DECAY = 5.0
# The parameter a, times the cube root of the volume. Reciprocal-space terms are the cheaper ones.
SPLITTING_PARAMETER = 5.5
WAVE_BATCH_SIZE = 512


class EnergyForm(NamedTuple):
    """With the charges q on the sites, the energy is `constant + field q + q matrix q / 2`."""

    constant: float
    field: Floats
    matrix: Floats


def compute_energy_form(
    supercell: Supercell, sites: list[int], fixed_charges: Floats
) -> EnergyForm:
    """Return the energy in eV. `fixed_charges` has each position's charge, and 0 on `sites`."""
    if supercell.size > MAX_CHARGED_POSITIONS:
        raise LimitError(
            f"energies allow at most {MAX_CHARGED_POSITIONS:,} positions, got {supercell.size:,}"
        )
    copies, positions, periodic = supercell.copies, supercell.positions, supercell.crystal.periodic
    if sum(periodic) == 3:
        first_rows = COULOMB_CONSTANT * compute_interactions(
            supercell.cell, positions[::copies], positions
        )
    elif sum(periodic) == 2:
        points = positions @ supercell.cell
        first_rows = COULOMB_CONSTANT * compute_slab_interactions(
            supercell.cell, periodic, points[::copies], points
        )
    else:
        raise InputError(
            "Coulomb energies need two or three periodic vectors, got"
            f" {periodicity.format_pbc(periodic)}; give --pbc abc to include the periodic images"
        )
    origins, copy_indices = np.divmod(sites, copies)
    potentials, matrix = np.empty(supercell.size), np.empty((len(sites), len(sites)))
    for copy in range(copies):
        rows = first_rows[:, supercell.compute_translation(copy)]
        potentials[copy::copies] = rows @ fixed_charges
        matrix[copy_indices == copy] = rows[np.ix_(origins[copy_indices == copy], sites)]
    return EnergyForm(float(fixed_charges @ potentials / 2), potentials[sites], matrix)


def compute_interactions(cell: Floats, first: Floats, second: Floats) -> Floats:
    """Return the entries of M between two arrays of fractional positions, in 1/angstrom."""
    volume = abs(np.linalg.det(cell))
    split = SPLITTING_PARAMETER / volume ** (1 / 3)
    matrix = np.full((len(first), len(second)), -math.pi / (split**2 * volume))

    for i, j, distances in cells.find_pairs_within(cell, first, second, DECAY / split):
        is_self = distances < 1e-6
        screened = np.fromiter(map(math.erfc, (split * distances).tolist()), np.float64)
        matrix[i[~is_self], j[~is_self]] += screened[~is_self] / distances[~is_self]
        matrix[i[is_self], j[is_self]] -= 2 * split / math.sqrt(math.pi)

    waves = _list_wave_vectors(cell, 2 * split * DECAY)
    for start in range(0, len(waves), WAVE_BATCH_SIZE):
        batch = waves[start : start + WAVE_BATCH_SIZE]
        squares = (batch**2).sum(axis=1)
        weights = 8 * math.pi / volume * np.exp(-squares / (4 * split**2)) / squares
        from_phases, to_phases = first @ cell @ batch.T, second @ cell @ batch.T
        matrix += (weights * np.cos(from_phases)) @ np.cos(to_phases).T
        matrix += (weights * np.sin(from_phases)) @ np.sin(to_phases).T
    return matrix


def compute_slab_interactions(
    cell: Floats, periodic: periodicity.Periodicity, first: Floats, second: Floats
) -> Floats:
    """As `compute_interactions`, for two periodic vectors and between Cartesian points."""
    longest = np.linalg.norm(periodicity.reduce_cell(cell, periodic)[list(periodic)], axis=1).max()
    # The field of a plane's longest wave falls to exp(-DECAY^2) across this vacuum.
    cell = periodicity.pad_cell(cell, periodic, second, DECAY**2 * longest / math.tau)
    inverse, axis = np.linalg.inv(cell), periodic.index(False)
    first, second = first @ inverse, second @ inverse
    heights = first[:, axis, None] - second[:, axis]  # as fractions of L
    scale = math.tau * (cell[axis] @ cell[axis]) / abs(np.linalg.det(cell))
    matrix: Floats = compute_interactions(cell, first, second) - scale * (heights**2 + 1 / 6)
    return matrix


def _list_wave_vectors(cell: Floats, max_length: float) -> Floats:
    """Return the nonzero reciprocal lattice vectors up to `max_length`, one of each k and -k."""
    reduced = cells.compute_reduction_matrix(cell) @ cell
    indices = cells.list_integer_vectors(max_length * np.linalg.norm(reduced, axis=1) / math.tau)
    waves: Floats = math.tau * indices[: len(indices) // 2] @ np.linalg.inv(reduced).T
    return waves.compress(np.linalg.norm(waves, axis=1) <= max_length, axis=0)
