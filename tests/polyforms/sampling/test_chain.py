"""Compares the Markov chain with exact distributions."""

from itertools import islice

import numpy as np
import oracle
import pytest
from polyforms.sampling import distributions

import polyzoo as pz
from polyzoo.counting.sampling import SampleRequest
from polyzoo.execution import Runner
from polyzoo.polyforms.sampling import chain
from polyzoo.polyforms.sampling.kernels.chain import MarkovChain
from polyzoo.polyforms.sampling.rejection import SamplingError

CATALOG = ["square", "triangle", "hex", "king", "kite", "truncated-square", "cube", "tetoct"]
RANDOM = ["network 1 2", "network 2 2", "network 3 3", "tiling 1", "wall 2"]
KINDS = ["free", "one-sided", "fixed"]


def sample_one_run(lattice, size, kind, sample_size, interval):
    """Return the cells after every `interval` rounds of a single run."""
    kernel = MarkovChain(lattice, size, kind)
    kernel.reset_state(chain.build_rod(lattice, size), 1)
    kernel.run_rounds(10 * interval)
    return [kernel.run_rounds(interval) for _ in range(sample_size)]


def sample_independent_runs(lattice, size, kind, sample_size):
    lattice = pz.Lattice.load(lattice)
    draws = chain.generate_shapes(
        lattice, size, kind, SampleRequest(sample_size, 1, True), Runner(1)
    )
    return [
        pz.Shape.from_cells(lattice, cells).canonical(kind) for cells in islice(draws, sample_size)
    ]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", CATALOG + RANDOM)
def test_the_limit_is_uniform_over_the_classes_of_the_oracle(name, kind, tmp_path):
    lattice = distributions.load_lattice(name, tmp_path)
    size, grid = distributions.find_min_size(lattice, kind, 15), oracle.get_naive_grid(lattice)
    classes = grid.enumerate_classes(size, kind)
    class_of = {
        shape: representative
        for representative, orientations in classes.items()
        for shape in orientations
    }
    run = sample_one_run(lattice, size, kind, 1500, interval=40)
    distributions.assert_distribution(
        [class_of[grid.normalize_shape(cells)] for cells in run], dict.fromkeys(classes, 1)
    )


@pytest.mark.parametrize(("name", "size"), [("square", 14), ("king", 9), ("triakis", 12)])
def test_distribution_of_cycles(name, size):
    """Only hops make and break cycles, so this tests their acceptance rule."""
    lattice = pz.Lattice.load(name)
    run = sample_one_run(lattice, size, "fixed", 2000, interval=25)
    cycles = [pz.Shape.from_cells(lattice, cells).cycles for cells in run]
    distributions.assert_distribution(cycles, pz.counts(lattice, size, "fixed", by="cycles")[size])


@pytest.mark.parametrize(
    ("name", "size", "kind"),
    [
        ("square", 5, "free"),
        ("hex", 4, "one-sided"),
        ("cube", 3, "fixed"),
        ("cube", 4, "free"),
    ],
)
def test_independent_runs_are_uniform(name, size, kind):
    distributions.assert_uniform(
        sample_independent_runs(name, size, kind, 250), pz.Polyforms(name, size, kind)
    )


def test_holes_at_28_cells():
    run = sample_one_run(pz.Lattice.load("square"), 28, "fixed", 3000, interval=20)
    holes = [pz.Shape.from_cells("square", cells).holes for cells in run]
    distributions.assert_distribution(holes, distributions.HOLES_AT_28)


def test_chi_square_detects_a_sampler_that_ignores_symmetry():
    run = sample_one_run(pz.Lattice.load("square"), 5, "fixed", 500, interval=20)
    shapes = [pz.Shape.from_cells("square", cells).canonical() for cells in run]
    with pytest.raises(AssertionError):
        distributions.assert_uniform(shapes, pz.Polyforms("square", 5))


def test_the_radius_grows_as_that_of_lattice_animals():
    """For comparison, random growth has the exponent 0.5, and percolation clusters 0.53."""
    square, sizes = pz.Lattice.load("square"), (50, 200)
    runs = [np.array(sample_one_run(square, size, "fixed", 400, interval=5)) for size in sizes]
    small, large = (run.var(axis=1).sum(axis=1).mean() ** 0.5 for run in runs)
    assert np.log(large / small) / np.log(4) == pytest.approx(0.641, abs=0.025)


def test_slowly_mixing_chain_is_rejected(monkeypatch):
    monkeypatch.setattr(chain, "MAX_ROUNDS", 10)
    with pytest.raises(SamplingError, match="mixes too slowly"):
        chain.estimate_mixing_rounds(pz.Lattice.load("square"), 77)
