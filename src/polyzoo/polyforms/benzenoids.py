"""Writes polyhexes as boundary-edges codes, with a dedicated kernel for hole-free shapes."""

from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, BinaryIO

from polyzoo.execution import Runner
from polyzoo.formats.shapes import ShapeFormat, writing
from polyzoo.native import import_fastest_build
from polyzoo.polyforms.engines.search.options import SearchOptions
from polyzoo.polyforms.listing import iter_filtered_shapes, write_lines
from polyzoo.polyforms.shape_filter import ShapeFilter

BEC_KERNEL = "polyzoo.polyforms.engines.search.kernels.boundary_codes"
# The number of cells that the kernel adds itself. The search then takes negligible time.
ADDED_CELLS = 3
MIN_PARENT_SIZE = 2  # the smallest shape that the kernel can extend


def write_codes(
    shape_filter: ShapeFilter, format: ShapeFormat, stream: BinaryIO, runner: Runner
) -> None:
    """Write the shapes of `shape_filter` to `stream`, grouping consecutive sizes by their sink."""
    for sink_factory, group in groupby(
        shape_filter.sizes, lambda size: _select_sink_factory(shape_filter, size)
    ):
        sizes = list(group)
        subfilter = replace(shape_filter, min_size=sizes[0], max_size=sizes[-1])
        if sink_factory is None:
            with closing(iter_filtered_shapes(subfilter, runner)) as shapes:
                writing.write_to_stream(shapes, format, stream)
        else:
            write_lines(sink_factory.build_search_filter(subfilter), sink_factory, stream, runner)


@dataclass(frozen=True)
class BecSinkFactory:
    """Creates the sink in the worker, so that each worker loads the build for its processor."""

    added_cells: int  # per shape of the search

    def __call__(self, options: SearchOptions) -> Any:
        return _load_bec_kernel(options.shape_filter.max_size + self.added_cells).BecLineSink(
            options, self.added_cells
        )

    def build_search_filter(self, shape_filter: ShapeFilter) -> ShapeFilter:
        """Return the filter for the search. The kernel itself skips shapes with holes."""
        return replace(
            shape_filter,
            min_size=shape_filter.min_size - self.added_cells,
            max_size=shape_filter.max_size - self.added_cells,
            where=tuple(condition for condition in shape_filter.where if condition.name != "holes"),
        )


def _select_sink_factory(shape_filter: ShapeFilter, size: int) -> BecSinkFactory | None:
    """Return the sink factory for shapes of `size`, or None if the kernel cannot write them."""
    hole_counts = [holes for holes in range(size) if shape_filter.allows("holes", holes)]
    if hole_counts != [0] or _load_bec_kernel(size) is None:
        return None
    # The kernel evaluates no other condition. With one, the search must visit the complete shape.
    has_no_other_condition = shape_filter.properties == {"holes"} and not shape_filter.box
    if has_no_other_condition and size - ADDED_CELLS >= MIN_PARENT_SIZE:
        return BecSinkFactory(added_cells=ADDED_CELLS)
    return BecSinkFactory(added_cells=0)


def _load_bec_kernel(size: int) -> Any:
    """Return the build with the narrowest words that hold a boundary of `size`, or None."""
    builds = (import_fastest_build(BEC_KERNEL + suffix) for suffix in ("", "_wide"))
    return next((build for build in builds if size in build.SUPPORTED_SIZES), None)
