"""Seeded fuzzing of the parsers: every input yields a result or a one-line PolyzooError.

formats/shapes/test_round_trips.py and lattices/test_fuzz.py corrupt valid files at random. These
inputs follow each grammar instead, so that they pass its first checks. Under .ci/sanitize, they
also test the kernels' bounds.
"""

import copy
import gzip
from contextlib import contextmanager, suppress

import pytest
from formats.shapes.helpers import read_from_memory
from hypothesis import given, settings
from hypothesis import strategies as st
from runs import (
    JOBS,
    STORED_DIRECTORY,
    STORED_JOBS,
    LimitedExecutor,
    UnitLimitError,
    load_checkpoint,
    save_checkpoint,
)

import polyzoo as pz
from polyzoo.cli.count_formats import describe_count, print_counts
from polyzoo.cli.equivalence_notes import SHAPE_NOTES

BOUNDARY_INTEGERS = [
    -1,
    255,
    256,
    2**15,
    2**31 - 1,
    2**31,
    2**32,
    2**63,
    2**64,
    -(2**31) - 1,
    10**400,
]
INTEGERS = st.integers(0, 20) | st.sampled_from(BOUNDARY_INTEGERS)
MISTYPED_VALUES = st.sampled_from(
    [None, True, "", "free", "box", "a\nb", "é", 0.5, 1e300, [], [[]], [0], {}]
)


@contextmanager
def allow_one_line_errors():
    try:
        yield
    except pz.PolyzooError as error:
        assert len(str(error).splitlines()) == 1


def check_shapes(contents, format, lattice=None):
    """Check that each parsed shape is valid, and that its key round-trips."""
    shapes = []
    with allow_one_line_errors():
        shapes = read_from_memory(contents, format, lattice)
    for shape in shapes:
        assert pz.Shape.from_cells(shape.lattice, shape.cells) == shape
        assert pz.Shape.parse(shape.key) == shape
    return shapes


def join_tokens(*tokens, max_tokens):
    return st.lists(st.sampled_from(tokens), max_size=max_tokens).map("".join)


@settings(max_examples=300)
@given(
    st.sampled_from(["square", "triangle", "kite", "stick", "diamond", "bcc14", "hypercube"]),
    st.integers(0, 255) | st.integers(0, 1 << 200),
    st.sampled_from(["{:x}"] * 5 + ["{:X}", "0{:x}", "-{:x}", "{:x}_", "{:_x}", "{:x}\0"]),
)
def test_keys(lattice, number, template):
    check_shapes(f"{lattice}_{template.format(number)}", "key")


@settings(max_examples=300)
@given(join_tokens(*"aabbbccddeAf", max_tokens=6), st.sampled_from([1, 2, 3, 6]))
def test_turns(word, repeat_count):
    """A repeated word often forms a closed boundary, and often intersects itself."""
    check_shapes(word * repeat_count, "turns")


@settings(max_examples=300)
@given(join_tokens(*"1234512345067", max_tokens=7), st.sampled_from([1, 2, 3, 6]))
def test_boundary_edge_codes(word, repeat_count):
    check_shapes(word * repeat_count, "bec")


@pytest.mark.filterwarnings("ignore::polyzoo.PolyzooWarning")
@settings(max_examples=300)
@given(
    st.sampled_from([None, "square", "king", "hex", "triangle", "cube", "kite"]),
    join_tokens(*"###..  \n\n|\t\r^v", "# #", "##", " | ", "\n\n", "lattice: hex\n", max_tokens=24),
)
def test_pictures(lattice, text):
    check_shapes(text, "text", lattice)


@st.composite
def draw_pcube_record(draw):
    sides = draw(st.lists(st.integers(1, 3) | st.sampled_from([0, 255]), min_size=3, max_size=3))
    length = min(40, (sides[0] * sides[1] * sides[2] + 7) // 8)
    bits = st.sampled_from([0, 1, 3, 15, 255]) | st.integers(0, 255)
    return bytes(sides + draw(st.lists(bits, min_size=length, max_size=length)))


@settings(max_examples=300)
@given(
    st.lists(draw_pcube_record(), max_size=3),
    st.sampled_from([b"\0\0", b"\1\0", b"\0\1", b"\1\1", b"\2\0", b"\0\2"]),
    st.sampled_from([b"\0", b"\0", b"\1", b"\2", b"\x81\0", b"\xff" * 9 + b"\1", b"\x80" * 20]),
)
def test_pcube(records, flags, count):
    body = gzip.compress(b"".join(records), mtime=0) if flags[1] == 1 else b"".join(records)
    check_shapes(b"\xcb\xec\xcb\xec" + flags + count + body, "pcube")


def iter_entries(data):
    """Yield (container, key) for each entry of each list or dict nested in `data`."""
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from iter_entries(data[key])


def make_similar_values(value):
    if isinstance(value, bytes) and value:
        byte = st.tuples(st.integers(0, len(value) - 1), st.binary(min_size=1, max_size=1))
        patched = byte.map(lambda patch: value[: patch[0]] + patch[1] + value[patch[0] + 1 :])
        return patched | st.binary(min_size=len(value), max_size=len(value)) | st.just(value[8:])
    if isinstance(value, int | float):
        return st.sampled_from([value + 1, value - 1, -value]) | INTEGERS
    return INTEGERS


def mutate_entries(draw, data):
    """Replace, delete or duplicate one or two entries of `data`, at any depth."""
    random = draw(st.randoms(use_true_random=True))  # uniform, unlike Hypothesis's
    for _ in range(draw(st.integers(1, 2))):
        container, key = random.choice([*iter_entries(data)] or [([0], 0)])
        action = random.choice(["similar", "similar", "odd", "drop", "repeat"])
        if action == "drop":
            del container[key]
        elif action == "repeat" and isinstance(container, list):
            container.insert(key, copy.deepcopy(container[key]))
        else:
            container[key] = copy.deepcopy(
                draw(MISTYPED_VALUES if action == "odd" else make_similar_values(container[key]))
            )


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.parametrize("engine", STORED_JOBS)
@pytest.mark.parametrize("target", ["anywhere", "states"])
@settings(max_examples=40)
@given(data=st.data())
def test_resume_mutated_checkpoint(engine, target, data, directory):
    """The checksum is valid, so the counts may be wrong. A rejected file must stay unchanged."""
    checkpoint, path = (
        load_checkpoint(STORED_DIRECTORY / f"{engine}.ckpt"),
        directory / "count.ckpt",
    )
    tasks = checkpoint["routes"][0]["tasks"]
    started_tasks = [task for task in tasks.values() if task["pending"] and task["work"]]
    for task in tasks.values():  # so that only the mutated units run
        task["pending"] = task["pending"][:1] if task is started_tasks[0] else []
    mutate_entries(data.draw, started_tasks[0]["pending"] if target == "states" else checkpoint)
    save_checkpoint(checkpoint, path)
    contents = path.read_bytes()
    with allow_one_line_errors(), suppress(UnitLimitError):
        try:
            JOBS[engine].count_with_api(checkpoint=path, executor=LimitedExecutor(2), jobs=1)
        except pz.InputError as error:  # a limit is detected only after the state has run
            assert isinstance(error, pz.LimitError) or path.read_bytes() == contents
            raise


@pytest.mark.parametrize("field", ["engine", "units", "counts", "tasks"])
def test_checkpoint_run_with_missing_field(field, tmp_path):
    checkpoint, path = load_checkpoint(STORED_DIRECTORY / "growth.ckpt"), tmp_path / "count.ckpt"
    del checkpoint["routes"][0][field]
    save_checkpoint(checkpoint, path)
    with pytest.raises(pz.InputError, match="corrupt"):
        JOBS["growth"].count_with_api(checkpoint=path, executor=LimitedExecutor(2), jobs=1)


@pytest.fixture(scope="module", params=[None, "box", "symmetry", "chiral"])
def finished_checkpoint(request, directory):
    """The arguments of a small count, and its checkpoint without the tasks."""
    arguments = {"lattice": "square", "size": 3, "by": request.param}
    path = directory / "whole.ckpt"
    path.unlink(missing_ok=True)
    pz.counts(**arguments, verify=True, checkpoint=path)
    checkpoint = load_checkpoint(path)
    for run in checkpoint["routes"]:
        del run["tasks"]
    return arguments, checkpoint


@settings(max_examples=100)
@given(data=st.data())
def test_load_mutated_finished_checkpoint(finished_checkpoint, data, directory):
    arguments, checkpoint = copy.deepcopy(finished_checkpoint)
    del checkpoint["routes"][data.draw(st.integers(1, 2)) :]
    mutate_entries(data.draw, checkpoint)
    save_checkpoint(checkpoint, path := directory / "count.ckpt")
    with allow_one_line_errors():
        table = pz.merge_table([str(path)])
        print_counts(table, data.draw(st.sampled_from(["table", "csv", "json", "bfile"])))
        assert len(describe_count(table, SHAPE_NOTES).splitlines()) == 1
    with allow_one_line_errors():
        assert [*pz.counts(**arguments, checkpoint=path)] == [1, 2, 3]
