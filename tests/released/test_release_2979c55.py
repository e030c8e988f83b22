"""Data that release 2979c55 stored opens without loss. See `write_2979c55.py`.

If a test here fails, fix the code: users cannot regenerate their files.
"""

import json
import pickle
import shutil
from pathlib import Path

import pytest
from runs import LimitedExecutor, edit_checkpoint, invoke_cli, load_checkpoint, sum_work_of_all_runs

import polyzoo as pz

FILES = Path(__file__).with_name("2979c55")
INDEX = json.loads((FILES / "index.json").read_text())
COUNTS = INDEX["counts"]
PARTITIONED_COUNTS = [name for name in COUNTS if (FILES / f"{name}-1-of-2.ckpt").exists()]
ROTATED_GRIDS = {"grid": "grid-turned", "grid-turned": "grid"}

pytestmark = pytest.mark.filterwarnings("ignore:this checkpoint does not store the lattice basis")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """Work on a copy of the files, since a count writes to its checkpoint."""
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "files"))


def run_count(name, path, *options):
    arguments = COUNTS[name]["arguments"].split()
    return invoke_cli("count", *arguments, "--checkpoint", path, "--format=csv", *options).stdout


@pytest.mark.parametrize("name", COUNTS)
def test_a_finished_checkpoint_needs_no_work(name, unit_work):
    assert run_count(name, f"{name}.ckpt") == COUNTS[name]["table"]
    assert name in ROTATED_GRIDS or not unit_work  # the grids are recounted at small sizes
    assert invoke_cli("merge", f"{name}.ckpt", "--format=csv").stdout == COUNTS[name]["table"]


@pytest.mark.parametrize("name", COUNTS)
def test_an_interrupted_count_resumes_without_losing_work(name, unit_work):
    path = f"{name}-stopped.ckpt"
    stored_work = sum_work_of_all_runs(path)
    assert run_count(name, path) == COUNTS[name]["table"]
    assert stored_work and unit_work
    assert name in ROTATED_GRIDS or sum_work_of_all_runs(path) == stored_work + sum(unit_work)


@pytest.mark.parametrize("name", COUNTS)
def test_a_finished_count_can_be_verified(name):
    assert run_count(name, f"{name}.ckpt", "--verify") == COUNTS[name]["table"]
    assert len(load_checkpoint(Path(f"{name}.ckpt"))["routes"]) == 2


@pytest.mark.parametrize("name", PARTITIONED_COUNTS)
def test_parts_merge_whichever_version_finished_them(name):
    run_count(name, f"{name}-2-of-2-stopped.ckpt", "--part=2/2")
    for second_part in (f"{name}-2-of-2.ckpt", f"{name}-2-of-2-stopped.ckpt"):
        merged = invoke_cli("merge", f"{name}-1-of-2.ckpt", second_part, "--format=csv")
        assert merged.stdout == COUNTS[name]["table"]


@pytest.mark.parametrize("name", PARTITIONED_COUNTS)
def test_a_new_part_merges_unless_its_plan_is_newer(name):
    run_count(name, "new.ckpt", "--part=2/2")
    arguments = ["merge", f"{name}-1-of-2.ckpt", "new.ckpt", "--format=csv"]
    if load_checkpoint(Path("new.ckpt"))["routes"][0]["units"] == 1:
        assert invoke_cli(*arguments).stdout == COUNTS[name]["table"]
    else:
        assert (
            "new.ckpt: this part has plan version 2 and" in invoke_cli(*arguments, status=2).stderr
        )


def count_symmetric_octominoes(name, **options):
    return pz.counts(f"{name}.toml", 8, where={"symmetry": "d1-axis"}, **options)[8]


def test_the_rotated_grid_has_the_same_name_but_different_mirrors():
    assert pz.Lattice.load("grid.toml").name == pz.Lattice.load("grid-turned.toml").name
    assert {name: count_symmetric_octominoes(name) for name in ROTATED_GRIDS} == {
        "grid": 23,
        "grid-turned": 5,
    }


@pytest.mark.parametrize(("name", "rotated_name"), ROTATED_GRIDS.items())
def test_a_new_checkpoint_stores_the_basis(name, rotated_name):
    count_symmetric_octominoes(name, checkpoint="new.ckpt")
    with pytest.raises(pz.InputError, match=r"different count \(basis: "):
        count_symmetric_octominoes(rotated_name, checkpoint="new.ckpt")


@pytest.mark.parametrize(("name", "rotated_name"), ROTATED_GRIDS.items())
def test_a_finished_checkpoint_of_the_rotated_grid_is_rejected(name, rotated_name):
    with pytest.raises(pz.InputError, match="has a different basis"):
        count_symmetric_octominoes(rotated_name, checkpoint=f"{name}.ckpt")
    with pytest.warns(pz.PolyzooWarning, match="does not store the lattice basis"):
        actual = count_symmetric_octominoes(
            name, checkpoint=f"{name}.ckpt", executor=LimitedExecutor(0)
        )
    assert actual == count_symmetric_octominoes(name)


@pytest.mark.parametrize(("name", "rotated_name"), ROTATED_GRIDS.items())
def test_an_unfinished_checkpoint_of_the_rotated_grid_is_rejected_at_the_end(name, rotated_name):
    path = Path(f"{name}.ckpt")
    with edit_checkpoint(path) as data:  # as if it had been stopped just before its end
        data["routes"][0]["counts"] = None
    for _ in range(2):
        with pytest.raises(pz.InputError, match="started by a different count"):
            count_symmetric_octominoes(rotated_name, checkpoint=path)
    assert count_symmetric_octominoes(name, checkpoint=path) == count_symmetric_octominoes(name)
    assert "basis" in load_checkpoint(path)["job"]


def test_a_strip_resumes_only_in_the_cell_order_that_its_name_states():
    path = Path("sweep-rows-stopped.ckpt")
    run_count("sweep-rows", path)
    with edit_checkpoint(path) as data:
        (run,) = data["routes"]
        assert all(name.endswith(" by rows") for name in run["tasks"])
        run["counts"] = None
        run["tasks"] = {
            name.replace("by rows", "by distance"): task | {"sums": []}
            for name, task in run["tasks"].items()
        }
    assert run_count("sweep-rows", path) == COUNTS["sweep-rows"]["table"]


@pytest.mark.parametrize("lattice", INDEX["keys"])
def test_keys_lattice_files_and_pickled_shapes(lattice):
    pickled = pickle.loads(Path("shapes.pickle").read_bytes())[lattice]
    family = set(pz.Polyforms(lattice, 4, "one-sided"))
    for shape, (key, cells) in zip(pickled, INDEX["keys"][lattice].items(), strict=True):
        assert shape == pz.Shape.parse(key, lattice=lattice)
        assert (shape.key, json.dumps(shape.cells)) == (key, cells)
        assert shape in family


@pytest.mark.parametrize("name", INDEX["colorings"])
def test_representatives_of_colorings(name):
    stored, group = INDEX["colorings"][name], pz.Group.load(name)
    rows = [tuple(map(int, row)) for row in stored["rows"].split()]
    assert list(pz.Colorings(group, **stored["options"])) == rows
    permutation = group.permutations()[-1]
    assert [group.canonical([row[site] for site in permutation]) for row in rows] == rows
