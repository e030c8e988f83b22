# cython: infer_types=True
"""The indexed cells of a mutable shape on an unbounded lattice.

A chained hash table maps positions to cells, and each cell has links to its neighbors.
"""

from collections.abc import Sequence
from typing import Any

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.polyforms.sampling.kernels.cells import MAX_AXES, NO_CELL, Position
from cython.cimports.polyzoo.polyforms.sampling.kernels.rng import generate_word

# Most lookups are for empty positions, and are fastest when the bucket is empty.
BUCKETS_PER_CELL = 16


class CellTable(Arena):
    def __init__(self, lattice: Any, size: int, kind: str) -> None:
        bonds, symmetries = lattice.pattern.bonds, lattice.symmetries
        self.size, self.dimension, self.sites = size, lattice.dimension, lattice.sites
        self.degree, self.order = max(map(len, bonds)), len(symmetries)
        state: uint64_t = 0
        for axis in range(MAX_AXES + 1):
            self.multipliers[axis] = generate_word(address(state))

        self.degrees = self.allocate_int_array(map(len, bonds))
        self.steps = cast(
            pointer[Position], self.allocate(self.sites * self.degree, sizeof(Position))
        )
        self.reverse_bonds = self.allocate_int_array([0] * (self.sites * self.degree))
        for site in range(self.sites):
            for bond, (offset, other) in enumerate(bonds[site]):
                step_index: cython.int = site * self.degree + bond
                for axis in range(self.dimension):
                    self.steps[step_index].offset[axis] = offset[axis]
                self.steps[step_index].site = other
                self.update_hash(self.steps + step_index)
                self.steps[step_index].hash -= site * self.multipliers[MAX_AXES]
                self.reverse_bonds[step_index] = bonds[other].index(
                    (tuple([-x for x in offset]), site)
                )
        self.matrices = self.allocate_int_array(
            [x for symmetry in symmetries for row in symmetry.matrix for x in row]
        )
        self.shifts = self.allocate_int_array(
            [x for symmetry in symmetries for row in symmetry.shifts for x in row]
        )
        self.images = self.allocate_int_array(
            [image for symmetry in symmetries for image in symmetry.sites]
        )
        kind_symmetries = lattice.get_symmetry_indices(kind)
        self.kind_symmetries = self.allocate_int_array(kind_symmetries)
        self.kind_symmetry_count = len(kind_symmetries)

        bits = (BUCKETS_PER_CELL * size).bit_length()
        self.bucket_shift = 64 - bits
        self.buckets = self.allocate_int_array([NO_CELL] * (1 << bits))
        self.next_in_bucket = self.allocate_int_array([NO_CELL] * size)
        self.links = self.allocate_int_array([NO_CELL] * (size * self.degree))
        self.positions = cast(pointer[Position], self.allocate(size, sizeof(Position)))
        self.site_counts = self.allocate_int_array([0] * self.sites)

    def load_cells(self, cells: Sequence[tuple[int, ...]]) -> None:
        """Replace the shape with `cells`."""
        for cell in range(self.size):
            self.buckets[self.positions[cell].hash >> self.bucket_shift] = NO_CELL
        position = cython.declare(Position)
        for cell in range(self.size):
            for axis in range(self.dimension):
                position.offset[axis] = cells[cell][axis]
            position.site = cells[cell][self.dimension] if self.sites > 1 else 0
            self.update_hash(address(position))
            self.insert_cell(cell, address(position))

    def compute_stabilizer_order(self, cells: Sequence[tuple[int, ...]]) -> int:
        self.load_cells(cells)
        return self.count_symmetries()

    def get_coordinates(self) -> list[tuple[int, ...]]:
        """Return the coordinates of the cells, translated so that the first has offset 0."""
        columns = [
            [
                self.positions[i].offset[axis] - self.positions[0].offset[axis]
                for i in range(self.size)
            ]
            for axis in range(self.dimension)
        ]
        if self.sites > 1:
            columns.append([self.positions[i].site for i in range(self.size)])
        return list(zip(*columns, strict=True))

    def update_hash(self, position: pointer[Position]) -> cython.void:
        position.hash = position.site * self.multipliers[MAX_AXES]
        for axis in range(self.dimension):
            position.hash += cast(uint64_t, position.offset[axis]) * self.multipliers[axis]

    def follow_bond(
        self, start: pointer[Position], bond: cython.int, end: pointer[Position]
    ) -> cython.void:
        """Set `end` to the position at the other end of `bond`."""
        step = self.steps + start.site * self.degree + bond
        for axis in range(self.dimension):
            end.offset[axis] = start.offset[axis] + step.offset[axis]
        end.site, end.hash = step.site, start.hash + step.hash

    def transform_position(
        self,
        symmetry: cython.int,
        position: pointer[Position],
        shift: pointer[int64_t],
        image: pointer[Position],
    ) -> cython.void:
        """Set `image` to the image of `position` under `symmetry` followed by `shift`."""
        dimension = self.dimension
        matrix = self.matrices + symmetry * dimension * dimension
        site_shift = self.shifts + (symmetry * self.sites + position.site) * dimension
        for row in range(dimension):
            total: int64_t = site_shift[row] + shift[row]
            for column in range(dimension):
                total += matrix[row * dimension + column] * position.offset[column]
            image.offset[row] = total
        image.site = self.images[symmetry * self.sites + position.site]
        self.update_hash(image)

    def find_cell(self, position: pointer[Position]) -> cython.int:
        """Return the cell at `position`, or NO_CELL."""
        cell = self.buckets[position.hash >> self.bucket_shift]
        while cell != NO_CELL:
            is_equal: cython.bint = self.positions[cell].site == position.site
            for axis in range(self.dimension):
                is_equal &= self.positions[cell].offset[axis] == position.offset[axis]
            if is_equal:
                return cell
            cell = self.next_in_bucket[cell]
        return NO_CELL

    def find_neighbor(self, position: pointer[Position], bond: cython.int) -> cython.int:
        """Return the cell at the other end of `bond`, or NO_CELL."""
        end_hash: uint64_t = position.hash + self.steps[position.site * self.degree + bond].hash
        if self.buckets[end_hash >> self.bucket_shift] == NO_CELL:
            return NO_CELL
        end = cython.declare(Position)
        self.follow_bond(position, bond, address(end))
        return self.find_cell(address(end))

    def insert_cell(self, cell: cython.int, position: pointer[Position]) -> cython.void:
        """Insert a removed `cell` at an empty `position`."""
        self.positions[cell] = position[0]
        bucket = self.buckets + (position.hash >> self.bucket_shift)
        self.next_in_bucket[cell] = bucket[0]
        bucket[0] = cell
        for bond in range(self.degree):
            other: cython.int = NO_CELL
            if bond < self.degrees[position.site]:
                other = self.find_neighbor(position, bond)
            self.links[cell * self.degree + bond] = other
            if other != NO_CELL:
                reverse_bond = self.reverse_bonds[position.site * self.degree + bond]
                self.links[other * self.degree + reverse_bond] = cell

    def remove_cell(self, cell: cython.int) -> cython.void:
        """Remove `cell` from the table, but keep its own position and links."""
        position = self.positions + cell
        entry = self.buckets + (position.hash >> self.bucket_shift)
        while entry[0] != cell:
            entry = self.next_in_bucket + entry[0]
        entry[0] = self.next_in_bucket[cell]
        for bond in range(self.degrees[position.site]):
            other = self.links[cell * self.degree + bond]
            if other != NO_CELL:
                reverse_bond = self.reverse_bonds[position.site * self.degree + bond]
                self.links[other * self.degree + reverse_bond] = NO_CELL

    def move_all_cells(self, positions: pointer[Position]) -> cython.void:
        for cell in range(self.size):
            self.remove_cell(cell)
        for cell in range(self.size):
            self.insert_cell(cell, positions + cell)

    def count_symmetries(self) -> cython.int:
        """Return how many of the kind's symmetries map the shape to a translate of itself."""
        sums = cython.declare(int64_t[MAX_AXES])
        for axis in range(self.dimension):
            sums[axis] = 0
        for site in range(self.sites):
            self.site_counts[site] = 0
        for cell in range(self.size):
            self.site_counts[self.positions[cell].site] += 1
            for axis in range(self.dimension):
                sums[axis] += self.positions[cell].offset[axis]
        count: cython.int = 0
        for i in range(self.kind_symmetry_count):
            if self._is_fixed_by(self.kind_symmetries[i], sums):
                count += 1
        return count

    def _is_fixed_by(self, symmetry: cython.int, sums: pointer[int64_t]) -> cython.bint:
        """Test `symmetry` with the only possible translation, which restores the offset `sums`."""
        dimension = self.dimension
        shift = cython.declare(int64_t[MAX_AXES])
        for row in range(dimension):
            difference: int64_t = sums[row]
            matrix_row = self.matrices + (symmetry * dimension + row) * dimension
            for column in range(dimension):
                difference -= matrix_row[column] * sums[column]
            for site in range(self.sites):
                site_shift: int64_t = self.shifts[(symmetry * self.sites + site) * dimension + row]
                difference -= site_shift * self.site_counts[site]
            if difference % self.size:
                return False
            shift[row] = difference // self.size
        image = cython.declare(Position)
        for cell in range(self.size):
            self.transform_position(symmetry, self.positions + cell, shift, address(image))
            if self.find_cell(address(image)) == NO_CELL:
                return False
        return True
