"""Finds the symmetries of a finite point set, to within a tolerance.

Method. A symmetry fixes the centroid, so it is determined by the images of two *anchor* points and
by its determinant. Each pair of points congruent to the anchors defines a *candidate* matrix, which
must pass three tests of increasing cost:

1. It maps each of a few probe points near some point. A spatial hash tests many candidates at once.
2. It maps a sample of the points within the tolerance, and unlike every symmetry found so far.
3. With every point matched to the one nearest to its image, the least-squares isometry of that
   matching has no residual above the tolerance.

Cost. For n points there are at most 2 n^2 candidates, and most fail the first test in a few steps.
The third takes n^2 steps, but each candidate that passes it at least doubles the group.

Paper. The least-squares fit is that of W. Kabsch, "A solution for the best rotation to relate two
sets of vectors", Acta Crystallographica A32 (1976).
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyzoo.errors import InputError, LimitError
from polyzoo.groups import Permutation
from polyzoo.groups.kernels.permutation_group import PermutationGroup
from polyzoo.sites.crystals.cells import Floats

type Indices = NDArray[np.intp]

# The error of a candidate from two imprecise anchors, as a multiple of the tolerance.
CANDIDATE_TOLERANCE_FACTOR = 8
# The numbers of points for the first test, and (besides three extreme ones) for the second.
PROBE_COUNT, SAMPLE_SIZE = 32, 8
# Distance matrices are computed in blocks of about this many entries.
BLOCK_SIZE = 1 << 18
# Work is measured in distance evaluations. This is the overhead of one test's calls to NumPy.
WORK_PER_TEST = 20_000


class PointSymmetry(NamedTuple):
    """A permutation of the points, and the maximum residual of its least-squares isometry."""

    images: Permutation
    residual: float


class PointSet:
    """Points relative to their centroid. Only points with equal `names` can be exchanged."""

    def __init__(self, positions: Floats, names: Sequence[str], tolerance: float) -> None:
        self.points = positions - positions.mean(axis=0)
        self.types = np.unique(names or [""] * len(positions), return_inverse=True)[1]
        self.radii = np.linalg.norm(self.points, axis=1)
        self.min_distance = self._validate_min_distance(tolerance)
        # Anchors far from the centroid and from each other's axis minimize a candidate's error.
        self.first_anchor = int(self.radii.argmax())
        normals = np.cross(self.points[self.first_anchor], self.points)
        self.second_anchor = int(np.linalg.norm(normals, axis=1).argmax())
        self.anchor_area = float(np.linalg.norm(normals[self.second_anchor]))
        farthest_from_anchor_plane = np.abs(self.points @ normals[self.second_anchor]).argmax()
        self.sample = np.array(
            [
                self.first_anchor,
                self.second_anchor,
                farthest_from_anchor_plane,
                *self._select_evenly(SAMPLE_SIZE),
            ]
        )
        self.probes = self.points[np.unique(self._select_evenly(PROBE_COUNT))]

    def find_generators(self, mirrors: bool, tolerance: float, budget: int) -> list[PointSymmetry]:
        """Return generators of the group of all symmetries that hold within `tolerance`.

        Raises `LimitError` if the rejected candidates cost more than `budget` distance evaluations.
        """
        generators: list[PointSymmetry] = []
        sample_images = {tuple(self.sample.tolist())}  # under each symmetry found so far
        point_count = len(self.points)
        for candidate in self._iter_filtered_candidates(mirrors, tolerance):
            partners, distance = self._match_nearest(self.sample, candidate)
            if distance <= CANDIDATE_TOLERANCE_FACTOR * tolerance:
                if tuple(partners.tolist()) in sample_images:
                    continue
                # The fit minimizes the mean square, so this is a lower bound for any isometry.
                if (
                    np.mean(self._compute_residuals(self.sample, partners, candidate) ** 2)
                    <= tolerance**2
                ):
                    if symmetry := self._verify_candidate(candidate, tolerance):
                        generators.append(symmetry)
                        sample_images = self._compute_sample_images(generators)
                        continue
                    budget -= point_count * point_count
            budget -= WORK_PER_TEST + len(self.sample) * point_count
            if budget < 0:
                raise LimitError(
                    f"too many isometries nearly fit these points, which are as little as"
                    f" {self.min_distance:.3g} apart; give a tolerance well below {tolerance:g}"
                )
        return generators

    def _select_evenly(self, count: int) -> Indices:
        return np.linspace(0, len(self.points) - 1, count, dtype=np.intp)

    def _validate_min_distance(self, tolerance: float) -> float:
        """Return the minimum distance. It must exceed 2 * `tolerance`, for unique matches."""
        min_distance = math.inf
        for i in range(1, len(self.points)):
            offsets = self.points[:i] - self.points[i]
            squares = np.einsum("ij,ij->i", offsets, offsets)
            j = int(squares.argmin())
            min_distance = min(min_distance, math.sqrt(squares[j]))
            if min_distance <= 2 * tolerance:
                raise InputError(
                    f"points {j + 1} and {i + 1} are only {min_distance:.3g} apart;"
                    f" remove one, or give a tolerance below half of that, got {tolerance:g}"
                )
        return min_distance

    def _iter_filtered_candidates(self, mirrors: bool, tolerance: float) -> Iterator[Floats]:
        """Yield the candidates that pass the first test, as matrices that act on row vectors."""
        if self.anchor_area <= tolerance * self.radii.max() / 2:
            # For collinear points, a half turn induces the same permutation as a reflection.
            axis = np.linalg.svd(self.points[[self.first_anchor]])[2][
                -1
            ]  # perpendicular to the line
            yield 2 * np.outer(axis, axis) - np.eye(3)
            return
        grid = _SpatialHash(self.points, CANDIDATE_TOLERANCE_FACTOR * tolerance)
        for candidates in self._iter_candidate_batches(mirrors, tolerance):
            for probe in self.probes:
                candidates = candidates[grid.may_be_near(probe @ candidates)]
                if not len(candidates):
                    break
            yield from candidates

    def _iter_candidate_batches(self, mirrors: bool, tolerance: float) -> Iterator[Floats]:
        """Yield arrays of the matrices that map the anchors to a congruent pair of points."""
        a, b = self.points[self.first_anchor], self.points[self.second_anchor]
        to_frame = [_build_frames(a, b).T]
        if mirrors:
            to_frame.append(to_frame[0] @ np.diag([1, 1, -1]))
        first_targets, second_targets = (
            self._find_targets(self.first_anchor, tolerance),
            self._find_targets(self.second_anchor, tolerance),
        )
        anchor_distance = float(np.linalg.norm(a - b))
        min_square, max_square = (
            max(0, anchor_distance - 2 * tolerance) ** 2,
            (anchor_distance + 2 * tolerance) ** 2,
        )
        second_squares = (second_targets**2).sum(axis=1)
        for block in _iter_blocks(len(first_targets), len(second_targets)):
            batch = first_targets[block]
            squares = (
                (batch**2).sum(axis=1)[:, None] + second_squares - 2 * batch @ second_targets.T
            )
            i, j = np.nonzero((min_square <= squares) & (squares <= max_square))
            off_axis = np.cross(batch[i], second_targets[j]).any(axis=1)
            targets = _build_frames(batch[i[off_axis]], second_targets[j[off_axis]])
            yield (np.array(to_frame) @ targets[:, None]).reshape(-1, 3, 3)

    def _find_targets(self, point: int, tolerance: float) -> Floats:
        """Return the points with the same type and radius as `point`."""
        has_same_radius = np.abs(self.radii - self.radii[point]) <= tolerance
        targets: Floats = self.points[has_same_radius & (self.types == self.types[point])]
        return targets

    def _match_nearest(self, sources: Indices, candidate: Floats) -> tuple[Indices, float]:
        """Return the nearest point of the same type to each image, and the maximum distance."""
        images = self.points[sources] @ candidate
        # |image - p|^2 is minimal where image . p - |p|^2 / 2 is maximal.
        scores = images @ self.points.T - self.radii**2 / 2
        scores[self.types[sources, None] != self.types] = -np.inf
        partners = scores.argmax(axis=1)
        return partners, float(np.linalg.norm(images - self.points[partners], axis=1).max())

    def _compute_residuals(self, sources: Indices, partners: Indices, candidate: Floats) -> Floats:
        """Return each source's distance to its partner after the least-squares fit (Kabsch)."""
        start, end = self.points[sources], self.points[partners]
        left, _, right = np.linalg.svd(start.T @ end)
        left[:, 2] *= np.sign(np.linalg.det(left @ right @ candidate))  # retain the determinant
        residuals: Floats = np.linalg.norm(start @ left @ right - end, axis=1)
        return residuals

    def _verify_candidate(self, candidate: Floats, tolerance: float) -> PointSymmetry | None:
        indices = np.arange(len(self.points))
        partners = np.empty_like(indices)
        for block in _iter_blocks(len(indices), len(indices)):
            partners[block], distance = self._match_nearest(indices[block], candidate)
            if distance > CANDIDATE_TOLERANCE_FACTOR * tolerance:
                return None
        residual = float(self._compute_residuals(indices, partners, candidate).max())
        return PointSymmetry(tuple(partners.tolist()), residual) if residual <= tolerance else None

    def _compute_sample_images(self, generators: list[PointSymmetry]) -> set[tuple[int, ...]]:
        group = PermutationGroup(len(self.points), [generator.images for generator in generators])
        images = np.frombuffer(group.to_bytes(), np.uint16).reshape(group.order, group.sites)
        return set(map(tuple, images[:, self.sample].tolist()))


class _SpatialHash:
    """Tests whether a position is within `reach` of any point, with no false negatives.

    Space is divided into cubes with side `reach` / 2, and those up to two steps from a point are
    marked in a hash table. A hash collision only adds a false positive.
    """

    HASH_MULTIPLIERS = np.array([73_856_093, 19_349_663, 83_492_791])
    STEPS = np.array(list(product(range(-2, 3), repeat=3)))
    SLOTS_PER_CELL = 16

    def __init__(self, points: Floats, reach: float) -> None:
        # With a tiny reach, larger cubes keep the hashes within 64 bits.
        self.cell_size = max(reach / 2, float(np.abs(points).max()) / 1e9)
        hashes = self._compute_hashes(points)[:, None] + self.STEPS @ self.HASH_MULTIPLIERS
        self.is_marked = np.zeros(self.SLOTS_PER_CELL * hashes.size + 1, np.bool_)
        self.is_marked[hashes % len(self.is_marked)] = True

    def may_be_near(self, positions: Floats) -> NDArray[np.bool_]:
        return self.is_marked[self._compute_hashes(positions) % len(self.is_marked)]

    def _compute_hashes(self, positions: Floats) -> NDArray[np.int64]:
        cubes = np.floor(positions / self.cell_size).astype(np.int64)
        hashes: NDArray[np.int64] = cubes @ self.HASH_MULTIPLIERS
        return hashes


def _iter_blocks(row_count: int, column_count: int) -> Iterator[slice]:
    """Yield slices of the rows of a matrix, each with about `BLOCK_SIZE` entries."""
    step = max(1, BLOCK_SIZE // column_count)
    return (slice(start, start + step) for start in range(0, row_count, step))


def _build_frames(a: Floats, b: Floats) -> Floats:
    """Return right-handed orthonormal frames as rows: along `a`, toward `b`, and their normal."""
    normal = np.cross(a, b)
    axes: Floats = np.stack([a, np.cross(normal, a), normal], axis=-2)
    axes /= np.linalg.norm(axes, axis=-1, keepdims=True)
    return axes
