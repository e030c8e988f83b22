"""Converts jobs and counts to and from the JSON that docs/reference/checkpoints.md specifies.

The parsers validate their input. Call them inside `storage.report_corruption`, which converts their
exceptions to `InputError`.
"""

import json
import re
from fractions import Fraction
from typing import Any

from polyzoo.classes import KINDS
from polyzoo.counting.engines import CountRequest
from polyzoo.counting.tables import Counts, PropertyValues, TableSchema
from polyzoo.errors import InputError, format_value

MAX_STORED_SIZE = 100_000  # bounds the number of rows that a corrupt file can cause
# The first of these fields that a job has determines its family. Packings also have a lattice.
FAMILY_BY_FIELD = {"region": "packings", "group": "colorings", "lattice": "polyforms"}
# Stored outside the job, since `by="holes"` and `by=["holes"]` are the same count.
TUPLE_KEYS_FIELD = "tuple_keys"
EXCHANGE_MISMATCH_MESSAGE = (
    "this part's checkpoint was started with a different --exchange directory, or with none."
    " If that directory is lost, restart all parts with new checkpoints"
)


def validate_same_job(
    expected: dict[str, Any], actual: dict[str, Any], subject: str = "checkpoint"
) -> None:
    """Raise `InputError` if the jobs differ.

    Fields that only `actual` has are compared too, since a later version may have more options.
    """
    prefix = f"this {subject} is for a different count"
    expected_family, actual_family = _get_family(expected), _get_family(actual)
    if expected_family and actual_family and actual_family != expected_family:
        raise InputError(f"{prefix}: expected {expected_family}, got {actual_family}")
    for name in expected | actual:
        if actual.get(name) != expected.get(name):
            if name == "exchange":
                raise InputError(EXCHANGE_MISMATCH_MESSAGE)
            raise InputError(
                f"{prefix} ({format_value(name)[1:-1]}: expected"
                f" {format_value(expected.get(name))}, got {format_value(actual.get(name))})"
            )


def serialize_job(request: CountRequest) -> dict[str, Any]:
    """Return the fields that identify a count, and are the same for all of its parts."""
    fields = request.get_identity() | _serialize_table_schema(request.table_schema)
    return dict(_normalize_json(fields))


def parse_table_schema(job: dict[str, Any]) -> TableSchema:
    sizes = None
    if job["sizes"] is not None:
        min_size, max_size = job["sizes"]
        _require(type(min_size) is type(max_size) is int)
        _require(1 <= min_size <= max_size <= MAX_STORED_SIZE)
        sizes = range(min_size, max_size + 1)
    _require(job["kinds"] == [kind for kind in KINDS if kind in job["kinds"]] != [])
    by = job["by"] if isinstance(job["by"], list) else [job["by"]] if job["by"] else []
    rankings = _parse_per_property(job["ranking"], len(by))
    _require(all(map(is_valid_name, by)))
    _require(all(is_valid_name(name) for ranking in rankings for name in ranking))
    total = job.get("total", False)
    return TableSchema(
        tuple(job["kinds"]), sizes, tuple(by), tuple(map(tuple, rankings)), total is True
    )


def serialize_counts(counts: Counts) -> Any:
    rows = [
        [kind, size, _serialize_per_property(values, 0), count.numerator, count.denominator]
        for (kind, size, values), count in counts.items()
    ]
    return _normalize_json(rows)


def parse_counts(run: dict[str, Any], schema: TableSchema) -> Counts | None:
    """Return the counts of a stored `run`, or None if it is unfinished."""
    if run["counts"] is None:
        return None
    counts: Counts = {}
    for kind, size, raw_values, numerator, denominator in run["counts"]:
        _require(type(size) is type(numerator) is type(denominator) is int)
        _require(kind in schema.kinds and size in schema.row_sizes)
        counts[kind, size, _parse_values(raw_values, schema)] = Fraction(numerator, denominator)
    validate_sortable(counts)
    return counts


def validate_sortable(counts: Counts) -> None:
    """Check that the values of each property have one type, since rows are sorted by them."""
    _require(len({tuple(map(type, values)) for _, _, values in counts}) <= 1)


def parse_engine_name(run: dict[str, Any]) -> str:
    _require(is_valid_name(run["engine"]))
    return str(run["engine"])


def is_valid_name(name: Any) -> bool:
    """Return whether a `name` from a file is a string that is safe to print."""
    return isinstance(name, str) and bool(re.fullmatch("[a-z0-9-]+", name))


def _normalize_json(data: Any) -> Any:
    """Return `data` as it would be read from a file, with lists instead of tuples."""
    return json.loads(json.dumps(data))


def _serialize_table_schema(schema: TableSchema) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "sizes": [schema.sizes[0], schema.sizes[-1]] if schema.sizes else None,
        "kinds": schema.kinds,
        "by": _serialize_per_property(schema.by, None),
        "ranking": _serialize_per_property(schema.rankings, []),
    }
    if schema.total:
        fields["total"] = True
    return fields


def _get_family(job: dict[str, Any]) -> str | None:
    return next((family for field, family in FAMILY_BY_FIELD.items() if field in job), None)


def _parse_values(raw_values: Any, schema: TableSchema) -> PropertyValues:
    values = []
    items = _parse_per_property(raw_values, len(schema.by))
    for value, ranking in zip(items, schema.rankings, strict=True):
        if ranking:
            _require(value in ranking)
        elif isinstance(value, list):
            _require(all(type(side) is int for side in value))
            value = tuple(value)
        else:
            _require(isinstance(value, int) or is_valid_name(value))
        values.append(value)
    return tuple(values)


def _serialize_per_property(items: tuple[Any, ...], default: Any) -> Any:
    """Encode one item per property: `default` for none, the item for one, and else a list."""
    if not items:
        return default
    return items[0] if len(items) == 1 else items


def _parse_per_property(raw_value: Any, property_count: int) -> list[Any]:
    """Invert `_serialize_per_property`."""
    if property_count > 1:
        _require(isinstance(raw_value, list) and len(raw_value) == property_count)
        return list(raw_value)
    return [raw_value] if property_count else []


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError
