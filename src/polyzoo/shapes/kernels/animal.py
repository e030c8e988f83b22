# cython: infer_types=True
"""A shape on a patch (a lattice animal), and the two comparisons that order its orientations.

The canonical orientation is the image with the greatest *profile* and, among those, the least
*path*. docs/reference/keys.md defines both. Neither comparison transforms a cell. A symmetry only
permutes the directions, so the profile of an image is a permutation of the shape's profile. The
path of an image results from traversing the shape itself, visiting each cell's neighbors in the
order of their images.

Comparing two profiles costs O(directions), and tracing a path costs one pass over the cells.
"""

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t
from cython.cimports.polyzoo.lattices.kernels.native_lattice import NativeLattice
from cython.cimports.polyzoo.lattices.kernels.patch import Node, Patch
from cython.cimports.polyzoo.native.machine import int128_t


class Animal(Patch):
    """Holds up to `capacity` cells. The code that fills a cell must also expand it."""

    def __init__(self, native: NativeLattice, site: cython.int, capacity: cython.size_t) -> None:
        Patch.__init__(self, native, site)
        max_positions = native.sites + capacity * native.degree + 1  # the longest traversal
        self.cells = cast(pointer[pointer[Node]], self.allocate(capacity, sizeof(cython.p_void)))
        self.path = cast(cython.p_int, self.allocate(capacity, sizeof(cython.int)))
        self.image_path = cast(cython.p_int, self.allocate(capacity, sizeof(cython.int)))
        self.untried = cast(
            pointer[pointer[Node]], self.allocate(max_positions, sizeof(cython.p_void))
        )
        self.image_untried = cast(
            pointer[pointer[Node]], self.allocate(max_positions, sizeof(cython.p_void))
        )
        self.ranks = cast(pointer[int128_t], self.allocate(max_positions, sizeof(int128_t)))
        self.extents = cast(pointer[int64_t], self.allocate(native.directions, sizeof(int64_t)))
        self.depths = cast(pointer[int64_t], self.allocate(native.directions, sizeof(int64_t)))
        self.untried[site] = self.root

    def compute_profile(self, direction: cython.int) -> cython.void:
        """Compute the extent and the depth in `direction` and in its opposite."""
        directions = cython.declare(
            cython.int[2], [direction, self.native.directions - 1 - direction]
        )
        extent: int64_t = 0
        for signed_direction in directions:
            max_height = height_sum = self.native.compute_height(
                signed_direction, cython.address(self.cells[0].point)
            )
            for i in range(1, self.size):
                height = self.native.compute_height(
                    signed_direction, cython.address(self.cells[i].point)
                )
                max_height = max(max_height, height)
                height_sum += height
            self.depths[signed_direction] = self.size * max_height - height_sum
            extent += max_height
        for signed_direction in directions:
            self.extents[signed_direction] = extent

    def compare_profiles(self, symmetry: cython.int, other: cython.int) -> cython.int:
        """Compare the profiles of two images: 1 if the first is greater, -1 if less, else 0."""
        direction_count = self.native.directions
        for direction in range(direction_count):
            source = self.native.sources[symmetry * direction_count + direction]
            other_source = self.native.sources[other * direction_count + direction]
            if self.extents[source] != self.extents[other_source]:
                return 1 if self.extents[source] > self.extents[other_source] else -1
            if self.depths[source] != self.depths[other_source]:
                return 1 if self.depths[source] > self.depths[other_source] else -1
        return 0

    def trace_path(self, symmetry: cython.int, reference_path: pointer[cython.int]) -> cython.int:
        """Store the path of the image under `symmetry` in `image_path`.

        If `reference_path` is not null, stop at the first difference, and return 1 if the image's
        path is less or -1 if it is greater. Otherwise return 0.
        """
        sites, degree = self.native.sites, self.native.degree
        root = self._find_image_root(symmetry)
        self.visits += 1
        end: cython.int = self.native.images[symmetry * sites + root.point.site]
        position: cython.int = end  # a root's position is its site index
        self.image_untried[end], self.ranks[end], root.visit = root, 0, self.visits
        path_length: cython.int = 0
        while position <= end:
            cell = self.image_untried[position]
            if cell.filled:
                if reference_path and position != reference_path[path_length]:
                    return 1 if position < reference_path[path_length] else -1
                self.image_path[path_length] = position
                path_length += 1
                row = symmetry * sites + cell.point.site
                image_site = self.native.images[row]
                for k in range(cell.degree):
                    # This neighbor's image is the k-th neighbor of the cell's image.
                    neighbor = cell.neighbors[self.native.neighbor_preimages[row * degree + k]]
                    rank: int128_t = self.native.rank_deltas[image_site * degree + k]
                    rank += self.ranks[position]
                    # Branchless append: `end` advances only for an unvisited cell after the root.
                    self.image_untried[end + 1], self.ranks[end + 1] = neighbor, rank
                    end += (neighbor.visit != self.visits) & (rank > 0)
                    neighbor.visit = self.visits
            position += 1
        return 0

    def _find_image_root(self, symmetry: cython.int) -> pointer[Node]:
        """Return the cell whose image under `symmetry` is the least."""
        dimension, sites = self.native.dimension, self.native.sites
        weights, lifts = self.native.rank_weights + symmetry * dimension, self.native.rank_shifts
        min_cell = self.cells[0]
        min_rank: int128_t = cast(int128_t, 1) << 126  # above every rank
        for i in range(self.size):
            cell = self.cells[i]
            rank: int128_t = lifts[symmetry * sites + cell.point.site]
            for axis in range(dimension):
                rank += weights[axis] * cell.point.offset[axis]
            min_cell = cell if rank < min_rank else min_cell
            min_rank = rank if rank < min_rank else min_rank
        return min_cell
