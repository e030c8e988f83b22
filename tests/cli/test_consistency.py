"""The three families have the same commands, with the same options, formats and notes.

A new family adds a row to `FAMILIES`.
"""

import csv
import json
import re
import sys
from importlib import import_module
from typing import NamedTuple

import click
import pytest

import polyzoo as pz
from polyzoo.cli import main
from polyzoo.counting.family import Family
from polyzoo.drawing.colors import PALETTE


class FamilyCase(NamedTuple):
    prefix: str  # the command group
    arguments: str  # of count, list and sample
    class_count: int
    engine_module: str
    draw_arguments: str = ""
    format: str = ""  # a format with one member on each line


FAMILIES = {
    "Polyforms": FamilyCase("", "square 5..5 -k free", 12, "polyforms.engines.catalog"),
    "Colorings": FamilyCase(
        "colorings", "d6 --colors 2", 10, "colorings.engines.catalog", draw_arguments="d6"
    ),
    "Packings": FamilyCase(
        "packings", "4x4 ## --copies any -k free", 9, "packings.engines.catalog", format="-f json"
    ),
}
SHARED_OPTIONS = {
    "count": "--format --engine --verify --checkpoint --jobs --part --scheduler --quiet",
    "list": "--format --output --jobs --part --scheduler --quiet",
    "sample": "--number --seed --repeats --format --output --jobs --quiet",
    "draw": "--captions --color --columns --scale --cell --page --format --output --quiet",
}
FAMILY_SPECIFIC_OPTIONS = {"--format", "--engine", "--captions", "--color"}

parametrize_family = pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)


@pytest.fixture
def cli_runner(capfd, monkeypatch, tmp_path):
    """A function that runs a command in-process, and returns its error or its captured output."""
    monkeypatch.chdir(tmp_path)

    def invoke_cli(line, status=0):
        monkeypatch.setattr(sys, "argv", ["polyzoo", *line.split()])
        actual_status, message = main.run_command_line()
        assert actual_status == status, message
        captured = capfd.readouterr()
        return message or captured

    return invoke_cli


def get_options(words):
    command = main.polyzoo
    for word in words.split():
        command = command.get_command(click.Context(command), word)
    return {param.opts[0]: param for param in command.params if isinstance(param, click.Option)}


def get_count(record):
    return record.get("free", record.get("count"))


def test_every_public_family_is_covered():
    public = {name: getattr(pz, name) for name in pz.__all__}
    classes = {name: value for name, value in public.items() if isinstance(value, type)}
    assert {name for name, value in classes.items() if issubclass(value, Family)} == set(FAMILIES)


@parametrize_family
@pytest.mark.parametrize("verb", SHARED_OPTIONS)
def test_shared_options_have_identical_flags_and_help(family, verb):
    actual, expected = get_options(f"{family.prefix} {verb}"), get_options(verb)
    for flag in SHARED_OPTIONS[verb].split():
        assert actual[flag].opts == expected[flag].opts
        if flag not in FAMILY_SPECIFIC_OPTIONS:
            assert actual[flag].to_info_dict() == expected[flag].to_info_dict()


@parametrize_family
def test_the_command_offers_every_engine(family):
    names = [engine.name for engine in import_module(f"polyzoo.{family.engine_module}").ENGINES]
    assert list(get_options(f"{family.prefix} count")["--engine"].type.choices) == names


@parametrize_family
def test_a_count_in_every_format(family, cli_runner):
    count = f"{family.prefix} count {family.arguments}"
    assert cli_runner(count).out.split()[-1] == str(family.class_count)
    assert [*csv.reader(cli_runner(f"{count} -f csv").out.splitlines())][-1][-1] == str(
        family.class_count
    )
    assert [*map(get_count, json.loads(cli_runner(f"{count} -f json").out))] == [family.class_count]
    assert re.search(r"; engine: \w+, verified by [\w ]+$", cli_runner(f"{count} --verify").err)


@parametrize_family
@pytest.mark.parametrize("format", ["table", "csv", "json"])
def test_parts_are_labeled_and_merge_to_the_full_count(family, format, cli_runner):
    count = f"{family.prefix} count {family.arguments} -f {format}"
    for i in (1, 2):
        part = cli_runner(f"{count} --part {i}/2 --checkpoint {i}.ckpt")
        assert f"{i}/2" in part.out and part.err.startswith(f"partial count, part {i}/2")
    unpartitioned, merged = cli_runner(count), cli_runner(f"merge 1.ckpt 2.ckpt -f {format}")
    assert merged.out == unpartitioned.out
    if family.prefix == "colorings":  # a checkpoint does not have the name of the group
        assert merged.err == "engine: formula\n" and unpartitioned.err.endswith(merged.err)
    else:
        assert merged.err == unpartitioned.err


@parametrize_family
def test_a_listing_its_parts_and_a_sample_agree(family, cli_runner):
    arguments = f"{family.arguments} {family.format}"
    listed = cli_runner(f"{family.prefix} list {arguments}").out.splitlines()
    assert len(set(listed)) == family.class_count
    parts = "".join(
        cli_runner(f"{family.prefix} list {arguments} --part {i}/2").out for i in (1, 2)
    )
    assert sorted(parts.splitlines()) == sorted(listed)
    sample = cli_runner(f"{family.prefix} sample {arguments} -n 3")
    assert len(set(sample.out.splitlines()) & set(listed)) == 3
    seed = sample.err.splitlines()[-1].removesuffix(" reproduces this sample")
    assert cli_runner(f"{family.prefix} sample {arguments} -n 3 {seed}").out == sample.out


@parametrize_family
@pytest.mark.parametrize(("verb", "figure_count"), [("list", None), ("sample -n 3", 3)])
def test_draw_reads_list_and_sample_output(family, verb, figure_count, cli_runner):
    last_number = figure_count or family.class_count
    cli_runner(f"{family.prefix} {verb} {family.arguments} -o members.gz")
    picture = cli_runner(
        f"{family.prefix} draw {family.draw_arguments} members.gz --captions number"
    ).out
    assert f">{last_number}</text>" in picture and f">{last_number + 1}</text>" not in picture


@parametrize_family
@pytest.mark.parametrize("verb", ["count", "list", "sample -n 1 --seed 1"])
def test_equivalence_note_is_printed_unless_quiet(family, verb, cli_runner):
    line = f"{family.prefix} {verb} {family.arguments}"
    assert "mirror" in cli_runner(line).err
    assert cli_runner(f"{line} -q").err == ""


@parametrize_family
@pytest.mark.parametrize("verb", ["list", "sample -n 1"])
def test_list_rejects_a_picture_extension(family, verb, cli_runner):
    message = cli_runner(f"{family.prefix} {verb} {family.arguments} -o a.svg", status=2)
    assert "a listing is not a picture" in message and "draw(...).save('a.svg')" in message


@parametrize_family
@pytest.mark.parametrize("verb", ["list", "sample -n 2 --seed 1"])
def test_json_by_format_or_extension_is_drawn_like_text(family, verb, cli_runner, tmp_path):
    listing = f"{family.prefix} {verb} {family.arguments}"
    cli_runner(f"{listing} -o a.json")
    cli_runner(f"{listing} -f text -o a.txt")
    lines = cli_runner(f"{listing} -f json").out
    assert (tmp_path / "a.json").read_text() == lines
    assert {type(json.loads(line)) for line in lines.splitlines()} == {dict}
    draw = f"{family.prefix} draw {family.draw_arguments}"
    assert cli_runner(f"{draw} a.json").out == cli_runner(f"{draw} a.txt").out


@parametrize_family
def test_fill_colors_cycle(family, cli_runner):
    cli_runner(f"{family.prefix} list {family.arguments} -o a.json")
    picture = cli_runner(
        f"{family.prefix} draw {family.draw_arguments} a.json --color #123456,#abcdef"
    ).out
    assert "#123456" in picture and "#abcdef" in picture and PALETTE[0] not in picture


FAMILY_FACTORIES = [
    lambda: pz.Polyforms("square", "3..4"),
    lambda: pz.Colorings("d6", colors=2),
    lambda: pz.Packings((4, 4), "##", copies="any"),
]


@pytest.mark.parametrize("factory", FAMILY_FACTORIES, ids=FAMILIES)
def test_api_writes_and_draws_every_family(factory, tmp_path):
    family, path = factory(), tmp_path / "members"
    family.write(path, "json")
    assert len([*map(json.loads, path.read_text().splitlines())]) == family.count() > 1
    assert pz.draw(family, color=["red", "blue"]).svg == pz.draw(family, color="red,blue").svg


def test_reprs_have_one_style():
    assert [repr(factory()) for factory in FAMILY_FACTORIES] == [
        "<Polyforms: free, 3 to 4 cells of square>",
        "<Colorings: rotations, 6 sites of d6, colors=2>",
        "<Packings: free, 16 cells of square, 1 piece>",
    ]
    assert repr(pz.Polyforms("hex", 1)) == "<Polyforms: free, 1 cell of hex>"


def test_group_option_passed_to_colorings_gets_a_hint():
    with pytest.raises(pz.InputError, match=r"give Group.load\(\.\.\., symmetry='full'\)"):
        pz.Colorings("d6", colors=3, symmetry="full")
    with pytest.raises(TypeError, match="'colours'"):
        pz.Colorings("d6", colours=3)


@pytest.mark.parametrize(
    "command",
    ["list square 3", "sample square 3 -n 1", "convert ##", "colorings list d6 --colors 2"],
)
def test_unsupported_extension_is_rejected(command, cli_runner, tmp_path):
    message = cli_runner(f"{command} -o a.xyz", status=2)
    assert "cannot be written as .xyz" in message and "--format" in message
    assert not list(tmp_path.iterdir())


@parametrize_family
def test_explicit_format_overrides_the_extension(family, cli_runner, tmp_path):
    listing = f"{family.prefix} list {family.arguments} -f json"
    cli_runner(f"{listing} -o a.pdb")
    assert (tmp_path / "a.pdb").read_text() == cli_runner(listing).out


@pytest.mark.parametrize(
    "listing",
    ["6x5 ### --copies any -f json", "20x3 pentominoes", "3x3x3 soma", "4x3 ## --copies any"],
)
def test_draw_rejects_packings_as_shapes(listing, cli_runner):
    cli_runner(f"packings list {listing} --limit 2 -o a")
    assert "polyzoo packings draw" in cli_runner("draw a", status=2)


def test_merge_names_the_families_that_were_mixed(cli_runner):
    cli_runner("colorings count d6 --colors 2 --part 1/2 --checkpoint 1")
    cli_runner("packings count 2x1 ## --part 2/2 --checkpoint 2")
    assert cli_runner("merge 1 2", status=2).endswith("expected colorings, got packings")


@pytest.mark.parametrize(
    "line", ["packings count 2x1 --by a", "packings draw --cut", "list --hole"]
)
def test_dissimilar_options_are_not_suggested(line, cli_runner):
    assert "Did you mean" not in cli_runner(line, status=2)


@pytest.mark.parametrize("line", ["info pentominos", "packings count 6x10 pentominos"])
def test_a_misspelled_set_is_quoted_once(line, cli_runner):
    assert (
        cli_runner(line, status=2) == "unknown name 'pentominos'; did you mean the set pentominoes?"
    )
    assert "the set" not in cli_runner(line.replace("pentominos", "nonominoes"), status=2)


@pytest.mark.parametrize("format", ["key", "json", "text"])
def test_empty_list_prints_a_note(format, cli_runner):
    assert "no shape meets" in cli_runner(f"list square 4 --where holes=1 -f {format}").err
    assert "no shape meets" not in cli_runner(f"list square 4..7 --where holes=1 -f {format}").err


@pytest.mark.filterwarnings("error::polyzoo.PolyzooWarning")
def test_stale_files_in_the_output_directory_are_reported(cli_runner, tmp_path):
    cli_runner("list cube 3 -f stl -o st")
    cli_runner("list cube 3 -f stl -o st")
    with pytest.warns(pz.PolyzooWarning, match="did not write: 2 in all"):
        cli_runner("list cube 2 -f stl -o st")
    assert len(list((tmp_path / "st").iterdir())) == 3


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("polyforms count square 5", "need no prefix"),
        ("crystals count a.cif", "polyzoo colorings --help"),
        ("solve 6x10 pentominoes", "polyzoo packings --help"),
        ("colorings merge 1 2", "polyzoo merge sums"),
        ("colorings info d6", "colorings sites"),
        ("packings lst 6x10", "did you mean 'list'?); choose from count, list, sample, draw"),
        ("packings help", "use --help"),
        ("count 6x10 pentominoes", "polyzoo packings count 6x10"),
        ("list cube:faces", "polyzoo colorings list cube:faces"),
        ("sample LSCF.cif -n 1", "polyzoo colorings sample LSCF.cif"),
        ("colorings count d6 --kind free", "--symmetry full"),
        ("packings count 6x10 --symmetry full", "--kind selects"),
        ("list square 5 --limit 3", "into head"),
        ("packings list 6x10 --checkpoint a", "--part I/M"),
        ("colorings count d6 --by order", "--inventory"),
        ("colorings count d6 --colors 2 --inventory --part 1/2", "--part is for a single count"),
        ("colorings count d6 --colors 2 --inventory --verify", "--verify is for a single count"),
        ("colorings draw d6 --captions number --captioned", "mutually exclusive"),
        ("packings sample 2x1 ## -n 1 -o a.xmpuzzle", "packings list writes one"),
        ("packings count 6x10 --where holes=0", "pipe in polyzoo list --where"),
        ("packings draw --cut", "polyzoo draw --cut"),
        ("colorings count d6 --colour 2", "--colors"),
        ("colorings count d6 --content Cl=2,H=4", "got 'Cl=2,H=4'; write COLOR:COUNT"),
        ("colorings draw d6 /dev/null --colors 2 --color red,2=blue", "or to none"),
        ("packings list 2x1 ## -o a.stl", "packings cannot be written as .stl"),
        ("packings sample 2x1 ## -n 1 -o a.csv", "packings cannot be written as .csv"),
        ("colorings list d6 --colors Cl,H -o a.pdb", "colorings cannot be written as .pdb"),
        ("count square 5..3", "a non-empty range"),
        ("sample square 3.. -n 1", "a range with an upper bound"),
        ("count square 3..5 -f bfile --offset 0", "requires the counts from size 1"),
        ("count square 3..5 -f bfile --offset 2", "requires the counts from size 2"),
        ("list square --box 2x600", "give the size N"),
    ],
)
def test_usage_error_prints_a_hint(line, hint, cli_runner, tmp_path):
    assert hint in cli_runner(line, status=2)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options",
    ["", "--by holes", "--box 3x4", "--engine search", "--engine growth", "--engine sweep"],
)
def test_size_range_selects_rows_of_the_full_table(options, cli_runner):
    header, *rows = cli_runner(f"count square 8 -f csv {options}").out.splitlines()
    expected = [row for row in rows if int(row.partition(",")[0]) >= 6]
    assert cli_runner(f"count square 6..8 -f csv {options}").out.splitlines() == [header, *expected]


def test_a_range_of_sizes_in_a_total_and_a_b_file(cli_runner):
    assert cli_runner("count square 4..5 --total -f csv").out == "free,one-sided,fixed\n17,25,82\n"
    assert cli_runner("count square 4..5 -f bfile").out == "4 5\n5 12\n"


def test_memory_limit_error_has_all_completed_sizes():
    with pytest.raises(pz.MemoryLimitError) as error:
        pz.counts("square", range(28, 31), "fixed", engine="sweep", memory="1M", jobs=1)
    assert error.value.finished == pz.counts("square", error.value.size, "fixed")


@pytest.mark.parametrize("bound", ["--box 3x3", "--where perimeter=..10"])
def test_bound_implies_the_size_in_every_command(bound, cli_runner):
    listed = cli_runner(f"list square {bound}").out
    assert listed == cli_runner(f"list square 1..9 {bound}").out
    class_count = len(listed.split())
    assert cli_runner(f"count square {bound} --total -k free").out.split() == [
        "free",
        str(class_count),
    ]
    assert sorted(cli_runner(f"sample square {bound} -n {class_count}").out.split()) == sorted(
        listed.split()
    )


def test_empty_histogram_prints_a_note(cli_runner):
    assert "no shape meets" in cli_runner("count square 6 --where holes=1 --by perimeter").err
    assert "no shape meets" not in cli_runner("count square 7 --where holes=1 --by perimeter").err


@pytest.mark.parametrize("option", [{"part": (1, 2)}, {"checkpoint": "a.ckpt"}])
def test_inventory_rejects_single_count_options(option):
    with pytest.raises(pz.InputError, match="for a single count"):
        pz.Colorings("d6", colors=2).inventory(**option)
