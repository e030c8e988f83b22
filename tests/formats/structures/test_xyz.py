"""Molecules from XYZ files."""

import math

import pytest

import polyzoo as pz
from polyzoo.errors import PolyzooWarning

pytestmark = pytest.mark.filterwarnings("error::polyzoo.errors.PolyzooWarning")

METHANE = """5
methane
C  0.000  0.000  0.000
H  0.629  0.629  0.629
H -0.629 -0.629  0.629
H -0.629  0.629 -0.629
H  0.629 -0.629 -0.629
"""
CELL = 'Lattice="10 0 0 0 10 0 0 0 10"'
QM9_TRAILER = "1341.3 1341.3 1341.3 1562.7 1562.7\nC\tC\nInChI=1S/CH4/h1H4\n"


@pytest.fixture
def load_text(tmp_path):
    def load_from_text(name, text, *arguments, **options):
        (tmp_path / name).write_bytes(text.encode(errors="surrogateescape"))
        return pz.Group.load(tmp_path / name, *arguments, **options)

    return load_from_text


@pytest.mark.parametrize(
    "text",
    [
        METHANE,
        METHANE.replace("H -0.629  0.629", "1 -0.629  0.629"),
        METHANE.replace("C ", "6 "),
        METHANE.replace("0.629", "6.29*^-1"),
        METHANE.replace("-", "\N{MINUS SIGN}"),
        METHANE.replace("methane", "bonds of 1.09 \udcc5"),  # a byte of Latin-1
        METHANE.replace("methane", "cut from a crystal, lattice = fcc, properties = none"),
        METHANE.replace("methane", f'{CELL} pbc="F F F"'),
        METHANE.replace("methane", f"pbc=[False, False, False] {CELL}"),
        "\ufeff" + METHANE.replace("\n", "\r\n") + "\r\n\r\n",
        METHANE.replace("methane", "").replace("H -", "h\t-"),
        "\n" + METHANE.replace("\nH", "\n\nH").replace("0.629", "6.29D-01"),
        METHANE.replace("methane", 'Properties=id:I:1:species:S:1:pos:R:3 pbc="F F F"')
        .replace("\nC", "\n0 C")
        .replace("\nH", "\n1 H"),
    ],
)
def test_xyz_dialects(load_text, text):
    group = load_text("methane.XYZ", text, element="h")
    assert (group.sites, group.order) == (4, 12)
    assert [group.layout.elements[point] for (point,) in group.layout.sites] == ["H"] * 4
    assert load_text("methane.xyz", text, "full").order == 24


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("methane", 'Lattice = "4 0 0 0 4 0 0 0"', "line 2: Lattice= must have nine numbers"),
        ("methane", "Lattice=[[4, 0, 0], [0, 4, 0], [0, 0, 0]]", "the cell is flat"),
        ("C  0.000", "C\udcc5 0.000", "line 3: .*not UTF-8"),
        ("C  0.000", "C  0.0\udcc5", "line 3: .*not UTF-8"),
        ("methane", "Properties=species:S:1", "line 2: Properties= must have"),
        ("5\n", "", "line 1: an XYZ file starts with its number of atoms"),
        ("5\n", "99999\n", "at most 10,000 points"),
        ("methane\n", "", "expected 5 atoms after the comment line, but found 4"),
        ("5\n", "4\n", "line 7: more follows the 4 atoms"),
        ("C  0.000", "C  0,000", "line 3: expected a coordinate"),
        ("C  0.000", "C", "line 3: expected an element and three coordinates"),
        ("C  0.000", "C1 0.000", "line 3: expected an element's symbol"),
        ("C  0.000", "C  nan", "point 1 is not within"),
        ("0.000", "0.629", "points 1 and 2 are only 0 apart"),
    ],
)
def test_invalid_xyz_files(load_text, old, new, message):
    with pytest.raises(pz.InputError, match=message):
        load_text("bad.xyz", METHANE.replace(old, new))


def test_options_that_do_not_apply(load_text):
    with pytest.raises(pz.InputError, match=r"unknown element 'Cl'.*choose from C, H"):
        load_text("methane.xyz", METHANE, element="Cl")
    with pytest.raises(pz.InputError, match="tolerance must be"):
        load_text("methane.xyz", METHANE, tolerance=math.nan)
    with pytest.raises(pz.InputError, match="no symmetry can be chosen"):
        load_text("group.txt", "1 0", "rotations")
    with pytest.raises(pz.InputError, match=r"only with an \.xyz file"):
        pz.Group.load("d6", element="C")


@pytest.mark.parametrize("element", ["H", "1", 1])
def test_atomic_numbers_alone(load_text, element):
    group = load_text("m.xyz", METHANE.replace("\nC", "\n6").replace("\nH", "\n1"), element=element)
    assert pz.Colorings(group, colors=4).count() == 36
    assert group.layout.elements == ("6", "1", "1", "1", "1")


def test_a_trailer_is_reported(load_text):
    with pytest.warns(PolyzooWarning, match="skipped lines 8 to 10, after the 5 atoms"):
        assert load_text("qm9.xyz", METHANE + QM9_TRAILER).order == 12


@pytest.mark.parametrize(
    "trailer", [METHANE, QM9_TRAILER + METHANE, "5\n", "H1 0,5 0,5 2,0\n", "VEC1 4 0 0\n"]
)
def test_extra_atoms_are_rejected(load_text, trailer):
    with pytest.raises(pz.InputError, match="more follows the 5 atoms"):
        load_text("two.xyz", METHANE + trailer)


def test_command_accepts_several_elements(cli, tmp_path):
    (tmp_path / "m\x1b[2J.xyz").write_text(METHANE.replace("H  0.629", "F  0.629"))
    result = cli("colorings", "count", "m\x1b[2J.xyz", "--element=H", "--element=F", "--colors=2")
    assert result.stdout == "10\n"
    assert result.stderr.startswith(r"m\x1b[2J.xyz: 4 sites, 2 symmetries")
