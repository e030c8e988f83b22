"""Text pictures, separated by blank lines, with optional titles.

The title directly above a picture is the name of its shape. Other titles are reported as skipped.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import BinaryIO, NoReturn

from polyzoo.errors import InputError, add_error_context, format_value
from polyzoo.formats import tables
from polyzoo.formats.shapes import layouts, pictures, triangles, user_names
from polyzoo.formats.shapes.catalog import FORMATS
from polyzoo.formats.shapes.lines import MAX_TITLES, PACKINGS_HINT, Lines, is_blank, resolve_lattice
from polyzoo.formats.tables import Line
from polyzoo.lattices import Lattice
from polyzoo.shapes import Shape

LATTICE_LINE = re.compile(r"(?i)\s*lattice *:([^/]*)/?(.*)")


@dataclass(frozen=True)
class _TitledShape:
    """A shape with the titles since the previous shape. `name` is from `titles[name_index]`."""

    shape: Shape
    titles: list[Line]
    name: str | None = None
    name_index: int = 0


def parse_shapes(lines: Lines, expected_lattice: Lattice | None) -> Iterator[Shape]:
    titled_shapes = _iter_titled_shapes(lines, expected_lattice)
    head = list(islice(titled_shapes, 1))
    if (
        head
        and head[0].name
        and not user_names.parse_name_line(head[0].titles[head[0].name_index][1])
    ):
        head += islice(titled_shapes, 1)
        if not head[-1].name:  # if only the first picture has a title, it is the file's title
            head[0] = replace(head[0], name=None)
    report = tables.LineReporter()
    for titled in chain(head, titled_shapes):
        for title in titled.titles[: titled.name_index] if titled.name else titled.titles:
            report.add(title)
        yield user_names.apply_name(titled.shape, titled.name)
    report.close()


def _iter_titled_shapes(lines: Lines, expected_lattice: Lattice | None) -> Iterator[_TitledShape]:
    lattice = expected_lattice or Lattice.load("square")
    titles: list[Line] = []  # those since the last picture
    previous_is_lettered = False  # whether that picture was drawn in a letter
    for lattice_line, paragraph in iter_paragraphs(lines):
        if lattice_line:
            with add_error_context(f"line {lattice_line[0]}"):
                lattice = resolve_lattice(lattice_line[1], expected_lattice)
                FORMATS["text"].validate_lattice(lattice)
            continue
        new_titles, rows, is_lettered = _split_paragraph(paragraph, previous_is_lettered, lattice)
        titles += new_titles
        if len(titles) > MAX_TITLES:
            _reject_title(titles[0])
        if not rows:
            continue
        if previous_is_lettered or is_lettered:
            _reject_lettered_rows(titles[: len(titles) - len(new_titles)])
        if lattice.name == "triangle" or triangles.is_top_row(rows[0][1]):
            with add_error_context(f"line {rows[0][0]}"):
                triangle_lattice = resolve_lattice("triangle", expected_lattice)
            shape = triangles.parse_picture(rows, triangle_lattice)
        else:
            shape = pictures.parse_picture(titles[-1] if titles else None, rows, lattice)
        yield _attach_titles(shape, titles, rows[0][1], is_adjacent=bool(new_titles))
        titles, previous_is_lettered = [], is_lettered
    if titles:
        _reject_title(titles[0])


def _attach_titles(
    shape: Shape, titles: list[Line], first_row: str, is_adjacent: bool
) -> _TitledShape:
    """Attach `titles` to `shape`. `is_adjacent` is whether no blank line follows the last one."""
    if not titles:
        return _TitledShape(shape, titles)
    name_index = len(titles) - (2 if pictures.is_underline(titles[-1][1]) else 1)
    title = titles[name_index][1]
    if not (is_adjacent or title.endswith(":") or user_names.parse_name_line(title)):
        return _TitledShape(shape, titles)
    return _TitledShape(shape, titles, user_names.parse_title(title, first_row), name_index)


def format_shape(shape: Shape, previous_lattice: str = "square") -> str:
    """Return the picture, with a `lattice:` line unless it and the previous one are `square`."""
    rows = render_rows(shape)
    if name_line := user_names.format_name_line(shape):
        rows.insert(0, name_line)
    if not shape.lattice.name == previous_lattice == "square":
        rows.insert(0, f"lattice: {shape.lattice}")
    return "\n".join(rows)


def render_rows(shape: Shape) -> list[str]:
    return (
        triangles.render_rows(shape)
        if shape.lattice.name == "triangle"
        else layouts.render_rows(shape)
    )


def write_stream(shapes: Iterable[Shape], stream: BinaryIO) -> None:
    separator, previous_lattice = "", "square"
    for shape in shapes:
        stream.write(f"{separator}{format_shape(shape, previous_lattice)}\n".encode())
        separator, previous_lattice = "\n", shape.lattice.name


def iter_paragraphs(lines: Lines) -> Iterator[tuple[Line | None, list[Line]]]:
    """Yield `(name_line, [])` for each `lattice:` line, and `(None, lines)` for each paragraph."""
    paragraph: list[Line] = []
    character_count = row_count = 0
    for number, line in lines:
        lattice_line = LATTICE_LINE.match(line)
        if paragraph and (lattice_line or is_blank(line)):
            yield None, paragraph
            paragraph, character_count, row_count = [], 0, 0
        if lattice_line:
            yield (number, lattice_line[1].strip(" \t,;\N{NO-BREAK SPACE}")), []
            line = lattice_line[2]
        if not is_blank(line):
            line = line.replace("\N{NO-BREAK SPACE}", " ").rstrip()
            character_count += len(line)
            row_count += line.count("/") + 1
            layouts.validate_picture_size(character_count, row_count)
            paragraph.append((number, line))
    if paragraph:
        yield None, paragraph


def _split_paragraph(
    paragraph: list[Line], follows_lettered: bool, lattice: Lattice
) -> tuple[list[Line], list[Line], bool]:
    """Return the titles, the rows of the picture if any, and whether it is drawn in a letter."""
    start = 0
    while start < len(paragraph) and pictures.is_title(paragraph[start][1], start > 0):
        start += 1
    titles, lines = paragraph[:start], paragraph[start:]
    if lattice.name == "triangle":
        if not lines and titles[-1][1].strip(f"{layouts.EMPTY} \t") == "v":  # a lone triangle
            lines.append(titles.pop())
        lettered_start = None
    else:
        lettered_start = None if lines else pictures.find_lettered_picture(titles, follows_lettered)
    if lettered_start is not None:
        letter = pictures.find_drawing_letter(titles[-1][1]) or ""
        lines = [(number, line.replace(letter, "#")) for number, line in titles[lettered_start:]]
        titles = titles[:lettered_start]
    rows = [(number, row) for number, line in lines for row in line.split("/")]
    return titles, rows, lettered_start is not None


def _reject_lettered_rows(titles: list[Line]) -> None:
    """Next to a picture drawn in a letter, a detached title such as III may be a piece too."""
    for number, title in titles:
        letter = pictures.find_drawing_letter(title)
        if letter and title.count(letter) > 1:
            raise InputError(
                f"line {number}: {format_value(title.strip())} could be a title or a row of a"
                " picture; end a title with a colon, or draw the picture with #"
            )


def _reject_title(title: Line) -> NoReturn:
    hint = f"; {PACKINGS_HINT}" if title[1].isupper() else ""
    raise InputError(
        f"line {title[0]}: {format_value(title[1].strip())} is not a shape, nor the title of a"
        f" picture; cells are # and gaps are ., and --from names other formats{hint}"
    )
