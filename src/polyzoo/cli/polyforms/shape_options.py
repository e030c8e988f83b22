"""The arguments and options that select shapes."""

import re
from collections.abc import Callable
from typing import Any

import click

from polyzoo import InputError, Lattice, list_properties
from polyzoo.cli import completion
from polyzoo.cli.messages import quote_text
from polyzoo.cli.options import KINDS

PROPERTIES = tuple(list_properties())

LATTICE_HELP = f"""LATTICE is square, triangle, hex, cube, another that `polyzoo lattices` lists,
or a .toml file. See docs/guide/lattices.md.

N is a number of cells, and A..B a range of them. Both may be omitted if --box or a bound on
the perimeter limits the size.

PROP is {", ".join(PROPERTIES[:-1])} or {PROPERTIES[-1]}. See docs/guide/properties.md.
"""


def _load_lattice(context: click.Context, _: click.Parameter, name: str) -> Lattice:
    """Load during parsing, so that `list hexacubes` reports the lattice before the size."""
    try:
        return Lattice.load(name)
    except InputError:
        from polyzoo.cli.hints import reject_other_family

        reject_other_family(str(context.info_name), name)
        raise


lattice = click.argument(
    "lattice", callback=_load_lattice, shell_complete=completion.complete_lattices
)
size = click.argument("size", metavar="[N|A..B]", required=False)


def make_kind_option(default: str | None = "free") -> Callable[[Any], Any]:
    return click.option(
        "--kind",
        "-k",
        type=click.Choice(KINDS, case_sensitive=False),
        default=default,
        help="Equivalence of shapes: under rotations and mirrors (free), rotations"
        f" (one-sided), or only translations (fixed).  [default: {default or 'all three'}]",
    )


def _parse_conditions(
    _: click.Context, __: click.Parameter, arguments: tuple[str, ...]
) -> list[tuple[str, str]]:
    for text in arguments:
        if text.count("=") > 1 and "," in text:
            raise InputError(f"pass a separate --where for each property, got {quote_text(text)}")
        if "=" not in text or re.search("[<>!]", text):
            raise InputError(
                "--where must be PROPERTY=VALUE, such as holes=0, holes=1.. (at least) or "
                f"holes=..2 (at most), got {quote_text(text)}"
            )
    return [(name, value) for name, _, value in (text.partition("=") for text in arguments)]


box = click.option(
    "--box",
    metavar="WxH",
    help="Select the shapes that fit this box, with one side for each dimension: 3x4, 3x4x5.",
)
where = click.option(
    "--where",
    "-w",
    multiple=True,
    metavar="PROP=VALUE",
    callback=_parse_conditions,
    shell_complete=completion.complete_conditions,
    help="Select the shapes with this property: holes=0, order=2.., bonds=7..9, symmetry=c2,c4."
    " Repeat it to require several.",
)
