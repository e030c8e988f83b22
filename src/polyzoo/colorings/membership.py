"""Tests whether user-supplied colorings belong to a family, singly or in batches."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain, repeat
from operator import itemgetter
from typing import Any, Protocol, runtime_checkable

from polyzoo.colorings.canonicalization import ColoringCanonicalizer
from polyzoo.colorings.encoding import UNKNOWN_COLOR
from polyzoo.colorings.labeled_spec import LabeledSpec
from polyzoo.errors import InputError, format_value
from polyzoo.groups import Color

# The approximate number of colors in a batch of `MembershipChecker.validate_colorings`.
BATCH_ENTRIES = 1 << 16


@runtime_checkable
class _ConvertibleToList(Protocol):
    def tolist(self) -> Any: ...


class MembershipChecker:
    """Checks colorings, given by color name, against a spec. It is not thread-safe."""

    def __init__(self, labeled_spec: LabeledSpec) -> None:
        self._spec, self._encoding = labeled_spec.spec, labeled_spec.encoding
        self._site_count = len(labeled_spec.sites)
        self._canonicalizer = ColoringCanonicalizer(self._spec)

    def is_member(self, coloring: Any) -> bool:
        if self._spec.has_filters:
            return self.compute_multiplicity(coloring) > 0
        return self._encode_if_valid(_convert_to_tuple(coloring)) is not None

    def compute_multiplicity(self, coloring: Any) -> int:
        """Return the multiplicity of the class of `coloring`, or 0 if it is not in the family."""
        row = self._encode_if_valid(_convert_to_tuple(coloring))
        canonical = None if row is None else self._canonicalizer.canonicalize(row)
        return 0 if canonical is None else canonical.multiplicity

    def validate_colorings(
        self, colorings: Iterable[Any], with_multiplicity: bool
    ) -> Iterator[tuple[tuple[Color, ...], int | None]]:
        """Yield the colors of each of `colorings`, and its multiplicity if that was computed.

        Colors and contents are checked for a whole batch at once. Only a batch that fails is
        checked row by row, which locates the error. A row is canonicalized only if its
        multiplicity or a filter requires that.

        Raises:
            InputError: A coloring is not in the family. The preceding ones have been yielded.
        """
        needs_canonical_form = with_multiplicity or self._spec.has_filters
        # Copy each coloring as it arrives, since an iterator may reuse one buffer for all.
        pairs = ((coloring, _convert_to_tuple(coloring)) for coloring in colorings)
        for batch in batched(pairs, max(1, BATCH_ENTRIES // self._site_count), strict=False):
            is_valid_batch = self._is_valid_batch([names for _, names in batch])
            for coloring, names in batch:
                if is_valid_batch and not needs_canonical_form:
                    yield names, None
                    continue
                encode = self._encoding.encode_row if is_valid_batch else self._encode_if_valid
                if (row := encode(names)) is None:
                    raise make_membership_error(coloring)
                multiplicity = None
                if needs_canonical_form:
                    if (canonical := self._canonicalizer.canonicalize(row)) is None:
                        raise make_membership_error(coloring)
                    multiplicity = canonical.multiplicity
                yield self._encoding.decode_row(row), multiplicity

    def _encode_if_valid(self, names: tuple[Any, ...]) -> list[int] | None:
        """Return `names` as integers, or None if the length, a color or the content is invalid."""
        if len(names) != self._site_count:
            return None
        row = self._encoding.encode_row(names)
        if UNKNOWN_COLOR in row or self._canonicalizer.find_content_violation(row) is not None:
            return None
        return row

    def _is_valid_batch(self, rows: list[tuple[Any, ...]]) -> bool:
        """Return True only if all `rows` are valid and consist of exact `int` and `str` values.

        Every pass over the entries runs inside a built-in. NumPy would be no faster, since the
        rows are Python objects, and its import takes longer than these checks.
        """
        if set(map(len, rows)) != {self._site_count}:
            return False
        if not set(map(type, chain.from_iterable(rows))) <= {int, str}:
            return False
        sorted_sets = []
        for site_set in self._spec.sets:
            set_rows = _select_columns(rows, site_set.sites)
            names = list(set(chain.from_iterable(set_rows)))
            color_by_name = dict(zip(names, self._encoding.encode_row(names), strict=True))
            if not all(color in site_set.colors for color in color_by_name.values()):
                return False
            if site_set.content is not None:
                encoded_rows = map(map, repeat(color_by_name.__getitem__), set_rows)
                sorted_sets.append(map(tuple, map(sorted, encoded_rows)))
        # Rows that are equal after sorting each set have one content, so one of them is checked.
        row_by_content = dict(zip(zip(*sorted_sets, strict=True), rows, strict=False))
        return all(self._encode_if_valid(row) is not None for row in row_by_content.values())


def make_membership_error(coloring: Any) -> InputError:
    return InputError(f"{format_value(coloring)} is not a coloring of this family")


def _convert_to_tuple(coloring: Any) -> tuple[Any, ...]:
    """Return the entries of a sequence or an array, and an empty tuple for any other value."""
    if not isinstance(coloring, tuple | list) and isinstance(coloring, _ConvertibleToList):
        coloring = coloring.tolist()
    return tuple(coloring) if isinstance(coloring, Sequence) else ()


def _select_columns(rows: list[tuple[Any, ...]], columns: Sequence[int]) -> list[tuple[Any, ...]]:
    if len(columns) == len(rows[0]):
        return rows
    if len(columns) == 1:  # itemgetter would not return tuples
        return list(zip(map(itemgetter(*columns), rows), strict=True))
    return list(map(itemgetter(*columns), rows))
