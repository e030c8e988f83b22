"""Draws a sheet of colorings."""

from collections.abc import Iterable, Sequence, Sized
from itertools import chain
from typing import Any

import numpy as np

from polyzoo.drawing import crystals, diagram, globe, molecules, nets, paths, plane, svg
from polyzoo.drawing.colors import (
    PALETTE,
    assign_fills,
    parse_fill_mapping,
    select_text_color,
    try_parse_fill,
)
from polyzoo.drawing.diagram import Diagram
from polyzoo.drawing.picture import Picture
from polyzoo.drawing.sheet import CAPTION_SIZE, Sheet, collect_within_limits, parse_captions
from polyzoo.drawing.svg import Figure
from polyzoo.errors import InputError
from polyzoo.groups.rows import EncodedColorings
from polyzoo.sites.elements import VACANCY
from polyzoo.sites.group import Group

NUMBERED_SITE_FILL = "#e6effa"
UNCOLORED_SITE_FILL = "#ffffff"
SITE_WIDTH = 15
MAX_LABEL_LENGTH = 3
MAX_DIE_FACES = 20


def draw_sites(group: Group, sheet: Sheet, captions: object = None) -> Picture:
    """Draw the sites numbered from 1, in the order in which a coloring lists their colors."""
    numbers = [str(i + 1) for i in range(group.sites)]
    figure = _build_diagram(group, numbers, sheet.edge).draw_figure(
        [NUMBERED_SITE_FILL] * group.sites, numbers
    )
    return sheet.lay_out_figures([figure], parse_captions(captions, 1))


def draw_colorings(
    group: Group,
    colorings: Any,
    sheet: Sheet,
    captions: object = None,
    color: object = None,
    as_paths: bool = False,
    sites: Sequence[int] | None = None,
) -> Picture:
    """Draw `colorings` of `sites`, by default all sites. The other sites stay blank."""
    sites = range(group.sites) if sites is None else sites
    rows, colors = _index_colorings(len(sites), colorings)
    texts = parse_captions(captions, len(rows))
    requested_fills = parse_fill_mapping(color, colors)
    fills = assign_fills(colors, _get_vacancy_fill(group) | requested_fills)
    if as_paths:
        if len(sites) < group.sites:
            raise InputError(f"--paths needs a color for all {group.sites} ports, got {len(sites)}")
        # A numeric color only groups ports. Paths continue across tiles, so those share one fill.
        path_fills = [
            paths.DEFAULT_PATH_FILL
            if str(color_name).isdecimal() and str(color_name) not in requested_fills
            else fill
            for color_name, fill in zip(colors, fills, strict=True)
        ]
        tile = _build_path_tile(group, sheet.edge)
        return sheet.lay_out_figures([tile.draw_figure(row, path_fills) for row in rows], texts)
    labels = _assign_labels(group, colors, requested_fills)
    site_diagram = _build_diagram(group, labels, sheet.edge)
    figures = []
    for row in rows:
        site_fills, site_labels = [UNCOLORED_SITE_FILL] * group.sites, [""] * group.sites
        for site, i in zip(sites, row, strict=True):
            site_fills[site], site_labels[site] = fills[i], labels[i]
        figures.append(site_diagram.draw_figure(site_fills, site_labels))
    # Pages are meant to be cut up, so they have a legend only to explain numeric labels.
    has_legend = labels != list(map(str, colors)) and (sheet.page is None or any(labels))
    legend = list(map(_draw_swatch, map(str, colors), fills, labels)) if has_legend else []
    return sheet.lay_out_figures(figures, texts, legend)


def _get_vacancy_fill(group: Group) -> dict[str, str]:
    """Return the fill that draws a vacancy as an empty circle, if the sites are atoms."""
    return {VACANCY: "#ffffff"} if group.layout and group.layout.elements else {}


def _build_path_tile(group: Group, edge: float | None) -> paths.PathTile:
    layout = group.layout
    if layout is None or layout.kind != "polygon" or len(layout.points) < 3:
        raise InputError(
            f"--paths is for tiles of 3 sides or more, such as polygon:4x2, got {group.name}"
        )
    side_count = len(layout.points)
    port_count = group.sites // side_count
    return paths.PathTile(
        side_count,
        port_count,
        edge or diagram.compute_default_side(side_count, port_count, SITE_WIDTH),
    )


def _index_colorings(site_count: int, colorings: Any) -> tuple[list[list[int]], list[Any]]:
    """Return the colorings as rows of color indices, and the colors."""
    if isinstance(colorings, Iterable) and not isinstance(colorings, Sized):  # possibly infinite
        colorings = collect_within_limits(colorings, lambda _: site_count, "colorings")
    rows = EncodedColorings.from_colorings(colorings, site_count)
    array = np.array(collect_within_limits(rows.array, len, "colorings"))
    values, indices = np.unique(array, return_inverse=True)
    colors = values if rows.palette is None else rows.palette[values]
    return [row.tolist() for row in indices.reshape(array.shape)], colors.tolist()


def _assign_labels(group: Group, colors: list[Any], requested_fills: dict[str, str]) -> list[str]:
    """Return each color's label, which is empty except on dice and if there are many colors."""
    names = list(map(str, colors))
    if all(name in requested_fills for name in names):
        return [""] * len(names)
    is_die = group.layout and group.layout.kind == "faces" and group.sites <= MAX_DIE_FACES
    has_short_names = max(map(len, names)) <= MAX_LABEL_LENGTH and not all(
        map(try_parse_fill, names)
    )
    if has_short_names and (is_die or len(colors) > len(PALETTE)):
        return names
    return [str(i + 1) if len(colors) > len(PALETTE) else "" for i in range(len(colors))]


def _build_diagram(group: Group, labels: list[str], edge: float | None) -> Diagram:
    layout, width = group.layout, _compute_site_width(labels)
    if layout is None:
        return diagram.build_strip_diagram(group.sites, width, edge)
    if layout.kind in ("board", "torus"):
        centers = [complex(x, y) for x, y, _ in layout.points]
        return diagram.build_board_diagram(centers, width, edge, wraps=layout.kind == "torus")
    if layout.kind == "polygon":
        side_count = len(layout.points)
        return diagram.build_tile_diagram(side_count, group.sites // side_count, width, edge)
    if layout.kind == "faces":
        return nets.build_net_diagram(layout, width, edge)
    if layout.kind == "necklace":
        return diagram.build_necklace_diagram(group.sites, width).scale_to_spacing(edge)
    if layout.kind == "edges":
        return globe.build_edge_diagram(layout, width, labeled=any(labels)).scale_to_spacing(edge)
    builders = {
        "vertices": globe.build_vertex_diagram,
        "points": molecules.build_molecule_diagram,
        "crystal": crystals.build_crystal_diagram,
    }
    return builders[layout.kind](layout, width).scale_to_spacing(edge)


def _compute_site_width(labels: Iterable[str]) -> float:
    return max(
        chain(
            [SITE_WIDTH], (max(svg.estimate_text_width(label), 11) + 7 for label in labels if label)
        )
    )


def _draw_swatch(color: str, fill: str, label: str) -> Figure:
    half_width, length = (
        _compute_site_width([label]) / 2,
        svg.estimate_text_width(color, CAPTION_SIZE),
    )
    square = plane.build_rectangle(-half_width - 7.5j, half_width + 7.5j)
    elements = [
        svg.draw_polygons([square], fill, svg.THIN_STROKE),
        svg.draw_text(0, label, select_text_color(fill)) if label else "",
        svg.draw_text(half_width + 5 + length / 2, color, size=CAPTION_SIZE),
    ]
    return Figure.from_points([*square, half_width + 5 + length], elements)
