"""A finished picture, and its conversion to SVG, PNG and PDF files."""

import math
import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import override

from polyzoo.drawing import svg
from polyzoo.errors import (
    InputError,
    LimitError,
    PolyzooError,
    format_value,
    make_unknown_name_error,
    warn,
)
from polyzoo.files import GZIP_EXTENSION, FilePath, open_output
from polyzoo.formats.lengths import INCH

FORMATS = ("svg", "png", "pdf")
FONTS = "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', 'Noto Sans', sans-serif"
PIXELS_PER_MM = 96 / INCH
PAGE_GAP = 16  # pixels between pages in the combined SVG
PNG_ZOOM = 2
MAX_PAGE_FILES = 200  # all page files are open simultaneously
MAX_PIXELS = 1 << 27


@dataclass(frozen=True, repr=False)
class Picture:
    """A drawing, as returned by `draw`. It displays itself in a notebook.

    The constructor is internal, and may change.

    Args:
        svg: The SVG document.
        width: The width in pixels.
        height: The height in pixels.

    Attributes:
        svg: The picture as an SVG string. Several pages are stacked vertically.
        width: The width in pixels, at 96 per inch.
        height: The height in pixels, at 96 per inch.

    Examples:
        >>> pz.draw(pz.Shape.parse("###"), scale=2)
        <Picture: 232 by 136 pixels>
    """

    svg: str
    width: float
    height: float
    _pages: tuple[Picture, ...] = ()  # empty unless it was laid out on pages

    @property
    def pages(self) -> list[Picture]:
        """A list with one `Picture` for each page."""
        return list(self._pages) or [self]

    def pdf(self) -> bytes:
        """Render all pages as one PDF. This needs the extra `pdf`.

        Returns:
            The contents of the PDF file.

        Raises:
            InputError: No installed font has the characters of some text.
            PolyzooError: The extra is not installed.

        Examples:
            >>> pz.draw(pz.Shape.parse("##")).pdf()[:4]
            b'%PDF'
        """
        from polyzoo.drawing.pdf import build_pdf

        return build_pdf((page.svg, page.width, page.height) for page in self.pages)

    def png(self) -> bytes:
        """Render the picture as a PNG at twice its size in pixels. This needs the extra `png`.

        Returns:
            The contents of the PNG file.

        Raises:
            LimitError: The image would have too many pixels.
            PolyzooError: The extra or a font is not installed, or memory is insufficient.

        Examples:
            >>> pz.draw(pz.Shape.parse("##")).png()[1:4]
            b'PNG'
        """
        pixel_count = math.prod(math.ceil(PNG_ZOOM * side) for side in (self.width, self.height))
        if pixel_count > MAX_PIXELS:
            raise LimitError(
                f"a PNG may have at most {MAX_PIXELS:,} pixels, got {pixel_count:,};"
                " lower the scale, or write SVG"
            )
        if "<text" in self.svg and _render_picture(_build_font_probe("8")) == _render_picture(
            _build_font_probe("")
        ):
            raise PolyzooError(
                "no font was found for the text of the PNG; install DejaVu Sans, or write SVG"
            )
        return _render_picture(self)

    def save(self, path: FilePath, format: str | None = None) -> list[str]:
        """Write an SVG, a PNG or a PDF file, which is replaced only on success.

        Several pages of SVG or PNG get one file each: `deck-1.svg` and so on, for `deck.svg`.

        Args:
            path: The file, or `"-"` for standard output. If it ends in `.gz`, the output is
                gzipped, and `format` is required.
            format: `"svg"`, `"png"` or `"pdf"`; by default that of the extension, or else SVG.

        Returns:
            The paths of the files that were written.

        Raises:
            InputError: The format is not supported, or cannot hold several pages.
            LimitError: There are too many pages for one file each, or too many pixels for a PNG.

        Examples:
            >>> pz.draw(pz.Shape.parse("##")).save("domino.svg")
            ['domino.svg']
        """
        return write_picture(self, path, Picture.select_format(path, format))

    @staticmethod
    def select_format(path: FilePath, format: str | None = None) -> str:
        """Return the format that `save` would write, to validate a path before drawing.

        Args:
            path: As for `save`.
            format: As for `save`.

        Returns:
            `"svg"`, `"png"` or `"pdf"`.

        Raises:
            InputError: The format is not supported.

        Examples:
            >>> pz.Picture.select_format("deck.PDF"), pz.Picture.select_format("-")
            ('pdf', 'svg')
        """
        if format is None:
            return infer_format(path)
        if str(format).lower() not in FORMATS:
            raise make_unknown_name_error("format of pictures", format, FORMATS)
        return format.lower()

    def _repr_svg_(self) -> str:
        return self.svg

    @override
    def __repr__(self) -> str:
        if len(self._pages) > 1:
            return f"<Picture: {len(self._pages)} pages>"
        return f"<Picture: {self.width:.0f} by {self.height:.0f} pixels>"


def build_screen_picture(body: str, width: int, height: int, scale: float = 1) -> Picture:
    """Return `body` on a white background, with the origin at the upper left corner."""
    scaled_width, scaled_height = max(width * scale, 1), max(height * scale, 1)
    size = svg.format_number(scaled_width), svg.format_number(scaled_height)
    return Picture(
        _format_document(_add_background(body, width, height), size, (width, height)),
        scaled_width,
        scaled_height,
    )


def build_print_picture(body: str, width: float, height: float, scale: float = 1) -> Picture:
    """As `build_screen_picture`, with the size in millimeters, which all programs agree on."""
    scaled_width, scaled_height = width * scale, height * scale
    size = (
        _format_millimeters(scaled_width / PIXELS_PER_MM),
        _format_millimeters(scaled_height / PIXELS_PER_MM),
    )
    return Picture(
        _format_document(_add_background(body, width, height), size, (width, height)),
        scaled_width,
        scaled_height,
    )


def build_cut_picture(body: str, width: float, height: float) -> Picture:
    """Return `body`, whose coordinates are millimeters, without a background."""
    document = _format_document(
        body, (_format_millimeters(width), _format_millimeters(height)), (width, height)
    )
    return Picture(document, width * PIXELS_PER_MM, height * PIXELS_PER_MM)


def combine_pages(pages: Sequence[Picture]) -> Picture:
    """Return one picture of `pages`, which must all have the same size."""
    if len(pages) == 1:
        return replace(pages[0], _pages=tuple(pages))
    pitch = pages[0].height + PAGE_GAP
    width, height = pages[0].width, len(pages) * pitch - PAGE_GAP
    body = "\n".join(
        f'<g transform="translate(0,{svg.format_number(i * pitch)})">{page.svg}</g>'
        for i, page in enumerate(pages)
    )
    document = _format_document(
        body, (svg.format_number(width), svg.format_number(height)), (width, height)
    )
    return Picture(document, width, height, tuple(pages))


def _format_document(body: str, size: tuple[str, str], view: tuple[float, float]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]}" height="{size[1]}"'
        f' viewBox="0 0 {_format_length(view[0])} {_format_length(view[1])}">\n{body}\n</svg>\n'
    )


def _add_background(body: str, width: float, height: float) -> str:
    return (
        f'<rect width="{_format_length(width)}" height="{_format_length(height)}"'
        f' fill="{svg.BACKGROUND}"/>\n'
        '<g fill="none" stroke-linecap="round" stroke-linejoin="round" text-anchor="middle"'
        f' font-family="{FONTS}">\n{body}\n</g>'
    )


def _format_millimeters(length: float) -> str:
    return f"{_format_length(length)}mm"


def _format_length(length: float) -> str:
    return f"{length:.4f}".rstrip("0").removesuffix(".")


def infer_format(path: FilePath | None) -> str:
    """Return the format for the extension of `path`, or SVG if it has none."""
    extension = os.path.splitext(path or "")[1]  # noqa: PTH122
    format = extension[1:].lower() or "svg"
    if format not in FORMATS:
        raise InputError(
            f"a picture must be written as .svg, .png or .pdf, got {format_value(extension)}"
        )
    return format


def write_picture(picture: Picture, path: FilePath | None, format: str) -> list[str]:
    """Write `picture` and return the paths. No file is replaced until all have been written."""
    name = "-" if path is None else os.fspath(path)
    if format == "pdf":
        contents = [picture.pdf()]
    else:
        contents = [page.png() if format == "png" else page.svg.encode() for page in picture.pages]
    names = [name] if len(contents) == 1 else _build_page_paths(name, len(contents))
    with ExitStack() as files:
        for page_path, content in zip(names, contents, strict=True):
            # A picture cannot represent any file that this process has read.
            stream = files.enter_context(open_output(page_path, is_lossless=lambda: False))
            stream.write(content)
            stream.flush()
    if picture._pages and format != "pdf" and name != "-":
        _warn_of_other_pages(name, names)
    return names


def _warn_of_other_pages(name: str, written_paths: list[str]) -> None:
    """Warn of pages left by an earlier run, which could be mistaken for this picture's."""
    path = Path(name)
    stem, extension = _split_extension(path.name)
    page_pattern = re.compile(rf"{re.escape(stem)}(-\d+)?{re.escape(extension)}")
    pages = {entry.name for entry in path.parent.glob("*") if page_pattern.fullmatch(entry.name)}
    if stale_pages := sorted(pages - {Path(written_path).name for written_path in written_paths}):
        warn(
            f"{format_value(', '.join(stale_pages))} in the same directory did not come from this"
            " picture"
        )


def _split_extension(name: str) -> tuple[str, str]:
    """Return the parts before and after a page number, such as `v1.2` and `.svg.gz`."""
    stem, extension = os.path.splitext(name)  # noqa: PTH122
    if extension.lower() == GZIP_EXTENSION:
        stem, inner = _split_extension(stem)
        return stem, inner + extension
    return stem, extension


def _build_page_paths(name: str, page_count: int) -> list[str]:
    stem, extension = _split_extension(name)
    if extension.lower() in ("", GZIP_EXTENSION):
        raise InputError(
            f"there are {page_count} pages, and only a PDF holds several; give -o deck.pdf, or"
            " -o deck.svg for a numbered file of each"
        )
    if page_count > MAX_PAGE_FILES:
        raise LimitError(
            f"at most {MAX_PAGE_FILES} pages get a file each, got {page_count}; write a PDF"
        )
    digit_count = len(str(page_count))
    return [f"{stem}-{number:0{digit_count}}{extension}" for number in range(1, page_count + 1)]


def _render_picture(picture: Picture) -> bytes:
    from polyzoo.drawing.rendering import render_png

    return render_png(picture.svg, PNG_ZOOM)


def _build_font_probe(text: str) -> Picture:
    """Return a picture of `text`, to detect a missing font: the renderer silently omits text."""
    return build_screen_picture(svg.draw_text(8 - 8j, text), 16, 16)
