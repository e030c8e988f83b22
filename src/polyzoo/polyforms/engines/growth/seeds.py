"""Uses the lattice's point group to reduce the work of counting all fixed shapes.

Redelmeier's rule roots each shape at its first cell, which breaks the symmetry. Without that rule,
enumeration from every site generates a shape of n cells n times, once per cell. But two start
states that are related by a symmetry then have equal counts, and only one needs to be enumerated.
That costs a factor of n and saves nearly the order of the point group, which in three dimensions is
larger.

A *seed* is a start state: a set of filled cells and a set of empty cells. Seeds are built by
deciding a whole orbit of untried cells at once, with one subset from each equivalence class, and
recursing with the stabilizer of that subset until it is trivial.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from polyzoo.lattices import Cell, Isometry, Lattice
from polyzoo.linalg import scale_vector

# Seeds are built in Python, so these limits bound the time. Checkpoints of parts depend on them.
MAX_FILLED = 8
MAX_ORBIT = 12  # all subsets of an orbit are enumerated
MIN_REMAINING_CELLS = 9  # a split saves time only if this many cells remain to be added


class Seed(NamedTuple):
    filled: tuple[Cell, ...]
    empty: tuple[Cell, ...]
    multiplicity: int  # the number of equivalent start states


def should_use_seeds(lattice: Lattice, max_size: int) -> bool:
    return max_size > MIN_REMAINING_CELLS and len(lattice.symmetries) > 2 * max_size


def build_seeds(
    lattice: Lattice, max_size: int, is_verification: bool
) -> tuple[list[Seed], Counter[int]]:
    """Return the seeds, and by size the number of shapes visited while building them.

    Together with the extensions of the seeds, those are all shapes, each counted once per cell.
    """
    all_seeds: list[Seed] = []
    visited_counts: Counter[int] = Counter()
    for site in range(lattice.sites):
        images = {symmetry.sites[site] for symmetry in lattice.symmetries}
        if site == min(images):
            root = lattice.make_cell((0,) * lattice.dimension, site)
            site_stabilizer = (
                symmetry for symmetry in lattice.symmetries if symmetry.sites[site] == site
            )
            stabilizer = [
                symmetry.translate(scale_vector(symmetry.shifts[site], -1))
                for symmetry in site_stabilizer
            ]
            splitter = _SeedSplitter(lattice, stabilizer, max_size, is_verification)
            splitter.split(Seed((root,), (), len(images)), range(len(stabilizer)))
            all_seeds += splitter.seeds
            visited_counts[1] += len(images)
            visited_counts += splitter.visited_counts
    return all_seeds, visited_counts


class _SeedSplitter:
    """Splits the seeds of one root. A `group` is a list of indices into its stabilizer."""

    def __init__(
        self, lattice: Lattice, stabilizer: list[Isometry], max_size: int, is_verification: bool
    ) -> None:
        self.lattice, self.max_size, self.is_verification = lattice, max_size, is_verification
        self.get_images = cache(lambda cell: [isometry(cell) for isometry in stabilizer])
        self.seeds: list[Seed] = []
        self.visited_counts: Counter[int] = Counter()

    def split(self, seed: Seed, group: Sequence[int]) -> None:
        """Split `seed` recursively into `self.seeds`. `seed` is invariant under `group`."""
        is_small = len(seed.filled) <= min(MAX_FILLED, self.max_size - MIN_REMAINING_CELLS)
        orbit = self._select_orbit(seed, group) if is_small and len(group) > 1 else []
        if not 0 < len(orbit) <= MAX_ORBIT:
            self.seeds.append(seed)
            return
        for subset, stabilizer in self._iter_subset_classes(orbit, group):
            filled = (*seed.filled, *subset)
            empty = (*seed.empty, *(cell for cell in orbit if cell not in subset))
            multiplicity = seed.multiplicity * len(group) // len(stabilizer)
            if len(filled) <= self.max_size:
                if subset:
                    self.visited_counts[len(filled)] += multiplicity
                self.split(Seed(filled, empty, multiplicity), stabilizer)

    def _select_orbit(self, seed: Seed, group: Sequence[int]) -> list[Cell]:
        """Return the first untried orbit of several cells, or else an untried fixed cell."""
        decided = {*seed.filled, *seed.empty}
        border = [cell for filled in seed.filled for cell in self.lattice.neighbors(filled)]
        if self.is_verification:
            border.reverse()
        orbit: set[Cell] = set()
        for cell in border:
            if cell not in decided and len(orbit) < 2:
                orbit = {self.get_images(cell)[g] for g in group}
        return sorted(orbit)

    def _iter_subset_classes(
        self, orbit: list[Cell], group: Sequence[int]
    ) -> Iterator[tuple[list[Cell], list[int]]]:
        """Yield one subset of `orbit` from each equivalence class, with its stabilizer."""
        # A subset is a mask with bit i for orbit[i]. `image_bits` has the bit of each cell's
        # images.
        image_bits = [[1 << orbit.index(self.get_images(cell)[g]) for g in group] for cell in orbit]
        seen: set[int] = set()
        for mask in range(1 << len(orbit)):
            if mask not in seen:
                members = [i for i in range(len(orbit)) if mask & (1 << i)]
                rows = [image_bits[i] for i in members] or [[0] * len(group)]
                images = [sum(bits) for bits in zip(*rows, strict=True)]
                seen.update(images)
                stabilizer = [g for g, image in zip(group, images, strict=True) if image == mask]
                yield [orbit[i] for i in members], stabilizer
