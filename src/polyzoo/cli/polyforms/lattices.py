"""`polyzoo lattices`"""

import click

from polyzoo import Lattice, list_names
from polyzoo.cli import completion
from polyzoo.cli.messages import escape_text
from polyzoo.cli.options import KINDS
from polyzoo.cli.tables import print_table


@click.command("lattices", short_help="Show the catalog of lattices, or check a lattice file.")
@click.argument(
    "names", nargs=-1, metavar="[LATTICE]...", shell_complete=completion.complete_lattices
)
def show_lattices(names: tuple[str, ...]) -> None:
    """Show the catalog of lattices, or check a lattice file.

    A lattice is named after its cells. `sites` is the number of cells in a unit cell, `degree`
    their numbers of neighbors, and `symmetry` the order of the point group. The OEIS numbers are
    those of the free, one-sided and fixed counts. See docs/guide/lattices.md.

    \b
    polyzoo lattices
    polyzoo lattices brick.toml

    \b
    brick.toml has two translations, and the polygons of one unit cell:
      basis = [[2, 0], [1, 1]]
      tiles = [[[0, 0], [2, 0], [2, 1], [0, 1]]]
    """
    lattices = [Lattice.load(name) for name in names or list_names("lattice")]
    if not names:
        lattices.sort(key=lambda lattice: (lattice.dimension, lattice.sites))
    header = ["name", "dimension", "sites", "degree", "symmetry", *KINDS, "aliases", "cells"]
    print_table(header, map(_build_row, lattices))


def _build_row(lattice: Lattice) -> list[object]:
    degrees = sorted(set(lattice.degrees))
    is_chiral = not any(symmetry.mirrors for symmetry in lattice.symmetries)
    return [
        lattice.name,
        lattice.dimension,
        lattice.sites,
        ",".join(map(str, degrees)),
        f"{len(lattice.symmetries)}{' chiral' if is_chiral else ''}",
        *(lattice.oeis.get(kind, "-") for kind in KINDS),
        " ".join(lattice.aliases) or "-",
        escape_text(lattice.about),
    ]
