"""Cross-checks of the engines. Bounds are tight only at the maximum size, so several are run."""

from collections import Counter
from fractions import Fraction

import pytest
from oracle import CATALOG
from polyforms.engines.helpers import (
    PLANAR_LATTICES,
    count_with_engine,
    find_size_with_count,
    load_test_lattice,
    truncate_counts,
)
from published import TERMS
from random_lattices import SAMPLES

import polyzoo as pz
from polyzoo.lattices import KINDS
from polyzoo.polyforms.engines.growth import seeds
from polyzoo.polyforms.engines.growth.orbits import OrbitGraph
from polyzoo.polyforms.engines.transfer_matrix import plane_terms, shards, tasks
from polyzoo.polyforms.engines.transfer_matrix.domains import axes


@pytest.fixture(params=[*CATALOG, *SAMPLES])
def lattice(request, tmp_path):
    return load_test_lattice(request.param, tmp_path)


def test_growth_matches_search(lattice):
    size = find_size_with_count(lattice, 1000 if lattice.dimension > 2 else 30_000)
    assert count_with_engine(lattice, size, "growth") == count_with_engine(lattice, size, "search")


def test_reversed_search_matches_search(lattice):
    size = find_size_with_count(lattice, 1000)
    for by in ("holes", "site-perimeter", "order"):
        assert count_with_engine(
            lattice, size, "search", is_verification=True, by=by
        ) == count_with_engine(lattice, size, "search", by=by)


def test_transfer_matrix_matches_growth(lattice):
    if lattice.dimension != 2:
        with pytest.raises(pz.InputError, match="two-dimensional lattice"):
            pz.counts(lattice, 5, engine="sweep")
        return
    size = find_size_with_count(lattice, 100_000)
    expected = count_with_engine(lattice, size, "growth", ["fixed"])
    for max_size in (1, 2, size // 2, size - 1, size):
        assert count_with_engine(
            lattice, max_size, "sweep", ["fixed"], max_size % 2
        ) == truncate_counts(expected, max_size)


@pytest.mark.parametrize("name", PLANAR_LATTICES)
def test_transfer_matrix_is_independent_of_axes(name, monkeypatch):
    size = find_size_with_count(name, 5000)
    expected = count_with_engine(name, size, "search", ["fixed"])
    for pair in axes.list_candidate_axes(pz.Lattice.load(name)):
        monkeypatch.setattr(plane_terms, "select_axes", lambda *_, pair=pair: pair)
        assert count_with_engine(name, size, "sweep", ["fixed"]) == expected


@pytest.mark.parametrize("name", ["square", "kite", "snub-square", "stick", "cube", "diamond"])
@pytest.mark.parametrize("second", [False, True])
def test_histograms_by_symmetry_match_search(name, second):
    size = find_size_with_count(name, 20_000)
    for options in ({"by": "symmetry"}, {"by": "chiral", "where": {"order": "..2"}}):
        assert count_with_engine(
            name, size, "growth", is_verification=second, **options
        ) == count_with_engine(name, size, "search", **options)
    options = {"where": {"order": "2..", "cycles": "..1"}, "by": "holes"}
    assert count_with_engine(
        name, size, "symmetric", is_verification=second, **options
    ) == count_with_engine(name, size, "search", **options)


@pytest.mark.parametrize("name", ["square", "king"])
@pytest.mark.parametrize("box", [(1, 1), (1, 5), (4, 2), (3, 3), (3, 7), (4, 5), (30, 30)])
@pytest.mark.parametrize("by", [None, "symmetry"])
def test_transfer_matrix_matches_search_in_box(name, box, by):
    size = 11 if name == "square" else 7
    expected = count_with_engine(name, size, "search", box=box, by=by)
    assert count_with_engine(name, size, "sweep", box=box, by=by) == expected
    assert count_with_engine(name, size, "sweep", is_verification=True, box=box, by=by) == expected


@pytest.mark.parametrize("name", ["cube", "fcc", "diamond", "tetoct", "hypercube", "hex"])
@pytest.mark.parametrize("second", [False, True])
def test_rooted_growth_matches_search(name, second, monkeypatch):
    size = find_size_with_count(name, 20_000)
    monkeypatch.setattr(seeds, "MIN_REMAINING_CELLS", 2)
    monkeypatch.setattr(seeds, "should_use_seeds", lambda *_: True)
    assert count_with_engine(name, size, "growth", ["fixed"], second) == count_with_engine(
        name, size, "search", ["fixed"]
    )


def test_symmetric_listing_has_no_duplicates(kernel_build):
    for name, size in (("square", 12), ("triangle", 12), ("cube", 6), ("cairo", 8)):
        for kind in KINDS:
            keys = [shape.key for shape in pz.Polyforms(name, size, kind, where={"order": "2.."})]
            count = pz.Polyforms(name, size, kind, where={"order": "2.."}).count(engine="search")
            assert len(set(keys)) == len(keys) == count
            shapes = map(pz.Shape.parse, keys[::7])
            assert all(shape.order > 1 and shape.canonical(kind) == shape for shape in shapes)


@pytest.mark.parametrize(
    ("symmetry", "oeis_id", "size"),
    [
        ("d1-axis", "A006746", 24),
        ("d1-diagonal", "A006748", 26),
        ("c2", "A006747", 24),
        ("d2-axis", "A056877", 44),
        ("d4", "A142886", 65),
    ],
)
def test_symmetric_counts_match_published_terms(symmetry, oeis_id, size):
    counts = pz.counts("square", size, where={"symmetry": symmetry})
    assert list(counts.values()) == TERMS[oeis_id][:size]


@pytest.mark.parametrize(
    ("name", "size", "oeis_ids"),
    [
        ("square", 24, ("A000105", "A000988", "A001168")),
        ("hex", 18, ("A000228", "A006535", "A001207")),
        ("triangle", 27, ("A000577", "A006534", "A001420")),
        ("cube", 12, ("A038119", "A000162", "A001931")),
    ],
)
def test_large_counts_match_published_terms(name, size, oeis_ids, cli, kernel_build):
    process = cli("count", name, size, "--format", "csv")
    columns = list(zip(*(line.split(",") for line in process.stdout.split()[1:]), strict=True))
    actual = [[*map(int, column)] for column in columns[1:]]
    assert actual == [TERMS[oeis_id][:size] for oeis_id in oeis_ids]
    assert f"engine: {'growth' if name == 'cube' else 'sweep'}" in process.stderr


def count_in_two_rows(max_size):
    """Count fixed polyominoes of height <= 2 by a recurrence on the last column: full or half."""
    full, half = {2: 1}, {1: 2}
    for size in range(2, max_size + 1):
        full[size] = full.get(size, 0) + full.get(size - 2, 0) + half.get(size - 2, 0)
        half[size] = 2 * full.get(size - 1, 0) + half[size - 1]
    return {size: full.get(size, 0) + half[size] - 1 for size in half}  # a rod fits both rows


def test_counts_are_exact_above_128_bits(kernel_build):
    counts = pz.counts("square", 260, "fixed", box=(260, 2), engine="sweep")
    assert counts == count_in_two_rows(260)
    assert counts[260] > 2**192


def test_switch_to_wide_keys_preserves_counts(monkeypatch):
    """Switch to wide keys after the third unit, as happens when a state overflows."""
    monkeypatch.setattr(tasks, "UNIT_WORK_BUDGET", 50)
    run_unit, units = tasks.PolyformTransferMatrixTask.run_unit, Counter()

    def run_unit_and_widen(task, state):
        units[task] += 1
        if units[task] == 3:
            position, serialized_states = shards.unpack_state(state)
            state = position._replace(wide=True).pack_state(serialized_states)
        return run_unit(task, state)

    monkeypatch.setattr(tasks.PolyformTransferMatrixTask, "run_unit", run_unit_and_widen)
    assert list(pz.counts("square", 16, "fixed", engine="sweep").values()) == TERMS["A001168"][:16]
    assert max(units.values()) > 3


def test_memory_limit_reports_finished_sizes(cli):
    with pytest.raises(pz.MemoryLimitError, match=r"more than 0\.25 MB") as error_info:
        pz.counts("square", 40, "fixed", memory="256K", jobs=1)
    assert 12 < error_info.value.size < 40
    assert list(error_info.value.finished.values()) == TERMS["A001168"][: error_info.value.size]
    process = cli("count", "square", 40, "-k", "fixed", "--memory", "256K", "-j", 1, status=1)
    assert process.stdout.split()[-1] == str(TERMS["A001168"][error_info.value.size - 1])


@pytest.mark.parametrize(
    ("name", "size", "engine", "options"),
    [
        ("square", 2, "search", {}),
        ("kite", 12, "search", {"by": "holes"}),
        ("square", 4, "growth", {}),
        ("square", 17, "growth", {}),
        ("cube", 11, "growth", {"kinds": ["fixed"]}),
        ("hex", 13, "sweep", {}),
        ("square", 14, "sweep", {"box": (4, 6)}),
        ("square", 16, "symmetric", {"where": {"order": "2..", "holes": 1}}),
    ],
)
def test_parts_sum_to_total(name, size, engine, options):
    total = Counter()
    for index in range(3):
        total.update(count_with_engine(name, size, engine, part=(index, 3), **options))
    assert total == count_with_engine(name, size, engine, **options)


@pytest.mark.parametrize("where", [None, {"order": 2}])
def test_listing_parts_are_disjoint_and_balanced(where):
    family = pz.Polyforms("square", 19 if where else 12, where=where)
    parts = [list(family.members(part=(i, 3))) for i in (1, 2, 3)]
    assert Counter(shape for part in parts for shape in part) == Counter(family)
    assert Fraction(min(map(len, parts)), max(map(len, parts))) > 0.7


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("square 9 --engine growth --box 3x3", "do not hold in a box"),
        ("square 9 --engine growth --by holes", "cannot know holes"),
        ("king 9 --engine sweep --by holes", "whose bonds do not cross"),
        ("cube 9 --engine sweep", "a box on cube"),
        ("square 9 --engine symmetric", "only symmetric shapes"),
        ("square 9 --memory 12", "500M or 8G"),
    ],
)
def test_unsupported_request_reports_reason(arguments, reason, cli_error):
    assert reason in cli_error("count", *arguments.split())


def test_box_bounds_root_search():
    cube = pz.Lattice.load("cube")
    isometries = cube.symmetries[:2]  # the identity and the inversion
    small, large = (OrbitGraph(cube, isometries, size, (3, 3, 3), False) for size in (27, 1000))
    assert large.roots == small.roots


def test_sizes_above_box_volume_have_no_shapes():
    options = {"box": (2, 2, 2), "where": {"order": "2.."}}
    counts = pz.counts("cube", 1000, engine="symmetric", **options)
    assert counts == dict.fromkeys(range(1, 1001), 0) | pz.counts("cube", 8, **options)
    oversized_family = pz.Polyforms("cube", 1000, **options)
    assert (oversized_family.count(verify=True), list(oversized_family)) == (0, [])


def test_single_row_box_selects_search(cli):
    process = cli("count", "square", 1000, "--box", "1x1000", "--format", "csv")
    assert (process.stdout.split()[-1], process.stderr.split()[-1]) == ("1000,1,1,1", "search")
