"""Counts against the OEIS."""

from itertools import takewhile

import pytest
from naive import KINDS
from oracle import CATALOG
from published import POLYFORMS, TERMS

import polyzoo as pz

SEQUENCES = [
    pytest.param(name, kind, oeis_id, id=f"{name}-{kind}-{oeis_id}")
    for name, oeis_ids in POLYFORMS.items()
    for kind, oeis_id in zip(KINDS, oeis_ids, strict=True)
    if oeis_id
]

SUBSETS = {
    "A000104": ("square", {"holes": 0}, 13),
    "A001419": ("square", {"holes": "1.."}, 13),
    "A070765": ("triangle", {"holes": 0}, 16),
    "A018190": ("hex", {"holes": 0}, 11),
    "A030228": ("square", {"chiral": True}, 13),
    "A006749": ("square", {"symmetry": "c1"}, 13),
    "A006746": ("square", {"symmetry": "d1-axis"}, 13),
    "A006748": ("square", {"symmetry": "d1-diagonal"}, 13),
    "A006747": ("square", {"symmetry": "c2"}, 13),
    "A056877": ("square", {"symmetry": "d2-axis"}, 13),
    "A142886": ("square", {"order": 8}, 13),
}


def get_leading_terms(name, kind, oeis_id, max_fixed_count):
    """Return the terms for the sizes with at most about `max_fixed_count` fixed shapes."""
    group_order = len(pz.Lattice.load(name).get_symmetry_indices(kind))
    terms = list(takewhile(lambda term: term * group_order <= max_fixed_count, TERMS[oeis_id]))
    # The entry counts one site, but no translation maps diamond's two sites to each other.
    return [2, *terms[1:]] if oeis_id == "A039740" else terms


@pytest.mark.parametrize(("name", "kind", "oeis_id"), SEQUENCES)
def test_counts(name, kind, oeis_id):
    terms = get_leading_terms(name, kind, oeis_id, 3_000_000)
    assert len(terms) >= 6
    assert pz.counts(name, len(terms), kind) == dict(enumerate(terms, 1))


@pytest.mark.parametrize(("name", "kind", "oeis_id"), SEQUENCES)
def test_count_equals_listing(name, kind, oeis_id, kernel_build):
    terms = get_leading_terms(name, kind, oeis_id, 15_000)
    family = pz.Polyforms(name, len(terms), kind)
    shapes = list(family)
    assert len(shapes) == len(set(shapes)) == family.count() == terms[-1]
    assert all(shape.canonical(kind) == shape for shape in shapes[:: len(shapes) // 100 + 1])


@pytest.mark.parametrize("oeis_id", SUBSETS)
def test_counts_with_a_property(oeis_id):
    name, where, size = SUBSETS[oeis_id]
    assert list(pz.counts(name, size, where=where).values()) == TERMS[oeis_id][:size]


@pytest.mark.parametrize("name", ["snub-hexagonal", "floret"])
def test_without_mirrors_one_sided_is_free(name):
    assert list(pz.counts(name, 9, "one-sided").values()) == TERMS[POLYFORMS[name][0]][:9]


@pytest.mark.parametrize("name", CATALOG)
def test_the_catalog_cites_these_sequences(name):
    cited = pz.Lattice.load(name).description["oeis"]
    assert tuple(map(cited.get, KINDS)) == POLYFORMS[name]
