"""Buffered input lines, shared by a Python parser and a kernel that parses whole blocks.

A format's Python parser handles every unusual or invalid line. After each shape it calls
`read_fast_batches`, which consumes the following lines for as long as the kernel accepts them. If
the lines are not a `BufferedLines`, the Python parser handles all of them. The tests compare the
two paths.
"""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, cast, override

from polyzoo.errors import InputError, LimitError
from polyzoo.files import MAX_LINE_LENGTH, NOT_UTF8_MESSAGE
from polyzoo.formats.tables import Line
from polyzoo.lattices import Lattice
from polyzoo.shapes.batches import ShapeBatch

BLOCK_BYTES = 8192  # larger blocks are no faster

# Returns the digits of one shape per line, from an index up to the first line that it rejects.
type BlockParser = Callable[[list[str], int], list[str]]


class BufferedLines(Iterator[Line]):
    """Numbered lines like those of `polyzoo.files`, but read in blocks."""

    def __init__(self, stream: BinaryIO) -> None:
        self._blocks = _read_blocks(cast(io.BufferedReader, stream))
        self._block: list[str] = []
        self._index = 0  # of the next line in the block
        self._line_number = 0  # of the last line returned
        self._pushed_back: Iterator[Line] | None = None

    @override
    def __next__(self) -> Line:
        if self._pushed_back is not None:
            # The pushed-back iterator ends by reading from `self`, so it is unset during the call.
            # It is retained until it has caught up with the last line returned.
            lines, self._pushed_back = self._pushed_back, None
            line = next(lines)
            if line[0] < self._line_number:
                self._pushed_back = lines
            return line
        if not self._fill_buffer():
            raise StopIteration
        self._index += 1
        self._line_number += 1
        return self._line_number, self._block[self._index - 1]

    def push_back(self, lines: Iterator[Line]) -> None:
        """Continue with `lines`: some lines already consumed, followed by all remaining ones."""
        self._pushed_back = lines

    def read_batches(self, lattice: Lattice, parse_block: BlockParser) -> Iterator[ShapeBatch]:
        """Yield batches for as long as `parse_block` accepts the next line."""
        while self._pushed_back is None and self._fill_buffer():
            digits = parse_block(self._block, self._index)
            if not digits:
                return
            self._index += len(digits)
            self._line_number += len(digits)
            yield ShapeBatch(lattice, digits)

    def _fill_buffer(self) -> bool:
        if self._index == len(self._block):
            self._block, self._index = next(self._blocks, []), 0
        return bool(self._block)


def read_fast_batches(
    lines: Iterable[Line], lattice: Lattice, parse_block: BlockParser
) -> Iterable[ShapeBatch]:
    """Return the shapes on the next lines that the fast path accepts."""
    return lines.read_batches(lattice, parse_block) if isinstance(lines, BufferedLines) else ()


def _read_blocks(stream: io.BufferedReader) -> Iterator[list[str]]:
    """Yield the complete lines that are available, so that a slow pipe delays none of them."""
    utf8 = codecs.getincrementaldecoder("utf-8-sig")(errors="replace")
    decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
    fragments: list[str] = []  # the fragments of an unterminated line
    length, line_number, is_eof = 0, 1, False
    while not is_eof:
        data = stream.read1(BLOCK_BYTES)
        is_eof = not data
        text = decoder.decode(data, is_eof)
        first, line_end, rest = text.partition("\n")
        fragments.append(first)
        length += len(first) + len(line_end)
        if length > MAX_LINE_LENGTH:
            raise LimitError(f"line {line_number}: longer than {MAX_LINE_LENGTH:,} characters")
        if not (line_end or (is_eof and length)):
            continue
        block = ["".join(fragments), *rest.split("\n")]
        fragments = [block.pop()]
        if is_eof and fragments[0]:
            block.append(fragments[0])
        length, line_number = len(fragments[0]), line_number + len(block)
        if "\0" in block[0] or "\0" in rest:
            yield from _iter_until_zero_byte(block)
        else:
            yield block


def _iter_until_zero_byte(block: list[str]) -> Iterator[list[str]]:
    for line in block:
        if "\0" in line:
            raise InputError(NOT_UTF8_MESSAGE)
        yield [line]
