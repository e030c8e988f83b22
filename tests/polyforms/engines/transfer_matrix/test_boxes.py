"""Counts in boxes, compared with Redelmeier enumeration."""

import pytest
from polyforms.engines.helpers import count_with_engine

import polyzoo as pz
from polyzoo.polyforms.engines.transfer_matrix import box_terms
from polyzoo.polyforms.engines.transfer_matrix.domains import boxes


def assert_matches_search(lattice, size, **options):
    expected = count_with_engine(lattice, size, "search", **options)
    assert expected
    for is_verification in (False, True):
        assert (
            count_with_engine(lattice, size, "sweep", is_verification=is_verification, **options)
            == expected
        ), options


@pytest.mark.parametrize(
    ("lattice", "size", "box"),
    [
        ("square", 20, (4, 5)),
        ("square", 12, (12, 2)),
        ("square", 13, (6, 8)),
        ("king", 16, (4, 4)),
        ("king", 8, (7, 5)),
        ("cube", 18, (3, 2, 3)),
        ("cube", 16, (2, 4, 2)),
        ("cube", 8, (3, 3, 3)),
        ("cube", 7, (4, 3, 4)),
    ],
)
def test_every_box_and_every_symmetry(lattice, size, box, kernel_build):
    assert_matches_search(lattice, size, box=box, by=("box", "symmetry"))


@pytest.mark.parametrize("mode", [boxes.FROM_MIDDLE, boxes.FROM_OUTSIDE])
@pytest.mark.parametrize(
    ("lattice", "size", "box"),
    [("square", 14, (5, 7)), ("king", 9, (4, 6)), ("cube", 9, (2, 3, 5))],
)
def test_from_the_middle_and_from_outside(lattice, size, box, mode, monkeypatch):
    select_mode = box_terms._select_mode

    def force_mode(series, *arguments, **options):
        swaps_ends = series.parity is not None and box_terms._is_axis_preserving(series.matrices)
        return mode if swaps_ends else select_mode(series, *arguments, **options)

    monkeypatch.setattr(box_terms, "_select_mode", force_mode)
    assert_matches_search(lattice, size, box=box, by=("symmetry", "cycles"))


@pytest.mark.parametrize(
    ("lattice", "size", "options"),
    [
        ("square", 12, {"by": "box"}),
        ("square", 20, {"where": {"box": "5x4,2x6"}, "total": True}),
        ("square", 20, {"box": (5, 4), "by": ("holes", "perimeter"), "total": True}),
        ("square", 15, {"box": (5, 4), "where": {"holes": 0}, "total": True}),
        ("square", 20, {"box": (4, 5), "by": ("site-perimeter", "max-degree")}),
        ("square", 13, {"where": {"perimeter": "..18"}, "by": "holes"}),
        ("king", 9, {"where": {"perimeter": "..38"}}),
        ("king", 12, {"box": (3, 4), "by": ("bonds", "max-degree", "site-perimeter")}),
        ("cube", 12, {"box": (2, 3, 2), "by": ("perimeter", "site-perimeter", "max-degree")}),
        ("cube", 8, {"where": {"perimeter": "..28"}}),
    ],
)
def test_properties_and_totals_in_boxes(lattice, size, options):
    assert_matches_search(lattice, size, **options)


@pytest.mark.parametrize(
    ("lattice", "perimeter", "max_size"),
    [("square", 14, 12), ("king", 32, 16), ("hex", 20, 8), ("triangle", 9, 13), ("cube", 24, 8)],
)
def test_perimeter_bound_implies_max_size(lattice, perimeter, max_size):
    actual = pz.counts(lattice, where={"perimeter": f"..{perimeter}"})
    assert max(actual) == max_size
    # No larger shape exists, as a search without the perimeter bound confirms.
    size = max(n for n in actual if actual[n]) + 1
    histogram = pz.counts(lattice, size, by="perimeter", engine="search")
    expected = {n: sum(k for p, k in histogram[n].items() if p <= perimeter) for n in histogram}
    assert expected == {n: actual.get(n, 0) for n in histogram}


def test_a_long_strip_has_no_limit_at_1000_cells():
    """In two rows, a shape is a word of full, top and bottom columns, never top by bottom."""
    full, half = 1, 2
    for _ in range(699):
        full, half = full + half, 2 * full + half
    lines = 2  # all top or all bottom, which do not fill the box
    assert (
        pz.counts("square", kind="fixed", where={"box": (700, 2)}, total=True)
        == full + half - lines
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "give the size N"),
        ({"where": {"perimeter": "20.."}}, "give the size N"),
        ({"box": (9, 9999)}, "over 30,000 cells"),
        ({"box": (3, 900), "engine": "search"}, "unknown engine 'search'"),
    ],
)
def test_unbounded_size_is_rejected(options, cause):
    with pytest.raises(pz.InputError, match=cause):
        pz.counts("square", **options)


def test_a_box_as_wide_as_the_size_can_be_verified():
    expected = pz.counts("square", 20, "fixed")
    assert pz.counts("square", 20, "fixed", box=(20, 20), engine="sweep", verify=True) == expected
