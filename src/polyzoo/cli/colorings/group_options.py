"""The argument GROUP and its options."""

import re
from functools import wraps
from typing import Any

import click

from polyzoo import Colorings, CrystalGroup, Group, InputError, list_names
from polyzoo.cli import completion
from polyzoo.cli.colorings.color_options import ColorOptions, add_color_options
from polyzoo.cli.messages import quote_text
from polyzoo.cli.options import Command

_CHARGE_PATTERN = re.compile(
    r"([^\s=:,;]+)\s*[=:]\s*(?:([-+]?[0-9]*\.?[0-9]+)|([0-9]*\.?[0-9]+)([-+]))"
)

GROUP_HELP = """\b
GROUP defines the sites and their symmetries:
  SOLID:faces, :edges, :vertices  cube, truncated-icosahedron, prism5, ...
  d4, d6, d8, d10, d12, d20       the faces of a die
  polygon:N, necklace:N           a tile's edges, or beads
  polygon:NxK                     a tile with K ports on each of N sides
  board:WxH, torus:WxH            cells, row by row
  FILE.xyz                        the atoms of a molecule
  FILE.cif, POSCAR, FILE.vasp     the atoms of a crystal
  FILE.xyz with Lattice="..."     the atoms of a crystal
  FILE                            generators, one per line: 1 2 0, or (1,2,3)
"""
GROUP_AND_SITES_HELP = f"""{GROUP_HELP}
SITES is site numbers from 1 such as 1..8, an element or a label, or several joined by +. Repeat
--colors or --content for each set of sites. Other sites are not colored. To count, list or sample,
one of the two options is required, except for a crystal with partial occupancies.

See docs/guide/groups.md and docs/guide/crystals.md.
"""


def add_group_options(function: Command) -> Command:
    """Add the argument GROUP and its options, and pass the loaded `group`."""

    @click.argument("source", metavar="GROUP", shell_complete=completion.complete_groups)
    @click.option(
        "--symmetry",
        type=click.Choice(list_names("symmetry"), case_sensitive=False),
        help="With full, mirror images are equivalent.  [default: rotations; for crystals, full]",
    )
    @click.option(
        "--element",
        "elements",
        metavar="SYMBOL",
        multiple=True,
        help="Color only the atoms with this symbol or atomic number. May be repeated.",
    )
    @click.option(
        "--tolerance",
        type=float,
        metavar="DISTANCE",
        help="Maximum distance of an atom from its symmetric position.  [default: 0.02; for "
        "crystals, 0.01]",
    )
    @click.option(
        "--supercell",
        metavar="AxBxC|ROWS",
        help="A crystal's supercell: 2x2x1, or its vectors, as in 3,1,0/-1,2,0/0,0,1.",
    )
    @click.option(
        "--block", metavar="NAME", help="The data block to read from a CIF with several structures."
    )
    @click.option(
        "--pbc",
        metavar="abc",
        help="A crystal's periodic vectors, such as ab for a slab.  [default: those that the file"
        " declares; else those that cross no vacuum]",
    )
    @click.option(
        "--merge-distance",
        type=float,
        metavar="DISTANCE",
        help="Merge split positions within this many angstroms into one site.",
    )
    @click.option(
        "--charges",
        multiple=True,
        metavar="NAME=Q,...",
        help="A crystal's charges by element, ion or label, for neutral contents and "
        "--lowest: Al=3,O=-2. May be repeated.",
    )
    @wraps(function)
    def call_with_group(
        source: str,
        symmetry: str | None,
        elements: tuple[str, ...],
        tolerance: float | None,
        supercell: str | None,
        block: str | None,
        pbc: str | None,
        merge_distance: float | None,
        charges: tuple[str, ...],
        **kwargs: Any,
    ) -> None:
        try:
            group = Group.load(
                source,
                symmetry,
                element=elements or None,
                tolerance=tolerance,
                supercell=supercell,
                block=block,
                pbc=pbc,
                merge_distance=merge_distance,
                charges=parse_charges(charges),
            )
        except InputError as error:
            if source.lower().endswith((".csv", ".tsv", ".xlsx")):
                error.args = (f"{error}; a file of colorings goes after a GROUP such as polygon:6",)
            raise
        function(group, **kwargs)

    return call_with_group


def add_family_options(function: Command) -> Command:
    """Combine `add_group_options` and `add_color_options`, and pass the `family`."""

    @add_group_options
    @add_color_options
    @wraps(function)
    def call_with_family(group: Group, color_options: ColorOptions, **kwargs: Any) -> None:
        function(build_family(group, color_options), **kwargs)

    return call_with_family


def parse_charges(arguments: tuple[str, ...]) -> dict[str, float] | None:
    """Parse arguments such as `Al=3,O=-2`. The chemical notation `O=2-` is accepted too."""
    charges = {}
    for item in (item.strip() for text in arguments for item in re.split("[,;]", text)):
        match = _CHARGE_PATTERN.fullmatch(item.replace("\N{MINUS SIGN}", "-"))
        if match is None:
            raise InputError(f"--charges must be a list such as Al=3,O=-2, got {quote_text(item)}")
        if match[1] in charges:
            raise InputError(f"--charges sets the charge of {match[1]} twice")
        charges[match[1]] = float(match[2] or match[4] + match[3])
    return charges or None


def has_colors(color_options: ColorOptions) -> bool:
    return "colors" in color_options or "content" in color_options


def build_family(group: Group, color_options: ColorOptions) -> Colorings:
    if not has_colors(color_options) and group.default_content is None:
        raise InputError("either --colors K or --content A,B,... is required")
    return Colorings(group, **color_options)


def describe_pbc(group: CrystalGroup) -> str:
    return f"periodic vectors: {group.pbc}"
