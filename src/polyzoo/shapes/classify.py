"""Partitions shapes into equivalence classes."""

from collections import Counter
from collections.abc import Iterable

from polyzoo.classes import Classes
from polyzoo.errors import make_unknown_name_error
from polyzoo.lattices import KINDS
from polyzoo.shapes.batches import BatchedIterator, ShapeBatch, group_into_batches, iter_batches
from polyzoo.shapes.shape import Shape


def classify(shapes: Iterable[Shape], kind: str = "free") -> Classes[list[Shape], list[int]]:
    """Partition shapes into equivalence classes under the symmetries of their lattice.

    Shapes on different lattices are never equivalent.

    Args:
        shapes: The shapes to classify.
        kind: The equivalence: `"free"`, `"one-sided"` or `"fixed"`.

    Returns:
        The classes in order of first appearance, each represented by its canonical form.

    Raises:
        InputError: `kind` is unknown, or an element of `shapes` is not a `Shape`.

    Examples:
        >>> classes = pz.classify(map(pz.Shape.parse, ["##./.##", "####", ".##/##."]))
        >>> classes.labels, classes.counts
        ([0, 1, 0], [2, 1])
    """
    if kind not in KINDS:
        raise make_unknown_name_error("kind", kind, KINDS)
    label_by_key: dict[str, int] = {}
    representatives: list[Shape] = []
    labels: list[int] = []
    for batch in (
        iter_batches(shapes) if isinstance(shapes, BatchedIterator) else group_into_batches(shapes)
    ):
        canonical_batch = batch.canonicalize(kind)
        class_count = len(label_by_key)
        batch_labels = [
            label_by_key.setdefault(key, len(label_by_key)) for key in canonical_batch.keys
        ]
        new_classes = {
            label: digits
            for label, digits in zip(batch_labels, canonical_batch.digits, strict=True)
            if label >= class_count
        }
        representatives += ShapeBatch(
            canonical_batch.lattice, list(new_classes.values()), canonical_batch.name
        )
        labels += batch_labels
    return Classes(representatives, labels, list(Counter(labels).values()))
