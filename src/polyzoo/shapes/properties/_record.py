"""`Property`, the record that defines a property, and its rules for the engines."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from polyzoo.lattices import Cell, Lattice
from polyzoo.shapes.kernels import counters
from polyzoo.shapes.kernels.orientations import compute_stabilizers
from polyzoo.shapes.properties._values import IntegerType, Value, ValueType


class ShapeProtocol(Protocol):
    """The interface of `Shape`, which cannot be imported here because it imports this package."""

    @property
    def lattice(self) -> Lattice: ...

    @property
    def cells(self) -> tuple[Cell, ...]: ...

    @property
    def _digits(self) -> str: ...


class BatchProtocol(Protocol):
    """The interface of `ShapeBatch`: shapes on one lattice, as the digits of their keys."""

    lattice: Lattice
    digits: list[str]

    @property
    def counter_values(self) -> list[list[int]]: ...

    @property
    def stabilizers(self) -> list[tuple[int, ...]]: ...

    def __iter__(self) -> Iterator[ShapeProtocol]: ...


class SearchRule(NamedTuple):
    """How the Redelmeier search updates a property incrementally, without calling Python."""

    counter: str  # an element of COUNTERS in kernels/counters.py, or "box"
    # Maps the lattice's maximum degree to the minimum and maximum increment per cell. The search
    # uses it to prune a shape whose remaining cells cannot bring the value into range.
    step: Callable[[int], tuple[int, int]] | None = None


class LinearForm(NamedTuple):
    """A property as a linear combination of quantities that a transfer matrix can accumulate.

    Each field is a coefficient.
    """

    constant: int = 0
    cells: int = 0
    degrees: int = 0  # the sum of the lattice degrees of the shape's cells
    bonds: int = 0
    holes: int = 0
    site_perimeter: int = 0


class Property(NamedTuple):
    """The definition of a property.

    `name`, `description`, and one of `compute` and `compute_from_stabilizer` are required. The
    value must be the same for every orientation of a shape; `box` is the only exception.
    """

    name: str  # as on the command line: lower-case words with hyphens
    description: str  # one sentence, the docstring of the attribute of `Shape`
    compute: Callable[[ShapeProtocol], Value] | None = None
    # For a property that depends only on the stabilizer, which is passed as symmetry indices. Every
    # engine can count by such a property.
    compute_from_stabilizer: Callable[[Lattice, Sequence[int]], Value] | None = None
    values: ValueType = IntegerType()
    # The sort key among the columns of `info`. Properties without one come last, sorted by name.
    column: int | None = None
    # Raises `InputError` with the reason, if the property is undefined on the lattice.
    validate_lattice: Callable[[Lattice], None] | None = None
    # Without a rule the search calls `compute` on each shape, which is slow but exact.
    search: SearchRule | None = None
    # The transfer matrix supports the property only if one of these two is set.
    linear_form: LinearForm | None = None
    is_degree_bound: bool = False  # whether bounding it bounds each cell's filled neighbors
    # The vectorized `compute`, if a kernel can process a batch in one call.
    compute_batch: Callable[[BatchProtocol], Sequence[Value]] | None = None

    @property
    def attribute(self) -> str:
        return self.name.replace("-", "_")

    def compute_value(self, shape: ShapeProtocol) -> Any:
        if self.compute:
            return self.compute(shape)
        assert self.compute_from_stabilizer
        (stabilizer,) = compute_stabilizers(shape.lattice.native, [shape._digits])
        return self.compute_from_stabilizer(shape.lattice, list(stabilizer))

    def compute_values(self, batch: BatchProtocol) -> Sequence[Any]:
        """Return `compute_value` for each shape of `batch`."""
        if self.compute_batch:
            return self.compute_batch(batch)
        if self.compute:
            return list(map(self.compute, batch))
        assert self.compute_from_stabilizer
        stabilizers = batch.stabilizers
        values = {
            stabilizer: self.compute_from_stabilizer(batch.lattice, list(stabilizer))
            for stabilizer in set(stabilizers)
        }
        return [values[stabilizer] for stabilizer in stabilizers]


def make_counter_getter(counter: str) -> Callable[[ShapeProtocol], int]:
    """Return a `Property.compute` function that reads one of the kernel's COUNTERS."""
    index = counters.COUNTERS.index(counter)
    return lambda shape: counters.compute_counters(shape.lattice.native, [shape._digits])[index][0]


def make_batch_counter_getter(counter: str) -> Callable[[BatchProtocol], list[int]]:
    """Return the `Property.compute_batch` function that matches `make_counter_getter`."""
    index = counters.COUNTERS.index(counter)
    return lambda batch: batch.counter_values[index]
