"""Complete structures: the atoms of a crystal or molecule under one coloring of its sites."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyzoo.errors import PolyzooError
from polyzoo.sites.crystals.cells import Floats
from polyzoo.sites.crystals.periodicity import format_pbc, parse_pbc
from polyzoo.sites.elements import ELEMENTS, parse_ion
from polyzoo.sites.mobility import Mobility, compute_flags, count_free_directions, require_flags
from polyzoo.sites.templates import StructureTemplate

# pymatgen's site properties, by the name of ASE's array.
SITE_PROPERTIES = {"initial_magmoms": "magmom", "masses": "mass", "site_type": "site_type"}


@dataclass(frozen=True, eq=False)
class Structure:
    """The atoms of a crystal or molecule under one coloring.

    `Colorings.structures` and `DerivativeStructures` return instances; the constructor is internal.
    See docs/guide/crystals.md.

    Attributes:
        elements: The element of each atom.
        positions: The Cartesian coordinates of the atoms, with a row for each.
        cell: The lattice vectors as rows, or `None` for a molecule.
        coloring: The color of each colored site.
        multiplicity: The number of colorings in the class of `coloring`.
        energy: The Coulomb energy in eV if `lowest` was passed, and otherwise `None`.
        supercell: The supercell of a derivative structure, and otherwise `None`.
        pbc: The periodic lattice vectors, such as `"abc"`, or `"none"`.
        arrays: The other attributes of the atoms, as arrays under ASE's names, such as
            `initial_magmoms`.

    Examples:
        >>> family = pz.Colorings("examples/benzene.xyz", content={"H": {"Cl": 1, "H": 5}})
        >>> (structure,) = family.structures()
        >>> structure.elements.count("Cl"), structure.multiplicity, structure.pbc
        (1, 6, 'none')
    """

    elements: tuple[str, ...]
    positions: Floats = field(repr=False)
    cell: Floats | None = field(repr=False)
    coloring: tuple[str, ...]
    multiplicity: int
    energy: float | None
    supercell: str | None
    pbc: str = field(repr=False)
    arrays: dict[str, NDArray[Any]] = field(repr=False)
    _mobilities: tuple[Mobility | None, ...] = field(repr=False)

    def to_ase(self) -> Any:
        """Convert the structure to ASE.

        Returns:
            An `ase.Atoms`, with `multiplicity` and any `coulomb_energy` in its `info`.

        Raises:
            PolyzooError: ASE is not installed.

        Examples:
            >>> family = pz.Colorings("examples/benzene.xyz", content={"H": {"Cl": 1, "H": 5}})
            >>> next(family.structures()).to_ase().get_chemical_formula()
            'C6H5Cl'
        """
        atoms = _import_library("ase").Atoms(
            [element if element in ELEMENTS else "X" for element in self.elements],
            self.positions,
            cell=self.cell,
            pbc=parse_pbc(self.pbc),
            info=self._build_properties(),
        )
        for name, values in self.arrays.items():
            atoms.new_array(name, values)
        atoms.set_constraint(list(self._build_ase_constraints()))
        return atoms

    def to_pymatgen(self) -> Any:
        """Convert the structure to pymatgen.

        Returns:
            A pymatgen `Structure`, or a `Molecule` if `cell` is `None`, with `multiplicity` and any
            `coulomb_energy` in its `properties`.

        Raises:
            PolyzooError: pymatgen is not installed.
            InputError: An atom is free along directions that are not lattice vectors.

        Examples:
            >>> family = pz.Colorings("examples/benzene.xyz", content={"H": {"Cl": 1, "H": 5}})
            >>> next(family.structures()).to_pymatgen().properties
            {'multiplicity': 6}
        """
        core = _import_library("pymatgen.core")
        site_properties = {
            name: self.arrays[array_name].tolist()
            for array_name, name in SITE_PROPERTIES.items()
            if array_name in self.arrays
        }
        if any(self._mobilities):
            basis = np.eye(3) if self.cell is None else self.cell
            flags = [require_flags(mobility, basis, "lattice") for mobility in self._mobilities]
            site_properties["selective_dynamics"] = flags
        species = list(self._build_pymatgen_species(core))
        keywords = {"site_properties": site_properties, "properties": self._build_properties()}
        if self.cell is None:
            return core.Molecule(species, self.positions, **keywords)
        lattice = core.Lattice(self.cell, parse_pbc(self.pbc))
        return core.Structure(
            lattice, species, self.positions, coords_are_cartesian=True, **keywords
        )

    def _build_properties(self) -> dict[str, float]:
        if self.energy is None:
            return {"multiplicity": self.multiplicity}
        return {"multiplicity": self.multiplicity, "coulomb_energy": self.energy}

    def _build_ase_constraints(self) -> Iterator[Any]:
        constraints = _import_library("ase.constraints")
        atom_indices = defaultdict(list)
        for index, mobility in enumerate(self._mobilities):
            if mobility is not None:
                atom_indices[mobility].append(index)
        for mobility, indices in atom_indices.items():
            dimension = count_free_directions(mobility)
            if dimension == 0:
                yield constraints.FixAtoms(indices)
            elif self.cell is not None and (flags := compute_flags(mobility, self.cell)):
                yield constraints.FixScaled(indices, np.logical_not(flags))
            else:
                fixed_direction, _, free_direction = np.linalg.eigh(mobility)[1].T
                if dimension == 1:
                    yield constraints.FixedLine(indices, free_direction)
                else:
                    yield constraints.FixedPlane(indices, fixed_direction)

    def _build_pymatgen_species(self, core: Any) -> Iterator[Any]:
        charges = self.arrays.get("initial_charges")
        for index, label in enumerate(self.arrays.get("label", self.elements)):
            if (ion := parse_ion(label)) is None:
                yield core.DummySpecies()
            elif (charge := ion[1] if charges is None else float(charges[index])) is None:
                yield core.Element(ion[0])
            else:
                yield core.Species(ion[0], charge)


class StructureEntry(NamedTuple):
    """A structure in compact form: a template and a row of color numbers."""

    template: StructureTemplate
    row: NDArray[Any]
    multiplicity: int
    energy: float | None = None

    def build_structure(self) -> Structure:
        template = self.template
        point_indices, species = template.place_atoms(self.row)
        indices = species.tolist()
        return Structure(
            tuple([template.elements[index] for index in indices]),
            template.points[point_indices],
            None if template.cell is None else template.cell.copy(),
            tuple([template.colors[color - 1] for color in self.row.tolist()]),
            self.multiplicity,
            self.energy,
            template.supercell,
            format_pbc(template.host.periodic),
            {name: values[species] for name, values in template.arrays.items()},
            tuple(
                [template.species[i].mobility for i in indices] if template.is_constrained else ()
            ),
        )

    def format_species(self) -> str:
        """Return the species line of this structure's POSCAR."""
        groups = self.template.groups[self.template.place_atoms(self.row)[1]]
        return " ".join(
            self.template.format_group_names(np.flatnonzero(np.bincount(groups)).tolist())
        )


def iter_structure_entries(
    template: StructureTemplate, rows: NDArray[Any], *columns: NDArray[Any]
) -> Iterator[StructureEntry]:
    """Yield an entry for each row. `columns` has the multiplicities, and optionally energies."""
    for row, *numbers in zip(rows, *(column.tolist() for column in columns), strict=True):
        yield StructureEntry(template, row, *numbers)


def _import_library(module: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError:
        package = module.partition(".")[0]
        raise PolyzooError(
            f"this needs {package}; install it with: pip install {package}"
        ) from None
