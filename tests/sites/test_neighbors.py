"""Pairs of neighboring sites."""

import math
from itertools import combinations_with_replacement, product
from random import Random

import pytest

import polyzoo as pz
from polyzoo.sites.neighbors import find_neighbor_pairs


def find_pairs(group, reach=None):
    return find_neighbor_pairs(group, range(group.sites), group._symmetries.generators, reach)


@pytest.mark.parametrize(
    ("name", "reach", "pairs"),
    [
        ("truncated-icosahedron:faces", None, 90),
        ("truncated-icosahedron:vertices", None, 90),
        ("prism7:faces", None, 21),
        ("cube:edges", None, 24),
        ("board:4x3", None, 17),
        ("board:4x3", 1.5, 29),
        ("board:4x3", 1e300, 66),
        ("torus:4x3", None, 24),
        ("torus:4x4", math.sqrt(2), 64),
        ("torus:5x1", None, 10),  # each cell also touches itself
        ("necklace:1", None, 0),
        ("necklace:2", None, 1),
        ("necklace:7", None, 7),
        ("polygon:4x2", None, 8),
        ("polygon:4x2", 0.6, 4),  # only around the corners
    ],
)
def test_named_groups(name, reach, pairs):
    assert len(find_pairs(pz.Group.load(name), reach)) == pairs


@pytest.mark.parametrize("seed", range(5))
def test_skewed_cell_matches_brute_force(seed):
    rng = Random(seed)
    points = [[rng.uniform(0, 2) for _ in range(3)] for _ in range(4)]
    group = pz.Group.from_points(points, "ABCD")
    group._periods = [(2, 0, 0), (rng.uniform(1, 3), 1.5, 0), (rng.random(), 2, 2.5)]
    shifts = [
        [
            sum(n * period[i] for n, period in zip(steps, group._periods, strict=True))
            for i in range(3)
        ]
        for steps in product(range(-5, 6), repeat=3)
    ]
    distances = {
        (a, b): min(
            math.dist(points[a], [x + dx for x, dx in zip(points[b], shift, strict=True)])
            for shift in shifts
            if a != b or any(shift)
        )
        for a, b in combinations_with_replacement(range(4), 2)
    }
    for reach in (None, 1.2, 2.1):
        cutoff = reach or 1.01 * min(distances.values())
        assert find_pairs(group, reach) == {pair for pair, d in distances.items() if d <= cutoff}
