"""The validation of user-supplied colorings by `Colorings.write`, in batches."""

import re

import numpy as np
import pytest
from colorings.random_problems import build_random_problem

import polyzoo as pz
from polyzoo.colorings import membership


@pytest.mark.parametrize("seed", range(40))
def test_write_accepts_exactly_the_members(tmp_path, seed):
    family, reference = build_random_problem(seed)
    path = tmp_path / "rows.txt"
    members = sorted(row for _, rows in reference.classes.values() for row in rows)
    family.write(path, colorings=members)
    assert path.read_text().splitlines() == [" ".join(row) for row in members]
    non_members = sorted(set(reference.iter_rows()).difference(members))
    for row in non_members[:: len(non_members) // 3 + 1]:
        with pytest.raises(pz.InputError, match=re.escape(f"{row} is not a coloring")):
            family.write(path, colorings=[*members[:5], row, *members[:5]])


@pytest.mark.parametrize(
    "invalid",
    [(1, 2), (1, 2, 3), (1, 1, 1), (1, 2, 2.0), (1, 2, "2"), (1, 2, [2]), {1, 2}, None],
    ids=repr,
)
def test_first_invalid_coloring_is_reported_after_the_preceding_rows(monkeypatch, capfd, invalid):
    monkeypatch.setattr(membership, "BATCH_ENTRIES", 3 * 4)
    family = pz.Colorings("necklace:3", content=[1, 2])
    with pytest.raises(pz.InputError, match=re.escape(f"{invalid} is not a coloring")):
        family.write("-", colorings=[*[(2, 1, 2)] * 5, invalid, (9, 9, 9)])
    assert capfd.readouterr().out == "2 1 2\n" * 5


def test_color_of_another_set_is_rejected(tmp_path):
    family = pz.Colorings("necklace:3", colors={"1": ["a", "b"], "2..3": ["x", "y"]})
    with pytest.raises(pz.InputError, match="is not a coloring"):
        family.write(tmp_path / "rows.txt", colorings=["axy", "xxy"])


def test_arrays_numpy_integers_and_reused_buffers(tmp_path):
    rows = np.array([[1, 2, 2], [2, 1, 2]])

    def iter_in_one_buffer():
        buffer = []
        for buffer[:] in rows.tolist():
            yield buffer

    for colorings in (rows, map(tuple, rows), iter_in_one_buffer()):
        pz.Colorings("necklace:3", colors=2).write(tmp_path / "rows.txt", colorings=colorings)
        assert (tmp_path / "rows.txt").read_text() == "1 2 2\n2 1 2\n"


@pytest.mark.parametrize(("options", "limit"), [({"colors": 3}, 0), ({"content": [2, 2, 2]}, 1)])
def test_valid_rows_are_not_checked_one_by_one(tmp_path, monkeypatch, options, limit):
    family = pz.Colorings("d6", **options)
    rows, checked_rows = family.sample(100, seed=1, repeats=True), []
    monkeypatch.setattr(
        membership.ColoringCanonicalizer,
        "find_content_violation",
        lambda _, row: checked_rows.append(row),
    )
    family.write(tmp_path / "rows.txt", colorings=rows)
    assert len(checked_rows) == limit
