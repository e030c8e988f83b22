"""The `Shape` class: a connected set of lattice cells, up to translation."""

# `inspect.signature` would otherwise evaluate the names that only type checkers import.
from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol, override, runtime_checkable

from polyzoo.errors import InputError, escape_control_characters, format_value, validate_unmasked
from polyzoo.lattices import Cell, Isometry, Lattice, LatticeLike
from polyzoo.linalg import subtract_vectors
from polyzoo.shapes.kernels.digits import decode_cells, encode_cells, try_encode_cells
from polyzoo.shapes.kernels.orientations import canonicalize_shapes, compute_images, grow_shape
from polyzoo.shapes.properties import PROPERTY_REGISTRY

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


@runtime_checkable
class _SupportsToList(Protocol):
    """An array, recognized without importing NumPy."""

    def tolist(self) -> Any: ...


class Shape:
    """A fixed polyform: a connected set of lattice cells, up to translation.

    A shape is immutable, hashable and picklable. Two shapes are equal if a lattice translation maps
    one to the other. To ignore rotations and reflections too, compare their `canonical()` forms.

    Create one with `parse`, `named`, `from_cells` or `from_array`, or iterate over a `Polyforms`
    family. The constructor is internal.

    Iteration yields the `cells`, and `len(shape)` is their number. `str(shape)` is a text picture
    on `square`, `king`, `hex` and `cube`, and the key on other lattices. docs/guide/properties.md
    defines the properties, such as `holes` and `symmetry`.

    Args:
        lattice: The lattice (internal).
        digits: The part of the key after the underscore, which is not validated (internal).

    Examples:
        >>> f = pz.Shape.parse(".##/##./.#.")
        >>> f.key, f.canonical().key, f.perimeter, len(f.orientations())
        ('square_tg', 'square_t4', 12, 8)
        >>> s, z = pz.Shape.named("S4"), pz.Shape.parse("##./.##")
        >>> s == z, s.mirror() == z, s.canonical() == z.canonical()
        (False, True, True)
    """

    # Storing only the key's digits makes a shape small, and fast to create and compare.
    __slots__ = ("_digits", "_lattice")

    if TYPE_CHECKING:  # The loop after the class defines one attribute per registered property.
        holes: int
        bonds: int
        cycles: int
        max_degree: int
        perimeter: int
        site_perimeter: int
        order: int
        symmetry: str
        chiral: bool
        box: tuple[int, ...]

    def __init__(self, lattice: Lattice, digits: str) -> None:
        self._lattice = lattice
        self._digits = digits

    @staticmethod
    def from_cells(lattice: LatticeLike, cells: Iterable[Iterable[int]]) -> Shape:
        """Create a shape from the coordinates of its cells.

        Args:
            lattice: A `Lattice`, the name of one, or the path of a lattice file.
            cells: The integer coordinates of each cell, in any order, as an iterable or an array.
                docs/guide/lattices.md defines them.

        Returns:
            The shape.

        Raises:
            InputError: `cells` is empty or disconnected, or has an invalid or repeated cell.
            LimitError: There are too many cells.

        Examples:
            >>> pz.Shape.from_cells("square", [(5, 5), (6, 5)]).cells
            ((0, 0), (1, 0))
        """
        lattice = Lattice.load(lattice)
        digits = try_encode_cells(lattice.native, cells)
        return Shape(
            lattice, digits or encode_cells(lattice.native, _validate_cells(lattice, cells))
        )

    @staticmethod
    def from_array(array: ArrayLike, lattice: LatticeLike | None = None) -> Shape:
        """Create a shape whose cells are the indices of the true elements of an array.

        Args:
            array: A boolean array, or an array or nested list of 0s and 1s. The first index is x.
            lattice: The lattice; by default `square`, `cube` or `hypercube`, according to the
                number of axes.

        Returns:
            The shape.

        Raises:
            InputError: `array` has other values or the wrong number of axes, or the shape is empty
                or disconnected.
            LimitError: There are too many cells.

        Examples:
            >>> pz.Shape.from_array([[1, 0], [1, 1]]).cells
            ((0, 0), (1, 0), (1, 1))
        """
        from polyzoo.shapes.arrays import extract_cells

        return Shape.from_cells(*extract_cells(array, lattice))

    @staticmethod
    def named(name: str, lattice: LatticeLike | None = None) -> Shape:
        """Return the shape that has a standard name.

        Args:
            name: A case-insensitive name such as `"F5"`, `"sphinx"`, `"hex:I4"` or `"soma:L"`.
                docs/reference/formats.md lists them.
            lattice: The lattice, to resolve a name that several lattices share.

        Returns:
            The shape.

        Raises:
            InputError: `name` is unknown or ambiguous.

        Examples:
            >>> pz.Shape.named("P6").name
            'sphinx'
        """
        from polyzoo.shapes.names import find_entry

        entry = find_entry(name, lattice)
        return Shape.from_cells(entry.lattice, entry.cells)

    @staticmethod
    def parse(text: str, format: str | None = None, lattice: LatticeLike | None = None) -> Shape:
        """Parse one shape from a string.

        Args:
            text: A picture, a key, a name, or any other text format of docs/reference/formats.md.
            format: The name of the format; detected by default.
            lattice: The lattice, if `text` does not state it.

        Returns:
            The shape.

        Raises:
            InputError: `text` is invalid, or does not contain exactly one shape.

        Examples:
            >>> pz.Shape.parse("#./##").key
            'square_7'
        """
        from polyzoo.formats.shapes.reading import parse_single_shape

        return parse_single_shape(text, format, lattice)

    def format(self, format: str) -> str:
        """Serialize the shape in a text format.

        Args:
            format: The name of a format of docs/reference/formats.md, such as `"text"`, `"json"` or
                `"bec"`.

        Returns:
            The string, without a trailing newline.

        Raises:
            InputError: `format` is unknown or binary, or cannot represent this shape.

        Examples:
            >>> pz.Shape.named("phenanthrene").format("bec")
            '5351'
        """
        from polyzoo.formats.shapes import format_shape

        return format_shape(self, format)

    def with_name(self, name: str | None) -> Shape:
        """Return an equal shape with a user-defined name, which files and pictures show.

        `canonical` preserves the name; `mirror` and `grow` do not.

        Args:
            name: The name, or `None` to remove it. White space is collapsed, and control characters
                are escaped.

        Returns:
            A shape that compares equal to this one.

        Raises:
            InputError: `name` is neither a string nor `None`.

        Examples:
            >>> pz.Shape.parse("##").with_name("short one").canonical().name
            'short one'
        """
        unnamed = Shape(self._lattice, self._digits)
        if name is None:
            return unnamed
        if not isinstance(name, str):
            raise InputError(f"name must be a string or None, got {format_value(name)}")
        one_line = escape_control_characters(" ".join(name.split()))
        return NamedShape(self._lattice, self._digits, one_line) if one_line else unnamed

    def to_array(self) -> NDArray[np.bool_]:
        """Convert the shape to a boolean array.

        Returns:
            An array that is true at the coordinates of each cell. The first index is x.

        Raises:
            LimitError: The bounding box is too large.

        Examples:
            >>> pz.Shape.parse("#./##").to_array().tolist()
            [[True, True], [True, False]]
        """
        from polyzoo.shapes.arrays import build_array

        return build_array(self._lattice, self.cells)

    @property
    def name(self) -> str | None:
        """The user-defined name, or else the standard name that `named` accepts, or `None`."""
        from polyzoo.shapes.names import find_standard_name

        return find_standard_name(self._lattice, len(self), self._digits)

    @property
    def lattice(self) -> Lattice:
        """The lattice of the shape."""
        return self._lattice

    @property
    def key(self) -> str:
        """The permanent identifier of the shape and its lattice; see docs/reference/keys.md."""
        return f"{self._lattice.name}_{self._digits}"

    @property
    def cells(self) -> tuple[Cell, ...]:
        """The cells in ascending order, translated so that the minimum of each offset is 0."""
        return tuple(decode_cells(self._lattice.native, self._digits))

    def canonical(self, kind: str = "free") -> Shape:
        """Return the orientation that represents the shape's equivalence class.

        docs/reference/keys.md defines it.

        Args:
            kind: The equivalence: `"free"`, `"one-sided"` or `"fixed"`.

        Returns:
            The canonical form, with the same user-defined name.

        Raises:
            InputError: `kind` is unknown.

        Examples:
            >>> pz.Shape.parse("##").canonical() == pz.Shape.parse("#/#")
            True
        """
        return Shape(self._lattice, self._compute_canonical_digits(kind))

    def orientations(self, kind: str = "free") -> list[Shape]:
        """List the distinct shapes in the shape's equivalence class.

        Args:
            kind: The equivalence: `"free"`, `"one-sided"` or `"fixed"`.

        Returns:
            The orientations, starting with this one.

        Raises:
            InputError: `kind` is unknown.

        Examples:
            >>> len(pz.Shape.named("F5").orientations("one-sided"))
            4
        """
        images = compute_images(
            self._lattice.native, self._digits, self._lattice.get_symmetry_indices(kind)
        )
        return [Shape(self._lattice, digits) for digits in dict.fromkeys(images)]

    def mirror(self) -> Shape:
        """Reflect the shape left to right, or by the lattice's closest reflection to that.

        Returns:
            The mirror image.

        Raises:
            InputError: The lattice has no mirror symmetry.

        Examples:
            >>> pz.Shape.named("S4").mirror().name
            'Z4'
        """
        from polyzoo.lattices.subgroup_names import get_cartesian_matrix

        lattice = self._lattice
        reflections = [
            index for index, symmetry in enumerate(lattice.symmetries) if symmetry.mirrors
        ]
        if not reflections:
            raise InputError(f"the lattice {lattice} has no mirror symmetry")

        def compute_similarity(index: int) -> float:
            """Return the inner product of a symmetry's matrix with that of x -> -x."""
            matrix = get_cartesian_matrix(lattice, index)
            return round(sum(row[i] for i, row in enumerate(matrix)) - 2 * matrix[0][0], 2)

        reflection = max(reflections, key=compute_similarity)
        return Shape(lattice, compute_images(lattice.native, self._digits, [reflection])[0])

    def grow(self, kind: str = "free") -> list[Shape]:
        """List the shapes that result from adding one cell.

        Args:
            kind: The equivalence: `"free"`, `"one-sided"` or `"fixed"`.

        Returns:
            The distinct shapes, each in its canonical orientation.

        Raises:
            InputError: `kind` is unknown.
            LimitError: The shape already has the maximum number of cells.

        Examples:
            >>> len(pz.Shape.parse("##").grow())
            2
        """
        lattice = self._lattice
        children = grow_shape(lattice.native, self._digits, lattice.get_symmetry_indices(kind))
        return [Shape(lattice, digits) for digits in dict.fromkeys(children)]

    def symmetry_to(self, other: Shape, kind: str = "free") -> Isometry | None:
        """Find an isometry that maps this shape's `cells` to those of another shape.

        Args:
            other: The target shape.
            kind: The allowed isometries: those of `"free"`, `"one-sided"` or `"fixed"`.

        Returns:
            An element of `Lattice.symmetries` combined with a translation, or `None` if the shapes
                are not equivalent.

        Raises:
            InputError: `kind` is unknown.

        Examples:
            >>> s, z = pz.Shape.named("S4"), pz.Shape.parse("##./.##")
            >>> isometry = s.symmetry_to(z)
            >>> isometry.mirrors, tuple(sorted(map(isometry, s))) == z.cells
            (True, True)
        """
        lattice = self._lattice
        if other.lattice != lattice or other.canonical(kind) != self.canonical(kind):
            return None
        symmetries = lattice.get_symmetry_indices(kind)
        images = (compute_images(lattice.native, self._digits, [index])[0] for index in symmetries)
        isometry = lattice.symmetries[symmetries[operator.indexOf(images, other._digits)]]
        translation = subtract_vectors(other.cells[0], min(map(isometry, self.cells)))
        return isometry.translate(translation[: lattice.dimension])

    def _compute_canonical_digits(self, kind: str) -> str:
        lattice = self._lattice
        return canonicalize_shapes(
            lattice.native, [self._digits], lattice.get_symmetry_indices(kind)
        )[0]

    def __len__(self) -> int:
        return int(self._digits[::-1], 32).bit_count()

    def __iter__(self) -> Iterator[Cell]:
        return iter(self.cells)

    @override
    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Shape):
            return NotImplemented
        return self._digits == other._digits and self._lattice == other._lattice

    @override
    def __hash__(self) -> int:
        return hash(self._digits)

    @override
    def __reduce__(self) -> tuple[type[Shape], tuple[Lattice, str]]:
        return Shape, (self._lattice, self._digits)

    def _repr_svg_(self) -> str | None:
        from polyzoo.drawing import notebook

        return notebook.draw_shape_preview(self)

    @override
    def __repr__(self) -> str:
        return f"<Shape {self.key}>"

    @override
    def __str__(self) -> str:
        """Return a picture if the lattice has one made of #, and otherwise the key."""
        if self._lattice.name == "triangle":
            return self.key
        try:
            return self.format("text")
        except InputError:  # the lattice has no text format, or the picture is too large
            return self.key


for _record in PROPERTY_REGISTRY.values():
    setattr(Shape, _record.attribute, property(_record.compute_value, doc=_record.description))


class NamedShape(Shape):
    """A shape with a user-defined name, which equality and hashing ignore."""

    __slots__ = ("_name",)

    def __init__(self, lattice: Lattice, digits: str, name: str) -> None:
        super().__init__(lattice, digits)
        self._name = name

    @property
    @override
    def name(self) -> str:
        return self._name

    @override
    def canonical(self, kind: str = "free") -> Shape:
        return NamedShape(self._lattice, self._compute_canonical_digits(kind), self._name)

    @override
    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        return Shape.with_name, (self.with_name(None), self._name)

    @override
    def __repr__(self) -> str:
        return f"<Shape {self.key} {self._name!r}>"


def get_user_name(shape: Shape) -> str | None:
    """Return the user-defined name of `shape`, or `None` if it has at most a standard name."""
    return shape.name if isinstance(shape, NamedShape) else None


def _validate_cells(lattice: Lattice, cells: Any) -> list[Cell]:
    """Return `cells` as sorted tuples of `int`, or raise `InputError` with the reason."""
    validate_unmasked(cells, "the cells")
    cells = cells.tolist() if isinstance(cells, _SupportsToList) else cells
    if not isinstance(cells, Iterable):
        raise InputError(f"cells must be a list of coordinates, got {format_value(cells)}")
    seen: set[Cell] = set()
    for raw_cell in islice(cells, lattice.native.max_cells + 1):  # one too many for the kernel
        try:
            cell = tuple(map(operator.index, raw_cell))
        except TypeError:
            raise InputError(
                f"a cell of {lattice} is {lattice.width} integers, got {format_value(raw_cell)}"
            ) from None
        lattice.validate_cell(cell)
        if not seen and bool in map(type, raw_cell):
            raise InputError(
                f"coordinates must be integers, got {format_value(raw_cell)};"
                " Shape.from_array takes booleans"
            )
        if cell in seen:
            raise InputError(f"cell {cell} is given twice")
        seen.add(cell)
    if not seen:
        raise InputError("a shape needs at least one cell")
    return sorted(seen)
