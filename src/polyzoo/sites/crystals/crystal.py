"""A crystal as its file states it: a cell, and fully or partly occupied positions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from numbers import Real

import numpy as np

from polyzoo.errors import InputError, LimitError, add_error_context, format_value
from polyzoo.sites.atoms import Atom, normalize_atoms
from polyzoo.sites.crystals import cells
from polyzoo.sites.crystals.cells import Floats, Integers
from polyzoo.sites.crystals.periodicity import Periodicity, place_in_cell
from polyzoo.sites.elements import VACANCY, format_ion

MAX_ATOMS = 10_000

# In angstroms. Coordinates with three decimals miss a special position by less than this.
POSITION_TOLERANCE = 0.05
# Any closer atoms overlap.
MIN_ATOM_DISTANCE = 0.5
# Closer positions overlap too, unless both are full and so evidently coexist. The shortest bonds
# are those of N2, 1.10, and of H2, 0.74.
OVERLAP_DISTANCE, HYDROGEN_OVERLAP_DISTANCE = 1.0, 0.6
MAX_MERGE_DISTANCE = 3.0

# Rounded occupancies, such as three of 0.333 or of 0.337, do not add up to 1 exactly.
MIN_FULL_OCCUPANCY, MAX_FULL_OCCUPANCY = 0.9989, 1.0111


@dataclass(frozen=True, eq=False)
class Crystal:
    """Distinct fractional `positions`, and the `occupants` of each.

    The positions are wrapped into the cell along the `periodic` vectors only.
    """

    cell: Floats
    periodic: Periodicity
    positions: Floats
    occupants: tuple[tuple[Atom, ...], ...]

    def compute_occupancies(self, position: int) -> dict[str, float]:
        """Return the occupancy of each species on `position`, with `vac` for any remainder.

        A species is an element, or an ion such as `Fe3+` if atoms differ only by charge.
        """
        occupancies: dict[str, float] = defaultdict(float)
        for atom in self.occupants[position]:
            occupancies[self.get_species(position, atom)] += atom.occupancy
        total = sum(occupancies.values())
        if total < MIN_FULL_OCCUPANCY:
            return {**occupancies, VACANCY: 1 - total}
        return {species: occupancy / total for species, occupancy in occupancies.items()}

    def get_species(self, position: int, atom: Atom) -> str:
        same_formula = [
            other for other in self.occupants[position] if other.formula == atom.formula
        ]
        if atom.charge is None or all(other.charge == atom.charge for other in same_formula):
            return atom.formula
        return format_ion(atom.formula, atom.charge)

    def get_atoms_by_species(self, position: int) -> dict[str, Atom]:
        return {self.get_species(position, atom): atom for atom in self.occupants[position]}

    def is_disordered(self, position: int) -> bool:
        return len(self.compute_occupancies(position)) > 1

    def format_labels(self, position: int) -> str:
        """Return the labels on `position`, as in `Pb1+Sn1`."""
        return "+".join(dict.fromkeys(atom.label for atom in self.occupants[position]))

    def sum_occupancies(self, position: int) -> float:
        return sum(atom.occupancy for atom in self.occupants[position])

    def is_overlap(self, first: int, second: int, distance: float) -> bool:
        """Return whether atoms on images of two positions cannot coexist at `distance`."""
        return round(distance, 6) < self._get_overlap_distance(first, second)

    def _get_overlap_distance(self, first: int, second: int) -> float:
        if min(self.sum_occupancies(first), self.sum_occupancies(second)) >= MIN_FULL_OCCUPANCY:
            return MIN_ATOM_DISTANCE
        elements = {atom.element for atom in self.occupants[first] + self.occupants[second]}
        return OVERLAP_DISTANCE if elements.isdisjoint("HD") else HYDROGEN_OVERLAP_DISTANCE

    def find_overlaps(self) -> Iterator[tuple[int, int, float]]:
        """Return the pairs of positions that cannot both be occupied, with their distance."""
        pairs = cells.find_close_pairs(self.cell, self.positions, OVERLAP_DISTANCE)
        return (pair for pair in pairs if self.is_overlap(*pair))


def build_crystal(
    cell: Floats,
    points: Floats,
    atoms: Sequence[Atom],
    periodic: Periodicity | None = None,
    merge_distance: float | None = None,
) -> Crystal:
    """Build the crystal with `atoms` at the Cartesian `points`, which they may share.

    Args:
        periodic: The periodic vectors. None selects those that cross no vacuum.
        merge_distance: Partly occupied positions within this distance become one.
    """
    validate_atom_count(len(atoms))
    for atom, point in zip(atoms, points, strict=True):
        validate_atom(atom, point)
    cell, positions, periodic = place_in_cell(cell, points, periodic)
    crystal = Crystal(cell, periodic, positions, tuple((atom,) for atom in normalize_atoms(atoms)))
    crystal = _merge_positions(
        crystal, cells.cluster_positions(cell, positions, POSITION_TOLERANCE)
    )
    if merge_distance is not None:
        crystal = _merge_positions(crystal, _find_split_positions(crystal, merge_distance))
    with (
        nullcontext()
        if merge_distance is None
        else add_error_context(f"merge_distance {merge_distance}")
    ):
        _validate_occupants(crystal)
    return crystal


def validate_atom_count(count: int) -> None:
    if not count:
        raise InputError("the crystal has no atoms")
    if count > MAX_ATOMS:
        raise LimitError(f"a crystal's cell may have at most {MAX_ATOMS:,} atoms, got {count:,}")


def validate_atom(atom: Atom, position: Floats) -> None:
    if not (np.abs(position) < cells.MAX_VECTOR_LENGTH).all():  # includes NaN
        raise InputError(f"a coordinate of {atom.label} is not finite, or is far outside the cell")
    if not 0 < atom.occupancy <= MAX_FULL_OCCUPANCY:
        raise InputError(
            f"{atom.label} has the occupancy {atom.occupancy:g}, which must be from 0 to 1"
        )


def _merge_positions(crystal: Crystal, representatives: Integers) -> Crystal:
    """Replace the positions that have the same entry in `representatives` by their mean."""
    occupants: dict[int, list[Atom]] = defaultdict(list)
    for atoms, representative in zip(crystal.occupants, representatives.tolist(), strict=True):
        occupants[representative] += atoms
    positions = cells.wrap_positions(
        cells.compute_cluster_means(crystal.positions, representatives), crystal.periodic
    )
    return Crystal(crystal.cell, crystal.periodic, positions, tuple(map(tuple, occupants.values())))


def _find_split_positions(crystal: Crystal, merge_distance: float) -> Integers:
    """Return the lowest index in each position's cluster of partly occupied positions."""
    if not isinstance(merge_distance, Real) or not 0 <= merge_distance <= MAX_MERGE_DISTANCE:
        raise LimitError(
            f"merge_distance must be from 0 to {MAX_MERGE_DISTANCE:g} angstroms,"
            f" got {format_value(merge_distance)}"
        )
    representatives = np.arange(len(crystal.positions))
    partial = np.flatnonzero(
        [crystal.sum_occupancies(index) < MIN_FULL_OCCUPANCY for index in representatives]
    )
    if not len(partial):
        return representatives
    cell, positions, cutoff = crystal.cell, crystal.positions[partial], merge_distance + 1e-9
    clusters = cells.cluster_positions(cell, positions, cutoff)
    offsets = positions - positions[clusters]
    offsets = (offsets - np.rint(offsets)) @ cell
    # A finite cluster has the same distances after it is unwrapped around its first position.
    for first, second, distance in cells.find_close_pairs(cell, positions, cutoff):
        if np.linalg.norm(offsets[first] - offsets[second]) > distance + 1e-6:
            raise InputError(
                f"merge_distance {merge_distance:g} joins the positions of"
                f" {crystal.format_labels(partial[first])} into a chain through the cell; reduce it"
            )
    representatives[partial] = partial[clusters]
    return representatives


def _validate_occupants(crystal: Crystal) -> None:
    """Raise `InputError` if the occupancies force an overlap, or if a species is ambiguous."""
    for position, atoms in enumerate(crystal.occupants):
        if (total := crystal.sum_occupancies(position)) > MAX_FULL_OCCUPANCY:
            coordinates = ", ".join(f"{x:.4g}" for x in crystal.positions[position])
            labels = " and ".join(atom.label for atom in atoms[:4])
            raise InputError(
                f"{labels} overlap at ({coordinates}): their occupancies add up to {total:.4g},"
                " which is above 1"
            )
        if len(atoms) > 1:
            type_count = len({atom.type_key for atom in atoms})
            if type_count > len(crystal.get_atoms_by_species(position)):
                raise InputError(
                    f"the position {crystal.format_labels(position)} is shared by atoms of one"
                    " element with different magnetic moments, masses or site types, which is not"
                    " supported"
                )
    for first, second, distance in crystal.find_overlaps():
        if (
            total := crystal.sum_occupancies(first) + crystal.sum_occupancies(second)
        ) > MAX_FULL_OCCUPANCY:
            raise InputError(
                f"{crystal.format_labels(first)} and {crystal.format_labels(second)} overlap:"
                f" they are {distance:.2f} angstroms apart, and their occupancies add up to"
                f" {total:.4g}"
            )
