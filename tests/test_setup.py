"""The checks in setup.py that precede compilation."""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest


def test_windows_exits_with_wsl_hint_before_compiling(monkeypatch):
    def build(*arguments, **options):
        pytest.fail("the build began")

    monkeypatch.setitem(sys.modules, "Cython.Build", SimpleNamespace(cythonize=build))
    monkeypatch.setitem(sys.modules, "setuptools", SimpleNamespace(Extension=build, setup=build))
    script = str(Path(__file__).parents[1] / "setup.py")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="It needs WSL"):
        patch.setattr(sys, "platform", "win32")
        runpy.run_path(script)
