"""The output of a listing reads back, or is rejected with the cause."""

import json
import re
import warnings
from pathlib import Path

import pytest

import polyzoo as pz

EXAMPLES = Path(__file__).parents[3] / "examples"
LOWEST_OPTIONS = {"lowest": 3, "charges": {"Ca": 2, "Al": 3, "Si": 4, "O": -2}}

parametrize_format = pytest.mark.parametrize("format", ["text", "rows", "csv", "tsv", "json"])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rows"


@pytest.fixture(scope="module")
def gehlenite():
    return pz.Colorings(pz.Group.load(EXAMPLES / "gehlenite.cif", supercell="1x1x2"))


def load_copper(supercell=None):
    return pz.Group.load(EXAMPLES / "fcc.vasp", supercell=supercell)


def read_rows(path, group, **options):
    """Return the rows as tuples, and the warnings as one string."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rows = pz.read_colorings(path, group, **options).tolist()
    return list(map(tuple, rows)), " ".join(str(warning.message) for warning in caught)


@parametrize_format
@pytest.mark.parametrize("multiplicity", [False, True])
@pytest.mark.parametrize("colors", [3, ["=a", 'b "c", d', "é%b"]])
def test_colors_read_back(format, multiplicity, colors, path):
    family = pz.Colorings("necklace:4", colors=colors)
    family.write(path, format, multiplicity=multiplicity)
    assert read_rows(path, family)[0] == list(family)


def test_json_has_the_columns_of_a_row(gehlenite, path):
    gehlenite.write(path, "json", multiplicity=True, **LOWEST_OPTIONS)
    assert [*map(json.loads, path.read_text().splitlines())] == [
        {
            "coloring": list(structure.coloring),
            "multiplicity": structure.multiplicity,
            "energy": structure.energy,
        }
        for structure in gehlenite.structures(**LOWEST_OPTIONS)
    ]


@parametrize_format
@pytest.mark.parametrize("multiplicity", [False, True])
def test_lowest_energy_rows_read_back_with_energy_captions(gehlenite, format, multiplicity, path):
    lowest = list(gehlenite.structures(**LOWEST_OPTIONS))
    gehlenite.write(path, format, multiplicity=multiplicity, **LOWEST_OPTIONS)
    rows, messages = read_rows(path, gehlenite.group)
    assert rows == [tuple(structure.coloring) for structure in lowest]
    assert ("energies after the colors are not used" in messages) == (format != "json")
    captioned, _ = read_rows(path, gehlenite.group, captioned=True)
    assert [row[:-1] for row in captioned] == rows
    assert [float(row[-1]) for row in captioned] == [structure.energy for structure in lowest]


@parametrize_format
def test_rows_of_an_index_are_read_one_supercell_at_a_time(format, path):
    colors = {"Cu": ["Cu", "Au"]}
    structures = pz.DerivativeStructures(load_copper(), 4, colors=colors)
    structures.write(path, format)
    with pytest.raises(pz.InputError, match="line 1: this coloring is of the supercell 1x1x4"):
        pz.read_colorings(path, load_copper())
    lines = list(zip(path.read_text().splitlines(), structures, strict=True))
    for supercell in {structure.supercell for structure in structures}:
        selected = [
            (line, structure) for line, structure in lines if structure.supercell == supercell
        ]
        path.write_text("\n".join(line for line, _ in selected))
        family = pz.Colorings(load_copper(supercell), colors=colors)
        rows, _ = read_rows(path, family, header=False)
        assert rows == [tuple(structure.coloring) for _, structure in selected]
        # The sites are in the same order, or else these would be other classes.
        assert set(rows) <= set(family)
        assert list(map(family.multiplicity, rows)) == [
            structure.multiplicity for _, structure in selected
        ]


@parametrize_format
def test_a_row_of_a_larger_cell_is_not_one_color(format, path):
    pz.Colorings(load_copper("1x1x2"), colors=["Cu", "Au"]).write(path, format)
    with pytest.raises(pz.InputError, match=r"expected 1 color, but found 2.* and --supercell"):
        pz.read_colorings(path, load_copper())


@parametrize_format
def test_rows_of_a_site_subset_require_the_same_content(format, path):
    family = pz.Colorings(EXAMPLES / "benzene.xyz", content={"H": {"Cl": 2, "H": "rest"}})
    family.write(path, format)
    with pytest.raises(pz.InputError, match=r"found 6; .* give the same --content"):
        pz.read_colorings(path, family.group)
    assert read_rows(path, family) == (list(family), "")


def test_error_suggests_leading_and_trailing_fields(path):
    path.write_text("1 2 3 4 5\n")
    with pytest.raises(pz.InputError) as caught:
        pz.read_colorings(path, "necklace:3")
    suggested = re.findall(r"\d\.\.\d", str(caught.value))
    rows = [read_rows(path, "necklace:3", fields=fields)[0] for fields in suggested]
    assert rows == [[(1, 2, 3)], [(3, 4, 5)]]


def test_json_in_any_layout(path):
    objects = [{"coloring": [1, 2, 2], "note": "first"}, {"coloring": [2, 2, 2]}]
    path.write_text("# rings\n" + json.dumps(objects, indent=2))
    assert read_rows(path, "necklace:3") == ([(1, 2, 2), (2, 2, 2)], "")


def test_brackets_are_still_colors(path):
    path.write_text("[ { {\n{ [ [\n")
    assert read_rows(path, "necklace:3")[0] == [("[", "{", "{"), ("{", "[", "[")]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('{"cells": [[0, 0]]}', {}, "line 1: each coloring must be one object"),
        ('{"coloring": [1, null, 2]}', {}, "an integer or a string, got None"),
        ('{"coloring": ["a"]}\n{"coloring": [1, 2, 3]}', {}, "line 1: expected 3 colors"),
        ('{"coloring": [1, 2, 3]}\n{"coloring": [1', {}, "line 2: this is not one whole JSON"),
        ('{"coloring": [1, 2, 3]}', {"fields": "1..3"}, "this is JSON"),
        ('{"coloring": [1, 2, 3]}', {"header": True}, "this is JSON"),
        ('{"coloring": [1, 2, 3]}', {"captioned": True}, "--captioned needs"),
    ],
)
def test_invalid_json(text, options, message, path):
    path.write_text(text)
    with pytest.raises(pz.InputError, match=message):
        pz.read_colorings(path, "necklace:3", **options)
