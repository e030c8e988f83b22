"""Validates the extensions of output paths, and generates safe file names."""

import os
import re
import sys
from collections.abc import Collection, Sequence

from polyzoo.errors import InputError
from polyzoo.files import FilePath, get_extension

# A text listing under one of these extensions would be unreadable.
PICTURE_EXTENSIONS = (".svg", ".png", ".pdf")
UNSUPPORTED_EXTENSIONS = (".jpg", ".jpeg", ".gif", ".obj", ".3mf", ".dxf", ".xlsx", ".xls", ".ods")
ARCHIVE_EXTENSIONS = (".zip", ".bz2", ".xz", ".zst", ".7z", ".tar", ".tgz")
# Each of these implies one format, which only some families or other programs write.
FORMAT_EXTENSIONS = (
    *(".json", ".jsonl", ".csv", ".tsv", ".keys", ".pcube", ".xmpuzzle", ".edges", ".edgelist"),
    *(".stl", ".xyz", ".extxyz", ".cif", ".vasp", ".poscar", ".contcar"),
    *(".pdb", ".mol", ".mol2", ".sdf", ".ply", ".off", ".step", ".scad", ".vox"),
    *(".npy", ".npz", ".xml", ".html", ".yaml", ".yml", ".toml", ".docx"),
)

MAX_STEM_BYTES = 100  # bytes; many file systems stop at 255


def validate_listing_path(path: FilePath, draw_command: str) -> None:
    """Raise `InputError` if `path` cannot hold a listing. The error suggests `draw_command`."""
    suffix = get_extension(path)
    if suffix in PICTURE_EXTENSIONS:
        name = os.fspath(path)
        raise InputError(
            f"a listing is not a picture; pipe it into: {draw_command} -o {name}"
            f" (in Python, polyzoo.draw(...).save({name!r}))"
        )
    if suffix in UNSUPPORTED_EXTENSIONS:
        raise InputError(
            f"polyzoo writes no {suffix} files; for SVG, PNG or PDF, see {draw_command}"
        )
    if suffix in ARCHIVE_EXTENSIONS:
        raise InputError(f"polyzoo writes no {suffix} files; a name that ends in .gz is gzipped")


def validate_extension(path: FilePath, supported: Collection[str], description: str) -> None:
    """Raise `InputError` if the extension of `path` implies a format outside `supported`."""
    suffix = get_extension(path)
    if suffix in FORMAT_EXTENSIONS and suffix not in supported:
        raise InputError(
            f"{description} cannot be written as {suffix};"
            f" end the name in one of {', '.join(supported)}, or give --format"
        )


def reject_terminal(path: FilePath, format_name: str) -> None:
    """For a binary format: raise `InputError` if `path` is standard output and a terminal."""
    if path == "-" and sys.stdout.isatty():
        raise InputError(f"the format {format_name} is not for a terminal; give -o")


def build_numbered_names(names: Sequence[str]) -> list[str]:
    """Return distinct names that are safe as files and XML ids, such as `3-soma-T` for `soma:T`.

    The numeric prefix also excludes hidden files, and the names that Windows reserves.
    """
    digit_count = len(str(len(names)))
    numbered = []
    for number, name in enumerate(names, 1):
        words = re.sub(r"\W+", "-", name).encode()[:MAX_STEM_BYTES].decode(errors="ignore")
        numbered.append(f"{number:0{digit_count}}-{words.strip('-')}".removesuffix("-"))
    return numbered
