"""`polyzoo grow`"""

from functools import cache

import click

from polyzoo.cli import options
from polyzoo.cli.polyforms import shape_io, shape_options


@click.command("grow", epilog=shape_io.SHAPE_HELP)
@shape_io.add_input_options
@shape_options.make_kind_option()
@shape_io.format_option
@options.output
@shape_io.add_length_options
@options.quiet
def grow_shapes(
    sources: tuple[str, ...],
    source_format: str | None,
    lattice: str | None,
    kind: str,
    format_name: str | None,
    output: str | None,
    lengths: shape_io.Lengths,
    quiet: bool,
) -> None:
    """List the shapes with one more cell.

    A shape that results from several inputs is printed once.

    \b
    polyzoo grow '###'
    polyzoo grow adeccecced --format turns
    """
    parents = shape_io.read_shapes(sources, source_format, lattice)
    first_lattice = shape_io.peek_lattice(parents)
    get_children = cache(
        lambda: dict.fromkeys(child for parent in parents for child in parent.grow(kind))
    )
    children = shape_io.defer_shapes(get_children)
    shape_io.write_shapes(children, format_name, output, first_lattice, kind, lengths)
    shape_io.print_kind_note(kind, {child.lattice for child in get_children()}, quiet)
