"""Reads a crystal from a CIF.

This module expands the asymmetric unit itself, because gemmi merges the parts of a split position.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from polyzoo.errors import InputError, LimitError, format_value, warn
from polyzoo.formats.structures.cif_block import CifBlock, parse_number, select_block
from polyzoo.formats.structures.cif_sites import CifSite, read_sites
from polyzoo.formats.structures.cif_symmetry import (
    IDENTITY_SETTING,
    SpaceGroupSetting,
    read_listed_setting,
    read_named_settings,
)
from polyzoo.sites.atoms import Atom, AtomList
from polyzoo.sites.crystals import cells
from polyzoo.sites.crystals.cells import Floats
from polyzoo.sites.crystals.crystal import POSITION_TOLERANCE, build_crystal, validate_atom_count
from polyzoo.sites.crystals.periodicity import BULK

_FORMULA_TERM = re.compile(r"([A-Z][a-z]?)([0-9]*\.?[0-9]+)?")
_MODULATION_TAGS = ("_cell_wave_vector", "_space_group_symop_ssg", "_space_group_symop_magn_ssg")
# The maximum L1 distance between the atom fractions and those of the file's formula.
FORMULA_TOLERANCE = 0.03
# The maximum change of the metric tensor under an operation, relative to its largest entry.
METRIC_TOLERANCE = 0.02


def read_cif(lines: Iterator[tuple[int, str]], block_name: str | None = None) -> AtomList:
    block = select_block(lines, block_name)
    if modulation := block.find_tags(*_MODULATION_TAGS):
        raise InputError(f"modulated structures ({modulation[0]}) are not supported")
    lengths = [
        parse_number(block.get_value(tag), tag) for tag in map("_cell_length_{}".format, "abc")
    ]
    tags = map("_cell_angle_{}".format, ("alpha", "beta", "gamma"))
    angles = [
        parse_number(block.get_value(tag) or "90", tag) for tag in tags
    ]  # 90 is CIF's own default
    cell = _build_cell(lengths, angles)
    formula = _read_formula(block)
    sites = read_sites(block, cell, formula)
    listed = read_listed_setting(block)
    try:
        named = read_named_settings(block, angles[0], angles[2])
    except InputError:
        if listed is None:
            raise
        named = []  # listed operations need no valid name
    if listed is not None:
        atom_list = _expand_sites(cell, sites, listed)
        if named and len(listed.rotations) < len(named[0].rotations):
            _validate_named_symmetry(atom_list, cell, listed, named)
        return atom_list
    if len(named) > 1:
        return _select_origin(cell, sites, named, formula)
    atom_list = _expand_sites(cell, sites, named[0] if named else IDENTITY_SETTING)
    if not named:
        if not _is_consistent(atom_list, sites, formula):
            raise InputError(
                "the file states no symmetry, but its formula or multiplicities imply more atoms;"
                " add its space group or symmetry operations"
            )
        warn("the file states no symmetry, so the space group P 1 is assumed")
    return atom_list


def _build_cell(lengths: list[float], angles: list[float]) -> Floats:
    """Return the cell with its first vector along x, and its second in the xy plane."""
    if min(lengths) <= 0 or not all(0 < angle < 180 for angle in angles):
        raise InputError(
            "the cell's lengths must be above 0, and its angles between 0 and 180,"
            f" got {lengths} and {angles}"
        )
    cos_alpha, cos_beta, cos_gamma = (round(math.cos(math.radians(angle)), 15) for angle in angles)
    sin_gamma = math.sin(math.radians(angles[2]))
    y = (cos_alpha - cos_beta * cos_gamma) / sin_gamma
    z = math.sqrt(max(0, 1 - cos_beta**2 - y**2))
    directions = np.array([[1, 0, 0], [cos_gamma, sin_gamma, 0], [cos_beta, y, z]])
    cell: Floats = directions * np.array(lengths)[:, None]
    cells.validate_cell(cell)
    return cell


def _read_formula(block: CifBlock) -> dict[str, float]:
    terms = _FORMULA_TERM.findall(block.get_value("_chemical_formula_sum") or "")
    return {element: float(amount or 1) for element, amount in terms}


def _expand_sites(cell: Floats, sites: list[CifSite], setting: SpaceGroupSetting) -> AtomList:
    """Return every image of every site under the operations."""
    metric = cell @ cell.T
    rotated_metric = setting.rotations @ metric @ setting.rotations.transpose(0, 2, 1)
    if np.abs(rotated_metric - metric).max() > METRIC_TOLERANCE * metric.max():
        raise InputError(
            f"the cell's lengths and angles do not fit the symmetry {setting.name}".strip()
        )
    # A moment is an axial vector: a mirror acts on it as the opposite rotation does.
    signs = setting.time_signs * np.sign(np.linalg.det(setting.rotations))
    moment_matrices = signs[:, None, None] * (np.linalg.inv(cell) @ setting.rotations @ cell)
    atoms: list[Atom] = []
    positions: list[Floats] = []
    for atom, position, _ in _drop_redundant_sites(cell, sites, setting):
        images = position @ setting.rotations + setting.translations
        representatives = cells.cluster_positions(cell, images, POSITION_TOLERANCE)
        positions.extend(cells.wrap_positions(cells.compute_cluster_means(images, representatives)))
        for representative in np.unique(representatives):
            if not isinstance(atom.moment, tuple):
                atoms.append(atom)
            else:
                moment = (
                    np.array(atom.moment) @ moment_matrices[representatives == representative]
                ).mean(axis=0)
                atoms.append(atom._replace(moment=tuple((moment.round(9) + 0.0).tolist())))
        validate_atom_count(len(atoms))
    return AtomList(atoms, np.array(positions) @ cell, cell)


def _drop_redundant_sites(
    cell: Floats, sites: list[CifSite], setting: SpaceGroupSetting
) -> list[CifSite]:
    """Drop each fully occupied site that is a symmetry image of an earlier one."""
    positions = np.array([site.position for site in sites])
    redundant: set[int] = set()
    for rotation, translation in zip(setting.rotations, setting.translations, strict=True):
        images = positions @ rotation + translation
        if np.array_equal(images, positions):  # a duplicated line is rejected later
            continue
        for first, second, _ in cells.find_pairs_within(
            cell, images, positions, POSITION_TOLERANCE
        ):
            for i, j in zip(first.tolist(), second.tolist(), strict=True):
                a, b = sites[i].atom, sites[j].atom
                is_same_species = a.formula == b.formula and a.occupancy == b.occupancy == 1
                if i < j and is_same_species and not np.array_equal(positions[i], positions[j]):
                    redundant.add(j)
    if redundant:
        labels = " ".join(sites[index].atom.label for index in sorted(redundant))
        warn(f"skipped atoms that the symmetry makes from earlier ones: {format_value(labels)}")
    return [site for index, site in enumerate(sites) if index not in redundant]


def _validate_named_symmetry(
    atom_list: AtomList, cell: Floats, listed: SpaceGroupSetting, named: list[SpaceGroupSetting]
) -> None:
    """Raise `InputError` if the named group would add atoms to those of the listed operations."""
    positions = atom_list.points @ np.linalg.inv(cell)

    def is_invariant(rotation: Floats, translation: Floats) -> bool:
        pairs = cells.find_pairs_within(
            cell, positions @ rotation + translation, positions, POSITION_TOLERANCE
        )
        return len(np.unique(np.concatenate([first for first, *_ in pairs]))) == len(positions)

    if not any(all(map(is_invariant, group.rotations, group.translations)) for group in named):
        raise InputError(
            f"the file lists {len(listed.rotations)} of the {len(named[0].rotations)} symmetry"
            f" operations of {format_value(named[0].name)}, and the others would add atoms; delete"
            " either the listed operations or the name"
        )


def _select_origin(
    cell: Floats, sites: list[CifSite], settings: list[SpaceGroupSetting], formula: dict[str, float]
) -> AtomList:
    """Return the atoms for the only origin that fits the rest of the file."""
    atom_lists, errors = [], []
    for setting in settings:
        try:
            atom_list = _expand_sites(cell, sites, setting)
            build_crystal(cell, atom_list.points, atom_list.atoms, BULK)  # rejects overlaps
            atom_lists.append(atom_list)
        except InputError as error:
            errors.append(error)
    if not atom_lists:
        raise errors[0]
    matching = [
        atoms for atoms in atom_lists if _is_consistent(atoms, sites, formula)
    ] or atom_lists
    if len(matching) > 1 or any(isinstance(error, LimitError) for error in errors):
        names = " or ".join(repr(setting.name) for setting in settings)
        raise InputError(
            f"the file does not say which origin its space group has; change its name to {names}"
        )
    return matching[0]


def _is_consistent(atom_list: AtomList, sites: list[CifSite], formula: dict[str, float]) -> bool:
    """Return whether the atoms match any multiplicities and formula that the file states."""
    copies = Counter(atom._replace(moment=None) for atom in atom_list.atoms)
    for atom, _, multiplicity in sites:
        if multiplicity not in (None, str(copies[atom._replace(moment=None)])):
            return False
    # A formula often has hydrogen that was not located, so only the common elements are compared.
    amounts = dict.fromkeys(formula.keys() & {atom.element for atom in copies}, 0.0)
    for atom, count in copies.items():
        if atom.element in amounts:
            amounts[atom.element] += count * atom.occupancy
    actual_total, expected_total = (
        sum(amounts.values()),
        sum(formula[element] for element in amounts) or 1,
    )
    distance = sum(
        abs(amounts[element] / actual_total - formula[element] / expected_total)
        for element in amounts
    )
    return distance < FORMULA_TOLERANCE
