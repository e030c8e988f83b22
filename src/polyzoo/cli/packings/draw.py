"""`polyzoo packings draw`"""

from itertools import chain

import click

import polyzoo as pz
from polyzoo.cli import options
from polyzoo.cli.packings import puzzle_options
from polyzoo.cli.picture_io import LayoutOptions, add_picture_options, captions_option


@click.command("draw")
@click.argument("path", metavar="[FILE]", default="-", type=options.PATH)
@puzzle_options.lattice
@captions_option
@click.option(
    "--color", metavar="COLOR,...", help="Fill colors for the pieces, used cyclically: red,#07c."
)
@add_picture_options
@options.quiet
def draw_packings(
    path: str,
    lattice: str | None,
    captions: str | None,
    color: str | None,
    layout_options: LayoutOptions,
    quiet: bool,
) -> pz.Picture:
    """Draw packings, as SVG, PNG or PDF.

    FILE (default: standard input) has the text or JSON that `packings list` or `packings sample`
    writes. Each piece gets a color, and solids are shown layer by layer.

    \b
    polyzoo packings list 20x3 pentominoes | polyzoo packings draw -o strips.svg
    polyzoo packings draw packings.jsonl --captions number -o packings.png
    """
    options.warn_if_interactive(path, "packings")
    packings = pz.read_packings(path, lattice)
    first = next(packings, None)
    if first is None:
        raise pz.InputError("the input has no packings to draw")
    return pz.draw(chain([first], packings), captions=captions, color=color, **layout_options)
