"""Groups from points in space."""

import math
import re
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polyzoo as pz
from polyzoo.errors import PolyzooWarning
from polyzoo.sites import point_symmetry, points
from polyzoo.sites.elements import normalize_symbol

# Every test therefore also checks that there is no spurious warning.
pytestmark = pytest.mark.filterwarnings("error")

METHANE = [(0, 0, 0), (1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]


def compute_orders(points, elements=None, **options):
    symmetries = ("rotations", "full")
    return tuple(pz.Group.from_points(points, elements, s, **options).order for s in symmetries)


def list_isometries_naively(points, mirrors):
    """Return the permutations that preserve distances, and without `mirrors` signed volumes."""

    def compute_volumes(order):
        return [
            round(np.linalg.det(points[others] - points[a]))
            for a, *others in combinations(order, 4)
        ]

    squares = ((points[:, None] - points) ** 2).sum(axis=2)
    return {
        order
        for order in permutations(range(len(points)))
        if np.array_equal(squares[np.ix_(order, order)], squares)
        and (mirrors or compute_volumes(order) == compute_volumes(range(len(points))))
    }


@given(st.sets(st.tuples(*[st.integers(-1, 1)] * 3), min_size=1, max_size=5), st.booleans())
def test_point_groups_match_brute_force(cells, mirrors):
    points = np.array(sorted(cells))
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    symmetry = "full" if mirrors else "rotations"
    group = pz.Group.from_points(points @ rotation + 7, symmetry=symmetry, tolerance=0.005)
    assert set(map(tuple, group.permutations().tolist())) == list_isometries_naively(
        points, mirrors
    )


def test_noise_counts_only_above_the_tolerance():
    c60 = 3.55 * np.array(pz.Group.load("truncated-icosahedron:vertices").layout.points)
    noisy = c60 + np.random.default_rng(0).uniform(-0.003, 0.003, c60.shape)
    assert compute_orders(noisy) == (60, 120)
    assert compute_orders(noisy, tolerance=1e-4) == (1, 1)
    with pytest.warns(PolyzooWarning, match="gives order (60|120), where 0.003 gives 1;"):
        assert compute_orders(noisy, tolerance=0.003) == (1, 1)


def test_planar_molecule_has_out_of_plane_rotations():
    ring = [(math.cos(k * math.pi / 3), math.sin(k * math.pi / 3)) for k in range(6)]
    benzene = [(r * x, r * y) for r in (1.39, 2.48) for x, y in ring]
    group = pz.Group.from_points(benzene, "CCCCCCHHHHHH", element="H")
    assert (group.sites, group.order) == (6, 12)
    assert pz.Colorings(group, content=[4, 2]).count() == 3  # ortho, meta and para
    assert compute_orders(benzene, "NCCCCCHHHHHH", element="H") == (2, 2)


def test_linear_molecules():
    line = [(0, 0, -1.16), (0.001, 0, 0), (0, 0, 1.16)]
    assert compute_orders(line, "OCO") == (2, 2)
    assert compute_orders(line, "OCS") == (1, 1)


def build_ring(count, radius, height=0, turns=0):
    angles = [math.tau * (k / count + turns) for k in range(count)]
    return [(radius * math.cos(angle), radius * math.sin(angle), height) for angle in angles]


def build_sphere(count, radius):
    """Return a spiral of evenly spaced points, whose only symmetry is a half turn."""
    steps = np.arange(count) + 0.5
    z, angle = 1 - 2 * steps / count, math.pi * (1 + math.sqrt(5)) * steps
    across = np.sqrt(1 - z * z)
    return radius * np.column_stack([across * np.cos(angle), across * np.sin(angle), z])


@pytest.mark.parametrize("noise", [0.02, 0.05])
@pytest.mark.parametrize("seed", range(4))
def test_near_miss_warning_suggests_a_sufficient_tolerance(noise, seed):
    pcl5 = np.array([(0, 0, 0), *build_ring(3, 2.02), (0, 0, 2.12), (0, 0, -2.12)])
    pcl5 += np.random.default_rng(seed).uniform(-noise, noise, pcl5.shape)
    elements = ["P", *["Cl"] * 5]
    with pytest.warns(PolyzooWarning, match="gives order 6") as caught:
        assert pz.Group.from_points(pcl5, elements, element="Cl").order < 6
    tolerance = float(re.search(r"--tolerance (\S+)", str(caught[0].message))[1])
    group = pz.Group.from_points(pcl5, elements, element="Cl", tolerance=tolerance)
    assert pz.Colorings(group, content=[3, 2]).count() == 3


@pytest.mark.parametrize(
    ("atoms", "elements", "expected"),
    [
        ([(0, 0, 0.38), *build_ring(3, 0.94)], "NHHH", (3, 6)),
        ([(x, y, 0) for x in (0, 1.35) for y in (0, 1.57)], "CCCC", (4, 4)),
        ([(0, 1), (0, -1), (2, 0)], "XXX", (2, 2)),
        ([(0, 0, 0), *build_ring(4, 1.96), (0, 0, 2.3), (0, 0, -2.3)], "MOOOOOO", (8, 16)),
    ],
    ids=[
        "ammonia is not flat",
        "cyclobutadiene is no square",
        "isosceles",
        "a stretched octahedron",
    ],
)
def test_real_distortion_does_not_warn(atoms, elements, expected):
    assert compute_orders(atoms, elements) == expected


def test_no_warning_if_the_action_on_sites_is_unchanged():
    water = [(0, 0, 0), (0.76, 0.59, 0), (-0.8, 0.62, 0)]
    assert pz.Group.from_points(water, "OHH", element="O").order == 1
    with pytest.warns(PolyzooWarning, match="gives order 2"):
        pz.Group.from_points(water, "OHH", element="H")


def test_spatial_hash_rejects_most_candidates(monkeypatch):
    calls, nearest = [], point_symmetry.PointSet._match_nearest
    monkeypatch.setattr(
        point_symmetry.PointSet, "_match_nearest", lambda *args: calls.append(1) or nearest(*args)
    )
    assert pz.Group.from_points(build_sphere(2000, 18), symmetry="full").order == 2
    assert len(calls) < 1000


def test_points_too_dense_for_the_tolerance_are_rejected(monkeypatch):
    monkeypatch.setattr(points, "MAX_FAILED_WORK", 10**6)
    with pytest.raises(pz.LimitError, match=r"give a tolerance well below 0\.02"):
        pz.Group.from_points(build_sphere(500, 0.4))
    assert pz.Group.from_points(build_sphere(500, 0.4), tolerance=0.001).order == 2


@pytest.mark.parametrize("element", [["F", "H"], ("h", 9, "H"), {"H", "F"}, np.array([1, 9])])
def test_several_elements_are_colored_in_the_order_of_the_points(element):
    group = pz.Group.from_points(METHANE, "CHFHF", element=element)
    assert (group.layout.sites, group.order) == (((1,), (2,), (3,), (4,)), 2)


@pytest.mark.parametrize(
    ("element", "message"),
    [
        ([], "is empty"),
        (["H", "Cl"], "unknown element 'Cl'"),
        (np.arange(5) > 0, "not by a mask"),
        ([False, True, True, True, True], "not by a mask"),
    ],
)
def test_invalid_element_selections(element, message):
    with pytest.raises(pz.InputError, match=message):
        pz.Group.from_points(METHANE, [6, 1, 1, 1, 1], element=element)


def test_atomic_numbers():
    numbers = [1, 6, 17, 26, 47, 57, 79, 92, 118, 119]
    assert " ".join(normalize_symbol(str(z)) for z in numbers) == "H C Cl Fe Ag La Au U Og 119"
