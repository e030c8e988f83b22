"""The properties that the states must track for a request, and their mapping to table cells."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from polyzoo.counting.engines import RunConfig
from polyzoo.counting.tables import NO_SIZE
from polyzoo.counting.terms import Coefficients, Key, Term, add_coefficients, scale_coefficients
from polyzoo.lattices.rings import compute_faces
from polyzoo.polyforms.engines.transfer_matrix.auxiliary.accumulators import (
    FIELD_BIAS,
    MAX_FIELDS,
    Accumulator,
)
from polyzoo.polyforms.engines.transfer_matrix.domains import TransferDomain
from polyzoo.polyforms.engines.transfer_matrix.tasks import PolyformTransferMatrixTask
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.shapes.properties import PROPERTY_REGISTRY, SYMMETRY_PROPERTY_NAMES, LinearForm


def get_measured_properties(request: PolyformCountRequest) -> list[str]:
    """Return the properties that follow neither from a shape's symmetry nor from its box."""
    return sorted(request.properties.difference(SYMMETRY_PROPERTY_NAMES, ["box"]))


def get_unmeasurable_reason(request: PolyformCountRequest) -> str | None:
    """Return why the states cannot track the properties of `request`, or None if they can."""
    lattice, accumulator_count = request.lattice, 0
    for name in get_measured_properties(request):
        sums = PROPERTY_REGISTRY[name].linear_form
        if sums is None and not PROPERTY_REGISTRY[name].is_degree_bound:
            return f"it does not enumerate shapes, so it cannot know {name}"
        if sums and sums.holes and not compute_faces(lattice.pattern):
            return f"it computes {name} only on a two-dimensional lattice whose bonds do not cross"
        if (
            sums
            and request.shape_filter.max_feasible_size * sum(map(abs, sums)) * lattice.native.degree
            >= FIELD_BIAS
        ):
            return f"{name} could overflow its 16-bit accumulator at this size"
        accumulator_count += 1 if sums else 0
    # In 3D, the borders take a field.
    max_count = MAX_FIELDS if lattice.dimension == 2 else MAX_FIELDS - 1
    if accumulator_count > max_count:
        return f"it can track at most {max_count} properties, got {accumulator_count}"
    return None


def substitute_values(
    request: PolyformCountRequest, coefficients: Coefficients, values: Mapping[str, Any]
) -> Coefficients:
    """Return `coefficients` with `values` substituted for the properties in `request.by`."""
    if values.keys().isdisjoint(request.by):
        return coefficients
    result: Coefficients = {}
    for (kind, old_values), coefficient in coefficients.items():
        pairs = zip(request.by, old_values, strict=True)
        result[kind, tuple(values.get(name, old) for name, old in pairs)] = coefficient
    return result


@dataclass(frozen=True)
class TermBuilder:
    """Builds the terms of a domain from the coefficients of its shapes in each bucket."""

    request: PolyformCountRequest
    config: RunConfig

    def build_terms(
        self,
        domain: TransferDomain,
        by_bucket: Mapping[int, Coefficients],
        tracks_size: bool = True,
    ) -> Iterator[Term]:
        lattice, accumulators = self.request.lattice, self.build_accumulators(tracks_size)
        max_size = self.request.shape_filter.max_feasible_size if tracks_size else NO_SIZE
        for limit, signs in self._iter_degree_limits():
            task = PolyformTransferMatrixTask(
                lattice, max_size, domain, self.config.memory, accumulators, limit
            )
            signed = {
                bucket: add_coefficients(
                    *(
                        scale_coefficients(
                            self._substitute_coefficients(coefficients, values), sign
                        )
                        for values, sign in signs
                    )
                )
                for bucket, coefficients in by_bucket.items()
            }
            if any(signed.values()):
                yield Term(task, partial(self._compute_coefficients, accumulators, signed))

    def _substitute_coefficients(
        self, coefficients: Coefficients, values: Mapping[str, int]
    ) -> Coefficients:
        return substitute_values(self.request, coefficients, values)

    def _compute_coefficients(
        self, accumulators: tuple[Accumulator, ...], by_bucket: Mapping[int, Coefficients], key: Key
    ) -> Coefficients:
        size, bucket, *encoded_values = key
        values = {}
        for accumulator, encoded in zip(accumulators, encoded_values, strict=True):
            values[accumulator.name] = accumulator.decode(encoded, size)
            if not self.request.shape_filter.allows(accumulator.name, values[accumulator.name]):
                return {}
        return self._substitute_coefficients(by_bucket.get(bucket, {}), values)

    def build_accumulators(self, tracks_size: bool) -> tuple[Accumulator, ...]:
        accumulators = []
        for name in get_measured_properties(self.request):
            if sums := PROPERTY_REGISTRY[name].linear_form:
                maximum = self.request.shape_filter.get_upper_bound(name)
                # A limit needs the true value, which a drift would hide.
                uses_drift = tracks_size and maximum is None
                drift = self._estimate_drift(sums) if uses_drift else 0
                accumulators.append(Accumulator(name, sums, drift, maximum))
        return tuple(sorted(accumulators, key=lambda accumulator: accumulator.maximum is None))

    def _estimate_drift(self, sums: LinearForm) -> int:
        """Estimate what a cell with one filled neighbor adds, which is typical of wide shapes."""
        degree = round(self.request.lattice.mean_degree)
        new_neighbors = (degree - 1) // 2  # the others are already adjacent to the shape
        return sums.cells + sums.degrees * degree + sums.bonds + sums.site_perimeter * new_neighbors

    def _iter_degree_limits(self) -> Iterator[tuple[int | None, list[tuple[dict[str, int], int]]]]:
        """Yield each degree limit, with the values that its shapes count for and their signs.

        The shapes of maximum degree d are those within the limit d minus those within d - 1.
        """
        names = [
            name
            for name in get_measured_properties(self.request)
            if PROPERTY_REGISTRY[name].is_degree_bound
        ]
        if not names:
            yield None, [({}, 1)]
            return
        max_degree = self.request.lattice.native.degree
        for limit in range(max_degree + 1):
            signs = [
                (dict.fromkeys(names, degree), sign)
                for degree, sign in ((limit, 1), (limit + 1, -1))
                if degree <= max_degree
                and all(self.request.shape_filter.allows(n, degree) for n in names)
            ]
            yield (limit if limit < max_degree else None), signs
