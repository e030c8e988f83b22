"""The specification of a polyform count: which shapes, which kinds, and grouped by what."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, override

from polyzoo.counting.engines import CountRequest, Recheck
from polyzoo.errors import InputError, warn
from polyzoo.lattices import Lattice
from polyzoo.polyforms.shape_filter import ShapeFilter
from polyzoo.shapes.properties import PROPERTY_REGISTRY, SYMMETRY_PROPERTY_NAMES, Condition

if TYPE_CHECKING:
    from polyzoo.counting.tables import TableSchema

MIN_RETRY_SIZE = 8  # the smallest size that is recounted after running out of memory
BASIS_DIGITS = 6
RECHECK_SHAPE_COUNT = 1e7  # approximate; small enough that the recheck takes negligible time


@dataclass(frozen=True)
class PolyformCountRequest(CountRequest):
    """A request for counts of polyforms.

    Attributes:
        shape_filters: One filter for each kind. They differ only in the kind and in the order of
            the box's sides.
        by: The properties that the counts are grouped by.
        total: Whether the counts are summed over all sizes.
        tuple_keys: Whether `by` was passed as a list of one property, so that keys are 1-tuples.
    """

    shape_filters: tuple[ShapeFilter, ...]
    by: tuple[str, ...] = ()
    total: bool = False
    tuple_keys: bool = False

    @property
    def shape_filter(self) -> ShapeFilter:
        """The first filter, for the fields that all filters share."""
        return self.shape_filters[0]

    @property
    def lattice(self) -> Lattice:
        return self.shape_filter.lattice

    @property
    def properties(self) -> set[str]:
        """The names of the properties that must be computed for each shape."""
        return self.shape_filter.properties.union(self.by)

    @property
    def has_box(self) -> bool:
        """Whether the orientation of a fixed shape affects how it is counted."""
        return bool(self.shape_filter.box) or "box" in self.properties

    @property
    def needs_symmetry(self) -> bool:
        """Whether the counts require symmetric shapes in addition to the fixed counts."""
        merges_orientations = any(
            len(self.lattice.get_symmetry_indices(shape_filter.kind)) > 1
            for shape_filter in self.shape_filters
        )
        return merges_orientations or not self.properties.isdisjoint(SYMMETRY_PROPERTY_NAMES)

    @cached_property
    @override
    def table_schema(self) -> TableSchema:
        from polyzoo.counting.tables import TableSchema  # deferred: listings do not need it

        kinds = tuple(shape_filter.kind for shape_filter in self.shape_filters)
        rankings = tuple(
            PROPERTY_REGISTRY[name].values.get_row_order(self.lattice) for name in self.by
        )
        return TableSchema(
            kinds, self.shape_filter.sizes, self.by, rankings, self.total, self.tuple_keys
        )

    def limit_size(self, size: int) -> PolyformCountRequest:
        """Return this request with the maximum size lowered to `size`."""
        return replace(
            self,
            shape_filters=tuple(
                shape_filter.limit_size(size) for shape_filter in self.shape_filters
            ),
        )

    def drop_box(self) -> PolyformCountRequest:
        """Return this request without its box, for use when every shape fits the box."""
        return replace(
            self,
            shape_filters=tuple(
                replace(shape_filter, box=None) for shape_filter in self.shape_filters
            ),
        )

    def split_by_orientation(self) -> Iterator[PolyformCountRequest]:
        """Yield subrequests, within each of which all kinds select the same shapes.

        A free or one-sided shape may be rotated to fit a box, but a fixed one may not. Infeasible
        sizes are omitted.
        """
        if self.shape_filter.max_feasible_size < self.shape_filter.min_size:
            return
        shape_filters = self.limit_size(self.shape_filter.max_feasible_size).shape_filters
        fixed_filters = tuple(
            shape_filter
            for shape_filter in shape_filters
            if shape_filter.kind == "fixed" and self.has_box
        )
        other_filters = tuple(
            shape_filter for shape_filter in shape_filters if shape_filter not in fixed_filters
        )
        for subset in filter(None, (other_filters, fixed_filters)):
            yield replace(self, shape_filters=subset)

    @override
    def iter_smaller_requests(self) -> Iterator[PolyformCountRequest]:
        """Yield requests in size steps of 2: symmetric shapes form an even and an odd series."""
        if not self.total:
            max_size = self.shape_filter.max_size
            # The sizes that fit in memory may all be below the requested range, so start at 1.
            shape_filters = tuple(
                replace(shape_filter, min_size=1) for shape_filter in self.shape_filters
            )
            from_size_one = replace(self, shape_filters=shape_filters)
            yield from map(
                from_size_one.limit_size, range(MIN_RETRY_SIZE + max_size % 2, max_size, 2)
            )

    @override
    def get_identity(self) -> dict[str, Any]:
        identity = {
            "lattice": self.lattice.name,
            "box": self.shape_filter.box,
            "where": _serialize_conditions(self.shape_filter.where),
        }
        if not self.lattice.cataloged:
            # The name identifies a lattice's tables but not its embedding, which determines the
            # symmetry names and the directions of the transfer matrix.
            basis = self.lattice.pattern.translations.basis
            identity["basis"] = [[float(f"{x:.{BASIS_DIGITS}g}") for x in row] for row in basis]
        return identity

    @override
    def migrate_identity(self, identity: dict[str, Any], recheck: Recheck) -> dict[str, Any]:
        """Add the basis, which the first release did not store, after rechecking small sizes."""
        if self.lattice.cataloged or "basis" in identity:
            return identity
        if "symmetry" in self.properties:
            size = int(math.log(RECHECK_SHAPE_COUNT, self.lattice.native.degree))
            if not recheck(self.limit_size(min(size, self.shape_filter.max_size))):
                raise InputError(
                    "this checkpoint is for a different count (its lattice has a different basis,"
                    " and therefore different symmetry names)"
                )
            warn(
                "this checkpoint does not store the lattice basis, which determines the symmetry"
                " names; assuming the basis of this lattice file"
            )
        return identity | {"basis": self.get_identity()["basis"]}


def _serialize_conditions(where: Sequence[Condition]) -> list[Any]:
    """Return `where` as JSON data, in an order independent of that of the user's options."""
    import json

    serialized = set()
    for condition in where:
        # JSON has no infinity, so an open range is its start alone.
        spans = [[end for end in span if end < math.inf] for span in condition.spans]
        serialized.add(json.dumps([condition.name, sorted(spans), sorted(condition.choices)]))
    return [json.loads(text) for text in sorted(serialized)]
