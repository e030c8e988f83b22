"""The options that select colorings, in each command."""

import re

import pytest
from click.testing import CliRunner

import polyzoo as pz
from polyzoo.cli.colorings.commands import dispatch_colorings

SITE_SETS = "cube:vertices --content 1..4=a:2,b:rest --colors 5..8=x,=y"


@pytest.fixture(autouse=True)
def _working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def invoke_colorings(command_line):
    return CliRunner().invoke(dispatch_colorings, command_line.split(), catch_exceptions=False)


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("--colors sea,=land", {"colors": ["sea", "=land"]}),
        ("--colors 0,1", {"colors": [0, 1]}),
        ("--content 2,rest", {"content": [2, 4]}),
        ("--content Cl:2;H:REST --avoid Cl,Cl", {"content": [2, 4], "avoid": [(1, 1)]}),
        (
            "--colors 1+4=2 --content 2..3+5..6=a:1,b:3",
            {"colors": {"1+4": 2}, "content": {"2+3+5+6": {"a": 1, "b": 3}}},
        ),
        (
            "--colors 4 --avoid same --interchangeable",
            {"colors": 4, "avoid": "same", "interchangeable": True},
        ),
        ("--colors 3 -w order=2.. -w order=..3", {"colors": 3, "where": {"order": [2, 3]}}),
        ("--colors 6 --avoid same --reach 9", {"content": [1] * 6}),
    ],
)
def test_count(options, keywords):
    assert (
        int(invoke_colorings(f"count d6 {options}").stdout)
        == pz.Colorings("d6", **keywords).count()
    )


@pytest.mark.parametrize(
    ("family", "classify_arguments"),
    [
        (SITE_SETS, SITE_SETS),
        ("polygon:4x2 --content 2,2,2,2 --interchangeable", "polygon:4x2 --interchangeable"),
        ("d6 --colors a,b,c --avoid a,a -w order=2..", "d6 --avoid a,a -w order=2.."),
    ],
)
def test_list_classify_sample_and_draw_agree(tmp_path, family, classify_arguments):
    invoke_colorings(f"list {family} -o rows.txt")
    rows = (tmp_path / "rows.txt").read_text().splitlines()
    assert invoke_colorings(f"classify {classify_arguments} rows.txt").stdout == "".join(
        f"{row}\t1\n" for row in rows
    )
    assert sorted(
        invoke_colorings(f"sample {family} -n {len(rows)}").stdout.splitlines()
    ) == sorted(rows)
    invoke_colorings(f"draw {classify_arguments} rows.txt -o rows.svg")
    (tmp_path / "none.txt").touch()
    invoke_colorings(f"draw {family} none.txt -o family.svg")
    assert (tmp_path / "rows.svg").read_text() == (tmp_path / "family.svg").read_text()


def test_inventory_column_names():
    lines = invoke_colorings(f"count {SITE_SETS} --inventory -f csv").stdout.splitlines()
    assert lines[:2] == ["1..4=a,1..4=b,5..8==y,5..8=x,count", "2,2,4,0,2"]


def test_sample_reports_its_seed(tmp_path):
    first = invoke_colorings("sample d20 --colors 3 --number 4")
    (seed,) = re.findall("--seed ([0-9]+)", first.stderr)
    second = invoke_colorings(
        f"sample d20 --colors 3 --number 4 --seed {seed} --multiplicity -o sample.csv"
    )
    assert "--seed" not in second.stderr
    rows = [line.split(",") for line in (tmp_path / "sample.csv").read_text().splitlines()]
    assert [" ".join(row[:-1]) for row in rows] == first.stdout.splitlines()
    assert all(60 % int(row[-1]) == 0 for row in rows)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--colors two", "an integer, or names"),
        ("--colors a,,b", "can be printed"),
        ("--content a:2,4", "names with counts"),
        ("--content a:2,a:4", "names the color 'a' twice"),
        ("--colors 1=2 --colors 1=3", "twice for the sites"),
        ("--colors 1=2 --colors 3", "requires SITES="),
        ("--colors 2 --avoid 1", "two colors"),
        ("--colors 2 --where order>=2", "must be order=N"),
        ("--avoid same", "either --colors K or --content"),
    ],
)
def test_invalid_options(options, message):
    with pytest.raises(pz.InputError, match=message):
        invoke_colorings(f"count d6 {options}")
