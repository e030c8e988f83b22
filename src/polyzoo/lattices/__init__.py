"""Periodic lattices: their description files, their symmetries, and the catalog."""

from polyzoo.classes import KINDS
from polyzoo.lattices.lattice import Lattice, LatticeLike
from polyzoo.lattices.symmetry import Cell, Isometry

__all__ = ["KINDS", "Cell", "Isometry", "Lattice", "LatticeLike"]
