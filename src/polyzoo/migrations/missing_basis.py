"""Opens the checkpoints of release 2979c55, whose jobs have no `basis` for a lattice file.

The basis determines the names of the lattice's symmetries, so such a checkpoint may belong to a
rotated copy of the requested lattice. To detect that, the small sizes are recounted and compared.
"""

from collections.abc import Callable, Sequence
from typing import Any

from polyzoo.counting.count_state import CountState
from polyzoo.counting.engines import CountRequest, Engine, RunConfig, select_fastest_engine
from polyzoo.counting.tables import Counts
from polyzoo.counting.terms import evaluate_terms, merge_terms
from polyzoo.errors import InputError
from polyzoo.execution.parts import Part
from polyzoo.execution.runner import Runner


def copy_missing_basis(first_job: dict[str, Any], second_job: dict[str, Any]) -> None:
    """If only one job has a `basis`, copy it to the other, so that their parts can be merged."""
    if "basis" in second_job:
        first_job.setdefault("basis", second_job["basis"])
    elif "basis" in first_job:
        second_job["basis"] = first_job["basis"]


class BasisValidator:
    """Compares the counts of a checkpoint with a recount of the small sizes of `request`.

    An unfinished checkpoint has no counts yet, so its check is deferred until the run finishes.

    Attributes:
        unverified_job: The stored job while a check is deferred, and otherwise None. Saves must
            write it unchanged, since the basis is not yet confirmed.
    """

    def __init__(self, request: CountRequest, part: Part, engines: Sequence[Engine[Any]]) -> None:
        self._request, self._part, self._family_engines = request, part, engines
        self._deferred_request: CountRequest | None = None
        self.unverified_job: dict[str, Any] | None = None

    def migrate_job(
        self, stored_job: dict[str, Any], get_stored_counts: Callable[[], Counts | None]
    ) -> dict[str, Any]:
        """Return `stored_job` with its missing fields, or raise `InputError` if a recount differs.

        `get_stored_counts` returns the counts of the primary run, or None if it is unfinished.
        """

        def check_counts(small_request: CountRequest) -> bool:
            if not self._part.is_unpartitioned:
                return True  # a smaller request is partitioned differently
            if (counts := get_stored_counts()) is None:
                self._deferred_request, self.unverified_job = small_request, stored_job
                return True
            return self._is_equal_to_recount(counts, small_request)

        return self._request.migrate_identity(stored_job, check_counts)

    def run_deferred_check(self, counts: Counts) -> None:
        """Raise `InputError` if a check was deferred, and the final `counts` fail it."""
        if self._deferred_request is None:
            return
        if not self._is_equal_to_recount(counts, self._deferred_request):
            raise InputError(
                "this checkpoint was started by a different count, since a recount of its small"
                " sizes differs; start with a new file"
            )
        self._deferred_request = self.unverified_job = None

    def _is_equal_to_recount(self, counts: Counts, small_request: CountRequest) -> bool:
        small_schema = small_request.table_schema
        sizes = set(small_schema.row_sizes).intersection(self._request.table_schema.row_sizes)
        engine = select_fastest_engine(self._family_engines, small_request)
        terms = merge_terms(engine.build_terms(small_request, RunConfig()))
        state = CountState(term.task for term in terms)
        for unit, work_result in Runner(1).run_unordered(list(state.pending)):
            state.record_result(unit, work_result)
        expected = evaluate_terms(terms, state.sums, small_schema)
        keys = [key for key in counts | expected if key[1] in sizes]
        return all(counts.get(key) == expected.get(key) for key in keys)
