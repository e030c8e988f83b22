# cython: infer_types=True
"""The pruning bound for a sector: the cells that a state needs to connect around the center.

Method. The undecided cells lie in *columns* 0 to c - 1. A bond moves by at most one column, and
wraps from the last to the first exactly where it leaves the sector. The filled slots therefore form
a cycle, with a *gap* of columns between consecutive ones. A gap is *open* if one of its columns
stays empty, so that no path crosses it. Closing it costs one cell per column.

1. The closed gaps must connect all components, which costs at least a minimum spanning tree.
2. A shape that is not yet connected to its images must wind around the center, and so cross every
   gap. New cells do not cross an open gap. A gap may therefore stay open only if a component
   already crosses it among the decided cells.

This bound reads the cosets, so it runs after them as an `AuxiliaryState` with no words.
"""

from typing import Any

import cython
from cython import address, cast, pointer
from cython.cimports.libc.limits import INT_MAX
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.polyzoo.native.machine import uint128_t
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.auxiliary import (
    AuxiliaryState,
    Transition,
    find_lowest_bit_128,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.boundary import (
    MAX_SLOTS,
    Boundary,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.cosets import (
    LABELS,
    CosetState,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.ring_bound import SlotCycle
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.state import (
    LABEL_BITS,
    LABEL_MASK,
)


class RingBound(AuxiliaryState):
    """Takes a `RingColumns` for each step. The group's elements are the powers of a rotation."""

    def __init__(self, rings: Any, weights: Any, cosets: CosetState) -> None:
        self.cosets, self.weights = cosets, self.allocate_int_array(weights)
        self.columns = self.allocate_int_array([ring.columns for ring in rings])
        self.width = max([len(ring.spans) for ring in rings])
        zeros = [0] * (len(rings) * self.width)
        self.ranks = self.allocate_int_array(zeros)
        self.lows, self.highs = self.allocate_int_array(zeros), self.allocate_int_array(zeros)
        for step in range(len(rings)):
            row: cython.int = step * self.width
            for rank in range(len(rings[step].spans)):
                span = rings[step].spans[rank]
                self.ranks[row + cast(cython.int, span.slot)] = rank
                self.lows[row + rank], self.highs[row + rank] = span.low, span.high

    def update_states(
        self,
        boundary: Boundary,
        step: cython.int,
        transitions: pointer[Transition],
        count: cython.int,
    ) -> cython.void:
        if not self.columns[step]:
            return
        cycle = cython.declare(SlotCycle)
        for i in range(count):
            transition = transitions + i
            if transition.is_complete or not transition.is_allowed or not transition.components:
                continue
            self._build_cycle(step, transition, address(cycle))
            closed: cython.uint = 0
            if not self.cosets.is_connected(transition.after):
                closed = self._find_uncrossed_gaps(address(cycle))
            cells = self._compute_bridge_cost(address(cycle), closed, transition.components)
            transition.min_added_size = cells * self.weights[step]
            transition.is_allowed = transition.min_added_size <= transition.size_budget

    def _build_cycle(
        self, step: cython.int, transition: pointer[Transition], cycle: pointer[SlotCycle]
    ) -> cython.void:
        """Sort the filled slots around the center and measure the gaps, which share no column."""
        row: cython.int = step * self.width
        labels_by_rank = cython.declare(cython.int[MAX_SLOTS])
        codes_by_rank = cython.declare(cython.int[MAX_SLOTS])
        slots: uint128_t = transition.filled_slots_after
        labels: uint128_t = transition.labels_after
        filled_ranks: uint128_t = 0
        while slots:
            slot = find_lowest_bit_128(slots)
            slots &= slots - 1  # clears that bit
            rank = self.ranks[row + slot]
            filled_ranks |= cast(uint128_t, 1) << rank
            labels_by_rank[rank] = labels & LABEL_MASK
            codes_by_rank[rank] = self.cosets.get_coset_code(transition.after, slot)
            labels >>= LABEL_BITS

        # The last gap runs from the last slot around to the first, and has the first columns.
        before_first: cython.int = self.lows[row + find_lowest_bit_128(filled_ranks)] + 1
        unclaimed: cython.int = before_first
        count: cython.int = 0
        while filled_ranks:
            rank = find_lowest_bit_128(filled_ranks)
            filled_ranks &= filled_ranks - 1
            if count:
                cycle.gaps[count - 1] = max(0, self.lows[row + rank] + 1 - unclaimed)
                unclaimed += cycle.gaps[count - 1]
            unclaimed = max(unclaimed, self.highs[row + rank])
            cycle.labels[count], cycle.codes[count] = labels_by_rank[rank], codes_by_rank[rank]
            count += 1
        cycle.gaps[count - 1] = self.columns[step] - unclaimed + before_first
        cycle.count = count

    def _find_uncrossed_gaps(self, cycle: pointer[SlotCycle]) -> cython.uint:
        """Return a bit mask of the gaps that no component crosses."""
        order: cython.int = self.cosets.order
        previous = cython.declare(cython.int[LABELS])  # the last filled slot with each label
        seen: cython.int = 0  # a bit for each label
        uncrossed: uint64_t = _make_low_mask(cycle.count)
        for i in range(cycle.count):
            # Codes below `order` are single rotations. Any other code belongs to a component with a
            # nontrivial stabilizer, which encircles the center.
            if cycle.codes[i] >= order:
                return 0
            label = cycle.labels[i]
            if seen & (1 << label):
                between: uint64_t = _make_low_mask(i) & ~_make_low_mask(previous[label])
                rotation: cython.int = (
                    cycle.codes[i] - cycle.codes[previous[label]] + order
                ) % order
                if rotation == 0:  # connected inside the sector, across the gaps between the slots
                    uncrossed &= ~between
                elif rotation == 1:  # through the sector's edges, across all other gaps
                    uncrossed &= between
                else:  # or by a path that goes further around, across every gap
                    return 0
            seen |= 1 << label
            previous[label] = i
        return uncrossed

    def _compute_bridge_cost(
        self, cycle: pointer[SlotCycle], closed: cython.uint, components: cython.int
    ) -> cython.int:
        """Return the columns of the `closed` gaps and of those that Kruskal's algorithm adds."""
        total: cython.int = 0
        for gap in range(cycle.count):
            if closed & (cast(cython.uint, 1) << gap):
                total += cycle.gaps[gap]
                components -= _merge_components(cycle, gap)
        while components > 1:
            best_gap: cython.int = 0
            min_cost: cython.int = INT_MAX
            for gap in range(cycle.count):
                separates: cython.bint = (
                    cycle.labels[gap] != cycle.labels[_get_next_slot(cycle, gap)]
                )
                if separates and cycle.gaps[gap] < min_cost:
                    best_gap, min_cost = gap, cycle.gaps[gap]
            total += min_cost
            components -= _merge_components(cycle, best_gap)
        return total


def _make_low_mask(count: cython.int) -> uint64_t:
    return (cast(uint64_t, 1) << count) - 1


def _get_next_slot(cycle: pointer[SlotCycle], gap: cython.int) -> cython.int:
    """Return the index of the filled slot at the far end of `gap`."""
    return gap + 1 if gap + 1 < cycle.count else 0


def _merge_components(cycle: pointer[SlotCycle], gap: cython.int) -> cython.int:
    """Merge the components on both sides of `gap`. Return 1 if they were distinct, else 0."""
    label, other_label = cycle.labels[gap], cycle.labels[_get_next_slot(cycle, gap)]
    if label == other_label:
        return 0
    for i in range(cycle.count):
        cycle.labels[i] = label if cycle.labels[i] == other_label else cycle.labels[i]
    return 1
