"""Counts of polyforms for all sizes up to a maximum."""

# `inspect.signature` would otherwise evaluate the names that only type checkers import.
from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from polyzoo.classes import KINDS
from polyzoo.errors import (
    InputError,
    LimitError,
    format_value,
    make_unknown_name_error,
    validate_int,
)
from polyzoo.execution import Runner
from polyzoo.execution.parts import PartLike
from polyzoo.files import FilePath
from polyzoo.lattices import LatticeLike
from polyzoo.polyforms.engines.base import PolyformEngine
from polyzoo.polyforms.engines.catalog import ENGINES
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.polyforms.shape_filter import ShapeFilter, get_size_limit
from polyzoo.shapes.properties import Where, parse_property_name, parse_size_range

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from polyzoo.counting.tables import CountTable


def counts(
    lattice: LatticeLike,
    size: int | range | str | None = None,
    kind: str = "free",
    *,
    box: Sequence[int] | str | None = None,
    where: Where | None = None,
    by: str | Sequence[str] | None = None,
    total: bool = False,
    engine: str | None = None,
    memory: int | str | None = None,
    verify: bool = False,
    checkpoint: FilePath | None = None,
    exchange: FilePath | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: bool = False,
    part: PartLike | None = None,
) -> Any:
    """Count the classes of polyforms of each size.

    Args:
        lattice: A lattice name, the path of a `.toml` file, or a `Lattice`.
        size: The maximum number of cells; sizes start at 1. A `range` or a string such as `"4..6"`
            selects only those sizes. Optional if `box` or an upper bound on the perimeter limits
            the size.
        kind: `"free"`, `"one-sided"` or `"fixed"`.
        box: Restricts the count to shapes that fit this box, as for `Polyforms`.
        where: Conditions on properties, as for `Polyforms`.
        by: A property to group the counts by. With a list of one or more properties, the keys are
            tuples of values. See docs/guide/properties.md.
        total: Whether to sum the counts over all sizes.
        engine: `"search"`, `"growth"`, `"symmetric"` or `"sweep"` (the transfer matrix); by default
            the fastest by estimate.
        memory: The memory limit of the transfer matrix, in bytes or as a string such as `"8G"`.
        verify: Whether to count again in an independent run, and compare.
        checkpoint: A file that saves progress, from which the same call resumes.
        exchange: A directory through which concurrent parts share the transfer matrix.
        jobs: The number of threads; by default one for each core.
        executor: A `concurrent.futures.Executor` to run on.
        progress: Whether to show a progress bar.
        part: `(I, M)` computes only the I-th of M parts, whose counts may be fractions.

    Returns:
        A dictionary from each size to its count. With `by`, each count is a dictionary from
        property values to counts. With `total`, a single count, or with `by` a single dictionary.

    Raises:
        InputError: An argument or the checkpoint is invalid.
        LimitError: `size` exceeds a limit.
        MemoryLimitError: The transfer matrix needs more than `memory`.
        PolyzooError: `verify` found different counts.

    Examples:
        >>> pz.counts("square", 5, kind="fixed")
        {1: 1, 2: 2, 3: 6, 4: 19, 5: 63}
        >>> pz.counts("square", "4..5")
        {4: 5, 5: 12}
        >>> pz.counts("square", 4, kind="fixed", by="site-perimeter")[4]
        {8: 9, 9: 8, 10: 2}
        >>> pz.counts("square", box=(3, 3), by=["holes", "chiral"], total=True)
        {(0, False): 22, (0, True): 11, (1, False): 2}
    """
    from polyzoo.counting.driver import CountDriver

    request = _build_request(lattice, size, [kind], box, where, by, total)
    runner = Runner(jobs, executor, progress, part)
    engines = _get_applicable_engines(request)
    count = CountDriver(request, engines, runner, engine, memory, verify, checkpoint, exchange)
    return count.compute_counts(kind)


def count_table(
    lattice: LatticeLike,
    size: int | range | str | None = None,
    kinds: Iterable[str] = KINDS,
    *,
    box: Sequence[int] | str | None = None,
    where: Where | None = None,
    by: str | Sequence[str] | None = None,
    total: bool = False,
    engine: str | None = None,
    memory: int | str | None = None,
    verify: bool = False,
    checkpoint: FilePath | None = None,
    exchange: FilePath | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: bool = False,
    part: PartLike | None = None,
) -> CountTable:
    """Count the classes of polyforms for several kinds in one run.

    Args:
        lattice: A lattice name, the path of a `.toml` file, or a `Lattice`.
        size: The maximum number of cells, or a range of sizes, as for `counts`.
        kinds: One or more of `"free"`, `"one-sided"` and `"fixed"`; by default all three.
        box: Restricts the count to shapes that fit this box, as for `Polyforms`.
        where: Conditions on properties, as for `Polyforms`.
        by: A property or a list of properties, each of which adds a column.
        total: Whether to sum the counts over all sizes.
        engine: The name of an engine, as for `counts`.
        memory: The memory limit of the transfer matrix, in bytes or as a string such as `"8G"`.
        verify: Whether to count again in an independent run, and compare.
        checkpoint: A file that saves progress, from which the same call resumes.
        exchange: A directory through which concurrent parts share the transfer matrix.
        jobs: The number of threads; by default one for each core.
        executor: A `concurrent.futures.Executor` to run on.
        progress: Whether to show a progress bar.
        part: `(I, M)` computes only the I-th of M parts, whose counts may be fractions.

    Returns:
        A `CountTable` with a column of counts for each kind.

    Raises:
        InputError: An argument or the checkpoint is invalid.
        LimitError: `size` exceeds a limit.
        MemoryLimitError: The transfer matrix needs more than `memory`.
        PolyzooError: `verify` found different counts.

    Examples:
        >>> pz.count_table("square", 4).rows[-1]
        (4, 5, 7, 19)
    """
    from polyzoo.counting.driver import CountDriver

    request = _build_request(lattice, size, _validate_kinds(kinds), box, where, by, total)
    runner = Runner(jobs, executor, progress, part)
    engines = _get_applicable_engines(request)
    return CountDriver(
        request, engines, runner, engine, memory, verify, checkpoint, exchange
    ).compute_table()


def _build_request(
    lattice: LatticeLike,
    size: int | range | str | None,
    kinds: Sequence[str],
    box: object,
    where: Where | None,
    by: str | Sequence[str] | None,
    total: bool,
) -> PolyformCountRequest:
    sizes = parse_size_range(size) if isinstance(size, str) else size
    if sizes is not None and not isinstance(sizes, range):
        sizes = range(1, validate_int(sizes, "size") + 1)
    if isinstance(where, Iterator):  # it is read once for each kind
        where = list(where)
    shape_filters = tuple(
        ShapeFilter.from_arguments(lattice, sizes, kind, box, where) for kind in kinds
    )
    aliases = () if by is None else by if isinstance(by, list | tuple) else [by]
    names = dict.fromkeys(parse_property_name(alias, shape_filters[0].lattice) for alias in aliases)
    tuple_keys = isinstance(by, list | tuple) and len(names) == 1
    return PolyformCountRequest(shape_filters, tuple(names), bool(total), tuple_keys)


def _get_applicable_engines(request: PolyformCountRequest) -> list[PolyformEngine]:
    """Return all engines, or only those for long strips if a box implies a very large size."""
    if request.shape_filter.max_size <= (limit := get_size_limit(request.lattice)):
        return ENGINES
    engines = [
        engine
        for engine in ENGINES
        if engine.supports_long_strips and not engine.get_unsupported_reason(request)
    ]
    if not engines:
        raise LimitError(
            f"size must be at most {limit:,} except for the transfer matrix, but the box or "
            f"perimeter allows {request.shape_filter.max_size:,}; give the size N"
        )
    return engines


def _validate_kinds(kinds: Iterable[str]) -> list[str]:
    """Return the valid `kinds` in the order of `KINDS`, or raise `InputError`."""
    requested = (
        [kinds] if isinstance(kinds, str) or not isinstance(kinds, Iterable) else list(kinds)
    )
    for kind in requested:
        if kind not in KINDS:
            raise make_unknown_name_error("kind", kind, KINDS)
    if not requested:
        raise InputError(f"kinds must contain one or more kinds, got {format_value(kinds)}")
    return [kind for kind in KINDS if kind in requested]
