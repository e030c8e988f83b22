"""The interfaces that a family implements to be counted, and the selection of an engine.

The selection depends only on the request, never on the machine, so that all parts of a count agree.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from polyzoo.errors import InputError, make_unknown_name_error
from polyzoo.execution.estimation import WorkEstimator
from polyzoo.execution.parts import SINGLE_PART, Part

if TYPE_CHECKING:
    from polyzoo.counting.tables import TableSchema
    from polyzoo.counting.terms import Term

# A different engine verifies a count if its estimate is below either of these bounds.
VERIFICATION_SECONDS = 2.0
VERIFICATION_COST_RATIO = 5.0  # relative to the primary engine
FALLBACK_WARNING_SECONDS = 30.0


class CountRequest(ABC):
    """Specifies what to count."""

    @property
    @abstractmethod
    def table_schema(self) -> TableSchema:
        """The rows and columns of the result."""

    @abstractmethod
    def get_identity(self) -> dict[str, Any]:
        """Return everything else that the counts depend on, as JSON data for checkpoints."""

    def iter_smaller_requests(self) -> Iterable[Self]:
        """Return requests of increasing size, to compute instead if this one runs out of memory."""
        return ()

    def migrate_identity(self, identity: dict[str, Any], recheck: Recheck) -> dict[str, Any]:
        """Return a checkpoint's `identity`, with the fields that an earlier release omitted."""
        return identity


# Recomputes a small request, and returns False if the checkpoint's counts differ at its sizes.
type Recheck = Callable[[CountRequest], bool]


@dataclass(frozen=True)
class RunConfig:
    """The parameters of one run, which determine how an engine builds its terms.

    Attributes:
        is_verification: Whether this run checks another, and so must share no task with it.
        part: The part of the count to compute.
        memory: The maximum number of bytes for one unit.
        plan_version: The version that a checkpoint was started with, or None for the latest.
    """

    is_verification: bool = False
    part: Part = SINGLE_PART
    memory: int = 1 << 60
    plan_version: int | None = None


class Engine[Request: CountRequest](ABC):
    """A counting algorithm."""

    name: str
    # If a fallback engine is selected and is slow, a warning explains why no other is applicable.
    is_fallback = False
    # The memory that one unit may need. If the budget has less per thread, fewer threads run.
    unit_bytes = 1

    def get_unsupported_reason(self, request: Request) -> str | None:
        """Return a clause that explains why this engine cannot compute `request`, or None."""
        return None

    @abstractmethod
    def estimate_seconds(self, request: Request) -> float:
        """Return the approximate running time on one core, including setup."""

    @abstractmethod
    def build_terms(self, request: Request, config: RunConfig) -> Iterable[Term]:
        """Return terms whose sum is the counts of `config.part`."""

    def create_estimator(self, request: Request, config: RunConfig) -> WorkEstimator:
        """Return an estimator for the progress bar. Short counts never call this."""
        return WorkEstimator()

    def get_plan_version(self, request: Request) -> int:
        """Return the version of the latest plan for `request`.

        Increment it when the meaning of a task's states changes, or the terms, or their assignment
        to parts. `build_terms` must still support every earlier `config.plan_version`.
        """
        return 1


def get_engine[Request: CountRequest](
    name: str, engines: Sequence[Engine[Request]], request: Request
) -> Engine[Request]:
    """Return the engine `name`, or raise `InputError` if it is unknown or lacks support."""
    engines_by_name = {engine.name: engine for engine in engines}
    if name not in engines_by_name:
        raise make_unknown_name_error("engine", name, engines_by_name)
    if reason := engines_by_name[name].get_unsupported_reason(request):
        raise InputError(f"the engine {name} cannot do this count: {reason}")
    return engines_by_name[name]


def select_fastest_engine[Request: CountRequest](
    engines: Sequence[Engine[Request]], request: Request
) -> Engine[Request]:
    """Return the supporting engine with the lowest estimate. At least one must support it."""
    sorted_engines = sorted(engines, key=lambda engine: engine.estimate_seconds(request))
    # The check for support can require trial runs, so slower engines are checked only if needed.
    return next(engine for engine in sorted_engines if not engine.get_unsupported_reason(request))


def explain_fallback[Request: CountRequest](
    engines: Sequence[Engine[Request]], request: Request, selected_engine: Engine[Request]
) -> str | None:
    """Return a warning if `selected_engine` is slow, and a faster one lacks support."""
    if (
        not selected_engine.is_fallback
        or selected_engine.estimate_seconds(request) < FALLBACK_WARNING_SECONDS
    ):
        return None
    fastest_engine = min(engines, key=lambda engine: engine.estimate_seconds(request))
    if fastest_engine is selected_engine:
        return None
    return (
        f"this count falls back to the {selected_engine.name}, which is slow. The engine"
        f" {fastest_engine.name} cannot do it: {fastest_engine.get_unsupported_reason(request)}"
    )


def select_verification_engine[Request: CountRequest](
    engines: Sequence[Engine[Request]], request: Request, primary_engine: Engine[Request]
) -> Engine[Request]:
    """Return a different engine if one is fast enough, and otherwise `primary_engine`."""
    time_budget = max(
        VERIFICATION_SECONDS, VERIFICATION_COST_RATIO * primary_engine.estimate_seconds(request)
    )
    candidates = [
        engine
        for engine in engines
        if engine is not primary_engine and engine.estimate_seconds(request) < time_budget
    ]
    if all(engine.get_unsupported_reason(request) for engine in candidates):
        return primary_engine
    return select_fastest_engine(candidates, request)
