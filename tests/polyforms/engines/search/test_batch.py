"""Batched path suffixes, compared with the search that adds one cell at a time."""

from itertools import islice

import pytest
from oracle import CATALOG
from polyforms.engines.helpers import find_size_with_count, load_test_lattice
from random_lattices import SAMPLES

import polyzoo as pz
from polyzoo.classes import KINDS
from polyzoo.polyforms.engines.search.kernels.sinks import HistogramSink, KeyLineSink
from polyzoo.polyforms.engines.search.options import SearchOptions
from polyzoo.polyforms.engines.search.tasks import PolyformSearchTask
from polyzoo.polyforms.shape_filter import ShapeFilter

UNBATCHED = {"bonds": "0.."}  # always true, but a pruning filter disables batches


def decode_path(key):
    number = int(key.removeprefix("square_")[::-1], 32)
    return [position for position in range(number.bit_length()) if number >> position & 1]


def iter_unit_outputs(lattice, size, kind, where=None, state=None):
    """Yield the output of each unit."""
    task = PolyformSearchTask(
        SearchOptions(ShapeFilter.from_arguments(lattice, size, kind, where=where)), KeyLineSink
    )
    states = [state]
    while states:
        lines, remaining_states, _ = task.run_unit(states.pop())
        states += reversed(remaining_states)
        yield lines


def list_keys(*arguments, **options):
    return b"".join(iter_unit_outputs(*arguments, **options)).split()


@pytest.mark.parametrize("name", [*CATALOG, *SAMPLES])
def test_batched_listing_matches_unbatched(name, tmp_path, kernel_build):
    lattice = load_test_lattice(name, tmp_path)
    size = max(4, find_size_with_count(lattice, 3000))
    for kind in KINDS:
        assert list_keys(lattice, size, kind) == list_keys(lattice, size, kind, UNBATCHED)


def test_unit_ends_within_batch(kernel_build):
    assert sum(map(bool, iter_unit_outputs("square", 12, "fixed"))) > 5
    assert list_keys("square", 12, "fixed") == list_keys("square", 12, "fixed", UNBATCHED)


# The first shapes are compact, and have over 64 untried cells in space. The depths of 74 squares
# are the greatest that fit 16 bits.
@pytest.mark.parametrize(("name", "size"), [("square", 74), ("square", 75), ("fcc", 50)])
def test_large_listing_prefix_matches_unbatched(name, size, kernel_build):
    batched, unbatched = (pz.Polyforms(name, size, where=where) for where in (None, UNBATCHED))
    assert list(islice(batched, 3000)) == list(islice(unbatched, 3000))


def test_batch_at_maximum_depth(kernel_build):
    """A row of squares: after the root, its cells have the odd positions."""
    row = pz.Shape.from_cells("square", [(0, y) for y in range(74)])
    state = (71, 0, *range(1, 2 * 71, 2))
    keys = list_keys("square", 74, "free", state=state)
    assert row.key.encode() in keys
    assert keys == list_keys("square", 74, "free", UNBATCHED, state=state)


def test_unit_stopped_outside_box_is_resumable(kernel_build):
    """A batch ignores the box, so the shape at which its budget runs out need not fit."""
    task = PolyformSearchTask(
        SearchOptions(ShapeFilter.from_arguments("square", 16, "fixed", box=(4, 16))), HistogramSink
    )
    states = [None]
    for _ in range(5):
        _, remaining_states, _ = task.run_unit(states.pop())
        assert all(map(task.is_valid_state, remaining_states))
        states += reversed(remaining_states)
    assert states


def test_unit_started_outside_box_emits_all_later_shapes():
    """The column's fifth cell, the first of its suffix, is outside the box."""
    column = decode_path(pz.Shape.from_cells("square", [(0, y) for y in range(7)]).key)
    task = PolyformSearchTask(
        SearchOptions(ShapeFilter.from_arguments("square", 7, "fixed", box=(7, 4))), KeyLineSink
    )
    state = (0, *column)
    assert task.is_valid_state(state)
    keys = task.run_unit(None)[0].split()
    later = [key for key in keys if decode_path(key.decode()) > column]
    assert later
    assert task.run_unit(state)[0].split() == later


def test_unit_starts_at_any_shape():
    """Checkpoints have states at every level."""
    keys = list_keys("square", 7, "fixed")
    for i in range(0, len(keys), 19):
        path = decode_path(keys[i].decode())
        assert list_keys("square", 7, "fixed", state=(0, *path)) == keys[i:]
