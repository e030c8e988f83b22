"""The positions of a supercell that are colored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from polyzoo.errors import InputError, make_unknown_name_error, warn
from polyzoo.groups.kernels.permutation_group import PermutationGroup
from polyzoo.groups.limits import validate_group_size
from polyzoo.sites.crystals import cells, occupancies, periodicity
from polyzoo.sites.crystals.charges import ChargeResolver, validate_charges
from polyzoo.sites.crystals.crystal import HYDROGEN_OVERLAP_DISTANCE, OVERLAP_DISTANCE, Crystal
from polyzoo.sites.crystals.matrices import parse_supercell_matrix
from polyzoo.sites.crystals.occupancies import EquivalentSites, build_site_sets
from polyzoo.sites.crystals.supercell import Supercell
from polyzoo.sites.crystals.symmetry import DEFAULT_CRYSTAL_TOLERANCE, compute_space_group
from polyzoo.sites.elements import VACANCY, format_ion, normalize_symbol
from polyzoo.sites.layout import Layout, Point

MAX_LABELS_LISTED = 30


@dataclass(frozen=True, eq=False)
class CrystalSites:
    """The sites of a crystal's group: all copies in `supercell` of the file's positions `origins`.

    Attributes:
        origins: Ascending indices of positions of the file.
        mirrors: Whether the group includes improper operations.
        charges: The user's charges, in addition to those of the file.
        is_explicit: Whether the user selected the sites.
    """

    supercell: Supercell
    origins: list[int]
    mirrors: bool
    charges: Mapping[str, float]
    is_explicit: bool = False

    def select_sites_by_name(self, names: list[str]) -> CrystalSites:
        """Return the sites on all positions that match any of `names`."""
        if not names:
            raise InputError("element is empty; expected at least one element to color")
        origins = {origin for name in names for origin in _find_origins(self.crystal, name)}
        return replace(self, origins=sorted(origins), is_explicit=True)

    @property
    def crystal(self) -> Crystal:
        return self.supercell.crystal

    @cached_property
    def positions(self) -> list[int]:
        """The position in the supercell of each site."""
        return self.supercell.list_copies(self.origins)

    @cached_property
    def sets(self) -> list[EquivalentSites]:
        """The sets of equivalent positions, whether they are sites or not."""
        return build_site_sets(self.supercell, self.charges)

    def build_permutation_group(self) -> PermutationGroup:
        """Return the action on the sites of their stabilizer in the supercell's group."""
        validate_group_size(len(self.positions), self.supercell.copies)
        site_by_position = np.full(self.supercell.size, -1)
        site_by_position[self.positions] = np.arange(len(self.positions))
        generators = self.supercell.compute_stabilizer_generators(self.origins, self.mirrors)
        site_generators = site_by_position[generators[:, self.positions]]
        return PermutationGroup(len(self.positions), site_generators.tolist())

    def build_layout(self) -> Layout:
        supercell = self.supercell
        points = tuple(map(tuple, (supercell.positions @ supercell.cell).tolist()))
        majority = [
            _get_majority_species(self.crystal, origin)
            for origin in range(len(self.crystal.positions))
        ]
        elements = tuple(species for species in majority for _ in range(supercell.copies))
        sites = tuple((position,) for position in self.positions)
        cell = tuple(map(tuple, supercell.cell.tolist()))
        return Layout("crystal", points, sites, elements=elements, cell=cell)

    def compute_periods(self) -> tuple[Point, ...]:
        """Return a reduced basis of the superlattice."""
        periodic = self.crystal.periodic
        cell = periodicity.reduce_cell(self.supercell.cell, periodic)
        return tuple(map(tuple, cell[list(periodic)].tolist()))

    def list_site_labels(self) -> list[tuple[str, ...]]:
        """Return the names that select each site."""
        names = [tuple(_get_position_names(self.crystal, origin)) for origin in self.origins]
        return [labels for labels in names for _ in range(self.supercell.copies)]

    def find_disordered_sets(self) -> list[EquivalentSites]:
        """Return the disordered sets that contain a site."""
        colored = set(self.positions)
        return [
            site_set
            for site_set in self.sets
            if site_set.is_disordered and not colored.isdisjoint(site_set.positions)
        ]

    def find_uncolored_disordered_sets(self, sites: Iterable[int]) -> list[EquivalentSites]:
        """Return the disordered sets that are not entirely within `sites`."""
        colored = {self.positions[site] for site in sites}
        return [
            site_set
            for site_set in self.sets
            if site_set.is_disordered and not colored.issuperset(site_set.positions)
        ]

    def compute_default_content(self) -> dict[str, dict[str, int]] | None:
        """Return the content of each disordered set, with a warning for any rounding."""
        site_by_position = {position: site for site, position in enumerate(self.positions)}
        content, is_rounded = {}, False
        for site_set in self.find_disordered_sets():
            if not site_by_position.keys() >= set(site_set.positions):
                raise InputError(
                    f"only some positions of {site_set.name} are sites; give a content"
                )
            if message := site_set.describe_rounding():
                is_rounded = True
                warn(message)
            content[self._format_set_name(site_set, site_by_position)] = site_set.content
        if is_rounded:
            self._report_net_charge()
        return content or None

    def _report_net_charge(self) -> None:
        charges = ChargeResolver(self.crystal, self.charges)
        species_charges = occupancies.get_species_charges(self.supercell, self.sets, charges)
        if self.charges:
            charges.validate_complete("neutral contents")
        net_charge = occupancies.compute_net_charge(self.sets, species_charges)
        if net_charge and not charges.missing:
            warn(f"no rounding is neutral in this supercell; the net charge is {net_charge:+g}")

    def _format_set_name(self, site_set: EquivalentSites, site_by_position: dict[int, int]) -> str:
        """Return the first label if it selects exactly `site_set`, and otherwise site ranges."""
        label, copies = site_set.labels[0], self.supercell.copies
        labeled_positions = self.supercell.list_copies(_find_origins(self.crystal, label))
        if labeled_positions == site_set.positions and label.isalnum() and not label.isdecimal():
            return label
        starts = (site_by_position[position] + 1 for position in site_set.positions[::copies])
        return "+".join(f"{start}..{start + copies - 1}" for start in starts)

    def find_overlapping_sites(self, sites: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Yield the pairs of `sites` that cannot both hold an atom, as indices into `sites`."""
        crystal, supercell = self.crystal, self.supercell
        split_origins = {origin for overlap in crystal.find_overlaps() for origin in overlap[:2]}
        origins = [supercell.get_origin(self.positions[site]) for site in sites]
        indices = [index for index, origin in enumerate(origins) if origin in split_origins]
        if not indices:
            return
        positions = supercell.positions[[self.positions[sites[index]] for index in indices]]
        for i, j, distance in cells.find_close_pairs(supercell.cell, positions, OVERLAP_DISTANCE):
            first, second = indices[i], indices[j]
            if crystal.is_overlap(origins[first], origins[second], distance):
                yield first, second

    def validate_independent(self, sites: Iterable[int]) -> None:
        """Raise `InputError` if the file says that any of `sites` is correlated with others."""
        for origin in sorted({self.supercell.get_origin(self.positions[site]) for site in sites}):
            if any(atom.is_correlated for atom in self.crystal.occupants[origin]):
                raise InputError(
                    f"{self.crystal.format_labels(origin)} is in a disorder group, whose atoms"
                    " are present or absent together, which is not supported; color other sites, or"
                    " delete _atom_site_disorder_group to treat the atoms as independent"
                )

    def describe_split_positions(self) -> str | None:
        """Return a hint if partly occupied hydrogen sites could be either H2 or split positions."""
        crystal = self.crystal
        partial = [
            origin
            for origin in self.origins
            if crystal.compute_occupancies(origin).keys() <= {"H", "D", VACANCY}
            and VACANCY in crystal.compute_occupancies(origin)
        ]
        if not partial:
            return None
        pairs = cells.find_close_pairs(crystal.cell, crystal.positions[partial], OVERLAP_DISTANCE)
        pairs = (pair for pair in pairs if pair[2] >= HYDROGEN_OVERLAP_DISTANCE)
        closest = min(pairs, key=lambda pair: round(pair[2], 6), default=None)
        if closest is None:
            return None
        first, second, distance = partial[closest[0]], partial[closest[1]], closest[2]
        return (
            f"positions of {crystal.format_labels(first)} and {crystal.format_labels(second)} are"
            f" only {distance:.2f} angstroms apart; to leave out structures that fill both, add"
            f" --avoid {_get_majority_species(crystal, first)},"
            f"{_get_majority_species(crystal, second)} --reach {OVERLAP_DISTANCE:g}"
        )


def build_crystal_sites(
    crystal: Crystal,
    matrix: object,
    tolerance: float | None,
    element: object,
    mirrors: bool,
    charges: object,
) -> CrystalSites:
    """Return the sites that `element` selects; by default the disordered positions, or else all."""
    parsed_matrix = parse_supercell_matrix(matrix, crystal.periodic)
    symmetry = compute_space_group(
        crystal, DEFAULT_CRYSTAL_TOLERANCE if tolerance is None else tolerance
    )
    all_origins = list(range(len(crystal.positions)))
    origins = list(filter(crystal.is_disordered, all_origins)) or all_origins
    sites = CrystalSites(
        Supercell(crystal, symmetry, parsed_matrix), origins, mirrors, validate_charges(charges)
    )
    if element is None:
        return sites
    if isinstance(element, Iterable) and not isinstance(element, str):
        return sites.select_sites_by_name(list(map(str, element)))
    return sites.select_sites_by_name([str(element)])


def _get_position_names(crystal: Crystal, origin: int) -> set[str]:
    """Return the labels, elements and ions on the position `origin`."""
    atoms = crystal.occupants[origin]
    ions = {format_ion(atom.element, atom.charge) for atom in atoms if atom.charge}
    return ions.union(*((atom.label, atom.element, atom.formula) for atom in atoms))


def _find_origins(crystal: Crystal, name: str) -> list[int]:
    """Return the positions that match `name`. Letter case is ignored only if none matches."""
    names = [_get_position_names(crystal, origin) for origin in range(len(crystal.positions))]
    origins = [origin for origin, aliases in enumerate(names) if name in aliases] or [
        origin
        for origin, aliases in enumerate(names)
        if normalize_symbol(name) in map(str.capitalize, aliases)
    ]
    if not origins:
        known_names = sorted(set().union(*names))
        hint = (
            "`polyzoo colorings sites` shows them" if len(known_names) > MAX_LABELS_LISTED else ""
        )
        raise make_unknown_name_error("label or element", name, known_names, hint)
    return origins


def _get_majority_species(crystal: Crystal, origin: int) -> str:
    occupancies = crystal.compute_occupancies(origin)
    return max((name for name in occupancies if name != VACANCY), key=occupancies.__getitem__)
