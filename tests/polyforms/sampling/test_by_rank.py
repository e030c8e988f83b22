"""Sampling by unranking in a transfer matrix."""

from collections import Counter

import pytest
from polyforms.sampling import distributions

import polyzoo as pz
from polyzoo.execution import Runner
from polyzoo.polyforms.sampling import methods, unranking
from polyzoo.polyforms.sampling.by_rank import TransferMatrixSampler
from polyzoo.polyforms.shape_filter import ShapeFilter

LATTICES = ["square", "triangle", "hex", "king", "kite", "cairo", "network 1 2", "tiling 1"]
CONSTRAINED_FAMILIES = [
    ("square", 8, "3x4", None),
    ("square", range(4, 9), "2x5", None),
    ("square", 9, None, {"holes": 1}),
    ("square", 8, None, {"perimeter": "..14"}),
    ("square", 7, None, {"max-degree": 3, "order": 1}),
    ("square", 6, None, {"box": "4x2"}),
    ("hex", 5, None, {"site-perimeter": "12..13", "cycles": "1.."}),
    ("king", 4, "3x2", None),
    ("cube", 5, "3x2x2", None),
]


@pytest.fixture
def transfer_matrix_preferred(monkeypatch):
    """Makes small families use the methods of large ones."""
    monkeypatch.setattr(methods, "SHORT_LISTING_WORK", -1)
    monkeypatch.setattr(methods, "FULL_UNRANKING_THRESHOLD", 0)


def build_sampler(lattice, size, kind="free", box=None, where=None):
    sampler = TransferMatrixSampler(
        ShapeFilter.from_arguments(lattice, size, kind, box, where), Runner(1)
    )
    assert sampler.count_within_budget(1e9, 1e9)
    return sampler


def sum_multiplicities_by_class(sampler):
    ranks = [(group, rank) for group in sampler.groups for rank in range(group.shape_count)]
    multiplicities = Counter()
    for (group, _), cells in zip(ranks, sampler.unrank_shapes(ranks), strict=True):
        multiplicities[pz.Shape.from_cells(sampler.shape_filter.lattice, cells).canonical()] += (
            group.multiplicity
        )
    return multiplicities


@pytest.mark.parametrize("name", LATTICES)
def test_multiplicities_sum_to_the_orientation_count(name, tmp_path):
    """Checks exactness deterministically."""
    lattice = distributions.load_lattice(name, tmp_path)
    size = distributions.find_min_size(lattice, "free", 60)
    expected = {shape: len(shape.orientations()) for shape in pz.Polyforms(lattice, size)}
    assert sum_multiplicities_by_class(build_sampler(lattice, size)) == expected


@pytest.mark.parametrize(("lattice", "size", "box", "where"), CONSTRAINED_FAMILIES)
def test_multiplicities_in_boxes_and_under_conditions(lattice, size, box, where):
    family = pz.Polyforms(lattice, size, box=box, where=where)
    actual = sum_multiplicities_by_class(build_sampler(lattice, size, "free", box, where))
    assert actual == {shape: len(shape.orientations()) for shape in actual}
    assert {shape for shape in actual if shape in family} == set(family)
    if "order" not in (where or ()):  # the transfer matrix supports all the conditions
        assert len(actual) == family.count()


def test_result_is_independent_of_segment_size(monkeypatch):
    sampler = build_sampler("square", 8, where={"holes": 0})
    expected = sum_multiplicities_by_class(sampler)
    monkeypatch.setattr(unranking, "MIN_SEGMENT_BYTES", 0)
    assert sum_multiplicities_by_class(sampler) == expected


@pytest.mark.parametrize("kind", ["free", "one-sided", "fixed"])
@pytest.mark.parametrize(
    ("name", "size", "box"),
    [("square", 5, None), ("kite", 4, None), ("network 1 2", 4, None), ("square", 6, "4x3")],
)
def test_draws_are_uniform(name, size, box, kind, tmp_path, transfer_matrix_preferred, monkeypatch):
    monkeypatch.setattr(
        TransferMatrixSampler, "fixed_count", 10**9
    )  # disables unranking all shapes
    family = pz.Polyforms(distributions.load_lattice(name, tmp_path), size, kind, box=box)
    sample = family.sample(800, seed=1, repeats=True, jobs=1)
    assert sample.method == "sweep"
    distributions.assert_uniform(sample, family)


def test_holes_at_20_cells():
    sample = pz.Polyforms("square", 20, "fixed").sample(4000, seed=1)
    assert sample.method == "sweep"
    distributions.assert_distribution(
        [shape.holes > 0 for shape in sample], distributions.HOLED_AT_20
    )


def test_multi_limb_ranks():
    """There are over 2^64 of these shapes."""
    family = pz.Polyforms("square", 90, "fixed", where={"box": "50x3"})
    sample = family.sample(400, seed=1)
    assert sample.method == "sweep"
    assert all(shape in family for shape in sample)
    middle_occupancies = [sum(x == 24 for x, _ in shape) for shape in sample]
    distributions.assert_distribution(middle_occupancies, count_by_column_occupancy(50, 90, 24))


def count_by_column_occupancy(length, size, column):
    """Count the shapes with a `length` x 3 box by their number of cells in `column`."""
    # A state is (filled rows, whether they are connected, touched rows, cell count, occupancy).
    fillings = [{0}, {1}, {2}, {0, 1}, {1, 2}, {0, 2}, {0, 1, 2}]
    split = frozenset({0, 2})
    states = Counter({(frozenset(), True, frozenset(), 0, 0): 1})
    for x in range(length):
        next_states = Counter()
        for (rows, is_connected, touched_rows, cell_count, occupancy), count in states.items():
            for next_rows in map(frozenset, fillings):
                is_valid = (not rows or rows & next_rows) if is_connected else split <= next_rows
                if is_valid and cell_count + len(next_rows) <= size:
                    is_now_connected = next_rows != split or (is_connected and split <= rows)
                    next_occupancy = len(next_rows) if x == column else occupancy
                    next_states[
                        next_rows,
                        is_now_connected,
                        touched_rows | next_rows,
                        cell_count + len(next_rows),
                        next_occupancy,
                    ] += count
        states = next_states
    distribution = Counter()
    for (_, is_connected, touched_rows, cell_count, occupancy), count in states.items():
        if is_connected and len(touched_rows) == 3 and cell_count == size:
            distribution[occupancy] += count
    assert distribution.total() > 2**64
    return distribution


def test_small_family_is_returned_in_full(transfer_matrix_preferred):
    family = pz.Polyforms("square", 22, "one-sided", box="5x6", where={"perimeter": 20})
    with pytest.warns(pz.PolyzooWarning):
        sample = family.sample(1000, seed=1)
    assert sample.method == "sweep"
    assert len(set(sample)) == len(sample) == family.count()


def test_records_respect_the_memory_limit(monkeypatch):
    monkeypatch.setattr(
        "polyzoo.polyforms.sampling.by_rank.parse_memory_budget", lambda _: 3_000_000
    )
    with pytest.raises(pz.MemoryLimitError, match="records"):
        pz.Polyforms("square", 20).sample(20, seed=1, jobs=1)
