"""Published puzzles, large regions, and parts, checkpoints and executors for packings."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import override

import pytest

import polyzoo as pz
from polyzoo.execution.parts import SINGLE_PART
from polyzoo.execution.runner import PreviewRunner
from polyzoo.packings.engines.exact_cover import tasks as exact_cover_tasks
from polyzoo.packings.engines.exact_cover import trees
from polyzoo.packings.engines.transfer_matrix import tasks as transfer_matrix_tasks

CASES = json.loads(Path(__file__).with_name("puzzles.json").read_text())["cases"]
IN_BENCHMARK = {"bedlam", "solid-pentominoes-3x4x5"}
TOO_MANY_TO_LIST = {"dominoes-8x8"}


def build_family(case, kind="free"):
    region = pz.Region(case["lattice"], case["cells"], case["optional"])
    pieces = {piece["key"]: (piece["min"], piece["max"]) for piece in case["pieces"]}
    return pz.Packings(region, pieces, kind, flip=case["flip"])


@pytest.mark.parametrize(
    "case", [case for case in CASES if case["name"] not in IN_BENCHMARK], ids=lambda c: c["name"]
)
def test_known_puzzles(case):
    family = build_family(case)
    assert family.count_table().rows == [(case["free"], case["one-sided"], case["fixed"])]
    if case["name"] not in TOO_MANY_TO_LIST:
        members = list(family)
        assert len(set(members)) == len(members) == case["free"]
        assert all(packing in family for packing in members[:20])


def test_the_portable_build_lists_the_same(monkeypatch):
    fastest = list(pz.Packings("3x3x3", "soma"))
    monkeypatch.setenv("POLYZOO_PORTABLE", "1")
    assert list(pz.Packings("3x3x3", "soma")) == fastest


def test_many_copies_are_counted_without_listing():
    table = pz.Packings("12x12", "##", copies="any").count_table()
    assert table.engines == ("sweep",)
    assert table.of_kind("fixed") == 53_060_477_521_960_000  # OEIS A004003


def test_faster_engine_is_selected():
    lozenges = pz.Packings("hexagon:5", "diamonds", copies="any").count_table()
    assert (lozenges.engines, lozenges.of_kind("fixed")) == (("sweep",), 267_227_532)  # MacMahon
    assert pz.Packings("3x3x3", "soma").count_table().engines == ("search",)


def test_counts_past_64_bits():
    fibonacci = [1, 1]
    while len(fibonacci) <= 500:
        fibonacci.append(fibonacci[-1] + fibonacci[-2])
    assert pz.Packings("2x500", "##", "fixed", copies=500).count() == fibonacci[500]


def test_a_boundary_of_more_than_one_word():
    """Bars of 9 in 9x10 are all parallel, or fill a square with one bar on either side."""
    family = pz.Packings("9x10", "#" * 9, "fixed", copies=10)
    assert family.count(engine="sweep") == family.count(engine="search") == 3


def test_the_engines_agree_on_wide_matrices():
    family = pz.Packings("5x8", "tetrominoes", copies="0..3")
    exact_cover_rows, transfer_matrix_rows = (
        family.count_table(engine=engine).rows for engine in ("search", "sweep")
    )
    assert exact_cover_rows == transfer_matrix_rows
    assert exact_cover_rows[0][0] > 783


@pytest.mark.parametrize(
    ("region", "pieces"), [("40x40", "##"), ("8x8x8", "##"), ("20x20", "tetrominoes")]
)
def test_first_packings_of_a_huge_family_need_few_units(region, pieces):
    family = pz.Packings(region, pieces, copies="any")
    first = list(islice(family._iter_members(PreviewRunner()), 3))
    assert len(set(first)) == 3
    assert first[0] in family


@pytest.mark.parametrize(
    ("region", "pieces", "copies", "reason"),
    [
        ("8x8", "pentominoes", 1, "only 60 cells, but the region has 64"),
        ("5x5", "pentominoes", "1..", "at least 60 cells, but the region has only 25"),
        ("2x30", "pentominoes", 1, "the piece F5 fits nowhere"),
        ("##.#/##..", "##", "any", "cover the cell (3, 1)"),
        ("31x31", "##", "any", "the 961 cells of the region"),
        ("###.###", "##", "any", "the 3 cells of the component at (0, 0)"),
    ],
)
def test_why_empty_explains_infeasibility(region, pieces, copies, reason):
    family = pz.Packings(region, pieces, copies=copies)
    assert reason in family.why_empty()
    assert (family.count_table().rows, list(family)) == ([(0, 0, 0)], [])


def test_membership():
    family = pz.Packings("4x2", {"L4": 2}, flip=False)
    (packing,) = family
    assert packing in family
    assert [[(3 - x, y) for x, y in piece] for piece in packing.pieces] not in family
    assert [[(x + 1, y) for x, y in piece] for piece in packing.pieces] not in family
    assert packing.pieces[:1] not in family
    assert [packing.pieces[0]] * 2 not in family
    assert not any(
        candidate in family for candidate in (None, 3, "AAAB/ABBB", [[1, 2]], pz.Shape.named("L4"))
    )


def test_attributes_are_normalized():
    family = pz.Packings("2x3x4", ["L4", {"J4": range(3), "##": "any", "#": 0}])
    assert [(piece.lattice.name, len(piece)) for piece in family.pieces] == [
        ("cube", 4),
        ("cube", 2),
    ]
    assert family.copies == ((1, 3), (0, None))
    assert (len(family.region), family.flip, family.kind) == (24, False, "free")


@pytest.mark.parametrize("engine", ["search", "sweep"])
def test_parts_and_their_checkpoints_add_up(engine, tmp_path):
    family = pz.Packings("5x8", "tetrominoes", copies=2)
    paths = [tmp_path / f"{i}.ckpt" for i in range(3)]
    parts = [
        family.count(engine=engine, part=(i, 3), checkpoint=path) for i, path in enumerate(paths, 1)
    ]
    assert sum(parts) == pz.merge(paths) == 783
    assert max(parts) < 783


def test_parts_and_threads_list_the_same(monkeypatch):
    monkeypatch.setattr(exact_cover_tasks, "UNIT_WORK_BUDGET", 50_000)
    family = pz.Packings("3x3x3", "soma")
    expected = list(family.members(jobs=1))
    assert list(family.members(jobs=3)) == expected
    parts = [list(family.members(part=(i, 4))) for i in range(1, 5)]
    assert sorted(packing.pieces for part in parts for packing in part) == sorted(
        p.pieces for p in expected
    )
    assert all(parts)


class PicklingExecutor(ThreadPoolExecutor):
    """Pickles each call, as a cluster's executor does."""

    @override
    def submit(self, *call):
        return super().submit(*pickle.loads(pickle.dumps(call)))


@pytest.mark.parametrize("engine", ["search", "sweep"])
def test_count_runs_on_a_pickling_executor(engine):
    with PicklingExecutor(2) as pool:
        family = pz.Packings("6x6", "##/#.", copies="any")
        assert family.count(engine=engine, executor=pool) == 25


@pytest.mark.parametrize(
    ("engine", "module", "task", "work"),
    [
        ("search", exact_cover_tasks, "ExactCoverTask", 100_000),
        ("sweep", transfer_matrix_tasks, "PackingTransferMatrixTask", 5_000),
    ],
)
def test_an_interrupted_count_resumes(engine, module, task, work, tmp_path, monkeypatch):
    family, path = pz.Packings("5x8", "tetrominoes", copies=2), tmp_path / "count.ckpt"
    run_unit, states = getattr(module, task).run_unit, []

    def run_or_interrupt(self, state):
        states.append(state)
        if len(states) == 4:
            raise KeyboardInterrupt
        return run_unit(self, state)

    monkeypatch.setattr(module, "UNIT_WORK_BUDGET", work)
    monkeypatch.setattr(getattr(module, task), "run_unit", run_or_interrupt)
    with pytest.raises(KeyboardInterrupt):
        family.count(engine=engine, checkpoint=path, jobs=1)
    assert family.count(engine=engine, checkpoint=path, jobs=1) == 783
    assert len([state for state in states if state is None]) == (1 if engine == "search" else 4)
    with pytest.raises(pz.InputError, match="different count"):
        pz.Packings("5x8", "tetrominoes", copies="any").count(checkpoint=path)


def test_every_pinned_piece_gives_the_same_counts(monkeypatch):
    family, pinned_pieces = pz.Packings("3x3x3", "soma"), set()
    monkeypatch.setattr(trees, "MIN_WORK_FOR_TRIALS", 0)
    monkeypatch.setattr(trees, "IMPROVEMENT_RATIO", 1e9)  # selects the last candidate
    for trial_count in range(1, 8):
        monkeypatch.setattr(trees, "TRIAL_COUNT", trial_count)
        trees.select_smallest_tree.cache_clear()
        assert family.count_table(engine="search").rows == [(240, 480, 11520)]
        pinned_pieces.add(
            trees.select_smallest_tree(family._build_request().problems[0]).pinned_piece
        )
    trees.select_smallest_tree.cache_clear()
    assert len(pinned_pieces) == 7


def test_invalid_search_states_are_rejected():
    (problem,) = pz.Packings("3x3x3", "soma")._build_request().problems
    task = exact_cover_tasks.ExactCoverTask.from_tree(
        trees.get_default_tree(problem), SINGLE_PART, is_listing=False
    )
    for state in [(0, [10**6]), (5, [0]), (-1, [0]), (0, ["0"]), (0, [0] * 100), (0, [])]:
        assert not task.is_valid_state(state)


def test_transfer_matrix_respects_the_memory_limit():
    with pytest.raises(pz.MemoryLimitError, match="--memory"):
        pz.Packings("20x20", "##", copies="any").count(memory="1M")


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("6x10", "tetrahexes"), {}, "the region is of square, but the piece hex_"),
        (("6x10", "soma"), {}, "6x10x1"),
        (("6x10",), {}, "give the pieces"),
        (("6x10", []), {}, "there are no pieces"),
        (("6x10", [[0, 0]]), {}, "Shape.from_cells"),
        (("0x3", "##"), {}, "integers >= 1"),
        (("...", "##"), {}, "at least one cell"),
        (("2x2", "##", "mirrored"), {}, "unknown kind"),
        (("2x2", "##"), {"copies": "3..1"}, "copies must be a non-empty range"),
        (("2x2", "##"), {"copies": -1}, ">= 0"),
        (("2x2", "##"), {"flip": "no"}, "True, False or None"),
        (("2x2", "##"), {"problem": 1}, "BurrTools"),
        ((7, "##"), {}, "a region is like"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, options, message):
    with pytest.raises(pz.InputError, match=message):
        pz.Packings(*arguments, **options)


def test_limits():
    assert len(pz.Packings("64x64", "##").region) == 4096
    for region in ("17x241", "1000000x1000000", "#" * 4097):
        with pytest.raises(pz.LimitError, match="4,096 cells"):
            pz.Packings(region, "##")
    with pytest.raises(pz.LimitError, match="10,000 pieces"):
        pz.Packings("6x10", pz.Polyforms("square", 30))
    with pytest.raises(pz.LimitError, match="250,000 placements"):
        pz.Packings("64x64", "hexominoes", copies="any").count()
