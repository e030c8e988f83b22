"""Listings that span many work units."""

import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from itertools import islice
from multiprocessing import get_context
from typing import override

import numpy as np
import pytest
from published import TERMS
from random_lattices import SAMPLES, save_lattice

import polyzoo as pz


class CountingPool(ThreadPoolExecutor):
    unit_count = 0

    @override
    def submit(self, *arguments):
        self.unit_count += 1
        return super().submit(*arguments)


@pytest.fixture(scope="module")
def process_pool():
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        yield pool


def concatenate_batches(family, **options):
    return np.concatenate(list(family.batches(**options)))


@pytest.mark.parametrize(
    ("name", "size", "options", "oeis_id"),
    [
        ("square", 13, {}, "A000105"),
        ("kite", 12, {"kind": "one-sided"}, "A151528"),
        ("hex", 11, {"where": {"holes": 0}}, "A018190"),
        ("cube", 8, {"kind": "fixed"}, "A001931"),
    ],
)
def test_batch_order_is_deterministic(name, size, options, oeis_id, process_pool, kernel_build):
    family = pz.Polyforms(name, size, **options)
    single_threaded = concatenate_batches(family, jobs=1)
    assert len(single_threaded) == TERMS[oeis_id][size - 1]
    with CountingPool(3) as pool:
        assert np.array_equal(concatenate_batches(family, executor=pool), single_threaded)
    assert pool.unit_count > 10
    assert np.array_equal(concatenate_batches(family, jobs=5), single_threaded)
    assert np.array_equal(concatenate_batches(family, executor=process_pool), single_threaded)


def test_members_batches_and_the_command_agree_in_order(cli, process_pool):
    family = pz.Polyforms("square", 13)
    keys = [shape.key for shape in family.members(executor=process_pool)]
    assert len(set(keys)) == len(keys) == TERMS["A000105"][12]
    for jobs in (1, 3):
        assert cli("list", "square", 13, "--jobs", jobs).stdout.split() == keys
    sampled = [pz.Shape.from_cells("square", cells) for cells in concatenate_batches(family)[::499]]
    assert [shape.key for shape in sampled] == keys[::499]
    assert all(shape.canonical() == shape for shape in sampled)


def test_histograms_are_independent_of_the_executor(process_pool):
    single_threaded = pz.counts("square", 14, by="symmetry", jobs=1)
    assert [sum(histogram.values()) for histogram in single_threaded.values()] == TERMS["A000105"][
        :14
    ]
    assert pz.counts("square", 14, by="symmetry", jobs=3) == single_threaded
    assert pz.counts("square", 14, by="symmetry", executor=process_pool) == single_threaded


def test_a_worker_needs_no_lattice_file(tmp_path, process_pool):
    path = save_lattice(SAMPLES["tiling-3"](), tmp_path)
    family = pz.Polyforms(path, 6)
    path.unlink()
    assert list(family.members(executor=process_pool)) == list(family)
    assert family.count(executor=process_pool) == len(list(family))


@pytest.mark.parametrize(("name", "size"), [("square", 40), ("snub-square", 60), ("fcc", 30)])
def test_huge_listing_streams(name, size, kernel_build):
    shapes = list(islice(pz.Polyforms(name, size), 200))
    assert len(set(shapes)) == 200
    assert all(len(shape) == size and shape.canonical() == shape for shape in shapes)


def read_first_lines(line_count, *arguments):
    """Read `line_count` lines and close the pipe, like `head`. The command must exit cleanly."""
    command = [sys.executable, "-m", "polyzoo", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        output = [line.decode().strip() for line in islice(process.stdout, line_count)]
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    return output


def test_list_exits_cleanly_on_a_closed_pipe():
    expected = [shape.key for shape in islice(pz.Polyforms("square", 40), 10)]
    assert read_first_lines(10, "list", "square", 40) == expected


@cache
def compute_boundary_codes(size, where, line_count, stride):
    family = pz.Polyforms("hex", size, where=[condition.split("=") for condition in where.split()])
    return [shape.format("bec") for shape in islice(family, 0, line_count, stride)]


# The boundary of 16 hexagons can exceed 64 bits, and that of 32 can exceed 128. Trees have the
# longest boundaries, but come too late in a full listing.
@pytest.mark.parametrize(
    ("size", "where", "line_count"),
    [
        *[(size, "holes=0 bonds=0..", 100_000) for size in (11, 16)],
        *[(size, "holes=0 cycles=0", 2000) for size in (15, 16, 31)],
        (31, "holes=0 bonds=0..", 20_000),
        (32, "holes=0 cycles=0", 20),
    ],
)
def test_listed_boundary_codes_are_those_of_the_shapes(size, where, line_count, kernel_build):
    options, stride = [f"--where={condition}" for condition in where.split()], line_count // 150 + 1
    codes = read_first_lines(line_count, "list", "hex", size, *options, "--format", "bec", "-q")
    assert len(set(codes)) == line_count
    assert codes[::stride] == compute_boundary_codes(size, where, line_count, stride)


@pytest.mark.parametrize("size", [15, 16, 31])
def test_grown_boundary_codes_are_those_of_benzenoids(size, kernel_build):
    codes = read_first_lines(
        50_000, "list", "hex", size, "--where", "holes=0", "--format", "bec", "-q"
    )
    assert len(set(codes)) == len(codes) == 50_000
    for code in codes[::500]:
        shape = pz.Shape.parse(code)
        assert (len(shape), shape.format("bec")) == (size, code)
