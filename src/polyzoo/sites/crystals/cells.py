"""Geometry in a periodic cell: lattice reduction, and distances between periodic images."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyzoo.errors import InputError

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]

MAX_VECTOR_LENGTH = 1e5
MIN_VECTOR_LENGTH = 0.5
# A cell is flat if its volume is less than this fraction of the product of its edge lengths.
MIN_VOLUME_RATIO = 1e-6
DISTANCE_BATCH_SIZE = 1 << 18

_SMALL_STEPS = np.array(list(product((0, 1, -1), repeat=2)))


def is_flat(cell: Floats) -> bool:
    """Return whether the vectors are linearly dependent. Raise `InputError` if not finite."""
    if not (np.abs(cell) < MAX_VECTOR_LENGTH).all():  # includes NaN
        raise InputError(
            f"the cell's vectors must be numbers below {MAX_VECTOR_LENGTH:g} angstroms"
        )
    return bool(abs(np.linalg.det(cell)) <= MIN_VOLUME_RATIO * np.linalg.norm(cell, axis=1).prod())


def validate_cell(cell: Floats) -> None:
    if is_flat(cell):
        raise InputError("the cell is flat: its three vectors lie in one plane")
    min_length = np.linalg.norm(compute_reduction_matrix(cell) @ cell, axis=1).min()
    if min_length < MIN_VECTOR_LENGTH:
        raise InputError(
            f"the cell repeats after {min_length:.3g} angstroms, so atoms overlap their own copies"
        )


def compute_reduction_matrix(cell: Floats) -> Integers:
    """Return the change of basis to short, nearly orthogonal vectors of the same lattice.

    This is greedy reduction: from each vector in turn, subtract the nearest integer combination of
    the other two, until none gets shorter. The determinant is 1.
    """
    return _reduce_basis(cell.tobytes()).copy()


@lru_cache(maxsize=4)
def _reduce_basis(cell_bytes: bytes) -> Integers:
    cell = np.frombuffer(cell_bytes).reshape(3, 3)
    change = np.eye(3, dtype=np.int64)
    is_shortened = True
    while is_shortened:
        is_shortened = False
        for row, others in enumerate(([1, 2], [0, 2], [0, 1])):
            vector, plane = change[row] @ cell, change[others] @ cell
            nearest = np.rint(np.linalg.solve(plane @ plane.T, plane @ vector)).astype(np.int64)
            steps = nearest + _SMALL_STEPS
            lengths = np.linalg.norm(vector - steps @ plane, axis=1)
            if lengths.min() < (1 - 1e-9) * np.linalg.norm(vector):
                change[row] -= steps[lengths.argmin()] @ change[others]
                is_shortened = True
    return change


def list_integer_vectors(bounds: Floats) -> Integers:
    """Return all integer vectors `v` with `abs(v) <= bounds` in each coordinate."""
    ranges = [range(-int(bound), int(bound) + 1) for bound in bounds]
    return np.array(list(product(*ranges)))


def find_pairs_within(
    cell: Floats, first: Floats, second: Floats, cutoff: float
) -> Iterator[tuple[Integers, Integers, Floats]]:
    """Yield batches of indices into `first`, indices into `second`, and distances <= `cutoff`.

    The positions are fractional. A pair occurs once for each periodic image within `cutoff`.
    """
    reduced = compute_reduction_matrix(cell) @ cell
    inverse = np.linalg.inv(reduced)
    first, second = first @ cell @ inverse, second @ cell @ inverse
    # Differences are wrapped to within half a cell. The norm of a column of the inverse is the
    # reciprocal of the distance between two opposite faces of the cell.
    shifts = list_integer_vectors(cutoff * np.linalg.norm(inverse, axis=0) + 0.5) @ reduced
    batch_size = max(1, DISTANCE_BATCH_SIZE // len(second))
    for start in range(0, len(first), batch_size):
        differences = second - first[start : start + batch_size, None]
        vectors = (differences - np.rint(differences)) @ reduced
        for shift in shifts:
            shifted = vectors + shift
            squares = np.einsum("ijk,ijk->ij", shifted, shifted)
            i, j = np.nonzero(squares <= cutoff**2)
            yield start + i, j, np.sqrt(squares[i, j])


def find_close_pairs(
    cell: Floats, positions: Floats, cutoff: float
) -> Iterator[tuple[int, int, float]]:
    """Yield `(i, j, distance)` for the pairs of `positions` with i < j and distance <= `cutoff`."""
    for first, second, distances in find_pairs_within(cell, positions, positions, cutoff):
        is_ordered = first < second
        yield from zip(
            first[is_ordered].tolist(),
            second[is_ordered].tolist(),
            distances[is_ordered].tolist(),
            strict=True,
        )


def cluster_positions(cell: Floats, positions: Floats, cutoff: float) -> Integers:
    """Return the lowest index in each position's single-linkage cluster at distance `cutoff`."""
    representatives = np.arange(len(positions))
    while True:
        previous = representatives.copy()
        for first, second, _ in find_pairs_within(cell, positions, positions, cutoff):
            np.minimum.at(representatives, first, representatives[second])
        while (representatives != representatives[representatives]).any():
            representatives = representatives[representatives]
        if np.array_equal(representatives, previous):
            return representatives


def compute_cluster_means(positions: Floats, representatives: Integers) -> Floats:
    """Return the unwrapped mean of each cluster, in the order of `representatives`."""
    offsets = positions - positions[representatives]
    sums = np.zeros_like(positions)
    np.add.at(sums, representatives, offsets - np.rint(offsets))
    first_indices = np.flatnonzero(representatives == np.arange(len(representatives)))
    means: Floats = (
        positions[first_indices]
        + sums[first_indices] / np.bincount(representatives)[first_indices, None]
    )
    return means


def wrap_positions(
    positions: NDArray[Any], periodic: Sequence[bool] = (True, True, True)
) -> Floats:
    """Return fractional coordinates in [0, 1) along the `periodic` axes.

    A coordinate within rounding error of 1 becomes 0.
    """
    result: Floats = np.where(periodic, np.round(positions % 1, 12) % 1, np.round(positions, 12))
    return result
