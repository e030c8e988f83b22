"""Triangle meshes of solid pieces, in millimeters, and their orientation for printing.

Where two cells touch only along an edge or at a corner, their exact surface is not a manifold, and
slicers reject it. Each piece is therefore inset by at least MIN_INSET, which separates such cells
and no others. A clearance increases the inset.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from polyzoo.formats import lengths
from polyzoo.formats.shapes.footprints import DEFAULT_SIDE, Footprint, make_gap_error
from polyzoo.lattices import Cell
from polyzoo.linalg import add_vectors
from polyzoo.shapes import Shape

MIN_INSET = 0.01

# Vertices, and triangles of vertex indices, counterclockwise as seen from outside.
type Mesh = tuple[Any, Any]


@dataclass(frozen=True)
class PieceDimensions:
    """Lengths in millimeters. If `cell` is `None`, the mean tile area is DEFAULT_SIDE squared."""

    cell: float | None = None
    clearance: float = 0
    thickness: float = DEFAULT_SIDE

    @staticmethod
    def parse(cell: str | None, clearance: str | None, thickness: str | None) -> PieceDimensions:
        return PieceDimensions(
            None if cell is None else lengths.parse_positive_length(cell, "the cell"),
            0 if clearance is None else lengths.parse_length(clearance, "the clearance"),
            DEFAULT_SIDE
            if thickness is None
            else lengths.parse_positive_length(thickness, "the thickness"),
        )

    @property
    def inset(self) -> float:
        """The distance by which each wall moves inward. Its minimum scales with a small cell."""
        min_inset = MIN_INSET * min(1, (self.cell or DEFAULT_SIDE) / DEFAULT_SIDE)
        return max(self.clearance / 2, min_inset)


def build_polycube_mesh(shape: Shape, cells: Sequence[Cell], dimensions: PieceDimensions) -> Mesh:
    """Return the mesh of a polycube, given as its `cells` in some orientation.

    Planes at one inset on each side of every grid plane divide space into blocks, each of which is
    entirely solid or entirely empty.
    """
    side = dimensions.cell or DEFAULT_SIDE
    if dimensions.clearance >= side:
        raise make_gap_error(shape, "clearance", dimensions.clearance, "it is as wide as a cell")
    blocks = _compute_solid_blocks(set(cells))
    squares = [
        _get_face_corners(block, axis, end)
        for block in sorted(blocks)
        for axis, end in product(range(3), (0, 1))
        if (*block[:axis], block[axis] + 2 * end - 1, *block[axis + 1 :]) not in blocks
    ]
    planes, indices = np.unique(np.reshape(squares, (-1, 3)), axis=0, return_inverse=True)
    vertices = (planes + 1) // 2 * side + np.where(planes % 2, -dimensions.inset, dimensions.inset)
    return vertices, indices.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def build_extruded_mesh(shape: Shape, dimensions: PieceDimensions) -> Mesh:
    """Return the mesh of a flat piece, by extruding its footprint."""
    footprint = Footprint.from_shape(shape, dimensions.cell, "stl")
    area = footprint.offset_outline(-dimensions.inset).simplify(footprint.seam)
    if dimensions.clearance:
        footprint.validate_gap(dimensions.clearance, "clearance")
        if len(area.decompose()) != 1:
            raise make_gap_error(shape, "clearance", dimensions.clearance, "it would fall apart")
    mesh = area.extrude(dimensions.thickness).to_mesh()
    return np.array(mesh.vert_properties), np.array(mesh.tri_verts)


def select_print_orientation(shape: Shape) -> Sequence[Cell]:
    """Return the cells of the rotation that needs the least support. Ties favor `shape` itself."""
    rotations = shape.orientations("one-sided")
    return min((rotation.cells for rotation in rotations), key=_compute_print_cost)


def _compute_print_cost(cells: Sequence[Cell]) -> tuple[int, int, int, int]:
    """Return the sort key: overhanging faces, support volume, minus bed contact, and height."""
    overhang_count = support_volume = bed_contact = 0
    column_heights: dict[Cell, int] = defaultdict(int)
    for x, y, z in cells:  # sorted, so each column is visited from the bed upward
        if z == 0:
            bed_contact += 1
        elif z > column_heights[x, y]:
            overhang_count += 1
            support_volume += z - column_heights[x, y]
        column_heights[x, y] = z + 1
    return overhang_count, support_volume, -bed_contact, max(column_heights.values())


def _compute_solid_blocks(cells: set[Cell]) -> set[Cell]:
    """Return the solid blocks: those that overlap only filled cells.

    Along each axis, block 2i is the interior of cell i, and block 2i + 1 joins it to cell i + 1.
    """
    corners = list(product((0, 1), repeat=3))
    overlaps = {step: list(product(*[range(extent + 1) for extent in step])) for step in corners}
    return {
        add_vectors(add_vectors(cell, cell), step)
        for cell in cells
        for step, offsets in overlaps.items()
        if all(add_vectors(cell, offset) in cells for offset in offsets)
    }


def _get_face_corners(block: Cell, axis: int, side: int) -> list[Cell]:
    ring = [(side, 0, 0), (side, 1, 0), (side, 1, 1), (side, 0, 1)][:: 1 if side else -1]
    return [add_vectors(block, corner[-axis:] + corner[:-axis]) for corner in ring]
