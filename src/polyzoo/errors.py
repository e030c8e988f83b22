"""Exception classes, and helpers that validate arguments and format error messages."""

import operator
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any, SupportsIndex, override

# Characters that a terminal interprets: control characters, line separators and bidirectional
# overrides. Surrogates represent the bytes of a file name that is not UTF-8.
_UNPRINTABLE_PATTERN = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"

_CURRENT_FILE: ContextVar[str | None] = ContextVar("current_file", default=None)


def escape_control_characters(text: str) -> str:
    r"""Replace each character that a terminal would interpret with an escape, such as `\x1b`."""
    if text.isprintable():
        return text
    return re.sub(
        _UNPRINTABLE_PATTERN, lambda match: match[0].encode("unicode_escape").decode(), text
    )


class PolyzooError(Exception):
    """The base class of polyzoo's exceptions. The message is one line without control characters.

    It is raised directly for a missing extra, and for counts that `verify` finds to differ.
    A failed write raises `OSError` instead.

    Examples:
        >>> issubclass(pz.InputError, pz.PolyzooError)
        True
    """

    @override
    def __str__(self) -> str:
        return escape_control_characters(super().__str__())


class InputError(PolyzooError, ValueError):
    """An argument is invalid, or a file is invalid or unreadable.

    Examples:
        >>> try:
        ...     pz.counts("square", 5, jobs=0)
        ... except pz.InputError as error:
        ...     print(error)
        jobs must be an integer >= 1, got 0
    """


class LimitError(InputError):
    """The input exceeds a limit in docs/reference/limits.md.

    Examples:
        >>> try:
        ...     pz.counts("square", 5, part=(1, 200_000))
        ... except pz.LimitError as error:
        ...     print(error)
        a job can have at most 100,000 parts, got 200,000
    """


class MemoryLimitError(PolyzooError):
    """A transfer matrix needs more than `memory`, or than is available.

    Attributes:
        size: The largest size that was completed, or 0 if there is none.
        finished: The counts of the sizes up to `size`, in the form that the call would return.

    Examples:
        >>> try:
        ...     pz.counts("square", 20, "fixed", engine="sweep", memory="64K")
        ... except pz.MemoryLimitError as error:
        ...     print(error.size < 20, error.finished[5])
        True 63
    """

    size: int = 0
    finished: Any = None


class PolyzooWarning(UserWarning):
    """Input was skipped, or may not mean what was intended.

    Examples:
        >>> import warnings
        >>> with warnings.catch_warnings(action="ignore", category=pz.PolyzooWarning):
        ...     len(pz.Colorings("necklace:2", colors=2).sample(10))
        3
    """


def warn(message: str) -> None:
    """Issue a `PolyzooWarning`. The command line prints it as one line on standard error."""
    if (file_name := _CURRENT_FILE.get()) is not None:
        message = f"{file_name}: {message}"
    warnings.warn(escape_control_characters(message), PolyzooWarning, stacklevel=2)


def format_value(value: object) -> str:
    """Return `repr(value)`, truncated to 60 characters for an error message."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:56]}...{text[-1]}"


def make_unknown_name_error(
    category: str, name: object, valid_names: Iterable[str], hint: str = ""
) -> InputError:
    """Return the error for a `name` that is not in `valid_names`. `hint` replaces their list."""
    from difflib import get_close_matches

    names = list(valid_names)
    close_matches = get_close_matches(str(name).lower()[:100], names, n=1)
    suggestion = f" (did you mean {close_matches[0]!r}?)" if close_matches else ""
    hint = hint or f"choose from {', '.join(names)}"
    return InputError(f"unknown {category} {format_value(name)}{suggestion}; {hint}")


def validate_int(value: Any, parameter_name: str, minimum: int = 1) -> int:
    """Return `value` as an `int`, or raise `InputError` if it is not an integer >= `minimum`."""
    if type(value) is int and value >= minimum:  # a protocol check is comparatively slow
        return value
    validate_unmasked(value, parameter_name)
    is_integer = isinstance(value, SupportsIndex) and not isinstance(value, bool)
    if not is_integer or value < minimum:
        raise InputError(
            f"{parameter_name} must be an integer >= {minimum}, got {format_value(value)}"
        )
    return operator.index(value)


def validate_unmasked(value: object, parameter_name: str) -> None:
    """Raise `InputError` for a NumPy array with masked entries, or for a list that contains one.

    `numpy.asarray` silently drops the mask, so the masked values would be used.
    """
    numpy_ma = sys.modules.get("numpy.ma")  # slow to import, and no mask can exist without it
    if numpy_ma is None:
        return
    for array in value if isinstance(value, list | tuple) else [value]:
        if isinstance(array, numpy_ma.MaskedArray) and numpy_ma.is_masked(array):
            raise InputError(
                f"{parameter_name} must have no masked entries;"
                " fill them with .filled(), or leave them out"
            )


def import_optional(module_name: str, extra_name: str) -> Any:
    """Import an optional dependency, or raise `PolyzooError` with the command that installs it."""
    try:
        return import_module(module_name)
    except ModuleNotFoundError as error:
        raise PolyzooError(
            f"this needs {module_name} ({error});"
            f" install it with: pip install 'polyzoo[{extra_name}]'"
        ) from None
    except ImportError as error:  # for example, its shared library exceeds a memory limit
        raise PolyzooError(f"{module_name} is installed, but cannot be loaded: {error}") from None


@contextmanager
def add_error_context(location: str) -> Iterator[None]:
    """Prefix any `InputError` from the block with `location`, such as a file name or a line."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{location}: {error}") from None


@contextmanager
def add_file_context(file_name: str) -> Iterator[None]:
    """Prefix any `InputError` and any warning from the block with `file_name`.

    A generator that yields inside the block must be wrapped in `files.iter_in_isolated_context`.
    """
    token = _CURRENT_FILE.set(file_name)
    try:
        with add_error_context(file_name):
            yield
    finally:
        _CURRENT_FILE.reset(token)
