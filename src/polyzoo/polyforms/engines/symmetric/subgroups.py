"""Selects the subgroups whose invariant shapes include all requested shapes, and few others."""

from polyzoo.lattices import Lattice
from polyzoo.lattices.subgroups import Subgroup, get_point_group
from polyzoo.polyforms.shape_filter import ShapeFilter


def find_minimal_subgroups(shape_filter: ShapeFilter) -> list[Subgroup]:
    """Return the stabilizers that `shape_filter` allows and that contain no smaller allowed one."""
    group = get_point_group(shape_filter.lattice)
    minimal: list[Subgroup] = []
    for conjugates in group.classes:  # the smallest first
        subgroup = conjugates[0]
        if any(smaller < subgroup for smaller in minimal) or not group.find_placements(subgroup):
            continue
        if shape_filter.allows_stabilizer(sorted(subgroup)):
            minimal += conjugates
    return sorted(minimal, key=sorted)


def find_prime_subgroups(lattice: Lattice) -> list[Subgroup]:
    """Return the subgroups of prime order. Every nontrivial stabilizer contains one."""
    group = get_point_group(lattice)
    return [
        group.cyclic_subgroups[g]
        for g in sorted(group.prime_order_generators)
        if group.find_placements(group.cyclic_subgroups[g])
    ]
