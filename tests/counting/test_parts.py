"""The parts of a job, and how their checkpoints are merged."""

import json
import shutil
import subprocess
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from runs import (
    JOBS,
    STORED_DIRECTORY,
    STORED_JOBS,
    LimitedExecutor,
    UnitLimitError,
    edit_checkpoint,
    invoke_cli,
    load_checkpoint,
    parse_last_column,
    run_process,
    sum_stored_work,
)

import polyzoo as pz
from polyzoo.counting.checkpoint.merging import merge_table

COUNT_ARGUMENTS = ["count", "square", 12, "--engine=growth"]


@pytest.fixture(scope="module")
def original_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("parts")
    for i in "123":
        invoke_cli(*COUNT_ARGUMENTS, f"--part={i}/3", "--checkpoint", directory / f"{i}.ckpt")
    return directory


@pytest.fixture
def parts(original_directory, tmp_path):
    """The three finished parts of `COUNT_ARGUMENTS`, in the working directory of `cli`."""
    shutil.copytree(original_directory, tmp_path, dirs_exist_ok=True)
    return [tmp_path / f"{i}.ckpt" for i in "123"]


def test_merge_prints_the_unpartitioned_table(parts, cli):
    expected, merged = cli(*COUNT_ARGUMENTS, "-f", "csv"), cli("merge", *parts[::-1], "-f", "csv")
    assert (merged.stdout, merged.stderr) == (expected.stdout, expected.stderr)


@pytest.mark.parametrize("name", JOBS)
def test_interrupted_parts_resume_and_merge(name, cli):
    job = JOBS[name]
    with pytest.raises(UnitLimitError):
        job.count_with_api(part=(1, 3), checkpoint="1", executor=LimitedExecutor(1), jobs=1)
    job.count_with_api(part=(1, 3), checkpoint="1")
    for i in (2, 3):
        cli(*job.arguments, f"--part={i}/3", "--checkpoint", i, "--jobs", i)
    assert parse_last_column(cli("merge", 1, 2, 3).stdout) == job.expected_counts
    assert sum(1 for i in "123" if sum_stored_work(Path(i))) > 1


@pytest.mark.parametrize(
    "options", [{}, {"by": ["holes", "perimeter"]}, {"by": "box", "total": True}, {"total": True}]
)
def test_merge_returns_the_same_as_counts(options, tmp_path):
    paths = [tmp_path / name for name in "ab"]
    for i, path in enumerate(paths, 1):
        pz.counts("square", 9, "one-sided", part=(i, 2), checkpoint=path, **options)
    assert pz.merge(paths) == pz.counts("square", 9, "one-sided", **options)


@pytest.mark.parametrize(
    ("offset", "lines"), [(0, ["0 1", "1 1"]), (1, ["1 1", "2 1"]), (11, ["11 17073", "12 63600"])]
)
def test_a_b_file_starts_at_its_offset(offset, lines, parts, cli):
    options = ["--format=bfile", "--offset", offset]
    expected = cli(*COUNT_ARGUMENTS, *options).stdout
    assert expected.splitlines()[:2] == lines and expected.endswith("\n12 63600\n")
    assert cli("merge", *parts, *options).stdout == expected


def test_only_one_part_has_the_empty_shape(cli):
    outputs = [
        cli(*COUNT_ARGUMENTS, f"--part={i}/2", "-f", "bfile", "--offset=0").stdout for i in "12"
    ]
    assert [stdout.splitlines()[1] for stdout in outputs] == ["0 1", "0 0"]


@pytest.mark.parametrize(
    ("options", "message"),
    [("--offset 0", "is for --format bfile"), ("-f bfile --offset 13", "past the last size, 12")],
)
def test_an_invalid_offset_is_rejected(options, message, parts, cli_error):
    assert message in cli_error(*COUNT_ARGUMENTS, *options.split())
    assert message in cli_error("merge", *parts, *options.split())


@pytest.mark.parametrize("by", ["box", "symmetry", "chiral"])
def test_merge_keeps_the_values_and_their_order(by, cli):
    count = ["count", "square", 10, "--by", by]
    for i in "12":
        cli(*count, "--part", f"{i}/2", "--checkpoint", i, "--jobs", i)
    assert cli("merge", 1, 2).stdout == cli(*count).stdout


def test_printed_parts_are_labeled_partial_and_sum_to_the_total(parts, cli):
    outputs = {
        format: cli(*COUNT_ARGUMENTS, f"--part={i}/3", f"--checkpoint={i}.ckpt", "--format", format)
        for i, format in enumerate(["table", "csv", "json"], 1)
    }
    assert all("partial count" in result.stderr for result in outputs.values())
    table = [line.split() for line in outputs["table"].stdout.splitlines()]
    csv = [line.split(",") for line in outputs["csv"].stdout.splitlines()]
    last_rows = [dict(zip(rows[0], rows[-1], strict=True)) for rows in (table, csv)]
    last_rows.append(json.loads(outputs["json"].stdout)[-1])
    assert [row["partial"] for row in last_rows] == ["1/3", "2/3", "3/3"]
    partial_counts = [Fraction(row["free"]) for row in last_rows]
    assert max(partial_counts) < sum(partial_counts) == 63600
    assert cli(*COUNT_ARGUMENTS, "--part=2/3", "-qf", "bfile").stdout.startswith(
        "# partial: part 2/3\n"
    )


@pytest.mark.parametrize("engine", STORED_JOBS)
def test_a_stored_part_merges_with_a_new_part_or_is_rejected(engine, cli, cli_error):
    """If this fails, the partition has changed: increment the engine's plan version."""
    job, stored_path = JOBS[engine], STORED_DIRECTORY / f"{engine}-1-of-2.ckpt"
    cli(*job.arguments, "--part=2/2", "--checkpoint=new", "--jobs=3")
    if load_checkpoint(stored_path)["routes"][0]["units"] == 1:
        assert parse_last_column(cli("merge", stored_path, "new").stdout) == job.expected_counts
    else:
        assert "plan version" in cli_error("merge", stored_path, "new")


def mark_unfinished(data):
    data["routes"][0]["counts"] = None


def test_an_unfinished_part_with_an_unknown_plan_restarts(parts, cli):
    expected = load_checkpoint(parts[1])["routes"][0]["counts"]
    with edit_checkpoint(parts[1]) as data:
        mark_unfinished(data)
        data["routes"][0]["units"] += 1
        for task in data["routes"][0]["tasks"].values():
            task["sums"] = []  # as if the partition had been different
    cli(*COUNT_ARGUMENTS, "--part=2/3", "--checkpoint", parts[1])
    assert sorted(load_checkpoint(parts[1])["routes"][0]["counts"]) == sorted(expected)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("2.ckpt", "of the 3 parts, these are missing: 1, 3"),
        ("1.ckpt 2.ckpt 3.ckpt copy", "copy: part 2/3 is given twice, here and in 2.ckpt"),
        ("1.ckpt 2.ckpt 4.ckpt", "4.ckpt: cannot read it"),
        ("1.ckpt 2.ckpt empty", "empty: this checkpoint is empty"),
        ("1.ckpt 2.ckpt cut", "cut: this checkpoint is corrupt"),
    ],
)
def test_merge_rejects_invalid_files(names, message, parts, cli_error, tmp_path):
    shutil.copy(parts[1], tmp_path / "copy")
    (tmp_path / "empty").touch()
    (tmp_path / "cut").write_bytes(parts[2].read_bytes()[:-100])
    assert message in cli_error("merge", *names.split())


def test_merge_rejects_a_pipe(parts, tmp_path):
    status, _, stderr = run_process(tmp_path, ["merge", *parts[:2], "-"], stdin=subprocess.PIPE)
    assert status == 2 and "-: a checkpoint must be a regular file" in stderr


def test_merge_rejects_an_unfinished_count(cli_error):
    assert "part 1/1 is not finished" in cli_error("merge", STORED_DIRECTORY / "sweep.ckpt")


@pytest.mark.parametrize(
    ("modify", "message"),
    [
        (mark_unfinished, "part 3/3 is not finished"),
        (
            lambda data: data["job"].update(lattice="hex"),
            r"different count \(lattice: expected 'square', got 'hex'",
        ),
        (
            lambda data: data["job"].update(part=[3, 4]),
            r"different count \(parts: expected 3, got 4",
        ),
        (lambda data: data["job"].update(weights=[1]), r"different count \(weights: "),
        (
            lambda data: data["routes"][0].update(engine="sweep"),
            r"\(engine: expected 'growth', got 'sweep'",
        ),
        (lambda data: data["routes"][0].update(units=0), "has plan version 0"),
    ],
)
def test_merge_rejects_an_incompatible_part(modify, message, parts):
    with edit_checkpoint(parts[2]) as data:
        modify(data)
    with pytest.raises(pz.InputError, match=rf"3\.ckpt: .*{message}"):
        merge_table([*map(str, parts)])


@pytest.mark.parametrize(
    "job",
    [
        "list square 1..12",
        "list kite 9 --kind fixed",
        "colorings list d12 --colors 3 --multiplicity",
        "colorings list d20 --content 14,3,3",
    ],
)
def test_the_parts_of_a_listing_have_each_line_once(job, cli):
    parts = [cli(*job.split(), "--part", f"{i}/3", "-j", i).stdout.splitlines() for i in (1, 2, 3)]
    assert all(parts)
    assert Counter(line for part in parts for line in part) == Counter(
        set(cli(*job.split()).stdout.splitlines())
    )


@pytest.mark.parametrize("part", ["0/3", "4/3", "2"])
def test_part_numbers_start_at_1(part, cli_error):
    assert "I from 1 to M" in cli_error(*COUNT_ARGUMENTS, "--part", part)
