# cython: infer_types=True
"""Incremental counters of a shape, each defined by the increment for one added cell.

The `SearchRule` of a property names one of these counters.
"""

import cython
from cython import address, pointer
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.polyzoo.lattices.kernels.native_lattice import NativeLattice, Point
from cython.cimports.polyzoo.lattices.kernels.patch import EXCLUDED, Node
from cython.cimports.polyzoo.native.machine import Lanes, lanes_max
from cython.cimports.polyzoo.shapes.kernels.counters import (
    BONDS,
    COUNTER_COUNT,
    CYCLES,
    HOLES,
    MAX_DEGREE,
    PERIMETER,
    SITE_PERIMETER,
)
from cython.cimports.polyzoo.shapes.kernels.digits import acquire_workspace, release_workspace
from cython.cimports.polyzoo.shapes.kernels.holes import HoleCounter

from polyzoo.errors import LimitError

COUNTERS = ("bonds", "cycles", "max-degree", "perimeter", "site-perimeter", "holes")


def add_cell(before: cython.p_int, after: cython.p_int, cell: pointer[Node]) -> cython.void:
    """Update all counters except HOLES. The neighbors' `touch` must not include `cell` yet."""
    contacts: cython.int = cell.filled_neighbors % EXCLUDED  # its filled neighbors
    attached: cython.int = contacts > 0  # 0 for the first cell, and 1 for any other
    exposed: cython.int = 0  # its empty neighbors that no other cell touches
    max_degree: cython.int = max(before[MAX_DEGREE], contacts)
    for k in range(cell.degree):
        touch: cython.int = cell.neighbors[k].filled_neighbors % EXCLUDED
        filled: cython.int = cell.neighbors[k].filled > 0
        exposed += (touch | filled) == 0
        max_degree = max(max_degree, filled * (touch + 1))
    after[BONDS] = before[BONDS] + contacts
    after[CYCLES] = before[CYCLES] + contacts - attached
    after[MAX_DEGREE] = max_degree
    after[PERIMETER] = before[PERIMETER] + cell.degree - 2 * contacts
    after[SITE_PERIMETER] = before[SITE_PERIMETER] + exposed - attached


def compute_counters(native: NativeLattice, shapes: list[str]) -> list[list[int]]:
    """Return one list per counter except HOLES, with its value for each shape."""
    workspace = acquire_workspace(native)
    counts = cython.declare(cython.int[COUNTER_COUNT])
    column_count: cython.int = HOLES  # HOLES is the last counter
    columns: list[list[int]] = [[] for _ in range(column_count)]
    for digits in shapes:
        workspace.load_digits(digits)
        cells, size = workspace.animal.cells, workspace.animal.size
        # Clear the cells, to add them one at a time.
        for i in range(size):
            cells[i].filled = cells[i].filled_neighbors = 0
            for k in range(cells[i].degree):
                cells[i].neighbors[k].filled_neighbors = 0
        for counter in range(COUNTER_COUNT):
            counts[counter] = 0
        for i in range(size):
            add_cell(counts, counts, cells[i])
            cells[i].filled = i + 1
            for k in range(cells[i].degree):
                cells[i].neighbors[k].filled_neighbors += 1
        for counter in range(column_count):
            columns[counter].append(counts[counter])
    release_workspace(workspace)
    return columns


def count_holes(native: NativeLattice, shapes: list[str]) -> list[int]:
    workspace = acquire_workspace(native)
    counter = HoleCounter(workspace.animal, workspace.capacity)
    hole_counts = []
    for digits in shapes:
        workspace.load_digits(digits)
        is_new_patch: cython.bint = counter.animal is not workspace.animal
        if is_new_patch:
            counter = HoleCounter(workspace.animal, workspace.capacity)
        try:
            hole_counts.append(_count_shape_holes(counter))
        except LimitError:
            if is_new_patch:
                raise
            # Retry on a new patch: the nodes of earlier shapes must not count toward the limit.
            workspace.reset_patch(workspace.capacity)
            counter = HoleCounter(workspace.animal, workspace.capacity)
            workspace.load_digits(digits)
            hole_counts.append(_count_shape_holes(counter))
        PyErr_CheckSignals()  # flood fills can be slow
    release_workspace(workspace)
    return hole_counts


@cython.cfunc
def _count_shape_holes(counter: HoleCounter) -> cython.int:
    animal = counter.animal
    max_heights: Lanes = animal.cells[0].heights
    for i in range(1, animal.size):
        max_heights = lanes_max(max_heights, animal.cells[i].heights)
    return counter.count_from_scratch(address(max_heights))


def compute_extents(native: NativeLattice, shapes: list[str]) -> list[tuple[int, ...]]:
    """Return the number of unit cells that each shape spans along each axis."""
    workspace = acquire_workspace(native)
    corner = cython.declare(Point)
    boxes = []
    for digits in shapes:
        workspace.load_digits(digits)
        workspace.find_min_offsets(corner.offset)
        sides = []
        for axis in range(native.dimension):
            max_offset: cython.int = corner.offset[axis]
            for i in range(workspace.animal.size):
                max_offset = max(max_offset, workspace.animal.cells[i].point.offset[axis])
            sides.append(max_offset - corner.offset[axis] + 1)
        boxes.append(tuple(sides))
    release_workspace(workspace)
    return boxes
