"""`polyzoo colorings draw`"""

import sys
from typing import Any

import click

import polyzoo as pz
from polyzoo.cli import options
from polyzoo.cli.colorings import coloring_io
from polyzoo.cli.colorings.color_options import ColorOptions, add_color_options
from polyzoo.cli.colorings.group_options import GROUP_AND_SITES_HELP, add_group_options, has_colors
from polyzoo.cli.picture_io import LayoutOptions, add_picture_options, captions_option


@click.command("draw", epilog=GROUP_AND_SITES_HELP)
@add_group_options
@coloring_io.add_input_options
@add_color_options
@captions_option
@click.option(
    "--captioned",
    is_flag=True,
    help="Read a caption from an extra last column of each row.",
)
@click.option(
    "--color",
    metavar="[NAME=]FILL,...",
    help="Fills for the colors, in order (red,blue) or by name (forest=green,sea=#36c).",
)
@click.option("--paths", is_flag=True, help="On a tile, join the ports of each color by a path.")
@add_picture_options
@options.quiet
def draw_colorings(
    group: pz.Group,
    path: str | None,
    header: bool | None,
    fields: str | None,
    color_options: ColorOptions,
    captions: str | None,
    captioned: bool,
    color: str | None,
    paths: bool,
    layout_options: LayoutOptions,
    quiet: bool,
) -> pz.Picture:
    """Draw colorings or site numbers, as SVG, PNG or PDF.

    FILE (default: standard input) has one coloring on each line, as for classify. Without input
    rows, the picture shows the site numbers or, with --colors or --content, one coloring from each
    class. See docs/guide/drawing.md.

    \b
    polyzoo colorings draw d20 -o sites.svg
    polyzoo colorings list d6 --content 2,2,2 | polyzoo colorings draw d6 -o dice.svg
    polyzoo colorings draw polygon:6 t.csv --fields B..G,A --captioned -o t.svg
    polyzoo colorings draw polygon:4x2 t.txt --paths --cell 6cm --page a4 -o deck.pdf
    """
    if captions and captioned:
        raise pz.InputError("--captions and --captioned are mutually exclusive")

    def draw_subject(subject: Any, **kwargs: Any) -> pz.Picture:
        kwargs.setdefault("captions", captions)
        return pz.draw(subject, color=color, paths=paths, **layout_options, **kwargs)

    family = pz.Colorings(group, **color_options) if has_colors(color_options) else None
    subgroup = group if family is None else family.subgroup
    if path is None and sys.stdin.isatty():
        return draw_subject(family or group)
    # The input may be unbounded. One coloring above the capacity makes `draw` raise an error.
    limit = pz.compute_sheet_capacity(group.sites) + 1
    source = coloring_io.resolve_input_path(path)
    rows = pz.read_colorings(
        source, family or group, header=header, fields=fields, captioned=captioned, limit=limit
    )
    if len(rows) == 0 and family is not None:
        options.print_note(
            "the input has no colorings, so the picture shows one of each class", quiet
        )
        return draw_subject(family)
    if len(rows) == 0:
        picture = draw_subject(group)
        options.print_note(
            "the input has no colorings, so the picture shows the site numbers", quiet
        )
        return picture
    if color_options and len(rows) < limit:
        family = family or coloring_io.infer_family(group, color_options, rows[:, : subgroup.sites])
        rows = rows[family.classify(rows[:, : subgroup.sites]).labels >= 0]
    caption_texts = rows[:, -1].tolist() if captioned else captions
    return draw_subject(rows[:, : subgroup.sites], group=family or group, captions=caption_texts)
