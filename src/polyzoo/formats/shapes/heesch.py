"""The text format of Craig Kaplan's heesch-sat, as its src/tileio.h reads and writes it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, BinaryIO

from polyzoo.errors import InputError, LimitError, add_error_context, format_value
from polyzoo.formats.shapes.buffered_lines import read_fast_batches
from polyzoo.formats.shapes.kernels.fast_path import CoordinateLineCodec
from polyzoo.formats.shapes.lines import Lines, is_blank, is_comment_record, resolve_lattice
from polyzoo.formats.tables import Line
from polyzoo.lattices import Cell, Lattice
from polyzoo.shapes import Shape
from polyzoo.shapes.batches import ShapeBatch
from polyzoo.shapes.kernels.digits import validate_size

if TYPE_CHECKING:
    from polyzoo.formats.shapes.cell_arrays import CellArray

MAX_LINE = 999  # heesch-sat reads a line into a buffer of 1000 bytes

type Point = tuple[int, int]


@dataclass(frozen=True, eq=False)
class HeeschGrid:
    """The lattice's two basis vectors and its sites, in heesch-sat's coordinates."""

    lattice: str
    u: Point = (1, 0)
    v: Point = (0, 1)
    sites: tuple[Point, ...] = ((0, 0),)

    def to_point(self, cell: Cell) -> Point:
        x, y = self.sites[cell[2] if len(cell) > 2 else 0]
        a, b = cell[:2]
        return x + a * self.u[0] + b * self.v[0], y + a * self.u[1] + b * self.v[1]

    @lru_cache(maxsize=4096)  # noqa: B019 (the grids live as long as the module)
    def to_cell(self, point: Point) -> Cell:
        if len(self.sites) == 1:
            return point
        (ux, uy), (vx, vy) = self.u, self.v
        determinant = ux * vy - uy * vx
        for site, (x, y) in enumerate(self.sites):
            x, y = point[0] - x, point[1] - y
            a, b = x * vy - y * vx, y * ux - x * uy
            if a % determinant == 0 == b % determinant:
                return a // determinant, b // determinant, site
        raise InputError(f"the {self.lattice} grid has no cell at {point}")


GRIDS = {
    "O": HeeschGrid("square"),
    "H": HeeschGrid("hex"),
    "I": HeeschGrid("triangle", (3, 0), (0, 3), ((0, 0), (1, 1))),
    "K": HeeschGrid("kite", (4, -2), (2, 2), ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))),
}
LETTERS = {grid.lattice: letter for letter, grid in GRIDS.items()}
UNSUPPORTED_GRIDS = {
    "o": "octasquare",
    "T": "trihex",
    "A": "abolo",
    "D": "drafter",
    "h": "halfcairo",
    "B": "bevelhex",
}

SHAPE = re.compile(r"([A-Za-z]?)(\??)\s*+((?:-?[0-9]{1,18}(?:\s++|$))*+)")
# A status is a symbol, with Heesch numbers or a transitivity, followed by the number of patches.
# Early versions of heesch-sat wrote no count, but a P after the Heesch numbers if patches follow.
STATUS = re.compile(
    r"(?:[?O!$]|[I#]\s+[0-9]+|~\s+(?P<without_holes>[0-9]+)\s+(?P<with_holes>[0-9]+))"
    r"(?:\s+(?P<patches>[0-9]{1,9}|P))?"
)
PATCH_SIZE = re.compile("([0-9]{1,9})")
PLACEMENT = re.compile(r"[0-9]+\s*<[0-9,\s-]+>")


def parse_shapes(lines: Lines, lattice: Lattice | None) -> Iterator[Shape | ShapeBatch]:
    remaining = ((number, line.strip()) for number, line in lines if not is_blank(line))
    default_letter = LETTERS[lattice.name if lattice else "square"]
    bare_line = (
        0  # the line number of the last shape if it had no letter, so its status is optional
    )
    for number, record in remaining:
        if bare_line and (status := STATUS.fullmatch(record)):
            _skip_patches(status, remaining, bare_line)
            bare_line = 0
        elif not is_comment_record(record):
            with add_error_context(f"line {number}"):
                match = SHAPE.fullmatch(record)
                if not match:
                    raise InputError(f"{format_value(record)} is not a shape such as 'O? 0 0 1 0'")
                letter, unclassified, coordinates = match.groups()
                shape = _parse_shape(letter or default_letter, coordinates, lattice)
            bare_line = 0 if letter or unclassified else number
            if letter and not unclassified:
                _skip_patches(
                    _expect_line(STATUS, "a status", remaining, number), remaining, number
                )
            yield shape
            if not bare_line:
                yield from read_fast_batches(
                    lines, shape.lattice, _get_codec(shape.lattice).parse_lines
                )


def format_shape(shape: Shape) -> str:
    letter = LETTERS[shape.lattice.name]
    points = map(GRIDS[letter].to_point, shape.cells)
    line = " ".join([f"{letter}?", *[f"{x} {y}" for x, y in points]])
    _validate_line_length(len(line))
    return line


def format_batch(batch: ShapeBatch) -> bytes:
    lines = _get_codec(batch.lattice).format_lines(batch.digits)
    _validate_line_length(max(map(len, lines.splitlines())))
    return lines


def write_arrays(lattice: Lattice, arrays: Iterable[CellArray], stream: BinaryIO) -> None:
    import numpy as np

    from polyzoo.formats.shapes.cell_arrays import format_array_lines, sort_cells

    letter = LETTERS[lattice.name]
    grid = GRIDS[letter]
    for array in map(sort_cells, arrays):
        sites = array[..., 2] if lattice.sites > 1 else 0
        points = array[..., :2] @ np.array([grid.u, grid.v]) + np.array(grid.sites)[sites]
        lines = format_array_lines(points, f"{letter}?" + " %d %d" * array.shape[1])
        _validate_line_length(max(map(len, lines.splitlines())))
        stream.write(lines)


@cache
def _get_codec(lattice: Lattice) -> CoordinateLineCodec:
    letter = LETTERS[lattice.name]
    grid = GRIDS[letter]
    points = (grid.u, grid.v, *grid.sites) if lattice.sites > 1 else ()
    return CoordinateLineCodec(lattice.native, (f"{letter}? ", " ", " ", ""), points)


def _validate_line_length(length: int) -> None:
    if length > MAX_LINE:
        raise LimitError(
            f"heesch-sat reads {MAX_LINE} characters per line; a shape needs {length:,}"
        )


def _parse_shape(letter: str, text: str, expected_lattice: Lattice | None) -> Shape:
    if letter not in GRIDS:
        description = (
            f"the {UNSUPPORTED_GRIDS[letter]} grid" if letter in UNSUPPORTED_GRIDS else "a grid"
        )
        raise InputError(
            f"cannot read {description} ({letter!r}); the grids are {', '.join(GRIDS)}"
        )
    grid = GRIDS[letter]
    lattice = resolve_lattice(grid.lattice, expected_lattice)
    words = text.split(maxsplit=2 * lattice.native.max_cells + 1)
    validate_size(lattice.native, len(words) // 2)
    if len(words) % 2:
        raise InputError(f"the coordinates are not in pairs: got {len(words):,} numbers")
    numbers = map(int, words)
    return Shape.from_cells(lattice, list(map(grid.to_cell, zip(numbers, numbers, strict=True))))


def _skip_patches(status: re.Match[str], remaining: Iterator[Line], shape_line: int) -> None:
    if status["patches"] == "P":  # a patch for each Heesch number, unless the two are equal
        patch_count = len({status["without_holes"], status["with_holes"]})
    else:
        patch_count = int(status["patches"] or 0)
    for _ in range(patch_count):
        for _ in range(
            int(_expect_line(PATCH_SIZE, "the size of each patch", remaining, shape_line)[1])
        ):
            _expect_line(PLACEMENT, "each tile of its patch", remaining, shape_line)


def _expect_line(
    pattern: re.Pattern[str], description: str, remaining: Iterator[Line], shape_line: int
) -> re.Match[str]:
    """Match the next line, which the shape on line `shape_line` requires, or raise."""
    number, record = next(remaining, (None, ""))
    if match := pattern.fullmatch(record):
        return match
    actual = f"line {number} is {format_value(record)}" if number else "the input ends"
    raise InputError(
        f"line {shape_line}: a shape without ? needs {description} below it, but {actual}"
    )
