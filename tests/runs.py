"""Helpers that run and interrupt counts, run the command line, and inspect checkpoints."""

import resource
import signal
import subprocess
import sys
from abc import ABC, abstractmethod
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import override
from unittest import mock

import pytest
from click.testing import CliRunner
from published import TERMS

import polyzoo as pz
from polyzoo.cli.main import run_command_line
from polyzoo.counting.checkpoint import storage

STORED_DIRECTORY = Path(__file__).parent / "released" / "stored"
SYMMETRIC_COUNTS = [1, 1, 2, 4, 7, 15, 23, 52, 83, 184, 292, 657, 1047, 2359, 3767]


class CountJob(ABC):
    """A count of one kind, with its command line `arguments` and its expected result."""

    @abstractmethod
    def count_with_api(self, **options):
        """Return the list of counts, as the Python API computes it with `options`."""

    def stop_after(self, unit_count, checkpoint_path):
        with pytest.raises(UnitLimitError):
            executor = LimitedExecutor(unit_count)
            self.count_with_api(checkpoint=checkpoint_path, executor=executor, jobs=1)


@dataclass(frozen=True)
class PolyominoJob(CountJob):
    """A count of the free polyominoes."""

    engine: str
    size: int
    where: dict = field(default_factory=dict)
    by: str | None = None
    box: str | None = None  # with a box, the sizes are summed

    @property
    def arguments(self):
        options = [f"--where={name}={value}" for name, value in self.where.items()]
        if self.by:
            options += ["--by", self.by]
        if self.box:
            options += ["--box", self.box, "--total"]
        return ["count", "square", self.size, "--kind=free", f"--engine={self.engine}", *options]

    @override
    def count_with_api(self, **options):
        filters = {"where": self.where, "by": self.by, "box": self.box, "total": bool(self.box)}
        table = pz.count_table(
            "square", self.size, ["free"], engine=self.engine, **filters, **options
        )
        return [row[-1] for row in table.rows]

    @cached_property
    def expected_counts(self):
        """A000105, or the result of the engine `search`."""
        if self.by or self.box:
            return replace(self, engine="search").count_with_api()
        return SYMMETRIC_COUNTS[: self.size] if self.where else TERMS["A000105"][: self.size]


@dataclass(frozen=True)
class PackingJob(CountJob):
    """A count of the free domino tilings of a rectangle."""

    engine: str
    region: str

    @property
    def arguments(self):
        options = ["--copies=any", "--kind=free", f"--engine={self.engine}"]
        return ["packings", "count", self.region, "##", *options]

    @override
    def count_with_api(self, **options):
        return [pz.Packings(self.region, "##", copies="any").count(engine=self.engine, **options)]

    @cached_property
    def expected_counts(self):
        """The result of the other engine."""
        other_engine = "search" if self.engine == "sweep" else "sweep"
        return replace(self, engine=other_engine).count_with_api()


# stored/NAME.ckpt is an interrupted run of each job, with both finished and unfinished tasks.
STORED_JOBS = {
    "search": PolyominoJob("search", 14),
    "growth": PolyominoJob("growth", 14),
    "symmetric": PolyominoJob("symmetric", 15, {"order": "2..", "holes": 0}),
    "sweep": PolyominoJob("sweep", 14),
}
JOBS = STORED_JOBS | {
    "sweep in a box": PolyominoJob("sweep", 20, box="4x5"),
    "sweep by holes": PolyominoJob("sweep", 12, by="holes"),
    "packing search": PackingJob("search", "6x6"),
    "packing sweep": PackingJob("sweep", "6x6"),
}


class UnitLimitError(Exception):
    """A `LimitedExecutor` has run all the units that it allows."""


@dataclass
class LimitedExecutor(Executor):
    """Runs one unit of each time slice synchronously, and fails after `unit_budget` units."""

    unit_budget: float = float("inf")
    work: int = 0  # of all units that ran
    tasks: set = field(default_factory=set)  # the names of their tasks

    @override
    def submit(self, run_slice, units, _):
        future = Future()
        if self.unit_budget <= 0:
            future.set_exception(UnitLimitError())
            return future
        future.set_result(work_results := run_slice(units, 0))
        self.unit_budget -= 1
        self.work += work_results[0].work
        self.tasks.add(units[0].task.name)
        return future


def load_checkpoint(path):
    with path.open("rb") as stream:
        return storage.read_checkpoint(stream)


def save_checkpoint(data, path):
    with path.open("wb") as stream:
        storage.write_checkpoint(data, stream)


def sum_work_of_all_runs(path):
    runs = load_checkpoint(Path(path))["routes"]
    return sum(task["work"] for run in runs for task in run["tasks"].values())


@contextmanager
def edit_checkpoint(path):
    """Yield the data of a checkpoint, and write it back with a valid checksum."""
    data = load_checkpoint(path)
    yield data
    save_checkpoint(data, path)


def load_stored_tasks(path):
    """Return the tasks of the primary run."""
    return load_checkpoint(path)["routes"][0]["tasks"]


def sum_stored_work(path):
    """Return the work of the primary run."""
    return sum(task["work"] for task in load_stored_tasks(path).values())


def parse_last_column(table):
    """Return the counts of the last kind in the output of a command."""
    return [int(line.split()[-1]) for line in table.splitlines()[1:]]


def invoke_cli(*arguments, status=0):
    """Run a command in this process, which is much faster than a subprocess; check its `status`."""
    with (
        mock.patch.object(sys, "argv", ["polyzoo", *map(str, arguments)]),
        CliRunner().isolation() as (stdout, stderr, _),
    ):
        actual_status, message = run_command_line()
        if message:
            print(f"polyzoo: error: {message}", file=sys.stderr)
        sys.stdout.flush()
        sys.stderr.flush()
        result = SimpleNamespace(
            stdout=stdout.getvalue().decode(), stderr=stderr.getvalue().decode()
        )
    assert actual_status == status, result.stderr
    return result


def _prepare_process():
    for signal_number in (signal.SIGINT, signal.SIGHUP):  # ignored in the background or by nohup
        signal.signal(signal_number, signal.SIG_DFL)
    # Many of these counts would take years, so bound them in case a test fails to stop one.
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


@contextmanager
def start_process(directory, arguments, preamble="", **options):
    """Yield a subprocess that runs the code `preamble` and then a command. Kill it on exit."""
    code = f"{preamble}\nfrom polyzoo.cli.main import main\nmain()"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    with subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)],
        cwd=directory,
        preexec_fn=_prepare_process,
        **options,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def run_process(directory, arguments, preamble="", **options):
    """Run `start_process` to completion, and return its exit status, stdout and stderr."""
    with start_process(directory, arguments, preamble, **options) as process:
        stdout, stderr = process.communicate(timeout=300)
    return process.returncode, stdout, stderr


# A preamble that prints a line as soon as a unit of a count has done some work.
PRINT_WHEN_RUNNING = """
from polyzoo.counting.count_state import CountState
record_result = CountState.record_result
def record_and_print(state, unit, work_result):
    record_result(state, unit, work_result)
    if work_result.work:
        CountState.record_result = record_result
        print("running", flush=True)
CountState.record_result = record_and_print
"""


# A preamble that shortens units, so that a small transfer matrix or packing has many.
SHORT_UNITS = """
from polyzoo.packings.engines import exact_cover, transfer_matrix
from polyzoo.polyforms.engines.transfer_matrix import tasks
import polyzoo.packings.engines.exact_cover.tasks, polyzoo.packings.engines.transfer_matrix.tasks
tasks.UNIT_WORK_BUDGET = transfer_matrix.tasks.UNIT_WORK_BUDGET = 50
exact_cover.tasks.UNIT_WORK_BUDGET = 10_000
"""
