"""Headers and case variants of colors are read correctly or rejected, and never guessed."""

import pytest
from formats.reader_helpers import capture_warnings, write_temporary_file

import polyzoo as pz

TILES = [["sea", "sea", "sand"], ["sand", "sand", "sea"]]
NUMBERS = [[1, 1, 2], [3, 3, 1]]


def read_rows(rows, group="necklace:3", separator=",", **options):
    text = "".join(separator.join(map(str, row)) + "\n" for row in rows)
    with write_temporary_file(text) as path, capture_warnings():
        return pz.read_colorings(path, group, **options).tolist()


@pytest.mark.parametrize("separator", ",; \t")
@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("N E S", TILES),
        ("Top Left Right", TILES[:1]),
        ("side1 side2 side3", TILES),
        ("a b c", TILES),
        ("0 1 2", TILES),
        ("oben links rechts", TILES * 5),
        ("oben links rechts", NUMBERS),
        ("side side side", NUMBERS),
    ],
)
def test_header_is_detected(header, body, separator):
    assert read_rows([header.split(), *body], separator=separator) == body


@pytest.mark.parametrize("separator", ", ")
@pytest.mark.parametrize(
    ("first", "body"),
    [
        (["red", "green", "blue"], TILES),
        (["a", "b", "c"], [["x", "x", "y"]]),
        (["N", "E", "W"], [["W", "W", "B"]]),
        ([1, 2, 3], NUMBERS),
        ([0, 1, 2], list(map(list, pz.Colorings("necklace:3", colors=3)))),
        ([0, 1, 2], [[2, 1, 0], [0, 0, 1]]),
        (["N", "E", "S"], []),
    ],
)
def test_ambiguous_first_row_needs_an_option(first, body, separator):
    rows = [first, *body]
    with pytest.raises(pz.InputError, match=r"line 1: .* give --header or --no-header"):
        read_rows(rows, separator=separator)
    assert read_rows(rows, separator=separator, header=False) == rows
    assert read_rows(rows, separator=separator, header=True) == body


@pytest.mark.parametrize(
    "rows",
    [
        [["red", "red", "red"], *TILES],
        [["red", "sea", "blue"], *TILES],
        [[1, 2, 3], [3, 2, 1], [1, 1, 2]],
        [[0, 0, "X"], [1, 1, "X"]],
    ],
)
def test_unambiguous_rows_are_colorings(rows):
    assert read_rows(rows) == rows


def test_declared_colors_decide_the_header():
    first = ["red", "green", "blue"]
    family = pz.Colorings("necklace:3", colors=["sea", "sand"])
    assert read_rows([first, *TILES], family) == TILES
    family = pz.Colorings("necklace:3", colors=["sea", "sand", *first])
    assert read_rows([first, *TILES], family) == [first, *TILES]


def test_numbered_colors_are_not_enumerated():
    assert read_rows(NUMBERS, pz.Colorings("necklace:3", colors=10**12)) == NUMBERS


@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize("body", [TILES, NUMBERS])
def test_concatenated_tables_repeat_the_header(body, header):
    assert read_rows([list("NES"), *body] * 2, header=header) == body * 2


@pytest.mark.parametrize("variant", ["Sea", "SEA", "sea.", "\uff53\uff45\uff41"])
def test_case_variants_are_one_color(variant):
    rows = [["sea", variant, "sand"], TILES[1]]
    assert read_rows(rows) == TILES
    assert read_rows(rows, pz.Colorings("necklace:3", colors=["sea", "sand"])) == TILES
    assert read_rows(rows, pz.Colorings("necklace:3", colors=["sea", variant, "sand"])) == rows


def test_capitalized_first_row_is_not_a_header():
    assert read_rows([["Sea", "Sand", "Ice"], *TILES * 5])[0] == ["sea", "sand", "Ice"]


def test_captions_retain_their_case():
    rows = read_rows([["sea", "Sea", "sand", "Sea"], [*TILES[1], "b"]], captioned=True)
    assert rows == [[*TILES[0], "Sea"], [*TILES[1], "b"]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*NUMBERS, [1, "n/a", 1]], "line 3: 'n/a' could be a missing value"),
        ([*TILES, ["sea", "#N/A", "sea"]], "line 3: '#N/A' could be a missing value"),
        ([[1, "l", 1], *NUMBERS], "line 1: 'l' among integers"),
        ([*NUMBERS, [1, "1.5", 1], [2, "1.5", 2]], "line 3: '1.5' among integers"),
        ([*NUMBERS, ["-", "-", "-"]], "line 3: '-' among integers"),
        ([["Co", "Co", "O"], ["CO", "O", "O"]], "line 2: 'CO' and 'Co' could be one color or two"),
    ],
)
def test_ambiguous_color_must_be_declared(rows, message):
    with pytest.raises(pz.InputError, match=f"{message}.* --colors"):
        read_rows(rows)
    family = pz.Colorings("necklace:3", colors={color for row in rows for color in row})
    assert read_rows(rows, family) == rows


@pytest.mark.parametrize("separator", ", ")
@pytest.mark.parametrize(
    "colors", [4, ["Red", "red", "b"], ["a", "A", "b", "B"], [0, 1, 2, "x"], list("bdfhjlnp")]
)
def test_samples_read_back_without_options(colors, separator):
    family = pz.Colorings("necklace:3", colors=colors)
    for seed in range(30):
        rows = list(map(list, family.sample(4, seed=seed)))
        assert read_rows(rows, separator=separator) == rows


def test_conflicting_color_options_are_rejected(cli, cli_error):
    command = ["colorings", "count", "necklace:4", "--colors", "2", "--colors"]
    assert "--colors is given twice, as '2' and '3'" in cli_error(*command, "3")
    assert cli(*command, "2").stdout == "6\n"


def test_json_fields_are_case_insensitive():
    with write_temporary_file('{"Coloring": [1, 1, 2]}') as path:
        assert pz.read_colorings(path, "necklace:3").tolist() == [[1, 1, 2]]
