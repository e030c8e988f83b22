"""Linear algebra on tuples, against NumPy and known values."""

import numpy as np
import pytest

from polyzoo import linalg

MATRIX = ((2, 1, 0), (1, 3, 1), (0, 1, 4))
SHEAR = ((1, 2, 0), (0, 1, 0), (0, -1, 1))


def test_vector_arithmetic():
    a, b = (1, 2, 2), (3, 0, 4)
    assert linalg.add_vectors(a, b) == linalg.sum_vectors([a, b]) == (4, 2, 6)
    assert linalg.subtract_vectors(a, b) == (-2, 2, -2)
    assert linalg.dot_product(a, b) == linalg.dot_product_3d(a, b) == 11
    assert linalg.cross_product(a, b) == (8, 2, -6)
    assert linalg.compute_centroid([a, b]) == (2, 1, 3)
    assert linalg.normalize_vector(b) == pytest.approx((0.6, 0, 0.8))


def test_products_and_inverse_agree_with_numpy():
    expected = np.array(MATRIX) @ SHEAR
    assert np.array_equal(linalg.multiply_matrices(MATRIX, SHEAR), expected)
    assert np.array_equal(linalg.build_right_multiplier(SHEAR)(MATRIX), expected)
    assert linalg.transform_vector(SHEAR, (1, 2, 3)) == (5, 2, 1)
    assert np.allclose(linalg.invert_matrix(SHEAR), np.linalg.inv(SHEAR))


def test_determinant_has_the_type_of_the_entries():
    for entry_type in (float, int):
        determinant = linalg.compute_determinant(np.array(MATRIX, entry_type).tolist())
        assert (determinant, type(determinant)) == (18, entry_type)


def test_exact_solution_has_a_common_denominator():
    assert linalg.solve_exactly([(2, 1, 1), (1, 3, 0)]) == ([(3,), (-1,)], 5)


def test_hermite_basis_depends_only_on_the_lattice():
    assert linalg.compute_hermite_basis([(2, 0), (1, 1), (0, 0), (3, -1)]) == ((1, 1), (0, 2))
    sheared = linalg.multiply_matrices(SHEAR, MATRIX)
    assert linalg.compute_hermite_basis(sheared) == linalg.compute_hermite_basis(MATRIX)
    assert linalg.compute_lower_hermite_form(sheared) == linalg.compute_lower_hermite_form(MATRIX)
