"""A program that follows the docs of release f1b2c94 still works. Never edit api_f1b2c94.json."""

import inspect
import json
from pathlib import Path

import click
import pytest
from public_api import collect_commands, get_parameters

import polyzoo as pz

RELEASED = json.loads(Path(__file__).with_name("api_f1b2c94.json").read_text(encoding="utf-8"))
REMOVED_CALLS = {"Polyforms.shapes"}  # CHANGELOG.md has the upgrade step
REQUIRED_OPTIONS = {"--number/-n"}


@pytest.fixture(scope="module")
def instances():
    """An instance of each class that the release documented."""
    shape, group, packings = pz.Shape.parse("##"), pz.Group.load("d6"), pz.Packings("2x1", "##")
    crystal = pz.Group.load(Path(__file__).with_name("f1b2c94") / "fcc.vasp")
    exported = [
        *(shape, shape.lattice, pz.Polyforms("hex", 2), pz.count_table("hex", 2), pz.classify([])),
        *(group, pz.Colorings(group, colors=2), pz.DerivativeStructures(crystal, 1, colors=2)),
        *(crystal, packings, packings.region, next(iter(packings)), pz.draw(shape)),
    ]
    return {type(instance).__name__: instance for instance in exported} | {
        "Structure": next(pz.Colorings(crystal, colors=["Cu", "Au"]).structures()),
        "EquivalentSites": crystal.site_sets()[0],
        "Layout": group.layout,
        "Isometry": shape.lattice.symmetries[0],
    }


@pytest.mark.parametrize("class_name", RELEASED["attributes"])
def test_attributes_exist(class_name, instances):
    assert set(RELEASED["attributes"][class_name].split()) <= set(dir(instances[class_name]))


def test_exceptions_and_properties_exist():
    for name, bases in RELEASED["errors"].items():
        assert set(bases) <= {base.__name__ for base in getattr(pz, name).__mro__}
    assert {"size", "finished"} <= set(dir(pz.MemoryLimitError))
    assert " ".join(pz.list_properties()).startswith(RELEASED["properties"])


@pytest.mark.parametrize("name", [name for name in RELEASED["calls"] if name not in REMOVED_CALLS])
def test_calls_are_compatible(name):
    assert name.partition(".")[0] in pz.__all__
    released = inspect.signature(eval(f"lambda {RELEASED['calls'][name]}: None")).parameters
    current = get_parameters(name)
    for index, old in enumerate(released.values()):
        new = current[old.name]
        assert old.default in (old.empty, new.default), old
        assert new.kind in (old.kind, new.POSITIONAL_OR_KEYWORD), old
        if old.kind == old.POSITIONAL_OR_KEYWORD:
            assert list(current).index(old.name) == index, old
    for new in current.values():
        if new.name not in released:
            assert new.default is not new.empty or new.kind == new.VAR_KEYWORD, new


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_command_lines_are_compatible(name):
    parameters = collect_commands()[name].params
    options = {
        flag: option for option in parameters for flag in option.opts + option.secondary_opts
    }
    arguments = [argument for argument in parameters if isinstance(argument, click.Argument)]
    released = []
    for word in RELEASED["commands"][name].split():
        usage, _, choices = word.partition("=")
        if usage.startswith("-"):
            (parameter,) = {options[flag] for flag in usage.split("/")}
        else:
            parameter = arguments.pop(0)
            forms = parameter.human_readable_name.strip("[].")
            assert set(usage.strip("[].").split("|")) <= set(forms.split("|")), word
        was_optional = usage.startswith(("-", "[")) and usage not in REQUIRED_OPTIONS
        assert not (was_optional and parameter.required), word
        if (current_choices := getattr(parameter.type, "choices", None)) is not None:
            assert set(choices.split("|")) <= set(current_choices), word
        released.append(parameter)
    assert [p.name for p in parameters if p.required and p not in released] == []
