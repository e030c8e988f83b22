"""A mutated lattice file is either rejected with a one-line error or yields a usable lattice."""

import copy
import json
import random
import tomllib

import pytest

import polyzoo as pz
from polyzoo.lattices import catalog

LATTICES = {
    **{
        name: tomllib.loads(catalog.read_catalog_file(name))
        for name in ("triangle", "king", "cairo")
    },
    "typed": {
        "basis": [[1, 0], [0, 1]],
        "sites": [[0, 0], [0.5, 0.5]],
        "reach": 0.8,
        "types": ["a", "b"],
    },
    "bonded": {
        "basis": [[1, 0], [0, 2]],
        "sites": [[0, 0]],
        "bonds": [[0, 0, [1, 0]], [0, 0, [0, 1]]],
    },
    "line": {"name": "line", "basis": [[1]], "sites": [[0], [0.25]], "reach": 0.9},
}
EDGE_VALUES = [
    *(-1, 0, 2, 255, 256, 2**15, 2**31, 2**64, -(2**31) - 1, 10**400),
    *(1e-300, 1e-7, 1e-3, 0.5, 1e9, 1e300, float("inf"), float("nan")),
    *(True, "", "a\nb", "é", [], [[]], [0], {}),
]
FILE_COUNT = 60


def iter_entries(data):
    """Yield (container, key) for every entry of the nested lists and mappings in `data`."""
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from iter_entries(data[key])


def mutate(description, rng):
    """Change, delete or duplicate one entry, at any depth."""
    container, key = rng.choice(list(iter_entries(description)))
    action = rng.choice(["shift", "shift", "replace", "drop", "repeat"])
    if action == "drop":
        del container[key]
    elif action == "repeat" and isinstance(container, list):
        container.insert(key, copy.deepcopy(container[key]))
    elif action == "shift" and isinstance(container[key], int | float):
        container[key] += rng.choice([1, -1, rng.uniform(-0.3, 0.3)])
    else:
        container[key] = copy.deepcopy(rng.choice(EDGE_VALUES))


def format_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {format_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(format_toml, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value)


def check_usable(lattice):
    """Exercise the kernels, which index their arrays by the lattice's tables."""
    corner = (0,) * lattice.dimension
    cells = [lattice.make_cell(corner, site) for site in range(lattice.sites)]
    # Each fixed shape of 3 cells is a pair of neighbors of one of its cells.
    shapes = {
        pz.Shape.from_cells(lattice, [cell, a, b])
        for cell in cells
        for a in lattice.neighbors(cell)
        for b in lattice.neighbors(cell)
        if a < b
    }
    assert pz.counts(lattice, 3, kind="fixed", jobs=1)[3] == len(shapes)
    assert pz.counts(lattice, 3, engine="growth", jobs=1)[3] == len([*pz.Polyforms(lattice, 3)])


@pytest.mark.parametrize("name", LATTICES)
def test_lattice_files(name, tmp_path):
    rng, path, rejected_count = random.Random(name), tmp_path / "lattice.toml", 0
    for _ in range(FILE_COUNT):
        description = copy.deepcopy(LATTICES[name])
        for _ in range(rng.randint(1, 2)):
            mutate(description, rng)
        path.write_text(
            "".join(f"{key} = {format_toml(value)}\n" for key, value in description.items())
        )
        try:
            lattice = pz.Lattice.load(path)
        except pz.InputError as error:
            assert str(error).startswith(f"{path}: ")
            assert len(str(error).splitlines()) == 1
            rejected_count += 1
        else:
            check_usable(lattice)
    assert 0 < rejected_count < FILE_COUNT
