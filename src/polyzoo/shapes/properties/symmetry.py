from polyzoo.lattices import Lattice
from polyzoo.shapes.properties._record import Property
from polyzoo.shapes.properties._values import NameType


def _get_subgroup_names(lattice: Lattice) -> dict[frozenset[int], str]:
    """Import on first use, since most commands need no subgroups."""
    from polyzoo.lattices.subgroup_names import get_subgroup_names

    return get_subgroup_names(lattice)


PROPERTY = Property(
    name="symmetry",
    description="The name of the group of isometries that map the shape to itself.",
    compute_from_stabilizer=lambda lattice, stabilizer: _get_subgroup_names(lattice)[
        frozenset(stabilizer)
    ],
    values=NameType(
        lambda lattice: _get_subgroup_names(lattice).values(), default_completions=["c1", "c2"]
    ),
    column=8,
    validate_lattice=Lattice.require_subgroups,
)
