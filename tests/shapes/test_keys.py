"""Permanent definitions: keys, canonical orientations, and the underlying bonds and isometries."""

import hashlib
import json
import re
from pathlib import Path

import pytest
from naive import KINDS
from oracle import CATALOG, check_shape, get_naive_grid
from random_lattices import save_lattice

import polyzoo as pz

LINES = Path(__file__).with_name("pinned.txt").read_text().splitlines()
PINNED = {name: rest for name, *rest in (line.split() for line in LINES if line[0] != "#")}

# The SHA-256 of the sorted keys of all free and one-sided shapes of size 5 in the catalog.
DIGEST = "95a7cfcb10f84ab20d786d6ccca6cdde6b81e11007fdd5bda64504334bcd0340"


@pytest.mark.parametrize("name", CATALOG)
def test_fingerprints(name):
    assert (
        pz.Lattice.load(name).compute_fingerprint()
        == get_naive_grid(name).compute_fingerprint()
        == PINNED[name][0]
    )


@pytest.mark.parametrize("name", CATALOG)
def test_stored_keys(name):
    _, *digits, cells = PINNED[name]
    shape = pz.Shape.from_cells(name, json.loads(cells))
    actual = [shape.canonical(kind).key for kind in ("fixed", "free", "one-sided")]
    assert actual == [f"{name}_{key_digits}" for key_digits in digits]
    assert json.dumps(pz.Shape.parse(actual[0]).cells).replace(" ", "") == cells


def test_stored_listings():
    families = (pz.Polyforms(name, 5, kind) for name in CATALOG for kind in KINDS[:2])
    keys = sorted(shape.key for family in families for shape in family)
    assert all(re.fullmatch("[a-z][a-z0-9-]*_[0-9a-v]+", key) for key in keys)
    assert hashlib.sha256(" ".join(keys).encode()).hexdigest() == DIGEST


def test_stored_key_of_a_supercell(tmp_path):
    """The choice of a primitive cell for a supercell is also permanent."""
    sites = [[0, 0], [0.25, 0.25], [1, 1], [1.25, 1.25]]
    path = save_lattice(
        {"basis": [[2, 0], [0, 2]], "sites": sites, "reach": 1.5}, tmp_path, "pairs"
    )
    lattice = pz.Lattice.load(path)
    assert [lattice.center(cell) for cell in [(1, 0, 0), (0, 1, 1)]] == [(1, 1), (0.25, 2.25)]
    assert (
        lattice.name == f"pairs-{get_naive_grid(lattice).compute_fingerprint()}" == "pairs-dfcda787"
    )


def test_heights_are_rounded_down(tmp_path):
    """Few lattices have fractional heights. This barycentric placement has denominator 5."""
    bonds = [[0, 1, [0, 0]], [0, 1, [-1, 0]], [0, 1, [0, -1]], [0, 1, [-2, 0]], [0, 1, [0, -2]]]
    description = {"basis": [[1, 0], [0, 1]], "sites": [[0, 0], [0.5, 0.5]], "bonds": bonds}
    lattice = pz.Lattice.load(save_lattice(description, tmp_path))
    grid = get_naive_grid(lattice)
    assert (12 * grid.sites * grid.site_positions[0][0]).denominator == 5
    for kind in KINDS:
        assert {shape.cells for shape in pz.Polyforms(lattice, 5, kind)} == set(
            grid.enumerate_classes(5, kind)
        )
    for cells in grid.enumerate_fixed(3):
        check_shape(lattice, cells)


@pytest.mark.parametrize(("name", "size"), [("square", 4), ("triangle", 5), ("snub-square", 2)])
def test_only_digits_of_shapes_are_valid_keys(name, size):
    grid, accepted = get_naive_grid(name), set()
    for number in range(1, 1 << 12):
        if number.bit_count() == size:
            digits = [
                "0123456789abcdefghijklmnopqrstuv"[number >> shift & 31] for shift in (0, 5, 10)
            ]
            try:
                accepted.add(pz.Shape.parse(f"{name}_{''.join(digits).rstrip('0')}").key)
            except pz.InputError:
                continue
    assert accepted == set(map(grid.compute_key, grid.enumerate_fixed(size)))


@pytest.mark.parametrize("key", ["square_0", "square_10", "square_2", "square_w", "square_"])
def test_non_normalized_keys_are_rejected(key):
    with pytest.raises(pz.InputError, match="key"):
        pz.Shape.parse(key, "key")
