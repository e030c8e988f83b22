"""Counts and samples the colorings that a symmetry fixes, optionally up to a color permutation.

Method. Without a color permutation, a fixed coloring is constant on each cycle of sites. With one,
the colors along a site cycle follow a color cycle, whose length d must divide that of the site
cycle, and which can start at any of its d colors.

Formula. With c(d) colors in cycles of length d, a cycle of n sites has as many colorings as the sum
of c(d) over the divisors d of n. For a fixed content, dynamic programming assigns whole site cycles
to each color cycle in turn, until its colors have their numbers of sites.

Cost. Without a content, one exponentiation per cycle length. With one, a pass for each color cycle
over the distinct multisets of site cycles that the preceding ones can leave.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from polyzoo.colorings.engines.burnside.color_permutations import ColorPermutation
from polyzoo.colorings.spec import ColoringSpec, SiteSet
from polyzoo.groups import CycleType
from polyzoo.groups.permutations import compute_cycles

if TYPE_CHECKING:
    from random import Random

# The sites of each cycle in cyclic order, keyed by cycle length.
type Cycles = dict[int, list[Sequence[int]]]
# The number of unassigned site cycles of each length, longest first.
type CycleCounts = tuple[int, ...]

_comb = lru_cache(maxsize=1 << 14)(math.comb)


def choose_weighted[Item](
    weighted_items: Iterable[tuple[Item, int]], total: int, random: Random
) -> Item:
    """Return a random item, given integer weights that sum to `total`. Probabilities are exact."""
    threshold = random.randrange(total)
    for item, weight in weighted_items:
        threshold -= weight
        if threshold < 0:
            return item
    raise AssertionError(f"the weights sum to less than total={total}")


def compute_cycles_by_set(spec: ColoringSpec, symmetry: int) -> list[Cycles]:
    """Return the cycles of `symmetry` in each site set."""
    cycles: list[Cycles] = [{} for _ in spec.sets]
    for cycle in compute_cycles(spec.group.get_permutation(symmetry)):
        cycles[spec.set_indices[cycle[0]]].setdefault(len(cycle), []).append(cycle)
    return cycles


class FixedColorings:
    """The colorings of `spec` fixed by a symmetry with `cycle_types` and a color permutation.

    `count` is their number, which is a product with one factor for each site set.
    """

    def __init__(
        self,
        spec: ColoringSpec,
        cycle_types: Sequence[CycleType],
        color_permutation: ColorPermutation | None = None,
    ) -> None:
        self._site_count = spec.group.sites
        self._factors = [
            (_FixedWithContent if site_set.content else _FixedWithAnyContent)(
                site_set, cycles, color_permutation
            )
            for site_set, cycles in zip(spec.sets, cycle_types, strict=True)
        ]
        self.count: int = math.prod(factor.count for factor in self._factors)

    def draw(self, cycles: Sequence[Cycles], random: Random) -> list[int]:
        """Return a uniformly random fixed coloring, given the symmetry's `cycles` in each set."""
        row = [0] * self._site_count
        for factor, set_cycles in zip(self._factors, cycles, strict=True):
            factor.draw_into(row, set_cycles, random)
        return row


class _FixedWithAnyContent:
    """The fixed colorings of one site set without a content. Its cycles are independent."""

    def __init__(
        self, site_set: SiteSet, cycles: CycleType, color_permutation: ColorPermutation | None
    ) -> None:
        self._colors, self._permutes_colors = site_set.colors, color_permutation is not None
        self._color_cycles = [
            cycle for cycle in color_permutation or () if cycle[0] in site_set.colors
        ]
        self._ways = {length: self._count_cycle_colorings(length) for length, _ in cycles}
        self.count: int = math.prod(self._ways[length] ** count for length, count in cycles)

    def draw_into(self, row: list[int], cycles: Cycles, random: Random) -> None:
        for length, assignment_count in self._ways.items():
            compatible_cycles = [
                (cycle, len(cycle)) for cycle in self._color_cycles if length % len(cycle) == 0
            ]
            for sites in cycles[length]:
                if self._permutes_colors:
                    _assign_cycle_colors(
                        row,
                        sites,
                        choose_weighted(compatible_cycles, assignment_count, random),
                        random,
                    )
                else:
                    _assign_cycle_colors(
                        row, sites, [self._colors[random.randrange(assignment_count)]], random
                    )

    def _count_cycle_colorings(self, length: int) -> int:
        if not self._permutes_colors:
            return self._colors[-1] if isinstance(self._colors, range) else len(self._colors)
        return sum(len(cycle) for cycle in self._color_cycles if length % len(cycle) == 0)


class _FixedWithContent:
    """The fixed colorings of one site set with a content. Each color cycle is one DP stage."""

    def __init__(
        self, site_set: SiteSet, cycles: CycleType, color_permutation: ColorPermutation | None
    ) -> None:
        assert site_set.content
        count_by_color = dict(zip(site_set.colors, site_set.content, strict=True))
        color_cycles = (
            [(color,) for color in site_set.colors]
            if color_permutation is None
            else color_permutation
        )
        # Each color cycle with its total number of sites. The largest is last, and takes the rest.
        self._demands = sorted(
            (
                (cycle, len(cycle) * count_by_color[cycle[0]])
                for cycle in color_cycles
                if count_by_color.get(cycle[0])
            ),
            key=lambda demand: demand[1],
        )
        self._lengths, self._initial_counts = zip(*reversed(cycles), strict=True)
        self.count: int = sum(deque(self._iter_stages(), maxlen=1).pop().values())

    def draw_into(self, row: list[int], cycles: Cycles, random: Random) -> None:
        """Assign the shuffled site cycles, from the last color cycle back to the first."""
        shuffled = [random.sample(cycles[length], len(cycles[length])) for length in self._lengths]
        remaining: CycleCounts = (0,) * len(self._lengths)
        for stage in reversed(range(len(self._demands))):
            available = self._draw_predecessor(stage, remaining, random)
            for same_length_cycles, start, end in zip(shuffled, remaining, available, strict=True):
                for sites in same_length_cycles[start:end]:
                    _assign_cycle_colors(row, sites, self._demands[stage][0], random)
            remaining = available

    def _iter_stages(self) -> Iterator[dict[CycleCounts, int]]:
        """Yield the number of ways to reach each state, before each color cycle and at the end."""
        stage = {self._initial_counts: 1}
        yield stage
        for colors, sites in self._demands:
            stage = _compute_next_stage(stage, self._lengths, sites, len(colors))
            yield stage

    @cached_property
    def _stages(self) -> list[dict[CycleCounts, int]]:
        return list(self._iter_stages())

    def _draw_predecessor(self, stage: int, remaining: CycleCounts, random: Random) -> CycleCounts:
        """Return a random state before `stage`, given the state `remaining` after it."""
        colors, site_count = self._demands[stage]
        if len(self._lengths) == 1:  # as for the identity: the predecessor is unique
            return (remaining[0] + site_count // self._lengths[0],)
        predecessors = (
            (available, prefix_count * self._count_transitions(available, remaining, len(colors)))
            for available, prefix_count in self._stages[stage].items()
        )
        return choose_weighted(predecessors, self._stages[stage + 1][remaining], random)

    def _count_transitions(
        self, available: CycleCounts, remaining: CycleCounts, period: int
    ) -> int:
        """Return the ways for a cycle of `period` colors to reduce `available` to `remaining`."""
        assignment_count = 1
        for length, before, after in zip(self._lengths, available, remaining, strict=True):
            if after > before or (after < before and length % period):
                return 0
            assignment_count *= _comb(before, after) * period ** (before - after)
        return assignment_count


def count_fixed_with_content(cycles: CycleType, counts: Sequence[int]) -> int:
    """Return `FixedColorings.count` for one set without color permutations.

    This is a fast path for inventories. `counts` has the number of sites of each color, ascending.
    """
    lengths, initial_counts = zip(*reversed(cycles), strict=True)
    stage = {initial_counts: 1}
    for site_count in counts[:-1]:  # the last color takes the remaining cycles
        stage = _compute_next_stage(stage, lengths, site_count, 1)
    return sum(stage.values())


def _compute_next_stage(
    stage: dict[CycleCounts, int], lengths: tuple[int, ...], site_count: int, period: int
) -> dict[CycleCounts, int]:
    next_stage: dict[CycleCounts, int] = defaultdict(int)
    for available, prefix_count in stage.items():
        for remaining, assignment_count in _iter_transitions(
            lengths, available, site_count, period
        ):
            next_stage[remaining] += prefix_count * assignment_count
    return next_stage


def _iter_transitions(
    lengths: tuple[int, ...], available: CycleCounts, site_count: int, period: int
) -> Iterator[tuple[CycleCounts, int]]:
    """Yield each state after assigning `site_count` sites to a color cycle, and its frequency.

    The color cycle has length `period`. There are `available[i]` site cycles of length
    `lengths[i]`, longest first.
    """
    length, count = lengths[0], available[0]
    if len(lengths) == 1:
        assigned, remainder = divmod(site_count, length)
        if not remainder and assigned <= count and (length % period == 0 or not assigned):
            yield (count - assigned,), _comb(count, assigned) * period**assigned
        return
    sites_in_shorter = sum(a * b for a, b in zip(lengths[1:], available[1:], strict=True))
    # The longest cycles must supply what all the shorter ones cannot, rounded up to whole cycles.
    min_assigned = max(0, (site_count - sites_in_shorter + length - 1) // length)
    max_assigned = min(count, site_count // length) if length % period == 0 else 0
    assignment_count = _comb(count, min_assigned) * period**min_assigned
    for assigned in range(min_assigned, max_assigned + 1):
        tail_transitions = _iter_transitions(
            lengths[1:], available[1:], site_count - assigned * length, period
        )
        for remaining, tail_ways in tail_transitions:
            yield (count - assigned, *remaining), tail_ways * assignment_count
        assignment_count = (
            assignment_count * period * (count - assigned) // (assigned + 1)
        )  # the next binomial term


def _assign_cycle_colors(
    row: list[int], sites: Sequence[int], colors: Sequence[int], random: Random
) -> None:
    start = random.randrange(len(colors)) if len(colors) > 1 else 0
    for step, site in enumerate(sites, start):
        row[site] = colors[step % len(colors)]
