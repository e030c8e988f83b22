"""The standard names of small shapes in puzzles and chemistry, which names.toml lists."""

import os
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from polyzoo.errors import InputError, format_value, make_unknown_name_error
from polyzoo.lattices import Lattice, LatticeLike, catalog
from polyzoo.shapes.kernels.digits import encode_cells
from polyzoo.shapes.kernels.orientations import canonicalize_shapes


@dataclass(frozen=True, eq=False)
class NameEntry:
    """One shape of names.toml, with all of its names."""

    lattice: str
    names: list[str]
    cells: list[list[int]]

    @property
    def name(self) -> str:
        """The first name, qualified by the lattice if it is ambiguous."""
        first = self.names[0]
        return first if _find_entries(first.lower()) == [self] else f"{self.lattice}:{first}"


def find_entry(name: str, lattice: LatticeLike | None) -> NameEntry:
    """Return the entry for `name`, or raise `InputError` if it is unknown or ambiguous."""
    alias = _normalize_name(name)
    if alias not in _build_alias_index():
        raise make_unknown_name_error(
            "name", name, _build_alias_index(), "names are like F5, sphinx, hex:I4 and soma:L"
        )
    matches = _find_entries(alias)
    if lattice is not None:
        lattice_name = Lattice.load(lattice).name
        matches = [entry for entry in _build_alias_index()[alias] if entry.lattice == lattice_name]
        if not matches:
            raise InputError(f"no shape of {lattice_name} has the name {format_value(name)}")
    if len(matches) > 1:
        choices = " or ".join(entry.name for entry in matches)
        raise InputError(f"name {format_value(name)} is ambiguous: it could mean {choices}")
    return matches[0]


def list_set_entries(qualifier: str) -> list[NameEntry]:
    """Return the entries that have a name with `qualifier`, as `soma:L` has `soma`."""
    prefix = f"{qualifier}:"
    return [
        entry for entry in _load_entries() if any(name.startswith(prefix) for name in entry.names)
    ]


def list_entries_of_size(lattice: str, size: int) -> list[NameEntry]:
    return [
        entry for entry in _load_entries() if (entry.lattice, len(entry.cells)) == (lattice, size)
    ]


def list_shape_aliases() -> list[str]:
    return list(_build_alias_index())


def is_standard_name(name: str) -> bool:
    return _normalize_name(name) in _build_alias_index()


@cache
def has_names(lattice: str, size: int) -> bool:
    return bool(list_entries_of_size(lattice, size))


def find_standard_name(lattice: Lattice, size: int, digits: str) -> str | None:
    """Return the standard name of a shape, or else that of its mirror image, or `None`."""
    for kind in ("one-sided", "free"):
        names = _build_name_index(lattice.name, size, kind)
        if names and (name := names.get(_canonicalize_digits(lattice, digits, kind))):
            return name
    return None


def _canonicalize_digits(lattice: Lattice, digits: str, kind: str) -> str:
    return canonicalize_shapes(lattice.native, [digits], lattice.get_symmetry_indices(kind))[0]


def _normalize_name(name: object) -> str:
    qualifier, colon, word = str(name).strip().lower().rpartition(":")
    if qualifier and f"{qualifier}:{word}" not in _build_alias_index():
        with suppress(InputError):
            qualifier = catalog.resolve_lattice_name(qualifier)
    return f"{qualifier}{colon}{word}"


def _find_entries(alias: str) -> list[NameEntry]:
    """Return the entries that match `alias`. An exact name on `square`, such as I4, wins."""
    entries = _build_alias_index()[alias]
    square_entries = [
        entry
        for entry in entries
        if entry.lattice == "square" and alias in map(str.lower, entry.names)
    ]
    return square_entries or entries


@cache
def _load_entries() -> list[NameEntry]:
    path = os.path.join(os.path.dirname(__file__), "names.toml")  # noqa: PTH118, PTH120
    with open(path, "rb") as stream:  # noqa: PTH123 (pathlib is slow to import)
        tables = tomllib.load(stream)
    return [
        NameEntry(lattice, names.split(), cells)
        for lattice, table in tables.items()
        for names, cells in table.items()
    ]


@cache
def _build_alias_index() -> dict[str, list[NameEntry]]:
    """Return the entries by lower-case alias, with and without qualifiers."""
    index: dict[str, list[NameEntry]] = {}
    for entry in _load_entries():
        names = [name.lower() for name in entry.names]
        words = [name.rpartition(":")[2] for name in names]
        for alias in dict.fromkeys(
            [*names, *words, *(f"{entry.lattice}:{word}" for word in words)]
        ):
            index.setdefault(alias, []).append(entry)
    return index


@cache
def _build_name_index(lattice_name: str, size: int, kind: str) -> dict[str, str]:
    """Return the standard names, indexed by the digits of the canonical key."""
    names = {}
    for entry in list_entries_of_size(lattice_name, size):
        lattice = Lattice.load(entry.lattice)
        digits = encode_cells(lattice.native, sorted(map(tuple, entry.cells)))
        names[_canonicalize_digits(lattice, digits, kind)] = entry.name
    return names
