"""The registry of shape formats.

Each entry of `FORMATS` has a module of the same name in this package, which is imported on first
use. The entry's fields declare which functions of `FormatModule` (interface.py) it defines.
"""

from codecs import BOM_UTF8
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple, cast

from polyzoo.errors import InputError, make_unknown_name_error
from polyzoo.files import FilePath, get_extension
from polyzoo.lattices import Lattice

if TYPE_CHECKING:
    from polyzoo.formats.shapes.interface import FormatModule


class ShapeFormat(NamedTuple):
    """A file format for shapes, described without importing its module."""

    name: str
    extensions: tuple[str, ...] = ()
    lattices: tuple[str, ...] = ()  # empty if it supports all lattices
    signature: str | None = None  # a regex for the first record; the first matching format wins
    magic: tuple[bytes, ...] = ()  # the possible prefixes of a binary file
    output_mode: Literal["lines", "stream", "files"] = "lines"
    is_binary: bool = False
    is_readable: bool = True
    has_array_writer: bool = False
    stores_names: bool = True  # user-defined names
    is_free_only: bool = False  # whether it represents a shape without its orientation

    @property
    def module(self) -> FormatModule:
        return _import_format_module(self.name)

    def supports_lattice(self, lattice: Lattice) -> bool:
        return not self.lattices or lattice.name in self.lattices

    def validate_lattice(self, lattice: Lattice | None, kind: str = "free") -> None:
        """Raise `InputError` unless the format supports `lattice` and `kind`."""
        if lattice and not self.supports_lattice(lattice):
            names = ", ".join(self.lattices)
            raise InputError(f"the format {self.name} is for {names}, not for {lattice}")
        if self.is_free_only and kind != "free":
            raise InputError(
                f"the format {self.name} represents only free shapes, got kind {kind!r}"
            )


@cache
def _import_format_module(name: str) -> FormatModule:
    return cast("FormatModule", import_module(f"polyzoo.formats.shapes.{name}"))


FORMATS = {
    format.name: format
    for format in (
        ShapeFormat(
            "text",
            (".txt",),
            ("square", "king", "hex", "triangle", "cube"),
            r"(?i)[xo01_-]+$|lattice *:",
            output_mode="stream",
        ),
        ShapeFormat(
            "key", (".keys",), signature=r"(?i)[a-z][a-z0-9-]*_\w+( *(\t|#|$)| +[a-z0-9-]+_\w)"
        ),
        ShapeFormat("json", (".jsonl", ".json"), signature=r"[{[]", has_array_writer=True),
        ShapeFormat(
            "heesch",
            lattices=("square", "hex", "triangle", "kite"),
            signature=r"[OHIKoTADhB](\?|(\s+-?[0-9]+){2})",
            has_array_writer=True,
            stores_names=False,
        ),
        ShapeFormat(
            "bec", lattices=("hex",), signature=r"[0-9]+$", stores_names=False, is_free_only=True
        ),
        ShapeFormat(
            "turns",
            lattices=("triangle",),
            signature=r"(?i)[a-e]+$",
            stores_names=False,
            is_free_only=True,
        ),
        ShapeFormat(
            "pcube",
            (".pcube",),
            ("cube",),
            magic=(b"\xcb",),
            output_mode="stream",
            is_binary=True,
            has_array_writer=True,
            stores_names=False,
        ),
        ShapeFormat(
            "xmpuzzle",
            (".xmpuzzle",),
            ("cube", "square"),
            magic=(b"\x1f", b"<?xml", b"<puzzle", b"<!--", BOM_UTF8 + b"<"),
            output_mode="stream",
            is_binary=True,
        ),
        ShapeFormat("edges", (".edges", ".edgelist"), output_mode="stream", is_readable=False),
        ShapeFormat("stl", (".stl",), output_mode="files", is_binary=True, is_readable=False),
    )
}


def get_shape_format(name: str) -> ShapeFormat:
    if str(name).lower() not in FORMATS:
        raise make_unknown_name_error("format", name, FORMATS)
    return FORMATS[name.lower()]


def find_format_by_extension(path: FilePath) -> ShapeFormat | None:
    return next(
        (format for format in FORMATS.values() if get_extension(path) in format.extensions), None
    )


def require_text_format(format: ShapeFormat) -> ShapeFormat:
    """Return `format`, or raise `InputError` if it is binary."""
    if format.is_binary:
        raise InputError(f"the format {format.name} is binary, so it has no string form")
    return format
