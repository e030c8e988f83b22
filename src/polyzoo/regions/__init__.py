"""The data types of a puzzle: regions, pieces, bounds on copies, and packings."""

from polyzoo.regions.copies import Copies, CopiesLike
from polyzoo.regions.packing import Packing
from polyzoo.regions.piece import Piece
from polyzoo.regions.region import Region

__all__ = ["Copies", "CopiesLike", "Packing", "Piece", "Region"]
