"""Hints for common usage errors, such as an option of one family in a command of another."""

import re
from collections.abc import Iterable

from polyzoo import InputError
from polyzoo.cli.messages import quote_text

_POLYFORMS = "the commands for shapes need no prefix, as in polyzoo count square 12"
_COLORINGS = "crystals and molecules are colorings; see polyzoo colorings --help"
_PACKINGS = "see polyzoo packings --help"
_MERGE = "polyzoo merge sums the parts of any count"

# Keyed by a pattern for the full command path.
_COMMAND_HINTS = {
    r".* help": "use --help, as in polyzoo --help or polyzoo count --help",
    r"polyzoo (polyforms?|polyominoes|shapes?)": _POLYFORMS,
    r"polyzoo (crystal|molecule|structure)s?": _COLORINGS,
    r"polyzoo (pack|solve|puzzles?|tilings?)": _PACKINGS,
    r"polyzoo \w+ merge": _MERGE,
    r"polyzoo colorings info": "polyzoo colorings sites shows the symmetry and the count",
}

# Keyed by a pattern for the command path and the unknown option.
_OPTION_HINTS = {
    r"polyzoo colorings \w+ (--kind|-k)": "--symmetry full makes mirror images equivalent",
    r"polyzoo (packings )?(count|list|sample) --symmetry": "--kind selects the equivalence",
    r"polyzoo (colorings )?list --limit": "Pipe it into head, or use sample --number K",
    r"polyzoo (\w+ )?list --checkpoint": "A listing cannot resume; split it with --part I/M",
    r"polyzoo colorings count --by": "--inventory prints a count for each content",
    r"polyzoo packings \w+ (--where|-w)": "To choose the pieces, pipe in polyzoo list --where",
    r"polyzoo (packings|colorings) draw --(cut|kerf)": "polyzoo draw --cut writes a cutting file",
}

# Keyed by a pattern for an argument that was passed as LATTICE.
_FAMILY_BY_PATTERN = {
    r"\d+(x\d+)+|(hexagon|triangle|parallelogram):[\dx]+|.*\.xmpuzzle": "packings",
    r"d\d+|[\w-]+:\w+|.*\.(cif|vasp|xyz|extxyz)(\.gz)?|poscar|contcar": "colorings",
}


def build_unknown_command_error(path: str, name: str, commands: list[str]) -> InputError:
    from difflib import get_close_matches

    matches = get_close_matches(name.lower()[:100], commands, n=1)
    suggestion = f" (did you mean {matches[0]!r}?)" if matches else ""
    hint = (
        _find_by_pattern(_COMMAND_HINTS, f"{path} {name}") or f"choose from {', '.join(commands)}"
    )
    return InputError(f"unknown command {quote_text(name)}{suggestion}; {hint}")


def get_option_hint(path: str, name: str) -> str:
    return _find_by_pattern(_OPTION_HINTS, f"{path} {name}")


def find_similar_options(name: str, options: Iterable[str]) -> list[str]:
    """Match without the leading dashes, which make Click suggest --help for --where."""
    from difflib import get_close_matches

    by_name = {option.lstrip("-"): option for option in options}
    return [by_name[word] for word in get_close_matches(name.lstrip("-"), by_name)]


def reject_other_family(command_name: str, argument: str) -> None:
    """Raise `InputError` if `argument` has the form of a region or a group."""
    if family := _find_by_pattern(_FAMILY_BY_PATTERN, argument):
        corrected = f"polyzoo {family} {command_name} {argument}"
        raise InputError(f"{quote_text(argument)} is not a lattice; try: {corrected}")


def _find_by_pattern(by_pattern: dict[str, str], text: str) -> str:
    """Return the value of the first pattern that matches `text`, or an empty string."""
    matches = (
        value for pattern, value in by_pattern.items() if re.fullmatch(pattern, text.lower())
    )
    return next(matches, "")
