import math
import multiprocessing
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import islice, product

import numpy as np
import pytest
from colorings import naive_colorings as naive
from colorings.coloring_strategies import contents, small_groups, wide_groups
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from published import TERMS

import polyzoo as pz
from polyzoo.colorings.engines.orderly import enumeration

with_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def list_rows(family, **options):
    return [
        (tuple(row), multiplicity)
        for rows, multiplicities in family.batches(**options)
        for row, multiplicity in zip(rows.tolist(), multiplicities.tolist(), strict=True)
    ]


def assert_classes_equal(expected, family):
    assert sorted(list_rows(family, jobs=1)) == sorted(expected.items())
    assert family.count() == len(expected)


@with_fixtures
@given(small_groups(), st.integers(1, 3))
def test_any_content_matches_brute_force(kernel_build, generators, colors):
    group = pz.Group.from_generators(generators)
    expected = naive.compute_class_sizes(
        naive.iter_all_colorings(group.sites, colors), naive.generate_group(generators)
    )
    family = pz.Colorings(group, colors=colors)
    assert_classes_equal(expected, family)
    by_content = Counter(tuple(row.count(c + 1) for c in range(colors)) for row in expected)
    assert family.inventory() == by_content


@with_fixtures
@given(small_groups(), st.data())
def test_one_content_matches_brute_force(kernel_build, generators, data):
    content = data.draw(contents(len(generators[0]), max_colors=6))
    expected = naive.compute_class_sizes(
        naive.iter_colorings_with_content(content), naive.generate_group(generators)
    )
    assert_classes_equal(
        expected, pz.Colorings(pz.Group.from_generators(generators), content=content)
    )


@settings(with_fixtures, max_examples=15)
@given(wide_groups(), st.sampled_from([[2], [1, 1]]))
def test_more_sites_than_mask_bits(kernel_build, generators, rare_counts):
    content = [len(generators[0]) - 2, *rare_counts]
    expected = naive.compute_class_sizes(
        naive.iter_colorings_with_content(content), naive.generate_group(generators)
    )
    assert_classes_equal(
        expected, pz.Colorings(pz.Group.from_generators(generators), content=content)
    )


@with_fixtures
@given(small_groups(max_sites=5), st.integers(1, 4), st.integers(1, 200), st.integers(1, 2000))
def test_unit_budgets_do_not_change_the_enumeration(
    monkeypatch, generators, colors, batch_bytes, work
):
    family = pz.Colorings(pz.Group.from_generators(generators), colors=colors)
    expected = list_rows(family, jobs=1)
    with monkeypatch.context() as patch:
        patch.setattr(enumeration, "BATCH_BYTES", batch_bytes)
        patch.setattr(enumeration, "UNIT_WORK_BUDGET", work)
        assert list_rows(family, jobs=1) == expected


def test_order_is_independent_of_the_executor(monkeypatch):
    monkeypatch.setattr(enumeration, "BATCH_BYTES", 2000)
    family = pz.Colorings("cube:edges", content=[4, 5, 3])
    serial = list_rows(family, jobs=1)
    assert list_rows(family, jobs=3) == serial
    assert list(family) == [row for row, _ in serial]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        assert list_rows(family, executor=executor) == serial


def build_fcc_group(size):
    sites = [site for site in product(range(2 * size), repeat=3) if sum(site) % 2 == 0]
    index_by_site = {site: i for i, site in enumerate(sites)}
    isometries = [
        lambda x, y, z: (y, z, x),
        lambda x, y, z: (y, x, z),
        lambda x, y, z: (-x, y, z),
        lambda x, y, z: (x + 1, y + 1, z),
    ]
    return pz.Group.from_generators(
        [index_by_site[tuple(v % (2 * size) for v in isometry(*site))] for site in sites]
        for isometry in isometries
    )


def test_the_documented_order_of_a_listing():
    rows = list(pz.Colorings("cube:vertices", colors=3))
    assert len(rows) == TERMS["A000543"][2]
    assert rows == sorted(rows, key=lambda row: (sorted(row), naive.list_sites_by_color(row)))


@pytest.mark.parametrize(
    ("make_group", "content"),
    [
        (lambda: pz.Group.load("truncated-icosahedron:vertices", "full"), [55, 5]),
        (lambda: pz.Group.load("truncated-icosahedron:vertices"), [2, 0, 56, 2]),
        (lambda: pz.Group.load("d20"), [12, 4, 4]),
        (lambda: pz.Group.load("torus:6x6", "full"), [1, 2, 2, 31]),
        (lambda: build_fcc_group(2), [24, 8]),
        (lambda: build_fcc_group(4), [253, 3]),
        (lambda: build_fcc_group(4), [1, 253, 2]),
    ],
)
def test_count_listing_and_canonical_agree(kernel_build, make_group, content):
    group = make_group()
    family = pz.Colorings(group, content=content)
    rows, multiplicities = map(np.concatenate, zip(*family.batches(), strict=True))
    assert multiplicities.sum() == math.factorial(group.sites) // math.prod(
        map(math.factorial, content)
    )
    classes = group.classify(rows[:, group.permutations()[-1]])
    assert len(classes) == len(rows) == family.count()
    assert np.array_equal(classes.representatives, rows)


def test_order_of_a_large_supercell_group():
    group = build_fcc_group(4)
    assert (group.sites, group.order) == (256, 12288)


@pytest.mark.parametrize(
    ("oeis_id", "name", "symmetry"),
    [
        ("A006008", "tetrahedron:faces", "rotations"),
        ("A046023", "tetrahedron:edges", "rotations"),
        ("A047780", "cube:faces", "rotations"),
        ("A047780", "octahedron:vertices", "rotations"),
        ("A198833", "cube:faces", "full"),
        ("A000543", "cube:vertices", "rotations"),
        ("A060530", "cube:edges", "rotations"),
        ("A000545", "dodecahedron:faces", "rotations"),
        ("A054472", "icosahedron:faces", "rotations"),
        ("A252704", "icosahedron:faces", "full"),
        ("A282670", "icosahedron:edges", "rotations"),
        ("A378476", "truncated-icosahedron:vertices", "full"),
    ],
)
def test_published_counts_for_solids(oeis_id, name, symmetry):
    group = pz.Group.load(name, symmetry)
    counts = [pz.Colorings(group, colors=k + 1).count() for k in range(len(TERMS[oeis_id]))]
    assert counts == TERMS[oeis_id]
    assert sum(pz.Colorings(group, colors=3).inventory().values()) == counts[2]


@pytest.mark.parametrize(("oeis_id", "symmetry"), [("A000031", "rotations"), ("A000029", "full")])
def test_published_counts_for_necklaces(oeis_id, symmetry):
    groups = [pz.Group.load(f"necklace:{n + 1}", symmetry) for n in range(len(TERMS[oeis_id]))]
    families = [pz.Colorings(group, colors=2) for group in groups]
    assert [family.count() for family in families] == TERMS[oeis_id]
    assert [len(list(family)) for family in families[:16]] == TERMS[oeis_id][:16]


def test_c60_with_six_colors_of_ten_atoms():
    family = pz.Colorings(pz.Group.load("truncated-icosahedron:vertices", "full"), content=[10] * 6)
    assert family.count() == 30367945132396942636367708801883386950080
    assert len(list(islice(family, 5))) == 5


@pytest.mark.parametrize("colors", [255, 256, 70_000])
def test_colors_wider_than_a_byte(colors):
    assert list(pz.Colorings("necklace:1", colors=colors)) == [(c + 1,) for c in range(colors)]
    content = [1, *[0] * (colors - 2), 2]
    assert list(pz.Colorings("necklace:3", content=content)) == [(1, colors, colors)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either"),
        ({"colors": 2, "content": [3, 3]}, "either"),
        ({"colors": 0}, ">= 1"),
        ({"colors": 2.0}, "must be an integer"),
        ({"content": [2, 2]}, "adds up to 4, but d6 has 6 sites"),
        ({"content": [7, -1]}, ">= 0"),
        ({"content": "33"}, "list of integers"),
    ],
)
def test_invalid_colors_and_contents(arguments, message):
    with pytest.raises(pz.InputError, match=message):
        pz.Colorings("d6", **arguments)


def test_limits_on_colors():
    family = pz.Colorings("necklace:2", colors=10**12)
    assert family.count() == math.comb(10**12 + 1, 2)
    for operation in (family.inventory, family.batches):
        with pytest.raises(pz.LimitError, match="at most"):
            operation()
