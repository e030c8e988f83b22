"""Compares the batched output of the commands with per-shape results."""

import json
from collections import Counter

import pytest
from runs import invoke_cli

import polyzoo as pz
from polyzoo.cli import tables
from polyzoo.cli.polyforms import info_formats
from polyzoo.shapes.properties import PROPERTY_NAMES, compute_property, list_defined_properties
from polyzoo.shapes.shape import get_user_name

COLUMNS = ("key", "name", "size", *PROPERTY_NAMES)


@pytest.fixture(scope="module")
def shapes():
    families = [("square", 7, "fixed"), ("kite", 4), ("square", 5), ("cube", 4, "fixed")]
    shapes = [shape for family in families for shape in pz.Polyforms(*family)]
    shapes[::100] = [shape.with_name('=Hook, "é"') for shape in shapes[::100]]
    return [*shapes, pz.Shape.parse("#" * 120)]


@pytest.fixture
def shapes_path(shapes, tmp_path):
    pz.write_shapes(shapes, tmp_path / "shapes.keys")
    return tmp_path / "shapes.keys"


def build_record(shape):
    basics = {"key": shape.key, "name": shape.name, "size": len(shape)}
    return basics | {
        name: compute_property(shape, name) for name in list_defined_properties(shape.lattice)
    }


def build_row(shape):
    values = map(build_record(shape).get, COLUMNS)
    return ["" if value is None else pz.format_property(value) for value in values]


@pytest.mark.parametrize(
    ("format", "buffered_batch_count"), [("csv", 256), ("table", 256), ("table", 3)]
)
def test_info_as_csv_and_table(
    format, buffered_batch_count, shapes, shapes_path, capsys, monkeypatch
):
    monkeypatch.setattr(info_formats, "BUFFERED_BATCH_COUNT", buffered_batch_count)
    getattr(tables, f"print_{format}")(COLUMNS, map(build_row, shapes))
    assert invoke_cli("info", shapes_path, "--format", format).stdout == capsys.readouterr().out


def test_info_as_json(shapes, shapes_path):
    objects = ",\n ".join(json.dumps(build_record(shape)) for shape in shapes)
    assert invoke_cli("info", shapes_path, "--format", "json").stdout == f"[{objects}]\n"


@pytest.mark.parametrize("kind", ["free", "one-sided"])
def test_classify(kind, shapes, shapes_path):
    forms = [shape.canonical(kind) for shape in shapes]
    counts = Counter(forms)
    comments = {form: f"\t# name: {form.name}" for form in forms if get_user_name(form)}
    labels = {form: label for label, form in enumerate(counts, 1)}
    command = ("classify", shapes_path, "--kind", kind)
    assert invoke_cli(*command, "--count").stdout == f"{len(counts)}\n"
    assert invoke_cli(*command, "--labels").stdout.split() == [str(labels[form]) for form in forms]
    assert invoke_cli(*command).stdout.splitlines() == [
        f"{form.key}\t{count}{comments.get(form, '')}" for form, count in counts.items()
    ]


@pytest.mark.parametrize("command", ["convert -f json", "info -f csv", "classify --labels"])
def test_output_before_an_invalid_line_is_printed(command, shapes_path):
    lines = shapes_path.read_text(encoding="utf-8").splitlines(keepends=True)
    shapes_path.write_text("".join(lines[:650]), encoding="utf-8")
    expected = invoke_cli(*command.split(), shapes_path).stdout
    shapes_path.write_text("".join([*lines[:650], "square_70\n", *lines[650:]]), encoding="utf-8")
    result = invoke_cli(*command.split(), shapes_path, status=2)
    assert result.stdout == expected
    assert "line 651: key 'square_70': its digits are not those of any shape" in result.stderr


def test_filter_streams_until_a_property_is_undefined(shapes, shapes_path):
    squares = shapes[: [shape.lattice.name for shape in shapes].index("kite")]
    result = invoke_cli(
        "convert", shapes_path, "-w", "box=3x4", "-w", "chiral=no", "-f", "json", status=2
    )
    expected = [shape for shape in squares if sorted(shape.box) == [3, 4] and not shape.chiral]
    assert expected
    assert result.stdout.splitlines() == [shape.format("json") for shape in expected]
    assert "boxes exist only on" in result.stderr
