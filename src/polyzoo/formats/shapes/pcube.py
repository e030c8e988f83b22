"""The binary format of opencubes: a header, then each polycube's bounding box as a bitmap."""

import fcntl
import io
import os
from collections.abc import Iterable, Iterator
from itertools import compress, count
from typing import TYPE_CHECKING, BinaryIO

from polyzoo.errors import InputError, LimitError, add_error_context
from polyzoo.files import decompress_gzip
from polyzoo.lattices import Lattice
from polyzoo.shapes import Shape
from polyzoo.shapes.kernels.digits import encode_cells, validate_size

if TYPE_CHECKING:
    from polyzoo.formats.shapes.cell_arrays import CellArray

MAGIC = b"\xcb\xec\xcb\xec"
COUNT_BYTES = 10
MAX_SIDE = 255

# The count is in LEB128: each byte has seven data bits and a continuation bit.
DIGIT_BITS = 7
DIGIT_MASK = 0x7F
CONTINUATION_BIT = 0x80

# The indices of the set bits, for each byte value.
SET_BIT_INDICES = [[bit for bit in range(8) if (byte >> bit) & 1] for byte in range(256)]


def parse_shapes(stream: BinaryIO, lattice: Lattice | None) -> Iterator[Shape]:
    cube = Lattice.load("cube")
    if stream.read(4) != MAGIC:
        raise InputError("this is not a pcube file, which starts with CB EC CB EC")
    _, compression = _read_exactly(stream, 2)
    if compression > 1:
        raise InputError(f"compression must be 0 (none) or 1 (gzip), got {compression}")
    declared_count, number = _read_count(stream), 0
    with decompress_gzip(stream, compression == 1) as body:
        while box := body.read(3):
            number += 1
            if 0 < declared_count < number:
                raise InputError(
                    f"the file has data after the {declared_count:,} shapes in its header"
                )
            with add_error_context(f"shape {number}"):
                shape = _read_shape(body, box + _read_exactly(body, 3 - len(box)), cube)
            yield shape
    if number < declared_count:
        raise InputError(
            f"the file is truncated: it has {number:,} of its {declared_count:,} shapes"
        )


def write_stream(shapes: Iterable[Shape], stream: BinaryIO) -> None:
    from polyzoo.formats.shapes.cell_arrays import iter_cell_arrays

    write_arrays(Lattice.load("cube"), iter_cell_arrays(shapes), stream)


def write_arrays(lattice: Lattice, arrays: Iterable[CellArray], stream: BinaryIO) -> None:
    """Write the file, then patch the count. Without seeking it stays 0: "read to the end"."""
    start = stream.tell() if _is_patchable(stream) else None
    stream.write(_encode_header(0))
    shape_count = 0
    for array in arrays:
        stream.write(_encode_shapes(array))
        shape_count += len(array)
    if start is not None:
        stream.flush()
        os.pwrite(stream.fileno(), _encode_header(shape_count), start)


def _is_patchable(stream: BinaryIO) -> bool:
    """Return false for a pipe, a gzip stream, or a file opened for appending, as by >>."""
    raw = stream.raw if isinstance(stream, io.BufferedWriter | io.BufferedRandom) else stream
    if not isinstance(raw, io.FileIO) or not stream.seekable():
        return False
    return not fcntl.fcntl(stream, fcntl.F_GETFL) & os.O_APPEND


def _encode_header(shape_count: int) -> bytes:
    """Return a header with no orientation guarantee, no compression, and a full-width count."""
    *leading, last = ((shape_count >> (DIGIT_BITS * i)) & DIGIT_MASK for i in range(COUNT_BYTES))
    return MAGIC + bytes([0, 0, *(digit | CONTINUATION_BIT for digit in leading), last])


def _read_count(stream: BinaryIO) -> int:
    number = 0
    for i in range(COUNT_BYTES):
        (byte,) = _read_exactly(stream, 1)
        number |= (byte & DIGIT_MASK) << (DIGIT_BITS * i)
        if not byte & CONTINUATION_BIT:
            return number
    raise InputError(f"the shape count is longer than {COUNT_BYTES} bytes")


def _read_exactly(stream: BinaryIO, size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise InputError("the file is truncated")
    return data


def _read_shape(stream: BinaryIO, box: bytes, cube: Lattice) -> Shape:
    a, b, c = box
    data = _read_exactly(stream, (a * b * c + 7) // 8)
    bits = int.from_bytes(data, "little")
    if not 0 < bits.bit_length() <= a * b * c:
        raise InputError(f"it has {'cells outside' if bits else 'no cell in'} its {a}x{b}x{c} box")
    validate_size(cube.native, bits.bit_count())
    indices = [8 * i + bit for i in compress(count(), data) for bit in SET_BIT_INDICES[data[i]]]
    return Shape(
        cube, encode_cells(cube.native, [(i // c // b, i // c % b, i % c) for i in indices])
    )


def _encode_shapes(array: CellArray) -> bytes:
    import numpy as np

    x, y, z = np.ascontiguousarray(array.T)  # each with the axes (cell, shape)
    a, b, c = box = [axis.max(axis=0) + 1 for axis in (x, y, z)]
    if np.max(box) > MAX_SIDE:
        raise LimitError(
            f"a shape in a pcube file may be at most {MAX_SIDE} cells across, got {np.max(box):,}"
        )
    lengths = 3 + (a * b * c + 7) // 8
    starts = np.cumsum(lengths) - lengths
    data = np.zeros(lengths.sum(), np.uint8)
    for i, side in enumerate(box):
        data[starts + i] = side
    indices = (x * b + y) * c + z
    byte, bit = indices >> 3, indices & 7  # NumPy shifts faster than it divides by 8
    np.add.at(data, (starts + 3 + byte).ravel(), (1 << bit.ravel()).astype("u1"))
    return data.tobytes()
