"""One watertight STL file per piece, for 3-D printing."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from polyzoo.errors import InputError, LimitError, format_value, import_optional, warn
from polyzoo.files import FilePath, add_path_to_os_errors, get_extension, open_output
from polyzoo.files.atomic import create_directory, sync_path, sync_paths
from polyzoo.formats.output_paths import build_numbered_names
from polyzoo.formats.shapes import meshes
from polyzoo.formats.shapes.footprints import describe_piece, is_tiling
from polyzoo.formats.shapes.meshes import PieceDimensions
from polyzoo.shapes import Shape
from polyzoo.shapes.shape import get_user_name

MAX_PIECES = 10_000
MAX_CELLS = 10_000

HEADER_BYTES = 80


def write_files(
    shapes: Iterable[Shape],
    path: FilePath,
    cell: str | None = None,
    clearance: str | None = None,
    thickness: str | None = None,
) -> None:
    """Write one file per piece into the directory `path`, or one piece to a file ending in .stl.

    If any length is given, the pieces are for printing: each is oriented on the print bed, and
    labeled with its standard name. Otherwise they retain their coordinates, and are labeled with
    their keys. A user-defined name takes precedence in both cases.
    """
    dimensions = PieceDimensions.parse(cell, clearance, thickness)
    for_printing = (cell, clearance, thickness) != (None, None, None)
    if path == "-":
        raise InputError("the format stl writes a file for each piece; give -o DIRECTORY")
    pieces = list(islice(map(_validate_piece, shapes), MAX_PIECES + 1))
    if len(pieces) > MAX_PIECES:
        raise LimitError(f"cannot write over {MAX_PIECES:,} STL files at once; filter with --where")
    if thickness is not None and pieces and not any(is_tiling(piece.lattice) for piece in pieces):
        raise InputError("--thickness is for flat pieces; the size of a cube is --cell")
    serialize = partial(_serialize_piece, dimensions=dimensions, for_printing=for_printing)
    target = Path(path)
    if get_extension(path) != ".stl" or target.is_dir():
        names = build_numbered_names(
            [_get_label(piece, for_printing) or piece.key for piece in pieces]
        )
        _write_directory(dict(zip(names, pieces, strict=True)), target, serialize)
    elif len(pieces) != 1:
        raise InputError(
            f"an STL file holds one piece, not {len(pieces):,}; give -o DIRECTORY and --format stl"
        )
    else:
        with open_output(path) as stream:
            stream.write(serialize(pieces[0]))


def _validate_piece(shape: Shape) -> Shape:
    lattice = shape.lattice
    if lattice.name != "cube" and not is_tiling(lattice):
        raise InputError(f"the format stl is for cube and tilings of the plane, not for {lattice}")
    if len(shape) > MAX_CELLS:
        raise LimitError(
            f"a piece in an STL file may have at most {MAX_CELLS:,} cells, got {len(shape):,}"
        )
    return shape


def _get_label(shape: Shape, for_printing: bool) -> str | None:
    return shape.name if for_printing else get_user_name(shape)


def _write_directory(
    pieces: dict[str, Shape], directory: Path, serialize: Callable[[Shape], bytes]
) -> None:
    """Write all files to a temporary directory, and then move them into `directory`."""
    if directory.exists() and not directory.is_dir():
        raise InputError(
            f"{format_value(str(directory))} is a file, but the format stl needs a directory"
        )
    existing_ancestor = next(
        path for path in chain([directory], directory.absolute().parents) if path.is_dir()
    )
    with (
        add_path_to_os_errors(directory),
        TemporaryDirectory(prefix=".polyzoo-", dir=existing_ancestor) as temporary_directory,
    ):
        for name, piece in pieces.items():
            Path(temporary_directory, f"{name}.stl").write_bytes(serialize(piece))
        sync_paths(Path(temporary_directory).iterdir())
        create_directory(directory)
        for name in pieces:
            Path(temporary_directory, f"{name}.stl").replace(directory / f"{name}.stl")
        sync_path(directory)
    if unrelated := sorted(
        path.name for path in directory.glob("*.stl") if path.stem not in pieces
    ):
        warn(
            f"{directory} also holds STL files that this run did not write: {len(unrelated):,}"
            f" in all, such as {unrelated[0]}; remove them, or name another directory"
        )


def _serialize_piece(shape: Shape, dimensions: PieceDimensions, for_printing: bool) -> bytes:
    trimesh = import_optional("trimesh", "stl")
    if is_tiling(shape.lattice):
        vertices, triangles = meshes.build_extruded_mesh(shape, dimensions)
    else:
        cells = meshes.select_print_orientation(shape) if for_printing else shape.cells
        vertices, triangles = meshes.build_polycube_mesh(shape, cells, dimensions)
    if for_printing:
        vertices = vertices - vertices.min(axis=0)
    # Validate the mesh as a reader sees it: 32-bit coordinates, with equal vertices merged.
    mesh = trimesh.Trimesh(vertices.astype("float32"), triangles)
    if not mesh.is_volume:
        raise LimitError(f"{describe_piece(shape)} has details too fine for the precision of STL")
    data: bytes = mesh.export(file_type="stl")
    name = _get_label(shape, for_printing)
    return _encode_header(name) + data[HEADER_BYTES:] if name else data


def _encode_header(name: str) -> bytes:
    """Return the header. It has a prefix, because a file that starts with `solid` is ASCII STL."""
    truncated = f"piece {name}".encode()[:HEADER_BYTES].decode(errors="ignore")
    return truncated.encode().ljust(HEADER_BYTES, b"\0")
