# cython: infer_types=True
"""Applies lattice symmetries to shapes that are stored as the digits of their keys.

Each function loads a shape into a `Workspace` (digits.py). To canonicalize it, the function finds
the *best symmetries*: those that map the shape to its canonical orientation. It compares the
profiles of all images, and traces paths only to break ties (animal.py). The best symmetries form a
coset of the shape's stabilizer.
"""

from collections.abc import Sequence

import cython
from cython import address
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.libc.stdint import INT32_MIN, int64_t
from cython.cimports.polyzoo.lattices.kernels.native_lattice import NativeLattice
from cython.cimports.polyzoo.native.machine import LANE_COUNT, lanes_to_ints
from cython.cimports.polyzoo.shapes.kernels.animal import IDENTITY
from cython.cimports.polyzoo.shapes.kernels.digits import (
    Workspace,
    acquire_workspace,
    release_workspace,
    sort_nodes,
)

from polyzoo.shapes.kernels.digits import validate_size


def compute_images(native: NativeLattice, digits: str, symmetries: Sequence[int]) -> list[str]:
    """Return the digits of the shape's image under each of `symmetries`."""
    workspace = acquire_workspace(native)
    workspace.load_digits(digits)
    images = [workspace.encode_image(symmetry) for symmetry in symmetries]
    release_workspace(workspace)
    return images


def canonicalize_shapes(
    native: NativeLattice, shapes: list[str], symmetries: Sequence[int]
) -> list[str]:
    """Return the digits of each shape's canonical form under `symmetries`."""
    workspace = acquire_workspace(native)
    _set_symmetries(workspace, symmetries)
    canonical_forms = []
    for digits in shapes:
        workspace.load_digits(digits)
        _find_best_symmetries(workspace)
        best = workspace.best_symmetries[0]
        canonical_forms.append(digits if best == IDENTITY else workspace.encode_image(best))
    release_workspace(workspace)
    return canonical_forms


def compute_stabilizers(native: NativeLattice, shapes: list[str]) -> list[tuple[int, ...]]:
    """Return the stabilizer of each shape's canonical form, a conjugate of its own stabilizer."""
    workspace = acquire_workspace(native)
    for symmetry in range(native.order):
        workspace.symmetries[symmetry] = symmetry
    workspace.symmetry_count = native.order
    trivial = (IDENTITY,)
    stabilizers: list[tuple[int, ...]] = []
    for digits in shapes:
        workspace.load_digits(digits)
        _find_best_symmetries(workspace)
        if workspace.best_count == 1:
            stabilizers.append(trivial)
        else:  # for a canonical shape, the best symmetries are its stabilizer
            workspace.load_digits(workspace.encode_image(workspace.best_symmetries[0]))
            _find_best_symmetries(workspace)
            stabilizer = [workspace.best_symmetries[i] for i in range(workspace.best_count)]
            stabilizers.append(tuple(stabilizer))
    release_workspace(workspace)
    return stabilizers


def grow_shape(native: NativeLattice, digits: str, symmetries: Sequence[int]) -> list[str]:
    """Return the canonical form of the shape plus each empty neighbor, in ascending cell order."""
    workspace = acquire_workspace(native)
    _set_symmetries(workspace, symmetries)
    workspace.load_digits(digits)
    animal, size = workspace.animal, workspace.animal.size
    validate_size(native, size + 1)
    frontier = animal.untried  # large enough for all neighbors
    workspace.last_size = 0  # that overwrites the previous traversal
    neighbor_count: cython.int = 0
    animal.visits += 1
    for i in range(size):
        for k in range(animal.cells[i].degree):
            neighbor = animal.cells[i].neighbors[k]
            if not neighbor.filled and neighbor.visit != animal.visits:
                neighbor.visit, frontier[neighbor_count] = animal.visits, neighbor
                neighbor_count += 1
    sort_nodes(frontier, neighbor_count)
    children = []
    for i in range(neighbor_count):
        workspace.fill_cell(frontier[i])
        _find_best_symmetries(workspace)
        children.append(workspace.encode_image(workspace.best_symmetries[0]))
        frontier[i].filled, animal.size = 0, size
        PyErr_CheckSignals()  # a large shape is slow
    release_workspace(workspace)
    return children


@cython.cfunc
@cython.exceptval(-1)
def _set_symmetries(workspace: Workspace, symmetries: Sequence[int]) -> cython.int:
    """Set the symmetries among which `_find_best_symmetries` selects."""
    workspace.symmetry_count = min(len(symmetries), workspace.native.order)
    for i in range(workspace.symmetry_count):
        workspace.symmetries[i] = symmetries[i]
    return 0


@cython.cfunc
@cython.exceptval(check=False)
def _compute_profile(workspace: Workspace) -> cython.void:
    """Compute the whole profile, in one pass if each node stores all of its heights."""
    if workspace.native.directions > LANE_COUNT:
        for direction in range(workspace.native.directions // 2):
            workspace.animal.compute_profile(direction)
        return
    max_heights = cython.declare(cython.int[LANE_COUNT])
    height_sums = cython.declare(int64_t[LANE_COUNT])
    for lane in range(LANE_COUNT):
        max_heights[lane], height_sums[lane] = INT32_MIN, 0
    for i in range(workspace.animal.size):
        heights = lanes_to_ints(address(workspace.animal.cells[i].heights))
        for lane in range(LANE_COUNT):
            max_heights[lane] = max(max_heights[lane], heights[lane])
            height_sums[lane] += heights[lane]
    for lane in range(LANE_COUNT):
        max_height: int64_t = max_heights[lane]
        opposite_lane: cython.int = lane ^ 1
        workspace.animal.extents[workspace.native.lanes[lane]] = (
            max_height + max_heights[opposite_lane]
        )
        workspace.animal.depths[workspace.native.lanes[lane]] = (
            workspace.animal.size * max_height - height_sums[lane]
        )


@cython.cfunc
@cython.exceptval(check=False)
def _find_best_symmetries(workspace: Workspace) -> cython.void:
    """Store the symmetries that map the shape to its canonical form, in their input order."""
    workspace.best_symmetries[0], workspace.best_count = workspace.symmetries[0], 1
    if workspace.symmetry_count == 1:
        return
    _compute_profile(workspace)
    for i in range(1, workspace.symmetry_count):
        comparison = workspace.animal.compare_profiles(
            workspace.symmetries[i], workspace.best_symmetries[0]
        )
        if comparison > 0:
            workspace.best_count = 0
        if comparison >= 0:
            workspace.best_symmetries[workspace.best_count] = workspace.symmetries[i]
            workspace.best_count += 1
    if workspace.best_count > 1:
        _break_tie(workspace)


@cython.cfunc
@cython.exceptval(check=False)
def _break_tie(workspace: Workspace) -> cython.void:
    """Among the images with the greatest profile, retain those with the least path."""
    tie_count, workspace.best_count = workspace.best_count, 0
    for i in range(tie_count):
        symmetry = workspace.best_symmetries[i]
        # `path` holds the least path so far. The first image is accepted without comparison.
        comparison = workspace.animal.trace_path(symmetry, workspace.animal.path) if i > 0 else 1
        if comparison > 0:  # the comparison stopped early, so trace this one in full
            workspace.animal.trace_path(symmetry, cython.NULL)
            workspace.animal.path, workspace.animal.image_path = (
                workspace.animal.image_path,
                workspace.animal.path,
            )
            workspace.best_count = 0
        if comparison >= 0:
            workspace.best_symmetries[workspace.best_count] = symmetry
            workspace.best_count += 1
