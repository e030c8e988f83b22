# cython: infer_types=True
"""Counts holes: the bounded connected components of the empty cells.

A new cell can only split the empty component that contained it, so the count is incremental.

On a planar lattice, the *ring* of a cell is the cyclic sequence of cells around it. Its filled
cells are connected through the shape, so each arc of empty cells becomes a separate component: k
arcs add k - 1 holes. This costs one pass over the ring.

On other lattices, a flood fill starts at each empty neighbor. If it terminates, it has found a
hole. If it exceeds the shape's height in any direction, it is outside: each cell's height is the
mean of its neighbors' heights, so some infinite path from there never descends.
"""

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t
from cython.cimports.polyzoo.lattices.kernels.patch import Node
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.native.machine import Lanes, lanes_compare_greater
from cython.cimports.polyzoo.shapes.kernels.animal import Animal

from polyzoo.errors import LimitError

MAX_FLOOD = cython.declare(cython.int, 2_000_000)


class HoleCounter(Arena):
    """Tracks the holes of an animal with up to `capacity` cells."""

    def __init__(self, animal: Animal, capacity: cython.int) -> None:
        self.animal = animal
        self.counts = cast(cython.p_int, self.allocate(capacity + 1, sizeof(cython.int)))

    def count(self, max_heights: pointer[Lanes]) -> cython.int:
        """Return the number of holes, processing only the cells added since the last call."""
        self.max_heights = max_heights
        for size in range(self.animal.holes_valid_size + 1, self.animal.size + 1):
            if self.animal.native.planar:
                self.counts[size] = max(0, self.counts[size - 1] + self._count_arcs(size) - 1)
            else:
                self.counts[size] = self.counts[size - 1] + self._count_adjacent_holes(
                    size - 1, size
                )
                if not self.reached_outside:  # the cell was in a hole, which the new ones replace
                    self.counts[size] -= 1
        self.animal.holes_valid_size = self.animal.size
        return self.counts[self.animal.size]

    def count_from_scratch(self, max_heights: pointer[Lanes]) -> cython.int:
        """Count in one pass, where the incremental method would repeat its flood fills."""
        self.max_heights = max_heights
        return (
            self.count(max_heights)
            if self.animal.native.planar
            else self._count_adjacent_holes(0, self.animal.size)
        )

    def _count_arcs(self, size: cython.int) -> cython.int:
        """Count the empty arcs that contain a neighbor, in the ring of cell `size - 1`."""
        cell = self.animal.cells[size - 1]
        start = self.animal.native.ring_starts[cell.point.site]
        length = self.animal.native.ring_starts[cell.point.site + 1] - start
        if not cell.ring:
            cell.ring = self.animal.find_relative_nodes(
                cell, self.animal.native.rings + start, length
            )
        is_neighbor = self.animal.native.ring_bonds + start
        arc_count: cython.int = 0
        has_neighbor: cython.int = 0  # 1 once the current empty arc contains a neighbor
        for i in range(length):
            filled: cython.int = _is_in_prefix(cell.ring[i], size)
            arc_count += has_neighbor & filled
            has_neighbor = (has_neighbor | is_neighbor[i]) & ~filled
        return arc_count

    def _count_adjacent_holes(self, first_index: cython.int, size: cython.int) -> cython.int:
        """Count the holes of the first `size` cells that touch a cell from `first_index` on."""
        first_visit: int64_t = self.animal.visits + 1
        hole_count: cython.int = 0
        self.reached_outside = False
        for i in range(first_index, size):
            for k in range(self.animal.cells[i].degree):
                neighbor = self.animal.cells[i].neighbors[k]
                if neighbor.visit < first_visit and not _is_in_prefix(neighbor, size):
                    is_bounded = self._flood_fill(neighbor, size, first_visit)
                    hole_count += is_bounded
                    self.reached_outside |= not is_bounded
        return hole_count

    def _flood_fill(
        self, start: pointer[Node], size: cython.int, first_visit: int64_t
    ) -> cython.int:
        """Return 1 if the empty component of `start` is bounded, and otherwise 0.

        Reaching a cell of an earlier fill since `first_visit` proves that it is unbounded.
        """
        self.animal.visits += 1
        visit = start.visit = self.animal.visits
        start.next = cython.NULL
        cell = tail = start
        while cell:
            if lanes_compare_greater(cell.heights, self.max_heights[0]):
                return 0
            self.animal.expand(cell)
            _validate_flood_size(self.animal.node_count - size * self.animal.native.degree)
            for k in range(cell.degree):
                neighbor = cell.neighbors[k]
                if first_visit <= neighbor.visit < visit:
                    return 0
                if neighbor.visit != visit and not _is_in_prefix(neighbor, size):
                    neighbor.visit, neighbor.next = visit, cython.NULL
                    tail.next = neighbor
                    tail = neighbor
            cell = cell.next
        return 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_in_prefix(cell: pointer[Node], size: cython.int) -> cython.bint:
    """Return whether `cell` is among the first `size` cells. If it is empty, 0 - 1 wraps."""
    return cast(cython.uint, cell.filled - 1) < cast(cython.uint, size)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _validate_flood_size(cell_count: int64_t) -> cython.int:
    if cell_count > MAX_FLOOD:
        with cython.gil:
            raise LimitError(
                f"the shape is too large to find its holes: it surrounds over {MAX_FLOOD:,} cells"
            )
    return 0
