"""Tests whether a packing satisfies the constraints of a puzzle, without a search."""

from collections import Counter
from collections.abc import Iterator, Sequence

from polyzoo.lattices import Cell
from polyzoo.packings.constraints.crossings import find_crossings
from polyzoo.packings.puzzle import PackingPuzzle
from polyzoo.regions import Packing, Piece
from polyzoo.regions.colors import index_by_cell
from polyzoo.regions.piece import compute_orientations, extract_piece, get_cell_colors


def is_solution(puzzle: PackingPuzzle, packing: Packing) -> bool:
    """Return whether `packing` solves `puzzle`.

    If it is uncolored, any colored pieces may match.
    """
    region = puzzle.region
    if packing.lattice != region.lattice:
        return False
    covered = {cell for piece in packing.pieces for cell in piece}
    required, optional = set(region.cells), set(region.optional)
    if not required <= covered <= required | optional or not optional.issuperset(packing.gaps):
        return False
    if len(covered) < puzzle.min_covered_cells or (not puzzle.crossings and _has_crossing(packing)):
        return False
    color_by_cell = index_by_cell(packing.colors)
    candidates = [set(_find_candidates(puzzle, cells, color_by_cell)) for cells in packing.pieces]
    if all(len(indices) == 1 for indices in candidates):
        return puzzle.is_within_copy_bounds(Counter(index for (index,) in candidates))
    return _has_assignment(puzzle, candidates)


def _has_crossing(packing: Packing) -> bool:
    piece_by_cell = {cell: index for index, cells in enumerate(packing.pieces) for cell in cells}
    return any(
        piece_by_cell[a] == piece_by_cell[c] != piece_by_cell[b] == piece_by_cell[d]
        for a, b, c, d in find_crossings(packing.lattice, piece_by_cell)
    )


def _find_candidates(
    puzzle: PackingPuzzle, cells: Sequence[Cell], color_by_cell: dict[Cell, str]
) -> Iterator[int]:
    """Yield the index of each piece that may cover `cells`, with the given colors if any."""
    placed = extract_piece(puzzle.region.lattice, cells, color_by_cell)
    variants: list[Piece] = [placed]
    if not color_by_cell:
        variants += [
            image
            for piece in puzzle.pieces
            if get_cell_colors(piece) and len(piece.shape) == len(cells)
            for image in compute_orientations(piece, puzzle.congruence_kind)
            if image.shape == placed.shape
        ]
    for variant in variants:
        index = puzzle.find_piece_index(variant)
        if index is not None and puzzle.has_matching_colors(cells, get_cell_colors(variant)):
            yield index


def _has_assignment(puzzle: PackingPuzzle, candidates: list[set[int]]) -> bool:
    """Return whether each placement can get one of its `candidates` within the copy bounds.

    This is bipartite matching with capacities. The lower bounds are filled first, and an augmenting
    path never reduces the number of placements of a piece.
    """
    assigned: list[set[int]] = [set() for _ in puzzle.copies]
    minima = [copies.minimum for copies in puzzle.copies]
    maxima = [
        len(candidates) if copies.maximum is None else copies.maximum for copies in puzzle.copies
    ]
    remaining = [
        i for i in range(len(candidates)) if not _augment_matching(i, candidates, assigned, minima)
    ]
    return list(map(len, assigned)) == minima and all(
        _augment_matching(i, candidates, assigned, maxima) for i in remaining
    )


def _augment_matching(
    start: int, candidates: list[set[int]], assigned: list[set[int]], capacities: list[int]
) -> bool:
    """Assign the placement `start` along a shortest augmenting path, if there is one."""
    # For each piece reached: the placement that moves to it, and the piece that this one leaves.
    moves: dict[int, tuple[int, int | None]] = {}
    queue: list[tuple[int, int | None]] = [(start, None)]
    for placement, source in queue:
        for piece in candidates[placement].difference(moves):
            moves[piece] = placement, source
            if len(assigned[piece]) < capacities[piece]:
                target: int | None = piece
                while target is not None:
                    moved, previous = moves[target]
                    assigned[target].add(moved)
                    if previous is not None:
                        assigned[previous].remove(moved)
                    target = previous
                return True
            queue += [(other, piece) for other in assigned[piece]]
    return False
