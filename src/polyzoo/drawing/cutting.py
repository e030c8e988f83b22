"""Draws a file for a laser cutter: only one closed outline for each piece and each hole."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polyzoo.drawing import nesting
from polyzoo.drawing.nesting import PageLayout, Polygon
from polyzoo.drawing.picture import Picture, build_cut_picture, combine_pages
from polyzoo.drawing.sheet import Sheet
from polyzoo.errors import InputError
from polyzoo.formats import lengths
from polyzoo.formats.output_paths import build_numbered_names
from polyzoo.formats.shapes.footprints import Footprint, describe_piece, is_tiling, make_gap_error
from polyzoo.lattices import Lattice
from polyzoo.shapes import Shape

# In millimeters.
PAGE_MARGIN = 3.0
WEB_WIDTH = 2.0  # material left between two cuts; less if the tiles are small
MIN_OFFSET = 0.0005  # separates a hole from an outline that it touches

STROKE = 'fill="none" stroke="#ff0000" stroke-width="0.1"'


@dataclass(frozen=True)
class CutPiece:
    """The outlines of a piece. The outer one is last, since the piece may move once it is cut."""

    outlines: list[Polygon]
    padded: nesting.PaddedPiece
    spacing: float  # half the minimum distance to another piece's outline


def draw_cuts(shapes: Sequence[Shape], sheet: Sheet, kerf: str | None) -> Picture:
    kerf_width = 0.0 if kerf is None else lengths.parse_length(kerf, "the kerf")
    piece_by_shape = {
        shape: _build_cut_piece(shape, sheet.cell, kerf_width) for shape in dict.fromkeys(shapes)
    }
    pieces = [piece_by_shape[shape] for shape in shapes]
    padded_pieces = [piece.padded for piece in pieces]
    names = build_numbered_names([shape.name or shape.key for shape in shapes])
    page = sheet.page
    if page is None:
        layout = nesting.nest_on_one_page(padded_pieces)
        return build_cut_picture(
            _format_paths(layout, pieces, names, 1j * layout.height), layout.width, layout.height
        )

    # The padding of a piece may extend into the margin.
    inset = max(PAGE_MARGIN - min(piece.spacing for piece in pieces), 0)
    width, height = page.width - 2 * inset, page.height - 2 * inset
    for shape, piece in piece_by_shape.items():
        if not nesting.can_fit(piece.padded, width, height):
            outer = piece.outlines[-1]
            extent = float(np.ptp(outer.real)), float(np.ptp(outer.imag))
            raise page.make_overflow_error(describe_piece(shape), *extent, PAGE_MARGIN)
    pages = []
    for layout in nesting.nest_on_pages(padded_pieces, width, height):
        paths = _format_paths(layout, pieces, names, complex(inset, inset + layout.height))
        pages.append(build_cut_picture(paths, page.width, page.height))
    return combine_pages(pages)


def _build_cut_piece(shape: Shape, cell: float | None, kerf: float) -> CutPiece:
    """Return the outlines, offset outward by half of `kerf` so that the piece keeps its size."""
    if not is_tiling(shape.lattice):
        hint = "; print it with --format stl" if shape.lattice.name == "cube" else ""
        raise InputError(f"--cut is for tilings of the plane, got {shape.lattice}{hint}")
    footprint = Footprint.from_shape(shape, cell, "cut")
    area = footprint.offset_outline(max(kerf / 2, MIN_OFFSET)).simplify(MIN_OFFSET / 10)
    if kerf:
        footprint.validate_gap(kerf, "kerf")
        if area.num_contour() != footprint.offset_outline(MIN_OFFSET).num_contour():
            raise make_gap_error(shape, "kerf", kerf, "the beam does not fit through a gap in it")
    tile_side = math.sqrt(footprint.area.area() / len(shape))
    spacing = (kerf + min(WEB_WIDTH, tile_side / 10)) / 2
    padded_area = area.offset(spacing, footprint.manifold.JoinType.Square)
    piece = nesting.PaddedPiece(
        _convert_outlines(padded_area.to_polygons())[-1],
        padded_area.area(),
        _list_rotations(shape.lattice),
    )
    return CutPiece(_convert_outlines(area.to_polygons()), piece, spacing)


def _convert_outlines(polygons: list[nesting.Heights]) -> list[Polygon]:
    """Return `polygons` as complex arrays sorted by width, so that holes come first."""
    outlines = []
    for corners in polygons:
        outline = corners[:, 0] + 1j * corners[:, 1]
        # Start at the lowest of the leftmost corners, independently of Manifold's order.
        outlines.append(np.roll(outline, -int(outline.round(3).argmin())))
    return sorted(outlines, key=lambda outline: round(float(np.ptp(outline.real)), 4))


def _list_rotations(lattice: Lattice) -> list[complex]:
    """Return the quarter turns and the lattice's rotations. No flips: the material has a front."""
    count = math.lcm(4, len(lattice.get_symmetry_indices("one-sided")))
    return [cmath.rect(1, math.tau * i / count) for i in range(count)]


def _format_paths(
    layout: PageLayout, pieces: list[CutPiece], names: list[str], origin: complex
) -> str:
    """Return the SVG. `origin` is the layout's lower left corner in SVG coordinates (y down)."""
    groups = []
    for placement in sorted(layout.placements, key=lambda placement: placement.index):
        paths = []
        for outline in pieces[placement.index].outlines:
            corners = origin + (outline * placement.rotation + placement.translation).conjugate()
            data = "L".join(f"{corner.real:z.4f},{corner.imag:z.4f}" for corner in corners.tolist())
            paths.append(f'<path d="M{data}Z" {STROKE}/>')
        groups.append(f'<g id="piece-{names[placement.index]}">{"".join(paths)}</g>')
    return "\n".join(groups)
