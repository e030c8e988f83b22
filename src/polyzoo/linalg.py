"""Linear algebra on tuples. The matrices are tiny, and importing NumPy costs more than they do."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from operator import add, mul, sub
from typing import Any

type Vector = tuple[float, ...]
type Matrix = tuple[Vector, ...]
type IntVector = tuple[int, ...]
type IntMatrix = tuple[IntVector, ...]


def add_vectors[Number: (int, float)](
    a: Sequence[Number], b: Sequence[Number]
) -> tuple[Number, ...]:
    return tuple(map(add, a, b))


def subtract_vectors[Number: (int, float)](
    a: Sequence[Number], b: Sequence[Number]
) -> tuple[Number, ...]:
    return tuple(map(sub, a, b))


def scale_vector[Number: (int, float)](
    vector: Sequence[Number], factor: Number
) -> tuple[Number, ...]:
    return tuple([value * factor for value in vector])


def dot_product[Number: (int, float)](a: Sequence[Number], b: Sequence[Number]) -> Number:
    total: Number = sum(map(mul, a, b))
    return total


def dot_product_3d(a: Sequence[float], b: Sequence[float]) -> float:
    """Return the dot product without the compensated summation of `sum`.

    The vertex order of the faces of trapezohedra depends on this rounding, and so do site numbers.
    """
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross_product(a: Sequence[float], b: Sequence[float]) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def normalize_vector(vector: Sequence[float]) -> Vector:
    return scale_vector(vector, 1 / math.hypot(*vector))


def sum_vectors(vectors: Iterable[Sequence[float]]) -> Vector:
    """Return the sum of one or more vectors, with each coordinate correctly rounded."""
    return tuple(map(math.fsum, zip(*vectors, strict=True)))


def compute_centroid(points: Sequence[Sequence[float]]) -> Vector:
    return scale_vector(sum_vectors(points), 1 / len(points))


def transform_vector[Number: (int, float)](
    matrix: Sequence[Sequence[Number]], vector: Sequence[Number]
) -> tuple[Number, ...]:
    """Return `matrix` times the column `vector`, whose surplus coordinates are ignored."""
    return tuple([sum(map(mul, row, vector)) for row in matrix])


def transpose_matrix[Number: (int, float)](
    matrix: Iterable[Sequence[Number]],
) -> tuple[tuple[Number, ...], ...]:
    return tuple(zip(*matrix, strict=True))


def multiply_matrices[Number: (int, float)](
    a: Sequence[Sequence[Number]], b: Sequence[Sequence[Number]]
) -> tuple[tuple[Number, ...], ...]:
    columns = transpose_matrix(b)
    return tuple([transform_vector(columns, row) for row in a])


def build_right_multiplier(right: IntMatrix) -> Callable[[IntMatrix], IntMatrix]:
    """Return `left -> left @ right`, cached by row, since a group's matrices share few rows."""
    transform_row = cache(partial(transform_vector, transpose_matrix(right)))
    return lambda left: tuple(map(transform_row, left))


def build_identity_matrix(size: int) -> IntMatrix:
    return tuple(tuple(int(i == j) for j in range(size)) for i in range(size))


def round_vector(vector: Sequence[float]) -> IntVector:
    return tuple(map(round, vector))


def compute_determinant[Number: (int, float)](matrix: Sequence[Sequence[Number]]) -> Number:
    """Return the determinant, which is exact for a matrix of integers."""
    is_integer = isinstance(matrix[0][0], int)
    determinant: Number = _expand_by_minors(tuple(map(tuple, matrix)), is_integer)
    return determinant


@lru_cache(maxsize=1 << 16)
def _expand_by_minors(matrix: Matrix, is_integer: bool) -> Any:
    """Cached, since a group's matrices share minors. `is_integer` separates the keys 1 and 1.0."""
    if len(matrix) == 1:
        return matrix[0][0]
    return sum(
        (-row[0] if i % 2 else row[0]) * _expand_by_minors(_build_minor(matrix, i), is_integer)
        for i, row in enumerate(matrix)
        if row[0]
    )


def _build_minor(matrix: Matrix, i: int) -> Matrix:
    return tuple([row[1:] for row in matrix[:i] + matrix[i + 1 :]])


def invert_matrix(matrix: Sequence[Sequence[float]]) -> Matrix:
    """Invert a non-singular `matrix` by Gauss-Jordan elimination with partial pivoting."""
    size = len(matrix)
    rows: list[Vector] = [
        (*a, *b) for a, b in zip(matrix, build_identity_matrix(size), strict=True)
    ]
    for i in range(size):
        pivot_index = max((abs(rows[j][i]), j) for j in range(i, size))[1]
        rows[i], rows[pivot_index] = rows[pivot_index], rows[i]
        pivot = scale_vector(rows[i], 1 / rows[i][i])
        rows = [subtract_vectors(row, scale_vector(pivot, row[i])) for row in rows]
        rows[i] = pivot
    return tuple(row[size:] for row in rows)


def solve_exactly(rows: list[IntVector]) -> tuple[list[IntVector], int]:
    """Solve `A X = B`, given the rows of A and B side by side, for a positive definite A.

    Returns the numerators of X and their denominator, by Bareiss's fraction-free elimination.
    """
    denominator = 1
    for i in range(len(rows)):
        pivot = rows[i]
        rows = [
            tuple(
                (pivot[i] * a - row[i] * b) // denominator for a, b in zip(row, pivot, strict=True)
            )
            for row in rows
        ]
        rows[i], denominator = pivot, pivot[i]
    return [row[len(rows) :] for row in rows], denominator


def compute_hermite_basis(vectors: Iterable[IntVector]) -> IntMatrix:
    """Return the Hermite normal form: the unique triangular basis of the span of `vectors`."""
    rows = [vector for vector in set(vectors) if any(vector)]
    basis: list[IntVector] = []
    for column in range(len(rows[0]) if rows else 0):
        while len(nonzero_rows := sorted((abs(r[column]), r) for r in rows if r[column])) > 1:
            smallest_row = nonzero_rows[0][1]
            reduced_rows = {
                subtract_vectors(
                    row, scale_vector(smallest_row, row[column] // smallest_row[column])
                )
                for row in rows
            }
            rows = [smallest_row, *filter(any, reduced_rows)]
        if nonzero_rows:
            rows.remove(pivot := nonzero_rows[0][1])
            pivot = scale_vector(pivot, 1 if pivot[column] > 0 else -1)
            basis = [
                subtract_vectors(row, scale_vector(pivot, row[column] // pivot[column]))
                for row in basis
            ]
            basis.append(pivot)
    return tuple(basis)


def compute_lower_hermite_form(matrix: Sequence[Sequence[int]]) -> IntMatrix:
    """Return the lower triangular Hermite normal form of a non-singular 3x3 matrix.

    Supercells need one for each rotation, and this is four times as fast as the general algorithm.
    """
    rows = list(matrix)
    for column in (2, 1, 0):
        for above in range(column):
            while rows[above][column]:
                rows[above], rows[column] = (
                    _reduce_row(rows[column], rows[above], column),
                    rows[above],
                )
        if rows[column][column] < 0:
            rows[column] = [-entry for entry in rows[column]]
        for below in range(column + 1, 3):
            rows[below] = _reduce_row(rows[below], rows[column], column)
    return tuple(map(tuple, rows))


def _reduce_row(row: Sequence[int], other: Sequence[int], column: int) -> list[int]:
    """Subtract the multiple of `other` that reduces `row[column]` modulo `other[column]`."""
    quotient = row[column] // other[column]
    return [
        row[0] - quotient * other[0],
        row[1] - quotient * other[1],
        row[2] - quotient * other[2],
    ]
