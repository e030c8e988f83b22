"""Supercell matrices: parsing, formatting, and the enumeration of Hermite normal forms.

The rows of a matrix span a superlattice, and two matrices span the same one exactly if they have
the same Hermite normal form:

    a 0 0       a c f is the index, the number of cells in the supercell
    b c 0       0 <= b, d < a
    d e f       0 <= e < c

The vectors from (0, 0, 0) up to (a, c, f) then represent each coset of the superlattice once.

Paper. G. L. W. Hart and R. W. Forcade, "Algorithm for generating derivative structures", Physical
Review B 77 (2008), 224115.
"""

import operator
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from polyzoo.errors import InputError, LimitError, format_value, validate_unmasked
from polyzoo.linalg import compute_determinant, compute_lower_hermite_form
from polyzoo.sites.crystals.cells import Integers
from polyzoo.sites.crystals.periodicity import BULK, Periodicity, is_within_periodic_axes

type Matrix = tuple[tuple[int, ...], ...]

MAX_ENTRY = 1000


def parse_supercell_matrix(value: Any, periodic: Periodicity = BULK) -> Matrix:
    """Parse `2x2x1`, `3,1,0/-1,2,0/0,0,1`, one integer, three, or three rows of three.

    A single integer applies to the `periodic` vectors.
    """
    validate_unmasked(value, "the supercell")
    try:
        numbers = _parse_numbers(value) if isinstance(value, str) else value
        array = np.array(1 if numbers is None else numbers, dtype=object)
        entries = [_to_int(entry) for entry in array.flat]
        if array.shape not in ((), (1,), (3,), (9,), (3, 3)):
            raise ValueError
    except TypeError, ValueError:
        raise InputError(
            "supercell must be three integers such as 2x2x1, or three rows such as"
            f" 3,1,0/-1,2,0/0,0,1, got {format_value(value)}"
        ) from None
    if max(map(abs, entries)) > MAX_ENTRY:
        raise LimitError(
            f"the numbers of a supercell may be at most {MAX_ENTRY:,}, got {format_value(value)}"
        )
    if len(entries) == 1 and any(periodic):
        entries = [entries[0] if is_periodic else 1 for is_periodic in periodic]
    square = np.reshape(entries, (3, 3)) if len(entries) == 9 else np.eye(3, dtype=int) * entries
    matrix = tuple(map(tuple, square.tolist()))
    if not compute_determinant(matrix):
        raise InputError(f"the supercell {format_matrix(matrix)} is flat: its determinant is 0")
    return matrix


def _parse_numbers(text: str) -> list[Any]:
    separator = r"\s*[x\N{MULTIPLICATION SIGN}*,]\s*|\s+"
    rows = [re.split(separator, row.strip()) for row in re.split("[/;]", text.lower())]
    numbers = [[int(word) for word in row] for row in rows]
    return numbers[0] if len(numbers) == 1 else numbers


def _to_int(entry: Any) -> int:
    """Accept integral floats too, which other libraries often use for matrices."""
    if isinstance(entry, float) and entry.is_integer():
        return int(entry)
    return operator.index(entry)


def format_matrix(matrix: Matrix) -> str:
    """Return `matrix` in the syntax of `--supercell`."""
    if all(matrix[i][j] == 0 for i in range(3) for j in range(3) if i != j):
        return "x".join(str(matrix[i][i]) for i in range(3))
    return "/".join(",".join(map(str, row)) for row in matrix)


def list_coset_vectors(form: Matrix) -> Integers:
    """Return one integer vector from each coset of the superlattice `form`, zero first."""
    return np.indices([form[0][0], form[1][1], form[2][2]]).reshape(3, -1).T


def compute_coset_indices(form: Matrix, vectors: Integers) -> Integers:
    """Return the index in `list_coset_vectors` of the coset of each integer vector."""
    (a, _, _), (b, c, _), (d, e, f) = form
    z_quotients, z = np.divmod(vectors[..., 2], f)
    y_quotients, y = np.divmod(vectors[..., 1] - z_quotients * e, c)
    x = (vectors[..., 0] - z_quotients * d - y_quotients * b) % a
    indices: Integers = (x * c + y) * f + z
    return indices


def iter_normal_forms(index: int) -> Iterator[Matrix]:
    """Yield the Hermite normal form of every superlattice with this `index`."""
    divisors = [number for number in range(1, index + 1) if index % number == 0]
    for a, c in product(divisors, repeat=2):
        if index % (a * c) == 0:
            for b, d, e in product(range(a), range(a), range(c)):
                yield (a, 0, 0), (b, c, 0), (d, e, index // (a * c))


def iter_inequivalent_forms(
    index: int, rotations: Integers, periodic: Periodicity = BULK
) -> Iterator[Matrix]:
    """Yield one superlattice with this `index` from each orbit under the group `rotations`."""
    # A lattice is invariant under inversion, so a rotation and its negative act identically.
    proper = {
        (matrix * compute_determinant(matrix.tolist())).tobytes(): matrix for matrix in rotations
    }
    distinct_rotations = np.array(list(proper.values()))
    seen: set[Matrix] = set()
    for form in iter_normal_forms(index):
        if form not in seen and is_within_periodic_axes(form, periodic):
            seen.update(
                map(compute_lower_hermite_form, (np.array(form) @ distinct_rotations).tolist())
            )
            yield form
