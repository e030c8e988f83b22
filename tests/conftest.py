import os
import random
import subprocess
import sys
from collections import defaultdict
from importlib.util import find_spec

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Hundreds of tests start the command, which should not compile its modules every time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_addoption(parser):
    parser.addoption("--cases", type=int, help="the maximum number of cases per parametrized test")


def pytest_collection_modifyitems(config, items):
    """Apply `--cases`: select cases at random, with the test's name as the seed."""
    if (max_cases := config.getoption("--cases")) is None:
        return
    cases_by_test = defaultdict(list)
    for item in items:
        cases_by_test[item.nodeid.partition("[")[0]].append(item)
    selected = set()
    for test, cases in cases_by_test.items():
        selected.update(random.Random(test).sample(cases, min(max_cases, len(cases))))
    items[:] = [item for item in items if item in selected]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """If gemmi is not installed, skip each test that fails because it reads a CIF."""
    report = yield
    if report.failed and not find_spec("gemmi") and "a CIF needs gemmi" in report.longreprtext:
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1], "gemmi has no build for this Python")
    return report


@pytest.fixture
def cli(tmp_path):
    """A function that runs the command in a temporary directory, and asserts its exit status."""

    def run(*arguments, stdin="", status=0):
        command = [sys.executable, "-m", "polyzoo", *map(str, arguments)]
        process = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, timeout=600
        )
        assert process.returncode == status, process.stderr
        return process

    return run


@pytest.fixture
def cli_error(cli):
    """A function that runs a command that must reject its input, and returns the error line."""

    def run(*arguments, stdin=""):
        lines = cli(*arguments, stdin=stdin, status=2).stderr.splitlines()
        assert len(lines) == 1, lines
        assert lines[0].startswith("polyzoo: error: ")
        return lines[0]

    return run


@pytest.fixture(params=["fastest", "portable"])
def kernel_build(request, monkeypatch):
    """Parametrizes a test over the AVX2 and portable builds of the kernels."""
    if request.param == "portable":
        monkeypatch.setenv("POLYZOO_PORTABLE", "1")
