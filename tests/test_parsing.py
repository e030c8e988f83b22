"""The syntax of ranges, and that every parameter with a range uses it."""

import re

import pytest

import polyzoo as pz
from polyzoo.formats.colorings.fields import parse_fields
from polyzoo.parsing import is_range, parse_finite_range, parse_range
from polyzoo.regions.copies import Copies
from polyzoo.shapes.properties import parse_size_range
from polyzoo.sites.selection import select_sites


@pytest.mark.parametrize(
    ("text", "expected"),
    [("5", (5, 5)), (" 3 .. 6 ", (3, 6)), ("3..", (3, None)), ("..6", (0, 6)), ("Any", (0, None))],
)
def test_parse_range_returns_inclusive_bounds(text, expected):
    assert is_range(text)
    assert parse_range(text, "copies") == expected


def test_invalid_syntax_names_the_parameter_and_the_value():
    for text in ["", "..", "-3", "3-", "1..2..3", "1-2..", "1...3", "x..3", "2.5", "9" * 19]:
        assert not is_range(text)
        with pytest.raises(pz.InputError, match=f"^copies must be .*, got {re.escape(repr(text))}"):
            parse_range(text, "copies")


@pytest.mark.parametrize(("text", "message"), [("6..3", "non-empty"), ("3..", "upper bound")])
def test_finite_range_rejects_empty_and_unbounded_ranges(text, message):
    with pytest.raises(pz.InputError, match=message):
        parse_finite_range(text, "size")


@pytest.mark.parametrize("text", ["1..3", "1-3", " 1 .. 3 ", "..3"])
def test_parameters_accept_the_same_syntax(text):
    assert parse_size_range(text) == range(1, 4)
    assert Copies.parse(text).maximum == 3
    assert parse_fields(text, 3) == [0, 1, 2]
    assert select_sites(pz.Group.load("polygon:6"), text) == [0, 1, 2]
    assert pz.Polyforms("square", 4, where={"bonds": text}).count() == 4
