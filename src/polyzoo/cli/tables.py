"""Prints rows as an aligned table or as CSV."""

import sys
from collections.abc import Iterable, Sequence
from itertools import chain

import polyzoo as pz


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table with integer columns right-aligned and other columns left-aligned."""
    body = list(rows)
    is_numeric = [all(isinstance(row[i], int) for row in body) for i in range(len(header))]
    lines = [[str(value) for value in row] for row in (header, *body)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        fields = zip(line, widths, is_numeric, strict=True)
        padded = (
            text.rjust(width) if align_right else text.ljust(width)
            for text, width, align_right in fields
        )
        print("  ".join(padded).rstrip())


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Stream `rows` as CSV, escaping strings that a spreadsheet would evaluate as formulas."""
    sys.stdout.writelines(map(pz.format_csv_row, chain([header], rows)))
