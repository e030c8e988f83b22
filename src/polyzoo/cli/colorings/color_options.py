"""The options that select colorings and their equivalence."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

import polyzoo as pz
from polyzoo import InputError
from polyzoo.cli.messages import quote_text
from polyzoo.cli.options import Command

type ColorOptions = dict[str, Any]  # keyword arguments of `Colorings`
type Color = int | str

REST = "rest"
SAME = "same"
_COUNT_PATTERN = rf"(?:[0-9]+|{REST})"


def add_color_options(function: Command) -> Command:
    """Add the options of `Colorings`, and pass those that are set as `color_options`."""

    @click.option(
        "--colors",
        multiple=True,
        metavar="[SITES=]K",
        help="Use at most K colors, or named ones: forest,sea,sand.",
    )
    @click.option(
        "--content",
        multiple=True,
        metavar="[SITES=]A,B,...",
        help="Use color 1 A times, color 2 B times, ...; or by name: Cl:2,H:rest.",
    )
    @click.option(
        "--interchangeable",
        is_flag=True,
        help="Treat colorings that differ by a permutation of the colors as equivalent.",
    )
    @click.option(
        "--avoid",
        multiple=True,
        metavar="A,B|same",
        help="Forbid these two colors on adjacent sites; same forbids equal colors. May be "
        "repeated.",
    )
    @click.option(
        "--reach",
        type=float,
        metavar="D",
        help="For --avoid: sites are adjacent if they are at most D apart.  [default: faces "
        "that share an edge; for other sites, nearest neighbors]",
    )
    @click.option(
        "--where",
        "-w",
        multiple=True,
        metavar="order=N",
        help="Filter by the order of the stabilizer, the symmetries that fix a coloring: "
        "order=1, or order=2.. for the symmetric ones.",
    )
    @wraps(function)
    def call_with_color_options(
        *args: Any,
        colors: tuple[str, ...],
        content: tuple[str, ...],
        interchangeable: bool,
        avoid: tuple[str, ...],
        reach: float | None,
        where: tuple[str, ...],
        **kwargs: Any,
    ) -> None:
        keywords = {
            "colors": _parse_by_site_set("--colors", colors, _parse_colors),
            "content": _parse_by_site_set("--content", content, _parse_content),
            "interchangeable": interchangeable or None,
            "avoid": list(map(_parse_avoid, avoid)) or None,
            "reach": reach,
            "where": list(map(_parse_condition, where)) or None,
        }
        color_options = {name: value for name, value in keywords.items() if value is not None}
        function(*args, color_options=color_options, **kwargs)

    return call_with_color_options


def _parse_by_site_set(
    option: str, arguments: tuple[str, ...], parse: Callable[[str, str], Any]
) -> Any:
    """Return the value for all sites, a dictionary of values by site set, or `None`.

    `parse` receives the string after `SITES=`, and the whole argument.
    """
    by_sites: dict[str, Any] = {}
    for text in arguments:
        match = re.fullmatch(r"\s*([^=,:\s][^=,:]*?)\s*=(.*)", text, re.DOTALL)
        sites, value = match.groups() if match else ("", text)
        if sites and sites in by_sites:
            raise InputError(f"{option} is given twice for the sites {quote_text(sites)}")
        parsed = parse(value, text)
        if by_sites.setdefault(sites, parsed) != parsed:
            raise InputError(
                f"{option} is given twice, as {quote_text(arguments[0])} and {quote_text(text)};"
                f" pass it once, or prefix each with its sites, as in {option} 1..4=..."
            )
    if "" not in by_sites:
        return by_sites or None
    if len(by_sites) > 1:
        raise InputError(
            f"each repeated {option} requires SITES=, as in {option} 1..4=..., got "
            f"{quote_text(arguments)}"
        )
    return by_sites[""]


def _parse_colors(text: str, argument: str) -> int | list[Color]:
    try:
        return int(text)
    except ValueError:
        names = _parse_names(text)
    has_sites = text != argument
    if len(names) == 1 and not has_sites:  # a single color name is probably a typo
        raise InputError(
            f"--colors must be an integer, or names such as forest,sea, got {quote_text(text)}"
        )
    return names


def _parse_content(text: str, argument: str) -> list[int | str] | dict[Color, int | str]:
    count_list = rf"\s*{_COUNT_PATTERN}((\s*[,;]\s*|\s+){_COUNT_PATTERN})*\s*"
    if re.fullmatch(count_list, text, re.IGNORECASE):
        return list(map(_parse_count, re.findall(_COUNT_PATTERN, text, re.IGNORECASE)))
    counts: dict[Color, int | str] = {}
    for item in re.split("[,;]", text):
        match = re.fullmatch(rf"([^:]+):\s*({_COUNT_PATTERN})\s*", item, re.IGNORECASE)
        if match is None:
            hint = "; write COLOR:COUNT, with a colon" if "=" in text else ""
            raise InputError(
                "--content must be integers such as 2,2,2, or names with counts such as "
                f"Cl:2,H:rest, got {quote_text(argument)}{hint}"
            )
        (name,) = _parse_names(match[1])
        if name in counts:
            raise InputError(f"--content names the color {quote_text(name)} twice")
        counts[name] = _parse_count(match[2])
    return counts


def _parse_count(text: str) -> int | str:
    return int(text) if text.isdigit() else REST


def _parse_names(text: str) -> list[Color]:
    return [pz.parse_color(name) for name in re.split("[,;]", text)]


def _parse_avoid(text: str) -> str | list[Color]:
    if text.strip().lower() == SAME:
        return SAME
    pair = _parse_names(text)
    if len(pair) != 2:
        raise InputError(
            f"--avoid must be two colors such as Al,Al, or same, got {quote_text(text)}"
        )
    return pair


def _parse_condition(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or re.search("[<>!]", text):
        raise InputError(
            "--where must be order=N, order=2.. (at least) or order=..2 (at most), got "
            f"{quote_text(text)}"
        )
    return name, value
