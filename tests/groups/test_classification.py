from collections import Counter

import numpy as np
import pytest
from colorings import naive_colorings as naive
from colorings.coloring_strategies import small_groups, wide_groups
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import polyzoo as pz
from polyzoo.groups import classification

with_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
RING = pz.Group.load("necklace:4")


def build_row_strategy(generators, colors):
    """Return a strategy for rows of one color, with other colors on some or all sites."""
    sites = range(len(generators[0]))
    changes = st.dictionaries(st.sampled_from(sites), st.sampled_from(colors))
    return changes.map(lambda changed: tuple(changed.get(site, colors[0]) for site in sites))


@with_fixtures
@given(small_groups() | wide_groups(), st.data())
def test_classes_match_brute_force(kernel_build, generators, data):
    colors = data.draw(
        st.sampled_from([[2, 1], [0, 1, 2, 3], [-5, 2**40, 10, 9], ["b", "B", "ab"]])
    )
    rows = data.draw(st.lists(build_row_strategy(generators, colors), min_size=1, max_size=6))
    group, elements = pz.Group.from_generators(generators), naive.generate_group(generators)
    rows += [naive.apply_permutation(row, generators[-1]) for row in rows]
    expected = [naive.find_representative(row, elements) for row in rows]
    assert group.canonical(rows) == expected
    assert list(map(tuple, group.canonical(np.array(rows)).tolist())) == expected
    classes, class_sizes = group.classify(rows), Counter(expected)
    assert (classes.representatives, classes.counts) == (
        list(class_sizes),
        list(class_sizes.values()),
    )
    assert [classes.representatives[label] for label in classes.labels] == expected


@given(small_groups() | wide_groups(), st.data())
def test_the_symmetry_between_two_colorings(generators, data):
    group, elements = pz.Group.from_generators(generators), naive.generate_group(generators)
    a, other = (data.draw(build_row_strategy(generators, [1, 2, 3])) for _ in range(2))
    b = naive.apply_permutation(a, data.draw(st.sampled_from(sorted(elements))))
    symmetry = group.symmetry_between(a, b)
    assert symmetry in elements
    assert naive.apply_permutation(a, symmetry) == b
    assert (group.symmetry_between(a, other) is None) == (
        other not in naive.compute_orbit(a, elements)
    )


def test_representatives_are_permanent():
    dice = [[1, 1, 1, 1, 1, 2], [5, 3, 6, 2, 1, 4], [3, 3, 2, 2, 1, 1], [2, 3, 2, 3, 3, 2]]
    expected = [(2, 1, 1, 1, 1, 1), (1, 2, 3, 6, 4, 5), (1, 1, 2, 2, 3, 3), (2, 2, 2, 3, 3, 3)]
    assert pz.Group.load("d6").canonical(dice) == expected


@pytest.mark.parametrize("dtype", ["u1", "i1", ">i4", "i8", "u8", "?", "U3", "S2", object])
def test_array_dtype_is_preserved(dtype):
    rows = np.array([[0, 1, 1, 0], [1, 0, 1, 1]]).astype(dtype)
    for input_rows in (rows, np.asfortranarray(rows), np.repeat(rows, 2, axis=1)[:, ::2]):
        result = RING.canonical(input_rows)
        assert result.dtype == rows.dtype
        assert np.array_equal(result, np.array([[0, 0, 1, 1], [0, 1, 1, 1]]).astype(dtype))


def test_single_coloring_returns_a_single_representative():
    assert RING.canonical([2, 2, 1, 2]) == (1, 2, 2, 2)
    assert RING.canonical("baab") == ("a", "a", "b", "b")
    assert RING.canonical(np.array([2, 2, 1, 2])).tolist() == [1, 2, 2, 2]
    assert RING.canonical(list(np.array([[2, 2, 1, 2]]))) == [(1, 2, 2, 2)]


def test_integers_sort_by_value_and_before_strings():
    assert RING.canonical(["1", 10**30, 10, 9]) == (9, "1", 10**30, 10)


def test_empty_input_has_no_classes():
    assert RING.classify([]) == pz.Classes([], [], [])
    assert len(RING.classify(np.empty((0, 4), int))) == 0
    assert RING.canonical(np.empty((0, 4), int)).shape == (0, 4)


def test_many_blocks_on_threads(monkeypatch):
    dice, die = np.random.default_rng(0).integers(1, 7, (100_000, 6)), pz.Group.load("d6")
    expected = die.classify(dice, jobs=1)
    monkeypatch.setattr(classification, "BLOCK_ENTRIES", 600)
    actual = die.classify(dice, jobs=2)
    assert np.array_equal(actual.representatives, expected.representatives)
    assert np.array_equal(actual.labels, expected.labels)
    assert actual.counts.sum() == len(dice)


@pytest.mark.parametrize(
    ("colorings", "message"),
    [
        ([[1, 2, 3, 4], [1, 2, 3]], "row 1 must have 4 colors, got 3"),
        (np.zeros((2, 3), int), r"shape \(2, 3\)"),
        (np.zeros((2, 4)), "got float64"),
        ([[1, 1.0, 3, 4]], "got 1.0"),
        ([[1, None, 3, 4]], "got None"),
        ([[1, [2], 3, 4]], r"got \[2\]"),
        ([{1, 2, 3, 4}], "must be an ordered sequence"),
        (["abab", "aabb"], "list of lists"),
        (7, "sequence of colors"),
    ],
)
def test_invalid_colorings(colorings, message):
    with pytest.raises(pz.InputError, match=message):
        RING.classify(colorings)


@pytest.mark.parametrize("dtype", ["u1", "i1", ">i4", "i8", "?"])
@pytest.mark.parametrize("colors", [[0, 1], [1, 2, 4], [-1, 0, 1]])
def test_many_rows_of_few_colors_match_brute_force(monkeypatch, dtype, colors):
    """These rows use the direct-address table, unless a color is negative or large."""
    monkeypatch.setattr(classification, "BLOCK_ENTRIES", 4 * 101)
    rows = np.random.default_rng(1).choice(colors, (700, 4)).astype(dtype)
    elements = RING.permutations().tolist()
    expected = [naive.find_representative(tuple(row), elements) for row in rows.tolist()]
    classes, class_sizes = RING.classify(rows), Counter(expected)
    assert classes.representatives.dtype == rows.dtype
    representatives = list(map(tuple, classes.representatives.tolist()))
    assert (representatives, classes.counts.tolist()) == (
        list(class_sizes),
        list(class_sizes.values()),
    )
    assert [representatives[label] for label in classes.labels] == expected
