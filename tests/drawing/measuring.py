"""Measures SVG files in millimeters, using libraries that are independent of the writer."""

import io
import math

import shapely
import svgelements


def parse_svg(svg):
    """Return the document, whose unit is one millimeter, and its size."""
    document = svgelements.SVG.parse(io.StringIO(svg), ppi=96, transform=f"scale({25.4 / 96})")
    return document, (document.width * 25.4 / 96, document.height * 25.4 / 96)


def extract_paths(svg):
    return [
        element for element in parse_svg(svg)[0].elements() if isinstance(element, svgelements.Path)
    ]


def extract_closed_polygons(path):
    """Return the closed subpaths, which must consist of straight lines."""
    polygons = []
    for subpath in path.as_subpaths():
        if isinstance(subpath[-1], svgelements.Close):
            polygons.append(shapely.Polygon([tuple(segment.end) for segment in subpath]))
    return polygons


def extract_filled_polygons(svg):
    """Return each filled polygon with its fill."""
    return [
        (polygon, path.fill.hex)
        for path in extract_paths(svg)
        if path.fill.value is not None
        for polygon in extract_closed_polygons(path)
    ]


def compute_min_side(polygon):
    corners = polygon.exterior.coords
    return min(math.dist(corners[i - 1], corners[i]) for i in range(1, len(corners)))


def compute_outline(shape, edge):
    """Return the union of the tiles of `shape`, scaled so that the shortest edge is `edge`."""
    lattice = shape.lattice
    site_cells = [(0, 0, site)[: 2 if lattice.sites == 1 else 3] for site in range(lattice.sites)]
    scale = edge / min(
        compute_min_side(shapely.Polygon(lattice.corners(site_cell))) for site_cell in site_cells
    )
    seen_corners = []

    def snap_corner(corner):
        """Merge corners that differ only by rounding."""
        seen_corners.append(corner)
        x, y = next(other for other in seen_corners if math.dist(other, corner) < 1e-4)
        return scale * x, scale * y

    tiles = [shapely.Polygon(map(snap_corner, lattice.corners(cell))) for cell in shape]
    return shapely.union_all(tiles).normalize().simplify(1e-4)


def compute_min_gap(polygons):
    return min(a.distance(b) for i, a in enumerate(polygons) for b in polygons[:i])
