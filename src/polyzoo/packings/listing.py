"""Enumerates one packing of each equivalence class, using the exact cover search."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator

from polyzoo.execution import Runner, create_initial_units
from polyzoo.lattices import Cell
from polyzoo.packings.cover import ExactCoverProblem, Permutation, Placement, make_placement
from polyzoo.packings.engines.exact_cover.engine import ExactCoverEstimator
from polyzoo.packings.engines.exact_cover.tasks import ExactCoverTask
from polyzoo.packings.engines.exact_cover.trees import get_default_tree
from polyzoo.packings.puzzle import PackingPuzzle
from polyzoo.packings.request import OrbitProblem, PackingCountRequest
from polyzoo.regions import Packing
from polyzoo.regions.colors import group_by_color

type Placements = list[Placement]  # of one packing, including its gaps


def enumerate_packings(puzzle: PackingPuzzle, kind: str, runner: Runner) -> Generator[Packing]:
    """Yield the representatives.

    If only some packings have mirror images, search those separately.
    """
    problems = PackingCountRequest(puzzle, (kind,)).problems
    trees = list(map(get_default_tree, problems))
    with runner.monitor_progress("listing", lambda: ExactCoverEstimator(trees, runner.part)):
        for problem in reversed(problems):
            solutions = _search_placements(problem, runner)
            if len(problems) > 1 and not problem.is_correction:
                solutions = (
                    solution for solution in solutions if not _has_mirror_image(puzzle, solution)
                )
            builder = _PackingBuilder(problem.cover)
            for placements in solutions:
                yield from map(builder.build_packing, _split_orbit(problem, kind, placements))


def _search_placements(problem: OrbitProblem, runner: Runner) -> Iterator[Placements]:
    placements = problem.cover.placements
    task = ExactCoverTask.from_tree(get_default_tree(problem), runner.part, is_listing=True)
    for records in runner.run_ordered(create_initial_units([task])):
        start = 0
        while start < len(records):
            end = start + 1 + records[start]
            yield [placements[index] for index in records[start + 1 : end]]
            start = end


def _has_mirror_image(puzzle: PackingPuzzle, placements: Placements) -> bool:
    pieces = (piece for _, piece, _ in placements if piece < len(puzzle.pieces))
    return puzzle.is_within_copy_bounds(Counter(puzzle.mirror_indices[piece] for piece in pieces))


def _split_orbit(problem: OrbitProblem, kind: str, placements: Placements) -> Iterable[Placements]:
    """Return one packing of each class of `kind` in the `problem.group` orbit of `placements`."""
    cover = problem.cover
    if kind == "free" or (kind == "one-sided" and not problem.mirrors):
        return [placements]
    if kind == "fixed":
        images = (_apply_symmetry(cover, symmetry, placements) for symmetry in problem.group)
        return {frozenset(image): image for image in images}.values()
    original = set(_apply_symmetry(cover, cover.rotations[0], placements))
    if any(
        original.issuperset(_apply_symmetry(cover, mirror, placements)) for mirror in cover.mirrors
    ):
        return [placements]
    return [placements, _apply_symmetry(cover, cover.mirrors[0], placements)]


def _apply_symmetry(
    cover: ExactCoverProblem, symmetry: Permutation, placements: Placements
) -> Placements:
    """Return the image of `placements`, with piece index -1 for every piece except the gap.

    Cells and colors identify a piece, so images compare equal without mapping each piece to its
    mirror image.
    """
    return [
        make_placement(
            [symmetry[cell] for cell in cells], piece if piece == cover.gap_index else -1, colors
        )
        for cells, piece, colors in placements
    ]


class _PackingBuilder:
    """Converts cell indices to coordinates. Equal placements share one tuple of cells."""

    def __init__(self, cover: ExactCoverProblem) -> None:
        self.cover = cover
        self.cells_by_indices: dict[tuple[int, ...], tuple[tuple[int, ...], ...]] = {}

    def build_packing(self, placements: Placements) -> Packing:
        cover, pieces, gaps = self.cover, [], []
        colored_cells: list[tuple[Cell, str]] = []
        for indices, piece, colors in placements:
            if colors:
                colored_cells += zip([cover.cells[i] for i in indices], colors, strict=True)
            if piece == cover.gap_index:
                gaps.append(cover.cells[indices[0]])
            else:
                if indices not in self.cells_by_indices:
                    self.cells_by_indices[indices] = tuple(
                        sorted(cover.cells[index] for index in indices)
                    )
                pieces.append(self.cells_by_indices[indices])
        lattice = cover.puzzle.region.lattice
        cell_colors = group_by_color(colored_cells) if colored_cells else ()
        return Packing._create_unvalidated(
            lattice, tuple(sorted(pieces)), tuple(sorted(gaps)), cell_colors
        )
