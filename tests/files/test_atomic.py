"""Writes are atomic and durable, and a full disk leaves consistent files."""

import csv
import errno
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

import polyzoo as pz
from polyzoo.files.atomic import write_atomically

CRYSTAL = Path(__file__).parent.parent / "crystals" / "fcc.vasp"


@pytest.fixture(autouse=True)
def working_directory(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def events(monkeypatch):
    """The calls of `os.fsync` and `os.replace`, each with the inode of its file."""
    calls, fsync, replace = [], os.fsync, os.replace

    def record_fsync(descriptor):
        calls.append(("fsync", os.fstat(descriptor).st_ino))
        fsync(descriptor)

    def record_replace(source, target):
        calls.append(("replace", get_inode(source)))
        replace(source, target)

    monkeypatch.setattr(os, "fsync", record_fsync)
    monkeypatch.setattr(os, "replace", record_replace)
    return calls


def get_inode(path):
    return Path(path).stat().st_ino


def write_structures():
    family = pz.Colorings(pz.Group.load(CRYSTAL, supercell="2x2x3"), colors=["Cu", "Au"])
    family.write("out/", "poscar")


def read_index():
    with Path("out/index.csv").open() as stream:
        return [row["file"] for row in csv.DictReader(stream)]


def list_structures():
    return sorted(path.name for path in Path("out").iterdir() if path.name != "index.csv")


def run_with_file_size_limit(command, byte_count):
    """Beyond RLIMIT_FSIZE a write fails as it does on a full disk."""
    return subprocess.run(
        [sys.executable, "-B", "-X", "dev", "-m", "polyzoo", *command.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (byte_count, byte_count)),
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    "write",
    [
        lambda path: pz.Polyforms("square", 3).write(path),
        lambda path: pz.draw(pz.Shape.named("F5")).save(path),
        lambda path: pz.counts("square", 3, checkpoint=path),
    ],
    ids=["listing", "picture", "checkpoint"],
)
def test_the_file_is_synced_before_the_rename_and_the_directory_after(write, events):
    write("x")
    inode = get_inode("x")
    assert events[-3:] == [("fsync", inode), ("replace", inode), ("fsync", get_inode("."))]


def test_structures_are_synced_before_their_index_appears(events):
    write_structures()
    before_index = events[: events.index(("replace", get_inode("out/index.csv")))]
    paths = [".", "out", *Path("out").iterdir()]
    assert {("fsync", get_inode(path)) for path in paths} <= set(before_index)


@pytest.mark.parametrize(("code", "expected"), [(errno.EINVAL, b"new"), (errno.EIO, b"old")])
def test_only_an_unsupported_fsync_is_ignored(code, expected, monkeypatch):
    def raise_os_error(descriptor):
        raise OSError(code, os.strerror(code))

    Path("x").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", raise_os_error)
    try:
        with write_atomically("x") as stream:
            stream.write(b"new")
    except OSError as error:
        assert error.errno == errno.EIO
    assert [path.read_bytes() for path in Path().iterdir()] == [expected]


def test_a_link_and_the_permissions_are_kept():
    Path("x").touch(0o600)
    Path("link").symlink_to("x")
    with write_atomically("link") as stream:
        assert os.fstat(stream.fileno()).st_mode & 0o777 == 0o600
        stream.write(b"new")
    assert Path("link").is_symlink() and Path("x").read_bytes() == b"new"


@pytest.mark.parametrize("name", ["x.keys", "x.keys.gz", "x.pcube.gz", "x.xmpuzzle"])
@pytest.mark.parametrize("size", [5, 8])
def test_a_full_disk_prints_one_line_and_preserves_the_file(name, size):
    Path(name).write_text("old")
    result = run_with_file_size_limit(f"list cube {size} -o {name}", 16)
    assert (result.returncode, result.stderr) == (1, f"polyzoo: error: {name}: File too large\n")
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


@pytest.mark.parametrize("capacity", [0, 1, 2, 10])
def test_the_index_matches_the_files_on_a_full_disk(capacity, monkeypatch):
    """The disk holds `capacity` files."""
    replace = os.replace

    def replace_if_space(source, target):
        if len(list(Path("out").iterdir())) > capacity:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_if_space)
    with pytest.raises(OSError, match="No space left"):
        write_structures()
    assert len(list(Path("out").iterdir())) == capacity
    if capacity:
        assert read_index() == list_structures()


@pytest.mark.parametrize("is_renamed", [False, True])
def test_the_index_matches_the_files_after_an_interrupt(is_renamed, monkeypatch):
    replace = os.replace

    def interrupt_at_third_file(source, target):
        is_third = Path(target).stem.lstrip("0") == "3"
        if is_renamed or not is_third:
            replace(source, target)
        if is_third:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupt_at_third_file)
    with pytest.raises(KeyboardInterrupt):
        write_structures()
    assert read_index() == list_structures() and len(read_index()) == 2 + is_renamed
