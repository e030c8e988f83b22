"""Colors on cells, and the rule for which color of a piece may cover which color of a region."""

import re
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral
from typing import Any

from polyzoo.errors import InputError, add_error_context, format_value
from polyzoo.lattices import Cell, Lattice
from polyzoo.regions.cells import parse_cells, validate_iterable

NO_COLOR = ""

type ColorsLike = Mapping[Any, Iterable[Iterable[int]]]
type CellColors = tuple[tuple[str, tuple[Cell, ...]], ...]  # each color with its cells, all sorted
type ColorPairs = frozenset[tuple[str, str]]  # the color of a piece, and that of the region


def parse_color(value: object) -> str:
    """Return the name of a color. The integer 1 and the string "1" are the same color."""
    name = str(value)
    has_valid_type = isinstance(value, str | Integral) and not isinstance(value, bool)
    if not (has_valid_type and name.isprintable() and re.fullmatch(r"[^\s:]+", name)):
        raise InputError(
            "a color must be an integer or a string without spaces or colons,"
            f" got {format_value(value)}"
        )
    return name


def parse_colors(lattice: Lattice, colors: object, cells: Collection[Cell]) -> CellColors:
    """Validate a mapping from each color to a subset of `cells`. None is an empty mapping."""
    if colors is None:
        return ()
    if not isinstance(colors, Mapping):
        raise InputError(
            f"colors must map each color to a list of cells, got {format_value(colors)}"
        )
    seen: set[Cell] = set()
    color_by_cell: dict[Cell, str] = {}
    for value, color_cells in colors.items():
        color = parse_color(value)
        with add_error_context(f"color {format_value(color)}"):
            color_by_cell |= dict.fromkeys(parse_cells(lattice, color_cells, seen), color)
            if unexpected := seen.difference(cells):
                raise InputError(f"{min(unexpected)} is not one of the cells")
    return group_by_color(color_by_cell.items())


def group_by_color(colored_cells: Iterable[tuple[Cell, str]]) -> CellColors:
    """Group pairs of a cell and its color, omitting the cells with `NO_COLOR`."""
    cells_by_color: dict[str, list[Cell]] = {}
    for cell, color in sorted(colored_cells):
        if color != NO_COLOR:
            cells_by_color.setdefault(color, []).append(cell)
    return tuple((color, tuple(cells)) for color, cells in sorted(cells_by_color.items()))


def index_by_cell(colors: CellColors) -> dict[Cell, str]:
    return {cell: color for color, cells in colors for cell in cells}


def parse_color_pairs(pairs: object) -> ColorPairs:
    requirement = "color_pairs must be a list of pairs (piece color, region color)"
    parsed = set()
    for pair in validate_iterable(pairs, requirement):
        colors = list(validate_iterable(pair, requirement))
        if len(colors) != 2:
            raise InputError(f"{requirement}, got {format_value(pair)}")
        parsed.add((parse_color(colors[0]), parse_color(colors[1])))
    return frozenset(parsed)
