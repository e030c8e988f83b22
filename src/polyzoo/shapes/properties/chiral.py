from collections.abc import Sequence

from polyzoo.lattices import Lattice
from polyzoo.shapes.properties._record import Property
from polyzoo.shapes.properties._values import BooleanType


def _is_chiral(lattice: Lattice, stabilizer: Sequence[int]) -> bool:
    return not any(lattice.symmetries[index].mirrors for index in stabilizer)


PROPERTY = Property(
    name="chiral",
    description="Whether no symmetry of the shape reverses orientation.",
    compute_from_stabilizer=_is_chiral,
    values=BooleanType(),
    column=9,
)
