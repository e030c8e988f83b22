"""Measures the mixing time of the Markov chain for polyforms, and the growth of their radius.

    python benchmarks/mixing.py square 32 100 316 1000
    python benchmarks/mixing.py catalog 100 --rounds 3000

For each size it prints the rounds per sample, the integrated autocorrelation time in rounds of each
measure, and the margin: the rounds per sample divided by the longest of those times. `rod` is the
number of rounds until the radius falls from that of the initial rod to its mean.
"""

import argparse
from pathlib import Path

import numpy as np

import polyzoo as pz
from polyzoo.polyforms.sampling.chain import build_rod, estimate_mixing_rounds
from polyzoo.polyforms.sampling.kernels.chain import MarkovChain

MEASURES = ("radius", "cycles", "holes", "site-perimeter")
# Sokal's window: autocorrelations are summed up to a lag of this many times their partial sum.
WINDOW = 6


def compute_autocorrelation_time(series: np.ndarray) -> float:
    """Return the integrated autocorrelation time, which is 1/2 for independent values."""
    centered = series - series.mean()
    if not centered.any():
        return 0.5
    spectrum = np.fft.rfft(centered, 2 * len(series))
    covariances = np.fft.irfft(spectrum * spectrum.conj())[: len(series)]
    sums = np.cumsum(covariances / covariances[0]) - 0.5
    return sums[np.argmax(np.arange(len(series)) > WINDOW * sums)]


def measure_shape(lattice: pz.Lattice, cells: list[tuple[int, ...]]) -> list[float]:
    """Return the squared radius of gyration, and then the other MEASURES."""
    coordinates = np.array(cells)
    centers = coordinates[:, : lattice.dimension] @ np.array(lattice.pattern.translations.basis)
    if lattice.sites > 1:
        centers += np.array([site.center for site in lattice.pattern.sites])[coordinates[:, -1]]
    shape = pz.Shape.from_cells(lattice, cells)
    return [centers.var(axis=0).sum(), shape.cycles, count_holes(shape), shape.site_perimeter]


def count_holes(shape: pz.Shape) -> int:
    """Above two dimensions, return 0: holes are very rare there, and slow to count."""
    return shape.holes if shape.lattice.dimension == 2 else 0


def report_mixing(lattice: pz.Lattice, size: int, rounds: int) -> tuple[float, float]:
    """Print a row. Returns the logarithm of the root mean square radius, and its standard error."""
    chain = MarkovChain(lattice, size, "fixed")
    chain.reset_state(build_rod(lattice, size), 1)
    burn_in_rounds = estimate_mixing_rounds(lattice, size)
    run = np.array(
        [measure_shape(lattice, chain.run_rounds(1)) for _ in range(burn_in_rounds + rounds)]
    )
    times = [compute_autocorrelation_time(series) for series in run[burn_in_rounds:].T]
    squares = run[burn_in_rounds:, 0]
    relaxation_rounds = np.argmax(run[:, 0] < squares.mean()) + 1
    row = f"{lattice.name:24}{size:5}{burn_in_rounds:7}" + "".join(
        f"{time:15.1f}" for time in times
    )
    print(
        f"{row}{burn_in_rounds / max(times):8.0f}{relaxation_rounds:5}{squares.mean() ** 0.5:9.2f}",
        flush=True,
    )
    error = squares.std() / squares.mean() * (2 * times[0] / rounds) ** 0.5
    return np.log(squares.mean()) / 2, error / 2


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("lattice", help="a name, a file, or `catalog` for all")
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--rounds", type=int, default=3000, help="the number of measured rounds")
    options = parser.parse_args()
    names = [options.lattice]
    if options.lattice == "catalog":
        files = Path(pz.__file__).parent.glob("lattices/data/*.toml")
        names = sorted(path.stem for path in files)

    measures = "".join(f"{name:>15}" for name in MEASURES)
    print(f"{'lattice':24} size rounds{measures}  margin  rod   radius")
    for name in names:
        radii = [
            report_mixing(pz.Lattice.load(name), size, options.rounds) for size in options.sizes
        ]
        if len(radii) > 2:
            logarithms, errors = np.array(radii).T
            sizes = np.log(options.sizes)
            line, covariance = np.polyfit(sizes, logarithms, 1, w=1 / errors, cov="unscaled")
            print(f"the radius grows as n^({line[0]:.4f} +- {covariance[0, 0] ** 0.5:.4f})")


if __name__ == "__main__":
    main()
