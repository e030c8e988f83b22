"""The formula for extensions by four vertices, compared with explicit enumeration."""

import random
from types import SimpleNamespace

import pytest

from polyzoo.execution import Part
from polyzoo.polyforms.engines.growth.kernels.growth import RedelmeierCounter


def build_triangle_free_graph(rng, vertex_count, degree):
    """Return random adjacency lists. Half of the graphs are bipartite, with many 4-cycles."""
    neighbors = [set() for _ in range(vertex_count)]
    is_bipartite = rng.random() < 0.5
    for _ in range(vertex_count * degree * 2):
        i, j = rng.sample(range(vertex_count), 2)
        has_free_degree = max(len(neighbors[i]), len(neighbors[j])) < degree
        if (
            has_free_degree
            and not neighbors[i] & neighbors[j]
            and not (is_bipartite and i % 2 == j % 2)
        ):
            neighbors[i].add(j)
            neighbors[j].add(i)
    return [sorted(adjacent) for adjacent in neighbors]


def count_extensions(neighbors, filled, empty, max_added):
    """Count the connected sets that contain `filled` and 0, 1, ..., `max_added` more vertices."""
    counts, shapes = [1], {frozenset(filled)}
    for _ in range(max_added):
        shapes = {
            shape | {other}
            for shape in shapes
            for vertex in shape
            for other in neighbors[vertex]
            if other not in shape and other not in empty
        }
        counts.append(len(shapes))
    return counts


def assert_extension_counts(neighbors, filled, empty, max_added):
    graph = SimpleNamespace(
        neighbors=neighbors,
        weights=[1] * len(neighbors),
        max_size=len(filled) + max_added,
        isometries=[None],
        has_triangles=False,
        get_split_size=lambda part: 0,
    )
    counts, stop_points, _ = RedelmeierCounter(graph, 1, Part()).run(filled, empty, 1, True)
    assert not stop_points
    assert counts[len(filled) :] == count_extensions(neighbors, filled, empty, max_added)


# The formula applies up to degree 12.
@pytest.mark.parametrize(
    ("vertex_count", "degree"), [(30, 3), (30, 4), (24, 7), (26, 12), (28, 13)]
)
@pytest.mark.parametrize("seed", range(4))
def test_random_graphs(vertex_count, degree, seed):
    rng = random.Random(seed)
    neighbors = build_triangle_free_graph(rng, vertex_count, degree)
    filled = [0, *rng.sample(neighbors[0], 1)]
    empty = rng.sample([vertex for vertex in range(vertex_count) if vertex not in filled], seed)
    assert_extension_counts(neighbors, filled, empty, 5 if degree < 7 else 4)


@pytest.mark.parametrize("filled", [[0], [0, 12]])
def test_complete_bipartite_graph(filled):
    """This graph has the most 4-cycles per vertex, and so maximizes the packed sums."""
    neighbors = [list(range(12, 24))] * 12 + [list(range(12))] * 12
    assert_extension_counts(neighbors, filled, [], 4)
