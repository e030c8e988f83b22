# cython: infer_types=True
"""Traces the boundary of a planar shape, which the formats `bec` and `turns` encode.

The walk keeps the shape on its right. At the end of each edge it rotates about the corner until it
reaches an empty cell. The number of filled cells that it passes is the corner's *wedge*: its
interior angle, measured in cells. Where the boundary touches itself, the walk therefore stays with
the cells that it is following. Encoding takes time linear in the number of cells.
"""

from collections.abc import Sequence

import cython
from cython import cast, pointer
from cython.cimports.polyzoo.formats.shapes.kernels.wedges import Edge
from cython.cimports.polyzoo.lattices.kernels.native_lattice import NativeLattice
from cython.cimports.polyzoo.lattices.kernels.patch import Node
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.shapes.kernels.animal import IDENTITY
from cython.cimports.polyzoo.shapes.kernels.digits import (
    Workspace,
    acquire_workspace,
    release_workspace,
)

from polyzoo.errors import InputError
from polyzoo.shapes.kernels.digits import validate_size

# During decoding, a node's `touch` holds two bits for each side s of its cell.
BOUNDARY_EDGE = cython.declare(cython.int, 1)  # bit 2s: that side is on the boundary
VISITED_CORNER = cython.declare(cython.int, 2)  # bit 2s + 1: the corner after it was passed


class CrossingError(InputError):
    """The boundary intersects itself at the corner with index `corner`."""

    def __init__(self, corner: int) -> None:
        self.corner = corner


@cython.final
@cython.cclass
class BoundaryCodec(Arena):
    """Encodes and decodes boundaries, on a lattice whose cells all have the same number of sides.

    Both arguments are indexed by site and then by side. `neighbors` is the index of the neighbor
    across that side, and `opposite_sides` is the index of the same side in that neighbor.
    """

    native: NativeLattice
    neighbors: cython.p_int
    opposite_sides: cython.p_int

    def __init__(
        self, native: NativeLattice, neighbors: Sequence[int], opposite_sides: Sequence[int]
    ) -> None:
        self.native = native
        self.neighbors, self.opposite_sides = (
            self.allocate_int_array(neighbors),
            self.allocate_int_array(opposite_sides),
        )

    def encode_boundaries(self, shapes: list[str], letters: bytes) -> list[str]:
        """Return each shape's wedges as `letters`, or "" if it has several boundaries.

        The word is the lexicographic minimum over all starting points and both directions.
        """
        workspace = acquire_workspace(self.native)
        words = []
        for digits in shapes:
            workspace.load_digits(digits)
            words.append(self._encode_boundary(workspace, letters))
        release_workspace(workspace)
        return words

    def decode_boundary(self, wedges: bytes) -> str:
        """Return the digits of the shape inside a walk whose turns sum to 360° clockwise."""
        workspace = acquire_workspace(self.native)
        workspace.clear_shape(min(len(wedges), self.native.max_cells))
        self._mark_boundary(workspace, wedges)
        while not self._fill_interior(workspace):
            validate_size(self.native, workspace.animal.size + 1)
            workspace.reset_patch(min(4 * workspace.capacity, self.native.max_cells))
            self._mark_boundary(workspace, wedges)
        digits = workspace.encode_image(IDENTITY)
        release_workspace(workspace)
        return digits

    @cython.cfunc
    def _encode_boundary(self, workspace: Workspace, letters: cython.p_const_char) -> str:
        cells = workspace.animal.cells
        perimeter: cython.int = 0
        for i in range(workspace.animal.size):
            for k in range(self.native.degree):
                perimeter += not cells[i].neighbors[k].filled
        edge = Edge(cells[0], 0)
        while self._get_twin_edge(
            edge
        ).cell.filled:  # the root, as the least cell, has an outer side
            edge = self._get_next_side(edge)
        start = edge
        # The word twice, and then its reverse twice, so that every rotation is a slice.
        buffer = bytearray(4 * perimeter)
        forward: cython.p_char = buffer
        backward = forward + 2 * perimeter
        for i in range(perimeter):
            if i > 0 and edge.cell == start.cell and edge.side == start.side:
                return ""
            edge = self._get_next_side(edge)
            wedge: cython.int = 1
            while self._get_twin_edge(edge).cell.filled:
                edge = self._get_next_side(self._get_twin_edge(edge))
                wedge += 1
            forward[i] = forward[perimeter + i] = letters[wedge]
            backward[perimeter - 1 - i] = backward[2 * perimeter - 1 - i] = letters[wedge]
        return min(_find_min_rotation(forward, perimeter), _find_min_rotation(backward, perimeter))

    @cython.cfunc
    def _mark_boundary(self, workspace: Workspace, wedges: bytes) -> cython.void:
        """Mark the boundary edges of a walk that starts at the origin."""
        workspace.animal.visits += 1
        edge = start = Edge(workspace.get_root(0), 0)
        _initialize_cell(workspace, edge.cell)
        for corner in range(len(wedges)):
            if _has_flag(workspace, self._get_twin_edge(edge), BOUNDARY_EDGE):
                raise CrossingError(corner)
            _set_flag(edge, BOUNDARY_EDGE)
            for step in range(cast(cython.p_uchar, wedges)[corner]):
                if step > 0:
                    edge = self._get_twin_edge(edge)
                    _initialize_cell(workspace, edge.cell)
                if _has_flag(workspace, edge, VISITED_CORNER):
                    raise CrossingError(corner)
                _set_flag(edge, VISITED_CORNER)
                edge = self._get_next_side(edge)
        if edge.cell != start.cell or edge.side != start.side:
            raise InputError("the boundary does not close: it ends away from its start")

    @cython.cfunc
    def _fill_interior(self, workspace: Workspace) -> cython.bint:
        """Fill the interior of the boundary. Return false if the workspace is too small."""
        animal = workspace.animal
        workspace.fill_cell(workspace.get_root(0))
        queue_index: cython.int = 0
        while queue_index < animal.size:
            for side in range(self.native.degree):
                edge = Edge(animal.cells[queue_index], side)
                other = self._get_twin_edge(edge).cell
                if not other.filled and not _has_flag(workspace, edge, BOUNDARY_EDGE):
                    if animal.size == workspace.capacity:
                        return False
                    workspace.fill_cell(other)
            queue_index += 1
        return True

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _get_next_side(self, edge: Edge) -> Edge:
        return Edge(edge.cell, edge.side + 1 if edge.side + 1 < self.native.degree else 0)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _get_twin_edge(self, edge: Edge) -> Edge:
        """Return the same edge as a side of the neighboring cell."""
        index: cython.int = edge.cell.point.site * self.native.degree + edge.side
        return Edge(edge.cell.neighbors[self.neighbors[index]], self.opposite_sides[index])


@cython.cfunc
def _initialize_cell(workspace: Workspace, cell: pointer[Node]) -> cython.void:
    """Clear the flags of `cell` and expand it, on its first visit."""
    if cell.visit != workspace.animal.visits:
        cell.visit, cell.filled_neighbors = workspace.animal.visits, 0
        workspace.animal.expand(cell)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _has_flag(workspace: Workspace, edge: Edge, flag: cython.int) -> cython.bint:
    return (
        edge.cell.visit == workspace.animal.visits
        and (edge.cell.filled_neighbors >> (2 * edge.side)) & flag
    )


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _set_flag(edge: Edge, flag: cython.int) -> cython.void:
    edge.cell.filled_neighbors |= flag << (2 * edge.side)


@cython.cfunc
def _find_min_rotation(doubled: cython.p_char, length: cython.int) -> str:
    """Return the lexicographically least rotation of a word, in linear time.

    `doubled` is the word repeated twice. If a start loses after k equal letters, so do the next k.
    """
    best: cython.int = 0
    other: cython.int = 1
    match_length: cython.int = 0
    while other < length and match_length < length:
        a, b = doubled[best + match_length], doubled[other + match_length]
        if a == b:
            match_length += 1
        elif a < b:
            other, match_length = other + match_length + 1, 0
        else:
            best = max(other, best + match_length + 1)
            other, match_length = best + 1, 0
    return doubled[best : best + length].decode("ascii")
