"""Properties as weighted sums over the *objects* that a shape covers. An object is a set of cells.

Let B count the bonds with an end in the shape, F the faces of the lattice graph with a cell in it
(in a tiling, the corners of its tiles), and N the cells in it or adjacent to it. Then:

    bonds           = degrees - B       where `degrees` adds up the lattice degrees of its cells
    site perimeter  = N - cells
    holes           = 1 - cells + B - F

The last is Euler's formula for the union of the closed tiles. In that union, tiles that share a
corner are connected, so a cavity that is open only at a corner is a hole, as polyzoo defines it.
"""

from collections import Counter
from functools import cache

from polyzoo.lattices import Lattice
from polyzoo.lattices.rings import compute_faces
from polyzoo.polyforms.engines.transfer_matrix.transfer_plan import (
    compute_address,
    compute_neighbor_deltas,
)
from polyzoo.shapes.properties import LinearForm

type AddressDeltas = tuple[int, ...]  # an object, as address differences from one of its cells


def get_constant_term(sums: LinearForm) -> int:
    """Return the value of the property minus the weights of the covered objects."""
    return sums.constant + sums.holes


@cache
def build_object_weights(lattice: Lattice, sums: LinearForm) -> list[Counter[AddressDeltas]]:
    """Return, for each site, the weights of the objects that contain it, itself included."""
    faces = compute_faces(lattice.pattern) if sums.holes else []
    deltas, by_site = compute_neighbor_deltas(lattice), []
    for site, site_deltas in enumerate(deltas):
        weights: Counter[AddressDeltas] = Counter()
        weights[0,] += sums.cells - sums.holes - sums.site_perimeter
        weights[0,] += (sums.degrees + sums.bonds) * len(site_deltas)
        for delta in site_deltas:
            weights[tuple(sorted((0, delta)))] += sums.holes - sums.bonds
        for center in (0, *site_deltas):
            around = [center + delta for delta in deltas[(site + center) % lattice.sites]]
            weights[tuple(sorted((center, *around)))] += sums.site_perimeter
        if faces:
            # Beside a dead end, a face contains the same cell several times.
            cells = (
                {compute_address(lattice, *cell) - site for cell in face} for face in faces[site]
            )
            for face in {tuple(sorted(members)) for members in cells}:
                weights[face] -= sums.holes
        by_site.append(Counter({members: weight for members, weight in weights.items() if weight}))
    return by_site


def has_only_triangles(lattice: Lattice) -> bool:
    """Return whether all faces are triangles, so that no two tiles meet only at a corner."""
    return all(len(face) == 3 for faces in compute_faces(lattice.pattern) for face in faces)
