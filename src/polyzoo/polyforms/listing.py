"""Enumerates the shapes of a `ShapeFilter` by size, as lines, arrays or `Shape` objects."""

from collections.abc import Generator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

from polyzoo.execution import Runner, create_initial_units
from polyzoo.polyforms.engines.catalog import select_enumerating_engine
from polyzoo.polyforms.engines.search.kernels.sinks import CellArraySink, KeyLineSink
from polyzoo.polyforms.engines.search.tasks import SinkFactory
from polyzoo.polyforms.shape_filter import ShapeFilter
from polyzoo.shapes import Shape

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MALLOC_WARMUP_BYTES = 1 << 22  # a sink writes about a quarter of this in one work unit


def iter_blocks(
    shape_filter: ShapeFilter, sink: SinkFactory, runner: Runner
) -> Generator[tuple[int, bytes]]:
    """Yield the output of `sink` as pairs of a shape size and a block of many shapes."""
    # Freeing a block of this size raises glibc's mmap threshold, so that smaller blocks are reused.
    # Otherwise each would be returned to the system, and page-faulted in again.
    bytes(MALLOC_WARMUP_BYTES)
    engine, part = select_enumerating_engine(shape_filter), runner.part
    create_estimator = partial(engine.create_listing_estimator, shape_filter, sink, part)
    with runner.monitor_progress("listing", create_estimator):
        for size in range(shape_filter.min_size, shape_filter.max_feasible_size + 1):
            tasks = engine.build_listing_tasks(shape_filter.select_size(size), sink, part)
            for block in runner.run_ordered(create_initial_units(tasks)):
                if block:
                    yield size, block


def write_lines(
    shape_filter: ShapeFilter, sink: SinkFactory, stream: BinaryIO, runner: Runner
) -> None:
    with closing(iter_blocks(shape_filter, sink, runner)) as blocks:
        for _, lines in blocks:
            stream.write(lines)
            stream.flush()


def iter_filtered_shapes(shape_filter: ShapeFilter, runner: Runner) -> Generator[Shape]:
    lattice = shape_filter.lattice
    prefix_length = len(f"{lattice.name}_")
    for _, lines in iter_blocks(shape_filter, KeyLineSink, runner):
        yield from [Shape(lattice, key[prefix_length:]) for key in lines.decode().split()]


def iter_batches(shape_filter: ShapeFilter, runner: Runner) -> Generator[NDArray[np.int32]]:
    import numpy as np

    width = shape_filter.lattice.width
    for size, block in iter_blocks(shape_filter, CellArraySink, runner):
        yield np.frombuffer(bytearray(block), np.int32).reshape(-1, size, width)
