"""Parses permutations that are written as 0-based images or as cycles of 1-based sites."""

import operator
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, Sized
from itertools import chain

from polyzoo.errors import InputError, add_error_context, format_value, warn
from polyzoo.groups import Permutation
from polyzoo.groups.limits import validate_group_size

# Spreadsheets and other programs write these around a line and between its integers.
_PADDING = ' \t\N{NO-BREAK SPACE},;"[]'
_PUNCTUATION_TO_SPACES = str.maketrans(',;"', "   ")
_CYCLE = re.compile(r"\(([^()]*)\)")
# Textbook notation omits the commas, as in (123) for (1,2,3), if there are at most nine sites.
_TEXTBOOK_CYCLES = re.compile(r"(?:\s*\([1-9]{0,9}\))*\s*")
MAX_TEXTBOOK_SITES = 9
_TWO_DIGITS = re.compile("[0-9]{2}")
SITE_DIGIT_LIMIT = 18

# A generator, preceded by its location in the input, such as "line 3".
type LocatedGenerator = tuple[str, str | Iterable[int]]
# A (site, image) pair for each site that a permutation does not fix.
type SparsePermutation = frozenset[tuple[int, int]]


def parse_permutations(generators: Iterable[LocatedGenerator]) -> tuple[int, Iterator[Permutation]]:
    """Return the number of sites, and an iterator over the distinct `generators` as images."""
    # Expanding a generator takes O(sites), so duplicates are removed in the sparse form.
    distinct_generators: dict[SparsePermutation, None] = {}
    image_count = max_cycle_site = 0  # the site count implied by images, and by cycles
    for location, generator in _normalize_textbook_cycles(generators):
        with add_error_context(location):
            if isinstance(generator, str) and "(" in generator:
                images = _parse_cycles(generator)
                max_cycle_site = max(max_cycle_site, max(images, default=-1) + 1)
            else:
                images = dict(enumerate(_parse_images(generator)))
                if image_count and len(images) != image_count:
                    raise InputError(
                        f"expected {image_count} images as in the preceding generators,"
                        f" got {len(images)}"
                    )
                image_count = len(images)
            if 0 < image_count < max_cycle_site:
                raise InputError(
                    f"a cycle names site {max_cycle_site}, but there are {image_count} images"
                )
            moves = frozenset((site, image) for site, image in images.items() if site != image)
            distinct_generators[moves] = None
            validate_group_size(image_count or max_cycle_site, len(distinct_generators))
    site_count = image_count or max_cycle_site
    if not site_count:
        raise InputError("no generator names a site; for no symmetry on 5 sites, give (5)")
    return site_count, (_expand_permutation(moves, site_count) for moves in distinct_generators)


def _normalize_textbook_cycles(
    generators: Iterable[LocatedGenerator],
) -> Iterator[LocatedGenerator]:
    """Yield `generators`, with (123) rewritten as (1,2,3) where that is unambiguous.

    (123) can also denote the fixed site 123, which declares that there are 123 sites.

    Raises:
        InputError: Both interpretations are possible.
    """
    remaining = iter(generators)
    textbook_prefix: list[tuple[str, str]] = []
    for location, generator in remaining:
        if not isinstance(generator, str) or not _matches_textbook_notation(generator):
            remaining = chain([(location, generator)], remaining)
            break
        textbook_prefix.append((location, generator))
    else:
        cycles = {cycle for _, text in textbook_prefix for cycle in _CYCLE.findall(text) if cycle}
        if len(cycles) > 1 and any(len(cycle) > 1 for cycle in cycles):
            warn("each digit was read as a site, so that (123) is (1,2,3)")
            for location, text in textbook_prefix:
                yield location, re.sub(r"(?<=[1-9])(?=[1-9])", ",", text)
            return
    yield from _reject_ambiguous_cycle(chain(textbook_prefix, remaining))


def _reject_ambiguous_cycle(generators: Iterable[LocatedGenerator]) -> Iterator[LocatedGenerator]:
    """Yield `generators`, and then raise `InputError` if a (123) among them could be (1,2,3)."""
    ambiguous: tuple[str, str] | None = None
    has_two_digit_site = False  # which rules out the textbook notation
    for location, generator in generators:
        if not isinstance(generator, str):
            if isinstance(generator, Sized) and len(generator) > MAX_TEXTBOOK_SITES:
                has_two_digit_site = True
        elif _TWO_DIGITS.search(generator):
            if _matches_textbook_notation(generator):
                ambiguous = ambiguous or (location, generator)
            else:
                has_two_digit_site = True
        yield location, generator
    if ambiguous and not has_two_digit_site:
        location, text = ambiguous
        digits = max(_CYCLE.findall(text), key=len)
        raise InputError(
            f"{location}: ({digits}) could be a cycle or the number of sites; write"
            f" ({','.join(digits)}) for the cycle, or ({digits},) for {digits} sites"
        )


def _matches_textbook_notation(text: str) -> bool:
    if "(" not in text or not _TEXTBOOK_CYCLES.fullmatch(text):
        return False
    return all(len(set(cycle)) == len(cycle) for cycle in _CYCLE.findall(text))


def _expand_permutation(moves: SparsePermutation, site_count: int) -> Permutation:
    images = list(range(site_count))
    for site, image in moves:
        images[site] = image
    return tuple(images)


def _parse_images(generator: str | Iterable[int]) -> Permutation:
    if isinstance(generator, Mapping | Set):  # the keys would be misread as the identity
        raise InputError(
            f"expected the images as a list in site order, got {format_value(generator)}"
        )
    try:
        values = _parse_site_numbers(generator) if isinstance(generator, str) else generator
        images = tuple(map(operator.index, values))
    except TypeError:
        raise InputError(f"expected a list of integers, got {format_value(generator)}") from None
    if not images:
        raise InputError(f"a generator must have at least one image, got {format_value(generator)}")
    if set(images) == set(range(1, len(images) + 1)):
        raise InputError(
            f"images count from 0, got {format_value(images)}; subtract 1 from each,"
            " or write cycles: (1,2,3)(4,5)"
        )
    if missing := set(range(len(images))).difference(images):
        raise InputError(
            f"not a permutation of 0 to {len(images) - 1}, since {min(missing)} is missing"
        )
    return images


def _parse_cycles(text: str) -> dict[int, int]:
    """Return the 0-based image of each site that occurs in the disjoint 1-based cycles `text`."""
    if unparsed := _CYCLE.sub("", text).strip():
        raise InputError(
            f"expected one permutation in cycles, such as (1,2,3)(4,5),"
            f" got {format_value(unparsed)}"
        )
    moves: dict[int, int] = {}
    for cycle in map(_parse_site_numbers, _CYCLE.findall(text)):
        for site, image in zip(cycle, [*cycle[1:], *cycle[:1]], strict=True):
            if site == 0:
                raise InputError("cycles count from 1; write 0-based images without parentheses")
            if site - 1 in moves:
                raise InputError(f"site {site} is named twice; the cycles must be disjoint")
            moves[site - 1] = image - 1
    return moves


def _parse_site_numbers(text: str) -> Sequence[int]:
    tokens = text.strip(_PADDING).translate(_PUNCTUATION_TO_SPACES).split()
    for token in tokens:
        if not token.isdecimal() or len(token) > SITE_DIGIT_LIMIT:
            raise InputError(f"{format_value(token)} is not a site number")
    return list(map(int, tokens))
