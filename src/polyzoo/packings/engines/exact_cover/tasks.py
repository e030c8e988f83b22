"""The exact cover search as a resumable task."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from polyzoo.counting.tables import NO_SIZE
from polyzoo.execution.kernel_pool import acquire_kernel
from polyzoo.execution.parts import Part
from polyzoo.packings.engines.exact_cover.trees import SearchTree

UNIT_WORK_BUDGET = 40_000_000

type State = tuple[int, Sequence[int]]  # the depth of the subtree's root, and the resume path


@dataclass(frozen=True)
class ExactCoverTask:
    """Counts orbits by stabilizer order and by whether that has a mirror, or lists packings."""

    tree: SearchTree
    part: Part
    part_depth: int
    is_listing: bool

    @staticmethod
    def from_tree(tree: SearchTree, part: Part, is_listing: bool) -> ExactCoverTask:
        return ExactCoverTask(tree, part, tree.select_part_depth(part), is_listing)

    @property
    def name(self) -> str:
        pinned_suffix = (
            "" if self.tree.pinned_piece is None else f" pinning {self.tree.pinned_piece}"
        )
        partition_suffix = "" if self.part.is_unpartitioned else f" dealt at {self.part_depth}"
        return f"search {self.tree.problem.name}{pinned_suffix}{partition_suffix}"

    def run_unit(self, state: State | None) -> tuple[Any, Sequence[State], int]:
        """Run one unit. A listing returns each packing as its length followed by its placements."""
        base_depth, path = state or (0, [])
        part = self.part.index, self.part.count, self.part_depth
        with acquire_kernel(SearchTree.build_kernel, self.tree) as search:
            histogram, records, remaining_states, work = search.run(
                base_depth, path, UNIT_WORK_BUDGET, part, self.is_listing
            )
        if self.is_listing:
            return records, remaining_states, work
        return (
            {(NO_SIZE, *key): orbit_count for key, orbit_count in histogram.items()},
            remaining_states,
            work,
        )

    def is_valid_state(self, state: Any) -> bool:
        base_depth, path = state
        if not all(type(value) is int for value in [base_depth, *path]):
            return False
        with acquire_kernel(SearchTree.build_kernel, self.tree) as search:
            return bool(search.is_valid_state(base_depth, path))
