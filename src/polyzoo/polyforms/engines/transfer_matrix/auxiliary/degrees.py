"""Plans the counters for a degree limit, which ../kernels/degrees.py executes."""

from collections import Counter
from typing import NamedTuple

from polyzoo.polyforms.engines.transfer_matrix.auxiliary.slots import BitFieldAllocator, SlotHistory
from polyzoo.polyforms.engines.transfer_matrix.transfer_plan import TransferPlan


class DecidedNeighbor(NamedTuple):
    """../kernels/degrees.pxd documents the fields of this class and of `DegreeStep`."""

    slots: int
    bonds_to: int
    bonds_from: int
    remaining_ports: int
    offset: int


class DegreeStep(NamedTuple):
    neighbors: list[DecidedNeighbor]
    self_bonds: int
    ports: int
    offset: int


class DegreePlan:
    def __init__(self, plan: TransferPlan, slots: SlotHistory, limit: int) -> None:
        self.limit = limit
        # For each step, the number of its representative's neighbors in each orbit.
        bonds = [Counter(other for other, _ in neighbors) for neighbors in plan.bonds.neighbors]
        ports = [
            sum(n for other, n in counts.items() if other > i) for i, counts in enumerate(bonds)
        ]
        self.counter_bits = max(1, *ports).bit_length()
        allocator, remaining_ports = BitFieldAllocator(self.counter_bits), ports.copy()
        self.steps: list[DegreeStep] = []
        for step, self_bonds in enumerate(bonds):
            neighbors = []
            for other in (other for other in self_bonds if other < step):
                remaining_ports[other] -= bonds[other][step]
                offset = self.steps[other].offset
                mask = slots.get_mask([other], step)
                neighbors.append(
                    DecidedNeighbor(
                        mask, self_bonds[other], bonds[other][step], remaining_ports[other], offset
                    )
                )
                if not remaining_ports[other]:  # its counter is then 0 in every surviving state
                    allocator.release(offset)
            offset = allocator.allocate() if ports[step] else 0
            self.steps.append(DegreeStep(neighbors, self_bonds[step], ports[step], offset))
        self.word_count = allocator.word_count
