"""The arguments and options for reading and writing shapes."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from typing import Any

import click

import polyzoo as pz
from polyzoo import InputError, Lattice, Shape
from polyzoo.cli import completion, options
from polyzoo.cli.equivalence_notes import SHAPE_NOTES
from polyzoo.cli.polyforms import gallery

type Lengths = dict[str, Any]  # the keyword arguments cell, clearance and thickness

FREE_SOLIDS_NOTE = (
    "free: mirror images were merged, though a solid piece cannot be rotated into its mirror image"
    " (--kind one-sided distinguishes them)"
)

SHAPE_HELP = """SHAPE is a picture such as '.##/##./.#.', a name such as F5, sphinx or soma:L, a key
such as square_tg, another text format of docs/reference/formats.md, or a whole set such as
pentominoes, hexiamonds or soma. With no SHAPE or FILE, shapes are read from standard input.
"""

format_option = click.option(
    "--format",
    "-f",
    "format_name",
    type=click.Choice(pz.list_names("shape-format"), case_sensitive=False),
    help="Output format.  [default: by the extension of -o; else keys, or pictures on a terminal"
    " if the lattice has a text format]",
)


def add_length_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options for the dimensions of solids, and pass them as `lengths`."""

    @click.option("--cell", metavar="LENGTH", help="For stl: a cell's shortest edge, as in 20mm.")
    @click.option(
        "--clearance", metavar="LENGTH", help="For stl: the gap between two pieces, as in 0.4mm."
    )
    @click.option(
        "--thickness",
        metavar="LENGTH",
        help="For stl: the thickness of flat pieces.  [default: 10mm]",
    )
    @wraps(command)
    def call_with_lengths(*args: Any, **kwargs: Any) -> None:
        lengths = {name: kwargs.pop(name) for name in ("cell", "clearance", "thickness")}
        command(*args, lengths=lengths, **kwargs)

    return call_with_lengths


def add_input_options(command: Callable[..., None]) -> Any:
    """Add the arguments and options that `read_shapes` takes."""
    sources = click.argument(
        "sources", nargs=-1, metavar="[SHAPE|FILE]...", shell_complete=completion.complete_files
    )
    source_format = click.option(
        "--from",
        "source_format",
        type=click.Choice(pz.list_names("shape-input-format"), False),
        help="Input format.  [default: by the extension or the first record]",
    )
    lattice = click.option(
        "--lattice",
        metavar="L",
        shell_complete=completion.complete_lattices,
        help="The lattice, if the input does not specify it. Required for a custom lattice.",
    )
    return sources(source_format(lattice(command)))


def read_shapes(
    sources: Sequence[str],
    format: str | None,
    lattice_name: str | None,
    expand_copies: bool = False,
) -> pz.ShapeStream:
    """Return the shapes of all `sources`. `expand_copies` repeats each by its copy count."""

    def open_sources() -> Iterator[pz.ShapeStream]:
        lattice = None if lattice_name is None else Lattice.load(lattice_name)
        for source in sources or ["-"]:
            options.warn_if_interactive(source, "shapes")
            shapes = pz.ShapeStream.read(source, format, lattice, copies=expand_copies)
            try:
                shapes.peek()
            except InputError:
                _reject_lattice_argument(source)
                raise
            yield shapes

    return pz.ShapeStream.concatenate(open_sources())


def _reject_lattice_argument(source: str) -> None:
    """Raise `InputError` with a hint if `source` is a lattice, as in `polyzoo draw cube 6`."""
    name = source.lower()
    is_lattice_file = name.endswith(".toml")
    is_alias = name in pz.list_names("lattice-alias") and name not in pz.list_names("shape")
    if is_lattice_file or (is_alias and not os.access(source, os.F_OK)):
        command = click.get_current_context().command_path
        if is_lattice_file:
            command += f" --lattice {source}"
        raise InputError(
            f"{source} is a lattice, not a shape; try: polyzoo list {source} N | {command}"
        ) from None


def peek_lattice(shapes: pz.ShapeStream) -> Lattice | None:
    first = shapes.peek()
    return None if first is None else first.lattice


def defer_shapes(compute_shapes: Callable[[], Iterable[Shape]]) -> pz.ShapeStream:
    """Call `compute_shapes` on the first request, so that invalid options fail before the work."""
    return pz.ShapeStream.concatenate(compute() for compute in [compute_shapes])


def should_use_gallery(
    format: str | None, path: str | None, lattice: Lattice | None, lengths: Lengths
) -> bool:
    """Return whether to show pictures side by side. Only the writers validate `lengths`."""
    if path == "":
        raise InputError("-o must be a file name, got ''")
    has_no_options = all(value is None for value in (format, path, *lengths.values()))
    return has_no_options and gallery.is_supported(lattice)


def write_shapes(
    shapes: Iterable[Shape],
    format: str | None,
    path: str | None,
    lattice: Lattice | None,
    kind: str,
    lengths: Lengths,
) -> None:
    """Write or display `shapes`. The options are validated before the first is requested."""
    if should_use_gallery(format, path, lattice, lengths):
        gallery.print_gallery((shape, gallery.build_caption(shape)) for shape in shapes)
    else:
        pz.write_shapes(shapes, path or "-", format, lattice=lattice, kind=kind, **lengths)


def print_kind_note(kind: str, lattices: Iterable[Lattice], quiet: bool) -> None:
    """Print the equivalence of `kind`. Unlike flat pieces, solids cannot be flipped over."""
    solids = [lattice for lattice in lattices if lattice.dimension == 3]
    merges_mirror_images = kind == "free" and any(
        symmetry.mirrors for lattice in solids for symmetry in lattice.symmetries
    )
    options.print_note(FREE_SOLIDS_NOTE if merges_mirror_images else SHAPE_NOTES[kind], quiet)
