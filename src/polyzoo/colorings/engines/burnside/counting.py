"""Counts colorings by Burnside's lemma and Polya's theorem, in integer arithmetic.

Method. The number of orbits is the mean, over the symmetries, of the number of colorings that each
fixes. That number depends only on the symmetry's cycle type on each site set, and is a product over
the sets (fixed_points.py). With interchangeable colors, the mean is over all pairs of a symmetry
and a color permutation.

Formula. A symmetry with c cycles fixes k^c colorings with k colors. For the content n1, ..., nk,
the number is the coefficient of x1^n1 ... xk^nk in the product, over its cycles, of (x1^length +
... + xk^length).

Cost. One pass over the symmetries, followed by arithmetic for each cycle type.

Papers. J. H. Redfield, "The theory of group-reduced distributions", American Journal of Mathematics
49 (1927), 433-455; G. Polya, "Kombinatorische Anzahlbestimmungen fuer Gruppen, Graphen und
chemische Verbindungen", Acta Mathematica 68 (1937), 145-254.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain, combinations_with_replacement, islice
from math import comb, prod
from operator import sub
from typing import NamedTuple

from polyzoo.colorings.contents import Content, ContentEnumerator
from polyzoo.colorings.engines.burnside.color_permutations import (
    ColorPermutation,
    count_color_permutations,
    iter_color_permutations,
    validate_permutation_count,
)
from polyzoo.colorings.engines.burnside.fixed_points import FixedColorings, count_fixed_with_content
from polyzoo.colorings.spec import ColoringSpec
from polyzoo.errors import LimitError, PolyzooError
from polyzoo.groups import CycleType

MAX_INVENTORY = 5_000_000


class BurnsideTerm(NamedTuple):
    """A term of Burnside's sum: symmetries of one type, with color permutations of one type."""

    symmetries: list[int]
    cycle_types: tuple[CycleType, ...]
    color_permutation: ColorPermutation | None
    weight: int  # the total number of colorings that these pairs fix


def iter_burnside_terms(spec: ColoringSpec) -> Iterator[BurnsideTerm]:
    """Yield the nonzero terms, starting with the identity's. Filters are ignored."""
    reduced_spec = spec.without_unused_colors
    validate_permutation_count(reduced_spec, spec.symmetries_by_cycle_types)
    for cycle_types, symmetries in spec.symmetries_by_cycle_types.items():
        for color_permutation, permutation_count in iter_color_permutations(
            reduced_spec, cycle_types
        ):
            if fixed_count := FixedColorings(reduced_spec, cycle_types, color_permutation).count:
                weight = len(symmetries) * permutation_count * fixed_count
                yield BurnsideTerm(symmetries, cycle_types, color_permutation, weight)


def count_group_pairs(spec: ColoringSpec) -> int:
    """Return the number of (symmetry, color permutation) pairs, the divisor of Burnside's sum."""
    return int(spec.group.order) * count_color_permutations(spec.without_unused_colors)


def count_classes(spec: ColoringSpec) -> int:
    """Return the number of equivalence classes of `spec`, ignoring its filters."""
    return compute_mean(iter_burnside_terms(spec), spec)


def compute_mean(terms: Iterable[BurnsideTerm], spec: ColoringSpec) -> int:
    return _divide_by_pair_count(sum(term.weight for term in terms), spec)


def _divide_by_pair_count(total: int, spec: ColoringSpec) -> int:
    class_count, remainder = divmod(total, count_group_pairs(spec))
    if remainder:
        raise PolyzooError(
            f"Burnside's sum has remainder {remainder} modulo the order; please report this"
        )
    return class_count


def compute_inventory(
    spec: ColoringSpec, count: Callable[[ColoringSpec], int]
) -> dict[tuple[int, ...], int]:
    """Return the number of classes of each content, keyed by the concatenated counts of the sets.

    `count` returns the number of classes of a spec with one content.
    """
    contents = ContentEnumerator(spec)
    _validate_inventory_size(contents)
    if spec.is_unconstrained and spec.sets[0].content is None:
        return _compute_unconstrained_inventory(spec)
    # Permuting the colors of a single set preserves the count, so many contents share one.
    is_label_dependent = len(spec.sets) > 1 or any(
        constraint.forbidden_pairs for constraint in spec.constraints
    )
    cache_by_key: dict[object, int] = {}
    inventory = {}
    for content in contents:
        key = content if is_label_dependent else tuple(sorted(content[0]))
        if key not in cache_by_key:
            cache_by_key[key] = count(_restrict_to_content(contents.spec, content))
        inventory[tuple(chain.from_iterable(content))] = cache_by_key[key]
    return inventory


def _compute_unconstrained_inventory(spec: ColoringSpec) -> dict[tuple[int, ...], int]:
    """Return the inventory of an unconstrained spec, without building a spec for each content."""
    site_count, color_count = spec.group.sites, len(spec.sets[0].colors)
    cycle_index = spec.group.compute_cycle_index()

    @cache
    def count_for_content(counts: tuple[int, ...]) -> int:
        nonzero_counts = [count for count in counts if count]
        weights = (
            frequency * count_fixed_with_content(cycles, nonzero_counts)
            for cycles, frequency in cycle_index.items()
        )
        return _divide_by_pair_count(sum(weights), spec)

    # Stars and bars: a content is determined by where each color but the last ends.
    all_ends = combinations_with_replacement(range(site_count + 1), color_count - 1)
    contents = [tuple(map(sub, (*ends, site_count), (0, *ends))) for ends in all_ends]
    return {content: count_for_content(tuple(sorted(content))) for content in reversed(contents)}


def _validate_inventory_size(contents: ContentEnumerator) -> None:
    spec = contents.spec
    if spec.color_count**2 > MAX_INVENTORY and not spec.interchangeable and len(spec.sets) == 1:
        is_too_large = spec.sets[0].content is None
    else:
        max_contents = MAX_INVENTORY // sum(len(site_set.colors) for site_set in spec.sets)
        free_sets = [site_set for site_set in spec.sets if site_set.content is None]
        content_count = prod(
            comb(len(site_set.sites) + len(site_set.colors) - 1, len(site_set.sites))
            for site_set in free_sets
        )
        if spec.interchangeable and content_count > max_contents:
            content_count = sum(1 for _ in islice(contents, max_contents + 1))
        is_too_large = content_count > max_contents
    if is_too_large:
        raise LimitError(
            f"an inventory may have at most {MAX_INVENTORY:,} contents times colors,"
            f" which {spec.color_count:,} colors exceed; use fewer colors, or count one content"
        )


def _restrict_to_content(spec: ColoringSpec, content: Content) -> ColoringSpec:
    sets = (
        site_set._replace(content=counts)
        for site_set, counts in zip(spec.sets, content, strict=True)
    )
    restricted = replace(spec, sets=tuple(sets))
    vars(restricted)["symmetries_by_cycle_types"] = (
        spec.symmetries_by_cycle_types
    )  # independent of content
    return restricted
