"""A lazy sequence of shapes, whose operations run on whole batches."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from operator import attrgetter
from typing import Any

from polyzoo.errors import add_error_context, format_value, make_unknown_name_error
from polyzoo.files import FilePath
from polyzoo.lattices import Lattice, LatticeLike
from polyzoo.shapes import Shape
from polyzoo.shapes.batches import (
    BatchedIterator,
    ShapeBatch,
    group_into_batches,
    iter_batches,
    map_batches,
)
from polyzoo.shapes.properties import (
    PROPERTY_REGISTRY,
    Where,
    compute_batch_property,
    list_defined_properties,
    parse_property_name,
    parse_where,
    parse_where_conditions,
)

# The columns of `tabulate` that are not properties.
_FIELDS: dict[str, Callable[[ShapeBatch], Sequence[Any]]] = {
    "shape": list,
    "key": attrgetter("keys"),
    "name": attrgetter("names"),
    "given-name": lambda batch: [batch.name] * len(batch),
    "size": attrgetter("sizes"),
}


class ShapeStream(BatchedIterator):
    """An iterator of shapes, with operations that are much faster than a loop over it.

    Each operation consumes the stream lazily, one batch at a time. `write_shapes` and `classify`
    also take a stream by batches.

    Args:
        shapes: The shapes, such as a list or the result of `read_shapes`.

    Examples:
        >>> [shape.name for shape in pz.ShapeStream.read("tetrominoes").filter({"order": 8})]
        ['O4']
    """

    def __init__(self, shapes: Iterable[Shape] = ()) -> None:
        super().__init__(iter_batches(shapes))

    @staticmethod
    def _from_batches(batches: Iterator[ShapeBatch]) -> ShapeStream:
        stream = ShapeStream()
        stream._batches = batches
        return stream

    @staticmethod
    def read(
        source: FilePath,
        format: str | None = None,
        lattice: LatticeLike | None = None,
        *,
        copies: bool = False,
    ) -> ShapeStream:
        """Read shapes from a file or from a string, as the command line reads its arguments.

        Args:
            source: A path, `"-"` for standard input, a picture, a key, or the name of a shape or
                of a set. An existing file takes precedence.
            format: The input format; detected by default.
            lattice: The lattice, if the input does not state it.
            copies: Whether to repeat each shape as many times as the file states.

        Returns:
            The shapes, which are read on demand.

        Raises:
            InputError: The input is invalid; raised during iteration.

        Examples:
            >>> [len(shape) for shape in pz.ShapeStream.read("##/#.")]
            [3]
        """
        loaded_lattice = None if lattice is None else Lattice.load(lattice)
        return ShapeStream._from_batches(_read_batches(source, format, loaded_lattice, copies))

    @staticmethod
    def concatenate(iterables: Iterable[Iterable[Shape]]) -> ShapeStream:
        """Join iterables of shapes. Unlike `itertools.chain`, this preserves their batches.

        Args:
            iterables: The iterables, each of which is requested only when it is needed.

        Returns:
            The shapes of all iterables, in order.

        Examples:
            >>> len(list(pz.ShapeStream.concatenate(map(pz.ShapeStream.read, ["soma", "F5"]))))
            8
        """
        return ShapeStream._from_batches(
            batch for shapes in iterables for batch in iter_batches(shapes)
        )

    def peek(self) -> Shape | None:
        """Return the next shape without consuming it.

        Returns:
            The shape, or `None` at the end of the stream.

        Examples:
            >>> shapes = pz.ShapeStream.read("F5")
            >>> shapes.peek().name, next(shapes).name, shapes.peek()
            ('F5', 'F5', None)
        """
        pending = list(group_into_batches(self._current_shapes))
        if not pending:
            if (batch := next(filter(len, self._batches), None)) is None:
                return None
            pending = [batch]
        self._batches = _prepend_batches(pending, self._batches)
        return next(iter(pending[0]))

    def filter(self, where: Where, lattice: LatticeLike | None = None) -> ShapeStream:
        """Select shapes by their properties as free shapes.

        Args:
            where: The conditions, as for `Polyforms`.
            lattice: The expected lattice. With it, all conditions are validated immediately;
                without it, those that do not depend on the lattice.

        Returns:
            The shapes that satisfy every condition, in their original orientations.

        Raises:
            InputError: `where` has an unknown property or an invalid value.

        Examples:
            >>> len(list(pz.ShapeStream.read("pentominoes").filter({"chiral": True})))
            6
        """
        where = parse_where(where)
        _validate_conditions(where, lattice)
        get_conditions = cache(lambda lattice: parse_where_conditions(where, lattice, "free"))
        return ShapeStream._from_batches(
            map_batches(
                lambda batch: batch.filter(get_conditions(batch.lattice)), iter_batches(self)
            )
        )

    def canonical(self, kind: str = "free") -> ShapeStream:
        """Apply `Shape.canonical` to each shape.

        Args:
            kind: `"free"`, `"one-sided"` or `"fixed"`.

        Returns:
            The canonical form of each shape, with its name.

        Raises:
            InputError: `kind` is unknown; raised during iteration.

        Examples:
            >>> next(pz.ShapeStream.read(".##/##./.#.").canonical()).key
            'square_t4'
        """
        return ShapeStream._from_batches(batch.canonicalize(kind) for batch in iter_batches(self))

    def count_distinct(self) -> dict[Lattice, int]:
        """Consume the stream, and count its distinct shapes.

        Returns:
            The number of distinct shapes on each lattice.

        Examples:
            >>> pz.ShapeStream(pz.Shape.named("F5").orientations()).canonical().count_distinct()
            {<Lattice square>: 1}
        """
        digits: dict[Lattice, set[str]] = defaultdict(set)
        for batch in iter_batches(self):
            digits[batch.lattice].update(batch.digits)
        return {lattice: len(distinct) for lattice, distinct in digits.items()}

    def tabulate(
        self, columns: Sequence[str]
    ) -> Iterator[tuple[Lattice, dict[str, Sequence[Any]]]]:
        """Compute attributes of the shapes as columns, one batch at a time.

        Args:
            columns: Names of properties, or `"shape"`, `"key"`, `"name"`, `"size"` and
                `"given-name"`, which is the name from `Shape.with_name` or `None`.

        Returns:
            For each batch, its lattice and the values in each column. A property that is not
            defined on that lattice is omitted.

        Raises:
            InputError: A column is unknown.

        Examples:
            >>> list(pz.ShapeStream.read("F5").tabulate(["key", "perimeter"]))[0][1]["perimeter"]
            [12]
        """
        for name in columns:
            if name not in _FIELDS and name not in PROPERTY_REGISTRY:
                raise make_unknown_name_error("column", name, [*_FIELDS, *PROPERTY_REGISTRY])

        @cache
        def select_columns(lattice: Lattice) -> list[str]:
            defined = {*_FIELDS, *list_defined_properties(lattice)}
            return [name for name in columns if name in defined]

        def compute_columns(batch: ShapeBatch) -> tuple[Lattice, dict[str, Sequence[Any]]]:
            return batch.lattice, {
                name: _FIELDS[name](batch)
                if name in _FIELDS
                else compute_batch_property(batch, name)
                for name in select_columns(batch.lattice)
            }

        return map_batches(compute_columns, iter_batches(self))


def _prepend_batches(first: list[ShapeBatch], rest: Iterator[ShapeBatch]) -> Iterator[ShapeBatch]:
    """Unlike `chain`, a generator forwards `close` to `rest`."""
    yield from first
    yield from rest


def _read_batches(
    source: FilePath, format: str | None, lattice: Lattice | None, copies: bool
) -> Iterator[ShapeBatch]:
    from polyzoo.formats.shapes.reading import is_file_argument, read_shapes, read_text

    if not isinstance(source, os.PathLike) and not is_file_argument(source):
        shapes = read_text(source, format, lattice)
        with add_error_context(format_value(source)):
            yield from iter_batches(shapes)
    elif copies:
        from polyzoo.formats.packings.pieces import read_shapes_for_fabrication

        yield from iter_batches(read_shapes_for_fabrication(source, format, lattice))
    else:
        yield from iter_batches(read_shapes(source, format, lattice))


def _validate_conditions(where: list[tuple[str, Any]], lattice: LatticeLike | None) -> None:
    """Raise for an invalid condition, even if the stream turns out to be empty."""
    if lattice is not None:
        parse_where_conditions(where, Lattice.load(lattice), "free")
        return
    square = Lattice.load("square")
    lattice_independent = [
        (name, value)
        for name, value in where
        if not PROPERTY_REGISTRY[parse_property_name(name, square)].values.depends_on_lattice
    ]
    parse_where_conditions(lattice_independent, square, "free")
