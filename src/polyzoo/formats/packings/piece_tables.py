"""Reads a table of pieces: a key or a name in each row, and optionally its copies."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from polyzoo.errors import InputError, add_error_context, format_value
from polyzoo.formats import tables
from polyzoo.formats.shapes import key, pictures, user_names
from polyzoo.formats.shapes.lines import MAX_TITLES, Lines, is_blank, is_comment_record
from polyzoo.formats.tables import Line
from polyzoo.lattices import Lattice
from polyzoo.parsing import is_range
from polyzoo.regions import Copies
from polyzoo.shapes import Shape
from polyzoo.shapes.names import is_standard_name
from polyzoo.shapes.properties import PROPERTY_NAMES

PIECE_COLUMNS = (key.KEY_COLUMN, "shape", "piece", user_names.FIELD)  # in order of precedence
COPIES_COLUMNS = ("copies", "count", "quantity", "qty")
# Columns that may hold integers, and are known not to be the copies.
IGNORED_COLUMNS = frozenset({"", "id", "index", "size", *PIECE_COLUMNS, *PROPERTY_NAMES})
UNSUPPORTED_COLUMNS = ("rotate", "flip")
HEAD_LINE_COUNT = 2 * MAX_TITLES + 2  # non-blank lines from which a table is recognized

_COMMENT = re.compile(r"[ \t]#(?!N/A|[A-Z/0]+[!?])")  # but not a spreadsheet's error value
_MISSPELLED_PIECE = re.compile(r"[\w:]*[0-9_]\w*( +[0-9.]+)?")
_MULTIPLIER = re.compile(
    "^(?:[x\N{MULTIPLICATION SIGN}]([0-9]+)|([0-9]+)[x\N{MULTIPLICATION SIGN}])$"
)
_PICTURE_WITH_COPIES = re.compile(r"#+\t+[0-9]+")  # looks like a comment


@dataclass(frozen=True)
class PieceTableHeader:
    separator: str
    columns: list[str]  # in lower case


def detect_table(lines: Lines) -> tuple[bool, Iterator[Line]]:
    """Return whether `lines` are a table of pieces, and all of the lines."""
    remaining = iter(lines)
    head: list[Line] = []

    def peek_records() -> Iterator[str]:
        for line in remaining:
            head.append(line)
            if _is_record(line[1]):
                yield line[1]

    return _is_table(islice(peek_records(), HEAD_LINE_COUNT)), chain(head, remaining)


def read_table(
    lines: Lines, lattice: Lattice | None, allow_comments: bool
) -> Iterator[tuple[Shape, Copies | None]]:
    """Yield the piece of each row with its copies, or with None if the row does not state them.

    With `allow_comments`, text without digits next to a piece is ignored instead of rejected.
    """
    remaining = iter(lines)
    header: PieceTableHeader | None = None
    titles: list[Line] = []
    is_first_row = True
    for line_number, line in remaining:
        if not _is_record(line):
            continue
        row_separator = _find_separator(line)
        if row_separator is None and (new_header := _parse_header(line)):
            header = new_header  # concatenated tables repeat their headers
            continue
        if row_separator is None and is_first_row and not header and _is_title(line):
            titles.append((line_number, line))
            continue
        if is_first_row:
            header = header or _pop_unknown_header(titles, line, row_separator)
            tables.report_titles(titles)
            is_first_row = False
        separator = header.separator if header else row_separator or "\t"
        record = line if header and separator != tables.SPACES else _remove_comment(line)
        rows = tables.parse_rows(
            chain([(line_number, record)], remaining), separator, should_skip=lambda _: False
        )
        for _, cells in islice(rows, 1):
            with add_error_context(f"line {line_number}"):
                if header:
                    shape, copies = _parse_row_with_header(cells, header, lattice)
                else:
                    shape, copies = _parse_headerless_row(cells, separator, lattice, allow_comments)
            yield user_names.apply_name(shape, user_names.parse_name_comment(line)), copies


def select_copies(fields: Sequence[tuple[str, str]]) -> Copies | None:
    """Return the copies among the (lower-case name, value) `fields` of one piece, if stated."""
    for name, value in fields:
        if name in UNSUPPORTED_COLUMNS and value:
            raise InputError(f"the column {name!r} is not supported; --flip applies to all pieces")
    stated = [field for field in fields if field[0] == COPIES_COLUMNS[0]]
    stated = stated or [field for field in fields if field[0] in COPIES_COLUMNS]
    if len({value for _, value in stated}) > 1:
        raise InputError(
            f"the columns {stated[0][0]!r} and {stated[-1][0]!r} could both be the copies;"
            " name exactly one column 'copies'"
        )
    if stated:
        return _parse_copies(stated[0][1])
    for name, value in fields:
        if name not in IGNORED_COLUMNS and _is_copies(value):
            raise InputError(
                f"the column {format_value(name)} could be the copies; rename it to 'copies', or"
                " add a column 'copies'"
            )
    return None


def _is_record(line: str) -> bool:
    record = line.strip()
    return not is_blank(line) and (
        not is_comment_record(record) or bool(_PICTURE_WITH_COPIES.match(record))
    )


def _is_table(records: Iterator[str]) -> bool:
    """Return whether `records` are a table.

    A name may title a picture, so only a key is decisive.
    """
    has_piece = False
    for record in records:
        if user_names.parse_name_line(record):
            return False
        if separator := _find_separator(record):
            if any(
                map(_is_key, tables.split_cells(_close_quote(_remove_comment(record)), separator))
            ):
                return True
            has_piece = True
        elif header := _parse_header(record):
            if len(header.columns) > 1 and not set(header.columns).isdisjoint(COPIES_COLUMNS):
                return True
        elif key.parse_header(record) or not pictures.is_title(record):
            return False  # the aligned table of `info`, which has no copies, or another format
    return has_piece


def _is_title(line: str) -> bool:
    """Return whether `line` is a title. A word like L44, or a row with copies, is a bad piece."""
    if _MISSPELLED_PIECE.fullmatch(line.strip()):
        return False
    separators = (separator for separator in tables.SEPARATORS if separator != tables.SPACES)
    return not any(
        _is_copies(cell) for separator in separators for cell in tables.split_cells(line, separator)
    )


def _find_separator(line: str) -> str | None:
    """Return the first separator that makes a key or a name one of the cells of `line`."""
    record = _close_quote(_remove_comment(line))
    for separator in tables.SEPARATORS:
        cells = tables.split_cells(record, separator)
        if separator == tables.SPACES:  # prose also has spaces, and may contain a name
            cells = cells if len(cells) == 2 and any(map(_is_copies, cells)) else []
        if any(_is_key(cell) or is_standard_name(cell) for cell in cells):
            return separator
    return None


def _parse_header(line: str) -> PieceTableHeader | None:
    known = {*PIECE_COLUMNS, *COPIES_COLUMNS}
    for separator in tables.SEPARATORS:
        columns = tables.split_cells(line.lower(), separator)
        if separator == tables.SPACES:
            is_header = (known | IGNORED_COLUMNS).issuperset(columns) and any(
                column in COPIES_COLUMNS for column in columns
            )
        else:
            is_header = not known.isdisjoint(columns)
        if is_header:
            return PieceTableHeader(separator, columns)
    return None


def _pop_unknown_header(
    titles: list[Line], row: str, separator: str | None
) -> PieceTableHeader | None:
    """Return the last title as a header if it has as many cells as the first `row`, or more."""
    if not titles or separator in (None, tables.SPACES):
        return None
    assert separator is not None
    columns = tables.split_cells(titles[-1][1].lower(), separator)
    if not 1 < len(tables.split_cells(_close_quote(row), separator)) <= len(columns):
        return None
    titles.pop()
    return PieceTableHeader(separator, columns)


def _parse_row_with_header(
    cells: list[str], header: PieceTableHeader, lattice: Lattice | None
) -> tuple[Shape, Copies | None]:
    columns = header.columns
    if len(columns) == 1:  # such a header does not determine the separator
        line = header.separator.join(cells)
        separator = _find_separator(line) or header.separator
        return _parse_headerless_row(tables.split_cells(line, separator), separator, lattice, False)
    is_misaligned = header.separator == tables.SPACES and len(cells) not in (1, len(columns))
    if is_misaligned or any(map(_is_copies, cells[len(columns) :])):
        raise InputError(
            f"the row has {len(cells)} cells, but the header has {len(columns)} columns"
        )
    cells = cells + [""] * (len(columns) - len(cells))
    piece_column_indices = [columns.index(column) for column in PIECE_COLUMNS if column in columns]
    if key.KEY_COLUMN in columns or (piece_column_indices and not any(map(_is_key, cells))):
        index = next(
            (
                i
                for i in piece_column_indices
                if key.KEY_COLUMN in columns or is_standard_name(cells[i])
            ),
            piece_column_indices[0],
        )
    else:
        index = _find_piece(cells)
    shape = key.parse_key(cells[index], lattice)
    fields = [field for i, field in enumerate(zip(columns, cells, strict=False)) if i != index]
    name = tables.unescape_formula(dict(fields).get(user_names.FIELD, ""))
    fields = [(column, _remove_comment(value)) for column, value in fields]
    return user_names.apply_nonstandard_name(shape, name), select_copies(fields)


def _parse_headerless_row(
    cells: list[str], separator: str, lattice: Lattice | None, allow_comments: bool
) -> tuple[Shape, Copies | None]:
    """Parse a row whose copies are the cell after the piece."""
    if separator == "\t":  # several tabs align a column
        cells = [cell for cell in cells if cell]
    index = _find_piece(cells)
    shape = key.parse_key(cells[index], lattice)
    copies = cells[index + 1] if index + 1 < len(cells) else ""
    if allow_comments and not _is_copies(copies) and not any(map(str.isdigit, copies)):
        copies = ""
    if any(map(_is_copies, cells[:index] if copies else cells)):
        raise InputError(
            "cannot tell which column has the copies; add a header row with a column 'copies'"
        )
    return shape, _parse_copies(copies)


def _find_piece(cells: list[str]) -> int:
    """Return the index of the only key, or else of the first name, or else 0."""
    keys = [index for index, cell in enumerate(cells) if _is_key(cell)]
    if len(keys) > 1:
        raise InputError(
            f"{format_value(cells[keys[0]])} and {format_value(cells[keys[1]])} both look like"
            f" keys; give each a line, or name the column of keys {key.KEY_COLUMN!r}"
        )
    return (
        keys[0] if keys else next((i for i, cell in enumerate(cells) if is_standard_name(cell)), 0)
    )


def _is_key(cell: str) -> bool:
    return key.KEY_PATTERN.fullmatch(cell.lower()) is not None


def _is_copies(cell: str) -> bool:
    return tables.parse_integer_cell(_MULTIPLIER.sub(r"\1\2", cell)) is not None or is_range(cell)


def _parse_copies(cell: str) -> Copies | None:
    number = tables.parse_integer_cell(
        _MULTIPLIER.sub(r"\1\2", cell)
    )  # a spreadsheet may write 3.0
    return Copies.parse(cell if number is None else number) if cell else None


def _remove_comment(line: str) -> str:
    """Return `line` without its comment. A # inside quotes does not start one."""
    for match in _COMMENT.finditer(line):
        if line.count('"', 0, match.start()) % 2 == 0:
            return line[: match.start()].rstrip()
    return line


def _close_quote(line: str) -> str:
    """Complete the first line of a row whose quoted cell continues on the next line."""
    return line + '"' * (line.count('"') % 2)
