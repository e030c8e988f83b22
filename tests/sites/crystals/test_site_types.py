"""Attributes that distinguish atoms of one element: they lower the symmetry, and are written."""

import csv
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ase.build
import ase.io
import numpy as np
import pytest
from ase.constraints import FixAtoms, FixBondLength, FixCartesian, FixedLine, FixedPlane, FixScaled
from crystal_files import count_classes, get_crystal_path, load_group, read_crystal_text
from pymatgen.core import Species, Structure
from pymatgen.io.ase import AseAtomsAdaptor
from pymatgen.io.cif import CifWriter

import polyzoo as pz

pytestmark = pytest.mark.filterwarnings("error::polyzoo.errors.PolyzooWarning")

TWO_VACANCIES = {"O": {"vac": 2, "O": "rest"}}
ONE_DOPANT = {"Cu": {"Au": 1, "Cu": "rest"}}


def build_nickel_oxide(**arrays):
    """Rock salt in which the values of `arrays` alternate between the (001) planes of nickel."""
    atoms = ase.build.bulk("NiO", "rocksalt", 4.17, cubic=True)
    is_upper = atoms.get_scaled_positions()[:, 2] > 0.25
    for name, values in arrays.items():
        indices = np.where(atoms.symbols == "O", 2, is_upper)
        atoms.set_array(name, np.array(values)[indices])
    return atoms


def build_frozen_nickel_oxide():
    atoms = build_nickel_oxide(tags=(1, 0, 0))
    atoms.set_constraint(FixAtoms(mask=atoms.get_tags() == 1))
    return atoms


def build_pymatgen_oxide(lower, upper):
    atoms = build_nickel_oxide(tags=(0, 1, 2))
    species = [(lower, upper, "O")[tag] for tag in atoms.get_tags()]
    return Structure(atoms.cell[:], species, atoms.get_scaled_positions())


COLLINEAR = {"initial_magmoms": (2.0, -2.0, 0.0)}
TWO_TYPES = {
    "moments": lambda: build_nickel_oxide(**COLLINEAR),
    "vector moments": lambda: build_nickel_oxide(initial_magmoms=np.diag([2.0, 2.0, 0.0])),
    "masses": lambda: build_nickel_oxide(masses=(58.0, 62.0, 16.0)),
    "charges": lambda: build_nickel_oxide(initial_charges=(1.5, 2.5, -2.0)),
    "oxidation states": lambda: build_nickel_oxide(oxi_states=(2.0, 3.0, -2.0)),
    "frozen": build_frozen_nickel_oxide,
    "pymatgen moments": lambda: AseAtomsAdaptor.get_structure(build_nickel_oxide(**COLLINEAR)),
    "pymatgen frozen": lambda: AseAtomsAdaptor.get_structure(build_frozen_nickel_oxide()),
    "pymatgen spins": lambda: build_pymatgen_oxide(*(Species("Ni", 2, spin=s) for s in (5, -5))),
    "pymatgen deuterium": lambda: build_pymatgen_oxide("H", "D"),
    "pymatgen tritium": lambda: build_pymatgen_oxide("H", "T"),
    "POSCAR groups": lambda: Path(get_crystal_path("POSCAR_two_types")),
}


def read_moments(source):
    structure = next(pz.Colorings(source, content={"O": {"O": 4}}).structures())
    return structure.arrays["initial_magmoms"].tolist()


def convert_structure(family, target, directory):
    """Return the first structure as an object, or as the path of a file in the format `target`."""
    if target in ("ase", "pymatgen"):
        return getattr(next(family.structures()), f"to_{target}")()
    family.write(f"{directory}/out/", format=target, colorings=[next(iter(family))])
    return next((directory / "out").glob("1.*"))


@pytest.mark.parametrize("name", TWO_TYPES)
def test_two_types_of_one_element_lower_the_symmetry(name):
    assert count_classes(TWO_TYPES[name](), TWO_VACANCIES, supercell=2) == 16


@pytest.mark.parametrize("target", ["xyz", "poscar", "cif", "ase", "pymatgen"])
@pytest.mark.parametrize("name", TWO_TYPES)
def test_output_reads_back_with_the_same_types(tmp_path, name, target):
    family = pz.Colorings(TWO_TYPES[name](), content={"O": {"O": 4}})
    written = convert_structure(family, target, tmp_path)
    assert count_classes(written, TWO_VACANCIES, supercell=2) == 16


@pytest.mark.parametrize("name", ["moments", "vector moments", "masses", "charges", "frozen"])
def test_ase_and_polyzoo_read_the_same_extended_xyz(tmp_path, name):
    atoms = TWO_TYPES[name]()
    ase.io.write(tmp_path / "in.xyz", atoms)
    pz.Colorings(tmp_path / "in.xyz", content={"O": {"O": 4}}).write(tmp_path / "out.xyz")
    written = ase.io.read(tmp_path / "out.xyz")
    for array in atoms.arrays.keys() - {"tags"}:
        assert written.arrays[array] == pytest.approx(atoms.arrays[array])
    assert repr(written.constraints) == repr(atoms.constraints)


@pytest.mark.parametrize(
    "arrays",
    [
        {},
        {"tags": (0, 1, 2)},
        {"initial_charges": (2, 2 + 1e-9, -2)},
        {"initial_charges": (2.00005 - 1e-9, 2.00005 + 1e-9, -2)},
        {"initial_magmoms": (1.702, 1.698, 0.001)},
    ],
)
def test_noise_and_tags_lower_no_symmetry(arrays):
    assert count_classes(build_nickel_oxide(**arrays), TWO_VACANCIES, supercell=2) == 5


@pytest.mark.parametrize("target", ["xyz", "poscar", "cif", "ase", "pymatgen"])
def test_ions_on_a_shared_position_read_back_as_distinct(tmp_path, target):
    family = pz.Colorings(load_group("fe-mixed.cif", supercell="2x1x1"))
    assert pz.Group.load(convert_structure(family, target, tmp_path)).space_group == "P4/mmm (123)"


@pytest.mark.parametrize("name", ["pymatgen moments", "pymatgen frozen"])
def test_site_properties_in_a_cif_of_pymatgen(tmp_path, name):
    CifWriter(TWO_TYPES[name](), write_site_properties=True).write_file(tmp_path / "x.cif")
    assert count_classes(tmp_path / "x.cif", TWO_VACANCIES, supercell=2) == 16


def test_a_substituent_without_a_charge_leaves_the_other_charges():
    oxide = build_nickel_oxide(initial_charges=(2.0, 2.0, -2.0))
    structure = next(pz.Colorings(oxide, content={"Ni": {"Mg": 1, "Ni": 3}}).structures())
    assert set(map(str, structure.to_pymatgen().species)) == {"Mg", "Ni2+", "O2-"}


def test_computed_moments_replace_initial_ones_that_are_zero():
    oxide = build_nickel_oxide(initial_magmoms=(0.0, 0.0, 0.0), magmoms=(2.0, -2.0, 0.0))
    assert count_classes(oxide, TWO_VACANCIES, supercell=2) == 16


def test_a_written_cif_has_every_known_charge(tmp_path):
    pz.Colorings(load_group("fe-mixed.cif", supercell="2x1x1")).write(tmp_path / "x.cif")
    assert (tmp_path / "x.cif").read_text().count(" O2- ") == 2


def test_a_frozen_site_stays_frozen_under_any_color(tmp_path):
    pz.Colorings(get_crystal_path("POSCAR_slab"), content=ONE_DOPANT).write(
        f"{tmp_path}/", format="poscar"
    )
    frozen = []
    for file in sorted(tmp_path.glob("*.vasp")):
        atoms = ase.io.read(file)
        (atom,) = atoms[atoms.constraints[0].index]
        frozen.append((atom.symbol, round(atom.z, 6)))
    assert frozen == [("Au", 5), ("Cu", 5), ("Cu", 5)]


@pytest.mark.parametrize(
    ("constraint", "operation_count"),
    [
        (FixAtoms([0]), 48),
        (FixCartesian([0], (0, 0, 1)), 16),
        (FixScaled([0], (1, 0, 1)), 16),
        (FixedPlane([0], (1, 1, 1)), 12),
        (FixedLine([0], (1, 1, 0)), 8),
    ],
)
def test_a_rotation_must_preserve_the_free_directions(constraint, operation_count):
    atoms = ase.Atoms("Cu", cell=[3, 3, 3], pbc=True, constraint=constraint)
    assert pz.Group.load(atoms).operations == operation_count
    written = next(pz.Colorings(atoms, content=ONE_DOPANT).structures()).to_ase()
    assert pz.Group.load(written).operations == operation_count


def test_a_rotation_can_exchange_atoms_with_different_free_directions():
    atoms = ase.Atoms("Cu2", [(2, 0, 0), (0, 2, 0)], cell=[4, 4, 3], pbc=True)
    atoms.set_constraint([FixedLine([0], (1, 0, 0)), FixedLine([1], (0, 1, 0))])
    assert count_classes(atoms, ONE_DOPANT) == 1
    atoms.set_constraint([FixedLine([0], (1, 0, 0)), FixedLine([1], (0, 0, 1))])
    assert count_classes(atoms, ONE_DOPANT) == 2


def test_flags_follow_the_vectors_of_a_supercell(tmp_path):
    atoms = ase.Atoms("Cu", cell=[3, 3, 3], pbc=True, constraint=FixScaled([0], (0, 1, 1)))
    group = pz.Group.load(atoms, supercell="0,1,0/0,0,1/1,0,0")
    pz.Colorings(group, content=ONE_DOPANT).write(tmp_path / "POSCAR")
    assert (tmp_path / "POSCAR").read_text().endswith(" F F T\n")
    skewed = pz.Colorings(pz.Group.load(atoms, supercell="1,1,0/0,1,0/0,0,1"), content=ONE_DOPANT)
    with pytest.raises(pz.InputError, match="directions that are not lattice vectors"):
        skewed.write(tmp_path / "CONTCAR")


def test_isotopes_lower_the_symmetry_of_a_molecule(tmp_path):
    methane = ase.build.molecule("CH4")
    methane.set_masses([None, 2.014, None, None, None])
    family = pz.Colorings(methane, content={"H": {"Cl": 1, "H": "rest"}})
    family.write(tmp_path / "x.xyz")
    masses = [sorted(atoms.get_masses().round()) for atoms in ase.io.read(tmp_path / "x.xyz", ":")]
    assert masses == [[1, 1, 1, 12, 35], [1, 1, 2, 12, 35]]


def test_a_substituent_inherits_the_moment_of_its_site(tmp_path):
    family = pz.Colorings(build_nickel_oxide(**COLLINEAR), content={"Ni": {"Co": 1, "Ni": 3}})
    moments = [s.arrays["initial_magmoms"][s.elements.index("Co")] for s in family.structures()]
    assert moments == [2, -2]
    family.write(f"{tmp_path}/", format="poscar")
    lines = (tmp_path / "1.vasp").read_text().splitlines()
    assert lines[0].endswith('MAGMOM="1*2 2*-2 4*0 1*2"')
    assert read_moments(tmp_path / "1.vasp") == [2, -2, -2, 0, 0, 0, 0, 2]
    assert lines[5:7] == ["Ni Ni O Co", "1 2 4 1"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ({"Sr": {"vac": 1, "Sr": "rest"}, "O": {"vac": 1, "O": "rest"}}, "Sr Ti O"),
        ({"Sr": {"La": 1, "Sr": "rest"}}, "Sr Ti O La"),
        ({"Sr": {"Ti": 1, "Sr": "rest"}}, "Sr Ti O"),
        ({"Sr": {"Ba": "rest"}}, "Ba Ti O"),
        ({"Ti": {"Ti3+": 1, "Ti": "rest"}}, "Sr Ti Ti O"),
    ],
)
def test_species_retain_their_order_and_are_named_in_the_index(tmp_path, content, expected):
    family = pz.Colorings(load_group("POSCAR_SrTiO3", supercell=2), content=content)
    family.write(f"{tmp_path}/", format="poscar")
    rows = list(csv.DictReader((tmp_path / "index.csv").read_text().splitlines()))
    assert {row["species"] for row in rows} == {expected}
    assert {(tmp_path / row["file"]).read_text().splitlines()[5] for row in rows} == {expected}


def test_the_groups_of_a_poscar(tmp_path):
    assert count_classes("wrapped-species.vasp", {"Zn": {"Ag": 2, "Zn": "rest"}}) == 5
    assert set(load_group("numbered-species.vasp").layout.elements) == {"Mo", "S"}
    assert load_group("numbered-species.vasp").space_group == "P3m1 (156)"
    assert load_group("POSCAR_two_types", element="Fe2").sites == 2
    interleaved = read_crystal_text("numbered-species.vasp").replace("Mo S1 S2", "S1 Mo S2")
    (tmp_path / "in.vasp").write_text(interleaved)
    pz.Colorings(tmp_path / "in.vasp", content={"Mo": {"W": 1}}).write(tmp_path / "out.vasp")
    assert "\nS1 W S2\n" in (tmp_path / "out.vasp").read_text()
    mixed = read_crystal_text("POSCAR_two_types").replace("Fe Fe O\n2 2 4", "Fe Fe O Fe\n1 1 4 2")
    (tmp_path / "in.vasp").write_text(mixed)
    with pytest.raises(pz.InputError, match="groups of Fe are both adjacent and separated"):
        pz.Group.load(tmp_path / "in.vasp")


@pytest.mark.parametrize("format_name", ["xyz", "poscar", "cif"])
def test_vacancies_as_dummy_atoms(cli, tmp_path, format_name):
    options = ("--content", "O=vac:1,O:rest", "--vacancy-symbol", "X", "--format", format_name)
    cli("colorings", "list", get_crystal_path("POSCAR_SrTiO3"), *options, "-o", "out/")
    (file,) = tmp_path.glob("out/1.*")
    assert ase.io.read(file).symbols.formula == "SrTiO2X"
    assert pz.Group.load(file, element="X").sites == 1


@pytest.mark.parametrize(
    ("name", "symbol", "message"),
    [("x.xyz", "Ti", "is an element of"), ("x.xyz", "a b", "must look"), ("x.csv", "X", "only")],
)
def test_invalid_vacancy_symbols(tmp_path, name, symbol, message):
    family = pz.Colorings(get_crystal_path("POSCAR_SrTiO3"), content={"O": {"vac": 1, "O": 2}})
    with pytest.raises(pz.InputError, match=f"vacancy_symbol.*{message}"):
        family.write(tmp_path / name, vacancy_symbol=symbol)


def test_unsupported_attributes_are_rejected():
    atoms = build_nickel_oxide()
    atoms.set_constraint(FixBondLength(0, 1))
    with pytest.raises(pz.InputError, match="constraint FixBondLengths"):
        pz.Group.load(atoms)
    spins = {Species("Ni", 2, spin=spin): 0.5 for spin in (5, -5)}
    with pytest.raises(pz.InputError, match="different magnetic moments"):
        pz.Group.load(build_pymatgen_oxide(spins, spins))


def test_loading_in_threads_preserves_the_warning_filters():
    load_group("fcc.vasp")  # spglib adds a filter when it is imported
    with warnings.catch_warnings(action="error"):
        expected = list(warnings.filters)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(load_group, ["garnet.vasp", "fcc.vasp"] * 8))
        assert warnings.filters == expected
