"""Runs a count: a primary run, and optionally a verification run that must agree with it."""

from collections.abc import Sequence
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from polyzoo.counting import engines
from polyzoo.counting.count_state import CountState
from polyzoo.counting.engines import CountRequest, Engine, RunConfig
from polyzoo.counting.tables import Counts, CountTable, verify_counts
from polyzoo.counting.terms import evaluate_terms, merge_terms
from polyzoo.errors import InputError, MemoryLimitError, warn
from polyzoo.execution import memory
from polyzoo.execution.runner import Runner
from polyzoo.files import FilePath

if TYPE_CHECKING:
    from polyzoo.counting.checkpoint.session import CheckpointSession
    from polyzoo.counting.exchange.rounds import Exchange


@dataclass(frozen=True)
class CountDriver:
    """Computes `request` with one of `engines`. The other fields are options of `Family.count`."""

    request: CountRequest
    engines: Sequence[Engine[Any]]
    runner: Runner
    engine: str | None = None  # None selects the fastest
    memory: int | str | None = None
    verify: bool = False
    checkpoint: FilePath | None = None
    exchange: FilePath | None = None

    def compute_table(self) -> CountTable:
        """Run the count.

        Raises:
            MemoryLimitError: Its `finished` is the table of the sizes that fit, if any do.
        """
        budget = memory.parse_memory_budget(self.memory)
        if self.verify and self.checkpoint is None and not self.runner.part.is_unpartitioned:
            raise InputError(
                "--verify with --part requires --checkpoint, since `polyzoo merge` verifies parts"
            )
        if self.exchange is not None:
            from polyzoo.counting.exchange.rounds import validate_exchange_options

            validate_exchange_options(self.exchange, self.runner.part)
        if self.engine is not None:
            engines.get_engine(self.engine, self.engines, self.request)
        try:
            return self._open_files_and_count(budget)
        except MemoryLimitError:
            is_allocation_failure = False
        except MemoryError:
            is_allocation_failure = True
        # Outside the handlers the traceback is released, and with it the failed units' memory.
        raise self._build_memory_error(budget, is_allocation_failure)

    def compute_counts(self, kind: str) -> Any:
        """Return `compute_table().of_kind(kind)`, and convert `MemoryLimitError.finished` too."""
        try:
            return self.compute_table().of_kind(kind)
        except MemoryLimitError as error:
            error.finished = error.finished.of_kind(kind) if error.size else {}
            raise

    def _open_files_and_count(self, budget: int) -> CountTable:
        request, part = self.request, self.runner.part
        session = exchange = None
        with ExitStack() as cleanup:
            if self.checkpoint is not None:
                from polyzoo.counting.checkpoint.session import CheckpointSession

                uses_exchange = self.exchange is not None
                session = CheckpointSession(
                    self.checkpoint, request, part, self.engines, self.engine, uses_exchange
                )
                cleanup.callback(session.close)
            if self.exchange is not None and not (session and session.is_finished(self.verify)):
                from polyzoo.counting.exchange.rounds import Exchange

                expected_name = session.exchange_name if session else None
                exchange = Exchange(self.exchange, request, part, expected_name)
                cleanup.callback(exchange.close)
                if session:
                    session.set_exchange_name(exchange.name)
            return self._execute_runs(budget, session, exchange)

    def _execute_runs(
        self,
        budget: int,
        session: CheckpointSession | None = None,
        exchange: Exchange | None = None,
    ) -> CountTable:
        part = self.runner.part
        engine_names = self._select_engine_names(session.engine_names if session else [])
        run_counts = []
        for is_verification, name in zip((False, True), engine_names, strict=False):
            counts = session.get_counts(is_verification) if session else None
            if counts is None:
                engine = engines.get_engine(name, self.engines, self.request)
                version = session.select_plan_version(is_verification, engine) if session else None
                thread_count = min(self.runner.jobs_per_machine, budget // engine.unit_bytes) or 1
                config = RunConfig(is_verification, part, max(1, budget // thread_count), version)
                counts = self._execute_run(engine, config, thread_count, session, exchange)
            run_counts.append(counts)
        counts = verify_counts(run_counts) if part.is_unpartitioned else run_counts[0]
        return self.request.table_schema.build_table(counts, engine_names, part)

    def _select_engine_names(self, stored_names: list[str]) -> list[str]:
        """Return the engine of each run. A run in the checkpoint keeps its stored engine."""
        primary_name = stored_names[0] if stored_names else self.engine or self._select_fastest()
        if not self.verify:
            return [primary_name]
        if len(stored_names) > 1:
            return stored_names
        primary_engine = engines.get_engine(primary_name, self.engines, self.request)
        verifier = engines.select_verification_engine(self.engines, self.request, primary_engine)
        return [primary_name, verifier.name]

    def _select_fastest(self) -> str:
        engine = engines.select_fastest_engine(self.engines, self.request)
        if self.runner.progress and (
            message := engines.explain_fallback(self.engines, self.request, engine)
        ):
            warn(message)
        return engine.name

    def _execute_run(
        self,
        engine: Engine[Any],
        config: RunConfig,
        thread_count: int = 1,
        session: CheckpointSession | None = None,
        exchange: Exchange | None = None,
    ) -> Counts:
        """Count with `engine`. Each of a machine's `thread_count` threads has `config.memory`."""
        run_units = partial(
            self.runner.run_unordered,
            memory_limit=memory.compute_state_budget(config.memory, thread_count),
            thread_count=thread_count,
        )
        title = "verifying" if config.is_verification else "counting"
        create_estimator = partial(engine.create_estimator, self.request, config)
        with self.runner.monitor_progress(title, create_estimator) as counter:
            if exchange:
                terms = exchange.build_terms(engine, config)
            else:
                terms = merge_terms(engine.build_terms(self.request, config))
            state = CountState(term.task for term in terms)
            with session.track_state(engine, config, terms, state) if session else nullcontext():
                counter.add_resumed_work(state.work)
                if exchange:
                    # As in a resumed count, the first unit of a round may be long.
                    run_round = partial(run_units, skip_inline=True, repartition=False)
                    exchange.run_sharded_tasks(engine, config, state, run_round, counter)
                # An iterator, since a list would keep the states of resumed units in memory.
                completed_units = run_units(iter(state.pending), skip_inline=bool(state.work))
                with closing(completed_units):  # stops the threads even if a traceback is retained
                    for unit, work_result in completed_units:
                        state.record_result(unit, work_result)
                        if session:
                            session.save_if_due()
        counts = evaluate_terms(terms, state.sums, self.request.table_schema)
        if session:
            session.finish_run(config.is_verification, counts)
        return counts

    def _build_memory_error(self, budget: int, is_allocation_failure: bool) -> MemoryLimitError:
        """Recount the sizes that fit, since a transfer matrix finishes all sizes together."""
        finished_size, finished_table = 0, None
        if self.runner.part.is_unpartitioned:
            for request in self.request.iter_smaller_requests():
                try:
                    finished_table = replace(self, request=request)._execute_runs(budget)
                except MemoryLimitError, MemoryError:
                    break
                finished_size = request.table_schema.row_sizes[-1]
        sizes = self.request.table_schema.sizes
        subject = f"size {sizes[-1]}" if sizes else "this count"
        suffix = f", and sizes up to {finished_size} are finished" if finished_size else ""
        if is_allocation_failure:
            requirement, hint = memory.describe_allocation_failure()
        else:
            requirement, hint = memory.describe_budget_exceeded(budget)
        error = MemoryLimitError(f"{subject} needs {requirement}{suffix}; {hint}")
        error.size, error.finished = finished_size, finished_table
        return error
