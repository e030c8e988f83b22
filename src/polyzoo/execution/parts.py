"""A static partition of a job into parts, each of which runs in an independent process."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import override

from polyzoo.errors import InputError, LimitError, format_value

type PartLike = tuple[int, int] | list[int] | str

# Subtree sizes vary widely, so each part needs many subtrees for the load to be balanced.
SUBTREES_PER_PART = 400_000
MAX_PARTS = 100_000
MAX_PARTS_IN_MESSAGE = 5


@dataclass(frozen=True)
class Part:
    """Part `index` of `count`, from 0. Work that is too small to split belongs to the first."""

    index: int = 0
    count: int = 1

    @staticmethod
    def from_argument(value: PartLike | None) -> Part:
        """Parse the pair `(I, M)` or the string `I/M`, where I starts at 1."""
        if value is None:
            return Part()
        text = "/".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        match = re.fullmatch(r" *([0-9]{1,18}) */ *([0-9]{1,18}) *", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise InputError(
                f"part must be I/M with I from 1 to M, such as 2/8, got {format_value(value)}"
            )
        if (part_count := int(match[2])) > MAX_PARTS:
            raise LimitError(f"a job can have at most {MAX_PARTS:,} parts, got {part_count:,}")
        return Part(int(match[1]) - 1, part_count)

    @override
    def __str__(self) -> str:
        return f"{self.index + 1}/{self.count}"

    @property
    def is_unpartitioned(self) -> bool:
        return self.count == 1

    @property
    def label(self) -> tuple[int, int] | None:
        """The 1-based pair `(I, M)`, or None if the job is unpartitioned."""
        return None if self.is_unpartitioned else (self.index + 1, self.count)

    @property
    def is_first(self) -> bool:
        return self.index == 0

    def select_round_robin[Item](self, items: Iterable[Item]) -> list[Item]:
        """Return the items whose index modulo `count` is `index`."""
        return list(islice(items, self.index, None, self.count))

    def get_split_depth(self, branching_factor: float) -> int:
        """Return the tree depth at which subtrees are assigned to parts; 0 if unpartitioned."""
        if self.count == 1:
            return 0
        return math.ceil(math.log(SUBTREES_PER_PART * self.count, max(2, branching_factor)))


SINGLE_PART = Part()


def format_part_numbers(indices: list[int]) -> str:
    """Format 0-based part `indices` as a 1-based list, which is truncated if it is long."""
    text = ", ".join(str(index + 1) for index in indices[:MAX_PARTS_IN_MESSAGE])
    return f"{text}, ..." if len(indices) > MAX_PARTS_IN_MESSAGE else text
