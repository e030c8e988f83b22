from itertools import permutations, product

import pytest

import polyzoo as pz
from polyzoo.judges.diceoids import solve_queries


def format_case(dice):
    dice = list(dice)
    return f"{len(dice)}\n" + "".join(" ".join(map(str, die)) + "\n" for die in dice)


def test_rotated_dice_are_equivalent_and_mirrored_dice_are_not():
    a, b, c, d, e, f = die = (1, 2, 3, 4, 5, 6)
    rotated, tilted, mirrored = (b, d, c, f, e, a), (c, b, d, e, a, f), (d, b, c, a, e, f)
    text = (
        format_case([die, rotated, tilted])
        + format_case([die, mirrored])
        + "0\n"
        + format_case([die])
    )
    assert list(solve_queries(text)) == ["1", "2"]


def test_all_dice():
    text = format_case(permutations(range(1, 7))) + format_case(product(range(1, 7), repeat=6))
    assert list(solve_queries(text)) == ["30", "2226"]


def test_any_whitespace_separates_tokens():
    assert list(solve_queries("\r\n2\t1 1 1\r\n1 1 2 2 1 1 1 1 1")) == ["1"]
    assert list(solve_queries("")) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n1 1 1 1 1 1\n2\n1 2 3 4 5 6\n1 2 3", "case 2: .* after 3 faces of die 2 of 2"),
        ("999999999999999999\n1 2 3 4 5 6", "after 0 faces of die 2"),
        ("1\n1 2 3\n4 5 7", "line 3: expected a face from 1 to 6, got '7'"),
        ("\n-1", "line 2: expected a number of dice, got '-1'"),
    ],
)
def test_error_names_the_location(text, message):
    with pytest.raises(pz.InputError, match=message):
        list(solve_queries(text))
