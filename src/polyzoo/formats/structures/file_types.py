"""Detects structure formats by file name. Every `Group.load` needs it, so it avoids NumPy."""

import os

from polyzoo.files import FilePath, get_extension

FORMATS = ("xyz", "poscar", "cif")
MAX_FILES = 10_000  # per output directory; the default of `max_files`

_EXTENSIONS = {
    ".xyz": "xyz",
    ".extxyz": "xyz",
    ".cif": "cif",
    ".mcif": "cif",
    ".vasp": "poscar",
    ".poscar": "poscar",
    ".contcar": "poscar",
}


def detect_structure_format(path: FilePath) -> str | None:
    """Return one of `FORMATS`, or None. VASP's files are detected by prefix, as in `POSCAR_2`."""
    if get_extension(path) in _EXTENSIONS:
        return _EXTENSIONS[get_extension(path)]
    is_vasp = os.path.basename(path).upper().startswith(("POSCAR", "CONTCAR"))
    return "poscar" if is_vasp and get_extension(path) not in (".txt", ".csv", ".tsv") else None


def is_structure_path(path: FilePath) -> bool:
    """Return whether `path` is a directory or a structure file, and so receives structures."""
    return detect_structure_format(path) is not None or os.fspath(path).endswith(os.sep)
