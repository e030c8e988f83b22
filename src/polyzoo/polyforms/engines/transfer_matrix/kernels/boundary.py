# cython: infer_types=True
"""The boundary of the transfer matrix: the decided cells that have undecided neighbors.

Each such cell occupies a *slot*, and slots are numbered from left to right. Its undecided neighbors
are the slot's *ports*. Below, `x` is the cell of this step, a to e occupy slots 0 to 4, a dot is
undecided, and a dash has left the boundary:

    . . . . .       x is a port of b and of c, so those are `touching`.
    a b x . .       It is the last port of c, so c is `leaving`.
    - - c d e       x has ports of its own, so it is `entering`, at slot 2.

None of this depends on which cells are filled, so it is computed once per step and then applied to
every boundary state.
"""

from collections.abc import Sequence
from typing import Any

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.limits import INT_MAX
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.boundary import (
    END,
    MAX_SLOTS,
    BoundaryCell,
    TransferStep,
)


class Boundary(Arena):
    """Tracks the slots of a `TransferPlan` from step to step. `max_slot_count` is their maximum."""

    def __init__(self, plan: Any, mirror_steps: Sequence[int] = ()) -> None:
        self.last_start_step = plan.last_start_step
        self.first_bounded_step = plan.first_bounded_step
        self.has_bottom_flag = plan.last_bottom_step is not None
        self.right_border_column = plan.right_border_column
        self.has_equivalent_borders = plan.has_equivalent_borders
        self.mirror_discount, self.is_separable = plan.mirror_discount, plan.is_separable
        self._copy_steps(plan)
        self._copy_cells(plan)
        for step in mirror_steps:
            self.steps[cast(cython.int, step)].is_mirror_symmetric = True
        for index in range(self.step_count):
            self.max_slot_count = max(self.max_slot_count, self.advance(index))
            if self.max_slot_count > MAX_SLOTS:
                break
        self.slot_count = 0

    def _copy_steps(self, plan: Any) -> cython.int:
        self.step_count = len(plan.steps)
        self.steps = cast(
            pointer[TransferStep], self.allocate(self.step_count + 1, sizeof(TransferStep))
        )
        weights, min_weights = plan.weights, plan.min_weights_ahead
        for index in range(self.step_count):
            planned, step = plan.steps[index], self.steps + index
            step.distance_from_left = planned.distance_from_left
            step.distance_to_top = planned.distance_to_top
            step.touch_flags = planned.touch_flags
            step.is_fillable, step.bucket = planned.is_fillable, planned.bucket
            step.weight, step.min_weight_ahead = weights[index], min_weights[index]
        return 0

    def _copy_cells(self, plan: Any) -> cython.int:
        cells, mirrors = plan.boundary_cells, plan.mirrors
        self.cells = cast(
            pointer[BoundaryCell], self.allocate(len(cells) + 1, sizeof(BoundaryCell))
        )
        self.ports = self.allocate_int_array([port for entry in cells for port in entry.ports])
        index_by_step = {entry.step: index for index, entry in enumerate(cells)} if mirrors else {}
        for index in range(len(cells)):
            planned, cell = cells[index], self.cells + index
            cell.element = planned.element
            cell[1].first_port = cell.first_port + len(planned.ports)
            cell.last_port, cell.sort_column = planned.ports[len(planned.ports) - 1], INT_MAX
            for port_index in range(cell.first_port, cell[1].first_port):
                cell.sort_column = min(
                    cell.sort_column, self.steps[self.ports[port_index]].distance_from_left
                )
            cell.mirror = index_by_step.get(mirrors[planned.step], END) if mirrors else END
            self.steps[cast(cython.int, planned.step) + 1].first_cell = index + 1
        for step in range(self.step_count):  # steps that add no boundary cell
            next_step = self.steps + step + 1
            next_step.first_cell = max(next_step.first_cell, self.steps[step].first_cell)
        return 0

    def compute_slot_history(self) -> list[list[int]]:
        """Return, for each step, the index of the boundary cell in each slot after it."""
        history = []
        for step in range(self.step_count):
            history.append([self.slots[slot] for slot in range(self.advance(step))])
        self.slot_count = 0
        return history

    def advance(self, step: cython.int) -> cython.int:
        """Update the slots and the lists of changes for `step`, and return the number of slots."""
        self.slot_count_before = self.slot_count
        for slot in range(self.slot_count):
            self.origins[slot] = slot
        touching: cython.int = 0
        leaving: cython.int = 0
        # From right to left, so that removing a slot does not renumber those still to remove.
        for slot in range(self.slot_count - 1, -1, -1):
            if self._has_port(self.slots[slot], step):
                self.touching[touching] = slot
                touching += 1
            if self.cells[self.slots[slot]].last_port == step:
                self.leaving[leaving] = slot
                leaving += 1
                self._remove_slot(slot)
        entering: cython.int = 0
        for cell in range(self.steps[step].first_cell, self.steps[step + 1].first_cell):
            self.entering[entering] = self._insert_cell(cell)
            entering += 1
        self.touching[touching] = self.leaving[leaving] = self.entering[entering] = END
        reuses: cython.bint = leaving == entering == 1 and self.leaving[0] == self.entering[0]
        self.reused_slot = self.leaving[0] if reuses else END
        return self.slot_count

    def _remove_slot(self, slot: cython.int) -> cython.void:
        self.slot_count -= 1
        for later in range(slot, self.slot_count):
            self.slots[later], self.origins[later] = self.slots[later + 1], self.origins[later + 1]

    def _insert_cell(self, cell: cython.int) -> cython.int:
        """Insert `cell` after all cells whose `sort_column` is not larger, and return its slot."""
        slot = self.slot_count
        while (
            slot > 0 and self.cells[self.slots[slot - 1]].sort_column > self.cells[cell].sort_column
        ):
            self.slots[slot], self.origins[slot] = self.slots[slot - 1], self.origins[slot - 1]
            slot -= 1
        self.slots[slot], self.origins[slot] = cell, END
        self.slot_count += 1
        return slot

    def _has_port(self, cell: cython.int, step: cython.int) -> cython.bint:
        for port_index in range(self.cells[cell].first_port, self.cells[cell + 1].first_port):
            if self.ports[port_index] == step:
                return True
        return False

    def is_mirror_symmetric(self, step: cython.int) -> cython.bint:
        """Return whether the mirror fixes the part undecided after `step`, reversing the slots."""
        if not self.steps[step].is_mirror_symmetric:
            return False
        for slot in range(self.slot_count):
            if self.cells[self.slots[slot]].mirror != self.slots[self.slot_count - 1 - slot]:
                return False
        return self.slot_count > 0

    def locate_ports(self, step: cython.int) -> cython.void:
        """Compute `extents` for the boundary after `step`."""
        extents = self.extents
        for slot in range(self.slot_count):
            self._compute_extent(slot, step)
        for slot in range(self.slot_count - 2, -1, -1):
            extents[slot].low = min(extents[slot].low, extents[slot + 1].low)
        # A bridge over the gap beside a slot may start at another slot on the same side, whose
        # ports are closer to the top. It then adds a detour for the columns strictly between the
        # two. Each gap gets the cheapest such start on either side.
        for slot in range(self.slot_count):
            extent = extents + slot
            extent.top_distance_before = extent.top_distance_after = INT_MAX
            for other_slot in range(self.slot_count):
                other = extents + other_slot
                # Ports in one column, or in two adjacent ones, can end one bridge and start the
                # next with no uncharged column between them. Their distance to the top is reduced
                # by 1, which can only lower the bound.
                is_narrow: cython.bint = other.high - other.low < 2
                top_distance: cython.int = (
                    other.distance_to_top - 1 if is_narrow else other.distance_to_top
                )
                if other_slot <= slot:
                    detour = max(0, extent.high - other.high - 1)
                    extent.top_distance_after = min(
                        extent.top_distance_after, top_distance + detour
                    )
                if other_slot >= slot:
                    detour = max(0, other.low - extent.low - 1)
                    extent.top_distance_before = min(
                        extent.top_distance_before, top_distance + detour
                    )

    def _compute_extent(self, slot: cython.int, step: cython.int) -> cython.void:
        extent, cell = self.extents + slot, self.cells + self.slots[slot]
        extent.low, extent.high, extent.distance_to_top = INT_MAX, 0, INT_MAX
        for port_index in range(cell.first_port, cell[1].first_port):
            if self.ports[port_index] > step:
                port = self.steps + self.ports[port_index]
                extent.low = min(extent.low, port.distance_from_left)
                extent.high = max(extent.high, port.distance_from_left)
                extent.distance_to_top = min(extent.distance_to_top, port.distance_to_top)
