"""Batches of shapes on one lattice, which amortize the overhead of Python calls.

Batching must not be observable: output and exceptions are the same as for one shape at a time.
Therefore no function blocks to fill a batch, and `map_batches` splits a batch that raises.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, repeat
from typing import override

from polyzoo.errors import InputError, format_value
from polyzoo.lattices import Lattice
from polyzoo.shapes.kernels import counters
from polyzoo.shapes.kernels.digits import count_cells
from polyzoo.shapes.kernels.orientations import canonicalize_shapes, compute_stabilizers
from polyzoo.shapes.properties import Condition, compute_batch_property
from polyzoo.shapes.shape import NamedShape, Shape, get_user_name

DIGITS_PER_BATCH = 1 << 12  # key digits, in a batch built from `Shape` objects


class ShapeBatch:
    """Shapes stored as the digits of their keys. A shape with a user's `name` is its own batch."""

    def __init__(self, lattice: Lattice, digits: list[str], name: str | None = None) -> None:
        self.lattice = lattice
        self.digits = digits
        self.name = name

    @staticmethod
    def from_shape(shape: Shape) -> ShapeBatch:
        return ShapeBatch(shape.lattice, [shape._digits], get_user_name(shape))

    @property
    def keys(self) -> list[str]:
        prefix = f"{self.lattice.name}_"
        return [prefix + digits for digits in self.digits]

    @property
    def names(self) -> Sequence[str | None]:
        """The `Shape.name` of each shape."""
        from polyzoo.shapes.names import has_names

        if self.name or any(has_names(self.lattice.name, size) for size in set(self.sizes)):
            return [shape.name for shape in self]
        return [None] * len(self)

    def canonicalize(self, kind: str) -> ShapeBatch:
        digits = canonicalize_shapes(
            self.lattice.native, self.digits, self.lattice.get_symmetry_indices(kind)
        )
        return ShapeBatch(self.lattice, digits, self.name)

    def filter(self, conditions: Iterable[Condition]) -> ShapeBatch:
        """Return the shapes that satisfy all `conditions`, with short-circuit evaluation."""
        batch = self
        for condition in conditions:
            values = compute_batch_property(batch, condition.name)
            is_allowed = {value: condition.allows(value) for value in set(values)}
            matching = compress(batch.digits, map(is_allowed.get, values))
            batch = ShapeBatch(self.lattice, list(matching), self.name)
        return batch

    @cached_property
    def sizes(self) -> list[int]:
        return count_cells(self.digits)

    # These two are cached because several properties share each of them.

    @cached_property
    def counter_values(self) -> list[list[int]]:
        return counters.compute_counters(self.lattice.native, self.digits)

    @cached_property
    def stabilizers(self) -> list[tuple[int, ...]]:
        return compute_stabilizers(self.lattice.native, self.digits)

    def __len__(self) -> int:
        return len(self.digits)

    def __iter__(self) -> Iterator[Shape]:
        if self.name:
            return map(NamedShape, repeat(self.lattice), self.digits, repeat(self.name))
        return map(Shape, repeat(self.lattice), self.digits)


class BatchedIterator(Iterator[Shape]):
    """An iterator of shapes, from which `iter_batches` can take whole batches."""

    def __init__(self, batches: Iterable[ShapeBatch]) -> None:
        self._batches = iter(batches)
        self._current_shapes: Iterator[Shape] = iter(())  # the rest of the current batch

    @override
    def __next__(self) -> Shape:
        while (shape := next(self._current_shapes, None)) is None:
            self._current_shapes = iter(next(self._batches))
        return shape

    def _drain_batches(self) -> Iterator[ShapeBatch]:
        """Yield the remaining shapes as batches."""
        yield from group_into_batches(self._current_shapes)
        yield from filter(len, self._batches)

    def close(self) -> None:
        """Stop reading and release the input, like `close` of a generator.

        Examples:
            >>> shapes = pz.ShapeStream.read("pentominoes")
            >>> shapes.close()
            >>> list(shapes)
            []
        """
        self._current_shapes = iter(())
        if isinstance(self._batches, Generator):
            self._batches.close()


def iter_batches(shapes: Iterable[Shape]) -> Iterator[ShapeBatch]:
    """Return the shapes in non-empty batches, without reading ahead in a lazy iterable."""
    if isinstance(shapes, BatchedIterator):
        return shapes._drain_batches()
    if isinstance(shapes, list | tuple | set | frozenset | dict):
        return group_into_batches(shapes)
    return map(ShapeBatch.from_shape, map(_validate_shape, shapes))


def group_into_batches(shapes: Iterable[Shape]) -> Iterator[ShapeBatch]:
    """Yield the shapes in batches, reading ahead in `shapes` to fill each batch."""
    batch, digit_count = None, 0
    for shape in shapes:
        is_unnamed = type(shape) is Shape
        if batch is not None:
            if is_unnamed and shape._lattice is batch.lattice and digit_count < DIGITS_PER_BATCH:
                batch.digits.append(shape._digits)
                digit_count += len(shape._digits)
                continue
            yield batch
        batch, digit_count = ShapeBatch.from_shape(_validate_shape(shape)), len(shape._digits)
        if not is_unnamed:
            yield batch
            batch = None
    if batch is not None:
        yield batch


def map_batches[Result](
    function: Callable[[ShapeBatch], Result], batches: Iterable[ShapeBatch]
) -> Iterator[Result]:
    """Yield `function(batch)` for each batch.

    A batch that raises is retried one shape at a time, so that the results before the failing shape
    are still yielded.
    """
    for batch in batches:
        try:
            results: Iterable[Result] = [function(batch)]
        except Exception:
            if len(batch) == 1:
                raise
            results = map(function, map(ShapeBatch.from_shape, batch))
        yield from results


def _validate_shape(shape: object) -> Shape:
    if not isinstance(shape, Shape):
        raise InputError(
            f"shapes must contain Shape objects, got {format_value(shape)};"
            " Shape.parse converts a string"
        )
    return shape
