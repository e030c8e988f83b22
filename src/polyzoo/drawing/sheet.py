"""Lays figures out in a grid, with their captions."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Real

from polyzoo.drawing import svg
from polyzoo.drawing.pages import lay_out_pages
from polyzoo.drawing.picture import (
    PIXELS_PER_MM,
    Picture,
    build_print_picture,
    build_screen_picture,
)
from polyzoo.drawing.svg import Figure
from polyzoo.errors import InputError, LimitError, format_value, validate_int
from polyzoo.formats import lengths
from polyzoo.formats.lengths import Page

MAX_FIGURES = 5_000
MAX_CELLS = 200_000
MAX_SCALE = 100

GAP = 22
CAPTION_SIZE = 12
LEADING = 16


@dataclass(frozen=True)
class Sheet:
    """The layout options of a picture. `footnote` is a line of text at the bottom.

    `cell` is the length of a cell's shortest edge in millimeters, for figures at real size.
    """

    columns: int | None = None
    scale: float = 1
    footnote: str = ""
    cell: float | None = None
    page: Page | None = None

    @staticmethod
    def parse(columns: int | None, scale: float, cell: str | None, page: str | None) -> Sheet:
        """Return the sheet for the options of `draw`."""
        return Sheet(
            columns,
            scale,
            cell=None if cell is None else lengths.parse_positive_length(cell, "the cell"),
            page=None if page is None else Page.parse(page),
        )

    def __post_init__(self) -> None:
        if self.columns is not None:
            validate_int(self.columns, "columns")
        scale: object = self.scale
        if not isinstance(scale, Real) or not self.scale > 0:
            raise InputError(f"scale must be a number > 0, got {format_value(scale)}")
        if self.scale > MAX_SCALE:
            raise LimitError(f"scale must be at most {MAX_SCALE}, got {format_value(scale)}")
        if self.cell is not None and self.scale != 1:
            raise InputError("--cell and --scale both set the size; give one of them")

    @property
    def edge(self) -> float | None:
        """`cell` in pixels."""
        return None if self.cell is None else self.cell * PIXELS_PER_MM

    def lay_out_figures(
        self, figures: Sequence[Figure], captions: Sequence[str], legend: Sequence[Figure] = ()
    ) -> Picture:
        """Return the picture.

        Columns are as wide as the widest figure, and rows as tall as needed.
        """
        caption_figures = [_draw_paragraph(caption) for caption in captions]
        if self.page is not None:
            captioned_figures = list(map(_attach_caption, figures, caption_figures)) or figures
            return lay_out_pages([*captioned_figures, *legend], self.page, self.columns, self.scale)
        columns = self.columns or _choose_column_count(figures, caption_figures)
        blocks = [_lay_out_grid(figures, caption_figures, columns)]
        if legend:
            blocks.append(_draw_legend(legend, max(blocks[0].width, 400)))
        if self.footnote:
            blocks.append(_draw_paragraph(self.footnote))
        content = _lay_out_grid(blocks, [], 1)
        width, height = _round_up(content.width + 2 * GAP), _round_up(content.height + 2 * GAP)
        build_picture = build_screen_picture if self.cell is None else build_print_picture
        return build_picture(
            content.format_centered(complex(width, -height) / 2), width, height, self.scale
        )


def collect_within_limits[Item](
    items: Iterable[Item], count_cells: Callable[[Item], int], noun: str
) -> list[Item]:
    """Return `items` as a list. Stop with `LimitError` at the first that exceeds the limits."""
    collected: list[Item] = []
    cell_count = 0
    for item in items:
        cell_count += count_cells(item)
        if len(collected) == MAX_FIGURES or cell_count > MAX_CELLS:
            raise make_sheet_limit_error(noun, len(collected))
        collected.append(item)
    if not collected:
        raise InputError(f"there are no {noun} to draw")
    return collected


def make_sheet_limit_error(noun: str, capacity: int) -> LimitError:
    unit_name = "cells" if noun in ("shapes", "packings") else "sites"
    message = f"a sheet holds at most {MAX_FIGURES:,} {noun}, with {MAX_CELLS:,} {unit_name} in all"
    hint = f"; take fewer, with `head -n {capacity}` in a pipe or itertools.islice in Python"
    return LimitError(message + hint if capacity else message)


def parse_captions(captions: object, figure_count: int) -> list[str]:
    """Validate `captions`, and return one string per figure. `"number"` numbers the figures."""
    if captions is None:
        return []
    if isinstance(captions, str) and captions == "number":
        captions = range(1, figure_count + 1)
    if isinstance(captions, Iterable) and not isinstance(captions, str):
        texts = [str(caption) for caption in islice(captions, figure_count + 1)]
        if len(texts) == figure_count:
            return texts
    raise InputError(
        f"captions must have one string for each of the {figure_count:,} figures,"
        f" got {format_value(captions)}"
    )


def _attach_caption(figure: Figure, caption_figure: Figure) -> Figure:
    return _lay_out_grid([figure], [caption_figure], 1)


def _draw_paragraph(text: str) -> Figure:
    rows = text.splitlines()
    half = max((svg.estimate_text_width(row, CAPTION_SIZE) for row in rows), default=0) / 2
    texts = (
        svg.draw_text(-1j * LEADING * (i + 1), row, size=CAPTION_SIZE) for i, row in enumerate(rows)
    )
    return Figure.from_points([-half, half - 1j * LEADING * (len(rows) + 0.4 * bool(rows))], texts)


def _draw_legend(entries: Sequence[Figure], available_width: float) -> Figure:
    """Lay out `entries`, padded to equal widths so that their left ends align."""
    width = max(entry.width for entry in entries)
    padded_entries = [replace(entry, high=entry.high + width - entry.width) for entry in entries]
    return _lay_out_grid(padded_entries, [], max(int(available_width // (width + GAP)), 1))


def _choose_column_count(figures: Sequence[Figure], caption_figures: Sequence[Figure]) -> int:
    """Return a column count that gives about a 3:2 sheet, preferring a full last row."""
    figure_count = len(figures)
    width = max(figure.width for figure in [*figures, *caption_figures]) + GAP
    height = sum(figure.height for figure in [*figures, *caption_figures]) / figure_count + GAP
    ideal = max(math.sqrt(1.5 * figure_count * height / width), min(figure_count, 640 / width))

    def compute_penalty(columns: int) -> float:
        return round(abs(math.log(columns / ideal)) + 0.6 * (-figure_count % columns) / columns, 6)

    return min(range(1, figure_count + 1), key=compute_penalty)


def _lay_out_grid(
    figures: Sequence[Figure], caption_figures: Sequence[Figure], columns: int
) -> Figure:
    pitch = max(figure.width for figure in [*figures, *caption_figures]) + GAP
    elements, top = [], 0.0
    for start in range(0, len(figures), columns):
        row, row_captions = (
            figures[start : start + columns],
            caption_figures[start : start + columns],
        )
        height = max(figure.height for figure in row)
        for i, figure in enumerate(row):
            elements.append(figure.format_centered(complex(i * pitch, top - height / 2)))
        for i, caption_figure in enumerate(row_captions):
            elements.append(
                caption_figure.format_centered(
                    complex(i * pitch, top - height - caption_figure.height / 2)
                )
            )
        top -= (
            height
            + max((caption_figure.height for caption_figure in row_captions), default=0)
            + GAP
        )
    half, last = (pitch - GAP) / 2, min(columns, len(figures)) - 1
    return Figure("\n".join(elements), complex(-half, top + GAP), last * pitch + half)


def _round_up(length: float) -> int:
    return math.ceil(length - 1e-6)


def compute_sheet_capacity(figure_size: int) -> int:
    """Return the maximum number of figures that `draw` accepts.

    Args:
        figure_size: The number of cells or sites in each figure.

    Returns:
        The number of figures.

    Raises:
        InputError: `figure_size` is not a positive integer.

    Examples:
        >>> pz.compute_sheet_capacity(5), pz.compute_sheet_capacity(100)
        (5000, 2000)
    """
    return min(MAX_FIGURES, MAX_CELLS // validate_int(figure_size, "figure_size"))
