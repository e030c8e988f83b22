"""The shared table parser: splits lines into cells, and identifies comments and titles.

The readers of keys, matrices, colorings and generators all use it, each with a predicate for its
own rows. docs/reference/tables.md has the rules.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from polyzoo.errors import InputError, format_value, warn

type Line = tuple[int, str]  # a line's number, from 1, and its text
type Row = tuple[int, list[str]]  # the number of a row's first line, and its cells

SPACES = " "  # as a separator: any run of white space
CHARACTERS = ""  # as a separator: none, so that each character is a cell
SEPARATORS = ("\t", ";", ",", SPACES)  # in order of precedence

SAMPLE_LINE_COUNT = 50  # the separator is chosen from this many lines
MAX_TITLE_LINES = 50  # lines above the first row
MAX_LINE_WARNINGS = 5  # individual warnings for each kind of line

# A color may look like #ff0000, so a comment needs a space after its mark.
_COMMENT = re.compile(r"\s*#+(\s|$)")
_LEADING_WORD = re.compile(r'[\s,;"]*[^\W\d_]')
_INTEGER = re.compile(r"([+-]?\d{1,1000})(?:\.0+)?")
_SCIENTIFIC = re.compile(r"[+-]?[0-9](\.[0-9]{1,30})?[eE]\+[0-9]{2}")
# A spreadsheet evaluates a cell that starts with one of these characters, unless an apostrophe
# precedes it. A single + or - and a plain number are safe.
_FORMULA = re.compile(r"'*(?![+-]([0-9]*\.?[0-9]+)?\Z)[=+\-@\t\r]")


def is_comment(line: str) -> bool:
    return "#" in line and _COMMENT.match(line) is not None


def parse_rows(
    lines: Iterable[Line], separator: str, should_skip: Callable[[Line], bool] | None = None
) -> Iterator[Row]:
    """Yield the nonblank rows, with their cells stripped and trailing blank cells removed.

    A quoted cell may span several lines. A line that starts like a comment is omitted if
    `should_skip` is None or returns True for it.
    """
    lines = iter(lines)
    for number, line in lines:
        if (
            "#" in line
            and is_comment(line)
            and (should_skip is None or should_skip((number, line)))
        ):
            continue
        if separator == CHARACTERS:
            cells = list(line.strip())
        elif '"' in line:
            cells = _parse_quoted_cells((number, line), lines, separator)
        elif separator == SPACES:
            cells = line.split()
        else:  # equivalent to csv.reader without quotes, but faster
            cells = list(map(str.strip, line.split(separator)))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def split_cells(line: str, separator: str) -> list[str]:
    """Return the cells of one `line`, even of a comment, or [] if a quote is not closed."""
    with suppress(InputError):
        for _, cells in parse_rows([(1, line)], separator, should_skip=lambda _: False):
            return cells
    return []


def _parse_quoted_cells(first: Line, remaining: Iterator[Line], separator: str) -> list[str]:
    """Return the cells of the row that starts at `first`, consuming `remaining` as needed."""
    number, texts = first[0], []

    def iter_lines() -> Iterator[str]:
        for _, line in chain([first], remaining):
            texts.append(" ".join(line.split()) if separator == SPACES else line)
            yield f"{texts[-1]}\n"
        raise csv.Error("the quote is not closed")

    try:
        cells = next(csv.reader(iter_lines(), delimiter=separator, skipinitialspace=True))
        if len(texts) > 1:  # otherwise two unmatched quotes could enclose several rows
            next(csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(f"line {number}: malformed quoted cell: {error}") from None
    return list(map(str.strip, cells))


def select_separator(sample: Sequence[Line], is_valid_width: Callable[[int], bool]) -> str:
    """Return the separator for which most rows of `sample` satisfy `is_valid_width`.

    If there is none, return the closest, so that an error reports a meaningful cell count.
    """

    # Close a multi-line quoted cell at the end of its first line.
    lines = [line + '"' if line.count('"') % 2 else line for _, line in sample]
    unquoted = ["".join(line.split('"')[::2]) for line in lines]

    def score_separator(separator: str) -> tuple[int, int, int]:
        if separator in ",;" and not any(separator in line for line in unquoted):
            return 0, 0, 0
        widths = [len(split_cells(line, separator)) for line in lines]
        valid_count = sum(map(is_valid_width, widths))
        extra_cell_count = sum(
            is_valid_width(width - 1) and not is_valid_width(width) for width in widths
        )
        return valid_count, extra_cell_count, sum(width > 1 for width in widths)

    # Spaces also occur after commas and inside names, so commas and semicolons have precedence.
    punctuated_count = sum("," in line or ";" in line for line in unquoted)
    if 2 * punctuated_count > len(lines):
        return max(
            (candidate for candidate in SEPARATORS if candidate != SPACES), key=score_separator
        )
    return max(SEPARATORS, key=score_separator)


def parse_integer_cell(cell: str) -> int | None:
    """Return the integer in `cell`, such as 7 for `7`, `07`, `7.0` or `7.000e+00`, or None."""
    if match := _INTEGER.fullmatch(cell):
        return int(match[1])
    if _SCIENTIFIC.fullmatch(cell):
        from decimal import Decimal

        numerator, denominator = Decimal(cell).as_integer_ratio()
        if denominator == 1:
            return numerator
    return None


def has_leading_word(line: str) -> bool:
    """Return whether `line` starts with a letter, as a title above numbers or symbols must."""
    return _LEADING_WORD.match(line) is not None


def split_titles[Content: (str, list[str])](
    lines: Iterable[tuple[int, Content]],
    is_title: Callable[[Content], bool],
    max_titles: int = MAX_TITLE_LINES,
) -> tuple[list[tuple[int, Content]], Iterator[tuple[int, Content]]]:
    """Return the leading lines that satisfy `is_title`, and an iterator over the others."""
    titles: list[tuple[int, Content]] = []
    remaining = iter(lines)
    for number, content in remaining:
        if len(titles) == max_titles or not is_title(content):
            return titles, chain([(number, content)], remaining)
        titles.append((number, content))
    return titles, remaining


class LineReporter:
    """Warns of lines that were handled by `action`: the first few singly, then as a total."""

    def __init__(self, action: str = "skipped as a title", hint: str = "") -> None:
        self.action = action
        self.hint = f"; {hint}" if hint else ""
        self.count = 0
        self.last_line_number = 0

    def add(self, line: Line) -> None:
        self.count += 1
        self.last_line_number, text = line
        if self.count <= MAX_LINE_WARNINGS:
            warn(
                f"line {self.last_line_number} was {self.action}:"
                f" {format_value(text.strip())}{self.hint}"
            )

    def close(self) -> None:
        if self.count > MAX_LINE_WARNINGS:
            warn(
                f"{self.count:,} lines in all, up to line {self.last_line_number},"
                f" were each {self.action}"
            )


def report_titles(titles: Iterable[Line]) -> None:
    report = LineReporter()
    for title in titles:
        report.add(title)
    report.close()


def escape_formula(label: str) -> str:
    """Escape `label`, so that a spreadsheet does not evaluate it as a formula."""
    return f"'{label}" if _FORMULA.match(label) else label


def unescape_formula(cell: str) -> str:
    """Return the label in `cell`. This is the inverse of `escape_formula`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
