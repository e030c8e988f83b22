"""Counts colorings by stabilizer order, using Moebius inversion over the subgroup lattice.

Method. A subgroup fixes the colorings that are constant on each of its orbits. These are counted as
for a single symmetry, with orbits instead of cycles. A stabilizer is *closed*: it contains every
symmetry that preserves each of its orbits. Every closed subgroup is reached from the trivial one by
repeatedly merging orbits along the cycles of a symmetry.

Formula. If H fixes fixed(H) colorings, the number whose stabilizer is exactly H is

    exact(H) = fixed(H) - the sum of exact(K) over the closed subgroups K that strictly contain H,

and they form exact(H) |H| / |G| classes. Conjugate subgroups have equal counts.

Cost. O(sites * order) per closed subgroup. Large groups have too many, and use the enumeration.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from polyzoo.colorings.engines.burnside.fixed_points import Cycles, FixedColorings
from polyzoo.colorings.kernels.site_sets import find_stabilizer
from polyzoo.colorings.spec import ColoringSpec
from polyzoo.groups import CycleType, Permutation
from polyzoo.groups.kernels.permutation_group import PermutationGroup
from polyzoo.groups.orbits import compute_orbit

# The subgroup search stops after examining this many sites, which takes a second or two.
MAX_SEARCH_WORK = 6_000_000
MAX_SUBGROUPS = 10_000

# For each site, the lowest site of its orbit.
type Orbits = tuple[int, ...]


@dataclass(frozen=True)
class ConjugateSubgroups:
    """A conjugacy class of closed subgroups: the orbits and the symmetry indices of each."""

    orbits: list[Orbits]
    subgroups: list[frozenset[int]]

    @property
    def order(self) -> int:
        return len(self.subgroups[0])

    def group_orbits_by_set(self, spec: ColoringSpec) -> list[Cycles]:
        """Return the first subgroup's orbits in each set, in the format of a symmetry's cycles."""
        cycles: list[Cycles] = [{} for _ in spec.sets]
        for sites in _list_orbit_sites(self.orbits[0]):
            cycles[spec.set_indices[sites[0]]].setdefault(len(sites), []).append(sites)
        return cycles

    def build_fixed_colorings(self, spec: ColoringSpec) -> FixedColorings:
        return FixedColorings(spec, list(map(_compute_cycle_type, self.group_orbits_by_set(spec))))


def can_count_by_order(spec: ColoringSpec) -> bool:
    if spec.interchangeable or spec.constraints:
        return False
    return find_closed_subgroups(spec.group) is not None


def count_classes_by_order(spec: ColoringSpec) -> Counter[int]:
    """Return the number of classes of each stabilizer order. Requires `can_count_by_order`."""
    supergroups: list[tuple[ConjugateSubgroups, int]] = []
    weighted_counts: Counter[int] = Counter()
    for conjugates in find_closed_subgroups(spec.group) or ():
        exact_count = conjugates.build_fixed_colorings(spec).count
        for larger, larger_count in supergroups:
            exact_count -= larger_count * sum(
                conjugates.subgroups[0] < subgroup for subgroup in larger.subgroups
            )
        if exact_count:
            supergroups.append((conjugates, exact_count))
            weighted_counts[conjugates.order] += (
                exact_count * len(conjugates.subgroups) * conjugates.order
            )
    return Counter({order: total // spec.group.order for order, total in weighted_counts.items()})


def find_minimal_subgroups(group: PermutationGroup, min_order: int) -> list[Permutation] | None:
    """Return the minimal closed subgroups of order >= `min_order`, or None if there are too many.

    Every stabilizer of such an order contains one. Each is represented by a permutation whose
    cycles are its orbits.
    """
    closed = find_closed_subgroups(group, min_order)
    if closed is None:
        return None
    minimal: list[ConjugateSubgroups] = []
    for candidate in reversed(closed):
        smaller = (subgroup for conjugates in minimal for subgroup in conjugates.subgroups)
        containments = (subgroup < candidate.subgroups[0] for subgroup in smaller)
        if candidate.order >= min_order and not any(containments):
            minimal.append(candidate)
    return [
        _convert_to_permutation(orbits) for conjugates in minimal for orbits in conjugates.orbits
    ]


@lru_cache(maxsize=4)
def find_closed_subgroups(
    group: PermutationGroup, sufficient_order: float = math.inf
) -> list[ConjugateSubgroups] | None:
    """Return the closed subgroups, largest first, or None if there are too many to find quickly.

    A subgroup of order >= `sufficient_order` is not extended.
    """
    if group.sites * group.order > MAX_SEARCH_WORK // 20:  # most groups have 20 or more classes
        return None
    trivial = tuple(range(group.sites))
    symmetries = map(group.get_permutation, range(group.order))
    cyclic = list(dict.fromkeys(_merge_orbits(trivial, symmetry) for symmetry in symmetries))
    classes = [ConjugateSubgroups([trivial], [frozenset([0])])]
    seen, work = {trivial}, 0
    for parent in (candidate for candidate in classes if candidate.order < sufficient_order):
        work += len(cyclic) * group.sites
        if work > MAX_SEARCH_WORK or len(seen) > MAX_SUBGROUPS:
            return None
        for orbits in (_merge_orbits(parent.orbits[0], other) for other in cyclic):
            if orbits not in seen:
                conjugates = _compute_conjugates(orbits, group.generators)
                seen.update(conjugates)
                work += len(conjugates) * len(group.generators) * group.sites
                subgroups = [
                    frozenset(find_stabilizer(group, conjugate)) for conjugate in conjugates
                ]
                classes.append(ConjugateSubgroups(conjugates, subgroups))
    return sorted(classes, key=lambda conjugates: -conjugates.order)


def _merge_orbits(orbits: Orbits, partners: Sequence[int]) -> Orbits:
    """Return `orbits` after joining each site to its entry in `partners`, by union-find."""
    parents = list(orbits)
    for a, b in enumerate(partners):
        while parents[a] != a:
            a = parents[a]
        while parents[b] != b:
            b = parents[b]
        if a < b:
            parents[b] = a
        else:
            parents[a] = b
    for site, parent in enumerate(parents):  # a parent is lower, so it is already resolved
        parents[site] = parents[parent]
    return tuple(parents)


def _compute_conjugates(orbits: Orbits, generators: Sequence[Permutation]) -> list[Orbits]:
    """Return the images of the partition `orbits` under the whole group, starting with itself."""

    def compute_images(partition: Orbits) -> Iterator[Orbits]:
        for generator in generators:
            minimum_by_orbit: dict[int, int] = {}
            yield tuple(
                minimum_by_orbit.setdefault(partition[old], new)
                for new, old in enumerate(generator)
            )

    return compute_orbit(orbits, compute_images)


def _list_orbit_sites(orbits: Orbits) -> list[list[int]]:
    members: dict[int, list[int]] = defaultdict(list)
    for site, minimum in enumerate(orbits):
        members[minimum].append(site)
    return list(members.values())


def _convert_to_permutation(orbits: Orbits) -> Permutation:
    images = {
        sites[i - 1]: site for sites in _list_orbit_sites(orbits) for i, site in enumerate(sites)
    }
    return tuple(images[site] for site in range(len(orbits)))


def _compute_cycle_type(cycles: Cycles) -> CycleType:
    return tuple(
        sorted((length, len(same_length_cycles)) for length, same_length_cycles in cycles.items())
    )
