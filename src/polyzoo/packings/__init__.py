"""Packings of pieces into a region, up to the region's symmetry."""

from polyzoo.packings.family import Packings

__all__ = ["Packings"]
