from polyzoo.lattices import Lattice
from polyzoo.shapes.kernels import counters
from polyzoo.shapes.properties._record import Property, SearchRule
from polyzoo.shapes.properties._values import Box, BoxType


def _compute_boxes(lattice: Lattice, shapes: list[str]) -> list[Box]:
    lattice.require_boxes()
    return counters.compute_extents(lattice.native, shapes)


PROPERTY = Property(
    name="box",
    description="The side lengths of the bounding box, which ascend for a free canonical shape.",
    compute=lambda shape: _compute_boxes(shape.lattice, [shape._digits])[0],
    compute_batch=lambda batch: _compute_boxes(batch.lattice, batch.digits),
    values=BoxType(),
    column=10,
    validate_lattice=Lattice.require_boxes,
    search=SearchRule("box"),
)
