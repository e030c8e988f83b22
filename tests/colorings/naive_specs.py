"""Site sets, color permutations and filters by brute force. Imports nothing from polyzoo."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations, product

from colorings import naive_colorings as naive


@dataclass
class NaiveColoringSpec:
    """Each of `sets` is a pair: its sites, and a list of colors or a dictionary of their counts."""

    symmetries: set
    sets: list
    interchangeable: bool = False
    neighbors: list = field(default_factory=list)  # pairs of sites
    avoid: list = field(default_factory=list)
    orders: set | None = None

    @cached_property
    def sites(self):
        return sorted(site for sites, _ in self.sets for site in sites)

    @cached_property
    def group(self):
        """The symmetries that stabilize every set, restricted to the colored sites."""
        return {
            tuple(self.sites.index(symmetry[site]) for site in self.sites)
            for symmetry in self.symmetries
            if all({symmetry[site] for site in sites} == set(sites) for sites, _ in self.sets)
        }

    @cached_property
    def colors(self):
        return sorted({color for _, colors in self.sets for color in colors})

    @cached_property
    def color_permutations(self):
        """The color permutations that preserve the colors of every set."""
        if not self.interchangeable:
            return [dict(zip(self.colors, self.colors, strict=True))]
        mappings = (
            dict(zip(self.colors, images, strict=True)) for images in permutations(self.colors)
        )
        return [
            mapping
            for mapping in mappings
            if all({mapping[color] for color in colors} == set(colors) for _, colors in self.sets)
        ]

    def compute_relabelings(self, row):
        return {tuple(mapping[color] for color in row) for mapping in self.color_permutations}

    def count_colors_by_set(self, row):
        return [Counter(row[self.sites.index(site)] for site in sites) for sites, _ in self.sets]

    def iter_rows(self):
        colors_by_site = {site: list(colors) for sites, colors in self.sets for site in sites}
        return product(*(colors_by_site[site] for site in self.sites))

    def has_content(self, row):
        return all(
            isinstance(colors, list) or histogram == Counter(colors)
            for histogram, (_, colors) in zip(self.count_colors_by_set(row), self.sets, strict=True)
        )

    def is_allowed(self, row):
        for a, b in self.neighbors:
            x, y = row[self.sites.index(a)], row[self.sites.index(b)]
            if (x, y) in self.avoid or (y, x) in self.avoid or (x == y and "same" in self.avoid):
                return False
        if self.orders is None:
            return True
        relabelings = self.compute_relabelings(row)
        return (
            sum(naive.apply_permutation(row, symmetry) in relabelings for symmetry in self.group)
            in self.orders
        )

    def get_sort_key(self, row):
        """Prefer rows whose lower colors have more sites, and then the usual representative."""
        counts = [
            [-histogram[color] for histogram in self.count_colors_by_set(row)]
            for color in self.colors
        ]
        return counts, naive.list_sites_by_color(row)

    @cached_property
    def classes(self):
        """For each representative: its multiplicity, and all members of its class."""
        classes, seen = {}, set()
        for row in self.iter_rows():
            if row not in seen and self.has_content(row):
                members = set().union(
                    *map(self.compute_relabelings, naive.compute_orbit(row, self.group))
                )
                seen |= members
                if self.is_allowed(row):
                    with_content = list(filter(self.has_content, members))
                    classes[min(with_content, key=self.get_sort_key)] = len(with_content), members
        return classes
