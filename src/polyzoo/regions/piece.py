"""A piece: a shape whose cells may have colors."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import override

from polyzoo.lattices import Cell, Isometry, Lattice, LatticeLike
from polyzoo.regions.cells import parse_cells
from polyzoo.regions.colors import NO_COLOR, ColorsLike, index_by_cell, parse_colors
from polyzoo.shapes import Shape


@dataclass(frozen=True, init=False, repr=False)
class Piece:
    """An immutable, hashable, connected piece whose cells may have colors.

    Two pieces are equal if a translation maps one to the other, colors included.

    Args:
        lattice: A lattice name, the path of a `.toml` file, or a `Lattice`.
        cells: The coordinates of the cells.
        colors: A mapping from each color to its cells, as for `Region`.

    Attributes:
        shape: The `Shape` of the piece.

    Raises:
        InputError: A cell or a color is invalid, or the cells are not connected.
        LimitError: There are too many cells, or a coordinate is too large.

    Examples:
        >>> pz.Piece("square", [(0, 0), (1, 0)], colors={"black": [(0, 0)]})
        <Piece: square_5 with black>
    """

    shape: Shape
    _cell_colors: tuple[str, ...]  # parallel to `shape.cells`; empty if no cell has a color

    def __init__(
        self, lattice: LatticeLike, cells: Iterable[Iterable[int]], colors: ColorsLike | None = None
    ) -> None:
        lattice = Lattice.load(lattice)
        cell_set: set[Cell] = set()
        sorted_cells = parse_cells(lattice, cells, cell_set)
        color_by_cell = index_by_cell(parse_colors(lattice, colors, cell_set))
        vars(self).update(vars(extract_piece(lattice, sorted_cells, color_by_cell)))

    @override
    def __repr__(self) -> str:
        colors = ", ".join(sorted(set(self._cell_colors) - {NO_COLOR}))
        return f"<Piece: {self.shape.key}{f' with {colors}' if colors else ''}>"


def make_piece(shape: Shape, cell_colors: tuple[str, ...] = ()) -> Piece:
    """Return a piece without validation. `cell_colors` is parallel to `shape.cells`."""
    piece = object.__new__(Piece)
    vars(piece).update(shape=shape, _cell_colors=cell_colors if any(cell_colors) else ())
    return piece


def get_cell_colors(piece: Piece) -> tuple[str, ...]:
    """Return the color of each of `piece.shape.cells`, or an empty tuple if none has a color."""
    return piece._cell_colors


def extract_piece(
    lattice: Lattice, cells: Iterable[Cell], color_by_cell: Mapping[Cell, str]
) -> Piece:
    """Return the piece that consists of `cells`. `color_by_cell` may have other cells too."""
    sorted_cells = sorted(cells)  # a translation preserves this order
    cell_colors = tuple(color_by_cell.get(cell, NO_COLOR) for cell in sorted_cells)
    return make_piece(Shape.from_cells(lattice, sorted_cells), cell_colors)


def transform_piece(piece: Piece, isometry: Isometry) -> Piece:
    images = list(map(isometry, piece.shape.cells))
    color_by_cell = dict(zip(images, piece._cell_colors, strict=False))
    return extract_piece(piece.shape.lattice, images, color_by_cell)


def compute_orientations(piece: Piece, kind: str) -> list[Piece]:
    """Return the distinct images of `piece` under the isometries of `kind`."""
    if not piece._cell_colors:
        return list(map(make_piece, piece.shape.orientations(kind)))
    lattice = piece.shape.lattice
    images = (
        transform_piece(piece, lattice.symmetries[i]) for i in lattice.get_symmetry_indices(kind)
    )
    return list(dict.fromkeys(images))


def canonicalize_piece(piece: Piece, kind: str) -> Piece:
    if not piece._cell_colors:
        return make_piece(piece.shape.canonical(kind))
    orientations = compute_orientations(piece, kind)
    return min(orientations, key=lambda image: (image.shape.key, image._cell_colors))
