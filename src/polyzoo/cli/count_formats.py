"""Prints counts, and describes how they were computed."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

import click

import polyzoo as pz
from polyzoo import InputError
from polyzoo.cli.equivalence_notes import ALL_KINDS_NOTE
from polyzoo.cli.options import Command
from polyzoo.cli.tables import print_csv, print_table

FORMATS = ("table", "csv", "json")

type PartLabel = tuple[int, int] | None  # (I, M), or None for an unpartitioned count


def _make_format_option(formats: Sequence[str], help_text: str) -> Callable[[Command], Command]:
    return click.option(
        "--format",
        "-f",
        "format_name",
        type=click.Choice(formats, case_sensitive=False),
        default="table",
        help=f"{help_text}  [default: table]",
    )


format_option = _make_format_option(FORMATS, "Output format.")


def add_bfile_options(command: Command) -> Command:
    """Add the options `format_name` and `offset`, for counts by size."""
    help_text = "Output format. A bfile has OEIS `n count` lines of one kind, by default free."
    format = _make_format_option([*FORMATS, "bfile"], help_text)
    offset = click.option(
        "--offset",
        type=click.IntRange(min=0),
        metavar="N",
        help="First index of a b-file. With 0, the first line is `0 1`, as in many OEIS entries.",
    )
    return format(offset(command))


def validate_format(format: str, offset: int | None, is_by_size_only: bool) -> None:
    if format == "bfile" and not is_by_size_only:
        raise InputError(
            "--format bfile has one count for each polyform size, so it cannot take --by or"
            " --total, nor colorings or packings"
        )
    if format != "bfile" and offset is not None:
        raise InputError(f"--offset is for --format bfile, got --format {format}")


def validate_offset(offset: int | None, sizes: range) -> None:
    if offset is None:
        return
    if offset > sizes[-1]:
        raise InputError(f"--offset {offset} is past the last size, {sizes[-1]}")
    if max(offset, 1) < sizes[0]:
        raise InputError(f"--offset {offset} requires the counts from size {max(offset, 1)}")


def print_counts(table: pz.CountTable, format: str, offset: int | None = None) -> None:
    validate_format(format, offset, table.columns == ("size",))
    if format == "bfile":
        _print_bfile(table, offset)
        return
    rows: Iterable[Sequence[Any]] = map(_format_fractions, table.rows)
    if format != "json":
        rows = ([*map(pz.format_property, row)] for row in rows)
    print_rows([*table.columns, *table.kinds], rows, format, table.part)


def print_number(count: int | Fraction, format: str, part: PartLabel) -> None:
    """Print a count of colorings. Only JSON and partial counts get a header."""
    if format != "json" and part is None:
        print(count)
    else:
        print_rows(["count"], [_format_fractions([count])], format, part)


def print_rows(
    header: Sequence[str], rows: Iterable[Sequence[Any]], format: str, part: PartLabel = None
) -> None:
    """Print `rows` in `format`. The rows of a `part` get an extra column `partial`."""
    if part:
        header = [*header, "partial"]
        rows = ([*row, _format_part(part)] for row in rows)
    if format == "json":
        import json

        print(json.dumps([dict(zip(header, row, strict=True)) for row in rows]))
    elif format == "csv":
        print_csv(header, rows)
    else:
        print_table(header, rows)


def _format_fractions(row: Sequence[Any]) -> list[Any]:
    return [str(value) if isinstance(value, Fraction) else value for value in row]


def _print_bfile(table: pz.CountTable, offset: int | None) -> None:
    validate_offset(offset, range(table.rows[0][0], table.rows[-1][0] + 1))
    if table.part:
        print(f"# partial: part {_format_part(table.part)}")
    if offset == 0:  # the empty shape, which belongs to part 1
        print("0 1" if not table.part or table.part[0] == 1 else "0 0")
    for size, count, *_ in table.rows:
        if offset is None or size >= offset:
            print(size, count)


def describe_count(table: pz.CountTable, notes_by_kind: dict[str, str]) -> str:
    """Return the note that states the equivalence relation and the engines of `table`."""
    equivalence = notes_by_kind[table.kinds[0]] if len(table.kinds) == 1 else ALL_KINDS_NOTE
    note = add_part_label(f"{equivalence}; {describe_engines(table)}", table.part)
    if not table.rows and table.part is None:
        return f"no shape meets the conditions, so the table has no rows; {note}"
    return note


def describe_engines(table: pz.CountTable) -> str:
    engine, *verification_engines = table.engines
    if not verification_engines or table.part:  # only the sum of all parts can be verified
        return f"engine: {engine}"
    verifier = (
        "an independent run" if verification_engines[0] == engine else verification_engines[0]
    )
    return f"engine: {engine}, verified by {verifier}"


def add_part_label(note: str, part: PartLabel) -> str:
    """Prefix `note` with the part, if the count is partial."""
    if part is None:
        return note
    return f"partial count, part {_format_part(part)} (polyzoo merge sums the parts); {note}"


def _format_part(part: tuple[int, int]) -> str:
    return f"{part[0]}/{part[1]}"
