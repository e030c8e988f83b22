"""Formats values for the messages of the command line."""

from polyzoo import PolyzooError

MAX_QUOTED_LENGTH = 60


def quote_text(argument: object) -> str:
    """Return an argument in quotes, on one line, and truncated if it is long."""
    quoted = repr(argument)
    if len(quoted) <= MAX_QUOTED_LENGTH:
        return quoted
    return f"{quoted[: MAX_QUOTED_LENGTH - 4]}...{quoted[-1]}"


def escape_text(text: str) -> str:
    """Escape control characters, as the message of every `PolyzooError` does."""
    return str(PolyzooError(text))


def pluralize(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
