"""The coloring jobs. Each of G1 to G4 runs this file again, with the job's name.

For nauty's vcolg as a peer, this file also prints the neighbor graphs of G1 and G2:

python benchmarks/coloring_jobs.py graph G1 | nauty-dretog > c60.g6
python benchmarks/run.py G1 --peer "G1=nauty-vcolg -u -e7 c60.g6"
"""

import math
import os
import sys
import time
from itertools import product

from job import Job, build_command

import polyzoo as pz

FCC_SITES = [site for site in product(range(4), repeat=3) if sum(site) % 2 == 0]


def build_fcc32_group() -> pz.Group:
    """The 32 sites of a periodic 2x2x2 face-centered cubic cell, with their 1536 symmetries."""
    isometries = [
        lambda x, y, z: (y, z, x),
        lambda x, y, z: (y, x, z),
        lambda x, y, z: (-x % 4, y, z),
        lambda x, y, z: ((x + 1) % 4, (y + 1) % 4, z),
    ]
    return pz.Group.from_generators(
        [FCC_SITES.index(isometry(*site)) for site in FCC_SITES] for isometry in isometries
    )


def load_c60_group() -> pz.Group:
    return pz.Group.load("truncated-icosahedron:vertices", "full")


def list_colorings(group: pz.Group, content: list[int]) -> None:
    classes = colorings = 0
    for rows, multiplicities in pz.Colorings(group, content=content).batches(
        jobs=int(sys.argv[-1])
    ):
        classes += len(rows)
        colorings += int(multiplicities.sum())
    print(colorings, classes)


def classify_dice() -> None:
    import numpy as np

    dice = np.random.default_rng(1).integers(1, 7, size=(10_000_000, 6), dtype=np.uint8)
    die = pz.Group.load("cube:faces")
    start = time.process_time()
    classes = die.classify(dice, jobs=1)
    print(time.process_time() - start, len(classes))


def print_graph(name: str) -> None:
    """Print the nearest-neighbor graph of the sites of G1 or G2, in dreadnaut's format."""
    if name == "G1":
        sites, distance = load_c60_group().layout.points, math.dist
    else:
        sites, distance = FCC_SITES, compute_periodic_distance
    nearest = min(distance(sites[0], site) for site in sites[1:])
    neighbors = [
        [j for j, b in enumerate(sites) if 0 < distance(a, b) < 1.01 * nearest] for a in sites
    ]
    print(f"n={len(sites)} g", ";".join(" ".join(map(str, row)) for row in neighbors), ".")


def compute_periodic_distance(a: tuple[int, ...], b: tuple[int, ...]) -> float:
    return math.hypot(*(min((p - q) % 4, (q - p) % 4) for p, q in zip(a, b, strict=True)))


def make_listing_job(name: str, title: str, answer: int, target: float) -> Job:
    return Job(name, title, [sys.executable, __file__, name, "--jobs", "1"], answer, target)


JOBS = [
    make_listing_job("G1", "list C60, full, content 53,7", 3_220_218, 0.16),
    make_listing_job("G2", "list a 32-site fcc cell, content 16,16", 404_582, 0.2),
    make_listing_job("G3", "list icosahedron:faces, content 8,6,6", 1_941_018, 0.14),
    Job(
        "G4",
        "classify 10 million dice",
        [sys.executable, __file__, "G4"],
        answer=2226,
        target=0.05,
        reports_time=True,
    ),
    Job(
        "G5",
        "sample 1,000 of C60, content 20,20,20",
        build_command(
            "colorings sample truncated-icosahedron:vertices --content 20,20,20"
            " --number 1000 --seed 1 --jobs 1"
        ),
        answer=1000,
        target=1.0,
        counts_lines=True,
    ),
]

if __name__ == "__main__":
    # On import, NumPy's BLAS threads busy-wait on every core. These jobs must use one core.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    {
        "G1": lambda: list_colorings(load_c60_group(), [53, 7]),
        "G2": lambda: list_colorings(build_fcc32_group(), [16, 16]),
        "G3": lambda: list_colorings(pz.Group.load("icosahedron:faces"), [8, 6, 6]),
        "G4": classify_dice,
        "graph": lambda: print_graph(sys.argv[2]),
    }[sys.argv[1]]()
