"""Isoperimetric bounds: the maximum number of cells of a shape with a given perimeter."""

import math

from polyzoo.lattices import Lattice


def compute_max_cells(lattice: Lattice, perimeter: int) -> int | None:
    """Return an upper bound on the size for `perimeter`, or `None` if none is known."""
    if lattice.has_boxes:
        # Each line of cells along an axis that meets a shape has two ends on its perimeter. By the
        # Loomis-Whitney inequality, n^(d - 1) is at most the product of the numbers of such lines.
        line_count, dimension = perimeter // 2, lattice.dimension
        if lattice.name == "king":  # also true of the diagonals; take the pair with fewer lines
            line_count //= 2
        product = math.prod((line_count + axis) // dimension for axis in range(dimension))
        return _compute_integer_root(product, dimension - 1)
    # Harary and Harborth's extremal animals: perimeter^2 >= 6 n, and perimeter^2 >= 48 n - 12.
    if lattice.name == "triangle":
        return perimeter**2 // 6
    if lattice.name == "hex":
        return (perimeter**2 + 12) // 48
    return None


def _compute_integer_root(number: int, degree: int) -> int:
    """Return the `degree`-th root of `number`, rounded down."""
    root = round(math.exp(math.log(number) / degree)) if number else 0
    return root if root**degree <= number else root - 1
