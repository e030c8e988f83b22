"""Ewald sums, against Madelung constants."""

import math

import numpy as np
import pytest

from polyzoo.sites.crystals import cells, ewald

FCC = np.array([[0, 0.5, 0.5], [0.5, 0, 0.5], [0.5, 0.5, 0]])
SKEW = np.array([[1, 0, 0], [7, 1, 0], [-3, 11, 1]])


def compute_energy(cell, positions, charges):
    positions = np.array(positions, float)
    return charges @ ewald.compute_interactions(cell, positions, positions) @ charges / 2


@pytest.mark.parametrize(
    ("cell", "anion", "distance", "constant"),
    [
        (FCC, 0.5, 0.5, 1.747564594633),  # rock salt
        (np.eye(3), 0.5, math.sqrt(3) / 2, 1.762674773071),  # cesium chloride
        (FCC, 0.25, math.sqrt(3) / 4, 1.638055053389),  # zinc blende
    ],
)
@pytest.mark.parametrize("basis_change", [np.eye(3), SKEW])
def test_madelung_constants(cell, anion, distance, constant, basis_change):
    positions = [[0, 0, 0], [anion] * 3] @ np.linalg.inv(basis_change)
    actual = compute_energy(5 * basis_change @ cell, positions, np.array([1, -1]))
    assert -actual * 5 * distance == pytest.approx(constant, abs=1e-9)


def test_single_charge_has_a_uniform_background():
    assert -2 * compute_energy(np.eye(3), [[0, 0, 0]], np.ones(1)) == pytest.approx(
        2.837297479, abs=1e-8
    )


def test_elongated_supercell_has_the_energy_of_its_unit_cells():
    positions = [[x, x, (z + x) / 30] for z in range(30) for x in (0, 0.5)]
    actual = compute_energy(np.diag([1.0, 1, 30]), positions, np.tile([1, -1], 30))
    assert -actual / 30 * math.sqrt(3) / 2 == pytest.approx(1.762674773071, abs=1e-9)


def test_pairs_within_cutoff_match_brute_force():
    rng = np.random.default_rng(2)
    for _ in range(5):
        cell, positions = 3 * np.eye(3) + rng.normal(size=(3, 3)), rng.random((4, 3))
        shifts = cells.list_integer_vectors([7, 7, 7])
        vectors = (positions - positions[:, None])[:, :, None] + shifts
        distances = np.linalg.norm(vectors @ cell, axis=-1)
        actual = np.concatenate(
            [d for *_, d in cells.find_pairs_within(cell, positions, positions, 4)]
        )
        assert np.sort(actual) == pytest.approx(np.sort(distances[distances <= 4]))
