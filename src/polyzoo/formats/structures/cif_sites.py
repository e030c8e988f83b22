"""Reads the asymmetric unit of a CIF: its atoms before symmetry expansion."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from polyzoo.errors import InputError, format_value, warn
from polyzoo.files import validate_decoded
from polyzoo.formats.structures.cif_block import CifBlock, parse_number
from polyzoo.sites.atoms import Atom
from polyzoo.sites.crystals import cells
from polyzoo.sites.crystals.cells import Floats
from polyzoo.sites.crystals.crystal import POSITION_TOLERANCE, validate_atom, validate_atom_count
from polyzoo.sites.elements import DUMMY_SYMBOLS, ELEMENTS, parse_ion
from polyzoo.sites.layout import Point
from polyzoo.sites.mobility import build_mobility, get_fixed_normals, parse_flag

_SITE_COLUMNS = {
    "label": ("_atom_site_label",),
    "symbol": ("_atom_site_type_symbol",),
    "x": ("_atom_site_fract_x",),
    "y": ("_atom_site_fract_y",),
    "z": ("_atom_site_fract_z",),
    "occupancy": ("_atom_site_occupancy", "_atom_site_occupation"),
    "multiplicity": ("_atom_site_symmetry_multiplicity", "_atom_site_site_symmetry_multiplicity"),
    "flag": ("_atom_site_calc_flag",),
    "hydrogens": ("_atom_site_attached_hydrogens",),
    "assembly": ("_atom_site_disorder_assembly",),
    "group": ("_atom_site_disorder_group",),
    "site_type": ("_atom_site_polyzoo_type",),
    "mass": ("_atom_site_polyzoo_mass",),
    # pymatgen writes its site properties as columns.
    "move_mask": ("_atom_site_polyzoo_move_mask", "_atom_site_selective_dynamics"),
    "moment": ("_atom_site_magmom",),
}
# The Pauling File puts a mixture in place of a type symbol, as in '0.65(4)Mn + 0.35(4)Fe'.
_MIXTURE_TERM = re.compile(r"\s*([0-9.]+(?:\([0-9]+\))?)\s*([A-Z][a-z]?)\s*")
# A type symbol that includes hydrogen: OH-, OH2, NH4+, (NH4)1+.
_HYDRIDE = re.compile(r"\(?([BCNOS])H([1-4]?)\)?([0-9]?[-+])?")
_HYDRIDE_ALIASES = {"H2O": "OH2", "H3O": "OH3", "H3O+": "OH3+"}

type Row = dict[str, str | None]


class CifSite(NamedTuple):
    """A row of the atom loop. `multiplicity` is its number of copies in the cell, if stated."""

    atom: Atom
    position: Floats
    multiplicity: str | None


def read_sites(block: CifBlock, cell: Floats, formula: dict[str, float]) -> list[CifSite]:
    """Read the atoms. `formula` disambiguates labels that could denote two elements."""
    charges, moments = _read_oxidation_numbers(block), _read_moments(block, cell)
    sites: list[CifSite] = []
    skipped, labels, assemblies = [], set(), defaultdict(list)
    for index, row in enumerate(_read_rows(block)):
        label = row["label"] or row["symbol"] or f"atom {index + 1}"
        validate_decoded(label)
        labels.add(label)
        occupancy = parse_number(row["occupancy"] or "1", f"the occupancy of {label}")
        if occupancy == 0 or row["flag"] == "dum" or not (row["x"] or row["y"] or row["z"]):
            skipped.append(label)
            continue
        position = np.array([parse_number(row[axis], f"{axis} of {label}") for axis in "xyz"])
        for symbol, fraction in _split_mixture(row["symbol"] or label):
            atom = _parse_species(symbol, row["symbol"] is not None, formula)._replace(label=label)
            atom = _add_attributes(atom._replace(moment=moments.get(label)), row, cell)._replace(
                occupancy=fraction * occupancy,
                charge=charges.get(symbol, atom.charge),
            )
            validate_atom(atom, position)
            if row["group"] not in (None, "0") and atom.occupancy < 1:
                assemblies[row["assembly"]].append(len(sites))
            sites.append(CifSite(atom, position, row["multiplicity"]))
    if unlisted := sorted(moments.keys() - labels):
        raise InputError(
            f"{format_value(unlisted[0])} has a magnetic moment, but is not the label of an atom"
        )
    if skipped:
        skipped_labels = format_value(" ".join(skipped))
        warn(f"skipped atoms with no position or an occupancy of 0: {skipped_labels}")
    validate_atom_count(len(sites))
    # Alternatives that share one position are an ordinary mixed site.
    for indices in assemblies.values():
        if cells.cluster_positions(
            cell, np.array([sites[i].position for i in indices]), POSITION_TOLERANCE
        ).any():
            for i in indices:
                sites[i] = sites[i]._replace(atom=sites[i].atom._replace(is_correlated=True))
    return sites


def _read_rows(block: CifBlock) -> Iterator[Row]:
    if unknown_tags := set(block.find_tags("_atom_site_occ")) - {*_SITE_COLUMNS["occupancy"]}:
        raise InputError(
            f"unknown item {format_value(min(unknown_tags))}; is it _atom_site_occupancy?"
        )
    columns = {name: block.get_column(*tags) for name, tags in _SITE_COLUMNS.items()}
    count = len(columns["x"])
    validate_atom_count(count)
    for name, column in columns.items():
        if len(column) not in (0, count):
            raise InputError(f"{_SITE_COLUMNS[name][0]} is not in the loop of the atoms")
    for index in range(count):
        yield {name: column[index] if column else None for name, column in columns.items()}


def _add_attributes(atom: Atom, row: Row, cell: Floats) -> Atom:
    if hydrogens := row["hydrogens"]:
        count = round(parse_number(hydrogens, f"the attached hydrogens of {atom.label}"), 0)
        if not 0 <= count <= 8:
            raise InputError(f"{atom.label} must have 0 to 8 attached hydrogens, got {hydrogens}")
        atom = atom._replace(hydrogen_count=int(count) or atom.hydrogen_count)
    if mask := row["move_mask"]:
        flags = re.findall("[TF]", mask)
        if len(flags) != 3:
            raise InputError(
                f"{atom.label} needs three flags, such as TTF, got {format_value(mask)}"
            )
        normals = get_fixed_normals(list(map(parse_flag, flags)), cell)
        atom = atom._replace(mobility=build_mobility(normals))
    if row["moment"] and atom.moment is None:
        atom = atom._replace(
            moment=parse_number(row["moment"], f"the magnetic moment of {atom.label}")
        )
    mass = parse_number(row["mass"], f"the mass of {atom.label}") if row["mass"] else None
    return atom._replace(site_type=row["site_type"] or "", mass=mass)


def _split_mixture(symbol: str) -> list[tuple[str, float]]:
    """Return the components of a type symbol with their fractions. Most symbols have one."""
    terms = [_MIXTURE_TERM.fullmatch(term) for term in symbol.split("+")]
    if not all(terms):
        return [(symbol, 1)]
    return [
        (term[2], parse_number(term[1], f"the fraction of {term[2]}")) for term in terms if term
    ]


def _read_oxidation_numbers(block: CifBlock) -> dict[str | None, float]:
    """Return the charges by type symbol. All zeros, which some programs write, mean unknown."""
    symbols, texts = (
        block.get_column("_atom_type_symbol"),
        block.get_column("_atom_type_oxidation_number"),
    )
    charges = {
        symbol: parse_number(text, f"the oxidation number of {symbol}")
        for symbol, text in zip(symbols, texts, strict=False)
        if text is not None
    }
    return charges if any(charges.values()) else {}


def _read_moments(block: CifBlock, cell: Floats) -> dict[str, Point]:
    """Return the Cartesian moment of each label that has one."""
    labels = block.get_column("_atom_site_moment_label")
    if not labels:
        return {}
    bases = {"crystalaxis": cell / np.linalg.norm(cell, axis=1, keepdims=True), "cartn": np.eye(3)}
    for name, basis in bases.items():
        columns = [block.get_column(f"_atom_site_moment_{name}_{axis}") for axis in "xyz"]
        if all(len(column) == len(labels) for column in columns):
            components = [[parse_number(text, "a magnetic moment") for text in x] for x in columns]
            vectors = map(tuple, (np.transpose(components) @ basis).tolist())
            return dict(zip(map(str, labels), vectors, strict=True))
    raise InputError("magnetic moments must be given as _atom_site_moment.crystalaxis_x, y and z")


def _parse_species(name: str, is_type_symbol: bool, formula: dict[str, float]) -> Atom:
    """Return the atom that a type symbol denotes, or a label such as `SiT1`, `OW` or `CA2`."""
    hydride = _HYDRIDE.fullmatch(_HYDRIDE_ALIASES.get(name, name))
    # In a label, the digit of OH2 numbers a site. NH4 is ammonium there too.
    if hydride and (is_type_symbol or name == "NH4"):
        element, charge = parse_ion(hydride[1] + (hydride[3] or "")) or (hydride[1], None)
        return Atom(name, element, charge=charge, hydrogen_count=int(hydride[2] or 1))
    ion = parse_ion(name)
    if ion and (is_type_symbol or name.endswith(("+", "-"))):
        return Atom(name, ion[0], charge=ion[1])
    if is_type_symbol and name in DUMMY_SYMBOLS:
        return Atom(name, name)
    if name.lower().startswith("wat"):  # mineralogists' name for the oxygen of water
        return Atom(name, "O")
    short, long = name[0].upper(), name[:2].capitalize()
    matching = [symbol for symbol in dict.fromkeys([long, short]) if symbol in ELEMENTS]
    if not matching:
        raise InputError(
            f"{format_value(name)} names no element; give one in the column _atom_site_type_symbol"
        )
    matching = [symbol for symbol in matching if symbol in formula] or matching
    if len(matching) > 1 and name[:2] != long:
        raise InputError(
            f"{format_value(name)} could be {long} or {short}; give the element in the column"
            " _atom_site_type_symbol"
        )
    return Atom(name, matching[0])
