"""`polyzoo count`"""

import click

import polyzoo as pz
from polyzoo.cli import completion, count_formats, equivalence_notes, options
from polyzoo.cli.messages import quote_text
from polyzoo.cli.options import KINDS
from polyzoo.cli.polyforms import shape_options


@click.command("count", epilog=shape_options.LATTICE_HELP)
@shape_options.lattice
@shape_options.size
@shape_options.make_kind_option(None)
@shape_options.box
@shape_options.where
@click.option(
    "--by",
    metavar="PROP",
    multiple=True,
    shell_complete=completion.complete_properties,
    help="Print a count for each value of this property. Repeat it for a joint table.",
)
@click.option("--total", is_flag=True, help="Sum the counts over all sizes.")
@count_formats.add_bfile_options
@options.memory
@options.add_count_options(pz.list_names("polyform-engine"))
@click.option(
    "--exchange",
    metavar="DIRECTORY",
    type=options.PATH,
    help="With --part: distribute the transfer matrix evenly through a directory that all parts "
    "share. The parts must run concurrently.",
)
def count_shapes(
    lattice: pz.Lattice,
    size: str | None,
    kind: str | None,
    box: str | None,
    where: list[tuple[str, str]],
    by: tuple[str, ...],
    total: bool,
    format_name: str,
    offset: int | None,
    memory: str | None,
    exchange: str | None,
    run_options: options.RunOptions,
    quiet: bool,
) -> None:
    """Count the classes of shapes, for each size up to N.

    A..B counts only the sizes from A to B. The engines are described in docs/internals/engines.md.

    \b
    polyzoo count square 12
    polyzoo count hex 10 --where holes=0 --format bfile
    polyzoo count square 4..6 --kind fixed --by site-perimeter
    polyzoo count cube --box 3x3x3 --total
    polyzoo count kite 30 --verify --checkpoint kite.ckpt
    """
    for name in by:
        if "," in name:
            raise pz.InputError(f"pass a separate --by for each property, got {quote_text(name)}")
    count_formats.validate_format(format_name, offset, is_by_size_only=not by and not total)
    if offset is not None and size is not None:
        sizes = pz.Polyforms(lattice, size).size
        if isinstance(sizes, range):
            count_formats.validate_offset(offset, sizes)
    kinds = KINDS[:1] if format_name == "bfile" else KINDS
    if kind:
        kinds = (kind,)
    run_options |= {"memory": memory, "exchange": exchange}
    # A single name is passed as a string, so that `pz.merge` returns plain keys for it.
    properties = by[0] if len(set(by)) == 1 else by
    try:
        table = pz.count_table(
            lattice, size, kinds, box=box, where=where, by=properties, total=total, **run_options
        )
    except pz.MemoryLimitError as error:
        if error.size:
            count_formats.print_counts(error.finished, format_name, offset)
        raise
    count_formats.print_counts(table, format_name, offset)
    options.print_note(count_formats.describe_count(table, equivalence_notes.SHAPE_NOTES), quiet)
