"""Integer heights of cells, which the symmetries permute. They define the canonical orientation.

Unit cell offsets are unsuitable, since a symmetry maps the cells of one unit cell to several, and
Cartesian centers can be irrational. Each cell is therefore placed at the mean of its neighbors (the
barycentric placement of Delgado-Friedrichs and O'Keeffe), which is rational and has every symmetry.
docs/reference/keys.md has the definition, which is permanent.
"""

from functools import cache, partial

from polyzoo.lattices.pattern import Bond
from polyzoo.lattices.symmetry import Isometry
from polyzoo.linalg import (
    IntVector,
    add_vectors,
    dot_product,
    scale_vector,
    solve_exactly,
    subtract_vectors,
    transform_vector,
    transpose_matrix,
)

RESOLUTION = 12


class Heights:
    """The height of site `s` at offset `t` in direction `i` is `slopes[i] @ t + bases[s][i]`.

    Opposite directions have the indices `i` and `-1 - i`. Under symmetry `g`, the height of a
    cell's image in direction `i` is the cell's height in direction `sources[g][i]`, plus a
    constant. No cell is more than `max_step` above a neighbor.
    """

    def __init__(self, bonds: list[list[Bond]], symmetries: tuple[Isometry, ...]) -> None:
        rows = {row for symmetry in symmetries for row in symmetry.matrix}
        rows |= {scale_vector(row, -1) for row in rows}
        self.directions = sorted(rows, key=lambda row: row[::-1], reverse=True)
        self.slopes = [
            scale_vector(direction, RESOLUTION * len(bonds)) for direction in self.directions
        ]
        self.positions, denominator = _compute_barycentric_positions(bonds)
        self.unit = denominator * len(bonds)  # the length of a basis vector, in `positions`
        self.bases = [
            tuple(
                RESOLUTION * dot_product(direction, position) // denominator
                for direction in self.directions
            )
            for position in self.positions
        ]
        self.max_step = max(
            max(subtract_vectors(self.compute_heights(*bond), self.bases[site]))
            for site, site_bonds in enumerate(bonds)
            for bond in site_bonds
        )
        index = {direction: i for i, direction in enumerate(self.directions)}
        # Cached, since the matrices have few distinct columns.
        project = cache(partial(transform_vector, self.directions))
        self.sources = [
            tuple(
                index[row]
                for row in transpose_matrix(map(project, transpose_matrix(symmetry.matrix)))
            )
            for symmetry in symmetries
        ]

    def compute_heights(self, offset: IntVector, site: int) -> IntVector:
        """Return the height of a cell in each direction."""
        return add_vectors(transform_vector(self.slopes, offset), self.bases[site])


def _compute_barycentric_positions(bonds: list[list[Bond]]) -> tuple[list[IntVector], int]:
    """Return the positions relative to their mean, times the site count, and their denominator."""
    equations = []
    for site, neighbors in enumerate(bonds):
        weights = [0] * len(bonds)
        # The equations fix the positions up to a shift. The extra 1 ties site 0 to the origin.
        weights[site] = len(neighbors) + (site == 0)
        for _, other in neighbors:
            weights[other] -= 1
        equations.append((*weights, *map(sum, transpose_matrix(offset for offset, _ in neighbors))))
    positions, denominator = solve_exactly(equations)
    totals = [sum(column) for column in transpose_matrix(positions)]
    return [
        tuple(len(bonds) * value - total for value, total in zip(position, totals, strict=True))
        for position in positions
    ], denominator
