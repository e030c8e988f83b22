"""Reads ASE's `Atoms` and pymatgen's `Structure` and `Molecule`, without importing either."""

from typing import Any, Protocol, runtime_checkable

import numpy as np

from polyzoo.errors import InputError, format_value
from polyzoo.formats.structures.arrays import build_atoms, parse_moment, parse_scalar
from polyzoo.sites.atoms import Atom, AtomList
from polyzoo.sites.crystals.periodicity import Periodicity, parse_pbc
from polyzoo.sites.mobility import Mobility, build_mobility, get_fixed_normals

# These constraints of ASE do not distinguish between atoms.
_SYMMETRIC_CONSTRAINTS = ("FixCom", "FixSymmetry")


@runtime_checkable
class _AseAtoms(Protocol):
    def get_chemical_symbols(self) -> list[str]: ...


@runtime_checkable
class _PymatgenSites(Protocol):
    @property
    def cart_coords(self) -> Any: ...


def read_object(source: Any) -> AtomList:
    if isinstance(source, _AseAtoms):
        return _read_ase(source)
    if isinstance(source, _PymatgenSites):
        return _read_pymatgen(source)
    raise InputError(
        f"source must be the name of a group, a path or a structure, got {format_value(source)}"
    )


def _parse_declared_pbc(flags: Any) -> Periodicity | None:
    """Return None if all flags are set, which is both libraries' default even for a slab."""
    return None if all(flags) else parse_pbc(flags)


def _read_ase(source: Any) -> AtomList:
    arrays = dict(source.arrays)
    if (moments := getattr(source.calc, "results", {}).get("magmoms")) is not None:
        arrays["magmoms"] = moments  # as ASE writes them to extended XYZ
    symbols, table = source.get_chemical_symbols(), source.info.get("occupancy")
    indexed = list(build_atoms(symbols, arrays, _read_ase_constraints(source), table))
    points = source.positions[[index for index, _ in indexed]]
    cell = source.cell[:] if source.cell.any() or source.pbc.any() else None
    return AtomList([atom for _, atom in indexed], points, cell, _parse_declared_pbc(source.pbc))


def _read_ase_constraints(source: Any) -> list[Mobility | None]:
    fixed_normals: list[list[Any]] = [[] for _ in source.positions]
    for constraint in source.constraints:
        match name := type(constraint).__name__:
            case "FixAtoms":
                normals = np.eye(3)
            case "FixCartesian":
                normals = np.eye(3)[constraint.mask]
            case "FixScaled":
                normals = get_fixed_normals(~constraint.mask, source.cell.complete())
            case "FixedPlane":
                normals = np.array([constraint.dir])
            case "FixedLine":
                normals = np.cross(constraint.dir, np.eye(3))
            case _ if name in _SYMMETRIC_CONSTRAINTS:
                continue
            case _:
                raise InputError(
                    f"ASE's constraint {name} may lower the symmetry, and is not supported; remove"
                    " it from atoms.constraints"
                )
        for index in constraint.index:
            fixed_normals[index].extend(normals)
    return list(map(build_mobility, fixed_normals))


def _read_pymatgen(source: Any) -> AtomList:
    lattice = getattr(source, "lattice", None)
    cell = None if lattice is None else np.array(lattice.matrix)
    points, atoms = [], []
    for site in source:
        for species, occupancy in site.species.items():
            points.append(site.coords)
            atoms.append(_read_pymatgen_atom(site, species, cell)._replace(occupancy=occupancy))
    periodic = None if lattice is None else _parse_declared_pbc(lattice.pbc)
    return AtomList(atoms, np.reshape(points, (-1, 3)), cell, periodic)


def _read_pymatgen_atom(site: Any, species: Any, cell: Any) -> Atom:
    properties = site.properties
    isotope = getattr(getattr(species, "element", species), "name", None)
    element = "D" if isotope == "D" else species.symbol
    mass = species.atomic_mass if isotope == "T" else properties.get("mass")
    moment = properties.get("magmom")
    flags = properties.get("selective_dynamics")
    basis = np.eye(3) if cell is None else cell
    return Atom(
        # A site without a label returns a description, such as "Pb:0.5, Sn:0.5".
        site.label if site.label and site.label.isalnum() else element,
        element,
        charge=getattr(species, "oxi_state", None),
        site_type=str(properties.get("site_type") or ""),
        mass=None if mass is None else parse_scalar(mass, "a mass"),
        moment=parse_moment(
            getattr(species, "spin", None) or getattr(moment, "global_moment", moment)
        ),
        mobility=None if flags is None else build_mobility(get_fixed_normals(flags, basis)),
    )
