"""Packings as text, with blank lines between them.

On a lattice that has pictures, each piece is drawn with a letter, and adjacent pieces have distinct
letters. A triangle has the uppercase letter if it points up, and else the lowercase one. On other
lattices, each piece is a line of cells such as `0,0,1`. Below either form, a line such as
`color red: 0,0 1,0` lists the cells on which the pieces have a color.
"""

import re
import string
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from polyzoo.errors import InputError, add_error_context, format_value
from polyzoo.formats import tables
from polyzoo.formats.packings.pictures import (
    OPTIONAL_MARK,
    OUTSIDE_MARK,
    PictureLayout,
    has_pictures,
    parse_marks,
    parse_triangle_marks,
)
from polyzoo.formats.shapes import FORMATS
from polyzoo.formats.shapes.layouts import LAYER_SEPARATOR
from polyzoo.formats.shapes.lines import Lines, resolve_lattice
from polyzoo.formats.shapes.text import iter_paragraphs
from polyzoo.formats.tables import Line
from polyzoo.lattices import Cell, Lattice
from polyzoo.regions import Packing
from polyzoo.regions.cells import find_components, translate_to_origin
from polyzoo.regions.colors import ColorsLike
from polyzoo.regions.packing import Placement
from polyzoo.shapes import Shape

LETTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits

_UNEXPECTED_CHARACTER = re.compile(
    f"[^{LETTERS}{re.escape(OPTIONAL_MARK + OUTSIDE_MARK + LAYER_SEPARATOR)} ]"
)
_CELL = re.compile("-?[0-9]{1,18}(,-?[0-9]{1,18})*")
_LETTER_IN_NAME = re.compile("(?:[a-z]+:)?([A-Z])[0-9]?")  # as in F5, hex:I4 and soma:L
_CELL_LIST_LINE = re.compile(r"\s*(piece|gaps) *:(.*)", re.IGNORECASE)
_COLOR_LINE = re.compile(r"\s*color +([^\s:]+) *:(.+)", re.IGNORECASE)


def format_packing(packing: Packing, previous_lattice: str = "square") -> str:
    """Return `packing` as text. The lattice line is omitted if it equals `previous_lattice`."""
    letters = _assign_letters(packing) if has_pictures(packing.lattice) and packing.pieces else None
    if letters and packing.lattice.name == "triangle":
        letters = {cell: mark.lower() if cell[2] else mark for cell, mark in letters.items()}
    if letters:
        body = _get_layout(packing.lattice, frozenset(letters)).format_picture(letters)
    else:
        lines = [f"piece: {_format_cells(cells)}" for cells in packing.pieces]
        if packing.gaps:
            lines.append(f"gaps: {_format_cells(packing.gaps)}")
        body = "\n".join(lines)
    if packing.colors:
        cells = [*chain(*packing.pieces), *packing.gaps]
        # A picture is read back at the origin.
        images = translate_to_origin(packing.lattice, cells) if letters else cells
        image_by_cell = dict(zip(cells, images, strict=True))
        for color, color_cells in packing.colors:
            color_images = tuple(image_by_cell[cell] for cell in color_cells)
            body += f"\ncolor {color}: {_format_cells(color_images)}"
    return (
        body if packing.lattice.name == previous_lattice else f"lattice: {packing.lattice}\n{body}"
    )


def read_packings(lines: Lines, default_lattice: Lattice | None) -> Iterator[Packing]:
    lattice, report = default_lattice or Lattice.load("square"), tables.LineReporter()
    for lattice_line, paragraph in iter_paragraphs(
        line for line in lines if not line[1].startswith("#")
    ):
        if lattice_line:
            with add_error_context(f"line {lattice_line[0]}"):
                lattice = resolve_lattice(lattice_line[1], default_lattice)
            continue
        while paragraph and paragraph[0][1].endswith(":"):
            report.add(paragraph.pop(0))
        if paragraph:
            colors = _pop_colors(paragraph)
            reader = _parse_cell_lists if _CELL_LIST_LINE.match(paragraph[0][1]) else _parse_picture
            yield reader(paragraph, lattice, colors)
    report.close()


def _pop_colors(paragraph: list[Line]) -> ColorsLike:
    """Remove the color lines from the end of `paragraph`, and return the cells of each color."""
    colors: dict[str, list[Cell]] = {}
    while len(paragraph) > 1 and (match := _COLOR_LINE.match(paragraph[-1][1])):
        colors.setdefault(match[1], []).extend(_parse_cells(paragraph.pop(), match, "color red"))
    return colors


def _parse_cells(line: Line, match: re.Match[str] | None, example_label: str) -> list[Cell]:
    """Return the cells in the second group of `match`."""
    if not match or not all(map(_CELL.fullmatch, match[2].split())):
        raise InputError(
            f"line {line[0]}: expected a line such as '{example_label}: 0,0 0,1',"
            f" got {format_value(line[1])}"
        )
    return [tuple(map(int, word.split(","))) for word in match[2].split()]


def _format_cells(cells: Placement) -> str:
    return " ".join(",".join(map(str, cell)) for cell in cells)


def _assign_letters(packing: Packing) -> dict[Cell, str] | None:
    """Return each cell's letter, or None if a piece is adjacent to every letter.

    A piece gets the letter of its name if that is unused.
    """
    lattice, marks = packing.lattice, dict.fromkeys(packing.gaps, OPTIONAL_MARK)
    alphabet = string.ascii_uppercase if lattice.name == "triangle" else LETTERS
    unused, unnamed = dict.fromkeys(alphabet), []
    for cells in packing.pieces:
        letter = _get_name_letter(lattice, cells)
        if letter in unused:
            del unused[letter]
            marks.update(dict.fromkeys(cells, letter))
        else:
            unnamed.append(cells)
    unused_letters = iter(unused)
    for cells in unnamed:
        letter = next(unused_letters, "")
        if not letter:
            adjacent_letters = {
                marks.get(neighbor) for cell in cells for neighbor in lattice.neighbors(cell)
            }
            letter = next(
                (candidate for candidate in alphabet if candidate not in adjacent_letters), ""
            )
        if not letter:
            return None
        marks.update(dict.fromkeys(cells, letter))
    return marks


@lru_cache(maxsize=1 << 14)
def _get_name_letter(lattice: Lattice, cells: Placement) -> str:
    """Return the letter in a piece's name, or "". A flat polycube has its polyomino's name."""
    name = Shape.from_cells(lattice, cells).name
    if name is None and lattice.name == "cube":
        for axis in range(3):
            if len({cell[axis] for cell in cells}) == 1:
                flat = [cell[:axis] + cell[axis + 1 :] for cell in cells]
                name = Shape.from_cells("square", flat).name
    match = _LETTER_IN_NAME.fullmatch(name or "")
    return match[1] if match else ""


@lru_cache(maxsize=4)
def _get_layout(lattice: Lattice, cells: frozenset[Cell]) -> PictureLayout:
    return PictureLayout(lattice, cells)


def _parse_picture(paragraph: list[Line], lattice: Lattice, colors: ColorsLike) -> Packing:
    for line_number, line in paragraph:
        if unexpected := _UNEXPECTED_CHARACTER.search(line.replace("/", "")):
            raise InputError(
                f"line {line_number}: {unexpected[0]!r} is not a piece's letter,"
                f" {OPTIONAL_MARK} or {OUTSIDE_MARK}; end a title with a colon"
            )
    with add_error_context(f"line {paragraph[0][0]}"):
        FORMATS["text"].validate_lattice(lattice)
        rows = [row for _, line in paragraph for row in line.split("/")]
        cells_by_mark: dict[str, list[Cell]] = {}
        for cell, mark in _parse_letters(rows, lattice).items():
            cells_by_mark.setdefault(mark, []).append(cell)
        gaps = cells_by_mark.pop(OPTIONAL_MARK, [])
        pieces = chain.from_iterable(
            find_components(lattice, cells) for cells in cells_by_mark.values()
        )
        return Packing(lattice, pieces, gaps, colors)


def _parse_letters(rows: list[str], lattice: Lattice) -> dict[Cell, str]:
    if lattice.name != "triangle":
        return parse_marks(rows, LETTERS + OPTIONAL_MARK, lattice)
    if any(re.search(f"[0-9{LAYER_SEPARATOR}]", row) for row in rows):
        raise InputError(
            "a triangle must be an uppercase letter if it points up, and else a lowercase one"
        )
    marks = parse_triangle_marks(rows, string.ascii_uppercase, string.ascii_lowercase, lattice)
    return {cell: mark.upper() for cell, mark in marks.items()}


def _parse_cell_lists(paragraph: list[Line], lattice: Lattice, colors: ColorsLike) -> Packing:
    pieces, gaps = [], []
    for line in paragraph:
        match = _CELL_LIST_LINE.match(line[1])
        cells = _parse_cells(line, match, "piece")
        if match and match[1].lower() == "piece":
            pieces.append(cells)
        else:
            gaps += cells
    with add_error_context(f"line {paragraph[0][0]}"):
        return Packing(lattice, pieces, gaps, colors)
