"""A box on a grid: the shapes that touch all of its faces and have a given symmetry.

The last axis is the longest, and the cells are decided along it, one cross-section at a time. There
are three modes:

    FROM_ONE_END   no symmetry swaps the ends of the box; one run counts every length
    FROM_MIDDLE    some do; one run counts every odd length, or every even one
    FROM_OUTSIDE   one length only, with any symmetries, and with far fewer states than
                   FROM_MIDDLE, since the two ends meet only at the last step

In the first two, a shape leaves the boundary in the layer after its last, so the step that
completes it determines its length. One extra, unfillable layer completes the longest shapes.
"""

import hashlib
import itertools
from dataclasses import dataclass

from polyzoo.lattices import Lattice
from polyzoo.linalg import IntMatrix, IntVector, scale_vector, transform_vector
from polyzoo.polyforms.engines.transfer_matrix.transfer_plan import (
    TOUCHES_LEFT,
    TOUCHES_RIGHT,
    TOUCHES_TOP,
    Orbit,
    OrbitBonds,
    TransferPlan,
    TransferStep,
    compute_address,
)

FROM_ONE_END, FROM_MIDDLE, FROM_OUTSIDE = "from one end", "from the middle", "from outside"

UNREQUESTED_BUCKET = 0  # for any length that is not requested
MAX_DISTANCE_TO_TOP = 1000  # the pruning bound uses 16-bit arithmetic

# A cell, as twice its offset from the center of the box. The symmetries are then linear maps.
type Point = IntVector
type Face = tuple[int, int]  # an axis, and -1 or 1 for the end of it


@dataclass(frozen=True)
class BoxDomain:
    section: tuple[int, ...]  # all sides except the last
    matrices: tuple[IntMatrix, ...]  # the symmetries, the identity first
    mode: str
    buckets: tuple[tuple[int, int], ...]  # (length, bucket) for each requested length, ascending
    tracks_size: bool
    is_verification: bool  # if true, each layer starts in its middle and wraps around

    @property
    def name(self) -> str:
        sides = "x".join(map(str, (*self.section, self.buckets[-1][0])))
        digest = hashlib.sha256(repr((self.matrices, self.buckets)).encode()).hexdigest()[:16]
        words = ["box", sides, self.mode, f"order {len(self.matrices)}", digest]
        if not self.tracks_size:
            words.append("of any size")
        if self.is_verification:
            words.append("second")
        return " ".join(words)

    def build_plan(self, lattice: Lattice, max_size: int) -> TransferPlan:
        points, orbits = self._build_orbits(lattice)
        bonds = OrbitBonds(lattice, orbits, self.matrices)
        layers = [self._get_layer(point) for point in points]
        borders = self._find_borders(points)
        top = self._pop_top(layers, borders)
        left, right = self._pop_side_borders(borders)
        all_steps = set(range(len(points)))

        is_half_turn = self.mode == FROM_MIDDLE and self._is_half_turn
        if is_half_turn:  # the borders are images of each other, but the columns still run across
            left = right = left or all_steps
            columns = [(point[0] + self.section[0] - 1) // 2 for point in points]
            right_border_column = self.section[0] - 1
        else:
            columns = bonds.compute_distances(left or all_steps, sum(self.section))
            right_border_column = min(columns[i] for i in right) if right else max(columns)
        top_distances = bonds.compute_distances(top, MAX_DISTANCE_TO_TOP)

        buckets = {self._get_last_layer(length) + 1: bucket for length, bucket in self.buckets}
        steps = []
        for i, layer in enumerate(layers):
            touch_flags = TOUCHES_TOP if i in top else 0
            touch_flags |= TOUCHES_LEFT if not left or i in left else 0
            touch_flags |= TOUCHES_RIGHT if not right or i in right else 0
            if self.mode == FROM_OUTSIDE:
                is_fillable, bucket = True, self.buckets[0][1]
            else:
                is_fillable, bucket = layer < layers[-1], buckets.get(layer, UNREQUESTED_BUCKET)
            column = min(columns[i], right_border_column)
            steps.append(
                TransferStep(layer, column, top_distances[i], touch_flags, is_fillable, bucket)
            )
        return TransferPlan(
            bonds,
            steps,
            right_border_column,
            has_equivalent_borders=is_half_turn,
            first_bounded_step=layers.count(0) - 1 if is_half_turn else 0,
            mirrors=self._compute_mirror_images(points),
            other_borders=[sorted(border) for border in borders.values()],
            tracks_size=self.tracks_size,
        )

    @property
    def _sides(self) -> tuple[int, ...]:
        """The sides, including the unfillable layer at each end that has one."""
        extra = {FROM_ONE_END: 1, FROM_MIDDLE: 2, FROM_OUTSIDE: 0}[self.mode]
        return *self.section, self.buckets[-1][0] + extra

    @property
    def _is_half_turn(self) -> bool:
        return self.matrices[1:] == (((-1, 0), (0, -1)),)

    def _get_layer(self, point: Point) -> int:
        if self.mode == FROM_MIDDLE:
            return abs(point[-1]) // 2
        return (point[-1] + self._sides[-1] - 1) // 2

    def _get_last_layer(self, length: int) -> int:
        return (length - 1) // 2 if self.mode == FROM_MIDDLE else length - 1

    def _build_orbits(self, lattice: Lattice) -> tuple[list[Point], list[Orbit]]:
        """Return the orbits and their representatives, each the first cell in sweep order."""
        sides = self._sides
        *across, along = (range(1 - side, side, 2) for side in sides)
        section = [point[::-1] for point in itertools.product(*reversed(across))]  # x runs fastest
        if self.is_verification:
            section = section[len(section) // 2 :] + section[: len(section) // 2]
        heights = [z for z in along if z >= 0] if self.mode == FROM_MIDDLE else along

        def compute_point_address(point: Point) -> int:
            offset = [(x + side - 1) // 2 for x, side in zip(point, sides, strict=True)]
            return compute_address(lattice, offset, 0)

        points, orbits = [], []
        seen: set[int] = set()
        for point in ((*position, z) for z in heights for position in section):
            if (representative := compute_point_address(point)) not in seen:
                images = [
                    compute_point_address(transform_vector(matrix, point))
                    for matrix in self.matrices[1:]
                ]
                points.append(point)
                orbits.append((representative, *images))
                seen.update(images)
        return points, orbits

    def _find_borders(self, points: list[Point]) -> dict[Face, set[int]]:
        """Return the steps on each border, which is an orbit of faces, except that of layer 0."""
        sides = self._sides
        axes = range(len(sides) if self.mode == FROM_OUTSIDE else len(self.section))
        bottom = (len(self.section), -1)
        borders: dict[Face, set[int]] = {}
        seen = self._get_face_images(bottom)
        for face in itertools.product(axes, (-1, 1)):
            if face not in seen:
                seen |= (images := self._get_face_images(face))
                borders[face] = {
                    i
                    for i, point in enumerate(points)
                    if any(point[axis] == end * (sides[axis] - 1) for axis, end in images)
                }
        return borders

    def _get_face_images(self, face: Face) -> set[Face]:
        axis, end = face
        columns = (scale_vector([row[axis] for row in matrix], end) for matrix in self.matrices)
        return {(i, entry) for column in columns for i, entry in enumerate(column) if entry}

    def _pop_top(self, layers: list[int], borders: dict[Face, set[int]]) -> set[int]:
        """Return the steps that get TOUCHES_TOP. If they are a border, remove it from `borders`."""
        if self.mode == FROM_OUTSIDE:
            return borders.pop((len(self.section), 1), set(range(len(layers))))
        min_layer = self._get_last_layer(self.buckets[0][0])
        return {i for i, layer in enumerate(layers) if layer >= min_layer}

    def _pop_side_borders(self, borders: dict[Face, set[int]]) -> tuple[set[int], set[int]]:
        """Remove and return the borders for the pruning bound: any one, and its opposite."""
        if not borders:
            return set(), set()
        axis, end = next(iter(borders))
        return borders.pop((axis, end)), borders.pop((axis, -end), set())

    def _compute_mirror_images(self, points: list[Point]) -> list[int]:
        """Return each step's mirror image. Only in the plane does a mirror reverse the slots."""
        if len(self.section) > 1 or len(self.matrices) > 1:
            return []
        indices = {point: i for i, point in enumerate(points)}
        return [indices[-x, y] for x, y in points]
