"""UVa 10877, "Diceoids": the number of distinct dice up to rotation."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from polyzoo.errors import InputError, format_value
from polyzoo.sites.group import Group

FACE_VALUES = {str(value): value for value in range(1, 7)}


def solve_queries(text: str) -> Iterator[str]:
    """Yield the answer to each case. Faces A to F are in the site order of `cube:faces`."""
    group = Group.load("cube:faces")
    tokens = re.finditer(r"\S+", text)
    for case_number, token in enumerate(tokens, 1):
        if not re.fullmatch("[0-9]{1,18}", token[0]):
            raise _make_token_error(token, "a number of dice")
        die_count = int(token[0])
        if not die_count:
            return
        faces = np.fromiter(map(_parse_face, islice(tokens, die_count * group.sites)), np.uint8)
        complete_count, extra_face_count = divmod(len(faces), group.sites)
        if complete_count < die_count:
            raise InputError(
                f"case {case_number}: the input ends after {extra_face_count} faces of die "
                f"{complete_count + 1} of {die_count}"
            )
        yield str(len(group.classify(faces.reshape(die_count, group.sites), jobs=1)))


def _parse_face(token: re.Match[str]) -> int:
    if token[0] not in FACE_VALUES:
        raise _make_token_error(token, "a face from 1 to 6")
    return FACE_VALUES[token[0]]


def _make_token_error(token: re.Match[str], expected: str) -> InputError:
    line_number = token.string.count("\n", 0, token.start()) + 1
    return InputError(f"line {line_number}: expected {expected}, got {format_value(token[0])}")
