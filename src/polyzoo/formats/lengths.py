"""Parses lengths and page sizes, such as `20mm` and `a4`."""

import re
from dataclasses import dataclass

from polyzoo.errors import InputError, LimitError, format_value, make_unknown_name_error

INCH = 25.4
UNITS = {"mm": 1.0, "cm": 10.0, "in": INCH}  # in millimeters
PAGES = {
    "a3": (297.0, 420.0),
    "a4": (210.0, 297.0),
    "a5": (148.0, 210.0),
    "letter": (8.5 * INCH, 11 * INCH),
    "legal": (8.5 * INCH, 14 * INCH),
}

MAX_LENGTH = 10_000  # millimeters
MIN_SIZE = 0.1  # millimeters; a gap may be 0

_LENGTH = re.compile(r"([+-]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})) *([a-z]*)")


@dataclass(frozen=True)
class Page:
    """A sheet of paper or of material, in millimeters."""

    width: float
    height: float

    @staticmethod
    def parse(page: object) -> Page:
        text = str(page).strip().lower().replace("\N{MULTIPLICATION SIGN}", "x")
        if text in PAGES:
            return Page(*PAGES[text])
        width, _, height = (side.strip() for side in text.partition("x"))
        first, second = _LENGTH.fullmatch(width), _LENGTH.fullmatch(height)
        if not first or not second:
            raise make_unknown_name_error(
                "page", page, PAGES, f"give {', '.join(PAGES)}, or a size like 300x200mm"
            )
        if not second[2]:
            raise InputError(
                f"the page {format_value(page)} needs a unit, as in 300x200mm or 12x8in"
            )
        if not first[2]:
            width += second[2]
        return Page(
            parse_positive_length(width, "the page's width"),
            parse_positive_length(height, "the page's height"),
        )

    def make_overflow_error(
        self, description: str, width: float, height: float, margin: float
    ) -> InputError:
        """Return the error for an item of `width` by `height` that does not fit the page."""
        return InputError(
            f"{description} is {_format_extent(width, height)}, but the page is"
            f" {_format_extent(self.width, self.height)} and keeps a margin of {margin:g} mm;"
            " give a smaller --cell or a larger --page"
        )


def parse_positive_length(length: object, description: str) -> float:
    """Parse `length` >= `MIN_SIZE` into millimeters. `description` names it in errors."""
    value = parse_length(length, description)
    if value < MIN_SIZE:
        raise InputError(f"{description} must be at least {MIN_SIZE}mm, got {format_value(length)}")
    return value


def parse_length(length: object, description: str) -> float:
    """Parse `length` >= 0 into millimeters. `description` names it in errors."""
    match = _LENGTH.fullmatch(str(length).strip().lower())
    if not match:
        raise InputError(
            f"{description} must be a length such as 20mm or 0.75in, got {format_value(length)}"
        )
    number, unit = match.groups()
    if not unit:
        raise InputError(f"{description} needs a unit: {number}mm, {number}cm or {number}in")
    if unit not in UNITS:
        raise InputError(
            f"{description} has the unknown unit {format_value(unit)}; give mm, cm or in"
        )
    value = float(number) * UNITS[unit]
    if value < 0:
        raise InputError(f"{description} cannot be negative, got {format_value(length)}")
    if value > MAX_LENGTH:
        raise LimitError(
            f"{description} can be at most {MAX_LENGTH:,} mm, got {format_value(length)}"
        )
    return value


def _format_extent(width: float, height: float) -> str:
    return f"{round(width, 1):g} by {round(height, 1):g} mm"
