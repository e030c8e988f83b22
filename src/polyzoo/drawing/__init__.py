"""Pictures of shapes, colorings and packings, as SVG, PNG or PDF."""

from polyzoo.drawing.dispatch import draw
from polyzoo.drawing.picture import Picture

__all__ = ["Picture", "draw"]
