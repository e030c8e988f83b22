"""Supercell matrices and their normal forms."""

import numpy as np
import pytest

import polyzoo as pz
from polyzoo.linalg import compute_lower_hermite_form
from polyzoo.sites.crystals import matrices


@pytest.mark.parametrize(
    "value",
    [
        *("2x2x1", "2X2X1", "2 2 1", "2,2,1", "2 \N{MULTIPLICATION SIGN} 2 x 1"),
        *("2,0,0/0,2,0/0,0,1", "2 0 0; 0 2 0; 0 0 1", "2 0 0 0 2 0 0 0 1"),
        *((2, 2, 1), np.diag([2, 2, 1]), np.diag([2.0, 2.0, 1.0])),
    ],
)
def test_supercell_notations(value):
    assert matrices.parse_supercell_matrix(value) == ((2, 0, 0), (0, 2, 0), (0, 0, 1))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("2x2", "three integers"),
        ("", "three integers"),
        ("2x2x1.5", "three integers"),
        ([2, 2, 1.5], "three integers"),
        ("1,0,0/0,1/0,0,1", "three integers"),
        ("2x0x1", "2x0x1 is flat"),
        ("1,1,0/2,2,0/0,0,1", "is flat"),
        ("1x1x99999999999999999999", "at most 1,000"),
    ],
)
def test_invalid_supercells(value, message):
    with pytest.raises(pz.InputError, match=message):
        matrices.parse_supercell_matrix(value)


def test_superlattice_counts_match_oeis_a001001():
    counts = [len(set(matrices.iter_normal_forms(index))) for index in range(1, 9)]
    assert counts == [1, 7, 13, 35, 31, 91, 57, 155]


def test_normal_form_spans_the_same_lattice_and_indexes_its_cosets():
    rng = np.random.default_rng(1)
    for matrix in rng.integers(-3, 4, (60, 3, 3)):
        index = abs(round(np.linalg.det(matrix)))
        if index:
            form = compute_lower_hermite_form(matrix.tolist())
            assert form in set(matrices.iter_normal_forms(index))
            vectors = matrices.list_coset_vectors(form) + rng.integers(-9, 9, (index, 3)) @ matrix
            assert matrices.compute_coset_indices(form, vectors).tolist() == list(range(index))
