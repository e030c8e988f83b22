"""The subgroups of a lattice's point group, and the centers about which each can fix a shape."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, cached_property
from operator import mul

from polyzoo.groups.cayley_table import CayleyTable
from polyzoo.lattices.lattice import Lattice
from polyzoo.lattices.symmetry import Isometry
from polyzoo.linalg import (
    IntVector,
    add_vectors,
    build_identity_matrix,
    compute_hermite_basis,
    scale_vector,
    subtract_vectors,
    transform_vector,
    transpose_matrix,
)

Subgroup = frozenset[int]  # of indices into the lattice's symmetries


class PointGroup(CayleyTable):
    """A lattice's symmetries modulo translations. `get_point_group` returns a cached one."""

    def __init__(self, lattice: Lattice) -> None:
        lattice.require_subgroups()
        self.lattice = lattice
        sources = lattice.heights.sources
        index = {permutation: g for g, permutation in enumerate(sources)}
        super().__init__([[index[tuple([b[i] for i in a])] for b in sources] for a in sources])
        self._placements: dict[Subgroup, list[list[Isometry]]] = {}

    def find_generators(self, subgroup: Subgroup) -> list[int]:
        generators: list[int] = []
        while remaining := subgroup - self.generate_subgroup(generators):
            generators.append(min(remaining))
        return generators

    def compute_conjugates(self, subgroup: Subgroup) -> set[Subgroup]:
        return {self.conjugate_subgroup(subgroup, g) for g in range(len(self.products))}

    @cached_property
    def cyclic_subgroups(self) -> list[Subgroup]:
        """The cyclic subgroup that each symmetry generates."""
        return [self.generate_subgroup([g]) for g in range(len(self.products))]

    @cached_property
    def prime_order_generators(self) -> frozenset[int]:
        """The first generator of each subgroup of prime order. Every nontrivial group has one."""
        return frozenset(
            min(subgroup - {0})
            for subgroup in self.cyclic_subgroups
            if len(subgroup) in (2, 3, 5, 7)
        )

    @cached_property
    def classes(self) -> list[list[Subgroup]]:
        """All subgroups, in conjugacy classes, the smallest first."""
        classes = [[frozenset([0])]]
        seen = set(classes[0])
        for members in classes:
            for larger in self._iter_extensions(members[0]):
                if larger not in seen:
                    classes.append(sorted(self.compute_conjugates(larger), key=sorted))
                    seen.update(classes[-1])
        return sorted(classes, key=lambda members: (len(members[0]), sorted(members[0])))

    @cached_property
    def cyclic_classes(self) -> list[list[Subgroup]]:
        """The conjugacy classes of cyclic subgroups, which are much faster to find."""
        classes: list[list[Subgroup]] = []
        for cycle in sorted(
            set(self.cyclic_subgroups), key=lambda subgroup: (len(subgroup), sorted(subgroup))
        ):
            if not any(cycle in members for members in classes):
                classes.append(sorted(self.compute_conjugates(cycle), key=sorted))
        return classes

    def _iter_extensions(self, subgroup: Subgroup) -> Iterator[Subgroup]:
        generators = self.find_generators(subgroup)
        tried = set(subgroup)
        for g, row in enumerate(self.products):
            if g not in tried:
                tried.update(row[h] for h in subgroup)
                yield self.generate_subgroup([*generators, g])

    def find_placements(self, subgroup: Subgroup) -> list[list[Isometry]]:
        """Return the lifts of `subgroup` to isometries that fix a point, up to translation.

        Glides and screws have none. The isometries are in the order of their indices.
        """
        if subgroup not in self._placements:
            self._placements[subgroup] = [
                [self._make_isometry_about(center, g) for g in sorted(subgroup)]
                for center in self._iter_centers(self.find_generators(subgroup))
            ]
        return self._placements[subgroup]

    def find_inequivalent_placements(self, subgroup: Subgroup) -> list[tuple[list[Isometry], int]]:
        """Return one placement from each orbit under the normalizer, with the orbit's size."""
        generators = self.find_generators(subgroup)
        normalizer = [
            g
            for g, row in enumerate(self.products)
            if all(self.products[row[h]][self.inverses[g]] in subgroup for h in generators)
        ]
        orbits, seen = [], set()
        for center in self._iter_centers(generators):
            if self._compute_center_key(center, generators) not in seen:
                images = {
                    self._compute_center_key(self._transform_point(center, g), generators)
                    for g in normalizer
                }
                orbits.append(
                    ([self._make_isometry_about(center, g) for g in sorted(subgroup)], len(images))
                )
                seen |= images
        return orbits

    def _compute_center_key(self, center: list[Fraction], generators: list[int]) -> IntVector:
        """Return the generators' translations about `center`, reduced modulo lattice shifts."""
        dimension, symmetries = self.lattice.dimension, self.lattice.symmetries
        rows = [
            row
            for g in generators
            for row in map(subtract_vectors, build_identity_matrix(dimension), symmetries[g].matrix)
        ]
        shifts = tuple(entry for g in generators for entry in self._compute_shift(center, g))
        for row in compute_hermite_basis(transpose_matrix(rows)):
            pivot = next(i for i, entry in enumerate(row) if entry)
            shifts = subtract_vectors(shifts, scale_vector(row, shifts[pivot] // row[pivot]))
        return shifts

    def _compute_origin_image(self, g: int) -> IntVector:
        """Return the image of the origin under `g`, in the units of `Heights.positions`."""
        isometry, heights = self.lattice.symmetries[g], self.lattice.heights
        image = add_vectors(
            heights.positions[isometry.sites[0]], scale_vector(isometry.shifts[0], heights.unit)
        )
        return subtract_vectors(image, transform_vector(isometry.matrix, heights.positions[0]))

    def _transform_point(self, point: list[Fraction], g: int) -> list[Fraction]:
        rows = zip(self.lattice.symmetries[g].matrix, self._compute_origin_image(g), strict=True)
        return [sum(map(mul, row, point), Fraction(origin_image)) for row, origin_image in rows]

    def _compute_shift(self, center: list[Fraction], g: int) -> IntVector:
        """Return the offset that translates the image of `center` under `g` back to `center`."""
        pairs = zip(center, self._transform_point(center, g), strict=True)
        return tuple(int((x - image) / self.lattice.heights.unit) for x, image in pairs)

    def _make_isometry_about(self, center: list[Fraction], g: int) -> Isometry:
        return self.lattice.symmetries[g].translate(self._compute_shift(center, g))

    def _iter_centers(self, generators: list[int]) -> Iterator[list[Fraction]]:
        """Solve `(1 - matrix) @ center = origin_image`, modulo offsets, for all `generators`."""
        dimension, unit = self.lattice.dimension, self.lattice.heights.unit
        equations = [(*[0] * dimension, unit)]
        for g in generators:
            rows = map(
                subtract_vectors,
                build_identity_matrix(dimension),
                self.lattice.symmetries[g].matrix,
            )
            equations += [
                (*row, origin_image)
                for row, origin_image in zip(rows, self._compute_origin_image(g), strict=True)
            ]
        *echelon, last = compute_hermite_basis(equations)
        if last[-1] != unit:
            return
        # The right sides are defined up to integers. Enumerate those modulo lattice offsets.
        periods = compute_hermite_basis(transpose_matrix(row[:dimension] for row in echelon))
        for increments in itertools.product(*(range(row[i]) for i, row in enumerate(periods))):
            center = [Fraction()] * dimension
            for row, increment in reversed(list(zip(echelon, increments, strict=True))):
                pivot = next(i for i in range(dimension) if row[i])
                known = sum((a * x for a, x in zip(row, center, strict=False)), Fraction())
                center[pivot] = (row[-1] + increment * unit - known) / row[pivot]
            yield center


@cache
def get_point_group(lattice: Lattice) -> PointGroup:
    return PointGroup(lattice)
