# cython: infer_types=True
"""Converts between the cells of a shape and the digits of its key.

The digits are a number in base 32, least significant digit first. Bit p is set if position p of the
shape's breadth-first traversal is filled. docs/reference/keys.md defines the traversal, which costs
one pass over the cells and their neighbors.

Linking the nodes of a patch is much slower than traversing a shape on it. A `Workspace` therefore
reuses one patch for many shapes, each with its root at the origin, and is cached between calls.
"""

from collections.abc import Sequence
from typing import Any

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.cpython.long import PyLong_AsLongAndOverflow
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Malloc
from cython.cimports.cpython.unicode import PyUnicode_AsUTF8AndSize
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.libc.stdlib import qsort
from cython.cimports.libc.string import memset
from cython.cimports.polyzoo.lattices.kernels.native_lattice import NativeLattice, Point
from cython.cimports.polyzoo.lattices.kernels.patch import Node
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.native.machine import int128_t, lowest_bit
from cython.cimports.polyzoo.shapes.kernels.animal import IDENTITY, Animal
from cython.cimports.polyzoo.shapes.kernels.digits import DIGIT_BITS

from polyzoo.errors import InputError, LimitError

ALPHABET = b"0123456789abcdefghijklmnopqrstuv"

Cell = tuple[int, ...]

MIN_CAPACITY = cython.declare(cython.int, 64)  # cells
# A patch with more nodes is discarded, so that memory does not grow with the number of shapes.
MAX_CACHED_NODES = cython.declare(cython.size_t, 1 << 15)
INSERTION_SORT_THRESHOLD = cython.declare(cython.int, 64)  # up to here it is faster than qsort
MAX_FAST_COORDINATE = cython.declare(cython.int, 10**9)  # so that differences fit in an int

DIGITS_PER_WORD = cython.declare(cython.int, 64 // DIGIT_BITS)
INVALID_DIGIT = cython.declare(cython.int, -1)  # the result of `bytes.find`
# Lookup tables: byte to digit value, digit value to popcount, and digit value to byte.
DIGIT_VALUES = cython.declare(cython.int[256], [ALPHABET.find(byte) for byte in range(256)])
POPCOUNTS = cython.declare(cython.int[32], [value.bit_count() for value in range(32)])
DIGIT_CHARACTERS = cython.declare(cython.char[32], list(ALPHABET))


class Workspace(Arena):
    """A patch that holds one shape at a time. Obtain it from `acquire_workspace`.

    Only `filled` remains valid from one shape to the next. Code that uses `touch` must set it.
    """

    def __init__(self, native: NativeLattice) -> None:
        self.native = native
        self.symmetries = cast(cython.p_int, self.allocate(native.order, sizeof(cython.int)))
        self.best_symmetries = cast(cython.p_int, self.allocate(native.order, sizeof(cython.int)))
        self.reset_patch(MIN_CAPACITY)

    def reset_patch(self, capacity: cython.int) -> cython.int:
        """Replace the patch with a new one for shapes of up to `capacity` cells."""
        native = self.native
        self.capacity = max(capacity, MIN_CAPACITY)
        cell_slots: cython.int = self.capacity + 1  # so that any shape can grow
        self.animal = animal = Animal(native, 0, cell_slots)
        self.roots = cast(
            pointer[pointer[Node]], animal.allocate(native.sites, sizeof(cython.p_void))
        )
        max_positions: cython.size_t = native.sites + cell_slots * native.degree
        self.digit_buffer = cast(cython.p_char, animal.allocate(max_positions // DIGIT_BITS + 1, 1))
        self.last_path = cast(cython.p_int, animal.allocate(cell_slots, sizeof(cython.int)))
        self.last_ends = cast(cython.p_int, animal.allocate(cell_slots, sizeof(cython.int)))
        self.last_size = 0
        return 0

    def clear_shape(self, size: cython.int) -> cython.int:
        """Remove the shape, and reserve capacity for one of `size` cells."""
        if size > self.capacity or self.animal.node_count > MAX_CACHED_NODES:
            return self.reset_patch(size)
        for i in range(self.animal.size):
            self.animal.cells[i].filled = 0
        self.animal.size = self.animal.holes_valid_size = 0
        return 0

    def get_root(self, site: cython.int) -> pointer[Node]:
        """Return the cell of `site` at the origin."""
        if not self.roots[site]:
            point = cython.declare(Point)
            memset(address(point), 0, sizeof(Point))
            point.site = site
            self.roots[site] = self.animal.find(address(point))
        return self.roots[site]

    def fill_cell(self, cell: pointer[Node]) -> cython.int:
        if not cell.neighbors:
            self.animal.expand(cell)
        self.animal.cells[self.animal.size] = cell
        self.animal.size += 1
        cell.filled = self.animal.size
        return 0

    def load_digits(self, digits: str) -> cython.int:
        """Load the shape that has these digits, or raise `InputError`."""
        length: cython.Py_ssize_t = 0
        start = PyUnicode_AsUTF8AndSize(digits, address(length))
        if not self.try_load_digits(start, length):
            validate_size(self.native, _count_set_bits(start, length))
            raise InputError("its digits are not those of any shape")
        return 0

    def try_load_digits(
        self, digits: cython.p_const_char, length: cython.Py_ssize_t
    ) -> cython.bint:
        """Repeat the traversal, filling the cells that `digits` selects. Return whether valid."""
        size = _count_set_bits(digits, length)
        # No key ends in the digit for 0.
        if not 0 < size <= self.native.max_cells or digits[length - 1] == DIGIT_CHARACTERS[0]:
            return False
        self.clear_shape(size)
        untried, path = self.animal.untried, self.animal.path
        _find_positions(digits, length, path)
        site = path[0]  # a root's position is its site index
        if site >= self.native.sites:
            return False
        untried[site] = self.get_root(site)
        root_rank: int128_t = untried[site].rank
        end: cython.int = self._reuse_prefix(size)  # the number of positions reached
        visit = self.animal.visits  # marks the cells that this traversal has reached
        for i in range(self.animal.size, size):
            if path[i] >= end:
                return False
            cell = untried[path[i]]
            self.fill_cell(cell)
            neighbors = cell.neighbors
            for k in range(cell.degree):
                # Branchless append: `end` advances only for an unvisited cell after the root.
                neighbor = untried[end] = neighbors[k]
                end += (neighbor.visit != visit) & (neighbor.rank > root_rank)
                neighbor.visit = visit
            self.last_path[i], self.last_ends[i], self.last_size = path[i], end, i + 1
        return True

    def _reuse_prefix(self, size: cython.int) -> cython.int:
        """Fill the prefix shared with the previous path, and return the number of positions.

        In a listing, consecutive shapes share most of their paths.
        """
        untried, path = self.animal.untried, self.animal.path
        end: cython.int = path[0] + 1
        for i in range(min(size, self.last_size)):
            if path[i] != self.last_path[i]:
                break
            self.fill_cell(untried[path[i]])
            end = self.last_ends[i]
        self.last_size = self.animal.size
        # Use a new mark, so that cells reached only by the previous traversal are unvisited.
        visit = self.animal.visits = self.animal.visits + 1
        for position in range(path[0], end):
            untried[position].visit = visit
        return end

    def encode_points(self, points: pointer[Point], size: cython.Py_ssize_t) -> str:
        """Return the digits for cells in any order and position, or "" if they are no shape.

        Each site must exist, and no coordinate may exceed MAX_FAST_COORDINATE in magnitude.
        """
        if not 0 < size <= self.native.max_cells:
            return ""
        self.clear_shape(size)
        span: cython.int = size * self.native.reach  # bounds the diameter of a connected shape
        for i in range(size):
            point: Point = points[i]
            for axis in range(self.native.dimension):
                point.offset[axis] -= points[0].offset[axis]
                if not -span <= point.offset[axis] <= span:
                    return ""
            cell = self.animal.find(address(point))
            if cell.filled:  # a repeated cell
                return ""
            self.fill_cell(cell)
        digits = self.encode_image(IDENTITY)
        for i in range(size):  # the cells are connected if the traversal reached them all
            if self.animal.cells[i].visit != self.animal.visits:
                return ""
        return digits

    def encode_image(self, symmetry: cython.int) -> str:
        """Return the digits of the image under `symmetry`. The cells must be connected."""
        path, size = self.animal.image_path, self.animal.size
        memset(path, 0, size * sizeof(cython.int))  # for unreachable cells
        self.animal.trace_path(symmetry, cython.NULL)
        length: cython.int = path[size - 1] // DIGIT_BITS + 1
        memset(self.digit_buffer, 0, length)
        for i in range(size):
            self.digit_buffer[path[i] // DIGIT_BITS] |= 1 << (path[i] % DIGIT_BITS)
        for index in range(length):
            self.digit_buffer[index] = DIGIT_CHARACTERS[
                cast(cython.uchar, self.digit_buffer[index])
            ]
        return self.digit_buffer[:length].decode("ascii")

    def sort_cells(self) -> cython.void:
        """Sort the cells in ascending order, after which `filled` is no longer their index."""
        sort_nodes(self.animal.cells, self.animal.size)

    def find_min_offsets(self, corner: cython.p_int) -> cython.void:
        """Store the minimum offset along each axis in `corner`."""
        cells = self.animal.cells
        for axis in range(self.native.dimension):
            min_offset: cython.int = cells[0].point.offset[axis]
            for i in range(1, self.animal.size):
                min_offset = min(min_offset, cells[i].point.offset[axis])
            corner[axis] = min_offset


cached_workspace = cython.declare(Workspace, None)  # the most recently released one


def acquire_workspace(native: NativeLattice) -> Workspace:
    """Return a workspace for exclusive use. It need not be released after an exception."""
    global cached_workspace
    workspace, cached_workspace = cached_workspace, None
    return workspace if workspace is not None and workspace.native is native else Workspace(native)


def release_workspace(workspace: Workspace) -> cython.void:
    """Cache `workspace` for the next call, unless its patch has grown too large."""
    global cached_workspace
    if workspace.animal.node_count <= MAX_CACHED_NODES:
        cached_workspace = workspace


def encode_cells(native: NativeLattice, cells: Sequence[Cell]) -> str:
    """Return the digits for distinct cells in ascending order, at any position."""
    if digits := try_encode_cells(native, cells):
        return digits
    # The slow path accepts coordinates of any magnitude and type, and diagnoses errors.
    validate_size(native, len(cells))
    workspace = acquire_workspace(native)
    workspace.clear_shape(len(cells))
    first = cells[0]
    for cell in cells:
        offset = [cell[axis] - first[axis] for axis in range(native.dimension)]
        if max(max(offset), -min(offset)) > len(cells) * native.reach:
            raise _make_disconnected_error(first, cell)
        point = native.make_point(offset, cell[native.dimension] if native.sites > 1 else 0)
        workspace.fill_cell(workspace.animal.find(address(point)))
    digits = workspace.encode_image(IDENTITY)
    for i in range(workspace.animal.size):
        if workspace.animal.cells[i].visit != workspace.animal.visits:
            raise _make_disconnected_error(first, cells[i])
    release_workspace(workspace)
    return digits


def try_encode_cells(native: NativeLattice, cells: Any) -> str:
    """Return the digits for lists or tuples of small `int`s in any order: the fast path.

    Return "" for other types and for invalid shapes, which the caller must diagnose.
    """
    if not _is_list_or_tuple(cells) or not 0 < len(cells) <= native.max_cells:
        return ""
    size: cython.Py_ssize_t = len(cells)
    points = cast(pointer[Point], PyMem_Malloc(size * sizeof(Point)))
    if not points:
        raise MemoryError
    try:
        for i in range(size):
            if not _read_point(native, cells[i], points + i):
                return ""
        workspace = acquire_workspace(native)
        digits = workspace.encode_points(points, size)
        release_workspace(workspace)
        return digits
    finally:
        PyMem_Free(points)


def decode_cells(native: NativeLattice, digits: str) -> list[Cell]:
    """Return the cells in ascending order, translated so that the minimum of each offset is 0."""
    workspace = acquire_workspace(native)
    workspace.load_digits(digits)
    workspace.sort_cells()
    corner = cython.declare(Point)
    workspace.find_min_offsets(corner.offset)
    cells = []
    for i in range(workspace.animal.size):
        point = address(workspace.animal.cells[i].point)
        cell = [point.offset[axis] - corner.offset[axis] for axis in range(native.dimension)]
        if native.sites > 1:
            cell.append(point.site)
        cells.append(tuple(cell))
    release_workspace(workspace)
    return cells


def validate_digits(native: NativeLattice, digits: str) -> None:
    """Raise `InputError` unless `digits` encodes a shape."""
    workspace = acquire_workspace(native)
    workspace.load_digits(digits)
    release_workspace(workspace)


def count_cells(shapes: list[str]) -> list[int]:
    """Return the number of cells of each shape."""
    length: cython.Py_ssize_t = 0
    sizes = []
    for digits in shapes:
        start = PyUnicode_AsUTF8AndSize(digits, address(length))
        sizes.append(_count_set_bits(start, length))
    return sizes


def validate_size(native: NativeLattice, size: int) -> None:
    if size > native.max_cells:
        raise LimitError(
            f"a shape may have at most {native.max_cells:,} cells, got at least {size:,}"
        )


def _make_disconnected_error(first: Cell, unreachable: Cell) -> InputError:
    return InputError(f"the shape is not connected: no path joins cells {first} and {unreachable}")


@cython.cfunc
@cython.exceptval(check=False)
def _count_set_bits(digits: cython.p_const_char, length: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Return the number of set bits, or 0 if a character is not a digit."""
    size: cython.Py_ssize_t = 0
    for index in range(length):
        value = DIGIT_VALUES[cast(cython.uchar, digits[index])]
        if value == INVALID_DIGIT:
            return 0
        size += POPCOUNTS[value]
    return size


@cython.cfunc
@cython.exceptval(check=False)
def _find_positions(
    digits: cython.p_const_char, length: cython.Py_ssize_t, path: cython.p_int
) -> cython.void:
    """Store the positions of the set bits in `path`. Packing digits into words saves branches."""
    first: cython.Py_ssize_t = 0
    while first < length:
        word: uint64_t = 0
        for index in range(first, min(first + DIGITS_PER_WORD, length)):
            value: uint64_t = DIGIT_VALUES[cast(cython.uchar, digits[index])]
            word |= value << ((index - first) * DIGIT_BITS)
        while word:
            path[0] = first * DIGIT_BITS + lowest_bit(word)
            path += 1
            word &= word - 1  # clear the lowest set bit
        first += DIGITS_PER_WORD


@cython.cfunc
@cython.exceptval(check=False)
def _is_list_or_tuple(value: object) -> cython.bint:
    return type(value) is list or type(value) is tuple


@cython.cfunc
def _read_point(native: NativeLattice, cell: Any, point: pointer[Point]) -> cython.bint:
    """Store `cell` in `point`. Return whether it is a valid list or tuple of small `int`s."""
    width: cython.int = native.dimension + 1 if native.sites > 1 else native.dimension
    if not _is_list_or_tuple(cell) or len(cell) != width:
        return False
    memset(point, 0, sizeof(Point))
    overflow: cython.int = 0
    for axis in range(width):
        coordinate = cell[axis]
        if type(coordinate) is not int:
            return False
        value = PyLong_AsLongAndOverflow(coordinate, address(overflow))
        if overflow or not -MAX_FAST_COORDINATE <= value <= MAX_FAST_COORDINATE:
            return False
        if axis < native.dimension:
            point.offset[axis] = value
        else:
            point.site = value
    return 0 <= point.site < native.sites


def sort_nodes(cells: pointer[pointer[Node]], node_count: cython.int) -> cython.void:
    if node_count > INSERTION_SORT_THRESHOLD:
        qsort(cells, node_count, sizeof(cython.p_void), _compare_nodes)
        return
    for i in range(1, node_count):
        cell = cells[i]
        index: cython.int = i
        while index > 0 and cells[index - 1].rank > cell.rank:
            cells[index] = cells[index - 1]
            index -= 1
        cells[index] = cell


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _compare_nodes(first: cython.p_const_void, second: cython.p_const_void) -> cython.int:
    """Compare two distinct cells, for qsort."""
    a, b = cast(pointer[pointer[Node]], first)[0], cast(pointer[pointer[Node]], second)[0]
    return -1 if a.rank < b.rank else 1
