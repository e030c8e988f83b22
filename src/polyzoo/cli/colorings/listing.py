"""`polyzoo colorings list`"""

import click

import polyzoo as pz
from polyzoo import InputError
from polyzoo.cli import options
from polyzoo.cli.colorings import structure_options
from polyzoo.cli.colorings.group_options import GROUP_AND_SITES_HELP
from polyzoo.cli.colorings.structure_options import (
    add_family_and_index_options,
    describe_equivalence,
)


@click.command("list", epilog=GROUP_AND_SITES_HELP)
@add_family_and_index_options
@click.option(
    "--multiplicity", is_flag=True, help="Add a column with the number of colorings in each class."
)
@click.option(
    "--lowest",
    type=int,
    metavar="N",
    help="List only the N classes of lowest Coulomb energy, with the energy as the last column.",
)
@structure_options.format_option
@structure_options.max_files
@structure_options.vacancy_symbol
@options.output
@options.add_run_options
def list_colorings(
    family: pz.Colorings | pz.DerivativeStructures,
    multiplicity: bool,
    lowest: int | None,
    format_name: str | None,
    max_files: int | None,
    vacancy_symbol: str | None,
    output: str | None,
    run_options: options.RunOptions,
    quiet: bool,
) -> None:
    """List one coloring from each class.

    \b
    polyzoo colorings list cube:faces --content 2,2,2
    polyzoo colorings list benzene.xyz --element H --colors 2 --multiplicity
    polyzoo colorings list benzene.xyz --content H=Cl:2,H:rest -o isomers.xyz
    polyzoo colorings list gehlenite.cif --supercell 1x1x2 --format poscar -o runs/
    """
    if lowest is None:
        options.disable_progress_on_terminal(run_options, output)
    else:
        if not isinstance(family, pz.Colorings):
            raise InputError("--lowest requires a single --supercell, got --index")
        run_options |= {"lowest": lowest}
    path = "-" if output is None else output
    family.write(
        path,
        format_name,
        multiplicity=multiplicity,
        max_files=max_files,
        vacancy_symbol=vacancy_symbol,
        **run_options,
    )
    options.print_note(describe_equivalence(family), quiet)
