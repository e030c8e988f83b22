"""`polyzoo packings sample`"""

from collections.abc import Iterator

import click

import polyzoo as pz
from polyzoo.cli import equivalence_notes, options
from polyzoo.cli.packings.puzzle_options import PUZZLE_HELP, add_family_options, print_summary


@click.command("sample", epilog=PUZZLE_HELP)
@add_family_options("free")
@click.option(
    "--format",
    "-f",
    "format_name",
    type=click.Choice(["text", "json"], case_sensitive=False),
    help="Output format.  [default: by the extension of -o; else text]",
)
@options.output
@options.add_sample_options
def sample_packings(
    family: pz.Packings,
    kind: str,
    format_name: str | None,
    output: str | None,
    sample_options: options.RunOptions,
    quiet: bool,
) -> None:
    """Sample the classes of packings uniformly.

    This enumerates all packings, so it takes as long as a listing. See docs/guide/sampling.md.

    \b
    polyzoo packings sample 6x10 pentominoes --number 3
    polyzoo packings sample 3x3x3 soma --number 6 --seed 1 | polyzoo packings draw -o soma.svg
    """

    def generate_sample() -> Iterator[pz.Packing]:
        """Sample lazily, so that an invalid output path fails before the computation."""
        yield from family.sample(**sample_options)

    path = "-" if output is None else output
    family.write(path, format_name, packings=generate_sample())
    print_summary(family, equivalence_notes.PACKING_NOTES[kind], quiet)
