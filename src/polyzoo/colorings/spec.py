"""The specification of a family of colorings, in integers only.

Sites are the colored sites, indexed from 0 like the columns of a row. Colors are integers from 1,
in the sort order of their names.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from polyzoo.colorings.constraints.adjacency import AdjacencyConstraint
from polyzoo.colorings.kernels.site_sets import group_by_cycle_types
from polyzoo.groups import CycleType
from polyzoo.groups.kernels.permutation_group import PermutationGroup


class SiteSet(NamedTuple):
    """A set of sites that is invariant under the group, with the colors allowed on it."""

    sites: tuple[int, ...]
    colors: Sequence[int]  # ascending
    content: tuple[int, ...] | None = None  # the number of sites of each color; None for any


@dataclass(frozen=True)
class ColoringSpec:
    """Defines which colorings are allowed, and which of them are equivalent.

    The *order* of a coloring is that of its stabilizer. With interchangeable colors, the stabilizer
    consists of the symmetries that fix the coloring up to a color permutation.
    """

    group: PermutationGroup
    sets: tuple[SiteSet, ...]  # a partition of the sites
    color_count: int
    interchangeable: bool = False
    constraints: tuple[AdjacencyConstraint, ...] = ()
    allowed_orders: frozenset[int] | None = None  # None allows every order

    @property
    def has_filters(self) -> bool:
        """Whether a coloring with valid colors and content can still be excluded."""
        return bool(self.constraints) or self.allowed_orders is not None

    @property
    def is_unconstrained(self) -> bool:
        """Whether the group and a color count or a content define the family completely."""
        return len(self.sets) == 1 and not self.interchangeable and not self.has_filters

    def build_identity(self) -> dict[str, Any]:
        """Return JSON data that identifies the spec in checkpoints and in task names."""
        identity = {"group": self.group.compute_fingerprint(), "colors": self.color_count}
        if self.is_unconstrained:
            return identity | {"content": self.sets[0].content}
        from hashlib import sha256

        return identity | {"rules": sha256(self._serialize_rules().encode()).hexdigest()[:16]}

    def _serialize_rules(self) -> str:
        """Return the string whose hash is stored under the key "rules".

        Checkpoints depend on every character, so this formats only built-in types, and the labels
        in it are independent of the names in the code.
        """
        site_sets = [
            f"SiteSet(sites={site_set.sites!r}, colors={site_set.colors!r},"
            f" content={site_set.content!r})"
            for site_set in self.sets
        ]
        constraints = [
            repr(
                (constraint.neighbors, constraint.forbids_equal, sorted(constraint.forbidden_pairs))
            )
            for constraint in self.constraints
        ]
        fields = [
            f"({site_sets[0]},)" if len(site_sets) == 1 else f"({', '.join(site_sets)})",
            repr(self.interchangeable),
            *(constraints or ["None"]),
            "None" if self.allowed_orders is None else repr(sorted(self.allowed_orders)),
        ]
        return f"({', '.join(fields)})"

    @cached_property
    def set_indices(self) -> list[int]:
        """The index in `sets` of each site's set."""
        index_by_site = {site: i for i, site_set in enumerate(self.sets) for site in site_set.sites}
        return [index_by_site[site] for site in range(self.group.sites)]

    @cached_property
    def symmetries_by_cycle_types(self) -> dict[tuple[CycleType, ...], list[int]]:
        """The symmetry indices, grouped by their cycle type on each set, the identity first."""
        return group_by_cycle_types(self.group, [site_set.sites for site_set in self.sets])

    @cached_property
    def color_classes(self) -> list[Sequence[int]]:
        """The classes of colors that occur in the same sets, with the same counts.

        If colors are interchangeable, the *color permutations* are those within these classes.
        """
        if len(self.sets) == 1 and self.sets[0].content is None:
            return [self.sets[0].colors]  # possibly a range that is too long to iterate over
        signatures: dict[int, list[tuple[int, int | None]]] = defaultdict(list)
        for set_index, site_set in enumerate(self.sets):
            for i, color in enumerate(site_set.colors):
                count = site_set.content[i] if site_set.content else None
                signatures[color].append((set_index, count))
        colors_by_signature: dict[object, list[int]] = defaultdict(list)
        for color in sorted(signatures):
            colors_by_signature[tuple(signatures[color])].append(color)
        return list(colors_by_signature.values())

    @cached_property
    def without_unused_colors(self) -> ColoringSpec:
        """An equivalent spec, without the interchangeable colors that no representative uses."""
        site_count = self.group.sites
        if not self.interchangeable or self.color_count <= site_count:
            return self
        used = {color for color_class in self.color_classes for color in color_class[:site_count]}
        site_sets = []
        for site_set in self.sets:
            colors = tuple(sorted(color for color in used if color in site_set.colors))
            content = None
            if site_set.content is not None:
                count_by_color = dict(zip(site_set.colors, site_set.content, strict=True))
                content = tuple(count_by_color[color] for color in colors)
            site_sets.append(SiteSet(site_set.sites, colors, content))
        return replace(self, sets=tuple(site_sets))
