"""Checkpoints and exchanges on a file system without `flock`."""

import errno
import fcntl
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import polyzoo as pz
from polyzoo.counting.checkpoint.storage import CheckpointFile
from polyzoo.files import locking

LOCK_FILE = Path(".count.ckpt.polyzoo-lock")
EXPECTED = {1: 1, 2: 1, 3: 2, 4: 5, 5: 12}

EXIT_WITHOUT_RELEASE = f"""
import os, pathlib
from polyzoo.files.locking import Lease
Lease(pathlib.Path({str(LOCK_FILE)!r}))
os._exit(0)
"""


def disable_flock(monkeypatch, code):
    def raise_os_error(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", raise_os_error)


@pytest.fixture(autouse=True)
def without_flock(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    disable_flock(monkeypatch, errno.ENOSYS)


def count_squares(**options):
    return pz.counts("square", 5, **{"checkpoint": "count.ckpt"} | options)


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOLCK])
def test_a_count_is_saved_and_reopened(code, monkeypatch):
    disable_flock(monkeypatch, code)
    assert count_squares() == count_squares() == pz.merge("count.ckpt") == EXPECTED
    assert [path.name for path in Path().iterdir()] == ["count.ckpt"]


def test_other_errors_of_flock_are_raised(monkeypatch):
    disable_flock(monkeypatch, errno.EIO)
    with pytest.raises(OSError, match=r"count\.ckpt"):
        count_squares()


def test_parts_exchange():
    def count_part(index):
        count_squares(engine="sweep", exchange="states", part=(index, 2), checkpoint=str(index))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(count_part, (1, 2)))
    assert pz.merge(["1", "2"]) == EXPECTED


def test_a_running_holder_excludes_others(monkeypatch):
    monkeypatch.setattr(locking, "HEARTBEAT_INTERVAL", 0.01)
    with closing(CheckpointFile("count.ckpt")) as holder:
        with pytest.raises(pz.InputError, match="another process is using"):
            count_squares()
        holder.save(["still held"])
    assert not LOCK_FILE.exists()


def test_the_lock_of_a_dead_process_needs_no_timeout(monkeypatch):
    subprocess.run([sys.executable, "-c", EXIT_WITHOUT_RELEASE], check=True)
    assert LOCK_FILE.exists()
    monkeypatch.setattr(locking, "POLL_INTERVAL", None)  # any wait raises
    assert count_squares() == EXPECTED


@pytest.mark.parametrize("owner", [b"another-host:1 1 00\n", b"", b"\xff"])
def test_a_lock_without_heartbeat_expires(owner, monkeypatch):
    monkeypatch.setattr(locking, "LEASE_TIMEOUT", 0.01)
    LOCK_FILE.write_bytes(owner)
    assert count_squares() == EXPECTED


def test_a_holder_whose_lease_expired_writes_nothing(monkeypatch):
    monkeypatch.setattr(locking, "LEASE_TIMEOUT", 0)
    suspended = CheckpointFile("count.ckpt")
    with closing(CheckpointFile("count.ckpt")) as successor:
        with closing(suspended), pytest.raises(pz.PolyzooError, match="taken over"):
            suspended.save(["old"])
        successor.save(["new"])
    with closing(CheckpointFile("count.ckpt")) as reader:
        assert reader.load() == ["new"]
