"""Crystals: positions, symmetry, supercells and Coulomb energy.

Vectors are rows. A cell has a lattice vector in each row, in angstroms, so that `fractional @ cell`
is Cartesian.
"""
