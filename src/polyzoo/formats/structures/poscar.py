"""Reads a crystal from VASP's POSCAR or CONTCAR (vasp.at/wiki/POSCAR)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import batched, groupby

import numpy as np

from polyzoo.errors import InputError, add_error_context, format_value, warn
from polyzoo.formats.structures.arrays import parse_moment, parse_scalar
from polyzoo.formats.structures.xyz import parse_coordinate
from polyzoo.formats.structures.xyz_comment import parse_pairs, split_array
from polyzoo.sites.atoms import Atom, AtomList
from polyzoo.sites.crystals.cells import validate_cell
from polyzoo.sites.crystals.crystal import validate_atom, validate_atom_count
from polyzoo.sites.elements import ELEMENTS
from polyzoo.sites.mobility import build_mobility, get_fixed_normals, parse_flag

_COMMENT = re.compile("[#!].*")
_STARTS_AS_NUMBER = re.compile(r"[-+]?\.?[0-9]")


class _PoscarLines:
    """The words of the nonblank lines. `number` is the number of the last line read."""

    def __init__(self, lines: Iterator[tuple[int, str]]) -> None:
        self.number = 1
        split = ((number, _COMMENT.sub("", line).split()) for number, line in lines)
        self.remaining = ((number, words) for number, words in split if words)

    def read_words(self, expected: str) -> list[str]:
        self.number, words = next(self.remaining, (self.number + 1, []))
        if not words:
            raise InputError(f"expected {expected}, but the file ends")
        return words

    def read_vector(self, expected: str) -> tuple[list[float], list[str]]:
        """Return the three numbers that start the next line, and its remaining words."""
        words = self.read_words(expected)
        if len(words) < 3:
            raise InputError(
                f"expected {expected} of three numbers, got {format_value(' '.join(words))}"
            )
        return [parse_coordinate(word) for word in words[:3]], words[3:]


def read_poscar(numbered_lines: Iterator[tuple[int, str]]) -> AtomList:
    _, title = next(numbered_lines, (1, ""))
    lines = _PoscarLines(numbered_lines)
    try:
        atom_list = _read_atom_list(lines, title)
    except InputError:
        with add_error_context(f"line {lines.number}"):
            raise
    _skip_trailer(lines, len(atom_list.atoms))
    return atom_list


def _read_atom_list(lines: _PoscarLines, title: str) -> AtomList:
    scales = _parse_scales(lines.read_words("the scaling factor"))
    cell = np.array([lines.read_vector("a lattice vector")[0] for _ in range(3)])
    if scales[0] < 0:  # the negated volume
        scales = [(-scales[0] / (abs(np.linalg.det(cell)) or 1)) ** (1 / 3)]
    cell *= scales
    validate_cell(cell)
    atoms = _read_species(lines, title)
    mode = lines.read_words("Direct or Cartesian")[0]
    if has_flags := mode[0] in "Ss":
        mode = lines.read_words("Direct or Cartesian")[0]
    if not mode[0].isalpha():
        raise InputError(f"expected Direct or Cartesian, got {format_value(mode)}")
    positions = np.empty((len(atoms), 3))
    for index, atom in enumerate(atoms):
        positions[index], flags = lines.read_vector("an atom's position")
        validate_atom(atom, positions[index])
        if has_flags:
            if len(flags) < 3:
                raise InputError("selective dynamics needs three flags, T or F, after a position")
            # The flags refer to the lattice vectors, also where the positions are Cartesian.
            normals = get_fixed_normals(list(map(parse_flag, flags[:3])), cell)
            atoms[index] = atom._replace(mobility=build_mobility(normals))
    return AtomList(atoms, positions * scales if mode[0] in "CcKk" else positions @ cell, cell)


def _parse_scales(words: list[str]) -> list[float]:
    """Parse one scaling factor, one for each of x, y and z, or a negated volume."""
    numbers = [word for word in words[:3] if _STARTS_AS_NUMBER.match(word)]
    scales = [parse_coordinate(word) for word in numbers]
    if not (len(scales) == 1 and scales[0]) and not (len(scales) == 3 and min(scales) > 0):
        raise InputError(f"expected the scaling factor, got {format_value(' '.join(words))}")
    return scales


def _read_species(lines: _PoscarLines, title: str) -> list[Atom]:
    """Read the names and the counts, each of which may be wrapped over several lines."""
    names: list[str] = []
    while not _STARTS_AS_NUMBER.match((words := lines.read_words("the number of atoms"))[0]):
        names += words
        validate_atom_count(len(names))
    if not names:  # files for VASP 4 have no line of names, but often a title
        names = title.split()[: len(words)]
        symbols = [re.split("[_/]", name)[0].capitalize() for name in names]
        if len(names) < len(words) or not ELEMENTS.issuperset(symbols):
            raise InputError("the elements are not named; add a line of them above these numbers")
        warn(f"the elements {' '.join(symbols)} were taken from the first line")
    counts: list[int] = []
    while True:
        is_integer = all(word.isdecimal() and len(word) < 18 for word in words)
        if not is_integer or len(counts) + len(words) > len(names):
            raise InputError(
                f"expected the number of atoms of each of {format_value(' '.join(names))},"
                f" got {format_value(' '.join([*map(str, counts), *words]))}"
            )
        counts += map(int, words)
        if len(counts) == len(names):
            break
        words = lines.read_words("the number of atoms of each element")
    validate_atom_count(sum(counts))
    group_atoms = _build_group_atoms(names)
    if masses := _parse_incar_tag(title, "POMASS", [len(names)]):
        group_atoms = [a._replace(mass=mass) for a, mass in zip(group_atoms, masses, strict=True)]
    atoms = [atom for atom, count in zip(group_atoms, counts, strict=True) for _ in range(count)]
    if components := _parse_incar_tag(title, "MAGMOM", [len(atoms), 3 * len(atoms)]):
        moments = (
            components if len(components) == len(atoms) else batched(components, 3, strict=True)
        )
        atoms = [a._replace(moment=parse_moment(m)) for a, m in zip(atoms, moments, strict=True)]
    return atoms


def _parse_incar_tag(title: str, tag: str, valid_lengths: list[int]) -> list[float]:
    """Return the values of a quoted tag in the comment line, in which `2*5` means `5 5`."""
    text = parse_pairs(title).get(tag.lower(), "")
    if not text.startswith('"'):
        return []
    items = [word.rpartition("*")[::2] for word in split_array(text)]
    counts = [int(count) if count.isdecimal() and len(count) < 9 else 1 for count, _ in items]
    if sum(counts) not in valid_lengths:
        raise InputError(
            f"{tag} in the first line must have {valid_lengths[0]} values, got {sum(counts)}"
        )
    values = [parse_scalar(value, f"a value of {tag}") for _, value in items]
    return [value for value, count in zip(values, counts, strict=True) for _ in range(count)]


def _build_group_atoms(names: list[str]) -> list[Atom]:
    """Return the atom of each group.

    Different names (`S1 S2`, `Fe Fe_pv`) and adjacent groups (`Fe Fe O`) are different site types.
    A name that only repeats apart (`Cu Zn Cu Zn`) is one type in an unsorted file.
    """
    site_types, run_lengths = [], defaultdict(set)
    # After a slash comes the hash of the potential.
    for name, run in groupby(name.partition("/")[0].capitalize() for name in names):
        length = len(list(run))
        run_lengths[name].add(length)
        if len(run_lengths[name]) > 1:
            raise InputError(
                f"the groups of {name} are both adjacent and separated; merge them"
                f" if they are one type, or else number them, as in {name}1 {name}2"
            )
        prefix = name if name.isalpha() else f"{name}_"
        site_types += [name] if length == 1 else [f"{prefix}{i + 1}" for i in range(length)]
    elements = [re.split("(?<=.)[^a-z]", site_type)[0] for site_type in site_types]
    return [
        Atom(site_type, element, site_type=site_type)
        for site_type, element in zip(site_types, elements, strict=True)
    ]


def _skip_trailer(lines: _PoscarLines, atom_count: int) -> None:
    """Skip the velocities, which follow a separator line. Further positions are an error."""
    number, words = next(lines.remaining, (0, []))
    if number == lines.number + 1 and _STARTS_AS_NUMBER.match(words[0]):
        raise InputError(
            f"line {number}: more positions follow the {atom_count} that were announced"
        )
    if words:
        warn(f"skipped what follows the {atom_count} atoms, such as velocities, from line {number}")
