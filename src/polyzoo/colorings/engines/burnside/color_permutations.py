"""Enumerates the permutations of interchangeable colors, one for each relevant cycle type.

A cycle of colors is *compatible* with a symmetry if its length divides that of some cycle of sites.
A coloring that is fixed by both together can use only compatible cycles. Color permutations that
agree in the lengths of those cycles therefore share one term in Burnside's sum.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product

from polyzoo.colorings.spec import ColoringSpec
from polyzoo.errors import LimitError
from polyzoo.groups import CycleType

MAX_PERMUTATION_TYPES = 200_000
MAX_INTERCHANGEABLE_COLORS = 500

# The compatible cycles of a color permutation.
type ColorPermutation = tuple[Sequence[int], ...]


def count_color_permutations(spec: ColoringSpec) -> int:
    if not spec.interchangeable:
        return 1
    return math.prod(math.factorial(len(color_class)) for color_class in spec.color_classes)


def iter_color_permutations(
    spec: ColoringSpec, cycle_types: Sequence[CycleType]
) -> Iterator[tuple[ColorPermutation | None, int]]:
    """Yield a color permutation of each type, with the number of permutations of that type.

    Without interchangeable colors, this yields only None, which stands for the identity.
    """
    if not spec.interchangeable:
        yield None, 1
        return
    compatible_lengths = _find_compatible_lengths(cycle_types)
    required_colors = _find_required_colors(spec)
    factors = (
        _iter_class_permutations(color_class, compatible_lengths, color_class[0] in required_colors)
        for color_class in spec.color_classes
    )
    for combination in product(*factors):
        cycles = tuple(cycle for class_cycles, _ in combination for cycle in class_cycles)
        yield cycles, math.prod(count for _, count in combination)


def validate_permutation_count(
    spec: ColoringSpec, all_cycle_types: Iterable[Sequence[CycleType]]
) -> None:
    """Raise `LimitError` if there are too many types of color permutation to enumerate."""
    if not spec.interchangeable:
        return
    required_colors, type_count = _find_required_colors(spec), 0
    if (class_size := max(map(len, spec.color_classes))) > MAX_INTERCHANGEABLE_COLORS:
        raise LimitError(
            f"at most {MAX_INTERCHANGEABLE_COLORS:,} colors in use can be interchangeable,"
            f" got {class_size:,}"
        )
    for compatible_lengths in map(_find_compatible_lengths, all_cycle_types):
        type_count += math.prod(
            _count_cycle_types(
                len(color_class), compatible_lengths, color_class[0] in required_colors
            )
            for color_class in spec.color_classes
        )
    if type_count > MAX_PERMUTATION_TYPES:
        raise LimitError(
            f"a count may have at most {MAX_PERMUTATION_TYPES:,} pairs of cycle types of a symmetry"
            f" and a color permutation, got {type_count:,}; use fewer interchangeable colors"
        )


def _find_compatible_lengths(cycle_types: Sequence[CycleType]) -> tuple[int, ...]:
    """Return the lengths of the compatible color cycles, in descending order down to 1."""
    lengths = {length for cycles in cycle_types for length, _ in cycles}
    return tuple(
        d for d in range(max(lengths), 0, -1) if any(length % d == 0 for length in lengths)
    )


def _find_required_colors(spec: ColoringSpec) -> set[int]:
    """Return the colors with a nonzero count in a content. Their cycles must be compatible."""
    contents = (
        zip(site_set.colors, site_set.content, strict=True)
        for site_set in spec.sets
        if site_set.content
    )
    return {color for counts in contents for color, count in counts if count}


def _count_cycle_types(color_count: int, lengths: Sequence[int], uses_all_colors: bool) -> int:
    """Return the number of cycle types that `_iter_cycle_types` yields."""
    by_total = [1] + [0] * color_count
    for length in lengths:
        for total in range(length, color_count + 1):
            by_total[total] += by_total[total - length]
    return by_total[color_count] if uses_all_colors else sum(by_total)


def _iter_class_permutations(
    colors: Sequence[int], compatible_lengths: tuple[int, ...], uses_all_colors: bool
) -> Iterator[tuple[ColorPermutation, int]]:
    """Yield the compatible cycles of each type of permutation of `colors`, and its frequency."""
    incompatible_counts = _count_permutations_avoiding(len(colors), compatible_lengths)
    for lengths in _iter_cycle_types(len(colors), compatible_lengths, uses_all_colors):
        cycles, start, divisor = [], 0, 1
        for length, count in lengths:
            divisor *= length**count * math.factorial(count)
            for _ in range(count):
                cycles.append(colors[start : start + length])
                start += length
        remaining = len(colors) - start
        if incompatible_counts[remaining]:
            compatible_count = math.perm(len(colors), start) // divisor
            yield tuple(cycles), compatible_count * incompatible_counts[remaining]


def _iter_cycle_types(
    color_count: int, lengths: tuple[int, ...], uses_all_colors: bool
) -> Iterator[CycleType]:
    """Yield the cycle types with `lengths` on exactly, or else at most, `color_count` colors."""
    if lengths == (1,):
        yield from (
            ((1, count),) for count in range(color_count if uses_all_colors else 0, color_count + 1)
        )
        return
    for count in range(color_count // lengths[0] + 1):
        for suffix in _iter_cycle_types(
            color_count - count * lengths[0], lengths[1:], uses_all_colors
        ):
            yield (lengths[0], count), *suffix


@lru_cache(maxsize=64)
def _count_permutations_avoiding(max_size: int, lengths: tuple[int, ...]) -> list[int]:
    """For each n <= `max_size`, count the permutations of n items with no cycle of `lengths`."""
    counts = [1]
    for n in range(1, max_size + 1):
        # The cycle of the first item has another length d, and (n-1)!/(n-d)! continuations.
        total, assignment_count = 0, 1
        for d in range(1, n + 1):
            if d not in lengths:
                total += assignment_count * counts[n - d]
            assignment_count *= n - d
        counts.append(total)
    return counts
