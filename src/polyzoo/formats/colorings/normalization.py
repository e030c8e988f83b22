"""Merges case variants of colors, and detects missing values and typing errors."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from unicodedata import normalize

from polyzoo.errors import InputError, format_value, warn
from polyzoo.formats.colorings.coded_rows import CodedRows
from polyzoo.groups import Color, get_color_sort_key

# In shorter words letter case often has a meaning: a and A on a tile, or Co and CO.
MIN_CASELESS_LENGTH = 3

_MISSING_VALUE = re.compile(r"(?i:#?n/a|nan|<na>)|NULL|#[A-Z][A-Z/0]+[!?]")
_DECLARE_HINT = "name all colors with --colors or --content (in Python, pass a Colorings)"


def normalize_colors(
    rows: CodedRows, declared: Set[Color], is_listing: Callable[[], bool]
) -> CodedRows:
    """Return `rows` with one form of each color, or raise `InputError` for an ambiguous cell.

    The colors in `declared` are always retained. So are all colors if `is_listing()`, which tests
    whether polyzoo could have written the file.
    """
    colors = rows.collect_colors()
    words = sorted(color for color in colors - declared if isinstance(color, str))
    if not words:
        return rows
    variants = _group_variants(colors | declared, words)
    ambiguities = _describe_ambiguities(rows, words, variants)
    ambiguity = next(ambiguities, None)
    if ambiguity is None and not variants:
        return rows
    if is_listing():
        ambiguity = ambiguity or _describe_variants(rows, variants[0])
        warn(
            f"{ambiguity}; it is read as written, since all rows are representatives,"
            " as in a listing"
        )
        return rows
    if ambiguity is not None:
        raise InputError(f"{ambiguity}; correct the cell, or {_DECLARE_HINT}")
    return _merge_variants(rows, variants, declared)


def fold_case(word: str) -> str:
    """Return `word` without letter case, compatibility forms or a final period."""
    return normalize("NFKC", word).casefold().rstrip(".") or word


def _group_variants(colors: Set[Color], undeclared: list[str]) -> list[list[str]]:
    """Return each set of two or more variants of a word in `undeclared`."""
    groups: dict[str, list[str]] = defaultdict(list)
    for color in sorted(colors, key=get_color_sort_key):
        if isinstance(color, str):
            groups[fold_case(color)].append(color)
    keys = dict.fromkeys(map(fold_case, undeclared))
    return [groups[key] for key in keys if len(groups[key]) > 1]


def _describe_ambiguities(
    rows: CodedRows, words: list[str], variants: list[list[str]]
) -> Iterator[str]:
    for word in filter(_MISSING_VALUE.fullmatch, words):
        yield f"line {rows.get_line_number(word)}: {format_value(word)} could be a missing value"
    for forms in variants:
        if len(fold_case(forms[0])) < MIN_CASELESS_LENGTH:
            yield _describe_variants(rows, forms)
    if not any(isinstance(color, int) for color in rows.collect_colors()):
        return
    counts = rows.count_colors()
    if 2 * sum(counts[word] for word in words) > counts.total():
        return
    for word in words:
        is_rare = counts[word] <= rows.site_count and rows.count_rows_with(word) == 1
        if is_rare or word == "NA" or re.fullmatch(r"[0-9]+[.,][0-9]*", word):
            yield (
                f"line {rows.get_line_number(word)}: {format_value(word)} among integers could be a"
                " color or a typing error"
            )


def _describe_variants(rows: CodedRows, forms: list[str]) -> str:
    line_number = max(rows.get_line_number(word) for word in forms if word in rows.colors)
    first, second = map(format_value, forms[:2])
    return f"line {line_number}: {first} and {second} could be one color or two"


def _merge_variants(rows: CodedRows, variants: list[list[str]], declared: Set[Color]) -> CodedRows:
    """Replace each variant with the declared one, or else with the most frequent one."""
    counts = rows.count_colors()
    replacements: dict[Color, Color] = {}
    for forms in variants:
        # A tie goes to the shortest variant, and then to lower case.
        target = max(forms, key=lambda word: (word in declared, counts[word], -len(word), word))
        if len(declared & set(forms)) <= 1:
            replacements |= {word: target for word in forms if word != target}
    if replacements:
        word, replacement = next(iter(replacements.items()))
        warn(
            f"line {rows.get_line_number(word)}: {format_value(word)} was read as"
            f" {format_value(replacement)}; if they differ, {_DECLARE_HINT}"
        )
    return rows.replace_colors(replacements)
