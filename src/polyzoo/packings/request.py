"""A request to count packings, and its reduction to orbit counting problems.

Rotations always map packings to packings. Mirrors need not: a piece's mirror image may be absent,
or have other bounds on its copies. With S the packings, T those whose mirror images are packings
too, H the region's rotation group and G its full symmetry group,

    free = |S/H| - |T/H| + |T/G|,    one-sided = |S/H|,    fixed = |S|.

T is the set of packings of another puzzle, on which all of G acts. An engine therefore only
counts the orbits of a puzzle's packings under a group that acts on them.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, cast, override

from polyzoo.counting.engines import CountRequest
from polyzoo.counting.tables import TableSchema
from polyzoo.counting.terms import Coefficients
from polyzoo.packings.cover import ExactCoverProblem, Permutation, get_exact_cover
from polyzoo.packings.feasibility import explain_infeasibility
from polyzoo.packings.puzzle import PackingPuzzle
from polyzoo.regions.piece import get_cell_colors


@dataclass(frozen=True)
class OrbitProblem:
    """A puzzle under its region's rotation group, or with `mirrors` its full symmetry group."""

    puzzle: PackingPuzzle
    mirrors: bool
    is_correction: bool = False  # whether it supplies the terms in T
    backward: bool = False  # whether the cell order is reversed, for a verification run

    @property
    def cover(self) -> ExactCoverProblem:
        return get_exact_cover(self.puzzle, self.backward)

    @property
    def group(self) -> list[Permutation]:
        """The cell permutations: the identity, the other rotations, and then the mirrors."""
        cover = self.cover
        return cover.rotations + cover.mirrors if self.mirrors else cover.rotations

    def compute_piece_images(self, symmetry_index: int) -> list[int]:
        """Return the image of each piece and of the gap under `group[symmetry_index]`."""
        cover = self.cover
        if symmetry_index < len(cover.rotations):
            return list(range(len(cover.piece_sizes)))
        # The group contains mirrors only if the mirror image of every piece is a piece.
        return [*cast(list[int], self.puzzle.mirror_indices), cover.gap_index]

    @property
    def name(self) -> str:
        """The part of a task's name that identifies this problem. Checkpoints store it."""
        packings = "mirrorable" if self.is_correction else "all"
        return f"{packings} {'backward' if self.backward else 'forward'}"

    def compute_coefficients(
        self,
        kinds: tuple[str, ...],
        orbit_count: Fraction,
        rotation_orbit_count: Fraction,
        packing_count: int,
    ) -> Coefficients:
        """Return the contribution to each of `kinds`, given the numbers of orbits and packings."""
        contributions = {
            "free": orbit_count,
            "one-sided": rotation_orbit_count,
            "fixed": Fraction(packing_count),
        }
        if self.is_correction:
            contributions = {"free": orbit_count - rotation_orbit_count}
        return {(kind, ()): contributions[kind] for kind in kinds if contributions.get(kind)}


@dataclass(frozen=True)
class PackingCountRequest(CountRequest):
    puzzle: PackingPuzzle
    kinds: tuple[str, ...]

    @property
    @override
    def table_schema(self) -> TableSchema:
        return TableSchema(self.kinds)

    @cached_property
    def problems(self) -> list[OrbitProblem]:
        """The problems to solve. Empty if a feasibility check proves that there is no packing."""
        puzzle, cover = self.puzzle, get_exact_cover(self.puzzle, False)
        if explain_infeasibility(cover):
            return []
        mirrorable = puzzle.mirrorable_puzzle if cover.mirrors else None
        if mirrorable == puzzle:
            return [OrbitProblem(puzzle, mirrors=True)]
        problems = [OrbitProblem(puzzle, mirrors=False)]
        if (
            mirrorable
            and "free" in self.kinds
            and not explain_infeasibility(get_exact_cover(mirrorable, False))
        ):
            problems.append(OrbitProblem(mirrorable, mirrors=True, is_correction=True))
        return problems

    @override
    def get_identity(self) -> dict[str, Any]:
        puzzle, region = self.puzzle, self.puzzle.region
        pieces = zip(puzzle.pieces, puzzle.copies, strict=True)
        # An inactive constraint has no key, so it does not invalidate a checkpoint.
        constraints = {
            "colors": region.colors or None,
            "color_pairs": None if puzzle.color_pairs is None else sorted(puzzle.color_pairs),
            "max_gaps": puzzle.max_gaps,
            "crossings": False if get_exact_cover(puzzle, False).secondary_items else None,
        }
        return {
            "lattice": region.lattice.name,
            "region": region.cells,
            "optional": region.optional,
            "pieces": [
                [piece.shape.key, *copies, *get_cell_colors(piece)] for piece, copies in pieces
            ],
            "flip": puzzle.flip,
        } | {name: value for name, value in constraints.items() if value is not None}
