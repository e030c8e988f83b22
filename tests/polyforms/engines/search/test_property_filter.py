"""Joint histograms of properties, and the bounds that prune the search."""

from collections import Counter
from functools import cache

import naive
import pytest
from oracle import PolyformOracle
from published import TERMS

import polyzoo as pz
from polyzoo.execution import create_initial_units
from polyzoo.polyforms.engines.search.kernels.sinks import HistogramSink
from polyzoo.polyforms.engines.search.options import SearchOptions
from polyzoo.polyforms.engines.search.tasks import PolyformSearchTask
from polyzoo.polyforms.shape_filter import ShapeFilter

get_oracle = cache(lambda name: PolyformOracle(name, 300))


@pytest.mark.parametrize("kind", naive.KINDS)
@pytest.mark.parametrize(
    ("name", "by"),
    [
        ("square", ["holes", "perimeter"]),
        ("square", ["symmetry", "box", "site-perimeter", "chiral"]),
        ("hex", ["order", "holes", "max-degree"]),
        ("kite", ["cycles", "symmetry"]),
        ("cube", ["box", "bonds"]),
    ],
)
def test_joint_histogram_keys_follow_order_of_by(name, by, kind):
    oracle = get_oracle(name)
    rows = oracle.get_rows(oracle.size, kind).values()
    for engine, where, min_order in (("search", None, 1), ("symmetric", {"order": "2.."}, 2)):
        expected = Counter(
            tuple(row[property_name] for property_name in by)
            for row in rows
            if row["order"] >= min_order
        )
        actual = pz.counts(name, oracle.size, kind, by=by, where=where, engine=engine)
        assert actual[oracle.size] == expected


def test_histogram_exceeds_hash_table_capacity():
    by = ["perimeter", "site-perimeter", "box", "max-degree", "holes"]
    joint = pz.counts("king", 9, "fixed", by=by, engine="search")
    assert sum(map(len, joint.values())) > 2048
    totals = {size: sum(histogram.values()) for size, histogram in joint.items()}
    assert totals == pz.counts("king", 9, "fixed", engine="growth")


@pytest.mark.parametrize("name", ["perimeter", "site-perimeter"])
@pytest.mark.parametrize(
    ("lattice", "size"),
    [
        ("square", 11),
        ("hex", 8),
        ("king", 7),
        ("cube", 7),
        ("bcc", 5),
        ("triangle", 12),
        ("cairo", 8),
    ],
)
def test_perimeter_pruning_retains_all_matching_shapes(lattice, size, name):
    histograms = pz.counts(lattice, size, by=name, engine="search")
    for bound in range(min(histograms[size]) + 5):
        expected = {
            n: sum(count for value, count in histogram.items() if value <= bound)
            for n, histogram in histograms.items()
        }
        where = {name: f"..{bound}"}
        assert pz.counts(lattice, size, where=where, engine="search") == expected


@pytest.mark.parametrize("where", [{"perimeter": "..16"}, {"site-perimeter": "..9"}])
def test_perimeter_bound_prunes_search(where):
    """There are over 10^10 fixed shapes of 20 cells, and none of them is within the bound."""
    shape_filter = ShapeFilter.from_arguments("square", range(1, 21), "free", where=where)
    units, work = (
        create_initial_units([PolyformSearchTask(SearchOptions(shape_filter), HistogramSink)]),
        0,
    )
    while units:
        result = units.pop().run()
        work += result.work
        assert work < 10**6
        units += result.remaining_units


@pytest.mark.parametrize("half_perimeter", range(2, 11))
def test_totals_by_perimeter_match_published_terms(half_perimeter):
    where, max_size = {"perimeter": 2 * half_perimeter}, half_perimeter * half_perimeter // 4
    total = pz.counts("square", max_size, where=where, total=True, engine="search")
    assert total == TERMS["A057730"][half_perimeter - 1]


def test_parts_of_joint_histogram_merge(tmp_path):
    options = {"by": ["box", "symmetry", "chiral"], "engine": "search"}
    paths = [tmp_path / f"{i}.ckpt" for i in (1, 2)]
    for i, path in enumerate(paths, 1):
        pz.counts("square", 9, part=(i, 2), checkpoint=path, **options)
    assert pz.merge(paths) == pz.counts("square", 9, **options)
