"""The checkpoint container: plain data with a checksum, replaced atomically under a lock.

docs/reference/checkpoints.md specifies the format.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from polyzoo.errors import InputError
from polyzoo.files import FilePath, add_path_to_os_errors
from polyzoo.files.atomic import write_atomically
from polyzoo.files.locking import FileLock

FORMAT_VERSION = 1
TRAILER_BYTES = 65  # the hexadecimal SHA-256 of all preceding bytes, and a line feed
READ_BLOCK_BYTES = 1 << 20

CORRUPT_MESSAGE = "this checkpoint is corrupt"
NOT_A_FILE_MESSAGE = "a checkpoint must be a regular file"


@contextmanager
def report_corruption() -> Iterator[None]:
    """Convert the exceptions that malformed data causes in the block to `InputError`."""
    try:
        yield
    except InputError:
        raise
    except ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError:
        raise InputError(CORRUPT_MESSAGE) from None


def read_checkpoint(stream: BinaryIO) -> Any:
    """Return the data that was passed to `write_checkpoint`, with lists instead of tuples."""
    if not stream.seekable():
        raise InputError(NOT_A_FILE_MESSAGE)
    if not (header := stream.readline(40)):
        raise InputError("this checkpoint is empty: its count has not started")
    if not (match := re.fullmatch(rb"polyzoo checkpoint ([1-9][0-9]*)\r?\n", header)):
        raise InputError("this is not a polyzoo checkpoint")
    if int(match[1]) != FORMAT_VERSION:
        raise InputError(f"a checkpoint of format {int(match[1])} needs a later version of polyzoo")
    trailer_offset = _verify_checksum(stream)
    stream.seek(match.end())
    with report_corruption():
        document = stream.readline()

        def decode_blob(mapping: dict[str, Any]) -> Any:
            if "bytes" not in mapping:
                return mapping
            if not 0 <= mapping["bytes"] <= trailer_offset - stream.tell():
                raise ValueError
            return stream.read(mapping["bytes"])

        data = json.loads(document, object_hook=decode_blob)
    if stream.tell() != trailer_offset or data is None:
        raise InputError(CORRUPT_MESSAGE)
    return data


def write_checkpoint(data: Any, stream: BinaryIO) -> None:
    """Write `data` as JSON, followed by its `bytes` objects, which are not copied."""
    blobs: list[bytes] = []

    def encode_blob(blob: bytes) -> dict[str, int]:
        blobs.append(blob)
        return {"bytes": len(blob)}

    document = json.dumps(data, default=encode_blob, separators=(",", ":"), allow_nan=False)
    digest = hashlib.sha256()
    for chunk in (f"polyzoo checkpoint {FORMAT_VERSION}\n{document}\n".encode(), *blobs):
        digest.update(chunk)
        stream.write(chunk)
    blobs.clear()  # the encoder's reference cycles would retain them until the next collection
    stream.write(f"{digest.hexdigest()}\n".encode())


def _verify_checksum(stream: BinaryIO) -> int:
    """Return the offset of the trailer, or raise `InputError` if the checksum does not match."""
    trailer_offset, digest = stream.seek(0, os.SEEK_END) - TRAILER_BYTES, hashlib.sha256()
    stream.seek(0)
    for offset in range(0, trailer_offset, READ_BLOCK_BYTES):
        digest.update(stream.read(min(READ_BLOCK_BYTES, trailer_offset - offset)))
    if stream.read(TRAILER_BYTES) != f"{digest.hexdigest()}\n".encode():
        raise InputError(f"{CORRUPT_MESSAGE}: its checksum is wrong")
    return trailer_offset


class CheckpointFile:
    """An open checkpoint, which holds an exclusive lock until it is closed."""

    def __init__(self, path: FilePath) -> None:
        # `Path.resolve` raises RuntimeError for a loop of symbolic links.
        self._user_path, self._path = path, Path(os.path.realpath(path))
        with add_path_to_os_errors(path):
            if self._path.exists() and not (self._path.is_file() or self._path.is_dir()):
                raise InputError(NOT_A_FILE_MESSAGE)
            self._lock = FileLock(self._path)

    def load(self) -> Any:
        """Return the stored data, or None if the file is empty. Call this before `save`."""
        stream = self._lock.stream
        with add_path_to_os_errors(self._user_path):
            return read_checkpoint(stream) if os.fstat(stream.fileno()).st_size else None

    def save(self, data: Any) -> None:
        temporary_path = self._path.with_name(f".{self._path.name}.polyzoo-draft")
        with add_path_to_os_errors(self._user_path):
            self._lock.validate()  # only the holder may use `temporary_path`
            try:
                with write_atomically(self._path, temporary_path=temporary_path) as stream:
                    write_checkpoint(data, stream)
                    self._lock.begin_replacement(stream)
            finally:
                self._lock.end_replacement(self._path)

    def close(self) -> None:
        self._lock.release()
