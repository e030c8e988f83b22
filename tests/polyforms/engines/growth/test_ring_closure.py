"""Ring closure: symmetric shapes that surround their center.

The pruning bound is tight only at the maximum size, so several maximum sizes are tested.
"""

from collections import Counter

import pytest
from oracle import CATALOG
from published import TERMS
from random_lattices import SAMPLES, save_lattice

import polyzoo as pz
from polyzoo.execution import Part, create_initial_units
from polyzoo.lattices.subgroups import get_point_group
from polyzoo.polyforms.engines.growth.tasks import GrowthTask, get_orbit_graph


def count_by_growth(lattice, isometries, size):
    sums = Counter()
    units = create_initial_units([GrowthTask("kept", lattice, size, isometries, False, Part())])
    while units:
        result = units.pop().run()
        sums.update(result.result)
        units += result.remaining_units
    return {size: count for (size,), count in sums.items()}


def count_without_ring_closure(lattice, isometries, size):
    """Enumerate every connected set of orbits, and count those whose cells are connected."""
    graph = get_orbit_graph(lattice, isometries, size, None, False)
    counts, first_cells = Counter(), graph.first_cells

    def is_connected(filled):
        cells = [
            cell for other in filled for cell in range(first_cells[other], first_cells[other + 1])
        ]
        remaining, queue = set(cells[1:]), cells[:1]
        for cell in queue:
            adjacent = remaining.intersection(graph.cells.neighbors[cell])
            queue += adjacent
            remaining -= adjacent
        return not remaining

    def extend(filled, untried, seen):
        counts[graph.sum_weights(filled)] += is_connected(filled)
        for i, vertex in enumerate(untried):
            if graph.sum_weights([*filled, vertex]) <= size:
                new_vertices = [other for other in graph.neighbors[vertex] if other not in seen]
                extend([*filled, vertex], untried[i + 1 :] + new_vertices, seen.union(new_vertices))

    for root in graph.roots:
        untried = [other for other in graph.neighbors[root.vertex] if other not in root.barred]
        extend([root.vertex], untried, {root.vertex, *root.barred, *untried})
    return dict(+counts)


@pytest.mark.parametrize("name", [name for name in (*CATALOG, *SAMPLES) if name != "hypercube"])
def test_ring_closure_matches_exhaustive_enumeration(name, tmp_path):
    lattice = pz.Lattice.load(save_lattice(SAMPLES[name](), tmp_path) if name in SAMPLES else name)
    group = get_point_group(lattice)
    orbit_count = 6 if lattice.mean_degree <= 4 else 4 if lattice.mean_degree <= 6 else 3
    classes = group.classes[1:] if lattice.dimension == 2 else group.cyclic_classes[1::3]
    for subgroup, *_ in classes:
        max_size = orbit_count * min(len(subgroup), 4)
        for isometries, _ in group.find_inequivalent_placements(subgroup):
            expected = count_without_ring_closure(lattice, tuple(isometries), max_size)
            for size in (max_size * 2 // 3, max_size - 1, max_size):
                expected_prefix = {n: count for n, count in expected.items() if n <= size}
                assert count_by_growth(lattice, tuple(isometries), size) == expected_prefix


@pytest.mark.parametrize("size", [8, 12, 16, 17, 32, 48, 49])
def test_c4_counts_match_published_terms(size):
    counts = pz.counts("square", size, where={"symmetry": "c4"}, engine="growth")
    assert list(counts.values()) == TERMS["A144553"][:size]
