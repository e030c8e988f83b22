"""The steps and moves of the transfer matrix that counts the packings fixed by one symmetry.

Such a packing is a union of orbits of placements, each of which covers a union of orbits of cells.
There is one *step* for each orbit of cells, in the order of their first cells, and a *move* is an
orbit of disjoint placements. Under the identity, these are single cells and placements.

A boundary state records which unprocessed cells are covered, and how many copies are used:

    | ... | guard | copies of a piece | guard | copies of a piece | ... unprocessed cells ... |

Only a window of unprocessed cells can be covered, so cell `i` has bit `i % window`. A piece has a
counter only if its copies are bounded. The counter is biased so that one copy too many carries
into its guard bit, and never spans two words. A move is therefore one addition for each word.

An orbit of secondary items has a bit and a step like an orbit of cells, after the last move that
uses it. The only move of that step is empty, so the step clears the bit whether it is set or not.
"""

import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from polyzoo.groups.permutations import compute_cycles
from polyzoo.packings.cover import ExactCoverProblem, Permutation, make_placement
from polyzoo.packings.request import OrbitProblem

WORD_BITS = 64
NO_ORBITS: frozenset[int] = frozenset()


@dataclass(frozen=True)
class PlacementOrbit:
    """A move of the transfer matrix."""

    cells: list[int]  # the covered orbits of cells, in ascending order
    pieces: list[int]  # the piece of each placement
    secondary_orbits: frozenset[int] = NO_ORBITS


@dataclass(frozen=True)
class CopyCounter:
    """The bit field of a state that counts one piece's copies. The guard bit is above it."""

    shift: int
    min_copies: int
    max_copies: int

    @property
    def width(self) -> int:
        return self.max_copies.bit_length()

    @property
    def bias(self) -> int:
        return (1 << self.width) - 1 - self.max_copies

    def has_min_copies(self, state: int) -> bool:
        return (state >> self.shift) % (1 << self.width) - self.bias >= self.min_copies


class PackingTransferPlan:
    """The layout of a state, and the steps.

    Each entry of `steps` has the bit index of an orbit of cells, and the masks and increments of
    its moves, as `PackingTransferStep` takes them.
    """

    def __init__(self, problem: OrbitProblem, symmetry_index: int) -> None:
        cover, permutation = problem.cover, problem.group[symmetry_index]
        orbit_by_cell = _compute_orbit_indices(permutation)
        moves, step_count = _insert_secondary_steps(
            list(_generate_moves(problem, symmetry_index, orbit_by_cell)), max(orbit_by_cell) + 1
        )
        window = max((move.cells[-1] - move.cells[0] for move in moves), default=0) + 1
        self.counters, bit_count = _allocate_counters(cover, window)
        self.words = -(-bit_count // WORD_BITS)
        counters = self.counters.values()
        self.initial_state = self._pack_state(
            sum(counter.bias << counter.shift for counter in counters)
        )
        self.guards = self._pack_state(
            sum(1 << (counter.shift + counter.width) for counter in counters)
        )
        masks: list[list[bytes]] = [[] for _ in range(step_count)]
        increments: list[list[bytes]] = [[] for _ in masks]
        for move in moves:
            bounded_pieces = [piece for piece in move.pieces if piece in self.counters]
            if all(
                copies <= cover.max_copies[piece]
                for piece, copies in Counter(bounded_pieces).items()
            ):
                cells = sum(1 << (cell % window) for cell in move.cells) if move.pieces else 0
                copy_increment = sum(1 << self.counters[piece].shift for piece in bounded_pieces)
                masks[move.cells[0]].append(self._pack_state(cells))
                increments[move.cells[0]].append(self._pack_state(cells + copy_increment))
        self.steps = [
            (cell % window, b"".join(masks[cell]), b"".join(increments[cell]))
            for cell in range(len(masks))
        ]

    def sum_final_counts(self, states: bytes, counts: bytes, limbs: int) -> int:
        """Return the number of packings, given the states after the last step."""
        pairs = zip(
            _unpack_integers(states, self.words), _unpack_integers(counts, limbs), strict=True
        )
        counters = self.counters.values()
        return sum(
            count
            for state, count in pairs
            if all(counter.has_min_copies(state) for counter in counters)
        )

    def _pack_state(self, state: int) -> bytes:
        return pack_integer(state, self.words)


@lru_cache(maxsize=8)
def get_plan(problem: OrbitProblem, symmetry_index: int, /) -> PackingTransferPlan:
    return PackingTransferPlan(problem, symmetry_index)


def pack_integer(value: int, words: int) -> bytes:
    """Return `value` as `words` 64-bit limbs in native byte order, least significant first."""
    lowest_first = struct.unpack(f"<{words}Q", value.to_bytes(8 * words, "little"))
    return struct.pack(f"={words}Q", *lowest_first)


def _unpack_integers(data: bytes, words: int) -> Iterator[int]:
    for limbs in struct.iter_unpack(f"={words}Q", data):
        yield sum(limb << (WORD_BITS * i) for i, limb in enumerate(limbs))


def _allocate_counters(
    cover: ExactCoverProblem, first_bit: int
) -> tuple[dict[int, CopyCounter], int]:
    """Return the counter of each bounded piece, and the total number of bits in a state."""
    counters, bit = {}, first_bit
    for piece in cover.bounded_pieces:
        length = cover.max_copies[piece].bit_length() + 1
        if bit % WORD_BITS + length > WORD_BITS:
            bit += -bit % WORD_BITS
        counters[piece] = CopyCounter(bit, cover.min_copies[piece], cover.max_copies[piece])
        bit += length
    return counters, bit


def _compute_orbit_indices(permutation: Permutation) -> list[int]:
    """Return the orbit index of each cell. Orbits are ordered by their first cells."""
    indices = [0] * len(permutation)
    for index, cycle in enumerate(compute_cycles(permutation)):
        for cell in cycle:
            indices[cell] = index
    return indices


def _generate_moves(
    problem: OrbitProblem, symmetry_index: int, orbit_by_cell: list[int]
) -> Iterator[PlacementOrbit]:
    """Yield each valid orbit of placements once, from its minimum placement."""
    cover, permutation = problem.cover, problem.group[symmetry_index]
    piece_images = problem.compute_piece_images(symmetry_index)
    index_by_item = {item: index for index, item in enumerate(cover.secondary_items)}
    item_images = tuple(
        index_by_item[frozenset(permutation[cell] for cell in item)] for item in index_by_item
    )
    item_orbits = _compute_orbit_indices(item_images)
    orbit_sizes = Counter(item_orbits)
    for (cells, piece, colors), items in zip(
        cover.placements, cover.secondary_indices, strict=True
    ):
        pieces, covered, image, image_colors = [piece], set(cells), cells, colors
        while True:
            image, _, image_colors = make_placement(
                [permutation[cell] for cell in image], piece, image_colors
            )
            if image <= cells or not covered.isdisjoint(image):
                break
            covered.update(image)
            pieces.append(piece_images[pieces[-1]])
        if image != cells or image_colors != colors:
            continue
        orbits = frozenset(item_orbits[item] for item in items) if items else NO_ORBITS
        # The placements use all items of these orbits, so equality means that none is used twice.
        if not items or len(pieces) * len(items) == sum(orbit_sizes[orbit] for orbit in orbits):
            yield PlacementOrbit(sorted({orbit_by_cell[cell] for cell in cells}), pieces, orbits)


def _insert_secondary_steps(
    moves: list[PlacementOrbit], cell_count: int
) -> tuple[list[PlacementOrbit], int]:
    """Index the cells and secondary items together. Return the moves and the step count."""
    last_use: dict[int, int] = {}
    for move in moves:
        for orbit in move.secondary_orbits:
            last_use[orbit] = max(last_use.get(orbit, 0), move.cells[0])
    if not last_use:
        return moves, cell_count
    # The key of a step is (cell, -1), or (preceding cell, orbit) for a secondary orbit.
    steps = [(cell, -1) for cell in range(cell_count)]
    steps += [(cell, orbit) for orbit, cell in last_use.items()]
    indices = {step: index for index, step in enumerate(sorted(steps))}
    reindexed = [
        PlacementOrbit([indices[cell, orbit]], pieces=[]) for orbit, cell in last_use.items()
    ]
    for move in moves:
        covered = [indices[cell, -1] for cell in move.cells]
        covered += [indices[last_use[orbit], orbit] for orbit in move.secondary_orbits]
        reindexed.append(PlacementOrbit(sorted(covered), move.pieces))
    return reindexed, len(steps)
