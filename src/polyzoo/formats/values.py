"""Formats single values and rows for tables."""

from collections.abc import Iterable
from typing import Any


def format_property(value: Any) -> Any:
    """Return the value of a property as tables show it and as `where` accepts it.

    Args:
        value: A value of any property.

    Returns:
        A string for a boolean or a box, and otherwise `value` itself.

    Examples:
        >>> pz.format_property(True), pz.format_property((2, 3)), pz.format_property(7)
        ('yes', '2x3', 7)
    """
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "x".join(map(str, value)) if isinstance(value, tuple) else value


def format_csv_row(cells: Iterable[object]) -> str:
    r"""Return a line of CSV in which a spreadsheet evaluates no string as a formula.

    Args:
        cells: The values of the row.

    Returns:
        The line, with its newline. polyzoo's readers remove the escaping.

    Examples:
        >>> pz.format_csv_row(["=A1", "a,b", -3])
        '\'=A1,"a,b",-3\n'
    """
    import csv
    import io

    from polyzoo.formats.tables import escape_formula

    line = io.StringIO()
    escaped = [escape_formula(cell) if isinstance(cell, str) else cell for cell in cells]
    csv.writer(line, lineterminator="\n").writerow(escaped)
    return line.getvalue()
