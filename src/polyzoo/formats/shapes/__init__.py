"""File formats for shapes: one module per format, registered in catalog.py.

reading.py is not imported here, so that a listing starts faster.
"""

from polyzoo.formats.shapes.catalog import FORMATS, ShapeFormat
from polyzoo.formats.shapes.writing import format_shape, write_shapes

__all__ = ["FORMATS", "ShapeFormat", "format_shape", "write_shapes"]
