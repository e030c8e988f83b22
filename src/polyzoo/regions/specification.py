"""A puzzle as an input states it, before the caller's arguments are applied."""

from dataclasses import dataclass

from polyzoo.regions.colors import ColorPairs
from polyzoo.regions.copies import Copies
from polyzoo.regions.piece import Piece
from polyzoo.regions.region import Region


@dataclass(frozen=True)
class PuzzleSpec:
    """A field is None if the input does not state it. Only a BurrTools problem has `pieces`."""

    region: Region
    pieces: list[tuple[Piece, Copies]] | None = None
    color_pairs: ColorPairs | None = None
    max_gaps: int | None = None
