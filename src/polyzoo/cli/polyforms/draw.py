"""`polyzoo draw`"""

import click

import polyzoo as pz
from polyzoo.cli import completion, options
from polyzoo.cli.picture_io import LayoutOptions, add_picture_options
from polyzoo.cli.polyforms import shape_io


@click.command("draw", epilog=shape_io.SHAPE_HELP)
@shape_io.add_input_options
@click.option(
    "--captions",
    multiple=True,
    metavar="FIELD,...",
    shell_complete=completion.complete_captions,
    help="Write a line under each shape for each field: name, key, number, size or any property.",
)
@click.option(
    "--coordinates",
    is_flag=True,
    help="Label each cell with its coordinates, and enlarge the cells to fit.",
)
@click.option(
    "--color",
    metavar="COLOR,...",
    help="Fill colors, used cyclically: red,#0077cc. Use gray for print.",
)
@click.option("--cut", is_flag=True, help="Draw only outlines, nested closely, for a cutter.")
@click.option(
    "--kerf", metavar="LENGTH", help="Width of the material that the cutter removes: 0.15mm."
)
@add_picture_options
@options.quiet
def draw_shapes(
    sources: tuple[str, ...],
    source_format: str | None,
    lattice: str | None,
    captions: tuple[str, ...],
    coordinates: bool,
    color: str | None,
    cut: bool,
    kerf: str | None,
    layout_options: LayoutOptions,
    quiet: bool,
) -> pz.Picture:
    """Draw shapes, as SVG, PNG or PDF.

    See docs/guide/drawing.md and docs/guide/making.md.

    \b
    polyzoo list square 5 | polyzoo draw --captions name -o pentominoes.svg
    polyzoo list cube 6 | polyzoo draw --color gray -o hexacubes.png
    polyzoo draw '.##/##./.#.' --coordinates -o f.svg
    polyzoo list square 5 | polyzoo draw --cut --cell 20mm --kerf 0.15mm -o cut.svg
    """
    shapes = shape_io.read_shapes(sources, source_format, lattice, expand_copies=cut)
    return pz.draw(
        shapes,
        captions=",".join(captions) or None,
        coordinates=coordinates,
        color=color,
        cut=cut,
        kerf=kerf,
        **layout_options,
    )
