"""The definition of a benchmark job."""

import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Job:
    """A command to time on one core, and its expected answer."""

    name: str
    title: str
    command: list[str]
    answer: int
    target: float  # in yardsticks
    # Whether the answer is the number of output lines. Otherwise it is the last number printed.
    counts_lines: bool = False
    # Whether the job prints the CPU seconds of its measured section before its answer.
    reports_time: bool = False
    # An untimed command that creates the job's input.
    setup_command: list[str] | None = None


def build_command(arguments: str) -> list[str]:
    """Return the command line `polyzoo ARGUMENTS`, with the executable next to this Python."""
    return [str(Path(sys.executable).with_name("polyzoo")), *arguments.split()]
