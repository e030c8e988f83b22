"""Equivalence classes of objects under symmetry."""

from collections.abc import Sized
from dataclasses import dataclass

# The equivalences: by any isometry, by a rotation and a translation, or by a translation alone.
KINDS = ("free", "one-sided", "fixed")


@dataclass(frozen=True)
class Classes[Representatives, Integers: Sized]:
    """The result of `classify`, `Group.classify` and `Colorings.classify`.

    Classes are numbered from 0 in order of first appearance, and `len` returns their number.
    Input `i` is equivalent to `representatives[labels[i]]`. The attributes are NumPy arrays if the
    input was an array, and otherwise lists.

    Args:
        representatives: The canonical form of each class.
        labels: The class index of each input.
        counts: The number of inputs in each class.

    Attributes:
        representatives: The canonical form of each class.
        labels: The class index of each input.
        counts: The number of inputs in each class.

    Examples:
        >>> classes = pz.classify(map(pz.Shape.parse, ["##./.##", "####", ".##/##."]))
        >>> len(classes), classes.labels, classes.counts
        (2, [0, 1, 0], [2, 1])
    """

    representatives: Representatives
    labels: Integers
    counts: Integers

    def __len__(self) -> int:
        """Return the number of classes."""
        return len(self.counts)
