"""Plans the accumulators of a domain: the gain of each step, and which objects need a cover flag.

../kernels/accumulators.py executes the plan, and objects.py defines the sums.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from polyzoo.polyforms.engines.transfer_matrix.auxiliary.objects import (
    build_object_weights,
    get_constant_term,
    has_only_triangles,
)
from polyzoo.polyforms.engines.transfer_matrix.auxiliary.slots import BitFieldAllocator, SlotHistory
from polyzoo.polyforms.engines.transfer_matrix.transfer_plan import (
    TransferPlan,
    compute_neighbor_deltas,
)
from polyzoo.shapes.properties import LinearForm

# As in ../kernels/accumulators.pxd.
MAX_FIELDS, FIELD_BITS = 4, 16
FIELD_BIAS = 1 << (FIELD_BITS - 1)
NO_LIMIT = 1 << 30

CYCLES = LinearForm(constant=1, cells=-1, bonds=1)
HOLES = LinearForm(holes=1)

type Members = tuple[int, ...]  # an object, as the steps that have a cell of it, in order
type Probe = tuple[int, int, int]  # slots, flags and gain, as in the kernel


class Accumulator(NamedTuple):
    """A property that the states accumulate."""

    name: str
    sums: LinearForm
    # The states store the value minus this much per cell. It approximates what a cell adds, so that
    # shapes of different sizes can share a state.
    drift: int = 0
    maximum: int | None = None  # the largest requested value

    def decode(self, encoded: int, size: int) -> int:
        return get_constant_term(self.sums) + encoded - FIELD_BIAS + self.drift * size


@dataclass
class AccumulatorStep:
    gain: int = 0
    probes: list[Probe] = field(default_factory=list)
    copies: list[Probe] = field(default_factory=list)
    flags_if_filled: int = 0
    flags_freed: int = 0


class AccumulatorPlan:
    """Accumulators with a `maximum` must come first. A last field counts any `other_borders`."""

    def __init__(
        self, plan: TransferPlan, slots: SlotHistory, accumulators: Sequence[Accumulator]
    ) -> None:
        self._plan, self._slots = plan, slots
        self.field_count = len(accumulators) + (1 if plan.other_borders else 0)
        self.steps = [AccumulatorStep() for _ in plan.steps]
        self.flagged_steps: set[int] = set()  # the steps after which some object has a flag
        by_field = [self._compute_object_weights(accumulator) for accumulator in accumulators]
        packed: dict[Members, int] = defaultdict(int)
        for index, weights in enumerate(by_field):
            for members, weight in weights.items():
                packed[members] += weight << (FIELD_BITS * index)
        for border in plan.other_borders:
            packed[self._filter_fillable(border)] += 1 << (FIELD_BITS * len(accumulators))
        self._assign_probes({members: gain for members, gain in packed.items() if gain})

        self.per_component: list[int] = []
        self.limits: list[list[int]] = []
        for accumulator, weights in zip(accumulators, by_field, strict=True):
            if accumulator.maximum is not None:
                self._add_limit(accumulator, accumulator.maximum, weights)

    def _compute_object_weights(self, accumulator: Accumulator) -> dict[Members, int]:
        """Return the weight of each object in the domain, merging an object with its images."""
        bonds, steps = self._plan.bonds, self._plan.steps
        sums = accumulator.sums._replace(cells=accumulator.sums.cells - accumulator.drift)
        by_site, sites = build_object_weights(bonds.lattice, sums), bonds.lattice.sites
        step_by_cell = {
            cell: step for cell, (step, _) in bonds.owners.items() if steps[step].is_fillable
        }
        weights: dict[Members, int] = defaultdict(int)
        for cell in step_by_cell:
            for deltas, weight in by_site[cell % sites].items():
                # Count each object once: from its smallest cell in the domain.
                first = next(delta for delta in deltas if cell + delta in step_by_cell)
                if first == 0:
                    members = {
                        step_by_cell[cell + delta]
                        for delta in deltas
                        if cell + delta in step_by_cell
                    }
                    weights[tuple(sorted(members))] += weight
        return weights

    def _filter_fillable(self, steps: Sequence[int]) -> Members:
        return tuple(step for step in steps if self._plan.steps[step].is_fillable)

    def _assign_probes(self, gains: dict[Members, int]) -> None:
        """Assign a cover flag to each object from the step at which the slots no longer show it."""
        last_seen = self._slots.last_seen
        flagged_objects: dict[int, list[Members]] = defaultdict(list)
        for members, gain in gains.items():
            self.steps[members[0]].gain += gain
            hidden_after = min((last_seen[step] for step in members[:-1]), default=members[-1])
            for i in range(1, len(members)):
                if members[i] <= hidden_after:
                    covering = self._slots.get_mask(members[:i], members[i])
                    self.steps[members[i]].probes.append((covering, 0, gain))
            if hidden_after < members[-1]:
                flagged_objects[hidden_after].append(members)

        allocator = BitFieldAllocator(field_bits=1)
        freed: dict[int, list[int]] = defaultdict(list)
        for index in range(len(self.steps)):
            for offset in freed[index]:
                allocator.release(offset)
            for members in flagged_objects[index]:
                freed[members[-1]].append(offset := allocator.allocate())
                self._assign_flag(members, gains[members], index, 1 << offset)
            if allocator.allocated_count:
                self.flagged_steps.add(index)
        self.flag_words = allocator.word_count

    def _assign_flag(self, members: Members, gain: int, start: int, flag: int) -> None:
        if decided := [step for step in members if step < start]:
            self.steps[start].copies.append((self._slots.get_mask(decided, start), flag, 0))
        for step in members:
            if start <= step < members[-1]:
                self.steps[step].flags_if_filled |= flag
            if step > start:
                self.steps[step].probes.append((0, flag, gain))
        self.steps[members[-1]].flags_freed |= flag

    def _add_limit(
        self, accumulator: Accumulator, maximum: int, weights: dict[Members, int]
    ) -> None:
        """Add a limit for each step on a state's sum plus `per_component` times its components."""
        plan = self._plan
        maximum = min(maximum, NO_LIMIT)
        if accumulator.sums == CYCLES:  # a closed cycle is permanent
            per_component, limits = 1, [maximum] * len(self.steps)
        elif accumulator.sums == HOLES:
            # So is a hole, unless it has undecided cells. The current sum is the holes minus the
            # clusters of tiles that meet at edges or corners. If all faces are triangles, the
            # clusters are the components. Otherwise only one cluster is certain.
            per_component = 1 if has_only_triangles(plan.bonds.lattice) else 0
            limit = NO_LIMIT if self._can_enclose_undecided() else maximum - 1 + per_component
            limits = [limit] * len(self.steps)
        else:  # the sum can decrease by at most the worst-case losses of the later steps
            min_gains = [0] * len(self.steps)
            for members, weight in weights.items():
                min_gains[members[0]] += weight
                for step in members[1:]:
                    min_gains[step] += min(0, weight)
            losses = [max(0, -gain) for gain in reversed(min_gains[1:])]
            per_component = 0
            limits = list(
                accumulate(losses, initial=maximum - get_constant_term(accumulator.sums))
            )[::-1]
        self.per_component.append(per_component)
        self.limits.append(limits)

    def _can_enclose_undecided(self) -> bool:
        """Return False if every cell has a neighbor that is decided later or is outside.

        A path of such neighbors then leads out of the domain. A cell outside is never filled, so a
        hole that contains one is permanent too.
        """
        bonds, steps = self._plan.bonds, self._plan.steps
        deltas = compute_neighbor_deltas(bonds.lattice)
        for index, neighbors in enumerate(bonds.neighbors):
            inside = len(neighbors) == len(deltas[bonds.orbits[index][0] % bonds.lattice.sites])
            if inside and steps[index].is_fillable and max(neighbors)[0] <= index:
                return True
        return False
