"""Tracks the files that an operation has read, so that its output never replaces one of them.

`files.open_binary` records each file, and `files.open_output` checks each target. An operation is
a command, or in Python the construction of an object together with a later call of its `write`.
"""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps

# Device, inode, size and modification time. The first two are the same through any link or
# redirection. The others distinguish a later file that reuses the inode.
type FileIdentity = tuple[int, int, int, int]

# The inputs of each enclosing `track_inputs` block.
_SCOPES: ContextVar[tuple[set[FileIdentity], ...]] = ContextVar("input_scopes", default=())
_PROCESS_INPUTS: set[FileIdentity] = set()
_INPUTS_ATTRIBUTE = "_input_files"


@contextmanager
def track_inputs(known_inputs: Iterable[FileIdentity] = ()) -> Iterator[set[FileIdentity]]:
    """Protect `known_inputs` and every file that the block reads. Yield the set of both."""
    inputs = set(known_inputs)
    token = _SCOPES.set((*_SCOPES.get(), inputs))
    try:
        yield inputs
    finally:
        _SCOPES.reset(token)


@contextmanager
def guard_inputs() -> Iterator[None]:
    """Return a context manager in which polyzoo replaces no file that it has read in the block.

    Every command runs in one. A file of shapes may still be rewritten if that loses no data.

    Yields:
        Control to the `with` block, without a value.

    Raises:
        InputError: From a write in the block, if its target is an input and would lose data.

    Examples:
        >>> with pz.guard_inputs():
        ...     pz.write_shapes([pz.Shape.parse("###")], "-", "text")
        ###
    """
    with track_inputs():
        yield


def record_input(descriptor: int) -> None:
    """Record a file that was opened for reading, unless it is a pipe or a device."""
    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode):
        for inputs in (_PROCESS_INPUTS, *_SCOPES.get()):
            inputs.add(_get_identity(status))


def is_input(path: str, *, process_wide: bool = False) -> bool:
    """Return whether the current operation, or with `process_wide` any one, has read this file."""
    try:
        identity = _get_identity(os.stat(path))  # noqa: PTH116 (pathlib is slow to import)
    except OSError:
        return False
    scopes = (_PROCESS_INPUTS,) if process_wide else _SCOPES.get()
    return any(identity in inputs for inputs in scopes)


def store_inputs[**Arguments, Result](
    constructor: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Decorate an `__init__` or a factory, so that the object stores the files it was built from.

    These are the files that `constructor` reads, and those that its arguments have stored.
    """

    @wraps(constructor)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with track_inputs(_get_stored_inputs(*args, *kwargs.values())) as inputs:
            result = constructor(*args, **kwargs)
        if inputs:
            instance = args[0] if result is None else result
            setattr(instance, _INPUTS_ATTRIBUTE, inputs | _get_stored_inputs(instance))
        return result

    return wrapper


def protect_inputs[**Arguments, Result](
    writer: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Decorate a function, so that it replaces no file that it reads or its arguments store."""

    @wraps(writer)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with track_inputs(_get_stored_inputs(*args, *kwargs.values())):
            return writer(*args, **kwargs)

    return wrapper


def _get_stored_inputs(*values: object) -> set[FileIdentity]:
    return {identity for value in values for identity in getattr(value, _INPUTS_ATTRIBUTE, ())}


def _get_identity(status: os.stat_result) -> FileIdentity:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
