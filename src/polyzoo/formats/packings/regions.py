"""Reads a region from a picture, JSON, or a BurrTools problem."""

import os
from itertools import islice
from typing import BinaryIO

from polyzoo.errors import InputError, add_error_context, format_value
from polyzoo.files import FilePath, get_extension, iter_numbered_lines, open_input, peek_bytes
from polyzoo.formats.packings import json, region_pictures
from polyzoo.formats.packings.reading import detect_json
from polyzoo.formats.shapes import FORMATS
from polyzoo.formats.shapes.lines import Lines
from polyzoo.formats.shapes.reading import is_file_argument
from polyzoo.lattices import Lattice
from polyzoo.regions import Region
from polyzoo.regions.named_regions import REGION_EXAMPLES
from polyzoo.regions.specification import PuzzleSpec

BURRTOOLS = FORMATS["xmpuzzle"]


def read_region(source: FilePath, lattice: Lattice | None, problem: int | None) -> PuzzleSpec:
    """Read a region. Only a BurrTools file uses `problem`, and it also supplies the pieces."""
    if isinstance(source, os.PathLike) or is_file_argument(source):
        with open_input(source) as stream:
            if _is_burrtools(source, stream):
                from polyzoo.formats.packings.burrtools import read_problem

                return read_problem(stream, lattice, problem)
            region = _parse_single_region(iter_numbered_lines(stream), lattice)
    else:
        with add_error_context(format_value(source)):
            region = _parse_single_region(enumerate(source.splitlines(), 1), lattice)
    return PuzzleSpec(region)


def _parse_single_region(lines: Lines, lattice: Lattice | None) -> Region:
    is_json, lines = detect_json(lines)
    regions = (
        json.read_regions(lines, lattice)
        if is_json
        else region_pictures.read_regions(lines, lattice)
    )
    first_regions = list(islice(regions, 2))
    if not first_regions:
        raise InputError(f"there is no region; {REGION_EXAMPLES}")
    if len(first_regions) > 1:
        raise InputError(
            "expected one region, but there are several; between the components of a picture,"
            " write a row of dots and not a blank line"
        )
    return first_regions[0]


def _is_burrtools(path: FilePath, stream: BinaryIO) -> bool:
    has_extension = get_extension(path) in BURRTOOLS.extensions
    return has_extension or peek_bytes(stream).startswith(BURRTOOLS.magic)
