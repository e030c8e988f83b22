"""Draws flat shapes as polygons, with thin inner edges and a thick outline."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from polyzoo.drawing import plane, svg
from polyzoo.drawing.colors import tint_fill
from polyzoo.drawing.style import CELL_SIZE, Style
from polyzoo.drawing.svg import Figure, Line, Segment
from polyzoo.lattices import Cell, Lattice
from polyzoo.lattices.pattern import Pattern
from polyzoo.linalg import add_vectors

type BorderSegment = tuple[
    Segment, Cell | None
]  # with the offset of the neighbor across it, if any


@dataclass(frozen=True)
class SitePolygon:
    """The polygon of a site, relative to its center."""

    corners: Line
    border: list[BorderSegment]

    @cached_property
    def label_position(self) -> complex:
        return plane.find_label_position(self.corners, 0)

    @cached_property
    def label_diameter(self) -> float:
        return 2 * plane.compute_signed_distance(self.corners, self.label_position)


def draw_figure(lattice: Lattice, cells: Sequence[Cell], style: Style) -> Figure:
    tiles = _build_site_polygons(lattice, lattice.pattern)
    filled, fills = set(cells), style.compute_site_fills(lattice)
    unit = CELL_SIZE / math.sqrt(lattice.pattern.translations.volume / lattice.sites)
    if style.edge:
        unit = style.edge / min(
            abs(b - a) for tile in tiles for a, b in plane.list_sides(tile.corners)
        )
    elif style.label_width:
        unit = max(
            unit, (max(style.label_width, 22) + 8) / min(tile.label_diameter for tile in tiles)
        )
    polygons: dict[str, list[Line]] = defaultdict(list)
    inner, outer, labels = [], [], []
    for cell in cells:
        tile, center = tiles[lattice.get_site(cell)], complex(*lattice.center(cell))
        fill = fills[lattice.get_site(cell)]
        if style.label_width:
            # The unit cell at the origin is darker, to show what the last coordinate indexes.
            fill = tint_fill(fill, 0.6 if lattice.sites > 1 and any(cell[:2]) else 0)
            labels.append(style.draw_label(cell, unit * (center + tile.label_position), fill))
        polygons[fill].append([unit * (center + corner) for corner in tile.corners])
        for (a, b), step in tile.border:
            segment = unit * (center + a), unit * (center + b)
            if step is None or add_vectors(cell, step) not in filled:
                outer.append(segment)
            elif add_vectors(cell, step) > cell:
                inner.append(segment)
    elements = [svg.draw_polygons(fill_polygons, fill) for fill, fill_polygons in polygons.items()]
    elements.append(svg.draw_lines(inner, svg.THIN_STROKE, tint_fill(style.fill, -0.4)))
    elements.append(svg.draw_lines(svg.join_segments(outer), svg.THICK_STROKE))
    return Figure.from_points([start for start, _ in outer], elements + labels)


@lru_cache(maxsize=32)
def _build_site_polygons(lattice: Lattice, pattern: Pattern) -> list[SitePolygon]:
    """Return each site's polygon. `pattern` is a cache key: equal lattices can differ in it."""
    tiles = []
    for site, steps in enumerate(lattice.steps):
        cell = lattice.make_cell((0, 0), site)
        center = complex(*lattice.center(cell))
        corners = _get_cell_corners(lattice, cell, center)
        neighbor_sides = [
            (side, step)
            for step in steps
            for side in plane.list_sides(
                _get_cell_corners(lattice, add_vectors(cell, step), center)
            )
        ]
        tolerance = 4 * pattern.tolerance
        border = [
            segment
            for side in plane.list_sides(corners)
            for segment in _split_side(side, neighbor_sides, tolerance)
        ]
        tiles.append(SitePolygon(corners, border))
    return tiles


def _get_cell_corners(lattice: Lattice, cell: Cell, origin: complex) -> Line:
    """Return the corners of `cell` relative to `origin`: a square if the lattice has no tiles."""
    center = complex(*lattice.center(cell))
    square = plane.build_rectangle(center - 0.5 - 0.5j, center + 0.5 + 0.5j)
    corners = [complex(*corner) for corner in lattice.corners(cell)] or square
    return [corner - origin for corner in corners]


def _split_side(
    side: Segment, neighbor_sides: list[tuple[Segment, Cell]], tolerance: float
) -> Iterator[BorderSegment]:
    """Split `side` where its neighbor changes, since tiles need not meet corner to corner."""
    start, length = side[0], abs(side[1] - side[0])
    direction = (side[1] - start) / length
    shared = []
    for ends, step in neighbor_sides:
        last, first = ((end - start) / direction for end in ends)
        low, high = max(first.real, 0), min(last.real, length)
        if max(abs(first.imag), abs(last.imag)) <= tolerance < high - low:
            shared.append((low, high, step))
    reached = 0.0
    for low, high, step in sorted(shared):
        if low - reached > tolerance:
            yield (start + reached * direction, start + low * direction), None
        yield (start + low * direction, start + high * direction), step
        reached = high
    if length - reached > tolerance:
        yield (start + reached * direction, side[1]), None
