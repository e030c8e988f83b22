"""Compares listings, counts, filters and histograms with the oracle, on many lattices."""

import itertools
import random
from functools import cache

import naive
import pytest
from oracle import BOX_LATTICES, CATALOG, PolyformOracle, check_shape, get_naive_grid
from random_lattices import SAMPLES, save_lattice

import polyzoo as pz

# Lattices on which the first holes appear only beyond the default number of shapes.
MIN_SHAPE_COUNTS = {"square": 2000, "hex": 800, "triangle": 1800, "cube": 500}


@cache
def build_census(name):
    return PolyformOracle(name, MIN_SHAPE_COUNTS.get(name, 150))


@pytest.fixture(scope="module", params=[*CATALOG, *SAMPLES])
def census(request, tmp_path_factory):
    if request.param in CATALOG:
        return build_census(request.param)
    return PolyformOracle(
        save_lattice(SAMPLES[request.param](), tmp_path_factory.mktemp("lattice")), 60, 8
    )


def test_listings_and_counts(census, kernel_build):
    for kind in naive.KINDS:
        census.check_listing(kind)
        census.check_counts(kind)


def test_histograms(census, kernel_build):
    for kind in naive.KINDS:
        census.check_histograms(kind)


def test_filters(census, kernel_build):
    for kind in naive.KINDS:
        census.check_filters(kind, random.Random(f"{census.lattice} {kind}"))


def test_batches(census, kernel_build):
    for kind in naive.KINDS:
        family = pz.Polyforms(census.lattice, census.size, kind)
        rows = [cells for batch in family.batches() for cells in batch.tolist()]
        assert [tuple(sorted(map(tuple, cells))) for cells in rows] == [
            shape.cells for shape in family
        ]


def test_symmetry_class_names_are_unique(census):
    assert len(set(census.symmetry_names.values())) == len(census.symmetry_names)


def test_single_shapes(census):
    rng = random.Random(0)
    for size in (1, 2, 3, 7, 25):
        check_shape(census.lattice, census.grid.sample_shape(rng, size))


def test_growth(census):
    grid = census.grid
    cells = grid.sample_shape(random.Random(1), 2)
    for kind in naive.KINDS:
        children = pz.Shape.from_cells(census.lattice, cells).grow(kind)
        expected = {grid.canonicalize(shape, kind) for shape in grid.enumerate_children(cells)}
        assert sorted(shape.cells for shape in children) == sorted(expected)


@pytest.mark.parametrize("kind", naive.KINDS)
@pytest.mark.parametrize("name", BOX_LATTICES)
def test_boxes(name, kind, kernel_build):
    census = build_census(name)
    grid, sides = census.grid, {2: (1, 2, 3, 4, 99), 3: (1, 2, 3), 4: (1, 2)}
    classes = {
        grid.compute_key(cells): orientations
        for size in census.sizes
        for cells, orientations in grid.enumerate_classes(size, kind).items()
    }
    boxes = {
        key: {naive.compute_box(shape) for shape in orientations}
        for key, orientations in classes.items()
    }
    candidate_boxes = list(itertools.product(sides[grid.dimension], repeat=grid.dimension))
    if grid.dimension == 4:  # set-up is slow with 384 symmetries
        candidate_boxes = [(1, 1, 1, 1), (1, 2, 1, 2), (2, 1, 2, 2), (2, 2, 2, 2)]
    for box in candidate_boxes:
        matching_keys = {
            key for key in boxes if any(naive.is_within_box(actual, box) for actual in boxes[key])
        }
        census.check_filter(kind, lambda key, _, keys=matching_keys: key in keys, box=box)
        census.check_filter(
            kind,
            lambda key, row, keys=matching_keys: key in keys and row["order"] > 1,
            box=box,
            where={"order": "2.."},
        )


@pytest.mark.parametrize("name", naive.REFERENCE_GRIDS)
def test_membership(name):
    census = build_census(name)
    size = census.size - 2
    family = pz.Polyforms(name, size, where={"chiral": True})
    for cells in census.grid.enumerate_fixed(size):
        expected = census.grid.compute_properties(cells)["chiral"]
        assert (pz.Shape.from_cells(name, cells) in family) == expected
    assert pz.Shape.from_cells(name, min(census.grid.enumerate_fixed(size + 1))) not in family


@pytest.mark.parametrize("name", CATALOG)
def test_holes_of_perforated_shapes(name):
    """Removes random cells from a dense shape, as long as it stays connected."""
    grid, rng = get_naive_grid(name), random.Random(name)
    cells = set(min(grid.enumerate_fixed(1)))
    while len(cells) < 100:
        cells |= grid.find_border(cells)
    max_holes = 0
    for cell in rng.sample(sorted(cells), 25):
        if grid.is_connected(cells - {cell}):
            cells.remove(cell)
            holes = grid.count_holes(grid.normalize_shape(cells))
            assert pz.Shape.from_cells(name, cells).holes == holes
            max_holes = max(max_holes, holes)
    assert max_holes > 0


@pytest.mark.parametrize(
    ("name", "size", "box"),
    [("square", 13, (4, 4)), ("square", 23, (5, 5)), ("king", 18, (4, 5)), ("cube", 25, (3, 3, 3))],
)
def test_holes_in_a_nearly_full_box(name, size, box, kernel_build):
    """The search opens, splits and fills holes, on a planar lattice and on two that are not."""
    grid = get_naive_grid(name)
    subsets = itertools.combinations(itertools.product(*map(range, box)), size)
    shapes = {grid.normalize_shape(cells) for cells in subsets if grid.is_connected(cells)}
    holed = {grid.compute_key(shape) for shape in shapes if grid.count_holes(shape)}
    listed = pz.Polyforms(name, size, "fixed", box=box, where={"holes": "1.."})
    assert holed
    assert sorted(shape.key for shape in listed) == sorted(holed)
    assert pz.Polyforms(name, size, "fixed", box=box).count() == len(shapes)


def test_holes_at_dead_ends(tmp_path, kernel_build):
    """One cell can cut off another, though no bonds cross."""
    bonds = [[0, 0, [1, 0]], [0, 0, [0, 1]], [0, 1, [0, 0]]]
    pegs = {"basis": [[1, 0], [0, 1]], "sites": [[0, 0], [0.3, 0.2]], "bonds": bonds}
    census = PolyformOracle(save_lattice(pegs, tmp_path), 100)
    assert pz.Shape.from_cells(census.lattice, [(0, 0, 0), (1, 0, 0)]).holes == 2
    census.check_histograms("fixed")
