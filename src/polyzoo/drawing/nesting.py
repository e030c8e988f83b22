"""Nests flat pieces on a page with a greedy skyline heuristic.

The page is divided into narrow columns. Each rotation of a piece is represented by its minimum and
maximum height in each column, and a page by its skyline: the filled height of each column. Pieces
are placed in order of decreasing area, each where it lies low and wastes little space below it. A
piece stays above the skyline in every column, so no two overlap.

Cost: O(pieces * rotations * columns of a piece * columns of the page).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

type Polygon = NDArray[np.complex128]
type Heights = NDArray[np.float64]

COLUMNS_PER_PIECE = 80  # across a piece of average width
MAX_PAGE_COLUMNS = 600
OPEN_PAGE_COUNT = 4  # a piece may be added to any of this many most recent pages
TOLERANCE = 1e-6  # millimeters, for rounding
# The page widths to try if none is given, as multiples of the side of a square of equal area.
WIDTH_RATIOS = (1.5, 1.3, 1.4, 1.6, 1.7, 1.2, 1.8)
TRIAL_PLACEMENT_BUDGET = 300  # summed over all those widths


@dataclass(frozen=True)
class PaddedPiece:
    """`border` includes the required spacing. `rotations` are unit complex numbers."""

    border: Polygon
    area: float
    rotations: Sequence[complex]

    def compute_extents(self) -> list[complex]:
        """Return width + height * 1j for each rotation."""
        rotated = (self.border * rotation for rotation in self.rotations)
        return [complex(np.ptp(polygon.real), np.ptp(polygon.imag)) for polygon in rotated]


@dataclass(frozen=True)
class NestedPlacement:
    """The piece at `index` is multiplied by `rotation`, and then `translation` is added."""

    index: int
    rotation: complex
    translation: complex


@dataclass
class PageLayout:
    """The placements on one page, and the width and height that they occupy."""

    skyline: Heights
    placements: list[NestedPlacement] = field(default_factory=list)
    width: float = 0
    height: float = 0


@dataclass(frozen=True)
class _Profile:
    """A rotated piece's height range in each column, relative to its lower left `corner`."""

    rotation: complex
    corner: complex
    width: float
    bottom: Heights
    top: Heights


def can_fit(piece: PaddedPiece, width: float, height: float) -> bool:
    return any(
        extent.real <= width + TOLERANCE / 2 and extent.imag <= height
        for extent in piece.compute_extents()
    )


def nest_on_pages(pieces: Sequence[PaddedPiece], width: float, height: float) -> list[PageLayout]:
    """Return the layout of each page. Every piece must satisfy `can_fit`."""
    mean_width = sum(float(np.ptp(piece.border.real)) for piece in pieces) / len(pieces)
    column_count = min(math.ceil(COLUMNS_PER_PIECE * width / mean_width), MAX_PAGE_COLUMNS)
    column_width = width / column_count
    layouts: list[PageLayout] = []
    for index in sorted(range(len(pieces)), key=lambda i: -round(pieces[i].area, 3)):
        profiles = [
            _compute_profile(pieces[index].border, rotation, column_width)
            for rotation in pieces[index].rotations
        ]
        if not any(
            _try_place_piece(index, profiles, layout, column_width, height)
            for layout in layouts[-OPEN_PAGE_COUNT:]
        ):
            layouts.append(PageLayout(np.zeros(column_count)))
            is_placed = _try_place_piece(
                index, profiles, layouts[-1], column_width, height + TOLERANCE
            )
            assert is_placed
    return layouts


def nest_on_one_page(pieces: Sequence[PaddedPiece]) -> PageLayout:
    """Return the layout with the least area among several page widths, mostly landscape."""
    side = math.sqrt(sum(piece.area for piece in pieces))
    max_piece_width = max(piece.compute_extents()[0].real for piece in pieces)
    ratios = WIDTH_RATIOS[: max(1, TRIAL_PLACEMENT_BUDGET // len(pieces))]
    widths = dict.fromkeys(max(ratio * side, max_piece_width) for ratio in ratios)
    layouts = (nest_on_pages(pieces, width, math.inf)[0] for width in widths)
    return min(layouts, key=lambda layout: round(layout.width * layout.height, 3))


def _try_place_piece(
    index: int, profiles: list[_Profile], layout: PageLayout, column_width: float, height: float
) -> bool:
    """Add piece `index` to `layout` at its best position. Return False if it does not fit."""
    best: tuple[_Profile, int, float] | None = None
    min_cost = math.inf
    for profile in profiles:
        if len(profile.bottom) > len(layout.skyline):
            continue
        # A row for each column that the piece could start in.
        below = sliding_window_view(layout.skyline, len(profile.bottom)) - profile.bottom
        levels = below.max(axis=1)
        mean_gaps = levels - below.mean(axis=1)
        costs = levels + profile.top.max() + 2 * mean_gaps
        costs[levels + profile.top.max() > height] = math.inf
        # Rounding breaks ties identically on every processor.
        costs = costs.round(3)
        start = int(costs.argmin())
        if costs[start] < min_cost:
            min_cost, best = costs[start], (profile, start, float(levels[start]))
    if best is None:
        return False
    profile, start, level = best
    layout.skyline[start : start + len(profile.top)] = level + profile.top
    layout.placements.append(
        NestedPlacement(
            index, profile.rotation, complex(start * column_width, level) - profile.corner
        )
    )
    layout.width = max(layout.width, start * column_width + profile.width)
    layout.height = max(layout.height, level + float(profile.top.max()))
    return True


def _compute_profile(border: Polygon, rotation: complex, column_width: float) -> _Profile:
    """Return the profile. A column's extremes are at vertices, or where edges cross its sides."""
    rotated = border * rotation
    corner = complex(rotated.real.min(), rotated.imag.min())
    x, y = (rotated - corner).real, (rotated - corner).imag
    column_count = max(1, math.ceil((x.max() - TOLERANCE) / column_width))
    next_x, next_y = np.roll(x, -1), np.roll(y, -1)
    vertex_columns = np.minimum(x // column_width, column_count - 1).astype(int)
    first, last = (
        np.minimum(vertex_columns, np.roll(vertex_columns, -1)),
        np.maximum(vertex_columns, np.roll(vertex_columns, -1)),
    )

    # An edge from column `first` to `last` crosses the right side of each of them but the last.
    crossings = last - first
    edge = np.repeat(np.arange(len(x)), crossings)
    left = first[edge] + np.arange(len(edge)) - (np.cumsum(crossings) - crossings)[edge]
    fraction = np.clip(((left + 1) * column_width - x[edge]) / (next_x - x)[edge], 0, 1)
    crossed = y[edge] + fraction * (next_y - y)[edge]

    columns, heights = (
        np.concatenate([vertex_columns, left, left + 1]),
        np.concatenate([y, crossed, crossed]),
    )
    bottom, top = np.full(column_count, math.inf), np.full(column_count, -math.inf)
    np.minimum.at(bottom, columns, heights)
    np.maximum.at(top, columns, heights)
    return _Profile(rotation, corner, float(x.max()), bottom, top)
