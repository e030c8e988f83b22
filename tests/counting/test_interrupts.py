"""Ctrl-C and other signals, a full disk, closed streams and too little memory."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from runs import (
    JOBS,
    PRINT_WHEN_RUNNING,
    SHORT_UNITS,
    STORED_DIRECTORY,
    PackingJob,
    PolyominoJob,
    parse_last_column,
    run_process,
    start_process,
    sum_stored_work,
)

import polyzoo as pz
from polyzoo.counting.count_state import CountState

# None of these would end within hours.
LONG_JOBS = {
    "search": PolyominoJob("search", 30),
    "growth": PolyominoJob("growth", 30),
    "symmetric": PolyominoJob("symmetric", 50, JOBS["symmetric"].where),
    "sweep": PolyominoJob("sweep", 48),
    "sweep in a box": PolyominoJob("sweep", 225, box="15x15"),
    "sweep by holes": PolyominoJob("sweep", 48, by="holes"),
    "packing search": PackingJob("search", "12x12"),
    "packing sweep": PackingJob("sweep", "30x30"),
}

# A preamble that limits the file size. Python would leave truncated bytecode in its cache.
LIMIT_FILE_SIZE = """
import resource, sys
sys.dont_write_bytecode = True
resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
"""


# A preamble that raises a signal inside a finalizer, where Python discards exceptions.
SIGNAL_IN_FINALIZER = """
import signal
from polyzoo.counting.count_state import CountState
record_result = CountState.record_result
class SignalOnDelete:
    def __del__(self):
        signal.raise_signal({signal_number})
def record_and_signal(*arguments):
    record_result(*arguments)
    CountState.record_result = record_result
    SignalOnDelete()
CountState.record_result = record_and_signal
"""

# A preamble that raises further signals during every save except the first.
SIGNAL_WHILE_SAVING = """
import signal
from polyzoo.counting.checkpoint import storage
write = storage.write_checkpoint
def signal_and_write(data, stream):
    if any(task["work"] for task in data["routes"][0]["tasks"].values()):
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGHUP)
    write(data, stream)
storage.write_checkpoint = signal_and_write
"""

needs_full_device = pytest.mark.skipif(
    not Path("/dev/full").exists(), reason="needs a device that is always full"
)


def interrupt_command(directory, arguments, preamble="", signal_number=signal.SIGINT):
    """Send a signal at the first line of output."""
    with start_process(directory, [*arguments, "--quiet"], preamble) as process:
        assert process.stdout.readline()
        process.send_signal(signal_number)
        _, stderr = process.communicate(timeout=60)
    assert (process.returncode, stderr.strip()) == (128 + signal_number, "")


@pytest.mark.parametrize("engine", LONG_JOBS)
def test_ctrl_c_ends_a_count_quietly_and_saves_it(engine, tmp_path):
    arguments = [*LONG_JOBS[engine].arguments, "--jobs=2", "--checkpoint=count.ckpt"]
    interrupt_command(tmp_path, arguments, SHORT_UNITS + PRINT_WHEN_RUNNING)
    assert sum_stored_work(tmp_path / "count.ckpt")
    assert len([*tmp_path.iterdir()]) == 1


@pytest.mark.parametrize("job", ["list cube 30 --jobs 1", "colorings list d20 --colors 9"])
def test_ctrl_c_ends_a_listing_quietly(job, tmp_path):
    interrupt_command(tmp_path, job.split())


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGHUP])
def test_a_termination_signal_saves_the_count_despite_further_signals(signal_number, tmp_path):
    job, path = LONG_JOBS["search"], tmp_path / "count.ckpt"
    arguments = [*job.arguments, "--checkpoint", path]
    interrupt_command(tmp_path, arguments, PRINT_WHEN_RUNNING + SIGNAL_WHILE_SAVING, signal_number)
    assert [*tmp_path.iterdir()] == [path]
    initial_work = sum_stored_work(path)
    job.stop_after(1, path)
    assert 0 < initial_work < sum_stored_work(path)


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGHUP])
def test_a_termination_signal_leaves_no_temporary_file(signal_number, tmp_path):
    (existing_file := tmp_path / "old").write_text("kept")
    with start_process(tmp_path, ["list", "cube", 30, "--jobs=1", "--output=old"]) as process:
        while not any(path.stat().st_size for path in tmp_path.iterdir() if path != existing_file):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal_number)
        assert process.wait(60) == 128 + signal_number
    assert [*tmp_path.iterdir()] == [existing_file] and existing_file.read_text() == "kept"


def test_under_nohup_a_hangup_is_ignored(tmp_path):
    preamble = "import signal; signal.signal(signal.SIGHUP, signal.SIG_IGN)"
    preamble += SIGNAL_IN_FINALIZER.format(signal_number=signal.SIGHUP)
    status, stdout, _ = run_process(tmp_path, JOBS["growth"].arguments, preamble)
    assert (status, parse_last_column(stdout)) == (0, JOBS["growth"].expected_counts)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_a_finalizer_is_not_lost(signal_number, tmp_path):
    preamble = SIGNAL_IN_FINALIZER.format(signal_number=signal_number)
    with start_process(tmp_path, LONG_JOBS["search"].arguments, preamble) as process:
        _, stderr = process.communicate(timeout=60)
    assert (process.returncode, stderr.strip()) == (128 + signal_number, "")


@pytest.fixture
def ctrl_c():
    """A function that sends SIGINT, which raises even if the tests run in the background."""
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, previous_handler)


@pytest.mark.parametrize("engine", JOBS)
def test_a_count_resumes_after_keyboard_interrupt(engine, ctrl_c, tmp_path, monkeypatch):
    """A resumed count runs on worker threads from its first unit."""
    job, record_result = JOBS[engine], CountState.record_result
    path = tmp_path / "count.ckpt"
    job.stop_after(2, path)
    initial_work, existing_threads = sum_stored_work(path), set(threading.enumerate())
    threads = set()

    def record_and_interrupt(state, unit, work_result):
        record_result(state, unit, work_result)
        if work_result.work:
            threads.update(set(threading.enumerate()) - existing_threads)
            ctrl_c()

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as exception_info:
        patch.setattr("polyzoo.execution.runner.INLINE_SECONDS", 0)
        patch.setattr(CountState, "record_result", record_and_interrupt)
        job.count_with_api(checkpoint=path, jobs=3, progress=True)
    assert len(threads) > 1 and exception_info.tb  # the traceback is retained, as in a notebook
    for thread in threads:
        thread.join(300)
        assert not thread.is_alive()
    assert sum_stored_work(path) > initial_work
    assert job.count_with_api(checkpoint=path) == job.expected_counts


@pytest.mark.parametrize(
    "redirection", ["2>&-", "2</dev/null", pytest.param("2>/dev/full", marks=needs_full_device)]
)
def test_without_a_standard_error_no_result_or_status_is_lost(redirection, cli, tmp_path):
    def run_redirected(job):
        shell = ["sh", "-c", f'exec "$0" -m polyzoo {job} {redirection}', sys.executable]
        buffered = os.environ | {"PYTHONUNBUFFERED": ""}
        result = subprocess.run(shell, stdout=subprocess.PIPE, text=True, env=buffered, timeout=60)
        return result.returncode, result.stdout

    listing = "colorings list d6 --colors 2"
    assert run_redirected(f"{listing} --output rows") == (0, "")
    assert (tmp_path / "rows").read_text() == cli(*listing.split()).stdout
    assert run_redirected("count square 5") == (0, cli("count", "square", 5).stdout)
    assert run_redirected("count circle 5") == (2, "")


@pytest.mark.parametrize("job", ["list square 12", "classify shapes.keys"])
def test_output_that_is_suspended_at_a_full_pipe_loses_no_line(job, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pz.Polyforms("square", 12).write("shapes.keys")
    command = [sys.executable, "-m", "polyzoo", *job.split(), "--quiet"]
    unbuffered = os.environ | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=unbuffered, bufsize=0) as process:
        line_count = 0
        while block := process.stdout.read(30_000):
            line_count += block.count(b"\n")
            if line_count < 30_000:  # it still has more to write than the pipe holds
                process.send_signal(signal.SIGSTOP)
                os.waitpid(process.pid, os.WUNTRACED)
                process.send_signal(signal.SIGCONT)
    assert (process.returncode, line_count) == (0, 63_600)


@pytest.mark.memory
@pytest.mark.skipif(sys.platform != "linux", reason="macOS does not enforce RLIMIT_AS")
@pytest.mark.parametrize("name", ["sweep in a box", "packing sweep"])
def test_an_allocation_failure_names_the_ulimit(name, tmp_path):
    preamble = "import resource; resource.setrlimit(resource.RLIMIT_AS, (64 << 20, 64 << 20))"
    status, _, stderr = run_process(tmp_path, [*LONG_JOBS[name].arguments, "-qj1"], preamble)
    (line,) = stderr.splitlines()
    assert status == 1 and "more than the 64 MB of memory that `ulimit -v` allows" in line


@pytest.mark.parametrize("name", ["sweep in a box", "sweep by holes", "packing sweep"])
def test_a_count_resumes_after_exceeding_its_memory_limit(name, tmp_path):
    job, path = JOBS[name], tmp_path / "count.ckpt"
    with pytest.raises(pz.MemoryLimitError, match="increase --memory"):
        job.count_with_api(checkpoint=path, memory=100, jobs=1)
    assert job.count_with_api(checkpoint=path) == job.expected_counts


@needs_full_device
@pytest.mark.parametrize(
    "job",
    [
        "count square 5",
        "list square 30",
        "list cube 5 --format pcube",
        "colorings list d20 --colors 9",
        "colorings count d6 --colors 3",
    ],
)
def test_standard_output_on_a_full_disk(job, tmp_path):
    with Path("/dev/full").open("w") as full_device:
        status, _, stderr = run_process(tmp_path, [*job.split(), "--quiet"], stdout=full_device)
    assert (status, stderr) == (1, "polyzoo: error: output: No space left on device\n")


@pytest.mark.parametrize(
    "job",
    [
        "count square 14 --kind free --checkpoint old",
        "list square 30 --output old",
        "colorings list d20 --colors 9 --output old",
    ],
)
def test_a_failed_write_preserves_the_existing_file(job, tmp_path):
    existing_file = shutil.copyfile(STORED_DIRECTORY / "growth.ckpt", tmp_path / "old")
    status, _, stderr = run_process(tmp_path, [*job.split(), "--quiet"], LIMIT_FILE_SIZE)
    assert (status, stderr) == (1, "polyzoo: error: old: File too large\n")
    assert [*tmp_path.iterdir()] == [existing_file]
    assert existing_file.read_bytes() == (STORED_DIRECTORY / "growth.ckpt").read_bytes()


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ("count square 30 --engine search --checkpoint no/file", "No such file or directory"),
        ("count square 30 --engine search --checkpoint .", "Is a directory"),
        ("count square 30 --engine search --checkpoint loop", "Too many levels of symbolic links"),
        ("colorings list d20 --colors 9 --output no/file", "No such file or directory"),
    ],
)
def test_a_path_that_cannot_be_written_fails_before_the_work(job, message, cli, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    stderr = cli(*job.split(), status=1).stderr
    assert stderr == f"polyzoo: error: {job.split()[-1]}: {message}\n"
