"""Uniform sampling of the classes of a polyform family. See docs/guide/sampling.md."""
