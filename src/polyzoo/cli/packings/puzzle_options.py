"""The arguments and options that describe a puzzle."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import click

import polyzoo as pz
from polyzoo.cli import completion, options
from polyzoo.cli.options import KINDS

PUZZLE_HELP = """REGION is a box such as 6x10 or 3x4x5; hexagon:3, triangle:7 or parallelogram:4x7;
a picture such as '###/#?#', in which ? is an optional cell; or a file. The file may hold such a
picture, a list of cells in JSON, or a BurrTools problem (.xmpuzzle).

PIECE is a set such as pentominoes, hexiamonds, tetrahexes or soma; or a picture, a name or a key.
A FILE of keys or names may have each piece's copies in the next column, or in one headed 'copies'.
With no PIECE or FILE, pieces are read from the BurrTools problem, or else from standard input.
See docs/guide/packings.md.
"""

CONSTRAINT_OPTIONS = ("copies", "flip", "gaps", "max_gaps", "crossings", "problem")  # of `Packings`

lattice = click.option(
    "--lattice",
    metavar="L",
    shell_complete=completion.complete_lattices,
    help="The lattice, if the input does not specify it. Required for a custom lattice.",
)


def add_family_options(default_kind: str | None) -> Callable[[Callable[..., None]], Any]:
    """Add the puzzle's arguments and options, and pass the `family` and the optional `kind`."""

    def decorate_command(command: Callable[..., None]) -> Any:
        @click.argument("region", shell_complete=completion.complete_files)
        @click.argument(
            "sources", nargs=-1, metavar="[PIECE|FILE]...", shell_complete=completion.complete_files
        )
        @click.option(
            "--copies",
            default="1",
            metavar="N|A..B|any",
            help="Number of copies of each piece, unless its file specifies it.  [default: 1]",
        )
        @click.option(
            "--flip/--no-flip",
            default=None,
            help="Whether a piece may be used as its mirror image."
            "  [default: --flip for a flat region, --no-flip for a solid one]",
        )
        @click.option("--gaps", is_flag=True, help="Allow any cell of the region to stay empty.")
        @click.option(
            "--max-gaps", type=int, metavar="N", help="Leave at most N optional cells empty."
        )
        @click.option(
            "--crossings", is_flag=True, help="Allow sticks of different pieces to cross."
        )
        @click.option(
            "--kind",
            "-k",
            type=click.Choice(KINDS, case_sensitive=False),
            default=default_kind,
            help="Equivalence of packings: under the region's rotations and mirrors (free), its"
            " rotations (one-sided), or none (fixed)."
            f"  [default: {default_kind or 'all three'}]",
        )
        @click.option(
            "--problem",
            type=int,
            metavar="N",
            help="The problem to read from a BurrTools file, numbered from 1.",
        )
        @lattice
        @wraps(command)
        def call_with_family(
            region: str, sources: tuple[str, ...], kind: str | None, **kwargs: Any
        ) -> None:
            constraints = {name: kwargs.pop(name) for name in CONSTRAINT_OPTIONS}
            options.warn_if_interactive(region, "the region")
            family = pz.Packings(
                region,
                _iter_sources(sources) if sources else None,
                kind or KINDS[0],
                lattice=kwargs.pop("lattice"),
                # Standard input cannot hold both a region and its pieces.
                default_pieces=None if region == "-" else _iter_sources(("-",)),
                **constraints,
            )
            command(family=family, kind=kind, **kwargs)

        return call_with_family

    return decorate_command


def print_summary(family: pz.Packings, summary: str, quiet: bool) -> None:
    """Print the reason why `family` is empty if one is known, and otherwise `summary`."""
    reason = family.why_empty()
    options.print_note(f"no packing: {reason}" if reason else summary, quiet)


def _iter_sources(sources: tuple[str, ...]) -> Iterator[str]:
    for source in sources:
        options.warn_if_interactive(source, "pieces")
        yield source
