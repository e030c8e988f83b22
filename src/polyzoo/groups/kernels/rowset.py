# cython: infer_types=True
"""A hash set of fixed-width byte rows, indexed in insertion order.

Method. Open addressing with linear probing. The rows are stored contiguously, in index order. A
second array of slots, with a load factor of at most 1/2, maps a digest to a row:

    slots   | digest, ordinal 2 |   empty   | digest, ordinal 1 |   empty   |
    rows    | row 0 | row 1 |                     a row's ordinal is its index plus 1

Cost. Adding a row takes O(width) time and, on average, slightly more than one cache miss. Each
distinct row takes `width` bytes and two to four slots.
"""

from typing import Any

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t, uint64_t
from cython.cimports.libc.stdlib import calloc, free, realloc
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.polyzoo.groups.kernels.rowset import (
    PREFETCH_DISTANCE,
    TABLE_BATCH_ROWS,
    Slot,
    prefetch,
)


class RowSet:
    """A set of rows of `width` bytes. The `rows` pointer is invalidated when the set grows."""

    def __init__(self, width: cython.size_t) -> None:
        self.width, self.size = width, 0
        self._grow()

    def add(self, row: cython.p_const_uchar) -> int64_t:
        """Add `row` if it is absent, and return its index. A new row gets the next index."""
        return self._add_hashed(row, _hash_row(row, self.width))

    def add_rows(self, rows: Any, row_indices: Any) -> None:
        """Add the rows of the 2-D byte array `rows`, and store their indices in `row_indices`."""
        source = cython.declare(cython.const[uint8_t][:, ::1], rows)
        target = cython.declare(int32_t[::1], row_indices)
        digests = cython.declare(uint64_t[PREFETCH_DISTANCE])
        count: cython.size_t = source.shape[0]
        with cython.nogil:
            # Hash rows in advance, so that each slot is in the cache when it is needed.
            for i in range(count + PREFETCH_DISTANCE):
                if i >= PREFETCH_DISTANCE:
                    target[i - PREFETCH_DISTANCE] = self._add_hashed(
                        address(source[i - PREFETCH_DISTANCE, 0]), digests[i % PREFETCH_DISTANCE]
                    )
                if i < count:
                    digests[i % PREFETCH_DISTANCE] = _hash_row(address(source[i, 0]), self.width)
                    prefetch(
                        self.slots + _wrap_index(digests[i % PREFETCH_DISTANCE], self.slot_count)
                    )

    def add_rows_by_table(
        self, rows: Any, row_indices: Any, base: cython.size_t, table: Any
    ) -> None:
        """As `add_rows`, for bytes below `base`, with a direct-address `table` as a cache.

        A row, read as an integer in base `base`, is an index into `table`. The entry is the row's
        ordinal, or 0 if the row has not occurred. A repeated row is therefore seldom hashed.
        """
        source = cython.declare(cython.const[uint8_t][:, ::1], rows)
        target = cython.declare(int32_t[::1], row_indices)
        ordinals = cython.declare(int32_t[::1], table)
        table_indices = cython.declare(cython.size_t[TABLE_BATCH_ROWS])
        width = self.width
        count: cython.size_t = source.shape[0]
        with cython.nogil:
            # Several rows share the loop over the digits, whose overhead exceeds the arithmetic.
            for batch in range(count // TABLE_BATCH_ROWS):
                first = batch * TABLE_BATCH_ROWS
                digits = address(source[first, 0])
                for i in range(TABLE_BATCH_ROWS):
                    table_indices[i] = 0
                for column in range(width):
                    for i in range(TABLE_BATCH_ROWS):
                        table_indices[i] = table_indices[i] * base + digits[i * width + column]
                for i in range(TABLE_BATCH_ROWS):
                    if not ordinals[table_indices[i]]:
                        ordinals[table_indices[i]] = self.add(digits + i * width) + 1
                    target[first + i] = ordinals[table_indices[i]] - 1
            for trailing_row in range(count - count % TABLE_BATCH_ROWS, count):
                target[trailing_row] = self.add(address(source[trailing_row, 0]))

    def to_bytes(self) -> bytearray:
        """Return all rows, concatenated."""
        return cast(cython.p_char, self.rows)[: self.size * self.width]

    def _add_hashed(self, row: cython.p_const_uchar, digest: uint64_t) -> int64_t:
        slot = self._find_slot(row, digest)
        if slot.ordinal:
            return slot.ordinal - 1
        memcpy(self.rows + self.size * self.width, row, self.width)
        self.size += 1
        slot.digest, slot.ordinal = digest, self.size
        if cast(cython.size_t, 2 * self.size) == self.slot_count:
            self._grow()
        return self.size - 1

    def _find_slot(self, row: cython.p_const_uchar, digest: uint64_t) -> pointer[Slot]:
        """Return the slot that holds `row`, or else the empty slot at which to insert it."""
        index: cython.size_t = _wrap_index(digest, self.slot_count)
        while self.slots[index].ordinal:
            # Rows of up to 8 bytes have distinct digests, which saves a second cache miss.
            if self.slots[index].digest == digest and (
                self.width <= 8
                or not memcmp(
                    row, self.rows + (self.slots[index].ordinal - 1) * self.width, self.width
                )
            ):
                break
            index = _wrap_index(index + 1, self.slot_count)
        return self.slots + index

    def _grow(self) -> cython.int:
        """Double both arrays. The slots store the digests, so no row is hashed again."""
        capacity: cython.size_t = 2 * self.slot_count if self.slot_count else 16
        rows = cast(pointer[uint8_t], realloc(self.rows, capacity // 2 * self.width))
        if rows:
            self.rows = rows
        slots = cast(pointer[Slot], calloc(capacity, sizeof(Slot)) if rows else cython.NULL)
        if not slots:
            with cython.gil:
                raise MemoryError
        for old_index in range(self.slot_count):
            if self.slots[old_index].ordinal:
                index: cython.size_t = _wrap_index(self.slots[old_index].digest, capacity)
                while slots[index].ordinal:
                    index = _wrap_index(index + 1, capacity)
                slots[index] = self.slots[old_index]
        free(self.slots)
        self.slots, self.slot_count = slots, capacity
        return 0

    def __dealloc__(self) -> None:
        free(self.rows)
        free(self.slots)


def remap_and_count(indices: Any, mapping: Any, counts: Any) -> None:
    """Replace each `i` in `indices` by `mapping[i]`, and count the results, in one pass."""
    target = cython.declare(int32_t[::1], indices)
    replacement = cython.declare(int32_t[::1], mapping)
    histogram = cython.declare(int64_t[::1], counts)
    with cython.nogil:
        for i in range(target.shape[0]):
            target[i] = replacement[target[i]]
            histogram[target[i]] += 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _wrap_index(index: uint64_t, slot_count: cython.size_t) -> cython.size_t:
    """Return `index` modulo `slot_count`, which is a power of 2."""
    return index & (slot_count - 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _hash_row(row: cython.p_const_uchar, width: cython.size_t) -> uint64_t:
    """Return a hash of `row`. It is injective on rows of equal `width` <= 8.

    Full words are loaded, so the last word may overlap the previous one.
    """
    if width < 4:
        # The first, middle and last bytes cover the row.
        return _mix_bits(row[0] | (row[width // 2] << 8) | (row[width - 1] << 16))
    if width < 8:
        return _mix_bits((_load_word(row, 4) << 32) ^ _load_word(row + width - 4, 4))
    digest: uint64_t = 0
    for i in range((width - 1) // 8):
        digest = _mix_bits(digest ^ _load_word(row + 8 * i, 8))
    return _mix_bits(digest ^ _load_word(row + width - 8, 8))


def _mix_bits(word: uint64_t) -> uint64_t:
    """Return a bijective mix of `word`, in which the low bits depend on all input bits."""
    # Multiplication by an odd constant propagates low bits upward, and the XOR-shifts propagate
    # high bits downward. Both are invertible.
    multiplier: uint64_t = 0x1E3779B97F4A7C15
    word = (word ^ (word >> 32)) * multiplier
    return word ^ (word >> 32)


def _load_word(start: cython.p_const_uchar, width: cython.size_t) -> uint64_t:
    """Load `width` <= 8 bytes as an integer, from an address that need not be aligned."""
    word: uint64_t = 0
    memcpy(address(word), start, width)
    return word
