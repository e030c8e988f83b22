"""`polyzoo colorings sites`"""

import warnings
from collections import Counter
from collections.abc import Iterable

import click

import polyzoo as pz
from polyzoo import CrystalGroup
from polyzoo.cli import options
from polyzoo.cli.colorings.color_options import ColorOptions, add_color_options
from polyzoo.cli.colorings.group_options import (
    GROUP_AND_SITES_HELP,
    add_group_options,
    describe_pbc,
    has_colors,
)
from polyzoo.cli.messages import escape_text, pluralize
from polyzoo.cli.tables import print_table


@click.command("sites", epilog=GROUP_AND_SITES_HELP)
@add_group_options
@add_color_options
@options.quiet
def show_sites(group: pz.Group, color_options: ColorOptions, quiet: bool) -> None:
    """Show the symmetry, the sets of sites and the count.

    Prints the numbers of sites and symmetries and, if the colors are known, the number of classes.
    For a crystal it first prints the space group and the sets of sites, with the occupancies in the
    file (asked) and those that the supercell can hold (got).

    \b
    polyzoo colorings sites gehlenite.cif --supercell 2x2x2
    polyzoo colorings sites fcc.vasp --supercell 4x4x4 --content Cu=Au:4,Cu:rest
    """
    if isinstance(group, CrystalGroup):
        _print_crystal(group)
        if "avoid" not in color_options and (hint := group.describe_split_positions()):
            warnings.warn(escape_text(hint), pz.PolyzooWarning, stacklevel=1)
    elif group.layout is not None and group.layout.elements:
        atoms = Counter(group.layout.elements[point] for (point,) in group.layout.sites)
        print_table(["element", "sites"], atoms.items())
    if not has_colors(color_options) and group.default_content is None:
        print(f"sites: {group.sites}\nsymmetries: {group.order}")
        options.print_note("for a count, pass --colors or --content", quiet)
        return
    family = pz.Colorings(group, **color_options)
    if has_colors(color_options):
        for palette in family.palettes:
            counts = zip(palette.colors, palette.content or (), strict=False)
            content = _format_content(counts) or "any"
            print(escape_text(f"content of {palette.name or 'all sites'}: {content}"))
    print(f"colored sites: {len(family.sites)}\nsymmetries: {family.subgroup.order}", flush=True)
    print(f"classes: {family.count(progress=not quiet)}")


def _print_crystal(group: CrystalGroup) -> None:
    print(f"space group: {group.space_group}")
    if group.pbc != "abc":
        print(describe_pbc(group))
    print(f"supercell: {group.supercell}, with {pluralize(group.operations, 'operation')}")
    rows = []
    for site_set in group.site_sets():
        requested = ",".join(
            f"{name}:{fraction:.4g}" for name, fraction in site_set.occupancies.items()
        )
        actual = ",".join(
            f"{name}:{count / site_set.size:.4g}" for name, count in site_set.content.items()
        )
        content = _format_content(site_set.content.items())
        rows.append((escape_text(site_set.name), site_set.size, requested, actual, content))
    print_table(["set", "sites", "asked", "got", "content"], rows)


def _format_content(counts: Iterable[tuple[int | str, int]]) -> str:
    return ",".join(f"{color}:{count}" for color, count in counts)
