"""The options for crystals and molecules."""

from functools import wraps
from typing import Any

import click

import polyzoo as pz
from polyzoo.cli.colorings.color_options import ColorOptions, add_color_options
from polyzoo.cli.colorings.group_options import add_group_options, build_family, describe_pbc
from polyzoo.cli.messages import escape_text
from polyzoo.cli.options import Command

format_option = click.option(
    "--format",
    "-f",
    "format_name",
    type=click.Choice(pz.list_names("coloring-format"), case_sensitive=False),
    help="Output format. The formats text (or rows), csv, tsv and json have a line for each "
    "coloring. The others hold whole structures, in one XYZ file or in a directory.  "
    "[default: by the extension of -o; else text]",
)
max_files = click.option(
    "--max-files",
    type=int,
    metavar="N",
    help="Maximum number of structure files in a directory.  [default: 10000]",
)
vacancy_symbol = click.option(
    "--vacancy-symbol",
    metavar="X",
    help="In a structure, write each vacancy as an atom of this symbol.",
)


def add_family_and_index_options(function: Command) -> Command:
    """Like `add_family_options`, but with --index the `family` is a `DerivativeStructures`."""

    @add_group_options
    @click.option(
        "--index",
        metavar="N|A..B",
        help="Enumerate every supercell that contains this many cells of the crystal.",
    )
    @add_color_options
    @wraps(function)
    def call_with_family(
        group: pz.Group, index: str | None, color_options: ColorOptions, **kwargs: Any
    ) -> None:
        if index is None:
            function(build_family(group, color_options), **kwargs)
        else:
            function(pz.DerivativeStructures(group, index, **color_options), **kwargs)

    return call_with_family


def describe_equivalence(family: pz.Colorings | pz.DerivativeStructures) -> str:
    if isinstance(family, pz.Colorings):
        return family.describe_equivalence()
    mirrors = "are equivalent" if family.group.symmetry == "full" else "are distinct"
    return (
        f"{escape_text(family.group.name)}: {family.group.space_group};"
        f" {describe_pbc(family.group)}; mirror images {mirrors};"
        " structures that repeat in a smaller cell are omitted"
    )
