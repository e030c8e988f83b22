"""Finds where sticks of different pieces could cross.

The cells of a plane lattice are sticks if its bond graph is a line graph: the neighbors of each
cell form two cliques, one for each end of the stick. Such a clique is a *junction*. Two pieces
cross at a junction if their sticks alternate around it, which takes at least four sticks.
"""

import cmath
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import combinations, pairwise

from polyzoo.lattices import Cell, Lattice
from polyzoo.linalg import add_vectors, subtract_vectors

MIN_JUNCTION_SIZE = 4
ANGLE_TOLERANCE = 1e-3  # radians

# Four sticks in cyclic order. One piece on the first and third crosses one on the other two.
type Crossing = tuple[Cell, ...]


def find_crossings(lattice: Lattice, cells: Collection[Cell]) -> Iterator[Crossing]:
    """Yield each possible crossing among `cells` once."""
    junctions_by_site = _find_junctions(lattice)
    for cell in cells if junctions_by_site else ():
        for offsets in junctions_by_site[lattice.get_site(cell)]:
            sticks = [stick for offset in offsets if (stick := add_vectors(cell, offset)) in cells]
            if min(sticks) == cell:
                yield from combinations(sticks, MIN_JUNCTION_SIZE)


@lru_cache(maxsize=8)
def _find_junctions(lattice: Lattice) -> list[list[list[Cell]]]:
    """Return each site's junctions as offsets in cyclic order, or [] if cells are not sticks."""
    if lattice.dimension != 2 or lattice.pattern.sites[0].corners:
        return []
    junctions_by_site = []
    for site in range(lattice.sites):
        cell = lattice.make_cell((0, 0), site)
        cliques = _split_neighbors(lattice, cell)
        if cliques is None:
            return []
        junctions = []
        for clique in cliques:
            if len(clique) + 1 >= MIN_JUNCTION_SIZE:
                sticks = _sort_by_angle(lattice, [cell, *clique])
                if sticks is None:
                    return []
                junctions.append([subtract_vectors(stick, cell) for stick in sticks])
        junctions_by_site.append(junctions)
    return junctions_by_site


def _split_neighbors(lattice: Lattice, cell: Cell) -> tuple[set[Cell], set[Cell]] | None:
    """Partition the neighbors of `cell` by the end at which they meet it, if that is possible.

    Sticks at opposite ends are adjacent only if they close a triangle, so those bonds form a
    matching. Hence the larger clique is the common neighborhood of `cell` and one of its members,
    less at most one stick.
    """
    neighbors = set(lattice.neighbors(cell))
    adjacent = {other: neighbors.intersection(lattice.neighbors(other)) for other in neighbors}

    def is_junction_clique(clique: set[Cell]) -> bool:
        return all(
            len(adjacent[stick] & clique) == len(clique) - 1 and len(adjacent[stick] - clique) <= 1
            for stick in clique
        )

    candidates = (
        (adjacent[stick] | {stick}) - {excluded}
        for stick in sorted(neighbors)
        for excluded in [cell, *sorted(adjacent[stick])]
    )
    for clique in sorted(candidates, key=len, reverse=True):
        if is_junction_clique(clique) and is_junction_clique(neighbors - clique):
            return clique, neighbors - clique
    return None


def _sort_by_angle(lattice: Lattice, sticks: list[Cell]) -> list[Cell] | None:
    """Return `sticks` in cyclic order about their centroid, or None if that order is undefined."""
    centers = {stick: complex(*lattice.center(stick)) for stick in sticks}
    centroid = sum(centers.values()) / len(sticks)
    if any(abs(center - centroid) < lattice.pattern.tolerance for center in centers.values()):
        return None
    angles = {stick: cmath.phase(center - centroid) for stick, center in centers.items()}
    ascending = sorted(angles.values())
    intervals = pairwise([*ascending, ascending[0] + cmath.tau])
    if any(end - start < ANGLE_TOLERANCE for start, end in intervals):
        return None
    return sorted(sticks, key=angles.__getitem__)
