# cython: infer_types=True
"""A lattice as C arrays: all the geometry that a kernel uses.

A cell's *rank* is its coordinates packed into one 128-bit integer, so that ranks order cells as
tuples do. A rank is linear in the offset, and so is the rank of the cell's image.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t
from cython.cimports.polyzoo.lattices.kernels.native_lattice import Point
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.native.machine import int128_t

from polyzoo.errors import LimitError

MAX_CELLS = 1_000_000
MAX_SLOPE = 1 << 20


class NativeLattice(Arena):
    """native_lattice.pxd documents the arrays."""

    def __init__(self, bonds: Any, symmetries: Any, heights: Any, rings: Any) -> None:
        self.dimension = len(heights.slopes[0])
        self.sites = len(bonds)
        self.degree = max(map(len, bonds))
        self.order = len(symmetries)
        self.directions = len(heights.slopes)
        self.reach = max([max(offset) for site_bonds in bonds for offset, _ in site_bonds])
        self.rank_bits = min(32, 108 // self.dimension)
        self.max_cells = min(MAX_CELLS, (1 << (self.rank_bits - 2)) // self.reach)
        self.max_cells = min(self.max_cells, (1 << 30) // heights.max_step)
        if max(heights.max_step, *map(max, heights.slopes + heights.bases)) > MAX_SLOPE:
            raise LimitError("the basis is too skewed; give shorter basis vectors")
        self._copy_bonds(bonds)
        self._copy_symmetries(symmetries)
        self._copy_rings(rings)
        self.slopes = self.allocate_int_array([value for row in heights.slopes for value in row])
        self.bases = self.allocate_int_array([value for row in heights.bases for value in row])
        self.sources = self.allocate_int_array([value for row in heights.sources for value in row])
        # A vector holds eight heights: those of the first four directions, each with its opposite.
        axes = [lane % (self.directions // 2) for lane in range(4)]
        self.lane_directions = [
            direction for i in axes for direction in (i, self.directions - 1 - i)
        ]
        self.lanes = self.allocate_int_array(self.lane_directions)

    def make_point(self, offset: Sequence[int], site: cython.int) -> Point:
        point = cython.declare(Point)
        for axis in range(6):
            point.offset[axis] = offset[axis] if axis < self.dimension else 0
        point.site = site
        return point

    def compute_rank(self, point: pointer[Point]) -> int128_t:
        rank: int128_t = 0
        for axis in range(self.dimension):
            rank = rank * (cast(int128_t, 1) << self.rank_bits) + point.offset[axis]
        return rank * self.sites + point.site

    def compute_image_rank(self, symmetry: cython.int, point: pointer[Point]) -> int128_t:
        rank: int128_t = self.rank_shifts[symmetry * self.sites + point.site]
        for axis in range(self.dimension):
            rank += self.rank_weights[symmetry * self.dimension + axis] * point.offset[axis]
        return rank

    def compute_height(self, direction: cython.int, point: pointer[Point]) -> int64_t:
        height: int64_t = self.bases[point.site * self.directions + direction]
        for axis in range(self.dimension):
            slope: int64_t = self.slopes[direction * self.dimension + axis]
            height += slope * point.offset[axis]
        return height

    def _copy_bonds(self, bonds: Any) -> cython.int:
        self.degrees = self.allocate_int_array(map(len, bonds))
        self.steps = cast(pointer[Point], self.allocate(self.sites * self.degree, sizeof(Point)))
        self.rank_deltas = cast(
            pointer[int128_t], self.allocate(self.sites * self.degree, sizeof(int128_t))
        )
        for site in range(self.sites):
            for k in range(self.degrees[site]):
                index = site * self.degree + k
                self.steps[index] = self.make_point(bonds[site][k][0], bonds[site][k][1])
                self.rank_deltas[index] = self.compute_rank(self.steps + index) - site
        return 0

    def _copy_rings(self, rings: Any) -> cython.int:
        self.planar = bool(rings)
        self.ring_starts = self.allocate_int_array(accumulate(map(len, rings), initial=0))
        entries = [entry for ring in rings for entry in ring]
        self.ring_bonds = self.allocate_int_array([bonded for _, bonded in entries])
        self.rings = cast(pointer[Point], self.allocate(len(entries), sizeof(Point)))
        for i in range(len(entries)):
            self.rings[i] = self.make_point(entries[i][0][0], entries[i][0][1])
        return 0

    def _copy_symmetries(self, symmetries: Any) -> cython.int:
        self.images = self.allocate_int_array(
            [site for symmetry in symmetries for site in symmetry.sites]
        )
        self.mirrors = self.allocate_int_array([symmetry.mirrors for symmetry in symmetries])
        self.rank_weights = cast(pointer[int128_t], self.allocate(self.order * self.dimension, 16))
        self.rank_shifts = cast(pointer[int128_t], self.allocate(self.order * self.sites, 16))
        self.neighbor_preimages = cast(
            cython.p_int, self.allocate(self.order * self.sites * self.degree, 4)
        )
        for g in range(self.order):
            for axis in range(self.dimension):
                point = self.make_point([row[axis] for row in symmetries[g].matrix], 0)
                self.rank_weights[g * self.dimension + axis] = self.compute_rank(
                    cython.address(point)
                )
            for site in range(self.sites):
                point = self.make_point(symmetries[g].shifts[site], symmetries[g].sites[site])
                self.rank_shifts[g * self.sites + site] = self.compute_rank(cython.address(point))
            for site in range(self.sites):
                self._match_neighbors(g, site)
        return 0

    def _match_neighbors(self, symmetry: cython.int, site: cython.int) -> cython.void:
        index = symmetry * self.sites + site
        for k in range(self.degrees[site]):
            jump: int128_t = self.compute_image_rank(symmetry, self.steps + site * self.degree + k)
            for j in range(self.degrees[site]):
                if (
                    self.rank_deltas[self.images[index] * self.degree + j]
                    == jump - self.rank_shifts[index]
                ):
                    self.neighbor_preimages[index * self.degree + j] = k
