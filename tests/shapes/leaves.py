"""An example property, which test_new_property.py adds to a copy of the package."""

from polyzoo.shapes.properties._record import Property, ShapeProtocol


def _count_leaves(shape: ShapeProtocol) -> int:
    cells = set(shape.cells)
    degrees = [len(cells.intersection(shape.lattice.neighbors(cell))) for cell in cells]
    return degrees.count(1)


PROPERTY = Property(
    name="leaves", description="Cells with exactly one neighbor.", compute=_count_leaves
)
