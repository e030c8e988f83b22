"""The graph of orbits on which the shapes with a given symmetry are enumerated.

A shape that is invariant under a group of isometries is a union of orbits, so it can be built orbit
by orbit. With m isometries, a shape of n cells has about n / m orbits, and costs about as much as
an asymmetric shape of that size.

Each shape must have exactly one root, although it can be translated along the group's mirror or
axis. Orbits that differ by such a translation form a *class*. Classes are ordered by *spread*, the
maximum distance in bonds from a cell to one of its images. A shape's root is the first orbit of its
first class, translated to one fixed position, and all earlier orbits are barred. In a shape of n
cells some cell is within n / 2 bonds of all others, so no root has a greater spread, and there are
few roots.

For the trivial group a class is a site, and this is Redelmeier's rule for all fixed shapes.

Checkpoints store the indices of vertices and roots, so their order must never change.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import add
from typing import NamedTuple

from polyzoo.errors import LimitError
from polyzoo.execution import Part
from polyzoo.execution.cancellation import raise_if_cancelled
from polyzoo.lattices import Cell, Isometry, Lattice
from polyzoo.linalg import (
    IntVector,
    add_vectors,
    build_identity_matrix,
    compute_hermite_basis,
    scale_vector,
    subtract_vectors,
)
from polyzoo.shapes.properties import Box

MAX_CELLS = 2_000_000
SAMPLED_RADIUS = 4
RANK_BASE = 1 << 32  # the digits of a rank are a cell's offsets, which may be negative
SHEAR = 3  # a smaller shear can be a symmetry, so that verification would repeat the first run
UNSPLIT_ORBITS = 4  # the last orbits are counted by formula, which cannot split them into parts

type Orbit = tuple[int, ...]  # the rank of one cell's image under each isometry, identity first


@dataclass(frozen=True)
class RootOrbit:
    """A vertex that shapes start from, and the vertices that they must not contain."""

    vertex: int
    barred: tuple[int, ...]
    min_weight: int  # of an orbit that can join the shape
    unit: int  # divides the weight of every orbit that can join


class OrbitCells(NamedTuple):
    """The cells of all orbits, indexed so that the cells of each orbit are consecutive."""

    ranks: list[int]
    vertices: list[int]
    neighbors: list[list[int]]


class OrbitGraph:
    """The orbits that can occur in a shape of up to `max_size` cells, as indexed vertices.

    The weight of a vertex is its number of cells. If `is_verification`, cells are ordered in a
    sheared basis, so that the enumeration tree differs.
    """

    def __init__(
        self,
        lattice: Lattice,
        isometries: Sequence[Isometry],
        max_size: int,
        box: Box | None,
        is_verification: bool,
    ) -> None:
        self.lattice, self.isometries, self.max_size, self.box = lattice, isometries, max_size, box
        self._shear = SHEAR if is_verification else 0
        # [site][neighbor]: the difference between the neighbor's orbit and the cell's.
        self._steps = [
            [
                subtract_vectors(self._compute_orbit(neighbor), self._compute_orbit(cell))
                for neighbor in lattice.neighbors(cell)
            ]
            for cell in map(self._get_origin_cell, range(lattice.sites))
        ]
        if box is None:
            self._validate_cell_count(self._estimate_volume(max_size // len(isometries)) // 2)
        self._radius = max_size // 2 if len(isometries) > 1 else 0  # the maximum spread
        if box:  # bounds the distance between two cells of the box
            self._radius = min(self._radius, sum(box))
        self._balls = [self._compute_distances(site, self._radius) for site in range(lattice.sites)]
        self._spreads = self._find_root_spreads()
        self.orbits: list[Orbit] = []
        self._vertices: dict[int, int] = {}  # by the minimum rank of the orbit
        self._enumerate_orbits()
        self.weights = [len(set(orbit)) for orbit in self.orbits]
        self.neighbors = [self._find_neighbors(vertex) for vertex in range(len(self.orbits))]

    @cached_property
    def roots(self) -> list[RootOrbit]:
        classes = defaultdict(list)
        for vertex, orbit in enumerate(self.orbits):
            classes[self._get_class_key(orbit)].append((min(orbit), vertex))
        sorted_classes = sorted(
            (spread, self._get_class_key(orbit), orbit) for orbit, spread in self._spreads.items()
        )
        roots: list[RootOrbit] = []
        earlier_vertices: list[int] = []  # of the classes already processed
        remaining_weights = Counter(self.weights)  # of the other vertices
        for _, class_key, orbit in sorted_classes:
            members = [vertex for _, vertex in sorted(classes[class_key])]
            root = self._vertices[min(orbit)]
            root_index, weight = members.index(root), self.weights[root]
            available_weights = remaining_weights - Counter({weight: root_index + 1})
            barred = (*earlier_vertices, *members[:root_index])
            roots.append(
                RootOrbit(
                    root,
                    barred,
                    min(available_weights, default=1),
                    math.gcd(*available_weights) or 1,
                )
            )
            earlier_vertices += members
            remaining_weights[weight] -= len(members)
        return roots

    @cached_property
    def girths(self) -> list[int]:
        """For each orbit, a lower bound on the distance between two of its cells."""
        default_girth = self._radius + 1
        girths = []
        for cell, *images in self.orbits:
            ball = self._balls[cell % self.lattice.sites]
            distances = (ball.get(image - cell, default_girth) for image in images if image != cell)
            girths.append(min(distances, default=default_girth))
        return girths

    @cached_property
    def cells(self) -> OrbitCells:
        ranks = [rank for orbit in self.orbits for rank in dict.fromkeys(orbit)]
        vertices = [vertex for vertex, weight in enumerate(self.weights) for _ in range(weight)]
        indices = {rank: index for index, rank in enumerate(ranks)}
        neighbors = []
        for rank in ranks:
            adjacent_ranks = [rank + step[0] for step in self._steps[rank % self.lattice.sites]]
            neighbors.append([indices[other] for other in adjacent_ranks if other in indices])
        return OrbitCells(ranks, vertices, neighbors)

    @property
    def first_cells(self) -> list[int]:
        """For each vertex, the index in `cells` of its first cell."""
        return list(accumulate(self.weights, initial=0))

    @property
    def has_triangles(self) -> bool:
        """Whether the graph may contain a triangle. The quotient by a symmetry can create one."""
        rank_steps = [{step[0] for step in steps} for steps in self._steps]
        return len(self.isometries) > 1 or any(
            first_step + second_step in rank_steps[site]
            for site in range(self.lattice.sites)
            for first_step in rank_steps[site]
            for second_step in rank_steps[(site + first_step) % self.lattice.sites]
        )

    def get_split_size(self, part: Part) -> int:
        """Return the size at which branches go to parts. The first part counts smaller shapes."""
        order = len(self.isometries)
        depth = part.get_split_depth(self.lattice.mean_degree)
        return min(depth * order, max(1, self.max_size - UNSPLIT_ORBITS * order))

    def sum_weights(self, vertices: Iterable[int]) -> int:
        return sum(self.weights[vertex] for vertex in vertices)

    def get_vertex(self, cell: Cell) -> int:
        return self._vertices[min(self._compute_orbit(cell))]

    def encode_cell(self, cell: Cell) -> int:
        """Return the rank of `cell`: a sort key that is linear in its coordinates."""
        other_coordinates = cell[1 : self.lattice.dimension]
        rank = cell[0] + self._shear * sum(other_coordinates)
        for coordinate in other_coordinates:
            rank = rank * RANK_BASE + coordinate
        return rank * self.lattice.sites + self.lattice.get_site(cell)

    def decode_rank(self, rank: int) -> tuple[IntVector, int]:
        """Return the offset and the site of the cell with this `rank`."""
        rank, site = divmod(rank, self.lattice.sites)
        other_coordinates = []
        for _ in range(self.lattice.dimension - 1):
            rank, shifted = divmod(rank + RANK_BASE // 2, RANK_BASE)
            other_coordinates.append(shifted - RANK_BASE // 2)
        return (rank - self._shear * sum(other_coordinates), *reversed(other_coordinates)), site

    def _get_origin_cell(self, site: int) -> Cell:
        return self.lattice.make_cell((0,) * self.lattice.dimension, site)

    def _compute_orbit(self, cell: Cell) -> Orbit:
        return tuple([self.encode_cell(isometry(cell)) for isometry in self.isometries])

    def _list_adjacent_orbits(self, orbit: Orbit) -> list[Orbit]:
        return [tuple(map(add, orbit, step)) for step in self._steps[orbit[0] % self.lattice.sites]]

    def _find_neighbors(self, vertex: int) -> list[int]:
        """Return the adjacent vertices, without `vertex` itself and orbits outside the graph."""
        touched = {
            self._vertices.get(min(orbit))
            for orbit in self._list_adjacent_orbits(self.orbits[vertex])
        }
        return sorted(other for other in touched if other is not None and other != vertex)

    def _get_class_key(self, orbit: Orbit) -> tuple[int, ...]:
        """Return a translation-invariant key: the first cell's site, and the relative ranks."""
        ranks = sorted(orbit)
        return (ranks[0] % self.lattice.sites, *[rank - ranks[0] for rank in ranks])

    def _is_inside_box(self, orbit: Orbit) -> bool:
        if self.box is None:
            return True
        axes = zip(*(self.decode_rank(rank)[0] for rank in orbit), strict=True)
        return all(max(axis) - min(axis) < side for axis, side in zip(axes, self.box, strict=True))

    def _find_root_spreads(self) -> dict[Orbit, int]:
        """Return one orbit of each class that can be a root, with its spread."""
        by_class: dict[tuple[int, ...], tuple[Orbit, int]] = {}
        for site, ball in enumerate(self._balls):
            reach = max(
                max(map(abs, self.decode_rank(site + difference)[0])) for difference in ball
            )
            for offset in self._iter_root_offsets(site, reach):
                orbit = self._compute_orbit(self.lattice.make_cell(offset, site))
                spread = max(ball.get(rank - orbit[0], self.max_size) for rank in orbit)
                if max(2 * spread, len(set(orbit))) <= self.max_size and self._is_inside_box(orbit):
                    by_class.setdefault(self._get_class_key(orbit), (orbit, spread))
        return dict(by_class.values())

    def _estimate_volume(self, radius: int) -> int:
        """Estimate the cells within `radius` from a small ball, so that the limit fails fast."""
        if radius <= SAMPLED_RADIUS:
            return 0
        ratio = radius / (SAMPLED_RADIUS + 1)
        return int(len(self._compute_distances(0, SAMPLED_RADIUS)) * ratio**self.lattice.dimension)

    def _compute_distances(self, site: int, radius: int) -> dict[int, int]:
        """Return the distance from `site` to each cell within `radius`, by rank difference."""
        sites = self.lattice.sites
        distances, layer = {0: 0}, {0}
        for distance in range(1, radius + 1):
            reached = {
                difference + step[0]
                for difference in layer
                for step in self._steps[(site + difference) % sites]
            }
            layer = reached - distances.keys()
            distances |= dict.fromkeys(layer, distance)
            self._validate_cell_count(len(distances))
        return distances

    def _iter_root_offsets(self, site: int, reach: int) -> Iterator[IntVector]:
        """Yield a superset of the offsets at which no isometry displaces `site` beyond `reach`.

        Offsets that differ by a translation along the mirror or axis are yielded once. An isometry
        with matrix M displaces the cell at offset t by (M - 1) t plus a constant. So the vectors
        (the displacements by all isometries, then t) form an affine lattice, with one basis vector
        per axis. In Hermite normal form each basis vector determines one more displacement, which
        bounds its multiples. The vectors with no displacement are those translations.
        """
        dimension, origin = self.lattice.dimension, self._get_origin_cell(site)
        constants = [
            coordinate
            for isometry in self.isometries
            for coordinate in isometry(origin)[:dimension]
        ]
        basis = []
        for i, axis in enumerate(build_identity_matrix(dimension)):
            displacements = [
                subtract_vectors([row[i] for row in isometry.matrix], axis)
                for isometry in self.isometries
            ]
            basis.append(
                (
                    *(coordinate for displacement in displacements for coordinate in displacement),
                    *axis,
                )
            )
        points = [(*constants, *origin[:dimension])]
        for row in compute_hermite_basis(basis):
            pivot = next(i for i, coordinate in enumerate(row) if coordinate)
            if pivot < len(constants):
                points = [
                    add_vectors(point, scale_vector(row, multiple))
                    for point in points
                    for multiple in _find_multiples_within(reach, point[pivot], row[pivot])
                ]
        return (point[len(constants) :] for point in points)

    def _enumerate_orbits(self) -> None:
        """Index the orbits by Dijkstra's algorithm from the roots, with cells as the cost."""
        heap = sorted((len(set(orbit)), orbit) for orbit in self._spreads)
        seen_ranks = {min(orbit) for orbit in self._spreads}
        while heap:
            raise_if_cancelled()
            size, orbit = heapq.heappop(heap)
            self._vertices[min(orbit)] = len(self.orbits)
            self.orbits.append(orbit)
            self._validate_cell_count(len(seen_ranks) * len(self.isometries))
            for other in self._list_adjacent_orbits(orbit):
                if min(other) not in seen_ranks:
                    seen_ranks.add(min(other))
                    if (total := size + len(set(other))) <= self.max_size and self._is_inside_box(
                        other
                    ):
                        heapq.heappush(heap, (total, other))

    def _validate_cell_count(self, cell_count: int) -> None:
        if cell_count > MAX_CELLS:
            raise LimitError(
                f"size {self.max_size} is too large: its shapes reach more than {MAX_CELLS:,} cells"
            )


def _find_multiples_within(reach: int, start: int, step: int) -> range:
    """Return the k with abs(`start` + k * `step`) <= `reach`. Requires `step` > 0."""
    return range(-((reach + start) // step), (reach - start) // step + 1)
