"""Previews for notebooks, which must be fast however large the object is.

Each drawing function returns SVG, or None to fall back on the object's `repr`.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from polyzoo.drawing.picture import Picture
from polyzoo.drawing.shapes import draw_shapes
from polyzoo.drawing.sheet import Sheet
from polyzoo.execution.runner import PreviewRunner
from polyzoo.shapes import Shape
from polyzoo.sites.group import Group

MAX_PREVIEW_FIGURES = 120
MAX_PREVIEW_CELLS = 2_000


def draw_shape_preview(subject: Shape) -> str | None:
    return draw_shapes([subject], Sheet()).svg if len(subject) <= MAX_PREVIEW_CELLS else None


def draw_group_preview(subject: Group) -> str | None:
    from polyzoo.drawing.colorings import draw_sites

    return draw_sites(subject, Sheet()).svg if is_small_group(subject) else None


def is_small_group(subject: Group) -> bool:
    """Return whether `subject` has few sites and few points, since not every atom is a site."""
    point_count = len(subject.layout.points) if subject.layout else 0
    return max(subject.sites, point_count) <= MAX_PREVIEW_CELLS // 4


def draw_family_preview(
    members: Iterator[Any],
    cell_count: int,
    preview_runner: PreviewRunner,
    draw: Callable[[list[Any], Sheet], Picture],
) -> str | None:
    """Draw the first `members` that `preview_runner` finds. Each has `cell_count` cells."""
    capacity = max(1, min(MAX_PREVIEW_FIGURES, MAX_PREVIEW_CELLS // cell_count))
    first_members = list(islice(members, capacity + 1))
    shown = first_members[:capacity]
    is_complete = len(first_members) <= capacity and not preview_runner.is_truncated
    footnote = "" if is_complete else f"the first {len(shown)}"
    return draw(shown, Sheet(footnote=footnote)).svg if shown else None
