# cython: infer_types=True
"""Formats rows of colors as lines of text, many times faster than Python."""

from collections.abc import Sequence

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t, uint16_t, uint32_t
from cython.cimports.libc.string import memcpy
from cython.cimports.polyzoo.native.kernels.arena import Arena

# A multiplicity is at most the order of the group, so it fits in 32 bits.
MULTIPLICITY_DIGITS = cython.declare(cython.int, 10)


def format_numbered_rows(
    rows: bytearray,
    multiplicities: bytearray,
    site_count: cython.int,
    color_count: cython.int,
    with_multiplicity: cython.bint,
    separator: cython.char,
) -> bytearray:
    """Return a line for each row of colors <= `color_count`, optionally with its multiplicity."""
    row_count: cython.Py_ssize_t = len(multiplicities) // sizeof(int64_t)
    color_bytes: cython.int = len(rows) // max(row_count * site_count, 1)
    row = cast(cython.p_uchar, rows)
    multiplicity = cast(pointer[int64_t], cast(cython.p_char, multiplicities))
    max_line_bytes = site_count * (len(str(color_count)) + 1) + MULTIPLICITY_DIGITS + 1
    text = bytearray(row_count * max_line_bytes)
    start = end = cast(cython.p_char, text)
    with cython.nogil:
        for i in range(row_count):
            if color_count < 10:  # one digit each, in a loop that the compiler can vectorize
                for site in range(site_count):
                    end[2 * site], end[2 * site + 1] = ord("0") + row[site], separator
                end += 2 * site_count
            else:
                for site in range(site_count):
                    end = _write_integer(
                        end, _read_color(row + site * color_bytes, color_bytes), separator
                    )
            if with_multiplicity:
                end = _write_integer(end, multiplicity[i], separator)
            (end - 1)[0] = ord("\n")  # overwrite the last separator
            row += site_count * color_bytes
    del text[end - start :]
    return text


def format_named_rows(
    rows: bytearray,
    multiplicities: bytearray,
    site_count: cython.int,
    names: Sequence[bytes],
    with_multiplicity: cython.bint,
    separator: cython.char,
) -> bytearray:
    """As `format_numbered_rows`, with `names[color - 1]`, which must end with `separator`."""
    row_count: cython.Py_ssize_t = len(multiplicities) // sizeof(int64_t)
    color_bytes: cython.int = len(rows) // max(row_count * site_count, 1)
    row = cast(cython.p_uchar, rows)
    multiplicity = cast(pointer[int64_t], cast(cython.p_char, multiplicities))
    joined: bytes = b"".join(names) + bytes(sizeof(int64_t))
    name_bytes = cast(cython.p_char, joined)
    arena: Arena = Arena()
    ends = arena.allocate_int_array([0, *map(len, names)])
    for index in range(len(names)):
        ends[index + 1] += ends[index]
    max_line_bytes = site_count * max(map(len, names)) + MULTIPLICITY_DIGITS + 1
    text = bytearray(row_count * max_line_bytes + sizeof(int64_t))
    start = end = cast(cython.p_char, text)
    with cython.nogil:
        for i in range(row_count):
            for site in range(site_count):
                color = _read_color(row + site * color_bytes, color_bytes)
                name = name_bytes + ends[color - 1]
                length: cython.size_t = ends[color] - ends[color - 1]
                if length <= sizeof(int64_t):  # a fixed-size copy; both buffers are padded
                    memcpy(end, name, sizeof(int64_t))
                else:
                    memcpy(end, name, length)
                end += length
            if with_multiplicity:
                end = _write_integer(end, multiplicity[i], separator)
            (end - 1)[0] = ord("\n")  # overwrite the last separator
            row += site_count * color_bytes
    del text[end - start :]
    return text


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _read_color(source: cython.p_uchar, color_bytes: cython.int) -> uint32_t:
    if color_bytes == 4:
        return cast(pointer[uint32_t], source)[0]
    return cast(pointer[uint16_t], source)[0] if color_bytes == 2 else source[0]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _write_integer(start: cython.p_char, value: uint32_t, separator: cython.char) -> cython.p_char:
    """Write `value` in decimal and `separator` at `start`, and return the end of the output."""
    digit_count: cython.int = 1
    quotient: uint32_t = value
    while quotient >= 10:
        digit_count, quotient = digit_count + 1, quotient // 10
    for i in range(digit_count - 1, -1, -1):
        start[i] = ord("0") + value % 10
        value //= 10
    start[digit_count] = separator
    return start + digit_count + 1
