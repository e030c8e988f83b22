"""The family of packings of a region: one representative of each equivalence class."""

# `inspect.signature` would otherwise evaluate the names that only type checkers import.
from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING, Any, override

from polyzoo.classes import KINDS
from polyzoo.counting.driver import CountDriver
from polyzoo.counting.engines import Engine
from polyzoo.counting.family import Family
from polyzoo.counting.tables import CountTable
from polyzoo.errors import InputError, format_value, make_unknown_name_error, validate_int
from polyzoo.execution import Runner
from polyzoo.execution.parts import PartLike
from polyzoo.execution.runner import PreviewRunner
from polyzoo.files import FilePath
from polyzoo.lattices import Lattice, LatticeLike
from polyzoo.packings.cover import get_exact_cover
from polyzoo.packings.engines.catalog import ENGINES
from polyzoo.packings.feasibility import explain_infeasibility
from polyzoo.packings.listing import enumerate_packings
from polyzoo.packings.membership import is_solution
from polyzoo.packings.request import PackingCountRequest
from polyzoo.packings.validation import PiecesLike, RegionLike, build_puzzle
from polyzoo.regions import CopiesLike, Packing, Region
from polyzoo.shapes import Shape

if TYPE_CHECKING:
    from concurrent.futures import Executor

MAX_PREVIEW_REGION_CELLS = 500  # in a notebook; setting up a larger search is slow


class Packings(Family[Packing]):
    """The family of packings of `pieces` into `region`, up to the region's symmetry.

    Construction computes nothing. Each member is a `Packing`. `sample` enumerates all members in
    order to draw from them. See docs/guide/packings.md.

    Args:
        region: A `Region`, a `Shape`, a string such as `"6x10"`, `"hexagon:3"` or a picture, the
            side lengths of a box such as `(6, 10)`, or a path.
        pieces: A `Shape`, a `Piece`, a string, the name of a set or a path; an iterable of those;
            or a dictionary that maps each to its copies. A BurrTools problem supplies its own.
        kind: The equivalence of packings: `"free"`, `"one-sided"` or `"fixed"`.
        copies: The number of copies of each piece that does not state its own: an integer, a
            `range`, a pair `(minimum, maximum)` whose maximum may be `None`, or a string such as
            `"0..3"`, `"1.."` or `"any"`.
        flip: Whether a piece may be used as its mirror image. The default is true in the plane and
            false in space.
        gaps: Whether every cell of the region is optional.
        lattice: The lattice of strings and files that do not specify one.
        problem: The number of a problem in a BurrTools file, starting at 1.
        color_pairs: The pairs (piece color, region color) that match. The default is the pairs of a
            BurrTools problem, or else equal colors. An uncolored cell matches every color.
        max_gaps: The maximum number of optional cells that stay empty.
        crossings: Whether sticks of different pieces may cross.
        default_pieces: The pieces to use if `pieces` is `None` and `region` supplies none.

    Raises:
        InputError: An argument is invalid, or a file cannot be read.
        LimitError: The region has too many cells, or there are too many pieces.

    Examples:
        >>> pz.Packings("3x3x3", "soma").count()
        240
        >>> print(next(iter(pz.Packings("3x2", {"##/#.": 2}))))
        ABB
        AAB
    """

    def __init__(
        self,
        region: RegionLike,
        pieces: PiecesLike | None = None,
        kind: str = "free",
        *,
        copies: CopiesLike = 1,
        flip: bool | None = None,
        gaps: bool = False,
        lattice: LatticeLike | None = None,
        problem: int | None = None,
        color_pairs: Iterable[Iterable[str | int]] | None = None,
        max_gaps: int | None = None,
        crossings: bool = False,
        default_pieces: PiecesLike | None = None,
    ) -> None:
        self._kind = _validate_kind(kind)
        loaded_lattice = None if lattice is None else Lattice.load(lattice)
        self._puzzle = build_puzzle(
            region,
            pieces,
            copies,
            flip,
            gaps,
            loaded_lattice,
            problem,
            color_pairs,
            max_gaps,
            crossings,
            default_pieces,
        )

    @property
    def region(self) -> Region:
        """The `Region` to fill."""
        return self._puzzle.region

    @property
    def pieces(self) -> tuple[Shape, ...]:
        """The shape of each distinct piece, on the region's lattice, in its first orientation."""
        return tuple(piece.shape for piece in self._puzzle.pieces)

    @property
    def copies(self) -> tuple[tuple[int, int | None], ...]:
        """The pair `(minimum, maximum)` of copies for each of `pieces`; `None` is unbounded."""
        return tuple((minimum, maximum) for minimum, maximum in self._puzzle.copies)

    @property
    def flip(self) -> bool:
        """Whether a piece may be used as its mirror image."""
        return self._puzzle.flip

    @property
    def kind(self) -> str:
        """The equivalence of packings: `"free"`, `"one-sided"` or `"fixed"`."""
        return self._kind

    def why_empty(self) -> str | None:
        """Explain why there is no packing, if a check that needs no search proves it.

        The checks are listed in docs/guide/packings.md.

        Returns:
            The reason, or `None` if no check applies. `None` does not imply that a packing exists.

        Raises:
            LimitError: The pieces have too many placements.

        Examples:
            >>> pz.Packings("8x8", "pentominoes").why_empty()
            'the pieces have only 60 cells, but the region has 64 to fill'
        """
        return explain_infeasibility(get_exact_cover(self._puzzle, False))

    def count_table(
        self,
        kinds: Iterable[str] = KINDS,
        *,
        engine: str | None = None,
        memory: int | str | None = None,
        verify: bool = False,
        checkpoint: FilePath | None = None,
        exchange: FilePath | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
        part: PartLike | None = None,
    ) -> CountTable:
        """Count the packings of several kinds in one run.

        Args:
            kinds: The kinds to count; by default `"free"`, `"one-sided"` and `"fixed"`.
            engine: `"search"` or `"sweep"`; by default the one estimated to be faster.
            memory: The memory limit of the transfer matrix: bytes, or a string such as `"8G"`.
            verify: Whether to count again independently, and raise an error if the results differ.
            checkpoint: A file that stores the progress, and from which the same call resumes.
            exchange: A directory shared by concurrent parts; it benefits only polyforms.
            jobs: The number of threads; by default one for each core.
            executor: A `concurrent.futures.Executor` to run on.
            progress: Whether to show a progress bar.
            part: `(i, m)` computes only part `i` of `m`, starting at 1.

        Returns:
            A `CountTable` with one row.

        Raises:
            InputError: An argument is invalid, or `checkpoint` belongs to another count.
            LimitError: The pieces have too many placements.
            MemoryLimitError: The transfer matrix needs more than `memory`.

        Examples:
            >>> pz.Packings("4x4", "##", copies="any").count_table().rows
            [(9, 12, 36)]
        """
        requested_kinds = set(map(_validate_kind, [kinds] if isinstance(kinds, str) else kinds))
        if not requested_kinds:
            raise InputError(f"kinds must contain at least one kind, got {format_value(kinds)}")
        request = PackingCountRequest(
            self._puzzle, tuple(kind for kind in KINDS if kind in requested_kinds)
        )
        runner = Runner(jobs, executor, progress, part)
        return CountDriver(
            request, ENGINES, runner, engine, memory, verify, checkpoint, exchange
        ).compute_table()

    def write(
        self,
        path: FilePath,
        format: str | None = None,
        *,
        limit: int | None = None,
        packings: Iterable[Packing] | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
        part: PartLike | None = None,
    ) -> int | None:
        """Write the packings, or the problem for BurrTools, to a file.

        Args:
            path: The output file, or `"-"` for standard output.
            format: `"text"`, `"json"` or `"xmpuzzle"`. The default is `"json"` for the extensions
                `.json` and `.jsonl`, `"xmpuzzle"` for `.xmpuzzle`, and otherwise `"text"`.
                `"xmpuzzle"` writes no packings, but the problem for BurrTools to solve; see
                docs/reference/formats.md.
            limit: The maximum number of packings to write.
            packings: Packings to write instead of the members, such as a sample.
            jobs: The number of threads; by default one for each core.
            executor: A `concurrent.futures.Executor` to run on.
            progress: Whether to show a progress bar.
            part: `(i, m)` writes only part `i` of `m`, starting at 1.

        Returns:
            The number of packings written, or `None` for `"xmpuzzle"`.

        Raises:
            InputError: An argument is invalid, or BurrTools cannot represent the puzzle.

        Examples:
            >>> pz.Packings("4x4", "##", copies="any").write("dominoes.jsonl", limit=5)
            5
        """
        from polyzoo.formats.output_paths import reject_terminal
        from polyzoo.formats.packings import problems
        from polyzoo.formats.packings.writing import write_packings

        if problems.is_problem_format(path, format):
            if packings is not None:
                raise InputError(
                    "format 'xmpuzzle' stores a problem, not packings; packings list writes one"
                )
            reject_terminal(path, "xmpuzzle")
            if limit is not None or part is not None:
                raise InputError(
                    f"format 'xmpuzzle' stores a problem, not packings, got limit={limit} and"
                    f" part={part}; leave out --limit and --part"
                )
            problems.write_problem(self._puzzle.build_spec(), self.flip, path)
            return None
        if limit is not None:
            limit = min(validate_int(limit, "limit"), sys.maxsize)
        if packings is not None:
            return write_packings(islice(packings, limit), path, format)
        runner = Runner(jobs, executor, progress, part)
        with closing(enumerate_packings(self._puzzle, self._kind, runner)) as members:
            return write_packings(islice(members, limit), path, format)

    @override
    def __contains__(self, packing: object) -> bool:
        """Return whether `packing`, a `Packing` or a list of each piece's cells, is a solution."""
        if not isinstance(packing, Packing):
            pieces: Any = packing
            try:
                packing = Packing(
                    self.region.lattice, pieces, _find_uncovered_cells(self.region, pieces)
                )
            except InputError, TypeError:
                return False
        return is_solution(self._puzzle, packing)

    @override
    def _build_request(self) -> PackingCountRequest:
        return PackingCountRequest(self._puzzle, (self._kind,))

    @override
    def _get_engines(self) -> Sequence[Engine[PackingCountRequest]]:
        return ENGINES

    @override
    def _iter_members(self, runner: Runner) -> Iterator[Packing]:
        return enumerate_packings(self._puzzle, self._kind, runner)

    def _repr_svg_(self) -> str | None:
        from polyzoo.drawing import notebook
        from polyzoo.drawing.packings import draw_packings

        if len(self.region) > MAX_PREVIEW_REGION_CELLS:
            return None
        preview_runner = PreviewRunner()
        return notebook.draw_family_preview(
            self._iter_members(preview_runner), len(self.region), preview_runner, draw_packings
        )

    @override
    def __repr__(self) -> str:
        from polyzoo.messages import pluralize

        region = f"{pluralize(len(self.region), 'cell')} of {self.region.lattice}"
        pieces = pluralize(len(self.pieces), "piece", "different pieces")
        return f"<Packings: {self._kind}, {region}, {pieces}>"


def _validate_kind(kind: str) -> str:
    if kind not in KINDS:
        raise make_unknown_name_error("kind", kind, KINDS)
    return kind


def _find_uncovered_cells(region: Region, pieces: Any) -> set[tuple[int, ...]]:
    return set(region.optional).difference(tuple(cell) for piece in pieces for cell in piece)
