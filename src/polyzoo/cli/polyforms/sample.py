"""`polyzoo sample`"""

from functools import cache

import click

import polyzoo as pz
from polyzoo.cli import options
from polyzoo.cli.polyforms import shape_io, shape_options

METHOD_NOTES = {
    "listing": "sampled from a listing: exactly uniform",
    "sweep": "sampled by transfer matrix: exactly uniform",
    "chain": "sampled by Markov chain: uniform in the limit; mixing is measured, not proved",
}


@click.command("sample", epilog=shape_options.LATTICE_HELP)
@shape_options.lattice
@shape_options.size
@shape_options.make_kind_option()
@shape_options.box
@shape_options.where
@shape_io.format_option
@options.output
@shape_io.add_length_options
@options.add_sample_options
def sample_shapes(
    lattice: pz.Lattice,
    size: str | None,
    kind: str,
    box: str | None,
    where: list[tuple[str, str]],
    format_name: str | None,
    output: str | None,
    lengths: shape_io.Lengths,
    sample_options: options.RunOptions,
    quiet: bool,
) -> None:
    """Sample the classes of shapes of N cells uniformly.

    Small shapes are sampled exactly, and large ones by a Markov chain whose mixing time is
    measured. A note on standard error names the method. See docs/guide/sampling.md.

    \b
    polyzoo sample square 28 --number 10
    polyzoo sample square 30 --box 7x7 --where holes=0 --number 50 --seed 1
    polyzoo sample cube 200 --number 3 --format stl -o big
    polyzoo sample hex 1000 --number 1 | polyzoo draw -o tree.svg
    """
    family = pz.Polyforms(lattice, size, kind, box=box, where=where)
    get_sample = cache(lambda: family.sample(**sample_options))
    shapes = shape_io.defer_shapes(get_sample)
    shape_io.write_shapes(shapes, format_name, output, lattice, kind, lengths)
    shape_io.print_kind_note(kind, [lattice], quiet)
    options.print_note(METHOD_NOTES[get_sample().method], quiet)
