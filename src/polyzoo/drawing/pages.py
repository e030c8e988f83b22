"""Lays figures out on pages, in reading order and at their real size."""

from collections.abc import Sequence

from polyzoo.drawing.picture import PIXELS_PER_MM, Picture, build_print_picture, combine_pages
from polyzoo.drawing.svg import Figure
from polyzoo.errors import InputError
from polyzoo.formats.lengths import Page

MARGIN = 7  # millimeters: a little over the quarter inch that many printers leave blank
GAP = 3 * PIXELS_PER_MM  # space for cutting
TOLERANCE = 0.01  # pixels, for rounding
MIN_SCALE = 0.01


def lay_out_pages(
    figures: Sequence[Figure], page: Page, columns: int | None, scale: float
) -> Picture:
    """Lay out `figures`, rotating any that fits only sideways. `columns` is the row length."""
    if scale < MIN_SCALE:
        raise InputError(f"on a page, the scale must be at least {MIN_SCALE}, got {scale}")
    width = (page.width - 2 * MARGIN) * PIXELS_PER_MM / scale + TOLERANCE
    height = (page.height - 2 * MARGIN) * PIXELS_PER_MM / scale + TOLERANCE
    gap = GAP / scale
    fitted = []
    for number, figure in enumerate(figures, 1):
        if figure.width <= width and figure.height <= height:
            fitted.append(figure)
        elif figure.height <= width and figure.width <= height:
            fitted.append(figure.rotate_quarter_turn())
        else:
            width_mm, height_mm = (
                side * scale / PIXELS_PER_MM for side in (figure.width, figure.height)
            )
            raise page.make_overflow_error(f"figure {number}", width_mm, height_mm, MARGIN)

    margin = MARGIN * PIXELS_PER_MM / scale
    pages: list[list[str]] = [[]]
    top = 0.0
    for row in _split_rows(fitted, width, gap, columns):
        row_height = max(figure.height for figure in row)
        if top + row_height > height:
            pages.append([])
            top = 0
        left = 0.0
        for figure in row:
            center = complex(left + figure.width / 2, -top - row_height + figure.height / 2)
            pages[-1].append(figure.format_centered(center + complex(margin, -margin)))
            left += figure.width + gap
        top += row_height + gap
    page_size = page.width * PIXELS_PER_MM / scale, page.height * PIXELS_PER_MM / scale
    return combine_pages(
        [build_print_picture("\n".join(elements), *page_size, scale) for elements in pages]
    )


def _split_rows(
    figures: Sequence[Figure], width: float, gap: float, columns: int | None
) -> list[list[Figure]]:
    rows: list[list[Figure]] = [[]]
    used_width = 0.0
    for figure in figures:
        if len(rows[-1]) == columns or used_width + figure.width > width:
            if columns and len(rows[-1]) < columns:
                raise InputError(
                    f"{columns} columns do not fit on the page; give fewer, or leave --columns out"
                )
            rows.append([])
            used_width = 0
        rows[-1].append(figure)
        used_width += figure.width + gap
    return rows
