"""A packing: pieces at absolute positions in a region."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import override

from polyzoo.errors import InputError, add_error_context
from polyzoo.lattices import Cell, Lattice, LatticeLike
from polyzoo.regions.cells import parse_cells, validate_iterable
from polyzoo.regions.colors import CellColors, ColorsLike, parse_colors
from polyzoo.shapes import Shape

type Placement = tuple[Cell, ...]  # the cells that one piece covers, in ascending order


@dataclass(frozen=True, init=False, repr=False)
class Packing:
    """An immutable set of placed pieces.

    All attributes are sorted, so two packings are equal if their pieces, gaps and colors are on the
    same cells. `str` returns the `"text"` format.

    Args:
        lattice: A lattice name, the path of a `.toml` file, or a `Lattice`.
        pieces: The cells of each piece.
        gaps: The optional cells that stay empty.
        colors: A mapping from each color of the pieces to the cells on which it lies.

    Attributes:
        lattice: The `Lattice`.
        pieces: A tuple with the cells of each piece.
        gaps: A tuple of the empty cells.
        colors: A tuple of pairs (color, cells).

    Raises:
        InputError: A cell or a color is invalid, a cell is repeated, a piece is not connected, or
            there are no cells.
        LimitError: There are too many cells, or a coordinate is too large.

    Examples:
        >>> print(pz.Packing("square", [[(0, 0), (1, 0)], [(0, 1)]], gaps=[(1, 1)]))
        B?
        AA
    """

    lattice: Lattice
    pieces: tuple[Placement, ...]
    gaps: tuple[Cell, ...]
    colors: CellColors = ()

    def __init__(
        self,
        lattice: LatticeLike,
        pieces: Iterable[Iterable[Iterable[int]]],
        gaps: Iterable[Iterable[int]] = (),
        colors: ColorsLike | None = None,
    ) -> None:
        lattice = Lattice.load(lattice)
        seen: set[Cell] = set()
        placements = []
        for piece_number, cells in enumerate(
            validate_iterable(pieces, "pieces must be lists of cells"), 1
        ):
            with add_error_context(f"piece {piece_number}"):
                placements.append(parse_cells(lattice, cells, seen))
                Shape.from_cells(lattice, placements[-1])  # raises if it is not connected
        cell_colors = parse_colors(lattice, colors, seen)
        self._set_fields(
            lattice, tuple(sorted(placements)), parse_cells(lattice, gaps, seen), cell_colors
        )
        if not seen:
            raise InputError("a packing must have at least one cell, got none")

    @staticmethod
    def _create_unvalidated(
        lattice: Lattice, pieces: tuple[Placement, ...], gaps: tuple[Cell, ...], colors: CellColors
    ) -> Packing:
        """Return a packing without validation. The arguments must be valid and sorted."""
        packing = object.__new__(Packing)
        packing._set_fields(lattice, pieces, gaps, colors)
        return packing

    def _set_fields(
        self,
        lattice: Lattice,
        pieces: tuple[Placement, ...],
        gaps: tuple[Cell, ...],
        colors: CellColors,
    ) -> None:
        vars(self).update(lattice=lattice, pieces=pieces, gaps=gaps, colors=colors)

    def shapes(self) -> list[Shape]:
        """Return the shape of each piece, in the orientation in which it is placed.

        Returns:
            A list that is parallel to `pieces`.

        Examples:
            >>> packing = pz.Packing("square", [[(0, 0), (1, 0)], [(0, 1)]])
            >>> [len(shape) for shape in packing.shapes()]
            [2, 1]
        """
        return [Shape.from_cells(self.lattice, cells) for cells in self.pieces]

    def format(self, format: str) -> str:
        """Serialize the packing.

        Args:
            format: `"text"` or `"json"`.

        Returns:
            The packing as a string, without a trailing newline.

        Raises:
            InputError: `format` is unknown.

        Examples:
            >>> pz.Packing("square", [[(0, 0), (1, 0)]]).format("json")
            '{"lattice": "square", "pieces": [[[0, 0], [1, 0]]]}'
        """
        from polyzoo.formats.packings.writing import format_packing

        return format_packing(self, format)

    def _repr_svg_(self) -> str:
        from polyzoo.drawing.packings import draw_packings
        from polyzoo.drawing.sheet import Sheet

        return draw_packings([self], Sheet()).svg

    @override
    def __repr__(self) -> str:
        from polyzoo.messages import pluralize

        return f"<Packing: {pluralize(len(self.pieces), 'piece')} on {self.lattice}>"

    @override
    def __str__(self) -> str:
        return self.format("text")
