"""`polyzoo packings list`"""

import click

import polyzoo as pz
from polyzoo.cli import equivalence_notes, options
from polyzoo.cli.messages import pluralize
from polyzoo.cli.packings.puzzle_options import PUZZLE_HELP, add_family_options, print_summary


@click.command("list", epilog=PUZZLE_HELP)
@add_family_options("free")
@click.option("--limit", type=int, metavar="N", help="Stop after N packings.")
@click.option(
    "--format",
    "-f",
    "format_name",
    type=click.Choice(["text", "json", "xmpuzzle"], case_sensitive=False),
    help="Output format. The format xmpuzzle holds the problem itself, for BurrTools to solve.  "
    "[default: by the extension of -o; else text]",
)
@options.output
@options.add_run_options
def list_packings(
    family: pz.Packings,
    kind: str,
    limit: int | None,
    format_name: str | None,
    output: str | None,
    run_options: options.RunOptions,
    quiet: bool,
) -> None:
    """List one packing from each class.

    \b
    polyzoo packings list 20x3 pentominoes
    polyzoo packings list 3x3x3 soma --limit 1
    polyzoo packings list 8x8 pentominoes --gaps --limit 100 -o packings.jsonl
    polyzoo packings list 3x3x3 soma -o soma.xmpuzzle
    """
    path = "-" if output is None else output
    options.disable_progress_on_terminal(run_options, output)
    packing_count = family.write(path, format_name, limit=limit, **run_options)
    if packing_count is None:
        print_summary(family, "wrote the problem, for BurrTools to solve", quiet)
    else:
        summary = f"{pluralize(packing_count, 'packing')}; {equivalence_notes.PACKING_NOTES[kind]}"
        print_summary(family, summary, quiet)
