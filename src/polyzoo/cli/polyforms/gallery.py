"""Shows shapes side by side on a terminal."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import zip_longest

from polyzoo import Lattice, LimitError, Shape, list_names

GAP = "   "

type Figure = tuple[list[str], list[str]]  # the lines of a picture and of its caption


def is_supported(lattice: Lattice | None) -> bool:
    """Return whether standard output is a terminal and `lattice` has a text format."""
    return sys.stdout.isatty() and lattice is not None and _has_text_format(lattice)


def print_gallery(captioned_shapes: Iterable[tuple[Shape, Sequence[str]]]) -> None:
    """Print the shapes in rows that fit the terminal, each row as soon as it is full."""
    from shutil import get_terminal_size

    width = get_terminal_size().columns
    figures = (
        (_render_picture(shape, width), list(caption)) for shape, caption in captioned_shapes
    )
    for row_index, row in enumerate(_wrap_figures(figures, width)):
        if row_index > 0:
            print()
        print("\n".join(_format_row(row)), flush=True)


def build_caption(shape: Shape) -> list[str]:
    name = shape.name
    return [shape.key, name] if name else [shape.key]


@cache
def _has_text_format(lattice: Lattice) -> bool:
    return "text" in list_names("shape-format", lattice=lattice)


def _render_picture(shape: Shape, width: int) -> list[str]:
    """Return the lines of the picture of `shape`, or no lines if it is wider than `width`."""
    if not _has_text_format(shape.lattice):
        return []
    try:
        lines = shape.with_name(None).format("text").split("\n")
    except LimitError:
        return []
    rows = lines[1:] if lines[0].startswith("lattice:") else lines
    return rows if all(len(row) <= width for row in rows) else []


def _get_figure_width(figure: Figure) -> int:
    return max(map(len, figure[0] + figure[1]))


def _wrap_figures(figures: Iterable[Figure], width: int) -> Iterator[list[Figure]]:
    row: list[Figure] = []
    row_width = 0
    for figure in figures:
        if row and row_width + _get_figure_width(figure) > width:
            yield row
            row, row_width = [], 0
        row.append(figure)
        row_width += _get_figure_width(figure) + len(GAP)
    if row:
        yield row


def _format_row(row: list[Figure]) -> Iterator[str]:
    """Yield the lines of a row: bottom-aligned pictures with their captions below."""
    height = max(len(picture) for picture, _ in row)
    columns = [[""] * (height - len(picture)) + picture + caption for picture, caption in row]
    widths = list(map(_get_figure_width, row))
    for parts in zip_longest(*columns, fillvalue=""):
        yield GAP.join(map(str.ljust, parts, widths)).rstrip()
