"""Progress bars and estimates. Estimates are checked in steps, which are machine independent."""

import os
import pty
import re
import select
import subprocess
from typing import override
from unittest import mock

import pytest
from execution.sequential_task import SequentialTask
from runs import start_process

from polyzoo.counting.engines import RunConfig, get_engine
from polyzoo.execution import Runner, WorkResult, WorkUnit, create_initial_units
from polyzoo.execution.estimation import ProgressCounter, WorkEstimator
from polyzoo.execution.progress import ProgressMonitor
from polyzoo.polyforms.engines import estimation
from polyzoo.polyforms.engines.catalog import ENGINES
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.polyforms.shape_filter import ShapeFilter

# A preamble that starts the progress monitor sooner.
SHORT_DELAYS = """
from polyzoo.execution import progress
progress.START_DELAY = progress.HEADLESS_START_DELAY = 0.3
progress.REFRESH_INTERVAL = 0.01
"""


def start_command(arguments, stderr):
    options = {"stdout": subprocess.DEVNULL, "stderr": stderr, "text": False}
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    return start_process(
        None, [*arguments.split(), "--jobs=1"], SHORT_DELAYS, env=environment, **options
    )


@pytest.mark.parametrize(
    ("name", "size", "engine", "where", "factor"),
    [
        ("square", 15, "search", None, 1.3),
        ("hex", 13, "search", {"max-degree": 2}, 1.5),
        ("cube", 13, "growth", None, 2),
        ("triangle", 30, "sweep", None, 2),
    ],
)
def test_an_estimate_is_near_the_actual_work(name, size, engine, where, factor, monkeypatch):
    monkeypatch.setattr(estimation, "TRIAL_TIMEOUT", 1000)
    request = PolyformCountRequest(
        (ShapeFilter.from_arguments(name, range(1, size + 1), "free", None, where),)
    )
    estimator = get_engine(engine, ENGINES, request).create_estimator(request, RunConfig())
    for _ in range(5):
        estimator.take_sample(1000 if engine == "search" else 0)
    estimator.refine(0)
    estimated_work = sum(work for work, _ in estimator.estimate_costs(ProgressCounter()).values())
    units = create_initial_units(estimator.build_tasks(size))
    work = sum(work_result.work for _, work_result in Runner(1).run_unordered(units))
    assert work / factor < estimated_work < work * factor


@pytest.mark.parametrize(
    ("arguments", "hint_pattern"),
    [
        ("count square 90", "under a day is about [345][0-9]$"),
        ("count square --box 32x32 --total", "under a day is about [12][0-9] across$"),
        ("count square 80 --by holes", "under a day is about [2345][0-9]$"),
        ("packings count 20x20 ## --copies any --engine search", "years"),
        ("list square 60", "under a day is about [12][0-9]$"),
        ("colorings list board:9x9 --colors 3", "enough for about [0-9,]+ colorings$"),
    ],
)
def test_an_impractical_job_warns_and_continues(arguments, hint_pattern):
    with start_command(arguments, subprocess.PIPE) as process:
        assert select.select([process.stderr], [], [], 60)[0]
        warning = process.stderr.readline().decode()
        assert re.match("polyzoo: warning: this will take .* years", warning)
        assert re.search(hint_pattern, warning)
        assert process.poll() is None


@pytest.mark.parametrize(
    ("work", "has_consumer", "cores"), [(0, False, 4), (10**6, False, 1), (10**6, True, 0.01)]
)
def test_a_running_unit_does_not_count_as_idle_time(work, has_consumer, cores):
    """After 100 seconds with 4 workers, a single unit has completed, which took one second."""

    class ConstantEstimator(WorkEstimator):
        @override
        def estimate_costs(self, _):
            return {"sequential": (work + 10**6, 1.0)}

    counter = ProgressCounter()
    counter.has_consumer = has_consumer
    counter.add_result(WorkUnit(SequentialTask(1, 0)), WorkResult({}, work=work, seconds=1))
    with mock.patch("polyzoo.execution.progress.time") as clock:
        clock.monotonic.side_effect = [0, 100]
        _, remaining_seconds = ProgressMonitor(
            "counting", ConstantEstimator, 4, counter
        ).estimate_remaining_time(ConstantEstimator())
    assert remaining_seconds == pytest.approx(10**6 / cores)


def test_a_terminal_shows_the_time_left():
    master_descriptor, slave_descriptor = pty.openpty()
    captured = b""
    with start_command("count square 23 --engine search", slave_descriptor):
        os.close(slave_descriptor)
        while b" left" not in captured and len(captured) < 100_000:
            captured += os.read(master_descriptor, 1000)
    os.close(master_descriptor)
    assert re.search(rb"counting .*[0-9]%.* about [0-9,]+ [a-z]+ left", captured)


def test_a_pipe_shows_no_bar():
    with start_command("list square 60", subprocess.PIPE) as process:
        captured = b""
        while b"warning" not in captured and process.poll() is None:
            captured += process.stderr.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)  # long enough for a terminal to get its bar
        process.kill()
        captured += process.stderr.read()
    assert b"warning" in captured
    assert len(captured.splitlines()) == 1
    assert not re.search(rb"[%\r\x1b]", captured)
