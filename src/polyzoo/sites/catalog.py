"""The named groups: solids, polygons, necklaces, boards and tori.

The order of their sites and generators is stored data: files of colorings and checkpoints depend on
it.
"""

import math
import re
from collections.abc import Callable, Iterable

from polyzoo.errors import InputError, format_value, make_unknown_name_error
from polyzoo.groups import Permutation
from polyzoo.groups.limits import validate_group_size
from polyzoo.linalg import compute_centroid
from polyzoo.sites import solids
from polyzoo.sites.layout import Layout, Point
from polyzoo.sites.solids import (
    ReflectionProduct,
    apply_reflections,
    get_cylinder_point,
    round_point,
)

type GeneratedGroup = tuple[Layout, list[Permutation]]

DICE = {
    "d4": "tetrahedron",
    "d6": "cube",
    "d8": "octahedron",
    "d10": "trapezohedron5",
    "d12": "dodecahedron",
    "d20": "icosahedron",
}
PARTS = ("faces", "edges", "vertices")
# The indices of front, right, up, back, down and left in the default site order.
CUBE_FACES = (1, 2, 0, 3, 5, 4)

_BASE_NAMES = (*solids.UNIFORM, *DICE, "polygon", "necklace", "board", "torus")
_SERIES = re.compile(rf"({'|'.join(solids.SERIES)})-?([0-9]{{1,9}})")
_DEFAULT_HINT = (
    "give a file, or a name such as d6, cube:edges, prism5:faces, necklace:8 or board:4x4"
)
# Hints for common names that are not in the catalog, by regular expression.
_HINTS_BY_ALIAS = {
    "c60|buckyball|(buckminster)?fullerene": "the atoms of C60 are truncated-icosahedron:vertices",
    "hex|hexagon|square|triangle|tile": "the edges of a tile with N sides are polygon:N",
    "bracelets?": "a bracelet is necklace:N with --symmetry full",
    "die|dice": f"the dice are {', '.join(DICE)}",
}


def is_group_name(name: str) -> bool:
    """Return whether the part of `name` before the colon is in the catalog."""
    base_name, _ = _split_name(name)
    return base_name in _BASE_NAMES or _SERIES.fullmatch(base_name) is not None


def list_example_names(prefix: str = "") -> list[str]:
    """Return group names for completion, with sample sizes and the size that `prefix` has."""
    base_name, suffix = _split_name(prefix)
    series = [f"{series_name}{sides}" for series_name in solids.SERIES for sides in (3, 5, 6)]
    from_prefix = (
        [base_name] if _SERIES.fullmatch(base_name) or (base_name in DICE and ":" in prefix) else []
    )
    return [
        *DICE,
        *(
            f"{solid}:{part}"
            for solid in (*solids.UNIFORM, *series, *from_prefix)
            for part in PARTS
        ),
        *(f"{ring}:{size}" for ring in ("polygon", "necklace") for size in (4, 6) if not suffix),
        *(f"{grid}:{size}" for grid in ("board", "torus") for size in ("3x3", "4x4") if not suffix),
    ]


def build_named_group(name: str, mirrors: bool) -> GeneratedGroup:
    """Return the layout and the generators of the group `name`."""
    base_name, suffix = _split_name(name)
    if not is_group_name(name):
        for pattern, hint in _HINTS_BY_ALIAS.items():
            if re.fullmatch(pattern, base_name):
                raise make_unknown_name_error("group", base_name, (), hint)
        known_names = [*_BASE_NAMES, *(f"{series}5" for series in solids.SERIES)]
        raise make_unknown_name_error(
            "group", base_name if suffix else name, known_names, _DEFAULT_HINT
        )
    if base_name == "polygon" and re.search("[x\N{MULTIPLICATION SIGN}]", suffix):
        sides, ports = _parse_sizes(suffix, "polygon:NxK")
        return _build_ring(base_name, sides, mirrors, ports)
    if base_name in ("polygon", "necklace"):
        (size,) = _parse_sizes(suffix, f"{base_name}:N")
        return _build_ring(base_name, size, mirrors)
    if base_name in ("board", "torus"):
        width, height = _parse_sizes(suffix, f"{base_name}:WxH")
        return _build_grid(base_name, width, height, mirrors)
    if base_name in DICE:
        base_name, suffix = DICE[base_name], suffix or "faces"
    if not suffix:
        raise InputError(
            f"a solid needs a part to color:"
            f" {base_name}:faces, {base_name}:edges or {base_name}:vertices"
        )
    if suffix not in PARTS:
        raise make_unknown_name_error("part of a solid", suffix, PARTS)
    return _build_solid_group(base_name, suffix, mirrors)


def _split_name(name: str) -> tuple[str, str]:
    base_name, _, suffix = name.lower().partition(":")
    return re.sub("[ _]", "-", base_name.strip()), suffix.replace(" ", "")


def _parse_sizes(text: str, pattern: str) -> list[int]:
    fields = text.replace("\N{MULTIPLICATION SIGN}", "x").split("x")
    sizes = [int(field) if re.fullmatch("[0-9]{1,18}", field) else 0 for field in fields]
    if len(sizes) != pattern.count("x") + 1 or not all(sizes):
        raise InputError(f"expected {pattern} with integers >= 1, got {format_value(text)}")
    return sizes


def _build_ring(kind: str, size: int, mirrors: bool, ports: int = 1) -> GeneratedGroup:
    """Return a necklace, or a polygon with `ports` sites on each side."""
    site_count = size * ports
    validate_group_size(site_count, size)
    corners = tuple(get_cylinder_point(i / size) for i in range(size))
    sites: tuple[tuple[int, ...], ...] = tuple((i,) for i in range(size))
    if kind == "polygon":
        sites = tuple((i, (i + 1) % size) for i in range(size) for _ in range(ports))
    rotation, reflection = (
        (*range(ports, site_count), *range(ports)),
        tuple(reversed(range(site_count))),
    )
    return Layout(kind, corners, sites), [rotation, reflection] if mirrors else [rotation]


def _build_grid(kind: str, width: int, height: int, mirrors: bool) -> GeneratedGroup:
    validate_group_size(width * height, width * height if kind == "torus" else 1)
    cells = [(x, y) for y in range(height) for x in range(width)]
    isometries: list[Callable[[int, int], tuple[int, int]]] = [lambda x, y: (-1 - x, -1 - y)]
    if width == height:
        isometries.append(lambda x, y: (-1 - y, x))
    if kind == "torus":
        isometries += [lambda x, y: (x + 1, y), lambda x, y: (x, y + 1)]
    if mirrors:
        isometries.append(lambda x, y: (-1 - x, y))
    images = ([isometry(*cell) for cell in cells] for isometry in isometries)
    generators = [tuple(y % height * width + x % width for x, y in image) for image in images]
    centers = tuple((float(x), float(-y), 0.0) for x, y in cells)
    return Layout(kind, centers, tuple((i,) for i in range(len(cells)))), generators


def _build_solid_group(name: str, part: str, mirrors: bool) -> GeneratedGroup:
    solid = _build_solid(name)
    sites = _list_solid_sites(solid, part)
    sites.sort(
        key=lambda site: _compute_sort_key(compute_centroid([solid.vertices[i] for i in site]))
    )
    if (name, part) == ("cube", "faces"):
        sites = [sites[i] for i in CUBE_FACES]
    isometries = solid.rotations + solid.mirrors if mirrors else solid.rotations
    generators = [_compute_site_permutation(solid, sites, isometry) for isometry in isometries]
    return Layout(part, tuple(solid.vertices), tuple(sites), tuple(solid.faces)), generators


def _build_solid(name: str) -> solids.Solid:
    series = _SERIES.fullmatch(name)
    if series is None:
        return solids.build_uniform_solid(name)
    sides = int(series[2])
    if sides < 3:
        raise InputError(f"the smallest {series[1]} is {series[1]}3, got {name}")
    validate_group_size(sides, 2 * sides)
    return solids.SERIES[series[1]](sides)


def _list_solid_sites(solid: solids.Solid, part: str) -> list[tuple[int, ...]]:
    if part == "faces":
        return list(solid.faces)
    if part == "vertices":
        return [(i,) for i in range(len(solid.vertices))]
    sides = ((face[k - 1], face[k]) for face in solid.faces for k in range(len(face)))
    return [side for side in sides if side[0] < side[1]]


def _compute_sort_key(point: Point) -> tuple[float, float]:
    """Return a key that sorts from the top down, then counterclockwise from the front."""
    x, y, z = point
    return -round(z, 9), round(math.atan2(x, -y) / math.tau, 9) % 1


def _compute_site_permutation(
    solid: solids.Solid, sites: Iterable[tuple[int, ...]], isometry: ReflectionProduct
) -> Permutation:
    vertex_indices = {round_point(vertex): i for i, vertex in enumerate(solid.vertices)}
    images = [
        vertex_indices[round_point(apply_reflections(vertex, isometry))]
        for vertex in solid.vertices
    ]
    site_indices = {frozenset(site): index for index, site in enumerate(sites)}
    return tuple(site_indices[frozenset(images[i] for i in site)] for site in site_indices)
