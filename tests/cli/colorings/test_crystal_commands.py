"""The commands on crystals. The examples of docs/guide/crystals.md are tested with that page."""

import xml.etree.ElementTree as ET

import ase.build
import ase.io
import crystal_files
import pytest

from polyzoo.cli.colorings.group_options import parse_charges
from polyzoo.errors import InputError

GEHLENITE = (crystal_files.get_crystal_path("gehlenite.cif"), "--supercell", "1x1x2")


def test_sample_writes_structures(cli, tmp_path):
    cli("colorings", "sample", *GEHLENITE, "--number", 10, "--seed", 1, "-o", "sample.extxyz")
    frames = ase.io.read(tmp_path / "sample.extxyz", ":")
    assert sum(frame.info["multiplicity"] for frame in frames) == 70


def test_a_structure_is_drawn_with_all_its_atoms(cli):
    picture = cli("colorings", "draw", *GEHLENITE, stdin="Al Al Al Al Si Si Si Si\n").stdout
    assert len(ET.fromstring(picture).findall(".//{*}circle")) == 48


def test_the_sites_of_a_molecule(cli, tmp_path):
    ase.io.write(tmp_path / "x.xyz", ase.build.molecule("C6H6"))
    lines = cli("colorings", "sites", "x.xyz", "--content", "H=Cl:2,H:rest").stdout.splitlines()
    assert lines[-4:] == [
        "content of H: Cl:2,H:4",
        "colored sites: 6",
        "symmetries: 12",
        "classes: 3",
    ]


def test_partial_ordering_reports_the_remaining_disorder(cli):
    options = (*GEHLENITE, "--content", "O1=vac:1,O:rest")
    listing = cli("colorings", "list", *options)
    assert listing.stdout == "vac O O O\n"
    assert "left disordered: Al2+Si2" in listing.stderr
    picture = ET.fromstring(cli("colorings", "draw", *options, stdin=listing.stdout).stdout)
    assert [element.get("fill") for element in picture.findall(".//{*}circle")].count(
        "#ffffff"
    ) == 1


def test_unknown_label(cli_error):
    message = cli_error("colorings", "count", *GEHLENITE, "--content", "Al3=Al:4,Si:4")
    assert "unknown label or element 'Al3'" in message


def test_charge_notations():
    charges = parse_charges(("Ca=+2, Al:3", "Si=4+;O=\N{MINUS SIGN}2,Fe2+=1.5-"))
    assert charges == {"Ca": 2, "Al": 3, "Si": 4, "O": -2, "Fe2+": -1.5}
    for text in ("Al", "Al=x", "Al=3,Al=2"):
        with pytest.raises(InputError):
            parse_charges((text,))
