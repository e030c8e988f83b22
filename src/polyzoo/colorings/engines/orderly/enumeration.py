"""Runs the orderly generator as a task, whose work units are ranges of its search.

The generator (kernels/orderly.py) visits *paths* in lexicographic order. A work unit runs it over a
range of paths until the range ends, or its output or work budget is spent. The unit then splits the
remainder into a few shorter ranges, which other workers can run. Concatenating the results in order
yields the same enumeration wherever the splits fall.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from polyzoo.colorings.engines.orderly import recoloring
from polyzoo.colorings.engines.orderly.kernels.lines import format_named_rows, format_numbered_rows
from polyzoo.errors import LimitError
from polyzoo.execution import Part
from polyzoo.execution.parts import SUBTREES_PER_PART
from polyzoo.groups.kernels.permutation_group import PermutationGroup
from polyzoo.native import import_fastest_build

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from polyzoo.colorings.engines.orderly.kernels.constraints import ColoringConstraintChecker


MAX_COLORS = 1_000_000_000
# A work unit ends at this much output, or at this much work, measured in mask comparisons.
BATCH_BYTES = 1 << 21
UNIT_WORK_BUDGET = 1 << 29
# A work unit splits the remainder of its range at no more than this many points.
SPLIT_POINT_LIMIT = 6
MULTIPLICITY_BYTES = 8
INT64_MAX = (1 << 63) - 1


def _raise_trim_threshold() -> None:
    """Make the allocator retain the memory of freed batches for reuse.

    glibc returns free memory to the system above M_TRIM_THRESHOLD, which it sets to twice the
    largest block freed so far. The pages of this block are never touched.
    """
    bytes(4 * BATCH_BYTES)


_raise_trim_threshold()


class ColoringBatch(NamedTuple):
    """Concatenated rows, with `color_bytes` bytes per color, and their 64-bit multiplicities.

    With interchangeable colors, `multiplicity_factors` has a (row count, factor) pair for each run
    of rows. The stored multiplicities must be multiplied by the factor, and may then exceed 64
    bits.
    """

    rows: bytearray
    multiplicities: bytearray
    site_count: int
    color_count: int
    color_bytes: int
    multiplicity_factors: Sequence[tuple[int, int]] = ()

    @property
    def size(self) -> int:
        return len(self.multiplicities) // MULTIPLICITY_BYTES

    def compute_exact_multiplicities(self) -> list[int]:
        stored = memoryview(self.multiplicities).cast("q")
        if not self.multiplicity_factors:
            return stored.tolist()
        factors = (factor for length, factor in self.multiplicity_factors for _ in range(length))
        return [multiplicity * factor for multiplicity, factor in zip(stored, factors, strict=True)]

    def to_arrays(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return a 2-D array of the rows, and an array of their multiplicities."""
        import numpy as np

        rows = np.frombuffer(self.rows, f"u{self.color_bytes}").reshape(-1, self.site_count)
        multiplicities = np.frombuffer(self.multiplicities, np.int64)
        if not self.multiplicity_factors:
            return rows, multiplicities
        lengths, factors = zip(*self.multiplicity_factors, strict=True)
        if max(factors) * int(multiplicities.max(initial=1)) > INT64_MAX:
            return rows, np.array(self.compute_exact_multiplicities(), object)
        return rows, multiplicities * np.repeat(np.array(factors, np.int64), lengths)

    def format_text(
        self, with_multiplicity: bool, separator: str = " ", cells: Sequence[str] = ()
    ) -> bytearray:
        """Return a line for each row, with `cells[color - 1]` for each color, or else its number.

        `separator` is one character: a space, a comma or a tab.
        """
        if with_multiplicity and self.multiplicity_factors:
            row_lines = self.format_text(False, separator, cells).splitlines()
            suffixes = (
                f"{separator}{multiplicity}\n".encode()
                for multiplicity in self.compute_exact_multiplicities()
            )
            return bytearray().join(
                line + suffix for line, suffix in zip(row_lines, suffixes, strict=True)
            )
        buffers = self.rows, self.multiplicities, self.site_count
        if not cells:
            return format_numbered_rows(
                *buffers, self.color_count, with_multiplicity, ord(separator)
            )
        names = [f"{cell}{separator}".encode() for cell in cells]
        return format_named_rows(*buffers, names, with_multiplicity, ord(separator))


class PathRange(NamedTuple):
    """The state of a work unit: the half-open range of paths from `start` to an end.

    The end is the first path whose entry at `end_index` has reached `end_value`, or that differs
    from `start` before that index.
    """

    start: tuple[int, ...]
    end_index: int
    end_value: int


@dataclass(frozen=True)
class ColoringEnumerationTask[Result]:
    """Enumerates one coloring per class, for one `content` or, if that is None, for all.

    The result of a work unit is `process_batch(batch)`, so that the workers also do that
    processing. The reported work is the row count; the budget is in mask comparisons.
    """

    group: PermutationGroup
    color_count: int
    content: tuple[int, ...] | None
    process_batch: Callable[[ColoringBatch], Result]
    part: Part

    @cached_property
    def name(self) -> str:
        return (
            f"listing group={self.group.compute_fingerprint()} colors={self.color_count}"
            f" content={self.content} part={self.part}"
        )

    def run_unit(self, state: Sequence[Any] | None) -> tuple[Result, list[PathRange], int]:
        path_range = (
            self._get_full_range() if state is None else PathRange(tuple(state[0]), *state[1:])
        )
        if self._can_recolor(path_range):
            target_bytes = max(1, BATCH_BYTES // 8)  # a smaller batch, since this runs in Python
            (rows, multiplicities), word = recoloring.enumerate_contents(
                path_range.start, self.color_count, self._enumerate_content, target_bytes
            )
            remaining_ranges = [] if word is None else [path_range._replace(start=word)]
        else:
            generator = self._create_generator()
            generator.start(*path_range)
            row_bytes = self.group.sites * self._color_bytes + MULTIPLICITY_BYTES
            max_rows = max(1, BATCH_BYTES // row_bytes)
            rows, multiplicities = generator.generate(max_rows, UNIT_WORK_BUDGET)
            remaining_ranges = (
                [] if generator.is_finished else self._split_remainder(path_range, generator)
            )
        batch = ColoringBatch(
            rows, multiplicities, self.group.sites, self.color_count, self._color_bytes
        )
        return self.process_batch(batch), remaining_ranges, batch.size

    def is_valid_state(self, state: Any) -> bool:
        start, end_index, end_value = state
        site_count, full_range = self.group.sites, self._get_full_range()
        if any(type(value) is not int for value in (*start, end_index, end_value)):
            return False
        word = tuple(start[:site_count])
        if len(word) < site_count or list(word) != sorted(word):
            return False
        if not 1 <= word[0] <= word[-1] <= self.color_count:
            return False
        if self.content and word != full_range.start:
            return False
        if not all(0 <= site <= site_count for site in start[site_count:]):
            return False
        if not full_range.end_index <= end_index <= len(start):
            return False
        if not 0 <= end_value <= self._get_entry_bound(end_index):
            return False
        return bool(self._create_generator().start(start, end_index, end_value))

    @property
    def _color_bytes(self) -> int:
        """The size of the smallest unsigned type that holds every color."""
        return next(size for size in (1, 2, 4) if self.color_count < 256**size)

    def _create_generator(self, checker: ColoringConstraintChecker | None = None) -> Any:
        kernel = import_fastest_build("polyzoo.colorings.engines.orderly.kernels.orderly")
        return kernel.OrderlyGenerator(
            self.group,
            self.color_count,
            self._color_bytes,
            self.part.index,
            self.part.count,
            self._get_split_depth(),
            checker,
        )

    def _can_recolor(self, path_range: PathRange) -> bool:
        """Return whether `path_range` is all contents from one onward, and recoloring is faster."""
        if self.content is not None or self.part.count > 1:
            return False
        open_range = PathRange(path_range.start[: self.group.sites], 0, self.color_count + 1)
        return path_range == open_range and recoloring.should_recolor(self.group, self.color_count)

    def _enumerate_content(self, content: tuple[int, ...]) -> recoloring.RowBuffers:
        """Return all representatives of `content`, which must have few."""
        task = replace(self, content=content)
        generator = task._create_generator()
        generator.start(*task._get_full_range())
        rows, multiplicities = bytearray(), bytearray()
        while not generator.is_finished:
            new_rows, new_multiplicities = generator.generate(
                recoloring.MAX_CLASSES_PER_CONTENT, UNIT_WORK_BUDGET
            )
            rows += new_rows
            multiplicities += new_multiplicities
        return rows, multiplicities

    def _get_full_range(self) -> PathRange:
        site_count = self.group.sites
        if self.content is None:
            # From the content with only color 1, until the first entry exceeds the last color.
            return PathRange((1,) * site_count, 0, self.color_count + 1)
        word = tuple(color for color, count in enumerate(self.content, 1) for _ in range(count))
        # The content is fixed, and the site of level 0 ranges over all sites.
        return PathRange(word, site_count, site_count)

    def _get_entry_bound(self, index: int) -> int:
        """Return the exclusive upper bound of a path's entry at `index`, a color or a site."""
        return self.color_count + 1 if index < self.group.sites else self.group.sites

    def _get_split_depth(self) -> int:
        """Return the first depth at which the search has enough subtrees to distribute to parts.

        Different versions may run the parts of one job, so this result must not change.
        """
        site_count, min_subtree_count = self.group.sites, SUBTREES_PER_PART * self.part.count
        if self._has_many_contents(min_subtree_count):
            return 0
        for depth in range(1, site_count):
            # An orbit of sets of `depth` sites has at most `group.order` members.
            if math.comb(site_count, depth) >= min_subtree_count * self.group.order:
                return depth
        return site_count // 2 + 1

    def _has_many_contents(self, min_subtree_count: int) -> bool:
        if self.content is not None:
            return False
        # There are comb(sites + colors - 1, sites) contents. The cap of 32 keeps this fast, and
        # still yields a number far above `min_subtree_count`.
        site_count = self.group.sites
        subset_size = min(site_count, self.color_count - 1, 32)
        return math.comb(site_count + self.color_count - 1, subset_size) >= min_subtree_count

    def _split_remainder(self, path_range: PathRange, generator: Any) -> list[PathRange]:
        """Return consecutive ranges that cover `path_range` from the generator's position."""
        position = tuple(generator.get_path())
        ranges, start = [], position
        split_points = self._iter_split_points(path_range, position, generator)
        for index, value in islice(split_points, SPLIT_POINT_LIMIT):
            ranges.append(PathRange(start, index, value))
            # The next range starts at the first path with `value` at `index`. A content word
            # ascends, so the first such word repeats `value` to its end.
            repeats = max(1, self.group.sites - index)
            start = position[:index] + (value,) * repeats
        return [*ranges, path_range._replace(start=start)]

    def _iter_split_points(
        self, path_range: PathRange, position: tuple[int, ...], generator: Any
    ) -> Iterator[tuple[int, int]]:
        """Yield (index, value) points at which to split the remaining range, nearest first.

        The progress of this unit is the best estimate for the next one. The first points are
        therefore in the earliest entry that it changed, spaced by the amount of that change. They
        are followed by every value of the preceding entries.
        """
        changed_index = generator.changed_index
        # If no entry changed, skip the last one, which is not a site once the coloring is complete.
        deepest = changed_index if changed_index < len(position) else len(position) - 2
        for index in range(deepest, path_range.end_index - 1, -1):
            end = (
                path_range.end_value
                if index == path_range.end_index
                else self._get_entry_bound(index)
            )
            stride = position[index] - generator.changed_from if index == changed_index else 1
            for value in range(position[index] + stride, end, stride):
                yield index, value


def create_unconstrained_task[Result](
    group: PermutationGroup,
    color_count: int,
    content: Sequence[int] | None,
    process_batch: Callable[[ColoringBatch], Result],
    part: Part,
) -> ColoringEnumerationTask[Result]:
    """Return the task that enumerates `part` of one `content` or, if that is None, of all."""
    validate_color_count(color_count)
    return ColoringEnumerationTask(
        group, color_count, None if content is None else tuple(content), process_batch, part
    )


def validate_color_count(color_count: int) -> None:
    if color_count > MAX_COLORS:
        raise LimitError(f"a listing may have at most {MAX_COLORS:,} colors, got {color_count:,}")
