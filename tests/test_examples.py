"""Runs the examples in the docstrings, in README.md and in docs/, and follows their links.

Each page runs from top to bottom in its own directory, which has only `examples/`. In a `console`
block, each `$ command` is followed by its exact standard output, and must succeed unless it shows
its errors with `2>&1`. A block with `>>>` is a doctest, and one with `title="NAME"` is saved.
"""

import doctest
import importlib
import os
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import polyzoo

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "benchmarks" / "README.md",
    *sorted(ROOT.glob("docs/*/*.md")),
]
MODULES = [
    module.name
    for module in pkgutil.walk_packages(polyzoo.__path__, "polyzoo.")
    if ".kernels" not in module.name and not module.name.endswith("__main__")
]

BLOCK = re.compile(r"^( *)```(.*)\n((?:.*\n)*?)\1```$", re.MULTILINE)
LINK = re.compile(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)")  # the file, and the anchor
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)


@pytest.fixture
def scratch_directory(tmp_path, monkeypatch):
    """A new working directory, and a `polyzoo` on the path that runs the code under test."""
    shim = tmp_path / "bin" / "polyzoo"
    shim.parent.mkdir()
    shim.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m polyzoo "$@"\n')
    shim.chmod(0o755)
    python = shim.with_name("python")
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    monkeypatch.setenv("PATH", str(shim.parent), prepend=os.pathsep)
    shutil.copytree(ROOT / "examples", tmp_path / "page" / "examples")
    monkeypatch.chdir(tmp_path / "page")


def run_doctest(test):
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    runner.run(test, out=report.append, clear_globs=False)
    assert not report, "".join(report)
    return test.globs


def run_console(block):
    before, *parts = COMMAND.split(block)
    assert not before, "a console block starts with a command"
    for command, expected in zip(parts[::2], parts[1::2], strict=True):
        result = subprocess.run(
            ["bash", "-c", command], input="", capture_output=True, encoding="utf-8", timeout=600
        )
        assert result.returncode == 0 or "2>&1" in command, f"{command}\n{result.stderr}"
        assert result.stdout == expected, f"{command}\n{result.stderr}"


def run_page(text, name):
    names = {}
    for match in BLOCK.finditer(text):
        label, block = match[2], re.sub(f"(?m)^{match[1]}", "", match[3])
        if title := re.search('title="(.+)"', label):
            Path(title[1]).write_text(block, encoding="utf-8")
        elif label == "console":
            run_console(block)
        elif ">>> " in block:
            line = text.count("\n", 0, match.start(3))
            names = run_doctest(doctest.DocTestParser().get_doctest(block, names, name, name, line))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, scratch_directory):
    run_page(page.read_text(encoding="utf-8"), page.name)


def read_prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def collect_anchors(page):
    """Return the anchors that GitHub derives from the headings."""
    headings = re.findall(r"(?m)^#+ (.+)", read_prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_are_valid(page):
    broken = []
    for name, anchor in LINK.findall(read_prose(page)):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in collect_anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme, *others = PAGES
    listed = {ROOT / name for name, _ in LINK.findall(read_prose(readme).partition("## Docs")[2])}
    assert [page.name for page in others if page not in listed] == []


def test_docstrings(scratch_directory):
    modules = map(importlib.import_module, ["polyzoo", *MODULES])
    finder = doctest.DocTestFinder()
    tests = [test for module in modules for test in finder.find(module, extraglobs={"pz": polyzoo})]
    assert any(test.examples for test in tests)
    for test in tests:
        run_doctest(test)


@pytest.mark.parametrize(
    "block", ["console\n$ echo 1\n2", "console\n$ false", "pycon\n>>> 1\n2", "python\n>>> 1 / 0"]
)
def test_a_wrong_example_is_caught(block, scratch_directory):
    with pytest.raises(AssertionError):
        run_page(f"Text.\n\n```{block}\n```\n", "wrong.md")
