"""Sampling by index into a listing."""

import pytest
from polyforms.sampling import distributions

import polyzoo as pz
from polyzoo.execution import Runner
from polyzoo.polyforms.sampling.by_index import ListingSampler
from polyzoo.polyforms.shape_filter import ShapeFilter


@pytest.mark.parametrize(
    ("lattice", "size", "kind", "box", "where"),
    [
        ("square", 11, "fixed", None, None),
        ("kite", range(2, 8), "free", None, {"holes": 0}),
        ("cube", range(6, 8), "one-sided", "2x3x3", None),
        ("square", 13, "free", None, {"order": "2.."}),
    ],
)
def test_the_indices_are_those_of_the_listing(lattice, size, kind, box, where):
    shapes = list(pz.Polyforms(lattice, size, kind, box=box, where=where))
    sampler = ListingSampler(ShapeFilter.from_arguments(lattice, size, kind, box, where), Runner(2))
    assert sampler.count_within_budget(1e9)
    assert len(sampler.units) > 1
    assert sampler.start_indices[-1] == len(shapes)
    assert sampler.get_shapes_at(range(len(shapes))[::-1]) == shapes[::-1]


def test_listing_over_its_budget_is_abandoned():
    sampler = ListingSampler(ShapeFilter.from_arguments("square", 30, "free"), Runner(1))
    sampler.min_work = 0
    assert not sampler.count_within_budget(1e6)


@pytest.mark.parametrize("kind", ["free", "one-sided", "fixed"])
@pytest.mark.parametrize("name", ["square", "cube", "network 1 2"])
def test_draws_are_uniform(name, kind, tmp_path):
    family = pz.Polyforms(distributions.load_lattice(name, tmp_path), 5, kind)
    sample = family.sample(10 * family.count(), seed=1, repeats=True)
    assert sample.method == "listing"
    distributions.assert_uniform(sample, family)


def test_distinct_draws_are_uniform_and_in_random_order():
    family = pz.Polyforms("square", 4)
    pairs = [tuple(family.sample(2, seed, jobs=1)) for seed in range(200)]
    distributions.assert_uniform(pairs, [(a, b) for a in family for b in family if a != b])
