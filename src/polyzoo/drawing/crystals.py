"""Draws a supercell in the oblique view that minimizes the overlap of its sites."""

from itertools import product

import numpy as np

from polyzoo.drawing import plane, svg
from polyzoo.drawing.balls import build_orthographic_view
from polyzoo.drawing.diagram import Diagram, build_bead_diagram
from polyzoo.drawing.molecules import BACKDROP_COLOR, Array
from polyzoo.drawing.svg import Figure
from polyzoo.sites.layout import Layout

FIXED_FILL, FIXED_RADIUS = "#d5d8dc", 3
# In site widths: the minimum distance between two sites, and the bounds on one ångström.
CLEARANCE = 1.1
MIN_ANGSTROM_SCALE = 0.8
MAX_ANGSTROM_SCALE = 3
MAX_COMPARED_SITES = 500  # no view of more sites is free of overlap


def build_crystal_diagram(layout: Layout, width: float) -> Diagram:
    """Return the cell's edges, with a gray dot for each fixed atom and a bead for each site."""
    points, cell = np.array(layout.points), np.array(layout.cell)
    colored = [index for (index,) in layout.sites]
    projections = [
        np.array(build_orthographic_view(azimuth, elevation)[:2]).T @ [1, 1j]
        for elevation, azimuth in product(range(14, 40, 4), range(11, 40, 3))
    ]

    def compute_clearance(projection: Array) -> float:
        return round(plane.compute_min_distance((points[colored] @ projection).tolist()), 6)

    projection = max(
        projections if len(colored) <= MAX_COMPARED_SITES else projections[:1],
        key=compute_clearance,
    )
    required_scale = CLEARANCE / max(compute_clearance(projection), 1e-6)
    projection = (
        projection * width * min(max(required_scale, MIN_ANGSTROM_SCALE), MAX_ANGSTROM_SCALE)
    )
    positions = (points @ projection).tolist()
    corners = {corner: complex(corner @ cell @ projection) for corner in product((0, 1), repeat=3)}
    edges = [
        (corners[a], corners[b])
        for a, b in product(corners, repeat=2)
        if a < b and np.abs(np.subtract(a, b)).sum() == 1
    ]
    fixed = sorted(set(range(len(positions))).difference(colored))
    elements = [svg.draw_lines(edges, 0.8, BACKDROP_COLOR)]
    elements += [svg.draw_disk(positions[index], FIXED_RADIUS, FIXED_FILL) for index in fixed]
    backdrop = Figure.from_points(list(corners.values()), elements, width / 2)
    return build_bead_diagram([positions[index] for index in colored], width, backdrop)
