"""Fill colors. Each is a #rrggbb string built here, so user input never reaches an attribute."""

import colorsys
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

from polyzoo.drawing.svg import BACKGROUND, FOREGROUND
from polyzoo.errors import InputError, format_value, make_unknown_name_error, warn

FILL_BY_NAME = {
    "blue": "#5b9bd8",
    "yellow": "#f6d35b",
    "red": "#e2574c",
    "green": "#62b87a",
    "purple": "#a583cf",
    "orange": "#f39c4a",
    "cyan": "#86dbe0",
    "pink": "#f5afcb",
    "brown": "#96694a",
    "gray": "#b3b7bd",
    "grey": "#b3b7bd",
    "magenta": "#d650b5",
    "black": "#3a3d44",
    "white": BACKGROUND,
}
PALETTE = tuple(FILL_BY_NAME.values())[:10]


def try_parse_fill(color: object) -> str | None:
    """Return the fill that a string such as `red` or `#c03` denotes, or None."""
    word = str(color).strip().lower()
    if re.fullmatch("#[0-9a-f]{3}", word):
        return "#" + "".join(2 * digit for digit in word[1:])
    return word if re.fullmatch("#[0-9a-f]{6}", word) else FILL_BY_NAME.get(word)


def parse_fill(color: object) -> str:
    fill = try_parse_fill(color)
    if fill is None:
        raise make_unknown_name_error(
            "color", color, FILL_BY_NAME, f"give #rrggbb or one of {', '.join(FILL_BY_NAME)}"
        )
    return fill


def parse_fill_list(value: object) -> list[str]:
    """Parse a sequence of fills: a string such as `red,#07c`, or a list."""
    if isinstance(value, Mapping):
        raise InputError(
            "only colorings take fills by name; color must be a list such as ['red', '#07c'],"
            f" got {format_value(value)}"
        )
    return list(map(parse_fill, _split_items(value)))


def parse_fill_mapping(value: object, colors: Sequence[object]) -> dict[str, str]:
    """Parse the fills of some of `colors`: a string such as `sea=blue,sand=#fc6`, or a mapping.

    Fills without names are assigned to `colors` in order.
    """
    if value is None:
        return {}
    if isinstance(value, Mapping):
        pairs = [(str(name), fill) for name, fill in value.items()]
    else:
        items = _split_items(value)
        if not any("=" in item for item in items):
            return _assign_in_order(parse_fill_list(items), colors)
        pairs = list(map(_parse_named_fill, items))
    requested_fills: dict[str, str] = {}
    present = list(map(str, colors))
    for name, fill in pairs:
        if requested_fills.setdefault(name, parse_fill(fill)) != parse_fill(fill):
            raise InputError(f"the color {format_value(name)} is given two fills")
        if name not in present:
            present_names = format_value(", ".join(present))
            warn(f"no site has the color {format_value(name)}; the colors are {present_names}")
    return requested_fills


def assign_fills(colors: Sequence[object], requested_fills: Mapping[str, str]) -> list[str]:
    """Return each color's fill: that in `requested_fills`, or else a distinct one.

    A color such as `red` gets the fill that it denotes. Small integers get the same fills on every
    sheet, whichever other colors are present.
    """
    unassigned = [color for color in colors if str(color) not in requested_fills]
    denoted_fills = set(map(try_parse_fill, unassigned))
    fill_by_number = {
        number: fill for number, fill in enumerate(PALETTE, 1) if fill not in denoted_fills
    }
    preferred_fills = [
        fill_by_number.get(color) if isinstance(color, int) else try_parse_fill(color)
        for color in unassigned
    ]
    used_fills: set[str | None] = set(requested_fills.values())
    reserved = used_fills.union(preferred_fills)
    unused_fills = (fill for fill in _generate_fills() if fill not in reserved)
    fills = []
    for preferred in preferred_fills:
        fills.append(preferred if preferred and preferred not in used_fills else next(unused_fills))
        used_fills.add(preferred)
    assigned_fills = iter(fills)
    return [requested_fills.get(str(color)) or next(assigned_fills) for color in colors]


def tint_fill(fill: str, amount: float) -> str:
    """Return `fill` blended toward white, or toward black if `amount` is negative."""
    target = 1 if amount > 0 else 0
    return _format_channels(
        [value + (target - value) * abs(amount) for value in _parse_channels(fill)]
    )


def select_text_color(fill: str) -> str:
    """Return a text color that is legible on `fill`."""
    return FOREGROUND if colorsys.rgb_to_yiq(*_parse_channels(fill))[0] > 0.48 else BACKGROUND


def _split_items(value: object) -> list[str]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        return str(value).split(",")
    items = list(map(str, value))
    if not items:
        raise InputError("color must have at least one item, got none")
    return items


def _assign_in_order(fills: list[str], colors: Sequence[object]) -> dict[str, str]:
    """Map `colors` to `fills`. The integer n >= 1 gets fill n, whichever others are present."""
    numbers = [color for color in colors if isinstance(color, int) and color >= 1]
    if len(numbers) == len(colors) and min(numbers, default=1) <= len(fills):
        return {str(number): fills[number - 1] for number in numbers if number <= len(fills)}
    return dict(zip(map(str, colors), fills, strict=False))


def _parse_named_fill(pair: str) -> tuple[str, object]:
    name, equals, fill = pair.rpartition("=")
    if not equals:
        raise InputError(
            "give a name to every fill, as in sea=blue,1=#36c, or to none;"
            f" {format_value(pair)} lacks one"
        )
    return name.strip(), fill


def _generate_fills() -> Iterator[str]:
    yield from PALETTE
    for step in count():  # irrational strides never repeat
        hue, lightness = step * (math.sqrt(5) - 1) / 2 % 1, step * math.sqrt(2) % 1
        yield _format_channels(colorsys.hls_to_rgb(hue, 0.35 + 0.5 * lightness, 0.55))


def _parse_channels(fill: str) -> list[float]:
    return [value / 255 for value in bytes.fromhex(fill[1:])]


def _format_channels(channels: Sequence[float]) -> str:
    return "#" + bytes(round(255 * value) for value in channels).hex()
