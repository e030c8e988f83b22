"""The domains of the transfer matrix. Each has a `name` for checkpoints, and a `TransferPlan`."""

from typing import Protocol

from polyzoo.lattices import Lattice
from polyzoo.polyforms.engines.transfer_matrix.transfer_plan import TransferPlan


class TransferDomain(Protocol):
    """A hashable description of a set of cells, and of which shapes in it are counted."""

    @property
    def name(self) -> str:
        """Identifies all that the steps depend on, apart from the lattice and `max_size`."""

    def __hash__(self) -> int: ...

    def build_plan(self, lattice: Lattice, max_size: int) -> TransferPlan:
        """Return the plan for the cells that a shape of at most `max_size` cells can contain."""
