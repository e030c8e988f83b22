# cython: infer_types=True
"""Ring closure: connects a symmetric shape that surrounds its center without containing it.

A connected set of orbits need not be a connected shape. With a rotation by 180 degrees about o:

    . A B          . A B         A and a are one orbit, and so are B and b. On the left the two
    . o .    -->   c o C         orbits are adjacent, but the cells are two components. The orbit
    b a .          b a .         of C and c closes the ring.

Redelmeier's method may decide the untried orbits in any order. So while a shape has several
components, the next orbit is the first on a shortest path from the root's component to another.
Such paths are few, and every extension of a closed ring is connected, so the formulas apply to it.

Pruning bound. Suppose that r more orbits fit, and that they can connect the shape. Take a shortest
path p(1), p(2), ... through their cells, from the root's component to another.

- If its cells are all in different orbits, it has at most r cells.
- Otherwise let p(j) be the first cell to repeat an orbit: it is the image of p(i) under an
  isometry. The j - 1 cells before it are in different orbits, so j - 1 <= r; and j - i is at least
  the *girth* of p(i), its distance from the nearest other cell of its orbit. The isometry maps the
  root's component to another, or the path would not be shortest. So continuing from p(j) along the
  images of p(i - 1), ..., p(1) reaches another component, after j + i - 1 cells in total.

Hence a path has at most r cells; or 2r + 1 - girth, if its i-th cell has that girth and i - 1 +
girth <= r. A shape with no such path can never be connected.
"""

from typing import Any

import cython
from cython import cast, pointer, sizeof
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.polyforms.engines.growth.kernels.ring_closure import ClosureCell
from cython.cimports.polyzoo.polyforms.engines.growth.kernels.vertex import DECIDED, Vertex


class RingClosure(Arena):
    """The graph of cells that underlies an orbit graph, for breadth-first searches."""

    def link_cells(self, graph: Any, vertices: pointer[Vertex]) -> cython.int:
        cell_vertices, neighbors = graph.cells.vertices, graph.cells.neighbors
        self.cells = cast(
            pointer[ClosureCell], self.allocate(len(cell_vertices), sizeof(ClosureCell))
        )
        self.queue = cast(
            pointer[pointer[ClosureCell]], self.allocate(len(cell_vertices), sizeof(cython.p_void))
        )
        self.first_cells = self.allocate_int_array(graph.first_cells)
        girths = graph.girths
        links = cast(
            pointer[pointer[ClosureCell]],
            self.allocate(sum(map(len, neighbors)), sizeof(cython.p_void)),
        )
        for i in range(len(cell_vertices)):
            cell = self.cells + i
            cell.vertex = vertices + cast(cython.int, cell_vertices[i])
            cell.girth = girths[cell_vertices[i]]
            cell.degree, cell.neighbors = len(neighbors[i]), links
            for k in range(cell.degree):
                links[k] = self.cells + cast(cython.int, neighbors[i][k])
            links += cell.degree
        return 0

    def set_root(self, vertex: cython.int, min_weight: cython.int) -> cython.void:
        self.root = self.cells + self.first_cells[vertex]
        self.min_weight = min_weight

    def collect_component(self) -> cython.int:
        """Write the root's component to `queue`, and return its number of cells."""
        self.visit_count += 1
        self.queue[0], self.root.visit_id = self.root, self.visit_count
        head: cython.int = 0
        end: cython.int = 1
        while head < end:
            cell = self.queue[head]
            cell.first_step = cython.NULL
            for k in range(cell.degree):
                neighbor = cell.neighbors[k]
                if neighbor.vertex.filled and neighbor.visit_id != self.visit_count:
                    self.queue[end], neighbor.visit_id = neighbor, self.visit_count
                    end += 1
            head += 1
        return end

    def find_next_orbit(self, remaining_cells: cython.int) -> pointer[Vertex]:
        """Return the first orbit on a shortest path to another component, by breadth-first search.

        Returns NULL if `remaining_cells` more cells cannot connect the shape.
        """
        max_orbits: cython.int = remaining_cells // self.min_weight  # r in the module docstring
        max_length: cython.int = max_orbits
        length: cython.int = 0  # of the paths to the cells from `start` to `end`
        start: cython.int = 0
        end: cython.int = self.collect_component()
        while start < end and length <= max_length:
            layer_end: cython.int = end
            for i in range(start, layer_end):
                cell = self.queue[i]
                for k in range(cell.degree):
                    neighbor = cell.neighbors[k]
                    if neighbor.visit_id == self.visit_count:
                        continue
                    if neighbor.vertex.filled:
                        return cell.first_step
                    if neighbor.vertex.state != DECIDED:
                        neighbor.first_step = (
                            cell.first_step if cell.first_step else neighbor.vertex
                        )
                        self.queue[end], neighbor.visit_id = neighbor, self.visit_count
                        end += 1
                        if length + neighbor.girth <= max_orbits:
                            max_length = max(max_length, 2 * max_orbits + 1 - neighbor.girth)
            start = layer_end
            length += 1
        return cython.NULL
