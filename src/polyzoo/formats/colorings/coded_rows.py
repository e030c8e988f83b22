"""The rows of a file of colorings, as indices into a list of the distinct cells."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from polyzoo.groups import Color
from polyzoo.groups.rows import Array


@dataclass(frozen=True)
class CodedRows:
    """`codes` has `site_count` columns, and then an optional column of captions.

    A code is an index into `colors` and into `line_numbers`, the line of its first occurrence.
    Without captions, every code occurs. Two codes may have the same color, as `1` and `1.0` do.
    """

    codes: Array
    colors: list[Color]
    line_numbers: list[int]
    site_count: int

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def has_captions(self) -> bool:
        return bool(self.codes.shape[1] > self.site_count)

    def collect_colors(self) -> set[Color]:
        """Return the colors of the sites, without the captions."""
        return set(self.count_colors() if self.has_captions else self.colors)

    def count_colors(self) -> Counter[Color]:
        """Return the number of sites of each color, in all rows together."""
        counts: Counter[Color] = Counter()
        for code, count in enumerate(np.bincount(self.codes[:, : self.site_count].ravel())):
            counts[self.colors[code]] += int(count)
        return +counts

    def count_rows_with(self, color: Color) -> int:
        return int(self._match_color(color, slice(self.site_count)).any(axis=1).sum())

    def get_line_number(self, color: Color) -> int:
        """Return the first line that has `color`."""
        pairs = zip(self.colors, self.line_numbers, strict=True)
        return min(number for candidate, number in pairs if candidate == color)

    def decode_head(self, row_count: int) -> list[list[Color]]:
        """Return the first `row_count` colorings."""
        rows = self.codes[:row_count, : self.site_count].tolist()
        return [[self.colors[code] for code in row] for row in rows]

    def drop_rows_equal_to(self, coloring: list[Color]) -> CodedRows:
        if not set(coloring).issubset(self.colors):
            return self
        is_equal = np.ones(len(self), bool)
        for column, color in enumerate(coloring):
            is_equal &= self._match_color(color, column)
        if not is_equal.any():
            return self
        codes = self.codes[~is_equal]
        is_used = np.zeros(len(self.colors), bool)
        is_used[codes] = True
        used_codes = np.flatnonzero(is_used).tolist()
        return replace(
            self,
            codes=(is_used.cumsum() - 1).astype(codes.dtype)[codes],
            colors=[self.colors[code] for code in used_codes],
            line_numbers=[self.line_numbers[code] for code in used_codes],
        )

    def replace_colors(self, replacements: Mapping[Color, Color]) -> CodedRows:
        """Return the rows with `replacements` applied to the sites, and not to the captions."""
        colors = [replacements.get(color, color) for color in self.colors]
        if not self.has_captions:
            return replace(self, colors=colors)
        codes = self.codes.copy()
        codes[:, -1] += len(colors)
        return CodedRows(codes, colors + self.colors, self.line_numbers * 2, self.site_count)

    def _match_color(self, color: Color, columns: int | slice) -> Array:
        is_color = np.array([candidate == color for candidate in self.colors], bool)
        matches: Array = is_color[self.codes[:, columns]]
        return matches
