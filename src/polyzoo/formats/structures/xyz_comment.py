"""The `key=value` pairs in the comment line of extended XYZ (github.com/libAtoms/extxyz)."""

import json
import re
from typing import Any, NamedTuple

from polyzoo.errors import InputError, format_value

_QUOTED = r'"(?:[^"\\]|\\.)*"'
# Without quotes, a value extends for as long as numbers or booleans follow.
_ARRAY_ITEM = r"(?:[-+.0-9][^\s,=]*|true|false|t|f)(?![^\s,]|\s*=)"
_VALUE = (
    rf"{_QUOTED}|'[^']*'|\{{[^{{}}]*\}}|\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
    rf"|[^\s\"]*(?:[\s,]+{_ARRAY_ITEM})*"
)
# The second alternative consumes quoted text, so that nothing inside it is parsed as a key.
_PAIR = re.compile(rf'(?<!\w)("\w+"|\w+)\s*=\s*({_VALUE})|{_QUOTED}', re.IGNORECASE)
_PROPERTY = re.compile(r"(?<![^:])([^:]+):([sirl]):([0-9]{1,6})")


class Column(NamedTuple):
    """The fields of an atom's line that hold one property. `type_code` is s, i, r or l."""

    start: int
    width: int
    type_code: str


def parse_pairs(comment: str) -> dict[str, str]:
    """Return the values, with their quotes or brackets, by key in lower case."""
    return {key.strip('"').lower(): value for key, value in _PAIR.findall(comment) if key}


def split_array(value: str) -> list[str]:
    return re.findall(r"""[^\s,"'\[\]{}]+""", value)


def parse_columns(value: str) -> dict[str, Column]:
    """Parse the value of `Properties=`. A plain comment that has that word yields no columns."""
    columns, start = {}, 0
    for name, type_code, width in _PROPERTY.findall(value.strip("\"'").lower()):
        columns[name] = Column(start, int(width), type_code)
        start += int(width)
    if ":" in value and not ("pos" in columns and columns.keys() & {"species", "z"}):
        raise InputError("Properties= must have the columns pos, and species or Z")
    return columns


def parse_json(key: str, value: str) -> Any:
    """Parse a value that ASE wrote as `"_JSON {...}"`."""
    text = re.sub(r"\\(.)", r"\1", value[1:-1]).removeprefix("_JSON ")
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        raise InputError(
            f"{key}= must be JSON, as ASE writes it, got {format_value(value)}"
        ) from None
