"""Draws a sheet of packings. Each piece has a color, and a solid is drawn layer by layer."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle

from polyzoo.drawing import balls, plane, svg
from polyzoo.drawing.colors import PALETTE, assign_fills, parse_fill_list
from polyzoo.drawing.picture import Picture
from polyzoo.drawing.shapes import select_painter
from polyzoo.drawing.sheet import Sheet, collect_within_limits, parse_captions
from polyzoo.drawing.style import CELL_SIZE, Style
from polyzoo.drawing.svg import Figure
from polyzoo.errors import InputError, format_value
from polyzoo.lattices import Cell, Lattice
from polyzoo.regions import Packing
from polyzoo.regions.colors import index_by_cell
from polyzoo.shapes import Shape

# Only color identifies a piece across layers, so common sets of up to 13 get distinct colors.
PIECE_COLORS = (*PALETTE, "magenta", "#1f7a72", "#2f3f8f")
BACKDROP, BACKDROP_MARGIN = "#e9ebee", 7 + 7j
MARKER_RADIUS = 0.2  # of the disk that shows a cell's color, as a fraction of the cell's extent
HEIGHT_DIGITS = 3  # cells whose heights agree to this many decimals are in one layer

type PieceId = tuple[Shape, int]  # a canonical shape, and the index of its copy
type Patch = tuple[Sequence[Cell], str]  # cells that have one outline, and their fill


def draw_packings(
    items: Iterable[object],
    sheet: Sheet,
    captions: str | Iterable[object] | None = None,
    color: object = None,
) -> Picture:
    """Draw `items`. A piece has the same fill in all packings, and `color` lists the fills."""
    requested_fills = None if color is None else parse_fill_list(color)
    packings = collect_within_limits(_validate_packings(items), _count_cells, "packings")
    texts = parse_captions(captions, len(packings))
    piece_ids = list(map(_identify_pieces, packings))
    distinct = {piece for pieces in piece_ids for piece in pieces}
    sorted_pieces = sorted(distinct, key=lambda piece: (piece[1], piece[0].key))
    colors = [*PIECE_COLORS, *range(len(PIECE_COLORS) + 1, len(distinct) + 1)]
    fills = dict(
        zip(sorted_pieces, cycle(requested_fills or assign_fills(colors, {})), strict=False)
    )
    cell_colors = sorted({name for packing in packings for name, _ in packing.colors})
    marker_fills = dict(zip(cell_colors, assign_fills(cell_colors, {}), strict=True))
    figures = [
        _draw_packing(packing, [fills[piece] for piece in pieces], marker_fills, sheet.edge)
        for packing, pieces in zip(packings, piece_ids, strict=True)
    ]
    return sheet.lay_out_figures(figures, texts)


def _validate_packings(items: Iterable[object]) -> Iterator[Packing]:
    for item in items:
        if not isinstance(item, Packing):
            raise InputError(f"expected a Packing, got {format_value(item)}")
        yield item


def _count_cells(packing: Packing) -> int:
    return sum(map(len, packing.pieces)) + len(packing.gaps)


def _identify_pieces(packing: Packing) -> list[PieceId]:
    kind = "one-sided" if packing.lattice.dimension > 2 else "free"
    copies: Counter[Shape] = Counter()
    piece_ids = []
    for shape in packing.shapes():
        piece = shape.canonical(kind)
        piece_ids.append((piece, copies[piece]))
        copies[piece] += 1
    return piece_ids


def _draw_packing(
    packing: Packing, fills: list[str], marker_fills: dict[str, str], edge: float | None
) -> Figure:
    """Draw the layers side by side, the lowest first. Gaps are white."""
    lattice = packing.lattice
    layers: dict[tuple[float, ...], list[Patch]] = defaultdict(list)
    for cells, fill in [(packing.gaps, svg.BACKGROUND), *zip(packing.pieces, fills, strict=True)]:
        by_height: dict[tuple[float, ...], list[Cell]] = defaultdict(list)
        for cell in cells:
            by_height[_get_layer_key(lattice, cell)].append(cell)
        for height, section in by_height.items():
            layers[height].append((section, fill))
    markers: dict[tuple[float, ...], list[Figure]] = defaultdict(list)
    for cell, color in index_by_cell(packing.colors).items():
        markers[_get_layer_key(lattice, cell)].append(
            _draw_marker(lattice, cell, marker_fills[color], edge)
        )
    figures = [
        _overlay_figures(
            [_draw_patch(lattice, *patch, edge) for patch in layers[height]] + markers[height]
        )
        for height in sorted(layers)
    ]
    # All layers share one frame, so that cells above each other are aligned.
    frame = _overlay_figures(figures)
    pitch = frame.width + (edge or CELL_SIZE) / 2
    bodies = [
        f'<g transform="translate({svg.format_number(i * pitch)})">{figure.body}</g>'
        for i, figure in enumerate(figures)
    ]
    low, high = frame.low, frame.high + (len(figures) - 1) * pitch
    if len(figures) > 1:  # a backdrop shows which layers belong together
        low, high = low - BACKDROP_MARGIN, high + BACKDROP_MARGIN
        bodies.insert(0, svg.draw_polygons([plane.build_rectangle(low, high)], BACKDROP))
    return Figure("".join(bodies), low, high)


def _get_layer_key(lattice: Lattice, cell: Cell) -> tuple[float, ...]:
    """Return the coordinates of the center of `cell` after the first two, in reverse order."""
    return tuple(
        round(coordinate, HEIGHT_DIGITS) for coordinate in reversed(lattice.center(cell)[2:])
    )


def _overlay_figures(figures: list[Figure]) -> Figure:
    corners = [corner for figure in figures for corner in (figure.low, figure.high)]
    return Figure.from_points(corners, (figure.body for figure in figures))


def _draw_patch(lattice: Lattice, cells: Sequence[Cell], fill: str, edge: float | None) -> Figure:
    """Draw one piece's cells in one layer, at their absolute positions."""
    if lattice.has_boxes:
        lattice, cells = Lattice.load("square"), [cell[:2] for cell in cells]
    painter = select_painter(lattice)
    if painter is balls.draw_figure:  # it would choose a separate view for each piece
        return _draw_disks(lattice, cells, fill, edge or 1.2 * CELL_SIZE)
    return painter(lattice, cells, Style(fill, label_width=0, may_rotate=False, edge=edge))


def _draw_marker(lattice: Lattice, cell: Cell, fill: str, edge: float | None) -> Figure:
    """Return a disk in the middle of `cell`."""
    bounds = _draw_patch(lattice, [cell], fill, edge)
    extent = bounds.high - bounds.low
    disk = svg.draw_disk(
        bounds.low + extent / 2, MARKER_RADIUS * min(extent.real, extent.imag), fill, 1.2
    )
    return Figure(disk, bounds.low, bounds.high)


def _draw_disks(lattice: Lattice, cells: Sequence[Cell], fill: str, bond_length: float) -> Figure:
    """Draw `cells` as disks. `bond_length` is the length of the shortest bond, in pixels."""
    shortest = min(
        math.hypot(*vector) for bonds in lattice.pattern.bond_vectors for vector in bonds
    )
    positions = {
        cell: complex(*lattice.center(cell)[:2]) * bond_length / shortest for cell in cells
    }
    rods = [
        svg.draw_outlined_line(
            (position, positions[neighbor]), 0.17 * bond_length, fill, svg.THIN_STROKE
        )
        for cell, position in positions.items()
        for neighbor in lattice.neighbors(cell)
        if neighbor in positions and neighbor > cell and fill != svg.BACKGROUND
    ]
    radius = 0.35 * bond_length
    disks = [svg.draw_disk(position, radius, fill, 1.2) for position in positions.values()]
    return Figure.from_points(list(positions.values()), rods + disks, radius)
