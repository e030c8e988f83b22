"""Shell completion, tested through the protocol of Click's completion scripts."""

import re
import shlex
import subprocess
import sys

import pytest

import polyzoo as pz


@pytest.fixture
def completer(cli, monkeypatch):
    def complete(line, shell="zsh"):
        # Only Bash treats : and = as separate words.
        words = re.findall(r"[:=]|[^\s:=]+" if shell == "bash" else r"\S+", f"polyzoo {line}")
        position = len(words) - (not line.endswith(" "))
        last = "" if line.endswith(" ") else words[-1]
        monkeypatch.setenv("_POLYZOO_COMPLETE", f"{shell}_complete")
        monkeypatch.setenv("COMP_WORDS", "\n".join(words))
        monkeypatch.setenv("COMP_CWORD", last if shell == "fish" else str(position))
        result = cli()
        assert not result.stderr
        return result.stdout.splitlines()[1::3] if shell == "zsh" else result.stdout.split()

    return complete


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("co", "count convert colorings"),
        ("count ki", "king kisrhombille kite"),
        ("list polyo", "polyomino"),
        ("info --lattice cai", "cairo"),
        ("list hex 4 --format b", "bec"),
        ("count square 4 --by b", "bonds box"),
        ("count hex 4 --by b", "bonds"),
        ("count hex 4 --where c", "cycles= chiral="),
        ("count hex 4 --where chi", "chiral=yes chiral=no"),
        ("count hex 4 --where symmetry=c2,d1", "symmetry=c2,d1-x symmetry=c2,d1-y"),
        ("list square 4 -w order=", "order=1 order=2 order=4 order=8"),
        ("count nowhere 4 --where ho", "holes=0 holes=1.."),
        ("count hex 4 --where=chiral=y", "--where=chiral=yes"),
        ("draw --captions key,n", "key,name key,number"),
        ("colorings count cube:", "cube:faces cube:edges cube:vertices"),
        ("colorings list prism17:e", "prism17:edges"),
        ("colorings draw d1", "d10 d12"),
    ],
)
def test_names_complete(completer, line, words):
    assert sorted(completer(line)) == sorted(words.split())


def test_every_completed_group_exists(completer):
    names = completer("colorings count ")
    assert len(names) > 50
    assert all(pz.Group.load(name).order > 1 for name in names)


def test_files_complete(completer, tmp_path):
    (tmp_path / "kitchen.toml").touch()
    assert completer("count kit") == ["kite", "kitchen.toml"]
    assert completer("count data/", "fish") == ["file,data/"]
    assert completer("colorings classify d6 di", "bash") == ["file,di"]


@pytest.mark.parametrize(
    ("line", "fragments"),
    [
        ("colorings count cube:", "faces edges vertices"),
        ("colorings count cube:v", "vertices"),
        ("colorings count cube:faces --sym", "--symmetry"),
        ("count hex 4 --where chiral=y", "yes"),
        ("count hex 4 --where=chiral=", "yes no"),
        ("count hex 4 --where holes=0 --format=b", "bfile"),
    ],
)
def test_bash_completes_only_the_last_fragment(completer, line, fragments):
    assert completer(line, "bash") == [f"plain,{fragment}" for fragment in fragments.split()]


def test_the_script_for_bash_works(tmp_path):
    program = tmp_path / "polyzoo"
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m polyzoo "$@"\n')
    program.chmod(0o755)
    script = """eval "$(_POLYZOO_COMPLETE=bash_source ./polyzoo)"
        COMP_WORDS=(polyzoo colorings count cube : e); COMP_CWORD=5
        _polyzoo_completion ./polyzoo; echo "${COMPREPLY[@]}"
    """
    result = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "edges\n", result.stderr
