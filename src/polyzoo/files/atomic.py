"""Atomic, durable file writes: write a temporary file, fsync, rename, and fsync the directory."""

# Importing pathlib would be a tenth of the time of a small count.
# ruff: noqa: PTH103, PTH105, PTH108, PTH110, PTH116, PTH118, PTH120, PTH123

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

SYNC_THREAD_COUNT = 16
# The file system has no fsync for this kind of file, as is common for directories.
SYNC_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP)


@contextmanager
def write_atomically(
    path: str | os.PathLike[str],
    *,
    temporary_path: str | os.PathLike[str] | None = None,
    sync: bool = True,
) -> Iterator[BinaryIO]:
    """Yield a stream whose contents replace the file at `path` if the block succeeds.

    A symbolic link is followed, and an existing file keeps its permissions.

    Args:
        path: The file to create or replace.
        temporary_path: By default a random name beside the file. A writer that holds a lock passes
            a fixed name, so that killed processes leave at most one temporary file.
        sync: If false, the caller must call `sync_paths` on the file and its directory.
    """
    path = os.path.realpath(path)
    directory = os.path.dirname(path)
    if temporary_path is None:
        temporary_path = os.path.join(directory, f".polyzoo-{os.urandom(6).hex()}.part")
    else:
        with suppress(FileNotFoundError):
            os.unlink(temporary_path)
    stream = None
    try:
        stream = open(temporary_path, "xb")  # noqa: SIM115 (closed on both paths below)
        with suppress(FileNotFoundError):
            os.fchmod(stream.fileno(), os.stat(path).st_mode)
        yield stream
        stream.flush()
        if sync:
            _sync_descriptor(stream.fileno())
        stream.close()  # a network file system may report a full disk only here
        os.replace(temporary_path, path)
    except BaseException:
        # A failure to flush the discarded data must not hide the original exception.
        with suppress(OSError):
            if stream is not None:
                stream.close()
        with suppress(OSError):
            os.unlink(temporary_path)
        raise
    if sync:
        sync_path(directory)


def sync_path(path: str | os.PathLike[str]) -> None:
    """Flush a file, or the entries of a directory, to the disk."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except PermissionError:  # a directory can be writable without being readable
        return
    try:
        _sync_descriptor(descriptor)
    finally:
        os.close(descriptor)


def sync_paths(paths: Iterable[str | os.PathLike[str]]) -> None:
    """Call `sync_path` concurrently, so that the file system merges the flushes."""
    from concurrent.futures import ThreadPoolExecutor

    paths = list(paths)
    slices = [paths[start::SYNC_THREAD_COUNT] for start in range(SYNC_THREAD_COUNT)]
    with ThreadPoolExecutor(SYNC_THREAD_COUNT) as pool:
        list(pool.map(lambda batch: list(map(sync_path, batch)), filter(None, slices)))


def create_directory(path: str | os.PathLike[str]) -> None:
    """Create a directory and its missing parents, and flush each new entry to the disk."""
    missing_path = os.path.realpath(path)
    parents = []
    while not os.path.exists(missing_path):
        missing_path = os.path.dirname(missing_path)
        parents.append(missing_path)
    os.makedirs(path, exist_ok=True)
    for parent in parents:
        sync_path(parent)


def _sync_descriptor(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in SYNC_UNSUPPORTED:
            raise
