"""Sharding the states, here into tiny shards, does not change any count."""

import pickle
import random
import struct
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from published import TERMS
from runs import LimitedExecutor, UnitLimitError, edit_checkpoint, load_checkpoint

import polyzoo as pz
from polyzoo.execution import create_initial_units
from polyzoo.execution.work_queue import WorkQueue
from polyzoo.polyforms.engines.transfer_matrix import shards, tasks
from polyzoo.polyforms.engines.transfer_matrix.directions import build_strips, select_axes
from polyzoo.polyforms.engines.transfer_matrix.kernels import serialization
from polyzoo.polyforms.engines.transfer_matrix.kernels.store import StateStore

FIXED_SQUARES = dict(enumerate(TERMS["A001168"][:20], 1))


@pytest.fixture
def tiny_shards(monkeypatch):
    """Return a list that records, for each new shard, the shard count of its domain."""
    shard_counts, compute_next_position = [], shards.compute_next_position

    def record_shard_count(barrier, sizes, *rest):
        shard_counts.append(sum(map(bool, sizes)))
        return compute_next_position(barrier, sizes, *rest)

    monkeypatch.setattr(shards, "SHARD_BYTES", 6000)
    monkeypatch.setattr(shards, "compute_next_position", record_shard_count)
    return shard_counts


def count_20_squares(**options):
    return pz.counts("square", 20, "fixed", engine="sweep", **options)


def make_strip_task(name, size, width, **options):
    lattice = pz.Lattice.load(name)
    strips = build_strips(lattice, select_axes(lattice, size, False), size)
    candidates = (
        tasks.PolyformTransferMatrixTask(lattice, size, strip, 1 << 30, **options)
        for strip in strips
        if strip.width == width
    )
    return next(task for task in candidates if task.build_plan().last_start_step >= 0)


def run_task(task):
    work_results = [
        work_result for _, work_result in WorkQueue(create_initial_units([task])).run_inline()
    ]
    sums = sum((Counter(work_result.result) for work_result in work_results), Counter())
    return sums, sum(work_result.work for work_result in work_results)


@pytest.mark.parametrize(
    ("lattice", "size", "options"),
    [
        ("hex", 15, {}),
        ("truncated-trihexagonal", 13, {}),
        ("square", 17, {"by": "holes"}),
        ("square", 18, {"where": {"max-degree": "..3"}}),
        ("square", 44, {"where": {"symmetry": "c4"}, "by": "bonds"}),
        ("square", None, {"box": (7, 14), "total": True}),
        ("square", 130, {"box": (5, 26)}),  # its coefficients grow by a limb
    ],
)
def test_shards_change_no_count(lattice, size, options, request):
    expected = pz.counts(lattice, size, engine="sweep", jobs=1, **options)
    shard_counts = request.getfixturevalue("tiny_shards")
    assert pz.counts(lattice, size, engine="sweep", jobs=3, **options) == expected
    assert max(shard_counts) > 2


def test_shards_repeat_little_work(tiny_shards):
    sums, work = run_task(make_strip_task("hex", 20, 10))
    unsplit_sums, unsplit_work = run_task(make_strip_task("hex", 20, 10, can_split=False))
    assert max(tiny_shards) > 8
    assert sums == unsplit_sums and unsplit_work <= work < 1.15 * unsplit_work


def test_oversized_shard_splits_again(tiny_shards, monkeypatch):
    monkeypatch.setattr(tasks, "RESPLIT_FACTOR", 1)
    assert count_20_squares() == FIXED_SQUARES and tiny_shards


def test_narrow_and_wide_shards_mix(tiny_shards, monkeypatch):
    run_unit, rng = tasks.PolyformTransferMatrixTask.run_unit, random.Random(1)

    def run_widened(task, state):
        if state is not None and rng.random() < 0.5:
            position, chunks = shards.unpack_state(state)
            state = position._replace(wide=True).pack_state(chunks)
        return run_unit(task, state)

    monkeypatch.setattr(tasks.PolyformTransferMatrixTask, "run_unit", run_widened)
    assert count_20_squares(jobs=1) == FIXED_SQUARES and tiny_shards


def test_shards_are_picklable(tiny_shards):
    class PicklingExecutor(ThreadPoolExecutor):
        def submit(self, function, *arguments):
            def copy_by_pickle(value):
                return pickle.loads(pickle.dumps(value))

            return super().submit(lambda: copy_by_pickle(function(*copy_by_pickle(arguments))))

    with PicklingExecutor(2) as executor:
        assert count_20_squares(executor=executor) == FIXED_SQUARES and tiny_shards


def get_pending_states(data):
    return [state for task in data["routes"][0]["tasks"].values() for state in task["pending"]]


def test_repeatedly_interrupted_count_resumes(tiny_shards, tmp_path):
    path, kinds, counts = tmp_path / "ckpt", set(), None
    while counts is None:
        try:
            counts = count_20_squares(checkpoint=path, executor=LimitedExecutor(41), jobs=1)
        except UnitLimitError:
            kinds |= {state[0] for state in get_pending_states(load_checkpoint(path)) if state}
    assert counts == FIXED_SQUARES and kinds == {shards.SHARD, shards.SORTED}


@pytest.mark.parametrize(
    ("field", "value"), [(0, "other"), (1, -1), (1, 10**6), (2, 0), (3, 0), (6, b"short"), (6, 5)]
)
def test_corrupt_shard_is_rejected(field, value, tiny_shards, tmp_path):
    path = tmp_path / "ckpt"
    with pytest.raises(UnitLimitError):
        count_20_squares(checkpoint=path, executor=LimitedExecutor(60), jobs=1)
    with edit_checkpoint(path) as data:
        next(state for state in get_pending_states(data) if state)[field] = value
    with pytest.raises(pz.InputError, match="corrupt"):
        count_20_squares(checkpoint=path)


def test_inconsistent_shards_are_rejected(tiny_shards, tmp_path):
    path = tmp_path / "ckpt"
    with pytest.raises(UnitLimitError):
        count_20_squares(checkpoint=path, executor=LimitedExecutor(60), jobs=1)
    with edit_checkpoint(path) as data:
        task = next(entry for entry in data["routes"][0]["tasks"].values() if any(entry["pending"]))
        position, chunks = shards.unpack_state(task["pending"][0])
        task["pending"].append(position._replace(kind=shards.SORTED, step=1).pack_state(chunks))
    with pytest.raises(pz.InputError, match="corrupt"):
        count_20_squares(checkpoint=path)


def test_many_threads_stay_within_the_memory_limit():
    assert count_20_squares(jobs=64, memory="4M") == FIXED_SQUARES


def parse_chunk(chunk, auxiliary_words):
    """Return each state's occupancy, labels, auxiliary words, minimum size and coefficients."""
    width, limbs, count, _ = struct.unpack_from("4Q", chunk)
    rest = chunk[32:]

    def read_integer(words):
        nonlocal rest
        head, rest = rest[: 8 * words], rest[8 * words :]
        return int.from_bytes(head, "little")

    records = []
    for _ in range(count):
        state = read_integer(width), read_integer(width), read_integer(auxiliary_words)
        high, low = divmod(read_integer(1), 2**32)
        records.append((*state, low, tuple(read_integer(limbs) for _ in range(low, high + 1))))
    assert not rest
    return records


def build_chunk(records, width, limbs, auxiliary_words):
    chunk = struct.pack("4Q", width, limbs, len(records), sum(len(record[4]) for record in records))
    for occupancy, labels, auxiliary, low, coefficients in records:
        sizes = low + 2**32 * (low + len(coefficients) - 1)
        fields = [(occupancy, width), (labels, width), (auxiliary, auxiliary_words), (sizes, 1)]
        fields += [(coefficient, limbs) for coefficient in coefficients]
        chunk += b"".join(value.to_bytes(8 * words, "little") for value, words in fields)
    return chunk


def generate_records(rng, width, limbs, auxiliary_words):
    return [
        (
            rng.getrandbits(rng.choice([9, 64 * width])),
            rng.getrandbits(rng.choice([9, 64 * width])),
            rng.getrandbits(64 * auxiliary_words),
            rng.randrange(20),
            tuple(rng.getrandbits(64 * limbs) for _ in range(rng.randint(1, 5))),
        )
        for _ in range(rng.randint(1, 40))
    ]


@pytest.mark.parametrize("seed", range(8))
def test_chunks_hold_every_state_and_group_equal_keys(seed):
    rng = random.Random(seed)
    auxiliary_words, slots = rng.randrange(3), rng.getrandbits(5) | 0b111 | (1 << 100)
    forms = [(rng.randint(1, 2), rng.randint(1, 3), auxiliary_words) for _ in range(3)]
    expected = [generate_records(rng, *form) for form in forms]
    store = StateStore(32, 8 * auxiliary_words, 1 << 20)
    serialization.load_states(
        store, [build_chunk(records, *form) for records, form in zip(expected, forms, strict=True)]
    )
    chunks = [chunk for chunk in serialization.serialize_states(store, 7, slots) if chunk]
    actual = [parse_chunk(chunk, auxiliary_words) for chunk in chunks]
    assert all(serialization.is_valid_chunk(chunk, 8 * auxiliary_words, 24) for chunk in chunks)
    assert sorted(record for records in actual for record in records) == sorted(
        record for records in expected for record in records
    )
    keys = [{(record[0] >> 4) & slots for record in records} for records in actual]
    assert len(keys) > 1 and sum(map(len, keys)) == len(set().union(*keys))


def test_chunk_with_wrong_length_or_size_is_invalid():
    chunk = build_chunk([(16, 1, 0, 3, (5, 6)), (32, 1, 0, 2, (7,))], 1, 1, 0)
    assert serialization.is_valid_chunk(chunk, 0, 4)
    assert not serialization.is_valid_chunk(chunk, 0, 3) and not serialization.is_valid_chunk(
        chunk, 8, 4
    )
    assert not any(serialization.is_valid_chunk(chunk[:end], 0, 4) for end in range(len(chunk)))
    for word in (0, 1, 2, 3, 6, 11):  # the header, and each state's sizes
        for value in (0, 5, 2**63 + 1, 2**64 - 1):
            changed = chunk[: 8 * word] + struct.pack("Q", value) + chunk[8 * word + 8 :]
            assert serialization.is_valid_chunk(changed, 0, 4) == ((word, value) == (11, 0))
