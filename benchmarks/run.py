"""Times each job relative to the yardstick, and to any program given with --peer.

python benchmarks/run.py
python benchmarks/run.py L4 --peer "L4=benzene 14 b B"
"""

import argparse
import compileall
import os
import shlex
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from job import Job

import polyzoo

BENCHMARK_DIRECTORY = Path(__file__).parent


def load_jobs() -> list[Job]:
    modules = sorted(BENCHMARK_DIRECTORY.glob("*_jobs.py"), reverse=True)
    return [job for module in modules for job in import_module(module.stem).JOBS]


class ResourceUsage(NamedTuple):
    cpu_seconds: float
    elapsed_seconds: float
    megabytes: float


def measure(command: list[str]) -> ResourceUsage:
    """Run `command` with its output discarded, and return its resource usage."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {shlex.join(command)}")
    megabytes = usage.ru_maxrss / 1024  # Linux reports kilobytes
    return ResourceUsage(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, megabytes)


def measure_fastest(command: list[str], repeats: int) -> ResourceUsage:
    return min(measure(command) for _ in range(repeats))


def measure_yardstick(repeats: int) -> float:
    with tempfile.TemporaryDirectory() as directory:
        program = f"{directory}/yardstick"
        subprocess.run(
            ["cc", "-O2", "-o", program, BENCHMARK_DIRECTORY / "yardstick.c"], check=True
        )
        return measure_fastest([program], repeats).cpu_seconds


def check_answer(job: Job) -> None:
    """Check the answer. Output is streamed, since a child inherits this process's peak memory."""
    with subprocess.Popen(job.command, stdout=subprocess.PIPE) as process:
        if job.counts_lines:
            answer = sum(block.count(b"\n") for block in iter(process.stdout.read1, b""))
        else:
            answer = int(process.stdout.read().split()[-1])
    if process.returncode or answer != job.answer:
        sys.exit(f"{job.name}: expected {job.answer}, got {answer}")


def measure_job(job: Job, repeats: int) -> ResourceUsage:
    usage = measure_fastest(job.command, repeats)
    if job.reports_time:
        reported_seconds = (
            float(subprocess.check_output(job.command).split()[0]) for _ in range(repeats)
        )
        return usage._replace(cpu_seconds=min(reported_seconds))
    return usage


def measure_two_core_speedup(job: Job, repeats: int) -> str:
    """Return the formatted speedup on two cores, or "" if the job does not take `--jobs`."""
    if job.command[-2:] != ["--jobs", "1"]:
        return ""
    commands = (job.command, [*job.command[:-1], "2"])
    one_core_seconds, two_core_seconds = (
        min(measure(command).elapsed_seconds for _ in range(repeats)) for command in commands
    )
    return f"{one_core_seconds / two_core_seconds:.2f}x"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="JOB", help="default: all of them")
    parser.add_argument("--peer", action="append", default=[], metavar="JOB=COMMAND")
    parser.add_argument("--repeats", type=int, default=3, help="runs per job; the fastest counts")
    parser.add_argument("--two-cores", action="store_true", help="also time --jobs 2")
    options = parser.parse_args()
    peers = dict(peer.split("=", 1) for peer in options.peer)
    jobs = {job.name: job for job in load_jobs()}
    if unknown_names := {*options.names, *peers} - set(jobs):
        parser.error(f"no job {min(unknown_names)}; choose from {', '.join(jobs)}")

    # An installed package has its bytecode; a checkout may not.
    compileall.compile_dir(Path(polyzoo.__file__).parent, quiet=1)
    yardstick = measure_yardstick(options.repeats)
    print(f"1 Y = {yardstick:.2f} s of CPU time\n")
    print("job  seconds      Y  target     MB  2 cores  peer, Y  speedup")
    for name in options.names or jobs:
        job = jobs[name]
        if job.setup_command:
            subprocess.run(job.setup_command, check=True)
        check_answer(job)
        seconds, _, megabytes = measure_job(job, options.repeats)
        speedup = measure_two_core_speedup(job, options.repeats) if options.two_cores else ""
        row = f"{name:3} {seconds:8.3f} {seconds / yardstick:6.3f} {job.target:7.2f}"
        row += f" {megabytes:6.0f} {speedup:>8}"
        if name in peers:
            peer_seconds = measure_fastest(shlex.split(peers[name]), options.repeats).cpu_seconds
            row += f" {peer_seconds / yardstick:8.2f} {peer_seconds / seconds:6.1f}x"
        print(f"{row:62}{job.title}", flush=True)


if __name__ == "__main__":
    main()
