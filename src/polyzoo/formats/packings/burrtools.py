"""Reads a BurrTools problem, a region and its pieces, as BurrTools' src/lib/problem.cpp stores it.

    <problem name="..." maxHoles="2">
    <shapes><shape id="1" count="2"/><shape id="2" min="0" max="3"/></shapes>
    <result id="0"/><bitmap><pair piece="0" result="1"/></bitmap></problem>

An id is the index of one of the file's shapes. In the result, + is an optional cell. A number after
a cell is its color, from 1. The bitmap lists the colors that match, numbered from 0.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO, override

from polyzoo.errors import InputError, add_error_context, format_value, validate_int, warn
from polyzoo.formats.shapes import FORMATS, user_names, xmpuzzle
from polyzoo.formats.shapes.xmpuzzle import PIECE, PROBLEM
from polyzoo.lattices import Cell, Lattice
from polyzoo.regions import Copies, Piece, Region
from polyzoo.regions.cells import find_components
from polyzoo.regions.colors import ColorPairs, group_by_color
from polyzoo.regions.piece import extract_piece, get_cell_colors, make_piece
from polyzoo.regions.specification import PuzzleSpec


@dataclass(frozen=True)
class VoxelElement:
    """The unvalidated XML element of one shape."""

    attributes: dict[str, str]
    text: str

    def parse_cells(self, lattice: Lattice, excluded_state: str = "") -> list[Cell]:
        """Return the fixed (#) and variable (+) cells, except those in `excluded_state`."""
        text = self.text.replace(excluded_state, "_") if excluded_state else self.text
        return xmpuzzle.parse_voxel_cells(self.attributes, text, lattice)

    def parse_colors(self, lattice: Lattice) -> dict[Cell, str]:
        """Return the color of each cell that has one."""
        colors = re.findall("[#+]0*([0-9]*)", "".join(self.text.split()))
        return {
            cell: color
            for cell, color in zip(self.parse_cells(lattice), colors, strict=True)
            if color
        }

    def build_piece(self, lattice: Lattice, allow_variable: bool = False) -> Piece:
        if "+" in self.text and not allow_variable:
            raise InputError("a piece cannot have variable voxels (+); make each fixed or empty")
        piece = extract_piece(lattice, self.parse_cells(lattice), self.parse_colors(lattice))
        name = (
            None
            if xmpuzzle.STANDARD_NAME_ATTRIBUTE in self.attributes
            else self.attributes.get("name")
        )
        return make_piece(user_names.apply_name(piece.shape, name), get_cell_colors(piece))

    @property
    def is_blank(self) -> bool:
        return "#" not in self.text and "+" not in self.text


@dataclass
class ProblemElement:
    attributes: dict[str, str]
    pieces: list[dict[str, str]] = field(default_factory=list)
    result: dict[str, str] = field(default_factory=dict)
    color_pairs: list[dict[str, str]] = field(default_factory=list)


class _ProblemParser(xmpuzzle.XmpuzzleParser):
    """Retains all shapes and problems, since a problem may use even a disconnected shape."""

    def __init__(self, lattice: Lattice) -> None:
        super().__init__(lattice)
        self.voxels: list[VoxelElement] = []
        self.problems: list[ProblemElement] = []

    @override
    def _handle_start_tag(self, name: str, attributes: dict[str, str]) -> None:
        super()._handle_start_tag(name, attributes)
        if self.path == PROBLEM:
            self.problems.append(ProblemElement(attributes))
        elif self.path == PIECE:
            self.problems[-1].pieces.append(attributes)
        elif self.path == [*PROBLEM, "result"]:
            self.problems[-1].result = attributes
        elif self.path == [*PROBLEM, "bitmap", "pair"]:
            self.problems[-1].color_pairs.append(attributes)

    @override
    def _handle_end_tag(self, _: str) -> None:
        if self.path == xmpuzzle.VOXEL:
            self.voxels.append(VoxelElement(self.attributes, "".join(self.text)))
        self.path.pop()


def read_problem(stream: BinaryIO, lattice: Lattice | None, number: int | None) -> PuzzleSpec:
    """Read problem `number`, starting at 1. It may be None if the file has only one problem."""
    parser = _parse_file(stream, lattice)
    number = _select_problem_number(parser.problems, number)
    problem = parser.problems[number - 1]
    with add_error_context(f"problem {number}"):
        result = parser.voxels[_parse_index(parser, problem.result, "its result")]
        with add_error_context("its result"):
            cells, optional = (
                result.parse_cells(parser.lattice, excluded_state=state) for state in "+#"
            )
            colors = dict(group_by_color(result.parse_colors(parser.lattice).items()))
            region = Region(parser.lattice, cells, optional, colors)
        pieces = _build_pieces(parser, problem)
        color_pairs = _parse_color_pairs(problem) if colors else None
    # BurrTools applies maxHoles only if some piece has a range of copies (assembler_1.cpp).
    has_range = any(copies.minimum != copies.maximum for _, copies in pieces)
    return PuzzleSpec(region, pieces, color_pairs, _parse_max_holes(problem) if has_range else None)


def read_problem_pieces(
    stream: BinaryIO, lattice: Lattice | None
) -> Iterator[tuple[Piece, Copies | None]]:
    """Yield the pieces of the file's only problem, or all shapes if no problem has pieces."""
    parser = _parse_file(stream, lattice)
    problems = [problem for problem in parser.problems if problem.pieces]
    if len(problems) > 1:
        raise InputError(
            f"the file has {len(problems)} problems, so its pieces are ambiguous; give it as the"
            " region with --problem N, or convert it to a list of keys"
        )
    if problems:
        yield from _build_pieces(parser, problems[0])
        return
    for index, voxels in enumerate(parser.voxels):
        if not voxels.is_blank:
            yield _build_piece(parser, index), None


def read_all_shapes(stream: BinaryIO, lattice: Lattice | None) -> Iterator[tuple[Piece, Copies]]:
    """Yield each shape with the maximum copies that any problem uses, and at least one."""
    parser = _parse_file(stream, lattice)
    counts: dict[int, int] = {}
    for problem in parser.problems:
        for reference in problem.pieces:
            index = _parse_index(parser, reference, "a piece")
            counts[index] = max(counts.get(index, 1), _parse_copies(reference).maximum or 0)
    result_ids = {problem.result.get("id") for problem in parser.problems}
    for index, voxels in enumerate(parser.voxels):
        is_region = str(index) in result_ids and index not in counts
        if (
            is_region
            and len(list(find_components(parser.lattice, voxels.parse_cells(parser.lattice)))) > 1
        ):
            warn(f"shape {index + 1} was skipped: it is a region that is not connected")
        elif not voxels.is_blank:
            piece = _build_piece(parser, index, allow_variable=index not in counts)
            yield piece, Copies.parse(counts.get(index, 1))


def _parse_file(stream: BinaryIO, lattice: Lattice | None) -> _ProblemParser:
    FORMATS["xmpuzzle"].validate_lattice(lattice)
    parser = _ProblemParser(lattice or Lattice.load("cube"))
    list(xmpuzzle.parse_xml_stream(stream, parser))
    return parser


def _build_pieces(parser: _ProblemParser, problem: ProblemElement) -> list[tuple[Piece, Copies]]:
    pieces = []
    for reference in problem.pieces:
        index = _parse_index(parser, reference, "a piece")
        with add_error_context(f"shape {index + 1}"):
            copies = _parse_copies(reference)
        pieces.append((_build_piece(parser, index), copies))
    return pieces


def _build_piece(parser: _ProblemParser, index: int, allow_variable: bool = False) -> Piece:
    with add_error_context(f"shape {index + 1}"):
        return parser.voxels[index].build_piece(parser.lattice, allow_variable)


def _parse_color_pairs(problem: ProblemElement) -> ColorPairs:
    """Return the matching pairs. A color matches itself only if that pair is listed."""
    pairs = set()
    for pair in problem.color_pairs:
        indices = [pair.get(role, "") for role in ("piece", "result")]
        if not all(re.fullmatch("[0-9]{1,10}", index) for index in indices):
            raise InputError(f"a color pair must have two integers, got {format_value(indices)}")
        pairs.add((str(int(indices[0]) + 1), str(int(indices[1]) + 1)))
    return frozenset(pairs)


def _parse_max_holes(problem: ProblemElement) -> int | None:
    """Return `maxHoles`. As in BurrTools, anything but an integer >= 0 means no limit."""
    value = problem.attributes.get("maxHoles", "")
    return int(value) if re.fullmatch(r"\s*\+?[0-9]{1,10}", value) else None


def _select_problem_number(problems: list[ProblemElement], number: int | None) -> int:
    if not problems:
        raise InputError("the file has no problem, and so no region; it can still supply pieces")
    if number is None and len(problems) == 1:
        return 1
    if number is None or validate_int(number, "problem") > len(problems):
        names = [format_value(problem.attributes.get("name", "")) for problem in problems[:5]]
        choices = ", ".join(f"{i} is {name}" for i, name in enumerate(names, 1))
        raise InputError(f"give a --problem from 1 to {len(problems)}: {choices}")
    return number


def _parse_index(parser: _ProblemParser, reference: dict[str, str], role: str) -> int:
    index = reference.get("id", "")
    if not re.fullmatch("[0-9]{1,10}", index) or int(index) >= len(parser.voxels):
        raise InputError(f"{role} is none of the file's shapes, got id {format_value(index)}")
    return int(index)


def _parse_copies(reference: dict[str, str]) -> Copies:
    if "count" not in reference and "min" in reference and "max" in reference:
        return Copies.parse(f"{reference['min']}..{reference['max']}")
    return Copies.parse(reference.get("count", "1"))
