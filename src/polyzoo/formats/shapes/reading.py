"""Selects the format of an input, and reads its shapes lazily."""

import os
import re
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO

from polyzoo.errors import InputError, format_value
from polyzoo.files import FilePath, iter_in_isolated_context, open_input, peek_bytes, validate_path
from polyzoo.formats.shapes.buffered_lines import BufferedLines
from polyzoo.formats.shapes.catalog import (
    FORMATS,
    ShapeFormat,
    find_format_by_extension,
    get_shape_format,
    require_text_format,
)
from polyzoo.formats.shapes.lines import PACKINGS_HINT, Lines
from polyzoo.lattices import Lattice, LatticeLike
from polyzoo.shapes import Shape, sets
from polyzoo.shapes.batches import BatchedIterator, ShapeBatch


def read_shapes(
    path: FilePath, format: str | None = None, lattice: LatticeLike | None = None
) -> Iterator[Shape]:
    """Read shapes from a file, lazily.

    Args:
        path: The file, or `"-"` for standard input. If there is no such file, it may be the name of
            a set such as `"pentominoes"`; see docs/guide/packings.md.
        format: The name of the format; by default detected from the extension, or else from the
            first record. docs/reference/formats.md has the rules.
        lattice: The lattice, if the file does not state it.

    Returns:
        An iterator that reads the shapes on demand.

    Raises:
        InputError: `format` or `lattice` is invalid or, during iteration, the file is unreadable or
            malformed.

    Examples:
        >>> pz.write_shapes(pz.Polyforms("hex", 3), "trihexes.keys")
        >>> [len(shape) for shape in pz.read_shapes("trihexes.keys")]
        [3, 3, 3]
        >>> len(list(pz.read_shapes("pentominoes")))
        12
    """
    validate_path(path)
    if isinstance(path, str) and sets.is_set_name(path) and not is_file_argument(path):
        return read_text(path, format, lattice)
    return BatchedIterator(
        iter_in_isolated_context(
            _read_file(path, select_format(path, format), _load_optional_lattice(lattice))
        )
    )


def read_text(text: str, format: str | None, lattice: LatticeLike | None) -> Iterator[Shape]:
    """Return the shapes in `text`, which may also be the name of a shape or of a set.

    An unknown name raises immediately, with a message that quotes it. Other errors are raised
    during iteration.
    """
    if not isinstance(text, str):
        raise InputError(
            f"text must be a string, got {format_value(text)}; Shape.from_cells takes"
            " coordinates, and Shape.from_array a matrix"
        )
    text = text.removeprefix("\N{BYTE ORDER MARK}")
    if not format and sets.is_set_name(text):
        return iter(sets.build_named_set(text, _load_optional_lattice(lattice)))
    if not format and (plural := sets.find_plural(text)):
        raise InputError(f"{format_value(text)} names no shape; the whole set is {plural}")
    if not format and _is_name(text.strip()):
        _reject_misspelled_set(text)
        return iter([Shape.named(text, lattice)])
    text_format = _require_readable(
        require_text_format(get_shape_format(format)) if format else None
    )
    return BatchedIterator(
        read_lines(enumerate(text.splitlines(), 1), text_format, _load_optional_lattice(lattice))
    )


def parse_single_shape(text: str, format: str | None, lattice: LatticeLike | None) -> Shape:
    """Return the only shape in `text`, or raise `InputError`."""
    shapes = list(islice(read_text(text, format, lattice), 2))
    if len(shapes) != 1:
        raise InputError(f"expected one shape, got {'several' if shapes else 'none'}")
    return shapes[0]


def is_file_argument(source: str) -> bool:
    """Return whether `source` names a file, or looks like the path of a missing one."""
    if source == "-":
        return True
    if os.path.exists(source):
        from polyzoo.shapes.names import is_standard_name

        # A directory called sphinx does not hide the shape of that name.
        return not os.path.isdir(source) or not (
            is_standard_name(source) or sets.is_set_name(source)
        )
    if re.search(r"[\n{]|^lattice *:", source) or re.fullmatch("[xo01_.|/ -]*", source.lower()):
        return False
    return bool(re.search(r"(?i)\w\.[a-z]{2,}$|^[\w./~-]*/[\w.-]*[a-z]{3}[\w.-]*$", source))


def select_format(path: FilePath, name: str | None) -> ShapeFormat | None:
    """Return the format called `name`, or else that of the extension of `path`, if it has one."""
    from polyzoo.formats.shapes.detection import TEXT

    format = _require_readable(get_shape_format(name) if name else find_format_by_extension(path))
    return None if format is TEXT and not name else format  # any format can be saved as .txt


def detect_binary_format(stream: BinaryIO) -> ShapeFormat | None:
    start = peek_bytes(stream)
    return next((format for format in FORMATS.values() if start.startswith(format.magic)), None)


def _read_file(
    path: FilePath, format: ShapeFormat | None, lattice: Lattice | None
) -> Generator[ShapeBatch]:
    with open_input(path) as stream:
        format = format or detect_binary_format(stream)
        if format and format.is_binary:
            format.validate_lattice(lattice)
            yield from _to_batches(format.module.parse_shapes(stream, lattice))
        else:
            yield from read_lines(BufferedLines(stream), format, lattice)


def read_lines(
    source: Lines, requested_format: ShapeFormat | None, lattice: Lattice | None
) -> Iterator[ShapeBatch]:
    """Detect the format of `source` unless `requested_format` is set, and yield its shapes."""
    from polyzoo.formats.shapes.detection import detect_text_format  # slow to import

    format, lines = detect_text_format(source, requested_format)
    first = next(lines, None)
    if first is None:
        return
    format.validate_lattice(lattice)
    lines = chain([first], lines)
    if isinstance(source, BufferedLines):
        source.push_back(lines)
        lines = source
    batches = _to_batches(format.module.parse_shapes(lines, lattice))
    try:
        yield from islice(batches, 1)
    except InputError as error:
        if requested_format is None and format.is_free_only and next(lines, None):
            error.args = (f"{error}; if this line is a picture's title, give --from text",)
            if first[1].isupper():
                error.args = (f"{error}; {PACKINGS_HINT}",)
        raise
    yield from batches


def _to_batches(items: Iterable[Shape | ShapeBatch]) -> Iterator[ShapeBatch]:
    return (item if isinstance(item, ShapeBatch) else ShapeBatch.from_shape(item) for item in items)


def _is_name(word: str) -> bool:
    """Return whether to treat `word` as a name. That improves the error for an unknown name."""
    if not re.fullmatch(r"(?i)[a-z][a-z0-9]*|[a-z0-9.-]+:[a-z0-9]+", word):
        return False
    from polyzoo.formats.shapes.detection import TEXT, match_signature
    from polyzoo.shapes.names import is_standard_name

    format = match_signature(word)
    return format is None or (format is not TEXT and is_standard_name(word))


def _reject_misspelled_set(word: str) -> None:
    from polyzoo.shapes.names import is_standard_name

    if not is_standard_name(word) and (suggestion := sets.find_similar_set(word)):
        raise InputError(f"unknown name {format_value(word)}; did you mean the set {suggestion}?")


def _require_readable(format: ShapeFormat | None) -> ShapeFormat | None:
    if format and not format.is_readable:
        raise InputError(f"the format {format.name} can be written, but not read")
    return format


def _load_optional_lattice(lattice: LatticeLike | None) -> Lattice | None:
    return None if lattice is None else Lattice.load(lattice)
