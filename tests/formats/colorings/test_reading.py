"""Reading files of colorings: separators, titles, comments and errors."""

import csv

import pytest
from formats.reader_helpers import SAMPLES, capture_warnings, write_temporary_file

import polyzoo as pz
from polyzoo.formats.colorings.writing import format_color, resolve_row_format

NUMBERS = [[1, 2, 10], [2, 2, 1]]
WORDS = [["red", "red", "sky blue"], ["sky blue", "red", "red"]]


def read_rows(text, header=None, site_count=3, **options):
    """Return the rows, and the warnings as one string."""
    with write_temporary_file(text) as path, capture_warnings() as messages:
        rows = pz.read_colorings(path, f"necklace:{site_count}", header=header, **options)
    return rows.tolist(), " ".join(message.removeprefix(f"{path}: ") for message in messages)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1 2 10\n2 2 1", NUMBERS),
        ("\n  1   2\t10 \n\n# a comment\n2 2 1\n\n", NUMBERS),
        ("1, 2, 10\n2, 2, 1", NUMBERS),
        ("1;2;10;;\n;;;;\n2;2;1;;", NUMBERS),
        ('"1"\t"02"\t"10.0"\n2\t2\t1', NUMBERS),
        ("a,b,c\n1,2,10\n2,2,1", NUMBERS),
        ("Tiles, spring set\n\nside 1;side 2;side 3\n1;2;10\n2;2;1", NUMBERS),
        ("My tiles\na b c\n1 2 10\n2 2 1", NUMBERS),
        ("red,red,sky blue\nsky blue,red,red", WORDS),
        ('My tiles\nA B C\nred red "sky blue"\n"sky blue" red red', WORDS),
        ('My tiles\n\nred red "sky blue"\n"sky blue" red red', WORDS),
        ('Tiles:\nred red "sky blue"\n"sky blue" red red', WORDS),
        ("Tiles,,\nA,B,C\nred,red,sky blue\nsky blue,red,red", WORDS),
        ("red\tred\tsky blue\nsky blue\tred\tred", WORDS),
        ('red red "sky blue"\n"sky blue" red red', WORDS),
        ("red,red,sky\N{NO-BREAK SPACE}blue\nsky  blue,red,red", WORDS),
        ("#f00 #f00 #00f", [["#f00", "#f00", "#00f"]]),
        ("", []),
    ],
)
def test_dialects(text, rows):
    assert read_rows(text)[0] == rows


@pytest.mark.parametrize("name", ["rows.txt", "rows.csv", "rows.tsv"])
@pytest.mark.parametrize("colors", [3, ["sea", "sky blue"]])
def test_a_listing_with_multiplicities_reads_back(name, colors, tmp_path):
    family = pz.Colorings("d6", colors=colors)
    family.write(tmp_path / name, multiplicity=True)
    with pytest.warns(pz.PolyzooWarning, match="the last column holds the multiplicities"):
        rows = pz.read_colorings(tmp_path / name, family.group)
    assert list(map(tuple, rows.tolist())) == list(family)


def test_leading_row_number_is_not_a_color():
    with pytest.raises(pz.InputError, match="--fields"):
        read_rows("1 1 1 3\n2 1 3 3\n3 2 2 1\n")


def test_a_header_may_leave_cells_blank_only_if_it_is_declared():
    assert read_rows("a,,c\n2,2,1", header=True)[0] == [[2, 2, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 3\n\n1 2", "line 3: expected 3 colors, but found 2"),
        ("1 2\n3 3 3", "line 1: expected 3 colors, but found 2"),
        ("red red\nblue blue blue", "line 1: expected 3 colors, but found 2"),
        ("red red blue\nred,red,blue\nred,blue,blue", "line 1: expected 3 colors, but found 1"),
        ("1,2,3,4\n1,2,3,4", "line 1: expected 3 colors, but found 4"),
        ("1,2,3\n1,,3", "line 2: cell 2 is blank"),
        ("1, , 3", "line 1: cell 2 is blank"),
        ("1\t2\t3\n\t2\t3", "line 2: cell 1 is blank"),
        ("1,2,3\n1,2,", "line 2: expected 3 colors, but found 2"),
        ('1,2,3\n1,2,"3\n1,2,3', "line 2: .*quot"),
    ],
)
def test_invalid_rows_are_reported_by_line(text, message):
    with pytest.raises(pz.InputError, match=message):
        read_rows(text)


def test_declared_header_is_reported():
    assert read_rows("# a b c\n1 1 2\n2 2 1", header=True)[1] == "line 2 was read as a header"


def test_a_row_that_starts_with_the_color_hash_is_not_dropped(cli):
    with pytest.raises(pz.InputError, match="line 2 could be a comment or a coloring"):
        read_rows(". # .\n# . .")
    assert read_rows('## a b\n# two words\n"#" . .')[0] == [["#", ".", "."]]
    assert cli("colorings", "classify", "necklace:3", stdin=". # .").stdout == '"#" . .\t1\n'


def test_an_empty_name_is_not_standard_input(cli_error):
    assert "cannot read it" in cli_error("colorings", "classify", "d6", "")


@pytest.mark.parametrize(
    ("name", "group", "fields", "rows", "classes"),
    [
        ("rows-that-start-with-hash.tsv", "board:2x2", "1..4", 3, 3),
        ("csv-newline-in-note.csv", "d6", "B..G", 1, 1),
        ("csv-numpy-savetxt.txt", "d6", None, 2, 2),
        ("rows-without-separators.txt", "polygon:4", None, 3, 2),
    ],
)
def test_sample_files(name, group, fields, rows, classes):
    with capture_warnings():
        colorings = pz.read_colorings(SAMPLES / name, group, fields=fields)
    assert (len(colorings), len(pz.Group.load(group).classify(colorings))) == (rows, classes)


@pytest.mark.parametrize(
    ("text", "fields", "rows", "warning"),
    [
        ("#\t.\t.\n#\t#\t#", None, ["#..", "###"], "line 2 was read as a row"),
        ("# 1,x,x,y\nz,y,y,y", "2..4", None, None),
        ('"# 1",x,x,y\n## 2,x,y,y\nz,y,y,y', "2..4", ["xxy", "yyy"], ""),
        ("# name,a,b,c\nz,red,red,red", "2..4", ["redredred"], "line 1 was read as a header"),
        ("# red red\nred # red", None, None, None),
        ("# x,x,y\nx,y,y", None, ["xyy"], "line 1 was skipped as a comment"),
        ("# . . # first\n. . . . second", "2..4", None, None),
        ("###\n# a remark\n#..", None, ["###", "#.."], ""),
    ],
)
def test_lines_that_start_with_a_hash(text, fields, rows, warning):
    if rows is None:
        with pytest.raises(pz.InputError, match="line 1 could be a comment or a coloring"):
            read_rows(text, fields=fields)
    else:
        actual, messages = read_rows(text, fields=fields)
        assert ["".join(row) for row in actual] == rows
        assert warning in messages if warning else messages == ""


def test_row_that_may_be_commented_out_is_rejected():
    with pytest.raises(pz.InputError, match="line 2 could be a comment or a coloring"):
        pz.read_colorings(SAMPLES / "csv-names-with-hash.csv", "d6", fields="B..G")


def test_unmatched_quotes_do_not_merge_rows():
    with pytest.raises(pz.InputError, match="line 1: malformed quoted cell"):
        read_rows('1,1,2,"5 in\n1,2,2,x\n2,2,2,"6 in', fields="1..3")


def test_integers_in_scientific_notation():
    assert read_rows("1.000000000000000000e+00 1.200000000000000000e+01 -0.00e+00") == (
        [[1, 12, 0]],
        "",
    )


def test_a_byte_that_is_not_utf8_matters_only_in_a_color():
    assert read_rows(b"## caf\xe9\ncaf\xe9,1,1,2", fields="2..4") == ([[1, 1, 2]], "")
    with pytest.raises(pz.InputError, match="line 2: this is not UTF-8"):
        read_rows(b"a,a,b\na,\xe9,\xe8")


@pytest.mark.parametrize("text", ["1 2 3\n1 3 2", "1 2 3", "1,1,1\n1,1,2", "a b c\t2\nd d d\t1"])
def test_listings_read_back_without_a_warning(text):
    rows, messages = read_rows(text)
    assert (len(rows), messages) == (len(text.splitlines()), "")


@pytest.mark.parametrize("label", ["=1+1", "+x", "-x", "@A1", "'=x", "=a,b", "=", "-", "'x", -1])
@pytest.mark.parametrize("name", ["x.csv", "x.TSV.gz", "x.txt"])
def test_labels_are_escaped_and_read_back(label, name):
    separator = resolve_row_format(name, None, False).separator
    line = separator.join(map(format_color, [label] * 3))
    (cells,) = csv.reader([line], delimiter=separator)
    assert cells[0] in ("-", "-1") or cells[0].startswith("'")
    assert read_rows(line) == ([[label] * 3], "")


def test_extension_selects_the_separator():
    names = ("x.csv.gz", "x.tsv", "-", "x")
    assert [resolve_row_format(name, None, False).separator for name in names] == [*",\t  "]
    with pytest.raises(pz.InputError, match="a listing is not a picture"):
        resolve_row_format("x.svg", None, False)


@pytest.mark.parametrize(
    "row", [[1, -200, 2**40], [1, 2, 10**30], ["a", "a", "b"], ["a", "a", "b" * 99], [1, 1, "a"]]
)
def test_result_can_be_classified_and_drawn(row):
    group = pz.Group.load("necklace:3")
    with write_temporary_file(2 * (",".join(map(str, row)) + "\n")) as path, capture_warnings():
        rows = pz.read_colorings(path, group, header=False)
    assert group.classify(rows).representatives.tolist() == [list(group.canonical(row))]
    assert pz.draw(rows, group=group).svg == pz.draw([row, row], group=group).svg


def test_limit_stops_reading():
    assert read_rows("1 1 1\n1 1 2\n1 2 2\n2 2 2\nnever read", limit=2)[0] == [[1, 1, 1], [1, 1, 2]]
