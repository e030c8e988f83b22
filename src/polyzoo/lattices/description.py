"""Parses and validates the TOML description of a lattice."""

import math
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from polyzoo.errors import (
    InputError,
    LimitError,
    add_error_context,
    format_value,
    make_unknown_name_error,
)
from polyzoo.files import validate_decoded
from polyzoo.lattices.pattern import (
    AMBIGUITY_FACTOR,
    Link,
    Pattern,
    PatternSite,
    compute_tolerance,
    iter_close_pairs,
)
from polyzoo.lattices.tiles import build_tile, iter_tile_links
from polyzoo.lattices.translations import Translations
from polyzoo.linalg import Vector, add_vectors

MAX_DIMENSION = 6
MAX_SITES = 256
MAX_CORNERS = 2048
MAX_TILE_CORNERS = 128  # two tiles are compared edge by edge
MAX_COORDINATE = 1e9
MAX_KEY_PARTS = 16

KEYS = ("name", "basis", "tiles", "sites", "reach", "bonds", "types", "aliases", "about", "oeis")

DECIMALS_HINT = "; write numbers as decimals of six digits or more, not as formulas"

# Inputs on which tomllib takes quadratic time. `re` compiles the patterns on first use.
_KEY_PART = r"""[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*"""
_LONG_KEY = rf"\.(?:{_KEY_PART}\.){{{MAX_KEY_PARTS - 1}}}"
_LONG_INTEGER = r"(?<![\w.])[0-9][0-9A-Fa-fox_]{1000}"

type Description = dict[str, Any]


def parse_description(text: str) -> Description:
    """Return the keys of a lattice file, in lower case, with their values."""
    _check_token_lengths(text)
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}{_find_syntax_hint(text)}") from None
    description: Description = {}
    for raw_key, value in document.items():
        key = raw_key.lower()
        if key not in KEYS:
            raise make_unknown_name_error("key", key, KEYS)
        if key in description:
            raise InputError(f"{key} is given twice, in different letter case")
        description[key] = value
    # An undecodable byte could make two types equal, or change the name in shape keys.
    for key in ("name", "types"):
        with add_error_context(key):
            validate_decoded(str(description.get(key)))
    return description


def _check_token_lengths(text: str) -> None:
    for line_number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith("#"):
            continue
        if line.count(".") >= MAX_KEY_PARTS and re.search(_LONG_KEY, line):
            raise LimitError(
                f"line {line_number}: a dotted key may have at most {MAX_KEY_PARTS} parts"
            )
        if len(line) > 1000 and re.search(_LONG_INTEGER, line):
            raise LimitError(
                f"line {line_number}: a number is too large; the limit is {MAX_COORDINATE:,.0f}"
            )


def _find_syntax_hint(text: str) -> str:
    """Return a hint for a syntax error, if `text` has a common mistake outside strings."""
    if re.search(r"(?m)^[^#\"'\n]*(sqrt|[0-9)] ?[/*] ?[0-9(])", text):
        return DECIMALS_HINT
    if text.lstrip().startswith("```"):
        return "; remove the lines of ``` around it"
    if match := re.search(r"(?m)^[^#\"'\n]*?([^\x00-\x7f])", text):
        return f"; retype {match[1]!r} as a plain quote, minus sign, space or letter"
    return ""


def build_pattern(description: Description) -> Pattern:
    """Return the pattern that `description` defines."""
    rows = _validate_list(description.get("basis"), "basis", MAX_DIMENSION)
    translations = Translations(
        tuple(_parse_vector(row, len(rows), "a basis vector") for row in rows)
    )
    cell_keys = {"tiles", "sites", "reach", "bonds"} & set(description)
    if cell_keys not in ({"tiles"}, {"sites", "reach"}, {"sites", "bonds"}):
        raise InputError(
            f"give either tiles, or sites and a reach, or sites and bonds, got {sorted(cell_keys)}"
        )
    if "tiles" in cell_keys:
        return _build_tiling(description, translations)
    return _build_network(description, translations)


def _build_tiling(description: Description, translations: Translations) -> Pattern:
    if len(translations.basis) != 2:
        raise InputError(
            f"tiles need a basis of two vectors, got {len(translations.basis)}; use sites instead"
        )
    entries = _parse_typed_entries(description, "tiles")
    count = sum(len(_validate_list(points, "a tile", MAX_TILE_CORNERS)) for points, _ in entries)
    if count > MAX_CORNERS:
        raise LimitError(f"tiles has more than {MAX_CORNERS} corners in all, got {count}")
    if all(_is_number(corner) for points, _ in entries for corner in points):
        raise InputError("tiles must be a list of polygons, such as [[[0, 0], [1, 0], ...]]")
    tolerance = compute_tolerance(translations, len(entries))
    tiles = []
    for index, (points, site_type) in enumerate(entries):
        with add_error_context(f"tile {index}"):
            corners = [_parse_vector(point, 2, "a corner") for point in points]
            tiles.append(build_tile(corners, site_type, tolerance))
    return Pattern(translations, tiles, iter_tile_links(translations, tiles, tolerance))


def _build_network(description: Description, translations: Translations) -> Pattern:
    dimension = len(translations.basis)
    entries = _parse_typed_entries(description, "sites")
    sites = [
        PatternSite(_parse_vector(center, dimension, "a site"), site_type)
        for center, site_type in entries
    ]
    if "bonds" in description:
        return Pattern(
            translations, sites, _parse_links(description["bonds"], len(sites), dimension)
        )
    reach = description["reach"]
    if not _is_number(reach) or reach <= 0:
        hint = "; write it without quotes" if isinstance(reach, str) else ""
        raise InputError(f"reach must be a positive number, got {format_value(reach)}{hint}")
    return Pattern(translations, sites, _iter_links_in_reach(translations, sites, reach))


def _iter_links_in_reach(
    translations: Translations, sites: list[PatternSite], reach: float
) -> Iterator[Link]:
    tolerance = compute_tolerance(translations, len(sites))
    radii = [(reach + AMBIGUITY_FACTOR * tolerance) / 2] * len(sites)
    for i, j, offset in iter_close_pairs(translations, sites, radii):
        distance = math.dist(
            sites[i].center, add_vectors(sites[j].center, translations.to_vector(offset))
        )
        if distance > reach + tolerance:
            raise InputError(
                f"sites {i} and {j} are {distance:.6g} apart, within rounding error of"
                f" reach {reach}; increase reach to join them, or decrease it"
            )
        yield i, j, offset


def _parse_typed_entries(description: Description, key: str) -> list[tuple[Any, str]]:
    entries = _validate_list(description[key], key, MAX_SITES)
    types = _validate_list(description.get("types", [""] * len(entries)), "types")
    if len(types) != len(entries):
        raise InputError(
            f"types must have one entry for each of the {len(entries)} {key}, got {len(types)}"
        )
    return list(zip(entries, map(str, types), strict=True))


def _validate_list(value: Any, parameter_name: str, max_length: float = math.inf) -> list[Any]:
    if not isinstance(value, list) or not value:
        raise InputError(f"{parameter_name} must be a nonempty list, got {format_value(value)}")
    if len(value) > max_length:
        raise LimitError(f"{parameter_name} has {len(value)} entries; the limit is {max_length}")
    return value


def _is_number(value: Any) -> bool:
    if type(value) in (int, float) and abs(value) > MAX_COORDINATE:
        raise LimitError(f"{format_value(value)} is too large; the limit is {MAX_COORDINATE:,.0f}")
    return type(value) in (int, float) and not math.isnan(value)


def _parse_vector(value: Any, dimension: int, parameter_name: str) -> Vector:
    if not isinstance(value, list) or len(value) != dimension or not all(map(_is_number, value)):
        has_strings = isinstance(value, list) and str in map(type, value)
        raise InputError(
            f"{parameter_name} must be a list like {[0.5] * dimension},"
            " with a number for each basis vector,"
            f" got {format_value(value)}{DECIMALS_HINT if has_strings else ''}"
        )
    return tuple(map(float, value))


def _parse_links(bonds: Any, site_count: int, dimension: int) -> Iterator[Link]:
    for bond in _validate_list(bonds, "bonds"):
        match bond:
            case [int(i), int(j), [*offset]] if [*map(type, offset)] == [int] * dimension:
                if not (0 <= i < site_count and 0 <= j < site_count):
                    raise InputError(f"bond {bond}: the sites are numbered 0 to {site_count - 1}")
                if i == j and not any(offset):
                    raise InputError(f"bond {bond} joins a site to itself")
                yield i, j, tuple(offset)
            case _:
                raise InputError(
                    f"bond {format_value(bond)} must be [site, site, [{dimension} integers]]"
                )
