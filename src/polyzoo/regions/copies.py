"""Bounds on the number of copies of a piece."""

from typing import NamedTuple

from polyzoo.errors import validate_int
from polyzoo.parsing import make_empty_range_error, parse_range

type CopiesLike = int | str | range | tuple[int, int | None]


class Copies(NamedTuple):
    """The inclusive range from `minimum` to `maximum`, which is None if unbounded."""

    minimum: int
    maximum: int | None

    @staticmethod
    def parse(value: object) -> Copies:
        """Parse an integer, a `range`, a pair, or a string: `2`, `0..3`, `1..`, `..3` or `any`."""
        if isinstance(value, str):
            minimum, maximum = parse_range(value, "copies", example="0..3")
        elif isinstance(value, range) and value.step == 1:
            minimum, maximum = value.start, value.stop - 1
        elif isinstance(value, tuple) and len(value) == 2:
            minimum, maximum = value
        else:
            minimum = maximum = validate_int(value, "copies", minimum=0)
        minimum = validate_int(minimum, "the minimum of copies", minimum=0)
        if (
            maximum is not None
            and validate_int(maximum, "the maximum of copies", minimum=0) < minimum
        ):
            raise make_empty_range_error("copies", value)
        return Copies(minimum, None if maximum is None else int(maximum))

    def is_allowed(self, count: int) -> bool:
        return self.minimum <= count and (self.maximum is None or count <= self.maximum)

    def add_bounds(self, other: Copies) -> Copies:
        """Return the bounds of a piece that is listed twice, with `self` and with `other`."""
        maximum = (
            None if self.maximum is None or other.maximum is None else self.maximum + other.maximum
        )
        return Copies(self.minimum + other.minimum, maximum)
