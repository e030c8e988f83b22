"""The ring of cells around a cell, on lattices whose bonds do not cross.

On such lattices, the ring alone determines whether a new cell closes a hole.
"""

import math

from polyzoo.lattices.pattern import Bond, Pattern
from polyzoo.linalg import add_vectors

# The cells around the site at offset 0, in order, each with whether it is a neighbor.
type Ring = list[tuple[Bond, bool]]


def compute_faces(pattern: Pattern) -> list[list[list[Bond]]]:
    """Return the cells of each face around each site; empty unless the lattice is planar.

    The angles of the bonds suggest an embedding, and Euler's formula verifies it.
    """
    if pattern.dimension != 2:
        return []
    orders = [sort_bonds_by_angle(pattern, site) for site in range(len(pattern.sites))]
    faces = [
        [_trace_face(orders, site, bond) for bond in order] for site, order in enumerate(orders)
    ]
    corners = [face for site_faces in faces for face in site_faces]
    if any(face[-1][0] != (0, 0) for face in corners):
        return []
    if round(len(orders) - len(corners) / 2 + sum(1 / len(face) for face in corners)) != 0:
        return []
    return faces


def compute_rings(pattern: Pattern) -> list[Ring]:
    """Return each site's ring, with its first cell repeated at the end; empty if it has none."""
    faces = compute_faces(pattern)
    # At a cut vertex, such as beside a dead end, a ring would pass through its own center.
    if any(len(set(face)) < len(face) for site_faces in faces for face in site_faces):
        return []
    rings = [
        [(cell, i == 0) for face in site_faces for i, cell in enumerate(face[:-2])]
        for site_faces in faces
    ]
    return [[*ring, ring[0]] for ring in rings]


def sort_bonds_by_angle(pattern: Pattern, site: int) -> list[Bond]:
    """Return the bonds of `site` in counterclockwise order."""
    angles = [math.atan2(y, x) for x, y in pattern.bond_vectors[site]]
    return [bond for _, bond in sorted(zip(angles, pattern.bonds[site], strict=True))]


def _trace_face(orders: list[list[Bond]], site: int, bond: Bond) -> list[Bond]:
    """Return the cells on the path that starts with `bond` and always turns left."""
    cells = [bond]
    current, step = site, bond
    while True:
        (x, y), target = step
        step = orders[target][orders[target].index(((-x, -y), current)) - 1]
        current = target
        if (current, step) == (site, bond):
            return cells
        cells.append((add_vectors(cells[-1][0], step[0]), step[1]))
