"""A strip: the domain for the fixed shapes of one width and a minimum height.

Each cell has a level across and a level along (axes.py). A shape is translated so that its lowest
level along is 0, and it must touch both borders. The cells are decided upward, layer by layer.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from polyzoo.lattices import Lattice
from polyzoo.linalg import IntVector
from polyzoo.polyforms.engines.transfer_matrix.domains.axes import (
    Axes,
    compute_level_distances,
    compute_level_fractions,
    find_mirror_sites,
    select_raised_sites,
)
from polyzoo.polyforms.engines.transfer_matrix.transfer_plan import (
    ABOVE_TOP,
    INFINITE_DISTANCE,
    TOUCHES_BOTTOM,
    TOUCHES_LEFT,
    TOUCHES_RIGHT,
    TOUCHES_TOP,
    OrbitBonds,
    TransferPlan,
    TransferStep,
    compute_address,
)


class _StripCell(NamedTuple):
    """Cells are decided in the sort order of these tuples. Checkpoints depend on that order."""

    step: TransferStep
    x: int  # the level across, from the left border
    y: int  # the level along
    site: int
    address: int


@dataclass(frozen=True)
class Strip:
    """The shapes on levels `left` to `left + width` across, and from 0 to at least `height` along.

    With a `max_level`, no cell is above that level. With `lowest_level_first`, the lowest level
    is decided first, which checkpoints of the first release require.
    """

    axes: Axes
    left: int
    width: int
    height: int
    max_level: int | None = None
    lowest_level_first: bool = False

    @property
    def name(self) -> str:
        order = "by rows" if self.axes.by_rows else "by distance"
        return f"{self.former_name} {order}"

    @property
    def former_name(self) -> str:
        axes = f"{self.axes.across.name} {self.axes.along.name}"
        return f"strip {axes} {self.left} {self.width} {self.height} {self.max_level}"

    def build_plan(self, lattice: Lattice, max_size: int) -> TransferPlan:
        cells = self._list_cells(lattice, max_size)
        has_bottom_flag = self._needs_bottom_flag(lattice)
        cells = (
            self._sort_by_rows(lattice, cells, has_bottom_flag)
            if self.axes.by_rows
            else sorted(cells)
        )
        steps = [cell.step for cell in cells]
        bonds = OrbitBonds(lattice, [(cell.address,) for cell in cells])
        right_border_column = min(
            (step.distance_from_left for step in steps if step.touch_flags & TOUCHES_RIGHT),
            default=INFINITE_DISTANCE,
        )
        plan = TransferPlan(
            bonds, steps, right_border_column, mirrors=self._compute_mirror_images(lattice, cells)
        )
        if has_bottom_flag:
            plan.last_bottom_step = max((i for i, c in enumerate(cells) if c.y == 0), default=-1)
        return plan

    def reflect(self, lattice: Lattice) -> tuple[Strip, IntVector] | None:
        """Return the mirror image of the strip and of each site, or None if there is no mirror."""
        if (sites := find_mirror_sites(lattice, self.axes)) is None:
            return None
        # The mirror maps level x across to `level_sum` - x.
        level_sum = self.axes.get_level_across(0, 0) + self.axes.get_level_across(0, sites[0])
        return replace(self, left=(level_sum - self.left - self.width) % self.axes.period), sites

    def _list_cells(self, lattice: Lattice, max_size: int) -> list[_StripCell]:
        """Return the cells that a shape of `max_size` cells can reach from the lowest level."""
        top_distances = compute_level_distances(lattice, self.axes.along.negate(), max_size - 1)
        across = self._list_levels_across(lattice, max_size)
        period, cells = self.axes.period, []
        for y, site, layer, known_level, known_address, stride in _list_rows(
            lattice, self.axes, max_size
        ):
            if self.max_level is not None and y > self.max_level:
                continue
            top_distance = (
                top_distances.get((self.height - y, site), max_size) if y < self.height else 0
            )
            top_flags = self._get_top_flags(y)
            # The row's first cell in the strip is `periods` periods before the known cell.
            periods, first = divmod(known_level - self.left, period)
            cell_address = known_address - periods * stride
            for x, column, side_flags in across[site][first::period]:
                step = TransferStep(layer, column, top_distance, side_flags | top_flags)
                cells.append(_StripCell(step, x, y, site, cell_address))
                cell_address += stride
        return cells

    def _list_levels_across(
        self, lattice: Lattice, max_size: int
    ) -> list[list[tuple[int, int, int]]]:
        """Return (level, column, side flags) for each site and each level across."""
        columns = compute_level_distances(lattice, self.axes.across, max_size - 1)
        right_column = min(
            columns.get((self.width, site), max_size) for site in range(lattice.sites)
        )

        def describe_level(x: int, site: int) -> tuple[int, int, int]:
            column = min(right_column, columns.get((x, site), max_size)) if x else 0
            return (
                x,
                column,
                (TOUCHES_LEFT if x == 0 else 0) | (TOUCHES_RIGHT if x == self.width else 0),
            )

        return [
            [describe_level(x, site) for x in range(self.width + 1)]
            for site in range(lattice.sites)
        ]

    def _needs_bottom_flag(self, lattice: Lattice) -> bool:
        """Return whether to decide the lowest level within its rows, using TOUCHES_BOTTOM.

        Otherwise that level is decided first, which can double the length of the boundary. A strip
        with `height` < 2 has no choice, since it needs the flag's bit for ABOVE_TOP.
        """
        if self.lowest_level_first or not self.axes.by_rows or self.height < 2:
            return False
        return any(select_raised_sites(lattice, self.axes.along))

    def _sort_by_rows(
        self, lattice: Lattice, cells: list[_StripCell], has_bottom_flag: bool
    ) -> list[_StripCell]:
        """Sort `cells` row by row. Within a row, an oblique front moves to the right."""
        unit, raised = lattice.heights.unit, select_raised_sites(lattice, self.axes.along)
        across, along = (
            compute_level_fractions(lattice, axis) for axis in (self.axes.across, self.axes.along)
        )

        def assign_row(cell: _StripCell) -> _StripCell:
            if cell.y == 0 and not has_bottom_flag:
                return cell
            row = cell.y + 1 if raised[cell.site] else cell.y
            touch_flags = (
                cell.step.touch_flags | TOUCHES_BOTTOM if cell.y == 0 else cell.step.touch_flags
            )
            return cell._replace(step=cell.step._replace(layer=row, touch_flags=touch_flags))

        def get_sort_key(cell: _StripCell) -> tuple[int, int, int]:
            height = cell.y * unit + along[cell.site]
            return cell.step.layer, cell.x * unit + across[cell.site] + height, height

        return sorted(map(assign_row, cells), key=get_sort_key)

    def _compute_mirror_images(self, lattice: Lattice, cells: list[_StripCell]) -> list[int]:
        """Return the index of each cell's image, if the strip is its own mirror image."""
        image = self.reflect(lattice)
        if image is None or image[0] != self:
            return []
        indices = {(cell.x, cell.y, cell.site): i for i, cell in enumerate(cells)}
        return [indices[self.width - cell.x, cell.y, image[1][cell.site]] for cell in cells]

    def _get_top_flags(self, y: int) -> int:
        if y > self.height:
            return TOUCHES_TOP | ABOVE_TOP
        return TOUCHES_TOP if y == self.height else 0


class _StripRow(NamedTuple):
    """The cells of one site on one level along. They are a period apart."""

    y: int
    site: int
    layer: int
    level: int  # across, of one of them
    address: int  # of that one
    stride: int  # from one address to the next


@lru_cache(maxsize=8)
def _list_rows(lattice: Lattice, axes: Axes, max_size: int) -> list[_StripRow]:
    """Return the rows reachable from the lowest level. All strips with these `axes` share them."""
    lowest = {(0, site): 0 for site in range(lattice.sites)}
    rows = []
    for (y, site), layer in (
        lowest | compute_level_distances(lattice, axes.along, max_size - 1)
    ).items():
        level = axes.get_level_across(y, site)
        cells = axes.list_row(y, site, level, level + axes.period)
        first_address, next_address = (
            compute_address(lattice, offset, site) for _, offset in cells
        )
        rows.append(_StripRow(y, site, layer, level, first_address, next_address - first_address))
    return rows
