"""The constraint that overlapping sites of a crystal (split positions) are not both occupied."""

from collections.abc import Sequence
from itertools import product

from polyzoo.colorings.constraints.adjacency import AdjacencyConstraint, build_adjacency_lists
from polyzoo.colorings.encoding import ColorEncoding
from polyzoo.errors import InputError
from polyzoo.groups import Permutation
from polyzoo.sites.group import CrystalGroup, Group


def build_overlap_constraint(
    *,
    group: Group,
    sites: Sequence[int],
    generators: list[Permutation],
    encoding: ColorEncoding,
    interchangeable: bool,
) -> AdjacencyConstraint | None:
    """Return a constraint that forbids atoms on two overlapping sites, or None if none is needed.

    `sites` are the colored sites of `group`, and `generators` permute their indices.
    """
    if not isinstance(group, CrystalGroup) or encoding.is_numbered:
        return None

    from polyzoo.sites.elements import parse_ion
    from polyzoo.sites.neighbors import add_symmetric_pairs

    crystal = group._crystal.crystal
    overlaps = list(group._crystal.find_overlapping_sites(sites))
    if not overlaps:
        return None
    species = set().union(*map(crystal.get_atoms_by_species, group._crystal.origins))
    atom_colors = [
        color
        for color, name in enumerate(map(str, encoding.names), 1)
        if name in species or parse_ion(name)
    ]
    if not atom_colors:
        return None
    if interchangeable:
        raise InputError(
            f"interchangeable colors cannot keep the overlapping sites of {group.name} vacant;"
            " pass --merge-distance"
        )
    neighbors = build_adjacency_lists(len(sites), add_symmetric_pairs(overlaps, generators))
    forbidden_pairs = frozenset(product(atom_colors, atom_colors))
    return AdjacencyConstraint(neighbors, False, forbidden_pairs, is_overlap=True)
