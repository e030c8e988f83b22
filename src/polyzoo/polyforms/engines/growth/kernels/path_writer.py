# cython: infer_types=True
"""Records each generated symmetric shape as the path of its key, for the search to filter."""

from typing import TYPE_CHECKING

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.libc.string import memcpy
from cython.cimports.polyzoo.lattices.kernels.patch import Node
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.polyforms.engines.growth.kernels.path_writer import OUTSIDE_BOX
from cython.cimports.polyzoo.polyforms.engines.search.kernels.sinks import UNIT_WORK_BUDGET
from cython.cimports.polyzoo.shapes.kernels.animal import IDENTITY, Animal

if TYPE_CHECKING:
    from polyzoo.polyforms.engines.growth.orbits import OrbitGraph


class PathWriter(Arena):
    """Writes each shape of at least `min_size` cells as C integers: its size, then its path."""

    def __init__(self, graph: "OrbitGraph", min_size: cython.int) -> None:
        native, ranks = graph.lattice.native, graph.cells.ranks
        self.animal = Animal(native, 0, graph.max_size)
        self.cells = cast(pointer[pointer[Node]], self.allocate(len(ranks), sizeof(cython.p_void)))
        for i in range(len(ranks)):
            offset, site = graph.decode_rank(ranks[i])
            point = self.animal.native.make_point(offset, site)
            self.cells[i] = self.animal.find(address(point))
            self.animal.expand(self.cells[i])
        self.first_cells = self.allocate_int_array(graph.first_cells)
        self.box = self.allocate_int_array(graph.box) if graph.box else cython.NULL
        self.min_size = min_size
        self.buffer = cast(
            cython.p_int, self.allocate(UNIT_WORK_BUDGET + graph.max_size + 1, sizeof(cython.int))
        )

    def drain(self) -> bytes:
        data: bytes = cast(cython.p_char, self.buffer)[: self.used_count * sizeof(cython.int)]
        self.used_count = 0
        return data

    def set_orbit(self, size: cython.int, vertex: cython.int, weight: cython.int) -> cython.void:
        """Store the cells of the orbit `vertex` after the first `size` cells."""
        cells = self.cells + self.first_cells[vertex]
        memcpy(self.animal.cells + size, cells, weight * sizeof(cython.p_void))

    def write_path(self, size: cython.int) -> cython.int:
        """Write the shape of the first `size` cells. Return its budget cost, or OUTSIDE_BOX."""
        if self.box and not self._is_inside_box(size):
            return OUTSIDE_BOX
        if size < self.min_size:
            return 0
        self.animal.size = size
        for i in range(size):
            self.animal.cells[i].filled = 1
        self.animal.trace_path(IDENTITY, cython.NULL)
        for i in range(size):
            self.animal.cells[i].filled = 0
        self.buffer[self.used_count] = size
        memcpy(self.buffer + self.used_count + 1, self.animal.image_path, size * sizeof(cython.int))
        self.used_count += size + 1
        return 2 * size  # at least the integers written, so the buffer cannot overflow

    def _is_inside_box(self, size: cython.int) -> cython.bint:
        for axis in range(self.animal.native.dimension):
            low = high = self.animal.cells[0].point.offset[axis]
            for i in range(1, size):
                low = min(low, self.animal.cells[i].point.offset[axis])
                high = max(high, self.animal.cells[i].point.offset[axis])
            if high - low >= self.box[axis]:
                return False
        return True
