"""The validators and the message formatting that all packages share."""

import numpy as np
import pytest

import polyzoo as pz
from polyzoo import errors

NECKLACE = pz.Group.load("necklace:3")
ROWS = [[1, 2, 0], [1, 0, 2]]

ARRAY_FUNCTIONS = {
    "canonical": NECKLACE.canonical,
    "one coloring": lambda rows: NECKLACE.canonical(rows[1]),
    "classify": NECKLACE.classify,
    "a list of rows": lambda rows: NECKLACE.classify(list(rows)),
    "symmetry_between": lambda rows: NECKLACE.symmetry_between(*rows),
    "from_generators": pz.Group.from_generators,
    "from_points": pz.Group.from_points,
    "a list of points": lambda rows: pz.Group.from_points(list(rows)),
    "elements": lambda rows: pz.Group.from_points(np.eye(3), rows[1]),
    "element": lambda rows: pz.Group.from_points(np.eye(3), "012", element=rows[1]),
    "content": lambda rows: pz.Colorings(NECKLACE, content=rows[1]),
}


@pytest.mark.parametrize("name", ARRAY_FUNCTIONS)
def test_a_mask_is_never_ignored(name):
    ARRAY_FUNCTIONS[name](np.ma.array(ROWS, mask=False))
    with pytest.raises(pz.InputError, match="no masked entries"):
        ARRAY_FUNCTIONS[name](np.ma.array(ROWS, mask=[[0, 0, 0], [0, 1, 0]]))


def test_errors_warnings_and_names_escape_control_characters(tmp_path):
    path = tmp_path / "a\x1b[2J\n.txt"
    with pytest.raises(pz.InputError, match=r"a\\x1b\[2J\\n\.txt: cannot read it"):
        pz.Group.load(path)
    path.write_text("(1,2)")
    assert r"a\x1b[2J\n.txt: 2 sites" in repr(pz.Group.load(path))
    with pytest.warns(errors.PolyzooWarning, match=r"^caf\xe9 \\x9b\\udcff$"):
        errors.warn("caf\xe9 \x9b\udcff")


def test_an_extra_that_fails_to_load_is_not_reported_as_missing(tmp_path, monkeypatch):
    (tmp_path / "too_large.py").write_text("raise ImportError('failed to map segment')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(pz.PolyzooError, match="installed, but cannot be loaded: failed to map"):
        errors.import_optional("too_large", "png")
