"""Permutation groups: elements, cycle indices and canonical forms, independent of geometry."""

# The image of each site, with sites indexed from 0.
type Permutation = tuple[int, ...]
# Pairs of a cycle length and the number of cycles of that length.
type CycleType = tuple[tuple[int, int], ...]
type Color = int | str


def get_color_sort_key(color: Color) -> tuple[bool, Color]:
    """Return a key that sorts integers by value, followed by strings by code point."""
    return isinstance(color, str), color
