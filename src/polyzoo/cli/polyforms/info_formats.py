"""The output formats of `polyzoo info`: table, CSV and JSON.

Most rows equal an earlier row except for the key, so the formatted remainder of a row is cached.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from polyzoo import format_csv_row, format_property, list_properties

COLUMNS = ("key", "name", "size", *list_properties())
GAP = "  "  # between the columns of a table

BUFFERED_BATCH_COUNT = 256  # further batches are spilled to a temporary file

type Cells = tuple[int | str, ...]  # of a row, after its key

_typed_cache = lru_cache(maxsize=1 << 14, typed=True)  # 1 and True are formatted differently


class PropertyBatch(NamedTuple):
    """The keys of a batch of shapes, and the other columns that their lattice defines."""

    keys: Sequence[str]
    columns: dict[str, Sequence[Any]]

    def get_all_columns(self) -> list[Iterable[Any]]:
        return [self.columns.get(name, repeat(None)) for name in COLUMNS[1:]]

    def format_cells(self) -> Iterator[Cells]:
        return map(_format_cells, *self.get_all_columns())


def print_csv(batches: Iterable[PropertyBatch]) -> None:
    """Stream CSV, escaping strings that a spreadsheet would evaluate as formulas."""
    print(COLUMNS[0], end=_format_csv_suffix(*COLUMNS[1:]))
    for batch in batches:
        sys.stdout.write(_join_rows(batch.keys, map(_format_csv_suffix, *batch.get_all_columns())))


def print_json(batches: Iterable[PropertyBatch]) -> None:
    """Stream a single JSON array."""
    print("[", end="")
    delimiter, separator = ",\n ", ""
    for batch in batches:
        suffixes = map(_format_json_suffix, repeat(tuple(batch.columns)), *batch.columns.values())
        pairs = zip(batch.keys, suffixes, strict=True)
        objects = [f'{{"key": "{key}", {suffix}' for key, suffix in pairs]
        sys.stdout.write(separator + delimiter.join(objects))
        separator = delimiter
    print("]")


def print_table(batches: Iterable[PropertyBatch]) -> None:
    """Print a table with integer columns right-aligned and other columns left-aligned."""
    key_width, *widths = map(len, COLUMNS)
    is_numeric = [True] * len(widths)

    def measure_columns() -> Iterator[tuple[Sequence[str], list[Cells]]]:
        nonlocal key_width
        for batch in batches:
            keys, cells = batch.keys, list(batch.format_cells())
            key_width = max(key_width, *map(len, keys))
            for i, column in enumerate(map(set, zip(*set(cells), strict=True))):
                widths[i] = max(widths[i], *(len(str(cell)) for cell in column))
                is_numeric[i] = is_numeric[i] and all(isinstance(cell, int) for cell in column)
            yield keys, cells

    @_typed_cache
    def format_suffix(cells: Cells) -> str:
        fields = zip(map(str, cells), widths, is_numeric, strict=True)
        padded = (
            text.rjust(width) if align_right else text.ljust(width)
            for text, width, align_right in fields
        )
        return f"{GAP}{GAP.join(padded).rstrip()}\n"

    body = _buffer_all(measure_columns())
    first = list(islice(body, 1))  # forces `measure_columns` to finish
    print(COLUMNS[0].ljust(key_width), end=format_suffix(COLUMNS[1:]))
    for keys, cells in chain(first, body):
        sys.stdout.write(
            _join_rows([key.ljust(key_width) for key in keys], map(format_suffix, cells))
        )


PRINTERS: dict[str, Callable[[Iterable[PropertyBatch]], None]] = {
    "table": print_table,
    "csv": print_csv,
    "json": print_json,
}


@_typed_cache
def _format_cells(*values: Any) -> Cells:
    return tuple("" if value is None else format_property(value) for value in values)


@_typed_cache
def _format_csv_suffix(*values: Any) -> str:
    return format_csv_row(["", *_format_cells(*values)])


@_typed_cache
def _format_json_suffix(columns: tuple[str, ...], *values: Any) -> str:
    import json

    return json.dumps(dict(zip(columns, values, strict=True))).removeprefix("{")


def _join_rows(keys: Iterable[str], suffixes: Iterable[str]) -> str:
    return "".join(chain.from_iterable(zip(keys, suffixes, strict=True)))


def _buffer_all(items: Iterator[Any]) -> Iterator[Any]:
    """Consume all `items` before yielding the first of them."""
    buffered = list(islice(items, BUFFERED_BATCH_COUNT))
    if len(buffered) < BUFFERED_BATCH_COUNT:
        yield from buffered
        return
    import pickle
    from tempfile import TemporaryFile

    with TemporaryFile() as file:
        spilled_count = 0
        for item in items:
            pickle.dump(item, file)
            spilled_count += 1
        file.seek(0)
        yield from buffered
        yield from (pickle.load(file) for _ in range(spilled_count))
