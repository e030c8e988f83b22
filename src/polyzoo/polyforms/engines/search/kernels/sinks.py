# cython: infer_types=True
"""The sinks, which turn each shape of a search into a line, an array row or a count."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.string import memcpy
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.polyforms.engines.search.kernels.key_digits import (
    CHUNK_BYTES,
    encode_digit,
    encode_digits,
    load_chunk,
    store_chunk,
)
from cython.cimports.polyzoo.polyforms.engines.search.kernels.sinks import (
    MAX_BATCH_POSITIONS,
    SUFFIX_CELLS,
    UNIT_WORK_BUDGET,
    HistogramEntry,
    PathSuffix,
    ShapeInfo,
    get_suffix_position,
)
from cython.cimports.polyzoo.shapes.kernels.animal import Animal
from cython.cimports.polyzoo.shapes.kernels.digits import DIGIT_BITS

if TYPE_CHECKING:
    from polyzoo.polyforms.engines.search.options import SearchOptions


class Sink(Arena):
    """The base class of the sinks. One instance serves all units of a search."""

    def add_shape(self, animal: Animal, shape_info: pointer[ShapeInfo]) -> cython.int:
        """Consume the shape `animal`, and return its cost in units of the budget."""
        with cython.gil:
            raise NotImplementedError

    def add_suffixes(
        self, animal: Animal, size: cython.int, suffixes: pointer[PathSuffix], count: cython.int
    ) -> cython.int:
        """Consume `count` shapes, each the first `size` cells of `animal` plus a suffix.

        Called only if `accepts_suffixes`. The shapes have no property codes, and are asymmetric
        unless the sink sets `ignores_symmetry`.
        """
        with cython.gil:
            raise NotImplementedError

    def drain(self) -> Any:
        """Return and clear the output accumulated since the last call."""
        raise NotImplementedError


class ByteSink(Sink):
    """A sink that writes at most `max_shape_bytes` bytes per shape to a buffer.

    Each byte costs 1 of the budget, so a unit ends before the buffer can overflow.
    """

    def __init__(self, max_shape_bytes: cython.size_t) -> None:
        self.max_shape_bytes = max_shape_bytes
        self.buffer = cast(cython.p_char, self.allocate(UNIT_WORK_BUDGET + max_shape_bytes, 1))

    def drain(self) -> bytes:
        data: bytes = self.buffer[: self.used_bytes]
        self.used_bytes = 0
        return data


class KeyLineSink(ByteSink):
    """Writes one key per line.

    A key has one bit per position of the shape's path, five per digit, the lowest first:

        position   0 1 2 3 4   5 6 7 8 9
        filled     1 0 1 1 1   0 0 0 0 1      the path 0, 2, 3, 4, 9
        digit      29 = "t"    16 = "g"       square_tg

    Consecutive shapes share all but their last cells, so the digit values are cached for each size.
    A line is a cached prefix with a few more bits set, encoded one chunk at a time.
    """

    def __init__(self, options: "SearchOptions") -> None:
        shape_filter = options.shape_filter
        native, prefix = shape_filter.lattice.native, f"{shape_filter.lattice.name}_".encode()
        positions: cython.int = native.sites + shape_filter.max_size * native.degree
        self.prefix_length = len(prefix)
        self.prefix = cast(cython.p_char, self.allocate(_round_up_to_chunks(len(prefix)), 1))
        memcpy(self.prefix, cast(cython.p_char, prefix), len(prefix))
        self.stride = _round_up_to_chunks(positions // DIGIT_BITS + 1)
        self.keys = cast(cython.p_char, self.allocate(shape_filter.max_size + 1, self.stride))
        ByteSink.__init__(self, len(prefix) + self.stride + 1)
        self.accepts_suffixes = self.ignores_symmetry = positions < MAX_BATCH_POSITIONS
        if self.accepts_suffixes:
            self.single_bits = cast(cython.p_char, self.allocate(positions, self.stride))
            for position in range(positions):
                _set_bit(self.single_bits + position * self.stride, position)

    def add_shape(self, animal: Animal, shape_info: pointer[ShapeInfo]) -> cython.int:
        size = animal.size - 1
        self._update_keys(animal, size)
        key, line = self.keys + size * self.stride, self.buffer + self.used_bytes
        last: cython.uint = animal.path[size]
        last_digit = last // DIGIT_BITS  # the last cell is in the last digit
        _copy_chunks(line, self.prefix, self.prefix_length)
        digits = line + self.prefix_length
        offset: int64_t = 0
        while offset <= last_digit:
            store_chunk(digits + offset, encode_digits(load_chunk(key + offset)))
            offset += CHUNK_BYTES
        digits[last_digit] = encode_digit(key[last_digit] | (1 << (last % DIGIT_BITS)))
        digits[last_digit + 1] = ord("\n")
        length = self.prefix_length + last_digit + 2
        self.used_bytes += length
        return length

    def add_suffixes(
        self, animal: Animal, size: cython.int, suffixes: pointer[PathSuffix], count: cython.int
    ) -> cython.int:
        self._update_keys(animal, size)
        stride, single_bits, key = self.stride, self.single_bits, self.keys + size * self.stride
        prefix, prefix_length = self.prefix, self.prefix_length
        start = line = self.buffer + self.used_bytes
        for i in range(count):
            suffix = suffixes[i]
            last_digit: int64_t = get_suffix_position(suffix, SUFFIX_CELLS - 1) // DIGIT_BITS
            _copy_chunks(line, prefix, prefix_length)
            digits = line + prefix_length
            offset: int64_t = 0
            while offset <= last_digit:
                chunk = load_chunk(key + offset)
                for k in range(SUFFIX_CELLS):
                    chunk |= load_chunk(
                        single_bits + get_suffix_position(suffix, k) * stride + offset
                    )
                store_chunk(digits + offset, encode_digits(chunk))
                offset += CHUNK_BYTES
            digits[last_digit + 1] = ord("\n")
            line = digits + last_digit + 2
        self.used_bytes += line - start
        return line - start

    def _update_keys(self, animal: Animal, size: cython.int) -> cython.void:
        """Recompute the cached keys of up to `size` cells, from the first changed cell on."""
        for i in range(animal.sink_valid_size, size):
            key = self.keys + (i + 1) * self.stride
            _copy_chunks(key, key - self.stride, self.stride)
            _set_bit(key, animal.path[i])
        animal.sink_valid_size = size


@cython.cfunc
def _round_up_to_chunks(length: int64_t) -> int64_t:
    return (length + CHUNK_BYTES - 1) // CHUNK_BYTES * CHUNK_BYTES


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _set_bit(key: cython.p_char, position: cython.uint) -> cython.void:
    key[position // DIGIT_BITS] |= 1 << (position % DIGIT_BITS)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _copy_chunks(target: cython.p_char, source: cython.p_char, length: int64_t) -> cython.void:
    """Copy whole chunks, at least one. Fixed-length copies need no call to memcpy."""
    store_chunk(target, load_chunk(source))
    offset: int64_t = CHUNK_BYTES
    while offset < length:
        store_chunk(target + offset, load_chunk(source + offset))
        offset += CHUNK_BYTES


class CellArraySink(ByteSink):
    """Writes each shape's coordinates as 32-bit integers, translated to a minimum offset of 0."""

    def __init__(self, options: "SearchOptions") -> None:
        shape_filter = options.shape_filter
        ByteSink.__init__(
            self, shape_filter.max_size * shape_filter.lattice.width * sizeof(cython.int)
        )

    def add_shape(self, animal: Animal, shape_info: pointer[ShapeInfo]) -> cython.int:
        rows = cast(cython.p_int, self.buffer + self.used_bytes)
        cells = animal.cells
        size = animal.size
        width: cython.int = animal.native.dimension
        if animal.native.sites > 1:
            width += 1
            for i in range(size):
                rows[i * width + width - 1] = cells[i].point.site
        for axis in range(animal.native.dimension):
            min_offset: cython.int = 0
            for i in range(size):
                min_offset = min(min_offset, cells[i].point.offset[axis])
            for i in range(size):
                rows[i * width + axis] = cells[i].point.offset[axis] - min_offset
        length: cython.int = size * width * sizeof(cython.int)
        self.used_bytes += length
        return length


SLOT_BITS = cython.declare(cython.int, 12)
SLOT_COUNT = cython.declare(cython.int, 1 << SLOT_BITS)
# 2^64 / golden ratio (Fibonacci hashing): the top bits of a product depend on all input bits.
HASH_MULTIPLIER = cython.declare(uint64_t, 0x9E3779B97F4A7C15)


class HistogramSink(Sink):
    """Counts the shapes by size and `ShapeInfo`, in a hash table with linear probing."""

    def __init__(self, options: "SearchOptions") -> None:
        self.accepts_suffixes = True
        self.code_count = len(options.by)
        self.entries = cast(
            pointer[HistogramEntry], self.allocate(SLOT_COUNT, sizeof(HistogramEntry))
        )
        codes = cast(pointer[int64_t], self.allocate(SLOT_COUNT * self.code_count, sizeof(int64_t)))
        for slot in range(SLOT_COUNT):
            self.entries[slot].shape_info.codes = codes + slot * self.code_count

    def add_shape(self, animal: Animal, shape_info: pointer[ShapeInfo]) -> cython.int:
        return self._increment_count(animal.size, shape_info, 1)

    def add_suffixes(
        self, animal: Animal, size: cython.int, suffixes: pointer[PathSuffix], count: cython.int
    ) -> cython.int:
        shape_info = ShapeInfo(stabilizer_order=1, has_reflection=False, codes=cython.NULL)
        return self._increment_count(size + SUFFIX_CELLS, cython.address(shape_info), count)

    def _increment_count(
        self, size: cython.int, shape_info: pointer[ShapeInfo], count: cython.int
    ) -> cython.int:
        hash_value: uint64_t = ((size << 16) + shape_info.stabilizer_order) * HASH_MULTIPLIER
        for index in range(self.code_count):
            hash_value = (hash_value ^ cast(uint64_t, shape_info.codes[index])) * HASH_MULTIPLIER
        slot: cython.int = hash_value >> (64 - SLOT_BITS)
        while self.entries[slot].count:
            if self._has_key(self.entries + slot, size, shape_info):
                self.entries[slot].count += count
                return 0
            slot = (slot + 1) % SLOT_COUNT
        entry = self.entries + slot
        entry.count, entry.size = count, size
        entry.shape_info.stabilizer_order = shape_info.stabilizer_order
        entry.shape_info.has_reflection = shape_info.has_reflection
        for index in range(self.code_count):
            entry.shape_info.codes[index] = shape_info.codes[index]
        self.entry_count += 1
        # The hash table never grows. Once it is half full the unit ends, and it is drained.
        return UNIT_WORK_BUDGET if 2 * self.entry_count >= SLOT_COUNT else 0

    def _has_key(
        self, entry: pointer[HistogramEntry], size: cython.int, shape_info: pointer[ShapeInfo]
    ) -> cython.bint:
        for index in range(self.code_count):
            if entry.shape_info.codes[index] != shape_info.codes[index]:
                return False
        same_order: cython.bint = entry.shape_info.stabilizer_order == shape_info.stabilizer_order
        return (
            entry.size == size
            and same_order
            and entry.shape_info.has_reflection == shape_info.has_reflection
        )

    def drain(self) -> Counter[tuple[int, ...]]:
        """Return counts by (size, order, has_reflection, *codes). Checkpoints store these keys."""
        histogram: Counter[tuple[int, ...]] = Counter()
        for slot in range(SLOT_COUNT):
            entry = self.entries + slot
            if entry.count:
                shape_info = entry.shape_info
                # A key has one code even if `by` is empty.
                codes = [shape_info.codes[index] for index in range(self.code_count)] or [0]
                histogram[
                    (
                        entry.size,
                        shape_info.stabilizer_order,
                        int(shape_info.has_reflection),
                        *codes,
                    )
                ] = entry.count
                entry.count = 0
        self.entry_count = 0
        return histogram
