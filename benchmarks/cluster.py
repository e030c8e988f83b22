"""Measures the overhead of Dask per call, and the duration and size of each engine's units.

`python benchmarks/cluster.py` starts its own scheduler and two workers, on loopback.
"""

import pickle
import resource
import time
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from multiprocessing import get_context
from operator import sub
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import override
from unittest import mock

from distributed import Client
from distributed.deploy.subprocess import SubprocessCluster

import polyzoo as pz
from polyzoo.counting.checkpoint import storage
from polyzoo.counting.exchange.directory import RoundFiles

SAMPLE_SECONDS = 4


def consume_batches(family, **options):
    for _ in family.batches(**options):
        pass


COUNTS = {
    "search: count square 24 --by holes": partial(
        pz.counts, "square", 24, by="holes", engine="search"
    ),
    "growth: count square 26": partial(pz.counts, "square", 26, kind="fixed", engine="growth"),
    "sweep: count square 38": partial(pz.counts, "square", 38, kind="fixed"),
}
LISTINGS = {
    "list square 20": partial(consume_batches, pz.Polyforms("square", 20)),
    "colorings list d20 --colors 4": partial(consume_batches, pz.Colorings("d20", colors=4)),
}


@dataclass
class TimeLimitedExecutor(Executor):
    """Forwards calls to `executor`, and raises TimeoutError after SAMPLE_SECONDS."""

    executor: Executor
    start: float = 0
    call_count: int = 0

    @override
    def submit(self, *call):
        self.start, self.call_count = self.start or time.monotonic(), self.call_count + 1
        if time.monotonic() > self.start + SAMPLE_SECONDS:
            raise TimeoutError
        return self.executor.submit(*call)


class MeasuringExecutor(ThreadPoolExecutor):
    """Records the CPU time of each call, and the pickled size of its result."""

    def __init__(self):
        super().__init__(1)
        self.seconds, self.sizes = [], []

    @override
    def submit(self, *call):
        return super().submit(self._measure_call, partial(*call))

    def _measure_call(self, run):
        start = time.thread_time()
        result = run()
        self.seconds.append(time.thread_time() - start)
        self.sizes.append(len(pickle.dumps(result)))
        return result


def run_briefly(job, executor, jobs):
    """Run `job` for at most SAMPLE_SECONDS, and return the number of calls that it submitted."""
    limited_executor = TimeLimitedExecutor(executor)
    with suppress(TimeoutError):
        job(executor=limited_executor, jobs=jobs)
    return limited_executor.call_count


def report_calls():
    for name, job in (COUNTS | LISTINGS).items():
        with MeasuringExecutor() as executor:
            run_briefly(job, executor, 1)
        milliseconds, kilobytes = 1000 * mean(executor.seconds), mean(executor.sizes) / 1000
        print(f"{name:36} {milliseconds:7.1f} ms and {kilobytes:9,.1f} kB a call")


def measure_task_work(size, engine, part=None):
    """Count fixed polyominoes, and return the work of each task, as stored in the checkpoint."""
    with TemporaryDirectory() as directory:
        path = Path(directory, "count.ckpt")
        pz.counts("square", size, "fixed", engine=engine, part=part, checkpoint=path)
        with path.open("rb") as stream:
            (run,) = storage.read_checkpoint(stream)["routes"]
    return [task["work"] for task in run["tasks"].values()]


def report_transfer_matrix(size):
    """Without an exchange each strip is in one part, so the largest strip bounds the speedup."""
    work_amounts = measure_task_work(size, "sweep")
    gain = sum(work_amounts) / max(work_amounts)
    print(
        f"sweep: count square {size}: {len(work_amounts)} strips, at most {gain:.1f} times one part"
    )


def report_parts(size, engine, parts=8):
    work_amounts = [sum(measure_task_work(size, engine, (i, parts))) for i in range(1, parts + 1)]
    excess = max(work_amounts) / mean(work_amounts)
    print(
        f"{engine}: count square {size}: the largest of {parts} parts is {excess:.2f} of the mean"
    )


def measure_round_work(size, directory, part):
    """Run one part of an exchange. Return the cumulative work of all parts after each round."""
    history, reports = [], RoundFiles.read_reports

    def record_reports(files, round_):
        round_reports = reports(files, round_)
        history.append([report.work for report in round_reports])
        return round_reports

    with mock.patch.object(RoundFiles, "read_reports", record_reports):
        pz.counts("square", size, "fixed", engine="sweep", part=part, exchange=directory, jobs=1)
    return history


def report_exchange(size, parts=64):
    """Each part is a process, and all run at once. A round lasts as long as its busiest part."""

    def get_child_cpu_seconds():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = get_child_cpu_seconds()
    with (
        TemporaryDirectory() as directory,
        ProcessPoolExecutor(parts, get_context("spawn")) as pool,
    ):
        labels = [(i, parts) for i in range(1, parts + 1)]
        history, *_ = pool.map(partial(measure_round_work, size, directory), labels)
    seconds, totals = (get_child_cpu_seconds() - before) / parts, history[-1]
    busiest = sum(
        max(map(sub, later, earlier)) for earlier, later in pairwise([[0] * parts, *history])
    )
    print(
        f"exchange: count square {size}: the largest of {parts} parts is"
        f" {max(totals) / mean(totals):.2f} of the mean, and the busiest in each of"
        f" {len(history)} rounds {busiest / mean(totals):.2f}; a part takes {seconds:.1f} CPU s"
    )


def send_echo_calls(call_count, size, executor, jobs):
    """Submit calls that only return `size` bytes, one at a time."""
    for _ in range(call_count):
        executor.submit(bytes, bytes(size)).result()


def measure_overhead(address, job):
    """Return the CPU seconds per call of the driver, the scheduler and the workers."""
    with pz.dask_cluster(address) as (executor, jobs), Client(address) as client:

        def read_cpu_clocks():
            workers = sum(client.run(time.process_time).values())
            return time.process_time(), client.run_on_scheduler(time.process_time), workers

        before = read_cpu_clocks()
        call_count = run_briefly(job, executor, jobs)
        return [
            (end - start) / call_count for start, end in zip(before, read_cpu_clocks(), strict=True)
        ]


def report_overhead():
    print(f"{'CPU ms a call':36} driver  scheduler  workers")
    no_dashboard = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    echoes = {
        "empty": partial(send_echo_calls, 500, 0),
        "10 MB each way": partial(send_echo_calls, 20, 10**7),
    }
    with SubprocessCluster(
        n_workers=2,
        threads_per_worker=1,
        worker_class="distributed.Worker",
        scheduler_kwargs=no_dashboard,
        worker_kwargs={**no_dashboard},  # Dask mutates it
    ) as cluster:
        cluster.wait_for_workers(2)
        for name, job in (echoes | COUNTS | LISTINGS).items():
            times = [1000 * seconds for seconds in measure_overhead(cluster.scheduler_address, job)]
            print("{:36} {:6.1f} {:10.1f} {:8.1f}".format(name, *times))


if __name__ == "__main__":
    report_overhead()
    report_calls()
    report_transfer_matrix(32)
    report_parts(15, "search")
    report_parts(17, "growth")
    report_parts(30, "sweep")
    report_parts(30, "sweep", 64)
    report_exchange(30)
    report_exchange(38)
    report_exchange(42)
