"""Formats the batches of an enumeration as the lines of a file."""

from collections.abc import Callable, Sequence
from functools import partial

from polyzoo.colorings.engines.orderly.enumeration import ColoringBatch
from polyzoo.errors import InputError, format_value
from polyzoo.files import FilePath
from polyzoo.formats.colorings.writing import MULTIPLICITY, RowFormat, resolve_row_format
from polyzoo.groups import Color


def select_row_format(
    path: FilePath, format: str | None, allows_structures: bool, vacancy_symbol: str | None
) -> RowFormat | None:
    """Return the row format for `path` and `format`, or None for atomic structures."""
    selected_format = resolve_row_format(path, format, allows_structures)
    if selected_format is not None and vacancy_symbol is not None:
        raise InputError(
            f"vacancy_symbol={format_value(vacancy_symbol)} applies only to structures;"
            " pass --format xyz, poscar or cif"
        )
    return selected_format


def create_batch_formatter(
    format: RowFormat, names: Sequence[Color], with_multiplicity: bool, supercell: str | None = None
) -> Callable[[ColoringBatch], bytes | bytearray]:
    """Return a picklable function that formats a batch. `names` is a range for numbered colors."""
    cells = [] if isinstance(names, range) else list(map(format.format_cell, names))
    return partial(_format_batch, format, cells, with_multiplicity, supercell)


def _format_batch(
    format: RowFormat,
    cells: Sequence[str],
    with_multiplicity: bool,
    supercell: str | None,
    batch: ColoringBatch,
) -> bytes | bytearray:
    rows = batch.format_text(with_multiplicity, format.separator, cells)
    return format.finalize_rows(rows, [MULTIPLICITY] if with_multiplicity else [], supercell)
