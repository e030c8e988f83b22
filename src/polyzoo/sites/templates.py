"""The data that all structures of a listing share: positions, and the atom for each color."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyzoo.errors import InputError, format_value
from polyzoo.sites.atoms import Atom, to_vector
from polyzoo.sites.crystals.cells import Floats, Integers
from polyzoo.sites.crystals.periodicity import Periodicity
from polyzoo.sites.elements import STANDARD_MASSES, VACANCY, format_ion, parse_ion

EMPTY = -1  # the species index of a vacant point
DUMMY_MASS = 1.0


@dataclass(frozen=True, eq=False)
class HostStructure:
    """The uncolored structure. A molecule's `cell` is None.

    Attributes:
        points: Cartesian positions.
        origins: For each point, an index into `occupants`.
        occupants: For each position of the input, its atoms by the name of their species.
    """

    cell: Floats | None
    periodic: Periodicity
    points: Floats
    origins: Integers
    occupants: Sequence[Mapping[str, Atom]]


class Species(NamedTuple):
    """An atom as it is written. Species with equal `group_key` share a group of a POSCAR."""

    atom: Atom
    group_key: tuple[object, ...]


class StructureTemplate:
    """Converts rows of color numbers to atoms.

    Args:
        sites: For each entry of a row, the index of its point.
        colors: The names of the colors. Color `c` of a row is `colors[c - 1]`.
        palettes: Pairs of indices into a row and the colors that they can have.
        supercell: The supercell to name in each structure, if the listing has several.
        vacancy_symbol: The symbol of the dummy atom on a vacant site; None leaves it empty.
    """

    def __init__(
        self,
        host: HostStructure,
        sites: Sequence[int],
        colors: Sequence[str],
        palettes: Iterable[tuple[Sequence[int], Sequence[int]]],
        supercell: str | None = None,
        vacancy_symbol: str | None = None,
    ) -> None:
        self.host, self.cell, self.points = host, host.cell, host.points
        self.sites, self.colors, self.supercell = np.array(sites), colors, supercell
        self._vacancy_symbol = vacancy_symbol
        self._species_indices: dict[Species, int] = {}
        self._first_origins: list[int] = []  # of each species

        fixed_species = np.full(len(host.occupants), EMPTY)
        for origin in np.unique(np.delete(host.origins, sites)).tolist():
            (name,) = host.occupants[origin]
            fixed_species[origin] = self._register_species(origin, name)
        self._fixed_species = fixed_species[host.origins]
        site_origins = host.origins[self.sites]
        color_species = np.full((len(host.occupants), len(colors) + 1), EMPTY)
        for entries, color_numbers in palettes:
            for origin in np.unique(site_origins[list(entries)]).tolist():
                for color in color_numbers:
                    color_species[origin, color] = self._register_species(origin, colors[color - 1])
        self._color_species = color_species.ravel()
        self._site_offsets = site_origins * color_species.shape[1]

        self.species = [species.atom for species in self._species_indices]
        # Programs that read structures know deuterium only as hydrogen with another mass.
        self.elements = ["H" if atom.element == "D" else atom.element for atom in self.species]
        self.is_constrained = any(atom.mobility for atom in self.species)
        if vacancy_symbol is not None:
            self._validate_vacancy_symbol(vacancy_symbol)

    def place_atoms(self, row: NDArray[Any]) -> tuple[Integers, Integers]:
        """Return the indices of the points that `row` occupies, and the species index of each."""
        species = self._fixed_species.copy()
        species[self.sites] = self._color_species[self._site_offsets + row]
        (occupied,) = (species != EMPTY).nonzero()
        return occupied, species[occupied]

    @cached_property
    def labels(self) -> list[str]:
        """For each species its element, or its ion where only that can state its charge."""
        charges = defaultdict(set)
        for atom in self.species:
            charges[atom.element].add(atom.charge)
        is_incomplete = any(None in element_charges for element_charges in charges.values())
        ions = set(map(parse_ion, self.colors))
        return [
            format_ion(atom.element, atom.charge)
            if atom.charge is not None
            and (
                is_incomplete
                or len(charges[atom.element]) > 1
                or (atom.element, atom.charge) in ions
            )
            and atom.label != VACANCY
            else atom.element
            for atom in self.species
        ]

    @cached_property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """The attributes that any species has, under ASE's names, with a row for each species."""
        species = self.species
        columns: dict[str, list[Any]] = {}
        if self.labels != self.elements:
            columns["label"] = self.labels
        if any(atom.site_type for atom in species):
            columns["site_type"] = [atom.site_type or atom.element for atom in species]
        if all(atom.charge is not None for atom in species) and any(a.charge for a in species):
            columns["initial_charges"] = [atom.charge for atom in species]
        if any(isinstance(atom.moment, tuple) for atom in species):
            columns["initial_magmoms"] = [to_vector(atom.moment) for atom in species]
        elif any(atom.moment for atom in species):
            columns["initial_magmoms"] = [atom.moment or 0.0 for atom in species]
        if any(atom.mass or atom.element == "D" for atom in species):
            columns["masses"] = [
                atom.mass or STANDARD_MASSES.get(atom.element, DUMMY_MASS) for atom in species
            ]
        return {name: np.array(values) for name, values in columns.items()}

    @cached_property
    def groups(self) -> Integers:
        """For each species, the index of its group in a POSCAR.

        The input's groups retain their order, on which a POTCAR depends. A new type of an element
        follows the others of that element. A new element takes the rank of the one that it
        replaces entirely, and otherwise comes last.
        """
        host_atoms = [atom for atoms in self.host.occupants for atom in atoms.values()]
        host_types = dict.fromkeys((atom.element, atom.site_type) for atom in host_atoms)
        type_ranks = {host_type: rank for rank, host_type in enumerate(host_types)}
        element_ranks = {element: rank for (element, _), rank in type_ranks.items()}
        host_keys = dict.fromkeys(atom.type_key for atom in host_atoms)
        key_ranks = {key: rank for rank, key in enumerate(host_keys)}
        written_elements = {atom.element for atom in self.species}
        ranks: dict[tuple[object, ...], tuple[float, float]] = {}
        for (atom, key), origin in zip(self._species_indices, self._first_origins, strict=True):
            rank = type_ranks.get((atom.element, atom.site_type), element_ranks.get(atom.element))
            replaced = self._get_majority_atom(origin)
            if rank is None and replaced.element not in written_elements:
                rank = element_ranks[replaced.element]
            ranks.setdefault(
                key, (math.inf if rank is None else rank, key_ranks.get(key, math.inf))
            )
        indices = {key: index for index, key in enumerate(sorted(ranks, key=ranks.__getitem__))}
        return np.array([indices[key] for _, key in self._species_indices], np.int64)

    def format_group_names(self, groups: Iterable[int]) -> list[str]:
        """Return the names of ascending `groups`, for the species line of a POSCAR.

        Groups of one element that are not adjacent are numbered, or they would read back as one.
        """
        elements = [self._group_elements[group] for group in groups]
        indices = defaultdict(list)
        for index, element in enumerate(elements):
            indices[element].append(index)
        for element, group_indices in indices.items():
            if group_indices[-1] - group_indices[0] >= len(group_indices):
                for number, index in enumerate(group_indices, 1):
                    elements[index] = f"{element}{number}"
        return elements

    @cached_property
    def _group_elements(self) -> dict[int, str]:
        return dict(zip(self.groups.tolist(), self.elements, strict=True))

    def _register_species(self, origin: int, name: str) -> int:
        """Return the index of the species that `name` denotes on the input position `origin`."""
        if name == VACANCY and self._vacancy_symbol is None:
            return EMPTY
        site_atom = self._get_majority_atom(origin)
        if name == VACANCY:
            atom = Atom(VACANCY, str(self._vacancy_symbol), charge=0.0, moment=0.0)
        else:
            atom = self.host.occupants[origin].get(name) or self._build_substituent(origin, name)
        if atom.hydrogen_count:
            raise InputError(
                f"the hydrogen atoms of {atom.formula} on {atom.label} have no coordinates, so the"
                " structure cannot be written; add them to the file as atoms"
            )
        # The mobility belongs to the site, and so does the moment unless the atom has its own.
        written = atom._replace(
            label=VACANCY if name == VACANCY else "",
            occupancy=1.0,
            mobility=site_atom.mobility,
            moment=site_atom.moment if atom.moment is None else atom.moment,
        )
        species = Species(written, atom.type_key)
        if species not in self._species_indices:
            self._species_indices[species] = len(self._species_indices)
            self._first_origins.append(origin)
        return self._species_indices[species]

    def _build_substituent(self, origin: int, name: str) -> Atom:
        """Return the atom for a color, with the attributes of a uniquely matching input atom."""
        ion = parse_ion(name)
        if ion is None:
            raise InputError(
                f"the color {format_value(name)} is not an element, which a structure requires;"
                f" name each color by an element, or {VACANCY} for a vacancy"
            )
        element, charge = ion
        on_site = [atom for atom in self.host.occupants[origin].values() if atom.formula == element]
        for candidates in (on_site, self._host_types[element].values()):
            matching = [atom for atom in candidates if charge in (None, atom.charge)]
            if len(matching) == 1:
                return matching[0]
            if on_site:
                return on_site[0]._replace(charge=charge)
        return Atom(name, element, charge=charge)

    @cached_property
    def _host_types(self) -> dict[str, dict[object, Atom]]:
        """For each formula in the input, one atom of each type."""
        types: dict[str, dict[object, Atom]] = defaultdict(dict)
        for atoms in self.host.occupants:
            for atom in atoms.values():
                types[atom.formula][atom.type_key] = atom
        return types

    def _get_majority_atom(self, origin: int) -> Atom:
        return max(self.host.occupants[origin].values(), key=lambda atom: atom.occupancy)

    def _validate_vacancy_symbol(self, symbol: str) -> None:
        if not isinstance(symbol, str) or not re.fullmatch("[A-Z][a-z]{0,2}", symbol):
            raise InputError(
                f"vacancy_symbol must look like an element, such as X, got {format_value(symbol)}"
            )
        if any(atom.element == symbol and atom.label != VACANCY for atom in self.species):
            raise InputError(f"vacancy_symbol {symbol} is an element of the structure; try X")
