"""Accumulated properties, compared with Redelmeier enumeration, which tests/naive.py checks."""

import random

import pytest
from oracle import CATALOG
from polyforms.engines.helpers import (
    PLANAR_LATTICES,
    count_with_engine,
    find_size_with_count,
    load_test_lattice,
)
from random_lattices import SAMPLES

import polyzoo as pz
from polyzoo.lattices.rings import compute_faces
from polyzoo.polyforms.engines.transfer_matrix import plane_terms

SUMS = ("holes", "bonds", "cycles", "perimeter", "site-perimeter")


@pytest.fixture(autouse=True)
def zero_thresholds(monkeypatch):
    """Use the transfer matrix for symmetric shapes too, even at these small sizes."""
    monkeypatch.setattr(plane_terms, "MIN_SHAPES_VS_GROWTH", 0)
    monkeypatch.setattr(plane_terms, "MIN_SHAPES_VS_ENUMERATION", 0)
    monkeypatch.setattr(plane_terms, "MIN_SHAPES_VS_RING_CLOSURE", 0)


@pytest.fixture(params=[*PLANAR_LATTICES, *(name for name in SAMPLES if name not in CATALOG)])
def lattice(request, tmp_path):
    lattice = load_test_lattice(request.param, tmp_path)
    if lattice.dimension != 2:
        pytest.skip("the lattice is not two-dimensional")
    return lattice


def list_measurable(lattice):
    return [name for name in SUMS if name != "holes" or compute_faces(lattice.pattern)]


def assert_matches_search(lattice, size, is_verification=False, **options):
    expected = count_with_engine(lattice, size, "search", **options)
    assert (
        count_with_engine(lattice, size, "sweep", is_verification=is_verification, **options)
        == expected
    ), options
    return expected


def test_every_property_in_every_kind(lattice):
    size, (first, *others) = find_size_with_count(lattice, 5000, 12), list_measurable(lattice)
    assert_matches_search(lattice, size, by=(first, *others[-3:]))
    assert_matches_search(lattice, size - 1, is_verification=True, by=("bonds", "max-degree"))


def test_limits_prune_no_matching_shape(lattice):
    """Each limit is a value that some shape has, and a low one, where pruning is tightest."""
    size, rng = find_size_with_count(lattice, 20_000, 12), random.Random(str(lattice))
    for name in rng.sample([*list_measurable(lattice), "max-degree"], 2):
        values = sorted(pz.counts(lattice, size, "fixed", by=name, engine="search")[size])
        assert assert_matches_search(lattice, size, where={name: f"..{rng.choice(values[:2])}"})


@pytest.mark.parametrize("is_verification", [False, True])
def test_the_symmetric_shapes_of_twice_the_size(lattice, is_verification):
    """Half turns and mirrors, at sizes where pruning takes effect."""
    if len(lattice.symmetries) == 1:
        pytest.skip("no shape is symmetric")
    size = 2 * find_size_with_count(lattice, 1500, 9) - is_verification
    options = {"where": {"order": "2.."}, "by": "symmetry", "kinds": ["free"]}
    expected = count_with_engine(lattice, size, "growth", **options)
    assert (
        count_with_engine(lattice, size, "sweep", is_verification=is_verification, **options)
        == expected
    )


@pytest.mark.parametrize(("name", "size"), [("square", 13), ("hex", 10), ("triangle", 16)])
def test_holes_that_are_open_only_at_a_corner(name, size, kernel_build):
    actual = assert_matches_search(name, size, by="holes")
    assert ("free", size, (2,)) in actual
    for max_holes in (0, 1):
        assert_matches_search(name, size, where={"holes": f"..{max_holes}"})


def test_holes_at_dead_ends(tmp_path):
    path = tmp_path / "pegs.toml"
    path.write_text(
        "basis = [[1, 0], [0, 1]]\nsites = [[0, 0], [0.3, 0.2]]\n"
        "bonds = [[0, 0, [1, 0]], [0, 0, [0, 1]], [0, 1, [0, 0]]]\n"
    )
    assert ("fixed", 2, (2,)) in assert_matches_search(path, 9, by="holes")
    assert_matches_search(path, 9, where={"holes": "..1"})


@pytest.mark.parametrize(
    "options",
    [
        {"by": ("symmetry", "holes"), "where": {"cycles": "..1"}},
        {"by": ("perimeter", "chiral"), "where": {"max-degree": "2,4", "holes": "1.."}},
        {"where": {"cycles": 0, "max-degree": "..2"}, "total": True},
    ],
)
def test_conditions_combined_with_grouping(options, kernel_build):
    assert assert_matches_search("square", 12, **options)
