"""The style options that all painters of shapes share."""

from collections.abc import Sequence
from dataclasses import dataclass

from polyzoo.drawing import svg
from polyzoo.drawing.colors import select_text_color, tint_fill
from polyzoo.lattices import Cell, Lattice

# A square is a quarter of an inch wide, and other tiles have that area on average.
CELL_SIZE = 24


@dataclass(frozen=True)
class Style:
    """`label_width` is the width of a cell's coordinate label, or 0 for no labels.

    `edge` is the length of a cell's shortest edge in pixels, if the figure has a real size.
    """

    fill: str
    label_width: float
    may_rotate: bool
    edge: float | None = None

    def compute_site_fills(self, lattice: Lattice) -> list[str]:
        """Return a fill for each site.

        Each type gets its own tint, since types may be congruent.
        """
        types = [site.type for site in lattice.pattern.sites]
        distinct = list(dict.fromkeys(types))
        base_tint = 0.35 if self.label_width else 0
        steps = (distinct.index(site_type) / len(distinct) for site_type in types)
        return [tint_fill(self.fill, base_tint + (1 - base_tint) * step) for step in steps]

    def draw_label(self, cell: Cell, position: complex, fill: str) -> str:
        return (
            svg.draw_text(position, _format_coordinates(cell), select_text_color(fill))
            if self.label_width
            else ""
        )


def compute_label_width(cells: Sequence[Cell]) -> float:
    return max(svg.estimate_text_width(_format_coordinates(cell)) for cell in cells)


def _format_coordinates(cell: Cell) -> str:
    return ",".join(map(str, cell))
