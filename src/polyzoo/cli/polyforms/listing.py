"""`polyzoo list`"""

import click

import polyzoo as pz
from polyzoo.cli import options
from polyzoo.cli.polyforms import shape_io, shape_options


@click.command("list", epilog=shape_options.LATTICE_HELP)
@shape_options.lattice
@shape_options.size
@shape_options.make_kind_option()
@shape_options.box
@shape_options.where
@shape_io.format_option
@options.output
@shape_io.add_length_options
@options.add_run_options
def list_shapes(
    lattice: pz.Lattice,
    size: str | None,
    kind: str,
    box: str | None,
    where: list[tuple[str, str]],
    format_name: str | None,
    output: str | None,
    lengths: shape_io.Lengths,
    run_options: options.RunOptions,
    quiet: bool,
) -> None:
    """List one shape of N cells from each class.

    The output streams, in the same order on every run.

    \b
    polyzoo list square 5
    polyzoo list cube 3..6 --box 2x2x3 -o pieces.xmpuzzle
    polyzoo list cube 4 --kind one-sided --format stl -o tetracubes
    polyzoo list square --box 3x3 --where holes=1
    polyzoo list hex 6 --where holes=0 --format bec
    polyzoo list triangle 6 | polyzoo draw -o hexiamonds.svg
    """
    family = pz.Polyforms(lattice, size, kind, box=box, where=where)
    options.disable_progress_on_terminal(run_options, output)
    if shape_io.should_use_gallery(format_name, output, lattice, lengths):
        shapes = pz.ShapeStream(family.members(**run_options))
        has_shapes = shapes.peek() is not None
        shape_io.write_shapes(shapes, format_name, output, lattice, kind, lengths)
    else:
        has_shapes = family.write(output or "-", format_name, **lengths, **run_options)
    if not has_shapes:
        scope = "" if run_options["part"] is None else " of this part"
        options.print_note(f"no shape{scope} meets the conditions, so the list is empty", quiet)
    shape_io.print_kind_note(kind, [lattice], quiet)
