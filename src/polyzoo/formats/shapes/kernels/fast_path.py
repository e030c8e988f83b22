# cython: infer_types=True
"""The fast path for lines that contain one shape, formatted exactly as polyzoo writes it.

These parsers never raise for bad input. They stop before the first line that is formatted
differently or is not a shape. The format's Python parser handles that line and reports any error.
Strings are null-terminated, which is safe because input lines contain no zero byte.
"""

from collections.abc import Sequence

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.cpython.bytearray import PyByteArray_AS_STRING, PyByteArray_Resize
from cython.cimports.cpython.unicode import PyUnicode_AsUTF8AndSize
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.string import strchr
from cython.cimports.polyzoo.lattices.kernels.native_lattice import NativeLattice, Point
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.shapes.kernels.digits import acquire_workspace, release_workspace

MAX_PARSED_DIGITS = cython.declare(cython.int, 8)  # of a parsed integer
NUMBER_BUFFER_LENGTH = cython.declare(cython.int, 20)  # characters of a formatted integer
MAX_PARSED_CELLS = cython.declare(cython.int, 1024)  # of a parsed shape


@cython.final
@cython.cclass
class KeyLineParser:
    """Parses lines that start with a key.

    The key is alone, or is followed by `separator` and by text without `stop_character`.
    """

    native: NativeLattice
    prefix: bytes
    separator: bytes
    stop_character: cython.char

    def __init__(
        self, native: NativeLattice, prefix: str, separator: str, stop_character: str
    ) -> None:
        self.native = native
        self.prefix, self.separator, self.stop_character = (
            prefix.encode(),
            separator.encode(),
            ord(stop_character),
        )

    def parse_lines(self, lines: list[str], start_index: cython.Py_ssize_t) -> list[str]:
        """Return the digits of the shapes on consecutive lines from `start_index`."""
        workspace = acquire_workspace(self.native)
        separator: cython.p_const_char = self.separator
        shapes = []
        for index in range(start_index, len(lines)):
            digits = _skip_prefix(PyUnicode_AsUTF8AndSize(lines[index], cython.NULL), self.prefix)
            if not digits:
                break
            end = digits
            while end[0] and end[0] != separator[0]:
                end += 1
            if end[0] and (not _skip_prefix(end, separator) or strchr(end, self.stop_character)):
                break
            if not workspace.try_load_digits(digits, end - digits):
                break
            shapes.append(digits[: end - digits].decode("ascii"))
        release_workspace(workspace)
        return shapes


@cython.final
@cython.cclass
class CoordinateLineCodec(Arena):
    """Parses and formats lines that list the coordinates of a shape's cells.

    `delimiters` are the strings at the start, between two numbers, between two cells, and at the
    end. If the format has its own planar grid, `grid` contains the grid coordinates of the
    lattice's two basis vectors and of each site.
    """

    native: NativeLattice
    start: bytes
    between_numbers: bytes
    between_cells: bytes
    end: bytes
    width: cython.int  # coordinates per cell
    grid: cython.p_int  # or null
    points: pointer[Point]  # the cells of the current line

    def __init__(
        self, native: NativeLattice, delimiters: Sequence[str], grid: Sequence[Sequence[int]] = ()
    ) -> None:
        self.native = native
        self.start, self.between_numbers, self.between_cells, self.end = map(str.encode, delimiters)
        self.width = native.dimension + 1 if native.sites > 1 and not grid else native.dimension
        if grid:
            self.grid = self.allocate_int_array([number for point in grid for number in point])
        self.points = cast(pointer[Point], self.allocate(MAX_PARSED_CELLS, sizeof(Point)))

    def parse_lines(self, lines: list[str], start_index: cython.Py_ssize_t) -> list[str]:
        """Return the digits of the shapes on consecutive lines from `start_index`."""
        workspace = acquire_workspace(self.native)
        shapes = []
        for index in range(start_index, len(lines)):
            size = self._parse_points(PyUnicode_AsUTF8AndSize(lines[index], cython.NULL))
            digits = workspace.encode_points(self.points, size)
            if not digits:
                break
            shapes.append(digits)
        release_workspace(workspace)
        return shapes

    def format_lines(self, shapes: list[str]) -> bytes:
        """Return one line per shape, with the coordinates of `Shape.cells`."""
        workspace = acquire_workspace(self.native)
        corner = cython.declare(Point)
        buffer = bytearray()
        length: cython.Py_ssize_t = 0
        max_cell_length = self.width * (NUMBER_BUFFER_LENGTH + len(self.between_numbers))
        max_cell_length += len(self.between_cells)
        for digits in shapes:
            workspace.load_digits(digits)
            workspace.sort_cells()
            workspace.find_min_offsets(corner.offset)
            max_line_length = (
                len(self.start) + workspace.animal.size * max_cell_length + len(self.end) + 1
            )
            if length + max_line_length > len(buffer):
                PyByteArray_Resize(buffer, 2 * length + max_line_length)
            cursor = PyByteArray_AS_STRING(buffer) + length
            for i in range(workspace.animal.size):
                cursor = _write_string(cursor, self.between_cells if i > 0 else self.start)
                cursor = self._write_cell(
                    cursor, address(workspace.animal.cells[i].point), address(corner)
                )
            cursor = _write_string(_write_string(cursor, self.end), b"\n")
            length = cursor - PyByteArray_AS_STRING(buffer)
        release_workspace(workspace)
        return PyByteArray_AS_STRING(buffer)[:length]

    @cython.cfunc
    @cython.exceptval(check=False)
    def _parse_points(self, line: cython.p_const_char) -> cython.int:
        """Parse `line` into `points`. Return the number of cells, or 0 if it does not match."""
        numbers = cython.declare(cython.int[7])  # up to six dimensions, and a site
        cursor = _skip_prefix(line, self.start)
        for i in range(MAX_PARSED_CELLS):
            for axis in range(self.width):
                if cursor and axis > 0:
                    cursor = _skip_prefix(cursor, self.between_numbers)
                if cursor:
                    cursor = _parse_integer(cursor, numbers + axis)
            if not cursor or not self._find_cell(numbers, self.points + i):
                return 0
            rest = _skip_prefix(cursor, self.end)
            if rest and not rest[0]:
                return i + 1
            cursor = _skip_prefix(cursor, self.between_cells)
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _find_cell(self, numbers: cython.p_int, point: pointer[Point]) -> cython.bint:
        """Store the cell with the coordinates `numbers` in `point`. Return whether it exists."""
        dimension = self.native.dimension
        if not self.grid:
            for axis in range(dimension):
                point.offset[axis] = numbers[axis]
            point.site = numbers[dimension] if self.width > dimension else 0
            return 0 <= point.site < self.native.sites
        u, v, sites = self.grid, self.grid + 2, self.grid + 4
        determinant: int64_t = u[0] * v[1] - u[1] * v[0]
        for site in range(self.native.sites):
            # Cramer's rule, for a u + b v = (x, y).
            x: int64_t = numbers[0] - sites[2 * site]
            y: int64_t = numbers[1] - sites[2 * site + 1]
            a, b = x * v[1] - y * v[0], y * u[0] - x * u[1]
            if a % determinant == 0 and b % determinant == 0:
                point.offset[0], point.offset[1], point.site = (
                    a // determinant,
                    b // determinant,
                    site,
                )
                return True
        return False

    @cython.cfunc
    @cython.exceptval(check=False)
    def _write_cell(
        self, cursor: cython.p_char, point: pointer[Point], corner: pointer[Point]
    ) -> cython.p_char:
        for axis in range(self.width):
            if axis > 0:
                cursor = _write_string(cursor, self.between_numbers)
            number: int64_t = point.site
            if self.grid:
                u, v, sites = self.grid, self.grid + 2, self.grid + 4
                number = sites[2 * point.site + axis]
                number += (point.offset[0] - corner.offset[0]) * u[axis]
                number += (point.offset[1] - corner.offset[1]) * v[axis]
            elif axis < self.native.dimension:
                number = point.offset[axis] - corner.offset[axis]
            cursor = _write_integer(cursor, number)
        return cursor


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _skip_prefix(cursor: cython.p_const_char, expected: cython.p_const_char) -> cython.p_const_char:
    """Return a pointer past the prefix `expected`, or null if it does not match."""
    while expected[0]:
        if cursor[0] != expected[0]:
            return cython.NULL
        cursor += 1
        expected += 1
    return cursor


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _parse_integer(cursor: cython.p_const_char, number: cython.p_int) -> cython.p_const_char:
    """Parse a JSON integer into `number`. Return a pointer past it, or null."""
    negative: cython.bint = cursor[0] == ord("-")
    if negative:
        cursor += 1
    length: cython.int = 0
    value: cython.int = 0
    while length < MAX_PARSED_DIGITS and ord("0") <= cursor[length] <= ord("9"):
        value = 10 * value + cursor[length] - ord("0")
        length += 1
    if length == 0 or (length > 1 and cursor[0] == ord("0")):
        return cython.NULL
    number[0] = -value if negative else value
    return cursor + length


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _write_string(cursor: cython.p_char, text: cython.p_const_char) -> cython.p_char:
    """Copy `text` to `cursor`, and return a pointer past it."""
    while text[0]:
        cursor[0] = text[0]
        cursor += 1
        text += 1
    return cursor


@cython.cfunc
@cython.exceptval(check=False)
def _write_integer(cursor: cython.p_char, number: int64_t) -> cython.p_char:
    if number < 0:
        cursor, number = _write_string(cursor, b"-"), -number
    if number >= 10:
        cursor, number = _write_integer(cursor, number // 10), number % 10
    cursor[0] = ord("0") + number
    return cursor + 1
