import subprocess
import sys

import pytest

import polyzoo as pz


def test_count_prints_one_integer_and_an_equivalence_note(cli):
    result = cli("colorings", "count", "cube:faces", "--colors", 6)
    assert result.stdout == "2226\n"
    assert "--symmetry full" in result.stderr
    result = cli("colorings", "count", "d6", "--content", "1,1,1,1,1,1", "--symmetry", "full", "-q")
    assert (result.stdout, result.stderr) == ("15\n", "")


def test_inventory(cli):
    result = cli(
        "colorings", "count", "necklace:4", "--colors", 2, "--inventory", "--format", "csv"
    )
    assert result.stdout.split() == [
        "color1,color2,count",
        "4,0,1",
        "3,1,1",
        "2,2,2",
        "1,3,1",
        "0,4,1",
    ]


@pytest.mark.parametrize(
    ("name", "colors"), [("cube:edges", 3), ("polygon:3", 12), ("board:2x1", 300)]
)
def test_list_matches_batches(cli, name, colors):
    expected = [
        " ".join(map(str, [*row, multiplicity]))
        for rows, multiplicities in pz.Colorings(name, colors=colors).batches()
        for row, multiplicity in zip(rows.tolist(), multiplicities.tolist(), strict=True)
    ]
    result = cli("colorings", "list", name, "--colors", colors, "--multiplicity")
    assert result.stdout.splitlines() == expected


def test_listed_colorings_are_distinct_representatives(cli, tmp_path):
    cli("colorings", "list", "d6", "--colors", 6, "-o", "dice.txt")
    dice = (tmp_path / "dice.txt").read_text().splitlines()
    assert len(dice) == 2226
    classes = cli("colorings", "classify", "d6", "dice.txt").stdout
    assert classes.splitlines() == [f"{die}\t1" for die in dice]


def test_classify(cli):
    def run_classify(*options, tiles="A,B,C\nsea,sea,old town\n10,9,9\nsea,old town,sea\n"):
        return cli("colorings", "classify", "polygon:3", *options, stdin=tiles)

    result = run_classify()
    assert result.stdout == '"old town" sea sea\t2\n10 9 9\t1\n'
    assert "line 1 was read as a header" in result.stderr
    assert run_classify("--labels").stdout == "1\n2\n1\n"
    assert run_classify("--count", "--no-header").stdout == "3\n"
    assert run_classify("--count", tiles="").stdout == "0\n"


def test_list_exits_cleanly_on_a_closed_pipe():
    command = [
        sys.executable,
        "-m",
        "polyzoo",
        "colorings",
        "list",
        "torus:8x8",
        "--colors=9",
        "-q",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().split() == [b"1"] * 64
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_counting_does_not_import_numpy():
    script = "import sys, polyzoo.cli.colorings.commands, polyzoo as pz"
    script += "; pz.Colorings('d20', colors=2).count()"
    script += "; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("count d6", "either --colors K or --content"),
        ("count d6 --content 3,,3", "integers such as 2,2,2"),
        ("list d6 --content 3,2", "adds up to 5"),
        ("classify d6", "standard input: line 1: expected 6 colors, but found 3"),
        ("classify d6 --count --labels", "mutually exclusive"),
    ],
)
def test_invalid_input(cli_error, arguments, message):
    assert message in cli_error("colorings", *arguments.split(), stdin="1 2 3\n")
