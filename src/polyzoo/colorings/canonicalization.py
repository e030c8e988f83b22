"""Canonicalizes single colorings under a spec, or reports why the spec excludes them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from polyzoo.colorings.contents import ColorHistogram, ContentEnumerator, compute_histogram
from polyzoo.colorings.kernels.image_comparator import ImageComparator
from polyzoo.colorings.spec import ColoringSpec


class CanonicalColoring(NamedTuple):
    """An equivalence class of colorings."""

    representative: tuple[int, ...]
    order: int  # of the stabilizer
    multiplicity: int


class ContentViolation(NamedTuple):
    """A color that is not allowed in a set, or that has the wrong number of sites in it."""

    color: int
    set_index: int


class ColoringCanonicalizer:
    """Canonicalizes rows under the symmetries and color permutations. It is not thread-safe."""

    def __init__(self, spec: ColoringSpec) -> None:
        self._spec, self._contents = spec, ContentEnumerator(spec)
        self._comparator = ImageComparator(spec.group)
        # For each set with a fixed content, by set index: the number of sites of each color.
        self._required_counts = {
            set_index: dict(zip(site_set.colors, site_set.content, strict=True))
            for set_index, site_set in enumerate(spec.sets)
            if site_set.content
        }
        # The colors that are allowed in exactly the same sets, by descending required count.
        self._colors_by_sets: dict[tuple[int, ...], list[int]] = defaultdict(list)
        if spec.interchangeable:
            color_classes = self._contents.spec.color_classes
            colors = sorted(color for color_class in color_classes for color in color_class)
            for color in sorted(colors, key=self._get_required_counts, reverse=True):
                self._colors_by_sets[self._get_set_indices(color)].append(color)

    def find_content_violation(self, row: Sequence[int]) -> ContentViolation | None:
        """Return a violation of the colors or content that no color permutation removes, if any."""
        histogram = compute_histogram(self._spec, row)
        for color, counts in histogram.items():
            for set_index, site_set in enumerate(self._spec.sets):
                if counts[set_index] and color not in site_set.colors:
                    return ContentViolation(color, set_index)
        for color, new_color in self._find_relabeling(histogram).items():
            for set_index, required in self._required_counts.items():
                if histogram[color][set_index] != required.get(new_color, 0):
                    return ContentViolation(color, set_index)
        return None

    def canonicalize(self, row: Sequence[int]) -> CanonicalColoring | None:
        """Return the class of `row`, or None if a filter excludes it. Its content must be valid."""
        spec = self._spec
        if not all(constraint.is_satisfied_by(row) for constraint in spec.constraints):
            return None
        histogram = compute_histogram(spec, row)
        relabeling = self._find_relabeling(histogram)
        new_histogram = {relabeling[color]: counts for color, counts in histogram.items()}
        content = self._contents.rank_colors(new_histogram)
        rank_by_new_color = {color: rank for rank, color in enumerate(content.colors)}
        rank_by_color = {old: rank_by_new_color[new] for old, new in relabeling.items()}
        self._comparator.set_peers(content.first_peers)
        ranks, order = self._comparator.find_minimal_image([rank_by_color[color] for color in row])
        if spec.allowed_orders is not None and order not in spec.allowed_orders:
            return None
        representative = tuple([content.colors[rank] for rank in ranks])
        multiplicity = spec.group.order // order * self._contents.count_relabelings(new_histogram)
        return CanonicalColoring(representative, order, multiplicity)

    def _find_relabeling(self, histogram: ColorHistogram) -> dict[int, int]:
        """Return the map of colors that turns `histogram` into the representative's content."""
        if not self._spec.interchangeable:
            return {color: color for color in histogram}

        def get_sort_key(color: int) -> tuple[list[int], list[int]]:
            return [histogram[color][i] for i in self._required_counts], histogram[color]

        unused = {sets: iter(colors) for sets, colors in self._colors_by_sets.items()}
        return {
            color: next(unused[self._get_set_indices(color)])
            for color in sorted(histogram, key=get_sort_key, reverse=True)
        }

    def _get_set_indices(self, color: int) -> tuple[int, ...]:
        return tuple(i for i, site_set in enumerate(self._spec.sets) if color in site_set.colors)

    def _get_required_counts(self, color: int) -> list[int]:
        return [required.get(color, 0) for required in self._required_counts.values()]
