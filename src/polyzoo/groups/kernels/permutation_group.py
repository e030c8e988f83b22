# cython: infer_types=True
"""A permutation group with every symmetry written out, found by Dimino's algorithm.

Idea. Generators are added one at a time. The symmetries so far are a subgroup H, and the larger
group G is a disjoint union of its cosets:

    G = H + H r1 + H r2 + ...        (H r: each symmetry of H, followed by r)

Each coset representative r is multiplied by each generator. A product that is new is the
representative of a new coset, all of whose members are new too, so they need no search.

Cost. About one product for each symmetry: sites times order, in time and in memory. Listing and
classifying run through all symmetries anyway, so a stabilizer chain would not save them that.

Source. The algorithm is L. A. Dimino's, as Eigen describes it in TemplateGroupTheory.h.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.stdint import int8_t, int32_t, uint8_t, uint16_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.polyzoo.groups.kernels.masks import (
    EARLIER,
    LATER,
    MASK_SITES,
    SAME,
    SPARE_MASKS,
    VECTOR_MASKS,
    aligned,
    in_whole_blocks,
    site_bit,
)
from cython.cimports.polyzoo.groups.kernels.rowset import RowSet
from cython.cimports.polyzoo.native.kernels.arena import Arena

from polyzoo.groups import CycleType
from polyzoo.groups.limits import check_size

# Each generator that is needed at least doubles the order, which fits in an int.
GENERATOR_ROOM = cython.declare(cython.int, 32)
SITES_IN_A_WORD = cython.declare(cython.int, 64)


class PermutationGroup(Arena):
    """The group that some permutations generate. Symmetries are numbered from the identity, 0."""

    def __init__(self, sites: int, generators: Iterable[Sequence[int]]) -> None:
        check_size(sites)
        self.sites = sites
        self.generators: list[tuple[int, ...]] = []
        self.generator_numbers = cast(
            cython.p_int, self.allocate(GENERATOR_ROOM, sizeof(cython.int))
        )
        self.symmetries = RowSet(sites * sizeof(uint16_t))
        self.scratch = cast(pointer[uint16_t], self.allocate(sites, sizeof(uint16_t)))
        for site in range(self.sites):
            self.scratch[site] = site
        self.symmetries.add(cast(pointer[uint8_t], self.scratch))
        self.order = 1
        for generator in generators:
            self._add_generator(generator)

    def __reduce__(self) -> tuple[object, ...]:
        """Only the generators travel, and a worker multiplies them out once."""
        return _rebuilt, (self.sites, tuple(self.generators))

    def fingerprint(self) -> str:
        """A short name for the sites and the generators, which is the same on every machine."""
        from hashlib import sha256

        return sha256(repr((self.sites, self.generators)).encode()).hexdigest()[:16]

    def to_bytes(self) -> bytearray:
        """The images of the sites under each symmetry in turn, as 16-bit integers."""
        return self.symmetries.to_bytes()

    def permutation(self, symmetry: cython.int) -> tuple[int, ...]:
        """The images of the sites under one symmetry."""
        return tuple([self.images(symmetry)[site] for site in range(self.sites)])

    def cycle_index(self) -> dict[CycleType, int]:
        """How many symmetries have each cycle type: pairs of a length and the cycles that long."""
        seen: RowSet = RowSet(self.sites * sizeof(uint16_t))
        arena: Arena = Arena()
        cycles = cast(pointer[uint16_t], arena.allocate(self.sites, sizeof(uint16_t)))
        types: list[CycleType] = []
        counts: list[int] = []
        for symmetry in range(self.order):
            self._count_cycles(symmetry, cycles)
            number = seen.add(cast(pointer[uint8_t], cycles))
            if number == len(types):
                types.append(tuple([(i + 1, cycles[i]) for i in range(self.sites) if cycles[i]]))
                counts.append(0)
            counts[number] += 1
        return dict(sorted(zip(types, counts, strict=True)))

    def images(self, symmetry: cython.int) -> pointer[uint16_t]:
        """Where a symmetry takes each site."""
        return cast(pointer[uint16_t], self.symmetries.rows) + symmetry * self.sites

    def image_bits(self) -> pointer[int32_t]:
        """At `site * stride + symmetry`, the bit that the site's image has in a mask (masks.h).

        One site's bits under all symmetries lie side by side, so that they load as vectors. Scans
        skip the identity, so the bits after it are aligned, and padded with zeros to whole blocks.
        """
        if not self.bits:
            self.stride = in_whole_blocks(self.order - 1) + VECTOR_MASKS
            room = self.allocate(self.sites * self.stride + SPARE_MASKS, sizeof(int32_t))
            # Entry 1 is the one to align, since that is where the scans start.
            bits = aligned(cast(pointer[int32_t], room) + 1) - 1
            for symmetry in range(self.order):
                images = self.images(symmetry)
                for site in range(self.sites):
                    if images[site] < MASK_SITES:  # the others are 0 already
                        bits[site * self.stride + symmetry] = site_bit(images[site])
            self.bits = bits
        return self.bits

    def compare_images(
        self,
        first: cython.int,
        second: cython.int,
        sites: cython.p_const_int,
        count: cython.int,
        marks: pointer[int8_t],
    ) -> cython.int:
        """Whether `first` takes the sites to an EARLIER set than `second`, the SAME or a LATER.

        The earlier set has the lowest site that is in only one of the two, which needs no sorting.
        `marks` is scratch space with a zero for each site, before and after.
        """
        by_first, by_second = self.images(first), self.images(second)
        if self.sites <= SITES_IN_A_WORD:
            return _compare_in_words(by_first, by_second, sites, count)
        # The marks cancel at the sites that are in both sets.
        for i in range(count):
            marks[by_first[sites[i]]] += 1
            marks[by_second[sites[i]]] -= 1
        # The lowest site that only the first set has, and that only the second has.
        only_first: cython.int = self.sites
        only_second: cython.int = self.sites
        for i in range(count):
            a, b = by_first[sites[i]], by_second[sites[i]]
            only_first = min(only_first, a if marks[a] else self.sites)
            only_second = min(only_second, b if marks[b] else self.sites)
            marks[a] = marks[b] = 0
        # EARLIER is 1, SAME is 0 and LATER is -1. A branch here would be hard to predict.
        return (only_first < only_second) - (only_first > only_second)

    def _add_generator(self, generator: Sequence[int]) -> cython.int:
        """One round of Dimino's algorithm. Each coset is stored with its representative first."""
        for site in range(self.sites):
            self.scratch[site] = generator[site]
        subgroup_order: cython.int = self.order
        number = self.symmetries.add(cast(pointer[uint8_t], self.scratch))
        if number < subgroup_order:  # the generators so far give this one too
            return 0
        self.generator_numbers[len(self.generators)] = number
        self.generators.append(tuple(generator))
        self._complete_coset(subgroup_order)
        representative: cython.int = number
        while representative < self.order:
            for i in range(len(self.generators)):
                self._add_product(representative, self.generator_numbers[i])
                if self.symmetries.size > self.order:  # the product is new
                    self._complete_coset(subgroup_order)
            representative += subgroup_order
        return 0

    def _complete_coset(self, subgroup_order: cython.int) -> cython.int:
        """Add the rest of the coset whose representative was added last."""
        check_size(self.sites, self.order + subgroup_order)
        representative: cython.int = self.order
        for member in range(1, subgroup_order):
            self._add_product(member, representative)
        self.order += subgroup_order
        return 0

    def _add_product(self, first: cython.int, second: cython.int) -> cython.int:
        """Add the symmetry that does `first` and then `second`, unless it is there already."""
        by_first, by_second = self.images(first), self.images(second)
        for site in range(self.sites):
            self.scratch[site] = by_second[by_first[site]]
        self.symmetries.add(cast(pointer[uint8_t], self.scratch))
        return 0

    def _count_cycles(self, symmetry: cython.int, cycles: pointer[uint16_t]) -> cython.void:
        """Set `cycles[length - 1]` to the number of the symmetry's cycles of each length."""
        images, seen = self.images(symmetry), self.scratch
        memset(seen, 0, self.sites * sizeof(uint16_t))
        memset(cycles, 0, self.sites * sizeof(uint16_t))
        for start in range(self.sites):
            site: cython.int = start
            length: cython.int = 0
            while not seen[site]:
                seen[site] = True
                site = images[site]
                length += 1
            if length:
                cycles[length - 1] += 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _compare_in_words(
    by_first: pointer[uint16_t],
    by_second: pointer[uint16_t],
    sites: cython.p_const_int,
    count: cython.int,
) -> cython.int:
    """As `compare_images`. With site 0 in the top bit, the earlier set is the greater word."""
    top_bit: uint64_t = cast(uint64_t, 1) << (SITES_IN_A_WORD - 1)
    first: uint64_t = 0
    second: uint64_t = 0
    for i in range(count):
        first |= top_bit >> by_first[sites[i]]
        second |= top_bit >> by_second[sites[i]]
    if first == second:
        return SAME
    return EARLIER if first > second else LATER


@lru_cache(maxsize=2)
def _rebuilt(sites: int, generators: tuple[tuple[int, ...], ...]) -> PermutationGroup:
    return PermutationGroup(sites, generators)
