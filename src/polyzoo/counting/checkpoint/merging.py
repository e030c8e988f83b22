"""Sums the checkpoints of the parts of a count."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from polyzoo.counting.checkpoint import schema, storage
from polyzoo.counting.tables import Counts, CountTable, verify_counts
from polyzoo.errors import InputError, add_error_context, format_value
from polyzoo.execution.parts import SINGLE_PART, Part, format_part_numbers
from polyzoo.files import FilePath, open_binary
from polyzoo.migrations.missing_basis import copy_missing_basis


def merge(paths: Iterable[FilePath], kind: str | None = None) -> Any:
    """Sum the checkpoints of all parts of a count. See docs/guide/long-runs.md.

    Args:
        paths: The finished checkpoint of every part, in any order.
        kind: The kind to return. The default is the first of `"free"`, `"one-sided"` and
            `"fixed"` that was counted.

    Returns:
        The result of the unpartitioned call: that of `counts` for polyforms, and that of `count`
        for colorings and packings.

    Raises:
        InputError: `kind` was not counted, or `merge_table` rejects the checkpoints.
        PolyzooError: Every part has a verification run, and the two sums differ.

    Examples:
        >>> for i in (1, 2):
        ...     _ = pz.counts("square", 6, part=(i, 2), checkpoint=f"square-{i}.ckpt")
        >>> pz.merge(["square-1.ckpt", "square-2.ckpt"])
        {1: 1, 2: 1, 3: 2, 4: 5, 5: 12, 6: 35}
    """
    table = merge_table(paths)
    return table.of_kind(table.kinds[0] if kind is None else kind)


def merge_table(paths: Iterable[FilePath]) -> CountTable:
    """Sum the checkpoints of all parts of a count, for every kind that was counted.

    Args:
        paths: The finished checkpoint of every part, in any order.

    Returns:
        The `CountTable` of the entire count.

    Raises:
        InputError: A part is missing, repeated, unfinished or corrupt, or has a different count,
            engine or plan version.
        PolyzooError: Every part has a verification run, and the two sums differ.

    Examples:
        >>> for i in (1, 2):
        ...     _ = pz.count_table("hex", 4, part=(i, 2), checkpoint=f"hex-{i}.ckpt")
        >>> pz.merge_table(["hex-1.ckpt", "hex-2.ckpt"]).rows[-1]
        (4, 7, 10, 44)
    """
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    if not isinstance(paths, Iterable):
        raise InputError(f"paths must be an iterable of paths, got {format_value(paths)}")
    accumulator = _PartAccumulator()
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"paths must contain only paths, got {format_value(path)}")
        with (
            add_error_context(os.fspath(path)),
            open_binary(path) as stream,
            storage.report_corruption(),
        ):
            accumulator.add_part(os.fspath(path), storage.read_checkpoint(stream))
    return accumulator.build_table()


class _PartAccumulator:
    """The sum of the parts added so far, for each run that all of them have."""

    def __init__(self) -> None:
        self._job: dict[str, Any] = {}
        self._plans: list[dict[str, Any]] = []  # the engine and the plan version of each run
        self._run_sums: list[Counts] = [{}, {}]
        self._paths: dict[int, str] = {}  # by part index
        self._tuple_keys = False

    def add_part(self, path: str, data: Any) -> None:
        part = Part.from_argument(data["job"].pop("part"))
        job = {**data["job"], "parts": part.count}
        plans = [
            {"engine": schema.parse_engine_name(run), "version": run["units"]}
            for run in data["routes"]
        ]
        if not self._paths:
            self._job, self._plans = job, plans
        copy_missing_basis(self._job, job)
        schema.validate_same_job(self._job, job)
        if part.index in self._paths:
            raise InputError(f"part {part} is given twice, here and in {self._paths[part.index]}")
        runs = [schema.parse_counts(run, schema.parse_table_schema(job)) for run in data["routes"]]
        if None in runs:
            suffix = "" if runs[0] is None else " with --verify"
            raise InputError(f"part {part} is not finished; run its command again{suffix}")
        if not runs:
            raise ValueError
        del self._run_sums[len(runs) :]
        for run_index, sums in enumerate(self._run_sums):
            _validate_same_plan(self._plans[run_index], plans[run_index])
            for key, count in (runs[run_index] or {}).items():
                sums[key] = sums.get(key, 0) + count
            schema.validate_sortable(sums)
        self._paths[part.index] = path
        self._tuple_keys |= data.get(schema.TUPLE_KEYS_FIELD) is True

    def build_table(self) -> CountTable:
        if not self._paths:
            raise InputError("there are no checkpoints to merge")
        part_count = self._job["parts"]
        if missing := [index for index in range(part_count) if index not in self._paths]:
            raise InputError(
                f"of the {part_count} parts, these are missing: {format_part_numbers(missing)}"
            )
        counts = verify_counts(
            [{key: count for key, count in sums.items() if count} for sums in self._run_sums]
        )
        engine_names = [plan["engine"] for plan in self._plans[: len(self._run_sums)]]
        merged_schema = replace(schema.parse_table_schema(self._job), tuple_keys=self._tuple_keys)
        return replace(merged_schema.build_table(counts, engine_names, SINGLE_PART), _job=self._job)


def _validate_same_plan(expected: dict[str, Any], actual: dict[str, Any]) -> None:
    schema.validate_same_job({"engine": expected["engine"]}, {"engine": actual["engine"]})
    if actual["version"] != expected["version"]:
        raise InputError(
            f"this part has plan version {format_value(actual['version'])} and the first part has"
            f" {format_value(expected['version'])}, so they may overlap; count all parts with one"
            " version of polyzoo"
        )
