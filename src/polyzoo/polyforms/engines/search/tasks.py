"""The search as a task. Each unit traverses the tree from one path until its budget runs out."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from operator import index
from typing import Any

from polyzoo.execution.kernel_pool import acquire_kernel
from polyzoo.native import import_fastest_build
from polyzoo.polyforms.engines.search.options import SearchOptions
from polyzoo.polyforms.engines.search.reference_directions import ReferenceDirections

type SinkFactory = Callable[[SearchOptions], Any]
type SearchPath = tuple[int, ...]
# (prefix_size, *path). The unit visits the shape with that path, and all later shapes that share
# its first `prefix_size` cells. Checkpoints store these states, so their meaning must never change.
type SearchUnitState = tuple[int, ...]

# The remainders of this many deepest levels are too small for separate units, and are merged.
MERGED_LEVELS = 6
MAX_POSITION = 1 << 30  # a stored position must fit the kernel's integers


@dataclass(frozen=True)
class PolyformSearchTask:
    """Passes every shape that `options` selects to a sink."""

    options: SearchOptions
    sink_factory: SinkFactory

    @property
    def name(self) -> str:
        shape_filter = self.options.shape_filter
        return f"search {shape_filter.kind} {shape_filter.min_size}..{shape_filter.max_size}"

    def run_unit(self, state: SearchUnitState | None) -> tuple[Any, list[SearchUnitState], int]:
        other_roots: list[SearchUnitState] = []
        if state is None:  # a path starts with the site of its root
            state = (0, 0)
            other_roots = [(0, site) for site in range(1, self.options.shape_filter.lattice.sites)]
        prefix_size, *path = state
        with acquire_search(self.options, self.sink_factory) as search:
            kernel = search.get_kernel(path[0])
            stop_paths = kernel.run(tuple(path), prefix_size)
            remaining_states = self._build_remaining_states(stop_paths) + other_roots
            return search.sink.drain(), remaining_states, kernel.spent_budget

    def is_valid_state(self, state: Any) -> bool:
        prefix_size, *path = map(index, state)
        site_count = self.options.shape_filter.lattice.sites
        if not (0 <= prefix_size < len(path) and 0 <= path[0] < site_count):
            return False
        *parent, last = path
        with acquire_search(self.options, self.sink_factory) as search:
            # A checkpoint may come from a version that pruned less, so pruning is disabled here.
            branches = search.get_kernel(path[0]).find_branches(parent, pruning=False)
        return branches is not None and max(parent, default=-1) < last < MAX_POSITION

    def _build_remaining_states(self, stop_paths: list[SearchPath]) -> list[SearchUnitState]:
        """Return a state for each level that stopped early. `stop_paths` is deepest first."""
        max_unmerged_size = self.options.shape_filter.max_size - MERGED_LEVELS
        deep_paths = [path for path in stop_paths if len(path) > max_unmerged_size]
        merged = [(len(deep_paths[-1]) - 1, *deep_paths[0])] if deep_paths else []
        return merged + [(len(path) - 1, *path) for path in stop_paths[len(deep_paths) :]]


class SearchKernels:
    """A sink, and one lazily created search kernel per root site that writes to it."""

    def __init__(
        self, kernel_class: Any, options: SearchOptions, sink_factory: SinkFactory, _lattice_id: int
    ) -> None:
        self.sink = sink_factory(options)
        self._kernel_class, self._options = kernel_class, options
        self._references = ReferenceDirections(
            options.shape_filter.lattice, options.shape_filter.kind
        )
        self._kernels_by_site: dict[int, Any] = {}

    def get_kernel(self, site: int) -> Any:
        if site not in self._kernels_by_site:
            self._kernels_by_site[site] = self._kernel_class(
                self._options, self._references, site, self.sink
            )
        return self._kernels_by_site[site]

    def find_branches(self, path: SearchPath) -> Any:
        return self.get_kernel(path[0]).find_branches(path)


def acquire_search(
    options: SearchOptions, sink_factory: SinkFactory
) -> AbstractContextManager[SearchKernels]:
    """Return a context manager that takes the kernels for `options` from the kernel pool."""
    kernel_class = import_fastest_build(
        "polyzoo.polyforms.engines.search.kernels.search"
    ).RedelmeierSearch
    # Equal lattices can be embedded differently, and so index their symmetries differently. The id
    # in the pool key prevents a kernel built for one from being reused for the other.
    return acquire_kernel(
        SearchKernels, kernel_class, options, sink_factory, id(options.shape_filter.lattice)
    )
