"""Single shapes: keys, canonical forms and properties."""

from polyzoo.shapes.classify import classify
from polyzoo.shapes.shape import Shape

__all__ = ["Shape", "classify"]
