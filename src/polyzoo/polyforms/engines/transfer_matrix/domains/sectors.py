"""A sector around the center of a rotation: the domain for the shapes with that symmetry.

The rotation has order 3, 4 or 6. The sector contains one cell of each orbit, and the rotation
identifies its two edges, which makes it a cone. Its cells are decided outward from the center, in
layers:

    4 4 3 4 4 .
    . 3 2 3 4 .        A quarter turn about o. A bond that leaves the sector
    . . 1 2 . .        at its right edge comes back at its left.
    . . o . . .

There are no borders to touch. Instead a shape must be connected around the center, and
../kernels/ring_bound.py has the pruning bound for that.
"""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from polyzoo.lattices import Cell, Isometry, Lattice
from polyzoo.linalg import IntMatrix, multiply_matrices
from polyzoo.polyforms.engines.growth.orbits import OrbitGraph
from polyzoo.polyforms.engines.transfer_matrix.transfer_plan import (
    TOUCHES_LEFT,
    TOUCHES_RIGHT,
    TOUCHES_TOP,
    Orbit,
    OrbitBonds,
    TransferPlan,
    TransferStep,
    compute_cell_address,
)


@dataclass(frozen=True)
class Sector:
    """`rotations` are the successive powers of a generator. A verification run cuts elsewhere."""

    placement: str
    rotations: tuple[Isometry, ...]
    is_verification: bool

    @property
    def name(self) -> str:
        return f"{'slanted' if self.is_verification else 'upright'} sector {self.placement}"

    def build_plan(self, lattice: Lattice, max_size: int) -> TransferPlan:
        graph = OrbitGraph(lattice, self.rotations, max_size, None, False)
        orbits = [
            self._build_orbit(lattice, lattice.make_cell(*graph.decode_rank(r[0])))
            for r in graph.orbits
        ]
        matrices = tuple(rotation.matrix for rotation in self.rotations)
        bonds = OrbitBonds(lattice, orbits, matrices)

        min_counts = _compute_min_orbit_counts(bonds, graph.girths)
        max_orbits = bisect_right(list(accumulate(sorted(graph.weights))), max_size)
        usable = [i for i, min_count in enumerate(min_counts) if min_count <= max_orbits]

        center = [i for i in usable if min_counts[i] == min(min_counts)]
        layers = bonds.compute_distances(center, len(orbits))
        left_edge = [
            i for i in usable if any(g == len(matrices) - 1 for _, g in bonds.neighbors[i])
        ]
        columns = bonds.compute_distances(left_edge, len(orbits), representatives_only=True)
        usable.sort(key=lambda i: (layers[i], columns[i], orbits[i]))

        # A shape may start at any step, and every cell sets all required flags.
        steps = [TransferStep(0, 0, 0, TOUCHES_LEFT | TOUCHES_RIGHT | TOUCHES_TOP)] * len(usable)
        decided = [orbits[i] for i in usable]
        beyond = [
            orbit
            for orbit, min_count in zip(orbits, min_counts, strict=True)
            if min_count > max_orbits
        ]
        return TransferPlan(
            OrbitBonds(lattice, decided, matrices),
            steps,
            first_bounded_step=len(steps),
            cone=OrbitBonds(lattice, decided + beyond, matrices),
        )

    def _build_orbit(self, lattice: Lattice, cell: Cell) -> Orbit:
        """Return the orbit with its highest cell first, so that representatives form one sector."""
        heights = lattice.heights

        def compute_height(image: Cell) -> tuple[int, int, Cell]:
            position = heights.positions[lattice.get_site(image)]
            x, y = (image[axis] * heights.unit + position[axis] for axis in range(2))
            return (x + 2 * y if self.is_verification else y), x, image

        representative = max((rotation(cell) for rotation in self.rotations), key=compute_height)
        return tuple(
            compute_cell_address(lattice, rotation(representative)) for rotation in self.rotations
        )


def sort_rotations(isometries: tuple[Isometry, ...]) -> tuple[Isometry, ...]:
    """Return rotations about one center as the successive powers of the smallest one."""
    by_matrix = {isometry.matrix: isometry for isometry in isometries}
    identity = isometries[0].matrix
    # The trace of a rotation is twice the cosine of its angle.
    generator = max(
        set(by_matrix) - {identity}, key=lambda matrix: (_compute_trace(matrix), matrix)
    )
    powers = accumulate([generator] * (len(isometries) - 1), multiply_matrices, initial=identity)
    return tuple(by_matrix[power] for power in powers)


def _compute_trace(matrix: IntMatrix) -> int:
    return matrix[0][0] + matrix[1][1]


def _compute_min_orbit_counts(bonds: OrbitBonds, girths: list[int]) -> list[int]:
    """Return, for each orbit, the minimum number of orbits of a connected shape containing it.

    Such a shape has a cell on the center, or a ring around it. A ring through a cell has at least
    as many orbits as the cell's *girth*, which is the distance to its nearest image.
    """
    min_counts = [
        1 if len(bonds.get_stabilizer(i)) > 1 else girth for i, girth in enumerate(girths)
    ]
    for min_count in range(1, max(min_counts, default=0)):
        for orbit in [i for i, count in enumerate(min_counts) if count == min_count]:
            for other, _ in bonds.neighbors[orbit]:
                min_counts[other] = min(min_counts[other], min_count + 1)
    return min_counts
