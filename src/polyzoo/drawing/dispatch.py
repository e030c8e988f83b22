"""`draw`, which selects the kind of sheet from the type of its argument."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, Protocol, runtime_checkable

from polyzoo.counting.family import Family
from polyzoo.drawing.packings import draw_packings
from polyzoo.drawing.picture import Picture
from polyzoo.drawing.shapes import draw_shapes
from polyzoo.drawing.sheet import Sheet
from polyzoo.errors import InputError, format_value
from polyzoo.files import FilePath
from polyzoo.regions import Packing, Region
from polyzoo.shapes import Shape
from polyzoo.sites.group import Group


@runtime_checkable
class ColoringFamily(Protocol):
    """What `draw` needs of `Colorings`, which this package must not import."""

    @property
    def group(self) -> Group:
        """The symmetry group."""

    @property
    def sites(self) -> Sequence[int]:
        """The indices of the colored sites."""


@runtime_checkable
class PackingFamily(Protocol):
    """What `draw` needs of `Packings`, which this package must not import."""

    @property
    def region(self) -> Region:
        """The region that the packings fill."""


def draw(
    subject: Shape | Packing | Group | Iterable[Any],
    *,
    group: Group | FilePath | Family[Any] | None = None,
    captions: str | Iterable[object] | None = None,
    coordinates: bool = False,
    color: str | Iterable[str] | Mapping[Any, str] | None = None,
    columns: int | None = None,
    scale: float = 1,
    cell: str | None = None,
    page: str | None = None,
    cut: bool = False,
    kerf: str | None = None,
    paths: bool = False,
) -> Picture:
    """Draw a sheet of shapes, packings, colorings, or the numbered sites of a group.

    See docs/guide/drawing.md, and docs/guide/making.md for `cell`, `page`, `cut`, `kerf` and
    `paths`.

    Args:
        subject: A `Shape` or a `Packing`, an iterable of those, a family, a `Group`, or rows of
            colors if `group` is given.
        group: The group of the rows in `subject`: a `Group`, its name or path, or a `Colorings` if
            the rows have only that family's colored sites.
        captions: One string for each figure; `"number"`; or, for shapes, fields such as
            `"name,key"`.
        coordinates: Whether to label the cells of shapes with their coordinates.
        color: Fills to use in rotation, as a list or a string such as `"red,#07c"`. For colorings,
            also fills by color name, as a dictionary or a string such as `"sea=blue"`.
        columns: The number of figures in a row; by default chosen automatically.
        scale: A factor for the size of the picture.
        cell: The real length of a cell's shortest edge, such as `"20mm"`, instead of `scale`.
        page: A page size, such as `"a4"` or `"300x200mm"`, to lay the figures out on pages.
        cut: Whether to draw only the outlines of shapes, closely nested, for a cutter.
        kerf: The width of the cutter's beam, such as `"0.15mm"`.
        paths: Whether to connect the ports of each color on a tile with a path.

    Returns:
        A `Picture`.

    Raises:
        InputError: `subject` is empty or invalid, or an option is invalid or does not apply to it.
        LimitError: There are too many figures or cells for one sheet, or `scale` is too large.

    Examples:
        >>> pz.draw(pz.Polyforms("square", 3), captions="key").svg.count("square_")
        2
        >>> pz.draw([["red", "red", "blue"]], group="necklace:3").svg[:4]
        '<svg'
    """
    sheet = Sheet.parse(columns, scale, cell, page)
    sites = None
    family = subject if group is None else group
    if isinstance(family, ColoringFamily):
        group, sites = family.group, family.sites
    if group is None and not isinstance(subject, Group):
        items, are_packings = _peek_items(subject)
        if paths:
            raise InputError("paths are for colorings of a tile, not for shapes or packings")
        if not are_packings:
            return draw_shapes(items, sheet, captions, coordinates, color, cut, kerf)
        if coordinates or cut or kerf is not None:
            raise InputError("coordinates, cut and kerf are for shapes, not for packings")
        return draw_packings(items, sheet, captions, color)

    from polyzoo.drawing.colorings import draw_colorings, draw_sites  # NumPy is slow to import

    if coordinates or cut or kerf is not None:
        raise InputError("coordinates, cut and kerf are for shapes, not for colorings")
    if group is not None:
        group = group if isinstance(group, Group) else Group.load(group)
        return draw_colorings(group, subject, sheet, captions, color, paths, sites)
    assert isinstance(subject, Group)
    if color is not None or paths:
        raise InputError("--color and --paths need colorings, but none were given")
    return draw_sites(subject, sheet, captions)


def _peek_items(subject: object) -> tuple[Iterator[object], bool]:
    """Return an iterator over `subject`, and whether its items are packings."""
    if isinstance(subject, Shape | Packing):
        subject = [subject]
    if isinstance(subject, str) or not isinstance(subject, Iterable):
        raise InputError(
            f"expected shapes, colorings, packings or a Group, got {format_value(subject)}"
        )
    remaining = iter(subject)
    first_items = list(islice(remaining, 1))
    are_packings = (
        isinstance(first_items[0], Packing) if first_items else isinstance(subject, PackingFamily)
    )
    return chain(first_items, remaining), are_packings
