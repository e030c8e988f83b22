"""Shapes of one size as an array with the axes (shape, cell, coordinate), for bulk output."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

import numpy as np
from numpy.typing import NDArray

from polyzoo.shapes import Shape

type CellArray = NDArray[np.int32]

CELLS_PER_ARRAY = 1 << 13


def iter_cell_arrays(shapes: Iterable[Shape]) -> Iterator[CellArray]:
    """Yield the cells of `shapes` as arrays. All shapes must be on the same lattice."""
    for size, group in groupby(shapes, len):
        while chunk := [shape.cells for shape in islice(group, CELLS_PER_ARRAY // size + 1)]:
            yield np.array(chunk, np.int32)


def sort_cells(array: CellArray) -> CellArray:
    """Return `array` with each shape's cells sorted, as in `Shape.cells`."""
    order = np.lexsort(array.transpose(2, 0, 1)[::-1])
    return array[np.arange(len(array))[:, None], order]


def format_array_lines(array: CellArray, template: str) -> bytes:
    """Return one line per shape, from a `template` with a %d for each coordinate."""
    return f"{template}\n".encode() * len(array) % tuple(array.ravel().tolist())
