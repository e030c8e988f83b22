"""Converts between the user's color names and the 1-based integers that the engines use."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, SupportsIndex, runtime_checkable

from polyzoo.groups import Color

UNKNOWN_COLOR = 0


@dataclass(frozen=True)
class ColorEncoding:
    """Color `i` has the name `names[i - 1]`. `names` is sorted, and is a range if it is 1..n."""

    names: Sequence[Color]

    @property
    def is_numbered(self) -> bool:
        """Whether each color's name equals its integer."""
        return isinstance(self.names, range)

    @property
    def color_count(self) -> int:
        # len() overflows for a range that is longer than sys.maxsize.
        return self.names[-1] if isinstance(self.names, range) else len(self.names)

    def decode_row(self, row: Sequence[int]) -> tuple[Color, ...]:
        """Return the name of each color in `row`."""
        names = self.names
        return tuple(row) if self.is_numbered else tuple([names[color - 1] for color in row])

    def encode_row(self, values: Iterable[Any]) -> list[int]:
        """Return the integer for each color name in `values`, or else `UNKNOWN_COLOR`."""
        names = (value if isinstance(value, str) else _convert_to_int(value) for value in values)
        if not self.is_numbered:
            return [self._color_by_name.get(name, UNKNOWN_COLOR) for name in names]
        return [
            name if isinstance(name, int) and name in self.names else UNKNOWN_COLOR
            for name in names
        ]

    @cached_property
    def _color_by_name(self) -> dict[Color | None, int]:
        return {name: color for color, name in enumerate(self.names, 1)}


@runtime_checkable
class _HasDimensions(Protocol):
    ndim: int


def is_collection(value: Any) -> bool:
    """Return whether `value` is an iterable other than a string or a 0-dimensional array."""
    if not isinstance(value, Iterable) or isinstance(value, str):
        return False
    return not (isinstance(value, _HasDimensions) and value.ndim == 0)


def _convert_to_int(value: Any) -> int | None:
    if isinstance(value, int):  # much faster than the protocol check
        return int(value)
    return int(value) if isinstance(value, SupportsIndex) and not is_collection(value) else None
