"""Colorings in the files that spreadsheets save."""

import pytest

TILES = [
    ["Name", "N", "E", "S", "W", "Copies"],
    ["Bay", "forêt", "sea", "sea", "deep sea", "2"],
    ["Cape, north", "sea", "sea", "deep sea", "forêt", ""],
    ["Œil", "sea", "sea", "sea", "sea", "1"],
]
CLASSES = '"deep sea" forêt sea sea\t2\nsea sea sea sea\t1\n'


@pytest.fixture
def save_table(tmp_path):
    def write_csv(rows=TILES, separator=",", encoding="utf-8-sig"):
        quoted = [[f'"{cell}"' if separator in cell else cell for cell in row] for row in rows]
        text = "".join(f"{separator.join(row)}\r\n" for row in quoted)
        (tmp_path / "tiles.csv").write_bytes(text.encode(encoding))
        return "colorings", "classify", "polygon:4", "tiles.csv"

    return write_csv


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8-sig"), (";", "utf-8-sig"), ("\t", "utf-8")]
)
def test_separators_and_encodings(cli, save_table, separator, encoding):
    assert cli(*save_table(TILES, separator, encoding), "--fields", "B..E").stdout == CLASSES


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_rejected(cli_error, save_table, encoding):
    assert "CSV UTF-8" in cli_error(*save_table(encoding=encoding), "--fields", "B..E")


def test_table_with_title_and_blank_first_column(cli, save_table):
    rows = [["", "Spring set", "", ""], [""] * 7, *(["", *row] for row in TILES)]
    result = cli(*save_table(rows), "--fields", "3..6")
    assert (result.stdout, "line 1 was skipped as a title" in result.stderr) == (CLASSES, True)


def test_fields_define_the_site_order(cli, save_table):
    result = cli(*save_table(), "--fields", "b,e,4,C")
    assert result.stdout.startswith('"deep sea" sea sea forêt\t2\n')


def test_names_become_captions(cli, save_table):
    save_table()
    result = cli("colorings", "draw", "polygon:4", "tiles.csv", "--fields", "B..E,A", "--captioned")
    assert ">Cape, north<" in result.stdout
    assert ">Name<" not in result.stdout


def test_counts_become_captions(cli, cli_error):
    draw = ["colorings", "draw", "polygon:4"]
    message = cli_error(*draw, stdin="1 1 2 2 7\n")
    assert "found 5" in message
    assert "--captioned" in message
    assert cli(*draw, "--captioned", stdin=CLASSES).stderr == ""


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ([], "line 1: expected 4 colors, but found 6; --fields"),
        (["--fields", "2:5"], "a range such as 2..7"),
        (["--fields", "0..3"], "a range such as 2..7"),
        (["--fields", "E..B"], "--fields must be a non-empty range"),
        (["--fields", "A..AA"], "names 27 columns, but 4 are needed"),
        (["--fields", "B..D,2"], "a column twice"),
        (["--fields", "C..F"], "line 3: cell 6 is blank"),
    ],
)
def test_invalid_fields(cli_error, save_table, fields, message):
    assert message in cli_error(*save_table(), *fields)


def test_workbook_is_rejected(cli_error, tmp_path):
    (tmp_path / "tiles.xls").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1")
    assert "CSV UTF-8" in cli_error("colorings", "classify", "polygon:4", "tiles.xls")
