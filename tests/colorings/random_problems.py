"""Seeded random families with any combination of options, each with a brute-force reference."""

import math
import warnings
from collections import Counter
from itertools import combinations
from random import Random

from colorings import naive_colorings as naive
from colorings.naive_specs import NaiveColoringSpec

import polyzoo as pz

GROUP_NAMES = [
    "necklace:6",
    "necklace:8",
    "board:3x2",
    "cube:faces",
    "cube:vertices",
    "prism3:vertices",
]
MAX_COLORINGS = 800


def build_random_group(random):
    if random.random() < 0.6:
        return pz.Group.load(random.choice(GROUP_NAMES), random.choice(["rotations", "full"]))
    site_count = random.randint(1, 7)
    split = random.randint(max(0, site_count - 4), min(site_count, 4))
    halves = range(split), range(split, site_count)
    return pz.Group.from_generators(
        [site for half in halves for site in random.sample(half, len(half))]
        for _ in range(random.randint(1, 2))
    )


def build_random_sets(random, group, symmetries):
    """Return sets that are unions of the cycles of one symmetry, so that some symmetry remains."""
    if random.random() < 0.4:
        parts = [list(range(group.sites))]
    else:
        powers = naive.generate_group([random.choice(symmetries)])
        labels = [random.choice([0, 0, 0, 1, 1, 1, 2, None]) for _ in range(group.sites)]
        labels[0] = 0
        set_indices = [labels[min(power[site] for power in powers)] for site in range(group.sites)]
        parts = [[site for site in range(group.sites) if set_indices[site] == i] for i in range(3)]
    shared = random.sample("abcd", random.randint(2, 4))
    sets = []
    for sites in sorted(filter(None, parts)):
        colors = shared if random.random() < 0.6 else random.sample("abcd", random.randint(1, 3))
        if random.random() < 0.5:
            assignment = (
                colors * len(sites) if random.random() < 0.5 else random.choices(colors, k=20)
            )
            counts = Counter(assignment[: len(sites)])
            colors = {color: counts[color] for color in colors}
        sets.append((sites, colors))
    return sets


def find_pairs_within(group, sites, reach):
    layout = group.layout
    corners = [[layout.points[i] for i in site] for site in layout.sites]
    centers = [[sum(axis) / len(axis) for axis in zip(*points, strict=True)] for points in corners]
    return [(a, b) for a, b in combinations(sites, 2) if math.dist(centers[a], centers[b]) <= reach]


def build_random_problem(seed):
    """Return a family and its brute-force reference."""
    random = Random(seed)
    while True:
        group = build_random_group(random)
        symmetries = list(map(tuple, group.permutations().tolist()))
        sets = build_random_sets(random, group, symmetries)
        if math.prod(len(colors) ** len(sites) for sites, colors in sets) <= MAX_COLORINGS:
            break
    reference = NaiveColoringSpec(set(symmetries), sets, interchangeable=random.random() < 0.4)
    keywords = {"interchangeable": reference.interchangeable}
    for sites, colors in sets:
        keyword = "colors" if isinstance(colors, list) else "content"
        keywords.setdefault(keyword, {})["+".join(str(site + 1) for site in sites)] = colors
    if group.layout and random.random() < 0.5:
        reach = random.choice([1.01, 1.23, 1.57, 2.01])
        reference.neighbors = find_pairs_within(group, reference.sites, reach)
        reference.avoid = ["same"]
        if not reference.interchangeable and random.random() < 0.7:
            pair_count = random.randint(1, 2)
            reference.avoid = [
                tuple(random.choices(reference.colors, k=2)) for _ in range(pair_count)
            ]
        keywords |= {"avoid": reference.avoid, "reach": reach}
    if random.random() < 0.4:
        spans = {"1": [1], "2": [2], "..2": [1, 2], "2..": range(2, 999), "3..": range(3, 999)}
        span = random.choice(list(spans))
        keywords["where"], reference.orders = {"order": span}, set(spans[span])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "no two colored sites are neighbors")
        return pz.Colorings(group, **keywords), reference
