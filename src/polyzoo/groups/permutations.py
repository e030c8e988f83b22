"""Cycles, generating sets and conjugacy classes of permutations."""

from collections.abc import Iterable, Iterator, Sequence

from polyzoo.groups import Permutation
from polyzoo.groups.orbits import compute_orbit


def compute_cycles(permutation: Sequence[int]) -> list[list[int]]:
    """Return the cycles, fixed points included, each from its minimum and sorted by it."""
    is_visited = [False] * len(permutation)
    cycles = []
    for start in range(len(permutation)):
        cycle, point = [], start
        while not is_visited[point]:
            is_visited[point] = True
            cycle.append(point)
            point = permutation[point]
        if cycle:
            cycles.append(cycle)
    return cycles


def invert_permutation(permutation: Permutation) -> Permutation:
    return tuple(sorted(range(len(permutation)), key=permutation.__getitem__))


def select_generators(group: Sequence[Permutation]) -> list[Permutation]:
    """Return a generating set of at most log2(len(group)) elements of `group`."""
    identity = tuple(range(len(group[0])))
    generators: list[Permutation] = []

    def multiply_by_generators(element: Permutation) -> list[Permutation]:
        return [tuple([generator[point] for point in element]) for generator in generators]

    subgroup = {identity}
    for element in group:
        if element not in subgroup:
            generators.append(element)
            subgroup = set(compute_orbit(identity, multiply_by_generators))
    return generators


def find_conjugacy_classes(
    elements: Iterable[Permutation], generators: Iterable[Permutation]
) -> Iterator[tuple[int, int]]:
    """Yield the index in `elements` of the first member of each conjugacy class, and its size.

    The classes are those of the group that `generators` generate.
    """
    conjugators = [(generator, invert_permutation(generator)) for generator in generators]

    def conjugate_by_generators(element: Permutation) -> list[Permutation]:
        return [
            tuple([generator[element[point]] for point in inverse])
            for generator, inverse in conjugators
        ]

    seen: set[Permutation] = set()
    for index, element in enumerate(elements):
        if element not in seen:
            conjugates = compute_orbit(element, conjugate_by_generators)
            seen.update(conjugates)
            yield index, len(conjugates)
