"""Parses the `colors` and `content` arguments into one palette for each set of sites."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple, SupportsIndex

from polyzoo.colorings.encoding import is_collection
from polyzoo.errors import (
    InputError,
    LimitError,
    add_error_context,
    format_value,
    validate_int,
    warn,
)
from polyzoo.groups import Color, get_color_sort_key
from polyzoo.sites.group import Group

REST = "rest"
MAX_SET_COLORS = 65_535
_HINT_LENGTH_LIMIT = 40  # for a suggested content in an error message


class Palette(NamedTuple):
    """The colors and the content of one set of sites, as `Colorings.palettes` returns them.

    Attributes:
        name: The name of the set, or `""` if it is the unnamed set of all sites.
        sites: The 0-based sites of the group that are in the set.
        colors: The names of its colors, sorted.
        content: The number of sites of each of `colors`, or `None` if any content is allowed.

    Examples:
        >>> pz.Colorings("necklace:4", content={"1..2": {"a": 1, "b": 1}}).palettes[0].content
        (1, 1)
    """

    name: str
    sites: Sequence[int]
    colors: Sequence[Color]
    content: tuple[int, ...] | None


def parse_palettes(group: Group, colors: Any, content: Any) -> list[Palette]:
    """Return the palette of each set of colored sites, in order of first site."""
    if colors is None and content is None:
        content = group._default_content
    argument_count = (colors is not None) + (content is not None)
    is_per_set = [isinstance(colors, Mapping), _is_per_set(content)]
    if argument_count == 0 or (argument_count == 2 and not all(is_per_set)):
        raise InputError(
            "give either colors or content, or name the sites for each;"
            f" got colors={format_value(colors)}, content={format_value(content)}"
        )
    if not any(is_per_set):
        if content is None:
            return [_parse_colors("", range(group.sites), colors)]
        return [_parse_content("", range(group.sites), content, group.name)]

    from polyzoo.sites.selection import select_sites

    palettes = []
    for parse_palette, values_by_set in ((_parse_colors, colors), (_parse_content, content)):
        for set_name, value in values_by_set.items() if values_by_set is not None else ():
            if not isinstance(set_name, str):
                raise InputError(
                    "the name of a set of sites must be a string such as '1..8' or 'H',"
                    f" got {format_value(set_name)}"
                )
            sites = select_sites(group, set_name)
            with add_error_context(set_name):
                palettes.append(parse_palette(set_name, sites, value))
    if not palettes:
        raise InputError(f"colors must name at least one set of sites, got {format_value(colors)}")
    return sorted(palettes, key=lambda palette: palette.sites[0])


def get_set_names(colors: Any, content: Any) -> list[str]:
    """Return the names of the site sets in `colors` and `content`."""
    keys = [
        *(colors if isinstance(colors, Mapping) else ()),
        *(content if _is_per_set(content) else ()),
    ]
    return [key for key in keys if isinstance(key, str)]


def collect_color_names(palettes: list[Palette]) -> Sequence[Color]:
    """Return the sorted union of the colors of `palettes`, as a range if that is 1..n."""
    if len(palettes) == 1 and isinstance(palettes[0].colors, range):
        return palettes[0].colors
    for palette in palettes:
        if palette.colors[MAX_SET_COLORS:]:
            colors = palette.colors
            raise LimitError(
                f"there may be at most {MAX_SET_COLORS:,} named colors, or colors in a set,"
                f" got {colors[-1] if isinstance(colors, range) else len(colors):,}"
            )
    names = sorted(
        {name for palette in palettes for name in palette.colors}, key=get_color_sort_key
    )
    _validate_distinct(names)
    integers = range(1, len(names) + 1)
    return integers if names == list(integers) else tuple(names)


def warn_if_mixed_elements(group: Group, colors: Sequence[Color]) -> None:
    """Warn if `colors` include an element and apply to all atoms of a multi-element molecule.

    Without a set name, `Cl:2,H:rest` also colors the carbons of benzene, which is rarely intended.
    """
    layout = group.layout
    if layout is None or not layout.elements or layout.cell or isinstance(colors, range):
        return  # the group is not a molecule, or the colors are not named
    elements = {layout.elements[site[0]] for site in layout.sites}
    if len(elements) > 1 and (element_colors := sorted(elements.intersection(colors))):
        warn(
            f"these colors apply to all atoms: {', '.join(sorted(elements))}. To color one"
            f" element, name it first, as in {element_colors[0]}=..."
        )


def _is_per_set(content: Any) -> bool:
    """Return whether `content` maps set names to contents, rather than colors to counts."""
    if not isinstance(content, Mapping):
        return False
    is_nested = [is_collection(value) for value in content.values()]
    if any(is_nested) and not all(is_nested):
        raise InputError(
            "content must have either a count for each color or a content for each set,"
            f" got {format_value(content)}"
        )
    return any(is_nested)


def _parse_colors(set_name: str, sites: Sequence[int], colors: Any) -> Palette:
    if not is_collection(colors):
        return Palette(set_name, sites, range(1, validate_int(colors, "colors") + 1), None)
    if isinstance(colors, Mapping):
        raise InputError(
            f"colors must be an integer or a list of names, got {format_value(colors)}"
        )
    return Palette(set_name, sites, sorted(_validate_names(colors), key=get_color_sort_key), None)


def _parse_content(
    set_name: str, sites: Sequence[int], content: Any, description: str = "the set"
) -> Palette:
    """Return the palette for `content`. `description` names `sites` in error messages."""
    if not is_collection(content) or isinstance(content, Set):
        raise InputError(f"content must be a list of integers, got {format_value(content)}")
    if not isinstance(content, Mapping):
        counts = _parse_counts(list(content), len(sites), description, is_named=False)
        return Palette(set_name, sites, range(1, len(counts) + 1), counts)
    names = _validate_names(content)
    counts = _parse_counts(list(content.values()), len(sites), description, is_named=True)
    count_by_name = dict(zip(names, counts, strict=True))
    names.sort(key=get_color_sort_key)
    return Palette(set_name, sites, names, tuple(count_by_name[name] for name in names))


def _parse_counts(
    values: list[Any], site_count: int, description: str, is_named: bool
) -> tuple[int, ...]:
    """Return `values` as integers that sum to `site_count`, with `"rest"` resolved."""
    rest_indices = [
        i for i, value in enumerate(values) if isinstance(value, str) and value.lower() == REST
    ]
    if len(rest_indices) > 1:
        raise InputError(
            f"only one color of a content can have the count 'rest', got {format_value(values)}"
        )
    counts = [
        0 if i in rest_indices else validate_int(value, "each count in content", minimum=0)
        for i, value in enumerate(values)
    ]
    remainder = site_count - sum(counts)
    if rest_indices and remainder >= 0:
        counts[rest_indices[0]] = remainder
    elif remainder:
        from polyzoo.messages import pluralize

        suggestion = ",".join(map(str, (remainder, *counts)))
        hint = ""
        if remainder > 0 and is_named:
            hint = "; give the others a color too, as in H:rest"
        elif remainder > 0 and len(suggestion) < _HINT_LENGTH_LIMIT:
            hint = f"; count the rest too, as in {suggestion}"
        raise InputError(
            f"the content adds up to {sum(counts)},"
            f" but {description} has {pluralize(site_count, 'site')}{hint}"
        )
    return tuple(counts)


def _validate_names(values: Iterable[Any]) -> list[Color]:
    names = list(map(_validate_name, values))
    if not names:
        raise InputError(f"expected at least one color, got {format_value(values)}")
    _validate_distinct(names)
    return names


def _validate_name(name: Any) -> Color:
    if isinstance(name, str):
        if not name.strip() or not " ".join(name.split()).isprintable() or "\n" in name:
            raise InputError(f"a color needs a name that can be printed, got {format_value(name)}")
        return str(name)
    if isinstance(name, bool) or not isinstance(name, SupportsIndex):
        raise InputError(f"colors must be integers or strings, got {format_value(name)}")
    return int(name)


def _validate_distinct(names: Iterable[Color]) -> None:
    """Raise `InputError` if two of `names` are equal after a round trip through a file."""
    from polyzoo.formats.colorings.writing import parse_color

    seen = set()
    for name in names:
        normalized = parse_color(name) if isinstance(name, str) else name
        if normalized in seen:
            raise InputError(f"the color {format_value(name)} is named twice")
        seen.add(normalized)
