"""The registry of properties, shared by `Shape`, `info`, `--where` and `--by`.

Each module in this directory whose name starts with a letter defines one `PROPERTY`, and is
discovered by listing the directory. docs/internals/extending.md shows how to add one.
"""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any

from polyzoo.errors import InputError, format_value, make_unknown_name_error
from polyzoo.lattices import Lattice
from polyzoo.shapes.properties._record import BatchProtocol, LinearForm, Property, ShapeProtocol
from polyzoo.shapes.properties._values import (
    Box,
    Condition,
    Value,
    parse_box_sides,
    parse_size_range,
)

__all__ = [
    "PROPERTY_NAMES",
    "PROPERTY_REGISTRY",
    "SYMMETRY_PROPERTY_NAMES",
    "Box",
    "Condition",
    "LinearForm",
    "Property",
    "Value",
    "Where",
    "compute_batch_property",
    "compute_property",
    "compute_symmetry_property",
    "list_defined_properties",
    "parse_box_sides",
    "parse_property_name",
    "parse_size_range",
    "parse_where",
    "parse_where_conditions",
]

type Where = Mapping[str, Any] | Iterable[tuple[str, Any]]


def _load_properties() -> dict[str, Property]:
    # Importing pkgutil or pathlib would take longer than importing all properties.
    files = [file for directory in __path__ for file in os.listdir(directory)]  # noqa: PTH208
    modules = [file[: -len(".py")] for file in files if file[0].isalpha() and file.endswith(".py")]
    records = [import_module(f"{__name__}.{module}").PROPERTY for module in modules]
    records.sort(
        key=lambda record: (math.inf if record.column is None else record.column, record.name)
    )
    return {record.name: record for record in records}


PROPERTY_REGISTRY = _load_properties()
PROPERTY_NAMES = tuple(PROPERTY_REGISTRY)
SYMMETRY_PROPERTY_NAMES = tuple(
    name for name, record in PROPERTY_REGISTRY.items() if record.compute_from_stabilizer
)


def parse_property_name(raw_name: object, lattice: Lattice) -> str:
    """Return the normalized name of a property, or raise if `lattice` does not define it."""
    name = str(raw_name).strip().lower().replace("_", "-")
    if name not in PROPERTY_REGISTRY:
        raise make_unknown_name_error("property", raw_name, list_defined_properties(lattice))
    if validate_lattice := PROPERTY_REGISTRY[name].validate_lattice:
        validate_lattice(lattice)
    return name


def list_defined_properties(lattice: Lattice) -> tuple[str, ...]:
    """Return the names of the properties that are defined on `lattice`."""
    return tuple(name for name, record in PROPERTY_REGISTRY.items() if _is_defined(record, lattice))


def _is_defined(record: Property, lattice: Lattice) -> bool:
    try:
        if record.validate_lattice:
            record.validate_lattice(lattice)
    except InputError:
        return False
    return True


def compute_property(shape: ShapeProtocol, name: str, kind: str = "free") -> Value:
    """Return the value of the property `name` for the equivalence class of `shape`."""
    record = PROPERTY_REGISTRY[name]
    value: Value = record.values.normalize_value(record.compute_value(shape), kind)
    return value


def compute_batch_property(batch: BatchProtocol, name: str) -> Sequence[Value]:
    """Return the value of the property `name` for each shape, as a free shape."""
    record = PROPERTY_REGISTRY[name]
    values = record.compute_values(batch)
    if record.values.depends_on_orientation:
        normalized = {value: record.values.normalize_value(value, "free") for value in set(values)}
        return [normalized[value] for value in values]
    return values


def compute_symmetry_property(lattice: Lattice, name: str, stabilizer: Sequence[int]) -> Value:
    """Return the value of a symmetry property for the shapes with this `stabilizer`."""
    compute = PROPERTY_REGISTRY[name].compute_from_stabilizer
    assert compute
    return compute(lattice, stabilizer)


def parse_where(where: Where | None) -> list[tuple[str, Any]]:
    """Return the pairs of a property and a value in a mapping or an iterable."""
    try:
        pairs = where.items() if isinstance(where, Mapping) else where or ()
        return [(name, value) for name, value in pairs]
    except TypeError, ValueError:
        raise InputError(f"where must be like {{'holes': 0}}, got {format_value(where)}") from None


def parse_where_conditions(
    where: Where | None, lattice: Lattice, kind: str
) -> tuple[Condition, ...]:
    """Parse `where`. Each value is a scalar, a range, a collection, or a string such as 1..3."""
    parsed = []
    for raw_name, raw_value in parse_where(where):
        name = parse_property_name(raw_name, lattice)
        parsed.append(
            PROPERTY_REGISTRY[name].values.parse_condition(name, raw_value, lattice, kind)
        )
    return tuple(parsed)
