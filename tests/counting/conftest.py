import pytest
from runs import invoke_cli

from polyzoo.packings.engines.exact_cover import tasks


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Overrides the root fixture, to run commands in this process instead of a subprocess."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments, stdin="", status=0):
        assert not stdin
        return invoke_cli(*arguments, status=status)

    return run_command


@pytest.fixture(autouse=True)
def short_packing_units(monkeypatch):
    """Shorten the units of the exact-cover search, so that a small count can be interrupted."""
    monkeypatch.setattr(tasks, "UNIT_WORK_BUDGET", 10_000)
