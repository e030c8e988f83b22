"""Imports point one way, the commands use the public API, and each loads only what it needs."""

import ast
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import pytest

import polyzoo as pz

TESTS = Path(__file__).parent
SOURCE = TESTS.parent / "src" / "polyzoo"

# A package or a plain module imports only from those before it.
LAYERS = [
    *("messages", "errors", "parsing", "linalg", "files", "classes", "native", "execution"),
    *("counting", "groups", "lattices", "shapes", "regions", "sites", "formats", "drawing"),
    *("polyforms", "colorings", "packings", "judges", "catalogs", "cli", "__main__"),
]
# This package opens released data for several layers, so it has no rank of its own.
MIGRATIONS = "migrations"

# The functions that parse, format or display a Shape, a Packing or a Group. They may import from
# `formats` and `drawing`, since that happens only once they are called.
LAZY_UPWARD_IMPORTS = {
    "shapes.shape": {"parse", "format", "_repr_svg_"},
    "regions.packing": {"format", "_repr_svg_"},
    "sites.group": {"load", "_repr_svg_"},
}


class Import(NamedTuple):
    """Modules are named without `polyzoo.` in front, so the package itself is the empty string."""

    importer: str
    function: str | None  # that holds the import, if one does
    name: str  # a module, or something in a module

    @property
    def is_lazy_upward(self):
        allowed = self.function in LAZY_UPWARD_IMPORTS.get(self.importer, ())
        return allowed and get_layer(self.name) in ("formats", "drawing")


def get_layer(name):
    return name.partition(".")[0]


def get_module_name(path):
    parts = path.relative_to(SOURCE).with_suffix("").parts
    return ".".join(part for part in parts if part != "__init__")


def iter_imports(node, function=None):
    """Each dotted name that is imported, with the function that imports it, if one does."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, function) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert node.level == 0, "imports are absolute"
        yield from ((f"{node.module}.{alias.name}", function) for alias in node.names)
    for child in ast.iter_child_nodes(node):
        yield from iter_imports(child, node.name if isinstance(node, ast.FunctionDef) else function)


def read_imports(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".pxd":
        return [(name, None) for name in re.findall(r"(?m)^(?:from|cimport) ([\w.]+)", text)]
    return list(iter_imports(ast.parse(text)))


@pytest.fixture(scope="module")
def internal_imports():
    """Every import of polyzoo by itself, except those of the public names in its `__init__`."""
    imports = []
    for path in {*SOURCE.rglob("*.py"), *SOURCE.rglob("*.pxd")} - {SOURCE / "__init__.py"}:
        for name, function in read_imports(path):
            package, _, relative_name = name.removeprefix("cython.cimports.").partition(".")
            if package == "polyzoo":
                imports.append(Import(get_module_name(path), function, relative_name))
    return imports


def test_every_package_has_a_layer():
    assert {get_layer(get_module_name(path)) for path in SOURCE.rglob("*.py")} == {
        "",
        MIGRATIONS,
        *LAYERS,
    }


def test_imports_point_one_way(internal_imports):
    def get_rank(name):
        """The public API depends on every package but the command line."""
        return LAYERS.index(get_layer(name) if get_layer(name) in LAYERS else "cli")

    layered = [
        x for x in internal_imports if MIGRATIONS not in map(get_layer, (x.importer, x.name))
    ]
    backward = [entry for entry in layered if get_rank(entry.name) > get_rank(entry.importer)]
    assert [entry for entry in backward if not entry.is_lazy_upward] == []
    listed = {(module, name) for module, names in LAZY_UPWARD_IMPORTS.items() for name in names}
    assert {(entry.importer, entry.function) for entry in backward} == listed


def test_no_modules_import_each_other_cyclically(internal_imports):
    modules = {get_module_name(path) for path in [*SOURCE.rglob("*.py"), *SOURCE.rglob("*.pxd")]}
    graph = nx.DiGraph()
    for entry in internal_imports:
        imported = entry.name if entry.name in modules else entry.name.rpartition(".")[0]
        assert imported in modules, entry
        if not entry.is_lazy_upward:
            graph.add_edge(entry.importer, imported)
    assert [group for group in nx.strongly_connected_components(graph) if len(group) > 1] == []


def test_the_command_line_imports_only_the_public_api(internal_imports):
    imported = {entry.name for entry in internal_imports if get_layer(entry.importer) == "cli"}
    library = {name for name in imported if get_layer(name) not in ("", "cli")}
    assert "InputError" in library
    assert library <= set(pz.__all__)


def test_the_command_line_uses_public_attributes():
    package_names, private = set(), set()
    for path in (SOURCE / "cli").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Attribute):
                owner = ast.unparse(node.value)
                if owner == "pz":
                    package_names.add(node.attr)
                elif owner not in ("self", "os") and re.match("_[a-z]", node.attr):
                    private.add(node.attr)
    assert "count_table" in package_names
    assert package_names <= set(pz.__all__)
    assert private == set()


def test_the_oracle_imports_only_the_standard_library():
    assert {name.split(".")[0] for name, _ in read_imports(TESTS / "naive.py")} <= (
        sys.stdlib_module_names
    )


@pytest.mark.parametrize("line", ["count square 10", "list kite 4", "judge animals"])
def test_a_small_job_loads_nothing_slow(line):
    command = [sys.executable, "-X", "importtime", "-m", "polyzoo", *line.split()]
    result = subprocess.run(command, input="4 2 2", capture_output=True, text=True, check=True)
    loaded = {
        record.rpartition("|")[2].strip().split(".")[0] for record in result.stderr.splitlines()
    }
    assert "click" in loaded
    assert loaded.isdisjoint({"numpy", "rich", "dask", "trimesh", "gemmi", "spglib", "reportlab"})


def test_a_listing_loads_neither_readers_nor_what_counts_need():
    command = [sys.executable, "-X", "importtime", "-m", "polyzoo", "list", "kite", "4"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {record.rpartition("|")[2].strip() for record in result.stderr.splitlines()}
    assert "polyzoo.execution.runner" in loaded
    assert loaded.isdisjoint(
        {"csv", "fractions", "polyzoo.counting.tables", "polyzoo.counting.terms"}
    )
