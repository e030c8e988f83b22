"""Two directions in a lattice: one across the strips of the transfer matrix, and one along them.

Each assigns every cell an integer *level*, which increases by one per period. A shape's width and
height are its ranges of levels. Shapes that are at least as tall as wide are counted with one pair
of directions, and the rest with the pair swapped, so that no strip is wide.
"""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cache, cached_property

from polyzoo.lattices import Isometry, Lattice
from polyzoo.linalg import IntVector, dot_product, scale_vector, transform_vector, transpose_matrix

CANDIDATE_DIRECTIONS = 6
RATE_BONDS = 24


@dataclass(frozen=True)
class Axis:
    """The level of site `s` at offset `t` is `slope @ t + shifts[s]`."""

    slope: IntVector
    shifts: IntVector

    @property
    def name(self) -> str:
        return ",".join(map(str, (*self.slope, *self.shifts)))

    def find_offset(self, level: int, site: int) -> IntVector:
        """Return a unit cell offset at which `site` is on `level`."""
        a, b = self.slope
        # Solve a x + b y = 1, which is possible since a and b are coprime.
        x = pow(a, -1, abs(b)) if b else a
        return scale_vector((x, (1 - a * x) // b if b else 0), level - self.shifts[site])

    def get_level(self, offset: IntVector, site: int) -> int:
        return dot_product(self.slope, offset) + self.shifts[site]

    def compose(self, isometry: Isometry) -> Axis:
        """Return the axis that assigns each cell the level of its image under `isometry`."""
        shifts = tuple(map(self.get_level, isometry.shifts, isometry.sites))
        return Axis(transform_vector(transpose_matrix(isometry.matrix), self.slope), shifts)

    def negate(self) -> Axis:
        return Axis(scale_vector(self.slope, -1), scale_vector(self.shifts, -1))

    def is_equivalent(self, other: Axis) -> bool:
        """Return whether the levels of the two axes differ by a constant."""
        differences = {a - b for a, b in zip(self.shifts, other.shifts, strict=True)}
        return self.slope == other.slope and len(differences) == 1


@dataclass(frozen=True)
class Axes:
    """If `is_swappable`, a symmetry exchanges the two axes, and one count covers both orders.

    Cells are ordered by their distance from the lowest level, or else `by_rows`.
    """

    across: Axis
    along: Axis
    is_swappable: bool
    by_rows: bool = False

    def swap(self) -> Axes:
        return replace(self, across=self.along, along=self.across)

    @cached_property
    def period(self) -> int:
        """The distance across of the shortest translation that preserves the levels along."""
        (a, b), (c, d) = self.across.slope, self.along.slope
        return abs(a * d - b * c)

    def get_level_across(self, level_along: int, site: int) -> int:
        """Return a level across of `site` on `level_along`. The others differ by whole periods."""
        return self.across.get_level(self.along.find_offset(level_along, site), site)

    def list_row(self, along: int, site: int, first: int, last: int) -> list[tuple[int, IntVector]]:
        """Return (level, offset) for `site` on level `along`, from `first` to `last` across."""
        x, y = self.along.find_offset(along, site)
        start, period = self.get_level_across(along, site), self.period
        dx, dy = -self.along.slope[1], self.along.slope[0]  # this preserves the level along
        forward = dot_product(self.across.slope, (dx, dy))
        cells: list[tuple[int, IntVector]] = []
        for level in range(first + (start - first) % period, last + 1, period):
            multiple = (level - start) // forward
            cells.append((level, (x + multiple * dx, y + multiple * dy)))
        return cells


@cache
def compute_level_distances(
    lattice: Lattice, axis: Axis, max_distance: int
) -> dict[tuple[int, int], int]:
    """Map (level, site) above level 0 to its distance in bonds from it, up to `max_distance`."""
    bonds = lattice.pattern.bonds
    steps = [
        [(axis.get_level(*bond) - axis.shifts[site], bond[1]) for bond in bonds[site]]
        for site in range(lattice.sites)
    ]
    longest = max(rise for site_steps in steps for rise, _ in site_steps)
    layer = {(-level, site) for level in range(longest) for site in range(lattice.sites)}
    distances: dict[tuple[int, int], int] = {}
    for distance in range(1, max_distance + 1):
        layer = {(level + rise, other) for level, site in layer for rise, other in steps[site]}
        layer = {entry for entry in layer if entry[0] > 0 and entry not in distances}
        distances |= dict.fromkeys(layer, distance)
    return distances


def compute_level_rate(lattice: Lattice, axis: Axis) -> int:
    """Return the number of levels that a path of RATE_BONDS bonds can ascend."""
    return max(compute_level_distances(lattice, axis, RATE_BONDS))[0]


def compute_min_height(lattice: Lattice, axes: Axes, width: int, is_second_pair: bool) -> int:
    """Return the minimum height at which a shape is as tall as wide, both measured in bonds.

    The second pair of directions takes only the shapes that are strictly taller.
    """
    across = compute_level_rate(lattice, axes.across)
    along = compute_level_rate(lattice, axes.along)
    if is_second_pair:
        return width * along // across + 1
    return (width * along + across - 1) // across


@cache
def find_mirror_sites(lattice: Lattice, axes: Axes) -> IntVector | None:
    """Return the site permutation of a mirror that negates `across` and preserves `along`."""
    for isometry in lattice.symmetries:
        reverses = axes.across.compose(isometry).is_equivalent(axes.across.negate())
        if reverses and axes.along.compose(isometry).is_equivalent(axes.along):
            return isometry.sites
    return None


def compute_level_fractions(lattice: Lattice, axis: Axis) -> list[int]:
    """Return the position of each site within its level, in units of `Heights.unit`."""
    unit, positions = lattice.heights.unit, lattice.heights.positions
    return [
        dot_product(axis.slope, position) - unit * shift
        for position, shift in zip(positions, axis.shifts, strict=True)
    ]


@cache
def select_raised_sites(lattice: Lattice, axis: Axis) -> list[bool]:
    """Return which sites to assign to the row above their level, to minimize the boundary.

    If tiles differ in size, a row then ends in large tiles, which enclose the small ones.
    """

    def count_slots(raised: list[bool]) -> int:
        return sum(
            max(axis.get_level(*bond) + raised[bond[1]] for bond in bonds)
            - axis.shifts[site]
            - raised[site]
            for site, bonds in enumerate(lattice.pattern.bonds)
        )

    positions = compute_level_fractions(lattice, axis)
    return min(
        ([position > cut for position in positions] for cut in sorted(set(positions))),
        key=count_slots,
    )


def make_grid_axes() -> Axes:
    """Return the columns and rows of a lattice with boxes."""
    return Axes(Axis((1, 0), (0,)), Axis((0, 1), (0,)), is_swappable=True)


def list_candidate_axes(lattice: Lattice) -> list[Axes]:
    """Return inequivalent pairs of the directions whose levels are farthest apart."""
    slopes = _find_widest_slopes(lattice)
    matrices = [transpose_matrix(isometry.matrix) for isometry in lattice.symmetries]
    pairs, seen = [], set()
    for first, second in itertools.combinations(slopes, 2):
        if frozenset([first, second]) not in seen:
            seen |= {
                frozenset(
                    _normalize_sign(transform_vector(matrix, slope)) for slope in (first, second)
                )
                for matrix in matrices
            }
            pairs.append(_make_pair(lattice, build_axis(lattice, first), second))
    return pairs + [replace(pair, by_rows=True) for pair in pairs if lattice.sites > 1]


def _make_pair(lattice: Lattice, across: Axis, slope: IntVector) -> Axes:
    for isometry in lattice.symmetries:
        along = across.compose(isometry)
        back = along.compose(isometry)
        if _normalize_sign(along.slope) == slope and (
            back.is_equivalent(across) or back.negate().is_equivalent(across)
        ):
            return Axes(across, along, is_swappable=True)
    return Axes(across, build_axis(lattice, slope), is_swappable=False)


def _find_widest_slopes(lattice: Lattice) -> list[IntVector]:
    translations = lattice.pattern.translations
    radius = 2.7 * math.sqrt(translations.volume)
    offsets: list[IntVector] = []
    while len(offsets) < CANDIDATE_DIRECTIONS:
        offsets = [
            offset
            for offset in translations.iter_offsets_within((0.0, 0.0), radius)
            if math.gcd(*offset) == 1
        ]
        offsets = [offset for offset in offsets if offset == _normalize_sign(offset)]
        radius *= 2
    offsets.sort(
        key=lambda offset: (round(math.hypot(*translations.to_vector(offset)) / radius, 4), offset)
    )
    return [_normalize_sign((-y, x)) for x, y in offsets[:CANDIDATE_DIRECTIONS]]


def build_axis(lattice: Lattice, slope: IntVector) -> Axis:
    """Return an axis with `slope` whose levels are preserved by the most symmetries."""
    unit = lattice.heights.unit
    positions = [dot_product(slope, position) for position in lattice.heights.positions]
    cuts = sorted({position % unit for position in positions})
    axes = [Axis(slope, tuple((position - cut) // unit for position in positions)) for cut in cuts]

    def count_symmetries(axis: Axis) -> int:
        images = [axis.compose(isometry) for isometry in lattice.symmetries]
        return sum(
            image.is_equivalent(axis) or image.is_equivalent(axis.negate()) for image in images
        )

    return max(axes, key=count_symmetries)


def _normalize_sign(slope: IntVector) -> IntVector:
    return max(slope, scale_vector(slope, -1))
