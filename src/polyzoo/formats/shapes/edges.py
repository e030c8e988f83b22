"""The adjacency graph of each shape, as an edge list for NetworkX."""

from collections.abc import Iterable
from typing import BinaryIO

from polyzoo.formats.shapes import key
from polyzoo.shapes import Shape


def format_shape(shape: Shape, number: int = 1) -> str:
    """Return the edge list. Nodes are prefixed with `number`, so each shape is one component."""
    nodes = {cell: f"{number}:{','.join(map(str, cell))}" for cell in shape.cells}
    bonds = [
        f"{node} {nodes[neighbor]}"
        for cell, node in nodes.items()
        for neighbor in shape.lattice.neighbors(cell)
        if neighbor > cell and neighbor in nodes
    ]
    return "\n".join([f"# {key.format_shape(shape)}", *(bonds or nodes.values())])


def write_stream(shapes: Iterable[Shape], stream: BinaryIO) -> None:
    for number, shape in enumerate(shapes, 1):
        stream.write(f"{format_shape(shape, number)}\n".encode())
