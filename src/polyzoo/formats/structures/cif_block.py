"""Access to the values in a data block of a CIF, which gemmi parses."""

import html
import re
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from polyzoo.errors import (
    InputError,
    PolyzooError,
    format_value,
    import_optional,
    make_unknown_name_error,
)

# A number may end with its uncertainty, as in 0.1234(5).
_NUMBER = re.compile(r"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?:\([0-9.]*\))?")
_FRACTION = re.compile("([-+]?[0-9]{1,9})/([1-9][0-9]{0,8})")
_LIST = re.compile(r"(?<=\s)\[([-+0-9./ ]*\])")


class CifBlock:
    """A data block. Tags are lower case, and `_cell.length_a` is stored as `_cell_length_a`."""

    def __init__(self, block: Any) -> None:
        self.name: str = html.unescape(block.name)
        self._block = block
        self._tags: dict[str, str] = {}
        for item in block:
            if item.pair is not None or item.loop is not None:
                for tag in item.pair[:1] if item.pair else item.loop.tags:
                    self._tags[tag.lower().replace(".", "_")] = tag

    def get_column(self, *tags: str) -> list[str | None]:
        """Return the values of the first of `tags` that has any, with None for `?` and `.`."""
        cif = import_gemmi().cif
        for tag in tags:
            raw = self._block.find_values(self._tags[tag]) if tag in self._tags else []
            values = [
                None if cif.is_null(text) else html.unescape(cif.as_string(text)).strip()
                for text in raw
            ]
            if any(values):
                return values
        return []

    def get_value(self, *tags: str) -> str | None:
        return next(iter(self.get_column(*tags)), None)

    def find_tags(self, *prefixes: str) -> list[str]:
        """Return the tags that start with any of `prefixes` and have a value."""
        return [tag for tag in self._tags if tag.startswith(prefixes) and self.get_column(tag)]


def import_gemmi() -> Any:
    if sys.version_info >= (3, 15) and "gemmi" not in sys.modules and not find_spec("gemmi"):
        raise PolyzooError(
            "reading a CIF needs gemmi, which has no build for Python 3.15; use Python 3.14, or"
            " convert the file to extended XYZ or a POSCAR"
        )
    return import_optional("gemmi", "crystal")


def parse_number(text: str | None, description: str) -> float:
    if match := _NUMBER.fullmatch(text or ""):
        return float(match[1])
    if match := _FRACTION.fullmatch(text or ""):
        return int(match[1]) / int(match[2])
    if text is None:
        raise InputError(f"{description} is not given")
    raise InputError(
        f"{description} must be a number such as 0.25 or 0.25(3), got {format_value(text)}"
    )


def select_block(lines: Iterator[tuple[int, str]], name: str | None) -> CifBlock:
    """Return the block `name`, or if that is None the only block that has atoms."""
    cif = import_gemmi().cif
    text = "\n".join(line for _, line in lines)
    # gemmi reads CIF 1.1, which has only ASCII outside quotes, and no lists such as [0 0 1/2].
    text = text.encode("ascii", "xmlcharrefreplace").decode()
    text = _LIST.sub(lambda match: "&#91;" + match[1].replace(" ", "&#32;"), text)
    try:
        document = cif.read_string(text + "\n")
    except (RuntimeError, ValueError) as error:
        reason = re.sub(r"^(?:string|data):(\d+)\S*", r"line \1:", str(error))
        raise InputError(f"malformed CIF: {reason[:200]}") from None
    blocks = [block for block in map(CifBlock, document) if block.get_column("_atom_site_fract_x")]
    names = [block.name for block in blocks]
    if not blocks:
        raise InputError("the file has no atoms with fractional coordinates (_atom_site_fract_x)")
    if name is None:
        if len(blocks) > 1:
            raise InputError(
                f"the file has {len(blocks)} structures, {format_value(', '.join(names))};"
                f" choose one as in --block {names[0]} (in Python, block={names[0]!r})"
            )
        return blocks[0]
    for block in blocks:
        if block.name.lower() == str(name).lower().removeprefix("data_"):
            return block
    raise make_unknown_name_error("block", name, names[:20])
