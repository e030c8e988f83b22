"""Custom lattices: the sites, symmetries and names derived from a valid file."""

import itertools
import math
import pickle
import random

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import CATALOG, PolyformOracle, get_naive_grid
from published import POLYFORMS, TERMS
from random_lattices import SAMPLES, save_lattice, transform_description

import polyzoo as pz
from polyzoo.lattices import catalog

BRICK = """name = "brick"
basis = [[2, 0], [1, 1]]
tiles = [[[0, 0], [2, 0], [2, 1], [0, 1]]]   # a running bond
"""
KAGOME = """name = "kagome-sites"
basis = [[2, 0], [1, 1.7320508]]
sites = [[0, 0], [1, 0], [0.5, 0.8660254]]
reach = 1.01
"""


def load_text(text, directory):
    path = directory / "typed.toml"
    path.write_bytes(text.encode())
    return pz.Lattice.load(path)


def summarize_lattice(lattice):
    lattice = pz.Lattice.load(lattice)
    counts = [pz.counts(lattice, 5, kind) for kind in naive.KINDS]
    return lattice.sites, len(lattice.symmetries), counts, pz.counts(lattice, 4, by="order")


def test_bricks_are_hexagons_with_less_symmetry(tmp_path):
    brick = load_text(BRICK, tmp_path)
    assert len(brick.symmetries) == 4
    assert list(pz.counts(brick, 8, "fixed").values()) == TERMS["A001207"][:8]
    assert pz.Polyforms(brick, 2).count() == 2  # end to end, or one on the other


def test_kagome_sites_are_rhombi(tmp_path):
    kagome = load_text(KAGOME, tmp_path)
    for kind, number in zip(naive.KINDS, POLYFORMS["rhombille"], strict=True):
        assert list(pz.counts(kagome, 9, kind).values()) == TERMS[number][:9]


HELIX = [[0.2, 0.1, 0], [-0.1, 0.2, 0.5], [-0.2, -0.1, 1], [0.1, -0.2, 1.5]]
SPECIAL = {
    # Expected: the numbers of sites, symmetries and mirrors, and the possible symmetry names.
    "pinwheel": (
        {
            "basis": [[2, 1], [-1, 2]],
            "tiles": [[[0, 0], [2, 0], [2, 2], [0, 2]], [[2, 0], [3, 0], [3, 1], [2, 1]]],
        },
        (2, 4, 0, {"c1", "c2", "c4"}),
    ),
    "herringbone": (
        {
            "basis": [[1, 1], [2, -2]],
            "tiles": [[[0, 0], [2, 0], [2, 1], [0, 1]], [[2, -1], [3, -1], [3, 1], [2, 1]]],
        },
        (2, 4, 2, {"c1", "c2"}),
    ),
    "footprints": (
        {
            "basis": [[2, 0], [0, 1.5]],
            "sites": [[0, 0.2], [1, -0.2], [0.3, 0.6], [1.3, -0.6]],
            "reach": 1.2,
        },
        (4, 2, 1, {"c1"}),
    ),
    "screw": (
        {"basis": [[1, 0, 0], [0, 1, 0], [0, 0, 2]], "sites": HELIX, "reach": 1},
        (4, 4, 0, {"c1"}),
    ),
    "ell": (
        {"basis": [[1, 1], [-1, 2]], "tiles": [[[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]]},
        (1, 2, 1, {"c1", "d1"}),
    ),
    "checkerboard": (
        {"basis": [[1, 1], [1, -1]], "sites": [[0, 0], [1, 0]], "types": ["w", "b"], "reach": 1},
        (2, 8, 4, {"c1", "c2", "d1-axis", "d1-diagonal", "d2-axis", "d2-diagonal", "d4"}),
    ),
}


@pytest.mark.parametrize("name", SPECIAL)
def test_chiral_glide_and_screw(name, tmp_path):
    description, expected = SPECIAL[name]
    census = PolyformOracle(save_lattice(description, tmp_path), 300)
    lattice, names = census.lattice, set(census.symmetry_names.values())
    assert (lattice.sites, len(lattice.symmetries), len(census.grid.reflections), names) == expected
    for kind in naive.KINDS:
        census.check_listing(kind)
        census.check_counts(kind)


def get_cell_points(lattice, cell):
    """Return the corners of a tile, or the center of a site."""
    return lattice.corners(cell) or [lattice.center(cell)]


def round_points(points):
    return frozenset(map(tuple, np.round(np.add(points, 1e-4 * math.pi), 3).tolist()))


def list_bond_points(lattice, reach):
    grid = get_naive_grid(lattice)
    offsets = itertools.product(range(-reach, reach + 1), repeat=grid.dimension)
    cells = [grid.make_cell(offset, site) for offset in offsets for site in range(grid.sites)]
    return [
        (get_cell_points(lattice, a), get_cell_points(lattice, b))
        for a in cells
        for b in grid.list_neighbors(a)
    ]


@pytest.mark.parametrize("name", [name for name in SAMPLES if not name.startswith("space")])
def test_symmetries_are_the_isometries_that_preserve_bonds(name, tmp_path):
    lattice = pz.Lattice.load(save_lattice(SAMPLES[name](), tmp_path))
    grid, size = get_naive_grid(lattice), lattice.dimension
    centers = [np.array(lattice.center(cell)) for (cell,) in sorted(grid.enumerate_fixed(1))]
    basis = (
        np.array([lattice.center(grid.make_cell(row, 0)) for row in np.identity(size)]) - centers[0]
    )
    all_bonds = {(round_points(a), round_points(b)) for a, b in list_bond_points(lattice, 4)}
    bonds, actual = list_bond_points(lattice, 0), []
    for entries in itertools.product(range(-2, 3), repeat=size * size):
        matrix = np.reshape(entries, (size, size))
        rotation = np.linalg.solve(basis, matrix.T @ basis)
        if abs(rotation @ rotation.T - np.identity(size)).max() < 1e-6:
            for site, center in enumerate(centers):
                moved = (
                    [(points - centers[0]) @ rotation + center for points in bond] for bond in bonds
                )
                if all(tuple(map(round_points, bond)) in all_bonds for bond in moved):
                    actual.append((matrix.tolist(), site))
    assert actual == [([*map(list, matrix)], sites[0]) for matrix, _, sites in grid.isometries]


def round_to_digits(value, digits):
    if isinstance(value, list):
        return [round_to_digits(item, digits) for item in value]
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value


@pytest.mark.parametrize("name", CATALOG)
def test_six_digits_suffice_in_any_basis(name, tmp_path):
    description = transform_description(pz.Lattice.load(name).description, random.Random(name), 2)
    rounded = {key: round_to_digits(value, 6) for key, value in description.items()}
    assert summarize_lattice(save_lattice(rounded, tmp_path)) == summarize_lattice(name)


@pytest.mark.parametrize("name", [name for name in CATALOG if name != "hypercube"])
def test_fewer_digits_are_correct_or_rejected(name, tmp_path):
    for digits in (3, 4, 5):
        description = pz.Lattice.load(name).description
        rounded = {
            key: round_to_digits(description[key], digits) for key in description.keys() - {"oeis"}
        }
        try:
            fingerprint = pz.Lattice.load(save_lattice(rounded, tmp_path)).compute_fingerprint()
        except pz.InputError:
            assert digits < 5
        else:
            assert fingerprint == pz.Lattice.load(name).compute_fingerprint()


@settings(max_examples=25)
@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 1 << 32), st.integers(1, 3))
def test_another_basis_origin_or_supercell_gives_the_same_counts(
    tmp_path_factory, name, seed, copies
):
    directory, description = tmp_path_factory.mktemp("lattice"), SAMPLES[name]()
    other = transform_description(description, random.Random(seed), copies)
    assert summarize_lattice(save_lattice(other, directory, "other")) == summarize_lattice(
        save_lattice(description, directory)
    )


@pytest.mark.parametrize(
    "text",
    [
        "\N{BYTE ORDER MARK}" + BRICK.replace("\n", "\r\n"),
        BRICK.replace("basis", "Basis").replace("brick", "Brick").rstrip(),
        BRICK.replace("[0, 1]]]", "[0, 1], [0, 0]]]"),
        BRICK.replace("[2, 0], [2, 1], [0, 1]", "[0, 1], [2, 1], [2, 0]"),
        BRICK.replace("[2, 0], [2, 1]", "[1, 0], [2.0, 0], [2, 1]"),
        BRICK.replace("[2, 1],", "[2, 1], [2.5, 1.5], [2, 1],"),
        BRICK + 'about = "a wall"\n',
    ],
    ids=["windows", "capitals", "closed", "clockwise", "mid-edge", "spike", "about"],
)
def test_formatting_variants_are_equivalent(text, tmp_path):
    assert load_text(text, tmp_path).name == load_text(BRICK, tmp_path).name


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("", "typed"),
        ('name = "My Wall_2"', "my-wall-2"),
        ('name = "3.6"', "lattice-3-6"),
        ('name = "Pav\u00e9s"', "paves"),
        ('name = "Pave\u0301s"', "paves"),
    ],
)
def test_name_is_normalized_for_keys(line, name, tmp_path):
    lattice = load_text(BRICK.replace('name = "brick"', line), tmp_path)
    assert lattice.name == f"{name}-{get_naive_grid(lattice).compute_fingerprint()}"


def test_keys_decode_only_on_their_own_lattice(tmp_path):
    brick = load_text(BRICK, tmp_path)
    same_name = load_text(BRICK.replace("[1, 1]", "[0.5, 1]"), tmp_path)
    shape = pz.Shape.from_cells(brick, [(0, 0), (0, 1)])
    assert pz.Shape.parse(shape.key, lattice=brick) == shape == pickle.loads(pickle.dumps(shape))
    with pytest.raises(pz.InputError, match="--lattice"):
        pz.Shape.parse(shape.key)
    with pytest.raises(pz.InputError, match=f"{brick}.*the lattice given is {same_name}"):
        pz.Shape.parse(shape.key, lattice=same_name)


@pytest.mark.parametrize("name", CATALOG)
def test_aliases_are_case_insensitive(name):
    lattice = pz.Lattice.load(name)
    for alias in (name, *lattice.description["aliases"]):
        assert pz.Lattice.load(alias.upper()) == lattice


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        *[("Polyominoes", "square"), ("polyiamonds", "triangle"), ("polyhexes", "hex")],
        *[("polycubes", "cube"), ("Snub Square", "snub-square"), ("snub_square", "snub-square")],
    ],
)
def test_plurals_and_spaces(alias, name):
    assert pz.Lattice.load(alias).name == name


def test_catalog_ignores_unrelated_files(tmp_path, monkeypatch):
    for name in ("hex.toml", "hex.toml~", "._hex.toml", ".DS_Store"):
        (tmp_path / name).touch()
    monkeypatch.setattr(catalog, "DATA_DIRECTORY", tmp_path)
    assert catalog.list_lattice_names.__wrapped__() == ["hex"]
