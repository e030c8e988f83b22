"""The b-files in results/ extend the published terms, to the index that their README states."""

import re
from pathlib import Path

import numpy as np
import pytest
from polyforms.engines.transfer_matrix.test_known_counts import KNOWN_COUNTS, compute_cluster_series
from published import POLYFORMS, TERMS

import polyzoo as pz

RESULTS_DIRECTORY = Path(__file__).parent.parent / "results"
PAGE = (RESULTS_DIRECTORY / "README.md").read_text(encoding="utf-8")
SIZES = {
    name: int(n) for name, n in re.findall(r"(?m)^\| `([a-z0-9-]+)`[^|]* \| ([0-9]+) \|", PAGE)
}
# The other sequences, each with its last index.
LAST_INDEX = {
    name: int(n) for name, n in re.findall(r"(?m)^\| \[(A[0-9]+)\].*?\| ([0-9]+) \|", PAGE)
}
KINDS = ("free", "one-sided", "fixed")
# The entries that count the empty shape.
WITH_EMPTY_SHAPE = {"A068870", "A255487", "A309159", "A343398", "A343406", "A343577", "A344211"}
WITH_EMPTY_SHAPE |= {"A344213", "A345076", "A383908", "A002013"}

SUBSETS = {
    "A057418": ("square", {"holes": 1}),
    "A131482": ("square", {"cycles": 0}),
    "A038142": ("hex", {"cycles": 0}),
    "A070765": ("triangle", {"holes": 0}),
    "A002013": ("square", {"cycles": 0, "max-degree": "..2"}),
}
SERIES = {"A003201": "king", "A003202": "hex", "A003203": "square", "A003204": "triangle"}


def get_bfile_path(oeis_id):
    return RESULTS_DIRECTORY / f"b{oeis_id[1:]}.txt"


def list_bfile_paths(lattice):
    return [
        get_bfile_path(oeis_id) if oeis_id else RESULTS_DIRECTORY / f"{lattice}-{kind}.txt"
        for kind, oeis_id in zip(KINDS, POLYFORMS[lattice], strict=True)
    ]


def read_terms(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return dict(map(int, line.split(" ")) for line in lines if not line.startswith("#"))


def test_readme_lists_every_file():
    expected = {path for lattice in SIZES for path in list_bfile_paths(lattice)}
    expected |= set(map(get_bfile_path, LAST_INDEX))
    assert expected == set(RESULTS_DIRECTORY.glob("*.txt"))
    assert all(f"({path.name})" in PAGE for path in expected)
    (sentence,) = [paragraph for paragraph in PAGE.split("\n\n") if "`0 1`" in paragraph]
    assert set(re.findall("A[0-9]{6}", sentence)) == WITH_EMPTY_SHAPE


@pytest.mark.parametrize("lattice", SIZES)
def test_terms_match_counts_and_published_terms(lattice):
    for kind, oeis_id, path in zip(
        KINDS, POLYFORMS[lattice], list_bfile_paths(lattice), strict=True
    ):
        terms = read_terms(path)
        if oeis_id in WITH_EMPTY_SHAPE:
            assert next(iter(terms)) == 0 and terms.pop(0) == 1
        assert list(terms) == list(range(1, SIZES[lattice] + 1))
        assert pz.counts(lattice, 6, kind).items() <= terms.items()
        published = TERMS.get(oeis_id, [])[1 : len(terms)]  # diamond's first fixed term differs
        assert [terms[n] for n, _ in enumerate(published, 2)] == published


@pytest.mark.parametrize("oeis_id", LAST_INDEX)
def test_sequence_extends_published_terms(oeis_id):
    terms = read_terms(get_bfile_path(oeis_id))
    assert list(terms) == list(range(min(terms), LAST_INDEX[oeis_id] + 1))
    if oeis_id in KNOWN_COUNTS:
        published = dict(enumerate(KNOWN_COUNTS[oeis_id]["terms"], KNOWN_COUNTS[oeis_id]["offset"]))
    else:
        published = {n: term for n, term in enumerate(TERMS[oeis_id], 1) if n >= min(terms)}
    assert published.items() <= terms.items() and max(published) < LAST_INDEX[oeis_id]


@pytest.mark.parametrize("oeis_id", SUBSETS)
def test_filtered_terms_match_search(oeis_id):
    lattice, where = SUBSETS[oeis_id]
    actual = pz.counts(lattice, 9, where=where, engine="search")
    assert {n: count for n, count in actual.items() if count}.items() <= read_terms(
        get_bfile_path(oeis_id)
    ).items()


@pytest.mark.parametrize("oeis_id", SERIES)
def test_series_terms_match_formula(oeis_id):
    assert (
        compute_cluster_series(SERIES[oeis_id], 7).items()
        <= read_terms(get_bfile_path(oeis_id)).items()
    )


ROW_BITS = 8  # per row of a packed box; rows are shorter, and so do not touch


def count_symmetric_shapes(columns, rows, image):
    """Count by brute force the fixed shapes with this bounding box that `image` fixes."""
    cells = [(x, y) for x in range(columns) for y in range(rows)]

    def pack_cells(subset):
        return np.uint64(sum(1 << (x + ROW_BITS * y) for x, y in set(subset)))

    sets = np.zeros(1, np.uint64)
    for orbit in {pack_cells([cell, image(*cell)]) for cell in cells}:
        sets = np.concatenate([sets, sets | orbit])
    for axis, border in ((0, 0), (0, columns - 1), (1, 0), (1, rows - 1)):
        sets = sets[sets & pack_cells(cell for cell in cells if cell[axis] == border) != 0]
    one, row, connected = np.uint64(1), np.uint64(ROW_BITS), 0
    reached = sets & (~sets + one)  # the lowest cell of each
    while len(sets):
        expanded = sets & (
            reached | reached << one | reached >> one | reached << row | reached >> row
        )
        connected += np.count_nonzero(expanded == sets)
        is_active = (expanded != sets) & (expanded != reached)
        sets, reached = sets[is_active], expanded[is_active]
    return connected


@pytest.mark.parametrize(
    ("columns", "rows", "fixed"),  # the fixed shapes are from A292357
    [(6, 5, 38_916_067), pytest.param(7, 6, 61_025_668_579, marks=pytest.mark.far)],
)
def test_box_count_matches_brute_force_burnside(columns, rows, fixed):
    """Verify T(7,6) of A268371 independently of polyzoo."""
    images = [
        lambda x, y: (columns - 1 - x, y),
        lambda x, y: (x, rows - 1 - y),
        lambda x, y: (columns - 1 - x, rows - 1 - y),
    ]
    symmetric = [count_symmetric_shapes(columns, rows, image) for image in images]
    index = columns * (columns - 1) // 2 + rows
    assert fixed + sum(symmetric) == 4 * read_terms(get_bfile_path("A268371"))[index]
    assert columns < 7 or all(f"{count:,}" in PAGE for count in [fixed, *symmetric])
