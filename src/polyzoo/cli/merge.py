"""`polyzoo merge`"""

import click

import polyzoo as pz
from polyzoo.cli import count_formats, equivalence_notes, options


@click.command("merge")
@click.argument("paths", nargs=-1, required=True, metavar="CHECKPOINT...", type=options.PATH)
@count_formats.add_bfile_options
@options.quiet
def merge_checkpoints(
    paths: tuple[str, ...], format_name: str, offset: int | None, quiet: bool
) -> None:
    """Sum the parts of one count, of any family.

    Prints what the unpartitioned count would. See docs/guide/long-runs.md.

    \b
    polyzoo count cube 15 --part 1/2 --checkpoint 1.ckpt
    polyzoo count cube 15 --part 2/2 --checkpoint 2.ckpt
    polyzoo merge 1.ckpt 2.ckpt
    """
    table = pz.merge_table(paths)
    # A count of colorings is one number, and its checkpoints do not store the group name.
    if table.merged_family == "colorings" and not table.columns:
        count_formats.validate_format(format_name, offset, is_by_size_only=False)
        count_formats.print_number(table.rows[0][0], format_name, None)
        options.print_note(count_formats.describe_engines(table), quiet)
    else:
        count_formats.print_counts(table, format_name, offset)
        notes = (
            equivalence_notes.PACKING_NOTES
            if table.merged_family == "packings"
            else equivalence_notes.SHAPE_NOTES
        )
        options.print_note(count_formats.describe_count(table, notes), quiet)
