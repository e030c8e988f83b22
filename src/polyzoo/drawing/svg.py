"""The SVG elements from which pictures are built.

A point is a complex number, in pixels and with the imaginary axis up; it is flipped on writing.
Only presentation attributes are used, so that pictures on one web page cannot restyle each other.
"""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

FOREGROUND = "#22252a"
BACKGROUND = "#ffffff"
THICK_STROKE, THIN_STROKE = 1.6, 0.7
LABEL_SIZE = 10

type Line = Sequence[complex]
type Segment = tuple[complex, complex]

_INVALID_XML_CHARACTER = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Figure:
    """SVG elements, with the lower left and upper right corners of their bounding box."""

    body: str
    low: complex
    high: complex

    @staticmethod
    def from_points(
        points: Sequence[complex], elements: Iterable[str], margin: float = 0
    ) -> Figure:
        xs, ys = [point.real for point in points], [point.imag for point in points]
        low, high = complex(min(xs), min(ys)), complex(max(xs), max(ys))
        return Figure("".join(elements), low - margin * (1 + 1j), high + margin * (1 + 1j))

    @property
    def width(self) -> float:
        return (self.high - self.low).real

    @property
    def height(self) -> float:
        return (self.high - self.low).imag

    def format_centered(self, point: complex) -> str:
        shift = _format_point(point - (self.low + self.high) / 2)
        return f'<g transform="translate({shift})">{self.body}</g>'

    def add_title(self, content: str | None) -> Figure:
        """Return a copy with a title, shown only as a tooltip or as a name in editors."""
        if not content:
            return self
        return Figure(f"<title>{_escape_text(content)}</title>{self.body}", self.low, self.high)

    def rotate_quarter_turn(self) -> Figure:
        """Return a copy rotated by 90 degrees counterclockwise."""
        body = f'<g transform="rotate(-90)">{self.body}</g>'
        return Figure.from_points([self.low * 1j, self.high * 1j], [body])

    def scale_by(self, factor: float) -> Figure:
        """Return a copy scaled by `factor`, including its strokes and text."""
        if factor == 1:
            return self
        body = f'<g transform="scale({factor:.6f},{factor:.6f})">{self.body}</g>'
        return Figure(body, factor * self.low, factor * self.high)


def format_number(value: float) -> str:
    # The offset makes ties round identically on every processor.
    return f"{value + 1e-6:z.2f}".rstrip("0").removesuffix(".")


def draw_polygons(polygons: Iterable[Line], fill: str, border: float = 0) -> str:
    """Return `polygons` as one path, so that no seam shows between them."""
    data = "".join(f"M{' '.join(map(_format_point, polygon))}Z" for polygon in polygons)
    return f'<path d="{data}" fill="{fill}"{_format_stroke(FOREGROUND, border)}/>' if data else ""


def draw_lines(
    paths: Iterable[Line], width: float, color: str = FOREGROUND, *, dashed: bool = False
) -> str:
    data = "".join(f"M{' '.join(map(_format_point, path))}" for path in paths)
    dashes = ' stroke-dasharray="3 4"' if dashed else ""
    return f'<path d="{data}"{_format_stroke(color, width)}{dashes}/>' if data else ""


def draw_disk(center: complex, radius: float, fill: str, border: float = 0) -> str:
    x, y = format_number(center.real), format_number(-center.imag)
    geometry = f'cx="{x}" cy="{y}" r="{format_number(radius)}"'
    return f'<circle {geometry} fill="{fill}"{_format_stroke(FOREGROUND, border)}/>'


def draw_outlined_line(path: Line, width: float, fill: str, border: float) -> str:
    """Return a thick line with a border."""
    return draw_lines([path], width + 2 * border) + draw_lines([path], width, fill)


def draw_curves(controls: Iterable[Line], width: float, color: str) -> str:
    """Return cubic Bézier curves of four control points each, with butt caps."""
    data = "".join(
        f"M{_format_point(points[0])}C{' '.join(map(_format_point, points[1:]))}"
        for points in controls
    )
    return f'<path d="{data}"{_format_stroke(color, width)} stroke-linecap="butt"/>'


def draw_text(
    center: complex, content: str, color: str = FOREGROUND, size: float = LABEL_SIZE
) -> str:
    # Not every renderer supports dominant-baseline, so the baseline is lowered by half a digit.
    coordinates = f'x="{format_number(center.real)}" y="{format_number(0.36 * size - center.imag)}"'
    return f'<text {coordinates} font-size="{size:g}" fill="{color}">{_escape_text(content)}</text>'


def estimate_text_width(content: str, size: float = LABEL_SIZE) -> float:
    """Return an overestimate of the width, since the viewer chooses the font."""
    return size * sum(map(_estimate_advance_width, content))


def join_segments(segments: Iterable[Segment]) -> list[Line]:
    """Return polylines, joining segments wherever one starts at the end of another."""
    segments_by_start: dict[str, list[Segment]] = defaultdict(list)
    for segment in segments:
        segments_by_start[_format_point(segment[0])].append(segment)
    paths: list[Line] = []
    for remaining in segments_by_start.values():
        while remaining:
            path = list(remaining.pop())
            while successors := segments_by_start.get(_format_point(path[-1])):
                path.append(successors.pop()[1])
            paths.append(path)
    return paths


def _escape_text(content: str) -> str:
    return html.escape(_INVALID_XML_CHARACTER.sub(" ", content), quote=False)


def _estimate_advance_width(character: str) -> float:
    if character in "MWmw@%" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.34 if character in " ,.:;il" else 0.76 if character.isupper() else 0.64


def _format_point(point: complex) -> str:
    return f"{format_number(point.real)},{format_number(-point.imag)}"


def _format_stroke(color: str, width: float) -> str:
    return f' stroke="{color}" stroke-width="{format_number(width)}"' if width else ""
