"""The half plane beside a mirror: the domain for the shapes with that symmetry.

Such a shape is determined by one half, in which a cell has weight 2, or 1 if it lies on the mirror.
The half must touch the mirror, which is therefore the left border and the only required one. On
most lattices the mirror is *separating*: every bond across it joins a cell to its own image. Then
any connected half that touches the mirror is a connected shape. Otherwise the states also store
cosets.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from polyzoo.lattices import Cell, Isometry, Lattice
from polyzoo.linalg import (
    IntVector,
    add_vectors,
    dot_product,
    scale_vector,
    subtract_vectors,
    transpose_matrix,
)
from polyzoo.polyforms.engines.transfer_matrix.domains.axes import (
    Axis,
    build_axis,
    compute_level_distances,
)
from polyzoo.polyforms.engines.transfer_matrix.transfer_plan import (
    TOUCHES_LEFT,
    TOUCHES_RIGHT,
    TOUCHES_TOP,
    OrbitBonds,
    TransferPlan,
    TransferStep,
    compute_cell_address,
)


@dataclass(frozen=True)
class HalfPlane:
    """The halves of symmetric shapes whose lowest level is 0."""

    name: str
    mirror: Isometry
    along: Axis

    # Cached, since `can_fit` builds it long before the task runs.
    @lru_cache(maxsize=8)  # noqa: B019 (instances are small values)
    def build_plan(self, lattice: Lattice, max_size: int) -> TransferPlan:
        top = max(compute_level_distances(lattice, self.along, max_size - 1), default=(0,))[0]
        cells = [
            (side, level, cell)
            for level in range(top + 1)
            for side, cell in self.iter_row(lattice, level, max_size // 2 + 1)
        ]
        orbits = [
            (compute_cell_address(lattice, cell), compute_cell_address(lattice, self.mirror(cell)))
            for _, _, cell in cells
        ]
        matrices = (lattice.symmetries[0].matrix, self.mirror.matrix)
        bonds = OrbitBonds(lattice, orbits, matrices)
        column_limit = (max_size - 1) // 2 + 1
        columns = bonds.compute_distances(
            filter(bonds.is_joined_to_image, range(len(cells))), column_limit
        )
        layers = bonds.compute_distances(
            (i for i, (_, level, _) in enumerate(cells) if not level), max_size
        )

        def get_sort_key(i: int) -> tuple[int, ...]:  # checkpoints depend on this order
            side, level, cell = cells[i]
            return layers[i], columns[i], side, level, lattice.get_site(cell)

        reached = [
            i for i in range(len(cells)) if columns[i] < column_limit and layers[i] < max_size
        ]
        reached.sort(key=get_sort_key)
        steps = [
            TransferStep(
                layers[i],
                columns[i],
                0,
                TOUCHES_RIGHT | TOUCHES_TOP
                if columns[i]
                else TOUCHES_LEFT | TOUCHES_RIGHT | TOUCHES_TOP,
            )
            for i in reached
        ]
        bonds = OrbitBonds(lattice, [orbits[i] for i in reached], matrices)
        return TransferPlan(bonds, steps, is_mirror_border=True)

    def iter_row(self, lattice: Lattice, level: int, bond_count: int) -> Iterator[tuple[int, Cell]]:
        """Yield (side, cell) on `level`, including all within `bond_count` bonds of the mirror."""
        step = (-self.along.slope[1], self.along.slope[0])
        side_per_step, side_per_bond = _compute_side_slopes(self, lattice, step)
        max_side = bond_count * side_per_bond
        for site in range(lattice.sites):
            offset = self.along.find_offset(level, site)
            start = self.compute_side(lattice, lattice.make_cell(offset, site))
            for side in range(start % abs(side_per_step), max_side + 1, abs(side_per_step)):
                yield (
                    side,
                    lattice.make_cell(
                        add_vectors(offset, scale_vector(step, (side - start) // side_per_step)),
                        site,
                    ),
                )

    def compute_side(self, lattice: Lattice, cell: Cell) -> int:
        """Return a multiple of the signed barycentric distance from the mirror to `cell`."""
        heights = lattice.heights
        position, image_position = (
            add_vectors(
                scale_vector(point[:2], heights.unit), heights.positions[lattice.get_site(point)]
            )
            for point in (cell, self.mirror(cell))
        )
        return dot_product(
            _compute_eigenvector(self.mirror.matrix, -1), subtract_vectors(position, image_position)
        )

    def is_separating(self, lattice: Lattice) -> bool:
        """Return whether every bond across the mirror on level 0 joins a cell to its image."""
        for side, cell in self.iter_row(lattice, 0, 1):
            across = {
                neighbor
                for neighbor in lattice.neighbors(cell)
                if self.compute_side(lattice, neighbor) < 0
            }
            if side > 0 and across - {self.mirror(cell)}:
                return False
        return True

    def has_sides(self, lattice: Lattice) -> bool:
        """Return whether the mirror fixes every cell of level 0 that lies on it."""
        on_mirror = (cell for side, cell in self.iter_row(lattice, 0, 1) if side == 0)
        return all(self.mirror(cell) == cell for cell in on_mirror)


def build_half_planes(
    name: str, lattice: Lattice, mirror: Isometry, is_verification: bool
) -> list[HalfPlane]:
    """Return a domain per level within one period of the mirror; none if cells have no side.

    Levels are perpendicular to the mirror, but oblique in a verification run.
    """
    slope, across = (
        _compute_eigenvector(transpose_matrix(mirror.matrix), value) for value in (1, -1)
    )
    along = build_axis(
        lattice, _make_primitive(add_vectors(slope, across)) if is_verification else slope
    )
    half_planes = []
    for lowest in range(abs(dot_product(along.slope, _compute_eigenvector(mirror.matrix, 1)))):
        raised = Axis(along.slope, tuple(shift - lowest for shift in along.shifts))
        half_planes.append(HalfPlane(f"{name} from {raised.name}", mirror, raised))
    return half_planes if all(half.has_sides(lattice) for half in half_planes) else []


@lru_cache(maxsize=8)
def _compute_side_slopes(half: HalfPlane, lattice: Lattice, step: IntVector) -> tuple[int, int]:
    """Return what `step` adds to a cell's side, and the maximum that a bond adds."""
    sites = [lattice.make_cell((0, 0), site) for site in range(lattice.sites)]
    per_bond = max(
        half.compute_side(lattice, other) - half.compute_side(lattice, cell)
        for cell in sites
        for other in lattice.neighbors(cell)
    )
    return half.compute_side(lattice, lattice.make_cell(step, 0)) - half.compute_side(
        lattice, sites[0]
    ), per_bond


def _compute_eigenvector(matrix: tuple[IntVector, ...], value: int) -> IntVector:
    """Return an eigenvector of the reflection `matrix`, for the eigenvalue `value` of 1 or -1."""
    (a, b), (c, d) = matrix
    columns = (a + value, c), (b, d + value)  # of M + value I; any nonzero column works
    return _make_primitive(next(column for column in columns if any(column)))


def _make_primitive(vector: IntVector) -> IntVector:
    return tuple(entry // math.gcd(*vector) for entry in vector)
