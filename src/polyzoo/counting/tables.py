"""The result of a count: a table with a column of counts for each kind."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from polyzoo.classes import KINDS
from polyzoo.errors import PolyzooError, make_unknown_name_error
from polyzoo.execution.parts import Part

type PropertyValues = tuple[Any, ...]  # one value for each property in `by`
# Keyed by (kind, size, property values). The counts of a part may be fractions.
type Counts = dict[tuple[str, int, PropertyValues], Fraction]
NO_SIZE = 0  # the size in a table that has no size column


@dataclass(frozen=True)
class CountTable:
    """The table that `polyzoo count` prints: a row for each size and property value.

    `count_table` and `merge_table` return it. Its constructor is not public.

    Attributes:
        columns: The names of the columns before the counts: `"size"`, unless the sizes are
            summed, and each property in `by`.
        kinds: The kinds, each of which has a column of counts.
        rows: A list of tuples: the values of the `columns`, followed by the counts.
        engines: The name of the engine that counted, and with `verify` that of the verification.
        part: `(I, M)` if these are the counts of a part, which may be fractions; otherwise `None`.

    Examples:
        >>> table = pz.count_table("square", 4)
        >>> table.columns + table.kinds, table.rows[-1]
        (('size', 'free', 'one-sided', 'fixed'), (4, 5, 7, 19))
    """

    columns: tuple[str, ...]
    kinds: tuple[str, ...]
    rows: list[tuple[Any, ...]]
    engines: tuple[str, ...]
    part: tuple[int, int] | None
    _sizes: range
    # In a merged table, the `job` of its checkpoints.
    _job: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    _tuple_keys: bool = field(default=False, compare=False, repr=False)  # see `TableSchema`

    @property
    def merged_family(self) -> str | None:
        """`"polyforms"`, `"colorings"` or `"packings"` for a result of `merge_table`, else `None`.

        Examples:
            >>> print(pz.count_table("square", 2).merged_family)
            None
        """
        if not self._job:
            return None
        if "group" in self._job:
            return "colorings"
        return "packings" if "region" in self._job else "polyforms"

    def of_kind(self, kind: str) -> Any:
        """Extract the counts of one kind.

        Args:
            kind: One of `kinds`.

        Returns:
            The counts in the form that `counts` returns: keyed by size if the table has sizes, and
            then by property value if it has properties. With neither, a single number.

        Raises:
            InputError: `kind` is not in `kinds`.

        Examples:
            >>> pz.count_table("square", 4).of_kind("one-sided")
            {1: 1, 2: 1, 3: 2, 4: 7}
        """
        if kind not in self.kinds:
            raise make_unknown_name_error("kind in this count", kind, self.kinds)
        count_index = len(self.columns) + self.kinds.index(kind)
        has_sizes = self.columns[:1] == ("size",)
        first_property_index = 1 if has_sizes else 0
        histograms: dict[int, dict[Any, Any]] = {size: {} for size in self._sizes}
        for row in self.rows:
            values = row[first_property_index : len(self.columns)]
            key = values[0] if len(values) == 1 and not self._tuple_keys else values
            if row[count_index] or not values:
                histograms[row[0] if has_sizes else NO_SIZE][key] = row[count_index]
        has_properties = len(self.columns) > first_property_index
        counts_by_size = {
            size: histogram if has_properties else histogram[()]
            for size, histogram in histograms.items()
        }
        return counts_by_size if has_sizes else counts_by_size[NO_SIZE]


@dataclass(frozen=True)
class TableSchema:
    """The rows and columns of a `CountTable`.

    Attributes:
        kinds: The kinds to count.
        sizes: The sizes to count, or None if the objects have no size.
        by: The properties to group by.
        rankings: For each property, its values in row order; empty for their natural order.
        total: Whether to sum over the sizes.
        tuple_keys: Whether `of_kind` keys the values of a single property by 1-tuples.
    """

    kinds: tuple[str, ...]
    sizes: range | None = None
    by: tuple[str, ...] = ()
    rankings: tuple[tuple[str, ...], ...] = ()
    total: bool = False
    tuple_keys: bool = False

    @property
    def row_sizes(self) -> range:
        """The sizes of the rows: only `NO_SIZE` if the table has no size column."""
        return range(NO_SIZE, NO_SIZE + 1) if self.total or self.sizes is None else self.sizes

    def build_table(self, counts: Counts, engine_names: Sequence[str], part: Part) -> CountTable:
        keys = {(size, values) for _, size, values in counts}
        if not self.by:
            keys = {(size, ()) for size in self.row_sizes}
        has_sizes = NO_SIZE not in self.row_sizes
        rows = []
        for size, values in sorted(keys, key=self._get_sort_key):
            row_counts = [
                _simplify_fraction(counts.get((kind, size, values), Fraction()))
                for kind in self.kinds
            ]
            rows.append((size, *values, *row_counts) if has_sizes else (*values, *row_counts))
        columns = ("size", *self.by) if has_sizes else self.by
        return CountTable(
            columns,
            self.kinds,
            rows,
            tuple(engine_names),
            part.label,
            self.row_sizes,
            _tuple_keys=self.tuple_keys,
        )

    def _get_sort_key(self, key: tuple[int, PropertyValues]) -> tuple[Any, ...]:
        size, values = key
        pairs = zip(values, self.rankings, strict=True)
        return size, *(ranking.index(value) if ranking else value for value, ranking in pairs)


def verify_counts(run_counts: Sequence[Counts]) -> Counts:
    """Return the counts of an unpartitioned or merged job, given those of each of its runs.

    Raises:
        PolyzooError: The runs differ, or a count is not a non-negative integer. The message names
            the smallest such size.
    """
    keys = dict.fromkeys(key for counts in run_counts for key in counts)
    for key in sorted(keys, key=lambda key: (key[1], KINDS.index(key[0]))):
        results = [counts.get(key, Fraction()) for counts in run_counts]
        if len(set(results)) > 1 or results[0].denominator != 1 or results[0] < 0:
            text = ", and in the verification run ".join(map(str, results))
            raise PolyzooError(
                f"{_describe_entry(*key)} is {text}; this indicates a bug or a hardware fault"
            )
    return run_counts[0]


def _describe_entry(kind: str, size: int, values: PropertyValues) -> str:
    description = f"the {kind} count"
    if size != NO_SIZE:
        description += f" of size {size}"
    if values:
        description += f" ({', '.join(map(str, values))})"
    return description


def _simplify_fraction(count: Fraction) -> int | Fraction:
    return count.numerator if count.denominator == 1 else count
