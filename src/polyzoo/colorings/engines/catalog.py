"""The count request of a family of colorings, and the three engines that can answer it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, override

from polyzoo.colorings.engines.burnside import stabilizers
from polyzoo.colorings.engines.burnside.counting import (
    compute_mean,
    count_classes,
    count_group_pairs,
    iter_burnside_terms,
)
from polyzoo.colorings.engines.orderly.enumeration import ColoringBatch
from polyzoo.colorings.engines.orderly.tasks import create_enumeration_task
from polyzoo.colorings.engines.transfer_matrix import compute_transfer_matrix_terms
from polyzoo.colorings.spec import ColoringSpec
from polyzoo.counting.engines import CountRequest, Engine, RunConfig, select_verification_engine
from polyzoo.counting.tables import NO_SIZE, TableSchema
from polyzoo.counting.terms import Term, make_constant_coefficients
from polyzoo.errors import InputError

KIND = "free"  # the group already defines the equivalence

ADD_COUNT = make_constant_coefficients({(KIND, ()): Fraction(1)})
SUBTRACT_COUNT = make_constant_coefficients({(KIND, ()): Fraction(-1)})

SUBGROUP_SECONDS = 0.5  # to find the subgroups, or to reach the limit of that search
TRANSFER_MATRIX_SECONDS = 0.1
SECONDS_PER_CLASS = 1e-6  # of a constrained enumeration
CLASS_COUNT_CAP = 10**30  # estimates treat all larger counts as equal


@dataclass(frozen=True)
class ColoringCountRequest(CountRequest):
    spec: ColoringSpec

    @property
    @override
    def table_schema(self) -> TableSchema:
        return TableSchema((KIND,))

    @override
    def get_identity(self) -> dict[str, Any]:
        return self.spec.build_identity()


@dataclass(frozen=True)
class BurnsideTask:
    """Computes the count by Burnside's lemma, in one work unit."""

    spec: ColoringSpec
    name: str = "formula"

    def run_unit(self, state: None) -> tuple[dict[tuple[int], int], list[None], int]:
        if self.spec.allowed_orders is None:
            class_count = count_classes(self.spec)
        else:
            counts_by_order = stabilizers.count_classes_by_order(self.spec)
            class_count = sum(counts_by_order[order] for order in self.spec.allowed_orders)
        return {(NO_SIZE,): class_count}, [], 0

    def is_valid_state(self, state: Any) -> bool:
        return False


class BurnsideEngine(Engine[ColoringCountRequest]):
    """Burnside's lemma (Polya's theorem). It is one task, so the first part does all the work."""

    name = "formula"

    @override
    def get_unsupported_reason(self, request: ColoringCountRequest) -> str | None:
        spec = request.spec
        if spec.constraints:
            return "it does not support constraints on neighbors"
        if spec.allowed_orders is not None and not stabilizers.can_count_by_order(spec):
            return "it supports --where only for small groups, without interchangeable colors"
        return None

    @override
    def estimate_seconds(self, request: ColoringCountRequest) -> float:
        return 0 if request.spec.allowed_orders is None else SUBGROUP_SECONDS

    @override
    def build_terms(self, request: ColoringCountRequest, config: RunConfig) -> Iterator[Term]:
        _validate_run_config(self, request, config)
        for task in config.part.select_round_robin([BurnsideTask(request.spec)]):
            yield Term(task, ADD_COUNT)


@dataclass(frozen=True)
class ColoringTransferMatrixTask(BurnsideTask):
    name: str = "sweep"

    @override
    def run_unit(self, state: None) -> tuple[dict[tuple[int], int], list[None], int]:
        terms = compute_transfer_matrix_terms(self.spec)
        assert terms is not None
        return {(NO_SIZE,): compute_mean(terms, self.spec)}, [], 0


class ColoringTransferMatrixEngine(Engine[ColoringCountRequest]):
    """Burnside's lemma, with a transfer matrix for each term. A trial run tests feasibility."""

    name = "sweep"

    @override
    def get_unsupported_reason(self, request: ColoringCountRequest) -> str | None:
        spec = request.spec
        if not spec.constraints or spec.allowed_orders is not None:
            return "it supports only --avoid without --where"
        return (
            "it would have too many states" if compute_transfer_matrix_terms(spec) is None else None
        )

    @override
    def estimate_seconds(self, request: ColoringCountRequest) -> float:
        return TRANSFER_MATRIX_SECONDS if request.spec.constraints else math.inf

    @override
    def build_terms(self, request: ColoringCountRequest, config: RunConfig) -> Iterator[Term]:
        _validate_run_config(self, request, config)
        for task in config.part.select_round_robin([ColoringTransferMatrixTask(request.spec)]):
            yield Term(task, ADD_COUNT)


class OrderlyGenerationEngine(Engine[ColoringCountRequest]):
    """Counts by orderly generation.

    If asymmetric colorings are allowed and there is no adjacency constraint, it enumerates the
    excluded colorings, which are far fewer, and subtracts them from Burnside's count.
    """

    name = "listing"

    @override
    def estimate_seconds(self, request: ColoringCountRequest) -> float:
        spec = request.spec
        weights = (term.weight for term in iter_burnside_terms(spec))
        if spec.interchangeable:
            total = sum(weights) if spec.has_filters else CLASS_COUNT_CAP * count_group_pairs(spec)
        elif spec.allowed_orders is None:
            total = next(weights)  # the term of the identity, which dominates the sum
        else:
            total = sum(list(weights)[1:])
        return SECONDS_PER_CLASS * (1 + min(total // count_group_pairs(spec), CLASS_COUNT_CAP))

    @override
    def build_terms(self, request: ColoringCountRequest, config: RunConfig) -> Iterator[Term]:
        spec = request.spec
        _validate_run_config(self, request, config)
        if spec.constraints or spec.allowed_orders is None or 1 not in spec.allowed_orders:
            yield Term(create_enumeration_task(spec, _count_rows, config.part), ADD_COUNT)
            return
        for task in config.part.select_round_robin(
            [BurnsideTask(replace(spec, allowed_orders=None))]
        ):
            yield Term(task, ADD_COUNT)
        excluded_orders = frozenset(range(1, spec.group.order + 1)) - spec.allowed_orders
        yield Term(
            create_enumeration_task(
                replace(spec, allowed_orders=excluded_orders), _count_rows, config.part
            ),
            SUBTRACT_COUNT,
        )


def _validate_run_config(
    engine: Engine[ColoringCountRequest], request: ColoringCountRequest, config: RunConfig
) -> None:
    """Reject an engine's verification of its own count, since each has only one plan."""
    if config.is_verification and select_verification_engine(ENGINES, request, engine) is engine:
        raise InputError(
            f"--verify needs a second engine besides {engine.name}, but none is fast enough"
            " for this count"
        )


def _count_rows(batch: ColoringBatch) -> dict[tuple[int], int]:
    return {(NO_SIZE,): batch.size}


ENGINES: list[Engine[ColoringCountRequest]] = [
    BurnsideEngine(),
    ColoringTransferMatrixEngine(),
    OrderlyGenerationEngine(),
]
