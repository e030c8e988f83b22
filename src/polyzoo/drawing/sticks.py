"""Draws polysticks as the edges of the square grid that their cells represent."""

from collections.abc import Sequence

from polyzoo.drawing import svg
from polyzoo.drawing.style import CELL_SIZE, Style
from polyzoo.drawing.svg import Figure
from polyzoo.lattices import Cell, Lattice


def draw_figure(lattice: Lattice, cells: Sequence[Cell], style: Style) -> Figure:
    unit, width = style.edge or 1.25 * CELL_SIZE + 2 * style.label_width, 5
    fill = style.compute_site_fills(lattice)[0]
    centers = [unit * complex(*lattice.center(cell)) for cell in cells]
    halves = [unit * (0.5, 0.5j)[lattice.get_site(cell)] for cell in cells]
    sticks = [(center - half, center + half) for center, half in zip(centers, halves, strict=True)]
    ends = list(dict.fromkeys(end for stick in sticks for end in stick))
    elements = [svg.draw_lines(sticks, width + 2.4), svg.draw_lines(sticks, width, fill)]
    elements += [svg.draw_disk(end, 1.3, svg.FOREGROUND) for end in ends]
    radius = style.label_width / 2 + 3
    if style.label_width:
        for cell, center in zip(cells, centers, strict=True):
            elements += [
                svg.draw_disk(center, radius, fill, 1.2),
                style.draw_label(cell, center, fill),
            ]
    return Figure.from_points(ends, elements, radius)
