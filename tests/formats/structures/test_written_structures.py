"""Written structures, read back by ASE."""

import csv
from collections import Counter

import ase.build
import ase.io
import crystal_files
import numpy as np
import pytest

import polyzoo as pz
from polyzoo.formats.structures import formatters

pytestmark = pytest.mark.filterwarnings("error::polyzoo.errors.PolyzooWarning")

CONTENT = {"Mo": {"Mo": 2, "W": 1}, "S": {"Se": 1, "vac": 1, "S": "rest"}}


def build_family(supercell="2,1,0/-1,1,0/0,0,1", content=CONTENT):
    group = pz.Group.load(
        crystal_files.get_crystal_path("MoS2.vasp"), supercell=supercell, pbc="abc"
    )
    return pz.Colorings(group, content=content)


def read_index(directory):
    return list(csv.DictReader((directory / "index.csv").read_text().splitlines()))


def list_atoms(atoms, cell):
    """Return each atom's element and fractional position, in a canonical order."""
    sign = np.sign(np.linalg.det(cell) * np.linalg.det(atoms.cell))
    positions = np.round(sign * atoms.get_scaled_positions() % 1, 6) % 1
    return sorted(zip(atoms.symbols, positions.round(6).tolist(), strict=True))


@pytest.mark.parametrize("format_name", ["xyz", "poscar", "cif"])
@pytest.mark.parametrize("supercell", ["2,1,0/-1,1,0/0,0,1", "0,1,0/3,0,1/0,0,1"])
def test_directory_has_every_structure_and_an_index(tmp_path, format_name, supercell):
    colorings = build_family(supercell)
    colorings.write(f"{tmp_path}/a/b/", format=format_name)
    rows = read_index(tmp_path / "a/b")
    assert {file.name for file in (tmp_path / "a/b").iterdir()} == {
        "index.csv",
        *(row["file"] for row in rows),
    }
    assert sum(int(row["multiplicity"]) for row in rows) == 3 * 6 * 5
    for row, structure in zip(rows, colorings.structures(), strict=True):
        atoms, expected = ase.io.read(tmp_path / "a/b" / row["file"]), structure.to_ase()
        assert Counter(atoms.symbols) == {"Mo": 2, "W": 1, "S": 4, "Se": 1}
        assert atoms.cell.cellpar() == pytest.approx(expected.cell.cellpar())
        assert list_atoms(atoms, expected.cell) == list_atoms(expected, expected.cell)
        assert np.linalg.det(atoms.cell) > 0 or format_name == "xyz"


def test_atoms_match_ase_supercell():
    matrix = [[2, 1, 0], [-1, 1, 0], [0, 0, 1]]
    (structure,) = build_family(matrix, {"Mo": {"Mo": 3}}).structures()
    expected = ase.build.make_supercell(
        ase.io.read(crystal_files.get_crystal_path("MoS2.vasp")), matrix
    )
    assert structure.cell == pytest.approx(expected.cell[:])
    assert list_atoms(structure.to_ase(), expected.cell) == list_atoms(expected, expected.cell)


def test_xyz_has_all_structures_and_energies(tmp_path):
    group = pz.Group.load(crystal_files.get_crystal_path("gehlenite.cif"), supercell="1x1x2")
    options = {"lowest": 3, "charges": {"Ca": 2, "Al": 3, "Si": 4, "O": -2}}
    pz.Colorings(group).write(tmp_path / "x.extxyz.gz", **options)
    frames = ase.io.read(tmp_path / "x.extxyz.gz", ":")
    assert [frame.info["multiplicity"] for frame in frames] == [4, 8, 4]
    assert frames[0].info["coulomb_energy"] == pytest.approx(-1708.597, abs=0.002)
    assert all(frame.pbc.all() and frame.symbols.formula == "Ca8Al8Si4O28" for frame in frames)
    pz.Colorings(group).write(tmp_path / "runs", format="poscar", **options)
    assert float(read_index(tmp_path / "runs")[0]["energy"]) == frames[0].info["coulomb_energy"]


def test_molecules_are_written_as_xyz(tmp_path):
    isomers = pz.Colorings(ase.build.molecule("C6H6"), content={"H": {"Cl": 2, "H": "rest"}})
    isomers.write(tmp_path / "x.xyz")
    frames = ase.io.read(tmp_path / "x.xyz", ":")
    assert sorted(frame.info["multiplicity"] for frame in frames) == [3, 6, 6]
    assert all(not frame.pbc.any() and frame.symbols.formula == "C6H4Cl2" for frame in frames)
    assert frames[0].positions == pytest.approx(ase.build.molecule("C6H6").positions)
    with pytest.raises(pz.InputError, match="molecule has no cell"):
        isomers.write(tmp_path / "runs", format="cif")
    with pytest.raises(pz.InputError, match="is for crystals"):
        isomers.structures(lowest=1)
    assert not (tmp_path / "runs").exists()


def test_a_content_for_atoms_of_several_elements_warns():
    benzene = ase.build.molecule("C6H6")
    with pytest.warns(pz.PolyzooWarning, match="to all atoms: C, H.*H="):
        assert pz.Colorings(benzene, content={"Cl": 2, "H": "rest"}).count() == 10


def test_ions_of_one_element_are_not_merged(tmp_path):
    ions = build_family("2x1x1", {"Mo": {"Fe2+": 1, "Fe3+": 1}})
    for name in ("x.xyz", "POSCAR", "x.cif"):
        ions.write(tmp_path / name)
        assert ase.io.read(tmp_path / name).symbols.formula == "Fe2S4"
    assert set(ase.io.read(tmp_path / "x.xyz").arrays["label"]) == {"Fe2+", "Fe3+", "S"}
    assert "Fe Fe S\n1 1 4\n" in (tmp_path / "POSCAR").read_text()


def test_derivative_structures_have_reduced_cells(tmp_path):
    derivatives = pz.DerivativeStructures(
        crystal_files.get_crystal_path("fcc.vasp"), "1..4", colors=["Cu", "Au"]
    )
    derivatives.write(tmp_path / "x.xyz")
    frames = ase.io.read(tmp_path / "x.xyz", ":")
    assert Counter(map(len, frames)) == {1: 2, 2: 2, 3: 6, 4: 19}
    for atoms in frames:
        assert atoms.get_volume() / len(atoms) == pytest.approx(3.615**3 / 4)
        shortest = atoms.cell.minkowski_reduce()[0].lengths()
        assert sorted(atoms.cell.lengths()) == pytest.approx(sorted(shortest))
    derivatives.write(tmp_path / "runs", format="poscar")
    assert [row["supercell"] for row in read_index(tmp_path / "runs")] == [
        frame.info["supercell"] for frame in frames
    ]
    derivatives.write(tmp_path / "x.csv", multiplicity=True)
    rows = list(csv.reader((tmp_path / "x.csv").read_text().splitlines()))
    assert rows == [[s.supercell, *s.coloring, str(s.multiplicity)] for s in derivatives]


def test_each_part_writes_a_directory(tmp_path):
    for part in (1, 2):
        build_family().write(tmp_path / str(part), format="cif", part=(part, 2))
    assert len(list(tmp_path.glob("*/*.cif"))) == build_family().count()


def test_max_files(tmp_path):
    large = pz.Colorings(pz.Group.load(crystal_files.get_crystal_path("PbSnTe.cif"), supercell=2))
    with pytest.raises(pz.LimitError, match=r"404,582 files.*10,000.*--max-files 404582"):
        large.write(tmp_path / "runs", format="poscar")
    count = build_family().count()
    with pytest.raises(pz.LimitError):
        build_family().write(tmp_path / "runs", format="poscar", max_files=count - 1)
    assert not (tmp_path / "runs").exists()
    build_family().write(tmp_path / "runs", format="poscar", max_files=count)
    assert len(read_index(tmp_path / "runs")) == count


@pytest.mark.parametrize("name", ["index.csv", "2.vasp"])
def test_existing_files_are_not_overwritten(tmp_path, name):
    (tmp_path / name).write_text("existing")
    with pytest.raises(pz.InputError, match=f"{name} exists"):
        build_family().write(tmp_path, format="poscar")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["existing"]


def test_interrupt_leaves_complete_structures_and_their_index(tmp_path, monkeypatch):
    format_entry, calls = formatters.PoscarFormatter.format_entry, iter([True, True, False])

    def format_or_interrupt(self, entry):
        if not next(calls):
            raise KeyboardInterrupt
        return format_entry(self, entry)

    monkeypatch.setattr(formatters.PoscarFormatter, "format_entry", format_or_interrupt)
    with pytest.raises(KeyboardInterrupt):
        build_family().write(tmp_path, format="poscar")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["1.vasp", "2.vasp", "index.csv"]
    assert [len(ase.io.read(tmp_path / row["file"])) for row in read_index(tmp_path)] == [8, 8]


@pytest.mark.parametrize(
    ("content", "name", "format_name", "message"),
    [
        (CONTENT, "x.cif", None, "holds exactly one structure; name a directory"),
        (CONTENT, "x", "pdb", "unknown format of colorings 'pdb'"),
        (CONTENT, "x.png", "xyz", "a listing is not a picture"),
        ({"Mo": [1, 2]}, "x.xyz", None, "need colors that are elements"),
        ({"Mo": {"red": 1, "Mo": 2}}, "x.xyz", None, "'red' is not an element"),
    ],
)
def test_invalid_write_arguments(tmp_path, content, name, format_name, message):
    with pytest.raises(pz.InputError, match=message):
        build_family(content=content).write(tmp_path / name, format=format_name)
    assert not list(tmp_path.iterdir())


def test_a_structure_needs_a_content_for_every_disordered_set():
    group = pz.Group.load(crystal_files.get_crystal_path("LSCF.cif"), supercell=2)
    partial = pz.Colorings(group, content={"La1": {"La": 5, "Sr": 3}})
    assert partial.count() == 3
    with pytest.raises(pz.InputError, match="add --content Co1=Co:2,Fe:6 --content O1=O:23,vac:1"):
        partial.structures()
