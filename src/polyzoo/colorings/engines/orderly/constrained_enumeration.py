"""Runs the orderly generator with constraints (kernels/constraints.py), one content at a time.

The state of a work unit is a `PathRange` (enumeration.py). It lies within one content, unless its
`end_index` is 0, which denotes that content and all following ones.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, override

from polyzoo.colorings.contents import Content, ContentEnumerator, compute_histogram
from polyzoo.colorings.engines.burnside.stabilizers import find_minimal_subgroups
from polyzoo.colorings.engines.orderly import enumeration
from polyzoo.colorings.engines.orderly.enumeration import (
    MULTIPLICITY_BYTES,
    ColoringBatch,
    ColoringEnumerationTask,
    PathRange,
)
from polyzoo.colorings.engines.orderly.kernels.constraints import ColoringConstraintChecker
from polyzoo.colorings.spec import ColoringSpec
from polyzoo.errors import LimitError
from polyzoo.execution import Part
from polyzoo.groups import Permutation

MAX_CONSTRAINED_COLORS = 1000
# Starting a content runs in Python, and takes about as long as this much work in the generator.
CONTENT_WORK = 1 << 17


@dataclass(frozen=True)
class ConstrainedEnumerationTask[Result](ColoringEnumerationTask[Result]):
    """Enumerates a spec with site sets, interchangeable colors or filters."""

    spec: ColoringSpec

    @cached_property
    @override
    def name(self) -> str:
        identity = " ".join(f"{key}={value}" for key, value in self.spec.build_identity().items())
        return f"listing {identity} part={self.part}"

    @cached_property
    def _contents(self) -> ContentEnumerator:
        return ContentEnumerator(self.spec)

    @cached_property
    def _subgroups(self) -> list[Permutation] | None:
        """The minimal subgroups to prune with, or None to prune with single symmetries.

        Single symmetries suffice for order 2, and subgroups do not account for color permutations.
        """
        min_order = min(self.spec.allowed_orders or [1])
        if min_order <= 2 or self.spec.interchangeable:
            return None
        return find_minimal_subgroups(self.group, min_order)

    @override
    def run_unit(self, state: Sequence[Any] | None) -> tuple[Result, list[PathRange], int]:
        contents, site_count = self._contents, self.group.sites
        path_range = (
            self._build_open_range(contents.get_first()) if state is None else _parse_range(state)
        )
        is_open_ended = path_range.end_index == 0
        content: Content | None = contents.compute_content(path_range.start[:site_count])
        checker = self._create_checker()
        generator = self._create_generator(checker)
        row_bytes = site_count * self._color_bytes + MULTIPLICITY_BYTES
        max_rows = max(1, enumeration.BATCH_BYTES // row_bytes)
        budget, row_count = enumeration.UNIT_WORK_BUDGET, 0
        rows, multiplicities = bytearray(), bytearray()
        multiplicity_factors: list[tuple[int, int]] = []
        remaining_ranges: list[PathRange] = []
        while content is not None and row_count < max_rows and budget > 0:
            word = contents.build_word(content)
            if is_open_ended:
                path_range = PathRange(word, site_count, site_count)
            histogram = compute_histogram(self.spec, word)
            checker.set_content(*contents.rank_colors(histogram))
            generator.start(*path_range)
            new_rows, new_multiplicities = generator.generate(max_rows - row_count, budget)
            rows = _extend_buffer(rows, new_rows)
            multiplicities = _extend_buffer(multiplicities, new_multiplicities)
            new_row_count = len(new_multiplicities) // MULTIPLICITY_BYTES
            if self.spec.interchangeable:
                multiplicity_factors.append((new_row_count, contents.count_relabelings(histogram)))
            row_count, budget = row_count + new_row_count, budget - generator.work - CONTENT_WORK
            content = contents.get_next(content) if is_open_ended else None
            if not generator.is_finished:
                remaining_ranges = self._split_remainder(path_range, generator)
                break
        if content is not None:
            remaining_ranges.append(self._build_open_range(content))
        batch = ColoringBatch(
            rows,
            multiplicities,
            site_count,
            self.color_count,
            self._color_bytes,
            multiplicity_factors,
        )
        return self.process_batch(batch), remaining_ranges, row_count

    @override
    def is_valid_state(self, state: Any) -> bool:
        start, end_index, end_value = _parse_range(state)
        contents, site_count = self._contents, self.group.sites
        if any(type(value) is not int for value in (*start, end_index, end_value)):
            return False
        word = start[:site_count]
        if len(word) < site_count:
            return False
        if not all(0 <= site <= site_count for site in start[site_count:]):
            return False
        content = contents.compute_content(word)
        if contents.build_word(content) != word or not contents.is_allowed(content):
            return False
        if end_index == 0:
            return len(start) == site_count
        if not site_count <= end_index <= len(start) or not 0 <= end_value <= site_count:
            return False
        checker = self._create_checker()
        checker.set_content(*contents.rank_colors(compute_histogram(self.spec, word)))
        return bool(self._create_generator(checker).start(start, end_index, end_value))

    def _create_checker(self) -> ColoringConstraintChecker:
        return ColoringConstraintChecker(
            self.spec, min(self.group.sites, MAX_CONSTRAINED_COLORS), self._subgroups
        )

    def _build_open_range(self, content: Content) -> PathRange:
        """Return the range of `content` and all following contents."""
        return PathRange(self._contents.build_word(content), 0, 0)

    @override
    def _has_many_contents(self, min_subtree_count: int) -> bool:
        return False  # every part starts every content, and constraints leave many empty


def _parse_range(state: Sequence[Any]) -> PathRange:
    return PathRange(tuple(state[0]), *state[1:])


def _extend_buffer(buffer: bytearray, data: bytearray) -> bytearray:
    """Return `buffer` extended by `data`. Most units have one content, which needs no copy."""
    if not buffer:
        return data
    buffer += data
    return buffer


def create_constrained_task[Result](
    spec: ColoringSpec, process_batch: Callable[[ColoringBatch], Result], part: Part
) -> ColoringEnumerationTask[Result]:
    enumeration.validate_color_count(spec.color_count)
    site_sets = spec.without_unused_colors.sets
    colors = {
        color for site_set in site_sets for color in site_set.colors[: MAX_CONSTRAINED_COLORS + 1]
    }
    if len(colors) > MAX_CONSTRAINED_COLORS:
        raise LimitError(
            "with sets of sites, --interchangeable, --avoid or --where, a listing may have at most"
            f" {MAX_CONSTRAINED_COLORS:,} colors, got {spec.color_count:,}"
        )
    return ConstrainedEnumerationTask(spec.group, spec.color_count, None, process_batch, part, spec)
