"""`polyzoo packings count`"""

import click

import polyzoo as pz
from polyzoo.cli import count_formats, equivalence_notes, options
from polyzoo.cli.options import KINDS
from polyzoo.cli.packings.puzzle_options import PUZZLE_HELP, add_family_options, print_summary


@click.command("count", epilog=PUZZLE_HELP)
@add_family_options(None)
@count_formats.format_option
@options.memory
@options.add_count_options(["search", "sweep"])
def count_packings(
    family: pz.Packings,
    kind: str | None,
    format_name: str,
    memory: str | None,
    run_options: options.RunOptions,
    quiet: bool,
) -> None:
    """Count the classes of packings.

    \b
    polyzoo packings count 6x10 pentominoes
    polyzoo packings count 12x12 '##' --copies any
    polyzoo list hex 4 | polyzoo packings count parallelogram:4x7
    polyzoo packings count puzzle.xmpuzzle --problem 2
    """
    table = family.count_table([kind] if kind else KINDS, memory=memory, **run_options)
    count_formats.print_counts(table, format_name)
    print_summary(
        family, count_formats.describe_count(table, equivalence_notes.PACKING_NOTES), quiet
    )
