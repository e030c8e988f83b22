"""Reads pictures of regions, which unlike shapes may have optional cells and be disconnected."""

from collections.abc import Iterator

from polyzoo.errors import InputError, add_error_context, format_value
from polyzoo.formats import tables
from polyzoo.formats.packings.pictures import (
    OPTIONAL_MARK,
    OUTSIDE_MARK,
    parse_marks,
    parse_triangle_marks,
)
from polyzoo.formats.shapes import FORMATS, key, pictures, text
from polyzoo.formats.shapes.layouts import EMPTY, FILLED, LAYER_SEPARATOR
from polyzoo.formats.shapes.lines import Lines, resolve_lattice
from polyzoo.formats.shapes.triangles import DOWN, UP
from polyzoo.formats.tables import Line
from polyzoo.lattices import Cell, Lattice
from polyzoo.regions import Region
from polyzoo.regions.named_regions import REGION_EXAMPLES

_TRIANGLE_CHARACTERS = frozenset(f"{UP}{DOWN}{OPTIONAL_MARK}{EMPTY} /")


def read_regions(lines: Lines, default_lattice: Lattice | None) -> Iterator[Region]:
    """Yield the regions.

    Titles precede a picture, and a lone key or name gives its shape's cells.
    """
    lattice = default_lattice
    titles: list[Line] = []
    for lattice_line, paragraph in text.iter_paragraphs(lines):
        if lattice_line:
            with add_error_context(f"line {lattice_line[0]}"):
                lattice = resolve_lattice(lattice_line[1], default_lattice)
            continue
        leading_titles, remaining = tables.split_titles(paragraph, _is_title)
        titles += leading_titles
        if rows := list(remaining):
            yield _parse_region(rows, lattice, titles[-1] if titles else None)
            tables.report_titles(titles)
            titles = []
    if len(titles) == 1 and key.find_name(titles[0][1]):
        yield _parse_shape_region(titles[0], lattice)
    elif titles:
        raise InputError(
            f"line {titles[0][0]}: expected a region, got {format_value(titles[0][1])};"
            f" {REGION_EXAMPLES}"
        )


def _is_title(line: str) -> bool:
    is_triangles = _TRIANGLE_CHARACTERS.issuperset(line.strip()) and not set(line).isdisjoint(
        UP + DOWN
    )
    return not is_triangles and pictures.is_title(line)


def _parse_shape_region(line: Line, lattice: Lattice | None) -> Region:
    with add_error_context(f"line {line[0]}"):
        shape = key.parse_key(line[1].strip(), lattice)
    return Region(shape.lattice, shape.cells)


def _parse_region(lines: list[Line], lattice: Lattice | None, title: Line | None) -> Region:
    if len(lines) == 1 and key.find_keys(lines[0][1]) and lines[0][1].strip("xXoO01_ "):
        return _parse_shape_region(lines[0], lattice)
    lines = [(line_number, row) for line_number, line in lines for row in line.split("/")]
    lattice = lattice or _infer_lattice({mark for _, row in lines for mark in row})
    FORMATS["text"].validate_lattice(lattice)
    if lattice.name == "triangle":
        marks = _parse_triangles(lines, lattice)
    else:
        rows = _parse_rows(lines, lattice, title)
        with add_error_context(f"line {lines[0][0]}"):
            marks = parse_marks(rows, FILLED + OPTIONAL_MARK, lattice)
    optional = {cell for cell, mark in marks.items() if mark == OPTIONAL_MARK}
    return Region(lattice, marks.keys() - optional, optional)


def _infer_lattice(marks: set[str]) -> Lattice:
    """Return the lattice of a picture that does not specify one."""
    if not marks.isdisjoint(UP):
        return Lattice.load("triangle")
    return Lattice.load("cube" if LAYER_SEPARATOR in marks else "square")


def _parse_rows(lines: list[Line], lattice: Lattice, title: Line | None) -> list[str]:
    """Validate the rows as a shape's picture, with optional cells as gaps (0 in a matrix)."""
    is_matrix = any(separator in row.lstrip("\t") for _, row in lines for separator in ",;\t")
    gap = "0" if is_matrix else OUTSIDE_MARK
    emptied_lines = [(line_number, row.replace(OPTIONAL_MARK, gap)) for line_number, row in lines]
    rows = pictures.parse_picture_rows(title, emptied_lines, lattice)
    if emptied_lines == lines:
        return rows
    # Parse again with the optional cells filled. The two results differ at exactly those cells.
    cell = next((mark for _, row in lines for mark in row if mark in FILLED), "1")
    filled_lines = [(line_number, row.replace(OPTIONAL_MARK, cell)) for line_number, row in lines]
    pairs = zip(rows, pictures.parse_picture_rows(None, filled_lines, lattice), strict=True)
    return [_mark_optional_cells(row, filled_row) for row, filled_row in pairs]


def _mark_optional_cells(row: str, filled_row: str) -> str:
    pairs = zip(row.ljust(len(filled_row)), filled_row, strict=False)
    return "".join(OPTIONAL_MARK if b in FILLED and a not in FILLED else b for a, b in pairs)


def _parse_triangles(lines: list[Line], lattice: Lattice) -> dict[Cell, str]:
    for line_number, row in lines:
        if unexpected := [mark for mark in row if mark not in _TRIANGLE_CHARACTERS]:
            raise InputError(
                f"line {line_number}: {unexpected[0]!r} is not a triangle (^ or v),"
                f" {OPTIONAL_MARK} or {OUTSIDE_MARK}"
            )
    with add_error_context(f"line {lines[0][0]}"):
        return parse_triangle_marks([row for _, row in lines], UP, DOWN, lattice)
