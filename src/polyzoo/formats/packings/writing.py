"""Writes packings as text or as JSON."""

from collections.abc import Iterable

from polyzoo import files
from polyzoo.errors import make_unknown_name_error
from polyzoo.files import FilePath
from polyzoo.formats.output_paths import validate_extension, validate_listing_path
from polyzoo.formats.packings import json, text
from polyzoo.regions import Packing

FORMATS = ("text", "json")
JSON_EXTENSIONS = (".json", ".jsonl")


def format_packing(packing: Packing, format: str) -> str:
    return (
        json.format_packing(packing)
        if _validate_format(format) == "json"
        else text.format_packing(packing)
    )


def write_packings(packings: Iterable[Packing], path: FilePath, format: str | None) -> int:
    """Write `packings` and return their number. The extension selects the default format."""
    files.validate_path(path)
    validate_listing_path(path, "polyzoo packings draw")
    if format is None:
        validate_extension(path, (".txt", *JSON_EXTENSIONS), "packings")
        format = "json" if files.get_extension(path) in JSON_EXTENSIONS else "text"
    is_json = _validate_format(format) == "json"
    packing_count, separator, previous_lattice = 0, "", "square"
    with files.open_output(path) as stream:
        for packing in packings:
            record = (
                json.format_packing(packing)
                if is_json
                else separator + text.format_packing(packing, previous_lattice)
            )
            stream.write(f"{record}\n".encode())
            if path == "-":  # the next packing may take hours to find
                stream.flush()
            packing_count, separator, previous_lattice = (
                packing_count + 1,
                "\n",
                packing.lattice.name,
            )
    return packing_count


def _validate_format(format: str) -> str:
    if str(format).lower() not in FORMATS:
        raise make_unknown_name_error("format of packings", format, FORMATS)
    return format.lower()
