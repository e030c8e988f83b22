"""A warning about a file names it, and no other warning does."""

import warnings
from pathlib import Path

import pytest
from formats.reader_helpers import capture_warnings

import polyzoo as pz
from polyzoo.errors import warn

TITLED_KEYS = "My pieces\n\nsquare_7\nsquare_b\n"
POSCAR = "Cu\n1\n2 0 0\n0 2 0\n0 0 2\n1\nDirect\n0 0 0\n"
BENT_WATER = "3\nwater\nO 0 0 0\nH 0.76 0.59 0\nH -0.80 0.62 0\n"
PACKING = 'My packings\n{"lattice": "square", "pieces": [[[0, 0]]]}\n'


@pytest.fixture(autouse=True)
def _working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("a.keys", TITLED_KEYS, lambda path: list(pz.read_shapes(path))),
        ("a.keys", TITLED_KEYS, lambda path: pz.Packings("2x3", path)),
        ("a.jsonl", PACKING, lambda path: list(pz.read_packings(path))),
        ("a.csv", "a,b,c\n1,1,2\n1,2,2\n", lambda path: pz.read_colorings(path, "necklace:3")),
        ("a.txt", "My group\n1 2 0\n", pz.Group.load),
        ("a.vasp", POSCAR, pz.Group.load),
        ("a.xyz", BENT_WATER, pz.Group.load),
    ],
)
def test_every_reader_names_its_file_once(name, text, read):
    Path(name).write_text(text)
    with capture_warnings() as messages:
        read(name)
    assert messages and all(
        message.startswith(f"{name}: ") and message.count(name) == 1 for message in messages
    )


def test_partly_read_file_is_not_named_in_unrelated_warnings():
    Path("a.keys").write_text(TITLED_KEYS)
    Path("b.jsonl").write_text(PACKING)
    shapes, packings = pz.read_shapes("a.keys"), pz.read_packings("b.jsonl")
    with capture_warnings() as messages:
        next(shapes), next(packings)
        warn("elsewhere")
        list(shapes)
        warn("later")
    assert [message.partition(":")[0] for message in messages] == [
        "a.keys",
        "b.jsonl",
        "elsewhere",
        "later",
    ]


def test_raised_warning_clears_the_file_context():
    Path("a.keys").write_text(TITLED_KEYS)
    with warnings.catch_warnings(action="error"):
        with pytest.raises(pz.PolyzooWarning, match=r"^a\.keys: "):
            list(pz.read_shapes("a.keys"))
        with pytest.raises(pz.PolyzooWarning, match=r"^later$"):
            warn("later")


@pytest.mark.parametrize("line", ["draw", "draw --cut"])
def test_copies_cause_no_warning(line, cli):
    assert cli(*line.split(), stdin="S4\t3\n").stderr == ""
