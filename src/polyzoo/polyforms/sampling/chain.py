"""Runs the Markov chain of kernels/chain.py: chooses the run length, and splits runs into units.

Each draw is a separate run, so draws are independent. A run starts from a rod (a long, thin shape)
and has a predetermined number of rounds, since stopping when the shape looks mixed would bias it.
"""

import heapq
import math
from collections.abc import Generator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any

from polyzoo.counting.sampling import SampleRequest
from polyzoo.execution import Runner, create_initial_units
from polyzoo.execution.cancellation import raise_if_cancelled
from polyzoo.execution.kernel_pool import acquire_kernel
from polyzoo.lattices import Cell, Lattice
from polyzoo.polyforms.sampling.kernels.chain import MarkovChain
from polyzoo.polyforms.sampling.rejection import SamplingError

STEPS_PER_UNIT = 30_000
DRAWS_PER_BATCH = 256

# A run is long enough for this many hops of each cell and this many large grafts, on average. Hops
# decorrelate local structure, and grafts global structure. benchmarks/mixing.py measures the safety
# margin.
HOPS_PER_CELL, LARGE_GRAFTS = 16, 200
# A trial run measures how often those moves succeed.
TRIAL_STEPS, MIN_TRIAL_ROUNDS = 30_000, 60
MAX_ROUNDS = 20_000

# A shape with stabilizer order s takes about s weighted rounds to reach its weight. Large shapes
# get fewer rounds, since almost none has an order above 2.
ROUNDS_PER_SYMMETRY, WEIGHTED_STEP_LIMIT = 10, 20_000

type ChainState = tuple[int, list[Cell]]  # the completed rounds, and the cells after them


@dataclass(frozen=True)
class ChainTask:
    """One draw. The result of the last unit is the cells, and that of the others is `None`."""

    lattice: Lattice
    size: int
    kind: str
    rounds: int  # unweighted, before the kind's weights apply
    request: SampleRequest
    draw_index: int

    @property
    def name(self) -> str:
        return f"chain {self.draw_index}"

    @property
    def total_rounds(self) -> int:
        group_order = len(self.lattice.get_symmetry_indices(self.kind))
        if group_order == 1:
            return self.rounds
        return self.rounds + min(
            ROUNDS_PER_SYMMETRY * group_order, WEIGHTED_STEP_LIMIT // self.size
        )

    def run_unit(self, state: ChainState | None) -> tuple[list[Cell] | None, list[ChainState], int]:
        completed_rounds, cells = state or (0, build_rod(self.lattice, self.size))
        total_rounds = self.total_rounds
        stop = min(total_rounds, completed_rounds + STEPS_PER_UNIT // self.size)
        random = self.request.create_rng("chain", self.draw_index, completed_rounds)
        # The rod is symmetric, so a weighted run would be slow to leave it.
        unweighted_rounds = max(0, min(stop, self.rounds) - completed_rounds)
        for kind, rounds in (
            ("fixed", unweighted_rounds),
            (self.kind, stop - completed_rounds - unweighted_rounds),
        ):
            if rounds:
                with acquire_kernel(MarkovChain, self.lattice, self.size, kind) as chain:
                    chain.reset_state(cells, random.getrandbits(64))
                    cells = chain.run_rounds(rounds)
        if stop < total_rounds:
            return None, [(stop, cells)], stop - completed_rounds
        # No move rotates the whole shape, so randomize the rod's initial direction.
        symmetry = random.choice(self.lattice.symmetries)
        return [symmetry(cell) for cell in cells], [], stop - completed_rounds

    def is_valid_state(self, state: Any) -> bool:
        return False  # a sample has no checkpoint


def generate_shapes(
    lattice: Lattice, size: int, kind: str, request: SampleRequest, runner: Runner
) -> Generator[list[Cell]]:
    """Yield the cells of infinitely many independent shapes, uniform over the classes of `kind`."""
    rounds = estimate_mixing_rounds(lattice, size)
    for first_index in count(step=DRAWS_PER_BATCH):
        draw_indices = range(first_index, first_index + DRAWS_PER_BATCH)
        tasks = [
            ChainTask(lattice, size, kind, rounds, request, draw_index)
            for draw_index in draw_indices
        ]
        yield from filter(None, runner.run_ordered(create_initial_units(tasks)))


@lru_cache(maxsize=32)
def estimate_mixing_rounds(lattice: Lattice, size: int) -> int:
    """Return the rounds for one draw, from a trial run whose fixed seed makes it reproducible."""
    trial_rounds = max(MIN_TRIAL_ROUNDS, TRIAL_STEPS // size)
    chain = MarkovChain(lattice, size, "fixed")
    chain.reset_state(build_rod(lattice, size), 0)
    for _ in range(2):  # the first run is burn-in: a rod is easier to cut than most shapes
        chain.run_rounds(trial_rounds)
        raise_if_cancelled()
    scale_factor = max(
        HOPS_PER_CELL * size / max(1, chain.hops), LARGE_GRAFTS / max(1, chain.large_grafts)
    )
    rounds: int = math.ceil(trial_rounds * scale_factor)
    if rounds > MAX_ROUNDS or not chain.large_grafts:
        raise SamplingError(f"the Markov chain mixes too slowly on {lattice} at size {size}")
    return rounds


@lru_cache(maxsize=4)
def build_rod(lattice: Lattice, size: int) -> list[Cell]:
    """Return a long, thin shape, built by repeatedly adding the smallest adjacent cell."""
    frontier = [lattice.make_cell((0,) * lattice.dimension, 0)]
    seen = set(frontier)
    cells: list[Cell] = []
    while len(cells) < size:
        cells.append(heapq.heappop(frontier))
        for neighbor in lattice.neighbors(cells[-1]):
            if neighbor not in seen:
                seen.add(neighbor)
                heapq.heappush(frontier, neighbor)
    return cells
