"""Samples of colorings, tested against exact distributions from brute force."""

import math
from collections import Counter

import pytest
from colorings import naive_colorings as naive
from colorings.random_problems import build_random_problem

import polyzoo as pz
from polyzoo.colorings import sampling
from polyzoo.colorings.engines.burnside import stabilizers

DRAW_COUNT = 600
MAX_Z_SCORE = 4  # an unbiased sampler exceeds this about once in 30,000 tests


def compute_z_score(sample, weights):
    """Return Pearson's chi-square as a z-score (Wilson-Hilferty). Rare outcomes are pooled."""
    assert set(sample) <= set(weights)
    observed_counts, total = Counter(sample), sum(weights.values())
    bins = [[0, 0.0]]
    for outcome in sorted(weights, key=weights.get):
        if bins[-1][1] >= 10:
            bins.append([0, 0.0])
        bins[-1][0] += observed_counts[outcome]
        bins[-1][1] += len(sample) * weights[outcome] / total
    if bins[-1][1] < 10:
        last = bins.pop()
        bins[-1] = [a + b for a, b in zip(bins[-1], last, strict=True)]
    degrees_of_freedom = max(1, len(bins) - 1)
    statistic = sum((observed - expected) ** 2 / expected for observed, expected in bins)
    variance = 2 / (9 * degrees_of_freedom)
    return ((statistic / degrees_of_freedom) ** (1 / 3) - 1 + variance) / math.sqrt(variance)


def compute_multiplicities(family):
    return {row: family.multiplicity(row) for row in family}


def test_z_score_detects_the_bias_of_weighted_sampling():
    family = pz.Colorings("d6", colors=2)
    weighted = family.sample(DRAW_COUNT, 1, repeats=True, weighted=True)
    assert compute_z_score(weighted, dict.fromkeys(family, 1)) > 2 * MAX_Z_SCORE


@pytest.mark.parametrize("seed", range(60))
def test_random_options_have_the_exact_distribution(monkeypatch, seed):
    """Seeds alternate: draws only, the transfer matrix without subgroups, and enumeration."""
    family, reference = build_random_problem(seed)
    if seed % 3 == 1:
        monkeypatch.setattr(sampling, "MIN_TRIAL_SUCCESSES", math.inf)
        monkeypatch.setattr(stabilizers, "can_count_by_order", lambda _: False)
    monkeypatch.setattr(sampling, "REJECTIONS_BEFORE_ENUMERATION", 1 if seed % 3 == 2 else 5000)
    if not reference.classes:
        with pytest.warns(pz.PolyzooWarning, match="is empty"):
            assert family.sample(1, seed, jobs=1) == []
        return
    for weighted in (False, True):
        weights = {row: size if weighted else 1 for row, (size, _) in reference.classes.items()}
        sample = family.sample(DRAW_COUNT, seed, repeats=True, weighted=weighted, jobs=1)
        assert len(sample) == DRAW_COUNT
        assert compute_z_score(sample, weights) < MAX_Z_SCORE
        full_sample = family.sample(len(weights), seed, weighted=weighted, jobs=1)
        assert sorted(full_sample) == sorted(weights)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"content": [4, 2, 2]},
        {"content": [2, 2, 2, 2], "interchangeable": True},
        {"colors": 4, "interchangeable": True, "avoid": "same"},
        {"content": [6, 1, 1], "avoid": [(2, 3)]},
        {"colors": 2, "where": {"order": "2.."}},
    ],
)
@pytest.mark.parametrize("has_subgroups", [False, True])
def test_a_group_in_which_most_classes_are_symmetric(monkeypatch, options, weighted, has_subgroups):
    if not has_subgroups:
        monkeypatch.setattr(sampling, "MIN_TRIAL_SUCCESSES", math.inf)
        monkeypatch.setattr(stabilizers, "can_count_by_order", lambda _: False)
    monkeypatch.setattr(sampling, "REJECTIONS_BEFORE_ENUMERATION", math.inf)
    family = pz.Colorings(pz.Group.load("cube:vertices", "full"), **options)
    weights = compute_multiplicities(family) if weighted else dict.fromkeys(family, 1)
    assert (
        compute_z_score(family.sample(1000, 1, repeats=True, weighted=weighted), weights)
        < MAX_Z_SCORE
    )


@pytest.mark.parametrize("ratio", [0, 100])
def test_weighted_sampling_without_replacement_is_sequential(monkeypatch, ratio):
    """The second class is drawn in proportion to its multiplicity among the remaining classes."""
    monkeypatch.setattr(sampling, "ENUMERATION_RATIO", ratio)
    monkeypatch.setattr(sampling, "REJECTIONS_BEFORE_ENUMERATION", 1)
    family = pz.Colorings("necklace:4", colors=2)
    size = compute_multiplicities(family)
    weights = {(a, b): size[a] * size[b] / (16 - size[a]) for a in size for b in size if a != b}
    pairs = [tuple(family.sample(2, seed, weighted=True, jobs=1)) for seed in range(DRAW_COUNT)]
    assert compute_z_score(pairs, weights) < MAX_Z_SCORE


def test_sample_of_a_large_family_matches_its_inventory():
    family = pz.Colorings("truncated-icosahedron:vertices", colors=2, where={"order": "2.."})
    sample = family.sample(DRAW_COUNT, 1, repeats=True)
    weights = {
        content[0]: classes for content, classes in family.inventory(engine="formula").items()
    }
    assert compute_z_score([row.count(1) for row in sample], weights) < MAX_Z_SCORE
    symmetries = set(map(tuple, family.group.permutations().tolist()))
    assert naive.find_representative(sample[0], symmetries) == sample[0]


def test_proper_colorings_are_sampled_where_rejection_is_infeasible():
    for row in pz.Colorings("board:7x7", colors=4, avoid="same").sample(20, 1):
        assert all(row[i] != row[i + 7] for i in range(42))
        assert all(row[i] != row[i + 1] for i in range(48) if i % 7 < 6)


@pytest.mark.parametrize("options", [{}, {"where": {"order": 12}, "interchangeable": True}])
def test_sample_depends_only_on_the_seed(options):
    family = pz.Colorings(pz.Group.load("d12", "full"), colors=3, **options)
    assert family.sample(2, 7, jobs=1) == family.sample(2, 7, jobs=3)
    assert len({tuple(family.sample(2, seed, jobs=1)) for seed in range(5)}) > 1
