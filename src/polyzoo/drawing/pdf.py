"""Converts SVG pages to one PDF with ReportLab. Supports only the SVG that polyzoo writes."""

import io
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

from polyzoo.errors import InputError, format_value, import_optional

POINTS_PER_PIXEL = 72 / 96
# Every PDF viewer has Helvetica, which covers Western European text. Other text needs one of
# `FONT_FILES` to be installed, and that font is embedded.
STANDARD_FONT, STANDARD_ENCODING = "Helvetica", "cp1252"
FONT_FILES = ("DejaVuSans.ttf", "NotoSans-Regular.ttf", "Arial Unicode.ttf", "Arial.ttf")

CAPS = {"butt": 0, "round": 1}
JOINS = {"miter": 0, "round": 1}
NON_ZERO = 1  # SVG's rule for what is inside a path

type Attributes = dict[str, str]


def build_pdf(pages: Iterable[tuple[str, float, float]]) -> bytes:
    """Return the PDF. Each of `pages` is (SVG, width, height), with the size in pixels."""
    stream = io.BytesIO()
    # An invariant document has no timestamp, so the output is reproducible.
    canvas = import_optional("reportlab.pdfgen.canvas", "pdf").Canvas(stream, invariant=True)
    canvas.setCreator("polyzoo")
    canvas.setViewerPreference("PrintScaling", "None")
    for svg, width, height in pages:
        root = ElementTree.fromstring(svg)
        canvas.setPageSize((width * POINTS_PER_PIXEL, height * POINTS_PER_PIXEL))
        zoom = width * POINTS_PER_PIXEL / _parse_numbers(root.attrib["viewBox"])[2]
        canvas.transform(zoom, 0, 0, -zoom, 0, height * POINTS_PER_PIXEL)
        for element in root:
            _draw_element(canvas, element, {})
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def _draw_element(canvas: Any, element: ElementTree.Element, inherited: Attributes) -> None:
    """Draw `element`, skipping `title` and `rect`, which is only the white background."""
    tag, attributes = element.tag.rpartition("}")[2], inherited | element.attrib
    canvas.saveState()
    for name, arguments in re.findall(r"(\w+)\((.*?)\)", element.get("transform", "")):
        _apply_transform(canvas, name, *_parse_numbers(arguments))
    if tag == "g":
        for child in element:
            _draw_element(canvas, child, attributes)
    elif tag == "path":
        path = _build_path(canvas, attributes["d"])
        canvas.drawPath(path, fillMode=NON_ZERO, **_set_paint(canvas, attributes))
    elif tag == "circle":
        geometry = (float(attributes[name]) for name in ("cx", "cy", "r"))
        canvas.circle(*geometry, **_set_paint(canvas, attributes))
    elif tag == "text":
        text = element.text or ""
        _set_paint(canvas, attributes)
        canvas.transform(1, 0, 0, -1, float(attributes["x"]), float(attributes["y"]))
        canvas.setFont(_select_font(text), float(attributes["font-size"]))
        canvas.drawCentredString(0, 0, text)
    else:
        assert tag in ("rect", "title"), tag
    canvas.restoreState()


def _apply_transform(canvas: Any, name: str, first: float, second: float | None = None) -> None:
    if name == "translate":
        canvas.translate(first, second or 0)
    elif name == "scale":
        canvas.scale(first, second or first)
    else:
        assert name == "rotate", name
        canvas.rotate(first)


def _set_paint(canvas: Any, attributes: Attributes) -> dict[str, bool]:
    """Set the fill and the stroke, and return which of them are present."""
    fill, stroke = attributes.get("fill", "none"), attributes.get("stroke", "none")
    if fill != "none":
        canvas.setFillColor(fill)
    if stroke != "none":
        canvas.setStrokeColor(stroke)
        canvas.setLineWidth(float(attributes["stroke-width"]))
        canvas.setLineCap(CAPS[attributes.get("stroke-linecap", "butt")])
        canvas.setLineJoin(JOINS[attributes.get("stroke-linejoin", "miter")])
        canvas.setDash(_parse_numbers(attributes.get("stroke-dasharray", "")))
    return {"fill": fill != "none", "stroke": stroke != "none"}


def _build_path(canvas: Any, data: str) -> Any:
    path = canvas.beginPath()
    for command, arguments in re.findall("([MLCZ])([^MLCZ]*)", data):
        numbers = _parse_numbers(arguments)
        if command == "Z":
            path.close()
        elif command == "C":
            path.curveTo(*numbers)
        else:
            points = zip(numbers[::2], numbers[1::2], strict=True)
            if command == "M":
                path.moveTo(*next(points))
            for point in points:
                path.lineTo(*point)
    return path


def _select_font(text: str) -> str:
    """Return a font with all characters of `text`. ReportLab draws missing ones as boxes."""
    with suppress(UnicodeEncodeError):
        text.encode(STANDARD_ENCODING)
        return STANDARD_FONT
    fonts = import_optional("reportlab.pdfbase.pdfmetrics", "pdf")
    true_type = import_optional("reportlab.pdfbase.ttfonts", "pdf")
    for name in FONT_FILES:
        with suppress(true_type.TTFError):
            if name not in fonts.getRegisteredFontNames():
                fonts.registerFont(true_type.TTFont(name, name))
            if all(ord(character) in fonts.getFont(name).face.charToGlyph for character in text):
                return name
    raise InputError(
        f"no font was found for {format_value(text)} in a PDF; install DejaVu Sans,"
        " which has Greek and Cyrillic, or write SVG"
    )


def _parse_numbers(text: str) -> list[float]:
    return [float(token) for token in text.replace(",", " ").split()]
