"""Exact distributions, and a chi-square test of samples against them."""

import math
from collections import Counter

import random_lattices

import polyzoo as pz

# Fixed shapes of 28 cells on square, by their number of holes, from an independent program.
HOLES_AT_28 = {
    0: 816822217132804,
    1: 339383743192897,
    2: 64221974872418,
    3: 7149809298384,
    4: 491304746849,
    5: 19282220303,
    6: 338857832,
    7: 1505202,
    8: 284,
}
# Fixed shapes of 20 cells, by whether they have a hole: OEIS A006724, and A001168 minus that.
HOLED_AT_20 = {False: 18155586993, True: 22964779660 - 18155586993}

MIN_EXPECTED_COUNT = 5  # rarer values are pooled
# A uniform sampler exceeds this absolute z-score about once in 16,000 seeds.
MAX_Z_SCORE = 4


def compute_z_score(values, weights):
    """Return Pearson's statistic as a z-score, by the Wilson-Hilferty cube-root transform."""
    observed = Counter(values)
    assert set(observed) <= set(weights)
    scale = observed.total() / sum(weights.values())
    bins = [[0, 0]]
    for value in sorted(weights, key=weights.get):
        if bins[-1][1] >= MIN_EXPECTED_COUNT:
            bins.append([0, 0])
        bins[-1][0] += observed[value]
        bins[-1][1] += weights[value] * scale
    degrees_of_freedom = len(bins) - 1
    statistic = sum((actual - expected) ** 2 / expected for actual, expected in bins)
    variance = 2 / (9 * degrees_of_freedom)
    return ((statistic / degrees_of_freedom) ** (1 / 3) - 1 + variance) / math.sqrt(variance)


def assert_distribution(values, weights):
    assert abs(compute_z_score(values, weights)) < MAX_Z_SCORE


def assert_uniform(shapes, family):
    assert_distribution(shapes, dict.fromkeys(family, 1))


def load_lattice(name, directory):
    """Load a catalog lattice, or a random one by generator and arguments, as in `network 3 2`."""
    generator_name, *arguments = name.split()
    if not arguments:
        return pz.Lattice.load(name)
    description = getattr(random_lattices, f"generate_{generator_name}")(*map(int, arguments))
    return pz.Lattice.load(random_lattices.save_lattice(description, directory))


def find_min_size(lattice, kind, min_class_count):
    """Return the smallest size >= 3 with at least `min_class_count` classes."""
    size = 3
    while pz.Polyforms(lattice, size, kind).count() < min_class_count:
        size += 1
    return size
