import itertools
import math

import pytest
from drawing import svg_reading as read

import polyzoo as pz
from polyzoo.drawing import cubes
from polyzoo.lattices import catalog

TILINGS = [
    name for name in catalog.list_lattice_names() if pz.Lattice.load(name).pattern.sites[0].corners
]
BRICK = "basis = [[2, 0], [1, 1]]\ntiles = [[[0, 0], [2, 0], [2, 1], [0, 1]]]"


def load_custom_lattice(tmp_path, text):
    (tmp_path / "custom.toml").write_text(text)
    return pz.Lattice.load(tmp_path / "custom.toml")


def list_first_shapes(lattice, size, count=12):
    shapes = list(itertools.islice(pz.Polyforms(lattice, size), count))
    assert shapes, "an empty list would make the test vacuous"
    return shapes


@pytest.mark.parametrize("name", TILINGS)
def test_tiles_keep_their_geometry_and_carry_their_coordinates(name):
    shape = list_first_shapes(name, 6)[-1]
    svg = pz.draw(shape, coordinates=True).svg
    labels = {label.text: read.get_center(label) for label in read.find_elements(svg, "text")}
    assert len(labels) == len(read.find_polygons(svg)) == 6
    ratios = []
    for cell in shape:
        position = labels[",".join(map(str, cell))]
        (actual,) = [
            polygon
            for polygon, _ in read.find_polygons(svg)
            if read.contains_point(polygon, position)
        ]
        expected = [complex(*corner) for corner in shape.lattice.corners(cell)]
        ratios += [
            (actual[i] - actual[i - 1]) / (expected[i] - expected[i - 1])
            for i in range(len(expected))
        ]
    assert ratios == pytest.approx([abs(ratios[0])] * len(ratios), rel=2e-3)


@pytest.mark.parametrize("name", ["square", "hex", "triangle", "snub-square", "truncated-square"])
def test_the_thick_line_is_the_perimeter_and_the_thin_ones_the_bonds(name):
    for shape in list_first_shapes(name, 7, 40):
        svg = pz.draw(shape).svg
        a, b, *_ = read.find_polygons(svg)[0][0]
        assert read.compute_stroke_length(svg, 1.6) / abs(a - b) == pytest.approx(
            shape.perimeter, abs=0.05
        )
        assert read.compute_stroke_length(svg, 0.7) / abs(a - b) == pytest.approx(
            shape.bonds, abs=0.05
        )


def test_a_hole_is_outlined_and_left_empty():
    svg = pz.draw(pz.Shape.parse("###/#.#/###")).svg
    assert read.compute_stroke_length(svg, 1.6) == pytest.approx(24 * 16)
    assert not any(read.contains_point(polygon, 36 + 36j) for polygon, _ in read.find_polygons(svg))
    assert any(read.contains_point(polygon, 12 + 36j) for polygon, _ in read.find_polygons(svg))


def test_tiles_that_share_half_a_side(tmp_path):
    svg = pz.draw(pz.Shape.from_cells(load_custom_lattice(tmp_path, BRICK), [(0, 0), (0, 1)])).svg
    unit = 24 / math.sqrt(2)
    assert read.compute_stroke_length(svg, 1.6) / unit == pytest.approx(10, abs=0.01)
    assert read.compute_stroke_length(svg, 0.7) / unit == pytest.approx(1, abs=0.01)


def test_a_label_stays_on_a_tile_whose_centroid_is_outside(tmp_path):
    chevron = "[[0, 0], [3, 4], [6, 0], [6, 1], [3, 5], [0, 1]]"
    lattice = load_custom_lattice(tmp_path, f"basis = [[6, 0], [0, 1]]\ntiles = [{chevron}]")
    svg = pz.draw(pz.Shape.from_cells(lattice, [(0, 0)]), coordinates=True).svg
    ((p, _),), position = (
        read.find_polygons(svg),
        read.get_center(read.find_elements(svg, "text")[0]),
    )
    arms = [p[0], p[1], p[4], p[5]], p[1:5]
    assert any(read.contains_point(arm, position + 0.1) for arm in arms)


def test_types_of_tiles_differ_in_tint(tmp_path):
    squares = "[[[0, 0], [1, 0], [1, 1], [0, 1]], [[1, 0], [2, 0], [2, 1], [1, 1]]]"
    text = f"basis = [[2, 0], [1, 1]]\ntiles = {squares}\ntypes = ['black', 'white']"
    domino = list_first_shapes(load_custom_lattice(tmp_path, text), 2)[0]
    assert len({fill for _, fill in read.find_polygons(pz.draw(domino).svg)}) == 2


def test_kings_are_squares_and_sticks_are_sticks():
    kings = pz.draw(pz.Shape.from_cells("king", [(0, 0), (1, 1)])).svg
    assert read.compute_stroke_length(kings, 1.6) == pytest.approx(24 * 8)
    sticks = pz.draw(pz.Shape.from_cells("stick", [(0, 0, 0), (0, 0, 1)])).svg
    assert {read.get_center(circle) for circle in read.find_elements(sticks, "circle")} == {
        0,
        30,
        30j,
    }


def test_polycube_is_rotated_not_mirrored_and_shows_every_cube():
    for shape in pz.Polyforms("cube", 5, "one-sided"):
        rotated = cubes._select_rotation(shape.cells)
        assert pz.Shape.from_cells("cube", rotated).canonical("one-sided") == shape
        assert len({(x - z, y - z) for x, y, z in rotated}) == 5


def test_the_axes_of_a_polycube_are_right_handed():
    tripod = pz.Shape.from_cells("cube", [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)])
    labels = read.find_elements(pz.draw(tripod, coordinates=True).svg, "text")
    position_by_label = {label.text: read.get_center(label) for label in labels}
    x, y, z = (
        position_by_label[name] - position_by_label["0,0,0"] for name in ("1,0,0", "0,1,0", "0,0,1")
    )
    assert z.real == 0 < z.imag
    assert (y / x).imag > 0 and (z / y).imag > 0


@pytest.mark.parametrize(("size", "kind"), [(6, "one-sided"), (4, "fixed")])
def test_different_polycubes_look_different(size, kind):
    family = pz.Polyforms("cube", size, kind)
    appearances = set()
    for figure in read.find_figures(pz.draw(family, color="red").svg):
        centroids = [(sum(polygon) / 3, fill) for polygon, fill in read.find_polygons(figure)]
        origin = sum(centroid for centroid, _ in centroids) / len(centroids) + 0.123 + 0.123j
        offsets = ((centroid - origin, fill) for centroid, fill in centroids)
        appearances.add(frozenset((round(z.real), round(z.imag), fill) for z, fill in offsets))
    assert len(appearances) == family.count()


def test_cavity_is_shown_by_separating_layers():
    cells = set(itertools.product(range(3), repeat=3)) - {(1, 1, 1)}
    fills = [
        fill for _, fill in read.find_polygons(pz.draw(pz.Shape.from_cells("cube", cells)).svg)
    ]
    assert fills.count(max(fills)) == 2 * 26  # two triangles for the pale top of each cube


@pytest.mark.parametrize("name", ["fcc", "bcc", "bcc14", "diamond", "tetoct", "hypercube", 1, 2, 5])
def test_balls_and_sticks(name, tmp_path):
    if isinstance(name, int):
        basis = [[int(i == j) * (1 + i / 10) for j in range(name)] for i in range(name)]
        name = load_custom_lattice(
            tmp_path, f"basis = {basis}\nsites = [{[0] * name}]\nreach = 1.41"
        )
    for shape in list_first_shapes(name, 4, 30):
        svg = pz.draw(shape).svg
        balls = [
            read.get_center(circle)
            for circle in read.find_elements(svg, "circle")
            if circle.get("stroke")
        ]
        assert len(balls) == 4
        assert len(read.find_elements(svg, "path")) == 2 * shape.bonds
        assert min(abs(a - b) for a, b in itertools.combinations(balls, 2)) > 8.5


def test_figures_are_evenly_spaced():
    groups = read.find_figures(pz.draw(pz.Polyforms("hex", 4), columns=4).svg)
    centers = []
    for group in groups:
        shift = read.parse_point(group.get("transform")[10:-1])
        xs = [
            (shift + corner).real for polygon, _ in read.find_polygons(group) for corner in polygon
        ]
        centers.append((min(xs) + max(xs)) / 2)
    assert len(groups) == 7
    assert centers == pytest.approx([i % 4 * centers[1] for i in range(7)], abs=0.05)


def test_captions():
    f, bar = pz.Shape.parse(".##/##./.#."), pz.Shape.parse("#" * 9)
    svg = pz.draw([f, bar], captions="number, Name,chiral,box").svg
    assert read.extract_texts(svg) == [
        "1",
        f.name,
        "chiral: yes",
        "box: 3x3",
        "2",
        "chiral: no",
        "box: 1x9",
    ]
    assert read.extract_texts(pz.draw(f, captions="key,size").svg) == [f.key, "size: 5"]
    custom_svg = pz.draw([f, bar], captions=["</text><b>R&D\0", "é\ntwo"]).svg
    assert read.extract_texts(custom_svg) == ["</text><b>R&D ", "é", "two"]


def test_color_and_scale():
    shapes = list_first_shapes("square", 4, 3)
    picture = pz.draw(shapes, color="#c03, White", scale=2.5)
    fills = [read.find_polygons(figure)[0][1] for figure in read.find_figures(picture.svg)]
    assert fills == ["#cc0033", "#ffffff", "#cc0033"]
    assert picture.width == 2.5 * pz.draw(shapes).width
    assert float(read.find_elements(picture.svg, "svg")[0].get("width")) == picture.width


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"captions": "hole"}, "did you mean 'holes'"),
        ({"captions": ["a", "b"]}, "one string for each"),
        ({"captions": itertools.count()}, "one string for each"),
        ({"color": 'red" onload="x'}, "unknown color"),
        ({"columns": 0}, "columns must be"),
        ({"scale": math.nan}, "scale must be"),
        ({"scale": "2"}, "scale must be"),
    ],
)
def test_invalid_options_are_rejected(options, message):
    with pytest.raises(pz.InputError, match=message):
        pz.draw(pz.Shape.parse("#"), **options)


@pytest.mark.parametrize(
    ("subject", "message"),
    [([], "no shapes"), ("##", "expected shapes"), (5, "expected shapes"), ([(1, 2)], "group")],
)
def test_invalid_subjects_are_rejected(subject, message):
    with pytest.raises(pz.InputError, match=message):
        pz.draw(subject)


def test_the_limits_of_a_sheet():
    monomino = pz.Shape.parse("#")
    assert len(read.find_figures(pz.draw([monomino] * 5000).svg)) == 5000
    with pytest.raises(pz.LimitError, match="head -n 5000"):
        pz.draw(itertools.repeat(monomino))
    with pytest.raises(pz.LimitError, match=r"200,000 cells.*head -n 4000"):
        pz.draw(pz.Polyforms("square", 50))


def test_edited_lattice_file_is_reloaded_and_redrawn(tmp_path):
    widths = []
    for side in (2, 8):
        corners = [[0, 0], [side, 0], [side, 1], [0, 1]]
        lattice = load_custom_lattice(
            tmp_path, f"basis = [[{side}, 0], [0, 1]]\ntiles = [{corners}]"
        )
        shape = pz.Shape.parse(f"{lattice}_1", lattice=lattice)
        assert shape.lattice is lattice
        widths.append(pz.draw(shape).width)
    assert widths[1] > widths[0]
