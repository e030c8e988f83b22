"""Detects the dialect of a file of colorings, and splits its lines into rows of color cells."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import chain

from polyzoo.errors import InputError, warn
from polyzoo.files import validate_decoded
from polyzoo.formats import tables
from polyzoo.formats.colorings import json
from polyzoo.formats.colorings.supercells import strip_supercells
from polyzoo.formats.colorings.writing import parse_color
from polyzoo.formats.tables import CHARACTERS, SPACES, Line, Row
from polyzoo.groups import Color
from polyzoo.messages import pluralize

_COUNT = re.compile("[1-9][0-9]*")
_ENERGY = re.compile(r"-?[0-9]+\.[0-9]{6}")
MULTIPLICITY_SAMPLE_ROWS = 10  # each row costs a pass over the group


class RowParser:
    """Splits lines into rows of `site_count` colors, plus a caption if `captioned`.

    Args:
        columns: The indices of the cells to select from longer rows, or None for all.
        compute_multiplicity: Returns the size of a coloring's class, to recognize the output of
            `list --multiplicity`.
        supercell: The supercell of a crystal, or None for any other group.
    """

    def __init__(
        self,
        site_count: int,
        columns: Sequence[int] | None,
        captioned: bool,
        compute_multiplicity: Callable[[list[str]], int],
        supercell: str | None,
    ) -> None:
        self.supercell = supercell
        self.site_count = site_count
        self.compute_multiplicity = compute_multiplicity
        self.captioned = captioned
        self.width = site_count + 1 if captioned else site_count
        self.has_fields = columns is not None
        self.columns = columns or range(self.width)
        self.min_row_width = max(self.columns) + 1
        self.separator = SPACES
        self.is_json = False
        self.trailing_columns: list[re.Pattern[str]] = []  # after the colors, in a listing
        self.has_valid_row = True  # whether any sampled row has the expected width
        self.commented_rows: list[int] = []  # the first two lines that could be commented out
        self.hash_rows: list[Row] = []  # comments that are colorings if # is a color
        self.retained_lines = tables.LineReporter(
            "read as a row, though it starts with #", "if it is a comment, start it with ##"
        )
        self.skipped_lines = tables.LineReporter(
            "skipped as a comment, though it is as long as a row",
            "if it is one, put its first cell in quotes",
        )

    def parse_rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        lines = iter(lines)
        if self.supercell is not None and not self.has_fields:
            lines = strip_supercells(lines, self.supercell)
        head, sample = _read_sample(lines)
        if json.is_json(sample):
            return self._parse_json(chain(head, lines))
        self._detect_dialect(sample)
        self.has_valid_row = bool(self.trailing_columns) or any(
            self._is_valid_width(len(tables.split_cells(line, self.separator)))
            for _, line in sample
        )
        rows = tables.parse_rows(chain(head, lines), self.separator, self._should_skip)
        if self.has_fields:
            return self._select_columns(rows)
        if self.site_count + len(self.trailing_columns) > self.width:
            return self._strip_trailing_columns(rows)
        return rows

    def close(self) -> None:
        self.retained_lines.close()
        self.skipped_lines.close()

    def validate_hash_lines(self, header_line: int | None, colors: Set[Color]) -> None:
        """Raise `InputError` for a line that could be a comment or a coloring of `colors`."""
        for number, cells in self.hash_rows:
            if colors >= set(map(parse_color, cells)):
                raise _make_hash_error(number)
        for number in self.commented_rows:
            if number != header_line:
                raise _make_hash_error(number)

    def validate_row(self, row: Row) -> list[str]:
        """Return the cells of `row`, or raise `InputError` if it is not a coloring."""
        number, cells = row
        if len(cells) != self.width:
            validate_decoded("".join(cells))
            raise InputError(
                f"line {number}: expected {pluralize(self.width, 'color')}, but found {len(cells)}"
                + self._build_width_hint(len(cells))
            )
        if "" in cells:
            raise InputError(f"line {number}: cell {self.columns[cells.index('')] + 1} is blank")
        return cells

    def _build_width_hint(self, cell_count: int) -> str:
        hint = ""
        if cell_count > self.width and not self.is_json:
            first, last = f"1..{self.width}", f"{cell_count - self.width + 1}..{cell_count}"
            hint += f"; --fields selects columns: {first} are the first, and {last} the last"
            if cell_count == self.site_count + 1:
                hint += ", and colorings draw --captioned takes one more for a caption"
        if not self.has_valid_row and (cell_count < self.width or self.supercell is not None):
            options = "--content, --colors and " + (
                "--supercell" if self.supercell else "--element"
            )
            hint += f"; if colorings list wrote these rows, give the same {options} here"
        return hint

    def _parse_json(self, lines: Iterable[Line]) -> Iterator[Row]:
        if self.has_fields:
            raise InputError("--fields selects the columns of a table, but this is JSON")
        self.is_json, self.has_valid_row = True, False
        return self._validate_rows(json.parse_rows(lines, self.captioned, self.supercell))

    def _validate_rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Validate and yield `rows`, none of which can be a title."""
        for row in rows:
            self.validate_row(row)
            self.has_valid_row = True
            yield row

    def _detect_dialect(self, sample: list[Line]) -> None:
        """Set `separator` and `trailing_columns`."""
        if not self.has_fields and self._has_counts(sample):
            self.separator, self.trailing_columns = SPACES, [_COUNT]
            return
        self.separator = self._detect_separator(sample)
        if self.has_fields or self._detect_energies(sample) or self.captioned:
            return
        if separator := self._detect_multiplicities(sample):
            self.separator, self.trailing_columns = separator, [_COUNT]
            warn("the last column holds the multiplicities of the colorings, and is not used")

    def _detect_energies(self, sample: list[Line]) -> bool:
        """Return whether `sample` is output of `list --lowest`, and if so set its dialect."""
        if self.supercell is None or not sample:
            return False
        separator = tables.select_separator(sample, lambda width: width > self.site_count)
        rows = [tables.split_cells(line, separator) for _, line in sample]
        dialects = {"energies": [_ENERGY], "multiplicities and energies": [_COUNT, _ENERGY]}
        for columns, trailing_columns in dialects.items():
            if all(self._has_trailing_columns(cells, trailing_columns) for cells in rows):
                self.separator, self.trailing_columns = separator, trailing_columns
                if not self.captioned:
                    warn(f"the {columns} after the colors are not used")
                elif _COUNT in trailing_columns:
                    warn("the energies are the captions, and the multiplicities are not used")
                return True
        return False

    def _has_trailing_columns(
        self, cells: list[str], trailing_columns: list[re.Pattern[str]]
    ) -> bool:
        trailing_cells = cells[self.site_count :]
        return len(trailing_cells) == len(trailing_columns) and all(
            map(re.fullmatch, trailing_columns, trailing_cells)
        )

    def _detect_multiplicities(self, sample: list[Line]) -> str | None:
        """Return the separator if each line ends in its coloring's multiplicity, or else None.

        The width alone is not sufficient, since the extra cell could be a leading row number.
        """
        if not sample or self._is_valid_width(
            len(tables.split_cells(sample[0][1], self.separator))
        ):
            return None
        separator = tables.select_separator(sample, lambda width: width == self.site_count + 1)
        for _, line in sample[:MULTIPLICITY_SAMPLE_ROWS]:
            cells = tables.split_cells(line, separator)
            if len(cells) != self.site_count + 1 or cells[-1] != str(
                self.compute_multiplicity(cells[:-1])
            ):
                return None
        return separator

    def _is_valid_width(self, width: int) -> bool:
        return width >= self.min_row_width if self.has_fields else width == self.width

    def _has_counts(self, sample: list[Line]) -> bool:
        """Return whether each line has space-separated colors, a tab and a count."""
        for _, line in sample:
            colors, _, count = line.partition("\t")
            if (
                not _COUNT.fullmatch(count)
                or len(tables.split_cells(colors, SPACES)) != self.site_count
            ):
                return False
        return bool(sample)

    def _detect_separator(self, sample: list[Line]) -> str:
        if self.width == 1 and self.supercell is not None and not self.has_fields:
            # A separator that does not occur would match, and turn an entire row into one color.
            return tables.select_separator(sample, lambda width: width > 1)
        words = [line.strip() for _, line in sample if not re.search(r'[\s,;"]', line.strip())]
        unseparated_count = sum(len(word) == self.width for word in words)
        if self.width > 1 and not self.has_fields and 2 * unseparated_count >= len(sample) > 0:
            separator = tables.select_separator(sample, self._is_valid_width)
            if not any(
                self._is_valid_width(len(tables.split_cells(line, separator))) for _, line in sample
            ):
                return CHARACTERS
        return tables.select_separator(sample, self._is_valid_width)

    def _should_skip(self, line: Line) -> bool:
        """Return whether `line` is a comment. `#` can also be a color, or start a name."""
        number, text = line
        cells = tables.split_cells(text, self.separator)
        if self.separator == CHARACTERS:
            return not self._is_valid_width(len(cells)) or len(text.split()) > 1
        if not self._is_valid_width(len(cells)) or cells[0].startswith("##"):
            return True
        colors = [cells[column] for column in self.columns[: self.site_count]]
        if self.separator == SPACES:
            if "#" in colors and all(len(color) == 1 for color in colors):
                raise _make_hash_error(number)
            if "#" in colors:
                self.hash_rows.append((number, colors))
        elif cells[0] == "#":
            self.retained_lines.add(line)
            return False
        elif 0 not in self.columns[: self.site_count]:
            if len(self.commented_rows) < 2:  # the first may be the header
                self.commented_rows.append(number)
            return False
        self.skipped_lines.add(line)
        return True

    def _select_columns(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Yield the selected cells. A row's only cell is retained, since it may be a title."""
        for number, cells in rows:
            nonblank = list(filter(None, cells))
            if len(nonblank) == 1 and self.width > 1:
                yield number, nonblank
            else:
                yield number, [cells[i] if i < len(cells) else "" for i in self.columns]

    def _strip_trailing_columns(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Yield the colors of each row, and its last cell if that is a caption."""
        for number, cells in rows:
            if not self._has_trailing_columns(cells, self.trailing_columns):
                description = " and ".join(
                    "a count" if pattern is _COUNT else "an energy"
                    for pattern in self.trailing_columns
                )
                raise InputError(
                    f"line {number}: expected {pluralize(self.site_count, 'color')} and"
                    f" {description}, as in those above"
                )
            colors = cells[: self.site_count]
            yield number, [*colors, cells[-1]] if self.captioned else colors


def _make_hash_error(line_number: int) -> InputError:
    return InputError(
        f"line {line_number} could be a comment or a coloring; put the first cell of a coloring"
        ' in quotes, as in "#", or start a comment with ##'
    )


def _read_sample(lines: Iterator[Line]) -> tuple[list[Line], list[Line]]:
    """Return the first lines of a file, and those among them that indicate its dialect."""
    head: list[Line] = []
    sample: list[Line] = []
    for line in lines:
        head.append(line)
        if line[1].strip() and not tables.is_comment(line[1]):
            sample.append(line)
        if len(sample) == tables.SAMPLE_LINE_COUNT or len(head) == tables.SAMPLE_LINE_COUNT**2:
            break
    return head, sample or [line for line in head if line[1].strip()]
