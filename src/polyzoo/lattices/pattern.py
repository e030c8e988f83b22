"""A periodic pattern in Cartesian coordinates: a lattice before its symmetries are known."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from polyzoo.errors import InputError, LimitError
from polyzoo.lattices.translations import Translations
from polyzoo.linalg import (
    IntVector,
    Vector,
    add_vectors,
    build_identity_matrix,
    compute_hermite_basis,
    scale_vector,
    subtract_vectors,
)

MAX_DEGREE = 64
MAX_OFFSET = 1000

# Lengths that differ by less than this fraction of a cell's width are equal.
TOLERANCE = 3e-4
# A difference of up to this many tolerances may be a rounding error, so the file is ambiguous.
AMBIGUITY_FACTOR = 20

Bond = tuple[IntVector, int]  # the offset of a neighbor's unit cell, and its site there
type Link = tuple[int, int, IntVector]  # a site, another, and the offset of the other's unit cell


class PatternSite(NamedTuple):
    """A cell of the unit cell: its center, its type, and its corners if it is a tile."""

    center: Vector
    type: str = ""
    corners: tuple[Vector, ...] = ()


class Pattern:
    """Sites that are repeated by translations and joined by bonds into a connected graph."""

    def __init__(
        self, translations: Translations, sites: list[PatternSite], links: Iterable[Link]
    ) -> None:
        self.translations = translations
        self.sites = sites
        self.dimension = len(translations.basis)
        self.tolerance = compute_tolerance(translations, len(sites))
        self.bonds = _collect_bonds(len(sites), links)
        for i, j, _ in iter_close_pairs(translations, sites, [2 * self.tolerance] * len(sites)):
            raise InputError(f"cells {i} and {j} have the same center, up to a translation")
        self._check_connected()
        self.bond_vectors = [
            [subtract_vectors(self.compute_position(*bond), site.center) for bond in bonds]
            for site, bonds in zip(sites, self.bonds, strict=True)
        ]

    def compute_position(self, offset: IntVector, site: int) -> Vector:
        return add_vectors(self.sites[site].center, self.translations.to_vector(offset))

    def _check_connected(self) -> None:
        """Check that all sites are reachable, and that the cycles span all translations."""
        reached = {0: (0,) * self.dimension}
        cycles = set()
        queue = [0]
        for site in queue:
            for offset, other in self.bonds[site]:
                target = add_vectors(reached[site], offset)
                if other not in reached:
                    reached[other] = target
                    queue.append(other)
                cycles.add(subtract_vectors(target, reached[other]))
        if len(reached) < len(self.sites):
            unreached = min(set(range(len(self.sites))) - set(reached))
            raise InputError(f"the lattice is disconnected: no path joins cells 0 and {unreached}")
        spanned = compute_hermite_basis(cycles)
        for axis, vector in zip(
            build_identity_matrix(self.dimension), self.translations.basis, strict=True
        ):
            if compute_hermite_basis([*spanned, axis]) != spanned:
                raise InputError(
                    "the lattice is disconnected:"
                    f" no path joins a cell to its copy at {list(vector)}"
                )


def compute_tolerance(translations: Translations, site_count: int) -> float:
    return TOLERANCE * float((translations.volume / site_count) ** (1 / len(translations.basis)))


def iter_close_pairs(
    translations: Translations, sites: list[PatternSite], radii: list[float]
) -> Iterator[Link]:
    """Yield once each pair of cells whose centers are within the sum of their `radii`."""
    for i, j in itertools.combinations_with_replacement(range(len(sites)), 2):
        gap = subtract_vectors(sites[j].center, sites[i].center)
        for offset in translations.iter_offsets_within(gap, radii[i] + radii[j]):
            if i < j or offset > scale_vector(offset, 0):
                yield i, j, offset


def _collect_bonds(site_count: int, links: Iterable[Link]) -> list[list[Bond]]:
    """Return the bonds of each site, in the order that shape keys depend on."""
    bonds: list[set[Bond]] = [set() for _ in range(site_count)]
    for i, j, offset in links:
        bonds[i].add((offset, j))
        bonds[j].add((scale_vector(offset, -1), i))
        if max(len(bonds[i]), len(bonds[j])) > MAX_DEGREE:
            raise LimitError(f"a cell has more than {MAX_DEGREE} neighbors")
        if max(map(abs, offset)) > MAX_OFFSET:
            raise LimitError(
                f"neighbors lie more than {MAX_OFFSET} basis vectors apart, at {list(offset)}"
            )
    return [sorted(site_bonds) for site_bonds in bonds]
