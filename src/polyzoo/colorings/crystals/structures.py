"""Converts the colorings of a crystal or a molecule to atomic structures."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from polyzoo import files
from polyzoo.colorings.engines.orderly.enumeration import ColoringBatch
from polyzoo.colorings.labeled_spec import LabeledSpec
from polyzoo.colorings.membership import MembershipChecker, make_membership_error
from polyzoo.colorings.objectives.energy_ranking import EnergyRanker
from polyzoo.errors import InputError, validate_int, warn
from polyzoo.files import FilePath
from polyzoo.formats.colorings.writing import ENERGY, MULTIPLICITY, RowFormat
from polyzoo.formats.structures.writing import write_structures
from polyzoo.groups import Color
from polyzoo.sites.atoms import Atom
from polyzoo.sites.crystals.sites import CrystalSites
from polyzoo.sites.elements import VACANCY
from polyzoo.sites.group import CrystalGroup, Group
from polyzoo.sites.structures import StructureEntry, iter_structure_entries
from polyzoo.sites.templates import HostStructure, StructureTemplate


@dataclass(frozen=True)
class StructureListing:
    """The structures of a whole family, of the given `colorings`, or of the `lowest` in energy.

    `map_batches(function)` enumerates the family, and yields `function(batch)` for each batch.
    """

    group: Group
    labeled_spec: LabeledSpec
    map_batches: Callable[[Callable[[ColoringBatch], Any]], Generator[Any]]
    colorings: Iterable[Any] | None = None
    lowest: int | None = None
    vacancy_symbol: str | None = None

    def __post_init__(self) -> None:
        if self.lowest is not None and self.colorings is not None:
            raise InputError(
                f"give either colorings or lowest, got colorings and lowest={self.lowest}"
            )

    def build_entries(self) -> Iterable[StructureEntry]:
        """Return a lazy iterable for the whole family, and otherwise a list."""
        template = build_template(self.group, self.labeled_spec, vacancy_symbol=self.vacancy_symbol)
        hint = (
            isinstance(self.group, CrystalGroup) and self.group._crystal.describe_split_positions()
        )
        if hint and all(constraint.is_overlap for constraint in self.labeled_spec.spec.constraints):
            warn(hint)
        if self.colorings is not None:
            return list(self._iter_supplied(template, self.colorings))
        if self.lowest is not None:
            return list(self._iter_lowest(template, validate_int(self.lowest, "lowest")))
        return (
            entry
            for arrays in self.map_batches(ColoringBatch.to_arrays)
            for entry in iter_structure_entries(template, *arrays)
        )

    def write(
        self,
        path: FilePath,
        format: str | None,
        max_files: int | None,
        count_family: Callable[[], int],
    ) -> None:
        """Write the structures. `count_family` returns the size of the whole enumeration."""
        structure_entries = self.build_entries()
        get_size = (
            structure_entries.__len__ if isinstance(structure_entries, list) else count_family
        )
        write_structures(path, format, structure_entries, get_size, max_files)

    def write_rows(self, path: FilePath, format: RowFormat, multiplicity: bool) -> None:
        """Write the colors of each structure, followed by its multiplicity and energy if needed."""
        columns = {MULTIPLICITY: multiplicity, ENERGY: self.lowest is not None}
        extra_columns = [name for name, is_included in columns.items() if is_included]

        def build_row(entry: StructureEntry) -> tuple[Sequence[Color], list[str]]:
            extra_cells = [str(entry.multiplicity)] if multiplicity else []
            if entry.energy is not None:
                extra_cells.append(f"{entry.energy:.6f}")
            return self.labeled_spec.encoding.decode_row(entry.row.tolist()), extra_cells

        with files.open_output(path) as stream:
            stream.writelines(
                format.format_lines(map(build_row, self.build_entries()), extra_columns)
            )

    def _iter_supplied(
        self, template: StructureTemplate, colorings: Iterable[Any]
    ) -> Iterator[StructureEntry]:
        checker, encoding = MembershipChecker(self.labeled_spec), self.labeled_spec.encoding
        for coloring in colorings:
            names = tuple(coloring) if isinstance(coloring, Iterable) else ()
            if not (multiplicity := checker.compute_multiplicity(names)):
                raise make_membership_error(coloring)
            yield StructureEntry(template, np.array(encoding.encode_row(names)), multiplicity)

    def _iter_lowest(self, template: StructureTemplate, count: int) -> Iterator[StructureEntry]:
        if not isinstance(self.group, CrystalGroup):
            raise InputError(f"--lowest is for crystals, and {self.group.name} has no cell")
        sites = self.group._crystal
        ranker = EnergyRanker.from_template(
            count, sites.supercell, template, self.labeled_spec.spec, sites.charges
        )
        return iter_structure_entries(
            template, *ranker.merge_rankings(self.map_batches(ranker.rank_batch))
        )


def build_template(
    group: Group,
    labeled_spec: LabeledSpec,
    supercell: str | None = None,
    vacancy_symbol: str | None = None,
) -> StructureTemplate:
    """Return a family's template. See `StructureTemplate` for the last two arguments."""
    layout, sites, names = group.layout, labeled_spec.sites, labeled_spec.encoding.names
    if layout is None or not layout.elements:
        raise InputError(f"{group.name} has no atoms; only crystals and molecules have structures")
    if isinstance(names, range):
        raise InputError(
            "structures need colors that are elements, as in --content H=Cl:2,H:rest or"
            f" --colors Cu=Cu,Au; got 1..{names[-1]}"
        )
    positions = [layout.sites[site][0] for site in sites]
    points = np.array(layout.points)
    if isinstance(group, CrystalGroup):
        _validate_fully_ordered(group._crystal, sites)
        crystal, copies = group._crystal.crystal, group._crystal.supercell.copies
        occupants = list(map(crystal.get_atoms_by_species, range(len(crystal.positions))))
        origins = np.arange(len(points)) // copies
        host = HostStructure(np.array(layout.cell), crystal.periodic, points, origins, occupants)
    else:
        atoms = group._atoms or [Atom(name, name) for name in layout.elements]
        occupants = [{atom.element: atom} for atom in atoms]
        host = HostStructure(None, (False,) * 3, points, np.arange(len(points)), occupants)
    colors = [VACANCY if str(name).lower() == VACANCY else str(name) for name in names]
    palettes = [(site_set.sites, site_set.colors) for site_set in labeled_spec.spec.sets]
    return StructureTemplate(host, positions, colors, palettes, supercell, vacancy_symbol)


def _validate_fully_ordered(crystal: CrystalSites, sites: Sequence[int]) -> None:
    """Raise `InputError` if a partially occupied site is not among the colored `sites`."""
    if disordered := crystal.find_uncolored_disordered_sets(sites):
        options = (
            f"--content {site_set.labels[0]}={site_set.format_content()}"
            for site_set in disordered[:5]
        )
        raise InputError(
            f"a structure needs whole atoms, but {disordered[0].name} is disordered and not"
            f" colored; add {' '.join(options)}"
        )
