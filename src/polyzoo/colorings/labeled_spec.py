"""Builds a `ColoringSpec` from the arguments of `Colorings`, and maps it back to their names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from polyzoo.colorings.constraints.adjacency import build_adjacency_constraint
from polyzoo.colorings.constraints.overlap import build_overlap_constraint
from polyzoo.colorings.constraints.stabilizer_order import parse_allowed_orders
from polyzoo.colorings.encoding import ColorEncoding
from polyzoo.colorings.kernels.site_sets import find_stabilizer
from polyzoo.colorings.palettes import Palette, collect_color_names, parse_palettes
from polyzoo.colorings.spec import ColoringSpec, SiteSet
from polyzoo.errors import InputError, format_value
from polyzoo.groups import Color
from polyzoo.groups.kernels.permutation_group import PermutationGroup
from polyzoo.sites.group import Group

UNCOLORED = -1


@dataclass(frozen=True)
class LabeledSpec:
    """A `ColoringSpec`, with the user's labels for its sets, sites and colors."""

    spec: ColoringSpec
    palettes: list[Palette]  # one for each of `spec.sets`
    sites: tuple[int, ...]  # the site of the `Group` for each site of `spec`
    encoding: ColorEncoding

    def build_keyword_arguments(self) -> dict[str, Any]:
        """Return the arguments of `Colorings` that reproduce the colors and contents."""
        keywords: dict[str, Any] = {}
        for palette in self.palettes:
            value: Any
            if isinstance(palette.colors, range):
                value = list(palette.content) if palette.content else palette.colors[-1]
            elif palette.content:
                value = dict(zip(palette.colors, palette.content, strict=True))
            else:
                value = list(palette.colors)
            keyword = "content" if palette.content else "colors"
            if palette.name:
                value = keywords.get(keyword, {}) | {palette.name: value}
            keywords[keyword] = value
        return keywords | {"interchangeable": self.spec.interchangeable}

    def build_inventory_columns(self) -> list[str]:
        """Return a column name for each count in a key of the inventory."""
        columns = []
        site_sets = self.spec.without_unused_colors.sets
        for palette, site_set in zip(self.palettes, site_sets, strict=True):
            for name in self.encoding.decode_row(site_set.colors):
                color = name if isinstance(name, str) else f"color{name}"
                columns.append(f"{palette.name}={color}" if palette.name else color)
        return columns


def build_labeled_spec(
    group: Group, colors: Any, content: Any, interchangeable: bool
) -> LabeledSpec:
    """Return the spec for `colors` and `content`, without constraints."""
    palettes = parse_palettes(group, colors, content)
    encoding = ColorEncoding(collect_color_names(palettes))
    set_indices = _assign_sites_to_sets(group.sites, palettes)
    sites = tuple(site for site, index in enumerate(set_indices) if index != UNCOLORED)
    column_by_site = {site: column for column, site in enumerate(sites)}
    site_sets = tuple(
        SiteSet(
            tuple(column_by_site[site] for site in palette.sites),
            _encode_palette_colors(palette.colors, encoding),
            palette.content,
        )
        for palette in palettes
    )
    subgroup = _restrict_group(group._symmetries, set_indices, column_by_site)
    spec = ColoringSpec(subgroup, site_sets, encoding.color_count, bool(interchangeable))
    return LabeledSpec(spec, palettes, sites, encoding)


def add_constraints(
    labeled_spec: LabeledSpec, group: Group, avoid: Any, reach: float | None, where: Any
) -> LabeledSpec:
    """Return `labeled_spec` with its adjacency, overlap and stabilizer order constraints."""
    spec = labeled_spec.spec
    context: dict[str, Any] = {
        "group": group,
        "sites": labeled_spec.sites,
        "generators": spec.group.generators,
        "encoding": labeled_spec.encoding,
        "interchangeable": spec.interchangeable,
    }
    adjacency = build_adjacency_constraint(avoid, reach, **context)
    overlap = build_overlap_constraint(**context)
    constrained_spec = replace(
        spec,
        constraints=tuple(filter(None, (adjacency, overlap))),
        allowed_orders=parse_allowed_orders(where, spec.group.order),
    )
    return replace(labeled_spec, spec=constrained_spec)


def _encode_palette_colors(names: Sequence[Color], encoding: ColorEncoding) -> Sequence[int]:
    """Return the integers for `names`. Checkpoints hash whether this is a range or a tuple."""
    if isinstance(names, range) and encoding.is_numbered:
        return names
    return tuple(encoding.encode_row(names))


def _assign_sites_to_sets(site_count: int, palettes: list[Palette]) -> list[int]:
    """Return the index in `palettes` of each site's set, or `UNCOLORED`."""
    set_indices = [UNCOLORED] * site_count
    for index, palette in enumerate(palettes):
        for site in palette.sites:
            if set_indices[site] != UNCOLORED:
                other = palettes[set_indices[site]]
                raise InputError(
                    f"the sets {format_value(other.name)} and {format_value(palette.name)}"
                    f" overlap: both have site {site + 1}"
                )
            set_indices[site] = index
    return set_indices


def _restrict_group(
    group: PermutationGroup, set_indices: list[int], column_by_site: dict[int, int]
) -> PermutationGroup:
    """Return the subgroup that stabilizes every set, as permutations of the colored sites."""
    generators: Iterable[Sequence[int]] = group.generators
    if not all(
        [set_indices[image] for image in generator] == set_indices for generator in group.generators
    ):
        generators = map(group.get_permutation, find_stabilizer(group, set_indices))
    elif len(column_by_site) == group.sites:
        return group
    restrictions = (
        [column_by_site[generator[site]] for site in column_by_site] for generator in generators
    )
    return PermutationGroup(len(column_by_site), restrictions)
