"""A region: the cells that a packing covers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import override

from polyzoo.errors import InputError
from polyzoo.lattices import Cell, Lattice, LatticeLike
from polyzoo.regions.cells import parse_cells
from polyzoo.regions.colors import CellColors, ColorsLike, parse_colors


@dataclass(frozen=True, init=False, repr=False)
class Region:
    """An immutable set of required and optional cells, which need not be connected.

    `len` counts both the required and the optional cells.

    Args:
        lattice: A lattice name, the path of a `.toml` file, or a `Lattice`.
        cells: The cells that must be covered.
        optional: The cells that may be covered.
        colors: A mapping from each color to its cells. A color is an integer, or a string without
            spaces or colons; see docs/guide/packings.md.

    Attributes:
        lattice: The `Lattice`.
        cells: A sorted tuple of the required cells.
        optional: A sorted tuple of the optional cells.
        colors: A sorted tuple of pairs (color, cells).

    Raises:
        InputError: A cell or a color is invalid, a cell is repeated, or there are no cells.
        LimitError: There are too many cells, or a coordinate is too large.

    Examples:
        >>> pz.Region("square", [(0, 0), (1, 0)], optional=[(3, 0)])
        <Region: 2 cells of square, and 1 optional>
    """

    lattice: Lattice
    cells: tuple[Cell, ...]
    optional: tuple[Cell, ...]
    colors: CellColors = ()

    def __init__(
        self,
        lattice: LatticeLike,
        cells: Iterable[Iterable[int]],
        optional: Iterable[Iterable[int]] = (),
        colors: ColorsLike | None = None,
    ) -> None:
        seen: set[Cell] = set()
        object.__setattr__(self, "lattice", Lattice.load(lattice))
        object.__setattr__(self, "cells", parse_cells(self.lattice, cells, seen))
        object.__setattr__(self, "optional", parse_cells(self.lattice, optional, seen))
        object.__setattr__(self, "colors", parse_colors(self.lattice, colors, seen))
        if not seen:
            raise InputError("a region must have at least one cell, got none")

    def __len__(self) -> int:
        """Return the number of cells, including the optional ones."""
        return len(self.cells) + len(self.optional)

    @override
    def __repr__(self) -> str:
        from polyzoo.messages import pluralize

        optional = f", and {len(self.optional)} optional" if self.optional else ""
        return f"<Region: {pluralize(len(self.cells), 'cell')} of {self.lattice}{optional}>"
