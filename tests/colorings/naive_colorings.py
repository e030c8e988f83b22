"""Brute-force reference implementations of the definitions. Imports nothing from polyzoo."""

from collections import Counter
from itertools import product


def generate_group(generators):
    """Return the group that `generators` generate."""
    elements = [tuple(range(len(generators[0])))]
    seen = set(elements)
    for element in elements:
        for generator in generators:
            image = tuple(generator[site] for site in element)
            if image not in seen:
                seen.add(image)
                elements.append(image)
    return seen


def apply_permutation(coloring, permutation):
    """Return `coloring` with the color of each site moved to that site's image."""
    return tuple(color for _, color in sorted(zip(permutation, coloring, strict=True)))


def compute_orbit(coloring, group):
    return {apply_permutation(coloring, permutation) for permutation in group}


def list_sites_by_color(row):
    counts = Counter(row)
    colors = sorted(counts, key=lambda color: (counts[color], color))
    return [
        [site for site, site_color in enumerate(row) if site_color == color] for color in colors
    ]


def find_representative(coloring, group):
    """Return the representative, as docs/guide/colorings.md defines it."""
    return min(compute_orbit(coloring, group), key=list_sites_by_color)


def compute_class_sizes(colorings, group):
    """Return the size of each class that contains one of `colorings`, by representative."""
    sizes, seen = {}, set()
    for coloring in colorings:
        if coloring not in seen:
            members = compute_orbit(coloring, group)
            seen |= members
            sizes[find_representative(coloring, group)] = len(members)
    return sizes


def iter_all_colorings(site_count, color_count):
    return product(range(1, color_count + 1), repeat=site_count)


def iter_colorings_with_content(content):
    if not any(content):
        yield ()
    for i, count in enumerate(content):
        if count:
            for suffix in iter_colorings_with_content([*content[:i], count - 1, *content[i + 1 :]]):
                yield (i + 1, *suffix)


def compute_cycle_type(permutation):
    lengths = Counter()
    for start in range(len(permutation)):
        site, length = permutation[start], 1
        while site != start:
            site, length = permutation[site], length + 1
        lengths[length] += 1
    return tuple(sorted((length, sites // length) for length, sites in lengths.items()))
