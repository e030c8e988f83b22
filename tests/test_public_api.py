"""The public API is documented whole, and the generated reference is current.

The reference lists every public name and option, so a change to them shows in its diff.
"""

import pkgutil
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from public_api import collect_commands

import polyzoo as pz
from polyzoo.formats.structures.file_types import MAX_FILES
from polyzoo.sites.group import DEFAULT_TOLERANCE

GENERATOR = Path(__file__).parents[1] / "docs" / "generate.py"
COMMANDS = collect_commands()


@pytest.mark.parametrize("option", ["--lint", "--check"])
def test_the_reference_is_complete_and_current(option):
    result = subprocess.run([sys.executable, GENERATOR, option], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_no_submodule_hides_a_public_name():
    assert dir(pz) == sorted(pz.__all__)
    assert {module.name for module in pkgutil.iter_modules(pz.__path__)}.isdisjoint(pz.__all__)


def test_the_symmetries_of_a_lattice():
    lattice = pz.Lattice.load("triangle")
    assert (lattice.name, lattice.dimension, lattice.sites) == ("triangle", 2, 2)
    identity, *others = lattice.symmetries
    assert (identity.matrix, identity.shifts) == (((1, 0), (0, 1)), ((0, 0), (0, 0)))
    assert (identity.sites, identity.mirrors, identity((2, 3, 1))) == ((0, 1), False, (2, 3, 1))
    assert sorted(isometry.mirrors for isometry in others) == [False] * 5 + [True] * 6
    half_turn = next(isometry for isometry in others if isometry.matrix == ((-1, 0), (0, -1)))
    x, y = half_turn.shifts[0]
    assert (half_turn.sites, half_turn((2, 3, 0))) == ((1, 0), (x - 2, y - 3, 1))


def test_the_layout_of_a_group():
    layout = pz.Group.load("d6").layout
    assert (len(layout.points), [*map(len, layout.sites)]) == (8, [4] * 6)


def test_the_equivalent_sites_of_a_crystal():
    group = pz.Group.load(Path(__file__).with_name("crystals") / "fcc.vasp", supercell="2x1x1")
    (copper,) = group.site_sets()
    assert (copper.labels, copper.size) == (("Cu",), group.sites)
    assert (copper.occupancies, copper.content) == ({"Cu": 1}, {"Cu": group.sites})


def test_help_lists_every_property():
    assert set(pz.list_properties()) <= set(re.findall(r"[\w-]+", COMMANDS["count"].epilog))


def test_help_states_the_defaults_of_the_library():
    helps = {option.opts[0]: option.help for option in COMMANDS["colorings list"].params[1:]}
    assert f"[default: {DEFAULT_TOLERANCE};" in helps["--tolerance"]
    assert f"[default: {MAX_FILES}]" in helps["--max-files"]


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_valid_examples_and_describes_every_option(name):
    examples = re.findall(r"(?m)(?:^|\|) *polyzoo ([^|<\n]+)", COMMANDS[name].help)
    assert any(example.startswith(name) for example in examples)
    for words in map(shlex.split, examples):
        depth = 2 if isinstance(COMMANDS[words[0]], click.Group) else 1
        COMMANDS[" ".join(words[:depth])].make_context("polyzoo", words[depth:])
    options = [option for option in COMMANDS[name].params if isinstance(option, click.Option)]
    assert all(option.hidden or option.help[0].isupper() for option in options)
