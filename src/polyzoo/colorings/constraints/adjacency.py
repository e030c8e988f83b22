"""The constraint that adjacent sites must not have certain pairs of colors (`avoid`)."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from polyzoo.colorings.encoding import ColorEncoding, is_collection
from polyzoo.errors import InputError, format_value, make_unknown_name_error, warn
from polyzoo.groups import Permutation
from polyzoo.sites.group import Group

SAME = "same"

type AdjacencyLists = tuple[tuple[int, ...], ...]


class AdjacencyConstraint(NamedTuple):
    """Forbids pairs of colors on adjacent sites. It is invariant under the family's group."""

    neighbors: AdjacencyLists  # of each site
    forbids_equal: bool  # whether every pair of equal colors is forbidden
    forbidden_pairs: frozenset[tuple[int, int]]  # each in both orders
    is_overlap: bool = False  # whether it comes from overlap.py rather than from `avoid`

    def is_satisfied_by(self, row: Sequence[int]) -> bool:
        return not any(
            self.is_forbidden(color, row[neighbor])
            for color, neighbors in zip(row, self.neighbors, strict=True)
            for neighbor in neighbors
        )

    def is_forbidden(self, a: int, b: int) -> bool:
        """Return whether adjacent sites must not have the colors `a` and `b`."""
        return (self.forbids_equal and a == b) or (a, b) in self.forbidden_pairs


def build_adjacency_constraint(
    avoid: Any,
    reach: float | None,
    *,
    group: Group,
    sites: Sequence[int],
    generators: list[Permutation],
    encoding: ColorEncoding,
    interchangeable: bool,
) -> AdjacencyConstraint | None:
    """Return the constraint for `avoid` and `reach`, or None if it would exclude nothing.

    `sites` are the colored sites of `group`, and `generators` permute their indices.
    """
    items = [] if avoid is None else list(avoid) if is_collection(avoid) else [avoid]
    if not items:
        if reach is not None:
            raise InputError(
                f"--reach defines the neighbors, so it needs --avoid; got only reach={reach}"
            )
        return None
    forbids_equal, forbidden_pairs = _parse_avoid(items, encoding)
    if forbidden_pairs and interchangeable:
        raise InputError(
            f"interchangeable colors allow only --avoid same, got avoid={format_value(items)}"
        )

    from polyzoo.sites.neighbors import find_neighbor_pairs

    site_pairs = find_neighbor_pairs(group, sites, generators, reach)
    if not site_pairs:
        warn("no two colored sites are neighbors, so --avoid has no effect")
        return None
    neighbors = build_adjacency_lists(len(sites), site_pairs)
    return AdjacencyConstraint(neighbors, forbids_equal, forbidden_pairs)


def build_adjacency_lists(site_count: int, pairs: Iterable[tuple[int, int]]) -> AdjacencyLists:
    """Return the sorted neighbors of each site in the undirected graph with the edges `pairs`."""
    neighbors: list[set[int]] = [set() for _ in range(site_count)]
    for a, b in pairs:
        neighbors[a].add(b)
        neighbors[b].add(a)
    return tuple(tuple(sorted(site_neighbors)) for site_neighbors in neighbors)


def _parse_avoid(
    items: list[Any], encoding: ColorEncoding
) -> tuple[bool, frozenset[tuple[int, int]]]:
    """Return whether `items` forbid equal colors, and the pairs of colors that they forbid."""
    forbids_equal, forbidden_pairs = False, set()
    for item in items:
        if isinstance(item, str) and item.lower() == SAME:
            forbids_equal = True
        elif is_collection(item) and len(pair := list(item)) == 2:
            a, b = (_encode_color(name, encoding) for name in pair)
            forbidden_pairs |= {(a, b), (b, a)}
        else:
            raise InputError(
                "avoid must be 'same' or pairs of colors such as [('Al', 'Al')],"
                f" got {format_value(item)}"
            )
    return forbids_equal, frozenset(forbidden_pairs)


def _encode_color(name: Any, encoding: ColorEncoding) -> int:
    (color,) = encoding.encode_row([name])
    if color:
        return color
    if encoding.is_numbered:
        hint = f"the colors are 1..{encoding.color_count}"
        raise make_unknown_name_error("color", name, (), hint)
    raise make_unknown_name_error("color", name, map(str, encoding.names))
