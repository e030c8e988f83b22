"""Enumerates the contents that a spec allows, and ranks the colors of each.

With interchangeable colors, only one content is used from each orbit under color permutations: in a
color class, a lower color has at least as many sites as a higher one, comparing set by set.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from polyzoo.colorings.spec import ColoringSpec

# For each set, the number of sites of each of its colors.
type Content = tuple[tuple[int, ...], ...]
# For each color that occurs, the number of its sites in each set.
type ColorHistogram = dict[int, list[int]]


class RankedContent(NamedTuple):
    """A content as the kernels need it, indexed by *rank*: 0 for the rarest color, and so on.

    *Peers* are interchangeable colors that can be exchanged without changing the content.
    """

    colors: list[int]
    counts: list[list[int]]  # the number of sites in each set
    first_peers: list[int]  # the lowest of the rank and its peers


def compute_histogram(spec: ColoringSpec, row: Sequence[int]) -> ColorHistogram:
    histogram: ColorHistogram = defaultdict(lambda: [0] * len(spec.sets))
    for color, set_index in zip(row, spec.set_indices, strict=True):
        histogram[color][set_index] += 1
    return dict(histogram)


class ContentEnumerator:
    """Iterates over the contents of `spec`, with the last set varying fastest."""

    def __init__(self, spec: ColoringSpec) -> None:
        self._full_spec = spec
        self.spec = spec.without_unused_colors
        color_classes = self.spec.color_classes if spec.interchangeable else []
        self._class_minimum = {
            color: color_class[0] for color_class in color_classes for color in color_class
        }
        self._previous_in_class = {
            b: a for color_class in color_classes for a, b in pairwise(color_class)
        }

    def __iter__(self) -> Iterator[Content]:
        content: Content | None = self.get_first()
        while content is not None:
            yield content
            content = self.get_next(content)

    def get_first(self) -> Content:
        return self._complete_content(())

    def get_next(self, content: Content) -> Content | None:
        """Return the successor of `content`, or None if it is the last.

        It decrements the last count that allows this, and maximizes each following count in turn.
        """
        for set_index in reversed(range(len(content))):
            if self.spec.sets[set_index].content is not None:
                continue
            counts = content[set_index]
            for i in reversed(range(len(counts) - 1)):
                if counts[i]:
                    set_counts = self._complete_counts(
                        content[:set_index], [*counts[:i], counts[i] - 1]
                    )
                    if set_counts is not None:
                        return self._complete_content((*content[:set_index], set_counts))
        return None

    def is_allowed(self, content: Content) -> bool:
        """Return whether `content` fills every set, and equals each content that the spec fixes."""
        sets = zip(self.spec.sets, content, strict=True)
        return all(
            sum(counts) == len(site_set.sites) and site_set.content in (None, counts)
            for site_set, counts in sets
        )

    def build_word(self, content: Content) -> tuple[int, ...]:
        """Return the content word: the coloring with `content` whose colors ascend in each set."""
        row = [0] * self.spec.group.sites
        for site_set, counts in zip(self.spec.sets, content, strict=True):
            start = 0
            for color, count in zip(site_set.colors, counts, strict=True):
                for site in site_set.sites[start : start + count]:
                    row[site] = color
                start += count
        return tuple(row)

    def compute_content(self, row: Sequence[int]) -> Content:
        histogram = compute_histogram(self.spec, row)
        return tuple(
            tuple(
                histogram[color][set_index] if color in histogram else 0
                for color in site_set.colors
            )
            for set_index, site_set in enumerate(self.spec.sets)
        )

    def rank_colors(self, histogram: ColorHistogram) -> RankedContent:
        colors = sorted(histogram, key=lambda color: (sum(histogram[color]), color))
        first_rank: dict[object, int] = {}
        first_peers = [
            first_rank.setdefault((self._class_minimum.get(color, color), *histogram[color]), rank)
            for rank, color in enumerate(colors)
        ]
        return RankedContent(colors, [histogram[color] for color in colors], first_peers)

    def count_relabelings(self, histogram: ColorHistogram) -> int:
        """Return how many allowed colorings the color permutations produce from one coloring.

        `histogram` is the content of that coloring.
        """
        if not self.spec.interchangeable:
            return 1
        return math.prod(
            math.perm(
                len(color_class),
                sum(self._class_minimum[color] == color_class[0] for color in histogram),
            )
            for color_class in self._full_spec.color_classes
        )

    def _complete_content(self, content: Content) -> Content:
        """Return the first content that starts with the sets in `content`."""
        for site_set in self.spec.sets[len(content) :]:
            counts = site_set.content or self._complete_counts(content, [])
            assert counts is not None  # a set's first color can take all of its sites
            content = (*content, counts)
        return content

    def _complete_counts(self, prefix: Content, counts: list[int]) -> tuple[int, ...] | None:
        """Extend `counts` greedily for the set after `prefix`, or return None if sites remain."""
        site_set = self.spec.sets[len(prefix)]
        remaining = len(site_set.sites) - sum(counts)
        while remaining and len(counts) < len(site_set.colors):
            color, count = site_set.colors[len(counts)], remaining
            previous = self._previous_in_class.get(color)
            if previous is not None and self._has_equal_counts(previous, color, prefix):
                count = min(remaining, counts[site_set.colors.index(previous)])
            counts.append(count)
            remaining -= count
        return None if remaining else (*counts, *[0] * (len(site_set.colors) - len(counts)))

    def _has_equal_counts(self, a: int, b: int, prefix: Content) -> bool:
        """Return whether the colors `a` and `b` of one class have equal counts in `prefix`."""
        return all(
            counts[site_set.colors.index(a)] == counts[site_set.colors.index(b)]
            for site_set, counts in zip(self.spec.sets, prefix, strict=False)
            if a in site_set.colors
        )
