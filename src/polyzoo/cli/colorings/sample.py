"""`polyzoo colorings sample`"""

from collections.abc import Iterator

import click

import polyzoo as pz
from polyzoo.cli import options
from polyzoo.cli.colorings import structure_options
from polyzoo.cli.colorings.group_options import GROUP_AND_SITES_HELP, add_family_options


@click.command("sample", epilog=GROUP_AND_SITES_HELP)
@add_family_options
@click.option(
    "--weighted",
    is_flag=True,
    help="Make the probability of a class proportional to its multiplicity.",
)
@click.option(
    "--multiplicity", is_flag=True, help="Add a column with the number of colorings in each class."
)
@structure_options.format_option
@structure_options.max_files
@structure_options.vacancy_symbol
@options.output
@options.add_sample_options
def sample_colorings(
    family: pz.Colorings,
    weighted: bool,
    multiplicity: bool,
    format_name: str | None,
    max_files: int | None,
    vacancy_symbol: str | None,
    output: str | None,
    sample_options: options.RunOptions,
    quiet: bool,
) -> None:
    """Sample the classes of colorings uniformly.

    See docs/guide/sampling.md.

    \b
    polyzoo colorings sample truncated-icosahedron:vertices --content 20,20,20 --number 5
    polyzoo colorings sample board:8x8 --colors 2 --where order=4.. --number 9 --seed 1
    """

    def generate_sample() -> Iterator[tuple[int | str, ...]]:
        """Sample lazily, so that an invalid output path fails before the computation."""
        yield from family.sample(weighted=weighted, **sample_options)

    family.write(
        "-" if output is None else output,
        format_name,
        colorings=generate_sample(),
        multiplicity=multiplicity,
        max_files=max_files,
        vacancy_symbol=vacancy_symbol,
    )
    options.print_note(family.describe_equivalence(), quiet)
