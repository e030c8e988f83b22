"""Finds a pattern's primitive cell and symmetries geometrically, and verifies them in integers."""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property

from polyzoo.errors import InputError
from polyzoo.lattices.pattern import AMBIGUITY_FACTOR, Bond, Pattern, PatternSite
from polyzoo.lattices.translations import Translations
from polyzoo.linalg import (
    IntMatrix,
    IntVector,
    Matrix,
    add_vectors,
    build_identity_matrix,
    build_right_multiplier,
    compute_determinant,
    compute_hermite_basis,
    round_vector,
    scale_vector,
    subtract_vectors,
    transform_vector,
)

# The offset of a unit cell, followed by the site index if a unit cell has several sites.
Cell = tuple[int, ...]

AMBIGUOUS_MESSAGE = (
    "the lattice is nearly symmetric, but not quite;"
    " give its coordinates more digits, or make the asymmetry larger"
)


@dataclass(frozen=True, order=True)
class Isometry:
    """An isometry that maps a lattice to itself. Call it on a cell to get the cell's image.

    Site `s` of the unit cell at offset `t` maps to site `sites[s]` at `matrix @ t + shifts[s]`.

    Attributes:
        matrix: The linear part, which acts on offsets.
        shifts: For each site at offset 0, the offset of its image.
        sites: For each site, the site of its image.

    Examples:
        >>> identity = pz.Lattice.load("square").symmetries[0]
        >>> identity((2, 3)), identity.mirrors
        ((2, 3), False)
    """

    matrix: IntMatrix
    shifts: IntMatrix
    sites: IntVector

    def __call__(self, cell: Cell) -> Cell:
        if len(self.sites) == 1:
            return add_vectors(transform_vector(self.matrix, cell), self.shifts[0])
        return (
            *add_vectors(transform_vector(self.matrix, cell), self.shifts[cell[-1]]),
            self.sites[cell[-1]],
        )

    @cached_property
    def mirrors(self) -> bool:
        """Whether the isometry reverses orientation."""
        return compute_determinant(self.matrix) < 0

    def translate(self, offset: IntVector) -> Isometry:
        """Return this isometry followed by the translation `offset`.

        Args:
            offset: The translation, in basis vectors.

        Returns:
            The composed isometry.

        Examples:
            >>> square = pz.Lattice.load("square")
            >>> square.symmetries[0].translate((1, 0))((2, 3))
            (3, 3)
        """
        return Isometry(
            self.matrix, tuple(add_vectors(shift, offset) for shift in self.shifts), self.sites
        )


def find_symmetries(pattern: Pattern) -> tuple[Isometry, ...]:
    """Return an isometry for each element of the point group of `pattern`, the identity first."""
    candidates = set(pattern.translations.iter_isometries(pattern.tolerance))
    identity = build_identity_matrix(pattern.dimension)
    group = {identity: next(_iter_isometries(pattern, identity))}
    generators = []
    failed: set[IntMatrix] = set()
    for matrix in sorted(candidates):
        if matrix in group:
            continue
        if isometry := next(_iter_isometries(pattern, matrix), None):
            generators.append(isometry)
            _close_group(group, generators, candidates - failed)
        else:
            failed.add(matrix)
    return tuple(
        group[matrix] for matrix in sorted(group, key=lambda other: (other != identity, other))
    )


def validate_unambiguous(pattern: Pattern, symmetries: tuple[Isometry, ...]) -> None:
    """Reject near symmetries: too few digits would lose symmetries and silently change counts."""
    relaxed = copy(pattern)
    relaxed.tolerance *= AMBIGUITY_FACTOR
    identity = build_identity_matrix(pattern.dimension)
    known = {symmetry.matrix for symmetry in symmetries}
    others = pattern.translations.iter_isometries(relaxed.tolerance)
    extra = (any(_iter_isometries(relaxed, matrix)) for matrix in others if matrix not in known)
    if len(list(_iter_isometries(relaxed, identity))) > 1 or any(extra):
        raise InputError(AMBIGUOUS_MESSAGE)


def reduce_to_primitive(pattern: Pattern) -> Pattern:
    """Return `pattern` on its primitive unit cell; unchanged if it is already primitive."""
    pure_translations = list(_iter_isometries(pattern, build_identity_matrix(pattern.dimension)))
    if len(pure_translations) == 1:
        return pattern
    translations = _compute_primitive_translations(pattern, pure_translations)
    representatives = [
        min(translation.sites[site] for translation in pure_translations)
        for site in range(len(pattern.sites))
    ]
    retained = sorted(set(representatives))
    if len(retained) * len(pure_translations) != len(pattern.sites):
        raise InputError(AMBIGUOUS_MESSAGE)
    links = []
    for new, old in enumerate(retained):
        for offset, other in pattern.bonds[old]:
            gap = subtract_vectors(
                pattern.compute_position(offset, other),
                pattern.sites[representatives[other]].center,
            )
            links.append((new, retained.index(representatives[other]), translations.to_offset(gap)))
    return Pattern(translations, [pattern.sites[old] for old in retained], links)


def _compute_primitive_translations(
    pattern: Pattern, pure_translations: list[Isometry]
) -> Translations:
    """The translations form a group of order `count`, so `count` times any is an offset."""
    count, old = len(pure_translations), pattern.translations
    gaps = [
        subtract_vectors(pattern.sites[translation.sites[0]].center, pattern.sites[0].center)
        for translation in pure_translations
    ]
    multiples = [round_vector(scale_vector(old.to_fractional(gap), count)) for gap in gaps]
    rows = compute_hermite_basis(
        [*multiples, *(scale_vector(row, count) for row in pure_translations[0].matrix)]
    )
    return Translations(tuple(scale_vector(old.to_vector(row), 1 / count) for row in rows))


def _iter_isometries(pattern: Pattern, matrix: IntMatrix) -> Iterator[Isometry]:
    """Yield the symmetries with linear part `matrix` that keep site 0 in its unit cell."""
    cartesian_matrix = pattern.translations.to_cartesian_matrix(matrix)
    for target in range(len(pattern.sites)):
        if images := _propagate_images(pattern, matrix, cartesian_matrix, target):
            shifts, sites = zip(*(images[site] for site in sorted(images)), strict=True)
            yield Isometry(matrix, shifts, sites)


def _propagate_images(
    pattern: Pattern, matrix: IntMatrix, cartesian_matrix: Matrix, target: int
) -> dict[int, Bond] | None:
    """Map site 0 to `target` and propagate along the bonds. Return None on a contradiction."""
    images: dict[int, Bond] = {0: ((0,) * pattern.dimension, target)}
    queue = [0]
    for site in queue:
        shift, image = images[site]
        if not _is_congruent(pattern, site, image, cartesian_matrix):
            return None
        for (offset, other), vector in zip(
            pattern.bonds[site], pattern.bond_vectors[site], strict=True
        ):
            bond = _find_bond(pattern, image, transform_vector(cartesian_matrix, vector))
            if bond is None:
                return None
            implied = (
                subtract_vectors(add_vectors(shift, bond[0]), transform_vector(matrix, offset)),
                bond[1],
            )
            if other not in images:
                queue.append(other)
            if images.setdefault(other, implied) != implied:
                return None
    return images


def _find_bond(pattern: Pattern, site: int, vector: tuple[float, ...]) -> Bond | None:
    for bond, other in zip(pattern.bonds[site], pattern.bond_vectors[site], strict=True):
        if math.dist(vector, other) <= pattern.tolerance:
            return bond
    return None


def _is_congruent(pattern: Pattern, site: int, image: int, cartesian_matrix: Matrix) -> bool:
    """Return whether two sites have equal type, degree and transformed outline."""
    a, b = pattern.sites[site], pattern.sites[image]
    if (a.type, len(a.corners)) != (b.type, len(b.corners)):
        return False
    if len(pattern.bonds[site]) != len(pattern.bonds[image]):
        return False
    return _has_same_outline(a, b, cartesian_matrix, pattern.tolerance)


def _has_same_outline(
    a: PatternSite, b: PatternSite, cartesian_matrix: Matrix, tolerance: float
) -> bool:
    if not a.corners:
        return True
    moved = [
        add_vectors(
            b.center, transform_vector(cartesian_matrix, subtract_vectors(corner, a.center))
        )
        for corner in a.corners
    ]
    if compute_determinant(cartesian_matrix) < 0:
        moved.reverse()
    start = min(range(len(moved)), key=lambda i: math.dist(moved[i], b.corners[0]))
    return max(map(math.dist, moved[start:] + moved[:start], b.corners)) <= tolerance


def _close_group(
    group: dict[IntMatrix, Isometry], generators: list[Isometry], allowed: set[IntMatrix]
) -> None:
    """Close `group` under products. Near the tolerance, a product of symmetries can be invalid."""
    factors = [(generator, build_right_multiplier(generator.matrix)) for generator in generators]
    queue = list(group.values())
    for element in queue:
        for generator, multiply in factors:
            if (matrix := multiply(element.matrix)) not in group:
                if matrix not in allowed:
                    raise InputError(AMBIGUOUS_MESSAGE)
                group[matrix] = _compose(generator, element, matrix)
                queue.append(group[matrix])


def _compose(first: Isometry, second: Isometry, matrix: IntMatrix) -> Isometry:
    """Return `second` after `first`, translated to keep site 0 in its unit cell."""
    shifts = [
        add_vectors(transform_vector(second.matrix, shift), second.shifts[site])
        for shift, site in zip(first.shifts, first.sites, strict=True)
    ]
    sites = tuple(second.sites[site] for site in first.sites)
    return Isometry(matrix, tuple(subtract_vectors(shift, shifts[0]) for shift in shifts), sites)
