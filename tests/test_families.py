"""The contract of every family, tested against classes computed by brute force.

A new family adds a function here that returns a `FamilyCase`.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import naive
import pytest
from colorings import naive_colorings
from oracle import get_naive_grid
from packings import naive_packings

import polyzoo as pz
from polyzoo.counting.family import Family

CRYSTAL = Path(__file__).with_name("crystals") / "fcc.vasp"


@dataclass
class FamilyCase:
    family: Any
    classes: list  # each is the set of its members
    nonmembers: list  # objects of the right type that are in no class


def build_polyform_case(lattice, size, kind, box=None, holes=None):
    grid = get_naive_grid(lattice)

    def build_shapes(orientations):
        return {pz.Shape.from_cells(lattice, cells) for cells in orientations}

    classes, nonmembers = [], build_shapes(grid.enumerate_fixed(size - 1))
    for cells, orientations in grid.enumerate_classes(size, kind).items():
        fits = box is None or any(
            naive.is_within_box(naive.compute_box(image), box) for image in orientations
        )
        if fits and (holes is None or grid.count_holes(cells) == holes):
            classes.append(build_shapes(orientations))
        else:
            nonmembers |= build_shapes(orientations)
    where = None if holes is None else {"holes": holes}
    return FamilyCase(pz.Polyforms(lattice, size, kind, box=box, where=where), classes, nonmembers)


def build_coloring_case(group, palette, predicate=lambda _: True, **options):
    """`predicate(coloring)` is the condition that `options` express."""
    family = pz.Colorings(group, **options)
    permutations = [tuple(row) for row in family.subgroup.permutations().tolist()]
    rows = list(product(palette, repeat=len(family.sites)))
    members = [row for row in rows if predicate(row)]
    classes = {frozenset(naive_colorings.compute_orbit(row, permutations)) for row in members}
    return FamilyCase(
        family, list(classes), [row for row in rows if not predicate(row)] + [rows[0][1:]]
    )


def build_packing_case(lattice, cells, pieces, kind, flip):
    """`pieces` lists (cells, min_copies, max_copies) for each piece."""
    lattice = pz.Lattice.load(lattice)
    valid_packings = naive_packings.enumerate_all_packings(lattice, cells, [], pieces, flip)
    any_copies = [(piece, 0, None) for piece, _, _ in pieces]
    other_packings = (
        naive_packings.enumerate_all_packings(lattice, cells, [], any_copies, True) - valid_packings
    )
    classes = naive_packings.compute_packing_orbits(lattice, cells, [], valid_packings, kind)
    copies_by_piece = {
        pz.Shape.from_cells(lattice, piece): tuple(copies) for piece, *copies in pieces
    }

    def build_packing(placements):
        return pz.Packing(lattice, [list(dict(placement)) for placement in placements])

    return FamilyCase(
        pz.Packings(pz.Region(lattice, cells), copies_by_piece, kind, flip=flip),
        [set(map(build_packing, members)) for members in classes],
        list(map(build_packing, other_packings)),
    )


def list_box_cells(*sides):
    return list(product(*map(range, sides)))


def has_no_equal_neighbors(row):
    return all(row[site] != row[site - 1] for site in range(len(row)))


L_TETROMINO = [(0, 0), (0, 1), (0, 2), (1, 0)]
FLAT_PIECES = [(L_TETROMINO, 1, 2), (list_box_cells(1, 2), 0, None)]
SOLID_PIECES = [([(0, 0, 0), (0, 1, 0), (1, 0, 0)], 2, 2), (list_box_cells(1, 1, 2), 0, None)]

CASES = {
    "free polyominoes": lambda: build_polyform_case("square", 6, "free"),
    "one-sided polycubes": lambda: build_polyform_case("cube", 5, "one-sided"),
    "fixed polykites": lambda: build_polyform_case("kite", 4, "fixed"),
    "polyominoes in a box": lambda: build_polyform_case("square", 7, "free", box=(3, 4), holes=0),
    "dice": lambda: build_coloring_case("cube:faces", [1, 2, 3], colors=3),
    "boards with a content": lambda: build_coloring_case(
        "board:3x3", [1, 2], lambda row: row.count(1) == 4, content=[4, 5]
    ),
    "necklaces with a rule": lambda: build_coloring_case(
        "necklace:6", "abc", has_no_equal_neighbors, colors=[*"abc"], avoid="same"
    ),
    "alloys": lambda: build_coloring_case(
        pz.Group.load(CRYSTAL, supercell="2x2x3"),
        ["Cu", "Au"],
        lambda row: row.count("Au") == 3,
        content={"Cu": {"Au": 3, "Cu": "rest"}},
    ),
    "free packings": lambda: build_packing_case(
        "square", list_box_cells(4, 4), FLAT_PIECES, "free", True
    ),
    "packings without flips": lambda: build_packing_case(
        "square", list_box_cells(3, 4), FLAT_PIECES, "free", False
    ),
    "solid packings": lambda: build_packing_case(
        "cube", list_box_cells(2, 2, 3), SOLID_PIECES, "one-sided", False
    ),
}


@cache
def get_case(name):
    return CASES[name]()


@pytest.fixture(params=CASES)
def case(request):
    return get_case(request.param)


def get_class_indices(case, members):
    class_index = {member: i for i, orbit in enumerate(case.classes) for member in orbit}
    return sorted(class_index[member] for member in members)


def test_every_public_family_has_case():
    public = [getattr(pz, name) for name in pz.__all__]
    families = {value for value in public if isinstance(value, type) and issubclass(value, Family)}
    assert families == {type(get_case(name).family) for name in CASES}


def test_count_equals_class_count(case):
    assert case.family.count() == case.family.count(verify=True) == len(case.classes) > 2


def test_listing_is_deterministic_transversal(case):
    listing = list(case.family)
    assert get_class_indices(case, listing) == list(range(len(case.classes)))
    assert list(case.family.members(jobs=3)) == listing


def test_parts_sum_to_total(case, tmp_path):
    paths = {(i, 3): tmp_path / f"{i}.ckpt" for i in (1, 2, 3)}
    counts = [case.family.count(part=part, checkpoint=path) for part, path in paths.items()]
    merged = pz.merge(paths.values())
    by_size = merged.values() if isinstance(merged, dict) else [merged]
    assert sum(counts) == sum(by_size) == len(case.classes)
    listing = [member for part in paths for member in case.family.members(part=part)]
    assert len(listing) == len(case.classes) and set(listing) == set(case.family)


def test_membership(case):
    assert all(member in case.family for members in case.classes for member in members)
    assert case.nonmembers and not any(value in case.family for value in case.nonmembers)
    assert None not in case.family and 7 not in case.family


def test_sample_has_distinct_classes(case):
    sample = case.family.sample(3, seed=1)
    assert len(set(get_class_indices(case, sample))) == 3
    assert case.family.sample(3, seed=1, jobs=2) == sample
