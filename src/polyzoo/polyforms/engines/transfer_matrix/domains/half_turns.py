"""A strip around the center of a half turn: the domain for the shapes with that symmetry.

Such a shape is determined by its upper half. A few bonds cross from the upper half to the lower,
and the *seam* contains one end of each. A connected shape has a cell on the seam, so the steps
start there and proceed upward. Each seam cell is on the boundary together with its image:

    . . . . . . . .
    . . . . s s s s        s: the seam, which is layer 0
    S S S S - - - -        S: its images, which represent the lower half from then on

This is G. Rote's method for polyominoes. As with plain strips, each shape is counted in the
direction in which it is narrower.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from polyzoo.lattices import Cell, Isometry, Lattice
from polyzoo.linalg import IntMatrix, dot_product
from polyzoo.polyforms.engines.transfer_matrix.domains.axes import (
    Axes,
    Axis,
    compute_level_distances,
    compute_min_height,
)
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


class _UpperCell(NamedTuple):
    """Cells are decided in the sort order of these tuples."""

    layer: int  # bonds from the seam
    order: int  # from the center outward in the seam, and left to right in other layers
    x: int  # across, from the center, in units of 1 / `_get_level_length` levels
    y: int  # along, likewise
    orbit: Orbit


@dataclass(frozen=True)
class HalfTurnStrip:
    """The shapes that extend exactly `width` levels to each side, and at least `height` up."""

    placement: str
    half_turn: Isometry
    axes: Axes
    width: int
    height: int

    @property
    def name(self) -> str:
        axes = f"{self.axes.across.name} {self.axes.along.name}"
        return f"turned {self.placement} {axes} {self.width} {self.height}"

    def build_plan(self, lattice: Lattice, max_size: int) -> TransferPlan:
        length = _get_level_length(lattice)
        upper_half = _build_upper_half(lattice, self.half_turn, self.axes, max_size)
        cells = [cell for cell in upper_half if abs(cell.x) // length <= self.width]
        bonds = OrbitBonds(
            lattice, [cell.orbit for cell in cells], _get_matrices(lattice, self.half_turn)
        )

        borders = {i for i, cell in enumerate(cells) if abs(cell.x) // length == self.width}
        left_border = [i for i in borders if cells[i].x < 0 or self.width == 0]
        columns = bonds.compute_distances(left_border, max_size, representatives_only=True)
        right_border_column = min(
            (columns[i] for i in borders if cells[i].x >= 0), default=max_size
        )
        top = {i for i, cell in enumerate(cells) if cell.y // length >= self.height}
        top_distances = bonds.compute_distances(top, max_size)

        steps = []
        for i, cell in enumerate(cells):
            # The image of a cell on one border is on the other.
            touch_flags = (TOUCHES_LEFT | TOUCHES_RIGHT if i in borders else 0) | (
                TOUCHES_TOP if i in top else 0
            )
            steps.append(
                TransferStep(
                    cell.layer, min(columns[i], right_border_column), top_distances[i], touch_flags
                )
            )
        last_of_seam = max(0, sum(cell.layer == 0 for cell in cells) - 1)
        return TransferPlan(
            bonds,
            steps,
            right_border_column,
            has_equivalent_borders=True,
            first_bounded_step=last_of_seam,
        )


def build_half_turn_strips(
    placement: str, lattice: Lattice, half_turn: Isometry, axes: Axes, max_size: int
) -> list[HalfTurnStrip]:
    """Return strips that contain each shape once, the widest and slowest first."""
    strips = []
    for pair, is_second_pair in ((axes, False), (axes.swap(), True)):
        for width in range(_compute_half_extent(lattice, pair.across, max_size) + 1):
            height = compute_min_height(lattice, pair, width, is_second_pair)
            if height <= _compute_half_extent(lattice, pair.along, max_size):
                strips.append(HalfTurnStrip(placement, half_turn, pair, width, height))
    return sorted(strips, key=lambda strip: -strip.width)


def _compute_half_extent(lattice: Lattice, axis: Axis, max_size: int) -> int:
    """Return the maximum distance in levels from the center to a cell connected to its image."""
    levels = max(compute_level_distances(lattice, axis, max_size - 1), default=(0,))[0]
    return (levels + 1) // 2


def _get_level_length(lattice: Lattice) -> int:
    return 2 * lattice.heights.unit


def _get_matrices(lattice: Lattice, half_turn: Isometry) -> tuple[IntMatrix, ...]:
    return lattice.symmetries[0].matrix, half_turn.matrix


@lru_cache(maxsize=8)
def _build_upper_half(
    lattice: Lattice, half_turn: Isometry, axes: Axes, max_size: int
) -> list[_UpperCell]:
    """Return one cell of each orbit that a shape can contain, in sweep order."""
    cells = [
        cell
        for cell in _iter_cells_near_center(lattice, half_turn, axes, max_size)
        if _is_upper(cell)
    ]
    bonds = OrbitBonds(lattice, [cell.orbit for cell in cells], _get_matrices(lattice, half_turn))
    seam = {i for i, cell in enumerate(cells) if cell.orbit[0] == cell.orbit[1]}
    for i, neighbors in enumerate(bonds.neighbors):
        for other, element in neighbors:
            if element:  # of the two ends, take the lower, or else that on the right
                seam.add(min(i, other, key=lambda end: (cells[end].y, -cells[end].x)))
    layer_limit = max_size // 2 + 1
    return sorted(
        cell._replace(layer=layer, order=cell.x if layer else abs(cell.x))
        for cell, layer in zip(cells, bonds.compute_distances(seam, layer_limit), strict=True)
        if layer < layer_limit
    )


def _is_upper(cell: _UpperCell) -> bool:
    """Return True for exactly one cell of each orbit."""
    return (cell.y, cell.x, cell.orbit[0]) >= (0, 0, cell.orbit[1])


def _iter_cells_near_center(
    lattice: Lattice, half_turn: Isometry, axes: Axes, max_size: int
) -> Iterator[_UpperCell]:
    """Yield the cells from just below the center upward, as far as a shape can extend."""
    heights = lattice.heights

    def compute_position(axis: Axis, cell: Cell) -> int:
        """Use the barycentric placement, which the half turn preserves exactly."""
        site_position = heights.positions[lattice.get_site(cell)]
        return dot_product(axis.slope, cell) * heights.unit + dot_product(axis.slope, site_position)

    def estimate_center_level(axis: Axis) -> int:
        """Return the level of the center, to within one level."""
        image = half_turn(lattice.make_cell((0, 0), 0))
        return (axis.shifts[0] + axis.get_level(image[:2], lattice.get_site(image))) // 2

    margin = 2  # levels, for rounding the center and the cell positions
    x, y = estimate_center_level(axes.across), estimate_center_level(axes.along)
    half_width, half_height = (
        _compute_half_extent(lattice, axis, max_size) + margin for axis in (axes.across, axes.along)
    )
    for level in range(y - margin, y + half_height + 1):
        for site in range(lattice.sites):
            for _, offset in axes.list_row(level, site, x - half_width, x + half_width):
                image = half_turn(cell := lattice.make_cell(offset, site))
                across = compute_position(axes.across, cell) - compute_position(axes.across, image)
                along = compute_position(axes.along, cell) - compute_position(axes.along, image)
                orbit = compute_cell_address(lattice, cell), compute_cell_address(lattice, image)
                yield _UpperCell(0, 0, across, along, orbit)
