"""Text pictures of regions and packings, with the same layout as pictures of shapes."""

from collections.abc import Collection, Mapping

from polyzoo.errors import InputError
from polyzoo.formats.shapes import FORMATS, layouts
from polyzoo.formats.shapes.layouts import LAYER_SEPARATOR
from polyzoo.lattices import Cell, Lattice
from polyzoo.regions.cells import translate_to_origin, validate_cell_count

OPTIONAL_MARK = "?"  # an optional cell of a region, or one that a packing leaves empty
OUTSIDE_MARK = "."


def has_pictures(lattice: Lattice) -> bool:
    return FORMATS["text"].supports_lattice(lattice)


def parse_marks(rows: list[str], marks: Collection[str], lattice: Lattice) -> dict[Cell, str]:
    """Return the character at each cell that has one of `marks`, with cells at the origin."""
    if any(LAYER_SEPARATOR in row for row in rows) and lattice.name != "cube":
        raise InputError(
            f"{LAYER_SEPARATOR} separates the layers of cubes, but the lattice is {lattice}"
        )
    validate_cell_count(sum(row.count(mark) for row in rows for mark in marks))
    translation_table = str.maketrans({mark: "#" for mark in marks if mark not in layouts.FILLED})
    cells = list(layouts.parse_cells([row.translate(translation_table) for row in rows], lattice))
    # The cells are ordered by row from the bottom, and then from left to right.
    characters = [character for row in reversed(rows) for character in row if character in marks]
    return dict(zip(translate_to_origin(lattice, cells), characters, strict=True)) if cells else {}


def parse_triangle_marks(
    rows: list[str], up_marks: str, down_marks: str, lattice: Lattice
) -> dict[Cell, str]:
    """As `parse_marks`, on `triangle`. The other cells determine an optional cell's direction."""
    marks = {
        (column, y): mark
        for y, row in enumerate(reversed(rows))
        for column, mark in enumerate(row)
        if mark in up_marks or mark in down_marks or mark == OPTIONAL_MARK
    }
    validate_cell_count(len(marks))
    # Cell (x, y, site) is in column 2x + y + site, if the picture is moved right by `shift`.
    shifts = {
        (column - y - (0 if mark in up_marks else 1)) % 2
        for (column, y), mark in marks.items()
        if mark != OPTIONAL_MARK
    }
    if len(shifts) != 1:
        raise InputError(
            f"triangles must alternate between up ({up_marks[0]}) and down ({down_marks[0]})"
            " in each row and column, and a picture must have at least one"
        )
    shift = shifts.pop()
    cells = [((column - y - shift) // 2, y, (column - y - shift) % 2) for column, y in marks]
    return dict(zip(translate_to_origin(lattice, cells), marks.values(), strict=True))


class PictureLayout:
    """The character offset of each cell of a region in its picture."""

    def __init__(self, lattice: Lattice, cells: Collection[Cell]) -> None:
        translated_cells = translate_to_origin(lattice, cells)
        width, height = (max(cell[axis] for cell in translated_cells) + 1 for axis in (0, 1))
        columns = [_compute_column(cell, lattice, width) for cell in translated_cells]
        left = min(columns) if lattice.name in ("hex", "triangle") else 0
        length = max(columns) + 1 - left
        if lattice.name == "cube":
            length += width - 1 - max(columns) % (width + 1)  # pad the last layer
        layouts.validate_picture_size(length * height, height)
        rows = [_build_blank_row(lattice, width, length, left + y) for y in reversed(range(height))]
        self.blank_picture = "\n".join(row.ljust(length) for row in rows)
        self.offset_by_cell = {
            cell: (height - 1 - translated[1]) * (length + 1) + column - left
            for cell, translated, column in zip(cells, translated_cells, columns, strict=True)
        }

    def format_picture(self, marks: Mapping[Cell, str]) -> str:
        characters = list(self.blank_picture)
        for cell, mark in marks.items():
            characters[self.offset_by_cell[cell]] = mark
        return "\n".join(row.rstrip() for row in "".join(characters).split("\n"))


def _compute_column(cell: Cell, lattice: Lattice, width: int) -> int:
    if lattice.name == "hex":
        return 2 * cell[0] + cell[1]
    if lattice.name == "triangle":
        return 2 * cell[0] + cell[1] + cell[2]
    if lattice.name == "cube":
        return cell[0] + cell[2] * (width + 1)
    return cell[0]


def _build_blank_row(lattice: Lattice, width: int, length: int, shift: int) -> str:
    pattern = OUTSIDE_MARK
    if lattice.name == "hex":
        pattern = f" {OUTSIDE_MARK}" if shift % 2 else f"{OUTSIDE_MARK} "
    elif lattice.name == "cube":
        pattern = OUTSIDE_MARK * width + LAYER_SEPARATOR
    return (pattern * (length // len(pattern) + 1))[:length]
