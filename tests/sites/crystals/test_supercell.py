"""The symmetries of supercells."""

from itertools import product

import crystal_files
import numpy as np
import pytest
import spglib

import polyzoo as pz

pytestmark = pytest.mark.filterwarnings(
    "error::polyzoo.errors.PolyzooWarning", "ignore::DeprecationWarning"
)


def list_permutations_naively(layout, mirrors):
    """Return the permutations that spglib finds from the supercell's atoms alone."""
    cell = np.array(layout.cell)
    positions = np.array(layout.points) @ np.linalg.inv(cell)
    types = np.unique(layout.elements, return_inverse=True)[1]
    symmetry = spglib.get_symmetry((cell, positions, types), symprec=0.01)
    sites, permutations = positions[np.ravel(layout.sites)], set()
    for rotation, translation in zip(symmetry["rotations"], symmetry["translations"], strict=True):
        gaps = (sites @ rotation.T + translation)[:, None] - sites
        distances = np.linalg.norm((gaps - np.rint(gaps)) @ cell, axis=2)
        if distances.min(axis=1).max() < 0.05 and (mirrors or np.linalg.det(rotation) > 0):
            permutations.add(tuple(distances.argmin(axis=1).tolist()))
    return permutations


@pytest.mark.parametrize("name", ["fcc.vasp", "MoS2.vasp", "gehlenite.cif", "ice.cif", "LSCF.cif"])
def test_random_supercells_match_spglib(name):
    matrices = np.random.default_rng(3).integers(-2, 3, (100, 3, 3))
    small = [matrix for matrix in matrices if 0.5 < abs(np.linalg.det(matrix)) < 4.5][:2]
    for matrix, symmetry in zip([*small, "2x2x1"], ["full", "rotations", "full"], strict=True):
        group = pz.Group.load(
            crystal_files.get_crystal_path(name), symmetry, supercell=matrix, pbc="abc"
        )
        expected = list_permutations_naively(group.layout, symmetry == "full")
        assert set(map(tuple, group.permutations().tolist())) == expected


def write_poscar(tmp_path, cell, positions):
    rows = [" ".join(map(str, row)) for row in (*cell, *positions)]
    lines = ["", "1", *rows[:3], "Po", str(len(positions)), "Direct", *rows[3:]]
    (tmp_path / "POSCAR").write_text("\n".join(lines))
    return tmp_path / "POSCAR"


def test_a_supercell_has_rotations_that_the_files_cell_lacks(tmp_path):
    doubled = write_poscar(tmp_path, np.diag([3, 3, 6]), [(0, 0, 0), (0, 0, 0.5)])
    assert pz.Group.load(doubled, supercell="4x4x2").order == 64 * 48


def test_label_on_part_of_an_orbit_selects_its_stabilizer(tmp_path):
    head = (
        crystal_files.read_crystal_text("PbSnTe.cif").partition("Pb1")[0].replace("F m -3 m", "P 1")
    )
    corners = [point for point in product((0, 0.5), repeat=3) if sum(point) % 1 == 0]
    atoms = [f"{label} Cu {x} {y} {z} 1" for label, (x, y, z) in zip("AABB", corners, strict=True)]
    (tmp_path / "x.cif").write_text(head + "\n".join(atoms))
    group = pz.Group.load(tmp_path / "x.cif", supercell="2x2x1", element="A")
    assert group.sites == 8
    assert set(map(tuple, group.permutations().tolist())) == list_permutations_naively(
        group.layout, True
    )


@pytest.mark.parametrize(
    ("edge", "order", "message"), [(3.03, 27 * 16, "0.05 gives Pm-3m"), (3.008, 27 * 48, "P4/mmm")]
)
def test_symmetry_that_changes_near_the_tolerance(tmp_path, edge, order, message):
    path = write_poscar(tmp_path, np.diag([3, 3, edge]), [(0, 0, 0)])
    with pytest.warns(pz.PolyzooWarning, match=f"changes near the tolerance.*{message}"):
        assert pz.Group.load(path, supercell=3).order == order
    assert pz.Group.load(path, supercell=3, tolerance=0.2).order == 27 * 48


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tolerance": 0}, "tolerance must be above 0"),
        ({"tolerance": "a"}, "tolerance must be above 0"),
        ({"element": "Pb2"}, "unknown label or element 'Pb2'.*Pb1"),
        ({"supercell": "99x99x99"}, "at most 100,000 positions"),
        ({"supercell": "22x22x22"}, "sites times symmetries"),
    ],
)
def test_invalid_options(options, message):
    with pytest.raises(pz.InputError, match=message):
        pz.Group.load(crystal_files.get_crystal_path("PbSnTe.cif"), **options).permutations()


@pytest.mark.parametrize("options", [{"supercell": 2}, {"block": "a"}])
def test_crystal_options_are_rejected_for_other_sources(tmp_path, options):
    (tmp_path / "x.xyz").write_text("1\n\nH 0 0 0\n")
    for source in ("d6", tmp_path / "x.xyz"):
        with pytest.raises(pz.InputError, match="only"):
            pz.Group.load(source, **options)
