"""Orbits, cycles, conjugacy classes and subgroups, mostly in symmetric groups."""

from itertools import permutations

from polyzoo.groups.cayley_table import CayleyTable
from polyzoo.groups.orbits import compute_orbit, find_orbits
from polyzoo.groups.permutations import compute_cycles, find_conjugacy_classes, select_generators


def test_orbit_is_in_breadth_first_order():
    assert compute_orbit(0, lambda n: [(n + 1) % 6, (n - 1) % 6]) == [0, 1, 5, 2, 4, 3]
    assert compute_orbit(1, lambda n: [n + 2], key=lambda n: n % 6) == [1, 3, 5]


def test_each_orbit_is_found_once():
    assert list(find_orbits([3, 1, 0], lambda n: [(n + 2) % 6])) == [[3, 5, 1], [0, 2, 4]]


def test_cycles_start_at_their_minimum():
    assert compute_cycles((3, 1, 0, 2, 5, 4)) == [[0, 3, 2], [1], [4, 5]]


def test_conjugacy_classes_of_s4():
    group = list(permutations(range(4)))
    generators = select_generators(group)
    assert len(generators) == 3
    classes = list(find_conjugacy_classes(group, generators))
    assert classes == [(0, 1), (1, 6), (3, 8), (7, 3), (9, 6)]


def test_subgroups_of_s3():
    group = list(permutations(range(3)))
    table = CayleyTable([[group.index(tuple(g[i] for i in h)) for h in group] for g in group])
    assert table.generate_subgroup([]) == {0}
    assert table.generate_subgroup([3]) == {0, 3, 4}
    assert table.generate_subgroup([1, 2]) == set(range(6))
    conjugates = {table.conjugate_subgroup(frozenset([0, 1]), g) for g in range(6)}
    assert conjugates == {frozenset([0, g]) for g in (1, 2, 5)}
