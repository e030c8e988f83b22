"""`polyzoo colorings count`"""

import click

import polyzoo as pz
from polyzoo import InputError
from polyzoo.cli import count_formats, options
from polyzoo.cli.colorings.group_options import GROUP_AND_SITES_HELP
from polyzoo.cli.colorings.structure_options import (
    add_family_and_index_options,
    describe_equivalence,
)


@click.command("count", epilog=GROUP_AND_SITES_HELP)
@add_family_and_index_options
@click.option("--inventory", is_flag=True, help="Print a count for each content.")
@count_formats.format_option
@options.add_count_options(["formula", "sweep", "listing"])
def count_colorings(
    family: pz.Colorings | pz.DerivativeStructures,
    inventory: bool,
    format_name: str,
    run_options: options.RunOptions,
    quiet: bool,
) -> None:
    """Count the classes of colorings.

    Prints one number, without a header. Only --engine listing benefits from threads or parts.
    --inventory and --index print a table of counts, and accept no --engine, --verify, --checkpoint
    or --part.

    \b
    polyzoo colorings count cube:faces --colors 6
    polyzoo colorings count truncated-icosahedron:vertices --content 58,2 --verify
    polyzoo colorings count dodecahedron:faces --colors 4 --avoid same
    polyzoo colorings count gehlenite.cif --supercell 2x2x2
    polyzoo colorings count fcc.vasp --index 1..8 --colors Cu=Cu,Au
    """
    part, engine_note = None, ""
    if not isinstance(family, pz.Colorings):
        if inventory:
            raise InputError("--inventory requires a single --supercell, got --index")
        by_index = family.counts(**_get_table_options("--index", run_options))
        count_formats.print_rows(["index", "count"], by_index.items(), format_name)
    elif inventory:
        by_content = family.inventory(**_get_table_options("--inventory", run_options))
        rows = [(*content, class_count) for content, class_count in by_content.items()]
        count_formats.print_rows([*family.inventory_columns, "count"], rows, format_name)
    else:
        table = family.count_table(**run_options)
        part = table.part
        count_formats.print_number(table.of_kind(table.kinds[0]), format_name, part)
        engine_note = f"; {count_formats.describe_engines(table)}"
    options.print_note(
        count_formats.add_part_label(describe_equivalence(family) + engine_note, part), quiet
    )


def _get_table_options(option: str, run_options: options.RunOptions) -> options.RunOptions:
    """Return the `run_options` that apply to a table of counts: threads, cluster and progress."""
    single_count_options = ("engine", "verify", "checkpoint", "part")
    for name in single_count_options:
        if run_options[name]:
            raise InputError(
                f"--{name} is for a single count, but {option} computes a table of counts"
            )
    return {name: value for name, value in run_options.items() if name not in single_count_options}
