"""`polyzoo convert`"""

import click

from polyzoo.cli import options
from polyzoo.cli.polyforms import shape_io, shape_options


@click.command("convert", epilog=shape_io.SHAPE_HELP)
@shape_io.add_input_options
@shape_options.where
@shape_io.format_option
@options.output
@shape_io.add_length_options
@options.quiet
def convert_shapes(
    sources: tuple[str, ...],
    source_format: str | None,
    lattice: str | None,
    where: list[tuple[str, str]],
    format_name: str | None,
    output: str | None,
    lengths: shape_io.Lengths,
    quiet: bool,
) -> None:
    """Write shapes in another format, or filter them.

    Each shape keeps its orientation.

    \b
    polyzoo convert '.##/##./.#.' --format json
    polyzoo convert cubes.pcube -o cubes.xmpuzzle
    polyzoo convert pieces.keys --where chiral=yes -o chiral.txt
    polyzoo convert pieces.txt --format stl --cell 20mm --clearance 0.4mm -o pieces
    """
    is_stl = format_name == "stl" if format_name else (output or "").lower().endswith(".stl")
    shapes = shape_io.read_shapes(sources, source_format, lattice, expand_copies=is_stl)
    selected = shapes.filter(where, lattice) if where else shapes
    first_lattice = shape_io.peek_lattice(shapes)
    shape_io.write_shapes(selected, format_name, output, first_lattice, "free", lengths)
