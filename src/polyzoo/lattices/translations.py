"""The translation group of a lattice, in Cartesian space: short vectors and isometries."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cache

from polyzoo.errors import InputError, LimitError, format_value
from polyzoo.linalg import (
    IntMatrix,
    IntVector,
    Matrix,
    Vector,
    add_vectors,
    build_right_multiplier,
    compute_determinant,
    dot_product,
    invert_matrix,
    multiply_matrices,
    round_vector,
    scale_vector,
    subtract_vectors,
    transform_vector,
    transpose_matrix,
)

MAX_SEARCH = 200_000
MIN_BASIS_LENGTH = 1e-30  # so that no square or volume rounds to 0


class Translations:
    """The integer combinations of the rows of `basis`. An *offset* is a tuple of coefficients."""

    def __init__(self, basis: Matrix) -> None:
        self.basis = basis
        self.volume = abs(compute_determinant(basis))
        if self.volume <= 1e-6 * math.prod(math.hypot(*row) for row in basis):
            raise InputError(
                f"basis must be linearly independent, got {format_value([*map(list, basis)])}"
            )
        if min(math.hypot(*row) for row in basis) < MIN_BASIS_LENGTH:
            raise InputError(
                f"a basis vector is shorter than {MIN_BASIS_LENGTH}; use a smaller unit"
            )
        self._columns = transpose_matrix(basis)
        self._duals = invert_matrix(self._columns)
        # Searches use a reduced basis, however skewed the given one is.
        self._reduced = _reduce_basis(basis)
        self._reduced_duals = invert_matrix(transpose_matrix(self._reduced))
        self._reduced_offsets = transpose_matrix(self.to_offset(row) for row in self._reduced)

    def to_vector(self, offset: Sequence[int]) -> Vector:
        return transform_vector(self._columns, offset)

    def to_fractional(self, vector: Vector) -> Vector:
        """Return the coordinates of a Cartesian `vector` in the basis."""
        return transform_vector(self._duals, vector)

    def to_offset(self, vector: Vector) -> IntVector:
        return round_vector(self.to_fractional(vector))

    def iter_offsets_within(self, gap: Vector, radius: float) -> Iterator[IntVector]:
        """Yield the offsets for which `gap` plus their vector is no longer than `radius`."""
        spans = [
            (-dot_product(dual, gap), radius * math.hypot(*dual)) for dual in self._reduced_duals
        ]
        if math.prod(2 * half + 1 for _, half in spans) > MAX_SEARCH:
            raise LimitError(
                "the reach or a tile is too long for the basis, or the basis is too thin"
            )
        ranges = [range(math.ceil(mid - half), math.floor(mid + half) + 1) for mid, half in spans]
        for steps in itertools.product(*ranges):
            offset = transform_vector(self._reduced_offsets, steps)
            if math.hypot(*add_vectors(gap, self.to_vector(offset))) <= radius:
                yield offset

    def iter_isometries(self, tolerance: float) -> Iterator[IntMatrix]:
        """Yield each isometry that permutes the translations, as a matrix that acts on offsets."""
        candidates = [self._find_equal_length_vectors(row, tolerance) for row in self._reduced]
        to_offset = cache(self.to_offset)
        change_basis = build_right_multiplier(
            tuple(map(round_vector, invert_matrix(self._reduced_offsets)))
        )
        for images in self._iter_congruent_bases((), candidates, tolerance):
            yield change_basis(transpose_matrix(map(to_offset, images)))

    def to_cartesian_matrix(self, matrix: IntMatrix) -> Matrix:
        """Convert a matrix that acts on offsets to one that acts on Cartesian vectors."""
        return multiply_matrices(multiply_matrices(self._columns, matrix), self._duals)

    def _find_equal_length_vectors(self, vector: Vector, tolerance: float) -> list[Vector]:
        length = math.hypot(*vector)
        nearby = map(
            self.to_vector, self.iter_offsets_within(scale_vector(vector, 0.0), length + tolerance)
        )
        return [other for other in nearby if math.hypot(*other) >= length - tolerance]

    def _iter_congruent_bases(
        self, prefix: Matrix, candidates: list[list[Vector]], tolerance: float
    ) -> Iterator[Matrix]:
        """Extend `prefix` to each basis with the pairwise distances of the reduced basis."""
        if not candidates:
            yield prefix
            return
        first, *rest = self._reduced[len(prefix) :]
        gaps = [math.dist(first, row) for row in rest]
        for image in candidates[0]:
            remaining = [
                [other for other in others if abs(math.dist(image, other) - gap) <= tolerance]
                for others, gap in zip(candidates[1:], gaps, strict=True)
            ]
            yield from self._iter_congruent_bases((*prefix, image), remaining, tolerance)


def _reduce_basis(basis: Matrix) -> Matrix:
    """Subtract multiples of each vector from the others for as long as that shortens them."""
    rows = list(basis)
    has_changed = True
    while has_changed:
        has_changed = False
        for i, j in itertools.permutations(range(len(rows)), 2):
            projection = dot_product(rows[i], rows[j]) / dot_product(rows[j], rows[j])
            if abs(projection) > 0.51:
                rows[i] = subtract_vectors(rows[i], scale_vector(rows[j], round(projection)))
                has_changed = True
    return tuple(rows)
