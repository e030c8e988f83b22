"""Runs the solver of a judge problem on a file."""

from collections.abc import Iterator
from importlib import import_module

from polyzoo.errors import make_unknown_name_error
from polyzoo.files import FilePath, iter_numbered_lines, open_binary

PROBLEMS = ("islands", "animals", "diceoids")


def solve_judge_problem(problem: str, path: FilePath = "-") -> Iterator[str]:
    """Solve a problem of an online judge.

    See docs/guide/judges.md for the input and output formats.
    Args:
        problem: `"islands"`, `"animals"` or `"diceoids"`.
        path: The file with the judge's input, or `"-"` for standard input.

    Returns:
        The lines of the output, which are computed on demand.

    Raises:
        InputError: `problem` is unknown, or the input is invalid.

    Examples:
        >>> from tempfile import NamedTemporaryFile
        >>> with NamedTemporaryFile("w") as file:
        ...     print("5 3 4", file=file, flush=True)
        ...     list(pz.solve_judge_problem("animals", file.name))
        ['11']
    """
    if problem not in PROBLEMS:
        raise make_unknown_name_error("problem", problem, PROBLEMS)
    text = "\n".join(line for _, line in iter_numbered_lines(open_binary(path)))
    lines: Iterator[str] = import_module(f"polyzoo.judges.{problem}").solve_queries(text)
    return lines
