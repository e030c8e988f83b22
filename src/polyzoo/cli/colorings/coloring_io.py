"""The argument and options for reading colorings."""

from collections.abc import Callable
from typing import Any

import click

import polyzoo as pz
from polyzoo.cli import completion, options
from polyzoo.cli.colorings.color_options import ColorOptions


def add_input_options(command: Callable[..., Any]) -> Any:
    """Add the parameters `path`, `header` and `fields` of `read_colorings`."""
    path = click.argument(
        "path", metavar="[FILE]", required=False, shell_complete=completion.complete_files
    )
    header = click.option(
        "--header/--no-header",
        default=None,
        help="Whether the first row names the columns.  [default: detected]",
    )
    fields = click.option(
        "--fields",
        metavar="A..B,...",
        help="Read only these columns, in this order: 2..7 or, as in a spreadsheet, B..G.",
    )
    return path(header(fields(command)))


def resolve_input_path(path: str | None) -> str:
    """Return `path`, or "-" for standard input if it is `None`."""
    path = "-" if path is None else path
    options.warn_if_interactive(path, "colorings")
    return path


def infer_family(group: pz.Group, color_options: ColorOptions, rows: Any) -> pz.Colorings:
    """Build a family with the colors that occur in `rows` or in --avoid."""
    pairs = [rule for rule in color_options.get("avoid", ()) if not isinstance(rule, str)]
    colors = set(rows.ravel().tolist()).union(*pairs)
    return pz.Colorings(group, colors=colors or 1, **color_options)
