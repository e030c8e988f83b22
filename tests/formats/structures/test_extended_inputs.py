"""Items of CIF and XYZ files that affect the result: each is applied or rejected."""

import sys

import ase.io
import numpy as np
import pytest
from crystal_files import count_classes, get_crystal_path, load_group, read_crystal_text

import polyzoo as pz
from polyzoo.formats.structures import cif_block

pytestmark = pytest.mark.filterwarnings("error::polyzoo.errors.PolyzooWarning")

MOMENT_LOOP = "loop_\n" + "".join(
    f"_atom_site_moment.{tag}\n"
    for tag in ("label", "crystalaxis_x", "crystalaxis_y", "crystalaxis_z")
)


@pytest.fixture
def edit_file(tmp_path):
    def write_edited(name, *replacements, suffix=""):
        edited = read_crystal_text(name)
        for old, new in replacements:
            assert old in edited
            edited = edited.replace(old, new)
        (tmp_path / name).write_text(edited + suffix)
        return tmp_path / name

    return write_edited


@pytest.mark.parametrize(
    ("name", "supercell", "content", "expected"),
    [
        ("setting-b2.cif", "2x2x1", None, 838),
        ("occupation-shared.cif", "2x1x1", None, 8),
        ("magnetic.mcif", "2x2x1", None, 6),
        ("unquoted-umlaut.cif", "2x2x1", None, 440),
        ("occupancy.extxyz", "2x2x2", None, 52),
        ("z-column.extxyz", "2x2x2", {"Cl": {"Br": 2, "Cl": "rest"}}, 3),
        ("ammonium.cif", "2x2x2", None, 6),
        ("attached-h.cif", "2x2x2", None, 6),
    ],
)
def test_known_counts(name, supercell, content, expected):
    assert count_classes(name, content, supercell=supercell) == expected


@pytest.mark.parametrize(
    ("name", "atom_count"),
    [
        ("F 4/m -3 2/m", 192),
        ("F4/m-32/m", 192),
        ("F 41/d -3 2/m :2", 192),
        ("P2(1)/c", 4),
        ("P 21/n 21/m 21/a", 8),
        ("C 2/m 2/c 21/e", 16),
        ("C 2/m 2/c 21/a", 16),
        ("I 4_1/a 2/c 2/d Z", 32),
    ],
)
def test_full_hermann_mauguin_symbols(tmp_path, name, atom_count):
    head = read_crystal_text("occupation-shared.cif").partition("Ni ")[0].replace("4.2", "30")
    (tmp_path / "x.cif").write_text(head.replace("F m -3 m", name) + "Si .03 .08 .19 1")
    assert pz.Group.load(tmp_path / "x.cif", pbc="abc").sites == atom_count


def test_setting_codes(edit_file):
    expected = load_group("setting-b2.cif").layout.points
    code = "_space_group.IT_coordinate_system_code b2"
    for replacements in [
        [("P 21/c", "P 21/n")],
        [("P 21/c", "P 21/n"), (code, "")],
        [("_space_group_name_H-M_alt 'P 21/c'", "")],
    ]:
        assert pz.Group.load(edit_file("setting-b2.cif", *replacements)).layout.points == expected
    for old, new, message in [
        ("P 21/c", "P 21/a", "setting code 'b2' does not fit"),
        ("b2", "cab", "setting code 'cab' does not fit"),
        ("number 14", "number 15", "is not number '15'"),
    ]:
        with pytest.raises(pz.InputError, match=message):
            pz.Group.load(edit_file("setting-b2.cif", (old, new)))


def test_listed_operations_that_contradict_the_name(edit_file):
    with pytest.raises(pz.InputError, match="lists 1 of the 192 symmetry operations"):
        load_group("fullname-one-operation.cif")
    # Here the atoms already have the symmetry of the name, so both readings agree.
    consistent = edit_file("fullname-one-operation.cif", ("F 4/m", "P 4/m"))
    assert count_classes(consistent, supercell="2x1x1") == 1


def test_magnetic_operations_act_on_moments_as_axial_vectors(edit_file):
    source = edit_file(
        "magnetic.mcif",
        ("z+1/2,+1", "z+1/2,-1"),
        ("0.5\nCo1 0 0 0 0.5", "1"),
        suffix=f"{MOMENT_LOOP}Fe1 0 0 2.2(1)\nloop_\n_k.id\n_k.kxkykz\nk1 [0 0 1]\nk2 [0 0]\n",
    )
    (structure,) = pz.Colorings(source, content={"Fe": {"Fe": 2}}).structures()
    assert structure.arrays["initial_magmoms"].tolist() == [[0, 0, 2.2], [0, 0, -2.2]]
    assert count_classes(source, {"Fe": {"Co": 1, "Fe": 1}}) == 2


@pytest.mark.parametrize(
    ("name", "replacements", "suffix", "message"),
    [
        ("magnetic.mcif", [("8 -y,x,-z,+1\n", "")], "", "do not form a group"),
        ("magnetic.mcif", [("x,y,z,+1\n2 -x", "x,y,z\n2 -x")], "", "not a magnetic operation"),
        ("magnetic.mcif", [], f"{MOMENT_LOOP}Mn1 0 0 1", "'Mn1' has a magnetic moment"),
        ("magnetic.mcif", [], "_cell_wave_vector_x 0.3", "modulated structures"),
        ("neutral.cif", [], "_space_group_magn.number_BNS 221.97", "must list its"),
        ("neutral.cif", [("_occupancy", "_occ")], "", "unknown item '_atom_site_occ'"),
        (
            "ammonium.cif",
            [("_space_group_name_H-M_alt", "_x"), ("Br0.5", "Br2")],
            "",
            "no symmetry",
        ),
        ("occupancy.extxyz", [("_JSON {", "_JSON {{")], "", "occupancy= must be JSON"),
        ("occupancy.extxyz", [("Cs 0 0 0 0", "Rb 0 0 0 0")], "", "does not have Rb"),
        ("occupancy.extxyz", [("Cs 0 0 0 0", "Cs 0 0 0")], "", "spacegroup_kinds is missing"),
        ("occupancy.extxyz", [("T T T", "F F F")], "", "one fully occupied atom on each"),
        ("charge-column.xyz", [(" 6.0 ", " 0 "), (" 1.0 ", " -1 ")], "", "second column could be"),
        ("POSCAR_slab", [(" F F F", "")], "", "line 10: selective dynamics needs three flags"),
    ],
)
def test_rejected_inputs(edit_file, name, replacements, suffix, message):
    with pytest.raises(pz.InputError, match=message):
        pz.Group.load(edit_file(name, *replacements, suffix=suffix))


def test_disorder_groups_are_rejected_only_if_colored(edit_file):
    with pytest.raises(pz.InputError, match="O1A is in a disorder group"):
        count_classes("disorder-groups.cif", supercell="2x1x1")
    assert count_classes("disorder-groups.cif", {"K": {"Na": 1, "K": 1}}, supercell="2x1x1") == 1
    mixed_site = edit_file(
        "occupation-shared.cif",
        ("occupation\n", "occupancy\n_atom_site_disorder_group\n"),
        ("0.5\nMg 0 0 0 0.5", "0.5 1\nMg 0 0 0 0.5 2"),
        ("0.5 1\n", "0.5 1 .\n"),
        ("0.5 1 .\nMg", "0.5 1\nMg"),
    )
    assert count_classes(mixed_site, supercell="2x1x1") == 8


@pytest.mark.parametrize("name", ["ammonium.cif", "attached-h.cif"])
def test_hydrogens_without_coordinates_are_not_dropped(name):
    group = load_group(name, supercell="2x1x1")
    with pytest.raises(pz.InputError, match="hydrogen atoms of NH4 on N1 have no coordinates"):
        pz.Colorings(group).structures()
    replaced = pz.Colorings(group, content={"N": {"K": 2}, "Cl": {"Cl": 1, "Br": 1}})
    assert sorted(next(replaced.structures()).elements) == ["Br", "Cl", "K", "K"]


def test_key_inside_a_string_is_ignored():
    assert np.diag(load_group("lattice-in-string.extxyz").layout.cell).tolist() == [4, 4, 6]


def test_nuclear_charge_column_is_not_a_coordinate():
    assert count_classes("charge-column.xyz", [1, 1, 1, 3], element="H") == 10


def test_occupancies_in_extended_xyz(tmp_path):
    ase.io.write(tmp_path / "ase.xyz", ase.io.read(get_crystal_path("LSCF.cif")))
    with pytest.warns(pz.PolyzooWarning, match="is rounded"):
        assert count_classes(tmp_path / "ase.xyz", supercell=2) == 130
    header = 'Lattice="4 0 0 0 4 0 0 0 4" Properties=species:S:1:pos:R:3:occupancy:R:1'
    (tmp_path / "column.xyz").write_text(f"2\n{header}\nCs 0 0 0 0.5\nK 0 0 0 0.5\n")
    assert count_classes(tmp_path / "column.xyz", supercell=2) == 6


def test_python_315_without_gemmi_names_the_cause(monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 15, 0))
    monkeypatch.delitem(sys.modules, "gemmi", raising=False)
    monkeypatch.setattr(cif_block, "find_spec", lambda _: None)
    with pytest.raises(pz.PolyzooError, match=r"gemmi, which has no build for Python 3\.15"):
        load_group("LSCF.cif")
