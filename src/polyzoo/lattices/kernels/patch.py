# cython: infer_types=True
"""The part of a lattice that a kernel has visited so far, as linked nodes.

A grid around the origin would take memory exponential in the dimension. Nodes are created on demand
and never move, so the cost depends only on the visited cells.
"""

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.polyzoo.lattices.kernels.native_lattice import NativeLattice, Point
from cython.cimports.polyzoo.lattices.kernels.patch import EXCLUDED, PADDING, Node
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.native.machine import LANE_COUNT, int128_t, lanes_to_ints


class Patch(Arena):
    """The cells around a root, which is the given site at offset 0."""

    def __init__(self, native: NativeLattice, site: cython.int) -> None:
        self.native = native
        self.slot_count = 128
        self.slots = cast(
            pointer[pointer[Node]], self.allocate(self.slot_count, sizeof(cython.p_void))
        )
        origin = native.make_point([0] * native.dimension, site)
        self.root = self.find(cython.address(origin))

    def find(self, point: pointer[Point]) -> pointer[Node]:
        """Return the unique node of the cell at `point`, creating it if necessary."""
        rank: int128_t = self.native.compute_rank(point)
        slot = self._find_slot(rank)
        if slot[0]:
            return slot[0]
        node = slot[0] = cast(pointer[Node], self._allocate_from_block(sizeof(Node)))
        node.point = point[0]
        node.rank = rank
        node.degree = self.native.degrees[point.site]
        node.filled_neighbors = EXCLUDED if not self.root or rank < self.root.rank else 0
        for lane in range(LANE_COUNT):
            height = self.native.compute_height(self.native.lanes[lane], point)
            lanes_to_ints(cython.address(node.heights))[lane] = cast(cython.int, height)
        self.node_count += 1
        if 2 * self.node_count > self.slot_count:
            self._grow_table()
        return node

    def find_relative_nodes(
        self, node: pointer[Node], steps: pointer[Point], count: cython.int
    ) -> pointer[pointer[Node]]:
        """Return the `count` nodes that lie at `steps` from the unit cell of `node`.

        The array is padded with the root, so that a kernel may read four entries at a time.
        """
        nodes = cast(
            pointer[pointer[Node]],
            self._allocate_from_block((count + PADDING) * sizeof(cython.p_void)),
        )
        for k in range(count, count + PADDING):
            nodes[k] = self.root
        for k in range(count):
            point: Point = steps[k]
            for axis in range(self.native.dimension):
                point.offset[axis] += node.point.offset[axis]
            nodes[k] = self.find(cython.address(point))
        return nodes

    def expand(self, node: pointer[Node]) -> cython.int:
        """Create the neighbors of `node`, unless that has been done."""
        if not node.neighbors:
            steps = self.native.steps + node.point.site * self.native.degree
            node.neighbors = self.find_relative_nodes(node, steps, node.degree)
        return 0

    def _find_slot(self, rank: int128_t) -> pointer[pointer[Node]]:
        """Return the hash table entry that has `rank` or is free for it, by linear probing."""
        mixer: uint64_t = 0x1E3779B97F4A7C15
        index: uint64_t = (cast(uint64_t, rank >> 64) * mixer + cast(uint64_t, rank)) * mixer
        index = (((index ^ (index >> 32)) * mixer) >> 32) & (self.slot_count - 1)
        while self.slots[index] and self.slots[index].rank != rank:
            index = (index + 1) & (self.slot_count - 1)
        return self.slots + index

    def _grow_table(self) -> cython.int:
        old = self.slots
        self.slot_count *= 2
        self.slots = cast(
            pointer[pointer[Node]], self.allocate(self.slot_count, sizeof(cython.p_void))
        )
        for index in range(self.slot_count // 2):
            if old[index]:
                self._find_slot(old[index].rank)[0] = old[index]
        return 0

    def _allocate_from_block(self, size: cython.size_t) -> cython.p_void:
        """Allocate `size` bytes from a larger block, since a malloc per node would dominate."""
        size = (size + 15) // 16 * 16
        if size > self.free_bytes:
            self.free_bytes = max(size, 32 * self.slot_count)
            self.free_block = cast(cython.p_char, self.allocate(self.free_bytes, 1))
        self.free_bytes -= size
        return self.free_block + self.free_bytes
