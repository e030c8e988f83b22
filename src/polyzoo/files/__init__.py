"""Opens input and output files: standard streams, gzip, UTF-8 and atomic replacement."""

import codecs
import io
import os
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, BinaryIO, cast, override

from polyzoo.errors import InputError, LimitError, add_file_context, format_value
from polyzoo.files.atomic import write_atomically
from polyzoo.files.inputs import is_input, record_input

type FilePath = str | os.PathLike[str]

MAX_LINE_LENGTH = 1 << 26
MAX_SYMLINK_DEPTH = 40  # the same as in Linux

GZIP_EXTENSION = ".gz"
GZIP_FIRST_BYTE = b"\x1f"
GZIP_LEVEL = 6  # the default of the gzip command
GZIP_WINDOW_BITS = 31  # zlib's code for the largest window, with a gzip header and trailer

# `iter_numbered_lines` substitutes this for a byte that is not UTF-8.
REPLACEMENT_CHARACTER = "\N{REPLACEMENT CHARACTER}"
NOT_UTF8_MESSAGE = "this is not UTF-8 text; save it as UTF-8 (in Excel: CSV UTF-8)"


def get_extension(path: FilePath) -> str:
    """Return the extension in lower case, ignoring `.gz`: `.csv` for `x.CSV.gz`."""
    name = os.fspath(path).lower().removesuffix(GZIP_EXTENSION)
    return os.path.splitext(name)[1]  # noqa: PTH122 (pathlib is slow to import)


def validate_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, got {format_value(path)}")


def open_binary(path: FilePath) -> BinaryIO:
    """Open a file for reading, or standard input for `-`."""
    try:
        source = sys.stdin.fileno() if path == "-" else path
        stream = open(source, "rb", closefd=path != "-")  # noqa: SIM115 (the caller closes it)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or 'it is not a file'}") from None
    record_input(stream.fileno())
    return stream


def get_input_name(path: FilePath) -> str:
    """Return the name of an input file for messages."""
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def open_input(path: FilePath) -> Iterator[BinaryIO]:
    """Open a file, and decompress it if gzipped. Errors and warnings in the block name it."""
    with (
        add_file_context(get_input_name(path)),
        open_binary(path) as raw_stream,
        decompress_gzip(raw_stream, peek_bytes(raw_stream).startswith(GZIP_FIRST_BYTE)) as stream,
    ):
        try:
            yield stream
        except InputError as error:
            if REPLACEMENT_CHARACTER in str(error):  # the message quotes the invalid text
                raise type(error)(f"{error}; {NOT_UTF8_MESSAGE}") from None
            raise


def iter_in_isolated_context[Record](records: Generator[Record]) -> Iterator[Record]:
    """Advance `records`, a generator that yields inside `open_input`, in its own `Context`.

    Otherwise a warning that the caller issues between two records would name that file.
    """
    context = copy_context()
    try:
        while True:
            try:
                record = context.run(next, records)
            except StopIteration:
                return
            yield record
    finally:
        context.run(records.close)


def peek_bytes(stream: BinaryIO) -> bytes:
    """Return the next bytes of a buffered `stream` without consuming them."""
    return cast(io.BufferedReader, stream).peek()


@contextmanager
def decompress_gzip(stream: BinaryIO, is_compressed: bool) -> Iterator[BinaryIO]:
    """Yield `stream`, decompressed if `is_compressed`. Invalid gzip data raises `InputError`."""
    if not is_compressed:
        yield stream
        return
    import gzip
    import zlib

    try:
        yield io.BufferedReader(gzip.GzipFile(fileobj=stream, mode="rb"))
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"its gzip data is corrupt or truncated: {error}") from None


def iter_numbered_lines(stream: BinaryIO) -> Iterator[tuple[int, str]]:
    """Yield the 1-based number and the text of each UTF-8 line, without its line terminator.

    A byte that is not UTF-8 becomes `REPLACEMENT_CHARACTER`, which is harmless in a comment. A
    reader that accepts free text, such as a label, must pass it to `validate_decoded`.
    """
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace") as text:
        for line_number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH + 1), ""), 1):
            if len(line) > MAX_LINE_LENGTH:
                raise LimitError(f"line {line_number}: longer than {MAX_LINE_LENGTH:,} characters")
            if "\0" in line:  # NUL indicates UTF-16 or a binary file, such as a workbook
                raise InputError(NOT_UTF8_MESSAGE)
            yield line_number, line.removesuffix("\n")


def validate_decoded(text: str) -> None:
    """Reject `text` if decoding replaced a byte, since distinct labels could become equal."""
    if REPLACEMENT_CHARACTER in text:
        raise InputError(NOT_UTF8_MESSAGE)


@contextmanager
def add_path_to_os_errors(path: FilePath) -> Iterator[None]:
    """Set the file name of any `OSError` to `path`, instead of a temporary file or none."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


@contextmanager
def open_output(
    path: FilePath | None, *, is_lossless: Callable[[], bool] | None = None
) -> Iterator[BinaryIO]:
    """Yield standard output, or a file that is replaced only once the whole write has succeeded.

    A file whose name ends in `.gz` is gzipped.

    Args:
        path: The file, or `None` or `-` for standard output.
        is_lossless: Returns whether the output can represent all that the existing file holds. It
            is for writers of records, which do not store where they were read from, and is called
            if this process has read that file.

    Raises:
        InputError: The file is an input of the current operation, and would lose data.
    """
    if path is None or path == "-":
        with _open_standard_output() as stream:
            yield stream
        return
    name = os.fspath(path)
    if not os.path.split(name)[1]:
        raise InputError(
            f"expected the name of a file, got {format_value(name)};"
            " only STL files and whole structures are written to a directory"
        )
    with add_path_to_os_errors(name), _open_for_writing(name, is_lossless) as stream:
        if name.lower().endswith(GZIP_EXTENSION):
            with compress_gzip(stream) as compressed:
                yield compressed
        else:
            yield stream


@contextmanager
def compress_gzip(stream: BinaryIO) -> Iterator[BinaryIO]:
    """Yield a stream that gzips into `stream`. The header has no name and no time."""
    # Not `gzip.GzipFile`: after a failed write, the finalizer of its buffer prints a traceback.
    writer = _GzipWriter(stream)
    buffered = io.BufferedWriter(writer)
    try:
        yield buffered
        buffered.flush()
        stream.write(writer.compressor.flush())
    finally:
        writer.close()  # discards what is left in `buffered`


class _GzipWriter(io.RawIOBase):
    def __init__(self, stream: BinaryIO) -> None:
        import zlib

        self.stream = stream
        self.compressor = zlib.compressobj(GZIP_LEVEL, wbits=GZIP_WINDOW_BITS)

    @override
    def writable(self) -> bool:
        return True

    @override
    def write(self, data: Any) -> int:
        self.stream.write(self.compressor.compress(data))
        return len(data)


@contextmanager
def _open_standard_output() -> Iterator[BinaryIO]:
    sys.stdout.flush()  # preserves the order with earlier `print` calls
    stream = getattr(sys.stdout, "buffer", None) or _TextStdoutAdapter()
    yield cast(BinaryIO, stream)
    sys.stdout.flush()


class _TextStdoutAdapter(io.RawIOBase):
    """Decodes UTF-8 for a standard output that accepts only strings, as in a notebook."""

    def __init__(self) -> None:
        self.decoder = codecs.getincrementaldecoder("utf-8")()
        self.has_failed = False

    @override
    def writable(self) -> bool:
        return True

    @override
    def write(self, data: Any) -> int:
        try:
            if not self.has_failed:  # after the error, closing a writer still writes its trailer
                sys.stdout.write(self.decoder.decode(data))
        except UnicodeDecodeError:
            self.has_failed = True
            raise InputError(
                "standard output accepts only text here; specify an output file"
            ) from None
        return len(data)


@contextmanager
def _open_for_writing(name: str, is_lossless: Callable[[], bool] | None) -> Iterator[BinaryIO]:
    from pathlib import Path

    descriptor = _resolve_descriptor(name)
    if descriptor is not None:
        # Reopening or replacing the underlying file would defeat the shell's >>.
        sys.stdout.flush()
        with open(descriptor, "wb", closefd=False) as stream:
            yield stream
    elif Path(name).exists() and not Path(name).is_file():  # a device or a pipe
        with Path(name).open("wb") as stream:
            yield stream
    else:
        is_validated = _validate_replacement(name, is_lossless)
        with write_atomically(name) as stream:
            yield stream
            if not is_validated:  # inputs are opened lazily
                _validate_replacement(name, is_lossless)


def _validate_replacement(name: str, is_lossless: Callable[[], bool] | None) -> bool:
    """Return whether the file is an input, and raise `InputError` if replacing it loses data."""
    if not is_input(name, process_wide=is_lossless is not None):
        return False
    if is_lossless is None or not is_lossless():
        raise InputError(
            f"{name} is also an input, and holds data that the output would lose;"
            " write to another path"
        )
    return True


def _resolve_descriptor(name: str) -> int | None:
    """Return the file descriptor if `name` is or links to a path such as /dev/stdout."""
    from pathlib import Path

    descriptor_directory, path = os.path.realpath("/dev/fd"), Path(name)
    for _ in range(MAX_SYMLINK_DEPTH):
        if (
            path.name.isdecimal()
            and os.path.realpath(path.parent) == descriptor_directory
            and path.exists()
        ):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None
