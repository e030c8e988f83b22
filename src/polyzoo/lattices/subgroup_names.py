"""Names of the symmetry groups that a shape can have. docs/guide/properties.md explains them."""

from collections import Counter, defaultdict
from functools import cache

from polyzoo.lattices.lattice import Lattice
from polyzoo.lattices.subgroups import Subgroup, get_point_group
from polyzoo.lattices.translations import Translations
from polyzoo.linalg import (
    IntMatrix,
    Matrix,
    build_identity_matrix,
    multiply_matrices,
    transpose_matrix,
)

# Schoenflies symbols: by the rotation subgroup, then by whether there is an inversion and by the
# number of mirror planes.
SCHOENFLIES_NAMES = {
    "c1": {(False, 1): "cs", (True, 0): "ci"},
    "c2": {(False, 0): "s4", (False, 2): "c2v", (True, 1): "c2h"},
    "c3": {(False, 1): "c3h", (False, 3): "c3v", (True, 0): "s6"},
    "c4": {(False, 4): "c4v", (True, 1): "c4h"},
    "c6": {(False, 6): "c6v", (True, 1): "c6h"},
    "d2": {(False, 2): "d2d", (True, 3): "d2h"},
    "d3": {(False, 4): "d3h", (True, 3): "d3d"},
    "d4": {(True, 5): "d4h"},
    "d6": {(True, 7): "d6h"},
    "t": {(False, 6): "td", (True, 3): "th"},
    "o": {(True, 9): "oh"},
}
ROTATION_ORDER_BY_TRACE = {3: 1, -1: 2, 0: 3, 1: 4, 2: 6}
SUFFIXES = {2: ("axis", "diagonal"), 3: ("axis", "mixed", "diagonal")}


def get_subgroup_names(lattice: Lattice) -> dict[Subgroup, str]:
    """Return the name of each subgroup that some shape can have, the smallest groups first."""
    return _compute_names(lattice, lattice.pattern.translations)


@cache
def _compute_names(lattice: Lattice, translations: Translations) -> dict[Subgroup, str]:
    """`translations` is part of the cache key, since equal lattices can differ in orientation."""
    group = get_point_group(lattice)
    classes_by_name = defaultdict(list)
    for members in group.classes:
        classes_by_name[_compute_base_name(lattice, members[0])].append(members)
    names: dict[Subgroup, str] = {}
    for base, classes in classes_by_name.items():
        for suffix, members in _assign_suffixes(lattice, classes):
            if group.find_placements(members[0]):
                names |= dict.fromkeys(members, f"{base}{suffix}")
    return names


def _compute_base_name(lattice: Lattice, subgroup: Subgroup) -> str:
    isometries = [lattice.symmetries[g] for g in subgroup]
    traces = Counter(
        (isometry.mirrors, sum(row[i] for i, row in enumerate(isometry.matrix)))
        for isometry in isometries
    )
    rotations = sum(not isometry.mirrors for isometry in isometries)
    if lattice.dimension > 3:
        return f"g{len(subgroup)}"
    if lattice.dimension < 3:
        return f"{'c' if rotations == len(subgroup) else 'd'}{rotations}"
    max_order = max(ROTATION_ORDER_BY_TRACE[trace] for mirrors, trace in traces if not mirrors)
    name = {1: f"c{max_order}", 2: f"d{max_order}", 4: "t", 6: "o"}[rotations // max_order]
    if rotations == len(subgroup):
        return name
    return SCHOENFLIES_NAMES[name][traces[True, -3] > 0, traces[True, 1]]


def _assign_suffixes(
    lattice: Lattice, classes: list[list[Subgroup]]
) -> list[tuple[str, list[Subgroup]]]:
    """Return a suffix for each class, from its orientation relative to the Cartesian axes."""
    if len(classes) == 1:
        return [("", classes[0])]
    scores = [
        max(_score_alignment(lattice, subgroup) for subgroup in members) for members in classes
    ]
    ranked = sorted(range(len(classes)), key=scores.__getitem__, reverse=True)
    suffixes = [str(index + 1) for index in range(len(classes))]
    if lattice.dimension <= 3 and len({score[:2] for score in scores}) == len(classes) <= 3:
        suffixes = list(SUFFIXES[len(classes)])
    elif lattice.dimension == 2 and len(set(scores)) == 2:
        suffixes = ["x", "y"]
    return [(f"-{suffix}", classes[i]) for suffix, i in zip(suffixes, ranked, strict=True)]


def _score_alignment(lattice: Lattice, subgroup: Subgroup) -> tuple[int, int, int]:
    """Count the mirrors and rotations that preserve each axis, and those of them that fix x."""
    matrices = [(lattice.symmetries[g].mirrors, get_cartesian_matrix(lattice, g)) for g in subgroup]
    aligned = [
        (mirrors, matrix[0][0] > 0)
        for mirrors, matrix in matrices
        if all(abs(row[i]) > 0.999 for i, row in enumerate(matrix))
    ]
    mirrors, fixing = map(sum, zip(*aligned, strict=True))
    return mirrors, len(aligned) - mirrors, fixing


def get_cartesian_matrix(lattice: Lattice, g: int) -> Matrix:
    """Return the linear part of symmetry `g`, in Cartesian coordinates."""
    return _compute_cartesian_matrix(lattice.pattern.translations, lattice.symmetries[g].matrix)


@cache
def _compute_cartesian_matrix(translations: Translations, matrix: IntMatrix) -> Matrix:
    images = [translations.to_vector(column) for column in transpose_matrix(matrix)]
    axes = [translations.to_fractional(axis) for axis in build_identity_matrix(len(matrix))]
    return multiply_matrices(transpose_matrix(images), transpose_matrix(axes))
