"""The slots of each orbit at each step, and the allocation of bit fields in auxiliary words."""

from collections import defaultdict

from polyzoo.errors import LimitError
from polyzoo.polyforms.engines.transfer_matrix.transfer_plan import TransferPlan

TOO_WIDE_MESSAGE = "the transfer matrix's boundary is too wide for this size; reduce size or box"
WORD_BITS = 64
MAX_WORDS = 2  # for the cover flags, and for the degree counters


class SlotHistory:
    """Locates orbits on the boundary. `history` has the cells in the slots after each step."""

    def __init__(self, plan: TransferPlan, history: list[list[int]]) -> None:
        cells = plan.boundary_cells
        self._before = [[], *history]
        self._cell_indices: dict[int, list[int]] = defaultdict(list)
        # For each step, the last step before which its orbit is on the boundary.
        self.last_seen = list(range(len(plan.steps)))
        for index, cell in enumerate(cells):
            self._cell_indices[cell.step].append(index)
            self.last_seen[cell.step] = max(self.last_seen[cell.step], cell.ports[-1])

    def get_mask(self, orbits: list[int] | tuple[int, ...], step: int) -> int:
        """Return a bit for one slot of each of `orbits`, which must have one before `step`."""
        slots, mask = self._before[step], 0
        for orbit in orbits:
            for index in self._cell_indices[orbit]:
                if index in slots:
                    mask |= 1 << slots.index(index)
                    break
        return mask


class BitFieldAllocator:
    """Allocates fields of `field_bits` bits, and reuses those that have been released."""

    def __init__(self, field_bits: int) -> None:
        self._field_bits, self._free, self._count = field_bits, list[int](), 0

    def allocate(self) -> int:
        """Return the bit offset of a free field."""
        if self._free:
            return self._free.pop()
        self._count += 1
        if self.word_count > MAX_WORDS:
            raise LimitError(TOO_WIDE_MESSAGE)
        return (self._count - 1) * self._field_bits

    def release(self, offset: int) -> None:
        self._free.append(offset)

    @property
    def allocated_count(self) -> int:
        return self._count - len(self._free)

    @property
    def word_count(self) -> int:
        """The number of words that hold the peak number of fields."""
        return (self._count * self._field_bits + WORD_BITS - 1) // WORD_BITS
