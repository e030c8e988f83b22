"""A supercell of a crystal, and the action of the space group on its positions.

Positions are numbered by their origin in the file: all copies of the first position, then all
copies of the second, and so on. The symmetries of a supercell are the operations of the crystal
whose rotation preserves the superlattice.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import override

import numpy as np

from polyzoo.errors import InputError, LimitError
from polyzoo.linalg import compute_determinant, compute_lower_hermite_form
from polyzoo.sites.crystals import cells, matrices, periodicity
from polyzoo.sites.crystals.cells import Floats, Integers
from polyzoo.sites.crystals.crystal import Crystal
from polyzoo.sites.crystals.matrices import Matrix
from polyzoo.sites.crystals.symmetry import SpaceGroup

MAX_POSITIONS = 100_000


@dataclass(frozen=True, eq=False)
class Supercell:
    """The rows of `matrix` are the supercell's vectors. With `compact`, `cell` is reduced."""

    crystal: Crystal
    space_group: SpaceGroup
    matrix: Matrix
    compact: bool = False

    def __post_init__(self) -> None:
        periodic = self.crystal.periodic
        if not periodicity.is_within_periodic_axes(self.matrix, periodic):
            raise InputError(
                f"the supercell {self} extends across a vacuum: the periodic vectors are"
                f" {periodicity.format_pbc(periodic)}; to repeat along all three, give --pbc abc"
                ' (in Python, pbc="abc")'
            )
        if self.size > MAX_POSITIONS:
            raise LimitError(
                f"a supercell may have at most {MAX_POSITIONS:,} positions, got {self.size:,}"
            )

    @override
    def __str__(self) -> str:
        return matrices.format_matrix(self.matrix)

    @cached_property
    def copies(self) -> int:
        """The number of the file's cells in the supercell."""
        return abs(compute_determinant(self.matrix))

    @property
    def size(self) -> int:
        """The number of positions."""
        return self.copies * len(self.crystal.positions)

    @cached_property
    def cell(self) -> Floats:
        cell: Floats = np.array(self.matrix) @ self.crystal.cell
        return periodicity.reduce_cell(cell, self.crystal.periodic) if self.compact else cell

    @cached_property
    def positions(self) -> Floats:
        """The fractional coordinates in `cell`."""
        in_file_cells = (self.crystal.positions[:, None] + self._cell_offsets).reshape(-1, 3)
        positions = in_file_cells @ self.crystal.cell @ np.linalg.inv(self.cell)
        return cells.wrap_positions(positions, self.crystal.periodic)

    def get_origin(self, position: int) -> int:
        """Return the position of the file that `position` is a copy of."""
        return position // self.copies

    def list_copies(self, origins: list[int]) -> list[int]:
        """Return the positions that are copies of the file's positions `origins`."""
        return [origin * self.copies + copy for origin in origins for copy in range(self.copies)]

    def compute_translation(self, copy: int) -> Integers:
        """Return the permutation of the positions that translates `copy` to copy 0."""
        images = matrices.compute_coset_indices(
            self._form, self._cell_offsets - self._cell_offsets[copy]
        )
        return (np.arange(0, self.size, self.copies)[:, None] + images).ravel()

    def compute_copy_permutations(self) -> Integers:
        """Return the permutation of the copies for each translation of the file's lattice.

        The identity is first.
        """
        return matrices.compute_coset_indices(
            self._form, self._cell_offsets + self._cell_offsets[:, None]
        )

    def compute_generators(self, mirrors: bool) -> Integers:
        """Return permutations of the positions that generate the supercell's group."""
        group, operations = self.space_group, self._select_operations(mirrors)
        basis, offsets = self._primitive_coordinates
        rotated = offsets @ group.rotations[operations] + group.shifts[operations][:, basis]
        rotations = self._look_up_positions(group.images[operations][:, basis], rotated)
        return np.concatenate([self._compute_translations(np.eye(3, dtype=np.int64)), rotations])

    def compute_stabilizer_generators(self, origins: list[int], mirrors: bool) -> Integers:
        """Return generators of the setwise stabilizer of the copies of `origins`.

        It can be a proper subgroup, since a label need not be on all equivalent positions.
        """
        generators, is_selected = self.compute_generators(mirrors), np.zeros(self.size, bool)
        is_selected[self.list_copies(origins)] = True
        if (is_selected[generators] == is_selected).all():
            return generators
        # Each symmetry is an operation followed by a translation. The vectors of the file's cell
        # stabilize the set, so only the primitive translations within that cell need to be tested.
        group, operations = self.space_group, generators[3:]
        inner_vectors = matrices.list_coset_vectors(
            compute_lower_hermite_form(group.file_cell.tolist())
        )
        result = list(self._compute_translations(group.file_cell))
        for translation in self._compute_translations(inner_vectors):
            products = translation[operations]
            result.extend(products[(is_selected[products] == is_selected).all(axis=1)])
        return np.array(result)

    def count_operations(self, mirrors: bool) -> int:
        """Return the number of symmetry operations. Several may induce the same permutation."""
        return (
            len(self._select_operations(mirrors))
            * self.size
            // int(self.space_group.images.shape[1])
        )

    def _select_operations(self, mirrors: bool) -> Integers:
        """Return the indices of the space group's operations that preserve the superlattice."""
        rotations = self.space_group.rotations
        rotated = np.array(self._primitive_form) @ rotations
        is_preserved = (matrices.compute_coset_indices(self._primitive_form, rotated) == 0).all(
            axis=1
        )
        return np.flatnonzero(
            is_preserved if mirrors else is_preserved & (np.linalg.det(rotations) > 0)
        )

    def _compute_translations(self, vectors: Integers) -> Integers:
        """Return a permutation of the positions for each of the primitive lattice's `vectors`."""
        basis, offsets = self._primitive_coordinates
        return self._look_up_positions(basis, offsets + vectors[:, None])

    def _look_up_positions(self, basis: Integers, offsets: Integers) -> Integers:
        return self._position_by_key[self._compute_keys(basis, offsets)]

    def _compute_keys(self, basis: Integers, offsets: Integers) -> Integers:
        """Return an integer < `size` for each position, invariant under the superlattice."""
        cosets = matrices.compute_coset_indices(self._primitive_form, offsets)
        keys: Integers = cosets * self.space_group.images.shape[1] + basis
        return keys

    @cached_property
    def _position_by_key(self) -> Integers:
        return np.argsort(self._compute_keys(*self._primitive_coordinates))

    @cached_property
    def _primitive_coordinates(self) -> tuple[Integers, Integers]:
        """The basis index and the offset of each position, as `SpaceGroup` defines them."""
        group = self.space_group
        offsets = group.offsets[:, None] + self._cell_offsets @ group.file_cell
        return np.repeat(group.basis, self.copies), offsets.reshape(-1, 3)

    @cached_property
    def _form(self) -> Matrix:
        return compute_lower_hermite_form(self.matrix)

    @cached_property
    def _primitive_form(self) -> Matrix:
        return compute_lower_hermite_form(
            (np.array(self.matrix) @ self.space_group.file_cell).tolist()
        )

    @cached_property
    def _cell_offsets(self) -> Integers:
        """The offset of each copy of the file's cell."""
        return matrices.list_coset_vectors(self._form)
