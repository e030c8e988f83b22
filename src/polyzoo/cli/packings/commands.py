"""The command group `polyzoo packings`."""

import click

from polyzoo.cli.lazy_group import LazyGroup
from polyzoo.cli.packings.puzzle_options import PUZZLE_HELP

COMMANDS = {
    "count": "packings.count:count_packings",
    "list": "packings.listing:list_packings",
    "sample": "packings.sample:sample_packings",
    "draw": "packings.draw:draw_packings",
}


@click.group("packings", cls=LazyGroup, sections={"Commands": COMMANDS}, epilog=PUZZLE_HELP)
def dispatch_packings() -> None:
    """Packings of pieces into a region.

    Two packings are in one class if a symmetry of the region maps one to the other.

    \b
    polyzoo packings count 6x10 pentominoes
    polyzoo packings count 12x12 '##' --copies any
    polyzoo packings list 3x3x3 soma --limit 6 | polyzoo packings draw -o soma.svg
    """
