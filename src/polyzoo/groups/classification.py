"""Partitions an array of colorings into equivalence classes under a permutation group.

Method. Duplicate rows are merged first, so that each distinct row is canonicalized once
(kernels/canonical.py). Equal representatives are then merged.

Cost. One hash lookup per row, and at most O(sites * order) per distinct row.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from polyzoo.classes import Classes
from polyzoo.errors import LimitError
from polyzoo.execution import Runner, create_initial_units
from polyzoo.execution.estimation import RowCountEstimator
from polyzoo.groups import Permutation
from polyzoo.groups.kernels.permutation_group import PermutationGroup
from polyzoo.groups.kernels.rowset import RowSet, remap_and_count
from polyzoo.groups.rows import Array
from polyzoo.native import import_fastest_build

# Labels are 32-bit integers, since their memory traffic is a large part of the cost.
MAX_ROWS = (1 << 31) - 1
# Arrays are processed in blocks of about this many entries, which fit in the cache.
BLOCK_ENTRIES = 1 << 18
# The approximate bound on rows * sites * symmetries in one work unit.
UNIT_WORK_BUDGET = 1 << 27
# Non-negative integer colors below this limit are used directly as indices.
DIRECT_INDEX_LIMIT = 1 << 16
BYTE_VALUE_COUNT = 256


def classify_rows(group: PermutationGroup, rows: Array, runner: Runner) -> Classes[Array, Array]:
    """Return the equivalence classes of `rows`, in order of first occurrence."""
    if len(rows) > MAX_ROWS:
        raise LimitError(
            f"at most {MAX_ROWS:,} colorings can be classified at once, got {len(rows):,}"
        )
    distinct_rows, labels = _deduplicate_rows(rows)
    with runner.monitor_progress("classifying", lambda: RowCountEstimator(len(distinct_rows))):
        blocks = list(runner.run_ordered(create_initial_units(_iter_tasks(group, distinct_rows))))
    # The empty block determines the shape of the result if there are no rows.
    canonical_rows = np.concatenate([distinct_rows[:0], *blocks], dtype=rows.dtype)
    representatives, class_indices = _deduplicate_rows(canonical_rows)
    counts = np.zeros(len(representatives), np.int64)
    remap_and_count(labels, class_indices, counts)
    return Classes(representatives, labels, counts)


def find_symmetry_between(group: PermutationGroup, pair: Array) -> Permutation | None:
    """Return a symmetry that maps `pair[0]` to `pair[1]`, or None if there is none.

    It maps the first row to its representative, and that back to the second row.
    """
    codes, palette = _encode_as_indices(pair)
    canonicalizer = _create_canonicalizer(group, palette)
    from_first, from_second = (
        np.array(group.get_permutation(canonicalizer.find_canonicalizing_symmetry(row)))
        for row in codes
    )
    to_second = from_second.argsort()  # the inverse permutation
    images = to_second[from_first]
    # `images` maps one row to the other if and only if their representatives are equal.
    return tuple(images.tolist()) if np.array_equal(codes[1, images], codes[0]) else None


@dataclass(frozen=True, eq=False)
class RowCanonicalizationTask:
    """Canonicalizes a block of rows in one work unit. Work is measured in rows.

    The task is pickled with each unit that is sent to a cluster, so it holds only its own block.
    """

    group: PermutationGroup
    rows: Array
    first_row: int

    @property
    def name(self) -> str:
        return f"classifying from row {self.first_row}"

    def run_unit(self, state: None) -> tuple[Array, list[None], int]:
        codes, palette = _encode_as_indices(self.rows)
        representatives = np.empty_like(codes)
        _create_canonicalizer(self.group, palette).write_representatives(codes, representatives)
        return palette.take(representatives), [], len(self.rows)

    def is_valid_state(self, state: Any) -> bool:
        return state is None


def _iter_tasks(group: PermutationGroup, rows: Array) -> Iterator[RowCanonicalizationTask]:
    rows_per_block = max(1, min(BLOCK_ENTRIES, UNIT_WORK_BUDGET // group.order) // group.sites)
    for start in range(0, len(rows), rows_per_block):
        yield RowCanonicalizationTask(group, rows[start : start + rows_per_block], start)


def _create_canonicalizer(group: PermutationGroup, palette: Array) -> Any:
    return import_fastest_build("polyzoo.groups.kernels.canonical").RowCanonicalizer(
        group, len(palette)
    )


def _encode_as_indices(rows: Array) -> tuple[Array, Array]:
    """Return `rows` as 32-bit indices into a sorted array of colors, and that array."""
    if rows.dtype.kind in "iu" and int(rows.min()) >= 0 and int(rows.max()) < DIRECT_INDEX_LIMIT:
        return rows.astype(np.uint32, order="C"), np.arange(int(rows.max()) + 1).astype(rows.dtype)
    palette, codes = np.unique(rows, return_inverse=True)
    return codes.reshape(rows.shape).astype(np.uint32, order="C"), palette


def _deduplicate_rows(rows: Array) -> tuple[Array, Array]:
    """Return the distinct rows in order of first occurrence, and the index of each row in them."""
    site_count = rows.shape[1]
    indices = np.empty(len(rows), np.int32)
    rows_per_block = max(1, BLOCK_ENTRIES // site_count)
    blocks = [slice(start, start + rows_per_block) for start in range(0, len(rows), rows_per_block)]
    if base := _select_table_base(rows):
        seen, table = RowSet(site_count), np.zeros(base**site_count, np.int32)
        for block in blocks:
            digits = np.ascontiguousarray(rows[block], np.uint8)
            seen.add_rows_by_table(digits, indices[block], base, table)
        distinct_rows = np.frombuffer(seen.to_bytes(), np.uint8).astype(rows.dtype)
    else:
        seen = RowSet(site_count * rows.itemsize)
        for block in blocks:
            seen.add_rows(np.ascontiguousarray(rows[block]).view(np.uint8), indices[block])
        distinct_rows = np.frombuffer(seen.to_bytes(), rows.dtype)
    return distinct_rows.reshape(-1, site_count), indices


def _select_table_base(rows: Array) -> int | None:
    """Return the base for a direct-address table of all possible rows, or None to use hashing.

    The table is faster than hashing. It is used if the colors fit in a byte and it has no more
    entries than there are rows, so that it is no larger than the labels.
    """
    site_count = rows.shape[1]
    if rows.dtype.kind not in "biu" or len(rows) < 2**site_count:
        return None
    base = int(rows.max()) + 1
    if base > BYTE_VALUE_COUNT or base**site_count > len(rows):
        return None
    return None if rows.dtype.kind == "i" and rows.min() < 0 else base
