"""A count resumes from its own checkpoint, after any interruption, and rejects every other file."""

import hashlib
import json
import os
import shutil
import signal
from types import SimpleNamespace
from typing import override

import pytest
from published import TERMS
from runs import (
    JOBS,
    PRINT_WHEN_RUNNING,
    SHORT_UNITS,
    STORED_DIRECTORY,
    STORED_JOBS,
    LimitedExecutor,
    PolyominoJob,
    edit_checkpoint,
    load_checkpoint,
    load_stored_tasks,
    parse_last_column,
    run_process,
    start_process,
    sum_stored_work,
)

import polyzoo as pz
from polyzoo.counting.count_state import CountState
from polyzoo.execution.units import WorkResult, WorkUnit

GROWTH = JOBS["growth"]

# Saves after every unit, and is killed in the middle of the second save that records new work.
KILLED_WHILE_SAVING = """
import io, os, signal
from polyzoo.counting.checkpoint import session, storage
session.MIN_SAVE_INTERVAL, session.SAVE_TIME_RATIO = 0, float("inf")
write, work_totals = storage.write_checkpoint, set()
def write_or_kill(data, stream):
    work_totals.add(sum(task["work"] for task in data["routes"][0]["tasks"].values()))
    if len(work_totals) < 3:
        return write(data, stream)
    write(data, buffer := io.BytesIO())
    stream.write(buffer.getvalue()[: buffer.tell() // 2])
    stream.flush()
    os.kill(os.getpid(), signal.SIGKILL)
storage.write_checkpoint = write_or_kill
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "count.ckpt"


def copy_stored_checkpoint(engine, path):
    return shutil.copyfile(STORED_DIRECTORY / f"{engine}.ckpt", path)


def load_finished_task_names(path):
    return {
        get_released_name(name)
        for name, task in load_stored_tasks(path).items()
        if not task["pending"]
    }


def get_released_name(name):
    return name.removesuffix(" by distance")


@pytest.mark.parametrize("engine", JOBS)
def test_a_killed_count_resumes_with_a_different_thread_count(engine, path, tmp_path):
    job, work_totals = JOBS[engine], [0]
    for jobs in (1, 3):
        arguments = [*job.arguments, "--checkpoint", path, "--jobs", jobs]
        status, *outputs = run_process(tmp_path, arguments, SHORT_UNITS + KILLED_WHILE_SAVING)
        assert (status, outputs) == (-signal.SIGKILL, ["", ""])
        assert sum_stored_work(path) > work_totals[-1]
        work_totals.append(sum_stored_work(path))
    executor = LimitedExecutor()
    assert job.count_with_api(checkpoint=path, executor=executor, jobs=2) == job.expected_counts
    assert 0 < executor.work == sum_stored_work(path) - work_totals[-1]
    assert [*tmp_path.iterdir()] == [path]


def test_a_finished_checkpoint_needs_no_work(path, cli):
    stdout = cli(*GROWTH.arguments, "--checkpoint", path).stdout
    assert (
        parse_last_column(stdout)
        == GROWTH.expected_counts
        == GROWTH.count_with_api(checkpoint=path, executor=LimitedExecutor(0))
    )


@pytest.mark.parametrize("by", ["box", "symmetry", "chiral", "holes"])
def test_property_values_round_trip(by, path):
    expected = repr(pz.counts("square", 8, by=by))
    for executor in (None, LimitedExecutor(0)):
        assert repr(pz.counts("square", 8, by=by, checkpoint=path, executor=executor)) == expected


def test_a_count_resumes_with_its_stored_engine(path, cli):
    copy_stored_checkpoint("sweep", path)
    result = cli("count", "square", 14, "--kind=free", "--checkpoint", path)
    assert parse_last_column(result.stdout) == JOBS["sweep"].expected_counts
    assert "engine: sweep" in result.stderr


def test_a_transfer_matrix_resumes_with_more_memory(path):
    options = {"engine": "sweep", "checkpoint": path, "jobs": 1}
    with pytest.raises(pz.MemoryLimitError):
        pz.counts("square", 19, memory="32K", **options)
    assert sum_stored_work(path)
    assert list(pz.counts("square", 19, **options).values()) == TERMS["A000105"][:19]


@pytest.mark.parametrize("engine", STORED_JOBS)
def test_checkpoints_of_format_1_open(engine, path):
    """Users have such files. If this fails, fix the code; do not regenerate the files."""
    job, finished_names, executor = (
        JOBS[engine],
        load_finished_task_names(copy_stored_checkpoint(engine, path)),
        LimitedExecutor(),
    )
    assert job.count_with_api(checkpoint=path, executor=executor, jobs=1) == job.expected_counts
    assert finished_names & load_finished_task_names(path)
    assert executor.tasks and finished_names.isdisjoint(map(get_released_name, executor.tasks))


@pytest.mark.parametrize("engine", STORED_JOBS)
def test_an_unknown_plan_keeps_finished_tasks_and_restarts_the_others(engine, path):
    job, finished_names, executor = (
        JOBS[engine],
        load_finished_task_names(copy_stored_checkpoint(engine, path)),
        LimitedExecutor(),
    )
    with edit_checkpoint(path) as data:
        data["routes"][0]["units"] = 99
        for task in data["routes"][0]["tasks"].values():
            task["pending"] = ["a state of another version" for _ in task["pending"]]
    assert job.count_with_api(checkpoint=path, executor=executor, jobs=1) == job.expected_counts
    assert (
        {*map(get_released_name, executor.tasks)}
        == load_finished_task_names(path) - finished_names
        != load_finished_task_names(path)
    )
    assert load_checkpoint(path)["routes"][0]["units"] == 1


def test_the_file_matches_the_documented_format():
    contents = (STORED_DIRECTORY / "sweep.ckpt").read_bytes()
    header, document, tail = contents.split(b"\n", 2)
    assert header == b"polyzoo checkpoint 1"
    assert tail[-65:] == f"{hashlib.sha256(contents[:-65]).hexdigest()}\n".encode()
    lengths = []
    json.loads(document, object_hook=lambda mapping: lengths.append(mapping.get("bytes", 0)))
    assert sum(lengths) == len(tail) - 65 > 0


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda data: data[:-1], "its checksum is wrong"),
        (lambda data: data[:30], "its checksum is wrong"),
        (lambda data: data + b"\n", "its checksum is wrong"),
        (lambda data: data.replace(b'"work":', b'"work":1', 1), "its checksum is wrong"),
        (lambda data: data.replace(b"\n", b"\r\n"), "its checksum is wrong"),
        (lambda data: data.replace(b" 1\n", b" 2\n", 1), "format 2 needs a later version"),
        (lambda _: b"My thesis\n", "not a polyzoo checkpoint"),
    ],
)
def test_a_corrupt_file_is_rejected_and_unchanged(corrupt, message, path, cli_error):
    path.write_bytes(contents := corrupt((STORED_DIRECTORY / "growth.ckpt").read_bytes()))
    line = cli_error(*GROWTH.arguments, "--checkpoint", path.name)
    assert "count.ckpt: " in line and message in line
    assert path.read_bytes() == contents
    assert [*path.parent.iterdir()] == [path]


@pytest.mark.parametrize(
    ("arguments", "field_name"),
    [
        ("hex 14 --kind free", "lattice"),
        ("square 13 --kind free", "sizes"),
        ("square 14", "kinds"),
        ("square 14 --kind free --box 5x5", "box"),
        ("square 14 --kind free --where holes=1..", "where"),
        ("square 14 --kind free --by order", "by"),
        ("square 14 --kind free --total", "total"),
        ("square 14 --kind free --part 1/2", "part"),
        ("square 14 --kind free --engine sweep", "engine"),
    ],
)
def test_a_different_count_is_rejected_and_unchanged(arguments, field_name, path, cli_error):
    line = cli_error(
        "count", *arguments.split(), "--checkpoint", copy_stored_checkpoint("growth", path)
    )
    assert f"for a different count ({field_name}: " in line
    assert path.read_bytes() == (STORED_DIRECTORY / "growth.ckpt").read_bytes()


def get_first_task(data):
    return next(iter(data["routes"][0]["tasks"].values()))


@pytest.mark.parametrize(
    ("modify", "message"),
    [
        (lambda data: data["job"].update(weights=[1, 2]), r"different count \(weights: "),
        (
            lambda data: data["routes"][0].update(engine="oracle"),
            "cannot resume the engine 'oracle'",
        ),
        (lambda data: get_first_task(data)["sums"].append([[3], 1]), "corrupt"),
        (lambda data: get_first_task(data)["sums"].append([[3, 0, 0, 0], 1]), "corrupt"),
        (lambda data: get_first_task(data)["pending"].append([0, 99]), "corrupt"),
    ],
)
def test_invalid_data_with_a_valid_checksum_is_rejected(modify, message, path):
    with edit_checkpoint(copy_stored_checkpoint("search", path)) as data:
        modify(data)
    contents = path.read_bytes()
    with pytest.raises(pz.InputError, match=message):
        pz.counts("square", 14, checkpoint=path)
    assert path.read_bytes() == contents


def test_a_modified_lattice_file_is_a_different_count(path, tmp_path):
    lattice = tmp_path / "mine.toml"
    lattice.write_text("basis = [[1, 0], [0, 1]]\nsites = [[0, 0]]\nreach = 1\n")
    pz.counts(lattice, 5, checkpoint=path)
    lattice.write_text(lattice.read_text().replace("reach = 1", "reach = 1.5"))
    with pytest.raises(pz.InputError, match=r"different count \(lattice: "):
        pz.counts(lattice, 5, checkpoint=path)


def test_two_processes_cannot_share_a_checkpoint(path, tmp_path, cli_error):
    long_job = PolyominoJob("search", 30)
    arguments = [*long_job.arguments, "--jobs=1", "--checkpoint"]
    (tmp_path / "link").symlink_to(path)
    with start_process(tmp_path, [*arguments, path], PRINT_WHEN_RUNNING) as first:
        assert first.stdout.readline() == "running\n"
        for name in (path, "link"):
            assert "another process is using" in cli_error(*arguments, name)
        assert first.poll() is None
    long_job.stop_after(1, path)  # the lock was released when the process ended


def test_a_checkpoint_must_be_a_regular_file(path, cli_error):
    os.mkfifo(path)
    assert "a regular file" in cli_error(*GROWTH.arguments, "--checkpoint", path)


def test_an_interrupted_update_can_be_committed():
    class InterruptingDict(dict):
        @override
        def pop(self, *arguments):
            state.pending = dict(self)
            raise KeyboardInterrupt

    state = CountState([SimpleNamespace(name="task")])
    (unit,) = state.pending = InterruptingDict(state.pending)
    with pytest.raises(KeyboardInterrupt):
        state.record_result(unit, WorkResult({(1,): 5}, [WorkUnit(unit.task, "rest")], work=7))
    state.commit_staged_update()
    assert state.to_dict() == {"task": {"sums": [((1,), 5)], "work": 7, "pending": ["rest"]}}
