"""Figures at real size, on pages. PDFium reads the PDF, and svgelements the SVG."""

import io
import math
import sys

import numpy as np
import pypdfium2
import pytest
import shapely
import svgelements
from drawing import measuring, svg_reading
from formats.reader_helpers import capture_warnings
from PIL import Image

import polyzoo as pz

TILES = pz.Colorings("polygon:4", colors=3)


def measure_min_sides(picture):
    return [
        measuring.compute_min_side(polygon)
        for polygon, _ in measuring.extract_filled_polygons(picture.svg)
    ]


@pytest.mark.parametrize("lattice", ["square", "triangle", "hex", "kite", "cairo", "king", "cube"])
def test_a_cell_has_its_real_size(lattice):
    picture = pz.draw(pz.Polyforms(lattice, 2), cell="0.75in")
    assert min(measure_min_sides(picture)) == pytest.approx(19.05, abs=0.01)


@pytest.mark.parametrize("group", ["d4", "d6", "d10", "d20", "board:2x3", "prism5:faces"])
def test_faces_have_their_real_size(group):
    picture = pz.draw(pz.Group.load(group), cell="20mm", page="letter")
    assert min(measure_min_sides(picture)) == pytest.approx(20, abs=0.01)
    assert measuring.parse_svg(picture.svg)[1] == pytest.approx((215.9, 279.4), abs=0.01)


@pytest.mark.parametrize("subject", [pz.Group.load("necklace:5"), pz.Group.load("cube:vertices")])
def test_the_nearest_beads_are_a_cell_apart(subject):
    elements = measuring.parse_svg(pz.draw(subject, cell="3cm").svg)[0].elements()
    beads = [element for element in elements if isinstance(element, svgelements.Circle)]
    centers = [shapely.Point(*element.implicit_center) for element in beads if element.fill.value]
    assert measuring.compute_min_gap(centers) == pytest.approx(30, abs=0.05)


def test_a_deck_has_every_tile_once_and_inside_the_margins():
    picture = pz.draw(TILES, cell="60mm", page="a4")
    counts = []
    for page in picture.pages:
        outlines = [path for path in measuring.extract_paths(page.svg) if path.fill.value is None]
        tiles = [tile for path in outlines for tile in measuring.extract_closed_polygons(path)]
        assert [tile.area for tile in tiles] == pytest.approx([3600] * len(tiles), rel=1e-3)
        assert measuring.compute_min_gap(tiles) == pytest.approx(3, abs=0.02)
        assert shapely.box(6.99, 6.99, 203, 290).contains(shapely.MultiPolygon(tiles))
        counts.append(len(tiles))
    assert counts == [12, 12]
    assert len(measuring.extract_filled_polygons(picture.svg)) == 4 * 24
    sizes = [side for page in pypdfium2.PdfDocument(picture.pdf()) for side in page.get_size()]
    assert sizes == pytest.approx([595.28, 841.89] * 2, abs=0.01)


def test_net_is_rotated_if_it_fits_only_sideways():
    picture = pz.draw(pz.Group.load("d6"), cell="60mm", page="a4")
    net = shapely.union_all(
        [polygon for polygon, _ in measuring.extract_filled_polygons(picture.svg)]
    )
    assert net.bounds == pytest.approx((7, 7, 187, 247), abs=0.02)


@pytest.mark.parametrize(
    "options",
    [
        {"subject": TILES, "cell": "15mm", "page": "a5"},
        {"subject": [[1, 2, 1, 3, 3, 3]], "group": "polygon:6", "paths": True, "cell": "2cm"},
        {"subject": pz.Group.load("d6"), "cell": "20mm", "page": "80x100mm"},
        {"subject": pz.Packings("2x2x2", "##", copies=4), "cell": "1cm"},
        {"subject": pz.Polyforms("diamond", 3), "cell": "20mm"},
        {"subject": pz.Polyforms("triangle", 4), "captions": "key", "scale": 2},
        {"subject": [[1, 2, 2, 1]], "group": "torus:2x2", "scale": 3},
    ],
)
def test_pdf_rendering_matches_svg(options):
    picture = pz.draw(**options)
    expected = Image.open(io.BytesIO(picture.png())).convert("RGB")
    actual = pypdfium2.PdfDocument(picture.pdf())[0].render(2 * 96 / 72).to_pil().convert("RGB")
    assert actual.size == pytest.approx(expected.size, abs=2)
    coarse = [
        np.array(image.resize((40, 40), Image.Resampling.BOX), int) for image in (expected, actual)
    ]
    assert np.abs(coarse[0] - coarse[1]).mean() < 0.1 * (255 - coarse[0]).mean()


def test_pdf_text_is_complete_or_rejected():
    shapes, captions = [pz.Shape.parse("##")] * 2, ["(café) <b>\\", "Ωμέγα"]
    page = pypdfium2.PdfDocument(pz.draw(shapes, captions=captions).pdf())[0]
    assert page.get_textpage().get_text_bounded().split() == " ".join(captions).split()
    with pytest.raises(pz.InputError, match="no font was found"):
        pz.draw(shapes[0], captions=["\U00013080"]).pdf()


def test_a_cut_file_as_a_pdf():
    picture = pz.draw(pz.Shape.parse("#"), cut=True, cell="1in")
    (outline,) = pypdfium2.PdfDocument(picture.pdf())[0].get_objects()
    left, bottom, right, top = outline.get_bounds()
    assert (right - left, top - bottom) == pytest.approx((72, 72), abs=1)


def test_pages_of_svg_get_a_file_each(cli, cli_error, tmp_path):
    command = "colorings", "draw", "polygon:3", "--cell", "15cm", "--page", "a5"
    rows = "1 1 2\n1 2 2\n"
    assert "deck-1.svg to deck-2.svg" in cli(*command, "-o", "deck.svg", stdin=rows).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["deck-1.svg", "deck-2.svg"]
    (tmp_path / "deck-3.svg").write_text("from a longer deck")
    assert "deck-3.svg" in cli(*command, "-o", "deck.svg", stdin=rows).stderr
    assert "there are 2 pages" in cli_error(*command, stdin=rows)
    assert "to a-2.svg.gz" in cli(*command, "-f", "svg", "-o", "a.svg.gz", stdin=rows).stderr


@pytest.mark.parametrize("stem", ["deck", "deck.v1.2"])
def test_stale_pages_are_reported(stem, tmp_path):
    def save_and_collect_warnings(tile_count, **page):
        picture = pz.draw([[1, 1, 2]] * tile_count, group="polygon:3", cell="15cm", **page)
        with capture_warnings() as messages:
            picture.save(tmp_path / f"{stem}.svg")
        return "".join(messages)

    assert save_and_collect_warnings(3, page="a5") == ""
    assert f"'{stem}-3.svg'" in save_and_collect_warnings(2, page="a5")
    assert f"{stem}-1.svg, {stem}-2.svg, {stem}-3.svg" in save_and_collect_warnings(1, page="a5")
    assert f"'{stem}.svg'" in save_and_collect_warnings(3, page="a5")
    assert save_and_collect_warnings(1) == ""


def test_fills_are_assigned_by_name():
    row = ["sea", "forest", "blue", "green"]
    for color in ("forest=green, sea=#36c", {"forest": "green", "sea": "#36C"}):
        svg = pz.draw([row], group="polygon:4", color=color, page="a5").svg
        sea, forest, blue, green = (fill for _, fill in measuring.extract_filled_polygons(svg))
        assert (sea, forest, blue) == ("#3366cc", "#62b87a", "#5b9bd8")
        assert green not in (sea, forest, blue)
    with pytest.warns(pz.PolyzooWarning, match="no site has the color 'Sea'"):
        pz.draw([row], group="polygon:4", color="Sea=red")


def test_a_die_whose_fills_are_all_chosen_has_no_labels():
    svg = pz.draw([[1, 1, 2, 2, 2, 2]], group="d6", color="1=red,2=red", page="a5").svg
    assert svg_reading.extract_texts(svg) == []
    assert {fill for _, fill in measuring.extract_filled_polygons(svg)} == {"#e2574c"}


def extract_path_curves(svg, tile_fill):
    curves = [
        path for path in measuring.extract_paths(svg) if isinstance(path[-1], svgelements.Curve)
    ]
    return [path for path in curves if path.stroke.hex != tile_fill]


@pytest.mark.parametrize(("group", "sides", "ports"), [("polygon:6", 6, 1), ("polygon:4x2", 4, 2)])
def test_paths_join_the_ports_of_one_color(group, sides, ports):
    color_count = sides * ports // 2
    for row in list(pz.Colorings(group, content=[2] * color_count))[:: 3**color_count]:
        svg = pz.draw([row], group=group, paths=True, cell="30mm").svg
        ((tile, tile_fill),) = measuring.extract_filled_polygons(svg)
        # Counterclockwise on the page, from the left end of the bottom side.
        border = shapely.orient_polygons(tile, exterior_cw=True).exterior
        start = border.project(shapely.Point(min(border.coords, key=lambda p: (-round(p[1]), p))))
        port_offsets = [
            side + i / (ports + 1) for side in range(sides) for i in range(1, ports + 1)
        ]
        port_positions = [
            border.interpolate((start + 30 * offset) % border.length) for offset in port_offsets
        ]
        joined = []
        for path in extract_path_curves(svg, tile_fill):
            assert all(tile.contains(shapely.Point(*path[-1].point(t / 9))) for t in range(1, 9))
            ends = [shapely.Point(*end) for end in (path.first_point, path.current_point)]
            joined.append(
                [
                    row[i]
                    for i, position in enumerate(port_positions)
                    if min(position.distance(ends)) < 0.05
                ]
            )
        assert sorted(joined) == [[color, color] for color in range(1, color_count + 1)]


def test_paths_have_dead_ends_and_junctions():
    svg = pz.draw([["red", "blue", "red", "red"]], group="polygon:4", paths=True).svg
    ((_, tile_fill),) = measuring.extract_filled_polygons(svg)
    red, blue = extract_path_curves(svg, tile_fill)
    ends = [segment.end for segment in red if isinstance(segment, svgelements.Curve)]
    assert (red.stroke.hex, blue.stroke.hex, len(ends), len(blue)) == ("#e2574c", "#5b9bd8", 3, 2)
    assert max(math.dist(ends[0], end) for end in ends) < 1e-6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cell": "20cm", "page": "a4"}, "figure 1 is 200 by 200 mm, but the page is 210 by 297"),
        ({"cell": "6cm", "page": "a4", "columns": 4}, "4 columns do not fit"),
        ({"cell": "6cm", "scale": 2}, "give one of them"),
        ({"page": "a4", "scale": 1e-320}, "at least 0.01"),
        ({"color": "red,sea=blue"}, "a name to every fill"),
        ({"color": "1=red,1=blue"}, "two fills"),
        ({"color": '1="/><script>'}, "unknown color"),
        ({"cut": True}, "for shapes"),
        ({"subject": pz.Colorings("d4", colors=2), "paths": True}, "for tiles"),
        ({"subject": pz.Shape.parse("#"), "paths": True}, "not for shapes"),
    ],
)
def test_invalid_deck_options_are_rejected(options, message):
    with pytest.raises(pz.InputError, match=message):
        pz.draw(**({"subject": TILES} | options))


def test_missing_pdf_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "reportlab.pdfgen.canvas", None)
    with pytest.raises(pz.PolyzooError, match=r"pip install 'polyzoo\[pdf\]'"):
        pz.draw(TILES).pdf()
