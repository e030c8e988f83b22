"""Split positions, and the rounding of occupancies to a neutral cell."""

from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from crystal_files import count_classes, get_crystal_path, load_group, read_crystal_text

import polyzoo as pz

pytestmark = pytest.mark.filterwarnings(
    "error::polyzoo.errors.PolyzooWarning", "ignore:the occupancies of"
)

PEROVSKITE_CHARGES = {"La": 3, "Sr": 2, "Ga": 3, "O": -2}


def compute_distances(group):
    cell = np.array(group.layout.cell)
    points = np.array(group.layout.points)[np.ravel(group.layout.sites)]
    shifts = np.array(list(product((-1, 0, 1), repeat=3))) @ cell
    return np.linalg.norm(points[:, None, None] - points[:, None] + shifts, axis=3).min(axis=2)


def test_overlapping_atoms_are_excluded_or_merged():
    assert count_classes("split-close.cif", supercell="2x1x1") == 2
    assert count_classes("split-lead.cif", supercell="4x2x1", merge_distance=0.75) == 10
    merged = pz.Colorings(load_group("split-lead.cif", supercell="2x1x1", merge_distance=0.75))
    structure = next(merged.structures())
    assert structure.positions[:2] == pytest.approx(np.array([(0, 0, 0), (4, 0, 0)]))


@pytest.mark.parametrize("avoid", [None, [("Na", "Na")], "same", [("Li", "Na")]])
def test_overlap_and_adjacency_constraints_match_brute_force(avoid):
    group = load_group("split-close.cif", supercell="2x2x1")
    options = {} if avoid is None else {"avoid": avoid, "reach": 4.8}
    family = pz.Colorings(group, colors={"Li": ["Li", "Na", "vac"]}, **options)
    distances = compute_distances(family.group)

    def is_allowed(row):
        for i, j in combinations(range(len(row)), 2):
            if distances[i, j] < 1 and "vac" not in (row[i], row[j]):
                return False
            is_avoided = row[i] == row[j] if avoid == "same" else {row[i], row[j]} in forbidden
            if distances[i, j] <= 4.8 and is_avoided:
                return False
        return True

    forbidden = [set(pair) for pair in avoid or () if avoid != "same"]
    rows = list(filter(is_allowed, product(family.names, repeat=8)))
    expected = Counter(group.canonical(rows))
    assert {row: family.multiplicity(row) for row in family} == expected
    assert family.count(engine="sweep") == family.count(engine="listing") == len(expected)
    assert set(family.sample(len(expected), seed=1)) == set(expected)


def test_no_sample_of_a_large_cell_overlaps():
    family = pz.Colorings(load_group("split-lead.cif", supercell="4x2x1"))
    distances = compute_distances(family.group)
    for row in family.sample(5, seed=1):
        (filled,) = np.nonzero(np.array(row) != "vac")
        assert np.sort(distances[np.ix_(filled, filled)])[:, 1].min() > 2


def test_merging_applies_only_to_partly_occupied_positions():
    assert len(load_group("ice.cif", merge_distance=0.9).layout.points) == 4 + 8
    assert load_group("POSCAR_SrTiO3", merge_distance=2.5).sites == 5


@pytest.mark.parametrize(
    ("distance", "message"), [(-1, "from 0 to 3"), ("a", "from 0 to 3"), (2, "chain through")]
)
def test_invalid_merge_distances(distance, message):
    with pytest.raises(pz.InputError, match=f"merge_distance.*{message}"):
        load_group("ice.cif", merge_distance=distance)


def test_explicit_charges_make_the_rounding_neutral(cli):
    group = load_group("neutral.cif", supercell="2x2x1")
    assert pz.Colorings(group).count() == 3
    structures = list(pz.Colorings(group).structures(lowest=100, charges=PEROVSKITE_CHARGES))
    assert len(structures) == 6
    assert Counter(structures[0].elements) == {"La": 2, "Sr": 2, "Ga": 4, "O": 11}
    options = ("--supercell", "2x2x1", "--charges", "La=3,Sr=2,Ga=3,O=-2")
    assert cli("colorings", "count", get_crystal_path("neutral.cif"), *options).stdout == "6\n"


@pytest.mark.parametrize("cell_count", range(1, 10))
def test_charges_in_the_file_select_the_nearest_neutral_rounding(tmp_path, cell_count):
    ions = read_crystal_text("neutral.cif")
    for label, ion in {"La1": "La3+", "Sr1": "Sr2+", "Ga1": "Ga3+", "O1": "O2-"}.items():
        ions = ions.replace(label, ion)
    (tmp_path / "x.cif").write_text(ions)
    cations, _, anions = pz.Group.load(tmp_path / "x.cif", supercell=(cell_count, 1, 1)).site_sets()
    # Each vacancy compensates two strontium atoms.
    assert anions.content["vac"] == round(0.15 * cell_count)
    assert cations.content["Sr"] == 2 * anions.content["vac"]


def test_a_rounding_that_cannot_be_neutral_is_reported():
    group = load_group("neutral.cif", supercell="2x2x1", charges=PEROVSKITE_CHARGES | {"Ga": 5})
    with pytest.warns(pz.PolyzooWarning, match=r"no rounding is neutral.*net charge is \+9"):
        pz.Colorings(group)
    with pytest.raises(pz.InputError, match="neutral contents need a charge for Ga, O"):
        pz.Colorings(load_group("neutral.cif", charges={"La": 3, "Sr": 2}))
