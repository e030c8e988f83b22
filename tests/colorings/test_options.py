"""Color names, site sets, interchangeable colors and filters, alone and in combination."""

import json
import math
from collections import Counter
from random import Random

import numpy as np
import pytest
from colorings import naive_colorings as naive
from colorings.random_problems import build_random_problem

import polyzoo as pz
from polyzoo.colorings.engines.orderly import enumeration
from polyzoo.colorings.engines.orderly.enumeration import ColoringBatch
from polyzoo.colorings.engines.orderly.tasks import create_enumeration_task
from polyzoo.execution.parts import SINGLE_PART


def list_rows(family, **options):
    return [
        (tuple(family.names[color - 1] for color in row), multiplicity)
        for rows, multiplicities in family.batches(jobs=1, **options)
        for row, multiplicity in zip(rows.tolist(), multiplicities.tolist(), strict=True)
    ]


@pytest.mark.parametrize("seed", range(300))
def test_random_options_agree_with_brute_force(seed):
    family, reference = build_random_problem(seed)
    assert list(family.sites) == reference.sites
    assert family.subgroup.order == len(reference.group)
    assert sorted(list_rows(family)) == sorted(
        (row, size) for row, (size, _) in reference.classes.items()
    )
    assert family.count(jobs=1) == len(reference.classes)
    assert sum(family.inventory(jobs=1).values()) == len(reference.classes)
    if not family._spec.constraints and not reference.interchangeable:
        assert family.count(engine="formula", jobs=1) == len(reference.classes)
    if family._spec.constraints and family._spec.allowed_orders is None:
        assert family.count(engine="sweep", jobs=1) == len(reference.classes)

    representative_by_row = {
        row: representative
        for representative, (_, members) in reference.classes.items()
        for row in members
    }
    random = Random(seed)
    for row in random.choices(list(reference.iter_rows()), k=20):
        assert (row in family) == (row in representative_by_row)
    if representative_by_row:
        rows = random.choices(sorted(representative_by_row), k=20)
        classes = family.classify(rows, jobs=1)
        assert [classes.representatives[label] for label in classes.labels] == list(
            map(representative_by_row.get, rows)
        )
        assert Counter(classes.labels) == dict(enumerate(classes.counts))
        assert family.multiplicity(rows[0]) == reference.classes[representative_by_row[rows[0]]][0]


@pytest.mark.parametrize("seed", range(100))
def test_short_units_and_parts_preserve_the_enumeration(monkeypatch, seed):
    family, _ = build_random_problem(seed)
    expected = list_rows(family)
    assert sorted(row for i in (1, 2, 3) for row in list_rows(family, part=(i, 3))) == sorted(
        expected
    )
    monkeypatch.setattr(enumeration, "UNIT_WORK_BUDGET", 100 + seed)
    assert list_rows(family) == expected
    task, states = (
        create_enumeration_task(family._spec, ColoringBatch.to_arrays, SINGLE_PART),
        [None],
    )
    while states:
        remaining_states = json.loads(json.dumps(task.run_unit(states.pop())[1]))
        assert all(map(task.is_valid_state, remaining_states))
        states += remaining_states


def load_full_group(name):
    return pz.Group.load(name, "full")


@pytest.mark.parametrize(
    ("group", "options", "classes"),
    [
        (load_full_group("board:4x4"), {"colors": 2, "interchangeable": True}, 4324),
        ("cube:faces", {"colors": 3, "interchangeable": True}, 15),
        ("polygon:4x2", {"content": [2] * 4, "interchangeable": True}, 35),
        (load_full_group("polygon:4x2"), {"content": [2] * 4, "interchangeable": True}, 30),
        ("polygon:6x2", {"content": [2] * 6, "interchangeable": True}, 1799),
        ("dodecahedron:faces", {"colors": 4, "avoid": "same"}, 4),
        ("cube:faces", {"colors": 6, "avoid": "same"}, 230),
    ],
)
def test_known_counts_by_count_and_enumeration(group, options, classes):
    family = pz.Colorings(group, **options)
    assert family.count(jobs=1) == len(list_rows(family)) == classes


def test_verification_needs_a_second_engine():
    assert pz.Colorings("d6", colors=6, avoid="same").count(verify=True) == 230
    assert pz.Colorings("d6", colors=6).count(verify=True) == 2226
    with pytest.raises(pz.InputError, match="needs a second engine"):
        pz.Colorings("d20", colors=6).count(verify=True)


@pytest.mark.parametrize(
    "options",
    [
        {"content": [38, 2, 2], "interchangeable": True, "where": {"order": "2.."}},
        {"content": {"1..14+29..42": [26, 2], "15..28": [1, 12, 1]}},
        {"content": [34, 8], "where": {"order": 4}},
        {"content": [38, 4], "where": {"order": 1}, "interchangeable": True},
        {"content": [38, 2, 2], "avoid": [(2, 3), (3, 3)], "where": {"order": "2.."}},
    ],
)
def test_more_sites_than_mask_bits(options):
    """The generator's rows equal the canonical forms that a search without masks computes."""
    family = pz.Colorings(load_full_group("board:7x6"), **options)
    rows = list_rows(family)
    assert len(set(rows)) == len(rows) == family.count(jobs=1)
    sampled = [row for row, _ in Random(1).sample(rows, 30)]
    symmetries = family.subgroup.permutations().tolist()
    images = [naive.apply_permutation(row, symmetries[-1]) for row in sampled]
    assert family.classify(images, jobs=1).representatives == sampled
    assert set(family.sample(30, seed=1, jobs=1)) <= {row for row, _ in rows}


def test_enumeration_prunes_asymmetric_colorings():
    c60 = load_full_group("truncated-icosahedron:vertices")
    family = pz.Colorings(c60, content=[30, 30], where={"order": "6.."})
    assert len(list_rows(family)) == family.count(engine="formula")
    parts = [pz.Colorings(c60, colors=3, where={"order": order}).count() for order in (1, "2..")]
    assert sum(parts) == pz.Colorings(c60, colors=3).count()


def test_transfer_matrix_counts_a_family_too_large_to_list():
    """On a ring of prime length, only the identity fixes a proper coloring."""
    sites, colors = 101, 50
    proper = (colors - 1) ** sites - (colors - 1)
    assert pz.Colorings("necklace:101", colors=colors, avoid="same").count() == proper // sites


def test_multiplicities_of_any_size(tmp_path):
    family = pz.Colorings("necklace:8", colors=10**6, interchangeable=True)
    assert sum(size for _, size in list_rows(family)) == 10**48
    assert family.count() == pz.Colorings("necklace:8", colors=8, interchangeable=True).count()
    family.write(tmp_path / "rows.csv", multiplicity=True)
    last = (tmp_path / "rows.csv").read_text().splitlines()[-1]
    assert last == f"1,2,3,4,5,6,7,8,{math.perm(10**6, 8)}"


@pytest.mark.parametrize("suffix", ["txt", "csv", "tsv"])
def test_color_names_round_trip(tmp_path, suffix):
    names = ["=1+1", "dark red", 'a "b", c', "#", "@x", "-", "Äpfel", "'+a", "a-rather-long-name"]
    family, path = pz.Colorings("necklace:3", colors=names), tmp_path / f"rows.{suffix}"
    family.write(path)
    assert "'=1+1" in path.read_text()
    rows = pz.read_colorings(path, family.subgroup, header=False)
    assert list(map(tuple, rows.tolist())) == list(family)
    assert family.subgroup.canonical(rows).tolist() == rows.tolist()


def test_sets_by_element():
    corners = [(math.cos(i * math.tau / 6), math.sin(i * math.tau / 6)) for i in range(6)]
    points = [(radius * x, radius * y) for radius in (1.4, 2.5) for x, y in corners]
    benzene = pz.Group.from_points(points, "CCCCCCHHHHHH")
    family = pz.Colorings(benzene, content={"h": {"Cl": 2, "H": "rest"}})
    assert (family.sites, family.names, family.count()) == (tuple(range(6, 12)), ("Cl", "H"), 3)
    assert pz.Colorings(benzene, content={"H": [2, "rest"]}, avoid=[(1, 1)]).count() == 2
    both = pz.Colorings(benzene, content={"C": {"N": 1, "C": 5}, "H": {"Cl": 1, "H": 5}})
    assert both.count() == 4
    assert pz.Colorings(benzene, content={"C+H": [1, 11]}).count() == 2
    assert "content={'C': {'C': 5, 'N': 1}, 'H': {'Cl': 1, 'H': 5}}" in repr(both)
    assert pz.draw(family).svg == pz.draw(list(family), group=family).svg


def test_classify_labels_excluded_colorings():
    family = pz.Colorings("necklace:4", colors=["a", "b"], where={"order": "2.."})
    with pytest.warns(pz.PolyzooWarning, match="excludes 1 of the 3"):
        classes = family.classify(np.array([list("baba"), list("aaab"), list("abab")]))
    assert classes.labels.tolist() == [0, -1, 0]
    assert (classes.representatives.tolist(), classes.counts.tolist()) == ([list("abab")], [2])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("abxz", "coloring 2 is invalid: 'z' is not one of the colors"),
        ("abxa", "there is no color 'a' in the set '3..4'"),
        ("aaxy", "'a' has 2 of the sites in the set '1..2'"),
    ],
)
def test_classify_rejects_other_colors_and_contents(row, message):
    family = pz.Colorings(
        "necklace:4", content={"1..2": {"a": 1, "b": 1}}, colors={"3..4": [*"xy"]}
    )
    with pytest.raises(pz.InputError, match=message):
        family.classify([list("abxy"), list(row)])


def test_a_count_by_listing_has_parts_and_checkpoints(tmp_path):
    family = pz.Colorings("d12", colors=3, interchangeable=True, where={"order": 1})
    paths = [tmp_path / f"{i}.ckpt" for i in (1, 2)]
    parts = [family.count(part=(i, 2), checkpoint=path) for i, path in enumerate(paths, 1)]
    assert sum(parts) == len(list_rows(family))
    other = pz.Colorings("d12", colors=3, interchangeable=True, where={"order": 2})
    with pytest.raises(pz.InputError):
        other.count(part=(1, 2), checkpoint=paths[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colors": {"1..4": 2, "4..6": 2}}, "'1..4' and '4..6' overlap: both have site 4"),
        ({"colors": {"1..7": 2}}, "no site 7"),
        ({"colors": {"0": 2}}, "no site 0"),
        ({"colors": {"3..2": 2}}, "a non-empty range"),
        ({"colors": {"H": 2}}, "named by numbers"),
        ({"colors": {1: 2}}, "name of a set of sites must be a string"),
        ({"colors": {}}, "at least one set"),
        ({"colors": {"1": 10**6, "2": 2}}, "at most 65,535"),
        ({"colors": []}, "at least one color"),
        ({"colors": ["a", "a"]}, "named twice"),
        ({"colors": ["7", 7]}, "named twice"),
        ({"colors": ["a", ""]}, "can be printed"),
        ({"colors": ["a", 1.5]}, "integers or strings"),
        ({"colors": 2, "content": {"1": [1]}}, "either"),
        ({"content": {"1..4": [1, 1]}}, "1..4: the content adds up to 2, but the set has 4"),
        ({"content": {"a": 7, "b": "rest"}}, "adds up to 7"),
        ({"content": {"a": 2}}, "as in H:rest"),
        ({"content": {"a": "rest", "b": "rest"}}, "only one color"),
        ({"content": {"a": 2, "3..6": [4]}}, "either a count for each color"),
        ({"colors": 2, "avoid": [(1, 3)]}, "unknown color 3"),
        ({"colors": ["Al", "Si"], "avoid": [("al", "Al")]}, "unknown color 'al'"),
        ({"colors": 2, "avoid": (1, 1)}, "pairs of colors"),
        ({"colors": 2, "avoid": [(1, 1)], "interchangeable": True}, "only --avoid same"),
        ({"colors": 2, "reach": 1}, "needs --avoid"),
        ({"colors": 2, "avoid": "same", "reach": math.nan}, "above 0"),
        ({"colors": 2, "where": {"holes": 0}}, "unknown property"),
        ({"colors": 2, "where": {"order": "two"}}, "an integer or a range"),
        ({"colors": 2, "where": "order=2"}, "where must be a mapping"),
    ],
)
def test_invalid_options(options, message):
    with pytest.raises(pz.InputError, match=message):
        pz.Colorings("d6", **options)


def test_limits_on_interchangeable_and_constrained_colors():
    with pytest.raises(pz.LimitError, match="a symmetry and a color permutation"):
        pz.Colorings("necklace:60", colors=60, interchangeable=True).count()
    with pytest.raises(pz.LimitError, match="at most 500 colors"):
        pz.Colorings("board:30x30", colors=900, interchangeable=True).count()
    with pytest.raises(pz.LimitError, match="at most 1,000 colors"):
        pz.Colorings("d6", colors=1001, avoid="same").batches()


def test_avoid_needs_geometry():
    with pytest.raises(pz.InputError, match="has no geometry"):
        pz.Colorings(pz.Group.from_generators(["(1,2,3)"]), colors=2, avoid="same")
