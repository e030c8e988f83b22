"""Necessary conditions for a packing to exist, which are checked before any search."""

from collections.abc import Sequence

from polyzoo.packings.cover import ExactCoverProblem


def explain_infeasibility(cover: ExactCoverProblem) -> str | None:
    """Describe the first violated condition. None does not imply that a packing exists."""
    for check in (
        _check_total_area,
        _check_piece_placements,
        _check_cell_coverage,
        _check_subset_sums,
    ):
        if reason := check(cover):
            return reason
    return None


def _check_total_area(cover: ExactCoverProblem) -> str | None:
    puzzle, min_area = cover.puzzle, cover.min_area
    pairs = list(zip(puzzle.pieces, puzzle.copies, strict=True))
    is_exact = all(copies.minimum == copies.maximum for copies in puzzle.copies)
    if min_area > len(cover.cells):
        area_text = f"{min_area:,}" if is_exact else f"at least {min_area:,}"
        return f"the pieces have {area_text} cells, but the region has only {len(cover.cells):,}"
    if all(copies.maximum is not None for copies in puzzle.copies):
        max_area = sum(len(piece.shape) * (copies.maximum or 0) for piece, copies in pairs)
        if max_area < (required := puzzle.min_covered_cells):
            area_text = f"only {max_area:,}" if is_exact else f"at most {max_area:,}"
            return f"the pieces have {area_text} cells, but the region has {required:,} to fill"
    return None


def _check_piece_placements(cover: ExactCoverProblem) -> str | None:
    for index, piece in enumerate(cover.puzzle.pieces):
        if cover.placement_counts[index] < cover.min_copies[index]:
            name = piece.shape.name or piece.shape.key[:60]
            if cover.placement_counts[index] == 0:
                return f"the piece {name} fits nowhere in the region"
            return f"the piece {name} has fewer placements in the region than it has copies"
    return None


def _check_cell_coverage(cover: ExactCoverProblem) -> str | None:
    covered = {cell for cells, _, _ in cover.placements for cell in cells}
    uncovered = [cell for index, cell in enumerate(cover.cells) if index not in covered]
    return f"no piece can cover the cell {min(uncovered)}" if uncovered else None


def _check_subset_sums(cover: ExactCoverProblem) -> str | None:
    """Check that a choice of pieces has the area of the region, and of each component.

    For example, dominoes cannot fill an odd number of cells.
    """
    pieces = range(cover.gap_index)
    optional_copies = [cover.max_copies[piece] - cover.min_copies[piece] for piece in pieces]
    min_area, max_area = cover.puzzle.min_covered_cells, len(cover.cells)
    areas = _compute_subset_sums(cover.piece_sizes, optional_copies, max_area) << cover.min_area
    if not _has_sum_in_range(areas, min_area, max_area):
        return (
            f"no choice of pieces has the {_format_range(min_area, max_area)} cells of the region"
        )
    areas = _compute_subset_sums(cover.piece_sizes, cover.max_copies[: cover.gap_index], max_area)
    required = set(cover.puzzle.region.cells)
    for component in cover.components:
        min_area = len(required.intersection(component))
        if not _has_sum_in_range(areas, min_area, len(component)):
            area_text = _format_range(min_area, len(component))
            return (
                f"no choice of pieces has the {area_text} cells of the component"
                f" at {min(component)}"
            )
    return None


def _compute_subset_sums(sizes: Sequence[int], copies: Sequence[int], limit: int) -> int:
    """Return a bit set of the areas up to `limit`, using at most `copies[i]` of `sizes[i]`."""
    sums, mask = 1, (2 << limit) - 1
    for size, max_copies in zip(sizes, copies, strict=False):
        for _ in range(max_copies):
            extended_sums = (sums | (sums << size)) & mask
            if extended_sums == sums:
                break
            sums = extended_sums
    return sums


def _has_sum_in_range(sums: int, low: int, high: int) -> bool:
    up_to_high = sums & ((2 << high) - 1)
    return (up_to_high >> low) != 0


def _format_range(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"
