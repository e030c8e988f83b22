"""Polish Olympiad in Informatics, "Wyspy na trójkątnej sieci": polyiamonds as boundary codes."""

from collections.abc import Iterable, Iterator
from functools import cache

from polyzoo.errors import InputError, add_error_context, format_value
from polyzoo.formats.shapes import turns
from polyzoo.formats.shapes.boundary_codes import HoleError
from polyzoo.judges.tokens import TokenReader
from polyzoo.shapes import Shape
from polyzoo.shapes.batches import group_into_batches

# From 12 triangles on, some island encloses a hole that does not touch the outside.
ENCODABLE_SIZE_LIMIT = 11

NO_CODE_MESSAGE = "one of these islands has no code: it has a hole that does not touch the outside"


def solve_queries(text: str) -> Iterator[str]:
    """Yield the islands with one more triangle for `K code`, and those of size n for `N n`."""
    tokens = TokenReader(text)
    for _ in range(tokens.read_int("the number of queries", minimum=0)):
        query_type = tokens.read_token("a query")
        if query_type.upper() == "K":
            code = tokens.read_token("a code")
            with add_error_context(tokens.location):
                codes = _encode_islands(turns.parse_code(code).grow())
        elif query_type.upper() == "N":
            size = tokens.read_int("size")
            with add_error_context(tokens.location):
                codes = _list_codes_of_size(size)
        else:
            raise InputError(
                f"{tokens.location}: a query must start with K or N, got {format_value(query_type)}"
            )
        yield str(len(codes))
        yield " ".join(codes)
    tokens.expect_end()


@cache
def _list_codes_of_size(size: int) -> list[str]:
    from polyzoo.polyforms import Polyforms  # slow to import, and K queries do not need it

    if size > ENCODABLE_SIZE_LIMIT:
        raise InputError(NO_CODE_MESSAGE)
    return _encode_islands(Polyforms("triangle", size))


def _encode_islands(islands: Iterable[Shape]) -> list[str]:
    try:
        return sorted(
            code for batch in group_into_batches(islands) for code in turns.compute_codes(batch)
        )
    except HoleError:
        raise InputError(NO_CODE_MESSAGE) from None
