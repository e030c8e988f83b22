"""An exclusive lock on a file: `flock`, or a lease where the file system has no `flock`."""

import errno
import fcntl
import os
import secrets
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from polyzoo.errors import InputError, PolyzooError

FLOCK_UNSUPPORTED = (errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOTSUP, errno.ENOLCK)

# In seconds.
HEARTBEAT_INTERVAL = 3.0
LEASE_TIMEOUT = 30.0
POLL_INTERVAL = 0.1


class LockHeldError(InputError):
    """Another process holds the lock."""

    def __init__(self, message: str = "another process is using this checkpoint") -> None:
        super().__init__(message)


class FileLock:
    """Locks the file at `path`, creating it if necessary, or raises `LockHeldError`.

    `stream` is the open file.
    """

    def __init__(self, path: Path) -> None:
        self._lease: Lease | None = None
        self._replacement: BinaryIO | None = None
        with ExitStack() as cleanup:
            self.stream = cleanup.enter_context(_open_or_create(path))
            try:
                fcntl.flock(self.stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise LockHeldError from None
            except OSError as error:
                if error.errno not in FLOCK_UNSUPPORTED:
                    raise
                self._lease = Lease(path.with_name(f".{path.name}.polyzoo-lock"))
                cleanup.callback(self._lease.release)
                self.stream.close()  # the previous owner may have replaced the file meanwhile
                self.stream = _open_or_create(path)
            else:
                # The owner may have replaced the file between `open` and `flock`.
                if not os.path.samestat(os.fstat(self.stream.fileno()), path.stat()):
                    raise LockHeldError
            cleanup.pop_all()

    def validate(self) -> None:
        """Raise `PolyzooError` if the lock was lost, which only a lease can be."""
        if self._lease is not None:
            self._lease.validate()

    def begin_replacement(self, stream: BinaryIO) -> None:
        """Also lock the file that is about to be renamed to `path`, so that it is never free."""
        self.validate()
        self._replacement = os.fdopen(os.dup(stream.fileno()), "wb")
        if self._lease is None:
            fcntl.flock(self._replacement, fcntl.LOCK_EX)

    def end_replacement(self, path: Path) -> None:
        """Keep the file that is now at `path`, whether or not the rename happened."""
        stale_stream, self._replacement = self._replacement, None
        if stale_stream is None:
            return
        with suppress(OSError):
            if os.path.samestat(os.fstat(stale_stream.fileno()), path.stat()):
                self.stream, stale_stream = stale_stream, self.stream
        with suppress(OSError):
            stale_stream.close()

    def release(self) -> None:
        with self.stream:
            if self._lease is None:
                fcntl.flock(self.stream, fcntl.LOCK_UN)  # also for workers that were forked since
            else:
                self._lease.release()


class Lease:
    """A lock file that names its owner, which updates its modification time as a heartbeat.

    A lock file is stale if its process is gone, or if it stays unchanged for `LEASE_TIMEOUT`. No
    clocks of different hosts are compared. A owner that was only suspended finds in `validate`
    that it has been replaced.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._owner = f"{_get_host_id()} {os.getpid()} {secrets.token_hex(8)}\n".encode()
        self._released = threading.Event()
        while not self._try_create():
            with suppress(FileNotFoundError):  # it was released meanwhile
                self._wait_until_stale()
                path.unlink()
        threading.Thread(target=self._send_heartbeats, daemon=True).start()

    def validate(self) -> None:
        if not self._is_held():
            raise PolyzooError(
                f"{self._path}: another process has taken over this lock, or it was deleted;"
                " this process stops without saving"
            )

    def release(self) -> None:
        self._released.set()
        with suppress(OSError):  # a lock file that stays becomes stale
            if self._is_held():
                self._path.unlink()

    def _try_create(self) -> bool:
        try:
            stream = self._path.open("xb")
        except FileExistsError:
            return False
        try:
            with stream:
                stream.write(self._owner)
        except BaseException:
            self._path.unlink()
            raise
        return True

    def _wait_until_stale(self) -> None:
        """Raise `LockHeldError` at the first heartbeat, or if the owner changes."""
        initial_state = self._read_state()
        deadline = time.monotonic() + LEASE_TIMEOUT
        while not _has_owner_exited(initial_state[0]) and time.monotonic() < deadline:
            time.sleep(POLL_INTERVAL)
            if self._read_state() != initial_state:
                raise LockHeldError

    def _read_state(self) -> tuple[bytes, int]:
        """Return the owner and the modification time. Opening the file bypasses NFS's cache."""
        with self._path.open("rb") as stream:
            return stream.read(), os.fstat(stream.fileno()).st_mtime_ns

    def _is_held(self) -> bool:
        try:
            return self._read_state()[0] == self._owner
        except FileNotFoundError:
            return False

    def _send_heartbeats(self) -> None:
        while not self._released.wait(HEARTBEAT_INTERVAL):
            with suppress(OSError):  # the file server may recover before the next one
                if self._is_held():
                    os.utime(self._path)


def _open_or_create(path: Path) -> BinaryIO:
    return os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o666), "r+b")


def _get_host_id() -> str:
    """Return the scope in which process IDs are unique: the host and its PID namespace."""
    namespace = Path("/proc/self/ns/pid")
    return f"{os.uname().nodename}:{namespace.stat().st_ino if namespace.exists() else 0}"


def _has_owner_exited(owner: bytes) -> bool:
    """Return whether `owner` names a process of this host that no longer exists."""
    try:
        host_id, process_id, _ = owner.decode().rsplit(" ", 2)
        if host_id == _get_host_id():
            os.kill(int(process_id), 0)
    except ProcessLookupError:
        return True
    except OverflowError, PermissionError, ValueError:
        pass  # the process is another user's, or the lock file is incomplete
    return False
