# cython: infer_types=True
"""Computes a shape's stabilizer, for the properties that depend on its symmetry.

A lattice has few subgroups, so each is evaluated once in Python and cached in a linked list.
"""

from typing import TYPE_CHECKING

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.string import memcmp
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.polyforms.engines.search.kernels.sinks import ShapeInfo
from cython.cimports.polyzoo.polyforms.engines.search.kernels.stabilizers import StabilizerEntry
from cython.cimports.polyzoo.shapes.kernels.animal import IDENTITY, Animal

if TYPE_CHECKING:
    from polyzoo.polyforms.engines.search.options import SearchOptions


class StabilizerCache(Arena):
    def __init__(self, options: "SearchOptions", animal: Animal) -> None:
        self.options = options
        self.animal = animal
        self.is_free_search = options.shape_filter.kind == "free"
        self.members = self.allocate_int_array([IDENTITY] * animal.native.order)

    def get_entry(self, shape_info: pointer[ShapeInfo]) -> pointer[StabilizerEntry]:
        """Return the cache entry for the stabilizer of the current shape."""
        # A search for free shapes has already tested every symmetry, and most shapes have none.
        order: cython.int = (
            1
            if self.is_free_search and shape_info.stabilizer_order == 1
            else self._compute_stabilizer()
        )
        length: cython.size_t = order * sizeof(cython.int)
        link = address(self.first_entry)
        while link[0]:
            if link[0].order == order and memcmp(link[0].members, self.members, length) == 0:
                return link[0]
            link = address(link[0].next)
        link[0] = self._create_entry(order)
        return link[0]

    def _compute_stabilizer(self) -> cython.int:
        """Write the stabilizer to `members`, and return its order."""
        for direction in range(self.animal.native.directions // 2):
            self.animal.compute_profile(direction)
        order: cython.int = 1
        for symmetry in range(1, self.animal.native.order):
            # Profiles are cheap to compare, and rule out nearly every symmetry.
            same_profile: cython.bint = self.animal.compare_profiles(symmetry, IDENTITY) == 0
            if same_profile and self.animal.trace_path(symmetry, self.animal.path) == 0:
                self.members[order] = symmetry
                order += 1
        return order

    def _create_entry(self, order: cython.int) -> pointer[StabilizerEntry]:
        members = [self.members[i] for i in range(order)]
        codes = self.options.evaluate_stabilizer(members)
        entry = cast(pointer[StabilizerEntry], self.allocate(1, sizeof(StabilizerEntry)))
        entry.order = order
        entry.members = self.allocate_int_array(members)
        entry.is_accepted = codes is not None
        entry.codes = cast(pointer[int64_t], self.allocate(len(self.options.by), sizeof(int64_t)))
        for index, code in (codes or {}).items():
            entry.codes[index] = code
        return entry
