"""Data that release f1b2c94 stored opens without loss. See `write_f1b2c94.py`.

If a test here fails, fix the code: users cannot regenerate their files.
"""

import json
import pickle
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from runs import invoke_cli, sum_work_of_all_runs

import polyzoo as pz

FILES = Path(__file__).with_name("f1b2c94")
INDEX = json.loads((FILES / "index.json").read_text())
COUNTS = INDEX["counts"]
INTERRUPTED_COUNTS = [name for name in COUNTS if (FILES / f"{name}-stopped.ckpt").exists()]
# The options that state a default of the release which has since changed; see CHANGELOG.md.
UPGRADE_OPTIONS = {"packings-sticks": ["--crossings"]}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """Work on a copy of the files, since a count writes to its checkpoint."""
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "files"))


def run_count(name, path, *options):
    arguments = [*shlex.split(COUNTS[name]["command"]), *UPGRADE_OPTIONS.get(name, ())]
    return invoke_cli(*arguments, "--checkpoint", path, "--format=csv", *options).stdout


@pytest.mark.parametrize("name", COUNTS)
def test_a_finished_checkpoint_needs_no_work(name, unit_work):
    assert run_count(name, f"{name}.ckpt") == COUNTS[name]["table"]
    assert not unit_work


@pytest.mark.parametrize("name", INTERRUPTED_COUNTS)
def test_an_interrupted_count_resumes_without_losing_work(name, unit_work):
    path = f"{name}-stopped.ckpt"
    stored_work = sum_work_of_all_runs(path)
    assert run_count(name, path) == COUNTS[name]["table"]
    assert stored_work and unit_work
    assert sum_work_of_all_runs(path) == stored_work + sum(unit_work)


@pytest.mark.parametrize("name", INTERRUPTED_COUNTS)
def test_a_resumed_part_merges_with_a_stored_part(name):
    second_part = f"{name}-2-of-2-stopped.ckpt"
    run_count(name, second_part, "--part=2/2")
    merged = invoke_cli("merge", f"{name}-1-of-2.ckpt", second_part, "--format=csv")
    assert merged.stdout == COUNTS[name]["table"]


@pytest.mark.parametrize("path", sorted(path.name for path in FILES.glob("packings-sticks*")))
def test_a_checkpoint_with_crossings_is_rejected_without_the_option(path, cli_error):
    arguments, contents = shlex.split(COUNTS["packings-sticks"]["command"]), Path(path).read_bytes()
    part = ["--part", f"{path.split('-')[2]}/2"] if "-of-" in path else []
    assert "crossings" in cli_error(*arguments, *part, "--checkpoint", Path(path).absolute())
    assert Path(path).read_bytes() == contents


@pytest.mark.filterwarnings("error:.*waiting for these parts")
def test_an_unfinished_exchange_resumes():
    paths = [f"exchange-{index}-of-2.ckpt" for index in (1, 2)]

    def resume_part(index):
        part_options = {"part": (index, 2), "exchange": "exchange", "checkpoint": paths[index - 1]}
        return pz.counts("square", 19, "fixed", engine="sweep", **part_options)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(resume_part, (1, 2)))
    assert invoke_cli("merge", *paths, "--format=csv").stdout == INDEX["exchange"]["table"]


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("pentominoes", pz.Packings("20x3", "pentominoes")),
        ("gaps", pz.Packings("###/#??", "##", copies="any")),
    ],
)
def test_files_and_pickles_of_packings(name, family):
    unpickled = pickle.loads(Path("packings.pickle").read_bytes())[name]
    assert len(unpickled) == family.count()
    assert all(packing in family for packing in unpickled)
    assert list(pz.read_packings(f"{name}.jsonl")) == unpickled
    assert list(pz.read_packings(f"{name}.txt")) == unpickled


def test_a_text_file_of_solid_packings():
    family = pz.Packings("3x3x3", "soma")
    assert [packing in family for packing in pz.read_packings("soma.txt")] == [True, True]


@pytest.mark.parametrize("path", ["poscar/1.vasp", "cif/1.cif", "xyz/1.xyz"])
def test_files_of_structures(path):
    expected = next(pz.Colorings("gehlenite.cif").structures())
    assert sorted(pz.Group.load(path).layout.elements) == sorted(expected.elements)
