"""Adding one module to shapes/properties makes a new property available everywhere."""

import csv
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import naive
import oracle
import pytest

import polyzoo

PACKAGE = Path(polyzoo.__file__).parent


@pytest.fixture(scope="module")
def run_python(tmp_path_factory):
    """A function that runs Python on a copy of the package with the property leaves.py."""
    directory = tmp_path_factory.mktemp("extended")
    shutil.copytree(PACKAGE, directory / "polyzoo")
    shutil.copy(Path(__file__).with_name("leaves.py"), directory / "polyzoo/shapes/properties")

    def run_python(*arguments, stdin="", **variables):
        environment = os.environ | {"PYTHONPATH": str(directory)} | variables
        process = subprocess.run(
            [sys.executable, *arguments],
            input=stdin,
            capture_output=True,
            text=True,
            cwd=directory,
            env=environment,
        )
        assert process.returncode == 0, process.stderr
        return process.stdout

    return run_python


@pytest.fixture
def run_cli(run_python):
    return lambda line, **options: run_python("-m", "polyzoo", *line.split(), **options)


def count_leaves(lattice, size, kind="free"):
    """Return the number of leaves of each shape, by key."""
    grid = oracle.get_naive_grid(lattice)
    return {
        grid.compute_key(shape): sum(
            len(set(grid.list_neighbors(cell)) & set(shape)) == 1 for cell in shape
        )
        for shape in grid.enumerate_classes(size, kind)
    }


def parse_csv(text):
    return list(csv.DictReader(text.splitlines()))


def test_attribute_and_caption(run_python):
    script = """
import polyzoo as pz
cross = pz.Shape.named("X5")
print(cross.leaves, "leaves: 4" in pz.draw([cross], captions="leaves").svg)
print(pz.Shape.leaves.__doc__)
"""
    assert run_python("-c", script) == "4 True\nCells with exactly one neighbor.\n"


def test_info_appends_column(run_cli):
    expected = count_leaves("hex", 5)
    table = parse_csv(run_cli("info --format csv", stdin="\n".join(expected)))
    assert list(table[0])[-2:] == ["box", "leaves"]
    assert {row["key"]: int(row["leaves"]) for row in table} == expected


def test_list_and_convert_filter(run_cli):
    leaf_counts = count_leaves("triangle", 7)
    expected = sorted(key for key, value in leaf_counts.items() if value >= 3)
    assert 0 < len(expected) < len(leaf_counts)
    assert sorted(run_cli("list triangle 7 --where leaves=3..").split()) == expected
    converted = run_cli("convert --where leaves=3.. --format key", stdin="\n".join(leaf_counts))
    assert sorted(converted.split()) == expected


def test_rows_before_failing_shape_are_printed(run_python):
    keys = list(count_leaves("hex", 5))
    script = f"""
import sys
import polyzoo as pz
from polyzoo.cli import main
from polyzoo.shapes.properties import PROPERTY_REGISTRY

record = PROPERTY_REGISTRY["leaves"]

def compute_or_raise(shape):
    if shape.key == {keys[9]!r}:
        raise pz.InputError("rejected shape")
    return record.compute(shape)

PROPERTY_REGISTRY["leaves"] = record._replace(compute=compute_or_raise)
sys.argv[1:] = ["info", "--format", "csv"]
assert main.run_command_line() == (2, "rejected shape")
"""
    assert [
        row["key"] for row in parse_csv(run_python("-c", script, stdin="\n".join(keys)))
    ] == keys[:9]


def test_parts_of_verified_histogram_merge(run_cli):
    for part in (1, 2):
        run_cli(f"count square 7 --by leaves --verify --part {part}/2 --checkpoint {part}.ckpt")
    table = [
        row for row in parse_csv(run_cli("merge 1.ckpt 2.ckpt --format csv")) if row["size"] == "7"
    ]
    for kind in naive.KINDS:
        actual = {int(row["leaves"]): int(row[kind]) for row in table}
        assert actual == Counter(count_leaves("square", 7, kind).values())


def test_symmetric_engine_with_python_and_native_properties(run_cli):
    grid, leaf_counts = oracle.get_naive_grid("square"), count_leaves("square", 7)
    properties = {
        grid.compute_key(shape): grid.compute_properties(shape)
        for shape in grid.enumerate_classes(7, "free")
    }
    expected = Counter(
        (leaf_counts[key], values["bonds"])
        for key, values in properties.items()
        if values["order"] > 1
    )
    line = "count square 7 -k free -w order=2.. --by leaves --by bonds --engine symmetric -f csv"
    table = [row for row in parse_csv(run_cli(line)) if row["size"] == "7"]
    assert {(int(row["leaves"]), int(row["bonds"])): int(row["free"]) for row in table} == expected


def test_help_and_completion(run_python, run_cli):
    assert "box or leaves." in " ".join(run_cli("count --help").split())
    completions = run_python(
        "-m",
        "polyzoo",
        _POLYZOO_COMPLETE="bash_complete",
        COMP_WORDS="polyzoo count square 5 --where lea",
        COMP_CWORD="5",
    )
    assert completions.split() == ["plain,leaves=0", "plain,leaves=1.."]
