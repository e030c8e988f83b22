"""The gzipped XML of BurrTools, as its src/lib/puzzle.cpp and voxel.cpp read it."""

import colorsys
import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import BinaryIO
from xml.parsers import expat

from polyzoo.errors import InputError, LimitError, add_error_context, format_value, warn
from polyzoo.files import GZIP_FIRST_BYTE, compress_gzip, decompress_gzip, peek_bytes
from polyzoo.formats.shapes import user_names
from polyzoo.formats.tables import MAX_LINE_WARNINGS
from polyzoo.lattices import Cell, Lattice
from polyzoo.shapes import Shape
from polyzoo.shapes.arrays import validate_volume
from polyzoo.shapes.kernels.digits import validate_size
from polyzoo.shapes.shape import get_user_name

# A file can hold any number of shapes. These limits guard against decompression bombs.
MAX_PENDING_BYTES = 1 << 25  # of XML without the end of a shape
# Tags and attributes in those bytes, which parse much slower than text.
MAX_PENDING_MARKUP = 1_000_000
MAX_DEPTH = 10_000  # BurrTools nests one element per disassembly step

UNSUPPORTED_GRIDS = {
    "1": "triangular prisms",
    "2": "spheres",
    "3": "rhombic",
    "4": "tetrahedra-octahedra",
}
VOXEL = ["puzzle", "shapes", "voxel"]  # a problem has its own, deeper <shapes>
PROBLEM = ["puzzle", "problems", "problem"]
PIECE = [*PROBLEM, "shapes", "shape"]

HEAD = b'<?xml version="1.0"?>\n<puzzle version="2">\n<gridType type="0"/>\n%b\n<shapes>\n'
TAIL = b"</shapes>\n%b\n<comment/>\n</puzzle>\n"
# polyzoo's own attribute, which BurrTools ignores: the name is standard, not user-defined.
STANDARD_NAME_ATTRIBUTE = "usualName"
INVALID_XML_CHARACTER = re.compile("[\ufffe\uffff]")  # a name has no control characters


def parse_shapes(stream: BinaryIO, lattice: Lattice | None) -> Iterator[Shape]:
    return parse_xml_stream(stream, XmpuzzleParser(lattice or Lattice.load("cube")))


def parse_xml_stream(stream: BinaryIO, parser: XmpuzzleParser) -> Iterator[Shape]:
    """Feed all of `stream` to `parser`, and yield the shapes."""
    pending_bytes, pending_markup = 0, 0
    with decompress_gzip(stream, peek_bytes(stream).startswith(GZIP_FIRST_BYTE)) as xml:
        while chunk := xml.read(1 << 20):
            shapes = parser.parse_chunk(chunk)
            pending_bytes = 0 if shapes else pending_bytes + len(chunk)
            pending_markup = 0 if shapes else pending_markup + chunk.count(b"<") + chunk.count(b"=")
            if pending_bytes > MAX_PENDING_BYTES or pending_markup > MAX_PENDING_MARKUP:
                raise LimitError(
                    f"it has more than {MAX_PENDING_BYTES:,} bytes of XML, or"
                    f" {MAX_PENDING_MARKUP:,} tags and"
                    " attributes, without a shape"
                )
            yield from shapes
    yield from parser.parse_chunk(b"")
    for label, reason in parser.disconnected.values():
        parser.report_skipped(label, reason)
    if parser.skipped_count > MAX_LINE_WARNINGS:
        warn(f"{parser.skipped_count:,} shapes in all were skipped")


def write_stream(shapes: Iterable[Shape], stream: BinaryIO) -> None:
    write_puzzle(map(format_shape_element, shapes), b"<problems/>", stream)


def write_puzzle(
    voxels: Iterable[bytes], problems: bytes, stream: BinaryIO, color_count: int = 0
) -> None:
    with compress_gzip(stream) as xml:
        xml.write(HEAD % _format_palette(color_count))
        xml.writelines(voxels)
        xml.write(TAIL % problems)


def _format_palette(color_count: int) -> bytes:
    """Return the element that defines `color_count` colors, with evenly spaced hues."""
    hues = (colorsys.hsv_to_rgb(index / color_count, 1, 255) for index in range(color_count))
    elements = b"".join(b'<color red="%d" green="%d" blue="%d"/>' % rgb for rgb in hues)
    return b"<colors>%b</colors>" % elements if elements else b"<colors/>"


def format_shape_element(shape: Shape, colors: Sequence[int] = ()) -> bytes:
    """Return the element for `shape`. `colors` is empty or parallel to its cells; 0 is none."""
    name, cells = shape.name, shape.cells
    color_by_cell = dict(zip(cells, colors, strict=False))
    return format_voxel_element(
        cells, (), name, color_by_cell, is_standard_name=name != get_user_name(shape)
    )


def format_voxel_element(
    filled: Sequence[Cell],
    optional: Sequence[Cell],
    name: str | None,
    colors: Mapping[Cell, int],
    *,
    is_standard_name: bool = False,
) -> bytes:
    """Return the `<voxel>` element for a shape. Flat cells become one layer of cubes."""
    voxels = [((*cell, 0)[:3], f"#{colors.get(cell) or ''}") for cell in filled]
    voxels += [((*cell, 0)[:3], f"+{colors.get(cell) or ''}") for cell in optional]
    axes = list(zip(*(cell for cell, _ in voxels), strict=True))
    left, front, bottom = map(min, axes)
    a, b, c = (max(axis) - min(axis) + 1 for axis in axes)
    validate_volume(a * b * c)
    states = ["_"] * (a * b * c)
    for (x, y, z), state in voxels:
        states[x - left + a * (y - front + b * (z - bottom))] = state
    attributes = f'x="{a}" y="{b}" z="{c}"'
    if name:
        attributes += f' name="{html.escape(INVALID_XML_CHARACTER.sub(" ", name))}"'
    if is_standard_name:
        attributes += f' {STANDARD_NAME_ATTRIBUTE}="yes"'
    return f'<voxel {attributes} type="0">{"".join(states)}</voxel>\n'.encode()


class XmpuzzleParser:
    """A streaming parser for the XML, which retains only the current shape."""

    def __init__(self, lattice: Lattice) -> None:
        self.lattice = lattice
        self.path: list[str] = []
        self.shape_count = 0
        self.skipped_count = 0
        # The label and error of each disconnected shape by id, until the problems are read.
        self.disconnected: dict[str, tuple[str, str]] = {}
        self.attributes: dict[str, str] = {}
        self.text: list[str] = []
        self.shapes: list[Shape] = []
        self.parser = expat.ParserCreate(intern=None)
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = self._reject_doctype
        self.parser.StartElementHandler = self._handle_start_tag
        self.parser.EndElementHandler = self._handle_end_tag
        self.parser.CharacterDataHandler = self._handle_text

    def parse_chunk(self, chunk: bytes) -> list[Shape]:
        """Parse `chunk`, and return the shapes that end in it. An empty chunk ends the file."""
        self.shapes = []
        try:
            self.parser.Parse(chunk, not chunk)
        except InputError:
            raise
        except (expat.ExpatError, LookupError, ValueError) as error:  # the last two: its encoding
            raise InputError(f"invalid or truncated BurrTools XML: {error}") from None
        return self.shapes

    def _reject_doctype(self, *_: object) -> None:
        raise InputError("it has a DOCTYPE, which could define entities; BurrTools writes none")

    def _handle_start_tag(self, name: str, attributes: dict[str, str]) -> None:
        self.path.append(name)
        if self.path[0] != "puzzle":
            raise InputError(f"its XML holds {format_value(name)}, not a BurrTools puzzle")
        if len(self.path) > MAX_DEPTH:
            raise LimitError(f"its XML is nested more than {MAX_DEPTH:,} deep")
        if _is_newer_format(self.path, attributes):
            raise InputError(
                "only versions 1 and 2 of BurrTools' format are read, and this is newer"
            )
        if self.path == ["puzzle", "gridType"] and (grid := attributes.get("type", "")) != "0":
            grid_name = UNSUPPORTED_GRIDS.get(grid, "unknown")
            raise InputError(
                f"its grid is of type {format_value(grid)} ({grid_name}); only cubes are read"
            )
        if self.path == PIECE and attributes.get("id") in self.disconnected:
            raise InputError(": ".join(self.disconnected[attributes["id"]]))
        if self.path == VOXEL:
            self.shape_count, self.attributes, self.text = self.shape_count + 1, attributes, []

    def _handle_text(self, text: str) -> None:
        if self.path == VOXEL:
            self.text.append(text)

    def _handle_end_tag(self, _: str) -> None:
        if self.path == VOXEL:
            name = self.attributes.get("name")
            label = f"shape {self.shape_count}" + (f" ({format_value(name)})" if name else "")
            with add_error_context(label):
                self._add_shape(
                    label, parse_voxel_cells(self.attributes, "".join(self.text), self.lattice)
                )
        self.path.pop()

    def _add_shape(self, label: str, cells: list[Cell]) -> None:
        """Append a shape. Skip it if it is empty, or disconnected and not a problem's piece."""
        try:
            name = (
                None if STANDARD_NAME_ATTRIBUTE in self.attributes else self.attributes.get("name")
            )
            self.shapes.append(user_names.apply_name(Shape.from_cells(self.lattice, cells), name))
        except LimitError:
            raise
        except InputError as error:
            if cells:
                self.disconnected[str(self.shape_count - 1)] = label, str(error)
            else:
                self.report_skipped(label, str(error))

    def report_skipped(self, label: str, reason: str) -> None:
        self.skipped_count += 1
        if self.skipped_count <= MAX_LINE_WARNINGS:
            warn(f"{label} was skipped: {reason}")


def _is_newer_format(path: list[str], attributes: dict[str, str]) -> bool:
    """Version 3 is nested in an empty puzzle of version 2, so that older programs open it."""
    if path == ["puzzle"]:
        return attributes.get("version", "2").strip() not in ("1", "2")
    return path in (["puzzle", "puzzle"], ["puzzle", "burrtools"])


def parse_voxel_cells(attributes: dict[str, str], text: str, lattice: Lattice) -> list[Cell]:
    """Return the filled and optional cells of a `<voxel>` element."""
    sides = [attributes.get(axis, "") for axis in "xyz"]
    if not all(re.fullmatch("[0-9]{1,9}", side) for side in sides):
        raise InputError(f"its x, y and z must be integers >= 0, got {format_value(sides)}")
    if (encoding := attributes.get("type", "0")) != "0":
        raise InputError(f"its voxel type must be 0, got {format_value(encoding)}")
    a, b, c = map(int, sides)
    states = text.translate(dict.fromkeys(b"0123456789 \t\r\n"))  # digits are colors
    if invalid := re.search("[^#+_]", states):
        raise InputError(f"a voxel must be #, + or _, got {invalid[0]!r}")
    if len(states) != a * b * c:
        raise InputError(f"it has {len(states):,} voxels, but its box is {a}x{b}x{c}")
    validate_size(lattice.native, len(states) - states.count("_"))
    indices = [match.start() for match in re.finditer("[#+]", states)]
    cells = [(i % a, i // a % b, i // a // b) for i in indices]
    if lattice.dimension == 2 and cells and cells[0][2] != cells[-1][2]:
        raise InputError(f"it has several layers, but the lattice given is {lattice}")
    return [cell[: lattice.dimension] for cell in cells]
