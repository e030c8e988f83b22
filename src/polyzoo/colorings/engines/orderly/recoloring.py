"""A fast path for enumerating all contents under a group that is close to the symmetric group.

Such a group has few classes per content, yet the orderly generator tests all its symmetries to find
them. The generator depends only on the rank of each color, rarest first. Contents with the same
multiset of counts, such as 2,0,1 and 1,2,0, therefore have the same enumeration up to a relabeling
of the colors. The symmetric group on 9 sites with 9 colors has 24,310 contents, but needs only 30
searches.
"""

import math
from collections import Counter
from collections.abc import Callable
from functools import cache

from polyzoo.groups.kernels.permutation_group import PermutationGroup

# The colors of a coloring, in sorted order.
type ContentWord = tuple[int, ...]
# Concatenated rows with one byte per color, and their multiplicities.
type RowBuffers = tuple[bytearray, bytearray]

# With fewer symmetries, searching a content is about as fast as recoloring it.
MIN_GROUP_ORDER = 5040
# Each search runs to completion and is cached, so its output must be small.
MAX_CLASSES_PER_CONTENT = 1000


def should_recolor(group: PermutationGroup, color_count: int) -> bool:
    """Return whether searches under `group` are slow, with results small enough to cache."""
    if color_count > 255 or group.order < MIN_GROUP_ORDER:
        return False
    # The content with all colors distinct has the most classes: sites! / order.
    return math.lgamma(group.sites + 1) <= math.log(MAX_CLASSES_PER_CONTENT * group.order)


def enumerate_contents(
    first_word: ContentWord,
    color_count: int,
    search: Callable[[tuple[int, ...]], RowBuffers],
    target_bytes: int,
) -> tuple[RowBuffers, ContentWord | None]:
    """Enumerate contents from `first_word` until the rows fill `target_bytes`.

    Returns the rows and the next content word, if any. `search` enumerates one content, given as
    the number of sites of each color.
    """
    cached_search = cache(search)
    rows, multiplicities = bytearray(), bytearray()
    word: ContentWord | None = first_word
    while word is not None and len(rows) < target_bytes:
        count_by_color = Counter(word)
        rarest_first = sorted(count_by_color, key=lambda color: (count_by_color[color], color))
        ranked_rows, content_multiplicities = cached_search(tuple(sorted(count_by_color.values())))
        ranks = bytes(range(1, len(rarest_first) + 1))
        rows += ranked_rows.translate(bytes.maketrans(ranks, bytes(rarest_first)))
        multiplicities += content_multiplicities
        word = _get_next_word(word, color_count)
    return (rows, multiplicities), word


def _get_next_word(word: ContentWord, color_count: int) -> ContentWord | None:
    """Return the lexicographic successor, as from 1 1 3 3 to 1 2 2 2 with three colors."""
    for index in reversed(range(len(word))):
        if word[index] < color_count:
            return word[:index] + (word[index] + 1,) * (len(word) - index)
    return None
