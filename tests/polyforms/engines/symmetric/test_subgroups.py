"""Each symmetric shape is generated once, from the minimal subgroups that are allowed."""

import shutil
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from oracle import CATALOG
from polyforms.engines.helpers import find_size_with_count, load_test_lattice
from published import TERMS
from random_lattices import SAMPLES
from runs import LimitedExecutor, load_stored_tasks

import polyzoo as pz
from polyzoo.lattices.subgroup_names import get_subgroup_names
from polyzoo.polyforms.engines.symmetric import engine
from polyzoo.polyforms.engines.symmetric.subgroups import find_minimal_subgroups
from polyzoo.polyforms.shape_filter import ShapeFilter


@pytest.fixture(params=[name for name in (*CATALOG, *SAMPLES) if name != "hypercube"])
def lattice(request, tmp_path):
    return load_test_lattice(request.param, tmp_path)


def test_listing_by_order_matches_filtered_listing(lattice, monkeypatch):
    monkeypatch.setattr(engine, "MIN_VISITS_FOR_SUBGROUPS", 0)
    size = find_size_with_count(lattice, 1000)
    by_order = defaultdict(list)
    for shape in pz.Polyforms(lattice, size):
        by_order[shape.order].append(shape)
    orders = sorted(by_order)
    for min_order in orders[-2:]:
        shapes = pz.Polyforms(lattice, size, where={"order": f"{min_order}.."})
        expected = [shape for order in orders if order >= min_order for shape in by_order[order]]
        assert Counter(shapes) == Counter(expected)


def test_each_symmetry_class_matches_search(lattice):
    size = find_size_with_count(lattice, 100_000 if lattice.dimension == 2 else 3000)
    search_rows = pz.count_table(lattice, size, by=["symmetry", "bonds"], engine="search").rows
    names = list(dict.fromkeys(get_subgroup_names(lattice).values()))[1:]
    assert search_rows
    for name in names if lattice.dimension == 2 else names[len(names) // 2 :: 8][-3:]:
        where = {"symmetry": name}
        symmetric_rows = pz.count_table(
            lattice, size, where=where, by="bonds", engine="symmetric"
        ).rows
        assert symmetric_rows == [
            (n, *values) for n, symmetry, *values in search_rows if symmetry == name
        ]


@pytest.mark.parametrize(
    ("lattice", "where", "orders"),
    [
        ("square", {"order": "2.."}, [2, 2, 2, 2, 2]),
        ("square", {"order": 8}, [8]),
        ("square", {"symmetry": "c4,d4"}, [4]),
        ("square", {"symmetry": "d1-axis,c4"}, [2, 2, 4]),
        ("hex", {"order": "3..", "chiral": True}, [3]),
        ("cube", {"order": 24}, [24, 24, 24]),
    ],
)
def test_minimal_subgroup_orders(lattice, where, orders):
    subgroups = find_minimal_subgroups(ShapeFilter.from_arguments(lattice, 10, "free", where=where))
    assert sorted(map(len, subgroups)) == orders


@pytest.mark.parametrize(
    ("symmetry", "oeis_id", "size"),
    [("d4", "A142886", 49), ("c4", "A144553", 36), ("d2-axis", "A056877", 28)],
)
def test_listing_lengths_match_published_terms(symmetry, oeis_id, size):
    shapes = list(pz.Polyforms("square", range(1, size + 1), where={"symmetry": symmetry}))
    lengths = Counter(map(len, shapes))
    assert [lengths[n] for n in range(1, size + 1)] == TERMS[oeis_id][:size]
    assert len(set(shapes)) == len(shapes)
    assert {shape.symmetry for shape in shapes[::50]} == {symmetry}


def test_parts_partition_listing():
    family = pz.Polyforms("square", 28, where={"order": 4})
    parts = [list(family.members(part=(i, 3))) for i in (1, 2, 3)]
    assert all(parts)
    assert Counter(shape for part in parts for shape in part) == Counter(family)


def test_checkpoint_resumes_with_plan_version_1(tmp_path):
    """The first release wrote this file. Its plan uses every subgroup of prime order."""
    path = Path(shutil.copy(Path(__file__).with_name("prime-subgroups.ckpt"), tmp_path))
    stored = load_stored_tasks(path)
    finished = {name for name, task in stored.items() if not task["pending"]}
    assert 0 < len(finished) < len(stored)
    where, executor = {"order": "4..", "holes": 0}, LimitedExecutor()
    resumed = pz.counts("square", 16, where=where, checkpoint=path, executor=executor, jobs=1)
    assert resumed == pz.counts("square", 16, where=where)
    assert executor.tasks.issuperset(stored.keys() - finished)
    assert executor.tasks.isdisjoint(finished)
