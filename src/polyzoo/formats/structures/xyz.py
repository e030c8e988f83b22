"""Reads a molecule or a crystal from XYZ, plain or extended (github.com/libAtoms/extxyz)."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from polyzoo.errors import InputError, add_error_context, format_value, warn
from polyzoo.formats.structures import xyz_comment
from polyzoo.formats.structures.arrays import ARRAY_NAMES, build_atoms
from polyzoo.formats.structures.xyz_comment import Column
from polyzoo.sites.atoms import AtomList
from polyzoo.sites.crystals.cells import Floats
from polyzoo.sites.crystals.periodicity import Periodicity, parse_pbc
from polyzoo.sites.elements import normalize_symbol
from polyzoo.sites.layout import Point
from polyzoo.sites.mobility import build_mobility, get_fixed_normals, parse_flag
from polyzoo.sites.points import validate_point_count

_ELEMENT = re.compile("[A-Za-z]+|[0-9]+")
_STARTS_AS_NUMBER = re.compile("[-+\N{MINUS SIGN}]?[.,]?[0-9]")
_USED_COLUMNS = {"move_mask"}.union(*ARRAY_NAMES.values())

type Row = tuple[int, list[str]]  # the number of a line, and its fields


class _AtomColumns(NamedTuple):
    """The field indices of an atom's element and of its first coordinate."""

    element: int = 0
    position: int = 1


def read_xyz(lines: Iterator[tuple[int, str]]) -> AtomList:
    """Read one structure. Element symbols are normalized, as in `Cl`."""
    nonblank_lines = ((number, line) for number, line in lines if line.strip())
    number, line = next(nonblank_lines, (1, ""))
    with add_error_context(f"line {number}"):
        count = _parse_atom_count(line.strip())
    number, comment = next(lines, (number + 1, ""))
    with add_error_context(f"line {number}"):
        pairs = xyz_comment.parse_pairs(comment)
        cell = _parse_cell(pairs.get("lattice", ""))
        periodic = None if cell is None else _parse_periodicity(pairs.get("pbc", ""))
        declared = xyz_comment.parse_columns(pairs.get("properties", ""))
        table = None
        if "{" in pairs.get("occupancy", ""):
            table = xyz_comment.parse_json("occupancy", pairs["occupancy"])
    rows = [(number, line.split()) for number, line in islice(nonblank_lines, count)]
    if declared:
        columns = _AtomColumns(
            (declared.get("species") or declared["z"]).start, declared["pos"].start
        )
    else:
        columns = _infer_columns(rows)
    elements, points = [], []
    for number, fields in rows:
        with add_error_context(f"line {number}"):
            element, point = _parse_atom(fields, columns)
        elements.append(element)
        points.append(point)
    if len(rows) < count:
        raise InputError(f"expected {count} atoms after the comment line, but found {len(rows)}")
    _skip_trailer(nonblank_lines, count, columns)

    is_atomic_number = "z" in declared and "species" not in declared
    symbols = (
        list(map(normalize_symbol, elements)) if is_atomic_number else _normalize_symbols(elements)
    )
    arrays = {
        name: _read_column(rows, name, column)
        for name, column in declared.items()
        if name in _USED_COLUMNS
    }
    mobilities = [
        build_mobility(get_fixed_normals(np.resize(is_free, 3).tolist(), np.eye(3)))
        for is_free in arrays.get("move_mask", ())
    ]
    indexed = list(build_atoms(symbols, arrays, mobilities or [None] * count, table))
    atom_points = np.array(points)[[index for index, _ in indexed]]
    return AtomList([atom for _, atom in indexed], atom_points, cell, periodic)


def _parse_atom_count(text: str) -> int:
    if not text.isdecimal() or len(text) > 18 or not int(text):
        raise InputError(f"an XYZ file starts with its number of atoms, got {format_value(text)}")
    validate_point_count(int(text))
    return int(text)


def _parse_cell(value: str) -> Floats | None:
    """Return None for a plain comment, such as `lattice = fcc` or `lattice = 4.05`."""
    words = xyz_comment.split_array(value)
    if not words or not _STARTS_AS_NUMBER.match(words[0]):
        return None
    if len(words) < 3 and _STARTS_AS_NUMBER.match(value):
        return None
    if len(words) != 9:
        raise InputError(f"Lattice= must have nine numbers, three vectors, got {len(words)}")
    return np.reshape(list(map(parse_coordinate, words)), (3, 3))


def _parse_periodicity(value: str) -> Periodicity | None:
    flags = list(map(parse_flag, xyz_comment.split_array(value)))
    return parse_pbc(flags[0] if len(flags) == 1 else flags) if flags else None


def _infer_columns(rows: list[Row]) -> _AtomColumns:
    """Locate the coordinates in a plain file, where a column of numbers can precede them."""
    if not rows or not all(_is_atom_line(fields, _AtomColumns(0, 2)) for _, fields in rows):
        return _AtomColumns()
    # GAMESS gives each atom its nuclear charge, and Gaussian a flag that is -1 if it is frozen.
    pairs = [(fields[0], re.sub(r"\.0*$", "", fields[1])) for _, fields in rows]
    if all(normalize_symbol(element) == normalize_symbol(number) for element, number in pairs):
        return _AtomColumns(0, 2)
    if all(len(fields) == 5 and fields[1] in ("0", "-1") for _, fields in rows):
        raise InputError(
            "the second column could be a flag or the x coordinate; remove the extra column, or"
            " name the columns in the comment line, as in Properties=species:S:1:flag:I:1:pos:R:3"
        )
    return _AtomColumns()


def _read_column(rows: list[Row], name: str, column: Column) -> list[Any]:
    """Return a value for each atom, or a list of three where the column has that width."""
    if column.width not in (1, 3):
        raise InputError(f"the column {name} must have 1 or 3 fields, got {column.width}")
    parse: Any = parse_coordinate if column.type_code == "r" else str
    if name == "move_mask":
        parse = parse_flag
    values = []
    for number, fields in rows:
        column_fields = fields[column.start : column.start + column.width]
        with add_error_context(f"line {number}"):
            if len(column_fields) < column.width:
                raise InputError(f"the column {name} is missing")
            values.append(
                parse(column_fields[0]) if column.width == 1 else list(map(parse, column_fields))
            )
    return values


def _parse_atom(fields: list[str], columns: _AtomColumns) -> tuple[str, Point]:
    if len(fields) < max(columns.element + 1, columns.position + 3):
        raise InputError(
            "expected an element and three coordinates with spaces between them,"
            f" got {format_value(' '.join(fields))}"
        )
    element = fields[columns.element]
    if not _ELEMENT.fullmatch(element):
        raise InputError(f"expected an element's symbol or number, got {format_value(element)}")
    x, y, z = map(parse_coordinate, fields[columns.position : columns.position + 3])
    return element, (x, y, z)


def parse_coordinate(text: str) -> float:
    # Fortran writes 1.5D-01, Mathematica (and so the QM9 set) 1.5*^-1, and papers use U+2212.
    normalized = text.lower().replace("d", "e").replace("*^", "e").replace("\N{MINUS SIGN}", "-")
    try:
        return float(normalized)
    except ValueError:
        raise InputError(f"expected a coordinate such as -1.25, got {format_value(text)}") from None


def _normalize_symbols(elements: list[str]) -> list[str]:
    """Normalize the symbols. If all are numbers they are retained, as a simulation's types."""
    if all(element.isdecimal() for element in elements):
        return [element.lstrip("0") or "0" for element in elements]
    return [normalize_symbol(element) for element in elements]


def _skip_trailer(lines: Iterable[tuple[int, str]], count: int, columns: _AtomColumns) -> None:
    """Warn of lines after the atoms, such as QM9's frequencies. Further atoms are an error."""
    first = last = 0
    for number, line in lines:
        fields = line.split()
        is_next_frame = not first and len(fields) == 1 and fields[0].isdecimal()
        if is_next_frame or _is_atom_line(fields, columns):
            raise InputError(
                f"line {number}: more follows the {count} atoms;"
                " keep only one molecule, and check its number of atoms"
            )
        first, last = first or number, number
    if first:
        location = f"line {first}" if first == last else f"lines {first} to {last}"
        warn(f"skipped {location}, after the {count} atoms")


def _is_atom_line(fields: list[str], columns: _AtomColumns) -> bool:
    """Return whether `fields` resemble an atom, even with a label `C1` or a decimal comma."""
    coordinates = fields[columns.position : columns.position + 3]
    if len(fields) <= columns.element or len(coordinates) < 3:
        return False
    label = fields[columns.element]
    is_label = label.isdecimal() or label[0].isalpha()
    return is_label and all(_STARTS_AS_NUMBER.match(text) for text in coordinates)
