"""Reads a crystal or molecule from an object, or from a file in the format of its name."""

import os
from contextlib import nullcontext
from typing import Any

from polyzoo.errors import InputError, add_file_context, warn
from polyzoo.files import get_input_name, iter_numbered_lines, open_input
from polyzoo.formats.structures.cif import read_cif
from polyzoo.formats.structures.file_types import detect_structure_format
from polyzoo.formats.structures.objects import read_object
from polyzoo.formats.structures.poscar import read_poscar
from polyzoo.formats.structures.xyz import read_xyz
from polyzoo.sites.atoms import AtomList, normalize_atoms
from polyzoo.sites.crystals.crystal import MIN_FULL_OCCUPANCY, Crystal, build_crystal
from polyzoo.sites.crystals.periodicity import BULK, format_pbc, infer_periodicity, parse_pbc
from polyzoo.sites.mobility import validate_isotropic


def read_structure(
    source: Any, block: str | None = None, pbc: Any = None, merge_distance: float | None = None
) -> Crystal | AtomList:
    """Return a crystal, or the atoms of a molecule. The arguments are those of `Group.load`."""
    periodic = None if pbc is None else parse_pbc(pbc)
    is_path = isinstance(source, str | os.PathLike)
    atoms, points, cell, declared = _read_file(source, block) if is_path else read_object(source)
    with add_file_context(get_input_name(source)) if is_path else nullcontext():
        if cell is not None and (periodic is not None or declared is None or any(declared)):
            crystal = build_crystal(cell, points, atoms, periodic or declared, merge_distance)
            if periodic is None and declared == BULK:
                _warn_of_periodic_vacuum(crystal)
            return crystal
        if any(periodic or ()) or merge_distance is not None:
            raise InputError("pbc and merge_distance apply only to a structure with a cell")
        if any(not atom.occupancy >= MIN_FULL_OCCUPANCY for atom in atoms):
            raise InputError("a molecule must have one fully occupied atom on each of its sites")
        validate_isotropic(atom.mobility for atom in atoms)
        return AtomList(normalize_atoms(atoms), points)


def _warn_of_periodic_vacuum(crystal: Crystal) -> None:
    """Warn of a periodic vacuum, which ASE declares when it converts a slab's POSCAR."""
    inferred = infer_periodicity(crystal.cell, crystal.positions @ crystal.cell)
    if inferred != BULK:
        warn(
            "the structure is declared periodic along abc, also across its vacuum; if it is not,"
            f" give --pbc {format_pbc(inferred)} (in Python, pbc={format_pbc(inferred)!r})"
        )


def _read_file(path: str | os.PathLike[str], block: str | None) -> AtomList:
    with open_input(path) as stream:
        lines = iter_numbered_lines(stream)
        if detect_structure_format(path) == "cif":
            return read_cif(lines, block)
        return read_poscar(lines) if detect_structure_format(path) == "poscar" else read_xyz(lines)
