"""The command group `polyzoo colorings`."""

import click

from polyzoo.cli.colorings.group_options import GROUP_HELP
from polyzoo.cli.lazy_group import LazyGroup

COMMANDS = {
    "count": "colorings.count:count_colorings",
    "list": "colorings.listing:list_colorings",
    "sample": "colorings.sample:sample_colorings",
    "draw": "colorings.draw:draw_colorings",
    "classify": "colorings.classify:classify_colorings",
    "sites": "colorings.sites:show_sites",
}


@click.group("colorings", cls=LazyGroup, sections={"Commands": COMMANDS}, epilog=GROUP_HELP)
def dispatch_colorings() -> None:
    """Colorings of dice, tiles, boards, molecules and crystals.

    A coloring assigns a color to each site. Two colorings are in one class if a symmetry maps one
    to the other. See docs/guide/colorings.md.

    \b
    polyzoo colorings count cube:faces --colors 6
    polyzoo colorings list necklace:6 --content 4,2
    polyzoo colorings draw d20 -o sites.svg
    polyzoo colorings classify polygon:6 tiles.csv
    polyzoo colorings sites gehlenite.cif --supercell 2x2x2
    """
