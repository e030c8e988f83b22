"""Boxes, properties and symmetric shapes, compared with published counts.

Most tests have a small size, and a larger one for `pytest -m far`.
"""

import json
from collections import Counter
from fractions import Fraction
from math import comb
from pathlib import Path

import pytest

import polyzoo as pz

KNOWN_COUNTS = json.loads(Path(__file__).with_name("known.json").read_text())


def get_known_terms(name, last):
    """Return the nonzero terms up to the index `last`."""
    terms = dict(enumerate(KNOWN_COUNTS[name]["terms"], KNOWN_COUNTS[name]["offset"]))
    assert last in terms
    return {n: term for n, term in terms.items() if n <= last and term}


def count_by_transfer_matrix(lattice, size=None, kind="free", **options):
    actual = pz.counts(lattice, size, kind, engine="sweep", **options)
    return actual if isinstance(actual, int) else {key: n for key, n in actual.items() if n}


def compute_cluster_series(lattice, power):
    """Return the sum of n^2 p^(n - 1) (1 - p)^t per site, where t is the site perimeter."""
    series = Counter()
    for n, histogram in count_by_transfer_matrix(
        lattice, power + 1, "fixed", by="site-perimeter"
    ).items():
        for t, count in histogram.items():
            for k in range(power + 2 - n):
                series[n - 1 + k] += n * n * count * (-1) ** k * comb(t, k)
    return {k: Fraction(term, pz.Lattice.load(lattice).sites) for k, term in series.items()}


def make_size_params(*cases):
    """Expand each case, which ends with a small and a large size, into two parameter sets."""
    small = [(*rest, size) for *rest, size, _ in cases]
    return small + [pytest.param(*rest, size, marks=pytest.mark.far) for *rest, _, size in cases]


@pytest.mark.parametrize(
    ("name", "lattice", "kind", "where", "size"),
    make_size_params(
        ("A006724", "square", "fixed", {"holes": 0}, 19, 25),
        ("A000104", "square", "free", {"holes": 0}, 20, 28),
        ("A001419", "square", "free", {"holes": "1.."}, 18, 30),
        ("A066158", "square", "fixed", {"cycles": 0}, 20, 27),
        ("A018190", "hex", "free", {"holes": 0}, 16, 24),
        ("A002013", "square", "free", {"cycles": 0, "max-degree": "..2"}, 20, 30),
        ("A006749", "square", "free", {"symmetry": "c1"}, 22, 36),
        ("A006747", "square", "free", {"symmetry": "c2"}, 31, 41),
        ("A006746", "square", "free", {"symmetry": "d1-axis"}, 30, 42),
    ),
)
def test_by_size(name, lattice, kind, where, size):
    assert count_by_transfer_matrix(lattice, size, kind, where=where) == get_known_terms(name, size)


@pytest.mark.parametrize(
    ("name", "symmetry", "size"),
    make_size_params(
        ("A056877", "d2-axis", 36, 48), ("A144553", "c4", 61, 81), ("A142886", "d4", 65, 65)
    ),
)
def test_larger_groups(name, symmetry, size):
    actual = pz.counts("square", size, "free", where={"symmetry": symmetry})
    assert {n: count for n, count in actual.items() if count} == get_known_terms(name, size)


@pytest.mark.parametrize(("size"), [28, pytest.param(40, marks=pytest.mark.far)])
def test_fixed_shapes_with_a_half_turn(size):
    actual = count_by_transfer_matrix(
        "square", size, "fixed", where={"symmetry": "c2,c4,d2-axis,d2-diagonal,d4"}
    )
    assert actual == get_known_terms("half turns", size)


@pytest.mark.far
def test_the_holes_of_28_cells():
    expected = {int(holes): n for holes, n in KNOWN_COUNTS["holes of 28 cells"]["values"].items()}
    assert count_by_transfer_matrix("square", 28, "fixed", by="holes")[28] == expected


@pytest.mark.parametrize(
    ("name", "kind", "side"),
    make_size_params(("A268311", "free", 7, 8), ("A268404", "fixed", 9, 13)),
)
def test_square_boxes(name, kind, side):
    for n, count in get_known_terms(name, side).items():
        assert (
            count_by_transfer_matrix("square", kind=kind, where={"box": (n, n)}, total=True)
            == count
        )


def test_every_box_up_to_7x7():
    actual = count_by_transfer_matrix("square", box=(7, 7), by="box", total=True)
    in_rows = sorted(actual, key=lambda sides: (max(sides), min(sides)))
    assert [actual[sides] for sides in in_rows] == KNOWN_COUNTS["A268371"]["terms"]


@pytest.mark.parametrize(("name", "side", "size"), [("A352720", 2, 40), ("A353067", 3, 32)])
def test_boxes_with_one_short_side(name, side, size):
    by_size = count_by_transfer_matrix("square", size, box=(side, size), by="box")
    actual = {
        n: sum(count for sides, count in boxes.items() if side in sides)
        for n, boxes in by_size.items()
    }
    assert {n: count for n, count in actual.items() if count} == get_known_terms(name, size)


@pytest.mark.parametrize(
    ("name", "lattice", "kind", "box", "size"),
    [
        ("free in 8x8", "square", "free", (8, 8), 64),
        ("free in 3x3x3", "cube", "free", (3, 3, 3), 27),
        ("one-sided in 3x3x3", "cube", "one-sided", (3, 3, 3), 27),
    ],
)
def test_one_box_by_size(name, lattice, kind, box, size):
    assert count_by_transfer_matrix(lattice, kind=kind, where={"box": box}) == get_known_terms(
        name, size
    )


def iter_cube_box_params():
    for box, counts in KNOWN_COUNTS["boxes of cubes"]["values"].items():
        _, middle, shortest = map(int, box.split("x"))
        yield pytest.param(
            box, *counts[:2], marks=[pytest.mark.far] if middle * shortest > 9 else []
        )


@pytest.mark.parametrize(("box", "free", "one_sided"), list(iter_cube_box_params()))
def test_boxes_of_cubes(box, free, one_sided):
    assert count_by_transfer_matrix("cube", where={"box": box}, total=True) == free
    assert (
        count_by_transfer_matrix("cube", kind="one-sided", where={"box": box}, total=True)
        == one_sided
    )


@pytest.mark.parametrize("half", [11, pytest.param(16, marks=pytest.mark.far)])
def test_by_perimeter(half):
    actual = count_by_transfer_matrix(
        "square", where={"perimeter": f"..{2 * half}"}, by="perimeter", total=True
    )
    assert actual == {2 * n: count for n, count in get_known_terms("A057730", half).items()}


@pytest.mark.parametrize(
    ("name", "lattice", "power"),
    make_size_params(
        ("A003203", "square", 15, 24), ("A003204", "triangle", 18, 21), ("A003198", "stick", 10, 15)
    ),
)
def test_the_mean_size_of_a_percolation_cluster(name, lattice, power):
    assert compute_cluster_series(lattice, power) == get_known_terms(name, power)
