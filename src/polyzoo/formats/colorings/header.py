"""Decides whether the first row of a file of colorings is a header.

The decision changes the counts, so an ambiguous row raises `InputError`. docs/reference/tables.md
has the rules.
"""

import re
from collections.abc import Callable, Set
from dataclasses import dataclass

from polyzoo.errors import InputError, format_value, warn
from polyzoo.formats.colorings.coded_rows import CodedRows
from polyzoo.formats.colorings.normalization import MIN_CASELESS_LENGTH, fold_case
from polyzoo.groups import Color

# Above this many rows that reuse their colors, a row of only new words is a header.
MIN_LONG_TABLE_ROWS = 10

_POSITION = re.compile(
    r"(?i)[nsewudlrfbt]|[ns][ew]|(?:(?:north|south|east|west|top|bottom|upper|lower|up|down|left"
    r"|right|front|back|middle|cent(?:er|re)|first|second|third|fourth|fifth|sixth)[ _-]?){1,3}"
)
# The stem and the counter of `side 1`, `s0`, `face_a` or `A`.
_SERIES_ITEM = re.compile(r"(.*?)(?:([0-9]{1,9})|(?<![^\W_])([A-Za-z]))")


@dataclass(frozen=True)
class FirstRow:
    """The colors that the first row would have, and whether spaces alone separate its cells."""

    line_number: int
    colors: list[Color]
    is_space_separated: bool


def detect_header(
    first: FirstRow, body: CodedRows, declared: Set[Color], is_listing: Callable[[], bool]
) -> bool:
    """Return whether `first` names the columns of `body`.

    `declared` has the colors that the caller named. `is_listing` tests whether polyzoo could have
    written the file, `first` included.
    """
    cells = set(first.colors)
    if declared >= cells and not _is_numbering(first.colors):
        return False
    if all(isinstance(cell, str) for cell in cells):
        is_header = _classify_words(first, body, declared, is_listing)
    else:
        is_header = _classify_numbers(first, body, is_listing)
    if is_header is None:
        raise InputError(
            f"line {first.line_number}: {format_value(' '.join(map(str, first.colors)))} could be a"
            " header or a coloring; give --header or --no-header (in Python, header=True or False)"
        )
    return is_header


def _classify_numbers(
    first: FirstRow, body: CodedRows, is_listing: Callable[[], bool]
) -> bool | None:
    """Return True for a header, False for a coloring, and None if `first` is ambiguous."""
    if not len(body) or not _is_numbering(first.colors):
        return False
    # Each row may have every color once, as a die does. pandas numbers its columns from 0, and
    # one such row below them can be chance.
    head = body.decode_head(MIN_LONG_TABLE_ROWS if first.colors[0] == 0 else 1)
    if all(set(row) == set(first.colors) for row in head):
        return False
    body_colors = body.collect_colors()
    if all(isinstance(color, str) for color in body_colors):
        return _accept_listing(first) if first.is_space_separated and is_listing() else True
    if len(body) >= MIN_LONG_TABLE_ROWS and not body_colors.issuperset(first.colors):
        return None  # a long listing would use these colors again
    return _accept_listing(first) if first.is_space_separated and is_listing() else None


def _classify_words(
    first: FirstRow, body: CodedRows, declared: Set[Color], is_listing: Callable[[], bool]
) -> bool | None:
    """Return True for a header, False for a coloring, and None if `first` is ambiguous."""
    words = list(map(str, first.colors))
    is_distinct = len(set(words)) == len(words)
    are_positions = is_distinct and len(words) > 1 and all(map(_POSITION.fullmatch, words))
    stem = _find_series_stem(words)
    # Concatenated tables repeat their header.
    other_rows = body.drop_rows_equal_to(first.colors) if is_distinct else body
    body_colors = other_rows.collect_colors()
    if not body_colors:
        return None if are_positions and not len(body) and not is_listing() else False
    if shared_count := _count_shared_words(
        words, body_colors
    ):  # as N,E,S,W above the colors W and B
        if shared_count == len(words) or not (are_positions or stem is not None):
            return False
        return _accept_listing(first) if is_listing() else None

    if declared >= body_colors and declared.isdisjoint(words):
        return True
    # A name of the same form as the colors below it, such as a single letter, may be a color.
    body_stems = set(map(_get_stem, body_colors))
    if are_positions:
        has_same_form = "" in body_stems and all(len(word) == 1 for word in words)
        return _accept_listing(first) if has_same_form and is_listing() else True
    if stem is not None and stem not in body_stems:
        return True
    return _classify_new_words(first, other_rows, len(other_rows) < len(body), is_listing)


def _classify_new_words(
    first: FirstRow, body: CodedRows, is_repeated: bool, is_listing: Callable[[], bool]
) -> bool | None:
    """As `_classify_words`, for arbitrary words that do not occur in `body`."""
    is_distinct = len(set(first.colors)) == len(first.colors)
    if all(isinstance(color, int) for color in body.collect_colors()):
        could_be_sample = first.is_space_separated and not is_distinct and is_listing()
        return _accept_listing(first) if could_be_sample else True
    if not is_distinct:
        return False
    is_long = len(body) >= MIN_LONG_TABLE_ROWS and len(first.colors) > 1 and not is_repeated
    if is_long and min(body.count_colors().values()) > 1:
        return True
    return _accept_listing(first) if first.is_space_separated and is_listing() else None


def _count_shared_words(words: list[str], colors: Set[Color]) -> int:
    """Return how many `words` are among `colors`, exactly or after `fold_case`."""
    folded = {fold_case(color) for color in colors if isinstance(color, str)}
    return sum(
        word in colors or (len(word) >= MIN_CASELESS_LENGTH and fold_case(word) in folded)
        for word in words
    )


def _accept_listing(first: FirstRow) -> bool:
    """Warn and return False: polyzoo's output has no header, and must read back unchanged."""
    warn(
        f"line {first.line_number} was read as a coloring, since all rows are representatives,"
        " as in a listing; if it is a header, use --header"
    )
    return False


def _is_numbering(colors: list[Color]) -> bool:
    count = len(colors)
    return count > 1 and colors in (list(range(count)), list(range(1, count + 1)))


def _get_stem(color: Color) -> str | None:
    match = _SERIES_ITEM.fullmatch(color) if isinstance(color, str) else None
    return match[1] if match else None


def _find_series_stem(words: list[str]) -> str | None:
    """Return the common stem if the words are consecutive, as `s0 s1 s2` and `A B C` are."""
    matches = list(filter(None, map(_SERIES_ITEM.fullmatch, words)))
    if len(matches) < max(len(words), 2) or len({match[1] for match in matches}) > 1:
        return None
    # --fields may reorder the columns.
    counters = sorted(int(m[2]) if m[2] else ord(m[3].lower()) for m in matches)
    is_consecutive = counters == list(range(counters[0], counters[0] + len(counters)))
    return matches[0][1] if is_consecutive else None
