"""The strips that contain every fixed shape once, and the choice of their two directions."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from polyzoo.errors import LimitError, MemoryLimitError
from polyzoo.execution import Runner, create_initial_units
from polyzoo.lattices import Lattice
from polyzoo.polyforms.engines.transfer_matrix.auxiliary.accumulators import Accumulator
from polyzoo.polyforms.engines.transfer_matrix.domains.axes import (
    Axes,
    compute_level_distances,
    compute_min_height,
    list_candidate_axes,
)
from polyzoo.polyforms.engines.transfer_matrix.domains.strips import Strip
from polyzoo.polyforms.engines.transfer_matrix.tasks import PolyformTransferMatrixTask

# The multiplicity of a strip's shapes that have exactly the minimum height, and of taller ones.
type Multiplicities = tuple[int, int]

TRIAL_MEMORY = 1 << 28
FIRST_TRIAL_SIZE, TRIAL_STRIDE = 6, 4  # sizes
TRIAL_WORK = 200_000  # the trials end once the best takes this much
# A pair of directions is eliminated once it takes this many times the work of the best.
TRIAL_MARGIN = 2.2
MAX_EXTRAPOLATED_STRIDES = 20
FIT_STRIDE = 64


def build_strips(lattice: Lattice, axes: Axes, max_size: int) -> dict[Strip, Multiplicities]:
    """Return the strips with their multiplicities, the widest and slowest first."""
    strips: dict[Strip, Multiplicities] = {}
    pairs = [axes] if axes.is_swappable else [axes, axes.swap()]
    for pair in pairs:
        widest = max(compute_level_distances(lattice, pair.across, max_size - 1), default=(0,))[0]
        for width in range(widest + 1):
            height = width
            if not axes.is_swappable:
                height = compute_min_height(lattice, pair, width, is_second_pair=pair is not axes)
            for left in range(pair.period):
                strip = Strip(pair, left, width, height)
                image = strip.reflect(lattice)
                image_left = image[0].left if image else left
                if left <= image_left:  # a strip also represents its mirror image
                    multiplicity = 2 if left < image_left else 1
                    # A shape that is taller than wide also represents its transpose.
                    strips[strip] = (
                        multiplicity,
                        2 * multiplicity if axes.is_swappable else multiplicity,
                    )
    return dict(sorted(strips.items(), key=lambda item: -item[0].width))


def select_axes(
    lattice: Lattice,
    max_size: int,
    is_verification: bool,
    accumulators: tuple[Accumulator, ...] = (),
) -> Axes | None:
    """Select directions by trial runs, which count states so that all machines agree.

    A verification run gets other directions. Returns None if the strips are too wide in all
    remaining ones. Checkpoints depend on this choice.
    """
    # Equal lattices can be embedded differently, and then have different candidates.
    return _select_axes(
        lattice, lattice.pattern.translations.basis, max_size, is_verification, accumulators
    )


@cache
def _select_axes(
    lattice: Lattice,
    _basis_cache_key: object,
    max_size: int,
    is_verification: bool,
    accumulators: tuple[Accumulator, ...],
) -> Axes | None:
    primary = select_axes(lattice, max_size, False, accumulators) if is_verification else None
    used = (primary.across, primary.along) if primary else None
    remaining = [axes for axes in list_candidate_axes(lattice) if (axes.across, axes.along) != used]
    work_by_axes: dict[Axes, list[float]] = {axes: [] for axes in remaining}
    sizes = range(
        min(FIRST_TRIAL_SIZE, max_size), max(FIRST_TRIAL_SIZE + 1, 2 * max_size // 3), TRIAL_STRIDE
    )
    for size in sizes:
        min_work = math.inf
        for axes, history in work_by_axes.items():
            history.append(_run_trial(lattice, axes, size, accumulators, TRIAL_MARGIN * min_work))
            min_work = min(min_work, history[-1])
        work_by_axes = {
            axes: history
            for axes, history in work_by_axes.items()
            if history[-1] < TRIAL_MARGIN * min_work
        }
        if len(work_by_axes) <= 1 or min_work > TRIAL_WORK:
            break

    def extrapolate_work(axes: Axes) -> float:
        """Return the work at `max_size`, assuming the growth rate of the last stride."""
        history = work_by_axes[axes]
        growth = history[-1] / history[-2] if len(history) > 1 else 1
        return float(
            history[-1] * growth ** min(MAX_EXTRAPOLATED_STRIDES, (max_size - size) / TRIAL_STRIDE)
        )

    feasible = (
        axes
        for axes in sorted(work_by_axes, key=extrapolate_work)
        if _can_fit(lattice, axes, max_size)
    )
    return next(feasible, None)


@cache
def _run_trial(
    lattice: Lattice, axes: Axes, size: int, accumulators: tuple[Accumulator, ...], max_work: float
) -> float:
    """Return the work of counting up to `size`, or infinity if it exceeds `max_work`."""
    # Checkpoints depend on the choice, so a trial runs exactly as in the first release.
    make_task = partial(
        PolyformTransferMatrixTask,
        accumulators=accumulators,
        can_split=False,
        uses_normal_form=False,
    )
    tasks = [
        make_task(lattice, size, replace(strip, lowest_level_first=True), TRIAL_MEMORY)
        for strip in build_strips(lattice, axes, size)
    ]
    work = 1
    with suppress(LimitError, MemoryLimitError):
        for _, result in Runner(1).run_unordered(create_initial_units(tasks)):
            if (work := work + result.work) > max_work:
                return math.inf
        return work
    return math.inf


def _can_fit(lattice: Lattice, axes: Axes, max_size: int) -> bool:
    """Return whether the widest strip fits. Small sizes go first, since huge plans are slow."""
    for size in (*range(FIT_STRIDE, max_size, FIT_STRIDE), max_size):
        widest = next(iter(build_strips(lattice, axes, size)))
        if not PolyformTransferMatrixTask(lattice, size, widest, 0).can_fit():
            return False
    return True
