"""Maintains the checkpoint of a running count: its job, and the progress of each run."""

import math
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from polyzoo.counting.checkpoint import schema
from polyzoo.counting.checkpoint.storage import CheckpointFile, report_corruption
from polyzoo.counting.count_state import CountState
from polyzoo.counting.engines import CountRequest, Engine, RunConfig
from polyzoo.counting.tables import Counts
from polyzoo.counting.terms import Term, evaluate_terms
from polyzoo.errors import InputError, add_error_context, format_value
from polyzoo.execution.parts import Part
from polyzoo.files import FilePath
from polyzoo.migrations.missing_basis import BasisValidator
from polyzoo.migrations.task_names import migrate_task_names

MIN_SAVE_INTERVAL = 10.0  # seconds
SAVE_TIME_RATIO = 0.2  # the upper bound on a save's duration divided by the interval after it
UNKNOWN_EXCHANGE = ""  # a placeholder until `set_exchange_name` is called
MAX_INTERRUPT_SAVE_BYTES = 1 << 26  # Ctrl-C skips the final save if the states are larger


class CheckpointSession:
    """Opens and locks a checkpoint, and writes to it only once it is known to match `request`.

    The stored runs are indexed by `is_verification`: 0 for the primary run, and 1 for the other.

    Args:
        path: The checkpoint file.
        request: The count.
        part: The part that this process computes.
        engines: The engines of the family.
        requested_engine: The name of the engine that the user specified, if any.
        uses_exchange: If true, `set_exchange_name` must be called before `track_state`.
    """

    def __init__(
        self,
        path: FilePath,
        request: CountRequest,
        part: Part,
        engines: Sequence[Engine[Any]],
        requested_engine: str | None,
        uses_exchange: bool,
    ) -> None:
        self._path, self._request, self._part = os.fspath(path), request, part
        self._job: dict[str, Any] = schema.serialize_job(request)
        self._job["part"] = [part.index + 1, part.count]
        if uses_exchange:
            self._job["exchange"] = UNKNOWN_EXCHANGE
        self._runs: list[dict[str, Any]] = []
        self._states: dict[bool, CountState] = {}
        self._next_save_time = math.inf
        self._family_engines = engines
        self._basis_validator = BasisValidator(request, part, engines)
        with add_error_context(self._path):
            self._file = CheckpointFile(path)
        try:
            with add_error_context(self._path), report_corruption():
                self._load_file(requested_engine)
        except BaseException:
            self.close()
            raise

    @property
    def engine_names(self) -> list[str]:
        """The engine of each run that has started."""
        return [run["engine"] for run in self._runs]

    @property
    def exchange_name(self) -> str | None:
        """The name of the exchange in which this part started, if any."""
        return self._job.get("exchange") or None

    def set_exchange_name(self, name: str) -> None:
        self._job["exchange"] = name

    def is_finished(self, verify: bool) -> bool:
        """Return whether the primary run is finished, and with `verify` the verification run."""
        return self.get_counts(False) is not None and not (verify and self.get_counts(True) is None)

    def get_counts(self, is_verification: bool) -> Counts | None:
        """Return the counts of a run, or None if it is unfinished."""
        if not self._has_run(is_verification):
            return None
        return schema.parse_counts(self._runs[is_verification], self._request.table_schema)

    def select_plan_version(self, is_verification: bool, engine: Engine[Any]) -> int:
        """Return the run's stored plan version if `engine` supports it, and else the latest."""
        latest = engine.get_plan_version(self._request)
        if not self._has_run(is_verification):
            return latest
        stored = self._runs[is_verification].get("units")
        return stored if type(stored) is int and 1 <= stored <= latest else latest

    @contextmanager
    def track_state(
        self, engine: Engine[Any], config: RunConfig, terms: list[Term], state: CountState
    ) -> Iterator[None]:
        """Restore a new `state` from the file, and include it in every later save.

        If the block raises, the state is saved as `_should_save_after` decides.
        """
        run = {"engine": engine.name, "units": config.plan_version, "counts": None}
        if self._has_run(config.is_verification):
            with add_error_context(self._path), report_corruption():
                tasks = [term.task for term in terms]
                state.restore(migrate_task_names(self._get_resumable_tasks(config), tasks))
                # Detect invalid sums before the file is overwritten.
                evaluate_terms(terms, state.sums, self._request.table_schema)
            self._runs[config.is_verification] = run
        else:
            self._runs.append(run)
        self._states[config.is_verification] = state
        self._next_save_time = time.monotonic() + (MIN_SAVE_INTERVAL if state.work else 0)
        self.save_if_due()
        try:
            yield
        except BaseException as error:
            state.commit_staged_update()
            if _should_save_after(error, state):
                self._save_file()
            raise

    def save_if_due(self) -> None:
        if (start_time := time.monotonic()) >= self._next_save_time:
            self._save_file()
            end_time = time.monotonic()
            interval = max(MIN_SAVE_INTERVAL, (end_time - start_time) / SAVE_TIME_RATIO)
            self._next_save_time = end_time + interval

    def finish_run(self, is_verification: bool, counts: Counts) -> None:
        with add_error_context(self._path):
            self._basis_validator.run_deferred_check(counts)
        self._runs[is_verification]["counts"] = schema.serialize_counts(counts)
        self._save_file()

    def close(self) -> None:
        self._file.close()

    def _has_run(self, is_verification: bool) -> bool:
        return len(self._runs) > (1 if is_verification else 0)

    def _load_file(self, requested_engine: str | None) -> None:
        if (data := self._file.load()) is None:
            return
        stored_job = data["job"]
        if "exchange" in self._job and "exchange" in stored_job:
            self.set_exchange_name(stored_job["exchange"])
        # The stored fields are compared first, since the counts can be parsed only if they match.
        schema.validate_same_job({name: self._job.get(name) for name in stored_job}, stored_job)
        self._runs = data["routes"][:2]
        migrated_job = self._basis_validator.migrate_job(stored_job, lambda: self.get_counts(False))
        schema.validate_same_job(self._job, migrated_job)
        stored_engine = self.engine_names[0]
        schema.validate_same_job(
            {"engine": requested_engine or stored_engine}, {"engine": stored_engine}
        )
        for run in self._runs:
            name = schema.parse_engine_name(run)
            if schema.parse_counts(run, self._request.table_schema) is None and not any(
                engine.name == name and not engine.get_unsupported_reason(self._request)
                for engine in self._family_engines
            ):
                raise InputError(f"this version cannot resume the engine {format_value(name)}")
        # A finished count is not saved again, but `merge` needs this field.
        if self._request.table_schema.tuple_keys and schema.TUPLE_KEYS_FIELD not in data:
            self._file.save(data | {schema.TUPLE_KEYS_FIELD: True})

    def _get_resumable_tasks(self, config: RunConfig) -> dict[str, Any]:
        """Return the stored tasks that are valid under `config.plan_version`.

        From a different plan only finished tasks are, and only in an unpartitioned count, since
        the plan determines which portion of a task belongs to a part.
        """
        run = self._runs[config.is_verification]
        if run["units"] == config.plan_version:
            return dict(run["tasks"])
        if not self._part.is_unpartitioned:
            return {}
        return {name: task for name, task in run["tasks"].items() if not task["pending"]}

    def _save_file(self) -> None:
        runs = [*self._runs]
        for is_verification, state in self._states.items():
            runs[is_verification] = {**runs[is_verification], "tasks": state.to_dict()}
        job = self._basis_validator.unverified_job or self._job
        data: dict[str, Any] = {"job": job, "routes": runs}
        if self._request.table_schema.tuple_keys:
            data[schema.TUPLE_KEYS_FIELD] = True
        self._file.save(data)


def _should_save_after(error: BaseException, state: CountState) -> bool:
    """Ctrl-C must exit promptly, but a batch scheduler allows time to save after SIGTERM."""
    if isinstance(error, OSError):
        return False
    is_ctrl_c = type(error) is KeyboardInterrupt  # the SIGTERM handler raises a subclass
    return not (is_ctrl_c and state.pending_bytes > MAX_INTERRUPT_SAVE_BYTES)
