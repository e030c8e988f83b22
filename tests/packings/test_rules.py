"""Colors, gap limits and crossings through the API and the command line."""

import math
import pickle
from itertools import combinations

import pytest

import polyzoo as pz
from polyzoo.lattices import catalog
from polyzoo.packings.constraints.crossings import find_crossings
from polyzoo.regions import Piece

DOMINO = [(0, 0), (1, 0)]
SQUARE = [(0, 0), (1, 0), (0, 1), (1, 1)]
CHECKERED_DOMINO = Piece("square", DOMINO, {"black": DOMINO[:1], "white": DOMINO[1:]})
STRAIGHT_STICK = pz.Shape.from_cells("stick", [(0, 0, 0), (1, 0, 0)])
STAR = pz.Region("stick", [(1, 1, 0), (0, 1, 0), (1, 1, 1), (1, 0, 1)])


def count_with_both_engines(family):
    (row,) = {family.count_table(engine=engine).rows[0] for engine in ("search", "sweep")}
    return row


def test_tetrasticks_have_the_published_count():
    """Knuth, Dancing Links: 72 solutions for the 5x5 grid without the tetrastick H."""
    cells = [(x, y, 0) for x in range(5) for y in range(6)]
    cells += [(y, x, 1) for x, y, _ in cells]
    digits = "71 72 78 b2 j1 j2 33 36 3a t l2 59 p01 e8 a5"
    pieces = [f"stick_{word}" for word in digits.split()]
    assert pz.Packings(pz.Region("stick", cells), pieces).count() == 72


def test_crossings_are_optional(cli):
    crossing = pz.Packings(STAR, STRAIGHT_STICK, copies=2, crossings=True)
    (packing,) = crossing
    assert packing in crossing
    assert packing not in pz.Packings(STAR, STRAIGHT_STICK, copies=2)
    region = pz.Shape.from_cells("stick", STAR.cells).key
    command = ["packings", "count", region, STRAIGHT_STICK.key, "--copies=2", "-kfree", "-fcsv"]
    assert cli(*command).stdout == "free\n0\n"
    assert cli(*command, "--crossings").stdout == "free\n1\n"


def test_only_sticks_cross_in_the_catalog():
    def has_crossing(lattice):
        if lattice.dimension != 2:
            return False
        region = pz.Packings("parallelogram:4x4", pz.Polyforms(lattice, 1)).region
        return any(find_crossings(lattice, set(region.cells)))

    names = sorted(set(catalog.load_aliases().values()))
    assert [name for name in names if has_crossing(pz.Lattice.load(name))] == ["stick"]


def test_sticks_of_a_triangular_grid_cross_where_they_alternate(tmp_path):
    """Of the 15 pairings of six sticks at one vertex, a Catalan number have no crossing."""
    basis = [(1, 0), (0.5, math.sqrt(3) / 2)]
    ends = [((0, 0), (1, 0)), ((0, 0), (0, 1)), ((1, 0), (0, 1))]
    sites = [
        [(basis[0][i] * (a[0] + b[0]) + basis[1][i] * (a[1] + b[1])) / 2 for i in (0, 1)]
        for a, b in ends
    ]
    bonds = [
        [i, j, [a[0] - b[0], a[1] - b[1]]]
        for (i, a), (j, b) in combinations([(i, end) for i in range(3) for end in ends[i]], 2)
    ]
    path = tmp_path / "trigs.toml"
    path.write_text(f"basis = {list(map(list, basis))}\nsites = {sites}\nbonds = {bonds}\n")
    star = pz.Region(path, [(-x, -y, i) for i in range(3) for x, y in ends[i]])
    for crossings, expected in [(False, (2, 2, 5)), (True, (5, 5, 15))]:
        family = pz.Packings(star, pz.Polyforms(path, 2), copies="any", crossings=crossings)
        assert count_with_both_engines(family) == expected


def test_colors_distinguish_orientations_and_restrict_symmetry():
    assert count_with_both_engines(pz.Packings("2x2", {CHECKERED_DOMINO: 2})) == (2, 3, 8)
    board = pz.Region("square", SQUARE, colors={"black": [(0, 0), (1, 1)]})
    assert count_with_both_engines(pz.Packings(board, {CHECKERED_DOMINO: 2})) == (1, 2, 2)
    assert pz.Packings(board, {CHECKERED_DOMINO: 2}, color_pairs=[]).why_empty()
    assert pz.Packings(board, {CHECKERED_DOMINO: 2}, gaps=True).region.colors == board.colors


def test_cells_without_colors_need_an_assignment_of_pieces():
    red, blue = (Piece("square", [(0, 0)], {color: [(0, 0)]}) for color in ("red", "blue"))
    row = [(x, 0) for x in range(3)]
    board, cells = pz.Region("square", row, colors={"red": row[1:]}), [[cell] for cell in row]
    assert cells in pz.Packings(board, {red: 2, blue: 1})
    assert cells not in pz.Packings(board, {red: 1, blue: "any"})
    assert cells not in pz.Packings(board, {red: "any", blue: "2.."})


@pytest.mark.parametrize("name", ["packings.txt", "packings.jsonl"])
def test_colors_of_packings_are_written_and_read(name, tmp_path):
    family = pz.Packings("3x2", {CHECKERED_DOMINO: 2}, "fixed", gaps=True)
    family.write(tmp_path / name)
    assert list(pz.read_packings(tmp_path / name)) == list(family)
    assert pickle.loads(pickle.dumps(list(family))) == list(family)
    assert len(set(family)) == len({pz.draw(packing).svg for packing in family}) == 44


def test_colors_move_to_the_origin_with_a_picture(tmp_path):
    packing = pz.Packing("square", [[(5, 5), (6, 5)]], colors={1: [(6, 5)]})
    assert str(packing) == "AA\ncolor 1: 1,0"


def test_max_gaps_on_the_command_line(cli):
    command = ["packings", "count", "4x4", "##", "--copies=any", "--gaps", "-kfixed", "-fcsv"]
    assert cli(*command, "--max-gaps=2").stdout == f"fixed\n{36 + 552}\n"


@pytest.mark.parametrize(
    "changes",
    [
        {"region": pz.Region("square", [], SQUARE, {"black": [(0, 0)]})},
        {"pieces": Piece("square", DOMINO, {"black": DOMINO})},
        {"color_pairs": [("black", "white")]},
        {"max_gaps": 0},
    ],
)
def test_checkpoint_is_rejected_for_other_constraints(changes, tmp_path):
    arguments = {"region": pz.Region("square", [], SQUARE), "pieces": "##", "copies": "any"}
    changed = pz.Packings(**arguments | changes)
    assert changed.count(checkpoint=tmp_path / "ckpt") == changed.count(
        checkpoint=tmp_path / "ckpt"
    )
    with pytest.raises(pz.InputError, match="different count"):
        pz.Packings(**arguments).count(checkpoint=tmp_path / "ckpt")


@pytest.mark.parametrize(
    ("colors", "message"),
    [
        (["red"], "must map each color"),
        ({"red": [(5, 5)]}, "not one of the cells"),
        ({"red": [(0, 0)], "blue": [(0, 0)]}, "given twice"),
        ({(0, 0): "red"}, "a color must be"),
        ({"dark red": [(0, 0)]}, "without spaces"),
    ],
)
@pytest.mark.parametrize("constructor", [Piece, pz.Region])
def test_invalid_colors(constructor, colors, message):
    with pytest.raises(pz.InputError, match=message):
        constructor("square", DOMINO, colors=colors)


@pytest.mark.parametrize(
    "constraints",
    [{"max_gaps": -1}, {"crossings": "no"}, {"color_pairs": ["ab"]}, {"color_pairs": [(1,)]}],
)
def test_invalid_constraints_are_rejected(constraints):
    with pytest.raises(pz.InputError, match=next(iter(constraints))):
        pz.Packings("2x2", "##", **constraints)
