"""Exact sampling by unranking in a transfer matrix, for the plane or for a box.

The transfer matrix counts fixed shapes in several domains. Each counted shape has a multiplicity:
itself, plus its images that no domain contains. The multiplicities of a free class with m
orientations sum to m. One draw

1. selects a counted shape (a domain and a rank) in proportion to its multiplicity;
2. unranks it (unranking.py);
3. applies a random lattice symmetry, which makes the fixed shapes uniform;
4. accepts with probability s / g, where s of the kind's g symmetries fix the shape. Its class has
   g / s fixed shapes, so the classes are then uniform.

The cost is one count, plus one unranking pass for each batch of draws.
"""

import math
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, count
from typing import Any, NamedTuple, override

from polyzoo.counting.count_state import Sums
from polyzoo.counting.engines import RunConfig
from polyzoo.counting.sampling import SampleRequest
from polyzoo.counting.terms import Key
from polyzoo.errors import LimitError
from polyzoo.execution import Runner, create_initial_units
from polyzoo.execution.estimation import WorkEstimator
from polyzoo.execution.memory import parse_memory_budget
from polyzoo.lattices import Cell, Lattice
from polyzoo.polyforms.engines.transfer_matrix.engine import PolyformTransferMatrixEngine
from polyzoo.polyforms.engines.transfer_matrix.measures import get_unmeasurable_reason
from polyzoo.polyforms.engines.transfer_matrix.tasks import (
    UNIT_WORK_BUDGET,
    PolyformTransferMatrixTask,
)
from polyzoo.polyforms.engines.transfer_matrix.transfer_plan import ADDRESS_BASE
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.polyforms.sampling.kernels.cells import CellTable
from polyzoo.polyforms.sampling.unranking import UnrankingTask
from polyzoo.polyforms.shape_filter import ShapeFilter
from polyzoo.shapes import Shape
from polyzoo.shapes.properties import PROPERTY_REGISTRY, SYMMETRY_PROPERTY_NAMES, Condition

ENGINE = PolyformTransferMatrixEngine()

# Each batch costs a transfer-matrix pass, so batches should be few: the first has extra draws, and
# each later one grows by a factor, up to a total number of cells.
EXTRA_DRAW_FRACTION, EXTRA_DRAW_COUNT = 0.1, 20
BATCH_GROWTH_FACTOR, BATCH_CELL_LIMIT = 8, 10_000_000


class _IdentityTermRequest(PolyformCountRequest):
    """Requests only the identity term of Burnside's sum, which counts all fixed shapes."""

    @property
    @override
    def needs_symmetry(self) -> bool:
        return False


class _ShapeGroup(NamedTuple):
    """The shapes that `task` counts under `key`, all of which have the same `multiplicity`."""

    task: PolyformTransferMatrixTask
    key: Key
    shape_count: int
    multiplicity: int


@dataclass(frozen=True)
class _MeteredTask:
    """Each result is the name of `task`, its sums, and the work to charge to the budget."""

    task: PolyformTransferMatrixTask

    @property
    def name(self) -> str:
        return self.task.name

    def run_unit(self, state: Any) -> tuple[tuple[str, Sums, int], Sequence[Any], int]:
        sums, remaining_states, work = replace(self.task, can_split=False).run_unit(state)
        # With long coefficients, a unit exhausts its budget on few states.
        charged_work = max(work, UNIT_WORK_BUDGET) if remaining_states else work
        return (self.name, sums, charged_work), remaining_states, work

    def is_valid_state(self, state: Any) -> bool:
        return False  # a sample has no checkpoint


class TransferMatrixSampler:
    """Samples a superset of a filter's shapes. Unsupported conditions are left to rejection."""

    def __init__(self, shape_filter: ShapeFilter, runner: Runner) -> None:
        self.shape_filter, self.runner = shape_filter, runner
        self.count_request = _build_count_request(shape_filter)
        self.groups: list[_ShapeGroup] = []
        self._get_cells = cache(self._list_cells_by_step)

    def count_within_budget(self, max_seconds: float, max_work: float) -> bool:
        """Count the domains, and return False if the estimate or the work exceeds its budget."""
        if ENGINE.estimate_seconds(self.count_request) > max_seconds:
            return False
        if ENGINE.get_unsupported_reason(self.count_request):
            return False
        # Half of the memory is for the state store, and half for the backtracking records.
        config = RunConfig(memory=parse_memory_budget(None) // (2 * self.runner.jobs_per_machine))
        sums: dict[str, Counter[Key]] = defaultdict(Counter)
        total_work = 0
        try:
            terms: list[Any] = list(ENGINE.build_terms(self.count_request, config))
            with self.runner.monitor_progress("counting", WorkEstimator):
                units = create_initial_units(_MeteredTask(term.task) for term in terms)
                for name, unit_sums, work in self.runner.run_ordered(units):
                    sums[name].update(unit_sums)
                    total_work += work
                    if total_work > max_work:
                        return False
        except LimitError:  # a domain is too wide
            return False
        order = len(self.shape_filter.lattice.symmetries)
        self.groups = [
            _ShapeGroup(
                term.task, key, shape_count, int(order * sum(term.coefficients(key).values()))
            )
            for term in terms
            for key, shape_count in sorted(sums[term.task.name].items())
            if key[0] in self.shape_filter.sizes and term.coefficients(key)
        ]
        return True

    @property
    def fixed_count(self) -> int:
        return sum(group.shape_count * group.multiplicity for group in self.groups)

    def list_all_shapes(self) -> list[Shape]:
        """Return the representative of every class of the filter's kind."""
        lattice, kind = self.shape_filter.lattice, self.shape_filter.kind
        ranks = [(group, rank) for group in self.groups for rank in range(group.shape_count)]
        free_shapes = dict.fromkeys(
            Shape.from_cells(lattice, cells).canonical() for cells in self.unrank_shapes(ranks)
        )
        images = (image.canonical(kind) for shape in free_shapes for image in shape.orientations())
        return list(free_shapes if kind == "free" else dict.fromkeys(images))

    def generate_shapes(self, request: SampleRequest) -> Iterator[Shape]:
        """Yield an infinite sequence of independent, uniformly distributed representatives."""
        lattice, kind = self.shape_filter.lattice, self.shape_filter.kind
        group_order = len(lattice.get_symmetry_indices(kind))
        weights = (group.shape_count * group.multiplicity for group in self.groups)
        start_indices = [0, *accumulate(weights)]
        get_cell_table = cache(lambda size: CellTable(lattice, size, kind))
        batch_size = math.ceil(
            group_order * ((1 + EXTRA_DRAW_FRACTION) * request.sample_size + EXTRA_DRAW_COUNT)
        )
        for batch_index in count():
            random = request.create_rng("sweep", batch_index)
            batch_size = min(batch_size, BATCH_CELL_LIMIT // self.shape_filter.max_size)
            ranks = []
            for _ in range(batch_size):
                index = random.randrange(start_indices[-1])
                group_index = bisect_right(start_indices, index) - 1
                group = self.groups[group_index]
                ranks.append((group, (index - start_indices[group_index]) // group.multiplicity))
            for cells in self.unrank_shapes(ranks):
                # The stabilizer order is invariant under symmetries, so step 4 can precede step 3.
                stabilizer_order = get_cell_table(len(cells)).compute_stabilizer_order(cells)
                if random.randrange(group_order) < stabilizer_order:
                    symmetry = random.choice(lattice.symmetries)
                    yield Shape.from_cells(lattice, map(symmetry, cells)).canonical(kind)
            batch_size *= BATCH_GROWTH_FACTOR

    def unrank_shapes(self, ranks: Sequence[tuple[_ShapeGroup, int]]) -> Iterator[list[Cell]]:
        """Yield the cells of the shape for each pair of a group and a rank."""
        names = {id(group): group.task.name for group in self.groups}
        tasks = {names[id(group)]: group.task for group in self.groups}
        ranks_by_task = defaultdict(list)
        for group, rank in ranks:
            ranks_by_task[names[id(group)]].append((group.key, rank))
        units = create_initial_units(
            UnrankingTask(tasks[name], tuple(task_ranks))
            for name, task_ranks in ranks_by_task.items()
        )
        with self.runner.monitor_progress("sampling", WorkEstimator):
            results = dict(
                zip(ranks_by_task, map(iter, self.runner.run_ordered(units)), strict=True)
            )
        cells = {name: self._get_cells(tasks[name]) for name in ranks_by_task}
        for group, _ in ranks:
            name = names[id(group)]
            yield [cells[name][step] for step in array("i", next(results[name]))]

    def _list_cells_by_step(self, task: PolyformTransferMatrixTask) -> list[Cell]:
        layout = task.domain.build_plan(task.lattice, task.max_size)
        return [_decode_address(task.lattice, address) for address, *_ in layout.bonds.orbits]


def _build_count_request(shape_filter: ShapeFilter) -> PolyformCountRequest:
    """Request the free shapes that have a matching orientation, under the supported conditions."""
    box = shape_filter.box and tuple(sorted(shape_filter.box))
    relaxed = replace(shape_filter, kind="free", box=box, where=())
    for condition in shape_filter.where:
        if condition.name == "box":
            sides = tuple(sorted({tuple(sorted(choice)) for choice in condition.choices}))
            relaxed = replace(relaxed, where=(*relaxed.where, replace(condition, choices=sides)))
        elif condition.name not in SYMMETRY_PROPERTY_NAMES:
            stricter = replace(relaxed, where=(*relaxed.where, _drop_degree_lower_bound(condition)))
            if not get_unmeasurable_reason(_IdentityTermRequest((stricter,))):
                relaxed = stricter
    return _IdentityTermRequest((relaxed,))


def _drop_degree_lower_bound(condition: Condition) -> Condition:
    """Relax a lower bound on the degree, which is counted by subtraction and cannot be unranked."""
    if not PROPERTY_REGISTRY[condition.name].is_degree_bound:
        return condition
    return replace(condition, spans=((0, max(high for _, high in condition.spans)),))


def _decode_address(lattice: Lattice, address: int) -> Cell:
    """Return the cell at a transfer-matrix `address`, whose digits may be negative."""
    packed, site = divmod(address, lattice.sites)
    offset = []
    for _ in range(lattice.dimension):
        packed, digit = divmod(packed + ADDRESS_BASE // 2, ADDRESS_BASE)
        offset.append(digit - ADDRESS_BASE // 2)
    return lattice.make_cell(tuple(reversed(offset)), site)
