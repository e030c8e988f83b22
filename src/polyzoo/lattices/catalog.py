"""The built-in lattices: one file each in `data`, named as in shape keys."""

import os
import re
from functools import cache

from polyzoo.errors import make_unknown_name_error
from polyzoo.lattices.description import parse_description

# Uses os.path, since importing pathlib would take a tenth of the time of a small count.
DATA_DIRECTORY = os.path.join(os.path.dirname(__file__), "data")

# The parts of words such as pentomino and hexacube.
_SIZE_PREFIXES = ("mon", "d", "tr", "tetr", "pent", "hex", "hept", "oct", "non", "dec")
_LATTICE_BY_SUFFIX = {"omino": "square", "iamond": "triangle", "hex": "hex", "cube": "cube"}
# Names from other fields. They are not aliases, since some are ambiguous.
_HINTS = {
    "benzenoids?": "benzenoids are hex with --where holes=0",
    "kagome": "kagome's sites are the cells of rhombille, and its tiles those of trihexagonal",
    "triangular": "triangular cells are triangle, and the triangular lattice of sites is hex",
    "hexagonal|honeycomb": "hexagonal cells are hex, and the honeycomb's sites are triangle",
    "[0-9]+": "the lattice comes first, and then the size",
}


@cache
def list_lattice_names() -> list[str]:
    """Return the sorted lattice names, ignoring files left by editors and file browsers."""
    matches = (re.fullmatch(r"([a-z0-9-]+)\.toml", file) for file in os.listdir(DATA_DIRECTORY))
    return sorted(match[1] for match in matches if match)


def read_catalog_file(name: str) -> str:
    with open(os.path.join(DATA_DIRECTORY, f"{name}.toml"), encoding="utf-8") as file:
        return file.read()


@cache
def load_aliases() -> dict[str, str]:
    """Map each name and alias, in lower case, to the lattice's canonical name."""
    aliases_by_name = {
        name: parse_description(read_catalog_file(name)).get("aliases", [])
        for name in list_lattice_names()
    }
    return {
        alias.lower(): name for name in aliases_by_name for alias in (name, *aliases_by_name[name])
    }


def resolve_lattice_name(raw_name: str) -> str:
    """Return the canonical name for `raw_name`, which may be an alias or plural in any case."""
    normalized = "-".join(raw_name.lower().replace("_", " ").split())
    if normalized in list_lattice_names():
        return normalized
    for form in (normalized, normalized.removesuffix("s"), normalized.removesuffix("es")):
        if form in load_aliases():
            return load_aliases()[form]
    if hint := _find_hint(raw_name, normalized):
        raise make_unknown_name_error("lattice", raw_name, (), hint)
    raise make_unknown_name_error(
        "lattice", raw_name, load_aliases(), "`polyzoo lattices` lists them all"
    )


def _find_hint(raw_name: str, normalized: str) -> str | None:
    if os.path.isfile(f"{raw_name}.toml"):
        return f"for the file, give {raw_name}.toml"
    if match := re.fullmatch(
        f"({'|'.join(_SIZE_PREFIXES)})[aio]?({'|'.join(_LATTICE_BY_SUFFIX)})(e?s)?", normalized
    ):
        lattice, size = _LATTICE_BY_SUFFIX[match[2]], _SIZE_PREFIXES.index(match[1]) + 1
        return f"give the lattice and the size: {lattice} {size}"
    return next(
        (text for pattern, text in _HINTS.items() if re.fullmatch(pattern, normalized)), None
    )
