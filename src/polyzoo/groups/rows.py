"""Encodes user-supplied colorings as arrays, and decodes results to the input's types."""

import operator
from collections.abc import Iterable, Mapping, Set
from itertools import chain
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from polyzoo.errors import InputError, format_value, validate_unmasked
from polyzoo.groups import Color, get_color_sort_key

type Array = NDArray[Any]


@runtime_checkable
class _SupportsArray(Protocol):
    def __array__(self) -> Array: ...


class EncodedColorings(NamedTuple):
    """Colorings as the rows of an array whose values sort in the same order as the colors."""

    array: Array
    palette: Array | None  # the color of each value; None if the values are the colors
    is_array_input: bool  # whether the input was an array
    is_single: bool  # whether the input was one coloring rather than a collection

    @classmethod
    def from_colorings(cls, colorings: Any, site_count: int) -> EncodedColorings:
        """Validate and encode one coloring or many. A string has one character per site."""
        if isinstance(colorings, _SupportsArray):
            validate_unmasked(colorings, "colorings")
            return cls._from_ndarray(np.asarray(colorings), site_count)
        items = _convert_to_list(colorings)
        is_single = isinstance(colorings, str) or _is_one_coloring(items, site_count)
        return cls(*encode_colorings([items] if is_single else items, site_count), False, is_single)

    @classmethod
    def _from_ndarray(cls, array: Array, site_count: int) -> EncodedColorings:
        if array.shape == (0,):
            array = array.reshape(0, site_count)
        if array.ndim not in (1, 2) or array.shape[-1] != site_count:
            raise InputError(
                f"expected rows of {site_count} colors, got an array of shape {array.shape}"
            )
        rows, is_single = array.reshape(-1, site_count), array.ndim == 1
        if array.dtype.kind in "OT":
            codes, palette = encode_colorings(rows.tolist(), site_count)
            return cls(codes, palette.astype(array.dtype), True, is_single)
        if array.dtype.kind not in "biuSU" and array.size:
            raise InputError(f"colors must be integers or strings, got {array.dtype}")
        return cls(rows, None, True, is_single)

    def decode_rows(self, array: Array) -> Any:
        """Decode `array` to colorings: an array if the input was one, else a list of tuples."""
        colors = array if self.palette is None else self.palette[array]
        return colors if self.is_array_input else list(map(tuple, colors.tolist()))


def _convert_to_list(items: Any) -> list[Any]:
    if not isinstance(items, Iterable) or isinstance(items, Mapping):
        raise InputError(f"expected a sequence of colors, got {format_value(items)}")
    return list(items)


def _is_one_coloring(items: list[Any], site_count: int) -> bool:
    if not items or not isinstance(items[0], str):
        return bool(items) and not isinstance(items[0], Iterable)
    if len(items) != site_count:
        raise InputError(
            f"a list of strings is one coloring, and needs {site_count} colors,"
            f" got {len(items)}; for many colorings, pass a list of lists"
        )
    return True


def encode_colorings(rows: list[Any], site_count: int) -> tuple[Array, Array]:
    """Return `rows` as an array of integer codes, and the color of each code."""
    validate_unmasked(rows, "colorings")
    for index, row in enumerate(rows):
        if isinstance(row, Set):
            raise InputError(
                f"row {index} must be an ordered sequence, got the set {format_value(row)}"
            )
        rows[index] = row = row if isinstance(row, list | tuple) else _convert_to_list(row)
        if len(row) != site_count:
            raise InputError(f"row {index} must have {site_count} colors, got {len(row)}")
    entries = list(chain.from_iterable(rows))
    for example in dict(zip(map(type, entries), entries, strict=True)).values():
        _validate_color(example)
    palette = sorted(map(_validate_color, set(entries)), key=get_color_sort_key)
    code_by_color = {color: code for code, color in enumerate(palette)}
    codes = np.fromiter(map(code_by_color.__getitem__, entries), np.min_scalar_type(len(palette)))
    return codes.reshape(-1, site_count), np.array(palette, dtype=object)


def _validate_color(value: Any) -> Color:
    if isinstance(value, int | str):
        return value
    if isinstance(value, np.integer | np.bool_):
        return operator.index(value.item())
    raise InputError(f"colors must be integers or strings, got {format_value(value)}")
