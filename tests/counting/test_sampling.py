"""Reservoir sampling, rejection sampling, and the arguments of `sample`."""

from collections import Counter
from itertools import cycle, permutations, product

import pytest

import polyzoo as pz
from polyzoo.counting.sampling import (
    MAX_SAMPLE,
    SampleRequest,
    sample_by_rejection,
    sample_by_reservoir,
)


@pytest.mark.parametrize(
    ("repeats", "sequences", "critical_value"),
    [
        (False, list(permutations(range(4), 2)), 31.3),
        (True, list(product(range(4), repeat=2)), 37.7),
    ],
)
def test_reservoir_sampling_is_uniform(repeats, sequences, critical_value):
    """A chi-squared test at the significance level 0.001."""
    seeds = range(100 * len(sequences))
    histogram = Counter(
        tuple(sample_by_reservoir(range(4), SampleRequest(2, seed, repeats))) for seed in seeds
    )
    assert set(histogram) == set(sequences)
    assert sum((frequency - 100) ** 2 / 100 for frequency in histogram.values()) < critical_value


def test_draws_are_distinct_unless_they_may_repeat():
    assert sample_by_rejection(cycle("aabac"), SampleRequest(3, 0, False)) == list("abc")
    assert sample_by_rejection(cycle("aabac"), SampleRequest(3, 0, True)) == list("aab")


def test_rejection_sampling_reports_each_rejection_and_stops_on_request():
    calls = []

    def should_stop(draw_count, accepted_count):
        calls.append((draw_count, accepted_count))
        return len(calls) == 3

    candidates = ["a", None, "B", "c", "a", "d"]
    sample = sample_by_rejection(candidates, SampleRequest(3, 0, False), str.islower, should_stop)
    assert sample == ["a", "c"]
    assert calls == [(2, 1), (3, 1), (5, 2)]


def test_a_small_family_is_returned_in_full_with_a_warning():
    family = pz.Colorings("necklace:4", colors=2)
    with pytest.warns(pz.PolyzooWarning, match="fewer than 7 classes, so the sample has all 6"):
        assert sorted(family.sample(7)) == sorted(family)
    assert len(family.sample(7, repeats=True)) == 7
    assert family.sample(0) == []


@pytest.mark.parametrize("arguments", [(-1, 1), (1.5, 1), (1, -1), (1, "one"), (MAX_SAMPLE + 1, 1)])
def test_an_invalid_size_or_seed_is_rejected(arguments):
    with pytest.raises(pz.InputError):
        pz.Colorings("necklace:4", colors=2).sample(*arguments)
