"""Colorings of crystals: known counts, occupancies, energies and derivative structures."""

import math
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import combinations

import crystal_files
import numpy as np
import pytest
from crystal_files import CASES

import polyzoo as pz
from polyzoo.colorings.engines.orderly import enumeration
from polyzoo.sites.crystals import ewald

pytestmark = pytest.mark.filterwarnings(
    "error::polyzoo.errors.PolyzooWarning", "ignore:the occupancies of"
)

SUPERCELLS = [name for name, case in CASES.items() if "supercell" in case]
CHARGES = {"Ca": 2, "Al": 3, "Si": 4, "O": -2}
BINARY = {"Cu": ["Cu", "Au"]}


@cache
def load_crystal(name, supercell=None, symmetry=None):
    return pz.Group.load(crystal_files.get_crystal_path(name), symmetry, supercell=supercell)


def load_edited_crystal(tmp_path, name, changes, supercell=None):
    text = crystal_files.read_crystal_text(name)
    for old, new in changes.items():
        text = text.replace(old, new)
    (tmp_path / name).write_text(text)
    return pz.Group.load(tmp_path / name, supercell=supercell)


def count_by_multiplicity(family):
    return Counter(np.concatenate([sizes for _, sizes in family.batches()]).tolist())


@pytest.mark.parametrize("name", SUPERCELLS)
def test_known_cases(name):
    case = CASES[name]
    expected, matrix = case["expected"], tuple(map(tuple, case["supercell"]))
    content = {
        "+".join(sublattice["sites"]): sublattice["content"] for sublattice in case["sublattices"]
    }
    group = load_crystal(case["file"], matrix)
    family = pz.Colorings(group, content=content)
    assert (group.operations, family.subgroup.order) == (expected["operations"], expected["order"])
    assert family.count() == expected["count"]
    chiral = pz.Colorings(load_crystal(case["file"], matrix, "rotations"), content=content)
    assert chiral.count() == expected["count_rotations_only"]
    if case.get("from_occupancies"):
        assert pz.Colorings(group).inventory() == family.inventory()
    sizes = [(len(batch), int(batch.sum())) for _, batch in family.batches()]
    assert np.sum(sizes, axis=0).tolist() == [expected["count"], expected["arrangements"]]
    if "multiplicities" in expected:
        assert count_by_multiplicity(family) == {
            int(k): v for k, v in expected["multiplicities"].items()
        }


def test_two_dopants_in_864_sites():
    group = pz.Group.load(crystal_files.get_crystal_path("PbSnTe.cif"), supercell="6x6x6")
    family = pz.Colorings(group, content={"Pb1": {"Sn": 2, "Pb": "rest"}})
    assert (group.sites, group.order) == (864, 41_472)
    class_counts = count_by_multiplicity(family)
    # A pair is determined by the vector between its sites, in half cells, up to signs and order.
    vectors = {(x, y, z) for x in range(7) for y in range(x + 1) for z in range(y + 1)}
    assert class_counts.total() == sum(sum(vector) % 2 == 0 for vector in vectors) - 1
    assert sum(size * classes for size, classes in class_counts.items()) == math.comb(864, 2)


def test_rounding_warning_states_occupancies_and_content():
    with pytest.warns(pz.PolyzooWarning, match=r"O 2.751, vac 0.249 on 3 .* to O 3, vac 0"):
        assert pz.Colorings(crystal_files.get_crystal_path("SrTiO3-x.cif")).count() == 1


def test_an_ordered_position_of_a_disordered_crystal_can_be_colored():
    content = {"Te": {"Se": 1, "Te": "rest"}, "pb1": {"Pb": 2, "Sn": 2}}
    family = pz.Colorings(load_crystal("PbSnTe.cif"), content=content)
    assert (len(family.sites), count_by_multiplicity(family)) == (8, {12: 2})


def test_a_cif_without_symmetry_has_the_same_sets(tmp_path):
    corners = ["0 0 0", "0 .5 .5", ".5 0 .5", ".5 .5 0"]
    lines = [f"{e}{i} {e} {xyz} 0.5" for i, xyz in enumerate(corners) for e in ("Pb", "Sn")]
    old = "Pb1 Pb 0 0 0 0.5\nSn1 Sn 0 0 0 0.5\nTe1 Te 0.5 0.5 0.5 1"
    group = load_edited_crystal(
        tmp_path, "PbSnTe.cif", {"F m -3 m": "P 1", old: "\n".join(lines)}, "1x1x2"
    )
    assert pz.Colorings(group).count() == 8


def test_split_positions_warn_and_can_be_avoided():
    with pytest.warns(pz.PolyzooWarning, match="0.75 angstroms apart.*--avoid H,H --reach 1"):
        next(pz.Colorings(load_crystal("ice.cif")).structures())
    family = pz.Colorings(load_crystal("ice.cif"), avoid=[("H", "H")], reach=1)
    expected = CASES["ice-split"]["expected"]["multiplicities_min_distance"]
    assert Counter(str(structure.multiplicity) for structure in family.structures()) == expected


@pytest.mark.parametrize("supercell", ["2x2x3", "1x2x5", "3,1,0/0,2,5/0,1,4"])
def test_neighbors_across_periodic_boundaries(supercell):
    content = {"Au": 2, "Cu": "rest"}

    def is_apart(structure):
        gold = structure.to_ase()[[element == "Au" for element in structure.elements]].repeat(2)
        return np.sort(gold.get_all_distances(mic=True))[:, 1].min() > 2.6

    unfiltered = pz.Colorings(load_crystal("fcc.vasp", supercell), content=content)
    apart = pz.Colorings(load_crystal("fcc.vasp", supercell), content=content, avoid=[("Au", "Au")])
    assert list(apart) == [
        structure.coloring for structure in unfiltered.structures() if is_apart(structure)
    ]


def test_symmetric_structures_and_samples():
    group = load_crystal("gehlenite.cif", "1x1x2")
    assert count_by_multiplicity(pz.Colorings(group, where={"order": "4.."})) == {2: 3, 4: 2}
    family = pz.Colorings(group)
    listed = {structure.coloring: structure.multiplicity for structure in family.structures()}
    sampled = family.structures(family.sample(10, seed=1))
    assert {structure.coloring: structure.multiplicity for structure in sampled} == listed


def test_energies_agree_with_other_programs():
    expected = CASES["gehlenite-112"]["ewald"]["eV_and_multiplicity"]
    family = pz.Colorings(load_crystal("gehlenite.cif", "1x1x2"))
    actual = [(s.energy, s.multiplicity) for s in family.structures(lowest=99, charges=CHARGES)]
    assert np.array(actual) == pytest.approx(np.array(expected), abs=0.002)


@cache
def compute_interactions(cell, points):
    return ewald.compute_interactions(np.array(cell), *[points @ np.linalg.inv(cell)] * 2)


def compute_naive_energy(structure, charges):
    cell, points = (tuple(map(tuple, array)) for array in (structure.cell, structure.positions))
    q = np.array([charges[element] for element in structure.elements])
    return ewald.COULOMB_CONSTANT * q @ compute_interactions(cell, points) @ q / 2


def test_lowest_energies_match_direct_summation(kernel_build, monkeypatch):
    monkeypatch.setattr(enumeration, "BATCH_BYTES", 200)  # so that there are many batches to merge
    charges = {"La": 3, "Sr": 2, "Co": 2.5, "Fe": 3, "O": -2}
    content = {"La": {"La": 2, "Sr": 2}, "Co": {"Co": 1, "Fe": 3}, "O": {"O": 11, "vac": 1}}
    family = pz.Colorings(load_crystal("LSCF.cif", "1,1,0/0,2,1/0,0,2"), content=content)
    unfiltered = {
        structure.coloring: compute_naive_energy(structure, charges)
        for structure in family.structures()
    }
    with pytest.warns(pz.PolyzooWarning, match="net charge of -0.5; .*uniform background"):
        lowest = list(family.structures(lowest=5, charges=charges))
    assert len(unfiltered) > 10
    assert [structure.energy for structure in lowest] == pytest.approx(
        sorted(unfiltered.values())[:5]
    )
    assert [structure.energy for structure in lowest] == pytest.approx(
        [unfiltered[s.coloring] for s in lowest]
    )


def test_explicit_charges_override_those_in_the_file(tmp_path):
    ions = {" Ca ": " Ca2+ ", " Al ": " Al3+ ", " Si ": " Si4+ ", " O ": " O2- "}
    table = "loop_\n_atom_type_symbol\n_atom_type_oxidation_number\nCa 2\nAl 3\nSi 4\nO -2\n"
    for changes in (ions, {"loop_\n_atom_site": f"{table}loop_\n_atom_site"}):
        family = pz.Colorings(load_edited_crystal(tmp_path, "gehlenite.cif", changes, "1x1x2"))
        assert next(family.structures(lowest=1)).energy == pytest.approx(-1708.597, abs=0.002)
    # These charges make the mixed positions equivalent, so all structures have equal energy.
    uniform = family.structures(lowest=10, charges={"Al2": 3.5, "si": 3.5})
    assert np.ptp([structure.energy for structure in uniform]) < 2e-6
    with pytest.warns(pz.PolyzooWarning, match="no atom has the charge that was given for 'Zr'"):
        family.structures(lowest=1, charges={"Zr": 4})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lowest": 1, "charges": {"Al": 3, "Si": 4}}, "need a charge for Ca, O; add --charges"),
        ({"lowest": 0, "charges": CHARGES}, "lowest must be an integer"),
        ({"lowest": 1, "charges": {"Al": math.nan}}, "charge of Al must be a number"),
        ({"lowest": 1, "charges": "Al=3"}, "charges must be like"),
        ({"charges": CHARGES}, "are for --lowest"),
        ({"colorings": [("Al",) * 4]}, "is not a coloring of this family"),
    ],
)
def test_invalid_structure_options(options, message):
    with pytest.raises(pz.InputError, match=message):
        pz.Colorings(load_crystal("gehlenite.cif")).structures(**options)


def test_equivalent_positions_must_have_one_charge(tmp_path):
    changes = {"F m -3 m": "P 1", "Te1 Te 0.5 0.5 0.5 1": "A Te .5 0 0 1\nB Te 0 .5 0 1"}
    family = pz.Colorings(load_edited_crystal(tmp_path, "PbSnTe.cif", changes, "2x2x1"))
    with pytest.raises(pz.InputError, match="equivalent positions were given different charges"):
        family.structures(lowest=1, charges={"Pb": 2, "Sn": 2, "A": -2, "B": 0})


def test_derivative_structures_of_fcc():
    expected = CASES["fcc-binary"]["expected"]
    derivatives = pz.DerivativeStructures(load_crystal("fcc.vasp"), "1..12", colors=BINARY)
    assert list(derivatives.counts().values()) == expected["count"]
    halves = pz.DerivativeStructures(
        load_crystal("fcc.vasp"), range(1, 11), content={"Cu": 1, "Au": 1}
    )
    assert list(halves.counts().values()) == expected["count_equal_parts"][:10]
    interchangeable = pz.DerivativeStructures(
        load_crystal("fcc.vasp"), "2..8", colors=2, interchangeable=True
    )
    assert list(interchangeable.counts().values()) == expected["count_hart_forcade"][1:8]
    single_dopant = {"Cu": {"Au": 1, "Cu": "rest"}}
    shapes = pz.DerivativeStructures(load_crystal("fcc.vasp"), "1..9", content=single_dopant)
    assert list(shapes.counts().values()) == expected["shapes"][:9]


def compute_fingerprint(structure):
    """Return the energies for two sets of charges, which distinguish the structures tested here."""
    sets = [{"Mo": 4, "W": 1.3, "S": -2, "Se": -0.7}, {"Mo": 1, "W": 2.9, "S": 0.3, "Se": -1}]
    return tuple(
        round(compute_naive_energy(structure, charges) / len(structure.elements), 4)
        for charges in sets
    )


def test_derivative_structures_on_two_sublattices_against_every_supercell(tmp_path):
    bulk = {"20.0": "4.0", "0.578": "0.83", "0.422": "0.17"}
    colors = {"Mo": ["Mo", "W"], "S": ["S", "Se"]}
    actual = list(
        map(
            compute_fingerprint,
            pz.DerivativeStructures(
                load_edited_crystal(tmp_path, "MoS2.vasp", bulk), "1..2", colors=colors
            ),
        )
    )
    naive = set()
    # A superlattice of index 2 consists of the vectors with an even sum over some coordinates.
    for size in (1, 2, 3):
        for first, *others in combinations(range(3), size):
            matrix = np.eye(3, dtype=int)
            matrix[first, first], matrix[others, first] = 2, 1
            group = load_edited_crystal(tmp_path, "MoS2.vasp", bulk, matrix)
            naive.update(map(compute_fingerprint, pz.Colorings(group, colors=colors).structures()))
    assert sorted(actual) == sorted(naive)


def test_derivative_structures_in_parts_and_on_processes():
    derivatives = pz.DerivativeStructures(load_crystal("fcc.vasp"), 8, colors=BINARY)
    assert sum(derivatives.count(part=(i, 3)) for i in (1, 2, 3)) == 390
    with ProcessPoolExecutor(1) as pool:
        assert derivatives.count(executor=pool) == 390
        family = pz.Colorings(load_crystal("gehlenite.cif", "1x1x2"))
        assert next(family.structures(lowest=1, charges=CHARGES, executor=pool)).multiplicity == 4


def test_derivative_structures_from_occupancies(tmp_path):
    primitive = {"F m -3 m": "P 1", " 90": " 60"}
    group = load_edited_crystal(tmp_path, "PbSnTe.cif", primitive)
    assert pz.DerivativeStructures(group, "1..4").counts() == {1: 0, 2: 2, 3: 0, 4: 5}
    with pytest.warns(pz.PolyzooWarning, match="no supercell with an index in .3. can hold"):
        assert pz.DerivativeStructures(group, 3).count() == 0
    with pytest.warns(pz.PolyzooWarning, match="holds 4 primitive cells"):
        assert pz.DerivativeStructures(load_crystal("PbSnTe.cif"), 1).count() == 1


@pytest.mark.parametrize(
    ("group", "index", "options", "message"),
    [
        (("fcc.vasp",), "4..2", {"colors": 2}, "a non-empty range"),
        (("fcc.vasp",), "two", {"colors": 2}, "a range such as 1..8"),
        (("fcc.vasp",), 0, {"colors": 2}, "index must be an integer"),
        (("fcc.vasp",), "1..999999999", {"colors": 2}, "at most 100"),
        (("fcc.vasp",), 2, {}, "give colors or content"),
        (("fcc.vasp",), 2, {"colors": {"1": 2}}, "not by number"),
        (("fcc.vasp",), 2, {"content": 2}, "content must be"),
        (("fcc.vasp", 2), 2, {"colors": 2}, "either --supercell"),
    ],
)
def test_invalid_derivative_structure_options(group, index, options, message):
    with pytest.raises(pz.InputError, match=message):
        pz.DerivativeStructures(load_crystal(*group), index, **options).count()
