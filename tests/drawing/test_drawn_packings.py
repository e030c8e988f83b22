import re
from collections import Counter
from itertools import islice

import pytest

import polyzoo as pz


def list_filled_paths(picture):
    """Return the fill and the polygon count of each filled path."""
    paths = re.findall(r'<path d="([^"]*)" fill="(#\w+)"', picture.svg)
    return [(fill, data.count("Z")) for data, fill in paths]


def test_piece_has_one_distinct_color_across_packings():
    packings = list(pz.Packings("20x3", "pentominoes"))
    drawn = list_filled_paths(pz.draw(packings))
    assert {cells for _, cells in drawn} == {5}
    names = [shape.name for packing in packings for shape in packing.shapes()]
    assert len({*zip(names, drawn, strict=True)}) == len({*drawn}) == 12


def test_copies_differ_in_color_and_gaps_are_white():
    picture = pz.draw(pz.Packing("square", [[(0, 0)], [(1, 0)]], [(2, 0), (3, 0)]))
    assert len({*list_filled_paths(picture)}) == 3
    assert ("#ffffff", 2) in list_filled_paths(picture)


def test_a_solid_is_drawn_layer_by_layer():
    packing = next(iter(pz.Packings("3x3x3", "soma")))
    picture, flat = pz.draw(packing), pz.draw(pz.Shape.parse("###/###/###"))
    cells = Counter()
    for fill, polygons in list_filled_paths(picture)[1:]:  # the first is the backdrop
        cells[fill] += polygons
    assert sorted(cells.values()) == [3, 4, 4, 4, 4, 4, 4]
    assert picture.height < 1.2 * flat.height
    assert picture.width > 2 * flat.width


@pytest.mark.parametrize("lattice", ["fcc", "hypercube", "stick", "kite"])
def test_pieces_have_distinct_colors_on_other_lattices(lattice):
    sides = "x".join("2" * pz.Lattice.load(lattice).dimension)
    family = pz.Packings(f"parallelogram:{sides}", pz.Polyforms(lattice, 2), copies="any")
    (packing,) = islice(family, 1)
    colors = set(re.findall("#[0-9a-f]{6}", pz.draw(packing).svg))
    assert len(colors) > len(packing.pieces)


def test_notebook_previews_the_first_packings():
    assert "the first" in pz.Packings("8x8", "##", copies="any")._repr_svg_()
    assert pz.Packings("3x3", "##", copies="any")._repr_svg_() is None


def test_invalid_packing_options_are_rejected():
    with pytest.raises(pz.InputError, match="no packings"):
        pz.draw(pz.Packings("3x3", "##"))
    with pytest.raises(pz.InputError, match="not for packings"):
        pz.draw(pz.Packings("2x1", "##"), coordinates=True)
