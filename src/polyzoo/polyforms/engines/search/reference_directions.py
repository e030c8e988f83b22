"""The comparisons that decide for most shapes whether they are in canonical orientation.

A shape has a profile in each direction, and a symmetry permutes the profiles. The canonical
orientation has the lexicographically greatest list of profiles (docs/reference/keys.md). So its
profile in direction 0 is at least that in every direction of the orbit of direction 0. Within the
stabilizer of direction 0, the same holds for direction 1, and so on down the stabilizer chain.

This assigns each direction at most one *reference direction*: an earlier direction whose profile it
must not exceed. For free polyominoes:

    direction    0: +y    1: +x    2: -x    3: -y
    reference    none     0        1        0

If some profile exceeds its reference, the shape is not canonical. If all are strictly less, it is
canonical and asymmetric. Complete images are compared only after a tie.
"""

from collections.abc import Sequence

from polyzoo.lattices import Lattice
from polyzoo.linalg import dot_product, transpose_matrix

# (weights, site_ranks): a cell's rank is dot(weights, offset) + site_ranks[site].
type RankCoefficients = tuple[list[int], list[int]]


class ReferenceDirections:
    """The references for the lanes of a height vector, which hold the `lane_directions`.

    Attributes:
        reference_lanes: The reference lane of each lane, or the lane itself if it has none.
        candidate_symmetries: Each non-identity symmetry, with a mask of the lanes that must tie
            with their references for its image to be greater than or equal to the shape.
    """

    def __init__(self, lattice: Lattice, kind: str) -> None:
        sources = {
            symmetry: lattice.heights.sources[symmetry]
            for symmetry in lattice.get_symmetry_indices(kind)
        }
        self._lattice, self._sources = lattice, sources
        self._lane_directions: list[int] = lattice.native.lane_directions
        self._references: dict[int, int] = {}  # by direction
        stabilizer = list(sources.values())  # of all the directions so far
        for direction in range(lattice.native.directions):
            if direction in self._lane_directions:
                orbit = {permutation[direction] for permutation in stabilizer} - {direction}
                self._references |= dict.fromkeys(orbit, direction)
            stabilizer = [
                permutation for permutation in stabilizer if permutation[direction] == direction
            ]
        self.reference_lanes = [
            self._get_lane(self._references.get(direction, direction))
            for direction in self._lane_directions
        ]
        self.candidate_symmetries = [
            (symmetry, self._compute_tie_mask(permutation))
            for symmetry, permutation in sources.items()
            if symmetry != 0
        ]

    def get_source_lanes(self, symmetry: int) -> list[int]:
        """Return the lanes that hold the profiles of the image, last direction first.

        Requires all directions to be in lanes. Unused lanes repeat the last direction.
        """
        lanes = [self._get_lane(source) for source in reversed(self._sources[symmetry])]
        return lanes[:1] * (len(self._lane_directions) - len(lanes)) + lanes

    def compute_rank_coefficients(
        self, max_size: int, free_bits: int
    ) -> dict[int, RankCoefficients] | None:
        """Return, by symmetry, the coefficients that rank cells by their images as 64-bit integers.

        Ranks are multiples of 2**`free_bits`. Returns None if they could overflow.
        """
        lattice = self._lattice
        max_offset = max_size * lattice.native.reach  # in a shape or its image
        axis_strides = [
            lattice.sites * (max_offset + 1) ** power << free_bits
            for power in reversed(range(lattice.dimension))
        ]
        ranks = {}
        for symmetry in self._sources:
            isometry = lattice.symmetries[symmetry]
            weights = [
                dot_product(axis_strides, column) for column in transpose_matrix(isometry.matrix)
            ]
            site_ranks = [
                dot_product(axis_strides, shift) + (site << free_bits)
                for shift, site in zip(isometry.shifts, isometry.sites, strict=True)
            ]
            if max_offset * sum(map(abs, weights)) + max(map(abs, site_ranks)) >= 1 << 62:
                return None
            ranks[symmetry] = weights, site_ranks
        return ranks

    def _get_lane(self, direction: int) -> int:
        return self._lane_directions.index(direction)

    def _compute_tie_mask(self, sources: Sequence[int]) -> int:
        """Return the lanes that must tie for the image under `sources` not to be less.

        An image first differs from the shape in the first direction that its symmetry moves. There
        it has the shape's profile of another direction, from which a chain of references leads
        back. Profiles never decrease along that chain, so the image is less unless they all tie.
        """
        moved, source = next((i, source) for i, source in enumerate(sources) if source != i)
        lanes = 0
        if moved in self._lane_directions and source in self._lane_directions:
            while source != moved:
                lanes |= 1 << self._get_lane(source)
                source = self._references[source]
        return lanes
