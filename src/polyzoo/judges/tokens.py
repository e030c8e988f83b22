"""Reads the whitespace-separated tokens of a judge's input."""

import re
from collections import deque

from polyzoo.errors import InputError, format_value


class TokenReader:
    """A token queue that is true while non-empty. `location` is the line of the last token read."""

    def __init__(self, text: str) -> None:
        lines = enumerate(text.split("\n"), 1)
        self._remaining = deque(
            (line_number, token) for line_number, line in lines for token in line.split()
        )
        self.location = "line 1"

    def __bool__(self) -> bool:
        return bool(self._remaining)

    def read_token(self, description: str) -> str:
        if not self._remaining:
            raise InputError(f"{self.location}: expected {description}, got end of input")
        line_number, token = self._remaining.popleft()
        self.location = f"line {line_number}"
        return token

    def read_int(self, description: str, minimum: int = 1) -> int:
        token = self.read_token(description)
        if not re.fullmatch("[0-9]{1,18}", token) or int(token) < minimum:
            raise InputError(
                f"{self.location}: {description} must be an integer >= {minimum}, got "
                f"{format_value(token)}"
            )
        return int(token)

    def expect_end(self) -> None:
        if self:
            token = self.read_token("a token")
            raise InputError(f"{self.location}: expected end of input, got {format_value(token)}")
