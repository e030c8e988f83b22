# cython: infer_types=True
"""The normal form of a boundary state, which lets states with equal completions merge.

Method. A component matters only through its set of ports. A slot is *covered* by one or two other
slots if they have all of its ports. While those are in one component, it is irrelevant whether the
covered slot is in that component or empty. On the hexagonal lattice:

      p q r s          p q r s        The middle slot has the ports q and r,
       1 1 1            1 o 1         which the outer two have as well.

In the normal form, a covered slot is empty if a single other slot has all of its ports, and filled
otherwise. Of slots with identical ports, the first is filled and the others are empty. Always
emptying would not be confluent: `1 1 1 1` could become `1 1 o 1` or `1 o 1 1`, which would never
merge.

Cost. Only covers near the step's cell are tried, since the others were tried at earlier steps. That
misses a few merges, but never a shape. Auxiliary state may depend on exactly which cells are
filled, so it disables the normal form.
"""

import cython
from cython import cast
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.boundary import END, Boundary
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.normal_form import (
    MAX_COVERED_PORTS,
    MAX_COVERS,
    SlotCover,
)


class CoverFinder:
    """The covers after a boundary's latest step: first those that fill, then those that empty."""

    def __init__(self, boundary: Boundary) -> None:
        self.boundary = boundary

    def find_covers(self, step: cython.int) -> cython.void:
        self._update_open_ports(step)
        self.count = 0
        for slot in range(self.boundary.slot_count):
            self._find_slot_covers(slot)
        # An emptied slot could no longer cover another, so the filling covers come first.
        fill_count: cython.int = 0
        for i in range(self.count):
            if self.covers[i].fills:
                self.covers[fill_count], self.covers[i] = self.covers[i], self.covers[fill_count]
                fill_count += 1

    def _update_open_ports(self, step: cython.int) -> cython.void:
        for slot in range(self.boundary.slot_count):
            cell = self.boundary.cells + self.boundary.slots[slot]
            ports = self.boundary.ports + cell.first_port
            port_count = cell[1].first_port - cell.first_port
            self.changed[slot] = self.boundary.origins[slot] == END
            self.open_ports[slot] = 0
            for k in range(port_count):
                if ports[k] == step:
                    self.changed[slot] = True
                elif ports[k] > step and port_count <= MAX_COVERED_PORTS:
                    self.open_ports[slot] |= cast(uint64_t, 1) << k

    def _find_slot_covers(self, slot: cython.int) -> cython.void:
        all_ports = self.open_ports[slot]
        if not all_ports:
            return
        count: cython.int = 0
        fills: cython.bint = True
        for other in range(self.boundary.slot_count):
            if other != slot and (shared := self._find_shared_ports(slot, other)):
                self.sharing[count], self.shared[count] = other, shared
                count += 1
                if shared == all_ports:
                    has_more: cython.bint = (
                        self._find_shared_ports(other, slot) != self.open_ports[other]
                    )
                    if has_more or other < slot:
                        fills = False
        for i in range(count):
            if self.shared[i] == all_ports:
                self._add_cover(SlotCover(slot, self.sharing[i], self.sharing[i], fills))
                continue
            for j in range(i):
                if self.shared[j] != all_ports and (self.shared[i] | self.shared[j]) == all_ports:
                    self._add_cover(SlotCover(slot, self.sharing[j], self.sharing[i], fills))

    def _find_shared_ports(self, slot: cython.int, other: cython.int) -> uint64_t:
        """Return a bit mask of the open ports of `slot` that are also ports of `other`."""
        ports = self.boundary.ports
        cell = self.boundary.cells + self.boundary.slots[slot]
        other_cell = self.boundary.cells + self.boundary.slots[other]
        # Each cell's ports are sorted, so this test rejects most pairs.
        if (
            cell.last_port < ports[other_cell.first_port]
            or other_cell.last_port < ports[cell.first_port]
        ):
            return 0
        shared: uint64_t = 0
        for k in range(min(MAX_COVERED_PORTS, cell[1].first_port - cell.first_port)):
            for port_index in range(other_cell.first_port, other_cell[1].first_port):
                if ports[port_index] == ports[cell.first_port + k]:
                    shared |= cast(uint64_t, 1) << k
        return shared & self.open_ports[slot]

    def _add_cover(self, cover: SlotCover) -> cython.void:
        changed = self.changed
        is_new: cython.bint = changed[cover.slot] or changed[cover.first] or changed[cover.second]
        if is_new and self.count < MAX_COVERS:
            self.covers[self.count] = cover
            self.count += 1
