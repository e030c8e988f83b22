"""The crystal files that tests share. `cases.json` has the source of each expected value."""

import json
from pathlib import Path

import polyzoo as pz

DIRECTORY = Path(__file__).parent / "crystals"
CASES = {case["name"]: case for case in json.loads((DIRECTORY / "cases.json").read_text())["cases"]}


def get_crystal_path(name):
    return str(DIRECTORY / name)


def read_crystal_text(name):
    return (DIRECTORY / name).read_text()


def load_group(name, **options):
    return pz.Group.load(get_crystal_path(name), **options)


def count_classes(source, content=None, **options):
    """Count the colorings of a shared file, of any other path, or of an object."""
    source = get_crystal_path(source) if isinstance(source, str) else source
    return pz.Colorings(pz.Group.load(source, **options), content=content).count()
