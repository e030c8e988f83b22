"""Fills that are given without names."""

import pytest

import polyzoo as pz
from polyzoo.drawing.colors import FILL_BY_NAME, parse_fill_mapping

RED, BLUE = FILL_BY_NAME["red"], FILL_BY_NAME["blue"]


@pytest.mark.parametrize(
    ("colors", "expected"),
    [
        ([1, 2, 3], {"1": RED, "2": BLUE}),
        ([2], {"2": BLUE}),
        ([0, 1], {"0": RED, "1": BLUE}),
        ([10, 20], {"10": RED, "20": BLUE}),
        (["Al", "Si"], {"Al": RED, "Si": BLUE}),
    ],
)
def test_unnamed_fills_are_assigned_in_order(colors, expected):
    assert parse_fill_mapping("red,blue", colors) == expected


@pytest.mark.parametrize(("color", "message"), [([], "at least one"), ({1: "red"}, "by name")])
def test_shapes_require_a_list_of_fills(color, message):
    with pytest.raises(pz.InputError, match=message):
        pz.draw(pz.Shape.named("F5"), color=color)
