"""JSON objects with a lattice and cells. Output has one per line; input may have any layout."""

import json
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, BinaryIO

from polyzoo.errors import InputError, LimitError, format_value
from polyzoo.files import MAX_LINE_LENGTH
from polyzoo.formats import tables
from polyzoo.formats.shapes import key, user_names
from polyzoo.formats.shapes.buffered_lines import read_fast_batches
from polyzoo.formats.shapes.kernels.fast_path import CoordinateLineCodec
from polyzoo.formats.shapes.lines import Lines, is_comment_record, resolve_lattice
from polyzoo.lattices import Lattice
from polyzoo.shapes import Shape
from polyzoo.shapes.batches import ShapeBatch
from polyzoo.shapes.shape import get_user_name

if TYPE_CHECKING:
    from polyzoo.formats.shapes.cell_arrays import CellArray

EXAMPLE = '{"lattice": "square", "cells": [[0, 0], [1, 0]]}'
NESTED_LIST_MESSAGE = (
    f"a nested list could be a matrix or coordinates; give a picture, or {EXAMPLE}"
)
FAMILY_BY_FIELD = {"pieces": "packings", "coloring": "colorings"}
MAX_NUMBER_LENGTH = 100  # characters; parsing an integer takes quadratic time
LONG_NUMBER = re.compile(rf"(?:^|[\s,:[])[0-9-]{{{MAX_NUMBER_LENGTH + 1}}}")
NOT_SPACE = re.compile(r"\S")


def parse_shapes(lines: Lines, lattice: Lattice | None) -> Iterator[Shape | ShapeBatch]:
    scanner = JsonScanner(lines)
    for number, fields in scanner.iter_values():
        try:  # `add_error_context` is too slow to enter for each shape
            shape = _parse_shape(fields, lattice)
        except InputError as error:
            raise type(error)(f"line {number}: {error}") from None
        yield shape
        if scanner.is_between_lines():
            for space in (" ", ""):  # polyzoo's own spacing, and that of `jq -c`
                yield from read_fast_batches(
                    lines, shape.lattice, _get_codec(shape.lattice, space).parse_lines
                )


def format_shape(shape: Shape) -> str:
    fields: dict[str, object] = {"lattice": shape.lattice.name, "cells": shape.cells}
    if name := get_user_name(shape):
        fields[user_names.FIELD] = name
    return json.dumps(fields)


def format_batch(batch: ShapeBatch) -> bytes:
    return _get_codec(batch.lattice, " ").format_lines(batch.digits)


def write_arrays(lattice: Lattice, arrays: Iterable[CellArray], stream: BinaryIO) -> None:
    from polyzoo.formats.shapes.cell_arrays import format_array_lines, sort_cells

    for array in arrays:
        cells = [["%d"] * array.shape[2]] * array.shape[1]
        template = json.dumps({"lattice": lattice.name, "cells": cells}).replace('"%d"', "%d")
        stream.write(format_array_lines(sort_cells(array), template))


@lru_cache(maxsize=64)
def _get_codec(lattice: Lattice, space: str) -> CoordinateLineCodec:
    start = f'{{"lattice":{space}"{lattice.name}",{space}"cells":{space}[['
    return CoordinateLineCodec(lattice.native, (start, f",{space}", f"],{space}[", "]]}"))


def _parse_shape(fields: Any, expected_lattice: Lattice | None) -> Shape:
    fields = lowercase_fields(fields)
    if not isinstance(fields, dict) or not ("cells" in fields or "key" in fields):
        for field, family in FAMILY_BY_FIELD.items():
            if isinstance(fields, dict) and field in fields:
                raise InputError(f"these are {family}, not shapes; see polyzoo {family} draw")
        raise InputError(f"each shape must be one object such as {EXAMPLE}")
    if fields.get("optional"):
        raise InputError(
            'a shape has no "optional" cells; move them to "cells" or remove them, or use the file'
            " as the region of polyzoo packings"
        )
    name = _get_name(fields)
    if "cells" not in fields:  # as `info` writes it
        return user_names.apply_nonstandard_name(
            key.parse_key(str(fields["key"]), expected_lattice), name
        )
    lattice = (
        resolve_lattice(str(fields["lattice"]), expected_lattice)
        if "lattice" in fields
        else expected_lattice
    )
    if lattice is None:
        raise InputError('the object has no "lattice"; give one with --lattice')
    return user_names.apply_name(Shape.from_cells(lattice, fields["cells"]), name)


def lowercase_fields(value: Any) -> Any:
    """Return a JSON object with its field names in lower case, and any other value unchanged."""
    if not isinstance(value, dict) or "".join(value).islower():
        return value
    return _build_object([(name.lower(), field) for name, field in value.items()])


def _build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """`json` would silently retain only the last value of a repeated field."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise InputError(f"the field {format_value(name)} is given twice in one object; remove one")
    return fields


def _get_name(fields: dict[str, Any]) -> str | None:
    """Return the `name` field, which may be an integer because pieces are often numbered."""
    name = fields.get(user_names.FIELD)
    return str(name) if type(name) in (str, int) else None


def _parse_number(text: str) -> int | float:
    """Parse a float, as an `int` if it is integral: some programs write 1 as 1.0."""
    integer = tables.parse_integer_cell(text)
    return float(text) if integer is None else integer


class JsonScanner:
    """Parses JSON values incrementally, so that a long array is never held in memory."""

    def __init__(self, lines: Lines) -> None:
        self.lines = (line for line in lines if not is_comment_record(line[1].strip()))
        self.decoder = json.JSONDecoder(parse_float=_parse_number, object_pairs_hook=_build_object)
        self.text = ""  # the buffered lines
        self.position = 0  # of the first unconsumed character in `text`
        self.line_numbers: deque[int] = deque([0])  # from the line at `position` on
        self.in_array = False

    def iter_values(self) -> Iterator[tuple[int, Any]]:
        """Yield each value with its line number. A top-level array is flattened."""
        while character := self._peek_character():
            if character == "[":
                self.in_array = True
                yield from self._iter_array_items()
                self.in_array = False
            else:
                yield self._parse_value()

    def is_between_lines(self) -> bool:
        """Return whether the buffer is consumed, so that the next line starts a new value."""
        return not self.in_array and not NOT_SPACE.search(self.text, self.position)

    def _iter_array_items(self) -> Iterator[tuple[int, Any]]:
        start = self.line_numbers[0]
        self._advance_to(self.position + 1)
        while (character := self._peek_character()) != "]":
            if not character:
                raise InputError(f"line {start}: the array that starts here is never closed")
            if character in "[(":
                raise InputError(f"line {self.line_numbers[0]}: {NESTED_LIST_MESSAGE}")
            yield self._parse_value()
            character = self._peek_character()
            if character == ",":
                self._advance_to(self.position + 1)
            elif character not in ("]", ""):
                raise InputError(f"line {self.line_numbers[0]}: expected a comma or ] in the array")
        self._advance_to(self.position + 1)

    def _peek_character(self) -> str:
        """Skip white space and return the next character, or "" at the end of the input."""
        while not (match := NOT_SPACE.search(self.text, self.position)):
            self.text, self.position = "", 0
            self.line_numbers.clear()
            if not self._fill_buffer():
                return ""
        self._advance_to(match.start())
        return match[0]

    def _parse_value(self) -> tuple[int, Any]:
        number = self.line_numbers[0]
        while True:
            try:
                value, end = self.decoder.raw_decode(self.text, self.position)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
            except (ValueError, RecursionError) as error:
                reason, at_end = str(error), False
                if isinstance(error, json.JSONDecodeError):
                    reason, at_end = error.msg, error.pos == len(self.text)
                if not (at_end and self._fill_buffer()):
                    raise InputError(
                        f"line {number}: this is not one whole JSON object: {reason}"
                    ) from None
            else:
                self._advance_to(end)
                return number, value

    def _advance_to(self, position: int) -> None:
        for _ in range(self.text.count("\n", self.position, position)):
            self.line_numbers.popleft()
        self.position = position

    def _fill_buffer(self) -> bool:
        """Append lines until the unconsumed text has doubled, to keep decoding time linear."""
        unconsumed = self.text[self.position :]
        if len(unconsumed) > MAX_LINE_LENGTH:
            raise LimitError(
                f"line {self.line_numbers[0]}: longer than {MAX_LINE_LENGTH:,} characters"
            )
        added, length = [], 0
        for number, line in self.lines:
            if LONG_NUMBER.search(line):
                raise LimitError(
                    f"line {number}: a number may have at most {MAX_NUMBER_LENGTH} characters"
                )
            self.line_numbers.append(number)
            added.append(f"{line}\n")
            length += len(line) + 1
            if length >= len(unconsumed):
                break
        self.text, self.position = unconsumed + "".join(added), 0
        return bool(added)
