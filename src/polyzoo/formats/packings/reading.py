"""Reads packings, detecting their format."""

from collections.abc import Generator, Iterator
from itertools import chain

from polyzoo.files import (
    FilePath,
    iter_in_isolated_context,
    iter_numbered_lines,
    open_input,
    validate_path,
)
from polyzoo.formats import tables
from polyzoo.formats.packings import json, text
from polyzoo.formats.shapes.lines import MAX_TITLES, Lines, is_blank, is_comment_record
from polyzoo.formats.tables import Line
from polyzoo.lattices import Lattice, LatticeLike
from polyzoo.regions import Packing


def read_packings(path: FilePath, lattice: LatticeLike | None = None) -> Iterator[Packing]:
    """Read the packings in a text or JSON file lazily.

    Args:
        path: The file, or `"-"` for standard input. Gzipped input is decompressed.
        lattice: The lattice, if the file does not specify one. A user-defined lattice is always
            required.

    Returns:
        An iterator of `Packing` objects.

    Raises:
        InputError: The file cannot be read, or a packing is invalid.

    Examples:
        >>> pz.Packings("3x2", "##", copies=3).write("dominoes.txt")
        2
        >>> [len(packing.pieces) for packing in pz.read_packings("dominoes.txt")]
        [3, 3]
    """
    validate_path(path)
    return iter_in_isolated_context(
        _read_file(path, None if lattice is None else Lattice.load(lattice))
    )


def detect_json(lines: Lines) -> tuple[bool, Lines]:
    """Return whether `lines` are JSON, and the lines to parse. Warn of titles above JSON."""
    remaining = iter(lines)
    head: list[Line] = []
    titles: list[Line] = []
    for line in remaining:
        if line[1].lstrip().startswith(("{", "[")):
            tables.report_titles(titles)
            return True, chain([line], remaining)
        head.append(line)
        if not is_blank(line[1]) and not is_comment_record(line[1].strip()):
            titles.append(line)
        if len(titles) > MAX_TITLES or len(head) > tables.MAX_TITLE_LINES:
            break
    return False, chain(head, remaining)


def _read_file(path: FilePath, lattice: Lattice | None) -> Generator[Packing]:
    with open_input(path) as stream:
        is_json, lines = detect_json(iter_numbered_lines(stream))
        yield from (
            json.read_packings(lines, lattice) if is_json else text.read_packings(lines, lattice)
        )
