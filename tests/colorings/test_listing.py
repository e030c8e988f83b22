"""The enumeration task: its states, parts and text output, and the fast path for large groups."""

import hashlib
import json
import math
import pickle

import numpy as np
import pytest
from colorings import naive_colorings as naive
from hypothesis import given
from hypothesis import strategies as st

import polyzoo as pz
from polyzoo.colorings.engines.orderly import enumeration, recoloring
from polyzoo.colorings.engines.orderly.enumeration import ColoringBatch, create_unconstrained_task
from polyzoo.execution.parts import Part


def format_batch(batch):
    return bytes(batch.format_text(with_multiplicity=True))


def create_task(group, colors=None, content=None, part=(0, 1), process_batch=format_batch):
    group = pz.Group.load(group) if isinstance(group, str) else group
    return create_unconstrained_task(
        group._symmetries, colors or len(content), content, process_batch, Part(*part)
    )


def run_task(task):
    """Return the complete output. Every state is round-tripped through JSON and validated."""
    text, states = b"", [None]
    while states:
        result, remaining_states, work = task.run_unit(states.pop())
        assert work == result.count(b"\n")
        remaining_states = json.loads(json.dumps(remaining_states))
        assert all(task.is_valid_state(state) for state in remaining_states)
        text += result
        states += reversed(remaining_states)
    return text


def build_symmetric_group(site_count, *extra_generators):
    cycle = ",".join(str(site + 1) for site in range(site_count))
    return pz.Group.from_generators(["(1,2)", f"({cycle})", *extra_generators])


@pytest.mark.parametrize("options", [{"colors": 3}, {"content": [3, 2, 3]}])
def test_states_are_json_and_the_task_is_picklable(monkeypatch, options):
    task = create_task("cube:vertices", **options)
    expected = run_task(task)
    assert expected.count(b"\n") == pz.Colorings("cube:vertices", **options).count()
    monkeypatch.setattr(enumeration, "UNIT_WORK_BUDGET", 200)
    assert len(task.run_unit(None)[1]) > 1
    assert run_task(pickle.loads(pickle.dumps(task))) == expected


@pytest.mark.parametrize(
    "state",
    [
        [[1, 1, 1, 2, 2], 6, 6],  # the content word is too short
        [[1, 1, 2, 2, 2, 2], 6, 6],  # another content
        [[1, 1, 1, 2, 2, 2, 0, 0, 1], 6, 6],  # a repeated site
        [[1, 1, 1, 2, 2, 2, 0, 7], 6, 6],  # a site out of range
        [[1, 1, 1, 2, 2, 2, 0, 2**40], 6, 6],
        [[1, 1, 1, 2, 2, 2, 1, 2, 3, 0], 6, 6],  # not canonical
        [[1, 1, 1, 2, 2, 2, 0, 1, 2, 0, 0], 6, 6],  # too deep
        [[1, 1, 1, 2, 2, 2], 0, 3],  # a range that leaves the content
        [[1, 1, 1, 2, 2, 2], 6, 6.0],
    ],
)
def test_invalid_state_is_rejected(state):
    task = create_task("d6", content=[3, 3])
    assert task.is_valid_state([[1, 1, 1, 2, 2, 2, 0, 1, 2, 0], 6, 6])
    assert not task.is_valid_state(state)


@given(st.lists(st.integers(0, 6), max_size=6), st.integers(0, 12), st.integers(0, 6))
def test_any_state_that_is_accepted_lists_colorings_of_the_content(sites, index, value):
    task = create_task("d6", content=[2, 2, 2], process_batch=ColoringBatch.to_arrays)
    state = [[1, 1, 2, 2, 3, 3, *sites], max(6, min(index, 6 + len(sites))), value]
    if task.is_valid_state(state):
        rows, _ = task.run_unit(state)[0]
        assert all(sorted(row) == [1, 1, 2, 2, 3, 3] for row in rows.tolist())


def test_different_listings_have_different_names():
    tasks = [
        create_task("necklace:6", colors=2),
        create_task("d6", colors=2),
        create_task("d6", colors=3),
        create_task("d6", content=[3, 3]),
        create_task("d6", content=[4, 2]),
        create_task("d6", colors=2, part=(0, 2)),
    ]
    assert len({task.name for task in tasks}) == len(tasks)


@pytest.mark.parametrize(
    ("group", "options", "digest"),
    [
        ("d20", {"content": [14, 3, 3], "part": (1, 3)}, "28ad4678be30"),
        ("d12", {"colors": 3, "part": (2, 7)}, "4eca856d6be9"),
    ],
)
def test_a_part_is_the_same_in_every_version(group, options, digest):
    assert hashlib.sha256(run_task(create_task(group, **options))).hexdigest()[:12] == digest


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
@pytest.mark.parametrize("colors", [2, 12, 300])
def test_text_with_each_separator(separator, colors):
    content = [2, *[0] * (colors - 2), 2]
    batch = create_task("necklace:4", content=content, process_batch=lambda batch: batch).run_unit(
        None
    )[0]
    expected = f"1 1 {colors} {colors} 4\n1 {colors} 1 {colors} 2\n".replace(" ", separator)
    assert batch.format_text(True, separator).decode() == expected
    assert batch.format_text(False, separator).decode().splitlines()[0].count(separator) == 3


def test_recoloring_matches_the_search(monkeypatch):
    group = build_symmetric_group(7, "(8,9)")
    assert recoloring.should_recolor(group._symmetries, 4)
    monkeypatch.setattr(enumeration, "BATCH_BYTES", 8000)
    recolored = run_task(create_task(group, colors=4))
    monkeypatch.setattr(recoloring, "MIN_GROUP_ORDER", 10**9)
    assert run_task(create_task(group, colors=4)) == recolored


def test_symmetric_group_needs_one_search_per_partition(monkeypatch):
    searches, search = [], enumeration.ColoringEnumerationTask._enumerate_content
    monkeypatch.setattr(
        enumeration.ColoringEnumerationTask,
        "_enumerate_content",
        lambda task, content: searches.append(content) or search(task, content),
    )
    rows = list(pz.Colorings(build_symmetric_group(9), colors=9))
    assert len(searches) == 30  # the partitions of 9
    assert len({tuple(sorted(row)) for row in rows}) == len(rows) == 24310
    for row in rows[::100]:
        assert [site for sites in naive.list_sites_by_color(row) for site in sites] == list(
            range(9)
        )


@pytest.mark.parametrize("name", ["torus:4x8", "torus:7x7", "torus:8x8", "torus:5x13"])
def test_groups_around_the_sizes_of_masks_and_scans(kernel_build, name):
    """These groups have 32 to 65 sites, and more symmetries than SCAN_CHUNK."""
    group = pz.Group.load(name, "full")
    family = pz.Colorings(group, content=[group.sites - 4, 3, 1])
    rows, multiplicities = map(np.concatenate, zip(*family.batches(jobs=1), strict=True))
    assert len(np.unique(rows, axis=0)) == len(rows) == family.count()
    assert multiplicities.sum() == 4 * math.comb(group.sites, 4)
    assert np.array_equal(group.canonical(rows), rows)
