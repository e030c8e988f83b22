"""Enumerates the symmetric shapes only.

For each minimal subgroup that the conditions allow, and each of its placements, the growth kernel
generates the invariant fixed shapes. The search kernel then discards those that are not in
canonical orientation or fail the conditions, and passes the others to its sink.

A shape whose stabilizer contains several of the subgroups is generated from each, and is emitted
only for the first. With subgroups of order m, the cost is about that of listing n / m cells.
"""

from dataclasses import dataclass, replace
from typing import Any

from polyzoo.execution import Part
from polyzoo.execution.kernel_pool import acquire_kernel
from polyzoo.execution.parts import SINGLE_PART
from polyzoo.lattices.subgroups import get_point_group
from polyzoo.polyforms.engines.burnside import format_placement
from polyzoo.polyforms.engines.growth.kernels.growth import RedelmeierCounter
from polyzoo.polyforms.engines.growth.kernels.path_writer import PathWriter
from polyzoo.polyforms.engines.growth.orbits import OrbitGraph
from polyzoo.polyforms.engines.growth.tasks import (
    GrowthState,
    Isometries,
    build_root_states,
    get_orbit_graph,
    is_valid_growth_state,
    run_growth_unit,
)
from polyzoo.polyforms.engines.search.options import SearchOptions
from polyzoo.polyforms.engines.search.tasks import SinkFactory, acquire_search
from polyzoo.polyforms.engines.symmetric.subgroups import (
    find_minimal_subgroups,
    find_prime_subgroups,
)


@dataclass(frozen=True)
class SymmetricTask:
    """Passes to a sink the shapes of `options` that are invariant under `isometries`."""

    name: str
    options: SearchOptions
    sink_factory: SinkFactory
    isometries: Isometries
    is_verification: bool

    def run_unit(self, state: GrowthState | None) -> tuple[Any, list[GrowthState], int]:
        graph, part = self._get_graph(), self.options.part
        if state is None:
            return self._filter_paths(b""), build_root_states(graph, part), 0
        with acquire_kernel(_create_kernels, graph, self.options.shape_filter.min_size, part) as (
            counter,
            path_writer,
        ):
            _, remaining_states, work = run_growth_unit(counter, graph, state)
            return self._filter_paths(path_writer.drain()), remaining_states, work

    def is_valid_state(self, state: Any) -> bool:
        return state[0] >= 0 and is_valid_growth_state(self._get_graph(), state)

    def _get_graph(self) -> OrbitGraph:
        shape_filter = self.options.shape_filter
        return get_orbit_graph(
            shape_filter.lattice,
            self.isometries,
            shape_filter.max_size,
            shape_filter.bounding_box,
            self.is_verification,
        )

    def _filter_paths(self, paths: bytes) -> Any:
        """Return the sink's output for the shapes in `paths` that the search kernel accepts."""
        # The growth kernel has already selected this part's shapes, so the search must not split
        # them.
        with acquire_search(replace(self.options, part=SINGLE_PART), self.sink_factory) as search:
            output = search.sink.drain()  # empty, of the sink's output type
            for site in range(self.options.shape_filter.lattice.sites):
                offset = 0
                while offset < len(paths):
                    offset = search.get_kernel(site).emit_paths(paths, offset)
                    output += search.sink.drain()
            return output


def build_symmetric_tasks(
    options: SearchOptions,
    sink_factory: SinkFactory,
    is_verification: bool = False,
    version: int | None = None,
) -> list[SymmetricTask]:
    """Return one task per placement of each subgroup. `options` must select symmetric shapes.

    Plan `version` 1, which checkpoints may have, uses every subgroup of prime order.
    """
    shape_filter = options.shape_filter
    group = get_point_group(shape_filter.lattice)
    subgroups = (
        find_prime_subgroups(shape_filter.lattice)
        if version == 1
        else find_minimal_subgroups(shape_filter)
    )
    tasks = []
    for i, subgroup in enumerate(subgroups):
        subgroup_options = replace(options, excluded_subgroups=tuple(subgroups[:i]))
        generators = ",".join(map(str, group.find_generators(subgroup)))
        for isometries in group.find_placements(subgroup):
            name = f"symmetric {shape_filter.kind} {generators} {format_placement(isometries)}"
            tasks.append(
                SymmetricTask(
                    name, subgroup_options, sink_factory, tuple(isometries), is_verification
                )
            )
    return tasks


def _create_kernels(graph: OrbitGraph, min_size: int, part: Part) -> tuple[Any, Any]:
    path_writer = PathWriter(graph, min_size)
    return RedelmeierCounter(graph, 1, part, path_writer), path_writer
