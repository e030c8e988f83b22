"""The growth tasks. Each unit counts the extensions of one shape until its budget runs out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from polyzoo.execution import Part
from polyzoo.execution.kernel_pool import acquire_kernel
from polyzoo.lattices import Isometry, Lattice
from polyzoo.polyforms.engines.growth import seeds
from polyzoo.polyforms.engines.growth.kernels.growth import RedelmeierCounter
from polyzoo.polyforms.engines.growth.orbits import OrbitGraph

type Isometries = tuple[Isometry, ...]
type CountsBySize = dict[tuple[int], int]
# The start of a unit. Checkpoints store these states, so their meaning must never change:
#   root           an index into the graph's roots, or NO_ROOT if no vertex is barred
#   filled         the shape's vertices, each adjacent to an earlier one
#   empty          the vertices excluded from its extensions, besides those that the root bars
#   is_new         whether the shape itself is still to be counted
#   multiplicity   how many times each shape counts
type GrowthState = tuple[int, list[int], list[int], bool, int]
NO_ROOT = -1

get_orbit_graph = lru_cache(maxsize=4)(OrbitGraph)


@dataclass(frozen=True)
class GrowthTask:
    """Counts by size the fixed shapes that are invariant under `isometries`."""

    name: str
    lattice: Lattice
    max_size: int
    isometries: Isometries
    is_verification: bool
    part: Part

    def run_unit(self, state: GrowthState | None) -> tuple[CountsBySize, list[GrowthState], int]:
        graph = self._get_graph()
        if state is None:
            return {}, build_root_states(graph, self.part), 0
        with acquire_kernel(
            RedelmeierCounter, graph, graph.roots[state[0]].unit, self.part
        ) as counter:
            return run_growth_unit(counter, graph, state)

    def is_valid_state(self, state: Any) -> bool:
        return state[0] >= 0 and is_valid_growth_state(self._get_graph(), state)

    def _get_graph(self) -> OrbitGraph:
        return get_orbit_graph(
            self.lattice, self.isometries, self.max_size, None, self.is_verification
        )


@dataclass(frozen=True)
class RootedGrowthTask:
    """Counts by size the fixed shapes, each once per cell. See seeds.py."""

    lattice: Lattice
    max_size: int
    is_verification: bool
    part: Part
    name: str = "growth rooted"

    def run_unit(self, state: GrowthState | None) -> tuple[CountsBySize, list[GrowthState], int]:
        graph = self._get_graph()
        if state is not None:
            with acquire_kernel(RedelmeierCounter, graph, 1, self.part) as counter:
                return run_growth_unit(counter, graph, state)
        all_seeds, visited_counts = seeds.build_seeds(
            self.lattice, self.max_size, self.is_verification
        )
        sums: Counter[tuple[int]] = Counter()
        if self.part.is_first:
            sums.update({(size,): count for size, count in visited_counts.items()})
        get_vertex = cache(graph.get_vertex)  # the seeds share a few cells
        states = [
            (
                NO_ROOT,
                list(map(get_vertex, filled)),
                list(map(get_vertex, empty)),
                False,
                multiplicity,
            )
            for filled, empty, multiplicity in all_seeds
        ]
        return sums, _select_part_states(states, graph, self.part), 0

    def is_valid_state(self, state: Any) -> bool:
        return state[0] < 0 and is_valid_growth_state(self._get_graph(), state)

    def _get_graph(self) -> OrbitGraph:
        identity = self.lattice.symmetries[:1]
        return get_orbit_graph(self.lattice, identity, self.max_size, None, self.is_verification)


def build_root_states(graph: OrbitGraph, part: Part) -> list[GrowthState]:
    states: list[GrowthState] = [
        (i, [root.vertex], [], True, 1) for i, root in enumerate(graph.roots)
    ]
    return _select_part_states(states, graph, part)


def _select_part_states(
    states: Iterable[GrowthState], graph: OrbitGraph, part: Part
) -> list[GrowthState]:
    """Return the states of `part`. All parts get those below the split size."""
    small, large = [], []
    for state in states:
        if graph.sum_weights(state[1]) < graph.get_split_size(part):
            small.append(state)
        else:
            large.append(state)
    return small + part.select_round_robin(large)


def is_valid_growth_state(graph: OrbitGraph, state: Any) -> bool:
    """Return whether a stored `state` is safe for the kernel, which validates nothing."""
    root, filled, empty, is_new, multiplicity = state
    if type(is_new) is not bool or any(
        type(n) is not int for n in (root, *filled, *empty, multiplicity)
    ):
        return False
    decided = [*filled, *empty]
    if root >= 0:
        decided += graph.roots[root].barred
        if filled[0] != graph.roots[root].vertex:
            return False
    return (
        len(set(decided)) == len(decided)
        and 0 <= min(decided) <= max(decided) < len(graph.weights)
        and 0 < graph.sum_weights(filled) <= graph.max_size
        and all(set(graph.neighbors[filled[i]]) & set(filled[:i]) for i in range(1, len(filled)))
    )


def run_growth_unit(
    counter: Any, graph: OrbitGraph, state: GrowthState
) -> tuple[CountsBySize, list[GrowthState], int]:
    """Run one unit, and return its counts, the remaining states and its work."""
    root, filled, empty, is_new, multiplicity = state
    barred = graph.roots[root].barred if root >= 0 else ()
    min_weight = graph.roots[root].min_weight if root >= 0 else 1
    counts, stop_points, work = counter.run(filled, [*barred, *empty], min_weight, is_new)
    remaining_states = [
        (root, [*filled, *extra_filled], [*empty, *extra_empty], False, multiplicity)
        for extra_filled, extra_empty in stop_points
    ]
    return (
        {(size,): multiplicity * count for size, count in enumerate(counts) if count},
        remaining_states,
        work,
    )
