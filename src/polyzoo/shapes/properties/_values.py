"""The value types of properties, each with its parser."""

import math
import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex, override

from polyzoo.errors import (
    InputError,
    add_error_context,
    format_value,
    make_unknown_name_error,
    validate_int,
)
from polyzoo.lattices import Lattice
from polyzoo.parsing import make_empty_range_error, parse_bound, parse_finite_range, parse_range

type Box = tuple[int, ...]
type Value = int | str | Box
type Span = tuple[int, float]  # a closed interval, whose upper end may be infinite

BOOLEANS = {"yes": True, "no": False, "true": True, "false": False}
BOX_BASE = 1024  # a box is encoded with its sides as digits in this base, least significant first


@dataclass(frozen=True)
class Condition:
    """The allowed values of a property: `spans` for an integer, `choices` for other types."""

    name: str
    spans: tuple[Span, ...] = ()
    choices: tuple[Any, ...] = ()

    def allows(self, value: Any) -> bool:
        return value in self.choices or any(low <= value <= high for low, high in self.spans)


class ValueType(ABC):
    """How the values of a property are parsed, encoded and sorted."""

    depends_on_lattice = False  # whether the validity of a condition depends on the lattice
    depends_on_orientation = False  # whether `normalize_value` can change a value

    @abstractmethod
    def parse_condition(self, name: str, raw_value: Any, lattice: Lattice, kind: str) -> Condition:
        """Return the condition for `raw_value`, the value of the property `name` in `where`."""

    @abstractmethod
    def list_completions(self, lattice: Lattice | None) -> list[str]:
        """Return values for shell completion. `lattice` is `None` if it is not known yet."""

    def encode_value(self, value: Any, lattice: Lattice) -> int:
        """Return the integer that represents `value` in kernels and checkpoints."""
        return int(operator.index(value))  # rejects a fraction instead of truncating it

    def decode_value(self, code: int, lattice: Lattice) -> Value:
        return code

    def get_row_order(self, lattice: Lattice) -> tuple[str, ...]:
        """Return all values in table order, or an empty tuple for their natural order."""
        return ()

    def normalize_value(self, value: Any, kind: str) -> Any:
        """Return the value for an equivalence class, from that of one orientation."""
        return value


class IntegerType(ValueType):
    """Non-negative integers."""

    @override
    def parse_condition(self, name: str, raw_value: Any, lattice: Lattice, kind: str) -> Condition:
        return self.parse_spans(name, raw_value)

    @staticmethod
    def parse_spans(name: str, raw_value: Any) -> Condition:
        items = _split_alternatives(name, raw_value)
        with add_error_context(name):
            return Condition(name, spans=tuple(map(_parse_span, items)))

    @override
    def list_completions(self, lattice: Lattice | None) -> list[str]:
        return ["0", "1.."]


class BooleanType(ValueType):
    """Booleans."""

    @override
    def parse_condition(self, name: str, raw_value: Any, lattice: Lattice, kind: str) -> Condition:
        return _parse_choices(name, raw_value, BOOLEANS)

    @override
    def list_completions(self, lattice: Lattice | None) -> list[str]:
        return ["yes", "no"]

    @override
    def decode_value(self, code: int, lattice: Lattice) -> Value:
        return bool(code)


class NameType(ValueType):
    """Lower-case names. `list_names` returns those of a lattice, in a permanent order."""

    depends_on_lattice = True

    def __init__(
        self, list_names: Callable[[Lattice], Iterable[str]], default_completions: Sequence[str]
    ) -> None:
        self._list_names, self._default_completions = list_names, default_completions

    @override
    def parse_condition(self, name: str, raw_value: Any, lattice: Lattice, kind: str) -> Condition:
        return _parse_choices(
            name, raw_value, {value: value for value in self.get_row_order(lattice)}
        )

    @override
    def list_completions(self, lattice: Lattice | None) -> list[str]:
        if lattice is None or not lattice.has_subgroups:
            return list(self._default_completions)
        return list(self.get_row_order(lattice))

    @override
    def encode_value(self, value: Any, lattice: Lattice) -> int:
        return self.get_row_order(lattice).index(value)

    @override
    def decode_value(self, code: int, lattice: Lattice) -> Value:
        return self.get_row_order(lattice)[code]

    @override
    def get_row_order(self, lattice: Lattice) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._list_names(lattice)))


class BoxType(ValueType):
    """One side length per axis, in ascending order unless the kind is `fixed`."""

    depends_on_lattice = True
    depends_on_orientation = True

    @override
    def parse_condition(self, name: str, raw_value: Any, lattice: Lattice, kind: str) -> Condition:
        items = _split_alternatives(name, raw_value)
        is_collection = isinstance(raw_value, Iterable) and not isinstance(raw_value, str)
        if is_collection and isinstance(items[0], SupportsIndex):  # the sides of one box
            items = [items]
        return Condition(
            name, choices=tuple(parse_box_sides(item, lattice, kind) for item in items)
        )

    @override
    def list_completions(self, lattice: Lattice | None) -> list[str]:
        dimension = lattice.dimension if lattice else 2
        return ["x".join([side] * dimension) for side in ("2", "3")]

    @override
    def encode_value(self, value: Any, lattice: Lattice) -> int:
        return sum(side * BOX_BASE**axis for axis, side in enumerate(value))

    @override
    def decode_value(self, code: int, lattice: Lattice) -> Value:
        return tuple((code // BOX_BASE**axis) % BOX_BASE for axis in range(lattice.dimension))

    @override
    def normalize_value(self, value: Any, kind: str) -> Any:
        return value if kind == "fixed" else tuple(sorted(value))


def parse_size_range(text: str) -> int | range:
    """Parse one size such as `5`, or a range of sizes such as `3..6`."""
    size = parse_bound(text.strip())
    return parse_finite_range(text, "size") if size is None else size


def parse_box_sides(raw_value: object, lattice: Lattice, kind: str) -> Box:
    """Parse a box from an iterable of side lengths, or from a string such as `3x4`."""
    lattice.require_boxes()
    sides: Any = raw_value
    if isinstance(raw_value, str):
        parts = [part.strip() for part in re.split("[x\N{MULTIPLICATION SIGN}]", raw_value.lower())]
        sides = [int(part) if re.fullmatch("[0-9]{1,18}", part) else part for part in parts]
    if not isinstance(sides, Iterable) or len(sides := list(sides)) != lattice.dimension:
        example = "x".join("3456"[: lattice.dimension])
        raise InputError(
            f"a box on {lattice} must be like {example}, got {format_value(raw_value)}"
        )
    box = tuple(validate_int(side, "each side of a box") for side in sides)
    return box if kind == "fixed" else tuple(sorted(box))


def _split_alternatives(name: str, raw_value: Any) -> list[Any]:
    if isinstance(raw_value, str):
        return raw_value.split(",")
    if not isinstance(raw_value, Iterable) or (
        isinstance(raw_value, range) and raw_value.step == 1
    ):
        return [raw_value]
    items = list(raw_value)
    if not items:
        raise InputError(f"{name} must have at least one value, got {format_value(raw_value)}")
    return items


def _parse_choices(name: str, raw_value: Any, value_by_alias: Mapping[str, Value]) -> Condition:
    choices = []
    for item in _split_alternatives(name, raw_value):
        alias = str(item).strip().lower()
        if alias not in value_by_alias:
            raise make_unknown_name_error(f"value of {name}", item, value_by_alias)
        choices.append(value_by_alias[alias])
    return Condition(name, choices=tuple(choices))


def _parse_span(item: object) -> Span:
    if isinstance(item, str):
        start, end = parse_range(item, "the value")
        return start, math.inf if end is None else end
    if isinstance(item, range):
        if item.start >= item.stop:
            raise make_empty_range_error("the value", item)
        return item.start, item.stop - 1
    value = validate_int(item, "a value", 0)
    return value, value
