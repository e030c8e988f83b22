"""Parts that share a transfer matrix through a directory. Parts are threads with tiny shards."""

import random
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from published import TERMS
from runs import (
    LimitedExecutor,
    UnitLimitError,
    edit_checkpoint,
    invoke_cli,
    run_process,
    start_process,
    sum_stored_work,
)

import polyzoo as pz
from polyzoo.counting.exchange import directory
from polyzoo.counting.exchange.rounds import assign_shards
from polyzoo.execution import Part
from polyzoo.polyforms.engines.transfer_matrix import shards

# If one part fails, the others raise instead of waiting forever.
pytestmark = pytest.mark.filterwarnings("error:.*waiting for these parts")

FIXED_SQUARES = dict(enumerate(TERMS["A001168"][:18], 1))
EXCHANGE_OPTIONS = {"engine": "sweep", "exchange": "states"}


@pytest.fixture(autouse=True)
def tiny_shards(monkeypatch, tmp_path):
    monkeypatch.setattr(shards, "MIN_CHUNK_BYTES", 300)
    monkeypatch.chdir(tmp_path)


def count_squares(index, part_count, **options):
    options = {"exchange": "states", "checkpoint": f"{index}.ckpt", "jobs": 1} | options
    return pz.counts("square", 18, "fixed", engine="sweep", part=(index, part_count), **options)


def run_parts(count_part, part_count, **options):
    with ThreadPoolExecutor(part_count) as pool:
        futures = [
            pool.submit(count_part, i, part_count, **options) for i in range(1, part_count + 1)
        ]
        return [future.result() for future in futures]


def list_checkpoints(part_count):
    return [f"{index}.ckpt" for index in range(1, part_count + 1)]


@pytest.fixture
def zero_warning_interval(monkeypatch):
    """Make a part raise as soon as it has to wait."""
    monkeypatch.setattr(directory, "INITIAL_WARNING_INTERVAL", 0)


def run_in_rotation(run_count, part_count=2):
    """Run the parts in rotation, each until it has to wait."""
    for run_index in range(run_count):
        with pytest.raises(pz.PolyzooWarning, match="waiting"):
            count_squares(run_index % part_count + 1, part_count)


@pytest.mark.parametrize(
    ("lattice", "size", "options"),
    [
        ("hex", 13, {}),  # its symmetric shapes are grown
        ("kite", 12, {"kind": "fixed"}),
        ("square", 14, {"by": "holes"}),
        ("square", 40, {"where": {"symmetry": "c4"}, "by": "bonds"}),
        ("square", None, {"box": (6, 8), "total": True}),
        ("square", 12, {"engine": "search"}),  # it has no sharded task
    ],
)
def test_the_parts_sum_to_the_unpartitioned_count(lattice, size, options):
    options = {"engine": "sweep"} | options

    def count_part(index, part_count):
        part_options = {
            "part": (index, part_count),
            "exchange": "states",
            "checkpoint": f"{index}.ckpt",
        }
        return pz.counts(lattice, size, jobs=index, **part_options, **options)

    run_parts(count_part, 3)
    assert pz.merge(list_checkpoints(3)) == pz.counts(lattice, size, **options)


def test_the_parts_are_balanced_and_repeat_little_work(tmp_path):
    run_parts(count_squares, 12)
    part_work = [sum_stored_work(tmp_path / name) for name in list_checkpoints(12)]
    assert pz.merge(list_checkpoints(12)) == FIXED_SQUARES
    assert max(part_work) < 1.3 * sum(part_work) / 12
    pz.counts("square", 18, "fixed", engine="sweep", checkpoint="whole.ckpt")
    assert sum(part_work) < 1.15 * sum_stored_work(tmp_path / "whole.ckpt")


def test_parts_need_no_checkpoints_and_leave_only_their_last_round(tmp_path):
    part_results = run_parts(count_squares, 2, checkpoint=None)
    assert Counter(part_results[0]) + Counter(part_results[1]) == FIXED_SQUARES
    assert len(list(tmp_path.glob("states/*-route-*/*"))) == 2 * 2
    assert count_squares(2, 2, checkpoint=None) == part_results[1]


def test_the_verification_run_uses_the_exchange():
    run_parts(count_squares, 2, verify=True)
    result = invoke_cli("merge", *list_checkpoints(2))
    assert result.stdout.split()[-1] == str(FIXED_SQUARES[18]) and "verified" in result.stderr


def test_repeatedly_interrupted_parts_resume():
    interrupt_counts = Counter()

    def retry_until_finished(index, part_count):
        while True:
            try:
                return count_squares(
                    index, part_count, executor=LimitedExecutor(30 + interrupt_counts[index])
                )
            except UnitLimitError:
                interrupt_counts[index] += 1

    run_parts(retry_until_finished, 3)
    assert pz.merge(list_checkpoints(3)) == FIXED_SQUARES and len(interrupt_counts) == 3


def test_a_killed_process_resumes(tmp_path):
    def build_arguments(index):
        part_options = [f"--part={index}/2", "--exchange=states", f"--checkpoint={index}.ckpt"]
        return ["count", "square", 24, "--kind=fixed", *part_options]

    preamble = """
import os, signal
from polyzoo.counting.exchange.directory import RoundFiles
RoundFiles.delete_round = lambda _, index: index == 3 and os.kill(os.getpid(), signal.SIGKILL)
"""
    with start_process(tmp_path, build_arguments(1)) as first:
        assert run_process(tmp_path, build_arguments(2), preamble)[0] == -9
        assert run_process(tmp_path, build_arguments(2))[0] == 0
        assert first.wait(300) == 0
    assert pz.merge(list_checkpoints(2))[24] == TERMS["A001168"][23]


@pytest.mark.usefixtures("zero_warning_interval")
@pytest.mark.parametrize(("index", "missing_parts"), [(1, "2, 3"), (2, "1")])
def test_the_warning_names_the_missing_parts(index, missing_parts):
    with pytest.raises(
        pz.PolyzooWarning, match=f"states: waiting for these parts.*: {missing_parts}$"
    ):
        count_squares(index, 3)


@pytest.mark.usefixtures("zero_warning_interval")
@pytest.mark.parametrize(("size", "part_count", "field_name"), [(17, 2, "sizes"), (18, 3, "parts")])
def test_a_directory_is_for_one_count(size, part_count, field_name):
    run_in_rotation(1)
    with pytest.raises(
        pz.InputError, match=rf"this directory is for a different count \({field_name}"
    ):
        pz.counts("square", size, "fixed", part=(2, part_count), exchange="states")


@pytest.mark.parametrize("other", [{"exchange": None}, {"exchange": "elsewhere"}])
def test_parts_of_different_exchanges_do_not_mix(other):
    run_parts(count_squares, 2)
    run_parts(lambda index, _: count_squares(index, 2, checkpoint=f"{index}.other", **other), 2)
    with pytest.raises(pz.InputError, match="different --exchange directory"):
        pz.merge(["1.ckpt", "2.other"])


@pytest.mark.usefixtures("zero_warning_interval")
@pytest.mark.parametrize("other", [None, "missing", "elsewhere"])
def test_a_part_resumes_only_in_its_original_exchange(other, tmp_path):
    run_in_rotation(2)
    with pytest.raises(pz.PolyzooWarning):
        count_squares(1, 2, exchange="elsewhere", checkpoint=None)
    with pytest.raises(pz.InputError, match="different --exchange directory"):
        count_squares(2, 2, exchange=other)
    assert not (tmp_path / "missing").exists()


def test_a_finished_part_needs_no_directory(tmp_path):
    part_results = run_parts(count_squares, 2)
    shutil.rmtree(tmp_path / "states")
    assert count_squares(2, 2) == part_results[1] and not (tmp_path / "states").exists()


def test_files_of_an_earlier_exchange_are_ignored(tmp_path):
    run_parts(lambda *part: pz.counts("square", 14, "fixed", part=part, **EXCHANGE_OPTIONS), 2)
    (tmp_path / "states" / directory.MANIFEST_NAME).unlink()
    run_parts(count_squares, 2)
    assert pz.merge(list_checkpoints(2)) == FIXED_SQUARES


def test_two_processes_cannot_run_the_same_part():
    holder = directory.ExchangeDirectory("states", {}, Part(0, 2), None)
    with pytest.raises(pz.InputError, match="states: another process is running part 1/2"):
        count_squares(1, 2)
    holder.close()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--exchange=states"], "needs --part"),
        (["--exchange=", "--part=1/2"], "path of a directory"),
        (["--exchange=file", "--part=1/2"], "this is a file"),
    ],
)
def test_an_exchange_needs_parts_and_a_directory(options, message, tmp_path):
    (tmp_path / "file").touch()
    assert message in invoke_cli("count", "square", 9, *options, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def find_newest_file(root, pattern):
    return max(root.glob(f"states/*-route-*/{pattern}"), key=lambda file: file.name)


@pytest.mark.usefixtures("zero_warning_interval")
@pytest.mark.parametrize("pattern", ["*-2.states", "*-2.report"])
@pytest.mark.parametrize(
    "corrupt", [lambda data: data[:200], lambda data: data.replace(b"1", b"2")]
)
def test_a_corrupt_file_is_rejected(pattern, corrupt, tmp_path):
    run_in_rotation(4)
    file = find_newest_file(tmp_path, pattern)
    file.write_bytes(corrupt(file.read_bytes()))
    with pytest.raises(pz.InputError, match=r"states: .* corrupt"):
        run_in_rotation(1)


@pytest.mark.usefixtures("zero_warning_interval")
def test_a_missing_file_is_reported(tmp_path):
    run_in_rotation(4)
    find_newest_file(tmp_path, "*-2.states").unlink()
    with pytest.raises(pz.InputError, match=r"states: .* missing"):
        run_in_rotation(1)


@pytest.mark.usefixtures("zero_warning_interval")
def test_inconsistent_reports_are_rejected(tmp_path):
    run_in_rotation(4)
    with edit_checkpoint(find_newest_file(tmp_path, "*-2.report")) as (_, _, tasks):
        for barrier_key, _, _ in tasks.values():
            barrier_key[1] += 1
    with pytest.raises(pz.InputError, match="corrupt"):
        run_in_rotation(1)


def test_shard_assignment_matches_format_1():
    sizes = {"b": [5, 0, 9], "a": [5, 3, 2, 1]}
    assert assign_shards(sizes, [7, 0, 7]) == [
        [("a", 0), ("a", 1)],
        [("b", 2)],
        [("b", 0), ("a", 2), ("a", 3)],
    ]


@pytest.mark.parametrize("seed", range(5))
def test_each_shard_is_assigned_once(seed):
    rng = random.Random(seed)
    sizes = {name: [rng.randrange(4) for _ in range(9)] for name in "abc"}
    assignment = assign_shards(sizes, [rng.randrange(3) for _ in range(rng.randint(2, 30))])
    expected = [(name, i) for name in sizes for i, size in enumerate(sizes[name]) if size]
    assert sorted(shard for shard_ids in assignment for shard in shard_ids) == expected
