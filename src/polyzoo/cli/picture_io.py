"""The options for the layout and the output of a picture."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

import polyzoo as pz
from polyzoo import InputError
from polyzoo.cli import options

type LayoutOptions = dict[str, Any]  # keyword arguments of `draw`: columns, scale, cell and page

# `polyzoo draw` defines its own --captions, with more fields.
captions_option = click.option(
    "--captions",
    type=click.Choice(["number"], case_sensitive=False),
    metavar="number",
    help="Number the figures from 1.",
)


def add_picture_options(function: Callable[..., Any]) -> Callable[..., None]:
    """Add the layout options, pass them as `layout_options`, and save the returned picture."""

    @click.option(
        "--columns",
        type=int,
        metavar="N",
        help="Figures in a row.  [default: to fit; an aspect ratio of about 3:2 for a large sheet]",
    )
    @click.option("--scale", default=1.0, metavar="FACTOR", help="Scale factor of the picture.")
    @click.option(
        "--cell",
        metavar="LENGTH",
        help="Draw at real size, with this length for the shortest edge of a cell or tile: "
        "20mm, 1in.",
    )
    @click.option("--page", metavar="SIZE", help="Lay out on pages: a4, letter or 300x200mm.")
    @click.option(
        "--format",
        "-f",
        "format_name",
        type=click.Choice(["svg", "png", "pdf"], case_sensitive=False),
        help="Picture format.  [default: by the extension of -o, which cannot be .gz; else svg]",
    )
    @options.picture_output
    @wraps(function)
    def draw_and_save(
        *args: Any,
        columns: int | None,
        scale: float,
        cell: str | None,
        page: str | None,
        format_name: str | None,
        output: str | None,
        **kwargs: Any,
    ) -> None:
        path = "-" if output is None else output
        format = pz.Picture.select_format(path, format_name)
        if format != "svg" and output in (None, "-") and sys.stdout.isatty():
            raise InputError(f"a terminal cannot show a {format.upper()}; pass -o FILE")
        if output is None and format_name is None and sys.stdout.isatty():
            raise InputError("-o is required on a terminal, as in -o sheet.svg; -o - prints SVG")
        layout_options = {"columns": columns, "scale": scale, "cell": cell, "page": page}
        paths = function(*args, layout_options=layout_options, **kwargs).save(path, format)
        if len(paths) > 1:
            note = f"wrote {len(paths)} pages: {paths[0]} to {paths[-1]}"
            options.print_note(note, kwargs.get("quiet", False))

    return draw_and_save
