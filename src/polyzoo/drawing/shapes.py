"""Draws a sheet of shapes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle

from polyzoo.drawing import balls, cubes, sticks, tiles
from polyzoo.drawing.colors import PALETTE, parse_fill_list
from polyzoo.drawing.picture import Picture
from polyzoo.drawing.sheet import Sheet, collect_within_limits, parse_captions
from polyzoo.drawing.style import Style, compute_label_width
from polyzoo.drawing.svg import Figure
from polyzoo.errors import InputError, format_value, make_unknown_name_error
from polyzoo.formats.values import format_property
from polyzoo.lattices import Cell, Lattice
from polyzoo.shapes import Shape
from polyzoo.shapes.properties import PROPERTY_NAMES, compute_property
from polyzoo.shapes.shape import get_user_name

CAPTION_FIELDS = ("name", "key", "number", "size", *PROPERTY_NAMES)

type Painter = Callable[[Lattice, Sequence[Cell], Style], Figure]

# The catalog defines these lattices by sites, but their cells have a conventional appearance.
PAINTERS: dict[str, Painter] = {
    "cube": cubes.draw_figure,
    "king": tiles.draw_figure,
    "stick": sticks.draw_figure,
}


def draw_shapes(
    items: Iterable[object],
    sheet: Sheet,
    captions: str | Iterable[object] | None = None,
    coordinates: bool = False,
    color: object = None,
    cut: bool = False,
    kerf: str | None = None,
) -> Picture:
    if cut:
        from polyzoo.drawing.cutting import draw_cuts  # NumPy is slow to import

        _validate_cut_options(sheet, captions, coordinates, color)
        return draw_cuts(collect_within_limits(_validate_shapes(items), len, "shapes"), sheet, kerf)
    if kerf is not None:
        raise InputError("--kerf is for a cutter; give --cut too")
    fields = _parse_caption_fields(captions) if isinstance(captions, str) else None
    fills = PALETTE[:8] if color is None else parse_fill_list(color)
    shapes = collect_within_limits(_validate_shapes(items), len, "shapes")
    if fields is None:
        texts = parse_captions(captions, len(shapes))
    else:
        texts = [_format_caption(shape, i, fields) for i, shape in enumerate(shapes, 1)]
    width = max(compute_label_width(shape.cells) for shape in shapes) if coordinates else 0
    may_rotate = not coordinates and not _has_rotated_duplicates(shapes)
    styles = cycle([Style(fill, width, may_rotate, sheet.edge) for fill in fills])
    figures = [
        select_painter(shape.lattice)(shape.lattice, shape.cells, style).add_title(
            get_user_name(shape)
        )
        for shape, style in zip(shapes, styles, strict=False)
    ]
    return sheet.lay_out_figures(figures, texts)


def _validate_cut_options(sheet: Sheet, captions: object, coordinates: bool, color: object) -> None:
    """Reject options that add lines or change the layout, since a cutter follows every line."""
    is_set_by_option = {
        "--captions": captions is not None,
        "--coordinates": coordinates,
        "--color": color is not None,
        "--columns": sheet.columns is not None,
        "--scale": sheet.scale != 1,
    }
    for option, is_set in is_set_by_option.items():
        if is_set:
            raise InputError(
                f"--cut draws only nested outlines at the size of --cell; leave out {option}"
            )


def _validate_shapes(items: Iterable[object]) -> Iterator[Shape]:
    for item in items:
        if not isinstance(item, Shape):
            raise InputError(
                f"expected a Shape, got {format_value(item)}; to draw colorings, give their group"
            )
        yield item


def select_painter(lattice: Lattice) -> Painter:
    default_painter = tiles.draw_figure if lattice.pattern.sites[0].corners else balls.draw_figure
    return PAINTERS.get(lattice.name, default_painter)


def _has_rotated_duplicates(shapes: list[Shape]) -> bool:
    """Return whether two distinct polycubes in `shapes` differ only by a rotation."""
    solids = {shape for shape in shapes if select_painter(shape.lattice) is cubes.draw_figure}
    return len({shape.canonical("one-sided") for shape in solids}) < len(solids)


def _parse_caption_fields(captions: str) -> list[str]:
    fields = [field.strip().lower().replace("_", "-") for field in captions.split(",")]
    for field in fields:
        if field not in CAPTION_FIELDS:
            raise make_unknown_name_error("caption", field, CAPTION_FIELDS)
    return fields


def _format_caption(shape: Shape, number: int, fields: list[str]) -> str:
    return "\n".join(filter(None, (_format_caption_line(shape, number, field) for field in fields)))


def _format_caption_line(shape: Shape, number: int, field: str) -> str | None:
    if field == "number":
        return str(number)
    if field == "key":
        return shape.key
    if field == "name":
        return shape.name
    value = len(shape) if field == "size" else format_property(compute_property(shape, field))
    return f"{field}: {value}"
