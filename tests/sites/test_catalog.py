"""The named groups, and groups from generators."""

import hashlib
import math
import pickle
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from colorings import naive_colorings as naive
from colorings.coloring_strategies import small_groups
from hypothesis import given

import polyzoo as pz

# The numbers of faces by their sides, and the orders without and with mirrors.
SOLIDS = {
    "tetrahedron": ({3: 4}, 12, 24),
    "cube": ({4: 6}, 24, 48),
    "octahedron": ({3: 8}, 24, 48),
    "dodecahedron": ({5: 12}, 60, 120),
    "icosahedron": ({3: 20}, 60, 120),
    "truncated-tetrahedron": ({3: 4, 6: 4}, 12, 24),
    "cuboctahedron": ({3: 8, 4: 6}, 24, 48),
    "truncated-cube": ({3: 8, 8: 6}, 24, 48),
    "truncated-octahedron": ({4: 6, 6: 8}, 24, 48),
    "rhombicuboctahedron": ({3: 8, 4: 18}, 24, 48),
    "truncated-cuboctahedron": ({4: 12, 6: 8, 8: 6}, 24, 48),
    "snub-cube": ({3: 32, 4: 6}, 24, 24),
    "icosidodecahedron": ({3: 20, 5: 12}, 60, 120),
    "truncated-dodecahedron": ({3: 20, 10: 12}, 60, 120),
    "truncated-icosahedron": ({5: 12, 6: 20}, 60, 120),
    "rhombicosidodecahedron": ({3: 20, 4: 30, 5: 12}, 60, 120),
    "truncated-icosidodecahedron": ({4: 30, 6: 20, 10: 12}, 60, 120),
    "snub-dodecahedron": ({3: 80, 5: 12}, 60, 60),
    "prism3": ({3: 2, 4: 3}, 6, 12),
    "prism4": ({4: 6}, 8, 16),
    "antiprism3": ({3: 8}, 6, 12),
    "antiprism6": ({3: 12, 6: 2}, 12, 24),
    "bipyramid4": ({3: 8}, 8, 16),
    "bipyramid7": ({3: 14}, 14, 28),
    "trapezohedron3": ({4: 6}, 6, 12),
    "trapezohedron5": ({4: 10}, 10, 20),
}
PARTS = ["faces", "edges", "vertices"]


def list_permutations(group):
    return set(map(tuple, group.permutations().tolist()))


def compute_centers(group):
    points = np.array(group.layout.points)
    return np.array([points[list(site)].mean(axis=0) for site in group.layout.sites])


@given(small_groups(max_sites=7))
def test_closure_and_cycle_index_match_brute_force(generators):
    group, expected = pz.Group.from_generators(generators), naive.generate_group(generators)
    assert group.order == len(expected)
    assert list_permutations(group) == expected
    assert group.permutations()[0].tolist() == list(range(group.sites))
    assert group.cycle_index() == Counter(map(naive.compute_cycle_type, expected))


@pytest.mark.parametrize("name", SOLIDS)
def test_solids_have_their_faces_and_all_their_symmetries(name):
    sides, *orders = SOLIDS[name]
    faces, edges = sum(sides.values()), sum(n * count for n, count in sides.items()) // 2
    for symmetry, order in zip(["rotations", "full"], orders, strict=True):
        groups = [pz.Group.load(f"{name}:{part}", symmetry) for part in PARTS]
        assert [group.sites for group in groups] == [faces, edges, 2 + edges - faces]
        assert {group.order for group in groups} == {order}
        assert Counter(map(len, groups[0].layout.faces)) == sides
        measured = pz.Group.from_points(
            compute_centers(groups[2]), symmetry=symmetry, tolerance=1e-6
        )
        assert list_permutations(measured) == list_permutations(groups[2])


@pytest.mark.parametrize("name", SOLIDS)
def test_faces_are_flat_and_counterclockwise_from_outside(name):
    layout = pz.Group.load(f"{name}:faces").layout
    points = np.array(layout.points)
    for face in layout.faces:
        a, b, c = points[list(face[:3])]
        heights = (points - a) @ np.cross(b - a, c - b)
        assert set(np.flatnonzero(heights > -1e-9)) == set(face)
        assert heights.max() < 1e-9


def test_site_order_is_stable():
    digest = hashlib.sha256()
    for name in [f"{solid}:{part}" for solid in SOLIDS for part in PARTS]:
        digest.update(repr(sorted(list_permutations(pz.Group.load(name)))).encode())
    assert digest.hexdigest()[:16] == "7991679cdddb384a"


@pytest.mark.parametrize(
    ("name", "expected_sites", "expected_digest"),
    [
        (
            "trapezohedron7:edges",
            "0-2 0-3 0-4 0-5 0-6 0-7 0-8 2-15 2-9 3-9 3-10 4-10 4-11 5-11 5-12 6-12 6-13 7-13 7-14"
            " 8-14 8-15 1-15 1-9 1-10 1-11 1-12 1-13 1-14",
            "0c089d88eb5ad2a8",
        ),
        (
            "trapezohedron8:vertices",
            "0 2 3 4 5 6 7 8 9 17 10 11 12 13 14 15 16 1",
            "2873a6fc0c02cda9",
        ),
    ],
    ids=["edges", "vertices"],
)
def test_trapezohedron_site_order_matches_the_release(name, expected_sites, expected_digest):
    """The values are from release f1b2c94. They depend on the rounding of `dot_product_3d`."""
    group = pz.Group.load(name)
    assert " ".join("-".join(map(str, site)) for site in group.layout.sites) == expected_sites
    permutations = repr(group.permutations().tolist()).encode()
    assert hashlib.sha256(permutations).hexdigest()[:16] == expected_digest


def test_cube_faces_are_front_right_up_back_down_left():
    directions = np.sign(compute_centers(pz.Group.load("cube:faces")).round(9)).tolist()
    assert directions == [[0, -1, 0], [1, 0, 0], [0, 0, 1], [0, 1, 0], [0, 0, -1], [-1, 0, 0]]


def test_sites_are_ordered_by_height_and_then_by_angle():
    directions = np.sign(compute_centers(pz.Group.load("d8:vertices")).round(9)).tolist()
    assert directions == [[0, 0, 1], [0, -1, 0], [1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, 0, -1]]


@pytest.mark.parametrize(
    ("name", "sites", "rotations", "full"),
    [
        ("necklace:7", 7, 7, 14),
        ("polygon:6", 6, 6, 12),
        ("polygon:4x2", 8, 4, 8),
        ("polygon:1x3", 3, 1, 2),
        ("necklace:1", 1, 1, 1),
        ("board:3x3", 9, 4, 8),
        ("board:4x2", 8, 2, 4),
        ("board:1x5", 5, 2, 2),
        ("torus:4x4", 16, 64, 128),
        ("torus:3x5", 15, 30, 60),
        ("D10", 10, 10, 20),
        ("Truncated Icosahedron: Vertices", 60, 60, 120),
        ("Board:2X3", 6, 2, 4),
        ("antiprism500:edges", 2000, 1000, 2000),
    ],
)
def test_sizes_of_named_groups(name, sites, rotations, full):
    group = pz.Group.load(name)
    assert (group.sites, group.order, pz.Group.load(name, "full").order) == (sites, rotations, full)


def test_ports_are_ordered_along_the_perimeter_and_rotate_with_their_side():
    tile = pz.Group.load("polygon:3x2", "full")
    assert tile.layout.sites == ((0, 1), (0, 1), (1, 2), (1, 2), (2, 0), (2, 0))
    assert {(2, 3, 4, 5, 0, 1), (1, 0, 5, 4, 3, 2)} < set(list_permutations(tile))


def test_boards_are_numbered_row_by_row():
    assert (2, 1, 0, 5, 4, 3) in list_permutations(pz.Group.load("board:3x2", "full"))
    assert (1, 2, 0, 4, 5, 3) in list_permutations(pz.Group.load("torus:3x2"))


def test_graphs_on_nine_nodes():
    pairs = [set(pair) for pair in combinations(range(9), 2)]
    node_permutations = [[1, 0, *range(2, 9)], [*range(1, 9), 0]]
    group = pz.Group.from_generators(
        [pairs.index({images[i] for i in pair}) for pair in pairs] for images in node_permutations
    )
    assert group.order == math.factorial(9)
    assert pz.Colorings(group, colors=2).count() == 274668  # OEIS A000088
    five_edges = pz.Colorings(group, content=[31, 5])
    assert len(list(five_edges)) == five_edges.count()


def test_pickled_group_stores_only_generators():
    group = pz.Group.from_generators(["(1,2)", "(1,2,3,4,5,6,7)", "(2,3)"])
    assert len(pickle.dumps(group)) < 400
    assert np.array_equal(pickle.loads(pickle.dumps(group)).permutations(), group.permutations())


@pytest.mark.parametrize(
    "name", ["necklace:999999999999", "torus:200x200", "board:300x300", "prism99999999:faces"]
)
def test_names_above_the_limit_are_rejected(name):
    with pytest.raises(pz.LimitError, match="at most"):
        pz.Group.load(name)


@pytest.mark.parametrize(
    "generators", [["(1,2)", [*range(1, 100), 0]], ["(1,999999999999)"]], ids=["order", "sites"]
)
def test_generators_above_the_limit_are_rejected(generators):
    with pytest.raises(pz.LimitError, match="at most"):
        pz.Group.from_generators(generators)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cueb:faces"], "did you mean 'cube'"),
        (["cube"], "cube:faces, cube:edges or cube:vertices"),
        (["cube:face"], "did you mean 'faces'"),
        (["board:4"], "board:WxH"),
        (["necklace:0"], "necklace:N"),
        (["prism2:faces"], "prism3"),
        (["d6", "mirrors"], "rotations, full"),
        (["missing.txt"], "missing.txt: cannot read it"),
        ([6], "name of a group"),
    ],
)
def test_invalid_names(arguments, message):
    with pytest.raises(pz.InputError, match=message):
        pz.Group.load(*arguments)
