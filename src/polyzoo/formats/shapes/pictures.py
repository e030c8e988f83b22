"""Distinguishes the rows of a text picture from its titles, and parses the rows into a shape."""

import re

from polyzoo.errors import InputError, add_error_context, format_value
from polyzoo.formats import tables
from polyzoo.formats.shapes import layouts, matrices, triangles, user_names
from polyzoo.formats.shapes.layouts import EMPTY, FILLED, FILLED_PATTERN, LAYER_SEPARATOR
from polyzoo.formats.tables import Line
from polyzoo.lattices import Lattice
from polyzoo.shapes import Shape

MIN_LETTERED_ROW_LENGTH = 4  # letters in a picture with one row, since III may be a title

_INVALID_CHARACTER = re.compile(f"[^{re.escape(FILLED + EMPTY + LAYER_SEPARATOR)} ]")
_DELETE_GAPS = str.maketrans("", "", f"{EMPTY}{LAYER_SEPARATOR} /")
_MATRIX_CELL = re.compile(r"(?:^|[,;\t]) *[01] *(?:[,;\t]|$)")
_BLOCK_CHARACTERS = re.compile("[#*\N{FULL BLOCK}\N{BLACK SQUARE}]")
_OTHER_FORMAT = re.compile(r"(?i)[a-z0-9-]+_[0-9a-v]+(\t|$)|\{|[A-Z]\? ")
_UNDERLINE = re.compile("---+|===+")
_WORD_CHARACTER = re.compile(r"[^\W01XxOo_]")  # a letter or digit that is neither cell nor gap


def has_words(line: str) -> bool:
    """Return whether `line` is a comment with too many letters to be a mistyped row."""
    return tables.is_comment(line) and len(_WORD_CHARACTER.findall(line)) > 1


def is_title(line: str, below_title: bool = False) -> bool:
    line = line.strip()
    if _is_explicit_title(line) or (below_title and is_underline(line)):
        return True
    if triangles.is_top_row(line):
        return False
    if not _WORD_CHARACTER.search(line) or _BLOCK_CHARACTERS.search(line.split(maxsplit=1)[0]):
        return False
    return not _OTHER_FORMAT.match(line) and not matrices.is_row(line)


def is_underline(line: str) -> bool:
    return _UNDERLINE.fullmatch(line.strip()) is not None


def _is_explicit_title(title: str) -> bool:
    """Return whether the syntax of `title` rules out that it is a row."""
    return title.endswith(":") or has_words(title) or user_names.parse_name_line(title) is not None


def find_drawing_letter(line: str) -> str | None:
    """Return the letter or digit that `line` is drawn in, if it has only that one and gaps."""
    characters = set(line.translate(_DELETE_GAPS).strip())
    return (
        characters.pop()
        if len(characters) == 1 and _WORD_CHARACTER.fullmatch("".join(characters))
        else None
    )


def find_lettered_picture(lines: list[Line], follows_lettered: bool) -> int | None:
    """Return the index at which a trailing picture such as LLL over L.. starts, or `None`.

    `follows_lettered` is whether the previous picture was also drawn in a letter.
    """
    letter = find_drawing_letter(lines[-1][1])
    if letter is None:
        return None
    start = len(lines) - 1
    while start > 0 and find_drawing_letter(lines[start - 1][1]) == letter:
        start -= 1
    rows = [row for _, line in lines[start:] for row in line.split("/")]
    min_length = 2 if follows_lettered else MIN_LETTERED_ROW_LENGTH
    return start if len(rows) > 1 or rows[0].count(letter) >= min_length else None


def parse_picture(title: Line | None, lines: list[Line], lattice: Lattice) -> Shape:
    """Parse the rows of one picture. `title` is the last title line before it."""
    rows = parse_picture_rows(title, lines, lattice)
    with add_error_context(f"line {lines[0][0]}"):
        return Shape.from_cells(lattice, layouts.parse_cells(rows, lattice))


def parse_picture_rows(title: Line | None, lines: list[Line], lattice: Lattice) -> list[str]:
    """Validate a picture or matrix, and return its rows in the form that `layouts` parses."""
    indent = min(len(row) - len(row.lstrip("\t")) for _, row in lines)
    lines = [(number, row[indent:]) for number, row in lines]
    matrix = matrices.convert_to_picture(lines)
    rows = [_validate_row(number, row, lattice) for number, row in matrix or lines]
    first_line = lines[0][0]
    with add_error_context(f"line {first_line}"):
        if len(lines) > 1 and lines[1][0] != first_line:
            _validate_first_row(rows)
        if title and title[0] == first_line - 1:
            _validate_title(title[1], rows, matrix is not None)
        _validate_cell_characters(rows)
    return rows


def _validate_row(number: int, row: str, lattice: Lattice) -> str:
    if invalid := _INVALID_CHARACTER.search(row):
        if invalid[0] == "\t":
            raise InputError(f"line {number}: a tab could be any number of gaps; use spaces or .")
        hint = "; a matrix has a 0 or a 1 in each cell" if invalid[0] in ",;" else ""
        raise InputError(f"line {number}: {invalid[0]!r} is neither a cell (#) nor a gap (.){hint}")
    if LAYER_SEPARATOR in row and lattice.name != "cube":
        raise InputError(
            f"line {number}: {LAYER_SEPARATOR} separates layers of cubes; give --lattice cube"
        )
    return row


def _validate_first_row(rows: list[str]) -> None:
    """Reject an ambiguous first row: X, O and 1 are cells, but also common names of pieces."""
    first, below = rows[0].strip(), "".join(rows[1:]).lower()
    characters = {character for character in FILLED.lower() if character in first.lower()}
    if (
        first.isalnum()
        and characters
        and FILLED_PATTERN.search(below)
        and not any(character in below for character in characters)
    ):
        raise InputError(
            f"{format_value(first)} could be a title or a row; end a title with a colon, and use"
            " one character for the cells of a picture"
        )


def _validate_title(title: str, rows: list[str], is_matrix: bool) -> None:
    """Reject a title that could be a row with one typo, instead of dropping that row."""
    if _is_explicit_title(title):
        return
    characters = [
        character
        for character in FILLED
        if character in title and any(character in row for row in rows)
    ]
    is_typo = characters and _INVALID_CHARACTER.subn("", title, count=2)[1] == 1
    if is_typo or (is_matrix and _MATRIX_CELL.search(title)):
        raise InputError(
            f"{format_value(title)} above could be a title or a mistyped row;"
            " end a title with a colon"
        )


def _validate_cell_characters(rows: list[str]) -> None:
    """Reject two different characters for cells, since one of them may denote gaps."""
    text = "".join(rows).lower()
    characters = [character for character in dict.fromkeys(FILLED.lower()) if character in text]
    if len(characters) < 2:
        return
    first, second = characters[:2]
    raise InputError(
        f"beside {first.upper()}, {second.upper()} could be a cell or a gap; write gaps as ., and"
        " use one character for the cells of a picture"
    )
