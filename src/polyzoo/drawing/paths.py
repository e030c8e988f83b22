"""Draws path tiles, on which a path connects the ports of each color."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from polyzoo.drawing import plane, svg
from polyzoo.drawing.diagram import compute_tile_corners
from polyzoo.drawing.svg import Figure, Line

TILE_FILL = "#f7f1e3"
DEFAULT_PATH_FILL = "#3a3d44"

# As fractions of the distance between two ports of a side.
PATH_WIDTH = 0.16
CASING_WIDTH = 0.28  # the background stroke under a path, which shows which path is on top
DEAD_END_LENGTH = 0.45


@dataclass(frozen=True)
class Port:
    position: complex
    inward: complex  # unit normal


@dataclass(frozen=True)
class PathTile:
    """A regular polygon with ports on its sides. `side_length` is in pixels."""

    side_count: int
    ports_per_side: int
    side_length: float

    def draw_figure(self, row: Sequence[int], path_fills: Sequence[str]) -> Figure:
        """Draw the tile. `row` has the color of each port, as an index into `path_fills`."""
        ports_by_color: dict[int, list[Port]] = defaultdict(list)
        for color, port in zip(row, self._all_ports, strict=True):
            ports_by_color[color].append(port)
        corners = compute_tile_corners(self.side_count, self.side_length)
        elements = [svg.draw_polygons([corners], TILE_FILL)]
        elements += [
            self._draw_path(ports, path_fills[color]) for color, ports in ports_by_color.items()
        ]
        elements.append(svg.draw_polygons([corners], "none", svg.THICK_STROKE))
        return Figure.from_points(corners, elements)

    @property
    def _spacing(self) -> float:
        return self.side_length / (self.ports_per_side + 1)

    @cached_property
    def _all_ports(self) -> list[Port]:
        """The ports, evenly spaced on each side so that they meet those of any other tile."""
        return [
            Port(a + (b - a) * i / (self.ports_per_side + 1), 1j * (b - a) / abs(b - a))
            for a, b in plane.list_sides(compute_tile_corners(self.side_count, self.side_length))
            for i in range(1, self.ports_per_side + 1)
        ]

    def _draw_path(self, ports: list[Port], fill: str) -> str:
        """Draw a curve for two ports, a dead end for one, and a junction for more than two."""
        width = PATH_WIDTH * self._spacing
        if len(ports) == 2:
            curves, dot = [_build_curve(*ports)], ""
        else:
            end = plane.compute_mean(
                [port.position + DEAD_END_LENGTH * self._spacing * port.inward for port in ports]
            )
            curves, dot = (
                [_build_branch(port, end) for port in ports],
                svg.draw_disk(end, width, fill),
            )
        casing = svg.draw_curves(curves, CASING_WIDTH * self._spacing, TILE_FILL)
        return casing + svg.draw_curves(curves, width, fill) + dot


def _build_curve(start: Port, end: Port) -> Line:
    """Return a Bézier curve normal to both sides, approximating a circular arc if one exists."""
    # An arc through the angle t has Bézier handles of length chord / (3 cos(t / 4)^2).
    half_turn_cosine = abs(start.inward - end.inward) / 2
    handle_length = abs(end.position - start.position) * 2 / 3 / (1 + half_turn_cosine)
    return [
        start.position,
        start.position + handle_length * start.inward,
        end.position + handle_length * end.inward,
        end.position,
    ]


def _build_branch(port: Port, end: complex) -> Line:
    handle = port.position + abs(end - port.position) / 2 * port.inward
    return [port.position, handle, (handle + end) / 2, end]
