"""The reference implementation: polyforms by definition, independent of the package.

A shape is a sorted tuple of cells, translated so that the minimum of each offset is 0. Keys,
canonical orientations and fingerprints follow docs/reference/keys.md step by step.
"""

import hashlib
import json
import math
from fractions import Fraction
from functools import cache, cached_property
from operator import add, mul, sub

KINDS = ("free", "one-sided", "fixed")


def compute_dot_product(a, b):
    return sum(map(mul, a, b))


def compute_determinant(rows):
    minors = ([row[:j] + row[j + 1 :] for row in rows[1:]] for j in range(len(rows)))
    return (
        sum((-1) ** j * rows[0][j] * compute_determinant(m) for j, m in enumerate(minors))
        if rows
        else 1
    )


class Grid:
    """A lattice. `bonds[site]` lists (offset, site); an isometry is (matrix, shifts, sites)."""

    def __init__(self, name, bonds, isometries):
        self.name = name
        self.bonds = [sorted(site_bonds) for site_bonds in bonds]
        self.isometries = sorted(isometries)
        self.sites = len(bonds)
        self.dimension = len(bonds[0][0][0])
        self.reflections = {
            isometry for isometry in isometries if compute_determinant(isometry[0]) < 0
        }
        self.list_neighbors = cache(self.list_neighbors)
        self.map_cell = cache(self.map_cell)
        self.compute_heights = cache(self.compute_heights)
        self.compute_profile = cache(self.compute_profile)
        self.compute_key = cache(self.compute_key)
        self.enumerate_fixed = cache(self.enumerate_fixed)
        self.enumerate_classes = cache(self.enumerate_classes)
        self.compute_conjugacy_class = cache(self.compute_conjugacy_class)

    def make_cell(self, offset, site):
        return (*offset, site) if self.sites > 1 else tuple(offset)

    def get_site(self, cell):
        return cell[-1] if self.sites > 1 else 0

    def list_neighbors(self, cell):
        return [
            self.make_cell(map(add, cell, step), target_site)
            for step, target_site in self.bonds[self.get_site(cell)]
        ]

    def map_cell(self, isometry, cell):
        (matrix, shifts, sites), site = isometry, self.get_site(cell)
        return self.make_cell(
            map(add, (compute_dot_product(row, cell) for row in matrix), shifts[site]), sites[site]
        )

    def normalize_shape(self, cells):
        corner = [*[min(axis) for axis in zip(*cells, strict=True)][: self.dimension], 0]
        return tuple(sorted(tuple(map(sub, cell, corner)) for cell in cells))

    def map_shape(self, isometry, shape):
        return self.normalize_shape([self.map_cell(isometry, cell) for cell in shape])

    def find_border(self, shape):
        return {other for cell in shape for other in self.list_neighbors(cell)}.difference(shape)

    def is_connected(self, cells):
        remaining = set(cells)
        frontier = {remaining.pop()}
        while frontier := self.find_border(frontier) & remaining:
            remaining -= frontier
        return not remaining

    def enumerate_children(self, shape):
        return {self.normalize_shape([*shape, cell]) for cell in self.find_border(shape)}

    def list_isometries(self, kind):
        """Return the isometries that identify shapes of `kind`, "free" or "one-sided"."""
        return [
            isometry
            for isometry in self.isometries
            if kind == "free" or isometry not in self.reflections
        ]

    def enumerate_orientations(self, shape, kind="free"):
        if kind == "fixed":
            return {shape}
        return {self.map_shape(isometry, shape) for isometry in self.list_isometries(kind)}

    def enumerate_fixed(self, size):
        if size == 1:
            return {(self.make_cell([0] * self.dimension, site),) for site in range(self.sites)}
        return set().union(*map(self.enumerate_children, self.enumerate_fixed(size - 1)))

    def enumerate_classes(self, size, kind):
        """Return all orientations of each class, keyed by the canonical one."""
        remaining, classes = set(self.enumerate_fixed(size)), {}
        while remaining:
            orientations = self.enumerate_orientations(remaining.pop(), kind)
            remaining -= orientations
            classes[self._select_canonical(orientations)] = orientations
        return classes

    def sample_shape(self, rng, size):
        cells = [self.make_cell([0] * self.dimension, rng.randrange(self.sites))]
        while len(cells) < size:
            if (cell := rng.choice(self.list_neighbors(rng.choice(cells)))) not in cells:
                cells.append(cell)
        return self.normalize_shape(cells)

    def compute_path(self, shape):
        root = min(shape)
        queue = [None] * self.get_site(root) + [root]
        for cell in queue:
            if cell in shape:
                queue += [
                    neighbor
                    for neighbor in self.list_neighbors(cell)
                    if neighbor > root and neighbor not in queue
                ]
        return [position for position, cell in enumerate(queue) if cell in shape]

    def compute_key(self, shape):
        number, digits = sum(2**position for position in self.compute_path(shape)), ""
        while number:
            number, digit = divmod(number, 32)
            digits += "0123456789abcdefghijklmnopqrstuv"[digit]
        return f"{self.name}_{digits}"

    @cached_property
    def directions(self):
        rows = {row for matrix, _, _ in self.isometries for row in matrix}
        rows |= {tuple(-value for value in row) for row in rows}
        return sorted(rows, key=lambda row: row[::-1], reverse=True)

    @cached_property
    def site_positions(self):
        """The barycentric embedding: each site at the mean of its neighbors, with total mean 0."""
        rows = [[1] * self.sites + [0] * self.dimension]
        for site, bonds in list(enumerate(self.bonds))[1:]:
            weights = [len(bonds) * (site == other) for other in range(self.sites)]
            for _, other in bonds:
                weights[other] -= 1
            rows.append(
                weights + [sum(step[i] for step, _ in bonds) for i in range(self.dimension)]
            )
        return _solve_equations(rows)

    def compute_heights(self, cell):
        position = [*map(add, self.site_positions[self.get_site(cell)], cell)]
        unit = math.lcm(*(coordinate.denominator for coordinate in position))
        scaled_position = [int(coordinate * unit) for coordinate in position]
        return [
            12 * self.sites * compute_dot_product(direction, scaled_position) // unit
            for direction in self.directions
        ]

    def compute_profile(self, shape):
        heights_by_direction = dict(
            zip(self.directions, zip(*map(self.compute_heights, shape), strict=True), strict=True)
        )
        components = []
        for direction, heights in heights_by_direction.items():
            opposite_heights = heights_by_direction[tuple(-value for value in direction)]
            components += [
                max(heights) + max(opposite_heights),
                sum(max(heights) - height for height in heights),
            ]
        return components

    def canonicalize(self, shape, kind="free"):
        return self._select_canonical(self.enumerate_orientations(shape, kind))

    def _select_canonical(self, orientations):
        if len(orientations) == 1:
            return min(orientations)
        profiles = {shape: self.compute_profile(shape) for shape in orientations}
        max_profile = max(profiles.values())
        return min(
            (shape for shape in profiles if profiles[shape] == max_profile), key=self.compute_path
        )

    def compute_fingerprint(self):
        text = json.dumps([self.bonds, self.isometries]).replace(" ", "")
        return hashlib.sha256(text.encode()).hexdigest()[:8]

    def compute_properties(self, shape):
        """Return all properties but `box`. `symmetry` is a conjugacy class, not a name."""
        degrees = [len(set(self.list_neighbors(cell)).intersection(shape)) for cell in shape]
        stabilizer = [
            isometry for isometry in self.isometries if self.map_shape(isometry, shape) == shape
        ]
        return {
            "holes": self.count_holes(shape),
            "bonds": sum(degrees) // 2,
            "cycles": sum(degrees) // 2 - len(shape) + 1,
            "max-degree": max(degrees),
            "perimeter": sum(
                neighbor not in shape for cell in shape for neighbor in self.list_neighbors(cell)
            ),
            "site-perimeter": len(self.find_border(shape)),
            "order": len(stabilizer),
            "symmetry": self.compute_conjugacy_class(tuple(matrix for matrix, _, _ in stabilizer)),
            "chiral": self.reflections.isdisjoint(stabilizer),
        }

    def count_holes(self, shape):
        """Count the bounded components. One that extends beyond `max_distance` is unbounded."""
        max_step = max(max(step) for bonds in self.bonds for step, _ in bonds)
        max_distance = max(map(max, shape)) + 2 * self.sites * max_step
        filled, outside, inside, holes = set(shape), set(), set(), 0
        for start in sorted(self.find_border(shape), reverse=True):
            seen, stack = {start}, [start]
            while stack and stack[-1] not in outside and max(map(abs, stack[-1])) <= max_distance:
                neighbors = [
                    cell for cell in self.list_neighbors(stack.pop()) if cell not in filled
                ]
                stack += [cell for cell in neighbors if cell not in seen]
                seen.update(neighbors)
            holes += not stack and start not in inside
            (outside if stack else inside).update(seen)
        return holes

    def compute_conjugacy_class(self, matrices):
        """Return the minimal conjugate of a group, as permutations of the directions."""
        group = [self._permutations[matrix] for matrix in matrices]

        def conjugate(permutation, by):
            return tuple([by[permutation[by.index(i)]] for i in range(len(by))])

        return min(
            tuple(sorted(conjugate(permutation, by) for permutation in group))
            for by in self._permutations.values()
        )

    @cached_property
    def _permutations(self):
        return {
            matrix: [
                self.directions.index(row) for row in _multiply_matrices(self.directions, matrix)
            ]
            for matrix, _, _ in self.isometries
        }


def compute_box(shape, kind="fixed"):
    extents = [max(axis) + 1 for axis in zip(*shape, strict=True)]
    return tuple(extents if kind == "fixed" else sorted(extents))


def is_within_box(extents, sides):
    return all(map(int.__le__, extents, sides))


def _multiply_matrices(a, b):
    return tuple(
        tuple(compute_dot_product(row, column) for column in zip(*b, strict=True)) for row in a
    )


def _solve_equations(equations):
    rows = [[Fraction(value) for value in row] for row in equations]
    for i in range(len(rows)):
        rows[i:] = sorted(rows[i:], key=lambda row: row[i] == 0)
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [row[len(rows) :] for row in rows]


def generate_group(generators):
    """Return the group of integer matrices that `generators` generate."""
    group = frontier = set(generators)
    while frontier := {_multiply_matrices(a, b) for a in frontier for b in generators} - group:
        group = group | frontier
    return sorted(group)


def _build_single_site_grid(name, steps, generators):
    bonds = [(tuple(sign * value for value in step), 0) for step in steps for sign in (1, -1)]
    origin = (0,) * len(steps[0])
    return Grid(name, [bonds], [(matrix, (origin,), (0,)) for matrix in generate_group(generators)])


def _build_triangle_isometry(matrix):
    """The centers of the triangles are at (1, 1) and (2, 2), in thirds."""
    up, down = ([compute_dot_product(row, (k, k)) for row in matrix] for k in (1, 2))
    shift = tuple(b // 3 - a // 3 for a, b in zip(up, down, strict=True))
    return matrix, ((0, 0), shift), (up[0] % 3 - 1, down[0] % 3 - 1)


AXIS_SWAP, ROTATION_90, ROTATION_60 = ((0, 1), (1, 0)), ((0, -1), (1, 0)), ((0, -1), (1, 1))
CUBIC_GENERATORS = [
    ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    ((0, 1, 0), (0, 0, 1), (1, 0, 0)),
    ((-1, 0, 0), (0, 1, 0), (0, 0, 1)),
]

REFERENCE_GRIDS = {
    "square": _build_single_site_grid("square", [(1, 0), (0, 1)], [AXIS_SWAP, ROTATION_90]),
    "hex": _build_single_site_grid("hex", [(1, 0), (0, 1), (1, -1)], [AXIS_SWAP, ROTATION_60]),
    "cube": _build_single_site_grid("cube", [(1, 0, 0), (0, 1, 0), (0, 0, 1)], CUBIC_GENERATORS),
    "triangle": Grid(
        "triangle",
        [[((0, 0), 1), ((-1, 0), 1), ((0, -1), 1)], [((0, 0), 0), ((1, 0), 0), ((0, 1), 0)]],
        [_build_triangle_isometry(matrix) for matrix in generate_group([AXIS_SWAP, ROTATION_60])],
    ),
}
