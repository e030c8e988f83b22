"""A puzzle as an exact cover problem: indexed cells, and all placements of each piece.

An optional cell that stays empty is covered by the *gap*, a one-cell piece whose only placements
are the optional cells. A packing therefore covers every cell exactly once. Colors only remove
placements and symmetries. A *secondary item* may be used by at most one placement; each possible
crossing of sticks is one.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache

from polyzoo.errors import LimitError
from polyzoo.lattices import Cell, Isometry
from polyzoo.linalg import add_vectors, subtract_vectors
from polyzoo.packings.constraints.crossings import find_crossings
from polyzoo.packings.puzzle import PackingPuzzle
from polyzoo.regions import Region
from polyzoo.regions.cells import find_components
from polyzoo.regions.colors import NO_COLOR
from polyzoo.regions.piece import compute_orientations, get_cell_colors
from polyzoo.shapes import Shape

MAX_PLACEMENTS = 250_000
MAX_PLACED_CELLS = 4_000_000  # total size of all placements

type Permutation = tuple[int, ...]  # the index of each cell's image
# (cell indices in ascending order, piece index, color of each cell or () if uncolored)
type Placement = tuple[tuple[int, ...], int, tuple[str, ...]]
type SecondaryItem = frozenset[int]  # the defining cells, which also determine its images


class ExactCoverProblem:
    """The cells, placements and bounds on copies of `puzzle`.

    Cells are indexed component by component, along each component's longest axis, or in the reverse
    order if `backward`. `piece_sizes`, `placement_counts`, `min_copies` and `max_copies` have one
    entry for each piece, and a last entry, at `gap_index`, for the gap.
    """

    def __init__(self, puzzle: PackingPuzzle, backward: bool) -> None:
        self.puzzle = puzzle
        self.components = _find_sorted_components(puzzle.region)
        self.cells = [cell for component in self.components for cell in component]
        if backward:
            self.cells.reverse()
        self.cell_indices = {cell: index for index, cell in enumerate(self.cells)}
        self.gap_index = len(puzzle.pieces)
        self.piece_sizes = [*(len(piece.shape) for piece in puzzle.pieces), 1]
        self.placements = sorted(self._generate_placements())
        self.placement_counts = [0] * len(self.piece_sizes)  # per piece
        for _, piece, _ in self.placements:
            self.placement_counts[piece] += 1
        self.min_copies = [*(copies.minimum for copies in puzzle.copies), 0]
        self.max_copies = [
            self.compute_capacity(piece)
            if copies.maximum is None
            else min(copies.maximum, self.compute_capacity(piece))
            for piece, copies in enumerate(puzzle.copies)
        ]
        self.max_copies.append(
            max(0, len(self.cells) - max(puzzle.min_covered_cells, self.min_area))
        )
        self.secondary_items, self.secondary_indices = self._find_secondary_items()

    @property
    def min_area(self) -> int:
        """The number of cells that the required copies cover."""
        return sum(
            size * minimum for size, minimum in zip(self.piece_sizes, self.min_copies, strict=True)
        )

    def compute_capacity(self, piece: int) -> int:
        """Return an upper bound on the copies of `piece` that follows from the region alone."""
        return min(self.placement_counts[piece], len(self.cells) // self.piece_sizes[piece])

    @property
    def bounded_pieces(self) -> list[int]:
        """The pieces whose copies must be tracked, since the region does not imply their bounds."""
        pieces = range(len(self.piece_sizes))
        return [
            piece
            for piece in pieces
            if self.min_copies[piece] or self.max_copies[piece] < self.compute_capacity(piece)
        ]

    def build_color_codes(self) -> list[int]:
        """Return a color code for each cell of each placement. The gap has the largest code.

        Two placements are equal if their cells and codes are equal.
        """
        names = {color for piece in self.puzzle.pieces for color in get_cell_colors(piece)}
        code_by_color = {color: code for code, color in enumerate(sorted({NO_COLOR, *names}))}
        codes: list[int] = []
        for cells, piece, colors in self.placements:
            if colors:
                codes += [code_by_color[color] for color in colors]
            else:
                codes += [len(code_by_color) if piece == self.gap_index else 0] * len(cells)
        return codes

    @cached_property
    def rotations(self) -> list[Permutation]:
        """The distinct cell permutations of the region's rotations, with the identity first."""
        return self._compute_permutations(mirrors=False)

    @cached_property
    def mirrors(self) -> list[Permutation]:
        """The distinct cell permutations of the region's mirror symmetries.

        Empty if they are the same permutations as `rotations`, as in a flat region of cubes.
        """
        mirrors = self._compute_permutations(mirrors=True)
        return [] if self.rotations[0] in mirrors else mirrors

    def _compute_permutations(self, mirrors: bool) -> list[Permutation]:
        isometries = (
            isometry
            for isometry in self.puzzle.region.lattice.symmetries
            if isometry.mirrors == mirrors
        )
        return list(dict.fromkeys(filter(None, map(self._compute_permutation, isometries))))

    def _compute_permutation(self, isometry: Isometry) -> Permutation | None:
        """Return the cell permutation of `isometry`, or None if it does not preserve the region.

        The isometry is composed with the translation that maps the image back onto the region.
        """
        region = self.puzzle.region
        image_cells = list(map(isometry, self.cells))
        translation = subtract_vectors(min(self.cells), min(image_cells))
        if region.lattice.get_site(translation) != 0:
            return None
        images = tuple(
            self.cell_indices.get(add_vectors(cell, translation), -1) for cell in image_cells
        )
        optional = {self.cell_indices[cell] for cell in region.optional}
        if -1 in images or any(images[cell] not in optional for cell in optional):
            return None
        color_by_cell = self.puzzle.region_colors
        for cell, color in color_by_cell.items():
            if color_by_cell.get(self.cells[images[self.cell_indices[cell]]]) != color:
                return None
        return images

    def _find_secondary_items(self) -> tuple[list[SecondaryItem], list[tuple[int, ...]]]:
        """Return the secondary items, and for each placement the indices of those that it uses.

        A placement uses a crossing if it covers two opposite sticks and neither of the others.
        """
        items: list[SecondaryItem] = []
        indices: list[tuple[int, ...]] = [()] * len(self.placements)
        lattice = self.puzzle.region.lattice
        crossings = (
            [] if self.puzzle.crossings else list(find_crossings(lattice, self.cell_indices))
        )
        covering: list[set[int]] = [set() for _ in self.cells]
        for placement, (cells, _, _) in enumerate(self.placements if crossings else []):
            for cell in cells:
                covering[cell].add(placement)
        for crossing in crossings:
            sticks = [self.cell_indices[cell] for cell in crossing]
            a, b, c, d = (covering[stick] for stick in sticks)
            first, second = (a & c) - b - d, (b & d) - a - c
            if first and second:
                for placement in first | second:
                    indices[placement] += (len(items),)
                items.append(frozenset(sticks))
        return items, indices

    def _generate_placements(self) -> Iterator[Placement]:
        puzzle, encoded = self.puzzle, _EncodedRegion(self.puzzle.region, self.cell_indices)
        placement_count = placed_cell_count = 0
        for piece_index, piece in enumerate(puzzle.pieces):
            may_fit = encoded.has_capacity_for(piece.shape)
            for orientation in (
                compute_orientations(piece, puzzle.congruence_kind) if may_fit else []
            ):
                offsets, anchors = encoded.find_anchors(orientation.shape)
                if colors := get_cell_colors(orientation):
                    anchors = [
                        anchor
                        for anchor in anchors
                        if puzzle.has_matching_colors(
                            (
                                self.cells[encoded.index_by_code[anchor + offset]]
                                for offset in offsets
                            ),
                            colors,
                        )
                    ]
                placement_count += len(anchors)
                placed_cell_count += len(anchors) * len(offsets)
                if placement_count > MAX_PLACEMENTS or placed_cell_count > MAX_PLACED_CELLS:
                    raise LimitError(
                        f"pieces may have at most {MAX_PLACEMENTS:,} placements in the region,"
                        f" with {MAX_PLACED_CELLS:,} cells in all, got at least {placement_count:,}"
                        f" with {placed_cell_count:,} cells"
                    )
                for anchor in anchors:
                    yield make_placement(
                        [encoded.index_by_code[anchor + offset] for offset in offsets],
                        piece_index,
                        colors,
                    )
        for cell in puzzle.region.optional:
            yield (self.cell_indices[cell],), self.gap_index, ()


def make_placement(cells: list[int], piece: int, colors: tuple[str, ...]) -> Placement:
    """Sort `cells`, and `colors` in parallel unless it is empty."""
    if colors:
        colors = tuple(color for _, color in sorted(zip(cells, colors, strict=True)))
    return tuple(sorted(cells)), piece, colors


@lru_cache(maxsize=4)
def get_exact_cover(puzzle: PackingPuzzle, backward: bool, /) -> ExactCoverProblem:
    """Return the cached problem: tasks carry only `puzzle`, and each process builds it once."""
    return ExactCoverProblem(puzzle, backward)


class _EncodedRegion:
    """A region's cells encoded as integers, so that a translation is one addition."""

    # Each coordinate is one digit in this base, which is too large for any piece to cause a carry.
    BASE = 1 << 33

    def __init__(self, region: Region, cell_indices: dict[Cell, int]) -> None:
        self.lattice = region.lattice
        self.index_by_code = {
            self._encode_cell(cell): index for cell, index in cell_indices.items()
        }
        self.codes_by_site: list[list[int]] = [[] for _ in range(self.lattice.sites)]
        for cell in cell_indices:
            self.codes_by_site[self.lattice.get_site(cell)].append(self._encode_cell(cell))

    def has_capacity_for(self, piece: Shape) -> bool:
        return len(piece) <= len(self.index_by_code)

    def find_anchors(self, shape: Shape) -> tuple[list[int], list[int]]:
        """Return the cell offsets of `shape`, and the valid positions of its first cell."""
        cells = shape.cells
        first = self._encode_cell(cells[0])
        offsets = [self._encode_cell(cell) - first for cell in cells]
        anchors = self.codes_by_site[self.lattice.get_site(cells[0])]
        for offset in reversed(offsets[1:]):  # the farthest cell eliminates the most anchors
            anchors = [anchor for anchor in anchors if anchor + offset in self.index_by_code]
        return offsets, anchors

    def _encode_cell(self, cell: Cell) -> int:
        code = 0
        for coordinate in cell:
            code = code * self.BASE + coordinate
        return code


def _find_sorted_components(region: Region) -> list[list[Cell]]:
    """Return the connected components, each sorted to minimize the transfer matrix's boundary."""
    lattice = region.lattice
    sorted_components = []
    for component in find_components(lattice, region.cells + region.optional):
        extents = [max(axis) - min(axis) for axis in zip(*component, strict=True)]
        axes = sorted(range(lattice.dimension), key=lambda axis: -extents[axis])
        sort_keys = {
            cell: [*(cell[axis] for axis in axes), lattice.get_site(cell)] for cell in component
        }
        sorted_components.append(sorted(component, key=sort_keys.__getitem__))
    return sorted_components
