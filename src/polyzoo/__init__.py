"""Count, list and classify polyforms, colorings and packings up to symmetry.

>>> import polyzoo as pz
>>> pz.Polyforms("square", 5).count()
12
"""

from importlib import import_module
from typing import TYPE_CHECKING

from polyzoo.errors import InputError, LimitError, MemoryLimitError, PolyzooError, PolyzooWarning

if TYPE_CHECKING:
    from polyzoo.catalogs import list_names, list_properties
    from polyzoo.classes import Classes
    from polyzoo.colorings import Colorings
    from polyzoo.colorings.crystals.derivatives import DerivativeStructures
    from polyzoo.counting.checkpoint.merging import merge, merge_table
    from polyzoo.counting.tables import CountTable
    from polyzoo.drawing import Picture, draw
    from polyzoo.drawing.sheet import compute_sheet_capacity
    from polyzoo.execution.cluster import dask_cluster
    from polyzoo.execution.memory import describe_memory_error
    from polyzoo.files.inputs import guard_inputs
    from polyzoo.formats.colorings.reading import read_colorings
    from polyzoo.formats.colorings.writing import format_color, parse_color
    from polyzoo.formats.packings.reading import read_packings
    from polyzoo.formats.shapes import write_shapes
    from polyzoo.formats.shapes.reading import read_shapes
    from polyzoo.formats.shapes.stream import ShapeStream
    from polyzoo.formats.values import format_csv_row, format_property
    from polyzoo.judges.dispatch import solve_judge_problem
    from polyzoo.lattices import Lattice
    from polyzoo.packings import Packings
    from polyzoo.polyforms import Polyforms, count_table, counts
    from polyzoo.regions import Packing, Piece, Region
    from polyzoo.shapes import Shape
    from polyzoo.shapes.classify import classify
    from polyzoo.sites.group import CrystalGroup, Group

__all__ = [
    "Classes",
    "Colorings",
    "CountTable",
    "CrystalGroup",
    "DerivativeStructures",
    "Group",
    "InputError",
    "Lattice",
    "LimitError",
    "MemoryLimitError",
    "Packing",
    "Packings",
    "Picture",
    "Piece",
    "Polyforms",
    "PolyzooError",
    "PolyzooWarning",
    "Region",
    "Shape",
    "ShapeStream",
    "classify",
    "compute_sheet_capacity",
    "count_table",
    "counts",
    "dask_cluster",
    "describe_memory_error",
    "draw",
    "format_color",
    "format_csv_row",
    "format_property",
    "guard_inputs",
    "list_names",
    "list_properties",
    "merge",
    "merge_table",
    "parse_color",
    "read_colorings",
    "read_packings",
    "read_shapes",
    "solve_judge_problem",
    "write_shapes",
]

# Loaded on first use, so that a command imports only what it runs.
_DEFINING_MODULES = {
    "Classes": "classes",
    "Colorings": "colorings",
    "CountTable": "counting.tables",
    "CrystalGroup": "sites.group",
    "DerivativeStructures": "colorings.crystals.derivatives",
    "Group": "sites.group",
    "Lattice": "lattices",
    "Packing": "regions",
    "Packings": "packings",
    "Picture": "drawing",
    "Piece": "regions",
    "Polyforms": "polyforms",
    "Region": "regions",
    "Shape": "shapes",
    "ShapeStream": "formats.shapes.stream",
    "classify": "shapes",
    "compute_sheet_capacity": "drawing.sheet",
    "count_table": "polyforms",
    "counts": "polyforms",
    "dask_cluster": "execution.cluster",
    "describe_memory_error": "execution.memory",
    "draw": "drawing",
    "format_color": "formats.colorings.writing",
    "format_csv_row": "formats.values",
    "format_property": "formats.values",
    "guard_inputs": "files.inputs",
    "list_names": "catalogs",
    "list_properties": "catalogs",
    "merge": "counting.checkpoint.merging",
    "merge_table": "counting.checkpoint.merging",
    "parse_color": "formats.colorings.writing",
    "read_colorings": "formats.colorings.reading",
    "read_packings": "formats.packings.reading",
    "read_shapes": "formats.shapes.reading",
    "solve_judge_problem": "judges.dispatch",
    "write_shapes": "formats.shapes",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _DEFINING_MODULES:
            raise AttributeError(f"module 'polyzoo' has no attribute {name!r}")
        return getattr(import_module(f"polyzoo.{_DEFINING_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
