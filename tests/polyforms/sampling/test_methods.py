"""`Polyforms.sample` and `polyzoo sample`, end to end."""

import pickle
import re
from concurrent.futures import ProcessPoolExecutor

import pytest
from polyforms.sampling import distributions

import polyzoo as pz
from polyzoo.polyforms.sampling import methods

FAMILIES = {
    "listing": pz.Polyforms("hex", 9, where={"holes": 0}),
    "sweep": pz.Polyforms("square", 20, "fixed", box="9x5", where={"holes": 1}),
    "chain": pz.Polyforms("cube", 40, "one-sided", where={"cycles": "1.."}),
}


@pytest.fixture
def chain_preferred(monkeypatch):
    """Makes small families use the methods of large ones."""
    monkeypatch.setattr(methods, "SHORT_LISTING_WORK", -1)
    monkeypatch.setattr(methods, "MEDIUM_LISTING_WORK", -1)
    monkeypatch.setattr(methods, "SHORT_MATRIX_BUDGET", (0, 0))


@pytest.mark.parametrize("method", FAMILIES)
def test_seed_determines_a_sample_of_representatives(method):
    family = FAMILIES[method]
    sample = family.sample(8, seed=5, jobs=1)
    assert sample.method == method
    assert len(set(sample)) == 8
    assert all(shape in family and shape == shape.canonical(family.kind) for shape in sample)
    assert family.sample(8, seed=5, jobs=3) == sample != family.sample(8, seed=6)
    with ProcessPoolExecutor(1) as executor:
        assert family.sample(8, seed=5, executor=executor) == sample
    assert pickle.loads(pickle.dumps(sample)).method == method


def test_draw_that_spans_several_work_units():
    (shape,) = pz.Polyforms("king", 250).sample(1, seed=0)
    assert len(shape) == 250


def test_empty_sample_and_empty_family():
    assert pz.Polyforms("square", 1000).sample(0) == []
    with pytest.warns(pz.PolyzooWarning):
        assert pz.Polyforms("square", 500, box="3x3").sample(1, repeats=True) == []


def test_small_family_is_returned_in_full():
    family = pz.Polyforms("triangle", 6)
    with pytest.warns(pz.PolyzooWarning, match="all 12"):
        assert sorted(shape.key for shape in family.sample(13)) == sorted(
            shape.key for shape in family
        )


def test_rejection_leaves_the_chain_uniform(chain_preferred):
    family = pz.Polyforms("cube", 4, "fixed", where={"max-degree": 2, "box": "2x2x2"})
    sample = family.sample(150, seed=1, repeats=True)
    assert sample.method == "chain"
    distributions.assert_uniform(sample, family)


def test_chain_falls_back_to_a_listing(chain_preferred, monkeypatch):
    monkeypatch.setattr(methods, "MAX_CHAIN_DRAWS", 20)
    with pytest.warns(pz.PolyzooWarning, match="all 7"):
        assert pz.Polyforms("cube", 4).sample(8, seed=1).method == "listing"


@pytest.mark.parametrize(
    ("family", "reason"),
    [
        (pz.Polyforms("square", 80, where={"order": "2.."}), "symmetric shapes require a listing"),
        (pz.Polyforms("square", 300, box="30x30", where={"order": 2}), "require a listing"),
        (pz.Polyforms("cube", range(50, 60)), "requires a single size, got 50..59"),
        (pz.Polyforms("cube", 100, box="6x6x6"), "accepted fewer than 1 in 20 shapes"),
    ],
)
def test_unsupported_family_raises_limit_error(family, reason, monkeypatch):
    monkeypatch.setattr(methods, "MAX_CHAIN_DRAWS", 20)
    with pytest.raises(pz.LimitError, match=reason):
        family.sample(1, seed=1)


def test_the_command_names_its_method_and_its_seed(cli):
    first = cli("sample", "cube", 30, "--number", 3, "--kind", "fixed")
    assert "Markov chain" in first.stderr
    seed = int(re.search(r"--seed (\d+)", first.stderr)[1])
    expected = pz.Polyforms("cube", 30, "fixed").sample(3, seed)
    assert first.stdout.split() == [shape.key for shape in expected]


def test_the_command_writes_files(cli, tmp_path):
    result = cli(
        "sample", "square", 9, "--box", "3x4", "-w", "holes=1", "-n", 2, "-o", "sample.json"
    )
    assert "exactly uniform" in result.stderr
    shapes = list(pz.read_shapes(tmp_path / "sample.json"))
    assert [(len(shape), shape.holes) for shape in shapes] == [(9, 1), (9, 1)]


def test_invalid_options_fail_before_sampling(cli_error):
    assert "is for solids" in cli_error("sample", "cube", 1000, "-n", 10**6, "--cell", "1cm")
