"""Colorings as the rows of a table."""

from polyzoo.formats.structures import file_types

# Defined here, so that the command line can list them without importing the writers.
FORMATS = ("text", "rows", "csv", "tsv", "json", *file_types.FORMATS, "extxyz")
