"""Seeded random lattices, as the contents of lattice files.

    path = save_lattice(SAMPLES["tiling-3"](), tmp_path)

`generate_network`, `generate_tiling` and `generate_wall` make more, and `transform_description`
describes one in another basis. Each is connected, with at most MAX_SITES cells per unit cell and
MAX_DEGREE neighbors per cell.
"""

import itertools
import json
import math
import random
from functools import partial

import numpy as np
from naive import AXIS_SWAP, CUBIC_GENERATORS, ROTATION_60, ROTATION_90, generate_group

MAX_SITES = 6
MAX_DEGREE = 8
STEPS = 12  # sites lie at twelfths of the basis vectors

ROOT = math.sqrt(3) / 2
HEXAGONAL = [
    ((0, -1, 0), (1, 1, 0), (0, 0, 1)),
    ((0, 1, 0), (1, 0, 0), (0, 0, 1)),
    ((1, 0, 0), (0, 1, 0), (0, 0, -1)),
]

# For each dimension: bases, each with generators of the matrices that preserve its lengths.
SYSTEMS = {
    1: [([[1.5]], [((-1,),)])],
    2: [
        ([[1, 0], [0.3, 1.2]], [((-1, 0), (0, -1))]),
        ([[1, 0], [0, 1.4]], [((-1, 0), (0, 1)), ((1, 0), (0, -1))]),
        ([[1, 0.7], [1, -0.7]], [AXIS_SWAP, ((-1, 0), (0, -1))]),
        ([[1, 0], [0, 1]], [AXIS_SWAP, ROTATION_90]),
        ([[1, 0], [0.5, ROOT]], [AXIS_SWAP, ROTATION_60]),
    ],
    3: [
        ([[1, 0, 0], [0, 1, 0], [0, 0, 1]], CUBIC_GENERATORS),
        ([[1, 0, 0], [0, 1, 0], [0, 0, 1.3]], CUBIC_GENERATORS[::2]),
        ([[1, 0, 0], [0.5, ROOT, 0], [0, 0, 1.2]], HEXAGONAL),
    ],
}


def generate_network(seed, dimension):
    """Return random sites and bonds. Bonds may cross, and a site may be a dead end."""
    rng = random.Random(f"network {seed} {dimension}")
    while True:
        basis, isometries, points = _generate_crystal(rng, dimension)
        bonds = set()
        while not _is_connected(bonds, len(points), dimension):
            offset = np.array([rng.choice([-1, 0, 0, 1]) for _ in basis])
            ends = rng.choice(points), tuple(rng.choice(points) + STEPS * offset)
            if ends[0] != ends[1]:
                bonds |= {_make_bond(points, *pair) for pair in _compute_orbit(ends, isometries)}
        degrees = np.bincount([end for i, j, _ in bonds for end in (i, j)])
        if degrees.max() <= MAX_DEGREE:
            sites = np.array(points) / STEPS @ basis
            return {"basis": basis, "sites": sites.tolist(), "bonds": sorted(bonds)}


def generate_tiling(seed):
    """Return the Voronoi cells of random points: convex polygons that meet edge to edge."""
    rng = random.Random(f"tiling {seed}")
    while True:
        basis, _, points = _generate_crystal(rng, 2)
        centers = np.array(points) / STEPS @ basis
        shifts = np.array([*itertools.product(range(-2, 3), repeat=2)]) @ basis
        tiles = [
            _compute_voronoi_cell(center, (centers + shifts[:, None]).reshape(-1, 2))
            for center in centers
        ]
        sides = [math.dist(tile[i - 1], tile[i]) for tile in tiles for i in range(len(tile))]
        if min(sides) > 0.05 and max(map(len, tiles)) <= MAX_DEGREE:
            return {"basis": basis, "tiles": tiles}


def generate_wall(seed):
    """Return rows of bricks, whose corners lie on the edges of other bricks."""
    rng = random.Random(f"wall {seed}")
    tiles, bottom = [], 0
    for _ in range(rng.randint(1, 2)):
        cuts, top = sorted(rng.sample(range(6), rng.randint(1, 3))), bottom + rng.randint(1, 2)
        for left, right in itertools.pairwise([*cuts, cuts[0] + 6]):
            tiles.append([[left, bottom], [right, bottom], [right, top], [left, top]])
        bottom = top
    return {"basis": [[6, 0], [rng.randrange(6), bottom]], "tiles": tiles}


SAMPLES = {
    **{f"line-{seed}": partial(generate_network, seed, 1) for seed in range(4)},
    **{f"plane-{seed}": partial(generate_network, seed, 2) for seed in range(10)},
    **{f"space-{seed}": partial(generate_network, seed, 3) for seed in range(6)},
    **{f"tiling-{seed}": partial(generate_tiling, seed) for seed in range(8)},
    **{f"wall-{seed}": partial(generate_wall, seed) for seed in range(3)},
}


def save_lattice(description, directory, name="sample"):
    """Write a lattice file, and return its path. JSON lists and strings are valid TOML."""
    path = directory / f"{name}.toml"
    path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in description.items()))
    return path


def transform_description(description, rng, copies=1):
    """Return the same lattice rotated, scaled, translated, in another basis and a supercell."""
    old = np.array(description["basis"], float)
    size = len(old)
    supercell = np.diag([copies] + [1] * (size - 1))
    change = np.identity(size, int)
    for i, j in itertools.permutations(range(size), 2):
        change[i] += rng.choice([-1, 0, 1]) * change[j] * (size < 3 or i < j)
    scale = rng.uniform(0.1, 10)
    rotation = scale * np.linalg.qr([[rng.gauss(0, 1) for _ in old] for _ in old])[0]
    origin = [rng.uniform(-5, 5) for _ in old]
    new = {"basis": (change @ supercell @ old @ rotation).tolist()}
    key = "tiles" if "tiles" in description else "sites"
    cells = [np.add(cell, k * old[0]) for k in range(copies) for cell in description[key]]
    new[key] = [((cell + origin) @ rotation).tolist() for cell in cells]
    if "types" in description:
        new["types"] = description["types"] * copies
    if "reach" in description:
        new["reach"] = description["reach"] * scale
    if "bonds" in description:
        new["bonds"], count = [], len(description[key])
        for k, (i, j, offset) in itertools.product(range(copies), description["bonds"]):
            first, copy = divmod(k + offset[0], copies)
            steps = np.rint([first, *offset[1:]] @ np.linalg.inv(change)).astype(int)
            new["bonds"].append([k * count + i, copy * count + j, steps.tolist()])
    return new


def _generate_crystal(rng, dimension):
    """Return a basis, up to two isometries (also glides and screws), and points they permute."""
    basis, generators = rng.choice(SYSTEMS[dimension])
    matrices = rng.choices(generate_group(generators), k=rng.randint(0, 2))
    while True:
        isometries = [
            (matrix, [rng.choice([0, 0, 0, 6, 6, 4, 3]) for _ in basis]) for matrix in matrices
        ]
        points = set()
        for _ in range(rng.randint(1, 3)):
            point = tuple(rng.choice([0, 6, 4, rng.randrange(STEPS)]) for _ in basis)
            points |= {image for (image,) in _compute_orbit((point,), isometries, MAX_SITES)}
        if len(points) <= MAX_SITES:
            return basis, isometries, sorted(points)


def _compute_orbit(points, isometries, max_length=math.inf):
    """Return the images of a tuple of points, each with its first point in the unit cell."""
    orbit = [points]
    for member in orbit:
        for matrix, shift in isometries:
            moved = np.inner(member, matrix) + shift
            image = tuple(map(tuple, (moved - moved[0] // STEPS * STEPS).tolist()))
            if image not in orbit and len(orbit) <= max_length:
                orbit.append(image)
    return orbit


def _make_bond(points, start, end):
    i, j = points.index(start), points.index(tuple(value % STEPS for value in end))
    offset = tuple(int(value // STEPS) for value in end)
    return min((i, j, offset), (j, i, tuple(-value for value in offset)))


def _is_connected(bonds, site_count, dimension):
    """Return whether short paths lead from site 0 to all sites and to its nearest translates."""
    steps = [*bonds, *((j, i, [-value for value in offset]) for i, j, offset in bonds)]
    origin = (0,) * dimension
    seen = frontier = {(0, origin)}
    while frontier:
        frontier = {
            (j, tuple(map(int.__add__, offset, step)))
            for site, offset in frontier
            for i, j, step in steps
            if i == site and max(map(abs, offset)) < 2
        } - seen
        seen = seen | frontier
    copies = {(0, tuple(row)) for row in np.identity(dimension, int).tolist()}
    return copies <= seen and len({site for site, _ in seen}) == site_count


def _compute_voronoi_cell(center, others):
    """Clip a large square at the bisector to each other point."""
    tile = [center + corner for corner in ([-3, -3], [3, -3], [3, 3], [-3, 3])]
    for other in others:
        beyond = [round((corner - (center + other) / 2) @ (other - center), 9) for corner in tile]
        cut = []
        for i, (a, b) in enumerate(zip([beyond[-1], *beyond], beyond, strict=False)):
            if a * b < 0:
                cut.append(tile[i - 1] + (tile[i] - tile[i - 1]) * a / (a - b))
            if b <= 0:
                cut.append(tile[i])
        tile = cut
    return np.array(tile).tolist()
