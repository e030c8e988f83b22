"""Problems written for BurrTools. The XML is read here as its src/lib/problem.cpp reads it."""

import gzip
from xml.etree import ElementTree

import pytest

import polyzoo as pz


def parse_problem(path):
    """Return the result's element, and each piece's element with its bounds on copies."""
    puzzle = ElementTree.fromstring(gzip.decompress(path.read_bytes()))
    assert [element.tag for element in puzzle] == [
        "gridType",
        "colors",
        "shapes",
        "problems",
        "comment",
    ]
    voxels, (problem,) = puzzle.findall("shapes/voxel"), puzzle.find("problems")
    assert problem.get("state") == "0"  # unsolved
    pieces = []
    for reference in problem.findall("shapes/shape"):
        minimum, maximum = (
            int(reference.get("count") or reference.get(bound)) for bound in ("min", "max")
        )
        pieces.append((voxels[int(reference.get("id"))], minimum, maximum))
    return voxels[int(problem.find("result").get("id"))], pieces


def test_the_soma_cube(cli, tmp_path):
    stderr = cli("packings", "list", "3x3x3", "soma", "-o", "soma.xmpuzzle").stderr
    assert "wrote the problem" in stderr
    result, pieces = parse_problem(tmp_path / "soma.xmpuzzle")
    assert ([result.get(axis) for axis in "xyz"], result.text) == (["3"] * 3, "#" * 27)
    piece_entries = [(voxel.get("name"), minimum, maximum) for voxel, minimum, maximum in pieces]
    assert piece_entries == [(f"soma:{letter}", 1, 1) for letter in "VLTZABP"]
    assert pz.Packings(tmp_path / "soma.xmpuzzle").count() == 240


def test_pentominoes_of_cubes_keep_their_letters(tmp_path):
    pz.Packings("3x4x5", "pentominoes").write(tmp_path / "box.xmpuzzle")
    _, pieces = parse_problem(tmp_path / "box.xmpuzzle")
    assert sorted(voxel.get("name") for voxel, _, _ in pieces) == [f"{x}5" for x in "FILNPTUVWXYZ"]


def test_optional_cells_ranges_of_copies_and_names(tmp_path):
    hook = pz.Shape.parse("#./##").with_name('a "hook" & <more>')
    family = pz.Packings("###./##?#", {hook: "0..2", "##": "any", "#": 1})
    family.write(tmp_path / "puzzle", "xmpuzzle")
    result, pieces = parse_problem(tmp_path / "puzzle")
    assert (result.get("x"), result.text) == ("4", "##+####_")
    piece_entries = [
        (voxel.get("name"), voxel.text, minimum, maximum) for voxel, minimum, maximum in pieces
    ]
    assert piece_entries == [(hook.name, "###_", 0, 2), (None, "##", 0, 3), (None, "#", 1, 1)]
    reloaded = pz.Packings(tmp_path / "puzzle", kind="fixed")
    assert reloaded.count() == family.count_table("fixed").rows[0][0] > 0


@pytest.mark.parametrize(
    ("region", "pieces", "options", "message"),
    [
        ("6x10", "pentominoes", {"flip": False}, "always lets flat pieces be turned over"),
        ("3x3x3", "soma", {"flip": True}, "never uses a solid piece as its mirror image"),
        ("hexagon:3", "tetrahexes", {}, "is for cube, square, not for hex"),
        ("2x2", "#", {"copies": 70_000}, "more than 65,535 copies"),
    ],
)
def test_puzzles_that_burrtools_cannot_represent_are_rejected(
    region, pieces, options, message, tmp_path
):
    with pytest.raises(pz.InputError, match=message):
        pz.Packings(region, pieces, **options).write(tmp_path / "puzzle.xmpuzzle")
    assert not list(tmp_path.iterdir())


def test_flipping_does_not_matter_without_a_chiral_piece(tmp_path):
    family, path = pz.Packings("3x2", "#./##", copies=2, flip=False), tmp_path / "puzzle.xmpuzzle"
    family.write(path)
    assert pz.Packings(path).count() == family.count() == 1
    with pytest.raises(pz.InputError, match="leave out --limit"):
        family.write(path, limit=1)
