"""`polyzoo info`"""

from collections.abc import Iterator

import click

from polyzoo import Shape, ShapeStream
from polyzoo.cli import options
from polyzoo.cli.polyforms import gallery, info_formats, shape_io
from polyzoo.cli.polyforms.info_formats import COLUMNS, PropertyBatch


@click.command("info", epilog=shape_io.SHAPE_HELP)
@shape_io.add_input_options
@click.option(
    "--format",
    "-f",
    "format_name",
    type=click.Choice(["table", "csv", "json"], False),
    help="Output format.  [default: table, or pictures on a terminal]",
)
@options.quiet
def show_shape_info(
    sources: tuple[str, ...],
    source_format: str | None,
    lattice: str | None,
    format_name: str | None,
    quiet: bool,
) -> None:
    """Show the properties of shapes.

    Prints each shape's key, name, size and properties. See docs/guide/properties.md.

    \b
    polyzoo info '.##/##./.#.' sphinx soma:L
    polyzoo list hex 5 | polyzoo info --format csv
    """
    shapes = shape_io.read_shapes(sources, source_format, lattice)
    first_lattice = shape_io.peek_lattice(shapes)
    if format_name is None and gallery.is_supported(first_lattice):
        gallery.print_gallery(_add_captions(shapes))
    else:
        batches = (
            PropertyBatch(columns.pop("key"), columns) for _, columns in shapes.tabulate(COLUMNS)
        )
        info_formats.PRINTERS[format_name or "table"](batches)


def _add_captions(shapes: ShapeStream) -> Iterator[tuple[Shape, list[str]]]:
    """Yield each shape with its caption. The optional name is last, so that properties align."""
    for _, columns in shapes.tabulate(["shape", *COLUMNS]):
        batch = PropertyBatch(columns.pop("key"), columns)
        for shape, (name, *values) in zip(columns.pop("shape"), batch.format_cells(), strict=True):
            fields = [*zip(COLUMNS[2:], values, strict=True), ("name", name)]
            caption = [f"{column}: {value}" for column, value in fields if value != ""]
            yield shape, [shape.key, *caption]
