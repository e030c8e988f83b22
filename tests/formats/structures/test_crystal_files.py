"""Crystals from CIFs, POSCARs, extended XYZ and other libraries' objects."""

import gzip
import sys
from collections import Counter

import ase.build
import ase.io
import crystal_files
import numpy as np
import pytest
from pymatgen.core import Structure

import polyzoo as pz
from polyzoo.formats.structures.reading import read_structure

pytestmark = pytest.mark.filterwarnings("error::polyzoo.errors.PolyzooWarning")

GEHLENITE, MOS2 = (
    crystal_files.read_crystal_text("gehlenite.cif"),
    crystal_files.read_crystal_text("MoS2.vasp"),
)
COLUMNS = "label fract_x fract_y fract_z"
SPINEL_1 = "Mg 0 0 0\nAl .625 .625 .625\nO .387 .387 .387"
SPINEL_2 = "Mg .125 .125 .125\nAl .5 .5 .5\nO .262 .262 .262"
SPINEL = {"Mg": 8, "Al": 16, "O": 32}


def build_cif(group, atoms, cell="8 8 8 90 90 90", columns=COLUMNS, extra_items=""):
    tags = ["length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"]
    lines = [f"_cell_{tag} {value}" for tag, value in zip(tags, cell.split(), strict=True)]
    lines += [f"_symmetry_space_group_name_H-M '{group}'", extra_items, "loop_"]
    return "\n".join(["data_x", *lines, *(f"_atom_site_{c}" for c in columns.split()), atoms, ""])


def compute_formula(crystal):
    amounts = Counter()
    for position in range(len(crystal.positions)):
        amounts.update(crystal.compute_occupancies(position))
    return {name: round(amount, 6) for name, amount in amounts.items()}


@pytest.fixture
def read_text(tmp_path):
    def read_from_text(text, name="x.cif", block=None):
        data = text.encode(errors="surrogateescape")
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return read_structure(str(tmp_path / name), block)

    return read_from_text


def remove_between(text, start, end):
    return text[: text.index(start)] + text[text.index(end) :]


NAME_ONLY = remove_between(GEHLENITE, "loop_", "loop_\n_atom")
NAME = "_symmetry_space_group_name_H-M 'P -4 21 m'"


@pytest.mark.parametrize(
    "text",
    [
        GEHLENITE.replace("7.69", "7.69(2)").replace("0.954 0.5", "0.954(12) .50(1)"),
        GEHLENITE.replace(NAME, ""),
        GEHLENITE.replace("P -4 21 m", "nothing known"),
        GEHLENITE.replace("'x,y,z'\n", "").replace("'x+1/2", "'1/2 + X"),
        GEHLENITE.replace("x+1/2", "x+0.5"),
        GEHLENITE.replace("_space_group_symop_operation", "_symmetry_equiv_pos_as"),
        GEHLENITE.replace("_atom_site_", "_atom_site.").replace("_cell_", "_CELL."),
        GEHLENITE.replace(" Al ", " Al3+ ").replace(" O ", " O-2 ").replace(" Si ", " SI+4 "),
        GEHLENITE.replace("0.510 1", "0.510 ?").replace("O1 O 0.5", "O1 O 1/2"),
        GEHLENITE.replace("Si2 Si 0.143", "Si2 Si 1.1431"),
        remove_between(GEHLENITE, "Al2 Al", "O1 O") + "T '0.5(1)Al + 0.5Si' 0.143 0.357 0.954 1",
        "\ufeffdata_global\n_publ_author_name 'M\udcfcller'\n" + GEHLENITE.replace("\n", "\r\n"),
        NAME_ONLY,
        NAME_ONLY.replace("P -4 21 m", "P-42_1m"),
        NAME_ONLY.replace(NAME, "_space_group_IT_number 113"),
        NAME_ONLY.replace(NAME, "_space_group_name_Hall 'P -4 2ab'"),
    ],
    ids=range(16),
)
def test_cif_dialects(read_text, text):
    crystal = read_text(text)
    assert compute_formula(crystal) == {"Ca": 4, "Al": 4, "Si": 2, "O": 14}
    expected = read_text(GEHLENITE, "x.CIF.gz")
    gaps = crystal.positions[:, None] - expected.positions
    assert np.abs(gaps - np.rint(gaps)).max(axis=2).min(axis=1).max() < 1e-4


@pytest.mark.parametrize(
    ("group", "atoms", "extra_items"),
    [
        ("F d -3 m :1", SPINEL_1, ""),
        ("F d -3 m S", SPINEL_1, ""),
        ("F d -3 m Z", SPINEL_2, ""),
        ("Fd-3m:2", SPINEL_2, ""),
        ("F d -3 m", SPINEL_1, "_space_group_IT_coordinate_system_code 1"),
        ("F d -3 m", SPINEL_1, "_chemical_formula_sum 'Al2 Mg O4'"),
        ("F d -3 m", SPINEL_2, "_chemical_formula_sum 'Al2 Mg O4'"),
    ],
)
def test_origin_choices(read_text, group, atoms, extra_items):
    assert compute_formula(read_text(build_cif(group, atoms, extra_items=extra_items))) == SPINEL


def test_ambiguous_origin(read_text):
    with pytest.raises(pz.InputError, match=r"which origin.*'F d -3 m:1' or 'F d -3 m:2'"):
        read_text(build_cif("F d -3 m", "Si 0 0 0"))
    with_multiplicity = build_cif(
        "F d -3 m", "Si 0 0 0 16", columns=f"{COLUMNS} symmetry_multiplicity"
    )
    assert compute_formula(read_text(with_multiplicity)) == {"Si": 16}


@pytest.mark.parametrize(
    ("group", "cell", "position", "atoms"),
    [
        ("R -3 m", "4.75 4.75 4.75 57.2 57.2 57.2", ".234 .234 .234", 2),
        ("R -3 m R", "4.75 4.75 4.75 57.2 57.2 57.2", ".234 .234 .234", 2),
        ("R -3 m", "4.55 4.55 11.86 90 90 120", "0 0 .234", 6),
        ("R -3 m :H", "4.55 4.55 11.86 90 90 120", "0 0 .234", 6),
        ("P 63/m m c", "12 12 6 90 90 120", ".333 .667 .25", 2),
    ],
)
def test_settings_and_rounded_special_positions(read_text, group, cell, position, atoms):
    assert compute_formula(read_text(build_cif(group, f"Bi {position}", cell))) == {"Bi": atoms}


def test_split_positions_and_ions_are_not_merged(read_text):
    columns = "label type_symbol fract_x fract_y fract_z occupancy"
    atoms = "Pb Pb .02 0 0 .16666667\nM Fe2+ .5 .5 .5 .25\nN Fe3+ .5 .5 .5 .75"
    crystal = read_text(build_cif("P m -3 m", atoms, columns=columns))
    assert compute_formula(crystal) == {"Pb": 1, "vac": 5, "Fe2+": 0.25, "Fe3+": 0.75}


def test_elements_from_labels(read_text):
    labels = ["SiT1", "O-H", "OW2", "Wat", "C12", "CA1", "Cl"]
    atoms = "\n".join(f"{label} 0 0 {i / 7}" for i, label in enumerate(labels))
    crystal = read_text(build_cif("P 1", atoms, extra_items="_chemical_formula_sum 'C2 Cl O3 Si'"))
    assert compute_formula(crystal) == {"Si": 1, "O": 3, "C": 2, "Cl": 1}
    with pytest.raises(pz.InputError, match="'CA1' could be Ca or C"):
        read_text(build_cif("P 1", atoms))


def test_several_blocks(read_text):
    both = GEHLENITE + crystal_files.read_crystal_text("LSCF.cif")
    with pytest.raises(pz.InputError, match=r"2 structures.*LSCF.*--block gehlenite"):
        read_text(both)
    assert "La" in compute_formula(read_text(both, block="lscf"))
    with pytest.raises(pz.InputError, match="unknown block 'x'; choose from gehlenite, LSCF"):
        read_text(both, block="x")


@pytest.mark.parametrize(
    ("text", "warning", "positions"),
    [
        (GEHLENITE + "H1 H ? ? ? 1\nH2 H .1 .1 .1 0", "skipped .*'H1 H2'", 24),
        (GEHLENITE + "Al9 Al .5 .5 0 1", "symmetry makes from earlier ones: 'Al9'", 24),
        (GEHLENITE.replace("'-y,x,-z'", ""), "7 symmetry operations, whose products make 8", 24),
        (NAME_ONLY.replace(NAME, ""), "states no symmetry", 6),
    ],
    ids=range(4),
)
def test_cif_warnings(read_text, text, warning, positions):
    with pytest.warns(pz.PolyzooWarning, match=warning):
        assert len(read_text(text).positions) == positions


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.510 1", "0.510 1.2", "Ca1 has the occupancy 1.2"),
        ("0.510 1", "0.510 -1", "Ca1 has the occupancy -1"),
        ("0.954 0.5", "0.954 0.6", "Al2 and Si2 overlap .* add up to 1.2"),
        ("0.357 0.284", "0.357 0.99", r"Al2\+Si2 and O2 overlap: they are 0.18 angstroms"),
        ("O1 O 0.5", "O1 O 0,5", "x of O1 must be a number"),
        ("O1 O 0.5", "O1 O 1e999", "a coordinate of O1"),
        ("O1 O 0.5", "O1 Q 0.5", "'Q' names no element"),
        ("O1 O 0.5", "O1 0.5", "malformed CIF: line 21"),
        ("_cell_length_a 7.69", "", "_cell_length_a is not given"),
        ("_cell_length_a 7.69", "_cell_length_a 9", "do not fit the symmetry"),
        (" 90", " 120", "the cell is flat"),
        ("5.07", "0.2", "overlap their own copies"),
        ("'y,-x,-z'", "'y,y,-z'", "'y,y,-z' is not a symmetry operation"),
        ("'y,-x,-z'", "'y,-x'", "'y,-x' is not a symmetry operation"),
        ("fract_", "Cartn_", "no atoms with fractional coordinates"),
    ],
)
def test_invalid_cifs(read_text, old, new, message):
    with pytest.raises(pz.InputError, match=f"x.cif: .*{message}"):
        read_text(GEHLENITE.replace(old, new))


def test_an_unknown_space_group(read_text):
    with pytest.raises(pz.InputError, match="unknown space group 'Q 7'"):
        read_text(build_cif("Q 7", "Si 0 0 0"))


@pytest.mark.parametrize("module", ["gemmi", "spglib"])
def test_a_missing_library_is_named(monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(pz.PolyzooError, match=r"pip install 'polyzoo\[crystal\]'"):
        pz.Group.load(crystal_files.get_crystal_path("LSCF.cif"))


CARTESIAN = "Mo S\n1 2\nCartesian\n0 .912213 5\n.79 .456107 5.78\n.79 .456107 4.22"


@pytest.mark.parametrize(
    "text",
    [
        MOS2.replace("MoS2 monolayer in vacuum", "").replace("\n", "\r\n") + "\r\n",
        MOS2.replace("Mo S", "Mo_pv/1a2b S ! potentials").replace("Direct", "direct"),
        MOS2.replace("0.5000000000", "0.5 Mo").replace("1.0\n", "-172.9556654\n"),
        MOS2.replace("1.0\n", "1 1 2\n").replace("20.0", "10.0"),
        f"\n2.0\n1.58 0 0\n-.79 1.36832 0\n0 0 10\n{CARTESIAN}",
    ],
    ids=range(5),
)
def test_poscar_dialects(read_text, text):
    crystal, expected = read_text(text, "CONTCAR"), read_text(MOS2, "x.vasp")
    assert compute_formula(crystal) == {"Mo": 1, "S": 2}
    assert crystal.cell == pytest.approx(expected.cell, abs=1e-5)
    assert crystal.positions == pytest.approx(expected.positions, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (MOS2 + "\n0 0 0\n0 0 0\n0 0 0\n", "velocities, from line 13"),
        (MOS2.replace("Mo S\n", "").replace("MoS2", "Mo S"), "taken from the first line"),
    ],
    ids=range(2),
)
def test_poscar_warnings(read_text, text, warning):
    with pytest.warns(pz.PolyzooWarning, match=warning):
        assert compute_formula(read_text(text, "POSCAR")) == {"Mo": 1, "S": 2}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Mo S\n", "", "line 6: the elements are not named"),
        ("1 2\n", "1 3\n", "line 12: expected an atom's position, but the file ends"),
        ("1 2\n", "1 1\n", "line 11: more positions follow"),
        ("1 2\n", "3\n", "line 8: expected the number of atoms"),
        ("1 2\n", "1 99999\n", "at most 10,000 atoms"),
        ("1.0\n", "0\n", "line 2: expected the scaling factor"),
        ("Direct\n", "", "line 8: expected Direct or Cartesian"),
        ("20.0", "0.0", "the cell is flat"),
        ("0.578", "0.422", "S and S overlap"),
        ("0.5780000000", "nan", "a coordinate of S"),
    ],
)
def test_invalid_poscars(read_text, old, new, message):
    with pytest.raises(pz.InputError, match=message):
        read_text(MOS2.replace(old, new), "POSCAR")


@pytest.mark.parametrize(
    "comment",
    [
        'Lattice="0 2 2 2 0 2 2 2 0" Properties=species:S:1:pos:R:3 energy=-1 pbc="T T T"',
        "Lattice=[[0, 2, 2], [2, 0, 2], [2, 2, 0]] pbc=[True, True, True]",
        "lattice = 0 2 2 2 0 2 2e0 2 0 energy=1",
    ],
)
def test_periodic_xyz(read_text, comment):
    crystal = read_text(f"2\n{comment}\nNa 0 0 0\nCl 2 0 0\n", "x.extxyz")
    assert crystal.cell.tolist() == [[0, 2, 2], [2, 0, 2], [2, 2, 0]]
    assert crystal.positions[1] == pytest.approx([0.5] * 3)


def test_ase_atoms():
    assert pz.Group.load(ase.build.bulk("Cu", cubic=True), supercell=2).order == 1536
    assert pz.Group.load(ase.build.molecule("CH4"), element="H").order == 12
    disordered = pz.Group.load(
        ase.io.read(crystal_files.get_crystal_path("gehlenite.cif")), supercell="1x1x2"
    )
    assert pz.Colorings(disordered).count() == 10


def test_a_pymatgen_structure():
    species = [{"Cs+": 0.5, "Ba2+": 0.5}, "N"]
    structure = Structure(4 * np.eye(3), species, [[0] * 3, [0.5] * 3], labels=[None, "X1"])
    with pytest.warns(pz.PolyzooWarning, match="is rounded"):
        assert pz.Colorings(structure).count() == 1
    assert pz.Colorings(pz.Group.load(structure, supercell=2)).count() == 6
    assert pz.Group.load(structure, element="X1").layout.sites == ((1,),)
