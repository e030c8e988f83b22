"""Counts, listings and membership on small puzzles, against brute force."""

import random
from itertools import islice, product

import pytest
import random_lattices
from packings import naive_packings as naive

import polyzoo as pz
from polyzoo.packings.engines.exact_cover import tasks as exact_cover_tasks
from polyzoo.packings.engines.transfer_matrix import tasks as transfer_matrix_tasks
from polyzoo.regions import Piece

KINDS = ("free", "one-sided", "fixed")
LATTICES = ["square", "square", "hex", "triangle", "cube", "king", "kite", "snub-square", "stick"]
LATTICES += ["fcc", "diamond", "snub-hexagonal"]
COPIES = [(0, None), (0, None), (1, 1), (1, 1), (0, 1), (0, 2), (1, 3), (2, 2), (1, None)]


def to_placement_set(packing):
    colors = {cell: color for color, cells in packing.colors for cell in cells}
    return frozenset(
        frozenset((cell, colors.get(cell)) for cell in cells) for cells in packing.pieces
    )


def group_cells(color_by_cell):
    colors = set(color_by_cell.values()) - {None}
    return {
        color: [cell for cell in color_by_cell if color_by_cell[cell] == color] for color in colors
    }


def build_piece(lattice, cells):
    if isinstance(cells, dict):
        return Piece(lattice, list(cells), group_cells(cells))
    return pz.Shape.from_cells(lattice, cells)


def list_cells(packing):
    return frozenset(frozenset(dict(placement)) for placement in packing)


def check_membership(family, candidates, solutions):
    """A packing without colors is in `family` if it has the cells of any of the `solutions`."""
    uncolored = set(map(list_cells, solutions))
    for candidate in [*islice(candidates, 20), *islice(solutions, 20)]:
        pieces = list(map(list, list_cells(candidate)))
        assert (pieces in family) == (list_cells(candidate) in uncolored)
        if colors := group_cells(dict(frozenset().union(*candidate))):
            packing = pz.Packing(family.region.lattice, pieces, colors=colors)
            assert (packing in family) == (candidate in solutions)


def check_puzzle(lattice, cells, optional, pieces, flip, colors=None, **constraints):
    """Compare a family's listings, counts, membership and sample with brute force.

    Return the three counts.
    """
    lattice, colors = pz.Lattice.load(lattice), colors or {}
    region = pz.Region(lattice, cells, optional, group_cells(colors))
    candidates = naive.enumerate_all_packings(lattice, cells, optional, pieces, flip)
    solutions = {
        packing
        for packing in candidates
        if naive.is_within_constraints(lattice, packing, len(region), colors, **constraints)
    }
    piece_entries = [{build_piece(lattice, piece): (low, high)} for piece, low, high in pieces]
    expected = []
    for kind in KINDS:
        orbits = naive.compute_packing_orbits(lattice, cells, optional, solutions, kind, colors)
        family = pz.Packings(region, piece_entries, kind, flip=flip, **constraints)
        members = list(family.members(jobs=1))
        orbit_index_by_packing = {member: i for i, orbit in enumerate(orbits) for member in orbit}
        assert sorted(
            orbit_index_by_packing[to_placement_set(packing)] for packing in members
        ) == list(range(len(orbits)))
        for packing in members[:5]:
            assert packing == pz.Packing(
                lattice, packing.pieces, packing.gaps, dict(packing.colors)
            )
            assert len(region) == len(packing.gaps) + sum(map(len, packing.pieces))
        assert family.count(jobs=1) == len(orbits)
        expected.append(len(orbits))
    for engine in ("search", "sweep"):
        assert family.count_table(engine=engine, jobs=1).rows == [tuple(expected)]
    # With `verify`, each engine is checked by a verification run of the other.
    for engine in ("search", "sweep"):
        assert family.count_table(engine=engine, verify=True, jobs=1).rows == [tuple(expected)]
    check_membership(family, candidates, solutions)
    if solutions:
        assert {
            to_placement_set(packing) for packing in family.sample(1, seed=1, jobs=1)
        } <= solutions
    assert not (solutions and family.why_empty())
    return expected


def grow_random_cells(rng, lattice, size, within=None):
    origin = lattice.make_cell((0,) * lattice.dimension, rng.randrange(lattice.sites))
    cells = [rng.choice(within) if within else origin]
    for _ in range(size - 1):
        border = [
            neighbor
            for cell in cells
            for neighbor in lattice.neighbors(cell)
            if neighbor not in cells
        ]
        if border := [neighbor for neighbor in border if not within or neighbor in within]:
            cells.append(rng.choice(border))
    return cells


def generate_symmetric_region(rng, lattice):
    """Return the required and the optional cells: a few orbits under one or two isometries."""
    while True:
        isometries = rng.choices(lattice.symmetries, k=rng.randint(1, 2))
        cells, optional = [], []
        for seed in grow_random_cells(rng, lattice, rng.randint(2, 8)):
            orbit = [] if seed in cells + optional else [seed]
            for cell in orbit:
                if len(orbit) < 20:  # the orbit of a glide reflection is infinite
                    orbit += {isometry(cell) for isometry in isometries} - {
                        *orbit,
                        *cells,
                        *optional,
                    }
            (optional if rng.random() < 0.2 else cells).extend(orbit)
        if 5 <= len(cells) + len(optional) <= 11:
            return cells, optional


def generate_puzzle(rng, lattice):
    cells, optional = generate_symmetric_region(rng, lattice)
    pieces = [
        (
            grow_random_cells(rng, lattice, 1, cells + optional),
            *rng.choice([(0, None), (0, 5), (1, 7)]),
        )
    ]
    mirrors = [isometry for isometry in lattice.symmetries if isometry.mirrors]
    for _ in range(rng.randint(1, 3)):
        piece = grow_random_cells(rng, lattice, rng.randint(2, 4), cells + optional)
        pieces.append((piece, *rng.choice(COPIES)))
        if mirrors and rng.random() < 0.4:
            pieces.append(([*map(mirrors[0], piece)], *rng.choice([pieces[-1][1:], (0, 1)])))
    return lattice, cells, optional, pieces, rng.random() < 0.4


@pytest.fixture
def short_units(monkeypatch):
    """Split every exact cover search and transfer matrix into many work units."""
    monkeypatch.setattr(exact_cover_tasks, "UNIT_WORK_BUDGET", 600)
    monkeypatch.setattr(transfer_matrix_tasks, "UNIT_WORK_BUDGET", 10)


@pytest.mark.parametrize("index", range(len(LATTICES)), ids=LATTICES)
def test_random_puzzles(index, short_units):
    rng, lattice = random.Random(index), pz.Lattice.load(LATTICES[index])
    counts = [check_puzzle(*generate_puzzle(rng, lattice)) for _ in range(20)]
    assert any(free < fixed for free, _, fixed in counts)


def generate_region_colors(rng, lattice, cells):
    """Return random colors that are constant on the orbits of one isometry, to preserve it."""
    images = (
        naive.transform_cells(lattice, isometry, cells, min(cells))
        for isometry in lattice.symmetries
    )
    permutations = [image for image in images if image and set(image) == set(cells)]
    image_by_cell, colors = dict(zip(cells, rng.choice(permutations), strict=True)), {}
    for cell in cells:
        color = rng.choice([None, None, "a", "b"])
        while cell not in colors:
            colors[cell], cell = color, image_by_cell[cell]
    return {cell: color for cell, color in colors.items() if color}


def generate_colored_pieces(rng, lattice, pieces):
    """Some shapes occur with two colorings, and some with their colored mirror image."""
    mirrors = [isometry for isometry in lattice.symmetries if isometry.mirrors]
    colored = [pieces[0]]
    for cells, low, high in pieces[1:] + rng.sample(pieces, 1):
        piece = {cell: rng.choice([None, "a", "b"]) for cell in cells}
        colored.append((piece, min(low, rng.randrange(2)), min(high or 2, 2)))
        if mirrors and rng.random() < 0.3:
            colored.append(({mirrors[0](cell): piece[cell] for cell in piece}, 0, 2))
    return colored


@pytest.mark.parametrize("name", ["square", "hex", "triangle", "cube", "stick", "kite"])
def test_random_colors_and_gap_limits(name, short_units):
    rng, lattice, counts = random.Random(name), pz.Lattice.load(name), []
    while len(counts) < 25:
        _, cells, optional, pieces, flip = generate_puzzle(rng, lattice)
        if len(cells) + len(optional) > 7:
            continue
        colors = (
            generate_region_colors(rng, lattice, cells + optional) if rng.random() < 0.7 else {}
        )
        constraints = {
            "color_pairs": rng.choice([None, rng.sample(list(product("ab", "ab")), 2)]),
            "max_gaps": rng.choice([None, 0, 1, 2]),
            "crossings": rng.random() < 0.3,
        }
        pieces = generate_colored_pieces(rng, lattice, pieces)
        counts.append(check_puzzle(lattice, cells, optional, pieces, flip, colors, **constraints))
    assert any(free < fixed for free, _, fixed in counts)


@pytest.mark.parametrize("seed", range(8))
def test_random_sticks_at_several_junctions(seed, short_units, kernel_build):
    rng, lattice = random.Random(seed), pz.Lattice.load("stick")
    vertices = rng.choice([build_box(2, 2), build_box(3, 1), [(0, 0), (1, 0), (0, 1)]])
    stars = ([(x, y, 0), (x - 1, y, 0), (x, y, 1), (x, y - 1, 1)] for x, y in vertices)
    cells = sorted({cell for star in stars for cell in star})
    pieces = [([(0, 0, 0), (1, 0, 0)], 0, None), ([(0, 0, 0)], 0, 2)]
    pieces += [(grow_random_cells(rng, lattice, size, cells), 0, 2) for size in (2, 3, 4)]
    flip = seed % 2 == 0
    assert check_puzzle(lattice, cells, [], pieces, flip) < check_puzzle(
        lattice, cells, [], pieces, flip, crossings=True
    )


@pytest.mark.parametrize("seed", range(3))
def test_custom_lattices(seed, tmp_path):
    rng = random.Random(seed)
    descriptions = [
        random_lattices.generate_wall(seed),
        random_lattices.generate_network(seed, 2 + seed % 2),
    ]
    counts = []
    for i, description in enumerate(descriptions):
        lattice = pz.Lattice.load(random_lattices.save_lattice(description, tmp_path, f"custom{i}"))
        counts += [check_puzzle(*generate_puzzle(rng, lattice)) for _ in range(8)]
    assert any(fixed for _, _, fixed in counts)


def build_box(*sides):
    return list(product(*map(range, sides)))


def get_named_cells(name):
    return list(pz.Shape.named(name).cells)


@pytest.mark.parametrize(
    ("l_copies", "j_copies"),
    [((0, 4), (0, 4)), ((0, 4), (0, 1)), ((1, 1), (1, 1)), ((1, 2), (0, 3)), ((2, 2), (0, 0))],
)
def test_mirror_image_pieces_in_the_plane(l_copies, j_copies, kernel_build):
    pieces = [
        (get_named_cells("L4"), *l_copies),
        (get_named_cells("J4"), *j_copies),
        (get_named_cells("O4"), 0, 2),
        (get_named_cells("I4"), 0, 1),
    ]
    assert min(check_puzzle("square", build_box(4, 4), [], pieces, flip=False)) > 0


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("b_copies", [(1, 1), (0, 2), (0, 0)])
def test_mirror_image_pieces_in_space(b_copies, flip):
    pieces = [
        (get_named_cells("soma:A"), 1, 1),
        (get_named_cells("soma:B"), *b_copies),
        (build_box(2, 1, 1), 0, None),
    ]
    assert min(check_puzzle("cube", build_box(2, 2, 3), [], pieces, flip)) > 0


def test_a_mirror_that_moves_no_cell():
    flat = [(x, y, 0) for x, y in get_named_cells("L4")]
    free, one_sided, _ = check_puzzle("cube", build_box(4, 4, 1), [], [(flat, 0, None)], flip=False)
    assert free == one_sided == 3
    assert (
        check_puzzle(
            "square", build_box(1, 7), [], [(build_box(1, 1), 1, 3), (build_box(1, 2), 0, 3)], True
        )[2]
        == 14
    )


def test_a_gap_is_not_a_piece_of_one_cell():
    assert check_puzzle("square", [], build_box(2, 2), [([(0, 0)], 0, None)], flip=True) == [
        6,
        6,
        16,
    ]


def test_four_dimensions():
    pieces = [(build_box(2, 1, 1, 1), 0, None)]
    lattice, cells = pz.Lattice.load("hypercube"), build_box(2, 2, 2, 2)
    solutions = naive.enumerate_all_packings(lattice, cells, [], pieces, flip=False)
    expected = len(naive.compute_packing_orbits(lattice, cells, [], solutions, "free"))
    family = pz.Packings("2x2x2x2", pz.Shape.from_cells(lattice, pieces[0][0]), copies="any")
    assert family.count(engine="search") == family.count(engine="sweep") == expected == 8
