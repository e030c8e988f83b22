"""The syntax of integer ranges, shared by every option and argument that takes one.

    5               one value
    3..6 or 3-6     both bounds, inclusive
    3.. or ..6      one bound
    any             no bound

Letter case and whitespace around the bounds are ignored.
"""

import re
from collections.abc import Callable

from polyzoo.errors import InputError, format_value

type Bounds = tuple[int | None, int | None]  # inclusive; None where the text omits a bound
type BoundParser = Callable[[str], int | None]  # returns None for an invalid bound

INT64_DIGITS = 18  # any decimal integer of this length fits in 64 bits


def parse_bound(text: str) -> int | None:
    """Return the non-negative decimal integer in `text`, or None if it is anything else."""
    return int(text) if text.isascii() and text.isdecimal() and len(text) <= INT64_DIGITS else None


def is_range(text: str) -> bool:
    """Return whether `text` has the syntax of a range, which may be empty."""
    return _match_bounds(text, parse_bound) is not None


def parse_range(
    text: str,
    parameter_name: str,
    default_start: int = 0,
    *,
    bound_parser: BoundParser = parse_bound,
    example: str = "3..6",
) -> tuple[int, int | None]:
    """Return the inclusive bounds in `text`. The upper bound is None if it is omitted.

    Raises:
        InputError: `text` is not a range, or its lower bound exceeds its upper bound.
    """
    bounds = _match_bounds(text, bound_parser)
    if bounds is None:
        raise _make_error(parameter_name, f"an integer or a range such as {example}", text)
    start, end = default_start if bounds[0] is None else bounds[0], bounds[1]
    if end is not None and start > end:
        raise make_empty_range_error(parameter_name, text)
    return start, end


def parse_finite_range(
    text: str,
    parameter_name: str,
    *,
    bound_parser: BoundParser = parse_bound,
    example: str = "3..6",
) -> range:
    """Return the integers in `text`, which must have an upper bound. They start at 1 by default."""
    start, end = parse_range(text, parameter_name, 1, bound_parser=bound_parser, example=example)
    if end is None:
        raise _make_error(parameter_name, f"a range with an upper bound, such as {example}", text)
    return range(start, end + 1)


def make_empty_range_error(parameter_name: str, value: object) -> InputError:
    """Return the error for a range that contains no integer, whatever the type of `value`."""
    return _make_error(parameter_name, "a non-empty range", value)


def _make_error(parameter_name: str, expected: str, value: object) -> InputError:
    return InputError(f"{parameter_name} must be {expected}, got {format_value(value)}")


def _match_bounds(text: str, bound_parser: BoundParser) -> Bounds | None:
    text = text.strip().lower()
    if (value := bound_parser(text)) is not None:
        return value, value
    if text == "any":
        return None, None
    parts = [part.strip() for part in re.split(r"\.\.|-", text, maxsplit=1)]
    # A hyphen needs both bounds, since -3 reads as a negative number.
    if len(parts) != 2 or not (any(parts) if ".." in text else all(parts)):
        return None
    start, end = (bound_parser(part) if part else None for part in parts)
    if (parts[0] and start is None) or (parts[1] and end is None):
        return None
    return start, end
