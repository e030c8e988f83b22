"""`polyzoo colorings classify`"""

import sys
from functools import cache
from typing import Any

import click

import polyzoo as pz
from polyzoo import Classes, Group, InputError, format_color
from polyzoo.cli import options
from polyzoo.cli.colorings import coloring_io
from polyzoo.cli.colorings.color_options import ColorOptions, add_color_options
from polyzoo.cli.colorings.group_options import (
    GROUP_AND_SITES_HELP,
    add_group_options,
    has_colors,
)


@click.command("classify", epilog=GROUP_AND_SITES_HELP)
@add_group_options
@coloring_io.add_input_options
@add_color_options
@options.count_only
@options.labels
@options.jobs
@options.quiet
def classify_colorings(
    group: Group,
    path: str | None,
    header: bool | None,
    fields: str | None,
    color_options: ColorOptions,
    count_only: bool,
    labels: bool,
    jobs: int | None,
    quiet: bool,
) -> None:
    """Group colorings into equivalence classes.

    FILE (default: standard input) has one coloring on each line. Colors are integers or words,
    separated by spaces, tabs, commas or semicolons. The JSON of `colorings list` is accepted too.
    See docs/reference/tables.md.

    Prints a line for each class, in order of first appearance: its representative, a tab, and the
    number of inputs in it. A row that violates --colors or --content is an error. A row that
    --avoid or --where rejects is omitted.

    \b
    polyzoo colorings classify d6 dice.csv
    polyzoo colorings classify polygon:6 tiles.csv --fields B..G --labels
    polyzoo colorings classify polygon:4x2 tiles.txt --interchangeable
    """
    if count_only and labels:
        raise InputError("--count and --labels are mutually exclusive")
    family = pz.Colorings(group, **color_options) if has_colors(color_options) else None
    source = coloring_io.resolve_input_path(path)
    colorings = pz.read_colorings(source, family or group, header=header, fields=fields)
    if color_options and family is None:
        family = coloring_io.infer_family(group, color_options, colorings)
    classes = (family or group).classify(colorings, jobs=jobs, progress=not quiet)
    options.print_note((family or group).describe_equivalence(), quiet)
    if count_only:
        print(len(classes))
    elif labels:
        sys.stdout.writelines(f"{label + 1}\n" for label in classes.labels.tolist())
    else:
        _print_classes(classes)


def _print_classes(classes: Classes[Any, Any]) -> None:
    format_cached = cache(format_color)
    stream = sys.stdout.buffer  # UTF-8 like the input, regardless of the locale
    for row, class_size in zip(classes.representatives, classes.counts.tolist(), strict=True):
        stream.write(f"{' '.join(map(format_cached, row.tolist()))}\t{class_size}\n".encode())
