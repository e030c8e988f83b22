"""Implements `Group.load`: dispatches on the kind of source, and builds its group.

Readers are imported on demand, so that a named group does not import NumPy.
"""

import os
from typing import TYPE_CHECKING, Any

from polyzoo.errors import InputError, add_file_context, format_value
from polyzoo.files import FilePath
from polyzoo.formats.structures.file_types import detect_structure_format
from polyzoo.groups.kernels.permutation_group import PermutationGroup
from polyzoo.sites.catalog import build_named_group, is_group_name
from polyzoo.sites.group import DEFAULT_TOLERANCE, CrystalGroup, Group, validate_symmetry

if TYPE_CHECKING:
    from polyzoo.sites.atoms import AtomList
    from polyzoo.sites.crystals.crystal import Crystal

_CRYSTAL = "a crystal (a CIF, a POSCAR, or an XYZ file with Lattice=)"


def load_group(
    source: Any,
    symmetry: str | None,
    *,
    element: object,
    tolerance: float | None,
    supercell: Any,
    block: str | None,
    pbc: Any,
    merge_distance: float | None,
    charges: object,
) -> Group:
    """Return the group of `source`. `Group.load` documents the parameters."""
    is_path = isinstance(source, str | os.PathLike)
    if block is not None and not (is_path and detect_structure_format(source) == "cif"):
        raise InputError(f"block applies only to a CIF, got {format_value(block)}")
    if not is_path or detect_structure_format(source):
        from polyzoo.formats.structures.reading import read_structure

        structure = read_structure(source, block, pbc, merge_distance)
        name = os.fspath(source) if is_path else "the structure"
        with add_file_context(name):
            return _build_structure_group(
                name, structure, symmetry, element, tolerance, supercell, charges
            )
    name = os.fspath(source)
    _reject_options("an .xyz file or a crystal", element=element, tolerance=tolerance)
    _reject_options(
        _CRYSTAL, supercell=supercell, pbc=pbc, merge_distance=merge_distance, charges=charges
    )
    if _is_file(source):
        return _load_generated_group(name, symmetry)
    symmetry = validate_symmetry(symmetry)
    layout, generators = build_named_group(name, symmetry == "full")
    return Group(name, PermutationGroup(len(layout.sites), generators), symmetry, layout)


def _is_file(source: FilePath) -> bool:
    """Names have precedence, so that a command's meaning does not depend on the directory."""
    if not isinstance(source, str) or "." in source or os.sep in source:
        return True
    return not is_group_name(source) and os.access(source, os.F_OK)


def _reject_options(required_source: str, **options: object) -> None:
    """Raise `InputError` for the first of `options` that is not None."""
    for name, value in options.items():
        if value is not None:
            raise InputError(
                f"{name} can be used only with {required_source}, got {format_value(value)}"
            )


def _load_generated_group(path: str, symmetry: str | None) -> Group:
    from polyzoo.formats.structures.generators import read_generators

    site_count, generators = read_generators(path)
    with add_file_context(path):
        if symmetry is not None:
            raise InputError(
                "generators determine the group, so no symmetry can be chosen,"
                f" got {format_value(symmetry)}"
            )
        return Group(path, PermutationGroup(site_count, generators))


def _build_structure_group(
    name: str,
    structure: Crystal | AtomList,
    symmetry: str | None,
    element: object,
    tolerance: float | None,
    supercell: Any,
    charges: object,
) -> Group:
    from polyzoo.sites.crystals.crystal import Crystal
    from polyzoo.sites.crystals.sites import build_crystal_sites
    from polyzoo.sites.points import compute_point_group

    if isinstance(structure, Crystal):
        mirrors = symmetry is None or validate_symmetry(symmetry) == "full"
        sites = build_crystal_sites(structure, supercell, tolerance, element, mirrors, charges)
        return CrystalGroup(name, sites)
    _reject_options(_CRYSTAL, supercell=supercell, charges=charges)
    symmetry = validate_symmetry(symmetry)
    layout, symmetries = compute_point_group(
        structure.points,
        [atom.element for atom in structure.atoms],
        element,
        symmetry == "full",
        DEFAULT_TOLERANCE if tolerance is None else tolerance,
        [repr((atom.type_key, atom.mobility)) for atom in structure.atoms],
    )
    group = Group(name, symmetries, symmetry, layout)
    group._atoms = structure.atoms
    return group
