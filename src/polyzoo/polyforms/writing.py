"""Writes a family by the fastest path that the format supports: kernel output, arrays or shapes."""

import os
from contextlib import closing

from polyzoo import files
from polyzoo.errors import InputError, format_value
from polyzoo.execution import Runner
from polyzoo.files import FilePath
from polyzoo.formats.shapes import write_shapes, writing
from polyzoo.polyforms.engines.search.kernels.sinks import KeyLineSink
from polyzoo.polyforms.listing import iter_batches, iter_filtered_shapes, write_lines
from polyzoo.polyforms.shape_filter import ShapeFilter


def write_family(
    shape_filter: ShapeFilter,
    path: FilePath,
    format_name: str | None,
    runner: Runner,
    lengths: writing.LengthOptions,
) -> None:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise InputError(f"path must be the path of a file, got {format_value(path)}")
    format = writing.select_validated_format(
        format_name, path, shape_filter.lattice, shape_filter.kind, lengths
    )
    if format.name == "key":
        with files.open_output(path) as stream:
            write_lines(shape_filter, KeyLineSink, stream, runner)
    elif format.name == "bec":
        from polyzoo.polyforms.benzenoids import write_codes

        with files.open_output(path) as stream:
            write_codes(shape_filter, format, stream, runner)
    elif format.has_array_writer:
        with (
            files.open_output(path) as stream,
            closing(iter_batches(shape_filter, runner)) as batches,
        ):
            format.module.write_arrays(shape_filter.lattice, batches, stream)
    elif format.output_mode == "files":
        with closing(iter_filtered_shapes(shape_filter, runner)) as shapes:
            write_shapes(shapes, path, format.name, **lengths)
    else:
        with (
            files.open_output(path) as stream,
            closing(iter_filtered_shapes(shape_filter, runner)) as shapes,
        ):
            writing.write_to_stream(shapes, format, stream)
