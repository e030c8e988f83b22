"""A region with its pieces and constraints, and the action of mirrors on the pieces."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from polyzoo.errors import InputError, LimitError
from polyzoo.lattices import Cell, Lattice
from polyzoo.regions import Copies, Piece, Region
from polyzoo.regions.colors import ColorPairs, index_by_cell
from polyzoo.regions.piece import canonicalize_piece, get_cell_colors, make_piece, transform_piece
from polyzoo.regions.specification import PuzzleSpec
from polyzoo.shapes import Shape
from polyzoo.shapes.shape import get_user_name

MAX_PIECES = 10_000


@dataclass(frozen=True)
class PackingPuzzle:
    """A region and its pieces, which are pairwise incongruent, colors included.

    `copies` is parallel to `pieces`, and no entry has a maximum of 0.
    """

    region: Region
    pieces: tuple[Piece, ...]
    copies: tuple[Copies, ...]
    flip: bool
    color_pairs: ColorPairs | None = None  # None lets each color cover only itself
    max_gaps: int | None = None
    crossings: bool = False  # whether sticks of different pieces may cross

    def replace_pieces(self, entries: Iterable[tuple[Piece, Copies]]) -> PackingPuzzle:
        """Return a copy with the pieces in `entries`. Congruent pieces merge into the first."""
        merged: dict[Piece, tuple[Piece, Copies]] = {}
        for entry, copies in entries:
            piece = make_piece(
                _convert_to_lattice(entry.shape, self.region.lattice), get_cell_colors(entry)
            )
            canonical = canonicalize_piece(piece, self.congruence_kind)
            first, previous_copies = merged.get(canonical, (piece, Copies(0, 0)))
            merged[canonical] = first, previous_copies.add_bounds(copies)
        used_entries = [entry for entry in merged.values() if entry[1].maximum != 0]
        return replace(
            self, pieces=tuple(p for p, _ in used_entries), copies=tuple(c for _, c in used_entries)
        )

    def build_spec(self) -> PuzzleSpec:
        entries = list(zip(self.pieces, self.copies, strict=True))
        return PuzzleSpec(self.region, entries, self.color_pairs, self.max_gaps)

    @property
    def congruence_kind(self) -> str:
        """The kind whose isometries may be applied to a piece."""
        return "free" if self.flip else "one-sided"

    @property
    def min_covered_cells(self) -> int:
        required = len(self.region.cells)
        return (
            required if self.max_gaps is None else max(required, len(self.region) - self.max_gaps)
        )

    @cached_property
    def region_colors(self) -> dict[Cell, str]:
        return index_by_cell(self.region.colors)

    def may_cover(self, piece_color: str, region_color: str | None) -> bool:
        """Return whether the colors match. An uncolored cell matches every color."""
        if not piece_color or not region_color:
            return True
        if self.color_pairs is None:
            return piece_color == region_color
        return (piece_color, region_color) in self.color_pairs

    def has_matching_colors(self, cells: Iterable[Cell], piece_colors: Iterable[str]) -> bool:
        """Return whether each of `piece_colors` may cover the corresponding one of `cells`."""
        return all(map(self.may_cover, piece_colors, map(self.region_colors.get, cells)))

    def find_piece_index(self, piece: Piece) -> int | None:
        """Return the index of the piece that is congruent to `piece`, or None."""
        return self._index_by_piece.get(canonicalize_piece(piece, self.congruence_kind))

    @cached_property
    def mirror_indices(self) -> list[int | None]:
        """For each piece, the index of its mirror image (possibly its own), or None if absent."""
        mirror = next(
            (isometry for isometry in self.region.lattice.symmetries if isometry.mirrors), None
        )
        if self.flip or mirror is None:
            return list(range(len(self.pieces)))
        return [self.find_piece_index(transform_piece(piece, mirror)) for piece in self.pieces]

    @cached_property
    def mirrorable_puzzle(self) -> PackingPuzzle | None:
        """The puzzle whose packings are those of this one whose mirror images are packings too.

        Each piece must satisfy its own bounds on copies and those of its mirror image. None if
        those bounds are incompatible.
        """
        pieces, copies = [], []
        for piece, piece_copies, mirror_index in zip(
            self.pieces, self.copies, self.mirror_indices, strict=True
        ):
            mirror_copies = Copies(0, 0) if mirror_index is None else self.copies[mirror_index]
            minimum = max(piece_copies.minimum, mirror_copies.minimum)
            maximum = min(
                (
                    bounds.maximum
                    for bounds in (piece_copies, mirror_copies)
                    if bounds.maximum is not None
                ),
                default=None,
            )
            if maximum is not None and maximum < minimum:
                return None
            if maximum != 0:
                pieces.append(piece)
                copies.append(Copies(minimum, maximum))
        return replace(self, pieces=tuple(pieces), copies=tuple(copies))

    def is_within_copy_bounds(self, copy_counts: Counter[int | None]) -> bool:
        """Return whether `copy_counts` is within the bounds. Its key None counts unknown pieces."""
        return not copy_counts[None] and all(
            copies.is_allowed(copy_counts[i]) for i, copies in enumerate(self.copies)
        )

    @cached_property
    def _index_by_piece(self) -> dict[Piece, int]:
        return {
            canonicalize_piece(piece, self.congruence_kind): i
            for i, piece in enumerate(self.pieces)
        }


def validate_piece_count(piece_count: int) -> None:
    if piece_count > MAX_PIECES:
        raise LimitError(
            f"at most {MAX_PIECES:,} pieces may be given, got at least {piece_count:,}"
        )


def _convert_to_lattice(piece: Shape, lattice: Lattice) -> Shape:
    """Return `piece` on `lattice`. A polyomino becomes a flat polycube in a cubic region."""
    if piece.lattice == lattice:
        return piece
    if (piece.lattice.name, lattice.name) == ("square", "cube"):
        polycube = Shape.from_cells(lattice, [(x, y, 0) for x, y in piece.cells])
        return polycube.with_name(get_user_name(piece))
    hint = "a region of any lattice is like parallelogram:4x7, or a picture with --lattice"
    if (piece.lattice.name, lattice.name) == ("cube", "square"):
        hint = "a flat region of cubes is like 6x10x1, or a picture with --lattice cube"
    raise InputError(
        f"the region is of {lattice}, but the piece {piece.key[:60]} is of {piece.lattice}; {hint}"
    )
