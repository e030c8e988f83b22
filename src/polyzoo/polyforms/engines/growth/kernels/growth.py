# cython: infer_types=True
"""Redelmeier counting: the connected sets of a weighted graph, with the last levels by formula.

Method. As in Redelmeier enumeration (search/kernels/search.py), a vertex is *unseen*, *untried*
(adjacent to the shape) or *decided*. Each untried vertex is decided in turn, first as filled, which
makes its unseen neighbors untried, and then as empty. Nearly all nodes of that tree are in its last
levels, and Dodds observed that those can be counted from the untried set alone.

Formula. Let u vertices be untried. Let a(v) be the number of untried neighbors of a vertex v, and
f(v) that of its unseen neighbors. With x untried and v and w unseen, a shape has these extensions:

    by 1    x                                    u
    by 2    x x                                  C(u, 2)
            x-v                                  B = sum of f(x)
    by 3    x x x                                C(u, 3)
            x x-v, with v next to either x       (u - 1) B - sum of C(a(v), 2)
            v-x-w                                sum of C(f(x), 2)
            x-v-w                                sum of a(v) f(v)

The last two rows count a triangle x, v, w three times, so 2 is subtracted per triangle. Let L be
the total of the last three rows, without (u - 1) B. When a vertex changes state, B and L change
only by terms of its neighbors, so they are maintained incrementally.

For an unweighted triangle-free graph, fourth_level.pxd has a formula for four vertices too.

Weights. A vertex represents an orbit of cells. Its weight is the number of cells, a multiple of
`unit`. The formulas above cover the vertices of one unit. A heavier vertex is an extension by
itself; one of two units also makes three with any untried vertex of one unit, or along a bond x-v,
which is included in L.

Cost. Per enumerated shape, one pass over the neighbors of the vertices that change state. Memory is
proportional to the graph.

Papers. D. H. Redelmeier, "Counting polyominoes: yet another attack", Discrete Mathematics 36
(1981). The formulas follow Stanley Dodds's program for polycubes, which needs neither triangles nor
weights.
"""

from typing import TYPE_CHECKING, Any

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.native.machine import hash_to_part, uint128_t
from cython.cimports.polyzoo.polyforms.engines.growth.kernels.fourth_level import (
    MAX_FOURTH_LEVEL_DEGREE,
    FourthLevelTables,
    compute_sixfold_contribution,
    count_fourth_level,
    init_fourth_level_tables,
)
from cython.cimports.polyzoo.polyforms.engines.growth.kernels.growth import (
    CLOSURE_COST,
    UNSPLIT_LEVELS,
)
from cython.cimports.polyzoo.polyforms.engines.growth.kernels.path_writer import OUTSIDE_BOX
from cython.cimports.polyzoo.polyforms.engines.growth.kernels.ring_closure import RingClosure
from cython.cimports.polyzoo.polyforms.engines.growth.kernels.vertex import (
    DECIDED,
    FORMULA_LEVELS,
    INITIAL_COUNTS,
    ONE_UNSEEN,
    ONE_UNTRIED,
    UNIT_CAP,
    UNSEEN,
    UNSEEN_MASK,
    UNSEEN_TO_UNTRIED,
    UNTRIED,
    UNTRIED_MASK,
    ExtensionSums,
    SecondNeighbor,
    Vertex,
    get_high_field,
    get_low_field,
    get_middle_field,
)
from cython.cimports.polyzoo.polyforms.engines.search.kernels.sinks import UNIT_WORK_BUDGET

if TYPE_CHECKING:
    from polyzoo.execution import Part


class RedelmeierCounter(Arena):
    """Counts the shapes of `graph` whose vertex weights are multiples of `unit`.

    With a `path_writer`, it uses no formulas, and writes every connected shape.
    """

    def __init__(self, graph: Any, unit: cython.int, part: "Part", path_writer: Any = None) -> None:
        self.part_index = part.index
        self.part_count = part.count
        self.split_size = graph.get_split_size(part)
        self.vertex_count, self.max_size, self.unit = len(graph.weights), graph.max_size, unit
        self.is_listing, self.path_writer = path_writer is not None, path_writer
        if self.is_listing:
            self.max_extended_size = self.max_suspended_size = self.max_size - 1
        else:
            self.max_extended_size = self.max_size - (FORMULA_LEVELS + 1) * unit
            # The fourth-level formula requires unit weights. That needs no separate test, because
            # `has_triangles` is true for every graph with orbits of several cells.
            if (
                not graph.has_triangles
                and max(map(len, graph.neighbors)) <= MAX_FOURTH_LEVEL_DEGREE
            ):
                self.fourth_level_tables = cast(
                    pointer[FourthLevelTables], self.allocate(1, sizeof(FourthLevelTables))
                )
                init_fourth_level_tables(self.fourth_level_tables)
                self.max_extended_size -= 1
            self.max_suspended_size = self.max_extended_size - UNSPLIT_LEVELS * unit
        self.count_slots = self.max_size + FORMULA_LEVELS * unit + 1
        self.counts = cast(pointer[uint128_t], self.allocate(self.count_slots, sizeof(uint128_t)))
        self.vertices = cast(pointer[Vertex], self.allocate(self.vertex_count, sizeof(Vertex)))
        self.untried = cast(
            pointer[pointer[Vertex]], self.allocate(self.vertex_count + 1, sizeof(cython.p_void))
        )
        self._link_vertices(graph)
        self.ring_closure = RingClosure()
        if len(graph.isometries) > 1:
            self.ring_closure.link_cells(graph, self.vertices)

    def run(self, filled: Any, empty: Any, min_weight: cython.int, is_new: cython.bint) -> Any:
        """Count the extensions of the shape `filled`, and the shape itself if `is_new`.

        `min_weight` is a lower bound on the weight of a vertex that can join it. Returns the counts
        by size, the additional (filled, empty) vertices at each point where the budget ran out, and
        the budget spent.
        """
        sums = cython.declare(ExtensionSums)
        end = self._init_shape(filled, empty, address(sums))
        self.digest = sum([(vertex_index + 1) ** 3 for vertex_index in filled]) % 2**64
        size: cython.int = 0
        for vertex_index in filled:
            weight = self.vertices[cast(cython.int, vertex_index)].weight
            if self.is_listing:
                self.path_writer.set_orbit(size, vertex_index, weight)
            size += weight
        is_connected: cython.bint = (
            not self.ring_closure.cells
        )  # with no symmetry, orbits are cells
        if not is_connected:
            self.ring_closure.set_root(filled[0], min_weight)
        self.budget, self.stop_points = UNIT_WORK_BUDGET, []
        memset(self.counts, 0, self.count_slots * sizeof(uint128_t))
        with cython.nogil:
            self._visit_shape(size, 0, end, address(sums), is_connected, is_new)
        counts = []
        for size in range(self.max_size + 1):
            high, low = cast(uint64_t, self.counts[size] >> 64), cast(uint64_t, self.counts[size])
            counts.append((int(high) << 64) | int(low))
        return counts, self.stop_points, UNIT_WORK_BUDGET - self.budget

    def _link_vertices(self, graph: Any) -> cython.int:
        """Build each vertex's four adjacency lists, consecutively in one block of memory."""
        units = [weight // self.unit for weight in graph.weights]
        adjacent = (
            [set(neighbors) for neighbors in graph.neighbors] if graph.has_triangles else None
        )
        for i, neighbors in enumerate(graph.neighbors):
            vertex = self.vertices + cast(cython.int, i)
            vertex.weight, vertex.units = graph.weights[i], min(units[i], int(UNIT_CAP))
            unit_neighbors = [j for j in neighbors if units[i] == units[j] == 1]
            mixed_neighbors = [j for j in neighbors if units[i] * units[j] == 2]
            triangles = []
            if adjacent:
                pairs = [
                    (j, k)
                    for j in unit_neighbors
                    for k in adjacent[j].intersection(unit_neighbors)
                    if j < k
                ]
                triangles = [index for pair in pairs for index in pair]
            count = len(neighbors) + len(unit_neighbors) + len(mixed_neighbors) + len(triangles)
            buffer = cast(pointer[pointer[Vertex]], self.allocate(count, sizeof(cython.p_void)))
            vertex.neighbors = buffer
            vertex.unit_neighbors = self._write_list(
                vertex.neighbors, neighbors, address(vertex.degree)
            )
            vertex.mixed_neighbors = self._write_list(
                vertex.unit_neighbors, unit_neighbors, address(vertex.unit_neighbor_count)
            )
            vertex.triangles = self._write_list(
                vertex.mixed_neighbors, mixed_neighbors, address(vertex.mixed_count)
            )
            self._write_list(vertex.triangles, triangles, address(vertex.triangle_count))
        return 0

    def _write_list(
        self, buffer: pointer[pointer[Vertex]], indices: Any, count: cython.p_int
    ) -> pointer[pointer[Vertex]]:
        """Write the vertices at `indices` to `buffer`, set `count`, and return the end."""
        count[0] = len(indices)
        for k in range(count[0]):
            buffer[k] = self.vertices + cast(cython.int, indices[k])
        return buffer + count[0]

    def _init_shape(self, filled: Any, empty: Any, sums: pointer[ExtensionSums]) -> cython.int:
        """Reset all vertices to the shape `filled`, and return the size of its untried set."""
        memset(sums, 0, sizeof(ExtensionSums))
        for i in range(self.vertex_count):
            vertex = self.vertices + i
            vertex.state, vertex.count_mask, vertex.filled = UNSEEN, UNSEEN_MASK, False
            vertex.counts = INITIAL_COUNTS + vertex.unit_neighbor_count * ONE_UNSEEN
        for vertex_index in (*filled, *empty):
            _mark_untried(self.vertices + cast(cython.int, vertex_index), sums)
            _mark_decided(self.vertices + cast(cython.int, vertex_index), sums)
        end: cython.int = 0
        for vertex_index in filled:
            vertex = self.vertices + cast(cython.int, vertex_index)
            vertex.filled = True
            for k in range(vertex.degree):
                if vertex.neighbors[k].state == UNSEEN:
                    self.untried[end] = vertex.neighbors[k]
                    _mark_untried(vertex.neighbors[k], sums)
                    end += 1
        return end

    def _visit_shape(
        self,
        size: cython.int,
        start: cython.int,
        end: cython.int,
        sums: pointer[ExtensionSums],
        is_connected: cython.bint,
        is_new: cython.bint,
    ) -> cython.int:
        """Count the shape whose untried set is `untried[start:end]`, and its extensions."""
        # A connected shape stays connected: each cell of a new orbit touches one of its cells.
        is_connected = is_connected or self.ring_closure.collect_component() == size
        # Every part visits the shapes below the split size, but only the first counts them.
        is_in_part: cython.bint = size >= self.split_size or self.part_index == 0
        if self.is_listing and is_connected and is_new and is_in_part:
            cost = self.path_writer.write_path(size)
            if cost == OUTSIDE_BOX:
                return 0
            self.budget -= cost
        self.counts[size] += is_connected & is_new & is_in_part
        if not is_connected:
            self._close_ring(size, start, end, sums[0])
        elif size <= self.max_extended_size:
            self._extend_shape(size, start, end, sums[0])
        elif is_in_part:
            self._count_last_levels(size, sums)
            if self.fourth_level_tables and size + FORMULA_LEVELS < self.max_size:
                self._count_fourth_level(size, start, end, sums)
        return 0

    def _extend_shape(
        self, size: cython.int, start: cython.int, end: cython.int, sums: ExtensionSums
    ) -> cython.int:
        """Decide each untried vertex in turn. `sums` is passed by value, so it needs no undo."""
        position: cython.int = start
        while position < end:
            if self.budget <= 0 and size <= self.max_suspended_size:
                self._record_stop_point(position)
                break
            position += 1
            self._try_vertex(size, position, end, address(sums), True)
        for i in range(start, position):
            _unmark_decided(self.untried[i])
        return 0

    def _close_ring(
        self, size: cython.int, start: cython.int, end: cython.int, sums: ExtensionSums
    ) -> cython.int:
        """Extend a disconnected shape, in the order that `ring_closure` selects."""
        vertex = self.ring_closure.find_next_orbit(self.max_size - size)
        self.budget -= CLOSURE_COST
        if not vertex:
            return 0
        if self.budget <= 0:
            return self._record_stop_point(start)
        index: cython.int = start
        while self.untried[index] != vertex:
            index += 1
        self.untried[index], self.untried[start] = self.untried[start], vertex
        self._try_vertex(size, start + 1, end, address(sums), False)
        self._close_ring(size, start + 1, end, sums)  # with that vertex empty
        _unmark_decided(vertex)
        self.untried[start], self.untried[index] = self.untried[index], vertex
        return 0

    def _try_vertex(
        self,
        size: cython.int,
        start: cython.int,
        end: cython.int,
        sums: pointer[ExtensionSums],
        is_connected: cython.bint,
    ) -> cython.int:
        """Count the shapes that contain `untried[start - 1]`, and leave that vertex empty."""
        untried, vertex = self.untried, self.untried[start - 1]
        _mark_decided(vertex, sums)
        if size + vertex.weight > self.max_size:
            return 0
        if size < self.split_size <= size + vertex.weight and not self._is_in_part(start):
            return 0
        # Branchless append: the branch on `state` would be unpredictable.
        new_end: int64_t = end
        for k in range(vertex.degree):
            untried[new_end] = vertex.neighbors[k]
            new_end += vertex.neighbors[k].state & UNSEEN
        new_sums: ExtensionSums = sums[0]
        for i in range(end, new_end):
            _mark_untried(untried[i], address(new_sums))
        if self.is_listing:
            self.path_writer.set_orbit(size, vertex - self.vertices, vertex.weight)
        self.budget -= 1
        vertex.filled = True
        self._visit_shape(
            size + vertex.weight, start, new_end, address(new_sums), is_connected, True
        )
        vertex.filled = False
        for i in range(end, new_end):
            _unmark_untried(untried[i])
        return 0

    def _is_in_part(self, start: cython.int) -> cython.bint:
        """Return whether the branch that fills `untried[start - 1]` is assigned to this part.

        The digest is a sum, so it does not depend on which vertices an earlier unit filled.
        Checkpoints of parts depend on it, so it must never change.
        """
        digest: uint64_t = self.digest
        for i in range(start):
            if self.untried[i].filled or i == start - 1:
                vertex_index: uint64_t = self.untried[i] - self.vertices + 1
                digest += vertex_index * vertex_index * vertex_index
        return hash_to_part(digest, self.part_count) == self.part_index

    def _count_last_levels(self, size: cython.int, sums: pointer[ExtensionSums]) -> cython.void:
        u: int64_t = sums.untried[1]
        pairs: int64_t = (u * (u - 1)) >> 1
        triples: int64_t = pairs * (u - 2) // 3
        two_unit_count: int64_t = pairs + sums.bonds + sums.untried[2]
        three_unit_count: int64_t = triples + (u - 1) * sums.bonds + sums.local
        three_unit_count += u * sums.untried[2] + sums.untried[3]
        counts, unit = self.counts + size, self.unit
        counts[unit] += cast(uint64_t, u)
        counts[2 * unit] += cast(uint64_t, two_unit_count)
        counts[3 * unit] += cast(uint64_t, three_unit_count)

    def _count_fourth_level(
        self, size: cython.int, start: cython.int, end: cython.int, sums: pointer[ExtensionSums]
    ) -> cython.int:
        """Count the extensions by four vertices, for the untried set `untried[start:end]`."""
        contributions: int64_t = 0
        for i in range(start, end):
            if not self.untried[i].second_neighbors:
                self._list_second_neighbors(self.untried[i])
            contributions += compute_sixfold_contribution(self.fourth_level_tables, self.untried[i])
        self.counts[size + FORMULA_LEVELS + 1] += cast(
            uint64_t, count_fourth_level(sums, contributions)
        )
        self.budget -= end - start
        return 0

    def _list_second_neighbors(self, vertex: pointer[Vertex]) -> cython.int:
        capacity: cython.size_t = 1  # for the padding entry
        for k in range(vertex.degree):
            capacity += vertex.neighbors[k].degree - 1
        first = end = cast(pointer[SecondNeighbor], self.allocate(capacity, sizeof(SecondNeighbor)))
        for k in range(vertex.degree):
            between = vertex.neighbors[k]
            for j in range(between.degree):
                if between.neighbors[j] == vertex:
                    continue
                entry = first
                while entry < end and entry.vertex != between.neighbors[j]:
                    entry += 1
                if entry == end:
                    entry.vertex = between.neighbors[j]
                    end += 1
                entry.between |= 1 << (vertex.degree - 1 - k)
        if (end - first) % 2:  # entries are read in pairs; a mask of 0 adds nothing
            end.vertex = vertex
            end += 1
        vertex.second_neighbors, vertex.second_neighbors_end = first, end
        return 0

    def _record_stop_point(self, start: cython.int) -> cython.int:
        """Record the current shape, so that another unit counts its remaining extensions."""
        filled, empty = [], []
        for i in range(start):
            if self.untried[i].filled:
                filled.append(self.untried[i] - self.vertices)
            else:
                empty.append(self.untried[i] - self.vertices)
        self.stop_points.append((filled, empty))
        return 0


def _mark_untried(vertex: pointer[Vertex], sums: pointer[ExtensionSums]) -> cython.void:
    """Change `vertex` from unseen to untried. With a and f for its counts, L changes by

    C(f, 2) - a f + C(a, 2)    in its own term,
    1 - f(x)                   for each untried unit neighbor x, and
    f(v) - 2 a(v) - 1          for each unseen unit neighbor v.

    The first row and the constant terms of the others sum to C(a - f + 1, 2) - f.
    """
    a: int64_t = get_low_field(vertex.counts)
    f: int64_t = get_high_field(vertex.counts)
    neighbor_sums: uint64_t = _update_unit_neighbors(vertex, UNSEEN_TO_UNTRIED)
    change: int64_t = (((a - f) * (a - f + 1)) >> 1) - f
    change += (
        get_middle_field(neighbor_sums)
        - 2 * get_low_field(neighbor_sums)
        - get_high_field(neighbor_sums)
    )
    if vertex.mixed_count | vertex.triangle_count:
        # Bonds and triangles to unseen vertices now count, and those to an untried one no longer.
        mixed_neighbors, triangles = _sum_mixed_states(vertex), _sum_triangle_states(vertex)
        change += get_low_field(mixed_neighbors) - get_middle_field(mixed_neighbors)
        change -= 2 * (get_low_field(triangles) - get_middle_field(triangles))
    sums.untried[vertex.units] += 1
    sums.bonds += f - a
    sums.local += change
    vertex.state, vertex.count_mask = UNTRIED, UNTRIED_MASK


def _mark_decided(vertex: pointer[Vertex], sums: pointer[ExtensionSums]) -> cython.void:
    """Change `vertex` from untried to decided. The formulas treat filled and empty alike.

    L loses the vertex's C(f, 2), and changes by a(v) - f(v) - 1 per unseen unit neighbor v.
    """
    f: int64_t = get_high_field(vertex.counts)
    neighbor_sums: uint64_t = _update_unit_neighbors(vertex, -ONE_UNTRIED)
    change: int64_t = (
        get_low_field(neighbor_sums) - get_middle_field(neighbor_sums) - ((f * (f + 1)) >> 1)
    )
    if vertex.mixed_count | vertex.triangle_count:
        change += 2 * get_low_field(_sum_triangle_states(vertex)) - get_low_field(
            _sum_mixed_states(vertex)
        )
    sums.untried[vertex.units] -= 1
    sums.bonds -= f
    sums.local += change
    vertex.state, vertex.count_mask = DECIDED, 0


def _unmark_untried(vertex: pointer[Vertex]) -> cython.void:
    _update_unit_neighbors(vertex, -UNSEEN_TO_UNTRIED)
    vertex.state, vertex.count_mask = UNSEEN, UNSEEN_MASK


def _unmark_decided(vertex: pointer[Vertex]) -> cython.void:
    _update_unit_neighbors(vertex, ONE_UNTRIED)
    vertex.state, vertex.count_mask = UNTRIED, UNTRIED_MASK


def _update_unit_neighbors(vertex: pointer[Vertex], change: uint64_t) -> uint64_t:
    """Add `change` to each unit neighbor's counts, and return the sum of their old masked counts.

    The low field of the result is the sum of a(v) over the unseen unit neighbors, the middle field
    the sum of their f(v), and the high field the sum of f(x) over the untried ones.
    """
    unit_neighbors = vertex.unit_neighbors
    total: uint64_t = 0
    for k in range(vertex.unit_neighbor_count):
        total += unit_neighbors[k].counts & unit_neighbors[k].count_mask
        unit_neighbors[k].counts += change
    return total


def _sum_triangle_states(vertex: pointer[Vertex]) -> int64_t:
    """Count adjacent pairs of unit neighbors: both unseen (low field), or one untried (middle)."""
    total: int64_t = 0
    for k in range(vertex.triangle_count // 2):
        total += vertex.triangles[2 * k].state * vertex.triangles[2 * k + 1].state
    return total


def _sum_mixed_states(vertex: pointer[Vertex]) -> int64_t:
    """Count the `mixed_neighbors` that are unseen (low field), and untried (middle field)."""
    total: int64_t = 0
    for k in range(vertex.mixed_count):
        total += vertex.mixed_neighbors[k].state
    return total
