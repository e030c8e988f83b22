"""Finds the pairs of neighboring sites, for adjacency constraints."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice, pairwise, product
from numbers import Real
from typing import Any

from polyzoo.errors import InputError, LimitError, format_value
from polyzoo.groups import Permutation
from polyzoo.groups.orbits import find_orbits
from polyzoo.linalg import compute_centroid, scale_vector, sum_vectors
from polyzoo.sites.group import Group
from polyzoo.sites.layout import Layout, Point

type Pair = tuple[int, int]

# Measured coordinates are noisy, so distances within this fraction of the minimum count as minimal.
NEAREST_NEIGHBOR_TOLERANCE = 0.01
ROUNDING_TOLERANCE = 1e-9
MAX_PAIRS = 1_000_000


def find_neighbor_pairs(
    group: Group, sites: Sequence[int], generators: Sequence[Permutation], reach: float | None
) -> set[Pair]:
    """Return the pairs of neighbors among `sites`, as ascending indices into `sites`.

    `generators` permute those indices and preserve adjacency. `reach` is the maximum distance, or
    None for the nearest neighbors. In a periodic structure a site can be its own neighbor.
    """
    layout = group.layout
    if layout is None:
        raise InputError(
            f"--avoid needs to know which sites are neighbors, but {group.name} has no geometry"
        )
    if reach is not None and not (isinstance(reach, Real) and 0 < reach < math.inf):
        raise InputError(f"reach must be a distance above 0, got {format_value(reach)}")
    pairs: Iterable[Pair]
    if reach is None and layout.kind == "faces":
        pairs = _find_adjacent_faces([layout.sites[site] for site in sites])
    elif reach is None and layout.kind == "polygon":
        pairs = _find_adjacent_ports(sites, group.sites)
    else:
        centers = _compute_site_centers(layout)
        pairs = _find_pairs_in_reach(
            [centers[site] for site in sites], _get_periods(group, layout), reach
        )
    pair_list = list(islice(pairs, MAX_PAIRS + 1))
    if len(pair_list) > MAX_PAIRS:
        raise LimitError(f"there may be at most {MAX_PAIRS:,} pairs of neighbors; reduce reach")
    return add_symmetric_pairs(pair_list, generators)


def _find_adjacent_faces(faces: Sequence[tuple[int, ...]]) -> Iterator[Pair]:
    faces_by_edge: dict[frozenset[int], list[int]] = defaultdict(list)
    for index, face in enumerate(faces):
        for k in range(len(face)):
            faces_by_edge[frozenset((face[k - 1], face[k]))].append(index)
    for face_indices in faces_by_edge.values():
        yield from combinations(face_indices, 2)


def _find_adjacent_ports(sites: Sequence[int], port_count: int) -> list[Pair]:
    """Return the nearest pairs by distance along the perimeter of a polygon."""
    if len(sites) == 1:
        return []
    gaps = [(sites[i] - sites[i - 1]) % port_count for i in range(len(sites))]
    min_gap = min(gaps)
    return [((i - 1) % len(sites), i) for i, gap in enumerate(gaps) if gap == min_gap]


def _compute_site_centers(layout: Layout) -> list[Point]:
    """Return the center of each site. The ports of a polygon divide its side evenly."""
    corners = [[layout.points[i] for i in site] for site in layout.sites]
    if layout.kind != "polygon":
        return list(map(compute_centroid, corners))
    ports = len(layout.sites) // len(layout.points)
    fractions = [(site % ports + 0.5) / ports for site in range(len(corners))]
    return [
        sum_vectors([scale_vector(start, 1 - fraction), scale_vector(end, fraction)])
        for (start, end), fraction in zip(corners, fractions, strict=True)
    ]


def _get_periods(group: Group, layout: Layout) -> Sequence[Point]:
    if layout.kind != "torus":
        return group._periods
    x, y, _ = layout.points[-1]
    return [(x + 1, 0.0, 0.0), (0.0, y - 1, 0.0)]


def _find_pairs_in_reach(
    centers: Sequence[Point], periods: Sequence[Point], reach: float | None
) -> Iterator[Pair]:
    """Yield the pairs at distance <= `reach`, or the nearest pairs if `reach` is None."""
    import numpy as np

    # Sorting along the longest axis limits each site's candidates to a short index range.
    axis = int(np.ptp(centers, axis=0).argmax())
    order = sorted(range(len(centers)), key=lambda site: centers[site][axis])
    centers = [centers[site] for site in order]
    if reach is None:
        # The distance between any two sites, or any period, bounds the minimum distance.
        upper_bounds = [
            *(math.dist(a, b) for a, b in pairwise(centers)),
            *(math.hypot(*period) for period in periods),
        ]
        cutoff = min(upper_bounds, default=0)
        min_distance = min(row.min() for row in _iter_distances(centers, periods, cutoff, axis))
        if min_distance == math.inf:  # a single site
            return
        reach = float(min_distance) * (1 + NEAREST_NEIGHBOR_TOLERANCE)
    for site, distances in enumerate(_iter_distances(centers, periods, reach, axis)):
        for offset in np.flatnonzero(distances <= reach * (1 + ROUNDING_TOLERANCE)).tolist():
            yield order[site], order[site + offset]


def _iter_distances(
    centers: Sequence[Point], periods: Sequence[Point], cutoff: float, axis: int
) -> Iterator[Any]:
    """Yield each site's distances to its nearest periodic image and to all later sites.

    `centers` must ascend along `axis`. Distances above `cutoff` may be overestimated or omitted.
    """
    import numpy as np

    points, cell = np.array(centers), np.array(periods).reshape(-1, 3)
    to_cell = np.linalg.pinv(cell) if len(cell) else np.zeros((3, 0))
    cutoff *= 1 + 2 * ROUNDING_TOLERANCE
    ends = np.searchsorted(points[:, axis], points[:, axis] + cutoff, side="right")
    if len(cell):
        ends[:] = len(points)  # an image of any site may be within the cutoff
        # Every site has an image within the sum of the periods.
        cutoff = min(cutoff, np.linalg.norm(cell, axis=1).sum())
    extents = np.floor(cutoff * np.linalg.norm(to_cell, axis=0) + 0.5 + ROUNDING_TOLERANCE).astype(
        int
    )
    steps = list(product(*(range(-extent, extent + 1) for extent in extents)))
    shifts = np.array(steps).reshape(len(steps), len(cell)) @ cell
    no_shift = len(steps) // 2
    for site in range(len(points)):
        offsets = points[site : ends[site]] - points[site]
        offsets -= np.round(offsets @ to_cell) @ cell
        shifted = offsets[:, np.newaxis] + shifts
        squares = np.einsum("ijk,ijk->ij", shifted, shifted)
        squares[0, no_shift] = math.inf
        yield np.sqrt(squares.min(axis=1))


def add_symmetric_pairs(pairs: Iterable[Pair], generators: Sequence[Permutation]) -> set[Pair]:
    """Return the union of the orbits of `pairs` under `generators`.

    If the symmetry is only approximate, a distance threshold alone can split an orbit.
    """

    def sort_pair(a: int, b: int) -> Pair:
        return (a, b) if a <= b else (b, a)

    orbits = find_orbits(
        (sort_pair(a, b) for a, b in pairs),
        lambda pair: [sort_pair(images[pair[0]], images[pair[1]]) for images in generators],
    )
    return {pair for orbit in orbits for pair in orbit}
