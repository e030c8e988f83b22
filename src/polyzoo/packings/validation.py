"""Validates the arguments of `Packings`, and builds a puzzle from them.

File readers are imported only if an argument is not a known name, since start-up dominates the time
of a small count.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from polyzoo.errors import InputError, format_value, validate_int
from polyzoo.files import FilePath
from polyzoo.lattices import Lattice
from polyzoo.packings.puzzle import MAX_PIECES, PackingPuzzle, validate_piece_count
from polyzoo.regions import Copies, CopiesLike, Piece, Region
from polyzoo.regions.colors import parse_color_pairs
from polyzoo.regions.named_regions import REGION_EXAMPLES, build_named_region, is_region_name
from polyzoo.regions.piece import make_piece
from polyzoo.regions.specification import PuzzleSpec
from polyzoo.shapes import Shape, sets

type RegionLike = Region | Shape | FilePath | Sequence[int]
type PiecesLike = Shape | Piece | FilePath | Mapping[Any, CopiesLike] | Iterable[Any]

type PieceEntries = list[tuple[Piece, Copies]]


def build_puzzle(
    region: RegionLike,
    pieces: PiecesLike | None,
    copies: CopiesLike,
    flip: bool | None,
    gaps: bool,
    lattice: Lattice | None,
    problem: int | None,
    color_pairs: Iterable[Iterable[str | int]] | None,
    max_gaps: int | None,
    crossings: bool,
    default_pieces: PiecesLike | None,
) -> PackingPuzzle:
    if flip not in (None, True, False):
        raise InputError(f"flip must be True, False or None, got {format_value(flip)}")
    if crossings not in (True, False):
        raise InputError(f"crossings must be True or False, got {format_value(crossings)}")
    default_copies = Copies.parse(copies)
    # A named region such as hexagon:3 is built later, on the lattice of the pieces.
    name = _get_region_name(region)
    spec = None if name else _load_spec(region, lattice, problem)
    if problem is not None and (spec is None or spec.pieces is None):
        raise InputError(
            f"--problem requires a region that is a BurrTools file, got {format_value(region)}"
        )
    # Keys on a user-defined lattice cannot be parsed without that lattice.
    if spec and not spec.region.lattice.cataloged:
        lattice = lattice or spec.region.lattice
    has_pieces = pieces is not None or (spec is not None and spec.pieces is not None)
    pieces = pieces if has_pieces else default_pieces
    if pieces is not None:
        entries = _load_pieces(pieces, default_copies, lattice)
    elif spec is None or spec.pieces is None:
        raise InputError("give the pieces, such as pentominoes, or a file of shapes")
    elif default_copies != (1, 1):
        raise InputError(
            "a BurrTools problem has its own copies; --copies applies only to other pieces,"
            f" got {format_value(copies)}"
        )
    else:
        entries = spec.pieces
    validate_piece_count(len(entries))
    if not entries:
        raise InputError("there are no pieces; pieces must contain at least one shape")
    spec = spec or PuzzleSpec(build_named_region(name, lattice or entries[0][0].shape.lattice))
    target_region = spec.region
    if gaps:
        target_region = Region(
            target_region.lattice,
            [],
            target_region.cells + target_region.optional,
            dict(target_region.colors),
        )
    return PackingPuzzle(
        target_region,
        pieces=(),
        copies=(),
        flip=target_region.lattice.dimension <= 2 if flip is None else bool(flip),
        color_pairs=spec.color_pairs if color_pairs is None else parse_color_pairs(color_pairs),
        max_gaps=spec.max_gaps
        if max_gaps is None
        else validate_int(max_gaps, "max_gaps", minimum=0),
        crossings=bool(crossings),
    ).replace_pieces(entries)


def _get_region_name(region: object) -> str:
    """Return the name of `region`, or "" if it is not named. The sides (20, 3) give "20x3"."""
    if isinstance(region, tuple | list) and len(region) > 1 and not isinstance(region[0], Iterable):
        return "x".join(str(validate_int(side, "each side of a box")) for side in region)
    return str(region) if _is_name(region, is_region_name) else ""


def _is_name(value: object, is_known: Callable[[str], bool]) -> bool:
    """Return whether `value` is a known name. An existing file takes precedence."""
    return isinstance(value, str) and is_known(value) and not os.path.isfile(value)  # noqa: PTH113


def _load_spec(region: object, lattice: Lattice | None, problem: int | None) -> PuzzleSpec:
    if isinstance(region, str | os.PathLike):
        from polyzoo.formats.packings.regions import read_region

        return read_region(region, lattice, problem)
    if isinstance(region, Shape):
        return PuzzleSpec(Region(region.lattice, region.cells))
    if isinstance(region, Region):
        return PuzzleSpec(region)
    raise InputError(f"{REGION_EXAMPLES}, or a Region; got {format_value(region)}")


def _load_pieces(pieces: object, default_copies: Copies, lattice: Lattice | None) -> PieceEntries:
    """Load at most `MAX_PIECES + 1` pieces, since `pieces` may be an unbounded iterable."""
    return list(islice(_iter_pieces(pieces, default_copies, lattice), MAX_PIECES + 1))


def _iter_pieces(
    pieces: object, copies: Copies, lattice: Lattice | None
) -> Iterator[tuple[Piece, Copies]]:
    if isinstance(pieces, Shape):
        yield make_piece(pieces), copies
    elif isinstance(pieces, Piece):
        yield pieces, copies
    elif _is_name(pieces, sets.is_set_name):
        # On the cubic lattice, a set of polyominoes is valid too: it is converted to polycubes.
        required_lattice = None if lattice and lattice.name == "cube" else lattice
        yield from (
            (make_piece(shape), copies)
            for shape in sets.build_named_set(str(pieces), required_lattice)
        )
    elif isinstance(pieces, str | os.PathLike):
        from polyzoo.formats.packings.pieces import read_pieces

        for piece, stated_copies in read_pieces(pieces, lattice):
            yield piece, stated_copies or copies
    elif isinstance(pieces, Mapping):
        for item, stated_copies in pieces.items():
            yield from _iter_pieces(item, Copies.parse(stated_copies), lattice)
    elif isinstance(pieces, Iterable):
        for item in pieces:
            yield from _iter_pieces(item, copies, lattice)
    else:
        raise InputError(
            f"a piece must be a Shape, a string or a path, got {format_value(pieces)}; a dict maps"
            " each piece to its copies, and Shape.from_cells takes coordinates"
        )
