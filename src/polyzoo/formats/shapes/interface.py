"""The interface of a format's module. Only type checkers and tests import this module."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, Protocol, overload

from polyzoo.files import FilePath
from polyzoo.formats.shapes.cell_arrays import CellArray
from polyzoo.lattices import Lattice
from polyzoo.shapes import Shape
from polyzoo.shapes.batches import ShapeBatch


class FormatModule(Protocol):
    """The functions of a format's module. Its entry in catalog.py declares which are required."""

    @overload
    def parse_shapes(self, stream: BinaryIO, lattice: Lattice | None, /) -> Iterator[Shape]: ...

    @overload
    def parse_shapes(
        self, lines: Iterable[tuple[int, str]], lattice: Lattice | None, /
    ) -> Iterator[Shape | ShapeBatch]: ...

    def parse_shapes(self, source: Any, lattice: Lattice | None, /) -> Iterator[Shape | ShapeBatch]:
        """If `is_readable`: parse a stream if `is_binary`, and otherwise numbered lines.

        After the first shape, a text format may yield batches; see buffered_lines.py.
        """

    def format_shape(self, shape: Shape, /) -> str:
        """Unless `is_binary`: return one shape as a string."""

    def format_batch(self, batch: ShapeBatch, /) -> bytes:
        """If `output_mode` is "lines": return one line for each shape of an unnamed batch."""

    def write_stream(self, shapes: Iterable[Shape], stream: BinaryIO, /) -> None:
        """If `output_mode` is "stream": write the complete file."""

    def write_files(
        self, shapes: Iterable[Shape], path: FilePath, /, **lengths: str | None
    ) -> None:
        """If `output_mode` is "files": create the file or the directory of files at `path`."""

    def write_arrays(
        self, lattice: Lattice, arrays: Iterable[CellArray], stream: BinaryIO, /
    ) -> None:
        """If `has_array_writer`: write the complete file from arrays of coordinates."""
