"""Sets of cells at absolute positions, which need not be connected."""

import operator
from collections.abc import Collection, Iterable, Iterator
from typing import Any, Protocol, runtime_checkable

from polyzoo.errors import InputError, LimitError, format_value
from polyzoo.groups.orbits import find_orbits
from polyzoo.lattices import Cell, Lattice
from polyzoo.linalg import subtract_vectors

MAX_REGION_CELLS = 4_096
MAX_COORDINATE = 1_000_000_000


@runtime_checkable
class _ListConvertible(Protocol):
    """An array, such as NumPy's, recognized without importing its library."""

    def tolist(self) -> Any: ...


def validate_cell_count(cell_count: int) -> None:
    if cell_count > MAX_REGION_CELLS:
        raise LimitError(
            f"a region may have at most {MAX_REGION_CELLS:,} cells,"
            f" got at least {format_value(cell_count)}"
        )


def parse_cells(lattice: Lattice, value: Any, seen: set[Cell]) -> tuple[Cell, ...]:
    """Validate and sort the cells in `value`, and add them to `seen`, which must not have them."""
    cells = []
    for coordinates in validate_iterable(value, "cells must be a list of coordinates"):
        try:
            cell = tuple(map(operator.index, coordinates))
        except TypeError:
            raise InputError(
                f"a cell of {lattice} must be {lattice.width} integers,"
                f" got {format_value(coordinates)}"
            ) from None
        if bool in map(type, coordinates):
            raise InputError(
                f"coordinates must be integers, not true or false, got {format_value(coordinates)}"
            )
        lattice.validate_cell(cell)
        if max(map(abs, cell)) > MAX_COORDINATE:
            raise LimitError(
                f"a coordinate may be at most {MAX_COORDINATE:,} from 0, got {format_value(cell)}"
            )
        if cell in seen:
            raise InputError(f"cell {cell} is given twice")
        seen.add(cell)
        validate_cell_count(len(seen))
        cells.append(cell)
    return tuple(sorted(cells))


def validate_iterable(value: Any, requirement: str) -> Iterable[Any]:
    """Return the items of a list or an array, or raise `InputError` with `requirement`."""
    items = value.tolist() if issubclass(type(value), _ListConvertible) else value
    if isinstance(items, str | bytes | dict) or not isinstance(items, Iterable):
        raise InputError(f"{requirement}, got {format_value(value)}")
    return items


def find_components(lattice: Lattice, cells: Collection[Cell]) -> Iterator[list[Cell]]:
    """Yield the connected components of `cells`, ordered by their minimum cells."""
    members = set(cells)
    return find_orbits(
        sorted(cells), lambda cell: filter(members.__contains__, lattice.neighbors(cell))
    )


def translate_to_origin(lattice: Lattice, cells: Collection[Cell]) -> list[Cell]:
    """Return `cells` in the same order, translated so that each axis has a minimum of 0."""
    minima = tuple(min(axis) for axis in zip(*cells, strict=True))
    corner = lattice.make_cell(minima[: lattice.dimension], 0)
    return [subtract_vectors(cell, corner) for cell in cells]
