"""Writes structures to one extended XYZ file, or to a directory with one file for each."""

import csv
import errno
import io
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from polyzoo import files
from polyzoo.errors import InputError, LimitError, make_unknown_name_error, validate_int
from polyzoo.files import FilePath
from polyzoo.files.atomic import create_directory, sync_paths, write_atomically
from polyzoo.formats.structures.file_types import MAX_FILES, detect_structure_format
from polyzoo.formats.structures.formatters import FORMATTERS, StructureFormatter
from polyzoo.sites.structures import StructureEntry

INDEX_NAME = "index.csv"


def write_structures(
    path: FilePath,
    format_name: str | None,
    entries: Iterable[StructureEntry],
    count_entries: Callable[[], int],
    max_files: int | None = None,
) -> None:
    """Write `entries` to the file or directory `path`.

    `format_name` is a key of `FORMATTERS`, or None to detect it from `path`. `count_entries` is
    called only for a directory.
    """
    name = os.fspath(path)
    format_name = (
        str(format_name or detect_structure_format(name) or "xyz").lower().replace("extxyz", "xyz")
    )
    if format_name not in FORMATTERS:
        raise make_unknown_name_error("format", format_name, FORMATTERS)
    texts = _format_entries(FORMATTERS[format_name], entries)
    if name.endswith(os.sep) or os.path.isdir(name):
        _write_directory(
            name,
            FORMATTERS[format_name].extension,
            texts,
            _validate_file_count(count_entries(), max_files),
        )
    elif format_name == "xyz":
        with files.open_output(name) as stream:
            stream.writelines(text.encode() for _, text in texts)
    elif name != "-" and detect_structure_format(name) is None:
        _write_directory(
            name,
            FORMATTERS[format_name].extension,
            texts,
            _validate_file_count(count_entries(), max_files),
        )
    else:
        first_two = list(islice(texts, 2))
        if len(first_two) != 1:
            raise InputError(
                f"a {format_name.upper()} file holds exactly one structure; name a directory, as in"
                f" --format {format_name} -o runs/"
            )
        with files.open_output(name) as stream:
            stream.write(first_two[0][1].encode())


def _format_entries(
    formatter_class: type[StructureFormatter], entries: Iterable[StructureEntry]
) -> Iterator[tuple[StructureEntry, str]]:
    formatter = None
    for entry in entries:
        if formatter is None or formatter.template is not entry.template:
            formatter = formatter_class(entry.template)
        yield entry, formatter.format_entry(entry)


def _validate_file_count(count: int, max_files: int | None) -> int:
    limit = MAX_FILES if max_files is None else validate_int(max_files, "max_files")
    if count > limit:
        raise LimitError(
            f"this would write {count:,} files, and more than {limit:,} must be allowed with"
            f" --max-files {count} (in Python, max_files=); or write one .extxyz file, or fewer"
            " structures with --lowest or sample"
        )
    return count


def _write_directory(
    directory: str, extension: str, texts: Iterator[tuple[StructureEntry, str]], count: int
) -> None:
    """Write a file for each structure, and an index that lists those files even after an error."""
    names = [f"{number:0{len(str(count))}}{extension}" for number in range(1, count + 1)]
    if os.path.isdir(directory):
        existing_names = {name.lower() for name in os.listdir(directory)}
        for name in (INDEX_NAME, *names):
            if name in existing_names:
                raise InputError(
                    f"{os.path.join(directory, name)} exists, and is not overwritten;"
                    " name another directory, or remove the earlier structures"
                )
    first = list(islice(texts, 1))  # most errors are raised here, before the directory is created
    with files.add_path_to_os_errors(directory):
        create_directory(directory)
    header = ["file", *(_build_index_row(first[0][0]) if first else ["multiplicity", "species"])]
    rows: list[list[object]] = []
    try:
        for (entry, text), name in zip(chain(first, texts), names, strict=False):
            path = os.path.join(directory, name)
            rows.append([name, *_build_index_row(entry).values()])
            with files.add_path_to_os_errors(path), write_atomically(path, sync=False) as stream:
                stream.write(text.encode())
    finally:
        # An interrupt can arrive on either side of the rename.
        if rows and not os.path.exists(os.path.join(directory, str(rows[-1][0]))):
            rows.pop()
        _write_index(directory, header, rows)


def _write_index(directory: str, header: list[str], rows: list[list[object]]) -> None:
    """Flush the structure files of `rows` to the disk, and then write their index.

    If the disk has no space for it, the last files are deleted until it fits, and the error is
    still raised. If not even the header fits, neither files nor an index are left.
    """
    paths = [os.path.join(directory, str(row[0])) for row in rows]
    first_error, delete_count = None, 1
    while True:
        index = io.StringIO()
        csv.writer(index, lineterminator="\n").writerows([header, *rows[: len(paths)]])
        try:
            with files.open_output(os.path.join(directory, INDEX_NAME)) as stream:
                sync_paths([*paths, directory])
                stream.write(index.getvalue().encode())
            break
        except OSError as error:
            first_error = first_error or error
            if not paths or error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                break
        for path in paths[-delete_count:]:
            os.unlink(path)
        del paths[-delete_count:]
        delete_count *= 2
    if first_error is not None:
        raise first_error


def _build_index_row(entry: StructureEntry) -> dict[str, object]:
    columns: dict[str, object] = {"multiplicity": entry.multiplicity}
    if entry.energy is not None:
        columns["energy"] = f"{entry.energy:.6f}"
    if entry.template.supercell is not None:
        columns["supercell"] = entry.template.supercell
    return columns | {"species": entry.format_species()}
