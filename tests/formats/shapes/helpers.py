"""Helpers and Hypothesis strategies for the tests of shape formats."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import strategies as st

from polyzoo import Lattice, Shape, read_shapes, write_shapes


def read_from_memory(data, format=None, lattice=None):
    with TemporaryDirectory() as directory:
        path = Path(directory, "shapes")
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return list(read_shapes(path, format, lattice))


def write_to_bytes(shapes, format, name="shapes", **lengths):
    with TemporaryDirectory() as directory:
        path = Path(directory, name)
        write_shapes(shapes, path, format, **lengths)
        return path.read_bytes()


@st.composite
def random_shapes(draw, *lattice_names, max_size=25):
    lattice = Lattice.load(draw(st.sampled_from(lattice_names)))
    site = [draw(st.integers(0, lattice.sites - 1))] if lattice.sites > 1 else []
    cells = [(*[0] * lattice.dimension, *site)]
    for choice in draw(st.lists(st.integers(0, 255), max_size=max_size - 1)):
        neighbors = (neighbor for cell in reversed(cells) for neighbor in lattice.neighbors(cell))
        frontier = [cell for cell in dict.fromkeys(neighbors) if cell not in cells]
        cells.append(frontier[choice % len(frontier)])
    return Shape.from_cells(lattice, cells)


def build_staircase(lattice, steps):
    """Return a thin diagonal shape with a large bounding box."""
    axes = Lattice.load(lattice).dimension
    return Shape.from_cells(lattice, [[(i + k) // axes for k in range(axes)] for i in range(steps)])
