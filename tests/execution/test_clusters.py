"""Jobs on a real Dask scheduler with worker processes, all on loopback, and on a process pool."""

import gc
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import override
from unittest import mock

import numpy as np
import pytest
from distributed import Client
from execution.sequential_task import SequentialTask
from published import TERMS
from runs import (
    JOBS,
    PRINT_WHEN_RUNNING,
    PolyominoJob,
    invoke_cli,
    parse_last_column,
    run_process,
    start_process,
    sum_stored_work,
)

import polyzoo as pz
from polyzoo.execution import Runner, cluster, create_initial_units, scheduling
from polyzoo.execution.cluster import dask_cluster

# Dask serves its health checks even without a dashboard, by default on every interface.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class LoopbackCluster(ExitStack):
    """A scheduler, and the workers that are added. On exit they are all killed."""

    def __init__(self, directory, **environment):
        super().__init__()
        self.environment = environment  # of the scheduler
        self.directory = directory
        self.scheduler_file = directory / "scheduler.json"

    @override
    def __enter__(self):
        self.scheduler = self._start_process(
            "scheduler", "--port", "0", "--scheduler-file", self.scheduler_file, **self.environment
        )
        with ExitStack() as cleanup:
            cleanup.push(self)
            self._wait_for_log(self.scheduler, "Scheduler at")
            self.address = json.loads(self.scheduler_file.read_text())["address"]
            cleanup.pop_all()
        return self

    def add_workers(self, worker_count, **environment):
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self.directory]
        workers = [
            self._start_process("worker", self.address, *options, **environment)
            for _ in range(worker_count)
        ]
        for worker in workers:
            self._wait_for_log(worker, "Registered to")
        return workers

    def _start_process(self, *arguments, **environment):
        log = self.directory / f"{os.urandom(4).hex()}.log"
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        process = subprocess.Popen(
            command, stderr=self.enter_context(log.open("w")), env=os.environ | environment
        )
        self.callback(process.wait)
        self.callback(process.kill)
        process.log = log
        return process

    def _wait_for_log(self, process, expected_text):
        deadline = time.monotonic() + 120
        while not (
            expected_text in process.log.read_text()
            and self.scheduler_file.exists()
            and self.scheduler_file.read_text()
        ):
            assert process.poll() is None and time.monotonic() < deadline, process.log.read_text()
            time.sleep(0.05)


@dataclass
class CountingExecutor(Executor):
    """Counts the calls, and invokes `on_third_call` after the third is submitted."""

    executor: Executor
    on_third_call: object = None
    call_count: int = 0

    @override
    def submit(self, *arguments):
        future = self.executor.submit(*arguments)
        self.call_count += 1
        if self.on_third_call and self.call_count == 3:
            self.on_third_call()
        return future


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    """A cluster with two workers, which tests must not modify."""
    with LoopbackCluster(tmp_path_factory.mktemp("dask")) as test_cluster:
        path = filter(None, [str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH")])
        test_cluster.add_workers(2, PYTHONPATH=os.pathsep.join(path))  # for `sequential_task`
        yield test_cluster


@pytest.fixture(scope="module", params=["dask", "processes"])
def remote_options(request):
    if request.param == "dask":
        with dask_cluster(request.getfixturevalue("shared_cluster").address) as (executor, jobs):
            assert jobs == 2
            yield {"executor": executor, "jobs": jobs}
    else:
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            yield {"executor": pool, "jobs": 2}


@pytest.fixture
def single_unit_slices(monkeypatch):
    monkeypatch.setattr(scheduling, "MAX_SLICE_SECONDS", 0)


@pytest.mark.parametrize(("engine", "size"), [("search", 11), ("growth", 14), ("sweep", 16)])
def test_counts(engine, size, remote_options):
    counts = pz.counts("square", size, engine=engine, **remote_options)
    assert list(counts.values()) == TERMS["A000105"][:size]


def test_the_executor_of_a_dask_client(shared_cluster):
    with Client(shared_cluster.address, set_as_default=False) as client:
        assert Runner(executor=client.get_executor()).jobs == 2
        assert pz.Polyforms("cube", 10).count(executor=client.get_executor()) == TERMS["A038119"][9]


@pytest.mark.parametrize(
    "name", ["sweep in a box", "sweep by holes", "packing search", "packing sweep"]
)
def test_other_counts(name, remote_options):
    assert JOBS[name].count_with_api(**remote_options) == JOBS[name].expected_counts


def test_a_listing_keeps_its_order(remote_options):
    family = pz.Polyforms("square", 12)
    actual, expected = (
        np.concatenate(list(family.batches(**options))) for options in (remote_options, {})
    )
    assert len(actual) == TERMS["A000105"][11]
    assert np.array_equal(actual, expected)


def test_colorings_keep_their_order(remote_options):
    family = pz.Colorings("icosahedron:faces", content=[12, 4, 4])
    actual, expected = (list(family.batches(**options)) for options in (remote_options, {}))
    assert len(actual) > 1
    assert sum(len(rows) for rows, _ in actual) == family.count()
    assert np.array_equal(
        *(np.concatenate([rows for rows, _ in batches]) for batches in (actual, expected))
    )


def test_an_error_on_a_worker_keeps_its_type(remote_options):
    with pytest.raises(pz.MemoryLimitError, match="sizes up to"):
        pz.counts("square", 20, kind="fixed", engine="sweep", memory="64K", **remote_options)


def test_a_large_state_is_sent_without_a_warning(shared_cluster, single_unit_slices, recwarn):
    with dask_cluster(shared_cluster.address) as (executor, jobs):
        units = create_initial_units([SequentialTask(2, 11_000_000)])
        assert len([*Runner(jobs, executor).run_unordered(units)]) == 2
    assert not [warning for warning in recwarn if warning.category is UserWarning]


@pytest.mark.parametrize(("seconds", "max_calls"), [(0, 600), (1000, 30)])
def test_a_time_slice_sums_many_units(seconds, max_calls, monkeypatch):
    for limit in ("MIN_SLICE_SECONDS", "MAX_SLICE_SECONDS"):
        monkeypatch.setattr(scheduling, limit, seconds)
    with ThreadPoolExecutor(2) as pool:
        counting_executor = CountingExecutor(pool)
        units = create_initial_units([SequentialTask(3, 0)] * 200)
        work_results = [
            work_result for _, work_result in Runner(2, counting_executor).run_unordered(units)
        ]
    assert sum(work_result.result[1,] for work_result in work_results) == 600
    assert sum(work_result.work for work_result in work_results) == 600
    assert counting_executor.call_count <= max_calls


@pytest.mark.memory
def test_the_driver_does_not_retain_finished_units(shared_cluster, single_unit_slices):
    """Over 60 units: less than one object per unit, and less than half of a state per unit."""
    usage = {}
    with dask_cluster(shared_cluster.address) as (executor, jobs), ExitStack() as tracing:
        tracemalloc.start()
        tracing.callback(tracemalloc.stop)
        # The units are sequential, so none is running during a measurement.
        units = create_initial_units([SequentialTask(81, 100_000)])
        for index, _ in enumerate(Runner(jobs, executor).run_unordered(units), 1):
            if index in (20, 80):
                gc.collect()
                usage[index] = np.array([len(gc.get_objects()), tracemalloc.get_traced_memory()[0]])
    objects, size = (usage[80] - usage[20]) / 60
    assert objects < 1
    assert size < 50_000


def test_losing_a_worker_and_then_the_scheduler(tmp_path, single_unit_slices):
    with LoopbackCluster(tmp_path) as test_cluster:
        killed_worker, _ = test_cluster.add_workers(2)
        with dask_cluster(test_cluster.address) as (executor, jobs):
            counting_executor = CountingExecutor(executor, killed_worker.kill)
            count = pz.Polyforms("square", 14).count(
                engine="search", executor=counting_executor, jobs=jobs
            )
        assert count == TERMS["A000105"][13]
        assert counting_executor.call_count > 6
        assert "Remove worker" in test_cluster.scheduler.log.read_text()

        raises_lost_scheduler = pytest.raises(pz.PolyzooError, match="lost the Dask scheduler")
        with raises_lost_scheduler, dask_cluster(test_cluster.address) as (executor, jobs):
            counting_executor = CountingExecutor(executor, test_cluster.scheduler.kill)
            pz.counts("square", 30, engine="search", executor=counting_executor, jobs=jobs)


def test_the_command_survives_the_loss_of_a_busy_worker(tmp_path):
    """The command waits after its first unit, until one worker is suspended."""
    job = PolyominoJob("search", 14)
    preamble = PRINT_WHEN_RUNNING.replace("flush=True)", "flush=True); input()")
    preamble += "from polyzoo.execution import scheduling; scheduling.MAX_SLICE_SECONDS = 0"
    with (
        LoopbackCluster(tmp_path) as test_cluster,
        Client(test_cluster.address, set_as_default=False) as client,
    ):
        (killed_worker,) = test_cluster.add_workers(1)
        (worker_address,) = client.nthreads()
        test_cluster.add_workers(1)
        arguments = [*job.arguments, "--scheduler", test_cluster.address, "--checkpoint=count.ckpt"]
        with start_process(tmp_path, arguments, preamble, stdin=subprocess.PIPE) as command:
            assert command.stdout.readline() == "running\n"
            killed_worker.send_signal(signal.SIGSTOP)
            print(file=command.stdin, flush=True)
            while not (client.processing()[worker_address] or client.has_what()[worker_address]):
                assert command.poll() is None
                time.sleep(0.05)
            killed_worker.kill()
            stdout, stderr = command.communicate(timeout=60)
    assert (command.returncode, parse_last_column(stdout)) == (0, job.expected_counts)
    assert len(stderr.splitlines()) == 1
    assert sum_stored_work(tmp_path / "count.ckpt")


@pytest.mark.parametrize("job", ["list square 11", "colorings list d12 --colors 3 --part 2/3"])
def test_the_commands_list_the_same_on_a_cluster(job, shared_cluster):
    actual = invoke_cli(*job.split(), "--scheduler", shared_cluster.address)
    expected = invoke_cli(*job.split())
    assert (actual.stdout, actual.stderr) == (expected.stdout, expected.stderr)


def test_ctrl_c_ends_the_command_and_frees_the_cluster(shared_cluster, tmp_path):
    job = PolyominoJob("search", 30)
    arguments = [*job.arguments, "--scheduler", shared_cluster.address, "--quiet"]
    with start_process(tmp_path, arguments, PRINT_WHEN_RUNNING) as command:
        assert command.stdout.readline() == "running\n"
        command.send_signal(signal.SIGINT)
        _, stderr = command.communicate(timeout=60)
    assert (command.returncode, stderr.strip()) == (130, "")
    with Client(shared_cluster.address, set_as_default=False) as client:
        deadline = time.monotonic() + 120
        while any(client.processing().values()) or any(client.has_what().values()):
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_workers_that_are_missing_late_or_of_another_version(tmp_path, monkeypatch):
    other_package = shutil.copytree(Path(pz.__file__).parent, tmp_path / "other" / "polyzoo")
    with (other_package / "errors.py").open("a") as file:
        file.write("# A later version.\n")
    raises_version_error = pytest.raises(
        pz.PolyzooError, match=r"127\.0\.0\.1:\d+ does not have this version"
    )
    with LoopbackCluster(tmp_path) as test_cluster:
        monkeypatch.setattr(cluster, "FIRST_WORKER_TIMEOUT", 0.2)
        with (
            pytest.raises(pz.PolyzooError, match="has no workers"),
            dask_cluster(test_cluster.address),
        ):
            pass
        monkeypatch.undo()
        monkeypatch.setattr(cluster, "SCHEDULER_TIMEOUT", 1)
        monkeypatch.setattr(cluster, "NEXT_WORKER_TIMEOUT", 0)
        late_workers = []  # it joins after SCHEDULER_TIMEOUT
        timer = threading.Timer(1.1, lambda: late_workers.extend(test_cluster.add_workers(1)))
        timer.start()
        test_cluster.callback(timer.join)
        with dask_cluster(test_cluster.address) as (executor, jobs):
            timer.join()
            assert jobs == 1
            test_cluster.add_workers(1, PYTHONPATH=str(other_package.parent))
            late_workers[0].kill()
            with raises_version_error:
                pz.counts("square", 5, executor=executor, jobs=jobs)
        with raises_version_error, dask_cluster(test_cluster.address):
            pass


@pytest.mark.parametrize(("arrivals", "expected"), [([0, 1, 3, 4, 4], 4), ([2, 5], 2)])
def test_workers_that_start_together_are_all_counted(arrivals, expected, monkeypatch):
    """`arrivals` is the number of workers at each poll. A running cluster causes no wait."""
    monkeypatch.setattr(cluster, "NEXT_WORKER_TIMEOUT", 0)
    client = mock.Mock()
    client.nthreads.side_effect = [
        dict.fromkeys(range(worker_count), 1) for worker_count in arrivals
    ]
    assert cluster._wait_for_workers(client, "") == expected


def test_a_scheduler_without_polyzoo(tmp_path):
    (tmp_path / "polyzoo.py").write_text("raise ModuleNotFoundError(\"No module named 'polyzoo'\")")
    with LoopbackCluster(tmp_path, PYTHONPATH=str(tmp_path)) as test_cluster:
        arguments = ["count", "square", 5, "--scheduler", test_cluster.address]
        status, stdout, stderr = run_process(None, arguments)
    (line,) = stderr.splitlines()
    assert (status, stdout) == (1, "") and "does not have polyzoo; install it there too" in line


def test_no_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "SCHEDULER_TIMEOUT", 0.2)
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused_socket.getsockname()[1]}"
        with pytest.raises(pz.PolyzooError, match="no Dask scheduler"), dask_cluster(address):
            pass
        with pytest.raises(pz.InputError, match="like tcp://"), dask_cluster(f"tpc://{address}"):
            pass
