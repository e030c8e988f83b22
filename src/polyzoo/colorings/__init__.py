"""Colorings of a finite set of sites, up to a permutation group.

`Colorings` (family.py) parses its arguments into a `ColoringSpec` (spec.py), which the engines
count or enumerate. docs/internals/colorings.md describes the algorithms.
"""

from polyzoo.colorings.family import Colorings

__all__ = ["Colorings"]
