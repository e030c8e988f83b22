"""UVa 1602, "Lattice Animals": free polyominoes that fit in a rectangle."""

from collections.abc import Iterator
from functools import cache

from polyzoo.errors import add_error_context
from polyzoo.judges.tokens import TokenReader
from polyzoo.polyforms import Polyforms


def solve_queries(text: str) -> Iterator[str]:
    """For each query `n w h`, yield the number of free n-ominoes that fit a w by h box."""
    tokens = TokenReader(text)
    while tokens:
        size, width, height = map(tokens.read_int, ("size", "width", "height"))
        with add_error_context(tokens.location):
            count = _count_in_box(size, min(width, height, size), min(max(width, height), size))
        yield str(count)


@cache
def _count_in_box(size: int, short_side: int, long_side: int) -> int:
    if size > short_side * long_side:
        return 0
    return Polyforms("square", size, box=(short_side, long_side)).count()
