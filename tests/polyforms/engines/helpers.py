"""Helpers for the tests of the polyform engines."""

from functools import cache

from oracle import CATALOG
from random_lattices import SAMPLES, save_lattice

import polyzoo as pz
from polyzoo.classes import KINDS
from polyzoo.counting.driver import CountDriver
from polyzoo.counting.engines import RunConfig, get_engine
from polyzoo.execution import Part, Runner
from polyzoo.polyforms.engines.catalog import ENGINES
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.polyforms.shape_filter import ShapeFilter

PLANAR_LATTICES = [name for name in CATALOG if pz.Lattice.load(name).dimension == 2]


def count_with_engine(
    lattice,
    size,
    engine,
    kinds=KINDS,
    is_verification=False,
    part=(0, 1),
    by=None,
    total=False,
    **options,
):
    """Return the counts from one run of `engine`, keyed by (kind, size, values)."""
    sizes = range(1, size + 1)
    shape_filters = tuple(
        ShapeFilter.from_arguments(lattice, sizes, kind, **options) for kind in kinds
    )
    request = PolyformCountRequest(shape_filters, (by,) if isinstance(by, str) else by or (), total)
    config = RunConfig(bool(is_verification), Part(*part), 1 << 30)
    return CountDriver(request, ENGINES, Runner(1))._execute_run(
        get_engine(engine, ENGINES, request), config
    )


@cache
def find_size_with_count(lattice, min_count, max_size=20):
    """Return the first size with at least `min_count` fixed shapes."""
    sizes = range(1, max_size)
    return next(
        (n for n in sizes if pz.Polyforms(lattice, n, "fixed").count() >= min_count), max_size
    )


def truncate_counts(counts, size):
    return {key: count for key, count in counts.items() if key[1] <= size}


def load_test_lattice(name, directory):
    """Load a lattice of the catalog, or a seeded random one."""
    return pz.Lattice.load(save_lattice(SAMPLES[name](), directory) if name in SAMPLES else name)
