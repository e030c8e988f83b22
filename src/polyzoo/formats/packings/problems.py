"""Writes a region and its pieces as a BurrTools problem that is ready to solve.

BurrTools' src/lib/problem.cpp has the format. Its pieces rotate freely in space, and are never
mirrored. A flat region is one layer of cubes, so flat pieces can be turned over in it.
"""

from collections.abc import Sequence

from polyzoo.errors import InputError, LimitError
from polyzoo.files import FilePath, get_extension, open_output, validate_path
from polyzoo.formats.shapes import FORMATS, xmpuzzle
from polyzoo.regions import Copies, Piece, Region
from polyzoo.regions.colors import NO_COLOR, ColorPairs, index_by_cell
from polyzoo.regions.piece import compute_orientations, get_cell_colors
from polyzoo.regions.specification import PuzzleSpec
from polyzoo.shapes import Shape

BURRTOOLS = FORMATS["xmpuzzle"]
MAX_BURRTOOLS_COPIES = 65_535  # BurrTools reads them into 16 bits
MAX_COLORS = 63


def is_problem_format(path: FilePath, format: str | None) -> bool:
    validate_path(path)
    if format is None:
        return get_extension(path) in BURRTOOLS.extensions
    return str(format).lower() == BURRTOOLS.name


def write_problem(spec: PuzzleSpec, flip: bool, path: FilePath) -> None:
    """Write `spec`. The region is the last shape, so that piece i is the file's shape i."""
    region, entries = spec.region, spec.pieces or []
    pieces = [piece for piece, _ in entries]
    BURRTOOLS.validate_lattice(region.lattice)
    _validate_flip(region, pieces, flip)
    color_numbers = _assign_color_numbers(region, pieces)
    references = [
        f'<shape id="{i}" {_format_copies(copies, len(region) // len(piece.shape))}/>\n'
        for i, (piece, copies) in enumerate(entries)
    ]
    max_holes = _format_max_holes(
        spec, has_range=any("min=" in reference for reference in references)
    )
    problems = (
        f'<problems>\n<problem name="Fill the region" state="0"{max_holes}>\n'
        f'<shapes>\n{"".join(references)}</shapes>\n<result id="{len(pieces)}"/>\n'
        f"{_format_bitmap(spec.color_pairs, color_numbers)}\n</problem>\n</problems>"
    )
    colors = {cell: color_numbers[color] for cell, color in index_by_cell(region.colors).items()}
    voxels = [_encode_piece(piece, color_numbers) for piece in pieces]
    voxels.append(xmpuzzle.format_voxel_element(region.cells, region.optional, "region", colors))
    with open_output(path) as stream:
        xmpuzzle.write_puzzle(voxels, problems.encode(), stream, len(color_numbers))


def _encode_piece(piece: Piece, color_numbers: dict[str, int]) -> bytes:
    """Return the voxel element. An unnamed single layer of cubes gets its polyomino's name."""
    shape = piece.shape
    if shape.name is None and shape.box[2:] == (1,):
        shape = Shape.from_cells("square", [cell[:2] for cell in shape])
    return xmpuzzle.format_shape_element(
        shape, [color_numbers.get(color, 0) for color in get_cell_colors(piece)]
    )


def _assign_color_numbers(region: Region, pieces: Sequence[Piece]) -> dict[str, int]:
    """Number the colors from 1. Colors that are named 1 to n keep their numbers."""
    colors = set(dict(region.colors)).union(*map(get_cell_colors, pieces)) - {NO_COLOR}
    if len(colors) > MAX_COLORS:
        raise LimitError(f"BurrTools has at most {MAX_COLORS} colors, got {len(colors):,}")
    sorted_colors = sorted(colors, key=lambda color: (len(color), color))
    return {color: number for number, color in enumerate(sorted_colors, 1)}


def _format_bitmap(color_pairs: ColorPairs | None, color_numbers: dict[str, int]) -> str:
    pairs = [(color, color) for color in color_numbers] if color_pairs is None else color_pairs
    elements = "".join(
        f'<pair piece="{color_numbers[piece] - 1}" result="{color_numbers[result] - 1}"/>'
        for piece, result in sorted(pairs)
        if piece in color_numbers and result in color_numbers
    )
    return f"<bitmap>{elements}</bitmap>" if elements else "<bitmap/>"


def _format_max_holes(spec: PuzzleSpec, has_range: bool) -> str:
    """Return the attribute `maxHoles`, which BurrTools applies only if `has_range`."""
    if spec.max_gaps is None:
        return ""
    area = sum(len(piece.shape) * copies.minimum for piece, copies in spec.pieces or [])
    if not has_range and (gap_count := len(spec.region) - area) > spec.max_gaps:
        raise InputError(
            f"the pieces leave {gap_count:,} cells empty, and BurrTools would ignore"
            f" max_gaps={spec.max_gaps}; leave out --max-gaps"
        )
    return f' maxHoles="{min(spec.max_gaps, len(spec.region))}"'


def _validate_flip(region: Region, pieces: Sequence[Piece], flip: bool) -> None:
    """Reject a value of `flip` with which BurrTools would find different packings."""
    is_flat = region.lattice.dimension == 2
    if flip == is_flat or not any(map(_is_chiral, pieces)):
        return
    if is_flat:
        raise InputError("BurrTools always lets flat pieces be turned over; leave out --no-flip")
    raise InputError("BurrTools never uses a solid piece as its mirror image; leave out --flip")


def _is_chiral(piece: Piece) -> bool:
    return len(compute_orientations(piece, "free")) > len(compute_orientations(piece, "one-sided"))


def _format_copies(copies: Copies, capacity: int) -> str:
    """Return the XML attributes. BurrTools needs a maximum, which `capacity` supplies by area."""
    maximum = capacity if copies.maximum is None else copies.maximum
    if maximum > MAX_BURRTOOLS_COPIES:
        maximum = min(maximum, capacity)
    maximum = max(maximum, copies.minimum)
    if maximum > MAX_BURRTOOLS_COPIES:
        raise InputError(
            f"BurrTools cannot count more than {MAX_BURRTOOLS_COPIES:,} copies of a piece,"
            f" got {maximum:,}"
        )
    return (
        f'count="{maximum}"'
        if maximum == copies.minimum
        else f'min="{copies.minimum}" max="{maximum}"'
    )
