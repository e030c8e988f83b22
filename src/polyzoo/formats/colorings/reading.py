"""Reads a file of colorings, one per row, typed by hand or saved by a spreadsheet."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from functools import cache, partial
from itertools import count, islice, pairwise
from typing import Any, Protocol, runtime_checkable

import numpy as np

from polyzoo.counting.family import Family
from polyzoo.errors import InputError, add_error_context, validate_int, warn
from polyzoo.files import FilePath, iter_numbered_lines, open_input, validate_decoded, validate_path
from polyzoo.formats import tables
from polyzoo.formats.colorings.coded_rows import CodedRows
from polyzoo.formats.colorings.fields import parse_fields
from polyzoo.formats.colorings.header import FirstRow, detect_header
from polyzoo.formats.colorings.normalization import normalize_colors
from polyzoo.formats.colorings.row_parser import RowParser
from polyzoo.formats.colorings.writing import parse_color
from polyzoo.formats.tables import Row
from polyzoo.groups import Color
from polyzoo.groups.rows import Array
from polyzoo.sites.group import CrystalGroup, Group

# A string array pads every cell to the longest, so longer words are stored as objects.
MAX_FIXED_WIDTH_LENGTH = 16
# The rows tested to recognize the output of polyzoo. Each takes a pass over the group.
LISTING_SAMPLE_ROWS = 20


def read_colorings(
    path: FilePath,
    group: Group | FilePath | Family[Any],
    *,
    header: bool | None = None,
    fields: str | None = None,
    captioned: bool = False,
    limit: int | None = None,
) -> Array:
    """Read a file with one coloring in each row.

    docs/reference/tables.md describes the format.

    Args:
        path: The file, which may be gzipped, or `"-"` for standard input.
        group: A `Group` or the `source` of one; or a `Colorings`, for rows that have only its
            colored sites. The colors that it names are never treated as a header or as typing
            errors.
        header: Whether the first row names the columns. By default this is detected.
        fields: The columns to read, in site order, such as `"B..G"`.
        captioned: Whether the file and the result have one more column, the last, for captions.
        limit: The maximum number of colorings to read.

    Returns:
        A NumPy array with a row for each coloring.

    Raises:
        InputError: The file cannot be read, a row is malformed, or a header or color is ambiguous.

    Examples:
        >>> pz.Colorings("necklace:3", content={"a": 1, "b": 2}).write("rings.csv")
        >>> pz.read_colorings("rings.csv", "necklace:3").tolist()
        [['a', 'b', 'b']]
    """
    validate_path(path)
    full_group, subgroup = _resolve_groups(group)
    supercell = full_group.supercell if isinstance(full_group, CrystalGroup) else None
    site_count = subgroup.sites
    width = site_count + 1 if captioned else site_count
    columns = None if fields is None else parse_fields(fields, width)
    parser = RowParser(
        site_count, columns, captioned, partial(_compute_multiplicity, subgroup), supercell
    )
    if limit is not None:
        limit = validate_int(limit, "limit")
    with open_input(path) as stream:
        rows = parser.parse_rows(iter_numbered_lines(stream))
        if parser.is_json and header:
            raise InputError("--header is for a table, but this is JSON")
        table = _read_table(rows, parser, header, limit, subgroup, _get_declared_colors(group))
        parser.close()
    return _build_color_array(table.colors)[table.codes[:limit]]


@runtime_checkable
class _ColoringFamily(Protocol):
    """The attributes of `Colorings` that the reader uses. That class is in a higher layer."""

    group: Group
    subgroup: Group
    names: Sequence[Color]


def _resolve_groups(source: Any) -> tuple[Group, Group]:
    """Return the group of all sites, and that of the colored sites."""
    if isinstance(source, _ColoringFamily):
        return source.group, source.subgroup
    group = source if isinstance(source, Group) else Group.load(source)
    return group, group


def _get_declared_colors(source: object) -> Set[Color]:
    """Return the colors that a `Colorings` names. A range of numbered colors may be huge."""
    if not isinstance(source, _ColoringFamily) or isinstance(source.names, range):
        return frozenset()
    return frozenset(source.names)


class _CellEncoder:
    """Assigns a code to each distinct cell, and validates the cell at its first occurrence."""

    def __init__(self, parser: RowParser) -> None:
        self.parser = parser
        self.code_by_cell: dict[str, int] = defaultdict(count().__next__)
        self.colors: list[Color] = []
        self.line_numbers: list[int] = []

    def encode_rows(self, rows: Iterable[Row]) -> CodedRows:
        """The result has the colors of all calls so far."""
        codes = array("I")
        code_by_cell, line_numbers, parser = self.code_by_cell, self.line_numbers, self.parser
        for row in rows:
            codes.extend(map(code_by_cell.__getitem__, parser.validate_row(row)))
            if new_count := len(code_by_cell) - len(line_numbers):
                _validate_colors(row, parser.site_count)
                line_numbers += [row[0]] * new_count
        self.colors += map(_parse_cell, islice(code_by_cell, len(self.colors), None))
        matrix = np.asarray(codes).reshape(-1, parser.width)
        return CodedRows(matrix, [*self.colors], [*line_numbers], parser.site_count)


def _read_table(
    rows: Iterator[Row],
    parser: RowParser,
    header: bool | None,
    limit: int | None,
    group: Group,
    declared: Set[Color],
) -> CodedRows:
    """Return the colorings in `rows`, without the titles and the header."""
    encoder = _CellEncoder(parser)
    titles, rows = tables.split_titles(rows, lambda cells: len(cells) != parser.width)
    first = next(rows, None)
    if first is None or len(first[1]) != parser.width:
        return encoder.encode_rows(titles)  # raises unless there are none

    # Titles and the header can be identified only by comparison with the rows below them.
    table = encoder.encode_rows(islice(rows, limit))
    first_colors = list(map(_parse_cell, first[1][: parser.site_count]))
    head = [first_colors, *table.decode_head(LISTING_SAMPLE_ROWS - 1)]

    @cache
    def is_listing() -> bool:
        """Return whether polyzoo could have written the file: it writes only representatives."""
        if titles or "" in first_colors:
            return False
        return bool(group.canonical(np.array(head, object)).tolist() == head)

    body_colors = set(table.colors)
    if header is None and not parser.trailing_columns and not parser.is_json:
        is_space_separated = parser.separator in (tables.SPACES, tables.CHARACTERS)
        first_row = FirstRow(first[0], first_colors, is_space_separated)
        header = detect_header(first_row, table, declared, is_listing)
    for row, next_row in pairwise([*titles, first]):
        is_delimited = bool(header) or next_row[0] > row[0] + 1
        if not _is_title(row[1], parser.separator, body_colors, is_delimited):
            parser.validate_row(row)
    parser.validate_hash_lines(first[0] if header else None, body_colors.union(first_colors))
    tables.report_titles((number, " ".join(cells)) for number, cells in titles)
    if header:
        # A declared header is reported too, since the intended line may have been skipped as a
        # title or a comment.
        warn(f"line {first[0]} was read as a header")
        without_repeats = table.drop_rows_equal_to(first_colors)
        is_repeated = without_repeats.collect_colors().isdisjoint(first_colors)
        if is_repeated and len(without_repeats) and not _has_only_integers(set(first_colors)):
            table = without_repeats
        return normalize_colors(table, declared, lambda: False)
    top = encoder.encode_rows([first])
    for code in top.codes[0].tolist():
        top.line_numbers[code] = first[0]
    table = replace(top, codes=np.concatenate([top.codes, table.codes]))
    return normalize_colors(table, declared, is_listing)


def _compute_multiplicity(group: Group, cells: list[str]) -> int:
    """Return the orbit size of a coloring: the group order divided by its stabilizer's order."""
    _, row = np.unique(cells, return_inverse=True)
    row = row.astype(np.uint16)  # there is a copy of it for each symmetry
    return group.order // int((row[group.permutations()] == row).all(axis=1).sum())


def _validate_colors(row: Row, site_count: int) -> None:
    number, cells = row
    with add_error_context(f"line {number}"):
        validate_decoded("".join(cells))
        if any("\n" in cell for cell in cells[:site_count]):
            raise InputError("a quoted color does not end on this line")


def _parse_cell(cell: str) -> Color:
    return parse_color(tables.unescape_formula(cell))


def _build_color_array(colors: list[Color]) -> Array:
    """Return `colors` as an array of the smallest dtype, which is the fastest to classify."""
    integers = [color for color in colors if isinstance(color, int)]
    if len(integers) == len(colors):
        minimum, maximum = min(integers, default=0), max(integers, default=0)
        for dtype in (np.int8, np.int16, np.int32, np.int64):
            if np.iinfo(dtype).min <= minimum and maximum <= np.iinfo(dtype).max:
                return np.array(integers, dtype)
    elif not integers and all(len(str(word)) <= MAX_FIXED_WIDTH_LENGTH for word in colors):
        return np.array(colors, str)
    return np.array(colors, object)


def _is_title(
    cells: list[str], separator: str, body_colors: set[Color], is_delimited: bool
) -> bool:
    """Return whether a row of the wrong width is a title, and not a mistyped coloring.

    `is_delimited` is whether a header or a blank line follows the row.
    """
    if separator == tables.CHARACTERS:
        return not body_colors.issuperset(map(_parse_cell, cells)) and tables.has_leading_word(
            cells[0]
        )
    nonblank = list(filter(None, cells))
    first_color = _parse_cell(nonblank[0])
    if isinstance(first_color, int) or first_color in body_colors:
        return False
    if body_colors.issuperset(map(_parse_cell, re.findall(r"[^\s,;]+", " ".join(nonblank)))):
        return False  # a coloring with another separator
    if (is_delimited or nonblank[-1].endswith(":")) and body_colors.isdisjoint(
        map(_parse_cell, nonblank)
    ):
        return True
    return (len(nonblank) == 1 and separator != tables.SPACES) or _has_only_integers(body_colors)


def _has_only_integers(colors: set[Color]) -> bool:
    return bool(colors) and all(isinstance(color, int) for color in colors)
