"""Detects the format of a text input, and the line on which its first record starts."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice, takewhile

from polyzoo.formats import tables
from polyzoo.formats.shapes import key, matrices, pictures, user_names
from polyzoo.formats.shapes.catalog import FORMATS, ShapeFormat
from polyzoo.formats.shapes.lines import MAX_TITLES, Lines, is_blank
from polyzoo.formats.tables import Line

TEXT, KEY, HEESCH = FORMATS["text"], FORMATS["key"], FORMATS["heesch"]

HEAD_LINE_COUNT = 10_000  # the maximum number of leading comments and titles to skip

_PAIRS = re.compile(r"(?:-?[0-9]{1,18}\s++-?[0-9]{1,18}(?:\s++|$)){2,}+")
_SEPARATED_ONES = re.compile(r"1(?:\s++0)++\s++1")


def detect_text_format(
    lines: Lines, format: ShapeFormat | None
) -> tuple[ShapeFormat, Iterator[Line]]:
    """Return the format and the lines for its parser, and report the skipped titles."""
    if format is TEXT:
        return TEXT, iter(lines)
    head, rest = _split_head(iter(lines))
    nonblank = [line for line in head if not is_blank(line[1])]
    titles = [line for line in nonblank if not tables.is_comment(line[1])]
    first = next(rest, None)
    if first is None:  # a title needs a record below it, so let the parser reject it
        if format is None and not titles and nonblank and all(map(_has_words, nonblank)):
            return KEY, iter([])
        return format or TEXT, iter(head if format is None else titles)
    if format is None:
        if len(nonblank) > len(titles) and not any(map(_has_words, nonblank)):  # rows such as ##
            return TEXT, chain(head, [first], rest)
        lookahead: list[Line] = []
        format = _detect_from_record(first[1].strip(), _peek_lines(rest, lookahead))
        rest = chain(lookahead, rest)
        if format is TEXT:  # the text parser handles titles itself
            return _detect_pictures_or_keys(head, chain([first], rest), titles)
    tables.report_titles(titles)
    return format, chain([first], rest)


def _detect_pictures_or_keys(
    head: list[Line], lines: Iterator[Line], titles: list[Line]
) -> tuple[ShapeFormat, Iterator[Line]]:
    """Return `text`, unless the lines that look like a picture's titles are followed by keys."""

    def is_above_keys(line: str) -> bool:
        return is_blank(line) or (pictures.is_title(line) and not _has_key(line))

    above, rest = tables.split_titles(lines, is_above_keys, 2 * MAX_TITLES)
    first = list(islice(rest, 1))
    if not first or not _has_key(first[0][1]):
        return TEXT, chain(head, above, first, rest)
    nonblank = (line for line in above if not is_blank(line[1]))
    more_titles, records = tables.split_titles(
        nonblank, lambda line: not (key.parse_header(line) or key.find_name(line))
    )
    tables.report_titles(titles + more_titles)
    return KEY, chain(records, first, rest)


def _has_key(line: str) -> bool:
    """Return whether `line` is a key, a row that contains one, or a row of `info` output."""
    if user_names.parse_name_line(line):
        return False
    starts_with_key = key.KEY_PATTERN.fullmatch(line.partition("  ")[0]) is not None
    return starts_with_key or bool(key.find_keys(line))


def match_signature(record: str) -> ShapeFormat | None:
    """Return the first format whose `signature` matches `record`, or `None`."""
    for format in FORMATS.values():
        if format.signature and re.match(format.signature, record):
            return format
    return None


def _split_head(lines: Iterator[Line]) -> tuple[list[Line], Iterator[Line]]:
    """Split off the leading blank lines, comments and titles from the remaining lines."""
    title_count = 0

    def is_above_records(line: str) -> bool:
        nonlocal title_count
        if is_blank(line) or tables.is_comment(line):
            return True
        title_count += 1
        return title_count <= MAX_TITLES and _is_prose(line.strip(' \t,;"'))

    from_first_nonblank = dropwhile(lambda line: is_blank(line[1]), lines)
    return tables.split_titles(from_first_nonblank, is_above_records, HEAD_LINE_COUNT)


def _has_words(line: Line) -> bool:
    return pictures.has_words(line[1])


def _is_prose(line: str) -> bool:
    """Return whether `line` consists of several words and cannot be a mistyped record."""
    if not re.match(r"[^\W\d_][^\s_]* +\S", line) or match_signature(line):
        return False
    if key.parse_header(line) or key.find_keys(line) or key.find_name(line):
        return False
    return any(letter.isalpha() and letter not in "abcdeox" for letter in line[1:].lower())


def _peek_lines(lines: Iterable[Line], consumed: list[Line]) -> Iterator[str]:
    """Yield the next few lines on demand, and append each to `consumed`."""
    for line in islice(lines, 2 * MAX_TITLES + 2):
        consumed.append(line)
        yield line[1].strip()


def _detect_from_record(record: str, following: Iterator[str]) -> ShapeFormat:
    """Detect the format from the first record and, if it is ambiguous, the `following` lines."""
    format = match_signature(record)
    if format and not format.is_free_only:
        return format
    if matrices.is_row(record) or user_names.parse_name_line(record):
        return TEXT
    if key.parse_header(record):
        return TEXT if _has_picture_before_key(following) else KEY
    if key.find_keys(record):
        return KEY
    if _PAIRS.fullmatch(record):
        return HEESCH if _is_coordinate_list(record, list(following)) else TEXT
    return _detect_from_word(record, format, following)


def _detect_from_word(
    record: str, format: ShapeFormat | None, following: Iterator[str]
) -> ShapeFormat:
    """Distinguish a boundary code in `format`, a name, a title, and a row drawn in one letter."""
    letter, name = pictures.find_drawing_letter(record), key.find_name(record)
    if not (letter or name):
        return format or TEXT
    below = list(following)
    if len(record) == 1 and record.isalpha() and _has_picture_before_key(below):
        return TEXT  # pieces are often named A, B and C, and no boundary code is so short
    if letter and below and pictures.find_drawing_letter(below[0]) == letter:
        # Lines such as eee or 55 are also boundary codes, which have no gaps.
        if format is None or not below[0].isalnum():
            return TEXT
    elif name and not _has_picture_before_key(below):
        return KEY  # otherwise the name is the title of a picture
    return format or TEXT


def _has_picture_before_key(lines: Iterable[str]) -> bool:
    """Return whether a row of a picture precedes the first key in `lines`."""
    for line in lines:
        if _has_key(line):
            return False
        if not is_blank(line) and not pictures.is_title(line, below_title=True):
            return True
    return False


def _is_coordinate_list(record: str, following: list[str]) -> bool:
    """Return whether lines of numbers must be coordinate pairs, because they are not a matrix."""
    rows = [record, *takewhile(_PAIRS.fullmatch, following)]
    for row in rows:
        numbers = row.split()
        cells = list(zip(numbers[::2], numbers[1::2], strict=True))
        if len(set(cells)) < len(cells):
            return False
    is_binary_row = [set(row.split()) <= {"0", "1"} for row in rows]
    if not is_binary_row[0]:
        # Numbers can also be the title of a picture, or the header of a matrix.
        from polyzoo.formats.shapes.heesch import STATUS

        if following and STATUS.fullmatch(following[0]):
            return True
        return not _is_numeric_header(record) and not _has_picture_before_key(
            following[len(rows) - 1 :]
        )
    if not all(is_binary_row):
        return True
    # A matrix with one row is a shape only if its 1s are contiguous.
    is_single_row = not following or not re.fullmatch(r"[01\s]+", following[0])
    return is_single_row and _SEPARATED_ONES.search(record) is not None


def _is_numeric_header(record: str) -> bool:
    """Return whether `record` consists of consecutive integers."""
    numbers = list(map(int, record.split()))
    return numbers == list(range(numbers[0], numbers[0] + len(numbers)))
