"""The alternative search trees of a problem, and estimates of their sizes.

The kernel compares packings first by the placement of a *pinned* piece, and so places that piece
first. Every choice gives the same orbits, but one tree can be several times the size of another.
All estimates are deterministic across machines, since the parts of a count must agree on them.
"""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from polyzoo.execution.kernel_pool import acquire_kernel
from polyzoo.execution.parts import Part
from polyzoo.native import import_fastest_build
from polyzoo.packings.request import OrbitProblem

KERNEL_MODULE = "polyzoo.packings.engines.exact_cover.kernels.search"

# Work is measured in bit set words read.
QUICK_ESTIMATE_WORK = 2_000_000
# Above this estimated work, several pinned pieces are tried, each with a bounded fraction of it.
MIN_WORK_FOR_TRIALS = 1e9
TRIAL_COUNT = 5
TRIAL_WORK_FRACTION = 0.01
MAX_TRIAL_WORK = 200_000_000
IMPROVEMENT_RATIO = 0.8  # estimates are noisy, so a later tree must be below this ratio

# The branches at one depth are divided among the parts, and every part repeats all levels above it.
# That depth is the first with the target number of branches per part, or in a small tree the first
# that reaches both minima.
TARGET_BRANCHES_PER_PART = 500
MIN_BRANCHES_PER_PART = 50
MIN_WIDTH_FRACTION = 0.01


@dataclass(frozen=True)
class SearchTree:
    problem: OrbitProblem
    pinned_piece: int | None

    def build_kernel(self) -> Any:
        problem, cover = self.problem, self.problem.cover
        cell_count = len(cover.cells)
        symmetries = [
            [
                *permutation,
                *(cell_count + piece for piece in problem.compute_piece_images(symmetry_index)),
            ]
            for symmetry_index, permutation in enumerate(problem.group)
        ]
        compared_items = _sort_cells_for_comparison(problem)
        if self.pinned_piece is not None:
            compared_items.insert(0, cell_count + self.pinned_piece)
        rotation_count = len(cover.rotations) - 1  # the kernel omits the identity
        return import_fastest_build(KERNEL_MODULE).ExactCoverSearch(
            cover, symmetries[1:], rotation_count, compared_items
        )

    def estimate_size(self, seed: int, budget: int) -> tuple[list[float], float]:
        """Return the estimated nodes at each depth and total work, computed with `budget` work."""
        with acquire_kernel(SearchTree.build_kernel, self) as search:
            node_counts, total_work, path_count = search.sample_paths(seed, budget)
        return [node_count / path_count for node_count in node_counts], total_work / path_count

    def select_part_depth(self, part: Part) -> int:
        """Return the depth at which branches are assigned to parts, or 0 if unpartitioned."""
        if part.is_unpartitioned:
            return 0
        node_counts, _ = get_quick_estimate(self)
        max_width = max(node_counts)
        min_width = max(MIN_BRANCHES_PER_PART * part.count, MIN_WIDTH_FRACTION * max_width)
        required_width = min(TARGET_BRANCHES_PER_PART * part.count, min_width, max_width)
        return max(
            1, next(depth for depth, width in enumerate(node_counts) if width >= required_width)
        )


@lru_cache(maxsize=4)
def get_quick_estimate(tree: SearchTree) -> tuple[list[float], float]:
    """Return the cached result of `estimate_size` with a small budget."""
    return tree.estimate_size(0, QUICK_ESTIMATE_WORK)


def get_default_tree(problem: OrbitProblem) -> SearchTree:
    """Return a tree that is chosen without trials, so that a listing starts immediately."""
    return SearchTree(problem, next(iter(_rank_pin_candidates(problem)), None))


@lru_cache(maxsize=4)
def select_smallest_tree(problem: OrbitProblem) -> SearchTree:
    """Return the smallest of several trees, if the search is long enough to justify trials."""
    best, candidates = get_default_tree(problem), _rank_pin_candidates(problem)[:TRIAL_COUNT]
    if len(candidates) < 2 or get_quick_estimate(best)[1] < MIN_WORK_FOR_TRIALS:
        return best
    trial_budget = int(min(TRIAL_WORK_FRACTION * get_quick_estimate(best)[1], MAX_TRIAL_WORK))
    min_work = best.estimate_size(0, trial_budget)[1]
    for piece in candidates[1:]:
        tree = SearchTree(problem, piece)
        # The kernel is not pooled, since it can be large.
        _, total_work, path_count = tree.build_kernel().sample_paths(0, trial_budget)
        if total_work / path_count < IMPROVEMENT_RATIO * min_work:
            best, min_work = tree, total_work / path_count
    return best


def _rank_pin_candidates(problem: OrbitProblem) -> list[int]:
    """Return the pieces that are used exactly once, those with the fewest placements first.

    A piece that is its own mirror image also breaks the mirror symmetries. If the group is trivial,
    nothing is pinned.
    """
    cover, mirror_indices = problem.cover, problem.puzzle.mirror_indices
    candidates = [piece for piece, copies in enumerate(problem.puzzle.copies) if copies == (1, 1)]
    candidates.sort(
        key=lambda piece: (
            problem.mirrors and mirror_indices[piece] != piece,
            cover.placement_counts[piece],
        )
    )
    return candidates if len(problem.group) > 1 else []


def _sort_cells_for_comparison(problem: OrbitProblem) -> list[int]:
    """Return the cells by ascending number of placements, since the search branches on them."""
    cover, group = problem.cover, problem.group
    placement_counts = Counter(cell for cells, _, _ in cover.placements for cell in cells)
    orbit_minima = [min(images) for images in zip(*group, strict=True)]
    return sorted(
        range(len(cover.cells)), key=lambda cell: (placement_counts[cell], orbit_minima[cell])
    )
