"""Batch operations on a shared patch, compared with the oracle."""

import random
from concurrent.futures import ThreadPoolExecutor

import naive
import oracle
import pytest

import polyzoo as pz
from polyzoo.shapes.batches import (
    BatchedIterator,
    ShapeBatch,
    group_into_batches,
    iter_batches,
    map_batches,
)
from polyzoo.shapes.properties import (
    compute_batch_property,
    list_defined_properties,
    parse_where_conditions,
)


def build_batch(lattice, all_cells):
    grid = oracle.get_naive_grid(lattice)
    return ShapeBatch(
        pz.Lattice.load(lattice), [grid.compute_key(cells).partition("_")[2] for cells in all_cells]
    )


@pytest.mark.parametrize(
    "lattice", ["square", "triangle", "kite", "king", "cube", "diamond", "fcc"]
)
def test_batch_matches_oracle(lattice):
    """Sorted by path, consecutive shapes share a prefix of cells, as they do in a listing."""
    grid, rng = oracle.get_naive_grid(lattice), random.Random(lattice)
    sorted_shapes = sorted(grid.enumerate_fixed(3), key=grid.compute_path)[:30]
    shapes = [
        *sorted_shapes,
        *(grid.sample_shape(rng, size) for size in (1, 12, 2, 9, 14, 5)),
        *sorted_shapes[:2],
    ]
    batch = build_batch(lattice, shapes)
    assert batch.sizes == list(map(len, shapes))
    assert [shape.cells for shape in batch] == shapes
    for kind in naive.KINDS:
        assert batch.canonicalize(kind).keys == [
            grid.compute_key(grid.canonicalize(cells, kind)) for cells in shapes
        ]
    expected = list(map(grid.compute_properties, shapes))
    for name in list_defined_properties(batch.lattice):
        if name == "box":
            expected_values = [naive.compute_box(cells, "free") for cells in shapes]
        elif name == "symmetry":
            expected_values = [shape.symmetry for shape in batch]
        else:
            expected_values = [row[name] for row in expected]
        assert compute_batch_property(batch, name) == expected_values, name
    filtered = batch.filter(
        parse_where_conditions({"order": "2..", "bonds": "2.."}, batch.lattice, "free")
    )
    rows = zip(batch.keys, expected, strict=True)
    assert filtered.keys == [key for key, row in rows if row["order"] > 1 and row["bonds"] > 1]


@pytest.mark.parametrize("lattice", ["square", "king"])
def test_patch_reallocation_between_small_shapes(lattice):
    sides = [3, 17, 3, 18, 4, 3000, 3, 3]  # frames of 64 and 68 cells straddle MIN_CAPACITY
    frames = [
        {cell for i in range(n) for cell in [(i, 0), (i, n - 1), (0, i), (n - 1, i)]} for n in sides
    ]
    (batch,) = group_into_batches(pz.Shape.from_cells(lattice, cells) for cells in frames[:5])
    assert compute_batch_property(batch, "holes") == [1] * 5
    batch.digits += [pz.Shape.from_cells(lattice, cells)._digits for cells in frames[5:]]
    assert compute_batch_property(batch, "box") == [(n, n) for n in sides]
    assert compute_batch_property(batch, "order") == [8] * len(sides)
    assert [shape.cells for shape in batch] == [tuple(sorted(cells)) for cells in frames]


@pytest.mark.parametrize("length", [63, 64, 65])
def test_grow_at_workspace_capacity(length):
    bar = pz.Shape.parse("#" * length)
    children = bar.grow("fixed")
    assert {child.cells for child in children} == set(
        naive.REFERENCE_GRIDS["square"].enumerate_children(bar.cells)
    )
    assert bar.cells == tuple((x, 0) for x in range(length))


def test_threads_do_not_share_a_patch():
    def describe_shape(shape):
        return shape.cells, shape.canonical().key, shape.holes, shape.bonds, shape.grow()

    shapes = [*pz.Polyforms("square", 7), *pz.Polyforms("hex", 5)] * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(describe_shape, shapes)) == list(map(describe_shape, shapes))


def test_batching_preserves_order_lattices_and_names():
    squares, hexes = list(pz.Polyforms("square", 10)), list(pz.Polyforms("hex", 3))
    shapes = [*squares, *hexes, hexes[0].with_name("a"), hexes[1].with_name("b"), *hexes]
    batches = list(iter_batches(shapes))
    assert 5 < len(batches) < 20
    assert [repr(shape) for batch in batches for shape in batch] == list(map(repr, shapes))


def test_lazy_iterator_is_not_read_ahead():
    shapes = iter(list(pz.Polyforms("square", 4)))
    assert len(next(iter_batches(shapes))) == 1
    assert len(list(shapes)) == 4


def test_batches_resume_after_partial_iteration():
    shapes = list(pz.Polyforms("square", 5))
    stream = BatchedIterator(
        [
            *group_into_batches(shapes[:7]),
            ShapeBatch(shapes[0].lattice, []),
            *group_into_batches(shapes[7:]),
        ]
    )
    assert [next(stream), next(stream)] == shapes[:2]
    assert list(map(list, iter_batches(stream))) == [shapes[2:7], shapes[7:]]


def test_results_before_failing_shape_are_yielded():
    shapes = list(pz.Polyforms("square", 5))

    def get_keys(batch):
        if shapes[7] in list(batch):
            raise ZeroDivisionError
        return batch.keys

    actual = []
    with pytest.raises(ZeroDivisionError):
        for batch_keys in map_batches(get_keys, group_into_batches(shapes)):
            actual += batch_keys
    assert actual == [shape.key for shape in shapes[:7]]


@pytest.mark.parametrize("kind", naive.KINDS)
def test_classify_matches_per_shape_canonical(kind):
    shapes = [*pz.Polyforms("square", 7, "fixed"), *pz.Polyforms("king", 3, "fixed")] * 2
    shapes[::50] = [shape.with_name("mine") for shape in shapes[::50]]
    label_by_shape = {}
    labels = [
        label_by_shape.setdefault(shape.canonical(kind), len(label_by_shape)) for shape in shapes
    ]
    classes = pz.classify(iter(shapes), kind)
    assert classes.labels == labels
    assert list(map(repr, classes.representatives)) == list(map(repr, label_by_shape))
    assert classes.counts == [labels.count(label) for label in range(len(label_by_shape))]
