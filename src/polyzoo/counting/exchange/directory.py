"""The directory through which the parts of a count exchange their states: see rounds.py.

Each part writes only its own files, and writes them atomically, so parts on several machines need
only a shared file system. docs/reference/checkpoints.md specifies the files.
"""

import io
import os
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from polyzoo.counting.checkpoint import schema, storage
from polyzoo.errors import InputError, add_error_context, warn
from polyzoo.execution.parts import Part, format_part_numbers
from polyzoo.execution.work_queue import BarrierData
from polyzoo.files import FilePath, add_path_to_os_errors
from polyzoo.files.atomic import create_directory, write_atomically
from polyzoo.files.locking import FileLock, LockHeldError

FORMAT_VERSION = 1
MANIFEST_NAME = "polyzoo-count"

# The polling interval is a fraction of the time waited so far, clamped to these bounds in seconds.
POLL_BACKOFF_FRACTION = 0.1
MIN_POLL_INTERVAL = 0.002
MAX_POLL_INTERVAL = 1.0
INITIAL_WARNING_INTERVAL = 60.0  # seconds until a wait causes a warning; doubled by each warning

CORRUPT_MESSAGE = (
    "files of the exchange are missing or corrupt;"
    " restart all parts with a new directory and new checkpoints"
)

type ShardId = tuple[str, int]  # the task name, and the shard index


class TaskOffsets(NamedTuple):
    """Locates the records of one task in a part's states file. Each record is for one shard."""

    barrier_key: list[Any]
    offset: int  # of the first record
    lengths: list[int]  # in bytes, for each shard; 0 if it has no record


class RoundReport(NamedTuple):
    """The summary that a part publishes after each round."""

    work: int  # cumulative over all rounds
    sums_length: int  # the bytes of the part's sums, which are the first record of its states file
    tasks: dict[str, TaskOffsets]


class ExchangeDirectory:
    """One part's handle on the directory. It holds the lock of `part` until it is closed.

    The constructor blocks until the first part has written the manifest. If `expected_name` is not
    None, the part is resuming, and the directory must already hold the exchange of that name.
    """

    def __init__(
        self, path: FilePath, job: dict[str, Any], part: Part, expected_name: str | None
    ) -> None:
        self.path, self.part = Path(path), part
        self._warning_interval = INITIAL_WARNING_INTERVAL
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path}: exchange must be a directory, but this is a file")
        if expected_name is not None and not (self.path / MANIFEST_NAME).exists():
            raise InputError(f"{self.path}: {schema.EXCHANGE_MISMATCH_MESSAGE}")
        try:
            with add_path_to_os_errors(path):
                create_directory(self.path)
                self._lock = FileLock(self.path / f"part-{part.index + 1}.lock")
        except LockHeldError:
            raise InputError(f"{self.path}: another process is running part {part}") from None
        try:
            # Two exchanges may partition the same count differently, so each has a random name.
            self.name = self._join_exchange(job | {"parts": part.count})
            if expected_name not in (None, self.name):
                raise InputError(f"{self.path}: {schema.EXCHANGE_MISMATCH_MESSAGE}")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._lock.release()

    def wait_for_files(self, directory: Path, names: list[str]) -> None:
        """Block until `directory` contains all `names`. Part `i` writes `names[i]`."""
        start_time = time.monotonic()
        # A network file system may cache a failed lookup, so list the directory instead.
        while missing := set(names).difference(os.listdir(directory)):  # noqa: PTH208 (for speed)
            elapsed = time.monotonic() - start_time
            if elapsed > self._warning_interval:
                self._warning_interval *= 2
                indices = [index for index, name in enumerate(names) if name in missing]
                warn(
                    f"{self.path}: waiting for these parts, which must be running with the same"
                    f" --exchange, --engine and --verify: {format_part_numbers(indices)}"
                )
            interval = max(MIN_POLL_INTERVAL, POLL_BACKOFF_FRACTION * elapsed)
            time.sleep(min(interval, MAX_POLL_INTERVAL))

    @contextmanager
    def report_corruption(self) -> Iterator[None]:
        """Convert a missing file or malformed data in the block to an `InputError`."""
        try:
            with storage.report_corruption():
                yield
        except FileNotFoundError, InputError:
            raise InputError(f"{self.path}: {CORRUPT_MESSAGE}") from None

    @contextmanager
    def open_for_writing(self, path: Path) -> Iterator[BinaryIO]:
        """Write `path` atomically and durably, since the previous round's files are deleted."""
        temporary_path = self.path / f"part-{self.part.index + 1}.draft"
        with self.report_corruption(), add_path_to_os_errors(path):
            self._lock.validate()  # only the holder may use `temporary_path`
            with write_atomically(path, temporary_path=temporary_path) as stream:
                yield stream
                self._lock.validate()

    def _join_exchange(self, job: dict[str, Any]) -> str:
        """Check `job` against the manifest, which the first part writes, and return its name."""
        manifest_path = self.path / MANIFEST_NAME
        if self.part.is_first and not manifest_path.exists():
            manifest = {"format": FORMAT_VERSION, "name": secrets.token_hex(8), "job": job}
            with self.open_for_writing(manifest_path) as stream:
                storage.write_checkpoint(manifest, stream)
        with self.report_corruption():
            self.wait_for_files(self.path, [MANIFEST_NAME])
            with manifest_path.open("rb") as stream:
                data = storage.read_checkpoint(stream)
            is_newer_format = data["format"] > FORMAT_VERSION
            name, stored_job = data["name"], dict(data["job"])
            if not schema.is_valid_name(name):
                raise ValueError
        with add_error_context(str(self.path)):
            if is_newer_format:
                raise InputError("this directory needs a later version of polyzoo")
            schema.validate_same_job(job, stored_job, "directory")
        return str(name)


class RoundFiles:
    """The files of one run. After each round, a part writes its states file and then its report.

    Call the `read_` methods inside `report_corruption`.
    """

    def __init__(self, directory: ExchangeDirectory, run_name: str) -> None:
        self._directory, self._part_index = directory, directory.part.index
        self.report_corruption = directory.report_corruption
        # The exchange's name ensures that files left by an earlier exchange are never read.
        self._path = directory.path / f"{directory.name}-{run_name}"
        create_directory(self._path)

    def find_last_round(self) -> int | None:
        """Return the index of the last round that this part has reported, if any."""
        paths = self._path.glob(_format_file_name("[0-9]*", self._part_index, "report"))
        return max((int(path.name.partition("-")[0]) for path in paths), default=None)

    def write_round(
        self, round_index: int, work: int, sums: Any, tasks: Mapping[str, BarrierData]
    ) -> None:
        states_path = self._get_path(round_index, self._part_index, "states")
        with self._directory.open_for_writing(states_path) as stream:
            report = RoundReport(work, _append_record(sums, stream), {})
            for name, (barrier_key, shards) in tasks.items():
                offset = stream.tell()
                lengths = [_append_record(chunks, stream) if chunks else 0 for chunks in shards]
                report.tasks[name] = TaskOffsets(barrier_key, offset, lengths)
        report_path = self._get_path(round_index, self._part_index, "report")
        with self._directory.open_for_writing(report_path) as stream:
            storage.write_checkpoint(report, stream)

    def read_reports(self, round_index: int) -> list[RoundReport]:
        """Block until every part has finished the round, and return their reports."""
        part_indices = range(self._directory.part.count)
        names = [_format_file_name(round_index, index, "report") for index in part_indices]
        self._directory.wait_for_files(self._path, names)
        return [self._read_report(round_index, index) for index in part_indices]

    def read_local_sums(self, round_index: int) -> Any:
        length = self._read_report(round_index, self._part_index).sums_length
        with self._get_path(round_index, self._part_index, "states").open("rb") as stream:
            return _read_record(stream, 0, length)

    def read_shards(
        self, round_index: int, reports: list[RoundReport], shard_ids: Iterable[ShardId]
    ) -> dict[ShardId, list[bytes]]:
        """Return the chunks that all parts have written for each of `shard_ids`."""
        chunks: dict[ShardId, list[bytes]] = {shard_id: [] for shard_id in shard_ids}
        for part_index, report in enumerate(reports):
            if reported_ids := [shard_id for shard_id in chunks if shard_id[0] in report.tasks]:
                with self._get_path(round_index, part_index, "states").open("rb") as stream:
                    for name, shard_index in reported_ids:
                        _, task_offset, lengths = report.tasks[name]
                        if length := lengths[shard_index]:
                            offset = task_offset + sum(lengths[:shard_index])
                            chunks[name, shard_index] += _read_record(stream, offset, length)
        return chunks

    def delete_round(self, round_index: int) -> None:
        """Delete this part's files of a round. Every part must have reported the next round."""
        for suffix in ("report", "states"):
            self._get_path(round_index, self._part_index, suffix).unlink(missing_ok=True)

    def _read_report(self, round_index: int, part_index: int) -> RoundReport:
        with self._get_path(round_index, part_index, "report").open("rb") as stream:
            work, sums_length, tasks = storage.read_checkpoint(stream)
        offsets = {name: TaskOffsets(*fields) for name, fields in tasks.items()}
        return RoundReport(work, sums_length, offsets)

    def _get_path(self, round_index: int, part_index: int, suffix: str) -> Path:
        return self._path / _format_file_name(round_index, part_index, suffix)


def _format_file_name(round_index: int | str, part_index: int, suffix: str) -> str:
    return f"{round_index}-{part_index + 1}.{suffix}"


def _append_record(data: Any, stream: BinaryIO) -> int:
    """Write a record with its own checksum, so that it can be read alone. Return its length."""
    offset = stream.tell()
    storage.write_checkpoint(data, stream)
    return stream.tell() - offset


def _read_record(stream: BinaryIO, offset: int, length: int) -> Any:
    stream.seek(offset)
    return storage.read_checkpoint(io.BytesIO(stream.read(length)))
