import itertools
import math

import numpy as np
import pytest
from drawing import svg_reading as read

import polyzoo as pz
from polyzoo.sites import solids

SOLIDS = [*solids.UNIFORM, *(f"{series}{n}" for series in solids.SERIES for n in (3, 4, 5, 8, 25))]
PLANAR_GROUPS = ["necklace:1", "necklace:2", "necklace:30", "polygon:2", "polygon:3", "polygon:12"]


def build_ring(radius, count=6):
    angles = [math.tau * i / count for i in range(count)]
    return [(radius * math.cos(angle), radius * math.sin(angle), 0) for angle in angles]


def build_c60_group():
    points = pz.Group.load("truncated-icosahedron:vertices").layout.points
    return pz.Group.from_points(3.5 * np.array(points))


def check_site_labels(group):
    """Assert that each site has its number and that none overlap. Return their positions."""
    labels = [
        label for label in read.find_elements(pz.draw(group).svg, "text") if label.text.isdigit()
    ]
    assert [label.text for label in labels] == [str(i + 1) for i in range(group.sites)]
    positions = list(map(read.get_center, labels))
    assert all(abs(a - b) > 17 for a, b in itertools.combinations(positions, 2))
    return positions


@pytest.mark.parametrize("solid", SOLIDS)
def test_a_net_has_the_true_faces_from_outside_and_no_overlap(solid):
    group = pz.Group.load(f"{solid}:faces")
    faces = [polygon for polygon, _ in read.find_polygons(pz.draw(group).svg)]
    points, ratios, segments = group.layout.points, [], {}
    for face, site, position in zip(
        faces, group.layout.sites, check_site_labels(group), strict=True
    ):
        assert read.contains_point(face, position)
        for i in range(len(face)):
            ratios.append(
                abs(face[i] - face[i - 1]) / math.dist(points[site[i]], points[site[i - 1]])
            )
            segments[site[i - 1], site[i]] = face[i - 1], face[i]
    assert ratios == pytest.approx([ratios[0]] * len(ratios), rel=0.01)
    hinges = (
        sum(segments[a, b] == pytest.approx(segments[b, a][::-1], abs=0.02) for a, b in segments)
        / 2
    )
    assert hinges == len(faces) - 1
    assert not any(read.has_overlap(a, b) for a, b in itertools.combinations(faces, 2))


def test_the_net_of_a_die_is_the_cross():
    front, *others = check_site_labels(pz.Group.load("d6"))
    assert [(position - front) / 22 for position in others] == pytest.approx([1, 1j, 2, -1j, -1])


@pytest.mark.parametrize("solid", SOLIDS)
def test_maps_show_every_site_and_see_the_solid_from_outside(solid):
    check_site_labels(pz.Group.load(f"{solid}:edges"))
    group = pz.Group.load(f"{solid}:vertices")
    svg, layout = pz.draw(group).svg, group.layout
    position_by_vertex = dict(
        zip((vertex for (vertex,) in layout.sites), check_site_labels(group), strict=True)
    )
    curves = read.parse_subpaths(read.find_elements(svg, "path")[0])
    curves += [curve[::-1] for curve in curves]

    def find_curve(a, b):
        return next(
            c
            for c in curves
            if abs(c[0] - position_by_vertex[a]) + abs(c[-1] - position_by_vertex[b]) < 0.1
        )

    borders = (
        [point for i in range(len(face)) for point in find_curve(face[i - 1], face[i])]
        for face in layout.faces
    )
    # Only the exterior face is clockwise.
    assert sum(read.compute_signed_area(border) < 0 for border in borders) == 1


@pytest.mark.parametrize("name", [*PLANAR_GROUPS, "board:1x1", "board:12x9", "torus:3x2"])
def test_flat_groups_show_every_site(name):
    group = pz.Group.load(name)
    positions = check_site_labels(group)
    if name.startswith(("board", "torus")):
        assert positions == sorted(positions, key=lambda position: (-position.imag, position.real))
    elif group.sites > 2:
        assert read.compute_signed_area(positions) > 0


@pytest.mark.parametrize(
    ("points", "elements", "bonds"),
    [
        ([(0, 0, 0)], "H", 0),
        ([(0, 0, -1.16), (0, 0, 0), (0, 0, 1.16)], "HCH", 2),
        (build_ring(1.39) + build_ring(2.48), "C" * 6 + "H" * 6, 12),
        ([(0, 0, 0), (1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)], "CHHHH", 4),
    ],
)
def test_molecule_shows_atoms_and_bonds(points, elements, bonds):
    group = pz.Group.from_points(points, list(elements), element="H")
    check_site_labels(group)
    svg = pz.draw(group).svg
    assert read.extract_texts(svg).count("C") == elements.count("C")
    assert sum(len(read.parse_subpaths(path)) for path in read.find_elements(svg, "path")) == bonds


def test_cage_is_drawn_as_a_planar_map():
    check_site_labels(build_c60_group())
    assert (
        len(read.parse_subpaths(read.find_elements(pz.draw(build_c60_group()).svg, "path")[0]))
        == 90
    )
    assert pz.draw(build_c60_group()).width < 600


def test_points_and_generators_without_elements():
    check_site_labels(pz.Group.from_points(list(itertools.product(range(3), repeat=3))))
    check_site_labels(pz.Group.from_generators(["(1,2,3)(40)"]))


def test_each_site_has_the_fill_that_the_legend_gives_its_color():
    rows = [["sea", "red", "<b>&", "sea"], ["#123456", "sea", "Red", 7]]
    *tiles, a, b, c, d, e, f = read.find_figures(pz.draw(rows, group="polygon:4").svg)
    legend = {
        read.extract_texts(entry)[0]: read.find_polygons(entry)[0][1]
        for entry in (a, b, c, d, e, f)
    }
    assert len(set(legend.values())) == 6
    assert legend["#123456"] == "#123456"
    for tile, row in zip(tiles, rows, strict=True):
        assert [fill for _, fill in read.find_polygons(tile)] == [
            legend[str(color)] for color in row
        ]


def test_a_number_keeps_its_fill_whichever_others_are_present():
    def draw_fills(row):
        return [fill for _, fill in read.find_polygons(pz.draw(row, group="board:2x1").svg)]

    assert draw_fills([3, 1])[0] == draw_fills([3, 2])[0] != draw_fills([3, 2])[1]


def test_dice_and_many_colors_are_labeled():
    assert read.extract_texts(pz.draw(np.array([[5, 3, 6, 2, 1, 1]]), group="d6").svg) == list(
        "536211"
    )
    words = [f"tile{letter}" for letter in "abcdefghijkl"]
    texts = read.extract_texts(pz.draw(words, group="necklace:12").svg)
    assert texts[:12] == texts[12::2] and texts[13::2] == words


def test_a_family_draws_each_class():
    assert len(read.find_figures(pz.draw(pz.Colorings("d6", content=[1] * 6)).svg)) == 30
    assert len(read.find_figures(pz.draw(pz.Colorings("cube:edges", content=[10, 2])).svg)) == 5 + 2


def test_invalid_colorings_are_rejected():
    with pytest.raises(pz.LimitError, match="head -n 3333"):
        pz.draw(pz.Colorings(build_c60_group(), colors=2))
    with pytest.raises(pz.InputError, match="must have 6 colors"):
        pz.draw([[1, 2]], group="d6")
    with pytest.raises(pz.InputError, match="no colorings"):
        pz.draw([], group="d6")
    with pytest.raises(pz.InputError, match="are for shapes"):
        pz.draw(pz.Group.load("d6"), coordinates=True)
