"""Slabs, wires and clusters."""

from itertools import permutations

import ase.build
import ase.io
import numpy as np
import pytest
from crystal_files import count_classes, get_crystal_path, load_group
from pymatgen.core import Structure

import polyzoo as pz

pytestmark = pytest.mark.filterwarnings("error::polyzoo.errors.PolyzooWarning")

BINARY = {"Cu": ["Cu", "Au"]}
SQUARE_SHEET_COUNTS = {1: 2, 2: 2, 3: 4, 4: 11}


def count_by_index(source, **options):
    return pz.DerivativeStructures(pz.Group.load(source, **options), "1..4", colors=BINARY).counts()


def list_permutations(group):
    return set(map(tuple, group.permutations().tolist()))


def test_a_slab_is_not_stacked_across_its_vacuum():
    assert count_by_index(get_crystal_path("slab-square.vasp")) == SQUARE_SHEET_COUNTS
    assert (
        count_by_index(Structure.from_file(get_crystal_path("slab-square.vasp")))
        == SQUARE_SHEET_COUNTS
    )
    assert count_by_index(get_crystal_path("slab-square.vasp"), pbc="abc") == {
        1: 2,
        2: 5,
        3: 10,
        4: 46,
    }
    assert load_group("slab-square.vasp", supercell=3).supercell == "3x3x1"
    with pytest.raises(pz.InputError, match=r"2x2x2 extends across a vacuum.* are ab.*--pbc abc"):
        load_group("slab-square.vasp", supercell="2x2x2")


@pytest.mark.parametrize("pbc", ["ab", "bc", "ac"])
def test_any_vector_can_cross_the_vacuum(tmp_path, pbc):
    lengths = [2.6 if axis in pbc else 22 for axis in "abc"]
    ase.io.write(tmp_path / "POSCAR", ase.Atoms("Cu", cell=lengths))
    assert pz.Group.load(tmp_path / "POSCAR").pbc == pbc
    assert count_by_index(tmp_path / "POSCAR") == SQUARE_SHEET_COUNTS


@pytest.mark.parametrize("third_vector", [(0, 0, 0), (0, 0, 2.6), (0, 0, 6), (1, 0.3, 20)])
def test_the_non_periodic_vector_of_a_declared_slab_does_not_matter(tmp_path, third_vector):
    sheet = ase.Atoms("Cu", cell=[(2.6, 0, 0), (0, 2.6, 0), third_vector], pbc=(1, 1, 0))
    ase.io.write(tmp_path / "sheet.xyz", sheet)
    assert count_by_index(sheet) == count_by_index(tmp_path / "sheet.xyz") == SQUARE_SHEET_COUNTS
    for structure in pz.DerivativeStructures(sheet, 4, colors=BINARY):
        assert structure.to_ase().pbc.tolist() == [True, True, False]
        assert structure.cell[2, 2] >= 15


def test_all_three_flags_are_a_declaration_only_in_a_file(tmp_path):
    sheet = ase.io.read(get_crystal_path("slab-square.vasp"))
    assert count_by_index(sheet) == SQUARE_SHEET_COUNTS
    ase.io.write(tmp_path / "sheet.xyz", sheet)
    with pytest.warns(pz.PolyzooWarning, match="declared periodic along abc.*--pbc ab "):
        assert pz.Group.load(tmp_path / "sheet.xyz").pbc == "abc"


@pytest.mark.parametrize("defect", ["vacancy", "dopant"])
def test_a_long_tube_with_a_defect(defect):
    tube = ase.build.nanotube(10, 0, length=15)
    if defect == "vacancy":
        del tube[0]
    else:
        tube[0].symbol = "N"
    assert pz.Group.load(tube).operations == 2


def test_a_tilted_or_wrapped_slab_retains_its_symmetry(tmp_path):
    slab = ase.build.fcc111("Cu", (2, 2, 3))
    expected = list_permutations(pz.Group.load(slab))
    assert len(expected) == 4 * 12
    slab.cell[2] = (1.3, 0.4, 20)
    slab.positions[:, 2] -= 1
    slab.wrap(pbc=True)
    ase.io.write(tmp_path / "POSCAR", slab, sort=False)
    assert list_permutations(pz.Group.load(tmp_path / "POSCAR")) == expected


def test_no_neighbor_lies_across_a_non_periodic_vector():
    bilayer = ase.Atoms("Cu2", [(0, 0, 0), (0, 0, 6)], cell=[9, 9, 10.2], pbc=(1, 1, 0))
    with pytest.warns(pz.PolyzooWarning, match="no two colored sites are neighbors"):
        pz.Colorings(bilayer, colors=2, avoid="same", reach=4.4)


@pytest.mark.parametrize(
    "pbc", ["ab", "BA", "T T F", "ttf", (True, True, False), np.array([1, 1, 0])]
)
def test_pbc_notations(pbc):
    assert load_group("POSCAR_SrTiO3", pbc=pbc).pbc == "ab"


@pytest.mark.parametrize("pbc", ["xy", "", 2, (1, 1), ("a", "b", "c")])
def test_invalid_pbc(pbc):
    with pytest.raises(pz.InputError, match="pbc must name the periodic lattice vectors"):
        load_group("POSCAR_SrTiO3", pbc=pbc)


def list_isometries_naively(atoms):
    """Return the permutations that preserve the distances to all periodic images."""
    vectors = atoms.positions[:, None, None] - atoms.positions[:, None]
    vectors = vectors + np.arange(-9, 10)[:, None] * atoms.cell[2]
    distances = np.sort(np.linalg.norm(vectors, axis=3), axis=2)[:, :, :3]
    return {
        order
        for order in permutations(range(len(atoms)))
        if np.allclose(distances[np.ix_(order, order)], distances, atol=1e-6)
    }


@pytest.mark.parametrize(
    ("turns", "heights"),
    [
        (np.arange(5) / 5, [0] * 5),  # a pentagonal prism
        (np.arange(7) / 7, np.arange(7) / 7),  # a helix with a sevenfold screw axis
        (np.arange(6) / 6, [0, 0.5] * 3),  # a triangular antiprism
    ],
)
def test_a_wire_has_rotations_of_any_order(turns, heights):
    angles = 2 * np.pi * turns
    points = np.column_stack([2 * np.cos(angles), 2 * np.sin(angles), 3 * np.array(heights)])
    wire = ase.Atoms(["Cu"] * len(points), points, cell=[0, 0, 3], pbc=(0, 0, 1))
    assert list_permutations(pz.Group.load(wire)) == list_isometries_naively(wire)


def test_a_chain_has_the_colorings_of_a_necklace():
    chain = ase.Atoms("Cu", cell=[2.5, 0, 0], pbc=(1, 0, 0))
    assert count_classes(chain, [3, 2, 2], supercell=7) == 18
    assert count_by_index(chain) == {1: 2, 2: 1, 3: 2, 4: 3}  # OEIS A001371


def test_a_molecule_in_a_box_has_its_own_symmetry(tmp_path):
    ase.io.write(tmp_path / "POSCAR", ase.build.molecule("C6H6", vacuum=5))
    content = {"H": {"Cl": 2, "H": "rest"}}
    assert count_classes(tmp_path / "POSCAR", content) == 3
    assert count_classes(tmp_path / "POSCAR", content, pbc="abc") == 6


def test_a_slab_has_the_energy_of_its_two_periodic_directions():
    def compute_energy(cell_height, symbols, points):
        sheet = ase.Atoms(symbols, points, cell=[4, 4, cell_height], pbc=(1, 1, 0))
        family = pz.Colorings(sheet, content={"Na": {"Na": 1}})
        return next(family.structures(lowest=1, charges={"Na": 1, "Cl": -1})).energy

    madelung_constant, coulomb_constant = 1.6155426267, 14.3996454784
    expected = -madelung_constant * coulomb_constant / 8**0.5
    assert compute_energy(8, "NaCl", [(0, 0, 0), (2, 2, 0)]) == pytest.approx(expected, abs=1e-6)
    # Two distant planes of opposite charge are a capacitor, whose energy grows linearly.
    near, far = (compute_energy(40, "NaCl", [(0, 0, 0), (2, 2, z)]) for z in (15, 16))
    assert far - near == pytest.approx(2 * np.pi * coulomb_constant / 16, abs=1e-5)


def test_the_command_states_the_periodic_vectors(cli):
    options = ("colorings", "count", get_crystal_path("slab-square.vasp"), "--colors", "Cu=Cu,Au")
    assert "periodic vectors: ab;" in cli(*options, "--index", 2).stderr
    assert "periodic vectors: abc;" in cli(*options, "--pbc", "abc").stderr
