"""Decides whether a file of shapes can be rewritten in place without losing other data.

The test is a round trip: the shapes are read, and serialized again in the file's own format. If
both versions have the same words, the file has no comment, column, color or problem beyond them.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import batched
from tempfile import TemporaryFile
from typing import BinaryIO

from polyzoo.errors import InputError
from polyzoo.files import GZIP_FIRST_BYTE, FilePath, decompress_gzip, open_input, peek_bytes
from polyzoo.formats.shapes.catalog import FORMATS, ShapeFormat
from polyzoo.formats.shapes.detection import TEXT, match_signature
from polyzoo.lattices import Lattice
from polyzoo.shapes import Shape
from polyzoo.shapes.batches import BatchedIterator, ShapeBatch, iter_batches

LINES_PER_BLOCK = 4096
WORD = re.compile(rb"[\w\x80-\xff+]+")  # + is a variable voxel in BurrTools
PICTURE_ROW = re.compile(rb"(?m)^[#.xXoO01_^v,;|/ \t\r-]*$")


def is_rewrite_lossless(
    path: FilePath,
    output_format: ShapeFormat,
    lattice: Lattice | None,
    serialize: Callable[[Iterable[Shape], ShapeFormat, BinaryIO], None],
) -> bool:
    """Return whether `output_format` can represent everything that the file at `path` holds.

    Args:
        path: An existing file of any kind.
        output_format: The format of the file that would replace it.
        lattice: The lattice of the new shapes, for a file that does not name its own.
        serialize: Writes shapes in a format to a stream.
    """
    from polyzoo.formats.shapes.reading import read_shapes

    def validate_names(batches: Iterable[ShapeBatch]) -> Iterator[ShapeBatch]:
        for batch in batches:
            if batch.name and not output_format.stores_names:
                raise InputError(f"the format {output_format.name} cannot store names")
            yield batch

    try:
        with open_input(path) as stream:
            input_format = _detect_format(stream)
            expected = _hash_words(stream)
        if not output_format.is_readable or (
            output_format.is_free_only and output_format != input_format
        ):
            return False
        if input_format.name == "pcube":  # it has cells and nothing else
            return True
        if lattice and lattice.cataloged and not input_format.is_binary:
            lattice = None  # a text file names its lattice, and may have several
        batches = iter_batches(read_shapes(path, input_format.name, lattice))
        with TemporaryFile() as copy:
            serialize(BatchedIterator(validate_names(batches)), input_format, copy)
            copy.seek(0)
            return _hash_words(copy) == expected
    except InputError:  # also if the file is another kind of input, such as a lattice
        return False


def _detect_format(stream: BinaryIO) -> ShapeFormat:
    """Return the format of the first record, without consuming `stream`."""
    start = peek_bytes(stream)
    binary_format = next(
        (format for format in FORMATS.values() if start.startswith(format.magic)), None
    )
    first_line = start.decode("utf-8-sig", "replace").strip().partition("\n")[0].strip()
    return binary_format or match_signature(first_line) or TEXT


def _hash_words(stream: BinaryIO) -> int:
    """Return a hash of the multiset of words outside picture rows, in constant memory."""
    with decompress_gzip(stream, peek_bytes(stream).startswith(GZIP_FIRST_BYTE)) as lines:
        blocks = map(b"".join, batched(lines, LINES_PER_BLOCK, strict=False))
        return sum(sum(map(hash, WORD.findall(PICTURE_ROW.sub(b"", block)))) for block in blocks)
