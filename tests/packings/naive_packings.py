"""Packings by brute force. The only part of polyzoo that it uses is a lattice's isometries.

A packing is a set of placements. A placement is a set of pairs: a cell, and the piece's color on
that cell or None.
"""

from collections import Counter
from itertools import permutations


def transform_cells(lattice, isometry, cells, target):
    """Return the image of each cell, translated so that the minimum is `target`; or None."""
    images = [isometry(cell) for cell in cells]
    shift = [a - b for a, b in zip(target, min(images), strict=True)]
    if any(shift[lattice.dimension :]):
        return None
    return [tuple(a + b for a, b in zip(image, shift, strict=True)) for image in images]


def enumerate_placements(lattice, piece, region, flip):
    """`piece` is a list of cells, or a dict from each cell to its color."""
    colors = list(piece.values()) if isinstance(piece, dict) else [None] * len(piece)
    isometries = [isometry for isometry in lattice.symmetries if flip or not isometry.mirrors]
    images = (
        transform_cells(lattice, isometry, piece, cell)
        for isometry in isometries
        for cell in region
    )
    inside = (image for image in images if image and region.issuperset(image))
    return frozenset(frozenset(zip(image, colors, strict=True)) for image in inside)


def has_crossing(packing):
    """Whether, on `stick`, one piece runs across a vertex and another runs up through it."""
    pieces = [dict(placement) for placement in packing]
    return any(
        (x - 1, y, 0) in across and (x, y, 1) in upward and (x, y - 1, 1) in upward
        for across, upward in permutations(pieces, 2)
        for x, y, site in across
        if site == 0
    )


def enumerate_all_packings(lattice, cells, optional, pieces, flip):
    """Return all packings. `pieces` has (cells, minimum, maximum); congruent pieces merge."""
    region = frozenset([*cells, *optional])
    min_copies, max_copies = Counter(), Counter()
    for piece, low, high in pieces:
        piece_placements = enumerate_placements(lattice, piece, region, flip)
        min_copies[piece_placements] += low
        max_copies[piece_placements] += len(region) if high is None else high
    cells_by_placement = {
        placement: frozenset(dict(placement))
        for piece_placements in max_copies
        for placement in piece_placements
    }
    solutions = set()

    def extend_packing(undecided, placed, copy_counts):
        if not undecided:
            if all(
                copy_counts[piece_placements] >= min_copies[piece_placements]
                for piece_placements in min_copies
            ):
                solutions.add(frozenset(placed))
            return
        cell = min(undecided)
        if cell in optional:
            extend_packing(undecided - {cell}, placed, copy_counts)
        for piece_placements in max_copies:
            for placement in (
                piece_placements
                if copy_counts[piece_placements] < max_copies[piece_placements]
                else []
            ):
                covered = cells_by_placement[placement]
                if cell in covered and covered <= undecided:
                    extend_packing(
                        undecided - covered,
                        [*placed, placement],
                        copy_counts + Counter([piece_placements]),
                    )

    extend_packing(region, [], Counter())
    return solutions


def is_within_constraints(
    lattice, packing, cell_count, colors, color_pairs=None, max_gaps=None, crossings=False
):
    """`colors` maps cells of the region to their colors."""
    for cell, color in frozenset().union(*packing):
        if color and cell in colors:
            allowed = [(color, color)] if color_pairs is None else color_pairs
            if (color, colors[cell]) not in allowed:
                return False
    if max_gaps is not None and cell_count - sum(map(len, packing)) > max_gaps:
        return False
    return crossings or lattice.name != "stick" or not has_crossing(packing)


def compute_packing_orbits(lattice, cells, optional, packings, kind, colors=None):
    """Return the orbits of `packings` under the region's isometries of `kind`."""
    region, colors = [*cells, *optional], colors or {}
    permutations_by_cell = []
    for isometry in lattice.symmetries[: 1 if kind == "fixed" else None]:
        images = transform_cells(lattice, isometry, region, min(region))
        if not images or (isometry.mirrors and kind != "free"):
            continue
        if list(map(colors.get, images)) != list(map(colors.get, region)):
            continue
        if {*images[: len(cells)]} == {*cells} and {*images[len(cells) :]} == {*optional}:
            permutations_by_cell.append(dict(zip(region, images, strict=True)))
    orbits, seen = [], set()
    for packing in packings:
        if packing not in seen:
            images = (
                frozenset(
                    frozenset((image_by_cell[cell], color) for cell, color in placement)
                    for placement in packing
                )
                for image_by_cell in permutations_by_cell
            )
            orbits.append(packings.intersection(images))
            seen |= orbits[-1]
    return orbits
