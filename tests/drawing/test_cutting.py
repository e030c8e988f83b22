"""Files for a cutter, read by svgelements and measured by Shapely."""

import math
import sys
from itertools import islice
from xml.etree import ElementTree

import pytest
import shapely
import svgelements
from drawing import measuring

import polyzoo as pz
from polyzoo.lattices import catalog

TILINGS = [
    name for name in catalog.list_lattice_names() if pz.Lattice.load(name).pattern.sites[0].corners
]
SMALL_POLYOMINOES = [shape for size in range(1, 6) for shape in pz.Polyforms("square", size)]


def parse_pieces(svg):
    """Assert that `svg` has only closed outlines. Return the pieces as polygons, and the size."""
    tags = {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(svg).iter()}
    assert tags == {"svg", "g", "path"}
    document, size = measuring.parse_svg(svg)
    pieces = []
    for group in document:
        outlines = []
        for path in group:
            assert path.fill.value is None
            assert path.stroke.value is not None
            assert sum(isinstance(segment, svgelements.Move) for segment in path) == 1
            (outline,) = measuring.extract_closed_polygons(path)
            outlines.append(outline.exterior)
        piece = shapely.Polygon(outlines[-1], outlines[:-1])
        assert piece.is_valid
        assert shapely.box(0, 0, *size).contains(piece)
        pieces.append(piece)
    return pieces, size


def test_a_cut_set_of_small_polyominoes_uses_most_of_its_material(cli):
    keys = "\n".join(shape.key for shape in SMALL_POLYOMINOES)
    svg = cli("draw", "--cut", "--cell", "20mm", "--kerf", "0.15mm", stdin=keys).stdout
    assert svg == pz.draw(SMALL_POLYOMINOES, cut=True, cell="2cm", kerf="0.15mm").svg
    pieces, (width, height) = parse_pieces(svg)
    assert 0.6 * width * height < 89 * 20**2
    assert measuring.compute_min_gap(pieces) > 2.1
    for piece, shape in zip(pieces, SMALL_POLYOMINOES, strict=True):
        cut_piece = piece.buffer(-0.075, join_style="mitre")
        assert cut_piece.area == pytest.approx(400 * len(shape), rel=1e-4)
        assert cut_piece.length == pytest.approx(20 * shape.perimeter, rel=1e-4)


@pytest.mark.parametrize("lattice", TILINGS)
def test_cut_outlines_match_every_tiling(lattice):
    shapes = list(islice(pz.Polyforms(lattice, 4), 6))
    picture = pz.draw(shapes, cut=True, cell="12mm", kerf="0.2mm", page="600x500mm")
    pieces, _ = parse_pieces(picture.svg)
    assert measuring.compute_min_gap(pieces) > 0.5
    for piece, shape in zip(pieces, shapes, strict=True):
        expected = measuring.compute_outline(shape, 12).buffer(
            0.1, join_style="mitre", mitre_limit=10
        )
        assert (piece.area, piece.length) == pytest.approx(
            (expected.area, expected.length), rel=1e-4
        )


@pytest.mark.parametrize("kerf", [None, "0.2mm"])
@pytest.mark.parametrize(("lattice", "size"), [("square", 8), ("triangle", 10), ("hex", 6)])
def test_a_hole_has_its_own_outline_even_where_it_touches_the_outside(lattice, size, kerf):
    shapes = list(pz.Polyforms(lattice, size, where={"holes": 1}))
    pieces, _ = parse_pieces(pz.draw(shapes, cut=True, cell="10mm", kerf=kerf).svg)
    assert [len(piece.interiors) for piece in pieces] == [1] * len(shapes)


def test_a_piece_is_never_mirrored():
    shape = pz.Shape.parse("#./#./##")
    pieces, _ = parse_pieces(pz.draw([shape] * 9, cut=True, cell="10mm").svg)
    for piece in pieces:
        left, _, _, bottom = piece.bounds
        grid_cells = [(x, y) for x in range(3) for y in range(3)]
        centers = [shapely.Point(left + 10 * x + 5, bottom - 10 * y - 5) for x, y in grid_cells]
        cells = [
            cell for cell, center in zip(grid_cells, centers, strict=True) if piece.contains(center)
        ]
        assert pz.Shape.from_cells("square", cells) in shape.orientations("one-sided")


def test_pages_hold_every_piece_inside_their_margins():
    picture = pz.draw(pz.Polyforms("square", 6), cut=True, cell="15mm", page="20x15cm")
    areas = []
    for page in picture.pages:
        pieces, size = parse_pieces(page.svg)
        assert size == pytest.approx((200, 150), abs=0.01)
        assert shapely.box(2.99, 2.99, 197.01, 147.01).contains(shapely.MultiPolygon(pieces))
        assert len(pieces) == 1 or measuring.compute_min_gap(pieces) > 1.4
        areas += [piece.area for piece in pieces]
    assert areas == pytest.approx([6 * 15**2] * 35, rel=1e-3)
    assert len(picture.pages) <= math.ceil(2 * sum(areas) / (200 * 150)) + 1


def test_piece_is_rotated_to_fit_the_page():
    picture = pz.draw(pz.Shape.parse("#####"), cut=True, cell="20mm", page="26.1x106.1mm")
    assert parse_pieces(picture.svg)[0][0].area == pytest.approx(2000, rel=1e-3)


@pytest.mark.parametrize(
    ("piece", "options", "message"),
    [
        ("I5", {"cell": "20"}, "the cell needs a unit: 20mm, 20cm or 20in"),
        ("I5", {"kerf": 0.15}, "the kerf needs a unit"),
        ("I5", {"cell": "2ft"}, "unknown unit 'ft'"),
        ("I5", {"cell": "nan mm"}, "a length such as 20mm"),
        ("I5", {"cell": "0mm"}, "at least 0.1mm"),
        ("I5", {"cell": "9999cm"}, "at most 10,000 mm"),
        ("I5", {"page": "300x200"}, "needs a unit"),
        ("I5", {"page": "leter"}, "did you mean 'letter'"),
        ("I5", {"cell": "6cm", "page": "A4"}, "the piece 'I5' is .*300.* the page is 210 by 297"),
        ("U5", {"cell": "5mm", "kerf": "5mm"}, "a kerf of 5 mm would destroy the piece 'U5'"),
        ("lattice: hex/ # #/# . #/ # .", {"cell": "1cm", "kerf": "12mm"}, "through a gap"),
        ("soma:V", {}, "got cube; print it"),
        ("I5", {"captions": "name"}, "leave out --captions"),
        ("I5", {"scale": 2}, "leave out --scale"),
        ("I5", {"cut": False, "kerf": "1mm"}, "give --cut too"),
    ],
)
def test_invalid_cut_options_are_rejected(piece, options, message):
    with pytest.raises(pz.InputError, match=message):
        pz.draw(pz.Shape.parse(piece), **({"cut": True} | options))


def test_missing_cut_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "manifold3d", None)
    with pytest.raises(pz.PolyzooError, match=r"pip install 'polyzoo\[cut\]'"):
        pz.draw(SMALL_POLYOMINOES, cut=True)
