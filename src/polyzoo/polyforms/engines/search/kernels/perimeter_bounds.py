# cython: infer_types=True
"""Lower bounds on the perimeter and site perimeter of all shapes in one branch of the search.

The *parent* is the shape without its newest cell. Of its empty neighbors, only the untried ones can
still be filled. The part of a perimeter that faces the others is *permanent*.

Filling an untried cell moves the perimeter outward, but a shape is finite. On a lattice with one
site, each bond continues in a straight *ray*, and every ray must exit the shape:

    # # ? ? ?          the perimeter has a bond on the upper ray, and one on the lower
    # ? ? ? ?          (# parent, ? may still be filled)

So a lower bound is the permanent part, plus one per ray in a set of rays that are disjoint from
that part and from each other.
"""

from typing import TYPE_CHECKING

import cython
from cython import address, pointer
from cython.cimports.polyzoo.lattices.kernels.patch import EXCLUDED, Node
from cython.cimports.polyzoo.native.machine import (
    Lanes,
    lanes_add,
    lanes_broadcast,
    lanes_compare_greater,
)
from cython.cimports.polyzoo.polyforms.engines.search.kernels.level import Level
from cython.cimports.polyzoo.shapes.kernels.animal import Animal

if TYPE_CHECKING:
    from polyzoo.lattices import Lattice


class PerimeterBounds:
    """Bounds for an animal whose newest cell has not yet updated its neighbors' `touch`.

    Both methods take the parent's perimeter as `parent_value`. They may return a weaker bound as
    soon as the full bound is known not to exceed `threshold`.
    """

    def __init__(self, lattice: "Lattice", animal: Animal) -> None:
        self.animal = animal
        self.has_rays = lattice.sites == 1
        self.max_step = lattice.heights.max_step

    def bound_perimeter(
        self, parent: pointer[Level], parent_value: cython.int, threshold: cython.int
    ) -> cython.int:
        """A bond to an untried cell counts if no cell of the parent lies further along its ray."""
        bound: cython.int = parent_value
        degree = self.animal.native.degree
        for position in range(self.animal.path[self.animal.size - 1], parent.end):
            if bound <= threshold:
                return 0
            cell = self.animal.untried[position]
            bound -= cell.filled_neighbors % EXCLUDED
            if self.has_rays:
                self.animal.expand(cell)
                for k in range(degree):
                    # Neighbors are sorted, so the opposite of the k-th is the k-th from the end.
                    if self._is_in_parent(cell.neighbors[degree - 1 - k]):
                        bound += self._is_ray_clear(cell, k, address(parent.max_heights), False)
        return bound

    def bound_site_perimeter(
        self, parent: pointer[Level], parent_value: cython.int, threshold: cython.int
    ) -> cython.int:
        """An untried cell counts if a ray from it meets no other cell that touches the parent.

        Crossing rays could exit at the same cell, so only parallel rays are counted together.
        """
        first, degree = self.animal.path[self.animal.size - 1], self.animal.native.degree
        permanent: cython.int = parent_value - (parent.end - first)
        if parent_value <= threshold or not self.has_rays:
            return permanent
        max_heights: Lanes = lanes_add(parent.max_heights, lanes_broadcast(self.max_step))
        max_rays: cython.int = 0
        for k in range(degree // 2):
            rays: cython.int = 0
            for position in range(first, parent.end):
                cell = self.animal.untried[position]
                forward: cython.bint = self._is_ray_clear(cell, k, address(max_heights), True)
                if forward or self._is_ray_clear(cell, degree - 1 - k, address(max_heights), True):
                    rays += 1
            max_rays = max(max_rays, rays)
        return permanent + max_rays

    def _is_in_parent(self, cell: pointer[Node]) -> cython.bint:
        return 0 < cell.filled < self.animal.size

    def _is_ray_clear(
        self,
        start: pointer[Node],
        k: cython.int,
        max_heights: pointer[Lanes],
        avoids_neighbors: cython.bint,
    ) -> cython.int:
        """Return 1 if the ray in direction `k` passes `max_heights` without meeting the parent.

        If `avoids_neighbors`, it must not meet the parent's neighbors either. Beyond `max_heights`,
        it can meet neither.
        """
        cell = start
        # In five dimensions a ray can be level in all lanes. Stopping early only weakens the bound.
        for _ in range(self.animal.size + 2):
            if lanes_compare_greater(cell.heights, max_heights[0]):
                return 1
            self.animal.expand(cell)
            cell = cell.neighbors[k]
            if self._is_in_parent(cell) or (avoids_neighbors and cell.filled_neighbors % EXCLUDED):
                return 0
        return 0
