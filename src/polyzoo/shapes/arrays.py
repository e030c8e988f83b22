"""Conversion between shapes and boolean arrays that are indexed by cell coordinates."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from polyzoo.errors import InputError, LimitError, format_value, validate_unmasked
from polyzoo.lattices import Cell, Lattice, LatticeLike
from polyzoo.shapes.kernels.digits import validate_size

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

MAX_VOLUME = 1 << 24

DEFAULT_LATTICE_BY_NDIM = {2: "square", 3: "cube", 4: "hypercube"}


def extract_cells(
    array_like: ArrayLike, lattice: LatticeLike | None
) -> tuple[Lattice, list[list[int]]]:
    """Return the lattice of `array_like` and the indices of its true elements."""
    import numpy as np

    validate_unmasked(array_like, "the array")
    try:
        array = np.asarray(array_like)
    except ValueError:
        raise InputError(
            f"the rows of array differ in length, got {format_value(array_like)}"
        ) from None
    if array.dtype.kind not in "biuf" or not ((array == 0) | (array == 1)).all():
        raise InputError(
            f"array must contain only 0 and 1, got {format_value(array_like)};"
            " Shape.from_cells takes coordinates"
        )
    lattice = Lattice.load(lattice or DEFAULT_LATTICE_BY_NDIM.get(array.ndim, "square"))
    if array.ndim != lattice.width:
        raise InputError(f"array must have {lattice.width} axes on {lattice}, got {array.ndim}")
    validate_size(lattice.native, int(np.count_nonzero(array)))
    return lattice, np.argwhere(array).tolist()


def build_array(lattice: Lattice, cells: Sequence[Cell]) -> NDArray[np.bool_]:
    """Return a boolean array that is true at the coordinates of `cells`."""
    import numpy as np

    indices = np.array(cells)
    sides = (indices.max(axis=0) + 1).tolist()
    if lattice.sites > 1:
        sides[-1] = lattice.sites
    validate_volume(math.prod(sides))
    array = np.zeros(sides, np.bool_)
    array[tuple(indices.T)] = True
    return array


def validate_volume(volume: int) -> None:
    """Raise if a bounding box is too large, as that of a thin diagonal shape can be."""
    if volume > MAX_VOLUME:
        raise LimitError(
            f"the box around a shape has {volume:,} elements; the limit is {MAX_VOLUME:,}"
        )
