"""The rules of a BurrTools problem, as its problem.cpp and assembler_1.cpp apply them."""

import gzip

import pytest

import polyzoo as pz
from polyzoo.regions import Piece

SAME_COLORS = '<pair piece="0" result="0"/><pair piece="1" result="1"/>'
SWAPPED_COLORS = '<pair piece="0" result="1"/><pair piece="1" result="0"/>'


@pytest.fixture
def write_puzzle(tmp_path):
    """Return a writer.

    Shapes are rows of voxels separated by /, and the last is the result. `piece_attributes` has the
    XML attributes of the others.
    """

    def write(shapes, piece_attributes, bitmap="", attributes=""):
        voxels = "".join(
            f'<voxel x="{sum(map(text.split("/")[0].count, "#+_"))}" y="{text.count("/") + 1}"'
            f' z="1" type="0">{text.replace("/", "")}</voxel>'
            for text in shapes
        )
        references = "".join(
            f'<shape id="{i}" {copies_attribute}/>'
            for i, copies_attribute in enumerate(piece_attributes)
        )
        path = tmp_path / "puzzle.xmpuzzle"
        path.write_text(
            f'<puzzle version="2"><gridType type="0"/><shapes>{voxels}</shapes><problems>'
            f"<problem {attributes}><shapes>{references}</shapes>"
            f'<result id="{len(shapes) - 1}"/><bitmap>{bitmap}</bitmap></problem>'
            "</problems></puzzle>"
        )
        return path

    return write


def count_fixed(*arguments, **options):
    return pz.Packings(*arguments, kind="fixed", **options).count()


@pytest.mark.parametrize(
    ("result", "bitmap", "expected"),
    [
        ("#1#2#2/#1#2#2", SAME_COLORS, 2),
        ("#1#2#2/#1#2#2", SWAPPED_COLORS, 0),
        ("#2#1#1/#2#1#1", SWAPPED_COLORS, 2),
        ("#1#2#2/#1#2#2", "", 0),
        ("#1##/#1##", '<pair piece="0" result="0"/>', 2),
        ("###/###", "", 9),
    ],
)
def test_colors_match_by_the_bitmap(result, bitmap, expected, write_puzzle):
    path = write_puzzle(["#1#1", "#2#2", result], ['count="1"', 'count="2"'], bitmap)
    assert count_fixed(path) == expected


@pytest.mark.parametrize(
    ("copies_attribute", "max_holes", "expected"),
    [
        ('min="1" max="2"', "0", 1),
        ('min="1" max="2"', "2", 4),
        ('min="1" max="2"', "4294967291", 4),
        ('min="1" max="2"', "-5", 4),
        ('count="1"', "0", 3),  # BurrTools ignores the limit if no piece has a range
    ],
)
def test_max_holes(copies_attribute, max_holes, expected, write_puzzle):
    path = write_puzzle(["##", "++++"], [copies_attribute], attributes=f'maxHoles="{max_holes}"')
    assert count_fixed(path) == expected


def test_congruent_shapes_and_groups_are_copies_of_one_piece(write_puzzle):
    path = write_puzzle(["##", "#/#", "##/##"], ['count="1" group="1"', 'count="1" group="2"'])
    assert (pz.Packings(path).copies, count_fixed(path)) == (((2, 2),), 2)


@pytest.mark.parametrize(("piece", "message"), [("##+", "variable voxels"), ("#_#", "connected")])
def test_unsupported_pieces_are_rejected(piece, message, write_puzzle):
    path = write_puzzle([piece, "###/###"], ['min="2" max="3"'])
    for arguments in [(path,), ("3x2x1", path)]:
        with pytest.raises(pz.InputError, match=f"shape 1: .*{message}"):
            pz.Packings(*arguments)


def test_a_disconnected_shape_is_skipped_unless_it_is_a_piece(write_puzzle):
    with pytest.warns(pz.PolyzooWarning, match="shape 2 was skipped"):
        assert len(list(pz.read_shapes(write_puzzle(["#", "#_#"], ['count="2"'])))) == 1
    with pytest.raises(pz.InputError, match=r"shape 1: .*connected"):
        list(pz.read_shapes(write_puzzle(["#_#", "###"], ['count="1"'])))


@pytest.mark.parametrize(
    "xml",
    [
        '<puzzle version="2"><gridType type="0"/><puzzle version="3"><shapes/></puzzle></puzzle>',
        '<puzzle version="2"><burrtools/></puzzle>',
        '<puzzle version="3"/>',
    ],
)
def test_newer_formats_are_rejected(xml, tmp_path):
    path = tmp_path / "new.xmpuzzle"
    path.write_text(xml)
    for read in (pz.read_shapes, pz.Packings, lambda path: pz.Packings("2x2x2", path)):
        with pytest.raises(pz.InputError, match="versions 1 and 2"):
            list(read(path))


def test_a_problem_as_a_list_of_pieces_has_its_copies(write_puzzle, cli, tmp_path):
    path = write_puzzle(["##", "###/###"], ['count="3"'])
    assert count_fixed("2x3x1", path) == 3
    cli("convert", "--format=stl", "-o", "pieces", stdin=path.read_text())
    assert len(list((tmp_path / "pieces").iterdir())) == 4  # the result is a shape too


@pytest.mark.parametrize("color_pairs", [None, [("red", "blue"), ("blue", "blue")]])
def test_rules_are_written(color_pairs, tmp_path):
    cells, path = [(x, y, 0) for x in range(3) for y in range(2)], tmp_path / "puzzle.xmpuzzle"
    region = pz.Region("cube", [], cells, {"blue": cells[:1], "red": cells[3:]})
    piece = Piece("square", [(0, 0), (1, 0), (0, 1)], {"red": [(1, 0)], "blue": [(0, 0)]})
    family = pz.Packings(region, [piece, "##"], copies="0..2", color_pairs=color_pairs, max_gaps=1)
    family.write(path)
    assert gzip.decompress(path.read_bytes()).count(b"<color ") == 2
    assert pz.Packings(path).count_table().rows == family.count_table().rows != [(0, 0, 0)]


def test_gap_limit_that_burrtools_would_ignore_is_rejected(tmp_path):
    with pytest.raises(pz.InputError, match="would ignore max_gaps=1"):
        pz.Packings("2x2", "##", gaps=True, max_gaps=1).write(tmp_path / "puzzle.xmpuzzle")
