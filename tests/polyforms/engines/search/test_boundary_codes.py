"""The kernel that writes boundary-edges codes by canonical augmentation."""

import random
from array import array
from functools import cache

import pytest
from oracle import get_naive_grid
from published import TERMS

import polyzoo as pz
from polyzoo.polyforms.benzenoids import BecSinkFactory
from polyzoo.polyforms.engines.search.options import SearchOptions
from polyzoo.polyforms.engines.search.tasks import acquire_search
from polyzoo.polyforms.shape_filter import ShapeFilter

NO_HOLES = {"holes": 0}


def write_and_read_codes(directory, size, part=None, where=NO_HOLES, **options):
    path = directory / "codes.bec"
    pz.Polyforms("hex", size, where=where, **options).write(path, format="bec", part=part)
    return path.read_text().split()


@cache
def list_expected_codes(size):
    return sorted(shape.format("bec") for shape in pz.Polyforms("hex", size, where=NO_HOLES))


def generate_child_codes(parent):
    """Return the codes that the kernel generates from the benzenoid `parent`."""
    path = get_naive_grid("hex").compute_path(parent.canonical().cells)
    with acquire_search(
        SearchOptions(ShapeFilter.from_arguments("hex", len(parent), "free")), BecSinkFactory(1)
    ) as search:
        search.get_kernel(0).emit_paths(array("i", [len(path), *path]).tobytes(), 0)
        return search.sink.drain().decode().split()


def find_possible_parents(shape):
    grid, cells = get_naive_grid("hex"), set(shape.cells)
    smaller = [cells - {cell} for cell in cells if grid.is_connected(cells - {cell})]
    shapes = {pz.Shape.from_cells("hex", sorted(subset)).canonical() for subset in smaller}
    return [parent for parent in shapes if not parent.holes]


def assert_generated_once(shape):
    generated_codes = [
        code for parent in find_possible_parents(shape) for code in generate_child_codes(parent)
    ]
    assert generated_codes.count(shape.format("bec")) == 1


def test_codes_match_shape_format(tmp_path, kernel_build):
    codes = write_and_read_codes(tmp_path, range(1, 10))
    for size in range(1, 10):
        count = len(list_expected_codes(size))
        assert sorted(codes[:count]) == list_expected_codes(size)
        del codes[:count]
    assert not codes


def test_augmentation_matches_search(tmp_path, kernel_build):
    """A second condition disables canonical augmentation."""
    where = {"holes": 0, "bonds": "0.."}
    generated_codes = write_and_read_codes(tmp_path, 11)
    assert len(generated_codes) == TERMS["A018190"][10]
    assert sorted(generated_codes) == sorted(write_and_read_codes(tmp_path, 11, where=where))


def test_parts_partition_codes(tmp_path):
    parts = [write_and_read_codes(tmp_path, 9, part=(i, 3)) for i in (1, 2, 3)]
    assert sorted(code for part in parts for code in part) == list_expected_codes(9)


def test_other_conditions_are_applied(tmp_path):
    where = {"holes": 0, "cycles": 2}
    expected = [shape.format("bec") for shape in pz.Polyforms("hex", 8, where=where)]
    assert write_and_read_codes(tmp_path, 8, where=where) == expected


# The boundary of 16 hexagons can exceed 64 bits, and that of 32 can exceed 128.
@pytest.mark.parametrize("size", [15, 16, 31])
def test_large_benzenoid_has_one_parent(size, kernel_build):
    grid, rng = get_naive_grid("hex"), random.Random(size)
    shapes = [pz.Shape.from_cells("hex", grid.sample_shape(rng, size)) for _ in range(12)]
    shapes = [shape for shape in shapes if not shape.holes]
    assert shapes
    comb = [(x, 0) for x in range(size // 2 + 1)]
    comb += [(x, 1) if x % 2 else (x + 1, -1) for x in range(size - len(comb))]
    row = [(x, 0) for x in range(size)]
    for shape in (*shapes, pz.Shape.from_cells("hex", comb), pz.Shape.from_cells("hex", row)):
        assert_generated_once(shape)


def test_code_starts_at_nonremovable_cell(kernel_build):
    """The shape is two compact regions with no digit above 3, joined by a bent bridge."""
    code = "333212332332312111313233233211"
    shape = pz.Shape.parse(code)
    assert shape.format("bec") == code
    assert_generated_once(shape)
